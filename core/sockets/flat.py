"""Slots as game engines take them: a node for each socket, whose properties are only text and numbers.

Importers turn and scale a node's axes as they see fit, so only positions are read back. That is why a front is a node
too, which stands ahead of its socket.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from ..base.arrays import Floats, Vec3, unit, vec3
from ..base.codec import Whole, decode
from ..base.coordinates import UP_WORLD, transform_points
from ..base.errors import FieldError, SmartSocketsError, UnknownNameError
from ..base.input_limits import MAX_COORDINATE
from ..base.version import FORMAT, SOCKET_STAMP
from ..interactions.catalogue import anchor_of, interaction_named
from ..scene.model import Scene
from ..schemas import PINNABLE, START, ObjectSocket, Overrides, Slot
from .overrides import overrides_document, overrides_from_text, parse_overrides
from .socket_file import LARGEST_RADIUS

PREFIX = "socket_"
"""Of every property."""
_PINS = {f"pin_{part}": part for part in PINNABLE}
_PATH = "path_point"
_FRONT_AHEAD = 0.25  # metres
_LEAST_LENGTH = 1e-9

Properties: TypeAlias = Mapping[str, str | int | float]


@dataclass(frozen=True, eq=False)
class SocketNode:
    """A node to write. It faces its own -Y with Z up, as Blender's characters do, and its unit is the metre."""

    label: str
    """It tells the node from the others of its object, as in `slot0_seat_center`."""
    node_to_parent: Floats
    properties: Properties
    front: "SocketNode | None" = None
    """A child of this one."""


class FoundNode(NamedTuple):
    """A node that carries the stamp, with whatever properties it has."""

    name: str
    position_object: Vec3
    properties: Mapping[str, Any]


class FoundSlots(NamedTuple):
    slots: tuple[Slot, ...]
    warnings: tuple[str, ...]


class _Stored(Struct, frozen=True, rename=lambda name: PREFIX + name):
    """The fields after `index` describe the slot, and are on its main socket alone."""

    slot: Annotated[str, Meta(min_length=1, description="a name")]
    action: str
    name: str
    alternative: Whole = 0
    radius: (
        Annotated[float, Meta(gt=0, le=LARGEST_RADIUS, description=f"above 0 and at most {LARGEST_RADIUS:g} m")] | None
    ) = None
    index: Whole = 0
    tags: str = ""
    enabled: bool | Annotated[int, Meta(ge=0, le=1, description="0 or 1")] = True
    confidence: float = 1.0
    source: str = "artist"
    overrides: str = "{}"


class _Place(NamedTuple):
    """Which of a slot's nodes one is."""

    alternative: int
    name: str
    number: int = 0


class _Read(NamedTuple):
    node: FoundNode
    stored: _Stored


class _DamagedNodeError(SmartSocketsError):
    def __init__(self, node: FoundNode, cause: object) -> None:
        super().__init__(f"the socket node {node.name!r} is damaged: {cause}")


def nodes_of(slot: Slot, object_to_world: Floats) -> Iterator[SocketNode]:
    """Children of the slot's object. A node with no front of its own faces as its main socket does."""
    for alternative, sockets in enumerate((slot.sockets, *slot.alternatives)):
        front = sockets[slot.anchor].front or (0.0, -1.0, 0.0)
        axes = _axes_object(front, object_to_world)
        points = {_Place(alternative, name): socket for name, socket in sockets.items()}
        if alternative == 0:
            points |= _override_points(slot.overrides)
        for place, socket in points.items():
            node_to_object = np.eye(4)
            node_to_object[:3] = np.c_[axes, socket.position]
            extra = {} if socket.radius is None else {"radius": float(socket.radius)}
            if place == _Place(0, slot.anchor):
                extra |= _slot_fields(slot)
            node = _node(slot, place, node_to_object, extra)
            yield replace(node, front=_front_node(slot, alternative)) if place.name == slot.anchor else node


