"""Posing a figure, and saving its pose as an interaction of the user's own."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, Event, Operator, PropertyGroup, UILayout

from ..addon.session import get_session
from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import Stepwise
from ..core.interactions.own_files import file_of, name_for, save_interaction
from ..core.interactions.vetting import fault_of_name
from .base import InObjectMode, SlicedOperator, attempt, live_for, object_names, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live

_DIALOG_WIDTH = 480


class PoseFigure(InObjectMode, SlicedOperator, Operator):
    """Add a figure before the selected object, to pose by the boxes on its hands and feet and by its bones"""

    bl_idname = "smart_sockets.pose_figure"
    bl_label = "Pose a Figure"
    bl_options = {"REGISTER", "UNDO"}

    def steps(self, live: "Live") -> Stepwise[None]:
        from ..addon.character import mannequin
        from ..addon.live import teaching

        yield "Adding the figure"
        rig = teaching.add_figure(bpy.context, live)
        bpy.context.view_layer.update()
        mannequin.start_posing(bpy.context, rig)


class FoundContact(PropertyGroup):
    """Its name is that of a part of the body."""

    label: StringProperty()
    is_ticked: BoolProperty(name="Keep", description="Make this contact on every object", default=True)


class SaveInteraction(SlicedOperator, Operator):
    """Save the pose of the figure, the mannequin or the selected character as an action for objects of this kind"""

    bl_idname = "smart_sockets.save_interaction"
    bl_label = "Save as Interaction"
    bl_options = {"UNDO"}

    name: StringProperty(name="Name", description="For the menu. In small letters, it is also the name for --action")
    prompt: StringProperty(name="Prompt", description="What Kimodo is told. {noun} stands for the object")
    object_name: StringProperty(
        name="Object",
        description="What the pose is at. Empty for the nearest",
        search=object_names,
        options={"SKIP_SAVE"},
    )
    contacts: CollectionProperty(type=FoundContact, description="With none, the likely ones", options={"SKIP_SAVE"})
    folder: StringProperty(
        name="Folder",
        description="Where your interactions are kept. It goes into the preferences if they name none",
        options={"SKIP_SAVE"},
    )
    replace: BoolProperty(name="Replace", description="Write over the file of this name", options={"SKIP_SAVE"})
    listed_for: StringProperty(description="The object whose contacts are listed", options={"HIDDEN", "SKIP_SAVE"})
    problem: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode in ("OBJECT", "POSE")

    def invoke(self, context: Context, event: Event) -> set[str]:
        if get_session().live is None:  # the kernels get ready in slices first
            return self.start(context)
        folder = get_session().own_folder.folder(context)
        self.folder = str(folder or Path.home() / "Smart Sockets Interactions")
        if attempt(self, lambda: self._list_contacts(context)) == {"CANCELLED"}:
            return {"CANCELLED"}
        return set(context.window_manager.invoke_props_dialog(self, width=_DIALOG_WIDTH, confirm_text="Save"))

    def steps(self, live: "Live") -> Stepwise[None]:
        yield "Looking for contacts"
        self.restart()

    def check(self, context: Context) -> bool:
        if self.object_name != self.listed_for:
            try:
                self._list_contacts(context)
            except SmartSocketsError as error:
                self.problem = str(error)
        return True

    def _list_contacts(self, context: Context) -> None:
        from ..addon.live import teaching

        self.contacts.clear()
        self.problem = ""
        self.listed_for = self.object_name
        sensed = teaching.sense(context, live_for(context), self.object_name)
        self.object_name = self.listed_for = sensed.piece.owner.name
        for finding in sensed.findings:
            contact = self.contacts.add()
            contact.name = finding.part
            contact.label = finding.label
            contact.is_ticked = finding.is_likely

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.use_property_decorate = False
        layout.prop(self, "name", placeholder="Kneel at Chest")
        layout.prop(self, "prompt", placeholder="A person kneels at the {noun}.")
        layout.prop(self, "object_name", icon="OBJECT_DATA")
        column = layout.column(heading="Contacts", align=True)
        for contact in self.contacts:
            column.prop(contact, "is_ticked", text=contact.label, translate=False)
        if self.problem:
            _warn(layout, self.problem)
        row = layout.row()
        row.enabled = get_session().own_folder.folder(context) is None
        row.prop(self, "folder")
        name = name_for(self.name)
        if name and (fault := fault_of_name(name)):
            _warn(layout, f"The name {fault}")
        elif name and os.path.lexists(path := file_of(name, Path(self.folder))):
            layout.prop(self, "replace", text=f"Replace {path.name}", translate=False)
        elif name:
            layout.label(text=f"On the command line: --action {name}", icon="CONSOLE", translate=False)

    def execute(self, context: Context) -> set[str]:
        return attempt(self, lambda: self._save(context))

    def _save(self, context: Context) -> None:
        from ..addon.character import figure_to_pose
        from ..addon.live import teaching
        from ..core.actions.teaching.making import taught

        session = get_session()
        in_use = session.own_folder.folder(context)
        folder = Path(bpy.path.abspath(os.path.expanduser(self.folder))) if self.folder else in_use  # noqa: PTH111
        if folder is None or not folder.is_absolute():
            raise SmartSocketsError("give the whole path of a folder, here or in the preferences")
        if not (self.name.strip() and self.prompt.strip()):
            raise SmartSocketsError("give it a name and a prompt")
        rig = teaching.posed_rig(context)
        ticked = [contact.name for contact in self.contacts if contact.is_ticked] if self.contacts else None
        made = taught(teaching.sense(context, live_for(context), self.object_name), self.name, self.prompt, ticked)
        path = save_interaction(made.interaction, folder, replace=self.replace)
        if in_use not in (None, folder):
            tell(self, "WARNING", f"Saved {path}, which is not in the folder that the preferences name")
            return
        tell(self, "INFO", f"Saved {path}")
        session.own_folder.choose(context, folder)
        if context.mode == "POSE":
            bpy.ops.object.mode_set(mode="OBJECT")
        if rig == figure_to_pose.find(context.scene):
            figure_to_pose.set_hidden(rig, True)
        live = live_for(context)
        context.scene.smart_sockets.action = made.interaction.name
        try:
            teaching.store_example(context, live, made.slot)
        except SmartSocketsError as error:  # the file is written all the same
            tell(self, "WARNING", str(error))
        live.show(context)


class ReloadInteractions(Operator):
    """Read the folder of your own interactions again"""

    bl_idname = "smart_sockets.reload_interactions"
    bl_label = "Reload Interactions"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        get_session().catch_up_with_interactions(context)
        return {"FINISHED"}


def _warn(layout: UILayout, text: str) -> None:
    row = layout.row()
    row.alert = True
    row.label(text=text, icon="ERROR", translate=False)


CLASSES = (PoseFigure, FoundContact, SaveInteraction, ReloadInteractions)
