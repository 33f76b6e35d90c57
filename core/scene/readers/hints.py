"""What the user's hint files say, tied to a scene's objects. Their points are in the world, in metres."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Vec3, vec3
from ...base.codec import decode
from ...base.coordinates import level, settled_front, transform_directions, transform_points
from ...base.errors import SmartSocketsError
from ...base.json_points import Point, decode_point, require_sideways
from ...base.words import listed
from ..annotations import Hint
from ..model import Role, Scene, SceneObject
from ..pieces import is_furniture_sized
from .hint_boxes import BOX_KEYS, box_object, seat_and_back
from .hint_records import Record, find_records

_TARGETS = "explicit_interaction_targets_by_mode"
_SEAT_MODE = "sit"  # the key of SAGE's files, whatever the interactions are named
_FRONT = "seat_front_direction_xy"
_STANDING = "seat_front_standing_point_hint_xy"
_TASK_KEYS = ("standing_xy", "target_xyz", "path_points")
_ON_AN_OBJECT = 0.1
_SAME_SEAT = 0.4
_BESIDE_A_SEAT = 1.5


def with_context(scene: Scene, document: Any, is_own: bool) -> tuple[Scene, list[str]]:
    """The scene with a hint for each seat, and warnings. Only a scene's own file may add objects to it."""
    records = _merged(find_records(document, (_TARGETS, _FRONT, _STANDING, *BOX_KEYS), scene))
    objects = {item.name: item for item in scene.objects}
    hints = []
    strangers = []
    proxies = []
    for number, record in enumerate(records):
        seat = _seat(record)
        front = _front(record)
        standing = record.point(_STANDING, flat=True)
        if seat is None:
            if record.name and not scene.objects and (box := box_object(record, record.name, None, None)):
                objects[box.name] = box
            continue
        item = _object_for(scene, record, seat, is_own)
        name = record.name or f"seat{number}"
        if item is None and is_own and name not in scene:
            item = box_object(record, name, seat, front)
        if item is None:
            strangers.append(name)
            continue
        if item.role is Role.STAND_IN:
            open_side = item.front_world if standing is None else standing - seat
            facing = level(open_side) if front is None else front
            if standing is not None:
                facing, _ = settled_front(facing, open_side)
            objects[item.name] = seat_and_back(item, seat, facing)
            proxies.append(item.name)
        local_front = None if front is None else vec3(transform_directions(np.linalg.pinv(item.object_to_world), front))
        hints.append(
            Hint(object=item.name, seat=vec3(_local(item, seat)), front=local_front, standing=_optional(item, standing))
        )
    warnings = [f"a seat and back stand in for the missing mesh of {listed(proxies)}"] if proxies else []
    if strangers:
        advice = "give it a bbox" if is_own else "name the file with --scene-context to match them by position"
        warnings.append(f"the scene has no object for {listed(strangers)}; {advice}")
    elif not hints:
        if not objects:
            raise SmartSocketsError(f'no object has {_TARGETS}["{_SEAT_MODE}"] or a box')
        warnings.append(f'no object has {_TARGETS}["{_SEAT_MODE}"], so the file is not used')
    return replace(scene, objects=tuple(objects.values()), hints=tuple(hints)), warnings


def with_tasks(scene: Scene, document: Any, is_own: bool) -> tuple[Scene, list[str]]:
    """Each path goes to the hinted seat that it leads to or, without one, to the object at its target."""
    records = find_records(document, _TASK_KEYS, scene)
    hints = list(scene.hints)
    warnings = []
    seats = np.array([transform_points(scene[hint.object].object_to_world, hint.seat) for hint in hints]).reshape(-1, 3)
    owners = np.array([hint.object for hint in hints], object)
    unused = []
    for record in records:
        target = record.point("target_xyz")
        standing = record.point("standing_xy", flat=True)
        path = record.path("path_points")
        if standing is None and not len(path):
            continue
        end = target if target is not None else standing if standing is not None else path[-1]
        item = _object_for(scene, record, target, is_own)
        gaps = np.linalg.norm((seats - end)[:, : 2 if target is None else 3], axis=1)
        if item is not None:
            gaps[owners != item.name] = np.inf
        may_match = item is not None or is_own or not record.name
        if may_match and gaps.min(initial=np.inf) < (_BESIDE_A_SEAT if target is None else _SAME_SEAT):
            index = int(gaps.argmin())
        elif item is not None:
            index = len(hints)
            hints.append(Hint(object=item.name, seat=vec3(_local(item, end)), is_seat=False))
        else:
            unused.append(record.name or next(iter(record.found.values())).holder or "the task")
            continue
        hint = hints[index]
        item = scene[hints[index].object]
        if hint.path and len(path):
            warnings.append(f"several paths lead to one seat of {item.name!r}, and the first is used")
        hints[index] = replace(
            hint,
            standing=hint.standing or _optional(item, standing),
            path=hint.path or tuple(map(vec3, _local(item, path))),
        )
    if unused:
        warnings.append(f"no object of the scene is the target of {listed(unused)}")
    if not any("standing_xy" in record or "path_points" in record for record in records):
        warnings.append("it has neither path_points nor standing_xy, so the file is not used")
    return replace(scene, hints=tuple(hints)), list(dict.fromkeys(warnings))


def _merged(records: list[Record]) -> list[Record]:
    """Records of one name are one object, but each sit target is a seat of its own."""
    shared: dict[str, Record] = {}
    for record in reversed(records):  # the outermost first
        if record.name:
            shared.setdefault(record.name, Record(name=record.name)).add(record)
    seats = [record for record in records if _seat(record) is not None]
    for record in seats:
        record.add(shared.get(record.name, record))
    seated = {record.name for record in seats}
    return seats + [record for name, record in reversed(shared.items()) if name not in seated]


def _seat(record: Record) -> Floats | None:
    if _TARGETS not in record:
        return None
    targets = record.found[_TARGETS]
    seat = decode(dict[str, Any], targets.value, targets.place).get(_SEAT_MODE)
    return None if seat is None else decode_point(Point, seat, f"{targets.place}.{_SEAT_MODE}")


def _front(record: Record) -> Floats | None:
    front = record.point(_FRONT, flat=True)
    if front is None:
        return None
    require_sideways(level(front), record.found[_FRONT].place)
    return level(front)


def _object_for(scene: Scene, record: Record, point_world: Floats | None, is_own: bool) -> SceneObject | None:
    """The solid of the record's name. Failing that, the largest piece of furniture whose box holds the point."""
    candidates = []
    if record.name in scene:
        family = scene.solids_under(record.name)
        candidates = family[:1] if scene[record.name].mesh is not None else family
    elif point_world is not None and (is_own or not record.name):
        near = scene.solids_within(point_world - _ON_AN_OBJECT, point_world + _ON_AN_OBJECT)
        near = [item for item in near if item.role is not Role.STRUCTURE]
        candidates = [item for item in near if is_furniture_sized(item)] or near
    return max(candidates, key=lambda item: np.ptp(item.bounds_world, axis=0).prod(), default=None)


def _local(item: SceneObject, points_world: Floats) -> Floats:
    return transform_points(np.linalg.pinv(item.object_to_world), points_world)


def _optional(item: SceneObject, point_world: Floats | None) -> Vec3 | None:
    return None if point_world is None else vec3(_local(item, point_world))