def slots_from_nodes(
    object_name: str, nodes: Iterable[FoundNode], vet: Callable[[Overrides], None] = lambda overrides: None
) -> FoundSlots:
    """The slots of one object. One with a damaged node is left out whole. `vet` may refuse a slot's overrides."""
    groups: dict[str, list[FoundNode]] = {}
    for node in nodes:
        groups.setdefault(str(node.properties.get(f"{PREFIX}slot")), []).append(node)
    slots = []
    warnings = []
    for name in sorted(groups, key=lambda name: (len(name), name)):  # slot2 comes before slot10
        try:
            slots.append(_slot(object_name, groups[name], vet))
        except _DamagedNodeError as error:
            warnings.append(f"A slot of {object_name!r} is left out, since {error}.")
    return FoundSlots(tuple(slots), tuple(warnings))


def with_node_slots(scene: Scene, properties: Mapping[str, Mapping[str, Any]]) -> Scene:
    """The scene with slots in place of the nodes that carry the stamp. `properties` has theirs, by their names."""
    if not properties:
        return scene
    by_owner: dict[str, list[FoundNode]] = {}
    warnings = list(scene.warnings)
    for name, own in properties.items():
        owner = next((above for above in scene.ancestors(name) if above not in properties), None)
        if owner is None:
            warnings.append(orphan_warning(name))
        else:
            world_to_object = np.linalg.pinv(scene[owner].object_to_world)
            position = vec3(transform_points(world_to_object, scene[name].object_to_world[:3, 3]))
            by_owner.setdefault(owner, []).append(FoundNode(name, position, own))
    slots = list(scene.slots)
    for owner in sorted(by_owner):
        found = slots_from_nodes(owner, by_owner[owner])
        slots += found.slots
        warnings += found.warnings
    bare = {name for name in properties if all(scene[member].mesh is None for member in scene.family(name))}
    gone = {member for name in bare for member in scene.family(name)} - by_owner.keys()
    gone -= {above for owner in by_owner for above in scene.ancestors(owner)}
    objects = tuple(item for item in scene.objects if item.name not in gone)
    return replace(scene, objects=objects, slots=tuple(slots), warnings=tuple(warnings))


def orphan_warning(node_name: str) -> str:
    return f"The socket node {node_name!r} is left out, since it is the child of no object."


def _axes_object(front_object: Vec3, object_to_world: Floats) -> Floats:
    """Columns (3, 3) that are a metre long in the world, and square in the object's frame: a node has no shear."""
    linear = object_to_world[:3, :3]
    back = -unit(front_object)
    left = np.cross(back, np.linalg.pinv(linear) @ UP_WORLD)
    if np.linalg.norm(left) < _LEAST_LENGTH:  # it faces straight up or down
        left = np.cross(back, np.eye(3)[np.abs(back).argmin()])
    axes = np.c_[unit(left), back, np.cross(unit(left), back)]
    lengths = np.linalg.norm(linear @ axes, axis=0)
    return np.asarray(axes / np.where(lengths > _LEAST_LENGTH, lengths, 1.0))


def _override_points(overrides: Overrides) -> dict[_Place, ObjectSocket]:
    pins = {_Place(0, name): overrides.pins[part] for name, part in _PINS.items() if part in overrides.pins}
    path = {_Place(0, _PATH, number): point for number, point in enumerate(overrides.path)}
    return {place: ObjectSocket(point) for place, point in (pins | path).items()}


def _slot_fields(slot: Slot) -> dict[str, Any]:
    fields = {"enabled": int(slot.enabled), "confidence": float(slot.confidence), "source": slot.source}
    if slot.tags:
        fields["tags"] = ",".join(slot.tags)
    if others := overrides_document(replace(slot.overrides, pins={}, path=())):
        fields["overrides"] = json.dumps(others)
    return fields


def _front_node(slot: Slot, alternative: int) -> SocketNode:
    front_to_socket = np.eye(4)
    front_to_socket[1, 3] = -_FRONT_AHEAD
    return _node(slot, _Place(alternative, anchor_of(slot.action).axis), front_to_socket, {})


def _node(slot: Slot, place: _Place, node_to_parent: Floats, extra: Properties) -> SocketNode:
    fields = {"slot": slot.name, "action": slot.action, "name": place.name, "alternative": place.alternative, **extra}
    label = f"{slot.name}_{place.name}"
    if place.name == _PATH:
        fields["index"] = place.number
        label += f"_{place.number}"
    if place.alternative:
        label += f"_alt{place.alternative}"
    properties = {SOCKET_STAMP: FORMAT} | {PREFIX + key: value for key, value in fields.items()}
    return SocketNode(label=label, node_to_parent=node_to_parent, properties=properties)


