"""What an attempt needs of a style that has been fitted to one place."""

from collections.abc import Mapping
from typing import Any, Protocol

from ...base.arrays import Floats
from ...body.pose import Pose
from ...interactions.contact import Contact
from ...interactions.phase import Style
from ...interactions.reference import ReferencePose
from ...schemas import Sockets
from ...solver.candidates import Candidate
from ...solver.problem import Problem
from ...solver.reasons import Reason


class PlainFit:
    """What most fits have: they move nothing, and add nothing to the export."""

    @property
    def moved(self) -> Mapping[str, Floats]:
        return {}

    @property
    def findings(self) -> Mapping[str, Any]:
        return {}


class Fit(Protocol):
    """`Rest` is the one for furniture, `Lying` for a bed, and `Kept` for an artist's pose.

    `Reach` and `SeatedReach` are those for a load, and `HandleGrasp` the one for a door or a drawer.
    """

    @property
    def style(self) -> Style: ...

    @property
    def problem(self) -> Problem: ...

    @property
    def stance_to_world(self) -> Floats: ...

    @property
    def surface_height(self) -> float:
        """Of the seat, the counter or the grasp, over the floor."""

    @property
    def moved(self) -> Mapping[str, Floats]:
        """Objects that are somewhere else by the key pose, with their matrices."""

    @property
    def findings(self) -> Mapping[str, Any]:
        """What was worked out on the way, as entries for the export."""

    def with_reference(self, reference: ReferencePose) -> "Fit":
        """The same place and contacts, for another pose."""

    def front_of(self, pose: Pose) -> Floats:
        """The way that the person faces before a pose."""

    def sockets(self, pose: Pose) -> Sockets:
        """The slot's sockets in the world, with the usual ones for any that it lacks."""

    def contacts(self, candidate: Candidate) -> tuple[Contact, ...]:
        """Those that a pose makes, each with its object."""

    def usual_spot(self, pose: Pose) -> Floats:
        """Where the person would stand before a pose, if there is room."""

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        """The spots (N, 3) that do have room, the best first."""
