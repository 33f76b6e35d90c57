"""Where another body's hips, feet and hands go for some poses, each frame on its own. All is in Kimodo's space."""

from functools import cache

import numpy as np

from ..base.arrays import Floats, unit
from ..base.compute import CPU
from ..base.curves import smooth_step
from ..body.angles import hinges_of, relaxed_pose
from ..body.hands import HANDS
from ..body.poses import Poses
from ..body.rig import rig_of
from ..body.skeleton import Skeleton
from ..plan.soles import ankle_heights
from ..plan.track import FEET, Track, about_up
from .holds import Holds

_OFF_THE_FLOOR_AT = 0.05  # for an adult, as are the two below
_ON_THE_LAP_UP_TO = 0.03
_OFF_THE_LAP_AT = 0.12
_LAP_FROM = (0.8, 0.55)  # how much of a thigh points down when it begins to be a lap, and when it is one
_REACHES = 3


def leg_ratio(source: Skeleton, target: Skeleton) -> float:
    return target.limb_length(FEET[0]) / source.limb_length(FEET[0])


def palms_of(poses: Poses) -> Floats:
    """The middle of each palm's surface (T, 2, 3)."""
    skeleton = poses.skeleton
    wrists = [skeleton.limbs[hand].end for hand in HANDS]
    offsets = [_palm_offset(skeleton, hand) @ skeleton.limbs[hand].end_to_effector for hand in HANDS]
    return poses.positions[:, wrists] + np.einsum("thab,hb->tha", poses.global_rotations[:, wrists], offsets)


def track_for(target: Skeleton, poses: Poses, holds: Holds) -> Track:
    """Footprints, the seat and what the hands hold stay where they are. All else is in proportion to the limbs."""
    source = poses.skeleton
    rig = rig_of(target, CPU)
    track = Track.of(rig_of(source, CPU), poses)
    if source.names != target.names:
        track = Track(track.goals, track.turns, np.tile(hinges_of(target).relaxed, (len(poses), 1, 1)))
    _place_hips(track, target, poses, holds)
    for foot in FEET:
        _place_foot(track, target, poses, holds, foot)
    _place_hands(track, track.poses(rig), poses, holds)
    held = holds.hands * (1 - holds.seat[:, None])
    for _ in range(_REACHES if held.any() else 0):  # short arms take the body along
        reached = track.poses(rig).positions[:, [target.limbs[hand].end for hand in HANDS]]
        misses = np.stack([track.goals.limbs[hand].position for hand in HANDS], axis=1) - reached
        shift = (held[..., None] * misses).sum(axis=1) / np.maximum(held.sum(axis=1, keepdims=True), 1)
        track.goals.root.position[:] += shift
        for hand, weights in zip(HANDS, holds.hands.T, strict=True):
            track.goals.limbs[hand].position[:] += (1 - weights[:, None]) * shift
    if held.any():
        _meet_with_the_palms(track, target, held)
    return track


def _meet_with_the_palms(track: Track, target: Skeleton, held: Floats) -> None:
    """A wrist that cannot bend far enough moves instead."""
    wanted = [track.goals.limbs[hand].position + track.turn(hand) @ _palm_offset(target, hand) for hand in HANDS]
    for _ in range(_REACHES):
        palms = palms_of(track.poses(rig_of(target, CPU)))
        for number, hand in enumerate(HANDS):
            track.goals.limbs[hand].position[:] += held[:, number, None] * (wanted[number] - palms[:, number])


def _between_hips(skeleton: Skeleton) -> Floats:
    return np.asarray(skeleton.neutral[[skeleton.limbs[foot].upper for foot in FEET]].mean(axis=0))


def _place_hips(track: Track, target: Skeleton, poses: Poses, holds: Holds) -> None:
    source = poses.skeleton
    turns = poses.global_rotations[:, 0]
    hips = poses.root_positions + turns @ _between_hips(source)
    hips[:, 1] = (
        holds.ground
        + target.ankle_height
        + leg_ratio(source, target) * (hips[:, 1] - holds.ground - source.ankle_height)
    )
    root = track.goals.root.position
    root[:] = hips - turns @ _between_hips(target)
    seated = poses.root_positions[:, 1] - source.sitting_height + target.sitting_height
    if holds.bed.any():
        lying = poses.root_positions[:, 1] - _depths_of_the_hips(source, turns) + _depths_of_the_hips(target, turns)
        seated += holds.bed * (lying - seated)
    root[:, 1] += holds.seat * (seated - root[:, 1])


def _depths_of_the_hips(skeleton: Skeleton, turns: Floats) -> Floats:
    """From the root down to what bears a pelvis (T,), however it is turned."""
    pelvis = skeleton.spheres_of("pelvis")
    return np.asarray((skeleton.spheres.radii[pelvis] - turns[:, 1] @ skeleton.rest_centres[pelvis].T).max(axis=1))


