"""What a layout says besides its shapes, kept on Blender objects: roles, masses, supports, rooms and doorways."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base.arrays import vec3
from ...core.base.coordinates import level, transform_points
from ...core.scene.annotations import Doorway, Room
from ...core.scene.model import Role, Scene, SceneObject
from .object_key import Key

ROOM = "room"
OUTER_DOORWAY = "outer_doorway"
INNER_DOORWAY = "inner_doorway"
"""The roles of empties. A room stands at its lowest corner. A doorway is its child, with Z pointing into it."""
_LEAST_ROOM = 1e-9  # cubic metres
_WIDEST_GAP = 0.1  # of the support's size
_ROLES = {role.value: role for role in Role}


def is_annotated(home: Object) -> bool:
    return bool(home.smart_sockets.role)


def write_annotations(home: Object, item: SceneObject, support: Object | None) -> None:
    stored = home.smart_sockets
    stored.role = item.role.value
    stored.kind = item.kind
    stored.mass = item.mass or 0.0
    stored.rests_on = support
    stored.front = item.front_object


def read_annotations(home: Object, names: Mapping[Key, str]) -> dict[str, Any]:
    """Fields of a `SceneObject`. A support that was deleted, hidden or left behind since is none."""
    stored = home.smart_sockets
    if stored.role not in _ROLES:
        return {}
    fields = {"role": _ROLES[stored.role], "kind": stored.kind}
    if 0 < stored.mass < np.inf:
        fields["mass"] = float(f"{stored.mass:.7g}")
    if stored.rests_on not in (None, home) and _touches(home, stored.rests_on):
        fields["rests_on"] = names.get(Key.of(stored.rests_on))
    if any(stored.front) and all(map(isfinite, stored.front)):
        fields["front_object"] = vec3(stored.front[:])
    return fields


def read_rooms(geometry: Scene, homes: Mapping[str, Object]) -> tuple[Room, ...]:
    """From those of the scene's objects that are annotated. A room that was scaled flat is none."""
    doorways: dict[str | None, list[Doorway]] = {}
    for name, home in homes.items():
        if (role := home.smart_sockets.role) in (OUTER_DOORWAY, INNER_DOORWAY):
            inward, position = geometry[name].object_to_world[:3, 2:].T
            if level(inward).any():
                doorway = Doorway(name, vec3(position), vec3(level(inward)), role == OUTER_DOORWAY)
                doorways.setdefault(geometry[name].parent, []).append(doorway)
    rooms = []
    for name, home in homes.items():
        if home.smart_sockets.role == ROOM:
            box = geometry[name].object_to_world @ np.diag([*home.smart_sockets.room_size, 1.0])
            if np.isfinite(box).all() and abs(np.linalg.det(box)) > _LEAST_ROOM:
                ways = sorted(doorways.get(name, ()), key=lambda way: (not way.leads_outside, _rank(homes[way.name])))
                rooms.append(Room(name, box, tuple(ways)))
    return tuple(sorted(rooms, key=lambda room: _rank(homes[room.name])))


def _touches(item: Object, support: Object) -> bool:
    corners = [transform_points(np.array(one.matrix_world), np.array(one.bound_box)) for one in (item, support)]
    gaps = np.max([box.min(axis=0) for box in corners], axis=0) - np.min([box.max(axis=0) for box in corners], axis=0)
    return bool(gaps.max() <= _WIDEST_GAP * np.ptp(corners[1], axis=0).max())


def _rank(home: Object) -> int:
    return int(home.smart_sockets.rank)
