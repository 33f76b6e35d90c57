"""Where a hand goes on a thing, so that its fingers can close on it.

A grasp's sockets and the thing's shape give a kind of grip, and the kind gives a first guess. Places around that are
then tried: each comes in until the relaxed hand touches, since that is the hand that Kimodo is given, and is judged
by how well its fingers close.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import (
    AHEAD_STANCE,
    UP_STANCE,
    inverted,
    rigid_matrices,
    transform_directions,
    transform_points,
    transform_rows,
)
from ...base.rotations import from_yaw_pitch_roll
from ...base.stepwise import Stepwise
from ...body.hands import Hand
from ...body.skeleton import Skeleton
from ...interactions.sides import SIDES, sign_of
from ...scene.obstacles import Obstacles
from ...scene.samples import surface_points_world
from ...scene.surroundings import Surroundings
from ...schemas import Sockets
from ...solver.closing import FELT_WITHIN, Closing, NearSurfaces, floor_balls
from ...solver.holding import hold_of
from ..finders.loops import Loop, loop_of
from ..situation import Situation
from .grips import PalmPlace, palm_places, sockets_of

FLAT_UNDER = 0.06
"""An adult's metres. A lower thing leaves no room for a palm on its side."""
_REACH = 0.45
_STAYS_ON_ITS_FACE = 0.04  # a search brings the hand to the surface from a socket that is this far off it
_TRIES = (112, 56, 40, 24)
_TRIES_A_STEP = 56
_NARROWING = 0.5
_ROUNDS = 3
_COMES_FROM = 0.07
_LONGEST_STEP = 0.014
_STEPS_IN = 9
_HAS_ARRIVED = 1e-5
_MAY_PRESS = 0.001
_TOUCHES_WITHIN = 0.004
_LEAST_FACING = 0.25
_SPHERES_A_BONE = 2
_FINER_BY = 0.7  # a relaxed finger may press in, as long as its bone stays out
_FINGERS_FROM = 0.45  # of the hand's length
_FOREARM = (0.2, 0.4)  # hand lengths behind the wrist
_FINGER_WEIGHTS = np.array([1.3, 1.0, 1.0, 0.7, 0.35])
# Costs are a closing's: millimetres of a fingertip's gap.
_COST_A_METRE_INSIDE = 20000.0
_COST_A_METRE_FROM_THE_HOLE = 1500.0
_COSTS_A_RADIAN_UNHOOKED = np.array([60.0, 40.0, 15.0, 10.0])  # from the index to the little finger
_COST_OF_NO_SQUEEZE = 50.0
_COST_OF_A_TUCKED_THUMB = 60.0
_COST_OF_NOT_TOUCHING = 12.0
_COST_OF_THE_TOP = 20.0
_COST_A_METRE_OVER_THE_RIM = 4000.0
_COST_OF_STRAYING = 2.0
_COST_A_METRE_SHORT = 3000.0


class GripKind(StrEnum):
    HANDLE = "handle"
    WRAP = "wrap"
    PINCH = "pinch"
    PALMS = "palms"


class _Guess(NamedTuple):
    """Degrees that the fingers point in and down and that the palm rolls from facing down, with their spreads.

    The place lies `along` the hand's length, give or take `shift` along and across. `palm` is the cost of a metre
    between the palm and the thing.
    """

    angles: tuple[float, float, float]
    spreads: tuple[float, float, float]
    along: float
    shift: tuple[float, float]
    palm: float
    press: float = 0.0
    """Metres that the relaxed hand's spheres may be in the thing. Those of the thumb and fingertips are too thick."""
    is_round_the_side: bool = False
    """No finger should lie on top of the thing, or dip into it."""


