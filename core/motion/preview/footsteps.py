"""When and where each foot lands along a route, and where it is in between. Lengths are an adult's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import radians
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats
from ...body.skeleton import Skeleton
from ...plan.feet import clear_print, lift_of, travel_of
from ...plan.ground import Ground
from ...plan.stage import FPS
from ...plan.track import FEET
from ...scene.obstacles import Obstacles

TOES_OUT = radians(7)
_STEP_SECONDS = 0.56
_LONGEST_STEP = 0.58
_WIDEST_TURN = radians(52)
_DEAD_STRAIGHT = radians(0.1)  # so that rounding does not choose the foot that leads
_BOTH_DOWN = 0.2  # of a step
_LANDS_AHEAD = 0.52  # steps before the body passes over the foot
_FIRST_LIFT = 0.05  # steps after the body sets off
_ROLLS_FOR = 0.55  # steps before the foot lifts
_FLATTENS_IN = 0.25  # steps after it lands
_EXTRA_STEP_BIAS = 0.2
_CLOSING_WIDTH = 1.15  # these three are shares of the width between the ankles at rest
_SHUFFLING_WIDTH = 1.2
_WALKING_WIDTH = 0.82
_WALKING_SPEED = 0.6
_ANKLE_BEHIND_HIPS = 0.03
_FULL_STRIDE_BEHIND = 0.36
_FULL_STRIDE_AHEAD = 0.26
_LEAST_LIFT = 0.6  # of a full stride's
_EARLY_HEEL_OFF = 0.4  # of the peak
_STILL_SPEED = 0.02
_METRES_A_RADIAN = 0.2
_HEEL_OFF = radians(38)
_HEEL_STRIKE = radians(13)
_SHORTEST_REST = 5  # frames
_SETTLING = 4  # frames
_PITCH_SMOOTHING = 0.8  # frames


@dataclass(frozen=True, eq=False)
class FootPath:
    """On each frame: the footprint (T, 4) as if the foot were flat, its pitch, and its share (T,) of a full lift."""

    prints: Floats
    pitch: Floats
    aloft: Floats


class _Step(NamedTuple):
    foot: str
    rolls: float
    lifts: float
    lands: float
    flat: float
    under_body: float
    is_closing: bool


def foot_paths(
    skeleton: Skeleton, ground: Ground, first: dict[str, Floats], last: dict[str, Floats], obstacles: Obstacles
) -> dict[str, FootPath]:
    """From the `first` footprints to the `last`. In between, each step lands clear of the obstacles."""
    count = len(ground.yaws)
    moves = list(_moves(ground))
    steps = [step for start, stop in moves for step in _steps(ground, start, stop, skeleton.size)]
    paths = {}
    for foot, side in zip(FEET, (1, -1), strict=True):
        path = FootPath(prints=np.tile(first[foot], (count, 1)), pitch=np.zeros(count), aloft=np.zeros(count))
        hip = skeleton.neutral[skeleton.limbs[foot].end, 0]
        own = [step for step in steps if step.foot == foot]
        before = first[foot]
        for step in own:
            pacing = np.interp(_speed_at(ground, step.lands), (0, _WALKING_SPEED), (_SHUFFLING_WIDTH, _WALKING_WIDTH))
            left = hip * (_CLOSING_WIDTH if step.is_closing else pacing)
            usual = np.array([left, skeleton.ankle_height, -_ANKLE_BEHIND_HIPS * skeleton.size, side * TOES_OUT])
            wanted = last[foot] if step is own[-1] else ground.at(np.array(step.under_body)).outward(usual)
            after = clear_print(skeleton, foot, wanted, obstacles)
            _swing(path, skeleton, ground, step, before, after)
            before = after
        paths[foot] = replace(path, pitch=ndimage.gaussian_filter1d(path.pitch, _PITCH_SMOOTHING, mode="nearest"))
    return paths


def _moves(ground: Ground) -> Iterator[tuple[int, int]]:
    """The stretches of frames between rests."""
    change = np.linalg.norm(np.diff(ground.positions, axis=0), axis=1) + _METRES_A_RADIAN * np.abs(np.diff(ground.yaws))
    moving = np.flatnonzero(change > _STILL_SPEED / FPS)
    stretches = np.split(moving, np.flatnonzero(np.diff(moving) > _SHORTEST_REST + _SETTLING) + 1)
    for stretch in (stretch for stretch in stretches if len(stretch) > 2):
        yield max(int(stretch[0]) - 1, 0), min(int(stretch[-1]) + 1 + _SETTLING, len(ground.yaws) - 1)


def _steps(ground: Ground, start: int, stop: int, size: float) -> Iterator[_Step]:
    """Steps come quicker where they would otherwise be too long, or turn too far."""
    positions = ground.positions[start : stop + 1]
    yaws = ground.yaws[start : stop + 1]
    strides = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    turns = np.diff(yaws)
    rates = np.maximum(
        np.hypot(strides / (_LONGEST_STEP * size), turns / _WIDEST_TURN), 1 / (_STEP_SECONDS * size**0.5 * FPS)
    )
    count = max(round(rates.sum() + _EXTRA_STEP_BIAS), 2)
    phases = np.r_[0, np.cumsum(rates)] * count / rates.sum()
    leading = int(turns[: len(turns) // 2].sum() < -_DEAD_STRAIGHT)  # the inside foot opens a turn

    def frame(phase: float) -> float:
        return float(np.interp(phase, phases, np.arange(start, stop + 1)))

    for number in range(count):
        lifts = number + (_BOTH_DOWN if number else _FIRST_LIFT)
        lands = number + 1
        is_closing = number >= count - 2
        yield _Step(
            foot=FEET[(leading + number) % 2],
            rolls=frame(lifts - _ROLLS_FOR),
            lifts=frame(lifts),
            lands=frame(lands),
            flat=frame(lands + _FLATTENS_IN),
            under_body=frame(count if is_closing else lands + _LANDS_AHEAD),
            is_closing=is_closing,
        )


def _speed_at(ground: Ground, frame: float) -> float:
    return float(np.linalg.norm(np.diff(ground.at(np.array([frame - 1, frame + 1])).positions, axis=0))) * FPS / 2


def _swing(path: FootPath, skeleton: Skeleton, ground: Ground, step: _Step, before: Floats, after: Floats) -> None:
    """It is carried along with the body, so in a turn it goes round the other foot."""
    frames = np.arange(len(path.pitch), dtype=float)
    rows = frames > step.lifts
    shares = (frames[rows] - step.lifts) / (step.lands - step.lifts)
    travel = travel_of(shares)
    began, ends = ground.at(np.array([step.lifts, step.lands])).inward(np.array([before, after]))
    carried = ground.at(step.lifts + travel * (step.lands - step.lifts))
    path.prints[rows] = carried.outward(began + travel[:, None] * (ends - began))
    behind = np.clip(-began[2] / _FULL_STRIDE_BEHIND / skeleton.size, 0, 1)
    ahead = np.clip(ends[2] / _FULL_STRIDE_AHEAD / skeleton.size, 0, 1)
    path.aloft[rows] = lift_of(shares) * (_LEAST_LIFT + (1 - _LEAST_LIFT) * behind)
    knots = step.rolls, (step.rolls + 2 * step.lifts) / 3, step.lifts + 1, step.lands - 1, step.flat + 1e-3
    peak = _HEEL_OFF * behind * (step.lifts - step.rolls > 3)
    pitches = 0.0, _EARLY_HEEL_OFF * peak, peak, -_HEEL_STRIKE * ahead * (step.flat - step.lands > 1), 0.0
    path.pitch[:] += np.interp(frames, np.maximum.accumulate(knots), pitches)
