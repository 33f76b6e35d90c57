"""What the pipeline hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .actions.finders.scale import WrongScale
from .actions.protocol import Progress
from .body.catalogue import skeleton_of
from .body.pose import Pose
from .plan.timeline import Step, Timeline
from .scene.model import Scene
from .schemas import Slot, SmartObjectBinding
from .settings import Settings
from .solver.candidates import Candidate, Candidates
from .solver.reasons import Reason


class WarmStart(NamedTuple):
    """Where an earlier search of the same slot ended, relative to where it began."""

    attempt: str
    offsets: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class SlotResult:
    """A rejected slot still has the pose that came closest, if any was tried."""

    slot: Slot
    reasons: tuple[Reason, ...]
    best: Candidate | None = None
    binding: SmartObjectBinding | None = None
    timeline: Timeline | None = None
    candidates: Candidates = field(default_factory=Candidates)
    warm_start: WarmStart | None = None
    steps: tuple[Step, ...] = ()
    """All of the clip so far, which `timeline` lays out."""
    progress: Progress = field(default_factory=Progress)
    after: "SlotResult | None" = None
    """The action before this one in the same clip."""

    @property
    def chain(self) -> tuple["SlotResult", ...]:
        """Every action of the clip, ending with this one."""
        return (*(self.after.chain if self.after else ()), self)

    @property
    def accepted(self) -> bool:
        return self.timeline is not None and all(r.is_among(self.slot.overrides.accept_anyway) for r in self.reasons)

    @property
    def pose(self) -> Pose | None:
        return None if self.best is None else self.best.pose


@dataclass(frozen=True, eq=False)
class Proposals:
    """Slots, and for each piece of furniture that has none, why not."""

    slots: tuple[Slot, ...]
    refusals: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    wrong_scale: WrongScale | None = None


@dataclass(frozen=True, eq=False)
class SceneResult:
    """`slots` holds a result for each enabled slot of `proposals`, and a rejection for a named object with none."""

    scene: Scene
    settings: Settings
    proposals: Proposals
    slots: tuple[SlotResult, ...]

    @property
    def accepted(self) -> tuple[SlotResult, ...]:
        return tuple(result for result in self.slots if result.accepted)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.scene.warnings + self.proposals.warnings + skeleton_of(self.settings).warnings
