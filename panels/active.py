"""The active socket: its verdict, and what the user has decided for it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bpy.types import Context, Panel, UILayout

from ..addon.session import get_session
from ..core.interactions.catalogue import style_names
from ..core.interactions.interaction import RegionRole
from ..core.settings import FIRMNESSES
from .common import InSidebar, draw_reason, draw_remedies, paragraph
from .gallery import draw_styles

if TYPE_CHECKING:
    from ..addon.live.live import Live
    from ..core.schemas import Slot

_REGION_LABELS = {
    RegionRole.FEET: "Floor region",
    RegionRole.APPROACH: "Approach region",
    RegionRole.RELEASE: "Release region",
}


class SMART_SOCKETS_PT_active(InSidebar, Panel):
    bl_label = "Active Socket"

    @classmethod
    def poll(cls, context: Context) -> bool:
        session = get_session()
        return bool(session.live and session.live.active_id and not session.problem)

    def draw(self, context: Context) -> None:
        layout = self.layout
        live = get_session().live
        assert live is not None
        from ..addon.live import slot_store

        if not live.shows_a_step:
            _draw_verdict(context, layout.box(), live)
        if (slot := live.active) is None:
            return
        if not slot_store.is_editable(live.reading, slot.object):
            layout.operator("smart_sockets.override_sockets", icon="LIBRARY_DATA_OVERRIDE")
        if (stored := slot_store.properties_of(context.scene, live.reading, slot)) is not None:
            row = layout.row()
            row.prop(stored, "enabled")
            row.prop(stored, "tags", text="", icon="BOOKMARKS", placeholder="Tags")
        interaction = slot.interaction
        if style_names(slot.action):
            draw_styles(context, layout, live, slot)
        if interaction.has_seat or interaction.from_a_seat:
            _draw_way_in(layout, live, slot)
        if interaction.has_seat:
            _draw_firmness(context, layout, live, slot)
        if interaction.takes_load or interaction.needs.has_load:
            _draw_load(layout, live, slot)
        if live.edited is not None or context.mode == "POSE":
            row = layout.row(align=True)
            row.operator("smart_sockets.check_pose", text="Check")
            row.operator("smart_sockets.discard_pose")
            layout.operator("smart_sockets.use_pose", icon="KEY_HLT")
        elif live.gives_way_to_playback(context):
            layout.operator("smart_sockets.clear_playback", text="Back to the Key Pose", icon="LOOP_BACK")
        elif live.shows_a_step:
            paragraph(context, layout, "To pose it by hand, choose it in the list of sockets.", dim=True)
        elif live.has_mannequin:
            layout.operator("smart_sockets.edit_pose", icon="POSE_HLT")
        else:
            layout.operator("smart_sockets.add_mannequin", icon="OUTLINER_OB_ARMATURE")
        column = layout.column(align=True)
        for kind, key, label, icon in _overrides(live, slot):
            row = column.box().row()
            row.scale_y = 0.7
            row.label(text=label, icon=icon, translate=False)
            clear = row.operator("smart_sockets.clear_override", text="", icon="X", emboss=False)
            clear.kind = kind
            clear.key = key


def _draw_verdict(context: Context, box: UILayout, live: "Live") -> None:
    result = live.shown
    fresh = live.results.is_fresh(live.active_id or "") and live.edited is None
    if live.active is not None and not live.active.enabled:
        box.label(text="Disabled", icon="HIDE_ON")
        return
    if not context.scene.smart_sockets.live and not fresh and not (live.edited or live.dragged):
        box.label(text="Stale: the scene has changed" if result else "Not solved yet", icon="TIME")
        box = box.column()
        box.active = False
    elif live.active_id in live.results.stale and context.screen.is_animation_playing:
        box.label(text="Stale: pause to solve", icon="TIME")
        box = box.column()
        box.active = False
    elif result is None:
        box.label(text="Solving", icon="TIME")
    if result is None:
        return
    if result.accepted and result.timeline is not None:
        verdict = "Accepted anyway" if result.reasons else "Accepted"
        box.label(text=f"{verdict}: a clip of {result.timeline.seconds:.1f} s", icon="CHECKMARK")
    elif not result.reasons:
        box.label(text="The pose passes", icon="CHECKMARK")
    if result.reasons:
        draw_reason(context, box, result.reasons[0])
    if fresh and live.inspector.is_focused_on_why(result) and (focus := live.inspector.focus):
        draw_remedies(box, focus.reasons[0])


def _draw_load(layout: UILayout, live: "Live", slot: "Slot") -> None:
    if slot.interaction.takes_load:
        mass = slot.overrides.mass or live.reading.geometry[slot.object].mass
        text = f"Weighs {mass:g} kg" if mass else "Mass: guessed from its size"
    else:
        text = f"Carries {slot.overrides.carried}" if slot.overrides.carried else "Choose What Is Carried"
    layout.operator("smart_sockets.set_load", text=text, icon="PACKAGE", translate=False)


def _draw_way_in(layout: UILayout, live: "Live", slot: "Slot") -> None:
    wished = f"Way in: {slot.overrides.side.title()} Only" if slot.overrides.side else "Way in: Any Side"
    layout.operator_menu_enum("smart_sockets.set_side", "side", text=wished, icon="TRACKING_FORWARDS")
    result = live.shown
    if result is not None and result.accepted and result.ways and result.ways[-1].reason is None:
        row = layout.row()
        row.active = False
        row.label(text=result.ways[-1].label)


def _draw_firmness(context: Context, layout: UILayout, live: "Live", slot: "Slot") -> None:
    pascals = slot.overrides.firmness
    presets = {value: name.title() for name, value in FIRMNESSES.items()}
    name = "Rigid" if pascals is None else presets.get(pascals, f"{pascals / 1000:g} kPa")
    layout.operator_menu_enum("smart_sockets.set_firmness", "preset", text=f"Seat: {name}", icon="MOD_SOFT")
    binding = live.shown.binding if live.shown else None
    if binding and (soft := binding.findings.get("soft_seat")) and soft["firmness"] == pascals:
        how = "by SuperDex" if soft["method"] == "superdex" else "estimated"
        how = "the most possible" if soft["sink_depth"] < soft["uncapped_depth"] else how
        paragraph(context, layout, f"Sinks {soft['sink_depth'] * 100:.1f} cm ({how})", dim=True)


def _overrides(live: "Live", slot: "Slot") -> Iterator[tuple[str, str, str, str]]:
    """What the user has decided for a slot: kind, key, label and icon."""
    from ..core.schemas import START
    from ..core.solver.limits import limit_in_words

    overrides = slot.overrides
    for part in overrides.pins:
        yield "pins", part, f"{part.replace('_', ' ').capitalize()} pinned", "PINNED"
    if overrides.style:
        style = slot.interaction.key_phase.style_named(overrides.style)
        yield "style", "", style.title if style else overrides.style, "ARMATURE_DATA"
    if overrides.variation:
        yield "variation", "", f"Variation {overrides.variation}", "FILE_REFRESH"
    for region in slot.interaction.regions:
        if region.role in _REGION_LABELS and region.name in slot.sockets:
            yield "sockets", region.name, _REGION_LABELS[region.role], "MESH_CIRCLE"
    if START in slot.sockets:
        yield "sockets", START, "Start point", "MESH_CIRCLE"
    if overrides.path:
        yield "path", "", "Follows a given path", "CURVE_PATH"
    if overrides.stage_frames:
        yield "stage_frames", "", "Timing from markers", "MARKER_HLT"
    if overrides.key_pose is not None:
        yield "key_pose", "", "Pose accepted anyway" if overrides.accept_anyway else "Key pose set by hand", "KEY_HLT"
    elif overrides.accept_anyway:
        yield "accept_anyway", "", "Way in accepted anyway", "KEY_HLT"
    for name in overrides.ignored_obstacles:
        yield "ignored_obstacles", name, f"Ignores {name}", "GHOST_ENABLED"
    for key, value in overrides.limits.items():
        yield "limits", key, limit_in_words(key, value), "DRIVER_DISTANCE"


CLASSES = (SMART_SOCKETS_PT_active,)