def _place_foot(track: Track, target: Skeleton, poses: Poses, holds: Holds, foot: str) -> None:
    """It keeps its spot, but for wider hips. A sitter's raised foot hangs as it did."""
    source = poses.skeleton
    ratio = leg_ratio(source, target)
    goal = track.goals.limbs[foot]
    turns = track.turn(foot)
    ankles = goal.position.copy()
    gaps = np.maximum(ankles[:, 1] - holds.ground - ankle_heights(source, foot, turns, goal.toe), 0.0)
    lowest = holds.ground + ankle_heights(target, foot, turns, goal.toe)
    wider = target.neutral[target.limbs[foot].end, 0] - source.neutral[source.limbs[foot].end, 0]
    goal.position[:] += wider * about_up(np.arctan2(-turns[:, 2, 0], turns[:, 0, 0]))[..., 0]
    goal.position[:, 1] = lowest + ratio * gaps
    hips = track.goals.root.position + poses.global_rotations[:, 0] @ target.neutral[target.limbs[foot].upper]
    hanging = hips + ratio * (ankles - poses.positions[:, source.limbs[foot].upper])
    hanging[:, 1] = np.maximum(hanging[:, 1], lowest)
    hangs = holds.seat * smooth_step(gaps / (_OFF_THE_FLOOR_AT * source.size))
    goal.position[:] += hangs[:, None] * (hanging - goal.position)


def _place_hands(track: Track, trunk: Poses, poses: Poses, holds: Holds) -> None:
    """`trunk` has the target's poses so far. A load stays between the palms, and goes where they would go."""
    target = trunk.skeleton
    free = np.stack([_on_the_lap(trunk, poses, hand, _in_the_air(trunk, poses, hand)) for hand in HANDS], axis=1)
    palms = np.stack([track.turn(hand) @ _palm_offset(target, hand) for hand in HANDS], axis=1)
    held = palms_of(poses) - palms
    weights = holds.hands[..., None]
    carried = (weights * (free - held)).sum(axis=1) / np.maximum(weights.sum(axis=1), 1)
    held += (holds.aloft[:, None] * carried)[:, None]
    for hand, wrists in zip(HANDS, (free + weights * (held - free)).swapaxes(0, 1), strict=True):
        track.goals.limbs[hand].position[:] = wrists


def _in_the_air(trunk: Poses, poses: Poses, hand: str) -> Floats:
    """From the shoulder, and further out for a body whose arms hang further out."""
    source = poses.skeleton
    target = trunk.skeleton
    ratio = target.limb_length(hand) / source.limb_length(hand)
    reach = poses.positions[:, source.limbs[hand].end] - poses.positions[:, source.limbs[hand].upper]
    outwards = _hanging(target, hand) - ratio * _hanging(source, hand)
    chest = trunk.global_rotations[:, max(target.spine)]
    return trunk.positions[:, target.limbs[hand].upper] + ratio * reach + chest @ outwards


def _on_the_lap(trunk: Poses, poses: Poses, hand: str, free: Floats) -> Floats:
    """A hand near its own thigh keeps its distance from that thigh's skin."""
    source = poses.skeleton
    target = trunk.skeleton
    (hip, knee), (own_hip, own_knee) = (
        (one.positions[:, leg.upper], one.positions[:, leg.lower])
        for one in (poses, trunk)
        for leg in [one.skeleton.limbs[hand.replace("hand", "foot")]]
    )
    thigh = knee - hip
    wrist = poses.positions[:, source.limbs[hand].end] - hip
    along = ((wrist * thigh).sum(axis=1) / (thigh * thigh).sum(axis=1)).clip(0, 1)[:, None]
    away = wrist - along * thigh
    gaps = np.linalg.norm(away, axis=1) - source.flesh.thigh - source.flesh.palm
    on_lap = (
        own_hip + along * (own_knee - own_hip) + unit(away) * (gaps + target.flesh.thigh + target.flesh.palm)[:, None]
    )
    weights = smooth_step((_OFF_THE_LAP_AT - gaps / source.size) / (_OFF_THE_LAP_AT - _ON_THE_LAP_UP_TO))
    weights *= smooth_step((_LAP_FROM[0] + unit(thigh)[:, 1]) / (_LAP_FROM[0] - _LAP_FROM[1]))
    return np.asarray(free + weights[:, None] * (on_lap - free))


@cache
def _hanging(skeleton: Skeleton, hand: str) -> Floats:
    """From the shoulder to the wrist of a relaxed arm, in the chest's frame."""
    pose = relaxed_pose(skeleton)
    arm = skeleton.limbs[hand]
    return np.asarray(
        (pose.positions[arm.end] - pose.positions[arm.upper]) @ pose.global_rotations[max(skeleton.spine)]
    )


@cache
def _palm_offset(skeleton: Skeleton, hand: str) -> Floats:
    """From the wrist, with the fingers along +Z and the back of the hand up."""
    along = skeleton.spheres.centres[skeleton.spheres_of(hand)] @ skeleton.limbs[hand].ahead
    return np.array([0.0, -skeleton.flesh.palm, (along.max() + along.min()) / 2])
