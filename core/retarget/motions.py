"""A whole motion on another body, with its feet pinned. All is in Kimodo's space."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.compute import CPU
from ..base.curves import runs
from ..body.hands import HANDS
from ..body.poses import Poses
from ..body.rig import rig_of
from ..body.skeleton import Skeleton
from ..plan.feet import keep_feet_in_reach
from ..plan.footing import footing_of
from ..plan.pinning import Pinning, Stance, pin_foot, prints_of
from ..plan.soles import Sole
from ..plan.track import FEET, Track
from ..solver.limbs import poses_with_feet_exact
from .anchors import Anchor, anchored_frames, bend_through, nearness
from .goals import track_for
from .holds import Holds

_PINNING = Pinning(may_pivot=True, makes_steps=False, most_slide_undone=0.15)
_DROP_FADE_FRAMES = 6
_STRAINED_FROM = 0.1  # of a leg, that the hips must drop by for the stride
_STRAINED_SHARE = 0.05  # of the frames
_DOWN_WITHIN = 1.6  # ankle heights


class Retargeted(NamedTuple):
    poses: Poses
    is_strained: bool
    """The strides are too long for these legs."""


def retargeted(
    poses: Poses, target: Skeleton, holds: Holds | None = None, anchors: Sequence[Anchor] = ()
) -> Retargeted:
    """Anchors come in the order of their frames, and no two share one."""
    holds = holds or Holds.none(len(poses))
    anchors = [anchor for anchor in anchors if anchor.frame < len(poses)]
    rig = rig_of(target, CPU)
    track = track_for(target, poses, holds)
    wanted = anchored_frames(track, anchors, holds) if anchors else track.rows([])
    if len(poses) > 1:
        _pin_feet(track, poses, target, holds, anchors, wanted)
    bend_through(track, anchors, wanted)
    whole = [anchor for anchor in anchors if FEET[0] in anchor.parts]
    freedom = (1 - holds.seat) * (1 - nearness(whole, len(poses), _DROP_FADE_FRAMES))
    heights = track.goals.root.position[:, 1].copy()
    keep_feet_in_reach(track, target, freedom, carried=())
    drops = heights - track.goals.root.position[:, 1]
    for hand, held in zip(HANDS, holds.hands.T, strict=True):
        track.goals.limbs[hand].position[:, 1] -= drops * (1 - held * (1 - holds.aloft))
    is_strained = (drops > _STRAINED_FROM * target.limb_length(FEET[0])).mean() > _STRAINED_SHARE
    return Retargeted(poses_with_feet_exact(track, rig), bool(is_strained))


def _gaps(poses: Poses, holds: Holds) -> Floats:
    return poses.sphere_bottoms - holds.ground[:, None]


def _pin_feet(
    track: Track, source: Poses, target: Skeleton, holds: Holds, anchors: Sequence[Anchor], wanted: Track
) -> None:
    """A stance goes where an anchor has the foot on the floor, or else keeps its middle."""
    # A leg that is too short must not be taken for a foot that slides, so the hips come down for this look.
    reaching = track.rows(np.arange(len(track)))
    keep_feet_in_reach(reaching, target, np.ones(len(track)), carried=())
    unpinned = reaching.poses(rig_of(target, CPU))
    for foot, planted in zip(FEET, footing_of(source, _gaps(source, holds)).planted.T, strict=True):
        own = prints_of(track, foot)
        prints = {
            anchor.frame: footprint
            for anchor, footprint in zip(anchors, prints_of(wanted, foot), strict=True)
            if foot in anchor.parts and footprint[1] - holds.ground[anchor.frame] < _DOWN_WITHIN * target.ankle_height
        }
        stances = []
        for first, last in runs(planted):
            frames = np.arange(max(first - 1, 0), last + 1)
            middle = int(frames[len(frames) // 2])
            keyed = {frame: footprint for frame, footprint in prints.items() if first <= frame <= last}
            stances.append(Stance(frames=frames, prints=keyed or {middle: own[middle]}))
        pin_foot(track, target, Sole(unpinned, foot, _gaps(unpinned, holds)), stances, _PINNING)
