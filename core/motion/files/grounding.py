"""A capture's feet brought onto the floor, before it is retargeted. All is in Kimodo's space, at our frame rate."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Bools, Floats, unit, vec3
from ...base.coordinates import LEFT_STANCE, UP_STANCE
from ...base.curves import smoothed
from ...base.errors import SmartSocketsError
from ...base.frame_rate import FPS
from ...base.rotations import shortest_turn
from ...body.hands import HANDS
from ...body.poses import Poses
from ...body.proportions import stretched_to
from ...body.skeleton import Skeleton
from ...plan.track import FEET

# Lengths and speeds are an adult's, in metres and seconds.
_STILL_UNDER = 0.2
_DOWN_WITHIN = 0.03
_LOW_PERCENTILE = 20
_UPRIGHT = np.cos(np.radians(25))
_ON_ITS_FEET = np.cos(np.radians(60))
_FEWEST_FRAMES = 3
_SHORTEST_FOOT = 0.001
_MOST_FLATTENED = np.radians(30)
_IN_PLACE_WITHIN = 0.3
_SLOWEST_TREADMILL = 0.2
_STEADY = 0.7  # the share of the grounded feet's speed that goes one way
_MOST_UNEVEN = 0.04  # any more, and it is a step, not the capture's noise
_LEVELLING_FRAMES = 3.0
_WORTH_A_WARNING = 0.15


def grounded(poses: Poses, template: Skeleton, *, has_soles: bool) -> tuple[Poses, tuple[str, ...]]:
    """And warnings. `has_soles` says that the feet's rest pose is known to be flat, as that of a mesh is."""
    poses, travelled = _travelling(poses)
    if not has_soles:
        poses = _with_feet_flat(poses, template)
    poses, lifted = _on_the_floor(poses)
    return poses, (*travelled, *lifted)


def _foot_joints(skeleton: Skeleton) -> list[list[int]]:
    return [[limb.end, limb.toe or limb.end] for limb in (skeleton.limbs[foot] for foot in FEET)]


def _velocities(points: Floats) -> Floats:
    return np.asarray(np.gradient(points, 1 / FPS, axis=0)) if len(points) > 1 else np.zeros_like(points)


def _is_low(heights: Floats, size: float) -> Bools:
    return np.asarray(heights < np.percentile(heights, _LOW_PERCENTILE) + _DOWN_WITHIN * size)


def _shifted(poses: Poses, shifts: Floats) -> Poses:
    return replace(poses, root_positions=poses.root_positions + shifts)


def _travelling(poses: Poses) -> tuple[Poses, tuple[str, ...]]:
    """A game's walk stays in place, while the floor passes under it at a steady speed."""
    size = poses.skeleton.size
    if np.ptp(poses.root_positions[:, ::2], axis=0).max() > _IN_PLACE_WITHIN * size:
        return poses, ()
    toes = poses.positions[:, [toe for _, toe in _foot_joints(poses.skeleton)]]
    rows = np.arange(len(poses))
    lower = toes[..., 1].argmin(axis=1)
    is_upright = poses.global_rotations[:, 0, 1, 1] > _ON_ITS_FEET
    is_down = _is_low(toes[rows, lower, 1], size) & is_upright
    if is_down.sum() < _FEWEST_FRAMES:
        return poses, ()
    passing = _velocities(toes)[rows, lower][is_down] * (1, 0, 1)
    velocity = -np.median(passing, axis=0)
    speed = float(np.linalg.norm(velocity))
    if speed < max(_SLOWEST_TREADMILL * size, _STEADY * np.median(np.linalg.norm(passing, axis=1))):
        return poses, ()
    warning = f"it steps in place, so it is moved along at the {speed:.2f} m/s at which its feet do not slide"
    return _shifted(poses, np.outer(rows / FPS, velocity)), (warning,)


