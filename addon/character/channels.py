"""Values of an object's animatable properties: set for one frame, or keyed in an action."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object
from mathutils import Quaternion

from ...core.base.arrays import Floats
from ...core.base.rotations import quaternions_of, unrolled
from ...core.base.stepwise import Stepwise

_LINEAR = 1
_SHORTEST_AXIS = 1e-12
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


def placements(owners: Mapping[str, str], bases: Floats) -> dict[Channel, Floats]:
    """The locations and rotations of some matrices (T, N, 4, 4), without sudden spins.

    `owners` has the rotation mode of each of the N bones, by its name, or that of the object under an empty one.
    """
    linear = bases[..., :3, :3]
    lengths = np.sqrt(np.einsum("tnab,tnab->tnb", linear, linear)).clip(min=_SHORTEST_AXIS)
    handedness = np.where(np.linalg.det(linear) < 0, -1.0, 1.0)
    turns = quaternions_of(linear * (handedness[..., None] / lengths)[:, :, None])
    turns = unrolled(turns * np.where(turns[..., :1] < 0, -1.0, 1.0))
    channels = {}
    for number, (bone, mode) in enumerate(owners.items()):
        name, rotations = _in_mode(turns[:, number], mode)
        channels[Channel("location", bone)] = bases[:, number, :3, 3]
        channels[Channel(name, bone)] = rotations
    return channels


def placement(item: Object, bases: Floats) -> dict[Channel, Floats]:
    """Of an object, from its matrices (T, 4, 4)."""
    return placements({"": item.rotation_mode}, bases[:, None])


def _in_mode(quaternions: Floats, mode: str) -> tuple[str, Floats]:
    if mode == "QUATERNION":
        return "rotation_quaternion", quaternions
    turns = list(map(Quaternion, quaternions.tolist()))
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", np.array([(turn.angle, *turn.axis) for turn in turns])
    angles = [turns[0].to_euler(mode)]
    for turn in turns[1:]:
        angles.append(turn.to_euler(mode, angles[-1]))
    return "rotation_euler", np.array([one[:] for one in angles])


def set_first_frame(item: Object, channels: Channels) -> None:
    for channel, values in channels.items():
        channel.write(item, values[0].tolist())
    item.update_tag(refresh={"DATA"})


def key(item: Object, name: str, frames: np.ndarray, channels: Channels) -> Stepwise[Action]:
    """A new action, which becomes the object's. Each bone's curves are in a group of its name."""
    action = item.animation_data_create().action = bpy.data.actions.new(name)
    for channel, values in channels.items():
        yield f"Keying {item.name}"
        for index, column in enumerate(values.T):
            curve = _new_curve(item, action, channel, index)
            count = len(frames) if np.ptp(column) > _STILL * max(1.0, np.abs(column).max()) else 1
            curve.keyframe_points.add(count)
            curve.keyframe_points.foreach_set("co", np.c_[frames[:count], column[:count]].astype("f").ravel())
            curve.keyframe_points.foreach_set("interpolation", np.full(count, _LINEAR, np.int32))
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
