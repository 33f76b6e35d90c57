"""Putting found, new and copied slots onto Blender objects."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Context, Object

from ...core.base.arrays import Floats, vec3
from ...core.base.coordinates import transform_points
from ...core.base.errors import SmartSocketsError
from ...core.export.folder import SOCKETS_FILE
from ...core.scene.similarity import similar_objects
from ...core.schemas import Slot
from ...core.sockets import editing
from ...core.sockets.editing import Claim
from ...core.sockets.socket_file import read_slots
from ..storage import stored_slots
from ..storage.object_key import Key
from .live import Live

_LEAST_SCALE = 1e-30
_SAME_PLACE = 0.1


def names_of(live: Live, objects: Iterable[Object]) -> list[str]:
    return [live.reading.names[key] for key in map(Key.of, objects) if key in live.reading.names]


def carrier_of(live: Live, name: str) -> str:
    """The object itself or, for an instance of something linked, the nearest ancestor that can store sockets."""
    if (carrier := _nearest_editable(live, name)) is None:
        raise SmartSocketsError(f"{name!r} is linked from a library; add its sockets there, or make it local")
    return carrier


def _nearest_editable(live: Live, name: str) -> str | None:
    return next((other for other in (name, *live.reading.geometry.ancestors(name)) if _is_editable(live, other)), None)


def _is_editable(live: Live, name: str) -> bool:
    return name in live.reading.homes and stored_slots.is_editable(live.reading.homes[name].find())


def store_found(
    context: Context, live: Live, found: Sequence[Slot], searched: Collection[str], action: str
) -> list[str]:
    """Merge proposals into what the objects have, and return the problems of those that cannot take them.

    `searched` objects that got no proposal lose those that were found on them before.
    """
    geometry = live.reading.geometry
    problems = []
    real = set(live.reading.names.values())
    carriers = (name if name in real else _nearest_editable(live, name) for name in searched)
    by_object: dict[str, list[Slot]] = {name: [] for name in carriers if name and _is_editable(live, name)}
    for slot in found:
        try:
            carrier = carrier_of(live, slot.object)
        except SmartSocketsError as error:
            if not any(other.object == slot.object for other in live.slots.values()):
                problems.append(str(error))
        else:
            by_object.setdefault(carrier, []).append(editing.reassigned(slot, geometry, carrier))
    hidden = sorted(live.reading.overridden.intersection(searched))
    problems += [f"The shot has its own sockets on {name}, which hide those that are found" for name in hidden]
    problems += _held_elsewhere(live, by_object)
    taken = _taken_world(live, by_object, action)
    for name in _one_for_each_home(live, by_object):
        home = live.reading.homes[name].find()
        if live.reading.homes[name] in live.reading.damaged:
            problems.append(f"The sockets of {home.name!r} are damaged, and were left as they are")
        elif (old := stored_slots.read_slots(home, name)) or by_object[name]:
            world_to_object = np.linalg.pinv(geometry[name].object_to_world)
            claims = [Claim(action, vec3(point)) for point in transform_points(world_to_object, taken)]
            same = [slot for slot in old if slot.action == action]
            merged = editing.merged(geometry, same, by_object[name], claims, stored_slots.free_names(home))
            stored_slots.write_slots(home, [*(slot for slot in old if slot.action != action), *merged])
    live.refresh(context)
    return list(dict.fromkeys(problems))


def _held_elsewhere(live: Live, by_object: Mapping[str, Sequence[Slot]]) -> Iterator[str]:
    """A chair that was cut out of a larger mesh has left its socket there, and that one keeps the place."""
    geometry = live.reading.geometry
    others = [slot for slot in live.slots.values() if slot.source == "geometry" and slot.object not in by_object]
    spots = np.reshape([editing.anchor_to_world(slot, geometry)[:3, 3] for slot in others], (-1, 3))
    for name, found in by_object.items():
        for slot in found:
            gaps = np.linalg.norm(spots - editing.anchor_to_world(slot, geometry)[:3, 3], axis=1)
            for other in (others[number] for number in np.flatnonzero(gaps <= _SAME_PLACE)):
                if other.action == slot.action:
                    yield f"A socket of {other.object} is in the place of {name}'s. Select both, and find again"


def _taken_world(live: Live, searched: Collection[str], action: str) -> Floats:
    """Where (N, 3) a slot stays, or an artist has moved or removed one, be it here or in a library."""
    staying = (slot for slot in live.slots.values() if slot.source != "geometry" or slot.object not in searched)
    claims = [(slot.object, Claim.of(slot)) for slot in staying]
    by_home = {key: stored_slots.claims_of(key.find()) for key in set(live.reading.homes.values())}
    claims += [(name, claim) for name, key in live.reading.homes.items() for claim in by_home[key]]
    geometry = live.reading.geometry
    points = [
        transform_points(geometry[name].object_to_world, claim.position)
        for name, claim in claims
        if claim.action == action
    ]
    return np.reshape(points, (-1, 3))


def _one_for_each_home(live: Live, by_object: Mapping[str, Sequence[Slot]]) -> list[str]:
    """Instances share their source's sockets, so the one that has a seat and is nearest the source's size decides.

    If none that was searched has a seat, one that was not searched still may.
    """
    geometry = live.reading.geometry
    homes = live.reading.homes

    def unsuitability(name: str) -> tuple[bool, float, str]:
        own_scale = np.abs(homes[name].find().matrix_basis.to_scale()) * live.reading.metres_per_unit
        difference = np.abs(np.linalg.norm(geometry[name].linear, axis=0) - own_scale).max()
        stretch = difference / max(own_scale.max(), _LEAST_SCALE)
        return not by_object[name], round(float(stretch), 3), name

    chosen: dict[Key, str] = {}
    for name in sorted(by_object, key=unsuitability):
        chosen.setdefault(homes[name], name)
    unsearched = {key for name, key in homes.items() if name not in by_object}
    return [name for key, name in chosen.items() if by_object[name] or key not in unsearched]


def add_slot(
    context: Context, live: Live, name: str, point_world: np.ndarray, front_world: np.ndarray, action: str
) -> Slot:
    carrier = name if name in live.reading.overridden else carrier_of(live, name)
    taken = {slot.name for slot in live.slots.values() if slot.object == carrier}
    free_name = next(one for one in stored_slots.free_names(live.reading.homes[carrier].find()) if one not in taken)
    slot = editing.new_slot(live.reading.geometry, carrier, free_name, point_world, front_world, action)
    live.store_slot(context, with_usual_load(live, slot))
    return slot


def with_usual_load(live: Live, slot: Slot) -> Slot:
    """A slot that needs a load fetches the first other object that can be taken, until the artist names one."""
    interaction = slot.interaction
    loads = [other.object for other in live.slots.values() if other.interaction.takes_load]
    keeps_own_object = interaction.leaves.has_load and slot.object in loads
    if not interaction.needs.has_load or not loads or keeps_own_object:
        return slot
    carried = next((name for name in loads if name != slot.object), None)
    return replace(slot, overrides=replace(slot.overrides, carried=carried))


def remove_slot(context: Context, live: Live, slot: Slot) -> None:
    others = [other for other in live.slots.values() if other.object == slot.object and other.id != slot.id]
    live.store(context, slot.object, others)
    if slot.object not in live.reading.overridden:
        stored_slots.claim_spot(live.reading.homes[slot.object].find(), slot)


def copy_to_similar(context: Context, live: Live, name: str) -> list[str]:
    """Give an object's slots to others of its shape, and return their names. Their own manual edits are kept."""
    geometry = live.reading.geometry
    homes = live.reading.homes
    similar = [other for other in similar_objects(geometry, name) if _is_editable(live, other)]
    outer = {ancestor for other in similar for ancestor in geometry.ancestors(other) if geometry[ancestor].mesh is None}
    spared = {homes[name], *live.reading.damaged}
    targets = {homes[other]: other for other in similar if other not in outer and homes[other] not in spared}
    slots = [slot for slot in live.slots.values() if slot.object == name]
    for other in targets.values():
        _copy_onto(live, other, slots, stored_slots.claims_of(homes[name].find()))
    live.refresh(context)
    return list(targets.values())


