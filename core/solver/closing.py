"""Fingers closed onto surfaces. Each finger of each hand in a batch searches its own four bends, in one kernel.

A finger pays for being in anything, for each bone's gap to what draws it, and for leaving the bends that are wished.
Distances are unsigned, so a ray along each bone finds a finger that has gone right through a surface.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import product
from math import radians
from typing import NamedTuple

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.compute import KERNEL_OPTIONS, download, empty, struct_rows, upload
from ..body.hands import BENDS_A_FINGER, FINGERS, Hand
from ..scene.obstacles import NOTHING, Instance, Obstacles, first_surface, nearest_surface

wp.set_module_options(KERNEL_OPTIONS)

FELT_WITHIN = 0.03
"""Metres of gap past which a surface no longer draws a finger."""
# Costs are in millimetres of a fingertip's gap.
_A_METRE = wp.constant(1000.0)
_FELT = wp.constant(FELT_WITHIN)
_FLESH_GIVES = wp.constant(0.0005)
_COST_OF_CROSSING = wp.constant(150.0)
_COST_OF_THE_NAIL = wp.constant(0.008)  # metres of gap, for a surface beside the finger and not before its pad
_COST_OF_PUSHING_ASIDE = wp.constant(0.009)
_COST_OF_A_KINK = wp.constant(6.0)
_LAST_JOINT_FOLLOWS = wp.constant(0.5)
_SPHERES_A_BONE = wp.constant(3)
_FIRST_STEP = wp.constant(radians(12))
_LAST_STEP = wp.constant(radians(0.6))
_NO_COST_YET = wp.constant(1e9)
_FLOOR_RADIUS = 50.0  # of the ball that stands in for it

# Each pair is for a finger, and for the thumb, which would otherwise lie along a thing and not go round it.
_BONE_WEIGHTS = np.array([(0.15, 0.35, 1.0), (0.0, 0.1, 1.0)])
_COSTS_OF_SPREADING = np.array([3.0, 60.0])  # through the whole range of the first bend
_STEPS = np.array([(0, 1, 0, 0), (0, 0, 1, 0.5), (0, 1, -1.4, -0.7), (1, 0, 0, 0), (0, 0, 0, 1)], float)
# There are as many for a finger as for the thumb.
_FINGER_SEEDS = np.radians([(0, a, b, b / 2) for a, b in product((-25, 0, 20, 40, 60), (-12, 8, 28, 48, 68))])
_THUMB_SEEDS = np.radians(
    [
        *((a, b, 0, 5) for a, b in product((-25, 10, 40, 70), (-55, -35, -15, 8))),
        # Round a wide thing, a thumb has little room between reaching it and going into it.
        *((88, b, -14, -4) for b in range(-76, -30, 9)),
        *((65, b, -14, -4) for b in (-76, -68, -60)),
    ]
)


@wp.struct
class _Finger:
    """The ends of its bones, of which the last is the centre of the tip's sphere, and then the end of its skin."""

    base: wp.vec3
    ends: wp.mat33
    tip: wp.vec3
    radii: wp.vec4
    first_axis: wp.vec3
    curl_axis: wp.vec3
    low: wp.vec4
    high: wp.vec4
    weights: wp.vec3
    cost_of_spreading: float


@wp.struct
class _Row:
    """One hand. Its two turns and shifts lead from the wrist's frame to that of the held and of the still things."""

    held_turn: wp.mat33
    held_shift: wp.vec3
    still_turn: wp.mat33
    still_shift: wp.vec3
    held_draws: float
    still_draws: float


@wp.struct
class _Things:
    held: wp.array[Instance]
    still: wp.array[Instance]
    balls: wp.array[wp.vec4]
    row: _Row
    wish: wp.vec4
    press: wp.vec3
    stiffness: float
    leash: float


@wp.struct
class _Felt:
    cost: float
    gap: float
    toward: wp.vec3


@wp.func
def _felt(felt: _Felt, toward: wp.vec3, gap: float, pad: wp.vec3, press: wp.vec3, draws: float) -> _Felt:
    """Keeps the surface that suits the pad best. Here `cost` is the gain that touching it brings."""
    aside = _COST_OF_THE_NAIL * wp.max(0.75 - wp.dot(toward, pad), 0.0)
    aside += _COST_OF_PUSHING_ASIDE * (wp.length(press) - wp.dot(toward, press))
    gain = draws * (_FELT - wp.max(gap, 0.0) - aside)
    if gain > felt.cost:
        felt.cost = gain
        felt.gap = gap
        felt.toward = toward
    return felt


@wp.func
def _is_crossed(instances: wp.array[Instance], turn: wp.mat33, shift: wp.vec3, start: wp.vec3, end: wp.vec3) -> bool:
    hit = first_surface(instances, turn @ start + shift, turn @ wp.normalize(end - start), wp.length(end - start))
    return hit.obstacle != NOTHING


