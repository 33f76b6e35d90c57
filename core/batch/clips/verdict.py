"""`verdict.json`: what `check OUT` found of a clip's motions, and the files that this depends on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...base.codec import PathText
from ...base.records import Stamps, read_record, write_record

_FILE = "verdict.json"


@dataclass(frozen=True)
class Flaw:
    code: str
    sentence: str
    suggestion: str


@dataclass(frozen=True)
class Judged:
    """`flaws` has the worst fault of each check that failed, the worst first."""

    file: PathText
    passed: bool
    score: float
    flaws: tuple[Flaw, ...] = ()
    margins: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    """`motions` has the best first. `errors` are of the files that could not be judged."""

    inputs: Stamps
    meshes: str
    """A digest of the scene's."""
    motions: tuple[Judged, ...]
    errors: tuple[str, ...] = ()
    judged_with: str = ""
    """The release, the limits and the options."""
    has_tried_repair: bool = False

    @classmethod
    def read(cls, clip: Path) -> "Verdict | None":
        return read_record(cls, clip / _FILE)

    def write(self, clip: Path) -> None:
        write_record(self, clip / _FILE)
