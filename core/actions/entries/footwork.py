"""Careful steps along stations. The feet take turns, and each goes as far as it can without crossing the other.

Ahead or backwards, that makes one foot pass the other. Sideways, it makes one open and the other close.
Lengths are an adult's.
"""

from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.curves import blurred, faded, smoothed
from ...body.build import build_of
from ...body.hands import HANDS
from ...body.skeleton import Skeleton
from ...interactions.sides import other_side, sign_of
from ...plan.feet import level_under, lift_of
from ...plan.fitted import fitted, weight_shift
from ...plan.foot_room import clear_print, clear_swing
from ...plan.ground import Ground
from ...plan.stepping import FootPath, StepTimes
from ...plan.track import FEET, Track, about_up, shorter_way
from ...scene.obstacles import Obstacles
from ...scene.routes import STEP_OVER
from ..standing import standing_goals
from ..ways.shapes import Curve, add_roll
from .hands import at_ease
from .scenery import Scenery
from .stations import along, ground_of, seen_from

Prints = dict[str, Floats]
"""Each foot's ankle and yaw (..., 4), in the stance frame."""

_NARROWEST = 0.14  # between the ankles
_USUAL_WIDTH = 0.24
_WIDEST = 0.52
_LONGEST_AHEAD = 0.42
_LONGEST_BACK = 0.34
_WIDEST_TURN = radians(50)
_STRIDE_SHARES = np.linspace(0.5, 1.0, 6)
_STEP_FRAMES = 14
_SETTLING = 5  # frames
_HIP_SMOOTHING = 3.5  # frames
_LIFT_SHARE = 0.7  # of a walk's
_NOT_A_STEP = 0.004
_AS_GOOD_AS_LEVEL = 0.008
_EASING = 14  # frames
_LOOK_SMOOTHING = 10.0  # frames
_CAREFUL_SPEED = 0.2  # metres a second
_LOOKS_ASIDE = radians(35)
_LOOKS_DOWN = radians(10)


class Footwork(NamedTuple):
    """The stations under the hips (T, 3), each foot's prints (T, 4), and how far each is aloft (T, 2)."""

    stations: Floats
    prints: Prints
    aloft: Floats
    paths: dict[str, FootPath] | None = None
    """How the feet roll and rise over those prints, unless they stand flat."""

    def held(self, before: int, after: int) -> "Footwork":
        """With frames of standing still at either end."""
        rows = np.clip(np.arange(-before, len(self.stations) + after), 0, len(self.stations) - 1)
        return Footwork(
            stations=self.stations[rows],
            prints={foot: one[rows] for foot, one in self.prints.items()},
            aloft=self.aloft[rows],
            paths=self.paths and {foot: one.rows(rows) for foot, one in self.paths.items()},
        )


def usual_prints(skeleton: Skeleton, stations: Floats) -> Prints:
    goals = standing_goals(skeleton, np.zeros((1, 3))).limbs
    ground = ground_of(stations)
    return {foot: ground.outward(np.r_[goals[foot].position[0], goals[foot].angles[0, 0]]) for foot in FEET}


def clear_prints(skeleton: Skeleton, wanted: Prints, obstacles: Obstacles) -> Prints:
    return {foot: _landing(skeleton, foot, wanted[foot], obstacles) for foot in FEET}


