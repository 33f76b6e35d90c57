"""Setting the joint of a door or a drawer. The first edit stores what was shown, and no object is moved."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bpy.props import EnumProperty
from bpy.types import Context, Event, Operator, OperatorProperties

from ..addon.handles.kinds import JointHandle
from ..addon.storage.joint_properties import AS_FOUND, KINDS
from ..addon.storage.object_key import Key
from ..core.base.errors import SmartSocketsError
from ..core.base.words import listed
from .base import LiveOperator, tell
from .dragging import Dragging

if TYPE_CHECKING:
    from ..addon.handles.joint_dial import Dial
    from ..addon.handles.picking import Ray
    from ..addon.live.joint_editor import JointEditor
    from ..addon.live.live import Live
    from ..core.base.arrays import Floats

_FLIP = "flip"


class JointOperator(LiveOperator):
    """It works on the active object, or on the part that this moves with."""

    def edit(self, context: Context, live: "Live", editor: "JointEditor") -> None:
        raise NotImplementedError

    def run(self, context: Context, live: "Live") -> None:
        live.joints.follow(context, live.reading, is_wanted=True)
        if live.joints.subject is None:
            raise SmartSocketsError("select the object that opens")
        self.edit(context, live, live.joints)
        live.refresh(context)


def _dial_of(editor: "JointEditor") -> "Dial":
    if editor.dial is None:
        raise SmartSocketsError(f"{editor.name} has no joint; make it a hinge or a slide first")
    return editor.dial


def _store_dial(live: "Live", dial: "Dial") -> None:
    import numpy as np

    editor = live.joints
    assert editor.part is not None
    editor.store(live.reading, dial.joint.transformed(np.linalg.pinv(editor.scene[editor.part].object_to_world)))


class SetJoint(JointOperator, Operator):
    bl_idname = "smart_sockets.set_joint"
    bl_label = "Set Joint"

    kind: EnumProperty(name="Kind", items=KINDS)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return next(text for kind, _, text, _ in KINDS if kind == properties.kind)

    def edit(self, context: Context, live: "Live", editor: "JointEditor") -> None:
        from ..addon.storage.stored_joints import write_no_joint
        from ..core.scene.joints import JointKind

        if self.kind in tuple(JointKind):
            editor.store(live.reading, editor.joint_of_kind(JointKind(self.kind)))
        else:
            write_no_joint(live.reading.homes[editor.subject or ""].find(), is_fixed=self.kind != AS_FOUND)


class SetJointAxis(JointOperator, Operator):
    """Lay the joint's axis along one of the world's, or have it open the other way"""

    bl_idname = "smart_sockets.set_joint_axis"
    bl_label = "Set Joint Axis"

    axis: EnumProperty(name="Axis", items=[*((letter, letter.upper(), "") for letter in "xyz"), (_FLIP, "Flip", "")])

    def edit(self, context: Context, live: "Live", editor: "JointEditor") -> None:
        from ..core.base.arrays import vec3

        dial = _dial_of(editor)
        if self.axis == _FLIP:
            axis = [0.0 - value for value in dial.joint.axis]
        else:
            axis = [float(letter == self.axis) for letter in "xyz"]
        _store_dial(live, replace(dial, joint=replace(dial.joint, axis=vec3(axis))))


class SetRiders(JointOperator, Operator):
    """Have the other selected objects, and no more, move with the active object's joint. Its children move anyway"""

    bl_idname = "smart_sockets.set_riders"
    bl_label = "Riders from Selection"

    def edit(self, context: Context, live: "Live", editor: "JointEditor") -> None:
        _dial_of(editor)
        assert editor.part is not None and editor.joint is not None
        related = {*editor.scene.family(editor.part), *editor.scene.ancestors(editor.part)}
        selected = (live.reading.names.get(Key.of(item)) for item in context.selected_objects)
        riders = sorted(name for name in selected if name is not None and name not in related)
        editor.store(live.reading, replace(editor.joint, riders=tuple(riders)))


class SeparateLeaves(JointOperator, Operator):
    """Take the doors and drawers that were found in a joined mesh out of it, as child objects with their joints"""

    bl_idname = "smart_sockets.separate_leaves"
    bl_label = "Separate Leaves"

    def edit(self, context: Context, live: "Live", editor: "JointEditor") -> None:
        from ..addon.importing.leaves import separate

        if not editor.leaves:
            raise SmartSocketsError(f"no door or drawer was found inside the mesh of {editor.name}")
        made = separate(live.reading, editor.scene, editor.leaves)
        for item in context.selected_objects:
            item.select_set(False)
        made[0].select_set(True)
        context.view_layer.objects.active = made[0]
        tell(self, "INFO", f"Separated {listed([item.name for item in made])}")


class DragJoint(Dragging, JointOperator, Operator):
    bl_idname = "smart_sockets.drag_joint"
    bl_label = "Move Joint Handle"

    handle: EnumProperty(items=[(handle.value, handle.name.title(), "") for handle in JointHandle])

    def edit(self, context: Context, live: "Live", editor: "JointEditor") -> None:
        import numpy as np

        dial = _dial_of(editor)
        if self.handle not in dial.handles:
            raise SmartSocketsError(f"this joint has no handle named {self.handle}")
        point = np.array(self.location) * live.reading.metres_per_unit
        _store_dial(live, dial.dragged(JointHandle(self.handle), point))

    def grab(self, context: Context, live: "Live") -> "Floats":
        from ..addon.storage.stored_slots import require_editable

        live.joints.follow(context, live.reading, is_wanted=True)
        self._dial = _dial_of(live.joints)
        require_editable(live.reading.homes[live.joints.subject or ""].find())
        return self._dial.handles[JointHandle(self.handle)]

    def move(self, context: Context, live: "Live", ray: "Ray", event: Event) -> None:
        from ..addon.live.joint_editor import summary_of

        handle = JointHandle(self.handle)
        if (point := self._dial.point_under(handle, ray, event.shift)) is not None:
            live.joints.dragged = self._dial.dragged(handle, point, is_free=event.shift, in_steps=event.ctrl)
            context.workspace.status_text_set(f"{summary_of(live.joints.dragged.joint)}. Esc to cancel")

    def release(self, context: Context, live: "Live") -> set[str] | None:
        if live.joints.dragged is None:
            return {"CANCELLED"}
        _store_dial(live, live.joints.dragged)
        live.refresh(context)
        return None

    def let_go(self, context: Context, live: "Live") -> None:
        live.joints.dragged = None
        live.show(context)


CLASSES = (SetJoint, SetJointAxis, SetRiders, SeparateLeaves, DragJoint)
