"""A capture as poses of a body with its own proportions, in Kimodo's space."""

from functools import lru_cache

import numpy as np

from ...base.arrays import Floats, vec3
from ...body.character.armature import Armature
from ...body.character.binding import Binding
from ...body.character.character import leg_length
from ...body.character.t_pose import binding_of
from ...body.poses import Poses
from ...body.proportions import stretched_to
from ...body.skeleton import Skeleton
from ...plan.track import FEET
from .capture import Capture
from .conventions import UNITS, UP_AXIS_TO_KIMODO, Choice, likelier_up_axis
from .neutral_pose import Neutral, neutral_of
from .options import MotionOptions
from .recording import StoredMotion, check_numbers

_SIZES_KEPT = (0.75, 1.25)  # of our legs; the strides of any other body would not suit them
_LYING_JOINTS_SINK = 0.1  # metres, for an adult
_LYING_JOINTS_RISE = 0.35
_MOST_STRETCH = 0.1  # of a leg


def on_its_own_body(capture: Capture, template: Skeleton, options: MotionOptions, size: float | None) -> StoredMotion:
    """The body has the template's joints, and legs `size` metres long. With None, an adult keeps their own size."""
    check_numbers(capture.moves, "it")
    neutral = neutral_of(capture)
    capture = neutral.capture
    binding = _binding(capture.armature, tuple(neutral.bone_map.items()), template, neutral.is_rest)
    leg_file = leg_length(capture.armature, neutral.bone_map)
    scale, resized = (size / leg_file, ()) if size else _scale(leg_file, capture.metres_per_unit, template)
    roots_file, rotations_file = binding.joints_under(capture.moves)
    body = stretched_to(template, tuple(map(vec3, scale * binding.rest)))
    poses_file = Poses.from_global_rotations(body, scale * roots_file, rotations_file)
    up = _up_axis(poses_file, neutral, binding, options)
    stretched = _stretch_warnings(poses_file, scale * capture.positions[:, binding.leaders])
    return StoredMotion(
        poses=poses_file.transformed(UP_AXIS_TO_KIMODO[up.name]),
        rate=capture.rate,
        usual_rate=capture.usual_rate,
        warnings=(*capture.warnings, *resized, *up.warnings, *stretched),
    )


@lru_cache(1)  # The clips of one file share an armature.
def _binding(armature: Armature, roles: tuple[tuple[str, str], ...], template: Skeleton, is_level: bool) -> Binding:
    return binding_of(armature, dict(roles), template, is_level=is_level)


def _scale(leg_file: float, metres_per_unit: float | None, template: Skeleton) -> tuple[float, tuple[str, ...]]:
    """Metres for each of the file's units, and warnings."""
    ours = template.limb_length(FEET[0])
    for metres in (metres_per_unit,) if metres_per_unit else UNITS.values():
        if _SIZES_KEPT[0] < metres * leg_file / ours < _SIZES_KEPT[1]:
            return metres, ()
    length = f"{metres_per_unit * leg_file:.3g} m" if metres_per_unit else f"{leg_file:.3g} units"
    return ours / leg_file, (f"its legs are {length} long, so it is resized to ours, and its path with it",)


def _up_axis(poses_file: Poses, neutral: Neutral, binding: Binding, options: MotionOptions) -> Choice:
    """The world usually has the up axis that the rest pose has."""
    up_file = binding.rest_to_joint[0, 1, :3]
    usual = "z" if neutral.is_rest and up_file.argmax() == 2 else "y"
    given = options.up_axis or (usual if usual == neutral.capture.up_axis else None)
    axes = dict.fromkeys((neutral.capture.up_axis or usual, *UP_AXIS_TO_KIMODO))
    readings = {axis: poses_file.transformed(UP_AXIS_TO_KIMODO[axis]) for axis in axes}
    choice = likelier_up_axis(readings, given)
    if given is None and choice.name != usual and _lies_on_the_floor(readings[usual]):
        return Choice(
            usual, (f"it is taken to lie on the floor, with {usual} up; if it stands, add --up {choice.name}",)
        )
    return choice


def _lies_on_the_floor(poses_kimodo: Poses) -> bool:
    """On the other axis such a body seems to stand, wherever its feet happen to be near the origin."""
    heights = poses_kimodo.positions[..., 1] / poses_kimodo.skeleton.size
    return bool(heights.min() > -_LYING_JOINTS_SINK and heights.max(axis=1).mean() < _LYING_JOINTS_RISE)


def _stretch_warnings(poses: Poses, positions: Floats) -> tuple[str, ...]:
    """`positions` (T, J, 3) are the file's. Only turns are read, so a bone that slides or stretches is missed."""
    ends = [limb.end for limb in poses.skeleton.limbs.values()]
    apart = float(np.linalg.norm(poses.positions[:, ends] - positions[:, ends], axis=2).max())
    if apart <= _MOST_STRETCH * poses.skeleton.limb_length(FEET[0]):
        return ()
    return (f"its bones stretch or slide, which ours cannot, so a hand or foot is up to {100 * apart:.0f} cm off",)
