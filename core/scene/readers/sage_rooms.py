"""The floors, walls and doors of a SAGE layout, as boxes. Windows are left as wall."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats, vec3
from ...base.coordinates import UP_WORLD, level, plan_to_world, right_of
from ...base.input_limits import MAX_DOORS, MAX_DOORS_A_WALL, MAX_WALLS, check_count
from ...base.json_entry import Entry
from ..annotations import Doorway, Room
from ..boxes import boxes
from ..model import Role, SceneObject

_SLAB, _LEAF = 0.1, 0.04
_USUAL_THICKNESS, _USUAL_DOOR_HEIGHT = 0.1, 2.05
_SLACK = 0.05  # between two walls that count as one
_PARALLEL = 0.999
_SMALLEST = 0.001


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


def dimensions_of(entry: Entry) -> Floats:
    """Along x, y and z."""
    return np.array([entry.child("dimensions").number(key) for key in ("width", "length", "height")])


def read_rooms(entries: Sequence[Entry]) -> tuple[list[SceneObject], tuple[Room, ...]]:
    """A door cuts every wall that it lies in. Between rooms it stands open, and to the outside its leaf is shut."""
    check_count(sum(room.count("walls") for room in entries), MAX_WALLS, "walls")
    check_count(sum(room.count("doors") for room in entries), MAX_DOORS, "doors")
    names = [room.identifier("id") or f"room{number}" for number, room in enumerate(entries)]
    bounds = [_bounds(room) for room in entries]
    walls = [wall for number, room in enumerate(entries) for wall in _walls(room, number, bounds[number])]
    doors = list(_doors(entries, walls))
    objects = [_floor(name, box) for name, box in zip(names, bounds, strict=True)]
    gaps: list[list[_Door]] = [[] for _ in walls]
    doorways: list[list[Doorway]] = [[] for _ in entries]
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
        Room(name, _box_to_world(box), tuple(sorted(ways, key=lambda way: not way.leads_outside)))
        for name, box, ways in zip(names, bounds, doorways, strict=True)
    )
    return objects, tuple(rooms)


def _size(entry: Entry, key: str, default: float | None = None) -> float:
    if (size := entry.number(key, default)) < _SMALLEST:
        raise entry.error(key, "must be above zero")
    return size


def _bounds(room: Entry) -> Floats:
    size = [_size(room.child("dimensions"), key) for key in ("width", "length", "height")]
    low = room.point("position", flat=True)
    if (low + size == low).any():
        raise room.error("position", "is too far from the origin")
    return np.array([low, low + size])


def _box_to_world(bounds: Floats) -> Floats:
    matrix = np.diag([*np.ptp(bounds, axis=0), 1.0])
    matrix[:3, 3] = bounds[0]
    return matrix


def _walls(room: Entry, number: int, bounds: Floats) -> Iterator[_Wall]:
    for wall in room.items("walls"):
        start, end = (np.r_[wall.point(key, flat=True)[:2], bounds[0, 2]] for key in ("start_point", "end_point"))
        height = _size(wall, "height", float(np.ptp(bounds[:, 2])))
        thickness = max(wall.number("thickness", _USUAL_THICKNESS), _SMALLEST)
        if (length := float(np.linalg.norm(end - start))) >= _SMALLEST:
            yield _Wall(wall.identifier("id") or "wall", number, start, level(end - start), length, height, thickness)


def _doors(rooms: Sequence[Entry], walls: Sequence[_Wall]) -> Iterator[_Door]:
    anywhere, in_room = {wall.name: wall for wall in walls}, {(wall.room, wall.name): wall for wall in walls}
    for number, room in enumerate(rooms):
        for door in room.items("doors"):
            wall_name, share = door.identifier("wall_id"), door.number("position_on_wall")
            if (wall := in_room.get((number, wall_name)) or anywhere.get(wall_name)) is None:
                raise door.error("wall_id", f"is {wall_name!r}, but no wall has that id")
            if not 0 <= share <= 1:
                raise door.error("position_on_wall", "must be from 0 to 1")
            centre = wall.start + share * wall.length * wall.along
            size = _size(door, "width"), _size(door, "height", _USUAL_DOOR_HEIGHT)
            yield _Door(door.identifier("id") or "door", wall, centre, *size, not door.flag("opening", False))


def _walls_cut(doors: Sequence[_Door], walls: Sequence[_Wall]) -> Iterator[list[int]]:
    starts, alongs = np.array([wall.start for wall in walls]), np.array([wall.along for wall in walls])
    lengths, thicknesses = np.array([wall.length for wall in walls]), np.array([wall.thickness for wall in walls])
    for door in doors:
        offsets = door.centre - starts
        at, aside = (offsets * alongs).sum(axis=1), np.abs(offsets @ right_of(door.wall.along))
        in_line = (np.abs(alongs @ door.wall.along) > _PARALLEL) & (np.abs(offsets[:, 2]) < door.height / 2)
        touching = aside < (thicknesses + door.wall.thickness) / 2 + _SLACK
        yield np.flatnonzero(in_line & touching & (np.abs(at - lengths / 2) < (lengths + door.width) / 2)).tolist()


def _doorway(door: _Door, wall: _Wall, room_centre: Floats, leads_outside: bool) -> Doorway:
    across = right_of(wall.along)
    inward = across if (room_centre - wall.start) @ across > 0 else -across
    on_line = wall.start + ((door.centre - wall.start) @ wall.along) * wall.along
    return Doorway(door.name, vec3(on_line + wall.thickness / 2 * inward), vec3(inward), leads_outside)


def _door_parts(door: _Door, sides: Sequence[_Wall]) -> list[SceneObject]:
    """A shut leaf or, between two rooms whose floors do not meet, a threshold."""
    to_world, half = plan_to_world(door.centre, door.wall.along), door.width / 2
    if len(sides) == 1 and door.has_leaf:
        return [_structure(door.name, "door", [((-half, -_LEAF / 2, 0), (half, _LEAF / 2, door.height))], to_world)]
    lines = [float((wall.start - door.centre) @ to_world[:3, 1]) for wall in sides]
    if len(sides) > 1 and np.ptp(lines) > _SMALLEST:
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
        if bottom < wall.height and right - left >= _SMALLEST:
            parts.append(((left, -half, bottom), (right, half, wall.height)))
    return _structure(wall.name, "wall", parts, plan_to_world(wall.start, wall.along))


def _structure(
    name: str, kind: str, parts: Sequence[tuple[ArrayLike, ArrayLike]], object_to_world: Floats
) -> SceneObject:
    return SceneObject(name, boxes(np.array(parts)), object_to_world, role=Role.STRUCTURE, kind=kind)
