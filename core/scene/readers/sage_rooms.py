"""The floors, walls and doors of a SAGE layout, as boxes. Windows are left as wall."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats, vec3
from ...base.coordinates import UP_WORLD, level, plan_to_world, right_of
from ...base.errors import FieldError
from ...base.input_limits import MAX_DOORS_A_WALL, check_count
from ...base.json_points import point_array
from ..annotations import Doorway, Room
from ..boxes import boxes
from ..model import Role, SceneObject
from .sage_records import SMALLEST_SIZE, LayoutRoom

_SLAB = 0.1
_LEAF = 0.04
_SLACK = 0.05  # between two walls that count as one
_PARALLEL = 0.999


class _Wall(NamedTuple):
    name: str
    room: int
    start: Floats
    along: Floats
    length: float
    height: float
    thickness: float


class _Door(NamedTuple):
    name: str
    wall: _Wall
    centre: Floats
    width: float
    height: float
    has_leaf: bool


def read_rooms(layout_rooms: Sequence[LayoutRoom]) -> tuple[list[SceneObject], tuple[Room, ...]]:
    """A door cuts every wall that it lies in. Between rooms it stands open, and to the outside its leaf is shut."""
    names = [str(room.id) or f"room{number}" for number, room in enumerate(layout_rooms)]
    bounds = [_bounds(room, number) for number, room in enumerate(layout_rooms)]
    walls = [wall for number, room in enumerate(layout_rooms) for wall in _walls(room, number, bounds[number])]
    doors = list(_doors(layout_rooms, walls))
    objects = [_floor(name, box) for name, box in zip(names, bounds, strict=True)]
    gaps: list[list[_Door]] = [[] for _ in walls]
    doorways: list[list[Doorway]] = [[] for _ in layout_rooms]
    for door, cut in zip(doors, _walls_cut(doors, walls), strict=True):
        for index in cut:
            gaps[index].append(door)
            check_count(len(gaps[index]), MAX_DOORS_A_WALL, f"doors in the wall {walls[index].name!r}")
        sides = {walls[index].room: walls[index] for index in cut}
        for room, wall in sides.items():
            doorways[room].append(_doorway(door, wall, bounds[room].mean(axis=0), len(sides) == 1))
        objects += _door_parts(door, list(sides.values()))
    objects += map(_wall_object, walls, gaps)
    rooms = (
        Room(
            name=name,
            box_to_world=_box_to_world(box),
            doorways=tuple(sorted(ways, key=lambda way: not way.leads_outside)),
        )
        for name, box, ways in zip(names, bounds, doorways, strict=True)
    )
    return objects, tuple(rooms)


def _bounds(room: LayoutRoom, number: int) -> Floats:
    low = point_array(room.position)
    high = low + room.dimensions.xyz
    if (high == low).any():
        raise FieldError(f"rooms[{number}].position", "is too far from the origin")
    return np.array([low, high])


def _box_to_world(bounds: Floats) -> Floats:
    matrix = np.diag([*np.ptp(bounds, axis=0), 1.0])
    matrix[:3, 3] = bounds[0]
    return matrix


def _walls(room: LayoutRoom, number: int, bounds: Floats) -> Iterator[_Wall]:
    for wall in room.walls:
        start, end = (np.r_[point_array(point)[:2], bounds[0, 2]] for point in (wall.start_point, wall.end_point))
        if (length := float(np.linalg.norm(end - start))) >= SMALLEST_SIZE:
            yield _Wall(
                name=str(wall.id) or "wall",
                room=number,
                start=start,
                along=level(end - start),
                length=length,
                height=wall.height or float(np.ptp(bounds[:, 2])),
                thickness=max(wall.thickness, SMALLEST_SIZE),
            )


def _doors(rooms: Sequence[LayoutRoom], walls: Sequence[_Wall]) -> Iterator[_Door]:
    anywhere = {wall.name: wall for wall in walls}
    in_room = {(wall.room, wall.name): wall for wall in walls}
    for number, room in enumerate(rooms):
        for index, door in enumerate(room.doors):
            wall_name = str(door.wall_id)
            if (wall := in_room.get((number, wall_name)) or anywhere.get(wall_name)) is None:
                place = f"rooms[{number}].doors[{index}].wall_id"
                raise FieldError(place, f"is {wall_name!r}, but no wall has that id")
            yield _Door(
                name=str(door.id) or "door",
                wall=wall,
                centre=wall.start + door.position_on_wall * wall.length * wall.along,
                width=door.width,
                height=door.height,
                has_leaf=not door.opening,
            )


def _walls_cut(doors: Sequence[_Door], walls: Sequence[_Wall]) -> Iterator[list[int]]:
    starts = np.array([wall.start for wall in walls])
    alongs = np.array([wall.along for wall in walls])
    lengths = np.array([wall.length for wall in walls])
    thicknesses = np.array([wall.thickness for wall in walls])
    for door in doors:
        offsets = door.centre - starts
        at = (offsets * alongs).sum(axis=1)
        aside = np.abs(offsets @ right_of(door.wall.along))
        in_line = (np.abs(alongs @ door.wall.along) > _PARALLEL) & (np.abs(offsets[:, 2]) < door.height / 2)
        touching = aside < (thicknesses + door.wall.thickness) / 2 + _SLACK
        yield np.flatnonzero(in_line & touching & (np.abs(at - lengths / 2) < (lengths + door.width) / 2)).tolist()


def _doorway(door: _Door, wall: _Wall, room_centre: Floats, leads_outside: bool) -> Doorway:
    across = right_of(wall.along)
    inward = across if (room_centre - wall.start) @ across > 0 else -across
    on_line = wall.start + ((door.centre - wall.start) @ wall.along) * wall.along
    return Doorway(
        name=door.name,
        position_world=vec3(on_line + wall.thickness / 2 * inward),
        inward_world=vec3(inward),
        leads_outside=leads_outside,
    )


def _door_parts(door: _Door, sides: Sequence[_Wall]) -> list[SceneObject]:
    """A shut leaf or, between two rooms whose floors do not meet, a threshold."""
    to_world = plan_to_world(door.centre, door.wall.along)
    half = door.width / 2
    if len(sides) == 1 and door.has_leaf:
        return [_structure(door.name, "door", [((-half, -_LEAF / 2, 0), (half, _LEAF / 2, door.height))], to_world)]
    lines = [float((wall.start - door.centre) @ to_world[:3, 1]) for wall in sides]
    if len(sides) > 1 and np.ptp(lines) > SMALLEST_SIZE:
        return [_structure(door.name, "floor", [((-half, min(lines), -_SLAB), (half, max(lines), 0))], to_world)]
    return []


def _floor(room_name: str, bounds: Floats) -> SceneObject:
    width, length, _ = np.ptp(bounds, axis=0)
    slab = [(-_SLAB * UP_WORLD, (width, length, 0))]
    return _structure(f"floor_{room_name}", "floor", slab, plan_to_world(bounds[0], (1, 0, 0)))


def _wall_object(wall: _Wall, doors: Sequence[_Door]) -> SceneObject:
    half = wall.thickness / 2
    middles = [float((door.centre - wall.start) @ wall.along) for door in doors]
    gaps = [(at - door.width / 2, at + door.width / 2, door.height) for at, door in zip(middles, doors, strict=True)]
    edges = np.unique(np.clip([0, wall.length, *(edge for gap in gaps for edge in gap[:2])], 0, wall.length))
    parts = []
    for left, right in pairwise(edges):
        bottom = max((top for low, high, top in gaps if low < (left + right) / 2 < high), default=0.0)
        if bottom < wall.height and right - left >= SMALLEST_SIZE:
            parts.append(((left, -half, bottom), (right, half, wall.height)))
    return _structure(wall.name, "wall", parts, plan_to_world(wall.start, wall.along))


def _structure(
    name: str, kind: str, parts: Sequence[tuple[ArrayLike, ArrayLike]], object_to_world: Floats
) -> SceneObject:
    return SceneObject(
        name=name, mesh=boxes(np.array(parts)), object_to_world=object_to_world, role=Role.STRUCTURE, kind=kind
    )
