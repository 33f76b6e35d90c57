"""Finding each object's keys in a hint file, however the file nests them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.codec import Identifier, decode
from ...base.errors import joined
from ...base.input_limits import MAX_HINTS, check_count
from ...base.json_points import FlatPoint, Point, decode_path, decode_point
from ..model import Scene

_ID_KEYS = ("object_id", "target_object_id")


class RawValue(NamedTuple):
    """A value that is still to be decoded. `holder` is the place of the JSON object that has it under `key`."""

    value: Any
    holder: str
    key: str

    @property
    def place(self) -> str:
        return joined(self.holder, self.key)


@dataclass
class Record:
    """Values that belong together, by their keys. `name` is empty if nothing names it."""

    found: dict[str, RawValue] = field(default_factory=dict)
    name: str = ""

    def __contains__(self, key: str) -> bool:
        return key in self.found

    def add(self, other: "Record") -> None:
        self.found = other.found | self.found

    def point(self, key: str, flat: bool = False) -> Floats | None:
        if key not in self:
            return None
        return decode_point(FlatPoint if flat else Point, self.found[key].value, self.found[key].place)

    def path(self, key: str) -> Floats:
        """Points (N, 3), which may lack z in the file."""
        return decode_path(self.found[key].value, self.found[key].place) if key in self else np.zeros((0, 3))


def find_records(document: Any, keys: Collection[str], scene: Scene) -> list[Record]:
    """Keys belong to the nearest `object_id` above them. Without one, they belong together as long as none repeats.

    An `id`, or the key that a JSON object is filed under, serves as an `object_id` if the scene has that name.
    """
    records: list[Record] = []

    def close(record: Record) -> None:
        if record.found:
            records.append(record)
            check_count(len(records), MAX_HINTS, "objects and tasks")

    def gather(value: Any, place: str, filed_under: str) -> Record:
        first = len(records)
        record = Record()
        if isinstance(value, dict):
            found = {key: RawValue(value[key], holder=place, key=key) for key in keys if value.get(key) is not None}
            record = Record(found=found, name=_name_in(value, place, filed_under, scene))
            inner = ((value[key], joined(place, key), key) for key in sorted(value) if key not in keys)
        else:
            inner = ((item, f"{place}[{index}]", "") for index, item in enumerate(value) if _may_hold_keys(item))
        parts = []
        for child in inner:
            if _may_hold_keys(child[0]) and (part := gather(*child)).found:
                parts.append(part)
                check_count(len(parts), MAX_HINTS, "objects and tasks")
        repeats = max(Counter(key for part in (record, *parts) for key in part.found).values(), default=1)
        for part in parts:
            if repeats > 1 or (isinstance(value, list) and len(parts) > 1):
                close(part)
            else:
                record.add(part)
        if not record.name:
            return record
        for closed in records[first:]:
            closed.name = closed.name or record.name
        close(record)
        return Record()

    if _may_hold_keys(document):
        close(gather(document, "", ""))
    return records


def _may_hold_keys(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _name_in(entry: dict[str, Any], place: str, filed_under: str, scene: Scene) -> str:
    for key in _ID_KEYS:
        if entry.get(key) is not None:
            return scene.spelling_of(str(decode(Identifier, entry[key], joined(place, key))))
    names = (scene.spelling_of(name) for name in (entry.get("id"), filed_under) if isinstance(name, str))
    return next((name for name in names if name in scene), "")
