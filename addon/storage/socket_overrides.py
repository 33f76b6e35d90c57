"""A linked asset's sockets, replaced in one scene. The library, and the asset's other instances, keep their own."""

from collections.abc import Mapping, Sequence

from bpy.types import Scene

from ...core.base.errors import SmartSocketsError
from ...core.base.version import FORMAT
from ...core.schemas import Slot
from .object_key import Key
from .shot_properties import StoredOverride
from .stored_slots import DamagedSocketsError, read_slot, write_slot


def overrides_in(scene: Scene, names: Mapping[Key, str]) -> dict[str, StoredOverride]:
    """By the reading's name for each object. One whose object is hidden or gone is left out, and kept."""
    present = (one for one in scene.smart_sockets.shot.overrides if one.target and Key.of(one.target) in names)
    return {names[Key.of(one.target)] + one.inner_name: one for one in present}


def read_override(stored: StoredOverride, name: str) -> list[Slot]:
    try:
        return [read_slot(slot, name) for slot in stored.slots]
    except SmartSocketsError as error:
        raise DamagedSocketsError(f"the shot's sockets on {name!r} are damaged: {error}") from error


def write_override(scene: Scene, names: Mapping[Key, str], name: str, slots: Sequence[Slot]) -> None:
    shot = scene.smart_sockets.shot
    if (stored := overrides_in(scene, names).get(name)) is None:
        holders = (key for key, real in names.items() if name == real or name.startswith(f"{real}/"))
        holder = max(holders, key=lambda key: len(names[key]))
        stored = shot.overrides.add()
        stored.target = holder.find()
        stored.inner_name = name.removeprefix(names[holder])
    shot.format = FORMAT
    if not shot.is_on:
        shot.is_on = True
    stored.slots.clear()
    for slot in slots:
        write_slot(stored.slots.add(), slot)


def drop_override(scene: Scene, names: Mapping[Key, str], name: str) -> None:
    stored = scene.smart_sockets.shot.overrides
    stored.remove(list(stored).index(overrides_in(scene, names)[name]))
