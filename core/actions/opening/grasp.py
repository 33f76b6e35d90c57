"""The key pose of opening or shutting: a hand has just closed on the handle."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, inverted, rigid_matrices, transform_points
from ...body.pose import Pose
from ...interactions.contact import Contact, On
from ...interactions.interaction import RegionRole
from ...interactions.phase import Style
from ...interactions.reference import LimbReference, ReferencePose
from ...plan.track import Track
from ...schemas import ObjectSocket, Sockets
from ...solver.candidates import Candidate
from ...solver.check import Criterion
from ...solver.checks.surfaces import Patch, Touching
from ...solver.judge import Judge
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..entries.stations import ground_of, matrices_of
from ..fitting.checks import ContactChecks
from ..fitting.fit import PlainFit
from ..fitting.grips import GrippingArms, KeptGrips, PalmPlace
from ..fitting.posture import Posture
from ..standing import spot_under
from .course import Course
from .leaf import Leaf
from .stances import Reaching

_REACH = 1.6
_EFFORT = 2
_GAP_SCALE = 0.006
_GAP_SEEN_UP_TO = 0.3


@dataclass(frozen=True, eq=False)
class HandleGrasp(PlainFit):
    """Its stance frame is the course's first station."""

    reaching: Reaching
    course: Course
    style: Style
    slot_sockets_world: Sockets

    @property
    def leaf(self) -> Leaf:
        return self.reaching.leaf

    @property
    def hand(self) -> str:
        return self.reaching.grip.hand

    @cached_property
    def stance_to_world(self) -> Floats:
        return self.leaf.stance_to_world @ matrices_of(self.course.stations[0])

    @property
    def surface_height(self) -> float:
        return float(self._place.point[1])

    @property
    def findings(self) -> Mapping[str, Any]:
        return {"grip": {"kind": str(self.leaf.handle.kind), "hands": [self.hand]}}

    @cached_property
    def problem(self) -> Problem:
        situation = self.leaf.situation
        workspace = situation.workspace
        stoops = self.reaching.stoops
        obstacles = workspace.obstacles("body", situation.surroundings, self.stance_to_world, _REACH)
        part = situation.surroundings.only(self.leaf.name)
        shape = workspace.obstacles("load", part, self.stance_to_world, _REACH)
        pins = situation.pins_in(self.stance_to_world)
        grips = {self.hand: self._place}
        checks = ContactChecks(situation, obstacles, self._contacts, pins)
        gap = Criterion("grasp", self.hand, situation.limits.of("grasp", self.hand), comfort=0.0, scale=_GAP_SCALE)
        patch = Patch(gap, situation.skeleton.spheres_of(self.hand), direction=(0, 0, 0), spread=np.pi)
        touch = workspace.check(
            (Touching, shape, self.hand), lambda: Touching(shape, [patch], _GAP_SEEN_UP_TO, obstacles)
        )
        kept = KeptGrips(situation.skeleton, {} if self.hand in pins else grips)
        judge = Judge([*checks.all(), touch, kept], obstacles, part.family(self.leaf.name))
        made = stoops.reference_of(self.course.posture).grip or LimbReference()
        members = stoops.members_of(self.course.posture, pinned=f"{stoops.free_side}_hand" in pins)
        members.append(GrippingArms(situation.skeleton, made, grips, may_slide=True))
        posture = Posture(members, pins, loose_arms=() if stoops.held else (stoops.free_side,))
        return Problem(situation.rig, *posture.numbers(), posture.goals, judge, posture.group_of, _EFFORT)

    def with_reference(self, reference: ReferencePose) -> "HandleGrasp":
        """The course has chosen the posture."""
        return self

    def front_of(self, pose: Pose) -> Floats:
        return self.stance_to_world[:3, 2]

    def sockets(self, pose: Pose) -> Sockets:
        sockets = dict(self.slot_sockets_world)
        if region := self.leaf.situation.interaction.region(RegionRole.APPROACH):
            usual = ObjectSocket(vec3(self.usual_spot(pose)), radius=region.radius, frame=Frame.WORLD)
            sockets.setdefault(region.name, usual)
        return sockets

    def contacts(self, candidate: Candidate) -> tuple[Contact, ...]:
        return self._contacts

    def usual_spot(self, pose: Pose) -> Floats:
        return spot_under(pose, self.stance_to_world)

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        return np.array([self.usual_spot(pose), self.stance_to_world[:3, 3]])

    @cached_property
    def _contacts(self) -> tuple[Contact, ...]:
        return tuple(
            replace(contact, object=self.leaf.name) if contact.on is On.PART else contact
            for contact in self.style.contacts
            if contact.on is On.FLOOR or contact.part == self.hand
        )

    @cached_property
    def _place(self) -> PalmPlace:
        """Where the hand lies on the handle in the course's first posture, which the search starts from."""
        stoops = self.reaching.stoops
        values = self.course.values[:1]
        track = stoops.track_at(stoops.places_of(np.array([self.course.posture])))
        track = track.placed(*ground_of(self.course.stations[:1]))
        self.reaching.grip.put_on(track, values)
        self.reaching.grip.seat(track, values)
        reached = Track.of(stoops.rig, track.poses(stoops.rig))
        leaf_to_station = inverted(matrices_of(self.course.stations[0]))
        fitted = leaf_to_station @ rigid_matrices(reached.turn(self.hand), reached.goals.limbs[self.hand].position)[0]
        point = transform_points(leaf_to_station, self.leaf.handles_at(values)[0])
        return PalmPlace(point, palm=-fitted[:3, 1], fitted=fitted)