def _slot(object_name: str, nodes: Sequence[FoundNode], vet: Callable[[Overrides], None]) -> Slot:
    reads = [_Read(node, _decoded(node)) for node in nodes]
    first = reads[0]
    places: dict[_Place, _Read] = {}
    for read in reads:
        if read.stored.action != first.stored.action:
            raise _DamagedNodeError(read.node, f"its {PREFIX}action is not that of {first.node.name!r}")
        place = _Place(read.stored.alternative, read.stored.name, read.stored.index if read.stored.name == _PATH else 0)
        if (twin := places.setdefault(place, read)) is not read:
            raise _DamagedNodeError(read.node, f"it is the same socket as {twin.node.name!r}; change its {PREFIX}slot")
    alternatives = sorted({0, *(place.alternative for place in places)})
    sockets, *others = (_sockets(places, alternative, first) for alternative in alternatives)
    main = places[_Place(0, anchor_of(first.stored.action).name)]
    return Slot(
        action=main.stored.action,
        object=object_name,
        name=main.stored.slot,
        sockets=sockets,
        alternatives=tuple(others),
        tags=tuple(filter(None, map(str.strip, main.stored.tags.split(",")))),
        enabled=bool(main.stored.enabled),
        confidence=round(main.stored.confidence, 6),
        source=main.stored.source,
        overrides=_overrides(main, places, vet),
    )


def _decoded(node: FoundNode) -> _Stored:
    try:
        if (written := decode(Whole, node.properties[SOCKET_STAMP], SOCKET_STAMP)) > FORMAT:
            raise FieldError(SOCKET_STAMP, f"is {written}, but this release reads up to {FORMAT}")
        stored = decode(_Stored, dict(node.properties))
        anchor = anchor_of(stored.action)
        known = [*_socket_names(stored.action), anchor.axis, *_PINS, _PATH]
        if stored.name not in known:
            raise UnknownNameError("socket", stored.name, known)
        if not all(abs(number) <= MAX_COORDINATE for number in node.position_object):
            raise SmartSocketsError("its position is NaN, infinite or huge")
    except SmartSocketsError as error:
        raise _DamagedNodeError(node, error) from error
    return stored


def _socket_names(action: str) -> list[str]:
    return [anchor_of(action).name, *(region.name for region in interaction_named(action).regions), START]


def _sockets(places: Mapping[_Place, _Read], alternative: int, first: _Read) -> dict[str, ObjectSocket]:
    anchor = anchor_of(first.stored.action)
    reads = {place.name: read for place, read in places.items() if place.alternative == alternative}
    for name in (anchor.name, anchor.axis):
        if name not in reads:
            witness = reads.get(anchor.name, next(iter(reads.values()), first))
            raise _DamagedNodeError(witness.node, f"its slot has no node for {name}")
    ahead = np.subtract(reads[anchor.axis].node.position_object, reads[anchor.name].node.position_object)
    if np.linalg.norm(ahead) < _LEAST_LENGTH:
        raise _DamagedNodeError(reads[anchor.axis].node, f"it stands on {anchor.name}, and so shows no direction")
    return {
        name: ObjectSocket(
            position=reads[name].node.position_object,
            front=vec3(unit(ahead)) if name == anchor.name else None,
            radius=None if (radius := reads[name].stored.radius) is None else round(radius, 6),
        )
        for name in _socket_names(first.stored.action)
        if name in reads
    }


def _overrides(main: _Read, places: Mapping[_Place, _Read], vet: Callable[[Overrides], None]) -> Overrides:
    points = {place: places[place].node.position_object for place in sorted(places)}
    pins = {_PINS[place.name]: list(point) for place, point in points.items() if place.name in _PINS}
    path = [list(point) for place, point in points.items() if place.name == _PATH]
    try:
        others = overrides_from_text(main.stored.overrides, f"{PREFIX}overrides")
        placed = parse_overrides({"pins": pins, "path": path})
        overrides = replace(others, pins=placed.pins, path=placed.path)
        vet(overrides)
    except SmartSocketsError as error:
        raise _DamagedNodeError(main.node, error) from error
    return overrides
