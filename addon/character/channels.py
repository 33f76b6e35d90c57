"""Values of an object's animatable properties: set for one frame, or keyed in an action."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object, PoseBone
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.base.rotations import unrolled

_LINEAR = 1
_STILL = 1e-7  # a channel that moves less gets one key


class Channel(NamedTuple):
    """A property of the object, of one of its bones, or of a constraint on that. A custom one is in brackets."""

    name: str
    bone: str = ""
    constraint: str = ""

    @property
    def path(self) -> str:
        owners = [(kind, name) for kind, name in (("pose.bones", self.bone), ("constraints", self.constraint)) if name]
        steps = [f'{kind}["{bpy.utils.escape_identifier(name)}"]' for kind, name in owners]
        return ".".join(steps) + self.name if self.is_custom else ".".join([*steps, self.name])

    @property
    def is_custom(self) -> bool:
        return self.name.startswith("[")

    def owner_in(self, item: Object) -> Any:
        """None if it is gone."""
        owner = item.pose.bones.get(self.bone) if self.bone else item
        return owner.constraints.get(self.constraint) if owner is not None and self.constraint else owner

    def read(self, item: Object) -> list[float]:
        owner = self.owner_in(item)
        return np.ravel(owner[self.name[2:-2]] if self.is_custom else getattr(owner, self.name)).astype(float).tolist()

    def write(self, item: Object, values: Sequence[float]) -> None:
        if (owner := self.owner_in(item)) is None:
            return
        if len(values) > 1:
            setattr(owner, self.name, values)
        elif self.is_custom:
            key = self.name[2:-2]
            owner[key] = type(owner.get(key, 0.0))(values[0])
        elif getattr(owner, self.name) != values[0]:  # switching a constraint has the dependency graph built again
            setattr(owner, self.name, type(getattr(owner, self.name))(values[0]))


Channels: TypeAlias = Mapping[Channel, Floats]
"""Each one's values (T, width) on every frame, or (1, width) if they stay."""


def placements(owner: Object | PoseBone, bases: Iterable[Matrix], bone: str = "") -> dict[Channel, Floats]:
    """The location and the rotation of some matrices, in the owner's own rotation mode and without sudden spins."""
    locations, turns, _ = zip(*(basis.decompose() for basis in bases), strict=True)
    mode = owner.rotation_mode
    rotations = unrolled(np.array([turn[:] for turn in turns]))
    name = "rotation_quaternion"
    if mode == "AXIS_ANGLE":
        name = "rotation_axis_angle"
        rotations = np.array([(turn.angle, *turn.axis) for turn in turns])
    elif mode != "QUATERNION":
        name = "rotation_euler"
        angles = [turns[0].to_euler(mode)]
        for turn in turns[1:]:
            angles.append(turn.to_euler(mode, angles[-1]))
        rotations = np.array([one[:] for one in angles])
    return {Channel("location", bone): np.array([one[:] for one in locations]), Channel(name, bone): rotations}


def set_first_frame(item: Object, channels: Channels) -> None:
    for channel, values in channels.items():
        channel.write(item, values[0].tolist())
    item.update_tag(refresh={"DATA"})


def key(item: Object, name: str, frames: np.ndarray, channels: Channels) -> Action:
    """A new action, which becomes the object's. Each bone's curves are in a group of its name."""
    action = item.animation_data_create().action = bpy.data.actions.new(name)
    for channel, values in channels.items():
        for index, column in enumerate(values.T):
            curve = _new_curve(item, action, channel, index)
            count = len(frames) if np.ptp(column) > _STILL * max(1.0, np.abs(column).max()) else 1
            curve.keyframe_points.add(count)
            curve.keyframe_points.foreach_set("co", np.c_[frames[:count], column[:count]].astype("f").ravel())
            curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * count)
            curve.update()
    return action


def assign(item: Object, action: Action | None) -> None:
    animation = item.animation_data_create()
    animation.action = action
    if action is not None and getattr(animation, "action_slot", True) is None and action.slots:
        animation.action_slot = action.slots[0]


def _new_curve(item: Object, action: Action, channel: Channel, index: int) -> FCurve:
    if not hasattr(action, "fcurve_ensure_for_datablock"):  # actions have slots from Blender 4.4 on
        return action.fcurves.new(channel.path, index=index, action_group=channel.bone)
    curve = action.fcurve_ensure_for_datablock(item, channel.path, index=index)
    if channel.bone:
        groups = action.layers[0].strips[0].channelbags[0].groups
        curve.group = groups.get(channel.bone) or groups.new(channel.bone)
    return curve
