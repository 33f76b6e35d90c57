"""Places that are shaped like the one that an interaction's pose was made at. Its file says what that looked like."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, Frame, transform_points
from ...base.stepwise import Stepwise
from ...body.skeleton import Skeleton
from ...interactions.example import Example
from ...interactions.interaction import Interaction
from ...plan.track import about_up
from ...scene.model import Role, Scene
from ...scene.open_ground import STEP_OVER, is_open_ground
from ...scene.pieces import Piece, find_pieces_stepwise
from ...schemas import ObjectSocket, Proposal, Slot, Sockets
from ..fitting.probes import lattice
from .finder import Finder, noun_in, whole_pieces
from .reliefs import RELIEF_DEPTH, TALL_FROM, Places, Side, front_window, is_small, sides_of, top_window

_LANE_STEP = 0.04
_MOST_LANES = 120
_EDGE_HEIGHTS = (0.66, 1.45)  # times the example's
_MOST_RISE = 0.33
_MOST_FACE_RISE = 0.5
_SHALLOWEST_TOP = 0.62  # times the example's
_ASKED_EDGE_HEIGHTS = (0.12, 1.7)
_UNDER_A_SHELF = 0.12
_MOST_RATIO = 2.2
_LEAST_WIDTH_SHARE = 0.45
_WIDE_FROM = 1.2
_SLACK = 0.03  # added to both lengths of a ratio, so that a thin thing may be several times as thick
_STRETCHES = (0.6, 0.78, 1.0, 1.25)
_COUNTS_WITHIN = 0.2  # metres from a contact
_UNTOUCHED_WEIGHT = 0.04
# A place is alike up to a cost of 1.
_FRONT_MISS = 0.04
_PLAIN_TOP_MISS = 0.022
_SHARE_OF_CONTRAST = 0.75
_COST_A_METRE_ASIDE = 0.5
_COST_OF_PROPORTIONS = 0.3
_COST_OF_DETAIL = 0.25
_LEAST_DETAIL = 0.005
_AS_GOOD_A_SIDE = 0.15
_COST_OF_NO_ROOM = 10.0
_BODY_HEIGHTS = (0.3, 0.55, 0.8)  # an adult's, as is the radius
_BODY_RADIUS = 0.13
_WALL_HEIGHTS = (0.3, 0.7)
_WALL_WITHIN = 0.3
_OVERLAP = 0.003
_PLACES_APART = (0.6, 1.5)
_MOST_SLOTS = 6
_MOST_SIDES_TRIED = 4


class _Match(NamedTuple):
    """`unlikeness` is by shape alone. `cost` also has what makes one side or place likelier than another."""

    side: Side
    socket: Floats
    unlikeness: float
    cost: float


@dataclass(frozen=True, eq=False)
class _Likeness:
    """Compares sides with an example. With `is_asked`, no size rules a side out."""

    example: Example
    is_asked: bool

    def matches(self, side: Side) -> Iterator[_Match]:
        usual = (self.example.shares[0] - 0.5) * side.size[0]
        for places in self._places(side, usual):
            deeper = np.exp(_log_ratio(places.depths, self.example.size[2]))
            is_as_deep = (deeper < _MOST_RATIO) & (deeper > (_SHALLOWEST_TOP if self.example.top else 1 / _MOST_RATIO))
            sockets, depths = (values[is_as_deep | self.is_asked] for values in places)
            if not len(sockets):
                continue
            rises = (sockets[:, 1] - self.example.socket_height) / (_MOST_RISE if self.example.top else _MOST_FACE_RISE)
            misses = self._unlikeness(side, sockets, depths) + rises**2
            is_kept = (misses < 1) | self.is_asked
            if not is_kept.any():
                continue
            costs = misses + self._cost_of_side(side)
            costs += _COST_A_METRE_ASIDE * np.abs(sockets[:, 0] - usual) / max(side.size[0], 1.0)
            yield from (_Match(side, sockets[row], misses[row], costs[row]) for row in np.flatnonzero(is_kept))

    def last_resort(self, side: Side) -> _Match:
        """For a side with no surface where the example had one."""
        height = np.clip(self.example.socket_height, side.bottom, side.bottom + side.size[1])
        return _Match(side, height * UP_STANCE, np.inf, self._cost_of_side(side))

    def _places(self, side: Side, usual: float) -> Iterator[Places]:
        example = self.example
        width, height, _ = side.size
        if not (self.is_asked or self._has_the_size(side)):
            return
        step = max(_LANE_STEP, width / _MOST_LANES)
        count = 0 if self._is_small else int(width / step)
        lefts = usual + step * np.arange(-count, count + 1)
        lefts = lefts[np.abs(lefts) <= width / 2]
        made = example.socket_height
        if example.top:
            lowest, highest = np.clip(made * np.array(_EDGE_HEIGHTS), made - _MOST_RISE, made + _MOST_RISE)
            lowest, highest = _ASKED_EDGE_HEIGHTS if self.is_asked else (lowest, highest)
            if side.bottom < highest and side.bottom + height > lowest:
                yield side.edges(lefts, lowest, highest)
                if side.bottom + height > made + _UNDER_A_SHELF:
                    yield side.edges(lefts, lowest, made + _UNDER_A_SHELF)
            return
        up = made if max(height, example.size[1]) > TALL_FROM else side.bottom + example.shares[1] * height
        if self.is_asked or abs(up - made) < _MOST_FACE_RISE:
            yield side.faces(lefts, up)

    def _has_the_size(self, side: Side) -> bool:
        """A run of cupboards may be as long as it likes, and a top may have anything under it."""
        width, height, _ = self.example.size
        if self._is_small and side.size[0] > _MOST_RATIO * width + _SLACK:
            return False
        is_as_high = abs(_log_ratio(side.size[1], height)) < np.log(_MOST_RATIO)
        return bool(side.size[0] > _LEAST_WIDTH_SHARE * min(width, _WIDE_FROM) and (is_as_high or self.example.top))

    def _unlikeness(self, side: Side, sockets: Floats, depths: Floats) -> Floats:
        """At the stretch of the windows that suits each socket best."""
        example = self.example
        size = np.array(example.size)
        taller = sockets[:, 1] / example.socket_height if example.top else np.minimum(side.size[1] / size[1], 1.0)
        deeper = (np.minimum(depths / size[2], _STRETCHES[-1]), np.minimum(depths / size[2], 1.0) * _STRETCHES[1])
        misses = []
        for wider in (1.0,) if self._is_small else _STRETCHES:
            windows = np.tile(self._front_window * (wider, 1.0, 1.0), (len(sockets), 1, 1, 1))
            scaled = (self._front_window[..., 1] < 0) | (not example.top)
            windows[:, scaled, 1] *= 1.0 if self._is_small else np.reshape(taller, (-1, 1))
            relief = side.front_relief(sockets, windows, self._is_small)
            front = _miss(relief - example.front, self._front_weights) / _FRONT_MISS
            if not example.top:
                misses.append(front)
                continue
            for ratios in deeper:
                scales = np.c_[np.full((len(sockets), 2), wider), ratios]
                relief = side.top_relief(sockets, top_window(size) * scales[:, None, None])
                misses.append(np.hypot(front, _miss(relief - example.top, self._top_weights) / self._top_miss))
        return np.asarray(np.min(misses, axis=0))

    def _cost_of_side(self, side: Side) -> float:
        width, _, depth = self.example.size
        proportions = abs(_log_ratio(side.size[0], width) - _log_ratio(side.size[2], depth))
        # A front may have more on it than the example's had, but should not be barer.
        barer = np.log((self.example.detail + _LEAST_DETAIL) / (side.detail + _LEAST_DETAIL))
        return float(_COST_OF_PROPORTIONS * proportions + _COST_OF_DETAIL * max(barer, 0.0))

    @property
    def _is_small(self) -> bool:
        return is_small(np.array(self.example.size))

    @cached_property
    def _front_window(self) -> Floats:
        return front_window(np.array(self.example.size), self.example.socket_height, bool(self.example.top))

    @cached_property
    def _front_weights(self) -> Floats:
        """What is under a top hardly counts, unless something touched it there."""
        window = self._front_window
        weights = self._weights(window + np.multiply.outer(self.example.front, AHEAD_STANCE))
        is_touched = any(up < -_SLACK and ahead < RELIEF_DEPTH for _, up, ahead in self.example.work)
        if self.example.top and not is_touched:
            weights[window[..., 1] < 0] *= _UNTOUCHED_WEIGHT
        return weights

    @cached_property
    def _top_weights(self) -> Floats:
        return self._weights(top_window(np.array(self.example.size)) - np.multiply.outer(self.example.top, UP_STANCE))

    @cached_property
    def _top_miss(self) -> float:
        """Bowls differ more among themselves than level tops do, but a level top must not pass for one."""
        return max(_SHARE_OF_CONTRAST * float(_miss(np.array(self.example.top), self._top_weights)), _PLAIN_TOP_MISS)

    def _weights(self, points: Floats) -> Floats:
        distances = np.linalg.norm(points[:, :, None] - np.array(self.example.work), axis=3).min(axis=2)
        return np.asarray(1 / (1 + (distances / _COUNTS_WITHIN) ** 2))


def _miss(differences: Floats, weights: Floats) -> Floats:
    return np.asarray((np.abs(differences) * weights).sum(axis=(-2, -1)) / weights.sum())


def _log_ratio(length: Floats | float, usual: float) -> Floats:
    return np.asarray(np.log((length + _SLACK) / (usual + _SLACK)))


def _pieces(scene: Scene, names: Collection[str] | None) -> Stepwise[list[Piece]]:
    if names is None:
        pieces = yield from find_pieces_stepwise(scene)
        return [piece for piece in pieces if piece.owner.role is not Role.STAND_IN]
    return (yield from whole_pieces(scene, names))


def _propose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Stepwise[Proposal]:
    """On the side that is most like the example's, or on one as good, wherever there is room."""
    assert interaction.example is not None
    likeness = _Likeness(interaction.example, is_asked=False)
    matches: list[_Match] = []
    for side in sides_of(scene, piece):
        yield piece.being_looked_at
        matches += likeness.matches(side)
    matches.sort(key=_cost)
    if not matches:
        return Proposal((), f"it is not shaped like {interaction.looks_for or 'what the pose was made at'}")
    best = {one.side: one for one in reversed(matches)}
    facing = {side: one.cost for side, one in best.items() if side.is_wall or not _is_at_a_wall(one)}
    sides = {side for side, cost in facing.items() if side.is_wall or cost < min(facing.values()) + _AS_GOOD_A_SIDE}
    apart = np.clip(interaction.example.size[0], *_PLACES_APART)
    kept: list[_Match] = []
    for match in (one for one in matches if one.side in sides):
        if len(kept) == _MOST_SLOTS:
            break
        yield piece.being_looked_at
        is_open = not kept or match.side is kept[0].side or match.side.is_wall
        is_apart = all(np.linalg.norm(_world(match) - _world(other)) > apart for other in kept)
        if is_open and is_apart and _has_room(match, skeleton, interaction):
            kept.append(match)
    slots = (_slot([match], interaction, f"slot{number}") for number, match in enumerate(kept))
    return Proposal(tuple(slots), None if kept else "there is no room for a person at it")


