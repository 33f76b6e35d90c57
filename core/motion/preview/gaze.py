"""The head turns to what the person is making for."""

from math import radians

import numpy as np

from ...base.arrays import Floats
from ...base.curves import smooth_step, smoothed
from ...body.skeleton import Skeleton
from ...plan.ground import Ground
from ...plan.plan import Task
from ...plan.track import Track

_NOTICES_FROM = 3.0  # metres
_LOOKS_FULLY_FROM = 1.5
_IN_VIEW = radians(60)
_OUT_OF_VIEW = radians(110)
_HEAD_TAKES = (0.3, 0.6)  # of the pitch and the yaw; the eyes do the rest
_MOST_DOWN = radians(55)
_SMOOTHING = 5.0  # frames


def sight_of(task: Task) -> Floats | None:
    """A point in the world: where the hands will be if they take something, else where the hips will."""
    phase = task.key_phase
    if phase.pose is None:
        return None
    hands = [phase.pose.skeleton.limbs[hand].end for hand in phase.busy_hands if not phase.is_seated]
    return np.asarray(phase.pose.positions[hands or [0]].mean(axis=0))


def look_at(track: Track, skeleton: Skeleton, ground: Ground, sight: Floats) -> None:
    """In place, while a point is near and in view. The first frame stays as it is."""
    eyes = skeleton.standing_height + skeleton.neutral[max(skeleton.neck), 1]
    left, up, ahead, _ = ground.inward(np.r_[sight, 0.0] * np.ones((len(track), 1))).T
    away = np.hypot(left, ahead)
    yaws = np.arctan2(left, ahead)
    is_near = smooth_step((_NOTICES_FROM - away) / (_NOTICES_FROM - _LOOKS_FULLY_FROM))
    is_in_view = smooth_step((_OUT_OF_VIEW - np.abs(yaws)) / (_OUT_OF_VIEW - _IN_VIEW))
    angles = np.c_[np.minimum(np.arctan2(eyes - up, away), _MOST_DOWN), yaws] * _HEAD_TAKES
    angles *= (is_near * is_in_view * smooth_step(np.arange(len(track)) / _SMOOTHING / 2))[:, None]
    track.goals.root.neck[:, :2] += smoothed(angles, _SMOOTHING)
