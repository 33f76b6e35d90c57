"""From one seated pose into another: the trunk settles, and each limb takes the lowest arc that is clear."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_STANCE
from ...base.curves import smooth_step
from ...base.rotations import blended
from ...body.hands import HANDS
from ...interactions.sides import sign_of
from ...plan.feet import lift_of, step_length, travel_of
from ...plan.track import FEET, Track, about_up
from ...solver.detours import Span
from .shapes import Curve

# When each moves, as shares of the way. Of two feet or hands, the lower lands first, since the other may land on it.
_TRUNK_TIMES = (0.1, 0.88)
_FOOT_TIMES = ((0.0, 0.38), (0.22, 0.86))
_HAND_TIMES = ((0.02, 0.9), (0.08, 1.0))
_RISEN_AT = 0.55  # of a limb's own time, if it ends higher
_CROSSES_FROM = 0.25
_RISES_FROM = 0.06  # metres
_STAYS_WITHIN = 0.004
_FULL_LIFT_FROM = 0.12
# Arcs to try, in an adult's metres: outwards, up and ahead.
_FOOT_ARCS = np.array(list(product((0.0, 0.06), (0.035, 0.07, 0.12), (0.0, 0.08, 0.16, -0.05))))
_HAND_ARCS = np.array(list(product((0.0, 0.07), (0.0, 0.05, 0.12, 0.2), (0.0, -0.09, 0.07))))
_DRAWINGS_BACK = np.array(list(product((0.0, 0.04, 0.08), (0.0,), (0.0, -0.03, -0.06, -0.1, -0.14))))
_HAND_SLIDES_UP_TO = 0.08  # any further, and it keeps clear of what it lay on
_SWINGS_AHEAD_FROM = 0.4  # metres that a hand goes; a straight line would fold the arm against the shoulder
_SWING_A_METRE = 0.6
_COST_A_METRE_OF_ARC = 25.0
_LOOKS_EVERY = 4  # frames


def easing(start: Track, end: Track, count: int, span_of: Callable[[Curve], Span]) -> Curve:
    time = np.linspace(0, 1, count)
    track = start.towards(end, smooth_step(_within(time, _TRUNK_TIMES)))
    curve = Curve(track, np.zeros((count, len(FEET))), stays_down=False)
    feet, hands = (sorted(pair, key=lambda limb: end.goals.limbs[limb].position[0, 1]) for pair in (FEET, HANDS))
    times = dict(zip((*feet, *hands), (*_FOOT_TIMES, *_HAND_TIMES), strict=True))
    lifts = {limb: _carry(track, start, end, limb, _within(time, own)) for limb, own in times.items()}
    curve.aloft[:] = np.stack([lifts[foot] for foot in FEET], axis=1)
    span = span_of(curve)
    for foot in feet:
        _take_the_best_arc(track, span, foot, lifts[foot], _FOOT_ARCS, among=FEET)
    for hand in hands:
        if _rises_from_under_something(start, end, span, hand):
            # An arc is widest half way, and by then the fingers have met the table's edge.
            while_rising = np.sin(np.pi * _within(_within(time, times[hand]), (0.0, _RISEN_AT))) ** 2
            _take_the_best_arc(track, span, hand, while_rising, _DRAWINGS_BACK, among=HANDS, looks_every=1)
        distance = float(np.linalg.norm(end.goals.limbs[hand].position - start.goals.limbs[hand].position))
        swing = (0.0, 0.0, _SWING_A_METRE * max(distance - _SWINGS_AHEAD_FROM, 0.0))
        sliding = replace(span, busy=(*span.busy, hand)) if distance < _HAND_SLIDES_UP_TO else span
        _take_the_best_arc(track, sliding, hand, lifts[hand], _HAND_ARCS + swing, among=HANDS)
    return curve


def _within(time: Floats, times: tuple[float, float]) -> Floats:
    begins, ends = times
    return np.clip((time - begins) / (ends - begins), 0.0, 1.0)


def _carry(track: Track, start: Track, end: Track, limb: str, shares: Floats) -> Floats:
    """In place, with no arc yet. It returns how much (T,) of an arc the limb has on each frame."""
    goal, first, last = (each.goals.limbs[limb] for each in (track, start, end))
    move = last.position[0] - first.position[0]
    is_a_step = limb in FEET and abs(move[1]) <= _RISES_FROM
    across = rising = travel_of(shares) if is_a_step else smooth_step(shares)
    if abs(move[1]) > _RISES_FROM:  # it goes up before it goes across, and across before it goes down
        early = smooth_step(shares / _RISEN_AT)
        late = smooth_step((shares - _CROSSES_FROM) / (1 - _CROSSES_FROM))
        across, rising = (late, early) if move[1] > 0 else (across, late)
    goal.position[:] = first.position + np.c_[across, rising, across] * move
    goal.pole[:] = first.pole + across[:, None] * (last.pole - first.pole)
    goal.toe[:] = first.toe + across * (last.toe - first.toe)
    track.turn(limb)[:] = blended(start.turn(limb), end.turn(limb), across)
    if limb in HANDS:  # even one that stays may have to let a knee by
        return np.sin(np.pi * smooth_step(shares))
    lifts = lift_of(shares) if is_a_step else np.sin(np.pi * shares) ** 2
    return lifts * np.interp(step_length(start, end, limb), (_STAYS_WITHIN, _FULL_LIFT_FROM), (0.0, 1.0))


def _rises_from_under_something(start: Track, end: Track, span: Span, hand: str) -> bool:
    rise = float(end.goals.limbs[hand].position[0, 1] - start.goals.limbs[hand].position[0, 1])
    if rise <= _RISES_FROM:
        return False
    skeleton = span.rig.skeleton
    spheres = skeleton.spheres_of(hand)
    ahead = about_up(start.goals.root.angles[0, 0])[:, 2]
    fronts = start.poses(span.rig).sphere_centres[0, spheres] + skeleton.spheres.radii[spheres, None] * ahead
    return bool(len(spheres) and (span.obstacles.cast(fronts, UP_STANCE, rise).obstacles >= 0).any())


def _take_the_best_arc(
    track: Track,
    span: Span,
    limb: str,
    lifts: Floats,
    arcs: Floats,
    among: Sequence[str],
    looks_every: int = _LOOKS_EVERY,
) -> None:
    """In place. A pair of limbs is measured only once, so the costs of all that it is `among` count."""
    if not lifts.any():
        return
    outwards = (sign_of(limb), 1.0, 1.0)
    arcs_stance = span.rig.skeleton.size * (arcs * outwards) @ about_up(track.goals.root.angles[0, 0]).T
    rows = np.arange(1, len(track) - 1, looks_every)
    tried = track.rows(np.tile(rows, len(arcs)))
    tried.goals.limbs[limb].position[:] += (arcs_stance[:, None] * lifts[rows, None]).reshape(-1, 3)
    costs = span.costs(tried)
    totals = np.sum([costs[one] for one in among], axis=0).reshape(len(arcs), -1).sum(axis=1)
    best = (totals + _COST_A_METRE_OF_ARC * np.linalg.norm(arcs, axis=1)).argmin()
    track.goals.limbs[limb].position[:] += lifts[:, None] * arcs_stance[best]
