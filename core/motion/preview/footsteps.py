"""When and where each foot lands along a route, and where it is in between. Lengths are an adult's."""

from collections.abc import Iterator
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.curves import runs, smooth_step, smoothed
from ...base.frame_rate import FPS
from ...body.skeleton import Skeleton
from ...plan.feet import level_under
from ...plan.fitted import fitted
from ...plan.foot_room import clear_print
from ...plan.ground import Ground
from ...plan.stepping import FootPath, StepTimes
from ...plan.track import FEET
from ...scene.obstacles import Obstacles

TOES_OUT = radians(7)
_LONGEST_STEP = 0.76
_SLOWEST_FITTED = 0.5  # metres a second; the captures have no slower stride
_MOST_ON_BOTH_FEET = 0.36  # of a step
_DEAD_STRAIGHT = radians(0.1)  # so that rounding does not choose the foot that leads
_STEPS_TO_CLOSE_A_TURN = 1.15
_LONGEST_CLOSING = 1.5  # of the captured closing step's time; a longer one ends in a turn, and takes several
_STEPS_THAT_SHARE_A_REMAINDER = 5  # with fewer, the closing step too must stretch or shrink to make them whole
_SOONEST_LIFT = 0.25  # of the first step
_STANDING_WIDTH = 1.2  # of that between the hip joints
_WALKING_SPEED = 0.6
_SHINS_PASS_BY = 0.02
_MOST_OUT_OF_A_TURN = 0.06
_ANKLE_BEHIND_HIPS = 0.03
_THICKEST_RUG = 0.03
_STILL_SPEED = 0.02
_METRES_A_RADIAN = 0.2
_SHORTEST_REST = 5  # frames
_SETTLING = 4  # frames
_SPEED_SMOOTHING = 3.0  # frames


class Footsteps(NamedTuple):
    """On each frame (T,), `cycles` counts strides from a strike of the left heel.

    `vigour` is the length of a step there, as a share of the captured one.
    """

    paths: dict[str, FootPath]
    cycles: Floats
    vigour: Floats


class _Step(NamedTuple):
    foot: str
    times: StepTimes
    under_body: float
    """The frame on which the body is over its print."""
    is_first: bool
    is_last: bool


class _Move(NamedTuple):
    """From rest to rest. `counts` (N,) has the steps that are done on each of `frames`."""

    frames: Floats
    counts: Floats
    leading: int


def footsteps(
    skeleton: Skeleton, ground: Ground, first: dict[str, Floats], last: dict[str, Floats], obstacles: Obstacles
) -> Footsteps:
    """From the `first` footprints to the `last`. In between, each step lands clear of the obstacles."""
    pace = fitted().pace
    scale = fitted().scale_of(skeleton)
    velocities = ground.velocities(_SPEED_SMOOTHING)
    speeds = np.linalg.norm(velocities, axis=1) / scale**0.5
    cycles, vigour = np.zeros((2, len(ground.yaws)))
    steps: list[_Step] = []
    for start, stop in _moves(ground):
        move = _paced(skeleton, ground, start, stop, speeds)
        steps += _steps(move, speeds)
        cycles[start:] = (np.interp(np.arange(start, len(cycles)), move.frames, move.counts) + 1 - move.leading) / 2
        lengths = np.maximum(velocities[start : stop + 1, 2], 0.0) / FPS / np.gradient(move.counts)
        lengths[[0, -1]] = 0.0
        vigour[start : stop + 1] = smoothed(lengths, _SPEED_SMOOTHING) / (scale * pace.speed * pace.step_seconds)
    leftward_accelerations = ground.accelerations()[:, 0]
    paths = {}
    for foot in FEET:
        paths[foot] = FootPath.flat_on(np.tile(first[foot], (len(cycles), 1)))
        own = [step for step in steps if step.foot == foot]
        before = first[foot]
        for step in own:
            wanted = last[foot]
            if step is not own[-1]:
                wanted = _usual_print(skeleton, ground, step, speeds, leftward_accelerations)
                floor = wanted[1] - skeleton.ankle_height
                wanted[1] += max(level_under(skeleton, wanted, floor, _THICKEST_RUG, obstacles), 0.0)
            after = clear_print(skeleton, foot, wanted, obstacles)
            _swing(paths[foot], skeleton, ground, step, before, after)
            before = after
    _pass_each_other(paths, skeleton, ground)
    return Footsteps(paths=paths, cycles=cycles, vigour=np.maximum(vigour, 0.0))


