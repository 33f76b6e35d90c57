"""Careful steps through gaps that are too narrow to walk: a search over spots of the floor and headings."""

from functools import cache, cached_property

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.curves import smoothed
from ...plan.track import shorter_way
from ...scene.rasters import labelled
from ...scene.routes import CLEARANCE
from ...scene.spreading import spread_through
from .elbowroom import CELL, CELLS_A_NODE, Elbowroom
from .stations import along

MAY_BRUSH = 0.018
"""How far the maps may reach into the body. The check of every frame has the last word."""
_NODE = CELL * CELLS_A_NODE
_HEADINGS = 12
_TURN = 2 * np.pi / _HEADINGS
_STEPS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
_AT_EASE_FROM = 0.05
_TOLL_FOR_BRUSHING = 4.0
_TOLLS_BY_DIRECTION = (1.0, 1.35, 2.4)  # ahead, sideways and backwards
_METRES_A_RADIAN = 0.25
_ROOM_TO_TURN = CLEARANCE + 0.025
_SMALLEST_CLEARING = 20  # nodes
_LONGEST = 9.0  # in metres of cost
_SPACING = 0.025
_SMOOTHINGS = (4.0, 2.5, 1.2)  # stations
_SMOOTHING_MAY_COST = 0.008


class Edging:
    """The stations that a body fits in, and the moves between them."""

    def __init__(self, room: Elbowroom, side: float = 0.0) -> None:
        """With a `side`, 1 for the left and -1 for the right, the steps keep to that side of the seat."""
        self.room = room
        margins = room.node_margins(_TURN * np.arange(_HEADINGS))
        self._shape = margins.shape
        self._middle = margins.shape[1] // 2
        self.spots = _NODE * (np.indices(margins.shape[1:]).transpose(1, 2, 0) - self._middle)
        """Each node's place (X, Y, 2)."""
        tolls = 1 + _TOLL_FOR_BRUSHING * (np.maximum(_AT_EASE_FROM - margins, 0) / (_AT_EASE_FROM + MAY_BRUSH)) ** 2
        self._tolls = np.where((margins > -MAY_BRUSH) & (side * self.spots[..., 1] > -3 * _NODE), tolls, np.inf)

    @property
    def clearances(self) -> Floats:
        """From each node (X, Y) to anything that a walker would hit."""
        return self.room.floor.clearance[::CELLS_A_NODE, ::CELLS_A_NODE]

    @cached_property
    def clearings(self) -> Ints:
        """A number (X, Y) for each stretch of floor with room to walk and turn, and zero elsewhere."""
        labels, _ = labelled(self.clearances >= _ROOM_TO_TURN)
        return np.where(np.bincount(labels.ravel())[labels] >= _SMALLEST_CLEARING, labels, 0)

    def from_spots(self, is_start: Bools) -> "Paths":
        """From any of some nodes (X, Y), at any heading."""
        return Paths(self, np.flatnonzero(is_start & np.isfinite(self._tolls)))

    def from_station(self, station: Floats) -> "Paths":
        nodes = self.nodes_around(station[None])[0]
        fitting = nodes[np.isfinite(self._tolls.ravel()[nodes])]
        return Paths(self, fitting[:1], station)

    def nodes_around(self, stations: Floats) -> Ints:
        """For stations (N, 3), the four nodes (N, 4) around each at its nearest heading, the nearest first."""
        exact = stations[:, None, :2] / _NODE + self._middle
        cells = np.clip(np.floor(exact) + _CORNERS, 0, self._shape[1] - 1).astype(int)
        headings = np.round(stations[:, 2:] / _TURN).astype(int) % _HEADINGS
        nodes = np.ravel_multi_index((headings, cells[..., 0], cells[..., 1]), self._shape)
        return np.take_along_axis(nodes, np.linalg.norm(cells - exact, axis=2).argsort(axis=1, kind="stable"), axis=1)

    def stations_of(self, nodes: Ints) -> Floats:
        headings, rows, columns = np.unravel_index(nodes, self._shape)
        return np.c_[self.spots[rows, columns], np.unwrap(_TURN * headings)]

    def clearing_at(self, station: Floats) -> int:
        _, row, column = np.unravel_index(self.nodes_around(station[None])[0, 0], self._shape)
        return int(self.clearings[row, column])

    def spread_from(self, nodes: Ints) -> tuple[Floats, Ints]:
        """Each node's cost, and the node before it."""
        costs, parents = spread_through(self._tolls, *_moves_and_lengths(), nodes, _LONGEST)
        return costs.ravel(), parents


@cache
def _moves_and_lengths() -> tuple[Ints, Floats]:
    """A step to any of a node's eight neighbours or a turn either way, and what each counts for at each heading."""
    ahead, left = _STEPS.T
    off_heading = np.abs(shorter_way(np.arctan2(left, ahead) - _TURN * np.arange(_HEADINGS)[:, None]))
    steps = _NODE * np.hypot(ahead, left) * np.interp(off_heading, (0, np.pi / 2, np.pi), _TOLLS_BY_DIRECTION)
    moves = np.r_[np.insert(_STEPS, 0, 0, axis=1), [(1, 0, 0), (-1, 0, 0)]]
    return moves, np.c_[steps, np.full((_HEADINGS, 2), _METRES_A_RADIAN * _TURN)]


class Paths:
    """The cheapest careful steps from some nodes to everywhere."""

    def __init__(self, edging: Edging, sources: Ints, start: Floats | None = None) -> None:
        self._edging = edging
        self._start = start
        self._costs, self._parents = edging.spread_from(sources)

    def costs(self, stations: Floats) -> Floats:
        """In about metres, to stations (N, 3). It is infinite where the body does not fit, or cannot get to."""
        fits = self._edging.room.margins(stations) > -MAY_BRUSH
        return np.where(fits, self._costs[self._edging.nodes_around(stations)].min(axis=1), np.inf)

    def to(self, station: Floats) -> Floats:
        """Evenly spaced stations (N, 3), which end on one whose cost is finite."""
        around = self._edging.nodes_around(station[None])[0]
        nodes = [around[self._costs[around].argmin()]]
        while self._parents[nodes[-1]] >= 0:
            nodes.append(self._parents[nodes[-1]])
        path = self._edging.stations_of(np.array(nodes[::-1]))
        path[:, 2] -= 2 * np.pi * np.round((path[-1, 2] - station[2]) / (2 * np.pi))
        if self._start is not None:
            first = np.r_[self._start[:2], path[0, 2] + shorter_way(self._start[2] - path[0, 2])]
            path = np.r_[[first], path[1:]]
        return self._smooth(evenly(np.r_[path, [station]]))

    def _smooth(self, path: Floats) -> Floats:
        """The smoothest version that is about as clear as the path itself."""
        room = self._edging.room
        least = min(room.margins(path).min(), _AT_EASE_FROM / 2) - _SMOOTHING_MAY_COST
        tries = (smoothed(path, width) for width in _SMOOTHINGS)
        return next((smooth for smooth in tries if room.margins(smooth).min() >= least), path)


def length_of(stations: Floats) -> float:
    """A turn counts as the metres that the feet go round."""
    return float(_walked(stations)[-1])


def evenly(stations: Floats) -> Floats:
    walked = _walked(stations)
    marks = np.linspace(0, walked[-1], max(round(walked[-1] / _SPACING), 1) + 1)
    return along(stations, np.interp(marks, walked, np.arange(len(stations))))


def _walked(stations: Floats) -> Floats:
    return np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(stations, axis=0) * (1, 1, _METRES_A_RADIAN), axis=1))]
