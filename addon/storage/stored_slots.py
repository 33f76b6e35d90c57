"""Slots to and from an object's stored properties."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count
from math import isfinite

from bpy.types import Object

from ...core.base.arrays import vec3
from ...core.base.coordinates import transform_points
from ...core.base.errors import SmartSocketsError
from ...core.base.input_limits import MAX_COORDINATE
from ...core.base.version import FORMAT
from ...core.interactions.catalogue import anchor_of, interactions
from ...core.interactions.vetting import fault_of_name
from ...core.schemas import ObjectSocket, Overrides, Slot
from ...core.sockets.editing import Claim, transformed
from ...core.sockets.overrides import overrides_document, overrides_from_text
from ...core.solver.limits import require_known_limits
from . import landmarks
from .properties import StoredSlot
from .socket_empties import SocketEmpties


class DamagedSocketsError(SmartSocketsError):
    """What an object stores cannot be understood. Nothing writes over it unless the user asks."""


def has_sockets(home: Object) -> bool:
    """A newer format may keep them where this release does not look."""
    return bool(home.smart_sockets.slots) or home.smart_sockets.format > FORMAT


def read_slots(home: Object, object_name: str) -> list[Slot]:
    """`object_name` is the scene's name for the object, or for one instance of it.

    Until an object has stored any, its slots are those of the socket empties under it, so the first edit stores them.
    Those of an interaction whose file is not here are left out, and every write keeps them.
    """
    return [slot for slot in _read_all(home, object_name) if slot.action in interactions()]


def missing_actions(home: Object) -> set[str]:
    return {stored.action for stored in home.smart_sockets.slots} - interactions().keys()


def _foreign_slots(home: Object) -> list[Slot]:
    """In the mesh's present coordinates."""
    stored = _read_all(home, home.name) if missing_actions(home) else []
    return [slot for slot in stored if slot.action not in interactions()]


def _read_all(home: Object, object_name: str) -> list[Slot]:
    _require_known_format(home)
    if not (home.smart_sockets.slots or home.smart_sockets.format):
        return list(SocketEmpties().slots_of(home, object_name).slots)
    slots: dict[str, Slot] = {}
    for stored in home.smart_sockets.slots:
        try:
            if stored.name in slots:
                raise SmartSocketsError("its name is used twice")
            slots[stored.name] = read_slot(stored, object_name)
        except SmartSocketsError as error:
            raise DamagedSocketsError(f"the sockets of {home.name!r} are damaged: {stored.name}: {error}") from error
    matrix = landmarks.stored_to_current(home)
    return [slot if matrix is None else transformed(slot, matrix) for slot in slots.values()]


def write_slots(home: Object, slots: Sequence[Slot]) -> None:
    """Replace an object's slots. Where the artist first edits one that was found or copied, the spot is claimed."""
    require_editable(home)
    copies = copied_names(home)
    by_name = {slot.name: slot for slot in slots}
    before = read_slots(home, home.name)
    foreign = _foreign_slots(home)
    _catch_up(home)
    for old in before:
        new = by_name.get(old.name)
        is_edited = new is not None and new.source != "geometry" and replace(new, object=old.object) != old
        if is_edited and (old.source == "geometry" or old.name in copies):
            claim_spot(home, old)
            copies.discard(old.name)
    _replace_slots(home, [*slots, *foreign], copies)


def write_copies(home: Object, slots: Sequence[Slot], copies: Collection[str], claims: Sequence[Claim]) -> None:
    """Replace an object's slots. Those named in `copies`, and the `claims`, come from a similar object."""
    _require_known_format(home)
    require_editable(home)
    foreign = _foreign_slots(home)
    copies = {*copies, *(copied_names(home) & {slot.name for slot in foreign})}
    _catch_up(home)
    own = claims_of(home, with_copies=False)
    home.smart_sockets.claimed.clear()
    for claim in dict.fromkeys((*own, *claims)):
        _add_claim(home, claim, copied=claim not in own)
    _replace_slots(home, [*slots, *foreign], copies)


def discard_damaged(home: Object) -> int:
    """Remove the slots that cannot be read, keep the others, and return how many went."""
    require_editable(home)
    slots = home.smart_sockets.slots
    names = set()
    damaged = []
    for index, stored in enumerate(slots):
        try:
            read_slot(stored, home.name)
        except SmartSocketsError:
            damaged.append(index)
        else:
            if stored.name in names:
                damaged.append(index)
            names.add(stored.name)
    for index in reversed(damaged):
        slots.remove(index)
    home.update_tag()
    return len(damaged)


def copied_names(home: Object) -> set[str]:
    return {stored.name for stored in home.smart_sockets.slots if stored.copied}


def claim_spot(home: Object, slot: Slot) -> None:
    _add_claim(home, Claim.of(slot), copied=False)


