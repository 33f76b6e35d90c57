"""The mannequin, poses made by hand, and undoing a slot's overrides one at a time."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Operator

from .base import LiveOperator, SlotOperator, tell

if TYPE_CHECKING:
    from ..addon.live.live import Live


class AddMannequin(LiveOperator, Operator):
    """Add a mannequin that takes the active socket's pose"""

    bl_idname = "smart_sockets.add_mannequin"
    bl_label = "Add Mannequin"

    def run(self, context: Context, live: "Live") -> None:
        live.ensure_mannequin(context)
        live.release_mannequin()


class EditPose(SlotOperator, Operator):
    """Pose the mannequin by hand in Pose Mode. It is checked as you go"""

    bl_idname = "smart_sockets.edit_pose"
    bl_label = "Edit Pose"

    def run(self, context: Context, live: "Live") -> None:
        live.start_posing(context)


class CheckPose(SlotOperator, Operator):
    """Check the mannequin's pose against the active socket and the scene"""

    bl_idname = "smart_sockets.check_pose"
    bl_label = "Check Pose"
    bl_options = {"REGISTER"}

    def run(self, context: Context, live: "Live") -> None:
        reasons = live.check_mannequin(context).reasons
        tell(self, "WARNING" if reasons else "INFO", reasons[0].sentence if reasons else "The pose passes every check")


class UsePose(SlotOperator, Operator):
    """Export the mannequin's pose for the active socket, instead of the solver's"""

    bl_idname = "smart_sockets.use_pose"
    bl_label = "Use as Key Pose"

    def run(self, context: Context, live: "Live") -> None:
        slot = live.posed_by_hand(context, self.slot_id)
        _leave_pose_mode(context)
        live.store_slot(context, slot)
        live.drag(context, slot)
        live.end_drag()


class DiscardPose(SlotOperator, Operator):
    """Go back to the socket's own pose"""

    bl_idname = "smart_sockets.discard_pose"
    bl_label = "Discard"

    def run(self, context: Context, live: "Live") -> None:
        _leave_pose_mode(context)
        live.release_mannequin()


class ClearOverride(SlotOperator, Operator):
    """Let the solver decide this again"""

    bl_idname = "smart_sockets.clear_override"
    bl_label = "Clear Override"

    kind: StringProperty(description="A field of the overrides, or 'sockets'", options={"HIDDEN"})
    key: StringProperty(description="The pin, obstacle, limit or socket", options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Context, live: "Live") -> None:
        from ..core.sockets import editing

        live.store_slot(context, editing.without_override(live.slot(self.slot_id), self.kind, self.key))


def _leave_pose_mode(context: Context) -> None:
    if context.mode == "POSE":
        bpy.ops.object.mode_set(mode="OBJECT")


CLASSES = (AddMannequin, EditPose, CheckPose, UsePose, DiscardPose, ClearOverride)
