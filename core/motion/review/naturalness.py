"""Does the motion look like a person's?"""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from ...base.words import words_in
from ...interactions.catalogue import interactions
from ...plan.plan import Actor
from ...plan.stage import Stage
from ...plan.track import FEET
from .comparison import Comparison
from .series import Measures, Series

MEASURES = Measures()
_SLIDE_FRAMES = 15
_JITTER_FRAMES = 21
_PACE_FRAMES = 5
_OFF_A_CUBIC = np.array([1, -4, 6, -4, 1]) * 3 / 35


@MEASURES.add("jump")
def jumps(comparison: Comparison) -> Iterator[Series]:
    """How far a step from one frame to the next is from those around it. Quick limbs are allowed half their pace."""
    if len(comparison) < 2:
        return
    steps = np.diff(comparison.poses.positions, axis=0)
    usual = ndimage.median_filter(steps, (_PACE_FRAMES, 1, 1), mode="mirror")
    sudden = np.pad(np.linalg.norm(steps - usual, axis=2), ((1, 0), (0, 0)))
    excess = np.maximum(sudden - 0.5 * np.pad(np.linalg.norm(usual, axis=2), ((1, 0), (0, 0))), 0.0)
    limits = comparison.limits("jump", "pelvis")
    yield Series("pelvis", sudden[:, 0], limits, [comparison.skeleton.names[0]] * len(comparison))
    yield _worst_joint(comparison, np.where((sudden[:, 0] > limits)[:, None], 0.0, excess), "jump")


@MEASURES.add("jitter")
def jitter(comparison: Comparison) -> Iterator[Series]:
    """The distance from a cubic through five frames, as a median over 0.7 s, which a jump or two cannot move."""
    rough = ndimage.convolve1d(comparison.poses.positions, _OFF_A_CUBIC, axis=0, mode="nearest")
    shaking = ndimage.median_filter(np.linalg.norm(rough, axis=2), (_JITTER_FRAMES, 1), mode="mirror")
    yield _worst_joint(comparison, shaking, "jitter")


def _worst_joint(comparison: Comparison, values: Floats, code: str) -> Series:
    names = np.array(comparison.skeleton.names, object)[values.argmax(axis=1)]
    return Series("", values.max(axis=1), comparison.limits(code), names)


@MEASURES.add("foot_slide")
def foot_slide(comparison: Comparison) -> Iterator[Series]:
    """Over half a second, so that a heel which skids as it lands is no fault."""
    for side, foot in enumerate(FEET):
        speeds = comparison.footing.speeds[:, side]
        means = ndimage.uniform_filter1d(np.nan_to_num(speeds), _SLIDE_FRAMES, mode="constant")
        yield Series(
            foot, np.where(np.isnan(speeds), np.nan, np.maximum(means, 0.0)), comparison.limits("foot_slide", foot)
        )


@MEASURES.add("dip")
def dip(comparison: Comparison) -> Iterator[Series]:
    """How far the hips are below a seated pose on the way to it."""
    actor = comparison.actor
    values = comparison.blank()
    heights = comparison.poses_world.root_positions[:, 2]
    for stage in actor.stages:
        keys = [key for key in actor.keys if stage.first_frame <= key.frame <= stage.last_frame]
        if keys and _ends_seated(stage, actor):
            frames = slice(stage.first_frame, keys[-1].frame + 1)
            lowest = min(heights[frames.start], *(key.pose.root_position[2] for key in keys))
            values[frames] = np.maximum(lowest - heights[frames], 0.0)
    yield Series("pelvis", values, comparison.limits("dip"))


def _ends_seated(stage: Stage, actor: Actor) -> bool:
    """A plain Kimodo folder has no contacts, so there the prompt has to name an interaction that has a seat."""
    if actor.tasks:
        return any(phase.is_seated and phase.first_frame == stage.first_frame for phase in actor.phases)
    verbs = (one.name for one in interactions().values() if one.has_seat)
    forms = {verb + ending for verb in verbs for ending in ("", "s", "ing", f"{verb[-1]}ing")}
    return not forms.isdisjoint(words_in(stage.prompt))
