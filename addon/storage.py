"""Slots to and from an object's stored properties."""

import json
from collections.abc import Iterator, Sequence
from itertools import count

from bpy.types import Object

from ..core.arrays import Vec3, vec3
from ..core.errors import SmartSocketsError
from ..core.json_entry import Entry
from ..core.schemas import ANCHOR, ObjectSocket, Slot
from ..core.sockets.socket_file import overrides_document, parse_overrides
from ..core.version import FORMAT
from .properties import StoredSlot


def read_slots(home: Object, object_name: str) -> list[Slot]:
    """`object_name` is the scene's name for the object, or for one instance of it."""
    _require_known_format(home)
    try:
        return [_read(stored, object_name) for stored in home.smart_sockets.slots]
    except (SmartSocketsError, ValueError) as error:
        raise SmartSocketsError(f"the sockets of {home.name!r} are damaged: {error}") from error


def write_slots(home: Object, slots: Sequence[Slot]) -> None:
    """Replace an object's slots. Where one that was found is moved or removed, the spot is marked as claimed."""
    _require_known_format(home)
    require_editable(home)
    stored = home.smart_sockets
    for old in read_slots(home, home.name):
        new = next((slot for slot in slots if slot.name == old.name), None)
        if old.source == "geometry" and new is not None and new.source != "geometry":
            claim(home, old)
    stored.format = FORMAT
    stored.slots.clear()
    for slot in slots:
        _write(stored.slots.add(), slot)
        if slot.name.removeprefix("slot").isdecimal():
            stored.next_number = max(stored.next_number, int(slot.name.removeprefix("slot")[:9]) + 1)
    home.update_tag()


def claim(home: Object, slot: Slot) -> None:
    home.smart_sockets.claimed.add().position = slot.sockets[ANCHOR].position


def claimed_points(home: Object) -> list[Vec3]:
    return [vec3(point.position[:]) for point in home.smart_sockets.claimed]


def free_names(home: Object) -> Iterator[str]:
    return (f"slot{number}" for number in count(home.smart_sockets.next_number))


def is_editable(home: Object) -> bool:
    """Blender cannot save a change that removes what a library override inherits, so those count as linked."""
    override = home.override_library
    return home.library is None and (override is None or not override.reference.smart_sockets.slots)


def require_editable(home: Object) -> None:
    if not is_editable(home):
        raise SmartSocketsError(f"{home.name!r} is linked from a library; edit its sockets there, or make it local")


def _require_known_format(home: Object) -> None:
    if home.smart_sockets.format > FORMAT:
        raise SmartSocketsError(f"the sockets of {home.name!r} are from a newer Smart Sockets; update the extension")


def _read(stored: StoredSlot, object_name: str) -> Slot:
    sides: dict[int, dict[str, ObjectSocket]] = {}
    for socket in stored.sockets:
        front = vec3(socket.front[:]) if any(socket.front) else None
        radius = round(socket.radius, 6) or None
        sides.setdefault(socket.side, {})[socket.name] = ObjectSocket(vec3(socket.position[:]), front, radius)
    if 0 not in sides or not all(ANCHOR in side and side[ANCHOR].front for side in sides.values()):
        raise SmartSocketsError(f"{stored.name} has no {ANCHOR} with a front")
    first, *alternatives = (sides[side] for side in sorted(sides))
    return Slot(
        stored.action,
        object_name,
        stored.name,
        first,
        tuple(alternatives),
        tags=tuple(filter(None, map(str.strip, stored.tags.split(",")))),
        enabled=stored.enabled,
        confidence=round(stored.confidence, 6),
        source=stored.source,
        overrides=parse_overrides(Entry(json.loads(stored.overrides_json or "{}"), "overrides")),
    )


def _write(stored: StoredSlot, slot: Slot) -> None:
    stored.name, stored.action, stored.confidence = slot.name, slot.action, slot.confidence
    stored.enabled, stored.tags = slot.enabled, ", ".join(slot.tags)
    stored.source = slot.source  # last, since setting the two above marks the slot as the artist's
    stored.overrides_json = json.dumps(overrides_document(slot.overrides))
    for side, sockets in enumerate((slot.sockets, *slot.alternatives)):
        for name, socket in sockets.items():
            entry = stored.sockets.add()
            entry.name, entry.side, entry.position = name, side, socket.position
            entry.front, entry.radius = socket.front or (0.0, 0.0, 0.0), socket.radius or 0.0