def _with_feet_flat(poses: Poses, template: Skeleton) -> Poses:
    """Bones do not show where a sole is. It is level whenever the foot stands still under an upright shin.

    Only the feet's axes change, so every joint stays where it is.
    """
    body = poses.skeleton
    rotations = poses.global_rotations.copy()
    rest = body.rest.copy()
    for foot, (ankle, toe) in zip(FEET, _foot_joints(body), strict=True):
        if np.linalg.norm(body.offsets[toe]) < _SHORTEST_FOOT * body.size:
            raise SmartSocketsError(f"its {foot.replace('_', ' ')} has no length, so nothing shows where its sole is")
        shins = rotations[:, body.limbs[foot].lower]
        # Failing such frames, the foot slopes as ours does, and hinges as the knee does.
        knee_axis = unit(np.median(np.einsum("tba,tb->ta", rotations[:, ankle], shins[..., 0]), axis=0))
        ours_to_own = Rotation.align_vectors(
            [unit(body.offsets[toe]), knee_axis], [unit(template.offsets[toe]), LEFT_STANCE], [np.inf, 1]
        )[0].as_matrix()
        points = poses.positions[:, [ankle, toe]]
        is_flat = np.linalg.norm(_velocities(points), axis=2).max(axis=1) < _STILL_UNDER * body.size
        is_flat &= (shins[:, 1, 1] > _UPRIGHT) & _is_low(points[:, 0, 1], body.size)
        turns = {joint: _levelled(rotations[is_flat, joint], ours_to_own) for joint in (ankle, toe)}
        for joint, turn in turns.items():
            rotations[:, joint] = rotations[:, joint] @ turn
        rest[toe] = rest[ankle] + body.offsets[toe] @ turns[ankle]
    return Poses.from_global_rotations(stretched_to(template, tuple(map(vec3, rest))), poses.root_positions, rotations)


def _levelled(flat_rotations: Floats, ours_to_own: Floats) -> Floats:
    """The turn of a joint's axes, tilted so that its rotations (N, 3, 3) become level."""
    if len(flat_rotations) < _FEWEST_FRAMES:
        return ours_to_own
    up = unit(np.median((flat_rotations @ ours_to_own)[:, 1], axis=0))
    return ours_to_own @ shortest_turn(UP_STANCE, up) if up[1] > np.cos(_MOST_FLATTENED) else ours_to_own


def _on_the_floor(poses: Poses) -> tuple[Poses, tuple[str, ...]]:
    """The floor is under the foot that bears the body or, for someone who never stands, under whatever is lowest."""
    body = poses.skeleton
    heights = poses.sphere_bottoms
    heights[:, body.spheres_of(*HANDS)] = np.inf  # ours have stiff fingers, which poke through a floor that they lie on
    soles = body.spheres_of(*FEET)
    rows = np.arange(len(poses))
    lowest = soles[heights[:, soles].argmin(axis=1)]
    sole_heights = heights[rows, lowest]
    is_still = np.linalg.norm(_velocities(poses.sphere_centres)[rows, lowest], axis=1) < 2 * _STILL_UNDER * body.size
    bears = is_still & (sole_heights < heights.min(axis=1) + _DOWN_WITHIN * body.size)
    if bears.sum() < _FEWEST_FRAMES:
        floors = np.full(len(poses), np.percentile(heights.min(axis=1), _LOW_PERCENTILE))
    else:
        floor = np.percentile(sole_heights[bears], _LOW_PERCENTILE, method="lower")
        bears &= np.abs(sole_heights - floor) < _MOST_UNEVEN * body.size
        floors = smoothed(np.interp(rows, rows[bears], sole_heights[bears])[:, None], _LEVELLING_FRAMES)[:, 0]
    height = float(np.median(floors))
    warning = f"it is {'lowered' if height > 0 else 'raised'} by {abs(height):.2f} m, which puts it on the floor"
    return _shifted(poses, -np.outer(floors, UP_STANCE)), (warning,) * (abs(height) > _WORTH_A_WARNING * body.size)
