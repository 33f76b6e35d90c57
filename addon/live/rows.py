"""What the panels' lists show."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bpy.types import PropertyGroup

from ...core.export.inspection import Inspection, Miss
from ...core.schemas import Slot
from .inspector import Inspector
from .results import STEPS, Results

_DOUBTFUL_BELOW = 0.7


class ListRow(NamedTuple):
    """Its fields are the properties of a list's row."""

    name: str
    label: str
    detail: str = ""
    icon: str = "NONE"
    codes: str = ""
    part: str = ""
    obstacle: str = ""


class ListRows:
    """It writes a list only when its rows differ from last time, since each write is slow."""

    def __init__(self) -> None:
        self._written: dict[str, Sequence[ListRow]] = {}

    def fill(self, lists: PropertyGroup, slots: Collection[Slot], results: Results, inspector: Inspector) -> None:
        inspection = inspector.inspection
        misses = inspection.misses if inspection else ()
        reported = inspector.report.slots if inspector.report else ()
        self._write(lists, "slots", _slot_rows(slots, results))
        self._write(lists, "candidates", [_candidate_row(miss) for miss in misses])
        self._write(lists, "report", [_report_row(slot) for slot in reported])
        if lists.reason_filter and not (
            inspection and lists.reason_filter in {*inspection.counts, *inspection.way_counts}
        ):
            lists.reason_filter = ""

    def _write(self, lists: PropertyGroup, name: str, rows: Sequence[ListRow]) -> None:
        collection = getattr(lists, name)
        if self._written.get(name) == rows and len(collection) == len(rows):
            return
        self._written[name] = rows
        collection.clear()
        for row in rows:
            stored = collection.add()
            for field, value in row._asdict().items():
                setattr(stored, field, value)


def _slot_rows(slots: Collection[Slot], results: Results) -> list[ListRow]:
    """The steps come first, then found slots from the most doubtful on, and then the artist's own."""
    rows = [ListRow(name=STEPS, label="Steps", icon=_icon(results, STEPS))] if results.has_steps else []
    counts = Counter((slot.object, slot.action) for slot in slots)
    for slot in sorted(slots, key=lambda slot: (0, slot.confidence) if slot.source == "geometry" else (1, 0.0)):
        name = slot.name if counts[slot.object, slot.action] > 1 else ""
        doubt = f"? {slot.confidence:.0%} sure" if slot.confidence < _DOUBTFUL_BELOW else ""
        note = doubt if slot.source == "geometry" else "edited"
        # Blender cuts a long label at its end, so the socket's name takes the other column when that is free.
        title = f"{slot.object} · {name}" if name and note else slot.object
        row = ListRow(
            name=slot.id,
            label=slot.interaction.row_prefix + title,
            detail=note or name,
            icon=_icon(results, slot.id) if slot.enabled else "HIDE_ON",
        )
        rows.append(row)
    return rows


def _icon(results: Results, result_id: str) -> str:
    if not results.is_fresh(result_id):
        return "TIME"
    return "CHECKMARK" if results.latest[result_id].accepted else "ERROR"


def _candidate_row(miss: Miss) -> ListRow:
    worst = miss.reasons[0]
    part = (miss.way or worst.part or worst.code).replace("_", " ").capitalize()
    return ListRow(
        name=worst.sentence,
        label=f"{part} · {worst.obstacle or worst.code.replace('_', ' ')}",
        detail=worst.quantity(worst.value) if worst.value is not None else "",
        codes="".join(f" {reason.code}:{reason.body_part or ''} " for reason in miss.reasons),
        part=part,
        obstacle=worst.obstacle or "",
    )


def _report_row(slot: Inspection) -> ListRow:
    return ListRow(
        name=slot.slot_id, label=slot.slot_id.partition(":")[2], icon="CHECKMARK" if slot.accepted else "ERROR"
    )
