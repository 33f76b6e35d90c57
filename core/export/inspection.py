"""What there is to know about a slot's search, whether it just ran or is read back from an output folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Floats, Vec3
from ..base.codec import decode
from ..base.errors import FileError, SmartSocketsError, UnknownNameError
from ..base.files import blaming, parse_json
from ..base.input_limits import MAX_COORDINATE
from ..body.catalogue import load_skeleton, stored_skeleton
from ..body.pose import Pose
from ..reporting.report_file import ReportedReason, ReportedSlot, read_report_file
from ..results import SlotResult
from ..scene.readers.archives import open_archive
from ..solver.definitions import POSE_CHECKS
from ..solver.reasons import Cause, Reason
from .near_misses import CANDIDATES_FILE

_COLUMNS = ("slot", "miss", "root_positions", "local_joints_rot")


class Miss(NamedTuple):
    """A rejected key pose or, if it names a `way` in, the pose in which that way stops after its `trail` (N, 3)."""

    pose: Pose
    reasons: tuple[Reason, ...]
    miss: float
    way: str = ""
    trail: Floats | None = None


@dataclass(frozen=True, eq=False)
class Inspection:
    slot_id: str
    object: str
    accepted: bool
    reasons: tuple[Reason, ...]
    tried: int
    counts: Mapping[str, int]
    misses: Sequence[Miss]
    ways_tried: int = 0

    @property
    def way_counts(self) -> dict[str, int]:
        """The ways in that failed, by `code:part`, the commonest first."""
        worst = (miss.reasons[0] for miss in self.misses if miss.way)
        return dict(Counter(f"{reason.code}:{reason.body_part or ''}" for reason in worst).most_common())


@dataclass(frozen=True)
class _StoredMiss:
    reasons: tuple[ReportedReason, ...] = ()
    way: str = ""
    trail: tuple[Vec3, ...] = ()


def inspect(result: SlotResult) -> Inspection:
    tried = result.candidates
    misses = [Miss(pose=miss.pose, reasons=miss.reasons, miss=miss.miss) for miss in tried.nearest_misses()]
    misses[:1] = [_advised(miss, result.reasons) for miss in misses[:1]]
    stops = [Miss(pose, (reason,), 0.0, way.label, way.trail) for way, pose, reason in result.stops]
    if result.best is not None and result.reasons and not result.best.reasons:  # the pose is fine, the way to it is not
        is_shown = stops and stops[0].reasons[0] == result.reasons[0]
        stops[:0] = [] if is_shown else [Miss(pose=result.best.pose, reasons=result.reasons, miss=0.0)]
    return Inspection(
        slot_id=result.slot.id,
        object=result.slot.object,
        accepted=result.accepted,
        reasons=result.reasons,
        tried=len(tried),
        counts=tried.counts,
        misses=stops + misses,
        ways_tried=len(result.ways),
    )


def read_report(path: Path) -> tuple[str, list[Inspection]]:
    """The scene's name and its slots, from a `report.json` and the candidates beside it."""
    report = read_report_file(path)
    with blaming(path):
        misses = _read_misses(path.with_name(CANDIDATES_FILE))
        return report.scene, [_inspection(entry, misses.get(at, [])) for at, entry in enumerate(report.primitives)]


def _inspection(entry: ReportedSlot, misses: list[Miss]) -> Inspection:
    reasons = tuple(map(_reason, entry.reasons))
    misses[:1] = [_advised(miss, reasons) for miss in misses[:1]]
    # A slot that is rejected for its way in still describes that way.
    sentences = {reason.sentence for reason in reasons}
    is_stopped = any(reason.sentence in sentences for miss in misses if miss.way for reason in miss.reasons)
    return Inspection(
        slot_id=entry.id,
        object=entry.object,
        accepted=entry.accepted,
        reasons=reasons,
        tried=entry.candidates.tried,
        counts=entry.candidates.rejected,
        misses=misses,
        ways_tried=len(entry.failed_ways_in) + (bool(entry.way_in) and not is_stopped),
    )


def _advised(miss: Miss, slots_own: Sequence[Reason]) -> Miss:
    """With the slot's advice for each reason that the two share."""
    advice = {(reason.code, reason.obstacle): reason.advice for reason in reversed(slots_own)}
    reasons = (replace(one, advice=advice.get((one.code, one.obstacle), "")) for one in miss.reasons)
    return miss._replace(reasons=tuple(reasons))


def _reason(stored: ReportedReason) -> Reason:
    if stored.code not in POSE_CHECKS:
        raise UnknownNameError("reason", stored.code, POSE_CHECKS)
    if stored.cause not in list(Cause):
        raise UnknownNameError("cause", stored.cause, map(str, Cause))
    return Reason(
        code=stored.code,
        cause=Cause(stored.cause),
        part=stored.part or None,
        obstacle=stored.obstacle or None,
        point_world=stored.point_world,
        value=stored.value,
        limit=stored.limit,
        advice=stored.suggestion,
    )


def _read_misses(path: Path) -> dict[int, list[Miss]]:
    """A report that was copied without its candidates can still be read."""
    by_slot: dict[int, list[Miss]] = {}
    if not path.exists():
        return by_slot
    try:
        with open_archive(path) as table:
            if "body_json" in table:
                skeleton = stored_skeleton(parse_json(table["body_json"].tobytes(), path))
            else:
                skeleton = load_skeleton(table.text("skeleton"))
            bodies = parse_json(table["own_bodies_json"].tobytes(), path) if "own_bodies_json" in table else {}
            own = {slot: stored_skeleton(body) for slot, body in decode(dict[str, Any], bodies, "own_bodies").items()}
            details = decode(list[_StoredMiss], parse_json(table["details_json"].tobytes(), path), "details")
            slots, misses, roots, vectors = (table[name] for name in _COLUMNS)
        shapes = [(), (), (3,), (len(skeleton.joints), 3)]
        for name, values, shape in zip(_COLUMNS, (slots, misses, roots, vectors), shapes, strict=True):
            if values.shape[:1] != (len(details),) or (details and values.shape[1:] != shape):
                raise SmartSocketsError(f"{name} has the shape {values.shape}")
            if name != "miss" and not (np.abs(values) <= MAX_COORDINATE).all():
                raise SmartSocketsError(f"{name} has a number that is missing, infinite or huge")
        for slot, miss, root, own_vectors, detail in zip(slots, misses, roots, vectors, details, strict=True):
            if (body := own.get(str(slot), skeleton)).names != skeleton.names:
                raise SmartSocketsError("an actor's body has other joints than its candidates")
            pose = Pose.from_rotation_vectors(body, root, own_vectors)
            reasons = tuple(map(_reason, detail.reasons))
            trail = np.array(detail.trail) if detail.trail else None
            by_slot.setdefault(int(slot), []).append(Miss(pose, reasons, float(miss), detail.way, trail))
    except FileError:
        raise
    except SmartSocketsError as error:
        raise FileError(path, f"is damaged ({error})") from error
    return by_slot