def _copy_onto(live: Live, name: str, slots: Sequence[Slot], claims: Sequence[Claim]) -> None:
    """Earlier copies give way, as found slots do, unless they were edited since."""
    home = live.reading.homes[name].find()
    earlier = stored_slots.copied_names(home)
    old = [
        replace(slot, source="geometry") if slot.name in earlier else slot
        for slot in stored_slots.read_slots(home, name)
    ]
    own = {slot.name for slot in old if slot.source != "geometry"}
    copies = [replace(slot, object=name) for slot in slots]
    own_claims = stored_slots.claims_of(home, with_copies=False)
    merged = editing.merged(live.reading.geometry, old, copies, own_claims, stored_slots.free_names(home))
    stored_slots.write_copies(home, merged, {slot.name for slot in merged} - own, claims)


def inspected_slot(live: Live) -> Slot:
    """The scene's slot for what the inspector shows. One that only a report has comes from the export's sockets."""
    inspection = live.inspector.inspection
    report = live.inspector.report
    assert inspection is not None
    if inspection.slot_id in live.slots or report is None:
        return live.slot(inspection.slot_id)
    exported = read_slots(report.path.with_name(SOCKETS_FILE), live.reading.geometry)
    if (slot := next((slot for slot in exported if slot.id == inspection.slot_id), None)) is None:
        raise SmartSocketsError(f"The export has no socket {inspection.slot_id}")
    return editing.reassigned(slot, live.reading.geometry, carrier_of(live, slot.object))
