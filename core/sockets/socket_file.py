"""Slots as JSON: the file that `--sockets` reads, and that every export writes for editing."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Floats, Vec3, vec3
from ..base.coordinates import UP_WORLD, Frame, level, transform_directions, transform_points
from ..base.errors import UnknownNameError
from ..base.files import blaming, read_json
from ..base.input_limits import MAX_COORDINATE, MAX_SLOTS
from ..base.json_entry import Entry
from ..base.version import FORMAT
from ..body.catalogue import load_skeleton
from ..scene.model import Scene
from ..scene.readers.hint_records import points_in
from ..schemas import ANCHORS, PINNABLE, START, KeyPose, ObjectSocket, Overrides, Slot, Sockets
from ..settings import FIRMNESS_RANGE, FIRMNESSES

_FRAMES = {
    "object": Frame.OBJECT, "object_local": Frame.OBJECT, "world_or_object": Frame.OBJECT,
    "world": Frame.WORLD, "sage_world": Frame.WORLD,
}  # fmt: skip
AXES = {
    "seat_center": "seat_front_axis",
    "grasp_center": "grasp_front_axis",
    "support_surface_center": "support_front_axis",
    "carry_destination": "carry_front_axis",
}
# Each action's sockets, besides its anchor, its axis and the start point.
_OTHER_SOCKETS = {
    "sit": ("seat_surface", "front_floor_region", "approach_region"),
    "pickup": ("top_surface", "left_grasp_side", "right_grasp_side", "approach_region"),
    "place": ("release_region", "front_approach_region"),
    "carry": (),
}
_SLOT_KEYS = (
    "format", "object_id", "action", "slot", "object_sockets", "alternatives", "tags", "enabled", "confidence",
    "source", "overrides",
)  # fmt: skip
_LARGEST_RADIUS = 10.0
_MOST_FRAMES = 10_000


def slots_document(slots: Iterable[Slot]) -> dict[str, Any]:
    return {"format": FORMAT, "slots": [slot_document(slot) for slot in slots]}


def slot_document(slot: Slot) -> dict[str, Any]:
    return {
        "object_id": slot.object,
        "action": slot.action,
        "slot": slot.name,
        "object_sockets": sockets_document(slot.sockets),
        "alternatives": [sockets_document(sockets) for sockets in slot.alternatives],
        "tags": slot.tags,
        "enabled": slot.enabled,
        "confidence": slot.confidence,
        "source": slot.source,
        "overrides": overrides_document(slot.overrides),
    }


def overrides_document(overrides: Overrides) -> dict[str, Any]:
    return {key: value for key, value in asdict(overrides).items() if value}


def sockets_document(sockets: Sockets) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for name, socket in sockets.items():
        radius = {} if socket.radius is None else {"radius": socket.radius}
        document[name] = {"xyz": socket.position, **radius, "frame": socket.frame}
        if socket.front is not None:
            document[AXES[name]] = {"xyz": socket.front, "frame": socket.frame}
    return document


def read_slots(path: str | PathLike[str], scene: Scene) -> tuple[Slot, ...]:
    """A file holds `{"slots": [...]}`, a bare list of slots, or one slot. Every slot comes back object-local."""
    document = read_json(Path(path))
    with blaming(path):
        return parse_slots(document, scene)


def parse_slots(document: Any, scene: Scene) -> tuple[Slot, ...]:
    root = Entry(document if isinstance(document, dict) else {"slots": document})
    root.require_format(FORMAT)
    if root.count("slots") > MAX_SLOTS:
        raise root.error("slots", f"holds more than the limit of {MAX_SLOTS:,}")
    slots: dict[str, Slot] = {}
    counts: dict[str, int] = {}
    for entry in root.items("slots") if "slots" in root else [root]:
        number = counts[entry.text("object_id")] = counts.get(entry.text("object_id"), -1) + 1
        slot = _slot(entry, scene, f"slot{number}")
        if slots.setdefault(slot.id, slot) is not slot:
            raise entry.error("slot", f"gives the id {slot.id!r} a second time")
    return tuple(slots.values())


def _slot(entry: Entry, scene: Scene, usual_name: str) -> Slot:
    entry.allow_only(_SLOT_KEYS)
    if "object_id" not in entry:
        raise entry.error("object_id", "is missing")
    if (action := entry.text("action") or "sit") not in _OTHER_SOCKETS:
        raise UnknownNameError("action", action, _OTHER_SOCKETS)
    name = scene.spelling_of(entry.text("object_id"))
    to_world = scene[name].object_to_world
    return Slot(
        action=action,
        object=name,
        name=entry.text("slot") or usual_name,
        sockets=_SocketReader(entry.child("object_sockets"), action, to_world).sockets(),
        alternatives=tuple(_SocketReader(other, action, to_world).sockets() for other in entry.items("alternatives")),
        tags=tuple(entry.texts("tags")),
        enabled=entry.flag("enabled", True),
        confidence=entry.number("confidence", 1.0),
        source=entry.text("source") or "artist",
        overrides=parse_overrides(entry.child("overrides")),
    )


def parse_overrides(entry: Entry) -> Overrides:
    entry.allow_only(asdict(Overrides()))
    pins, limits, frames = (entry.child(key) for key in ("pins", "limits", "stage_frames"))
    pins.allow_only(PINNABLE)
    return Overrides(
        pins={part: vec3(pins.numbers(part, (0, 0, 0))) for part in pins.values if part in pins},
        ignored_obstacles=tuple(entry.texts("ignored_obstacles")),
        limits={key: limits.number(key) for key in limits.values},
        stage_frames={key: min(frames.integer(key), _MOST_FRAMES) for key in frames.values},
        key_pose=_key_pose(entry.child("key_pose")) if "key_pose" in entry else None,
        mass=max(entry.number("mass"), 0.0) if "mass" in entry else None,
        carried=entry.text("carried") or None,
        path=tuple(map(vec3, points_in(entry, "path"))),
        accept_anyway=tuple(entry.texts("accept_anyway")),
        firmness=_firmness(entry) if "firmness" in entry else None,
    )


def _firmness(entry: Entry) -> float:
    """Pascals, or a preset's name."""
    if isinstance(name := entry.values["firmness"], str):
        if name not in FIRMNESSES:
            raise UnknownNameError("firmness", name, FIRMNESSES)
        return FIRMNESSES[name]
    low, high = FIRMNESS_RANGE
    if not low <= (pascals := entry.number("firmness")) <= high:
        raise entry.error("firmness", f"must be from {low:,.0f} to {high:,.0f} pascals, not {pascals:g}")
    return pascals


