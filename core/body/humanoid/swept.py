"""Ranges for a joint whose hinges are not the skeleton's: those that hold the rotations that the file's can make."""

from dataclasses import replace
from functools import reduce
from itertools import product
from warnings import catch_warnings

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Floats
from ...base.rotations import from_vectors
from ..packing import DIRECTIONS
from ..skeleton import Hinge, Skeleton
from .hinges import MOST_ASKEW, range_of, relaxed_in_range
from .model import BALL
from .rest_pose import RestPose

_STEPS = 25
_MOST_HINGES = 3


def needs_sweeping(rest: RestPose, skeleton: Skeleton, joint: int) -> bool:
    """Whether the hinges of a joint of three cannot each be taken for one of the skeleton's."""
    own = rest.turning[joint]
    if not own or len(skeleton.joints[joint].hinges) != _MOST_HINGES:
        return False
    if not np.allclose(rest.world_to_joint[joint], rest.world_to_joint[skeleton.parents[joint]]):
        return True
    if BALL in rest.model.jnt_type[own]:
        return False
    directions = np.abs(rest.in_joint(joint, rest.axes[own]))
    return directions.max(axis=1).min() < np.cos(MOST_ASKEW) or len(set(directions.argmax(axis=1))) < len(own)


def swept_hinges(rest: RestPose, skeleton: Skeleton, joint: int) -> tuple[Hinge, ...]:
    """The skeleton's own, narrowed. They allow some rotations that the file does not, above all with two hinges."""
    usual = skeleton.joints[joint].hinges
    turns_world = reduce(_all_products, (_turns(rest, own) for own in rest.turning[joint][:_MOST_HINGES]))
    local = rest.world_to_joint[skeleton.parents[joint]] @ turns_world @ rest.world_to_joint[joint].T
    angles = _euler_angles(local, [hinge.axis for hinge in usual])
    within = np.clip(angles, [hinge.low for hinge in usual], [hinge.high for hinge in usual])
    beyond = np.abs(angles - within).max(axis=1)
    kept = within[beyond <= beyond.min() + np.pi / _STEPS]
    return tuple(
        relaxed_in_range(replace(hinge, low=float(column.min()), high=float(column.max())))
        for hinge, column in zip(usual, kept.T, strict=True)
    )


def _turns(rest: RestPose, own: int) -> Floats:
    """Rotations (N, 3, 3) from the rest pose, spread over the range of one hinge or ball joint."""
    model = rest.model
    if model.jnt_type[own] == BALL:
        widest = model.jnt_range[own, 1] if model.jnt_limited[own] else np.pi
        return from_vectors([angle * axis for angle, axis in product(np.linspace(0, widest, _STEPS), DIRECTIONS[::5])])
    low, high = range_of(model, own)
    if high - low > 2 * np.pi:
        low = -np.pi
        high = np.pi
    return from_vectors(
        np.outer(np.linspace(low, high, _STEPS) - rest.data.qpos[model.jnt_qposadr[own]], rest.axes[own])
    )


def _all_products(outer: Floats, inner: Floats) -> Floats:
    return np.asarray((outer[:: len(outer) // _STEPS**2 + 1, None] @ inner).reshape(-1, 3, 3))


def _euler_angles(turns: Floats, axes: list[int]) -> Floats:
    with catch_warnings(action="ignore"):  # where two axes line up, any of the answers will do
        return np.asarray(Rotation.from_matrix(turns).as_euler("".join("XYZ"[axis] for axis in axes)))
