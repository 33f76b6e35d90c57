"""The record of the ways in that were tried for a slot, for the report and the viewport."""

from dataclasses import dataclass
from typing import Any

from ...base.arrays import Floats
from ...body.pose import Pose
from ...solver.reasons import Reason

WALK = "walk"
SIDE_NAMES = {1.0: "left", -1.0: "right", 0.0: "front"}


@dataclass(frozen=True, eq=False)
class TriedWay:
    """In the world. One that fails has a `reason` and, unless the chair is stopped, the `pose` that it stops in."""

    kind: str
    """`walk`, `step`, `pull` or `slide`, or `pull and slide`."""
    side: str
    """The sitter's `left` or `right`, or `front`."""
    reason: Reason | None = None
    pose: Pose | None = None
    trail: Floats | None = None
    """Spots (N, 3) of the floor that the hips pass over, up to that pose or to the seat."""

    @property
    def label(self) -> str:
        is_of_the_chair = self.reason is not None and self.pose is None
        return self.kind.capitalize() if is_of_the_chair else f"{self.kind.capitalize()} from the {self.side}"

    def document(self) -> dict[str, Any]:
        return {"kind": self.kind, "side": self.side, "reason": self.reason and self.reason.document()}
