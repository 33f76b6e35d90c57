"""Putting found, new and copied slots onto Blender objects."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Context, Object

from ..core.arrays import Vec3, vec3
from ..core.coordinates import transform_points
from ..core.errors import SmartSocketsError
from ..core.export.folder import SOCKETS_FILE
from ..core.scene.similarity import similar_objects
from ..core.schemas import Slot
from ..core.sockets import editing
from ..core.sockets.socket_file import read_slots
from . import storage
from .live import Live
from .scene_reader import Key


def names_of(live: Live, objects: Iterable[Object]) -> list[str]:
    return [live.reading.names[key] for key in map(Key.of, objects) if key in live.reading.names]


def carrier_of(live: Live, name: str) -> str:
    """The object itself or, for an instance of something linked, the nearest ancestor that can store sockets."""
    for candidate in (name, *live.reading.geometry.ancestors(name)):
        if candidate in live.reading.homes and storage.is_editable(live.reading.homes[candidate].find()):
            return candidate
    raise SmartSocketsError(f"{name!r} is linked from a library; add its sockets there, or make it local")


def store_found(context: Context, live: Live, found: Sequence[Slot], searched: Collection[str]) -> list[str]:
    """Merge proposals into what the objects have, and return the problems of those that cannot take them.

    `searched` objects that got no proposal lose those that were found on them before.
    """
    geometry, problems = live.reading.geometry, []
    by_object: dict[str, list[Slot]] = {
        name: []
        for name in searched
        if name in live.reading.homes and storage.is_editable(live.reading.homes[name].find())
    }
    for slot in found:
        try:
            carrier = carrier_of(live, slot.object)
        except SmartSocketsError as error:
            problems += [] if any(other.object == slot.object for other in live.slots.values()) else [str(error)]
        else:
            by_object.setdefault(carrier, []).append(editing.reassigned(slot, geometry, carrier))
    staying = [slot for slot in live.slots.values() if slot.source != "geometry" or slot.object not in by_object]
    taken = np.array([editing.anchor_to_world(slot, geometry)[:3, 3] for slot in staying]).reshape(-1, 3)
    for name, slots in by_object.items():
        claimed = map(vec3, transform_points(np.linalg.pinv(geometry[name].object_to_world), taken))
        _merge_into(live, name, slots, [*claimed, *storage.claimed_points(live.reading.homes[name].find())])
    live.refresh(context)
    return problems


def _merge_into(live: Live, name: str, slots: Sequence[Slot], claimed: Sequence[Vec3]) -> None:
    home = live.reading.homes[name].find()
    if (old := storage.read_slots(home, name)) or slots:
        storage.write_slots(home, editing.merged(live.reading.geometry, old, slots, claimed, storage.free_names(home)))


def add_slot(context: Context, live: Live, name: str, point_world: np.ndarray, front_world: np.ndarray) -> Slot:
    carrier = carrier_of(live, name)
    free_name = next(storage.free_names(live.reading.homes[carrier].find()))
    slot = editing.new_slot(live.reading.geometry, carrier, free_name, point_world, front_world)
    live.store_slot(context, slot)
    return slot


def remove_slot(context: Context, live: Live, slot: Slot) -> None:
    others = [other for other in live.slots.values() if other.object == slot.object and other.id != slot.id]
    live.store(context, slot.object, others)
    storage.claim(live.reading.homes[slot.object].find(), slot)


def copy_to_similar(context: Context, live: Live, name: str) -> list[str]:
    """Give an object's slots to others of its shape, and return their names. Their own manual edits are kept."""
    source, reading = live.reading.homes[name], live.reading
    slots = [slot for slot in live.slots.values() if slot.object == name]
    targets = {
        reading.homes[other]: other for other in similar_objects(reading.geometry, name) if other in reading.homes
    }
    copied = [other for key, other in targets.items() if key != source and storage.is_editable(key.find())]
    for other in copied:
        _merge_into(live, other, [replace(slot, object=other) for slot in slots], [])
    live.refresh(context)
    return copied


def inspected_slot(live: Live) -> Slot:
    """The scene's slot for what the inspector shows. One that only a report has comes from the export's sockets."""
    inspection, report = live.inspector.inspection, live.inspector.report
    assert inspection is not None
    if inspection.slot_id in live.slots or report is None:
        return live.slot(inspection.slot_id)
    exported = read_slots(report.path.with_name(SOCKETS_FILE), live.reading.geometry)
    if (slot := next((slot for slot in exported if slot.id == inspection.slot_id), None)) is None:
        raise SmartSocketsError(f"The export has no socket {inspection.slot_id}")
    return editing.reassigned(slot, live.reading.geometry, carrier_of(live, slot.object))