def _propose_when_asked(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Stepwise[Proposal]:
    """If nothing is alike, one slot has the nearest place of each side to try."""
    assert interaction.example is not None
    alike = yield from _propose(scene, piece, skeleton, interaction)
    if alike.slots:
        return alike
    likeness = _Likeness(interaction.example, is_asked=True)
    sides = list(sides_of(scene, piece))
    best = []
    for side in sides:
        yield piece.being_looked_at
        if matches := list(likeness.matches(side)):
            best.append(min(matches, key=_cost))
    best = best or [likeness.last_resort(side) for side in sides]
    best.sort(key=lambda match: match.cost + _COST_OF_NO_ROOM * (not _has_room(match, skeleton, interaction)))
    return Proposal((_slot(best[:_MOST_SIDES_TRIED], interaction, "slot0"),), None) if best else alike


def _cost(match: _Match) -> float:
    return round(match.cost, 4)


def _world(match: _Match) -> Floats:
    return transform_points(match.side.side_to_world, match.socket)


def _is_at_a_wall(match: _Match) -> bool:
    """Such a side is the back, however like the example's front it is."""
    others = match.side.others
    origins = lattice(left=match.socket[0], up=_WALL_HEIGHTS, ahead=_OVERLAP).reshape(-1, 3)
    hits = others.cast(origins, -AHEAD_STANCE, _WALL_WITHIN)
    tops = [others.objects[one].bounds_world[1, 2] for one in hits.obstacles if one >= 0]
    return max(tops, default=-np.inf) - match.side.piece.floor > TALL_FROM


def _has_room(match: _Match, skeleton: Skeleton, interaction: Interaction) -> bool:
    """Whether there is floor where the hips will be, and no other thing."""
    assert interaction.anchor is not None and interaction.example is not None
    side = match.side
    hips = skeleton.size * np.array(interaction.key_phase.styles[0].references[0].hips)
    turn = np.radians(interaction.example.turn) + np.pi * interaction.anchor.faces_away
    spot = (match.socket + about_up(turn) @ hips) * (1, 0, 1)
    spot[2] = min(spot[2], match.socket[2] - 2 * _BODY_RADIUS)
    column = spot + np.outer(_BODY_HEIGHTS, skeleton.size * UP_STANCE)
    is_blocked = (side.everything.nearest(column, _BODY_RADIUS * skeleton.size).obstacles >= 0).any()
    # A wall between the socket and the hips would leave room on its far side.
    outwards = side.others.cast(
        column * (1, 1, 0) + match.socket * AHEAD_STANCE, -AHEAD_STANCE, match.socket[2] - spot[2]
    )
    ground = side.everything.cast(column[:1], -UP_STANCE, column[0, 1] + STEP_OVER)
    has_floor = ground.obstacles[0] >= 0 or is_open_ground(side.scene, side.piece.floor)
    return bool(has_floor and (outwards.obstacles < 0).all() and not is_blocked)


def socket_on(side: Side, point: Floats, faces_away: bool) -> ObjectSocket:
    """In the world."""
    front = side.side_to_world[:3, 2] * (-1 if faces_away else 1)
    return ObjectSocket(vec3(transform_points(side.side_to_world, point)), vec3(front), frame=Frame.WORLD)


def _slot(matches: list[_Match], interaction: Interaction, name: str) -> Slot:
    anchor = interaction.anchor
    assert anchor is not None
    owner = matches[0].side.piece.owner
    sides: list[Sockets] = [
        {anchor.name: socket_on(match.side, match.socket, anchor.faces_away).to_object(owner.object_to_world)}
        for match in matches
    ]
    return Slot(
        action=interaction.name,
        object=owner.name,
        name=name,
        sockets=sides[0],
        alternatives=tuple(sides[1:]),
        tags=noun_in(owner.label, interaction.nouns),
        confidence=round(float(np.interp(matches[0].unlikeness, (0.0, 1.0, 3.0), (0.95, 0.5, 0.1))), 2),
        source="geometry",
    )


FINDER = Finder(pieces=_pieces, propose=_propose, propose_when_asked=_propose_when_asked)