def claims_of(home: Object, with_copies: bool = True) -> list[Claim]:
    """They are in the mesh's present coordinates."""
    points = [point for point in home.smart_sockets.claimed if with_copies or not point.copied]
    claims = [Claim(point.action, vec3(point.position[:])) for point in points]
    if claims and (matrix := landmarks.stored_to_current(home)) is not None:
        return [Claim(action, vec3(transform_points(matrix, position))) for action, position in claims]
    return claims


def free_names(home: Object) -> Iterator[str]:
    imported = () if home.smart_sockets.format else SocketEmpties().slots_of(home, home.name).slots
    first = max([home.smart_sockets.next_number, *map(_number_after, imported)])
    return (f"slot{number}" for number in count(first))


def is_editable(home: Object) -> bool:
    """Blender cannot save a change that removes what a library override inherits, so those count as linked."""
    override = home.override_library
    return home.library is None and (override is None or not override.reference.smart_sockets.slots)


def require_editable(home: Object, remedy: str = "") -> None:
    if not is_editable(home):
        raise SmartSocketsError(
            f"{home.name!r} is linked from a library; edit its sockets there, or make it local{remedy}"
        )


def _require_known_format(home: Object) -> None:
    if home.smart_sockets.format > FORMAT:
        raise SmartSocketsError(f"the sockets of {home.name!r} are from a newer Smart Sockets; update the extension")


def _catch_up(home: Object) -> None:
    """Before a write: bring the claims into the mesh's present coordinates, which the new slots are already in."""
    if (matrix := landmarks.stored_to_current(home)) is not None:
        for point in home.smart_sockets.claimed:
            point.position = transform_points(matrix, point.position[:])
    landmarks.note(home)


def _add_claim(home: Object, claim: Claim, copied: bool) -> None:
    claimed = home.smart_sockets.claimed
    point = claimed.add()
    point.name = f"{claim.action}{len(claimed)}"  # a library override saves only one list entry of each name
    point.action = claim.action
    point.position = claim.position
    point.copied = copied


def _replace_slots(home: Object, slots: Sequence[Slot], copies: Collection[str]) -> None:
    stored = home.smart_sockets
    stored.format = FORMAT
    stored.slots.clear()
    for slot in slots:
        entry = stored.slots.add()
        write_slot(entry, slot)
        entry.copied = slot.name in copies
        stored.next_number = max(stored.next_number, _number_after(slot))
    home.update_tag()


def _number_after(slot: Slot) -> int:
    digits = slot.name.removeprefix("slot")
    return int(digits[:9]) + 1 if digits.isdecimal() else 0


def read_slot(stored: StoredSlot, object_name: str) -> Slot:
    sides: dict[int, dict[str, ObjectSocket]] = {}
    for socket in stored.sockets:
        if not all(abs(number) <= MAX_COORDINATE for number in (*socket.position, *socket.front, socket.radius)):
            raise SmartSocketsError(f"{socket.name} is NaN, infinite or huge")
        front = vec3(socket.front[:]) if any(socket.front) else None
        radius = round(socket.radius, 6) or None
        sides.setdefault(socket.side, {})[socket.name] = ObjectSocket(vec3(socket.position[:]), front, radius)
    if not isfinite(stored.confidence):
        raise SmartSocketsError("its confidence is NaN or infinite")
    # A name that could be the user's is no damage, since its file may be on another machine.
    is_foreign = stored.action not in interactions() and fault_of_name(stored.action) is None and 0 in sides
    if not is_foreign:
        anchor = anchor_of(stored.action).name
        if 0 not in sides or not all(anchor in side and side[anchor].front for side in sides.values()):
            raise SmartSocketsError(f"it has no {anchor} with a front")
    first, *alternatives = (sides[side] for side in sorted(sides))
    return Slot(
        action=stored.action,
        object=object_name,
        name=stored.name,
        sockets=first,
        alternatives=tuple(alternatives),
        tags=tuple(filter(None, map(str.strip, stored.tags.split(",")))),
        enabled=stored.enabled,
        confidence=round(stored.confidence, 6),
        source=stored.source,
        overrides=_read_overrides(stored.overrides_json or "{}"),
    )


def _read_overrides(text: str) -> Overrides:
    overrides = overrides_from_text(text, "overrides_json")
    require_known_limits(overrides.limits)
    return overrides


def write_slot(stored: StoredSlot, slot: Slot) -> None:
    stored.name = slot.name
    stored.action = slot.action
    stored.confidence = slot.confidence
    stored.enabled = slot.enabled
    stored.tags = ", ".join(slot.tags)
    stored.source = slot.source  # last, since setting the two above marks the slot as the artist's
    stored.overrides_json = json.dumps(overrides_document(slot.overrides))
    for side, sockets in enumerate((slot.sockets, *slot.alternatives)):
        for name, socket in sockets.items():
            entry = stored.sockets.add()
            entry.name = name
            entry.side = side
            entry.position = socket.position
            entry.front = socket.front or (0.0, 0.0, 0.0)
            entry.radius = socket.radius or 0.0