def _key_pose(entry: Entry) -> KeyPose:
    skeleton = load_skeleton(entry.text("skeleton"))
    if entry.count("rotation_vectors") != len(skeleton.joints):
        raise entry.error("rotation_vectors", f"must have a row for each of {len(skeleton.joints)} joints")
    rows = Entry(dict(zip(skeleton.names, entry.values["rotation_vectors"], strict=True)), entry.place)
    vectors = tuple(vec3(rows.numbers(joint, (0, 0, 0))) for joint in skeleton.names)
    return KeyPose(skeleton.name, vec3(entry.numbers("root_position", (0, 0, 0))), vectors)


class _SocketReader:
    """Reads one set of sockets, each of which may be in the object's frame or the world's."""

    def __init__(self, entry: Entry, action: str, object_to_world: Floats) -> None:
        self._anchor, self._others = ANCHORS[action], (*_OTHER_SOCKETS[action], START)
        self._axis = AXES[self._anchor]
        entry.allow_only((self._anchor, self._axis, *self._others, *(["seat_right_axis"] if action == "sit" else [])))
        self._entry, self._object_to_world = entry, object_to_world

    def sockets(self) -> Sockets:
        centre = self._point(self._anchor, None)
        surface = self._entry.child("seat_surface")
        if "height" in surface:
            height = transform_points(self._to_world(surface), (0, 0, surface.number("height")))[2]
            centre = (centre[0], centre[1], float(height))
        sockets = {self._anchor: ObjectSocket(centre, self._front(), frame=Frame.WORLD), **dict(self._regions(centre))}
        return {name: socket.to_object(self._object_to_world) for name, socket in sockets.items()}

    def _regions(self, centre: Vec3) -> Iterator[tuple[str, ObjectSocket]]:
        for name in self._others:
            if name in self._entry:
                region = self._entry.child(name)
                radius = region.number("radius") if "radius" in region else None
                if radius is not None and not 0 < radius <= _LARGEST_RADIUS:
                    raise region.error("radius", f"must be above 0 and at most {_LARGEST_RADIUS:g} m")
                position = centre if name == "seat_surface" else self._point(name, "center_xy")
                yield name, ObjectSocket(position, radius=radius, frame=Frame.WORLD)

    def _front(self) -> Vec3:
        name = "seat_right_axis" if self._axis not in self._entry and "seat_right_axis" in self._entry else self._axis
        axis = level(transform_directions(self._to_world(self._entry.child(name)), self._vector(name, "xy")))
        if not np.linalg.norm(axis) > 0.5:
            raise self._entry.error(name, "must point sideways, not up, down or nowhere")
        return vec3(axis if name == self._axis else np.cross(UP_WORLD, axis))

    def _point(self, name: str, flat_key: str | None) -> Vec3:
        point = transform_points(self._to_world(self._entry.child(name)), self._vector(name, flat_key))
        if np.abs(point).max() > MAX_COORDINATE:
            raise self._entry.error(name, f"is past the limit of {MAX_COORDINATE:,.0f} m from the origin")
        return vec3(point)

    def _vector(self, name: str, flat_key: str | None) -> Floats:
        socket = self._entry.child(name)
        if socket.count("xyz"):
            return socket.numbers("xyz", (0, 0, 0))
        if flat_key and socket.count(flat_key):
            return np.r_[socket.numbers(flat_key, (0, 0)), 0.0]
        raise self._entry.error(name, f"needs xyz or {flat_key}" if flat_key else "needs xyz")

    def _to_world(self, socket: Entry) -> Floats:
        frame = socket.text("frame") or "object"
        if frame not in _FRAMES:
            raise UnknownNameError("frame", frame, _FRAMES)
        return self._object_to_world if _FRAMES[frame] is Frame.OBJECT else np.eye(4)
