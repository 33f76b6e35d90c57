"""The shot: its actors, the active one's steps, and a verdict on each."""

from typing import TYPE_CHECKING, Any

from bpy.types import Context, Menu, Panel, UILayout, UIList

from ..addon.session import get_session
from ..addon.storage.shot_properties import StoredActor, StoredStep, active_actor, active_step, label_of_action
from ..core.base.frame_rate import FPS
from ..core.interactions.catalogue import WAIT, WAIT_FOR, style_names
from ..core.shot import ShotStep
from .common import InSidebar, draw_reason, paragraph

if TYPE_CHECKING:
    from ..core.results import Performance, StepOutcome


def _performance(actor: StoredActor) -> "Performance | None":
    """None until the shot is planned as it stands."""
    live = get_session().live
    return live.performance_of(actor.name) if live else None


def _outcome(actor: StoredActor, index: int) -> "StepOutcome | None":
    live = get_session().live
    return live.outcome_of(actor.name, index) if live else None


def _fault(actor: StoredActor) -> str | None:
    live = get_session().live
    return live.reading.actor_faults.get(actor.name) if live else None


def _is_awaited(actor: StoredActor) -> bool:
    session = get_session()
    has_a_problem = session.problem or _fault(actor) or (session.live and session.live.results.shot_problem)
    return bool(actor.steps) and not has_a_problem and _performance(actor) is None


class SMART_SOCKETS_UL_actors(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, lists: Any, name: str
    ) -> None:
        performance = _performance(item)
        is_bad = _fault(item) is not None or (performance is not None and performance.failure is not None)
        row = layout.row()
        row.alert = is_bad
        row.prop(
            item, "shown_name", text="", emboss=False, icon="ERROR" if is_bad else "USER" if performance else "TIME"
        )
        if performance is not None and performance.clip is not None:
            _detail(row, f"from {performance.start_frame / FPS:.1f} s")


class SMART_SOCKETS_UL_steps(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, lists: Any, name: str, index: int
    ) -> None:
        outcome = _outcome(data, index)
        has_failed = outcome is not None and not outcome.is_done and outcome.result is not None
        status = "TIME" if outcome is None else "CHECKMARK" if outcome.is_done else "ERROR" if has_failed else "DOT"
        about = {WAIT: f"{item.seconds:.3g} s", WAIT_FOR: item.actor}.get(item.action)
        if about is None and (ShotStep(item.action).has_a_slot or ShotStep(item.action).is_a_walk):
            about = item.target.name if item.target else item.object_name
        row = layout.row()
        row.alert = has_failed
        row.active = status != "DOT"
        row.label(text=f"{index + 1}  {label_of_action(item.action)}  {about or ''}", icon=status, translate=False)
        if outcome is not None and outcome.is_done:
            _detail(row, f"{outcome.first_frame / FPS:.1f} s")


def _detail(row: UILayout, text: str) -> None:
    detail = row.row()
    detail.alignment = "RIGHT"
    detail.active = False
    detail.label(text=text, translate=False)


class SMART_SOCKETS_MT_shot(Menu):
    bl_label = "Shot"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("smart_sockets.fill_shot", icon="COMMUNITY")
        self.layout.operator("smart_sockets.load_shot", icon="IMPORT")
        self.layout.operator("smart_sockets.save_shot", icon="EXPORT")


class SMART_SOCKETS_MT_step_slot(Menu):
    bl_label = "Slot"

    def draw(self, context: Context) -> None:
        live = get_session().live
        step = active_step(active_actor(context.scene.smart_sockets.shot))
        for name in ("", *(live.slot_names_for(step) if live and step else ())):
            self.layout.operator("smart_sockets.set_step_slot", text=name or "Any", translate=False).slot = name