@wp.func
def _judged(finger: _Finger, things: _Things, bends: wp.vec4, bound: float) -> _Felt:
    """The cost of some bends, and what the last bone touches. It gives up once the cost is past `bound`."""
    row = things.row
    off = bends - things.wish
    kink = off[3] - _LAST_JOINT_FOLLOWS * off[2]
    result = _Felt()
    spread = wp.min(wp.abs(off[0]) / (finger.high[0] - finger.low[0]), 1.0)
    result.cost = (
        things.stiffness * wp.length_sq(off)
        + _COST_OF_A_KINK * kink * kink
        + finger.cost_of_spreading * spread * spread
    )
    most_gain = wp.max(row.held_draws, row.still_draws) * _FELT
    turn = wp.quat_from_axis_angle(finger.first_axis, bends[0])
    start = finger.base
    relaxed_start = finger.base
    for bone in range(3):
        if result.cost >= bound:
            return result
        turn = turn * wp.quat_from_axis_angle(finger.curl_axis, bends[bone + 1])
        line = wp.quat_rotate(turn, finger.ends[bone] - relaxed_start)
        pad = wp.normalize(wp.cross(wp.quat_rotate(turn, finger.curl_axis), line))
        press = wp.vec3()
        if bone == 2:
            pad = wp.normalize(pad + 0.6 * wp.normalize(line))
            press = things.press
            travel = wp.length(start + wp.quat_rotate(turn, finger.tip - relaxed_start) - finger.tip)
            result.cost += _COST_OF_CROSSING * _A_METRE * wp.max(travel - things.leash, 0.0)
        felt = _Felt()
        felt.gap = _FELT
        deepest = float(0.0)
        held_room = float(wp.inf)
        still_room = float(wp.inf)
        for number in range(_SPHERES_A_BONE):
            share = float(number + 1) / float(_SPHERES_A_BONE)
            centre = start + share * line
            radius = wp.lerp(finger.radii[bone], finger.radii[bone + 1], share)
            point = row.held_turn @ centre + row.held_shift
            hit = nearest_surface(things.held, point, radius + wp.where(row.held_draws > 0.0, _FELT, 0.0))
            held_room = wp.min(held_room, hit.distance)
            if hit.obstacle != NOTHING:
                toward = wp.normalize(hit.point - point) @ row.held_turn
                felt = _felt(felt, toward, hit.distance - radius, pad, press, row.held_draws)
                deepest = wp.max(deepest, radius - hit.distance)
            point = row.still_turn @ centre + row.still_shift
            hit = nearest_surface(things.still, point, radius + wp.where(row.still_draws > 0.0, _FELT, 0.0))
            still_room = wp.min(still_room, hit.distance)
            if hit.obstacle != NOTHING:
                toward = wp.normalize(hit.point - point) @ row.still_turn
                felt = _felt(felt, toward, hit.distance - radius, pad, press, row.still_draws)
                deepest = wp.max(deepest, radius - hit.distance)
            for index in range(things.balls.shape[0]):
                ball = things.balls[index]
                between = wp.vec3(ball[0], ball[1], ball[2]) - centre
                gap = wp.length(between) - ball[3] - radius
                if gap < _FELT:
                    felt = _felt(felt, wp.normalize(between), gap, pad, press, row.still_draws)
                    deepest = wp.max(deepest, -gap)
        depth = _A_METRE * wp.max(deepest - _FLESH_GIVES, 0.0)
        result.cost += depth * (1.0 + depth) + _A_METRE * finger.weights[bone] * (most_gain - felt.cost)
        if result.cost < bound:
            apart = wp.length(line) / float(_SPHERES_A_BONE)  # no point of the bone is further from a centre
            if held_room <= apart and _is_crossed(things.held, row.held_turn, row.held_shift, start, start + line):
                result.cost += _COST_OF_CROSSING * float(3 - bone)
            if still_room <= apart and _is_crossed(things.still, row.still_turn, row.still_shift, start, start + line):
                result.cost += _COST_OF_CROSSING * float(3 - bone)
        result.gap = felt.gap
        result.toward = felt.toward
        start += line
        relaxed_start = finger.ends[bone]
    return result


@wp.kernel
def _close(
    fingers: wp.array[_Finger],
    rows: wp.array[_Row],
    held: wp.array[Instance],
    still: wp.array[Instance],
    balls: wp.array2d[wp.vec4],
    wishes: wp.array2d[wp.vec4],
    presses: wp.array2d[wp.vec3],
    seeds: wp.array2d[wp.vec4],
    steps: wp.array[wp.vec4],
    rounds: int,
    stiffness: float,
    leash: float,
    found_bends: wp.array2d[wp.vec4],
    found: wp.array2d[_Felt],
) -> None:
    """The best of the wish and the seeds, and then steps that shrink whenever none of them helps."""
    n, f = wp.tid()
    finger = fingers[f]
    things = _Things()
    things.held = held
    things.still = still
    things.balls = balls[n]
    things.row = rows[n]
    things.wish = wishes[n, f]
    things.press = presses[n, f]
    things.stiffness = stiffness
    things.leash = leash
    bends = wp.min(wp.max(things.wish, finger.low), finger.high)
    best = _judged(finger, things, bends, _NO_COST_YET)
    for seed in range(seeds.shape[1]):
        tried = wp.min(wp.max(seeds[f, seed], finger.low), finger.high)
        felt = _judged(finger, things, tried, best.cost)
        if felt.cost < best.cost:
            best = felt
            bends = tried
    size = float(_FIRST_STEP)
    for _ in range(rounds):
        before = best.cost
        for step in range(steps.shape[0]):
            tried = wp.min(wp.max(bends + size * steps[step], finger.low), finger.high)
            felt = _judged(finger, things, tried, best.cost)
            if felt.cost < best.cost:
                best = felt
                bends = tried
        if best.cost == before:
            size *= 0.5
        if size < _LAST_STEP:
            break
    found_bends[n, f] = bends
    found[n, f] = best


