"""One clip as rows of the database: its root, velocities, contacts and the 27 numbers that are searched."""

import re

import numpy as np
from scipy import ndimage
from scipy.signal import savgol_filter

from ...base.arrays import Floats
from ...base.frame_rate import FPS
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...plan.ground import Ground
from ...plan.track import FEET, about_up
from .frames import Frames

FEATURES = 27
POSE = slice(0, 15)
HIPS_VELOCITY = slice(12, 15)
FUTURE = slice(15, FEATURES)
SHORTEST_CLIP = 31
_AHEAD = np.array([10, 20, 30])
_POSITION_WINDOW = 15
_FACING_WINDOW = SHORTEST_CLIP
_CONTACT_WINDOW = 3
_PLANTED_UNDER = 0.15  # metres a second
# Size and weight of each group: feet, their velocities, the hips' velocity, future positions, future directions.
_GROUPS = ((6, 0.75), (6, 1.0), (3, 1.0), (6, 3.0), (6, 1.25))
_OTHER_SIDE = {"Left": "Right", "Right": "Left", "left": "right", "right": "left"}


def rows_of(poses: Poses) -> tuple[Frames, Floats]:
    """A clip's frames, and their features (T, 27) in metres and seconds."""
    root = root_of(poses)
    limbs = [poses.skeleton.limbs[foot] for foot in FEET]
    toes = poses.positions[:, [limb.toe or limb.end for limb in limbs]]
    is_slow = np.linalg.norm(velocities_of(toes), axis=-1) < _PLANTED_UNDER
    contacts = ndimage.median_filter(is_slow.astype(float), (_CONTACT_WINDOW, 1), mode="nearest")
    along = np.einsum("tab,tb->ta", about_up(-root.yaws), velocities_of(root.positions))
    frames = Frames.still(poses, root)._replace(
        travel=np.c_[along[:, ::2], velocities_of(root.yaws)], contacts=contacts
    )
    return frames, np.c_[pose_features(poses, root), future_features(root, np.arange(len(poses)), root)]


def root_of(poses: Poses) -> Ground:
    """Under the upper spine, and facing as the hips do. Both are smoothed, so that it does not sway with each step."""
    chest = poses.positions[:, max(poses.skeleton.spine)] * (1.0, 0.0, 1.0)
    fronts = savgol_filter(poses.global_rotations[:, 0, ::2, 2], _FACING_WINDOW, 3, axis=0)
    return Ground(savgol_filter(chest, _POSITION_WINDOW, 3, axis=0), np.unwrap(np.arctan2(*fronts.T)))


def velocities_of(values: Floats) -> Floats:
    """Central differences along the first axis, extrapolated at both ends."""
    return np.asarray(np.gradient(values, 1 / FPS, axis=0, edge_order=2))


def pose_features(poses: Poses, root: Ground) -> Floats:
    points = poses.positions[:, [*(poses.skeleton.limbs[foot].end for foot in FEET), 0]]
    vectors = np.concatenate([points[:, :2] - root.positions[:, None], velocities_of(points)], axis=1)
    return (vectors @ about_up(root.yaws)).reshape(len(poses), -1)


def future_features(route: Ground, frames: np.ndarray, seen_from: Ground) -> Floats:
    """Where a route is a little after each of some frames (N,). Past its end it stands still."""
    later = np.minimum(frames[:, None] + _AHEAD, len(route.yaws) - 1)
    places = (route.positions[later] - seen_from.positions[:, None]) @ about_up(seen_from.yaws)
    turns = route.yaws[later] - seen_from.yaws[:, None]
    return np.c_[places[..., ::2].reshape(len(frames), -1), np.sin(turns), np.cos(turns)]


def scales_of(features: Floats) -> Floats:
    """What to divide features by (27,) before measuring a distance. A group shares one, so it keeps its shape."""
    sizes = [size for size, _ in _GROUPS]
    weights = [weight for _, weight in _GROUPS]
    spreads = [group.mean() for group in np.split(features.std(axis=0), np.cumsum(sizes)[:-1])]
    return np.repeat(np.maximum(spreads, 0.01) / weights, sizes)


def mirrored(poses: Poses) -> Poses:
    flip = np.array([-1.0, 1.0, 1.0])
    rotations = poses.global_rotations[:, _opposites(poses.skeleton)] * np.outer(flip, flip)
    return Poses.from_global_rotations(poses.skeleton, poses.root_positions * flip, rotations)


def _opposites(skeleton: Skeleton) -> list[int]:
    return [
        skeleton.index(re.sub("|".join(_OTHER_SIDE), lambda side: _OTHER_SIDE[side[0]], name))
        for name in skeleton.names
    ]