class SMART_SOCKETS_PT_shot(InSidebar, Panel):
    bl_label = "Shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        shot = context.scene.smart_sockets.shot
        if shot.actors or shot.overrides:
            self.layout.prop(shot, "is_on", text="")

    def draw(self, context: Context) -> None:
        layout = self.layout
        shot = context.scene.smart_sockets.shot
        live = get_session().live
        for name in sorted(live.reading.overridden) if live else ():
            row = layout.box().row()
            row.label(text=f"Own sockets on {name}", icon="LIBRARY_DATA_OVERRIDE", translate=False)
            row.operator("smart_sockets.drop_override", text="", icon="X", emboss=False).object_name = name
        if (actor := active_actor(shot)) is None:
            row = layout.row(align=True)
            row.operator("smart_sockets.add_actor", icon="ADD")
            row.menu("SMART_SOCKETS_MT_shot", text="", icon="DOWNARROW_HLT")
            return
        layout.active = shot.is_on
        big = layout.row(align=True)
        big.scale_y = 1.4
        big.operator("smart_sockets.play_shot", icon="PLAY")
        big.operator("smart_sockets.bake_shot", icon="ACTION")
        if live is not None and live.results.shot_problem:
            paragraph(context, layout.box(), live.results.shot_problem, "ERROR")
        lists = context.window_manager.smart_sockets
        row = layout.row()
        row.template_list("SMART_SOCKETS_UL_actors", "", shot, "actors", lists, "actor_index", rows=4)
        side = row.column(align=True)
        side.operator("smart_sockets.add_actor", text="", icon="ADD")
        side.operator("smart_sockets.remove_actor", text="", icon="REMOVE")
        side.separator()
        side.menu("SMART_SOCKETS_MT_shot", text="", icon="DOWNARROW_HLT")
        _draw_actor(context, layout, actor)
        row = layout.row()
        row.template_list("SMART_SOCKETS_UL_steps", "", actor, "steps", lists, "step_index", rows=4)
        side = row.column(align=True)
        side.operator_menu_enum("smart_sockets.add_step", "action", text="", icon="ADD")
        side.operator("smart_sockets.remove_step", text="", icon="REMOVE")
        side.separator()
        side.operator("smart_sockets.move_step", text="", icon="TRIA_UP").direction = "UP"
        side.operator("smart_sockets.move_step", text="", icon="TRIA_DOWN").direction = "DOWN"
        if (step := active_step(actor)) is not None:
            _draw_step(layout, step)
            _draw_verdict(context, layout, _outcome(actor, min(actor.step_index, len(actor.steps) - 1)))
        if shot.is_on and _is_awaited(actor):
            _draw_progress(context, layout)


def _draw_progress(context: Context, layout: UILayout) -> None:
    """It comes last, so that the lists do not jump while steps are added."""
    is_live = context.scene.smart_sockets.live
    otherwise = "Planning the shot. You can go on working." if is_live else "Live is off, so Play Shot plans it."
    paragraph(context, layout, get_session().activity or otherwise, "TIME", dim=True)


def _split_column(layout: UILayout) -> UILayout:
    column = layout.column(align=True)
    column.use_property_split = True
    column.use_property_decorate = False
    return column


def _draw_actor(context: Context, layout: UILayout, actor: StoredActor) -> None:
    if fault := _fault(actor):
        paragraph(context, layout.box(), f"Left out: {fault}", "ERROR")
    _split_column(layout).prop(actor, "character")
    header, body = layout.panel("smart_sockets_actor", default_closed=True)
    header.label(text="Body and Start")
    if body is None:
        return
    column = _split_column(body)
    column.prop(actor, "skeleton")
    column.prop(actor, "walk_speed")
    column.prop(actor, "has_start")
    if actor.has_start:
        column.prop(actor, "start", text=" ")
        _draw_heading(column, actor)
    if actor.body_json and actor.character is None:
        paragraph(context, body, "Their body is from a shot's file, until a character is picked.", dim=True)


def _draw_heading(column: UILayout, stored: StoredActor | StoredStep) -> None:
    row = column.row(heading="Face", align=True)
    row.prop(stored, "has_heading", text="")
    angle = row.row()
    angle.active = stored.has_heading
    angle.prop(stored, "heading", text="")


def _draw_step(layout: UILayout, stored: StoredStep) -> None:
    step = ShotStep(stored.action)
    column = _split_column(layout)
    column.prop(stored, "action_choice")
    if step.has_a_slot or step.is_a_walk:
        column.prop(stored, "target", placeholder=stored.object_name or ("The spot" if step.is_a_walk else "Any"))
    if step.has_a_slot:
        row = column.split(factor=0.4)
        row.alignment = "RIGHT"
        row.label(text="Slot")
        row.menu("SMART_SOCKETS_MT_step_slot", text=stored.slot or "Any", translate=False)
        if style_names(step.action):
            column.prop(stored, "style", placeholder="The slot's own")
    if step.is_a_walk:
        _draw_heading(column, stored)
    if step.action == WAIT_FOR:
        column.prop(stored, "actor")
        column.prop(stored, "step")
    column.separator()
    column.prop(stored, "start_seconds")
    column.prop(stored, "seconds", text="And Then" if step.action == WAIT_FOR else "Lasts")


def _draw_verdict(context: Context, layout: UILayout, outcome: "StepOutcome | None") -> None:
    if outcome is None:
        return
    if not outcome.is_done and outcome.result is not None:
        draw_reason(context, layout.box(), outcome.result.reasons[0])
    elif not outcome.is_done:
        paragraph(context, layout, "An earlier step fails, so this one is not reached.", dim=True)
    elif outcome.waits_for:
        paragraph(context, layout, f"Waits {outcome.waited_frames / FPS:.1f} s for {outcome.waits_for} first.", "TIME")


CLASSES = (
    SMART_SOCKETS_UL_actors,
    SMART_SOCKETS_UL_steps,
    SMART_SOCKETS_MT_shot,
    SMART_SOCKETS_MT_step_slot,
    SMART_SOCKETS_PT_shot,
)
