"""A capture's bones by their roles, in a pose that stands. A mocap skeleton's own rest pose may be a heap of bones."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.coordinates import Y_UP_TO_Z_UP, rigid_matrices, transform_points
from ...base.errors import SmartSocketsError
from ...base.rotations import rotation_of
from ...body.character.armature import Armature
from ...body.character.bone_map import bone_map_of
from ...body.character.hints import named_roles
from ...body.character.roles import ARM, LEG, SIDES, BoneMap, NoHumanoidError
from .capture import Capture, chained, moved, moves_to

_MOST_CROOKED_REST = np.radians(35)
_MOST_CROOKED_FRAME = np.radians(70)
_AS_STRAIGHT_WITHIN = np.radians(12)  # which takes in whole strides of a walk, so that its sway cancels
_FRAMES_LOOKED_AT = 400
_FRAMES_TRIED = 8
_LEAP = 0.2  # of the body's extent, that a joint goes between a calibration pose and the motion
_LEAP_TO_STEP = 6.0
_STEPS_COMPARED = 5


class Neutral(NamedTuple):
    capture: Capture
    """Its armature stands."""
    bone_map: BoneMap
    is_rest: bool
    """Whether that is the file's own rest pose."""


def neutral_of(capture: Capture) -> Neutral:
    """A first frame that only calibrates is left out of the motion."""
    calibrates = _begins_with_a_leap(capture)
    motion = capture
    if calibrates:
        warning = "its first frame is a calibration pose, and is left out"
        motion = replace(capture, moves=capture.moves[1:], warnings=(*capture.warnings, warning))
    at_rest = _roles_or_refusal(capture.armature)
    if isinstance(at_rest, dict) and _stands(capture.armature, at_rest):
        return Neutral(motion, at_rest, is_rest=True)
    rows = np.arange(0, len(capture.moves), len(capture.moves) // _FRAMES_LOOKED_AT + 1)
    bone_map = _roles_in_frames(capture, rows, at_rest)
    crookedness = _crookedness(capture.armature, bone_map, capture.positions[rows])
    if crookedness.min() > _MOST_CROOKED_FRAME:
        raise SmartSocketsError(
            "neither its rest pose nor any frame has the body stretched out, so its bones' axes cannot be told; "
            "begin it with a frame in which it stands"
        )
    if calibrates and crookedness[0] < _MOST_CROOKED_REST:
        return Neutral(_rested_in(motion, capture.moves[0]), bone_map, is_rest=False)
    straightest = rows[crookedness <= crookedness.min() + _AS_STRAIGHT_WITHIN]
    warning = "its rest pose does not stand, so its straightest frames stand in; its posture may be a little off"
    motion = replace(motion, warnings=(*motion.warnings, warning))
    return Neutral(_rested_in(motion, _mean_moves(capture, straightest)), bone_map, is_rest=False)


def _begins_with_a_leap(capture: Capture) -> bool:
    """The body's shape leaps, which a mere change of place does not count as."""
    if len(capture.moves) < 3:
        return False
    shapes = moved(capture.moves[: _STEPS_COMPARED + 2], capture.armature.heads)
    shapes -= shapes.mean(axis=1, keepdims=True)
    steps = np.linalg.norm(np.diff(shapes, axis=0), axis=2).max(axis=1)
    return bool(steps[0] > max(_LEAP * np.ptp(shapes[0], axis=0).max(), _LEAP_TO_STEP * steps[1:].max()))


@lru_cache(1)  # The clips of one file share an armature.
def _roles_or_refusal(armature: Armature) -> dict[str, str] | tuple[str, ...]:
    """The bone map, or the roles that are missing. Legs without a body are only recognised with Z up."""
    skin = armature.skin and replace(armature.skin, points=transform_points(Y_UP_TO_Z_UP, armature.skin.points))
    try:
        return bone_map_of(replace(armature, heads=transform_points(Y_UP_TO_Z_UP, armature.heads), skin=skin))
    except NoHumanoidError as error:
        return error.missing


def _roles_in_frames(capture: Capture, rows: Ints, at_rest: dict[str, str] | tuple[str, ...]) -> BoneMap:
    """From the frames that reach furthest, in which a body is likeliest to be stretched out."""
    armature = capture.armature
    extents = np.linalg.norm(capture.positions[rows].std(axis=1), axis=1)
    tried = rows[np.argsort(-extents)][::_FRAMES_TRIED][:_FRAMES_TRIED]
    readings = [at_rest]
    # A mesh was bound in a pose that stands, so a character that is no humanoid at rest is none in motion.
    for row in () if armature.skin else tried:
        reading = _roles_or_refusal(replace(armature, heads=capture.positions[row]))
        if isinstance(reading, dict):
            return _sided_by_names(armature, reading)
        readings.append(reading)
    if isinstance(at_rest, dict):
        return _sided_by_names(armature, at_rest)
    missing = min(readings, key=len)
    raise SmartSocketsError(f"its skeleton is no humanoid: no bone was found for {', '.join(missing)}")


def _sided_by_names(armature: Armature, bone_map: BoneMap) -> BoneMap:
    """The feet tell left from right only in a body that stands."""
    if named_roles(armature).get("left_thigh") != armature.index(bone_map["right_thigh"]):
        return bone_map
    others = dict(zip(SIDES, reversed(SIDES), strict=True))
    return {"_".join(others.get(word, word) for word in role.split("_")): name for role, name in bone_map.items()}


def _stands(armature: Armature, bone_map: BoneMap) -> bool:
    return armature.skin is not None or _crookedness(armature, bone_map, armature.heads[None])[0] < _MOST_CROOKED_REST


def _crookedness(armature: Armature, bone_map: BoneMap, positions: Floats) -> Floats:
    """The largest angle (T,) between the trunk and the thighs, shins or neck, or between the hips and the shoulders."""
    thighs, shins, feet, arms = (
        positions[:, [armature.index(bone_map[f"{side}_{kind}"]) for side in SIDES]] for kind in (*LEG, ARM[0])
    )
    trunks = (arms - thighs).mean(axis=1)
    pairs = (
        (trunks, (thighs - shins).mean(axis=1)),
        (trunks, (shins - feet).mean(axis=1)),
        (trunks, positions[:, armature.index(bone_map["head"])] - thighs.mean(axis=1)),
        (thighs[:, 0] - thighs[:, 1], arms[:, 0] - arms[:, 1]),
    )
    cosines = np.min([(unit(first) * unit(second)).sum(axis=1) for first, second in pairs], axis=0)
    return np.asarray(np.arccos(cosines.clip(-1, 1)))


def _mean_moves(capture: Capture, rows: Ints) -> Floats:
    """To the pose (B, 4, 4) in which each joint has its mean bend over some frames."""
    armature = capture.armature
    parents = np.array(armature.parents)
    moves = capture.moves[rows]
    bends = moves[:, parents, :3, :3].swapaxes(-1, -2) @ moves[..., :3, :3]
    means = np.array([rotation_of(own).mean().as_matrix() for own in bends.swapaxes(0, 1)])
    offsets = armature.heads - armature.heads[parents]
    means[parents < 0] = moves[0, parents < 0, :3, :3]
    offsets[parents < 0] = capture.positions[rows[0], parents < 0]
    posed = chained(armature.parents, rigid_matrices(means, offsets))
    return moves_to(posed[:, :3, :3], posed[:, :3, 3], armature.heads)


def _rested_in(capture: Capture, pose_moves: Floats) -> Capture:
    """The same motion, from another rest pose."""
    armature = replace(capture.armature, heads=moved(pose_moves, capture.armature.heads))
    return replace(capture, armature=armature, moves=capture.moves @ np.linalg.inv(pose_moves))
