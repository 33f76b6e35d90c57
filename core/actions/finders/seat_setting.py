"""Judges a piece's seats by what is around them. Nothing here is cached, since it changes from room to room."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import level, stance_to_world, transform_points
from ...base.stepwise import Stepwise
from ...scene.footprints import Footprint
from ...scene.model import Role, Scene
from ...scene.pieces import Piece, pieces_within
from ...scene.surroundings import Surroundings
from ...scene.touching import TOUCH, gap_between
from ...schemas import Proposal, Slot, Sockets
from .fallen import has_a_chairs_size
from .found_seats import FoundSeat, NotASeatError
from .seat_doubts import is_building
from .seat_loads import is_named_soft, load_on_seat, load_on_top
from .seat_sides import Viewpoint, side_at_table, with_side_first
from .seat_supports import how_it_hangs, is_a_step, stands_at_a_wall
from .seats import findings_of, is_named_as_a_seat

_REACH = 1.2
_LOAD_REACH = 0.35
_LONGEST_STOOL = 0.62
_STOOL_RATIO = 1.4
_NARROWEST_STAIR = 0.48
_ARM_RISES = 0.05
_MOST_SEATS_ON_FURNITURE = 8
_SHORTEST_BENCH = 0.9
_HANGS_FROM = 0.25
_BESIDE_A_BED = 0.35
_BESIDE_A_SOFA = 0.5  # from its seat, past its arm
_SMALLEST_ARMCHAIR = 0.52
_TABLE_AHEADS = np.linspace(0.5, 1.7, 7)
_TABLE_ASIDE = 0.25
_WIDEST_FOOTSTOOL = 0.7
_SAME_STOREY = 0.5
_SPARE_SPOTS_ON_A_BED = 1
_SPOTS_APART = 0.3


def seats_in_setting(scene: Scene, piece: Piece, body_size: float, is_asked: bool) -> Stepwise[Proposal]:
    """A doubtful seat is offered only if it is asked for or named as one, and the piece has no better."""
    found, refusal = findings_of(piece, body_size)
    if (found or has_a_chairs_size(piece)) and (hanging := how_it_hangs(scene, piece)):
        return Proposal((), hanging)
    sure: list[Slot] = []
    doubtful: list[Slot] = []
    reasons: list[str] = []
    for seat in found:
        yield piece.being_looked_at
        setting = _Setting(scene, piece, seat, body_size)
        is_wanted = is_asked or (is_named_as_a_seat(piece) and len(found) <= _MOST_SEATS_ON_FURNITURE)
        try:
            doubt = seat.doubt or setting.doubt()
            if doubt is None or is_wanted:
                (doubtful if doubt else sure).append(setting.slot())
            else:
                reasons.append(doubt)
        except NotASeatError as error:
            reasons.append(str(error))
    slots = tuple(replace(slot, name=f"slot{number}") for number, slot in enumerate(sure or doubtful))
    return Proposal(slots, None if slots else refusal or reasons[0])


@dataclass(frozen=True, eq=False)
class _Setting:
    """One seat where it stands."""

    scene: Scene
    piece: Piece
    seat: FoundSeat
    body_size: float

    def slot(self) -> Slot:
        """With its sides in order, or `NotASeatError` if nobody could use it as it stands."""
        if self.seat.noun == "bed":
            return self._with_sides(self._free_spots_on_a_bed())
        if load := self._load(self._sides[0]):
            raise NotASeatError(f"{load} is on it")
        if self.seat.noun == "toilet" or self.seat.top.is_backed:
            return self.seat.slot
        sides = sorted(self._sides, key=lambda side: not self._view.has_leg_room(side))
        return self._with_sides(with_side_first(sides, self._at_table) if self._at_table else sides)

    def doubt(self) -> str | None:
        """Why it is probably something else than a seat."""
        top = self.seat.top
        if self.seat.noun in ("bed", "toilet"):
            return None
        if top.is_hard and top.length >= _NARROWEST_STAIR and is_a_step(self._view, self._sides[0]):
            return "it is one step of several"
        if top.is_backed:
            return None
        if arm := self._arm_doubt():
            return arm
        if not top.is_hard:
            is_large = top.width > _WIDEST_FOOTSTOOL and not self._at_table
            return self._low_table_doubt() if is_large else None
        is_bench_at_table = top.length >= _SHORTEST_BENCH and not top.is_case and self._at_table
        if not is_bench_at_table and (load := load_on_top(self.scene, self._top_world, self._corners_world[0, 2])):
            return f"it has no backrest, and {load} stands on it"
        if top.is_case and stands_at_a_wall(self._view, self._corners_world):
            return "it is a low cabinet or a ledge against a wall"
        if top.is_case and not self._view.has_head_room(self._sides[0]):
            return "it is a box or a set of drawers under something"
        if self._at_table and not top.is_case:
            return None
        if self.piece.bounds_world[0, 2] > self.piece.floor + _HANGS_FROM:
            return "it is a shelf or a sill, with no legs under it"
        return self._side_table_doubt() or self._low_table_doubt()

    @cached_property
    def _sides(self) -> list[Sockets]:
        to_world = self.piece.owner.object_to_world
        sides = (self.seat.slot.sockets, *self.seat.slot.alternatives)
        return [{name: socket.to_world(to_world) for name, socket in side.items()} for side in sides]

    @cached_property
    def _corners_world(self) -> Floats:
        return _corners_world(self.piece, self.seat)

    @cached_property
    def _top_world(self) -> Footprint:
        return Footprint(self._corners_world[:, :2])

    @cached_property
    def _view(self) -> Viewpoint:
        return self._view_of(Surroundings(self.scene))

    def _view_of(self, surroundings: Surroundings) -> Viewpoint:
        spots_world = np.array([(*side["seat_center"].position[:2], self.piece.floor) for side in self._sides])
        return Viewpoint(surroundings.around(np.eye(4), _REACH, spots_world), self.piece.floor, self.body_size)

    @cached_property
    def _neighbours(self) -> list[tuple[Piece, FoundSeat]]:
        """The beds, sofas and armchairs nearby."""
        low = self._corners_world.min(axis=0) - _TABLE_AHEADS[-1]
        high = self._corners_world.max(axis=0) + _TABLE_AHEADS[-1]
        return [
            (piece, seat)
            for piece in pieces_within(self.scene, low, high)
            if piece.owner.role is not Role.STRUCTURE and abs(piece.floor - self.piece.floor) < _SAME_STOREY
            for seat in findings_of(piece, self.body_size).seats
            if seat.doubt is None and (seat.noun == "bed" or _is_roomy(seat))
        ]

    @cached_property
    def _at_table(self) -> Sockets | None:
        """An arm of a sofa or a high bed may be as high and level as a table."""
        lounging = [piece for piece, _ in self._neighbours if not is_building(piece)]
        parts = [part for piece in lounging if piece is not self.piece for part in piece.members]
        view = self._view_of(Surroundings(self.scene).without_parts(parts))
        is_stool = self.seat.top.length <= _LONGEST_STOOL and self.seat.top.length < _STOOL_RATIO * self.seat.top.width
        return side_at_table(view, self._sides, self._corners_world.mean(axis=0) if is_stool else None)

    def _with_sides(self, sides_world: list[Sockets]) -> Slot:
        to_world = self.piece.owner.object_to_world
        first, *others = ({name: one.to_object(to_world) for name, one in side.items()} for side in sides_world)
        return replace(self.seat.slot, sockets=first, alternatives=tuple(others))

    def _load(self, side: Sockets) -> str | None:
        seat = side["seat_center"]
        frame = stance_to_world((*seat.position[:2], self.piece.floor), level(seat.front or (0.0, 0.0, 0.0)))
        near = self.scene.solids_within(np.subtract(seat.position, _LOAD_REACH), np.add(seat.position, _LOAD_REACH))
        load = load_on_seat(near, frame, seat.position[2] - self.piece.floor)
        return None if load is None or is_named_soft(load) else load.name

    def _free_spots_on_a_bed(self) -> list[Sockets]:
        spots: list[Sockets] = []
        for side in self._sides:
            position = np.array(side["seat_center"].position)
            is_new = all(np.linalg.norm(position - spot["seat_center"].position) > _SPOTS_APART for spot in spots)
            if is_new and self._view.has_leg_room(side) and self._view.has_head_room(side) and not self._load(side):
                spots.append(side)
            if len(spots) > _SPARE_SPOTS_ON_A_BED:
                break
        if not spots:
            raise NotASeatError("it is a bed with no free edge that has room for legs and head")
        return spots

    def _arm_doubt(self) -> str | None:
        """A sofa's arm may be an object that stands by itself."""
        for piece, seat in self._neighbours:
            rise = self._corners_world[0, 2] - _corners_world(piece, seat)[0, 2]
            if piece is not self.piece and seat.noun != "bed" and rise > _ARM_RISES and _touch(piece, self.piece):
                return f"it is an arm of {piece.owner.name}"
        return None

    def _side_table_doubt(self) -> str | None:
        if self.seat.top.length >= _SHORTEST_BENCH:
            return None
        for piece, seat in self._neighbours:
            gap = Footprint(_corners_world(piece, seat)[:, :2]).outside(self._corners_world[:, :2]).min()
            if gap < (_BESIDE_A_BED if seat.noun == "bed" else _BESIDE_A_SOFA):
                return f"it is a side table by {piece.owner.name}"
        return None

    def _low_table_doubt(self) -> str | None:
        for piece, seat in self._neighbours:
            hips = seat.slot.sockets["seat_center"].to_world(piece.owner.object_to_world)
            ahead_world = np.array(hips.position) + _TABLE_AHEADS[:, None] * np.array(hips.front)
            if seat.noun != "bed" and self._top_world.outside(ahead_world[:, :2]).min() < _TABLE_ASIDE:
                return f"it is a low table in front of {'a sofa' if piece is self.piece else piece.owner.name}"
        return None


def _corners_world(piece: Piece, seat: FoundSeat) -> Floats:
    return transform_points(piece.owner.object_to_world, seat.top.corners_object)


def _touch(first: Piece, second: Piece) -> bool:
    """A fused room touches everything in it, which says nothing."""
    if is_building(first):
        return False
    return any(gap_between(a, b) < TOUCH for a in first.members for b in second.members)


def _is_roomy(seat: FoundSeat) -> bool:
    return seat.noun != "toilet" and seat.top.is_backed and seat.top.length >= _SMALLEST_ARMCHAIR
