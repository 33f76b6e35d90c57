"""Other styles for some slots, each of which is valid where that slot is."""

from collections.abc import Sequence

from ...core.base.stepwise import Stepwise
from ...core.planning.variations import shuffled, slot_solver
from ...core.schemas import Slot
from ...core.sockets.editing import restyled
from ..storage import stored_slots
from .live import Live


def open_to_shuffling(live: Live) -> list[str]:
    """The ids of those who rest, but for poses made by hand. Instances share a socket, so one of them decides."""
    homes = live.reading.homes
    ids = {}
    for slot in live.slots.values():
        is_solved = slot.enabled and slot.overrides.key_pose is None and slot.id not in live.edits
        if is_solved and slot.interaction.leaves.is_resting and stored_slots.is_editable(homes[slot.object].find()):
            ids[homes[slot.object], slot.action, slot.name] = slot.id
    return list(ids.values())


def shuffled_slots(live: Live, slot_ids: Sequence[str]) -> Stepwise[list[Slot]]:
    """Those for which another style was found. Nothing is stored."""
    reading = live.reading
    found = []
    for number, slot_id in enumerate(slot_ids, 1):
        yield from live.results.solving(slot_id, f"Shuffling {number} of {len(slot_ids)}")
        slot = live.slot(slot_id)
        solve = slot_solver(reading.geometry, restyled(slot, ""), reading.settings, live.results.neighbours(slot))
        other = yield from shuffled(solve, live.results.latest[slot_id], reading.settings)
        if other is not None:
            found.append(other)
    return found