_PALM = _Guess(angles=(-4, 34, 96), spreads=(10, 7, 10), along=0.55, shift=(0.1, 0.1), palm=1200.0)
_WRAP = _Guess(
    angles=(-14, 12, 92),
    spreads=(14, 7, 8),
    along=0.48,
    shift=(0.07, 0.04),
    palm=250.0,
    press=0.003,
    is_round_the_side=True,
)
_HANDLE = _Guess(angles=(0, 18, 90), spreads=(20, 7, 8), along=0.64, shift=(0.06, 0.06), palm=1200.0, press=0.002)
_FROM_ABOVE = _Guess(angles=(12, 24, 22), spreads=(20, 9, 10), along=0.72, shift=(0.08, 0.07), palm=100.0)
_AT_AN_EDGE = _Guess(angles=(0, 26, 38), spreads=(14, 9, 13), along=0.68, shift=(0.1, 0.1), palm=100.0)
_UPRIGHT_BAR = _Guess(angles=(22, 12, 88), spreads=(12, 7, 8), along=0.7, shift=(0.07, 0.04), palm=500.0, press=0.002)
_LEVEL_BAR = _Guess(angles=(6, 14, 6), spreads=(8, 10, 6), along=0.68, shift=(0.08, 0.04), palm=500.0, press=0.002)
_KNOB = _Guess(angles=(10, 6, 40), spreads=(10, 9, 14), along=0.78, shift=(0.08, 0.06), palm=100.0)
_PANEL = _Guess(angles=(20, -12, 45), spreads=(0, 0, 0), along=0.95, shift=(0, 0), palm=0.0)
_UPRIGHT_FROM = 0.7  # a cosine
_ROOM_FOR_FINGERS = 0.012
_STEEPER_WHEN_LOW = ((0.1, 0.8, 1.1, 1.5), (16.0, 0.0, -18.0, -45.0))  # degrees, by an adult's metres over the floor
_HANDLE_ASIDE = 45.0  # degrees from the way that the fingers point, to the way from the bar to the thing
_TURNS_TO_A_HANDLE = (-15.0, 35.0)


def kind_of(situation: Situation, thing: str, grasp_world: Sockets) -> tuple[GripKind, Loop | None]:
    """Two side sockets are palms, or a pinch at both edges. One is a wrap or a handle, and none a pinch from above."""
    sides = [grasp_world[name].position for side in SIDES if (name := f"{side}_grasp_side") in grasp_world]
    size = situation.skeleton.size
    if len(sides) == 1:
        loop = loop_of(situation.surroundings, thing)
        return (GripKind.HANDLE, loop) if loop is not None and loop.has(sides[0]) else (GripKind.WRAP, None)
    is_flat = np.ptp(surface_points_world(situation.scene, thing)[:, 2]) < FLAT_UNDER * size
    return GripKind.PALMS if sides and not is_flat else GripKind.PINCH, None


def gripped(
    situation: Situation,
    thing: str,
    grasp_world: Sockets,
    stance_to_world: Floats,
    free_hand: str,
    name: str,
) -> Stepwise[tuple[GripKind, Sockets]]:
    """The kind of grip, and the grasp with sockets for each hand, which `palm_places` then goes by.

    The stance frame is on the floor. `free_hand` takes a grasp that has no side socket. A hand without fingers has
    nothing to fit, and gets no socket. `name` tells the sides of a slot apart during a drag.
    """
    places = palm_places(grasp_world, stance_to_world)
    if places.keys() == {"right_hand"} and places["right_hand"].is_from_above:
        places = {free_hand: places["right_hand"]}
    kept = situation.workspace.check
    kind, loop = kept(("grip", thing, name, tuple(places)), lambda: kind_of(situation, thing, grasp_world))
    sockets = dict(grasp_world)
    for limb, place in places.items():
        if limb in situation.skeleton.hands:
            search = _GripSearch(
                situation.skeleton, limb, situation.surroundings, thing, stance_to_world, place, len(places)
            )
            # A drag fits the hand once, and then takes it along with its socket.
            fitting = situation.workspace.grip((thing, name, limb), partial(search.fitted, kind, loop))
            from_place, first_world = yield from fitting
            off_the_face = (place.point - transform_points(inverted(stance_to_world), first_world)) @ place.palm
            point = place.point - off_the_face * place.palm * (abs(off_the_face) < _STAYS_ON_ITS_FACE)
            effector_to_stance = rigid_matrices(from_place[:3, :3], from_place[:3, 3] + point)
            sockets |= sockets_of(limb, stance_to_world @ effector_to_stance, transform_points(stance_to_world, point))
    return kind, sockets


