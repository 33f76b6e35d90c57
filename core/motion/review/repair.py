"""Mending a near miss: warp the root onto its targets, pin the planted feet, and blend into the key poses."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_WORLD
from ...base.curves import runs, smooth_step
from ...base.rotations import from_vectors, vectors_of
from ...base.stepwise import Stepwise, finish
from ...body.hands import HANDS
from ...body.poses import Poses
from ...body.rig import rig_of
from ...body.skeleton import LIMBS
from ...plan.feet import keep_feet_in_reach, smoothly_above
from ...plan.motion import Motion
from ...plan.pinning import Pinning, Stance, pin_foot, prints_of
from ...plan.plan import Plan
from ...plan.soles import Sole
from ...plan.track import FEET, Track, about_up, shorter_way
from ...solver.limbs import poses_with_feet_exact, with_hand_at
from .comparison import GROUND_HEIGHT, Comparison
from .loads import object_paths
from .review import Review, comparison_of, review_stepwise
from .warping import warp_onto_targets

_BLEND_FRAMES = 18
_DROP_FADE_FRAMES = 5
_DEEPEST_DROP = 0.06
_DEEPEST_SOLE = 0.02
_PINNING = Pinning(may_pivot=True, makes_steps=False, most_slide_undone=0.15)  # a leg cannot stretch to undo more
_SOLE_DEPTH = 0.005  # soles are rounder as spheres than in the flesh
_BODY = "body"
_ROOT = "pelvis"


class Repair(NamedTuple):
    motion: Motion
    before: Review
    after: Review


def repaired(plan: Plan, motion_world: Motion, limits: Mapping[str, float] | None = None) -> Repair:
    """`limits` are only for the two reviews."""
    return finish(repair_stepwise(plan, motion_world, limits))


def repair_stepwise(plan: Plan, motion_world: Motion, limits: Mapping[str, float] | None = None) -> Stepwise[Repair]:
    before = yield from review_stepwise(plan, motion_world, limits)
    yield "Repairing the motion"
    comparison = _on_the_floor(comparison_of(plan, motion_world))
    rig = rig_of(comparison.skeleton, plan.settings.device)
    warp = warp_onto_targets(comparison)
    roots = comparison.poses.root_positions
    keys = _keys(comparison)
    shifts = roots + warp.shifts - np.einsum("tab,tb->ta", about_up(warp.yaws), roots)
    track = Track.of(rig, comparison.poses).placed(shifts, warp.yaws)
    _pin_feet(track, comparison, keys)
    _blend_into_keys(track, keys)
    yield "Repairing the motion"
    held = sum((shares for _, shares in _fades(keys[_BODY], len(track), _DROP_FADE_FRAMES)), np.zeros(len(track)))
    keep_feet_in_reach(
        track, comparison.skeleton, 1 - held, carried=(), recorded=comparison.poses, deepest=_DEEPEST_DROP
    )
    poses = _with_own_arms(poses_with_feet_exact(track, rig), comparison).transformed(plan.actor.kimodo_to_world)
    motion = Motion(poses, object_paths(plan, poses))
    return Repair(motion, before, (yield from review_stepwise(plan, motion, limits)))


def _on_the_floor(comparison: Comparison) -> Comparison:
    """A motion that is sunk, or that floats, for most of its length is moved as a whole."""
    feet = comparison.skeleton.spheres_of(*FEET)
    soles = comparison.poses.sphere_bottoms[:, feet].min(axis=1)
    height = float(np.percentile(soles, 25))
    if -_DEEPEST_SOLE <= height <= GROUND_HEIGHT:
        return comparison
    poses = comparison.poses_world
    lifted = Poses(comparison.skeleton, poses.root_positions - (height + _SOLE_DEPTH) * UP_WORLD, poses.local_rotations)
    return comparison_of(comparison.plan, Motion(lifted))


def _keys(comparison: Comparison) -> dict[str, dict[int, Track]]:
    """For the root, each limb and the rest of the body: the key poses that hold it, by frame."""
    keys: dict[str, dict[int, Track]] = {part: {} for part in (_ROOT, *LIMBS, _BODY)}
    for key in comparison.actor.keys:
        pose = Poses.of([key.pose.transformed(comparison.world_to_kimodo)])
        track = Track.of(rig_of(comparison.skeleton, comparison.plan.settings.device), pose)
        for part in (*key.parts, *([_BODY] if key.is_whole else [])):
            keys[part][key.frame] = track
    return keys


def _pin_feet(track: Track, comparison: Comparison, keys: Mapping[str, dict[int, Track]]) -> None:
    """In place on the warped track. A stance goes where the keys on it have the foot, or else keeps its middle."""
    for foot, planted in zip(FEET, comparison.footing.planted.T, strict=True):
        own = prints_of(track, foot)
        stances = []
        for first, last in runs(planted):
            frames = np.arange(max(first - 1, 0), last + 1)  # a foot's slip is counted from the frame before
            middle = int(frames[len(frames) // 2])
            keyed = {frame: prints_of(key, foot)[0] for frame, key in keys[foot].items() if frame in frames}
            stances.append(Stance(frames=frames, prints=keyed or {middle: own[middle]}))
        pin_foot(track, comparison.skeleton, Sole(comparison.poses, foot, -comparison.depths.floor), stances, _PINNING)
        depths = comparison.depths.floor[:, comparison.skeleton.spheres_of(foot)].max(axis=1)
        track.goals.limbs[foot].position[:, 1] += smoothly_above(np.maximum(depths - _DEEPEST_SOLE, 0.0))


def _fades(keyed: Iterable[int], count: int, reach: int = _BLEND_FRAMES) -> Iterator[tuple[int, Floats]]:
    """Each key's share (T,) is whole on its frame, and gone by its neighbours'."""
    frames = [-reach - 1, *keyed, count + reach]
    for earlier, frame, later in zip(frames, frames[1:], frames[2:], strict=False):
        span = [max(earlier, frame - reach), frame, min(later, frame + reach)]
        yield frame, smooth_step(np.interp(np.arange(count), span, (0.0, 1.0, 0.0)))


def _blend_into_keys(track: Track, keys: Mapping[str, dict[int, Track]]) -> None:
    """In place. What is left between the motion and a key is added around it, so the motion keeps its own detail."""
    table = track.goals.table
    count = len(track)
    for frame, shares in _fades(keys[_ROOT], count):
        table[:, 0, 0, 1] += shares * (keys[_ROOT][frame].goals.root.position[0, 1] - table[frame, 0, 0, 1])
    for frame, shares in _fades(keys[_BODY], count):
        change = keys[_BODY][frame].goals.table[0] - table[frame]
        change[0, 1] = shorter_way(change[0, 1])
        change[:, 0] = 0.0
        table += shares[:, None, None, None] * change
        track.reference[:] += shares[:, None, None] * (keys[_BODY][frame].reference[0] - track.reference[frame])
    for foot in FEET:
        ends = {frame: (key.goals.limbs[foot].position[0], key.turn(foot)[0]) for frame, key in keys[foot].items()}
        _blend_end(track.goals.limbs[foot].position, track.turn(foot), ends)


def _blend_end(places: Floats, turns: Floats, ends: Mapping[int, tuple[Floats, Floats]]) -> None:
    """In place, towards a place and a rotation on each of some frames."""
    for frame, shares in _fades(ends, len(places)):
        places += shares[:, None] * (ends[frame][0] - places[frame])
        turns[:] = from_vectors(shares[:, None] * vectors_of(ends[frame][1] @ turns[frame].T)) @ turns


def _with_own_arms(poses: Poses, comparison: Comparison) -> Poses:
    """The arms keep their recorded angles, except near a key that holds them."""
    skeleton = comparison.skeleton
    local = np.array(poses.local_rotations)
    arms = [joint for hand in HANDS for joint in skeleton.joints_of(hand)]
    whole = {key.frame: key.pose for key in comparison.actor.keys if key.is_whole}
    local[:, arms] = comparison.poses.local_rotations[:, arms]
    for frame, shares in _fades(whole, len(poses)):
        change = vectors_of(local[frame, arms].swapaxes(1, 2) @ whole[frame].local_rotations[arms])
        local[:, arms] = local[:, arms] @ from_vectors(shares[:, None, None] * change)
    poses = Poses(skeleton, poses.root_positions, local)
    for hand in HANDS:
        wrist = skeleton.limbs[hand].end
        held = {
            key.frame: key.pose.transformed(comparison.world_to_kimodo)
            for key in comparison.actor.keys
            if hand in key.parts
        }
        places = poses.positions[:, wrist].copy()
        turns = poses.global_rotations[:, wrist].copy()
        _blend_end(places, turns, {at: (key.positions[wrist], key.global_rotations[wrist]) for at, key in held.items()})
        poses = with_hand_at(poses, hand, places, turns)
    return poses
