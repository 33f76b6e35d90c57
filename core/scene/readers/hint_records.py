"""Finding each object's keys in a hint file, however the file nests them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.input_limits import MAX_COORDINATE, MAX_HINTS, MAX_PATH_POINTS, check_count
from ...base.json_entry import Entry
from ..model import Scene

_ID_KEYS = ("object_id", "target_object_id")


@dataclass
class Record:
    """Keys that belong together, each with the JSON object that holds it. `name` is empty if nothing names it."""

    holders: dict[str, Entry] = field(default_factory=dict)
    name: str = ""

    def __contains__(self, key: str) -> bool:
        return key in self.holders

    def add(self, other: "Record") -> None:
        self.holders = other.holders | self.holders

    def point(self, key: str, flat: bool = False) -> Floats | None:
        return point_in(self.holders[key], key, flat) if key in self else None

    def points(self, key: str) -> Floats:
        return points_in(self.holders.get(key, Entry({})), key)


def point_in(entry: Entry, key: str, flat: bool = False) -> Floats:
    point = entry.point(key, flat)
    if np.abs(point).max() > MAX_COORDINATE:
        raise entry.error(key, f"is past the limit of {MAX_COORDINATE:,.0f} m from the origin")
    return point


def points_in(entry: Entry, key: str) -> Floats:
    """A path (N, 3), whose points may lack z."""
    check_count(entry.count(key), MAX_PATH_POINTS, f"points in {key}")
    rows = items_by_place(entry, key)
    return np.array([point_in(rows, place, flat=True) for place in rows.values]).reshape(-1, 3)


def items_by_place(entry: Entry, key: str) -> Entry:
    """A list's items, of whatever type, under keys such as `path_points[2]`."""
    return Entry({f"{key}[{index}]": value for index, value in enumerate(entry.values.get(key) or ())}, entry.place)


def find_records(document: Any, keys: Collection[str], scene: Scene) -> list[Record]:
    """Keys belong to the nearest `object_id` above them. Without one, they belong together as long as none repeats.

    An `id`, or the key that a JSON object is filed under, serves as an `object_id` if the scene has that name.
    """
    records: list[Record] = []

    def close(record: Record) -> None:
        if record.holders:
            records.append(record)
            check_count(len(records), MAX_HINTS, "objects and tasks")

    def gather(value: Any, place: str, filed_under: str) -> Record:
        first, record = len(records), Record()
        if isinstance(value, dict):
            entry = Entry(value, place)
            record = Record({key: entry for key in keys if key in entry}, _name_in(entry, filed_under, scene))
            inner = ((value[key], f"{place}.{key}".lstrip("."), key) for key in sorted(value) if key not in keys)
        else:
            inner = ((item, f"{place}[{index}]", "") for index, item in enumerate(value) if _may_hold_keys(item))
        parts = []
        for child in inner:
            if _may_hold_keys(child[0]) and (part := gather(*child)).holders:
                parts.append(part)
                check_count(len(parts), MAX_HINTS, "objects and tasks")
        repeats = max(Counter(key for part in (record, *parts) for key in part.holders).values(), default=1)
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


def _name_in(entry: Entry, filed_under: str, scene: Scene) -> str:
    for key in _ID_KEYS:
        if key in entry:
            return scene.spelling_of(entry.identifier(key))
    names = (scene.spelling_of(name) for name in (entry.values.get("id"), filed_under) if isinstance(name, str))
    return next((name for name in names if name in scene), "")
