"""Retrieved key poses: the nearest real seated or reaching frame starts a search, in place of the canonical pose."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...body.ik import solve
from ...plan.track import FEET, HANDS, about_up
from ...solver.problem import Problem
from .features import HIPS_VELOCITY
from .library import Library, Origin

_FURTHEST = 0.25  # metres, as the joints' root mean square; a frame that is less alike is no better than none
_TRUSTED_TO = 0.08  # a joint that is this far from the frame's costs as much as a parameter that moves by its spread
_PASSES, _NUDGE = 3, 0.1


@dataclass(frozen=True, eq=False)
class Retrieved:
    """`problem` starts at the frame, and `shifts` are how far that is from the canonical start."""

    problem: Problem
    shifts: dict[str, float]
    origin: Origin
    distance: float

    def document(self) -> dict[str, Any]:
        return {**self.origin._asdict(), "distance": round(self.distance, 4)}


def retrieve(library: Library, problem: Problem, seated: bool) -> Retrieved | None:
    """The frame that is most like the canonical pose, which already suits the seat's or the object's height."""
    rows, shapes = _candidates(library, seated)
    if not len(rows):
        return None
    starts = [p.preferred if p.start is None else p.start for p in problem.parameters]
    canonical = np.clip(starts, [p.low for p in problem.parameters], [p.high for p in problem.parameters])
    distances = np.sqrt(np.square(shapes - _shapes(problem, canonical[None])).sum(axis=2).mean(axis=1))
    best = int(distances.argmin())
    if distances[best] > _FURTHEST * library.skeleton.size:
        return None
    fitted = _fitted(problem, canonical, shapes[best]).tolist()
    parameters = [replace(p, start=value) for p, value in zip(problem.parameters, fitted, strict=True)]
    shifts = {p.name: value - start for p, value, start in zip(parameters, fitted, starts, strict=True)}
    origin = library.origin(int(rows[best]))
    return Retrieved(replace(problem, parameters=parameters), shifts, origin, float(distances[best]))


@lru_cache(maxsize=2)
def _candidates(library: Library, seated: bool) -> tuple[Ints, Floats]:
    """Sitters are low, with their feet well ahead. Someone who reaches is over their feet, with a hand out."""
    skeleton, size = library.skeleton, library.skeleton.size
    left, right = (library.positions[:, skeleton.limbs[foot].upper] for foot in FEET)
    square = about_up(np.arctan2((right - left)[:, 2], (left - right)[:, 0]))
    shapes = (library.positions - library.positions[:, :1]) @ square
    ankles, hands = (shapes[:, [skeleton.limbs[limb].end for limb in pair]] for pair in (FEET, HANDS))
    knees = shapes[:, [skeleton.limbs[foot].lower for foot in FEET]]
    is_slow = np.linalg.norm(library.features[:, HIPS_VELOCITY], axis=1) < 0.3
    sits = (knees[..., 2].min(axis=1) > 0.25 * size) & (ankles[..., 2].mean(axis=1) > 0.2 * size)
    rows = np.flatnonzero(is_slow & (sits if seated else ~sits & (hands[..., 2].max(axis=1) > 0.25 * size)))
    return rows, shapes[rows]


def _shapes(problem: Problem, numbers: Floats) -> Floats:
    """Joints (N, J, 3) from the hips, for rows of parameters with the cheapest choices."""
    choices = np.tile([np.argmin(choice.costs) for choice in problem.choices], (len(numbers), 1))
    values = dict(zip(problem.names, np.c_[numbers, choices].T, strict=True))
    positions = solve(problem.rig, problem.goals(values)).host_positions
    return positions - positions[:, :1]


def _fitted(problem: Problem, canonical: Floats, wanted: Floats) -> Floats:
    """Gauss-Newton, in units of each parameter's spread. Those that keep a contact have small ones, and barely move."""
    low, high, spread = np.array([(p.low, p.high, p.spread) for p in problem.parameters]).T
    numbers, identity = canonical, np.eye(len(canonical))
    for _ in range(_PASSES):
        tried = np.r_[numbers[None], numbers + _NUDGE * spread * identity * (low < high)]
        misses = (_shapes(problem, tried) - wanted).reshape(len(tried), -1) / _TRUSTED_TO
        slopes = (misses[1:] - misses[0]) / _NUDGE
        step = np.linalg.solve(slopes @ slopes.T + identity, slopes @ misses[0] + (numbers - canonical) / spread)
        numbers = np.clip(numbers - step * spread, low, high)
    return numbers
