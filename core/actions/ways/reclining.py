"""Swinging the legs onto a bed, and lying back. Joints are blended, and each part is kept on top of the bedding."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.coordinates import UP_STANCE
from ...base.curves import blurred, faded, running_max, smooth_step, smoothed
from ...base.rotations import blended, from_vectors
from ...body.hands import HANDS
from ...body.poses import Poses
from ...body.rig import Rig
from ...body.skeleton import LIMBS
from ...interactions.phase import Path
from ...interactions.sides import sign_of
from ...plan.track import FEET, Track, about_up, shorter_way
from ...scene.obstacles import Obstacles
from ..fitting.bedding import Bedding
from ..fitting.draped import drops_of_the_joints, drops_onto, limb_spheres, trunk_spheres
from .shapes import Curve

_AROUND_THE_BODY = 0.35
_PASSES = 3
_FADE = 0.12  # of the way
_LOOKS_AHEAD = 7  # frames
_SMOOTHING = 2.5
_OVER_IT_WITHIN = 0.07  # a sphere that would have to rise further than the surface under it asks is only beside it
_HIGHEST_LIFT = 0.25
_FEET_CLEAR = 0.07
_POLE_A_METRE = 7.0
_LEAST_LEVER = 0.2
_ONE_LEG_LEADS = 0.07
_SLIDES_FROM = (0.15, 0.4)  # metres along the bed, from which the hips wait until the trunk is down


class _Times(NamedTuple):
    """When each part moves, as shares of the way."""

    hips: tuple[float, float]
    turn: tuple[float, float]
    trunk: tuple[float, float]
    legs: tuple[float, float]
    arms: tuple[float, float]


_TIMES = {
    Path.SWING: _Times(hips=(0.25, 0.95), turn=(0.1, 0.95), trunk=(0.0, 0.8), legs=(0.1, 0.9), arms=(0.0, 0.9)),
    Path.RECLINE: _Times(hips=(0.0, 0.8), turn=(0.0, 0.82), trunk=(0.25, 1.0), legs=(0.1, 0.92), arms=(0.05, 0.95)),
}
_FEET_RISE = (0.02, 0.55)
_FEET_LAND = (0.7, 1.0)
_OUTER_HAND_LANDS = (0.05, 0.45)
_OUTER_HAND_FOLLOWS = (0.5, 0.95)
_HAND_BESIDE_THE_HIPS = (0.36, 0.0, 0.06)
_OFF_THE_LAP = (0.11, 0.06, 0.0)
_HANDS_LEAVE_THE_LAP = (0.0, 0.75)
_CROSSES_FROM = 0.1
_OVER_THE_BELLY = 0.12
_HEELS_SKIM = 0.025
_BRUSHES = 0.01
_HANDS_CROSS = (0.1, 0.95)
_RISES_EARLY = 0.6
_HAND_STEP = 0.025
_TUCK_A_DEGREE = 0.014  # of the way from the feet to the hips
_INNER_HAND_LANDS = (0.55, 0.9)
_HANDS_LET_GO = (0.2, 0.6)
_CROSSING_HAND_LETS_GO = (0.05, 0.3)
_PLANTED_UP_TO = 0.14  # from the underside of the hips to a wrist
_LATE_HIPS = (0.45, 1.0)
_EARLY_TURN = (0.0, 0.6)


def reclining(rig: Rig, start: Track, end: Track, count: int, path: Path, bow: float, obstacles: Obstacles) -> Curve:
    """`bow` is how many degrees the back rounds on the way. Legs that swing are tucked in with it."""
    skeleton = rig.skeleton
    time = np.linspace(0, 1, count)
    ends = Track.joined([start, end]).poses(rig)
    poses = _blend(ends, time, _times_for(path, ends))
    flat = poses.positions[..., ::2].reshape(-1, 2)
    level = ends.sphere_bottoms[-1, trunk_spheres(skeleton).hips].min()
    low = flat.min(axis=0) - _AROUND_THE_BODY
    high = flat.max(axis=0) + _AROUND_THE_BODY
    bedding = Bedding.under(obstacles, low, high, float(level), float(skeleton.spheres.radii.max()))
    freedom = faded(time, _FADE)

    track = Track.of(rig, poses)
    track.goals.root.spine[:, 0] += np.radians(bow) * np.sin(np.pi * time) ** 2
    poses = track.poses(rig)
    for _ in range(_PASSES):
        poses = _with_the_trunk_borne(poses, bedding, freedom)
    track = Track.of(rig, poses)
    size = skeleton.size
    upright = end if path is Path.SWING else start
    propping = [hand for hand in HANDS if upright.goals.limbs[hand].position[0, 1] < level + _PLANTED_UP_TO * size]
    if path is Path.SWING:
        over_the_body = [hand for hand in HANDS if hand not in propping]
        _swing_the_feet(track, time, _FEET_CLEAR * size, _TUCK_A_DEGREE * bow)
        for hand in propping:
            _plant(track, hand, time, size)
    else:
        over_the_body = [hand for hand in propping if _crosses(track, hand, size)]
        for foot in FEET:
            track.goals.limbs[foot].position[:, 1] += _HEELS_SKIM * size * np.sin(np.pi * time) ** 2
        for hand in over_the_body:
            track.goals.limbs[hand].position[:, 1] += _OVER_THE_BELLY * size * _arc(time, _HANDS_CROSS)
        for hand in propping:
            _let_go(track, hand, time, _CROSSING_HAND_LETS_GO if hand in over_the_body else _HANDS_LET_GO)
    for _ in range(_PASSES):
        _lift_the_limbs(track, rig, bedding, freedom, over_the_body)
    return Curve(track, np.tile(freedom[:, None], len(FEET)), stays_down=False)


def _times_for(path: Path, ends: Poses) -> _Times:
    """Someone who had to sit far from their place lies back first, and then works their way along."""
    times = _TIMES[path]
    if path is Path.SWING:
        return times
    late = np.interp(np.linalg.norm(np.diff(ends.root_positions[:, ::2], axis=0)), _SLIDES_FROM, (0.0, 1.0))
    hips, turn = (
        tuple(np.add(usual, late * np.subtract(other, usual)))
        for usual, other in ((times.hips, _LATE_HIPS), (times.turn, _EARLY_TURN))
    )
    return times._replace(hips=hips, turn=turn)


def _shares(time: Floats, times: tuple[float, float]) -> Floats:
    begins, ends = times
    return smooth_step((time - begins) / (ends - begins))


def _blend(ends: Poses, time: Floats, times: _Times) -> Poses:
    skeleton = ends.skeleton
    shares = np.tile(_shares(time, times.trunk)[:, None], len(skeleton.joints))
    shares[:, 0] = _shares(time, times.turn)
    for limb in LIMBS:
        shares[:, skeleton.joints_of(limb)] = _shares(time, times.legs if limb in FEET else times.arms)[:, None]
    first, last = ends.root_positions
    roots = first + _shares(time, times.hips)[:, None] * (last - first)
    return Poses(skeleton, roots, blended(ends.local_rotations[:1], ends.local_rotations[1:], shares))


def _with_the_trunk_borne(poses: Poses, bedding: Bedding, freedom: Floats) -> Poses:
    """The hips follow the bedding up and down. The trunk is only raised, where it would go into a pillow too soon."""
    skeleton = poses.skeleton
    hips, chest, head = trunk_spheres(skeleton)
    drops = _drops(poses, bedding, hips).min(axis=1)
    wanted = np.linspace(drops[0], drops[-1], len(drops))
    rises = freedom * smoothed(np.clip(wanted - drops, -_OVER_IT_WITHIN, _OVER_IT_WITHIN), _SMOOTHING)
    upper = np.r_[chest, head]
    reaches = poses.sphere_centres[:, upper] - poses.root_positions[:, None]
    levers = np.maximum(np.linalg.norm(reaches[..., ::2], axis=2), _LEAST_LEVER)
    drops = _drops(poses, bedding, upper) + rises[:, None]
    tilts = freedom * _spread(((min(drops[[0, -1]].min(), 0.0) - drops) / levers).max(axis=1))
    axes = unit(np.cross(reaches.mean(axis=1), UP_STANCE))
    local = poses.local_rotations.copy()
    local[:, 0] = from_vectors(tilts[:, None] * axes) @ local[:, 0]
    return Poses(skeleton, poses.root_positions + np.outer(rises, UP_STANCE), local)


def _swing_the_feet(track: Track, time: Floats, clearance: float, tuck: float) -> None:
    """In place. They come up before they come round, and the one on the side that the body turns to goes first."""
    for foot in FEET:
        ankles = track.goals.limbs[foot].position
        ankles[:, ::2] += tuck * np.sin(np.pi * time)[:, None] ** 2 * (track.goals.root.position - ankles)[:, ::2]
        heights = ankles[:, 1]
        is_second = not _is_on_the_inside(track, foot)
        risen = _shares(time - _ONE_LEG_LEADS * is_second, _FEET_RISE)
        top = max(heights[0], heights[-1]) + clearance
        heights[:] = heights[0] + risen * (top - heights[0]) + _shares(time, _FEET_LAND) * (heights[-1] - top)


def _is_on_the_inside(track: Track, limb: str) -> bool:
    first, last = track.headings[[0, -1]]
    return bool(sign_of(limb) * np.sin(last - first) > 0)


def _plant(track: Track, hand: str, time: Floats, size: float) -> None:
    """In place, for a hand that will prop the sitter up. The outer one is down before the legs have risen."""
    goal = track.goals.limbs[hand]
    mirror = size * np.array([sign_of(hand), 1.0, 1.0])
    spots = np.tile(goal.position[-1], (len(time), 1))
    turns = track.turn(hand)[-1].copy()
    round_the_thigh = about_up(track.headings) @ (mirror * _OFF_THE_LAP)
    goal.position[:] += _arc(time, _HANDS_LEAVE_THE_LAP)[:, None] * round_the_thigh
    if _is_on_the_inside(track, hand):
        shares = _shares(time, _INNER_HAND_LANDS)
    else:  # the hips are still where it will end, so it goes beside them first
        shares = _shares(time, _OUTER_HAND_LANDS)
        first_yaw, last_yaw = track.headings[[0, -1]]
        beside = track.goals.root.position[0] + about_up(first_yaw) @ (mirror * _HAND_BESIDE_THE_HIPS)
        moved = _shares(time, _OUTER_HAND_FOLLOWS)
        spots[:, ::2] += np.outer(1 - moved, (beside - spots[0])[::2])
        spots[:, 1] += _HAND_STEP * size * np.sin(np.pi * moved)
        turns = about_up((1 - moved) * shorter_way(first_yaw - last_yaw)) @ turns
    goal.position[:] += shares[:, None] * (spots - goal.position)
    track.turn(hand)[:] = blended(track.turn(hand), turns, shares)


def _let_go(track: Track, hand: str, time: Floats, times: tuple[float, float]) -> None:
    """In place, for a hand that propped the sitter up."""
    wrists = track.goals.limbs[hand].position
    shares = 1 - _shares(time, times)
    wrists += shares[:, None] * (wrists[0] - wrists)
    track.turn(hand)[:] = blended(track.turn(hand), track.turn(hand)[0], shares)


def _crosses(track: Track, hand: str, size: float) -> bool:
    """Whether it ends on the belly, or beyond it."""
    wrists = track.goals.limbs[hand].position
    leftwards = (wrists[-1] - wrists[0]) @ about_up(track.headings[0])[:, 0]
    return bool(-sign_of(hand) * leftwards > _CROSSES_FROM * size)


def _arc(time: Floats, times: tuple[float, float]) -> Floats:
    """From zero to one and back, with the top early."""
    return np.sin(np.pi * _shares(time, times) ** _RISES_EARLY)


def _lift_the_limbs(track: Track, rig: Rig, bedding: Bedding, freedom: Floats, over_the_body: Collection[str]) -> None:
    """In place. A foot or a hand rises, and so does a knee or an elbow, by a swivel."""
    skeleton = rig.skeleton
    poses = track.poses(rig)
    for limb in LIMBS:
        goal = track.goals.limbs[limb]
        of_the_end, of_the_middle = (
            _drops(poses, bedding, spheres).min(axis=1, initial=_HIGHEST_LIFT)
            for spheres in limb_spheres(skeleton, limb)
        )
        of_the_joints = drops_of_the_joints(bedding, skeleton, poses.positions, limb)
        of_the_end = np.minimum(of_the_end, np.where(of_the_joints > -_OVER_IT_WITHIN, of_the_joints, np.inf))
        wanted = min(of_the_end[0], of_the_end[-1], 0.0) * (1 - freedom / 2)
        if limb in over_the_body:
            body = skeleton.spheres_of("pelvis", "torso", "left_thigh", "right_thigh")
            onto = drops_onto(skeleton, poses.sphere_centres, limb_spheres(skeleton, limb).end, body, if_touching=True)
            of_the_end = np.minimum(of_the_end, np.maximum(onto + _BRUSHES, -_OVER_THE_BELLY))
        lifts = _spread(wanted - of_the_end)
        goal.position[:, 1] += freedom * lifts
        sunk = _spread(min(of_the_middle[0], of_the_middle[-1], 0.0) - of_the_middle - lifts / 2)
        goal.pole[:, 1] += freedom * _POLE_A_METRE * sunk
        goal.position[:, 1] += freedom * sunk / 2


def _drops(poses: Poses, bedding: Bedding, spheres: Ints) -> Floats:
    """(T, S). A calf beside the mattress, or a shoulder beside a backrest, need not climb onto it."""
    centres = poses.sphere_centres[:, spheres]
    radii = poses.skeleton.spheres.radii[spheres]
    straight_down = centres[..., 1] - radii - bedding.height_at(centres)
    drops = bedding.drops(centres, radii)
    return np.where(straight_down - drops < _OVER_IT_WITHIN, drops, straight_down).clip(-_HIGHEST_LIFT)


def _spread(needs: Floats) -> Floats:
    """A smooth curve over what some frames need."""
    widened = running_max(np.maximum(needs, 0.0), _LOOKS_AHEAD)
    return blurred(widened, _SMOOTHING)
