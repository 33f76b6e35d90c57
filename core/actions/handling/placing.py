"""Where a held object can go: free, supported spots on a surface, or along with the person to a spot on the floor."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted, level, plan_to_world, stance_to_world, transform_points, translation
from ...interactions.interaction import RegionRole
from ...interactions.phase import Style
from ...plan.carrying import Held
from ...scene.height_map import Grid
from ...scene.rasters import highest, lowest
from ...scene.samples import surface_points_world
from ...schemas import Sockets
from ...solver.reasons import Reason
from ..finders.supports import LEVEL_WITHIN
from ..situation import Situation
from .grasping import awkwardness
from .lifting import LIFT_OFF
from .reach import Reach
from .steadying import steadied

_MOST_TRIES = 8
_CELL = 0.02
_MARGIN = 0.02
_ROOM_FOR_A_HAND = 0.1
_SPOTS_A_SIDE = 3
_SPOTS_APART = 0.25


def places(situation: Situation, style: Style) -> Iterator[tuple[str, Reach] | Reason]:
    """Each with its name, the easiest first."""
    slot = situation.slot
    found = [
        (f"side{side}:spot{number}", reach_at(situation, style, matrix, sockets))
        for side, sockets in enumerate(situation.sides_world)
        for number, matrix in enumerate(free_places(situation, sockets))
    ]
    if not found:
        yield Reason.of(
            "no_free_spot", obstacle=slot.object, point_world=situation.sides_world[0][slot.anchor].position
        )
    if slot.source == "geometry":
        found.sort(key=lambda place: awkwardness(place[1]))
    for name, reach in found[:_MOST_TRIES]:
        yield reach.out_of_reach() or (name, _steady(situation, reach))


def destinations(situation: Situation, style: Style) -> Iterator[tuple[str, Reach]]:
    """Standing on the anchor of each side, the nearest first."""
    slot = situation.slot
    sides = list(enumerate(situation.sides_world))

    def distance(side: tuple[int, Sockets]) -> float:
        return round(float(np.linalg.norm(np.subtract(side[1][slot.anchor].position[:2], situation.start or 0.0))), 2)

    for number, sockets in sorted(sides, key=distance) if slot.source == "geometry" else sides:
        spot = np.array(sockets[slot.anchor].position)
        front = level(sockets[slot.anchor].front or (0.0, 1.0, 0.0))
        reach = reach_at(situation, style, _held(situation).object_at(spot, front), sockets)
        yield f"side{number}", replace(reach, floor=float(spot[2]), spot_world=spot)


def _held(situation: Situation) -> Held:
    assert situation.progress.held is not None
    return situation.progress.held


def reach_at(situation: Situation, style: Style, object_to_world: Floats, sockets_world: Sockets) -> Reach:
    """The hands on the held object, with it moved to a new place."""
    held = _held(situation)
    return Reach(
        situation=situation.with_object_at(held.object, object_to_world),
        style=style,
        thing=held.object,
        grasp=held.grasp,
        floor=situation.piece.floor,
        borne_mass=held.mass,
        slot_sockets_world=sockets_world,
        is_held=True,
    )


def _steady(situation: Situation, planned: Reach) -> Reach:
    """It may take seconds, so it waits until this place is really tried."""
    if not situation.settings.handling.steady_release:
        return planned
    sockets = planned.slot_sockets_world
    front = sockets[situation.slot.anchor].front
    assert front is not None
    planned_place = planned.moved[planned.thing]
    matrix, record = steadied(situation, planned.thing, planned_place, front, _MARGIN)
    reach = planned if matrix is planned_place else reach_at(situation, planned.style, matrix, sockets)
    return replace(reach, findings={"steady_release": record})


def free_places(situation: Situation, sockets_world: Sockets) -> Iterator[Floats]:
    """Matrices that rest the whole of the object's outline on the surface, turned as it is held, nearest first."""
    held = _held(situation)
    anchor = sockets_world[situation.slot.anchor]
    release = situation.interaction.region(RegionRole.RELEASE)
    assert anchor.front is not None and release is not None and release.radius is not None
    region = sockets_world.get(release.name, anchor)
    radius = region.radius or release.radius
    to_world = plan_to_world(anchor.position, anchor.front)
    upright = stance_to_world((0.0, 0.0, 0.0), anchor.front) @ held.object_to_stance
    now_to_upright = upright @ np.linalg.pinv(situation.scene[held.object].object_to_world)
    points = transform_points(now_to_upright, surface_points_world(situation.scene, held.object)) @ to_world[:3, :3]
    low = points.min(axis=0)
    size = np.ptp(points, axis=0)
    middle = transform_points(inverted(to_world), region.position)[:2]
    span = radius + size[:2].max() + _ROOM_FOR_A_HAND
    spots = _free_spots(situation, Grid.covering(to_world, middle - span, middle + span, _CELL), size)
    spots = spots[np.linalg.norm(spots[:, :2] - middle, axis=1) <= radius]
    for _ in range(_SPOTS_A_SIDE):
        if not len(spots):
            return
        spot = spots[np.hypot(2 * spots[:, 0], spots[:, 1]).argmin()]  # a step aside is easier than a longer reach
        yield translation(transform_points(to_world, spot - low - size * (0.5, 0.5, 0.0))) @ upright
        spots = spots[np.abs(spots[:, 1] - spot[1]) > _SPOTS_APART]


def _free_spots(situation: Situation, grid: Grid, size: Floats) -> Floats:
    """Where the middle of the underside of a box of some size can go, as points (N, 3) of the grid's frame."""
    surroundings = situation.surroundings
    surface = surroundings.only(situation.slot.object).heights(grid, -LEVEL_WITHIN, LEVEL_WITHIN)
    clutter = surroundings.without(_held(situation).object).heights(grid, LEVEL_WITHIN, size[2] + LIFT_OFF + _MARGIN)

    def cells(ahead: float, aside: float) -> list[int]:
        return (np.ceil((size[:2] + 2 * np.array([ahead, aside])) / _CELL).astype(int) | 1).tolist()

    free = lowest(np.isfinite(surface), cells(_MARGIN, _MARGIN), outside=False)
    free &= ~highest(np.isfinite(clutter), cells(_MARGIN, _ROOM_FOR_A_HAND))
    tops = highest(surface, cells(0.0, 0.0))[free]
    return np.c_[grid.to_plan(np.argwhere(free)), tops + situation.settings.handling.clearance]
