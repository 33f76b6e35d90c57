"""What the candidate inspector is looking at: the active slot's search, or a slot of a report from disk."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...core.base.slicing import Aside
from ...core.base.stepwise import Stepwise
from ...core.export.inspection import Inspection, Miss, inspect, read_report
from ...core.results import SlotResult


@dataclass(frozen=True, eq=False)
class ReportOnDisk:
    path: Path
    scene: str
    slots: list[Inspection]


class Inspector:
    def __init__(self) -> None:
        self.report: ReportOnDisk | None = None
        self.inspection: Inspection | None = None
        self.index = -1
        self._result: SlotResult | None = None

    @property
    def selected(self) -> Miss | None:
        misses = self.inspection.misses if self.inspection else ()
        return misses[self.index] if 0 <= self.index < len(misses) else None

    @property
    def focus(self) -> Miss | None:
        """What the remedies act on: the selected candidate, else a rejected slot's nearest miss."""
        rejected = self.inspection and not self.inspection.accepted and self.inspection.misses
        return self.selected or (rejected[0] if rejected else None)

    def follows(self, result: SlotResult) -> bool:
        return result is self._result

    def is_focused_on_why(self, result: SlotResult) -> bool:
        """Whether a remedy would answer the reason that a result is rejected for."""
        if self.report is not None or not self.follows(result) or result.accepted or (focus := self.focus) is None:
            return False
        return focus.reasons[0].key == result.reasons[0].key

    def follow(self, result: SlotResult | None) -> None:
        if self.report is None and result is not self._result:
            self._result = result
            self._look_at(inspect(result) if result else None)

    def open_report(self, path: Path) -> Stepwise[None]:
        """It opens on the first slot that was rejected."""
        scene, slots = yield from Aside(partial(read_report, path)).awaited(path.name)
        self.report = ReportOnDisk(path, scene, slots)
        self._look_at(min(self.report.slots, key=lambda slot: slot.accepted, default=None))

    def choose_from_report(self, index: int) -> None:
        if self.report is not None and 0 <= index < len(self.report.slots):
            self._look_at(self.report.slots[index])

    def close_report(self) -> None:
        self.report = self._result = None
        self._look_at(None)

    def _look_at(self, inspection: Inspection | None) -> None:
        self.inspection = inspection
        self.index = -1
        if self.report is not None and inspection is not None and (focus := self.focus) is not None:
            # No mannequin shows a report's slot, so the ghost that has its reason does.
            self.index = 0 if any(focus.reasons[0].key == reason.key for reason in inspection.reasons[:1]) else -1
