"""A scene's `report.json` as it is read back, by the batch, its page, the command line and the inspector."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base.codec import Whole, decode, require_format
from ..base.errors import SmartSocketsError
from ..base.files import blaming, read_json
from ..base.version import FORMAT


@dataclass(frozen=True)
class ReportedReason:
    code: str = ""
    cause: str = ""
    sentence: str = ""
    suggestion: str = ""
    part: str = ""
    obstacle: str = ""
    point_world: tuple[float, float, float] | None = None
    value: float | None = None
    limit: float | None = None


@dataclass(frozen=True)
class ReportedSearch:
    """How many poses were tried, and how many of them each reason rejected."""

    tried: Whole = 0
    rejected: dict[str, Whole] = field(default_factory=dict)


@dataclass(frozen=True)
class ReportedSlot:
    """One that was accepted has a `folder` and a `key_frame`. It has `reasons` too if it was accepted anyway."""

    id: str = ""
    action: str = ""
    object: str = ""
    kind: str = ""
    status: str = ""
    folder: str = ""
    key_frame: Whole | None = None
    actor: str = ""
    start_frame: Whole | None = None
    reasons: tuple[ReportedReason, ...] = ()
    candidates: ReportedSearch = ReportedSearch()
    way_in: dict[str, Any] | None = None
    failed_ways_in: tuple[Any, ...] = ()
    style: str = ""
    variation_of: str | None = None
    after: tuple[str, ...] = ()
    skeleton: str = ""
    margins: dict[str, float] = field(default_factory=dict)

    @property
    def accepted(self) -> bool:
        return self.status == "accepted"

    @property
    def first_reason(self) -> ReportedReason:
        """An empty one if there is none."""
        return self.reasons[0] if self.reasons else ReportedReason()


@dataclass(frozen=True)
class Report:
    primitives: tuple[ReportedSlot, ...]
    scene: str = ""
    warnings: tuple[str, ...] = ()
    objects_without_sockets: dict[str, str] = field(default_factory=dict)
    files: tuple[str, ...] | None = None
    inputs: dict[str, Any] | None = None
    """What a batch recorded of the scene's files and settings."""


def read_report_file(path: Path) -> Report:
    document = read_json(path)
    with blaming(path):
        return decode_report(document)


def decode_report(document: Any) -> Report:
    if not isinstance(document, dict) or "primitives" not in document:
        raise SmartSocketsError("not a Smart Sockets report; choose the report.json of one scene")
    require_format(document, FORMAT)
    return decode(Report, document)
