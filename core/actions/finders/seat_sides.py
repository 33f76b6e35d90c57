"""Which way to face on a seat that has no back: towards its table, else towards free floor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, front_at, level, stance_to_world, yaw_of
from ...scene.obstacles import Obstacles
from ...schemas import Sockets
from ..fitting.probes import lattice
from ..fitting.tables import Table, table_ahead

_TRIED_ON_A_STOOL = 8
_SQUARE_WITHIN = np.radians(3)
_MOST_TURNS = 3
_LARGEST_TURN = np.radians(40)
_ASKEW_BENCH = np.radians(35)
_BEHIND_THE_BACK = -0.28
_METRES_A_RADIAN = 0.2
_SAME_SIDE = 0.85
_LEG_LEFTS = (-0.2, -0.1, 0.0, 0.1, 0.2)
_LEG_ROOM = 0.72  # ahead of the hips
_STANDING_FROM = 0.5
_HEAD_ROOM = 0.95
_OVER_BEDDING = 0.16
_LOWEST_OBSTACLE = 0.15
_LAP_AND_CHEST = np.array([0.15, 0.5])


class Viewpoint(NamedTuple):
    """Looks at what is around a seat, from any of its sides. Sockets are in the world."""

    obstacles: Obstacles
    floor: float
    size: float

    def from_side(self, side: Sockets) -> float:
        """Move the obstacles into the stance frame under a side, and give its height."""
        seat = side["seat_center"]
        assert seat.front is not None
        self.obstacles.move_to(stance_to_world((*seat.position[:2], self.floor), level(seat.front)))
        return seat.position[2] - self.floor

    def table(self, side: Sockets) -> Table | None:
        height = self.from_side(side)
        return table_ahead(self.obstacles, height, self.size)

    def has_leg_room(self, side: Sockets) -> bool:
        """Whether knees, feet and someone about to sit down all have room in front of it."""
        height = self.from_side(side)
        over = lattice(left=_LEG_LEFTS, up=height + _LAP_AND_CHEST, ahead=0.0)
        if (self.obstacles.cast(over, AHEAD_STANCE, _LEG_ROOM).obstacles >= 0).any():
            return False
        top = height + _LAP_AND_CHEST[-1]
        ahead = lattice(left=_LEG_LEFTS, up=top, ahead=np.linspace(_STANDING_FROM, _LEG_ROOM, 4))
        return not (self.obstacles.cast(ahead, -UP_STANCE, top - _LOWEST_OBSTACLE).obstacles >= 0).any()

    def has_head_room(self, side: Sockets) -> bool:
        height = self.from_side(side)
        origins = lattice(left=(-0.25, 0.0, 0.25), up=height + _OVER_BEDDING, ahead=(-0.1, 0.1))
        return not (
            self.obstacles.cast(origins, UP_STANCE, self.size * _HEAD_ROOM - _OVER_BEDDING).obstacles >= 0
        ).any()


def side_at_table(view: Viewpoint, sides: Sequence[Sockets], pivot_world: Floats | None) -> Sockets | None:
    """The side that faces the nearest table. A stool's sitter may turn any way about `pivot_world`."""
    if pivot_world is None:
        facing = [(side, view.table(side)) for side in sides]
    else:
        yaws = np.arange(_TRIED_ON_A_STOOL) * 2 * np.pi / _TRIED_ON_A_STOOL
        facing = [_squared(view, _turned(sides[0], pivot_world, yaw), pivot_world) for yaw in yaws]
    ranked = [(_remoteness(table), side) for side, table in facing if table and abs(table.turn) < _ASKEW_BENCH]
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def with_side_first(sides: Sequence[Sockets], first: Sockets) -> list[Sockets]:
    """It takes the place of any side that faces much the same way."""
    return [first, *(side for side in sides if _front(side) @ _front(first) < _SAME_SIDE)]


def _remoteness(table: Table) -> float:
    """A top that begins behind the sitter's back is over the seat whichever way they face, and tells least."""
    return (table.edge if table.edge > _BEHIND_THE_BACK else 1.0) + _METRES_A_RADIAN * abs(table.turn)


def _squared(view: Viewpoint, side: Sockets, pivot_world: Floats) -> tuple[Sockets, Table | None]:
    table = view.table(side)
    for _ in range(_MOST_TURNS):
        if table is None or abs(table.turn) < _SQUARE_WITHIN:
            break
        turned = _turned(side, pivot_world, float(np.clip(table.turn, -_LARGEST_TURN, _LARGEST_TURN)))
        if (seen := view.table(turned)) is None:
            break
        side = turned
        table = seen
    return side, table


def _turned(side: Sockets, pivot_world: Floats, angle: float) -> Sockets:
    seat = side["seat_center"]
    front = front_at(yaw_of(_front(side)) + angle)
    ahead = (seat.position - pivot_world) @ _front(side)
    position = vec3((*(pivot_world + ahead * front)[:2], seat.position[2]))
    return {name: replace(one, position=position, front=one.front and vec3(front)) for name, one in side.items()}


def _front(side: Sockets) -> Floats:
    return level(side["seat_center"].front or (0.0, 0.0, 0.0))
