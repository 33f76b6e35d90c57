"""Mending a near miss: warp the root onto its targets, pin the planted feet, and blend into the key poses."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_WORLD
from ...base.curves import smooth_step
from ...base.rotations import from_vectors, vectors_of
from ...base.stepwise import Stepwise, finish
from ...body.poses import Poses
from ...body.rig import rig_of
from ...body.skeleton import LIMBS
from ...plan.motion import Motion
from ...plan.plan import Plan
from ...plan.track import FEET, HANDS, Track, about_up, shorter_way
from ...solver.configuration import Freedom
from ...solver.refiner import refined
from ...solver.terms import JointPlace, JointRotation
from .loads import object_paths
from .pinning import DEEPEST_SOLE, drops_to_reach, lift_sunken_feet, pin_feet
from .review import Review, review_stepwise, take_of
from .take import GROUND_HEIGHT, Take
from .warping import warp_onto_targets

_BLEND_FRAMES = 18
_SOLE_DEPTH = 0.005  # soles are rounder as spheres than in the flesh
_END_SHIFT = 0.004
_END_TURN = 0.02  # radians; the refiner weighs such a turn of a hand or foot as it does that shift
_MOST_LEG_TURN = 0.1  # radians; with more, a knee swings from side to side to spare its ankle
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
    take = _on_the_floor(take_of(plan, motion_world))
    rig, warp = rig_of(take.skeleton, plan.settings.device), warp_onto_targets(take)
    original, roots, keys = Track.of(rig, take.poses), take.poses.root_positions, _keys(take)
    track = original.placed(roots + warp.shifts - np.einsum("tab,tb->ta", about_up(warp.yaws), roots), warp.yaws)
    pin_feet(track, original, warp, take.footing, keys)
    lift_sunken_feet(track, take)
    _blend_into_keys(track, keys)
    yield "Repairing the motion"
    freedom = 1 - sum((shares for _, shares in _fades(keys[_BODY], len(track), 5)), np.zeros(len(track)))
    track.goals.root.position[:, 1] -= freedom * drops_to_reach(track, track.poses(rig), take.poses)
    poses = _with_own_arms(_with_feet_exact(track.poses(rig), track), take).transformed(plan.actor.kimodo_to_world)
    motion = Motion(poses, object_paths(plan, poses))
    return Repair(motion, before, (yield from review_stepwise(plan, motion, limits)))


def _on_the_floor(take: Take) -> Take:
    """A motion that is sunk, or that floats, for most of its length is moved as a whole."""
    feet = take.skeleton.spheres_of("left_foot", "right_foot")
    soles = (take.poses.sphere_centres[:, feet, 1] - take.skeleton.spheres.radii[feet]).min(axis=1)
    height = float(np.percentile(soles, 25))
    if -DEEPEST_SOLE <= height <= GROUND_HEIGHT:
        return take
    poses = take.poses_world
    lifted = Poses(take.skeleton, poses.root_positions - (height + _SOLE_DEPTH) * UP_WORLD, poses.local_rotations)
    return take_of(take.plan, Motion(lifted))


def _keys(take: Take) -> dict[str, dict[int, Track]]:
    """For the root, each limb and the rest of the body: the key poses that hold it, by frame."""
    keys: dict[str, dict[int, Track]] = {part: {} for part in (_ROOT, *LIMBS, _BODY)}
    for key in take.plan.actor.keys:
        pose = Poses.of([key.pose.transformed(take.world_to_kimodo)])
        track = Track.of(rig_of(take.skeleton, take.plan.settings.device), pose)
        for part in (*key.parts, *([_BODY] if key.is_whole else [])):
            keys[part][key.frame] = track
    return keys


def _fades(keyed: Iterable[int], count: int, reach: int = _BLEND_FRAMES) -> Iterator[tuple[int, Floats]]:
    """Each key's share (T,) is whole on its frame, and gone by its neighbours'."""
    frames = [-reach - 1, *keyed, count + reach]
    for earlier, frame, later in zip(frames, frames[1:], frames[2:], strict=False):
        span = [max(earlier, frame - reach), frame, min(later, frame + reach)]
        yield frame, smooth_step(np.interp(np.arange(count), span, (0.0, 1.0, 0.0)))


def _blend_into_keys(track: Track, keys: Mapping[str, dict[int, Track]]) -> None:
    """In place. What is left between the motion and a key is added around it, so the motion keeps its own detail."""
    table, count = track.goals.table, len(track)
    for frame, shares in _fades(keys[_ROOT], count):
        table[:, 0, 0, 1] += shares * (keys[_ROOT][frame].goals.root.position[0, 1] - table[frame, 0, 0, 1])
    for frame, shares in _fades(keys[_BODY], count):
        change = keys[_BODY][frame].goals.table[0] - table[frame]
        change[0, 1], change[:, 0] = shorter_way(change[0, 1]), 0.0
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


def _with_feet_exact(poses: Poses, track: Track) -> Poses:
    """Where an ankle is at the end of its range, the rest of the leg makes up for it."""
    for foot in FEET:
        rotations = track.turn(foot) @ poses.skeleton.limbs[foot].end_to_effector
        freedom = Freedom(joints=poses.skeleton.joints_of(foot), most_turn=_MOST_LEG_TURN)
        poses = _with_end_at(poses, freedom, foot, track.goals.limbs[foot].position, rotations)
    return poses


def _with_end_at(poses: Poses, freedom: Freedom, limb: str, places: Floats, rotations: Floats) -> Poses:
    """Bring a hand or foot to places (T, 3) and global rotations (T, 3, 3)."""
    end = poses.skeleton.limbs[limb].end
    return refined(poses, [JointPlace(end, places, _END_SHIFT), JointRotation(end, rotations, _END_TURN)], freedom)


def _with_own_arms(poses: Poses, take: Take) -> Poses:
    """The arms keep their recorded angles, except near a key that holds them."""
    skeleton, local = take.skeleton, np.array(poses.local_rotations)
    arms = [joint for hand in HANDS for joint in skeleton.joints_of(hand)]
    whole = {key.frame: key.pose for key in take.plan.actor.keys if key.is_whole}
    local[:, arms] = take.poses.local_rotations[:, arms]
    for frame, shares in _fades(whole, len(poses)):
        change = vectors_of(local[frame, arms].swapaxes(1, 2) @ whole[frame].local_rotations[arms])
        local[:, arms] = local[:, arms] @ from_vectors(shares[:, None, None] * change)
    poses = Poses(skeleton, poses.root_positions, local)
    for hand in HANDS:
        wrist = skeleton.limbs[hand].end
        held = {
            key.frame: key.pose.transformed(take.world_to_kimodo) for key in take.plan.actor.keys if hand in key.parts
        }
        places, turns = poses.positions[:, wrist].copy(), poses.global_rotations[:, wrist].copy()
        _blend_end(places, turns, {at: (key.positions[wrist], key.global_rotations[wrist]) for at, key in held.items()})
        joints = skeleton.joints_of(hand)
        collar = skeleton.joints[joints[0]].parent
        freedom = Freedom(joints=joints if collar in skeleton.spine else [collar, *joints])
        poses = _with_end_at(poses, freedom, hand, places, turns)
    return poses
