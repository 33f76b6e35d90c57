"""Where a chair ends up: square to its table, and near enough to work at, with room for the knees."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted, transform_points
from ...body.ik import PoseBatch, solve
from ...scene.crowd import Distance
from ...scene.obstacles import Obstacles
from ...sockets.editing import key_pose_of
from ...solver.checks.surfaces import Penetration
from ..fitting.rest import Rest
from ..fitting.tables import Table, table_ahead
from ..situation import Situation
from ..standing import core_parts
from .chairs import Chair
from .stations import ORIGIN, beside, matrices_of, seen_from

_HIPS_TO_EDGE = (0.3, 0.35, 0.4, 0.45, 0.52, 0.6, 0.25, 0.21, 0.18)  # the best first
_SIDEWAYS = (0.0, 0.06, -0.06, 0.12, -0.12)
_AS_GOOD_AS_SQUARE = np.radians(8)
_CRAMPED_UNDER = 0.24
_TABLE_RADII = (0.4, 0.55)
_ORBITS = np.radians([20, -20, 32, -32, 45, -45])
_COST_A_METRE_AWAY = 10.0
_COST_A_METRE_CRAMPED = 30.0
_COST_A_METRE_SIDEWAYS = 12.0
_COST_OF_SITTING_ASKEW = 1.0
_REWARD_FOR_STAYING = 0.7
_REWARD_FOR_STAYING_HIGH = 3.0  # nobody scoots a bar stool, so it is left where it will do
_COST_A_METRE_OF_DEPTH = 60.0
_SEARCH_MAY_MEND = {"foot": 0.05, "shin": 0.025}  # past the limit, since the search moves the feet
_SEARCH_MAY_MEND_OTHERS = 0.008
_MOST_BERTHS = 2
_MOST_SWEEPS = 16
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
    stations, costs = _along_the_edge(rest, table)
    if (posed := _posed_hips(situation, chair)) is not None:
        # The artist has posed the person where the chair was shown, so it goes under those hips.
        stations = np.r_[stations, _round_the_table(rest, table)[0]]
        hips = beside(stations, (rest.placement.hips_ahead, 0.0, 0.0))
        apart = np.linalg.norm(hips[:, :2] - posed[[2, 0]], axis=1)
        return [ORIGIN if apart[0] < _POSED_AWAY_FROM * situation.skeleton.size else stations[apart.argmin()]]

    surroundings = situation.surroundings.keeping(Distance.AT_REST)
    others = surroundings.without_parts(chair.parts).around(chair.stance_to_world, _REACH)
    chosen = list(islice(_usable(rest, chair, others, stations, costs), _MOST_BERTHS))
    gaps = [table.edge - station[0] - rest.placement.hips_ahead for station in chosen]
    if max(gaps, default=0.0) < _CRAMPED_UNDER * situation.skeleton.size:
        turned = _usable(rest, chair, others, *_round_the_table(rest, table))
        chosen[:0] = islice((station for station in turned if _faces_the_edge(rest, chair, station)), _MOST_BERTHS)
    return chosen if any(not station.any() for station in chosen) else [*chosen, ORIGIN]


def _along_the_edge(rest: Rest, table: Table) -> tuple[Floats, Floats]:
    """Stations (N, 3) nearer to the table and further from it, with their costs. The first is the chair's own."""
    size = rest.situation.skeleton.size
    hips_ahead = rest.placement.hips_ahead
    turns = (table.turn, 0.0) if abs(table.turn) > _AS_GOOD_AS_SQUARE else (0.0,)
    gaps, shifts, yaws = np.array(list(product(size * np.array(_HIPS_TO_EDGE), _SIDEWAYS, turns))).T
    offsets = np.c_[table.edge * np.cos(yaws) - hips_ahead - gaps, shifts, np.zeros_like(yaws)]
    stations = np.r_[[ORIGIN], beside(np.outer(yaws, (0, 0, 1)), offsets)]
    spare = np.r_[table.edge - hips_ahead, gaps] - size * _HIPS_TO_EDGE[0]
    costs = np.abs(spare) * np.where(spare < 0, _COST_A_METRE_CRAMPED, _COST_A_METRE_AWAY)
    costs += _COST_A_METRE_SIDEWAYS * np.abs(np.r_[0.0, shifts])
    costs += _COST_OF_SITTING_ASKEW * (stations[:, 2] != turns[0])
    costs[0] -= _REWARD_FOR_STAYING_HIGH if rest.is_raised else _REWARD_FOR_STAYING
    return stations, costs


def _round_the_table(rest: Rest, table: Table) -> tuple[Floats, Floats]:
    """Stations and costs further round a small round table, for a chair that has a wall close behind it."""
    radii, turns = np.array(list(product(_TABLE_RADII, _ORBITS))).T
    to_the_hips = radii + rest.situation.skeleton.size * _HIPS_TO_EDGE[0] + rest.placement.hips_ahead
    middles = np.c_[table.edge + radii, np.zeros_like(radii), turns]
    return beside(middles, np.outer(-to_the_hips, (1, 0, 0))), np.abs(turns)


def _usable(rest: Rest, chair: Chair, others: Obstacles, stations: Floats, costs: Floats) -> Iterator[Floats]:
    """Those that have about enough room for the usual pose, and that the chair can get to, the best first."""
    situation = rest.situation
    rig = situation.rig
    goals = rest.problem.goals_at(rest.problem.space.usual_values[None])
    goals.pins_stance = {}  # they were set on the person where the chair ends up, and must not change that place
    usual = solve(rig, goals).poses()
    poses = usual.rows([0] * len(stations)).transformed(matrices_of(stations))
    check = Penetration(rig, others, situation.limits, parts=core_parts(rig.skeleton))
    past = check.measure(PoseBatch.of(rig, poses)).values - [criterion.limit for criterion in check.criteria]
    slack = [_SEARCH_MAY_MEND.get(one.part.rpartition("_")[2], _SEARCH_MAY_MEND_OTHERS) for one in check.criteria]
    sizes = np.abs(stations).max(axis=1)
    is_possible = (past <= slack).all(axis=1) & ((sizes == 0) | (sizes > _NOT_A_MOVE))
    order = np.argsort(costs + _COST_A_METRE_OF_DEPTH * np.maximum(past, 0.0).max(axis=1), kind="stable")
    stopped: list[Floats] = []
    for station in stations[order[is_possible[order]]]:
        if any(station[0] < other[0] + _NOT_A_MOVE < 0 and (station[1:] == other[1:]).all() for other in stopped):
            continue  # it is further along the same line
        if station.any() and chair.stopped_between(ORIGIN, station, others):
            stopped.append(station)
        else:
            yield station
        if len(stopped) == _MOST_SWEEPS:
            return


def _faces_the_edge(rest: Rest, chair: Chair, station: Floats) -> bool:
    others = rest.situation.surroundings.without_parts(chair.parts)
    obstacles = others.around(chair.stance_to_world @ matrices_of(station), _REACH)
    table = table_ahead(obstacles, rest.found.height, rest.situation.skeleton.size)
    return table is not None and abs(table.turn) < 2 * _AS_GOOD_AS_SQUARE


def _posed_hips(situation: Situation, chair: Chair) -> Floats | None:
    pose = key_pose_of(situation.slot, situation.scene, situation.skeleton)
    hips_world = situation.pins_world.get("pelvis") if pose is None else pose.root_position
    return None if hips_world is None else transform_points(inverted(chair.stance_to_world), hips_world)
