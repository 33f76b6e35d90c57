"""Does the motion look like a person's?"""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from ...base.words import words_in
from ...plan.track import FEET
from .series import Series
from .take import Take

_SLIDE_FRAMES = 15
_JITTER_FRAMES = 21
_SITTING = {"sit", "sits", "sitting"}


def jumps(take: Take) -> Iterator[Series]:
    """How far a step from one frame to the next is from those around it. Quick limbs are allowed half their pace."""
    if len(take) < 2:
        return
    steps = np.diff(take.poses.positions, axis=0)
    usual = ndimage.median_filter(steps, (5, 1, 1), mode="mirror")
    sudden = np.pad(np.linalg.norm(steps - usual, axis=2), ((1, 0), (0, 0)))
    excess = np.maximum(sudden - 0.5 * np.pad(np.linalg.norm(usual, axis=2), ((1, 0), (0, 0))), 0.0)
    limits = take.limits("jump", "pelvis")
    yield Series("pelvis", sudden[:, 0], limits, [take.skeleton.names[0]] * len(take))
    yield _worst_joint(take, np.where((sudden[:, 0] > limits)[:, None], 0.0, excess), "jump")


def jitter(take: Take) -> Iterator[Series]:
    """The distance from a cubic through five frames, as a median over 0.7 s, which a jump or two cannot move."""
    rough = ndimage.convolve1d(take.poses.positions, np.array([1, -4, 6, -4, 1]) * 3 / 35, axis=0, mode="nearest")
    shaking = ndimage.median_filter(np.linalg.norm(rough, axis=2), (_JITTER_FRAMES, 1), mode="mirror")
    yield _worst_joint(take, shaking, "jitter")


def _worst_joint(take: Take, values: Floats, code: str) -> Series:
    names = np.array(take.skeleton.names, object)[values.argmax(axis=1)]
    return Series("", values.max(axis=1), take.limits(code), names)


def foot_slide(take: Take) -> Iterator[Series]:
    """Over half a second, so that a heel which skids as it lands is no fault."""
    for side, foot in enumerate(FEET):
        speeds = take.footing.speeds[:, side]
        means = ndimage.uniform_filter1d(np.nan_to_num(speeds), _SLIDE_FRAMES, mode="constant")
        yield Series(foot, np.where(np.isnan(speeds), np.nan, np.maximum(means, 0.0)), take.limits("foot_slide", foot))


def dip(take: Take) -> Iterator[Series]:
    """How far the hips are below the seated pose on the way to it. A plain folder sits if a prompt says so."""
    values, heights = take.blank(), take.poses_world.root_positions[:, 2]
    sits = [task.key_frame for task in take.plan.actor.tasks if task.key_phase.is_seated]
    for stage in take.plan.actor.stages:
        frames = slice(stage.first_frame, stage.last_frame + 1)
        keys = [key for key in take.plan.actor.keys if frames.start <= key.frame < frames.stop]
        is_sit = (
            any(key.frame in sits for key in keys) if take.plan.actor.tasks else _SITTING & {*words_in(stage.prompt)}
        )
        if keys and is_sit:
            frames = slice(frames.start, keys[-1].frame + 1)
            lowest = min(heights[frames.start], *(key.pose.root_position[2] for key in keys))
            values[frames] = np.maximum(lowest - heights[frames], 0.0)
    yield Series("pelvis", values, take.limits("dip"))
