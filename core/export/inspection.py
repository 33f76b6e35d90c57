"""What there is to know about a slot's search, whether it just ran or is read back from an output folder."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.arrays import vec3
from ..base.errors import FileError, SmartSocketsError, UnknownNameError
from ..base.files import blaming, parse_json, read_json
from ..base.input_limits import MAX_SCENE_FILE_BYTES
from ..base.json_entry import Entry
from ..base.version import FORMAT
from ..body.catalogue import load_skeleton, stored_skeleton
from ..body.pose import Pose
from ..results import SlotResult
from ..solver.reasons import WORDINGS, Cause, Reason
from .near_misses import CANDIDATES_FILE


class Miss(NamedTuple):
    pose: Pose
    reasons: tuple[Reason, ...]
    miss: float


@dataclass(frozen=True, eq=False)
class Inspection:
    slot_id: str
    object: str
    accepted: bool
    reasons: tuple[Reason, ...]
    tried: int
    counts: Mapping[str, int]
    misses: Sequence[Miss]


def inspect(result: SlotResult) -> Inspection:
    tried, slot = result.candidates, result.slot
    misses = [Miss(miss.pose, miss.reasons, miss.miss) for miss in tried.nearest_misses()]
    if result.best is not None and result.reasons and not result.best.reasons:  # the pose is fine, the way to it is not
        misses.insert(0, Miss(result.best.pose, result.reasons, 0.0))
    return Inspection(slot.id, slot.object, result.accepted, result.reasons, len(tried), tried.counts, misses)


def read_report(path: Path) -> tuple[str, list[Inspection]]:
    """The scene's name and its slots, from a `report.json` and the candidates beside it."""
    document = read_json(path)
    with blaming(path):
        if not isinstance(document, dict) or "primitives" not in document:
            raise SmartSocketsError("not a Smart Sockets report; choose the report.json of one scene")
        report = Entry(document)
        report.require_format(FORMAT)
        misses = _read_misses(path.with_name(CANDIDATES_FILE))
        entries = enumerate(report.items("primitives"))
        return report.text("scene"), [_inspection(entry, misses.get(number, [])) for number, entry in entries]


def _inspection(entry: Entry, misses: list[Miss]) -> Inspection:
    tried, rejected = entry.child("candidates").integer("tried", 0), entry.child("candidates").child("rejected")
    counts = {key: rejected.integer(key) for key in rejected.values}
    reasons = tuple(map(_reason, entry.items("reasons")))
    return Inspection(
        entry.text("id"), entry.text("object"), entry.text("status") == "accepted", reasons, tried, counts, misses
    )


def _reason(entry: Entry) -> Reason:
    code, cause = entry.text("code"), entry.text("cause")
    for kind, name, known in (("reason", code, list(WORDINGS)), ("cause", cause, list(map(str, Cause)))):
        if name not in known:
            raise UnknownNameError(kind, name, known)
    point = vec3(entry.numbers("point_world", (0, 0, 0))) if "point_world" in entry else None
    value, limit = (entry.number(key) if key in entry else None for key in ("value", "limit"))
    return Reason(code, Cause(cause), entry.text("part") or None, entry.text("obstacle") or None, point, value, limit)


def _read_misses(path: Path) -> dict[int, list[Miss]]:
    """A report that was copied without its candidates can still be read."""
    by_slot: dict[int, list[Miss]] = {}
    if not path.exists():
        return by_slot
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_SCENE_FILE_BYTES:
                raise SmartSocketsError(f"unpacks past the limit of {MAX_SCENE_FILE_BYTES // 2**20:,} MB")
        with np.load(path, allow_pickle=False) as table:
            if "body_json" in table:
                body = parse_json(table["body_json"].tobytes(), path)
                skeleton = stored_skeleton(Entry({"body": body}).child("body"))
            else:
                skeleton = load_skeleton(str(table["skeleton"]))
            details = Entry({"details": parse_json(table["details_json"].tobytes(), path)}).items("details")
            columns = (table[name] for name in ("slot", "miss", "root_positions", "local_joints_rot"))
            for slot, miss, root, vectors, detail in zip(*columns, details, strict=True):
                pose = Pose.from_rotation_vectors(skeleton, root, vectors)
                reasons = tuple(map(_reason, detail.items("reasons")))
                by_slot.setdefault(int(slot), []).append(Miss(pose, reasons, float(miss)))
    except FileError:
        raise
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
        SmartSocketsError,
    ) as error:
        raise FileError(path, f"is damaged ({error})") from error
    return by_slot