def footwork(skeleton: Skeleton, path: Floats, first: Prints, last: Prints, obstacles: Obstacles) -> Footwork:
    """Along stations (N, 3), from some footprints to others. Those in between land clear of the obstacles."""
    usual = usual_prints(skeleton, path)
    steps = _fewest_even_steps(path, usual, skeleton)
    steps += [(foot, len(path) - 1) for foot in FEET if _needs_a_step(foot, steps, first, last)]
    frames = np.arange(len(steps) * _STEP_FRAMES + _SETTLING + 1.0)
    paths = {foot: FootPath.flat_on(np.tile(first[foot], (len(frames), 1))) for foot in FEET}
    prints = {foot: paths[foot].prints for foot in FEET}
    places = np.zeros((len(frames), len(FEET)))
    for number, (foot, place) in enumerate(steps):
        column = FEET.index(foot)
        landing = last[foot] if place == len(path) - 1 else _landing(skeleton, foot, usual[foot][place], obstacles)
        times = _times(number)
        change = landing - prints[foot][-1]
        change[3] = shorter_way(change[3])
        apart = prints[foot][-1] - prints[other_side(foot)][-1]
        opens = np.linalg.norm((apart + change)[::2]) > np.linalg.norm(apart[::2])
        swing = fitted().side_step.opening if opens else fitted().side_step.closing
        size = np.linalg.norm(change[::2]) / (swing.length * fitted().scale_of(skeleton))
        travel = paths[foot].add_step(times, swing, float(size))
        prints[foot] += travel[:, None] * change
        shares = times.shares(frames)
        rows = (shares > 0) & (shares < 1)
        prints[foot][rows] = clear_swing(skeleton, foot, prints[foot][rows], lift_of(shares[rows]), obstacles)
        places[:, column] += travel * (place - places[-1, column])
    hips = np.clip(smoothed(places.mean(axis=1), _HIP_SMOOTHING), 0, len(path) - 1)
    aloft = _LIFT_SHARE * np.stack([paths[foot].aloft for foot in FEET], axis=1)
    return Footwork(stations=along(path, hips), prints=prints, aloft=aloft, paths=paths)


def _times(number: int) -> StepTimes:
    begins = number * _STEP_FRAMES
    lifts = begins + fitted().side_step.both_down * _STEP_FRAMES
    lands = begins + _STEP_FRAMES
    return StepTimes(rises=max(lifts - _SETTLING, 0.0), lifts=lifts, lands=lands, flat=lands + _SETTLING)


def stepping(scenery: Scenery, steps: Footwork, chair_stations: Floats, start: Track | None = None) -> Curve:
    """An upright body over its footwork, which begins on the one frame `start` if that is given."""
    track = at_ease(scenery, steps.stations, chair_stations)
    _look_where_going(track, ground_of(steps.stations))
    curve = on_footwork(scenery.rig.skeleton, track, steps)
    if start is not None:
        curve.track.ease_from(start, min(_EASING, max(len(track) - 1, 1)))
    return curve


def on_footwork(skeleton: Skeleton, track: Track, steps: Footwork) -> Curve:
    """A body that has a frame at the origin for each of the steps' frames, put on its feet."""
    ground = ground_of(steps.stations)
    _shift_weight(track, skeleton, ground, steps)
    levels = np.mean([prints[:, 1] for prints in steps.prints.values()], axis=0) - skeleton.ankle_height
    ground.positions[:, 1] = blurred(levels, _HIP_SMOOTHING)
    track = track.placed(*ground)
    for foot in FEET:
        stand_on(track, foot, steps.prints[foot])
        if steps.paths:
            steps.paths[foot].write(track, skeleton, foot)
    return Curve(track, steps.aloft)


def _shift_weight(track: Track, skeleton: Skeleton, ground: Ground, steps: Footwork) -> None:
    """In place, at the origin: the hips go and the trunk leans towards the foot that bears them."""
    figures = fitted()
    left, right = (ground.inward(steps.prints[foot])[:, 0] for foot in FEET)
    is_aloft = steps.aloft > 0
    root = track.goals.root
    root.position[:, 0] += weight_shift(figures.balance, left - right, is_aloft)
    on_the_left = smoothed(is_aloft[:, 1].astype(float) - is_aloft[:, 0], _HIP_SMOOTHING)
    levers = on_the_left * (left - right) / figures.scale_of(skeleton)
    pelvis = figures.side_step.pelvis_roll * levers
    trunk = figures.side_step.trunk_roll * levers
    add_roll(track, pelvis, trunk)
    for hand in HANDS:  # they hang from the shoulders
        shoulder = skeleton.neutral[skeleton.limbs[hand].upper]
        track.goals.limbs[hand].position[:, 1] += trunk * shoulder[0]


