"""When and where each foot lands along a route, and where it is in between. Lengths are an adult's."""

from collections.abc import Iterator
from dataclasses import dataclass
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

_STEP_SECONDS, _LONGEST_STEP, _WIDEST_TURN = 0.56, 0.58, radians(52)
_BOTH_DOWN = 0.2  # of a step
_LANDS_AHEAD = 0.52  # steps before the body passes over the foot
_WALKING_WIDTH = 0.72  # of the standing width
_HEEL_OFF, _HEEL_STRIKE = radians(38), radians(13)
_SHORTEST_REST, _SETTLING = 5, 4  # frames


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
    frames = np.arange(len(ground.yaws), dtype=float)
    moves = list(_moves(ground))
    steps = [step for start, stop in moves for step in _steps(ground, start, stop, skeleton.size)]
    paths = {}
    for foot, side in zip(FEET, (1, -1), strict=True):
        path = FootPath(np.tile(first[foot], (len(frames), 1)), np.zeros(len(frames)), np.zeros(len(frames)))
        hip = skeleton.neutral[skeleton.limbs[foot].end, 0]
        own, before = [step for step in steps if step.foot == foot], first[foot]
        for step in own:
            width = (
                1.15
                if step.is_closing
                else np.interp(_speed_at(ground, step.lands), (0, 0.6), (1.2, _WALKING_WIDTH + 0.1))
            )
            usual = np.array([width * hip, skeleton.ankle_height, -0.03 * skeleton.size, side * radians(7)])
            wanted = last[foot] if step is own[-1] else ground.at(np.array(step.under_body)).outward(usual)
            after = clear_print(skeleton, foot, wanted, obstacles)
            _swing(path, skeleton, ground, step, before, after)
            before = after
        paths[foot] = FootPath(path.prints, ndimage.gaussian_filter1d(path.pitch, 0.8, mode="nearest"), path.aloft)
    return paths


def _moves(ground: Ground) -> Iterator[tuple[int, int]]:
    """The stretches of frames between rests."""
    change = np.linalg.norm(np.diff(ground.positions, axis=0), axis=1) + 0.2 * np.abs(np.diff(ground.yaws))
    moving = np.flatnonzero(change > 0.02 / FPS)
    stretches = np.split(moving, np.flatnonzero(np.diff(moving) > _SHORTEST_REST + _SETTLING) + 1)
    for stretch in (stretch for stretch in stretches if len(stretch) > 2):
        yield max(int(stretch[0]) - 1, 0), min(int(stretch[-1]) + 1 + _SETTLING, len(ground.yaws) - 1)


def _steps(ground: Ground, start: int, stop: int, size: float) -> Iterator[_Step]:
    """Steps come quicker where they would otherwise be too long, or turn too far."""
    positions, yaws = ground.positions[start : stop + 1], ground.yaws[start : stop + 1]
    strides, turns = np.linalg.norm(np.diff(positions, axis=0), axis=1), np.diff(yaws)
    rates = np.maximum(
        np.hypot(strides / (_LONGEST_STEP * size), turns / _WIDEST_TURN), 1 / (_STEP_SECONDS * size**0.5 * FPS)
    )
    count = max(round(rates.sum() + 0.2), 2)
    phases = np.r_[0, np.cumsum(rates)] * count / rates.sum()
    leading = int(turns[: len(turns) // 2].sum() < 0)  # the inside foot opens a turn

    def frame(phase: float) -> float:
        return float(np.interp(phase, phases, np.arange(start, stop + 1)))

    for number in range(count):
        lifts, closing = number + (_BOTH_DOWN if number else 0.05), number >= count - 2
        moments = (lifts - 0.55, lifts, number + 1, number + 1.25, count if closing else number + 1 + _LANDS_AHEAD)
        rolls, lifted, lands, flat, under_body = map(frame, moments)
        yield _Step(FEET[(leading + number) % 2], rolls, lifted, lands, flat, under_body, closing)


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
    behind, ahead = np.clip(np.array([-began[2] / 0.36, ends[2] / 0.26]) / skeleton.size, 0, 1)
    path.aloft[rows] = lift_of(shares) * (0.6 + 0.4 * behind)
    knots = step.rolls, (step.rolls + 2 * step.lifts) / 3, step.lifts + 1, step.lands - 1, step.flat + 1e-3
    peak = _HEEL_OFF * behind * (step.lifts - step.rolls > 3)
    pitches = 0.0, 0.4 * peak, peak, -_HEEL_STRIKE * ahead * (step.flat - step.lands > 1), 0.0
    path.pitch[:] += np.interp(frames, np.maximum.accumulate(knots), pitches)
