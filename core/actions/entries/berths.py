"""Where a chair ends up: square to its table, and near enough to work at, with room for the knees."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted, transform_points
from ...body.ik import PoseBatch, solve
from ...sockets.editing import key_pose_of
from ...solver.checks.surfaces import Penetration
from ..fitting.rest import Rest
from ..situation import Situation
from ..standing import core_parts
from .chairs import Chair
from .stations import ORIGIN, beside, matrices_of, seen_from

_HIPS_TO_EDGE = (0.3, 0.35, 0.4, 0.45, 0.52, 0.6)  # the best first
_SIDEWAYS = (0.0, 0.06, -0.06, 0.12, -0.12)
_AS_GOOD_AS_SQUARE = np.radians(8)
_METRES_A_COST = 0.1
_COST_A_METRE_SIDEWAYS = 12.0
_COST_OF_SITTING_ASKEW = 1.0
_REWARD_FOR_STAYING = 0.7
_REWARD_FOR_STAYING_HIGH = 3.0  # nobody scoots a bar stool, so it is left where it will do
_COST_A_METRE_OF_DEPTH = 60.0
_SEARCH_MAY_MEND = {"foot": 0.05, "shin": 0.025}  # past the limit, since the search moves the feet
_SEARCH_MAY_MEND_OTHERS = 0.008
_MOST_BERTHS = 2
_MOST_SWEEPS = 8
_NOT_A_MOVE = 0.03
_POSED_AWAY_FROM = 0.14
_REACH = 1.5


class Berth(NamedTuple):
    """A situation whose scene has the chair where it ends up. `home` is the station that the chair came from."""

    situation: Situation
    chair: Chair | None = None
    home: Floats = ORIGIN


def berths(rest: Rest, chair: Chair) -> list[Berth]:
    """The best first, for a style that is fitted to the chair where it stands. That place is always among them."""
    situation = rest.situation
    found = []
    for station in _stations(rest, chair):
        if station.any():
            moved = situation.with_furniture_at(chair.matrices_at(station))
            found.append(Berth(moved, chair.moved_in(moved.scene), seen_from(station, ORIGIN)))
        else:
            found.append(Berth(situation, chair))
    return found


def _stations(rest: Rest, chair: Chair) -> list[Floats]:
    situation = rest.situation
    table = rest.found.table
    assert table is not None
    rest = rest.away_from_the_table()
    size = situation.skeleton.size
    others = situation.surroundings.without_parts(chair.parts).around(chair.stance_to_world, _REACH)
    turns = (table.turn, 0.0) if abs(table.turn) > _AS_GOOD_AS_SQUARE else (0.0,)
    gaps, shifts, yaws = np.array(list(product(size * np.array(_HIPS_TO_EDGE), _SIDEWAYS, turns))).T
    hips_ahead = rest.placement.hips_ahead
    to_edge = table.edge * np.cos(yaws) - hips_ahead
    stations = beside(np.outer(yaws, (0, 0, 1)), np.c_[to_edge - gaps, shifts, np.zeros_like(yaws)])
    stations = np.r_[[ORIGIN], stations]
    costs = np.abs(np.r_[table.edge - hips_ahead, gaps] - size * _HIPS_TO_EDGE[0]) / _METRES_A_COST
    costs += _COST_A_METRE_SIDEWAYS * np.abs(np.r_[0.0, shifts])
    costs += _COST_OF_SITTING_ASKEW * (stations[:, 2] != turns[0])
    costs[0] -= _REWARD_FOR_STAYING_HIGH if rest.is_raised else _REWARD_FOR_STAYING

    if (posed := _posed_hips(situation, chair)) is not None:
        # The artist has posed the person where the chair was shown, so it goes under those hips.
        costs = np.linalg.norm(beside(stations, (hips_ahead, 0.0, 0.0))[:, :2] - posed[[2, 0]], axis=1)
        return [ORIGIN if costs[0] < _POSED_AWAY_FROM * size else stations[costs.argmin()]]

    rig = situation.rig
    usual = solve(rig, rest.problem.goals_at(rest.problem.usual_values[None])).poses()
    poses = usual.rows([0] * len(stations)).transformed(matrices_of(stations))
    check = Penetration(rig, others, situation.limits, parts=core_parts(rig.skeleton))
    past = check.measure(PoseBatch.of(rig, poses)).values - [criterion.limit for criterion in check.criteria]
    slack = [_SEARCH_MAY_MEND.get(one.part.rpartition("_")[2], _SEARCH_MAY_MEND_OTHERS) for one in check.criteria]
    costs += _COST_A_METRE_OF_DEPTH * np.maximum(past, 0.0).max(axis=1)
    is_possible = (past <= slack).all(axis=1)
    is_possible[1:] &= np.abs(stations[1:]).max(axis=1) > _NOT_A_MOVE
    chosen: list[Floats] = []
    for number in [number for number in np.argsort(costs, kind="stable") if is_possible[number]][:_MOST_SWEEPS]:
        if len(chosen) < _MOST_BERTHS and (not number or not chair.stopped_between(ORIGIN, stations[number], others)):
            chosen.append(stations[number])
    return chosen if any(not station.any() for station in chosen) else [*chosen, ORIGIN]


def _posed_hips(situation: Situation, chair: Chair) -> Floats | None:
    pose = key_pose_of(situation.slot, situation.scene, situation.skeleton)
    hips_world = situation.pins_world.get("pelvis") if pose is None else pose.root_position
    return None if hips_world is None else transform_points(inverted(chair.stance_to_world), hips_world)
