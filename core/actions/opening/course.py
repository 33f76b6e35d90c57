"""Where a person stands all through a swing: on one spot, or stepping along with the handle and out of the part's way.

Every spot and heading near the handle is priced at a few values of the joint, and the cheapest way through them wins.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Floats, vec3
from ...base.coordinates import AHEAD_STANCE, inverted, plan_to_world, transform_points
from ...base.stepwise import Stepwise
from ...scene.articulation import is_doorway
from ...scene.height_map import Grid
from ...scene.joints import JointKind
from ...scene.obstacles import NOTHING
from ...scene.rasters import distances_to, labelled, sampled
from ...scene.routes import CELL, CLEARANCE, END_CLEARANCE, FloorMap
from ...solver.reasons import Reason
from ..entries.stations import matrices_of
from .leaf import Leaf, Travel
from .stances import HOPELESS, Reaching, Stances
from .stoops import UPRIGHT

_NODE = 0.07  # an adult's metres
_HEADINGS = 16
_TURN = 2 * np.pi / _HEADINGS
_AROUND_THE_HANDLE = 0.95
_HANDLE_GOES = 0.15  # from one value to the next
_FEWEST_VALUES = 4
_MOST_NODES_A_MOVE = np.array([2, 4, 4])  # in heading, ahead and left
_METRES_A_HEADING = 0.1
_COST_A_METRE_STEPPED = 2.2
_COST_OF_HASTE = 0.7  # for a metre stepped, times the metres stepped to one of the handle
_COST_OF_STEPPING = 0.8
_COST_OF_STEPPING_CROUCHED = 90.0  # for each square metre of crouch
_COST_OF_STOPPING_SHORT = 14.0  # for the whole way
_COST_A_METRE_WALKED = 0.4
_COST_A_METRE_BEHIND = 5.0
_COST_OF_BEING_SHUT_IN = 15.0
_MAP_MARGIN = 0.7
_ROOM_TO_STAND = END_CLEARANCE + 0.02
_STEP_TO_A_WALK = 0.1
_SMALLEST_CLEARING = 0.1  # m²
_OVER_THE_HEAD = 0.1


class Course(NamedTuple):
    """Stations (K, 3) in the leaf's frame, each with its value of the joint (K,), and the posture on the first."""

    stations: Floats
    values: Floats
    posture: int
    cost: float

    @property
    def stands_still(self) -> bool:
        return not np.ptp(self.stations, axis=0).any()


