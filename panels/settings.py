"""The settings, one sub-panel a group."""

from bpy.types import Context, Panel, Scene, UILayout

from ..addon.storage.scene_settings import GROUPS, settings_beside, shown_properties
from ..core.base.errors import SmartSocketsError
from ..core.settings import Generation, Handling, Physics, Prompts, SearchBudget, SitRule, Timing
from .common import InSidebar

_GROUP_LABELS = {
    SitRule: "Posture",
    Handling: "Lifting",
    Timing: "Timing",
    Prompts: "Prompts",
    Generation: "Kimodo",
    Physics: "Physics",
    SearchBudget: "Search",
}
_GROUP_NAMES = {kind: name for name, kind in GROUPS.items()}
_SECTIONS = {_GROUP_NAMES[kind]: label for kind, label in _GROUP_LABELS.items()} | {"limits": "Limits"}
"""The label of each group by its name, from the top down. Only the first is open to begin with."""


class SMART_SOCKETS_PT_settings(InSidebar, Panel):
    bl_label = "Settings"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        stored = context.scene.smart_sockets
        layout.use_property_split = True
        layout.use_property_decorate = False
        row = layout.row(align=True)
        row.operator("smart_sockets.load_settings", text="Load", icon="FILE_FOLDER")
        row.operator("smart_sockets.save_settings", text="Save", icon="FILE_TICK")
        if stored.beside_json:
            _draw_beside(layout.box().column(align=True), context.scene)
        layout.prop(stored, "skeleton")
        layout.prop(stored, "humanoid")
        if stored.skeleton.startswith("smpl"):
            layout.prop(stored, "body_armature")
            if stored.body_armature is None:
                layout.prop(stored, "body_model")
                if stored.body_model.lower().endswith(".npz"):
                    layout.column(align=True).prop(stored, "betas")
        layout.prop(stored, "chairs")
        layout.prop(stored, "doors")
        layout.prop(stored, "seed")
        for index, (name, label) in enumerate(_SECTIONS.items()):
            header, body = layout.panel(f"smart_sockets_{name}", default_closed=index > 0)
            header.label(text=label)
            if body is not None:
                group = getattr(stored, name)
                column = body.column(align=name == "limits")
                # These have texts that are too long for half a line.
                column.use_property_split = name not in ("prompts", "generation", "limits")
                for shown in shown_properties(group):
                    column.prop(group, shown, **({"text": ""} if name == "prompts" else {}))


def _draw_beside(column: UILayout, scene: Scene) -> None:
    row = column.row()
    row.label(text="Also from the file")
    row.operator("smart_sockets.clear_loaded_settings", text="", icon="X", emboss=False)
    try:
        beside = settings_beside(scene)
    except SmartSocketsError:
        column.label(text="Damaged", icon="ERROR")
        return
    for name, value in (beside.pop("limits", {}) | beside).items():
        column.label(text=f"{name} = {value}"[:80], translate=False)


CLASSES = (SMART_SOCKETS_PT_settings,)