def on_a_handle(
    situation: Situation,
    thing: str,
    limb: str,
    stance_to_world: Floats,
    point: Floats,
    along: Floats | None,
    stand_off: float,
) -> Stepwise[Floats]:
    """A hand's frame from the handle of a door or a drawer, on the axes of a stance frame that faces the panel.

    A bar runs `along` a direction. With no room behind the handle, or no fingers, the hand only lays its tip there.
    """
    place = PalmPlace(point, palm=AHEAD_STANCE)
    search = _GripSearch(situation.skeleton, limb, situation.surroundings, thing, stance_to_world, place, 1)
    if stand_off < _ROOM_FOR_FINGERS or limb not in situation.skeleton.hands:
        turn = search.turns(search.steeper(_PANEL), np.zeros((1, 3)))[0]
        return rigid_matrices(turn, -_PANEL.along * situation.skeleton.hand_length * turn[:, 2])
    if along is None:
        return (yield from search.best(search.steeper(_KNOB), None))
    guess = _UPRIGHT_BAR if abs(along[1]) > _UPRIGHT_FROM else _LEVEL_BAR
    hole = point + min(stand_off / 2, _ROOM_FOR_FINGERS) * AHEAD_STANCE
    return (yield from search.best(search.steeper(guess), hole))


@dataclass(frozen=True, eq=False)
class _GripSearch:
    skeleton: Skeleton
    limb: str
    surroundings: Surroundings
    thing: str
    stance_to_world: Floats
    place: PalmPlace
    hand_count: int

    @property
    def _hand(self) -> Hand:
        return self.skeleton.hands[self.limb]

    @property
    def _sign(self) -> float:
        return sign_of(self.limb)

    def fitted(self, kind: GripKind, loop: Loop | None) -> Stepwise[tuple[Floats, Floats]]:
        """The `best` frame, and the place in the world that it is from."""
        hole = None if loop is None else transform_points(inverted(self.stance_to_world), loop.hole)
        best = yield from self.best(self._guess(kind, loop), hole)
        return best, transform_points(self.stance_to_world, self.place.point)

    def best(self, guess: _Guess, hole: Floats | None) -> Stepwise[Floats]:
        """The hand's frame, with its fingers along +Z and its back up, from the place, on the stance's axes."""
        point_world = transform_points(self.stance_to_world, self.place.point)
        held = self.surroundings.only(self.thing).obstacles(self.stance_to_world)
        others = self.surroundings.without(self.thing).near(self.stance_to_world, point_world, _REACH)
        random = np.random.default_rng(0)
        best = np.zeros(5)
        for number, count in enumerate(_TRIES):
            strays = best + _NARROWING**number * random.normal(size=(count, len(best)))
            strays[0] = best
            frames = self._frames(guess, strays)
            costs = _COST_OF_STRAYING * (strays**2).sum(axis=1)
            for first in range(0, count, _TRIES_A_STEP):
                yield f"Fitting a hand to {self.thing}"
                some = slice(first, first + _TRIES_A_STEP)
                self._bring_in(frames[some], held, others, guess.press)
                costs[some] += self._costs(frames[some], guess, held, others, hole)
            best = strays[costs.argmin()]
        found = frames[costs.argmin()]
        return rigid_matrices(found[:3, :3], found[:3, 3] - self.place.point)

    def _guess(self, kind: GripKind, loop: Loop | None) -> _Guess:
        pinch = _FROM_ABOVE if self.hand_count == 1 else _AT_AN_EDGE
        guess = {GripKind.HANDLE: _HANDLE, GripKind.WRAP: _WRAP, GripKind.PINCH: pinch, GripKind.PALMS: _PALM}[kind]
        inward, down, roll = guess.angles
        if loop is not None:
            left, _, ahead = transform_directions(inverted(self.stance_to_world), -loop.outward)
            wanted = np.degrees(np.arctan2(-self._sign * left, ahead)) - _HANDLE_ASIDE
            inward = float(np.clip(wanted, *_TURNS_TO_A_HANDLE))
        return self.steeper(guess._replace(angles=(inward, down, roll)))

    def steeper(self, guess: _Guess) -> _Guess:
        """The fingers point further down at a low place, and up at a high one."""
        inward, down, roll = guess.angles
        down += float(np.interp(self.place.point[1] / self.skeleton.size, *_STEEPER_WHEN_LOW))
        return guess._replace(angles=(inward, down, roll))

    def turns(self, guess: _Guess, strays: Floats) -> Floats:
        """(N, 3, 3), for strays (N, 3) of its angles."""
        return from_yaw_pitch_roll(np.radians(guess.angles + strays * guess.spreads) * (-self._sign, 1, -self._sign))

    def _frames(self, guess: _Guess, strays: Floats) -> Floats:
        """Hands (N, 4, 4) that stand off from the place. `strays` (N, 5) are counted in the guess's spreads."""
        length = self._hand.length
        turns = self.turns(guess, strays[:, :3])
        along, across = (length * strays[:, 3:] * guess.shift).T
        back = np.full(len(strays), _COMES_FROM + 0.3 * length)
        offsets = np.c_[self._sign * across, back, along - guess.along * length]
        return rigid_matrices(turns, self.place.point + np.einsum("nab,nb->na", turns, offsets))

    @cached_property
    def _relaxed(self) -> tuple[Floats, Floats, Floats]:
        """Spheres in the wrist's frame: centres, radii, and which are those that the solver has for the fingers.

        A thin wall can slip between the solver's spheres, so each finger's own are added.
        """
        hand = self._hand
        own = self.skeleton.spheres_of(self.limb)
        centres = self.skeleton.spheres.centres[own]
        shares = np.linspace(0, 1, _SPHERES_A_BONE + 1)[1:, None, None]
        fine = hand.centres[:, :-1] + shares[..., None] * np.diff(hand.centres, axis=1)
        fine_radii = _FINER_BY * (hand.radii[:, :-1] + shares * np.diff(hand.radii, axis=1))
        is_coarse = np.r_[centres @ hand.ahead > _FINGERS_FROM * hand.length, np.zeros(fine_radii.size)]
        return (
            np.r_[centres, fine.reshape(-1, 3)],
            np.r_[self.skeleton.spheres.radii[own], fine_radii.ravel()],
            is_coarse,
        )

    def _spheres(self, frames: Floats, press: float) -> tuple[Floats, Floats, Floats]:
        """Of the relaxed hand: centres (N, S, 3), radii, and how far each may be in the thing."""
        centres, radii, is_coarse = self._relaxed
        centres = centres @ self.skeleton.limbs[self.limb].end_to_effector.T
        return transform_rows(frames, centres), radii, press * is_coarse

    def _bring_in(self, frames: Floats, held: Obstacles, others: Obstacles, press: float) -> None:
        """In place: each goes the way that its palm faces, until it touches."""
        palms = -frames[:, :3, 1]
        rows = np.arange(len(frames))
        for _ in range(_STEPS_IN):
            centres, radii, gives = self._spheres(frames[rows], press)
            walls = [(centres[..., 1], -UP_STANCE)]
            for obstacles, give in ((held, gives), (others, 0.0)):
                hits = obstacles.nearest(centres, radii.max() + _LONGEST_STEP)
                walls.append((hits.distances + give, unit(hits.points - centres) * (hits.obstacles >= 0)[..., None]))
            steps = np.full(len(rows), _LONGEST_STEP)
            for distances, toward in walls:
                facing = (toward * palms[rows, None]).sum(axis=2)
                room = (distances - radii) / np.maximum(facing, _LEAST_FACING)
                steps = np.minimum(steps, np.where(facing > _LEAST_FACING, room, np.inf).min(axis=1))
            frames[rows, :3, 3] += np.maximum(steps, -_LONGEST_STEP)[:, None] * palms[rows]
            if not len(rows := rows[np.abs(steps) > _HAS_ARRIVED]):
                return

    def _costs(self, frames: Floats, guess: _Guess, held: Obstacles, others: Obstacles, hole: Floats | None) -> Floats:
        hand = self._hand
        wrists = frames @ rigid_matrices(self.skeleton.limbs[self.limb].end_to_effector, np.zeros(3))
        across = None if self.hand_count == 1 else self.place.palm @ wrists[:, :3, :3]
        hold = hold_of(hand, across, is_on_a_handle=hole is not None)
        closed = Closing(
            hand=hand,
            held=NearSurfaces(held, wrists, draws=1.0),
            still=NearSurfaces(others, wrists),
            balls=floor_balls(wrists, UP_STANCE, 0.0),
            presses=hold.presses,
        ).solve(hold.wishes, stiffness=hold.stiffness, rounds=_ROUNDS, looks_afar=True)
        costs = (closed.costs + _COST_OF_NOT_TOUCHING * (closed.gaps > _TOUCHES_WITHIN)) @ _FINGER_WEIGHTS[hand.numbers]

        if self.hand_count == 1 and hole is None and "thumb" in hand.fingers:
            squeeze = closed.toward[:, 0] + unit(closed.toward[:, 1:4].sum(axis=1))
            costs += _COST_OF_NO_SQUEEZE * np.linalg.norm(squeeze, axis=1)
        if guess.is_round_the_side:
            costs += _COST_OF_A_TUCKED_THUMB * (1 - closed.toward[:, 0] @ hand.ahead) * ("thumb" in hand.fingers)
            costs += _COST_OF_THE_TOP * np.abs(np.einsum("nfa,na->nf", closed.toward, wrists[:, 1, :3])).sum(axis=1)
            heights = wrists[:, 1, None, 3] + np.einsum(
                "nfka,na->nfk", hand.bent(closed.bends)[:, :, 1:], wrists[:, 1, :3]
            ).max(axis=2)
            top = surface_points_world(self.surroundings.scene, self.thing)[:, 2].max() - self.stance_to_world[2, 3]
            costs += _COST_A_METRE_OVER_THE_RIM * np.maximum(heights - top + hand.radii[:, 1], 0.0).sum(axis=1)

        centres, radii, gives = self._spheres(frames, guess.press)
        forearm = frames[:, None, :3, 3] - hand.length * np.array(_FOREARM)[:, None] * frames[:, None, :3, 2]
        centres = np.concatenate([centres, forearm], axis=1)
        radii = np.r_[radii, [radii.max()] * len(_FOREARM)]
        sizes = radii - np.r_[gives, np.zeros(len(_FOREARM))]
        in_things = (held.least_gaps(centres, sizes, 0.0), others.least_gaps(centres, radii, 0.0))
        clear = np.min([(centres[..., 1] - radii).min(axis=1), *(hits.distances for hits in in_things)], axis=0)
        costs += _COST_A_METRE_INSIDE * np.maximum(-clear - _MAY_PRESS, 0.0)
        costs += _COST_A_METRE_SHORT * np.maximum(held.least_gaps(centres, radii, FELT_WITHIN).distances, 0.0)
        palm = frames[:, :3, 3] + 0.35 * hand.length * frames[:, :3, 2]
        costs += guess.palm * held.nearest(palm, hand.length).distances
        if hole is not None:
            straightened = np.maximum(hold.wishes - closed.bends, 0.0)[:, 1:, 2]
            costs += straightened @ _COSTS_A_RADIAN_UNHOOKED
            hooks = hand.bent(closed.bends)[:, [name in ("index", "middle") for name in hand.fingers], 2]
            hooks = transform_rows(wrists, hooks)
            costs += _COST_A_METRE_FROM_THE_HOLE * np.linalg.norm(hooks - hole, axis=2).sum(axis=1)
        return np.asarray(costs)
