"""The only place where axes, headings and handedness are converted.

Frames:

- **world**: Blender's and SAGE's. Metres, right-handed, Z up.
- **object**: an object's own coordinates, Z up as Blender's importers leave them.
- **stance**: stands on the floor at a spot and looks along a heading, with Kimodo's axes: +X left, +Y up, +Z ahead.
  Poses are solved in a stance frame, so that a result depends neither on where a room is nor on how it is turned.
  A clip's Kimodo space is the stance frame of its first frame.
- **plan**: a map seen from above. Z up, like the world, but turned and moved to suit what it maps.
- **protomotions**: a clip's Kimodo space as ProtoMotions has it once the motion is converted. Z up.

Matrices are 4 x 4, act on column vectors and are named `a_to_b`.
"""

from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, unit
from .skeleton_list import listed_skeletons

UP_WORLD = np.array([0.0, 0.0, 1.0])
LEFT_STANCE, UP_STANCE, AHEAD_STANCE = np.eye(3)

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
X_UP_TO_Z_UP = np.array([[0.0, 0, -1, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
UP_AXIS_TO_Z_UP = {"x": X_UP_TO_Z_UP, "y": Y_UP_TO_Z_UP, "z": np.eye(4)}

AMASS_TO_KIMODO = np.array([[-1.0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
G1_TO_KIMODO = np.array([[0.0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
"""From Kimodo's CSV, whose world and bodies have +X ahead and Z up."""

SAGE_FRONT_OBJECT = (0.0, 1.0, 0.0)
_HIPS_UPRIGHT = np.sin(np.radians([73, 80]))
_CLEARLY_BEHIND = 0.25


class Frame(StrEnum):
    """The frame that a stored point is given in."""

    OBJECT = "object_local"
    WORLD = "sage_world"
    KIMODO = "kimodo_world"


def transform_points(a_to_b: Floats, points_a: ArrayLike) -> Floats:
    """Points (..., 3) in frame b."""
    return np.asarray(points_a, float) @ a_to_b[:3, :3].T + a_to_b[:3, 3]


def transform_rows(a_to_b: Floats, points_a: Floats) -> Floats:
    """Points (N, K, 3) or (K, 3) by each of some matrices (N, 4, 4), as (N, K, 3)."""
    return points_a @ a_to_b[:, :3, :3].swapaxes(1, 2) + a_to_b[:, None, :3, 3]


def transform_directions(a_to_b: Floats, directions_a: ArrayLike) -> Floats:
    """Directions (..., 3) in frame b, not normalised."""
    return np.asarray(directions_a, float) @ a_to_b[:3, :3].T


def rigid_matrices(rotations: ArrayLike, positions: ArrayLike) -> Floats:
    """Matrices (..., 4, 4) from rotations (..., 3, 3) and positions (..., 3)."""
    matrices = np.tile(np.eye(4), (*np.shape(positions)[:-1], 1, 1))
    matrices[..., :3, :3] = rotations
    matrices[..., :3, 3] = positions
    return matrices


def translation(offsets: ArrayLike) -> Floats:
    """Matrices (..., 4, 4) that only move, by offsets (..., 3)."""
    return rigid_matrices(np.eye(3), offsets)


def inverted(a_to_b: Floats) -> Floats:
    """`b_to_a`, for matrices (..., 4, 4) that keep distances. LAPACK's inverse would wake a pool of threads."""
    b_to_a = np.zeros(a_to_b.shape)
    b_to_a[..., :3, :3] = a_to_b[..., :3, :3].swapaxes(-1, -2)
    b_to_a[..., :3, 3] = (-a_to_b[..., None, :3, 3] @ a_to_b[..., :3, :3])[..., 0, :]
    b_to_a[..., 3, 3] = 1.0
    return b_to_a


def level(directions_world: ArrayLike) -> Floats:
    """Unit horizontal directions (..., 3). A vertical direction gives zero."""
    return unit(np.asarray(directions_world, float) * (1.0, 1.0, 0.0))


def right_of(front_world: ArrayLike) -> Floats:
    """The right-hand side of someone who faces `front_world`."""
    return level(front_world)[..., (1, 0, 2)] * (1.0, -1.0, 0.0)


def yaw_of(front_world: ArrayLike) -> Floats:
    """Radians from +X to the directions (..., 2 or 3), anticlockwise from above."""
    front = np.asarray(front_world, float)
    return np.arctan2(front[..., 1], front[..., 0])


def front_at(yaw: ArrayLike) -> Floats:
    """The inverse of `yaw_of`: unit directions (..., 3)."""
    return np.stack([np.cos(yaw), np.sin(yaw), np.zeros_like(yaw, float)], axis=-1)


def stance_to_world(origin_world: ArrayLike, front_world: ArrayLike) -> Floats:
    """The stance frame at a point of the floor."""
    return _frame(-right_of(front_world), UP_WORLD, level(front_world), origin_world)


def plan_to_world(origin_world: ArrayLike, x_axis_world: ArrayLike) -> Floats:
    """The plan frame whose +X runs along a horizontal direction."""
    return _frame(level(x_axis_world), -right_of(x_axis_world), UP_WORLD, origin_world)


def sage_object_to_world(position_world: ArrayLike, rotation_degrees: ArrayLike) -> Floats:
    """SAGE turns an object about X, then Y, then Z, all of them the world's."""
    radians = np.radians(np.asarray(rotation_degrees, float))
    cos_x, cos_y, cos_z = np.cos(radians)
    sin_x, sin_y, sin_z = np.sin(radians)
    about_x = np.array([[1, 0, 0], [0, cos_x, -sin_x], [0, sin_x, cos_x]])
    about_y = np.array([[cos_y, 0, sin_y], [0, 1, 0], [-sin_y, 0, cos_y]])
    about_z = np.array([[cos_z, -sin_z, 0], [sin_z, cos_z, 0], [0, 0, 1]])
    x_axis, y_axis, z_axis = (about_z @ about_y @ about_x).T
    return _frame(x_axis, y_axis, z_axis, position_world)


def settled_front(front_world: ArrayLike, open_side_world: ArrayLike) -> tuple[Floats, bool]:
    """A hinted front of unknown sign, pointed at the side that a sitter comes from, and whether that flipped it."""
    front = level(front_world)
    flipped = bool(front @ level(open_side_world) < -_CLEARLY_BEHIND)
    return (0.0 - front if flipped else front), flipped


def body_axes(points_world: ArrayLike) -> Floats:
    """Points (..., 3) of a character that stands as Blender's do, facing -Y, on a body's own axes."""
    return np.asarray(points_world, float) @ Y_UP_TO_Z_UP[:3, :3]


def kimodo_ground(points_kimodo: Floats) -> Floats:
    """Kimodo's `smooth_root_2d` (..., 2) of points (..., 3)."""
    return points_kimodo[..., [0, 2]]


def kimodo_heading(fronts_kimodo: Floats) -> Floats:
    """Kimodo's `global_root_heading` (..., 2) of directions (..., 3). Its order is the reverse of the ground's."""
    return unit(fronts_kimodo[..., [2, 0]])


def kimodo_to_protomotions(skeleton: str) -> Floats:
    """(x, y, z) becomes (-x, z, y), half a turn from Blender's. The G1 arrives as Kimodo's CSV, which has (z, x, y)."""
    x_axis, y_axis, z_axis = np.eye(3)
    faces_x = listed_skeletons()[skeleton].protomotions_front == "x"
    left, ahead = (y_axis, x_axis) if faces_x else (-x_axis, y_axis)
    return _frame(left, z_axis, ahead, np.zeros(3))


def front_from_hips(left_hip_world: Floats, right_hip_world: Floats, spine_world: Floats) -> Floats:
    """The way that a body faces, as Kimodo defines it: square to the line between its hip joints.

    On a side that line stands upright, and Kimodo's heading flips. There ours goes on pointing down the `spine`.
    """
    across = unit(left_hip_world - right_hip_world)
    share = np.interp(np.abs(across[..., 2:]), _HIPS_UPRIGHT, (0.0, 1.0))
    return unit((1 - share) * right_of(across) - share * level(spine_world))


def _frame(x_axis: ArrayLike, y_axis: ArrayLike, z_axis: ArrayLike, origin: ArrayLike) -> Floats:
    matrix = np.eye(4)
    matrix[:3] = np.array([x_axis, y_axis, z_axis, origin], float).T
    return matrix