class NearSurfaces(NamedTuple):
    """Obstacles, the matrices (N, 4, 4) from each wrist to their frame, and how much they draw (N,), up to 1."""

    obstacles: Obstacles
    wrist_to_frame: Floats
    draws: ArrayLike = 0.0


class Closed(NamedTuple):
    """Bends (N, 5, 4). For each finger that the hand has (N, F): its cost, and the gap and the direction in the
    wrist's frame from its last bone to what draws it."""

    bends: Floats
    costs: Floats
    gaps: Floats
    toward: Floats


@dataclass(frozen=True, eq=False)
class Closing:
    """N hands among things. `balls` (N, S, 4) are centres in the wrist's frame and radii, and count as `still`."""

    hand: Hand
    held: NearSurfaces
    still: NearSurfaces
    balls: Floats
    presses: Floats = field(default_factory=lambda: np.zeros((len(FINGERS), 3)))
    """The way (5, 3) or (N, 5, 3) that each fingertip should push, in the wrist's frame. Zero is any way."""

    def solve(
        self, wishes: ArrayLike, *, stiffness: float, rounds: int, looks_afar: bool = False, leash: float = 1.0
    ) -> Closed:
        """`wishes` are bends, and leaving them by a radian costs `stiffness`. No tip goes past `leash` from relaxed."""
        hand = self.hand
        device = self.held.obstacles.device
        count = len(self.balls)
        shape = (count, len(hand.fingers))
        rows = struct_rows(_Row, count)
        for name, surfaces in (("held", self.held), ("still", self.still)):
            rows[f"{name}_turn"] = surfaces.wrist_to_frame[:, :3, :3]
            rows[f"{name}_shift"] = surfaces.wrist_to_frame[:, :3, 3]
            rows[f"{name}_draws"] = surfaces.draws
        seeds = np.array([_THUMB_SEEDS if name == "thumb" else _FINGER_SEEDS for name in hand.fingers])
        found_bends = empty(shape, wp.vec4, device)
        found = empty(shape, _Felt, device)
        bends = np.zeros((count, len(FINGERS), BENDS_A_FINGER))
        inputs = [
            upload(_finger_rows(hand), _Finger, device),
            upload(rows, _Row, device),
            self.held.obstacles.instances,
            self.still.obstacles.instances,
            upload(self.balls, wp.vec4, device),
            upload(np.broadcast_to(wishes, bends.shape)[:, hand.numbers], wp.vec4, device),
            upload(np.broadcast_to(self.presses, (count, len(FINGERS), 3))[:, hand.numbers], wp.vec3, device),
            upload(seeds if looks_afar else seeds[:, :0], wp.vec4, device),
            upload(np.r_[_STEPS, -_STEPS], wp.vec4, device),
        ]
        wp.launch(_close, shape, [*inputs, rounds, stiffness, leash, found_bends, found], device=device)
        bends[:, hand.numbers] = download(found_bends)
        felt = download(found)
        return Closed(bends, felt["cost"].astype(float), felt["gap"].astype(float), felt["toward"].astype(float))


def floor_balls(wrist_to_frame: Floats, up: Floats, height: float | Floats) -> Floats:
    """The floor (N, 1, 4), which a scene may lack, as a ball under each wrist."""
    over = wrist_to_frame[:, :3, 3] @ up - height
    centres = -(over + _FLOOR_RADIUS)[:, None] * (up @ wrist_to_frame[:, :3, :3])
    return np.c_[centres, np.full(len(over), _FLOOR_RADIUS)][:, None]


@cache
def _finger_rows(hand: Hand) -> np.ndarray:
    points = hand.points
    rows = struct_rows(_Finger, len(points))
    is_thumb = [int(name == "thumb") for name in hand.fingers]
    rows["weights"] = _BONE_WEIGHTS[is_thumb]
    rows["cost_of_spreading"] = _COSTS_OF_SPREADING[is_thumb]
    rows["base"] = points[:, 0]
    rows["ends"] = hand.centres[:, 1:]
    rows["tip"] = points[:, 3]
    rows["radii"] = hand.radii
    rows["first_axis"] = hand.axes[:, 0]
    rows["curl_axis"] = hand.axes[:, 1]
    rows["low"] = hand.ranges[..., 0]
    rows["high"] = hand.ranges[..., 1]
    return rows
