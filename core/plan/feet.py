"""Footprints, steps between them, and keeping feet within reach of the hips. Lengths are an adult's."""

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import UP_STANCE
from ..base.curves import running_max, running_mean, smooth_step
from ..base.rotations import angles_between, from_yaw_pitch_roll
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from ..scene.obstacles import Obstacles
from .track import FEET, Track, about_up

LIFT = 0.06
_STRAIGHTEST = 0.991  # of a leg; any straighter, and the knee snaps
_BEARS_WEIGHT_UP_TO = 0.14
_LOWEST_HIPS = 0.5  # of a leg, however far off the foot is
_SMOOTHING_FRAMES = 7
_METRES_A_RADIAN_OF_FOOT = 0.15
_ALONG_THE_SOLE = np.array([-0.03, 0.05, 0.13])


def footprints_of(track: Track, row: int) -> dict[str, Floats]:
    return {
        foot: np.r_[track.goals.limbs[foot].position[row], np.arctan2(*track.turn(foot)[row, ::2, 2])] for foot in FEET
    }


def level_under(skeleton: Skeleton, wanted: Floats, floor: float, reach: float, obstacles: Obstacles) -> float:
    """How far above a floor's height the highest surface under a print's sole is, within some reach up or down."""
    soles = np.r_[wanted[0], floor, wanted[2]] + np.outer(skeleton.size * _ALONG_THE_SOLE, about_up(wanted[3])[:, 2])
    hits = obstacles.cast(soles + reach * UP_STANCE, -UP_STANCE, 2 * reach)
    return float(max(hits.points[hits.obstacles >= 0, 1], default=floor)) - floor


def step_length(start: Track, end: Track, foot: str) -> float:
    """How far a foot goes over the floor between two tracks' first frames. Its toes go further if it turns."""
    move = end.goals.limbs[foot].position[0] - start.goals.limbs[foot].position[0]
    turned = angles_between(start.turn(foot), end.turn(foot))[0]
    return float(np.linalg.norm(move[::2]) + _METRES_A_RADIAN_OF_FOOT * turned)


def lift_of(shares: Floats) -> Floats:
    """How high a foot is, shares of the way through a step. It rises before it travels, so that it does not scuff."""
    return np.maximum(np.sin(np.pi * np.clip(shares, 0, 1)), 0.0) ** 0.8


def travel_of(shares: Floats) -> Floats:
    return smooth_step((shares - 0.1) / 0.8)


def keep_feet_in_reach(
    track: Track,
    skeleton: Skeleton,
    freedom: Floats,
    carried: tuple[str, ...],
    recorded: Poses | None = None,
    deepest: float = np.inf,
    straightest: float = _STRAIGHTEST,
) -> None:
    """In place: lower the hips, and the `carried` hands with them, as far as the feet that are near the floor need.

    `freedom` (T,) is the share of that which each frame may take, and none takes more than `deepest` metres.
    A leg may stay as straight as it is in the `recorded` poses that the track was made from.
    """
    root = track.goals.root
    turns = from_yaw_pitch_roll(root.angles)
    drops = np.zeros(len(track))
    for foot in FEET:
        limb = skeleton.limbs[foot]
        ankles = track.goals.limbs[foot].position
        left, up, ahead = (root.position + turns @ skeleton.neutral[limb.upper] - ankles).T
        longest = straightest * np.linalg.norm(skeleton.neutral[limb.end] - skeleton.neutral[limb.upper])
        if recorded is not None:
            spans = np.linalg.norm(recorded.positions[:, limb.upper] - recorded.positions[:, limb.end], axis=1)
            longest = np.maximum(longest, spans)
        highest = np.sqrt(np.maximum(longest**2 - left**2 - ahead**2, (_LOWEST_HIPS * longest) ** 2))
        bears_weight = ankles[:, 1] < skeleton.ankle_height + _BEARS_WEIGHT_UP_TO * skeleton.size
        drops = np.maximum(drops, np.minimum(up - highest, deepest) * bears_weight)
    drops = freedom * smoothly_above(drops)
    for position in (root.position, *(track.goals.limbs[hand].position for hand in carried)):
        position[:, 1] -= drops


def smoothly_above(values: Floats) -> Floats:
    """A smooth curve (T,) that is nowhere below the values."""
    return running_mean(running_max(values, _SMOOTHING_FRAMES), _SMOOTHING_FRAMES)
