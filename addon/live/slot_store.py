"""Where edited slots go: onto their object or, where the shot has its own, into the scene."""

from collections.abc import Sequence
from dataclasses import replace

from bpy.types import PropertyGroup, Scene

from ...core.base.errors import SmartSocketsError
from ...core.planning.scene import find_slots
from ...core.schemas import Slot
from ..reading.scene_reader import Reading
from ..storage import socket_overrides, stored_slots
from ..storage.stored_shot import read_step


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


def keep_found(scene: Scene, reading: Reading, edited: Slot) -> None:
    """Store a slot that a step found for itself, with all that steps of its action can now choose from.

    Once an object has a slot, no more are looked for. Its names are shared by all actions, so some may change.
    """
    require_editable(reading, edited.object)
    action = edited.action
    stored = {slot.object for slot in reading.scene.slots if slot.action == action}
    if edited.object in stored:
        raise SmartSocketsError("the shot is being planned again; try once it is done")
    steps = [step for actor in scene.smart_sockets.shot.actors for step in actor.steps if step.action == action]
    named = [read_step(step, reading.names).object for step in steps]
    found = find_slots(reading.geometry, action, [edited.object], reading.settings).slots
    if not all(named) and not stored:
        found += find_slots(reading.geometry, action, None, reading.settings).slots
    by_id = {slot.id: slot for slot in (*found, edited) if is_editable(reading, slot.object)}
    for name in dict.fromkeys(slot.object for slot in by_id.values()):
        old = [slot for slot in reading.scene.slots if slot.object == name]
        new = {slot.name: slot for slot in by_id.values() if slot.object == name}
        taken = {*(slot.name for slot in old), *new}
        free = (one for one in stored_slots.free_names(reading.homes[name].find()) if one not in taken)
        renamed = {slot.name: next(free) for slot in old if slot.name in new}
        write(scene, reading, name, [*old, *(replace(one, name=renamed.get(key, key)) for key, one in new.items())])
        for step, target in zip(steps, named, strict=True):
            if step.slot in renamed and target in (name, *reading.geometry.ancestors(name)):
                step.slot = renamed[step.slot]


def properties_of(scene: Scene, reading: Reading, slot: Slot) -> PropertyGroup | None:
    """None for a slot that is not stored."""
    if slot.id not in {one.id for one in reading.scene.slots}:
        return None
    if slot.object in reading.overridden and (
        override := socket_overrides.overrides_in(scene, reading.names).get(slot.object)
    ):
        return override.slots.get(slot.name)
    home = reading.homes[slot.object].find_if_there() if slot.object in reading.homes else None
    return home and home.smart_sockets.slots.get(slot.name)