def _moves(ground: Ground) -> Iterator[tuple[int, int]]:
    """The stretches of frames between rests."""
    change = np.linalg.norm(np.diff(ground.positions, axis=0), axis=1) + _METRES_A_RADIAN * np.abs(np.diff(ground.yaws))
    is_moving = change > _STILL_SPEED / FPS
    for first, last in runs(is_moving, bridged=_SHORTEST_REST + _SETTLING - 1):
        if is_moving[first : last + 1].sum() > 2:
            yield max(first - 1, 0), min(last + 1 + _SETTLING, len(ground.yaws) - 1)


def _relative(speeds: Floats) -> Floats:
    return np.maximum(speeds, _SLOWEST_FITTED) / fitted().pace.speed


def _paced(skeleton: Skeleton, ground: Ground, start: int, stop: int, speeds: Floats) -> _Move:
    """At the captures' cadence for the speed, and quicker where steps would otherwise be too long, or turn too far."""
    pace = fitted().pace
    changes = fitted().changes
    scale = fitted().scale_of(skeleton)
    lengths = np.linalg.norm(np.diff(ground.positions[start : stop + 1], axis=0), axis=1)
    turns = np.diff(ground.yaws[start : stop + 1])
    seconds = pace.step_seconds * _relative(speeds[start:stop]) ** pace.step_seconds_power
    frames = np.arange(start, stop + 1.0)
    # A route gathers speed faster than the captures do, so distance may also cut the first and last step short.
    gone = np.cumsum(lengths)
    is_first = (frames[1:] - start < FPS * changes.first_seconds * scale**0.5) & (gone < changes.first_metres * scale)
    is_last = stop - frames[1:] < FPS * changes.closing_seconds * scale**0.5
    is_last &= gone[-1] - gone < changes.first_metres * scale
    # Out of a stride, the last foot but one lands as far ahead as any other, and the body brakes over it.
    usual_step = scale * np.max(speeds[start:stop] * seconds)
    past_the_ankles = skeleton.neutral[skeleton.limbs[FEET[0]].upper, 2] + _ANKLE_BEHIND_HIPS * skeleton.size
    is_braking = gone[-1] - gone < pace.passes_over * usual_step + past_the_ankles
    if is_last.sum() < is_braking.sum() < _LONGEST_CLOSING * FPS * changes.closing_seconds * scale**0.5:
        is_last = is_braking & ~is_first
    seconds = np.select([is_first, is_last], [changes.first_seconds, changes.closing_seconds], seconds)
    longest = scale * np.where(is_first | is_last, changes.first_metres, _LONGEST_STEP)
    needed = np.hypot(lengths / longest, smoothed(turns, _SPEED_SMOOTHING) / changes.widest_turn)
    rates = np.maximum(needed, 1 / (seconds * scale**0.5 * FPS))
    if gone[-1] > 2 * changes.first_metres * scale:
        for rows in (is_first, is_last):  # each is one whole step, however slowly it begins or ends
            rates[rows] = 1 / max(rows.sum(), 1)
    count = max(round(rates.sum()), round(abs(turns.sum()) / changes.widest_turn + _STEPS_TO_CLOSE_A_TURN), 2)
    if count >= _STEPS_THAT_SHARE_A_REMAINDER and np.isclose(rates[is_last].sum(), 1):
        rates[~is_last] *= (count - 1) / rates[~is_last].sum()
    leading = int(turns[: len(turns) // 2].sum() < -_DEAD_STRAIGHT)  # the inside foot opens a turn
    return _Move(frames=frames, counts=np.r_[0, np.cumsum(rates)] * count / rates.sum(), leading=leading)


def _steps(move: _Move, speeds: Floats) -> Iterator[_Step]:
    figures = fitted()
    count = round(move.counts[-1])

    def frame(steps: float) -> float:
        return float(np.interp(steps, move.counts, move.frames))

    # In a hurried first step it is the shift of weight that gives, and not the swing.
    usual_frames = FPS * figures.changes.first_seconds
    first_lift = 1 - (1 - figures.changes.first_lift) * max(usual_frames / (frame(1) - frame(0)), 1.0)
    first_lift = max(first_lift, _SOONEST_LIFT)
    for number in range(count):
        relative = float(_relative(speeds[round(frame(number))]))
        both_down = min(figures.pace.both_down * relative**figures.pace.both_down_power, _MOST_ON_BOTH_FEET)
        lifts = number + (both_down - figures.roll.toes_start_in if number else first_lift)
        strikes = number + 1
        lands = strikes + figures.roll.heel_stops_in
        rises = frame(lifts - figures.roll.rises_for)
        flat = frame(lands + figures.roll.flattens_in) if strikes < count else frame(lands) + _SETTLING
        yield _Step(
            foot=FEET[(move.leading + number) % 2],
            times=StepTimes(rises=rises, lifts=frame(lifts), lands=frame(lands), flat=min(flat, len(speeds) - 1)),
            under_body=frame(count if strikes >= count - 1 else strikes + figures.pace.passes_over),
            is_first=number == 0,
            is_last=strikes == count,
        )


def _usual_print(
    skeleton: Skeleton, ground: Ground, step: _Step, speeds: Floats, leftward_accelerations: Floats
) -> Floats:
    """Feet land nearer to the line of the route at a walk than at rest, and to the outside of a bend."""
    figures = fitted()
    frame = round(step.under_body)
    hip = skeleton.neutral[skeleton.limbs[step.foot].upper]
    ankle = skeleton.neutral[skeleton.limbs[step.foot].end]
    walking = min(speeds[frame] / _WALKING_SPEED, 1.0)
    narrowest = max(figures.pace.width * abs(ankle[0]), _passing_width(skeleton) / 2 - _SHINS_PASS_BY * skeleton.size)
    aside = np.sign(ankle[0]) * np.interp(walking, (0, 1), (_STANDING_WIDTH * abs(ankle[0]), narrowest))
    most = _MOST_OUT_OF_A_TURN * skeleton.size
    aside -= most * np.tanh(figures.changes.feet_out_of_turn * leftward_accelerations[frame] / most)
    ahead = np.interp(walking, (0, 1), (-_ANKLE_BEHIND_HIPS * skeleton.size, hip[2]))
    usual = np.array([aside, skeleton.ankle_height, ahead, np.sign(ankle[0]) * TOES_OUT])
    return ground.at(np.array(step.under_body)).outward(usual)


def _passing_width(skeleton: Skeleton) -> float:
    """Between the ankles, when one leg swings past the other."""
    spheres = skeleton.spheres_of("left_shin", "left_foot")
    ankle = skeleton.rest[skeleton.limbs[FEET[0]].end]
    inward = ankle[0] - skeleton.rest_centres[spheres, 0] + skeleton.spheres.radii[spheres]
    return 2 * min(float(inward.max()) + _SHINS_PASS_BY * skeleton.size / 2, _STANDING_WIDTH * ankle[0])


def _swing(path: FootPath, skeleton: Skeleton, ground: Ground, step: _Step, before: Floats, after: Floats) -> None:
    """It is carried along with the body, so in a turn it goes round the other foot."""
    figures = fitted()
    times = step.times
    changes = figures.changes
    swing = changes.first_swing if step.is_first else changes.closing_swing if step.is_last else figures.swing
    midway = ground.at(np.array((times.lifts + times.lands) / 2))
    (ahead,) = np.diff(midway.inward(np.array([before, after]))[:, 2])
    size = max(ahead, 0.0) / (swing.length * figures.scale_of(skeleton))
    travel = path.add_step(times, swing, size)
    rows = travel > 0
    began, ends = ground.at(np.array([times.lifts, times.lands])).inward(np.array([before, after]))
    carried = ground.at(times.lifts + travel[rows] * (times.lands - times.lifts))
    path.prints[rows] = carried.outward(began + travel[rows, None] * (ends - began))


def _pass_each_other(paths: dict[str, FootPath], skeleton: Skeleton, ground: Ground) -> None:
    """In place: a swinging foot bows out round the planted one."""
    left, right = (ground.inward(paths[foot].prints) for foot in FEET)
    is_abreast = 1 - smooth_step(np.abs(left[:, 2] - right[:, 2]) / (_LONGEST_STEP * skeleton.size))
    short = smoothed(np.maximum(_passing_width(skeleton) - (left[:, 0] - right[:, 0]), 0.0) * is_abreast, 1.0)
    for foot, side, own in zip(FEET, (1, -1), (left, right), strict=True):
        path = paths[foot]
        own[:, 0] += side * short * path.aloft
        path.prints[:, :3] = ground.outward(own)[:, :3]