def _look_where_going(track: Track, ground: Ground) -> None:
    """In place: the head turns to the side that the steps go to, and down. It is straight again at both ends."""
    left, _, ahead = ground.velocities(_LOOK_SMOOTHING).T / _CAREFUL_SPEED
    frames = np.arange(len(track))
    within = faded(frames, _EASING)
    track.goals.root.neck[:, 0] += _LOOKS_DOWN * within * np.tanh(np.hypot(left, ahead))
    track.goals.root.neck[:, 1] += _LOOKS_ASIDE * within * np.tanh(left)


def stand_on(track: Track, foot: str, prints: Floats) -> None:
    """In place: a foot lies flat on prints (T, 4), and its knee points between it and the hips' front."""
    goal = track.goals.limbs[foot]
    hips_yaws = track.goals.root.angles[:, 0]
    knee_yaws = hips_yaws + shorter_way(prints[:, 3] - hips_yaws) / 2
    goal.position[:] = prints[:, :3]
    goal.pole[:] = about_up(knee_yaws)[:, :, 2]
    goal.toe[:] = 0.0
    track.turn(foot)[:] = about_up(prints[:, 3])


def _landing(skeleton: Skeleton, foot: str, wanted: Floats, obstacles: Obstacles) -> Floats:
    """The nearest clear print, on a rug or beside it, whichever is under the sole."""
    level = level_under(skeleton, wanted, 0.0, STEP_OVER, obstacles)
    on_the_ground = np.r_[wanted[0], skeleton.ankle_height + level, wanted[2:]]
    return clear_print(skeleton, foot, on_the_ground if abs(level) > _AS_GOOD_AS_LEVEL else wanted, obstacles)


def _needs_a_step(foot: str, steps: list[tuple[str, int]], first: Prints, last: Prints) -> bool:
    return all(stepper != foot for stepper, _ in steps) and np.abs(last[foot] - first[foot])[:3].max() > _NOT_A_STEP


def _fewest_even_steps(path: Floats, usual: Prints, skeleton: Skeleton) -> list[tuple[str, int]]:
    """Each step's foot, and the station that it lands at. The shortest stride that needs no more steps is used."""
    needed = {foot: _strides_needed(path, usual, skeleton, foot) for foot in FEET}
    fitting = ({foot: (needed[foot] < share).tolist() for foot in FEET} for share in _STRIDE_SHARES)
    return min((_steps(fits, leading) for fits in fitting for leading in FEET), key=len)


def _strides_needed(path: Floats, usual: Prints, skeleton: Skeleton, foot: str) -> Floats:
    """The share (N, N) of the longest stride, by the station that the other foot stands at and the one to land at."""
    standing, landing = (np.c_[usual[one][:, [2, 0]], path[:, 2]] for one in (other_side(foot), foot))
    forward, left, turned = np.moveaxis(seen_from(standing[:, None], landing), -1, 0)
    outward = (left * sign_of(foot) - 2 * build_of(skeleton).wider_stance) / skeleton.size
    spread = np.maximum(outward - _USUAL_WIDTH, 0.0) / (_WIDEST - _USUAL_WIDTH)
    stride = forward / skeleton.size / np.where(forward > 0, _LONGEST_AHEAD, _LONGEST_BACK)
    shares = np.maximum(np.hypot(spread, stride), np.abs(turned) / _WIDEST_TURN)
    is_just_past = np.tri(len(path), k=1, dtype=bool)  # a foot can always get so far
    return np.where(is_just_past, 0.0, np.where(outward > _NARROWEST, shares, np.inf))


def _steps(fits: dict[str, list[list[bool]]], leading: str) -> list[tuple[str, int]]:
    end = len(fits[leading]) - 1
    places = dict.fromkeys(FEET, 0)
    steps = []
    foot = leading
    while min(places.values()) < end:
        if places[foot] < end:
            onward = fits[foot][places[other_side(foot)]][places[foot] + 1 :]
            places[foot] += max([*onward, False].index(False), 1)
            steps.append((foot, places[foot]))
        foot = other_side(foot)
    return steps
