"""Slots as JSON: the file that `--sockets` reads, and that every export writes for editing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from ..base.arrays import Floats, Vec3, vec3
from ..base.codec import decode, require_format, texts_among, within
from ..base.coordinates import UP_WORLD, Frame, level, transform_directions, transform_points
from ..base.errors import FieldError, UnknownKeyError, UnknownNameError
from ..base.files import blaming, read_json
from ..base.input_limits import MAX_SLOTS
from ..base.json_points import require_near_origin, require_sideways
from ..base.version import FORMAT
from ..interactions.catalogue import anchor_of, default_interaction, interaction_named, slot_interactions
from ..interactions.interaction import Anchor, RegionRole
from ..scene.model import Scene
from ..schemas import START, ObjectSocket, Slot, Sockets
from .overrides import overrides_document, parse_overrides

_FRAMES = {
    "object": Frame.OBJECT,
    "object_local": Frame.OBJECT,
    "world_or_object": Frame.OBJECT,
    "world": Frame.WORLD,
    "sage_world": Frame.WORLD,
}
LARGEST_RADIUS = 10.0


@dataclass(frozen=True)
class _StoredSocket:
    """A point, an axis or a region. An axis may give `xy` in place of `xyz`, and a region `center_xy`."""

    xyz: Vec3 | None = None
    xy: tuple[float, float] | None = None
    center_xy: tuple[float, float] | None = None
    height: float | None = None
    radius: float | None = None
    frame: str = ""


_StoredSockets: TypeAlias = dict[str, _StoredSocket | None]


class _StoredSlot(Struct, frozen=True, forbid_unknown_fields=True):
    object_id: str
    format: Any = None
    action: str = ""
    slot: str = ""
    object_sockets: _StoredSockets = {}
    alternatives: list[_StoredSockets] = []
    tags: list[Any] = []
    enabled: bool = True
    confidence: float = 1.0
    source: str = ""
    overrides: dict[str, Any] = {}


@dataclass(frozen=True)
class _StoredSlots:
    slots: Annotated[list[_StoredSlot], Meta(max_length=MAX_SLOTS)]


def slots_document(slots: Iterable[Slot]) -> dict[str, Any]:
    return {"format": FORMAT, "slots": [slot_document(slot) for slot in slots]}


def slot_document(slot: Slot) -> dict[str, Any]:
    return {
        "object_id": slot.object,
        "action": slot.action,
        "slot": slot.name,
        "object_sockets": sockets_document(slot.sockets, slot.interaction.anchor),
        "alternatives": [sockets_document(sockets, slot.interaction.anchor) for sockets in slot.alternatives],
        "tags": slot.tags,
        "enabled": slot.enabled,
        "confidence": slot.confidence,
        "source": slot.source,
        "overrides": overrides_document(slot.overrides),
    }


def axis_names() -> dict[str, str]:
    """What files call the front of each anchor. Of two interactions that share an anchor's name, the first says."""
    return {anchor.name: anchor.axis for anchor in map(anchor_of, reversed(list(slot_interactions())))}


def sockets_document(sockets: Sockets, anchor: Anchor | None = None) -> dict[str, Any]:
    """A slot is read back by its own `anchor`, whatever another interaction calls the front of one of that name."""
    axes = axis_names() | ({anchor.name: anchor.axis} if anchor else {})
    document: dict[str, Any] = {}
    for name, socket in sockets.items():
        radius = {} if socket.radius is None else {"radius": socket.radius}
        document[name] = {"xyz": socket.position, **radius, "frame": socket.frame}
        if socket.front is not None:
            document[axes[name]] = {"xyz": socket.front, "frame": socket.frame}
    return document


def read_slots(path: str | PathLike[str], scene: Scene) -> tuple[Slot, ...]:
    """A file holds `{"slots": [...]}`, a bare list of slots, or one slot. Every slot comes back object-local."""
    document = read_json(Path(path))
    with blaming(path):
        return parse_slots(document, scene)


def parse_slots(document: Any, scene: Scene) -> tuple[Slot, ...]:
    slots: dict[str, Slot] = {}
    counts: Counter[str] = Counter()
    for place, stored in _stored_slots(document).items():
        with within(place):
            slot = _slot(stored, scene, usual_name=f"slot{counts[stored.object_id]}")
            if slot.id in slots:
                raise FieldError("slot", f"gives the id {slot.id!r} a second time")
        slots[slot.id] = slot
        counts[stored.object_id] += 1
    return tuple(slots.values())