@dataclass(frozen=True, eq=False)
class Courses:
    """Nodes are in a grid (H, X, Y) of headings and spots."""

    reaching: Reaching
    travel: Travel
    _stances: list[Stances] = field(default_factory=list)
    """Of every node, at each value."""
    _ends: dict[int, Floats] = field(default_factory=dict)
    """The cost of letting go on each node, at each value that is far enough."""
    _floor_maps: dict[float, FloorMap] = field(default_factory=dict)

    def best(self) -> Stepwise[list[Course] | Reason]:
        """The best one on the spot and the best one with steps, if there are such. The cheaper is first."""
        doing = f"Finding where to stand at {self._leaf.name}"
        for value in self._values:
            yield doing
            self._stances.append(self._stances_at(value))
        for number in self._far_enough():
            yield doing
            self._ends[number] = self._letting_go(number)
        yield doing
        found = [course for steps in (False, True) if (course := self._cheapest(may_step=steps))]
        if len(found) > 1 and found[1].stands_still:
            del found[1]
        return sorted(found, key=lambda course: course.cost) or self._why_none()

    @property
    def _leaf(self) -> Leaf:
        return self.reaching.leaf

    @property
    def _size(self) -> float:
        return self._leaf.situation.skeleton.size

    @cached_property
    def _handle_travel(self) -> float:
        handles = self._leaf.handles_at(np.linspace(self._leaf.joint.value, self.travel.goal, _HEADINGS))
        return float(np.linalg.norm(np.diff(handles, axis=0), axis=1).sum())

    @cached_property
    def _values(self) -> Floats:
        count = max(round(self._handle_travel / (_HANDLE_GOES * self._size)) + 1, _FEWEST_VALUES)
        return np.linspace(self._leaf.joint.value, self.travel.goal, count)

    @cached_property
    def _nodes(self) -> Floats:
        """Their stations (H, X, Y, 3)."""
        spots = self._leaf.handles_at(self._values)[:, [2, 0]] / self._size
        low = np.floor((spots.min(axis=0) - _AROUND_THE_HANDLE) / _NODE)
        high = np.ceil((spots.max(axis=0) + _AROUND_THE_HANDLE) / _NODE)
        ahead, left = (self._size * _NODE * np.arange(first, last + 1) for first, last in zip(low, high, strict=True))
        headings, ahead, left = np.meshgrid(_TURN * np.arange(_HEADINGS), ahead, left, indexing="ij")
        return np.stack([ahead, left, headings], axis=-1)

    def _stances_at(self, value: float) -> Stances:
        stations = self._nodes.reshape(-1, 3)
        rows = np.flatnonzero(self._has_floor & self.reaching.is_in_reach(stations, value))
        shape = self._nodes.shape[:3]
        every = Stances(np.full(shape, np.inf), np.full(shape, UPRIGHT), np.full(shape, NOTHING))
        if len(rows):
            in_reach = self.reaching.stances(stations[rows], np.full(len(rows), value))
            for whole, some in zip(every, in_reach, strict=True):
                np.put(whole, rows, some)
        return every

    @cached_property
    def _has_floor(self) -> Bools:
        return self._floor_map(self._leaf.joint.value).has_floor_at(self._nodes.reshape(-1, 3)[:, :2])

    def _cheapest(self, may_step: bool) -> Course | None:
        totals = [self._starts + self._costs(0, may_step)]
        for number in range(1, len(self._values)):
            totals.append((self._moved_on(totals[-1]) if may_step else totals[-1]) + self._costs(number, may_step))
        ends = {number: totals[number] + cost for number, cost in self._ends.items()}
        last = min(ends, key=lambda number: ends[number].min())
        if not np.isfinite(cost := float(ends[last].min())):
            return None
        nodes = [np.array(np.unravel_index(ends[last].argmin(), ends[last].shape))]
        for total in reversed(totals[:last]):
            nodes.insert(0, self._came_from(nodes[0], total) if may_step else nodes[0])
        stations = self._nodes[tuple(np.transpose(nodes))]
        stations[:, 2] = np.unwrap(stations[:, 2])
        posture = int(self._stances[0].postures[tuple(nodes[0])])
        return Course(stations, self._values[: last + 1], posture, cost + _COST_OF_STEPPING * may_step)

    def _costs(self, number: int, may_step: bool) -> Floats:
        costs, postures, _ = self._stances[number]
        crouched = _COST_OF_STEPPING_CROUCHED * may_step * self.reaching.stoops.crouches[postures] ** 2
        return np.where(costs < HOPELESS, costs + crouched, np.inf) / len(self._values)

    @cached_property
    def _move_costs(self) -> list[Floats]:
        """Of each move from one value to the next, along each axis of the grid."""
        handle_goes = self._handle_travel / self._size / (len(self._values) - 1)
        costs = []
        for most, metres in zip(_MOST_NODES_A_MOVE, (_METRES_A_HEADING, _NODE, _NODE), strict=True):
            stepped = metres * np.abs(np.arange(-most, most + 1))
            costs.append(stepped * (_COST_A_METRE_STEPPED / 2 + _COST_OF_HASTE * stepped / handle_goes))
        return costs

    def _moved_on(self, totals: Floats) -> Floats:
        """The least cost of being on each node after one more move."""
        for axis, costs in enumerate(self._move_costs):
            most = len(costs) // 2
            rows = totals.swapaxes(0, axis)
            border = ((most, most), (0, 0), (0, 0))
            padded = np.pad(rows, border, constant_values=np.inf) if axis else np.pad(rows, border, "wrap")
            moved = [padded[first : first + len(rows)] + cost for first, cost in enumerate(costs)]
            totals = np.min(moved, axis=0).swapaxes(0, axis)
        return totals

    def _came_from(self, node: np.ndarray, totals: Floats) -> np.ndarray:
        moves = np.indices(2 * _MOST_NODES_A_MOVE + 1).reshape(3, -1).T
        before = node + moves - _MOST_NODES_A_MOVE
        before[:, 0] %= _HEADINGS
        is_inside = ((before >= 0) & (before < totals.shape)).all(axis=1)
        costs = sum(along[moves[is_inside, axis]] for axis, along in enumerate(self._move_costs))
        return before[is_inside][(costs + totals[tuple(before[is_inside].T)]).argmin()]

    @cached_property
    def _starts(self) -> Floats:
        """The cost of beginning on each node, which a walk must get to."""
        leaf = self._leaf
        costs = self._standing(0, self._clearings(self._floor_map(leaf.joint.value)) > 0)
        if (start := leaf.situation.start) is not None:
            spot = transform_points(inverted(leaf.stance_to_world), (*start, 0.0))[[2, 0]]
            away = np.linalg.norm(self._nodes[..., :2] - spot, axis=-1)
            costs += _COST_A_METRE_WALKED * (away - away.min())
        return costs

    def _far_enough(self) -> list[int]:
        gone = np.abs(self._values - self._values[0])
        least = min(abs(self.travel.least - self._values[0]), gone[-1])
        return [number for number, way in enumerate(gone) if way >= least - 1e-9]

    def _letting_go(self, number: int) -> Floats:
        leaf = self._leaf
        gone = np.abs(self._values - self._values[0])
        floor = self._floor_map(self._values[number])
        clearings = self._clearings(floor)
        costs = self._standing(number, clearings > 0) + _COST_OF_STOPPING_SHORT * (1 - gone[number] / gone[-1])
        costs += self._behind_the_leaf(self._values[number])
        if self.travel.goal and is_doorway(leaf.situation.scene, leaf.name):
            leads_through = (clearings > 0) & np.isin(clearings, self._in_the_doorway(floor, clearings))
            costs += _COST_OF_BEING_SHUT_IN * ~np.isfinite(self._near(floor, leads_through))
        return costs

    def _behind_the_leaf(self, value: float) -> Floats:
        """A cost (X, Y). Whoever pulls a door open stays by its edge, from where they can get at what it hid."""
        leaf = self._leaf
        if leaf.joint.kind is JointKind.SLIDE or leaf.tilts or not (self.travel.goal and leaf.is_pulled_to(value)):
            return np.zeros(self._nodes.shape[1:3])
        outward = (leaf.moves(value) @ inverted(leaf.moves(0.0)))[[2, 0], :3] @ -AHEAD_STANCE
        behind = (self._nodes[0, :, :, :2] - leaf.handles_at(value)[[2, 0]]) @ outward / self._size
        return _COST_A_METRE_BEHIND * np.maximum(behind, 0.0)

    def _in_the_doorway(self, floor: FloorMap, clearings: np.ndarray) -> np.ndarray:
        """The clearings that reach to where the shut leaf would be."""
        shut = self._leaf.situation_at(0.0).surroundings.only(self._leaf.name)
        return np.unique(clearings[np.isfinite(shut.heights(floor.grid, 0.0, self._leaf.situation.skeleton.stature))])

    def _standing(self, number: int, is_walked: Bools) -> Floats:
        """The cost of standing upright on each node, within a step of some cells of the floor."""
        floor = self._floor_map(self._values[number])
        costs = np.broadcast_to(self._near(floor, is_walked), self._nodes.shape[:3]).copy()
        costs[self._stances[number].costs >= HOPELESS] = np.inf
        if (is_possible := np.isfinite(costs)).any():
            places = matrices_of(self._nodes[is_possible])
            values = np.full(len(places), self._values[number])
            crowding, _ = self.reaching.crowding(places, values, np.full(len(places), UPRIGHT))
            costs[is_possible] = np.where(crowding < HOPELESS / 2, crowding / len(self._values), np.inf)
        return costs

    def _near(self, floor: FloorMap, is_walked: Bools) -> Floats:
        """Zero (X, Y) on the spots where a walk over some cells can end, and infinite elsewhere."""
        spots = self._nodes[0, :, :, :2]
        if not is_walked.any():
            return np.full(spots.shape[:2], np.inf)
        away = CELL * sampled(distances_to(is_walked), floor.grid.to_cells(spots), outside=0.0)
        has_room = floor.clearance_at(spots).reshape(away.shape) >= _ROOM_TO_STAND
        return np.where(has_room & (away <= _STEP_TO_A_WALK), 0.0, np.inf)

    @staticmethod
    def _clearings(floor: FloorMap) -> np.ndarray:
        """A number for each stretch of cells that can be walked on, and zero elsewhere."""
        labels, _ = labelled(floor.clearance >= CLEARANCE)
        return np.where(np.bincount(labels.ravel())[labels] * CELL**2 >= _SMALLEST_CLEARING, labels, 0)

    def _floor_map(self, value: float) -> FloorMap:
        if value not in self._floor_maps:
            leaf = self._leaf
            corners = self._nodes[0, [0, -1], [0, -1], :2]
            to_world = plan_to_world(leaf.stance_to_world[:3, 3], leaf.stance_to_world[:3, 2])
            grid = Grid.covering(to_world, corners[0] - _MAP_MARGIN, corners[1] + _MAP_MARGIN, CELL)
            there = leaf.situation_at(value)
            self._floor_maps[value] = FloorMap.draw(there.surroundings, grid, there.skeleton.stature, None)
        return self._floor_maps[value]

    def _why_none(self) -> Reason:
        """It names what is most often in the way at the value that has the fewest stances."""
        leaf = self._leaf
        number = int(np.argmin([(stances.costs < HOPELESS).sum() for stances in self._stances]))
        costs, _, blockers = self._stances[number]
        handle = leaf.handles_at(self._values[number])
        point = vec3(transform_points(leaf.stance_to_world, handle))
        highest = leaf.situation.skeleton.stature + _OVER_THE_HEAD * self._size
        if not np.isfinite(costs).any() and handle[1] > leaf.situation.skeleton.standing_height:
            return Reason.of("out_of_reach", None, leaf.name, point, float(handle[1]), min(highest, handle[1] - 0.01))
        commonest = Counter(blockers[blockers >= 0].tolist()).most_common(1)
        return Reason.of("no_stance", leaf.name, leaf.fixed.name(commonest[0][0]) if commonest else leaf.name, point)
