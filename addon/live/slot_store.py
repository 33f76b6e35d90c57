"""Where edited slots go: onto their object or, where the shot has its own, into the scene."""

from collections.abc import Sequence

from bpy.types import PropertyGroup, Scene

from ...core.schemas import Slot
from ..reading.scene_reader import Reading
from ..storage import socket_overrides, stored_slots


def is_editable(reading: Reading, name: str) -> bool:
    home = reading.homes[name].find_if_there() if name in reading.homes else None
    return name in reading.overridden or (home is not None and stored_slots.is_editable(home))


def require_editable(reading: Reading, name: str) -> None:
    if name not in reading.overridden:
        stored_slots.require_editable(reading.homes[name].find(), remedy=", or click Override for This Shot")


def write(scene: Scene, reading: Reading, name: str, slots: Sequence[Slot]) -> None:
    """Replace the slots of one object."""
    require_editable(reading, name)
    if name in reading.overridden:
        socket_overrides.write_override(scene, reading.names, name, slots)
    else:
        stored_slots.write_slots(reading.homes[name].find(), slots)


def write_among_siblings(scene: Scene, reading: Reading, slots: Sequence[Slot]) -> None:
    """Replace or add some slots, of any objects."""
    wanted = {slot.id: slot for slot in (*reading.scene.slots, *slots)}
    for name in dict.fromkeys(slot.object for slot in slots):
        write(scene, reading, name, [slot for slot in wanted.values() if slot.object == name])


def properties_of(scene: Scene, reading: Reading, slot: Slot) -> PropertyGroup | None:
    """None for a slot that is not stored."""
    if (override := socket_overrides.overrides_in(scene, reading.names).get(slot.object)) is not None:
        return override.slots.get(slot.name)
    home = reading.homes[slot.object].find_if_there() if slot.object in reading.homes else None
    return home and home.smart_sockets.slots.get(slot.name)