def _stored_slots(document: Any) -> dict[str, _StoredSlot]:
    """By their places in the file."""
    root = document if isinstance(document, dict) else {"slots": document}
    require_format(root, FORMAT)
    if root.get("slots") is None:
        return {} if root.keys() - {"format", "slots"} == {"joints"} else {"": decode(_StoredSlot, root)}
    return {f"slots[{index}]": stored for index, stored in enumerate(decode(_StoredSlots, root).slots)}


def _slot(stored: _StoredSlot, scene: Scene, usual_name: str) -> Slot:
    action = stored.action or default_interaction().name
    if action not in slot_interactions():
        raise UnknownNameError("action", action, slot_interactions())
    name = scene.spelling_of(stored.object_id)
    object_to_world = scene[name].object_to_world

    def read(sockets: _StoredSockets, place: str) -> Sockets:
        with within(place):
            return _SocketReader(sockets, action, object_to_world).sockets()

    return Slot(
        action=action,
        object=name,
        name=stored.slot or usual_name,
        sockets=read(stored.object_sockets, "object_sockets"),
        alternatives=tuple(read(other, f"alternatives[{index}]") for index, other in enumerate(stored.alternatives)),
        tags=texts_among(stored.tags),
        enabled=stored.enabled,
        confidence=stored.confidence,
        source=stored.source or "artist",
        overrides=parse_overrides(stored.overrides),
    )


class _SocketReader:
    """Reads one set of sockets, each of which may be in the object's frame or the world's."""

    def __init__(self, stored: Mapping[str, _StoredSocket | None], action: str, object_to_world: Floats) -> None:
        interaction = interaction_named(action)
        support = interaction.region(RegionRole.SUPPORT)
        self._anchor = anchor_of(action)
        self._support = support.name if support else ""
        self._regions = [*(region.name for region in interaction.regions), START]
        self._stored = {name: socket for name, socket in stored.items() if socket is not None}
        self._object_to_world = object_to_world
        known = list(filter(None, (self._anchor.name, self._anchor.axis, *self._regions, self._anchor.right_axis)))
        if unknown := stored.keys() - set(known):
            raise UnknownKeyError("", min(unknown), known)

    def sockets(self) -> Sockets:
        centre = self._point_world(self._anchor.name, flat_key=None)
        support = self._stored.get(self._support)
        if support is not None and support.height is not None:
            height = transform_points(self._to_world(support), (0, 0, support.height))[2]
            centre = (centre[0], centre[1], float(height))
        anchor = ObjectSocket(position=centre, front=self._front_world(), frame=Frame.WORLD)
        sockets = {self._anchor.name: anchor, **dict(self._regions_world(centre))}
        return {name: socket.to_object(self._object_to_world) for name, socket in sockets.items()}

    def _regions_world(self, centre: Vec3) -> Iterator[tuple[str, ObjectSocket]]:
        for name in filter(self._stored.__contains__, self._regions):
            radius = self._stored[name].radius
            if radius is not None and not 0 < radius <= LARGEST_RADIUS:
                raise FieldError(f"{name}.radius", f"must be above 0 and at most {LARGEST_RADIUS:g} m")
            position = centre if name == self._support else self._point_world(name, flat_key="center_xy")
            yield name, ObjectSocket(position=position, radius=radius, frame=Frame.WORLD)

    def _front_world(self) -> Vec3:
        name = self._anchor.axis
        if name not in self._stored and self._anchor.right_axis in self._stored:
            name = self._anchor.right_axis
        vector = self._vector(name, flat_key="xy")
        axis = level(transform_directions(self._to_world(self._stored[name]), vector))
        require_sideways(axis, name)
        return vec3(axis if name == self._anchor.axis else np.cross(UP_WORLD, axis))

    def _point_world(self, name: str, flat_key: str | None) -> Vec3:
        vector = self._vector(name, flat_key)
        point = transform_points(self._to_world(self._stored[name]), vector)
        require_near_origin(point, name)
        return vec3(point)

    def _vector(self, name: str, flat_key: str | None) -> Vec3:
        socket = self._stored.get(name, _StoredSocket())
        if socket.xyz is not None:
            return socket.xyz
        if flat_key and (flat := getattr(socket, flat_key)):
            return vec3((*flat, 0.0))
        raise FieldError(name, f"needs xyz or {flat_key}" if flat_key else "needs xyz")

    def _to_world(self, socket: _StoredSocket) -> Floats:
        frame = socket.frame or "object"
        if frame not in _FRAMES:
            raise UnknownNameError("frame", frame, _FRAMES)
        return self._object_to_world if _FRAMES[frame] is Frame.OBJECT else np.eye(4)
