"""A style fitted to a load where it is: the room in front of it, and the hands on its grasp."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import (
    AHEAD_STANCE,
    UP_STANCE,
    Frame,
    inverted,
    plan_to_world,
    stance_to_world,
    transform_points,
)
from ...base.stepwise import Stepwise
from ...body.pose import Pose
from ...interactions.contact import Contact, On
from ...interactions.interaction import RegionRole
from ...interactions.phase import Style
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES, side_of
from ...scene.height_map import Grid
from ...scene.routes import STEP_OVER, floor_cells
from ...scene.samples import surface_points_world
from ...schemas import ObjectSocket, Sockets
from ...solver.candidates import Candidate
from ...solver.judge import Judge
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..fitting.arms import resting_arm
from ..fitting.balanced import BalancedBody, FeetPlace
from ..fitting.checks import ContactChecks, HandledLoad
from ..fitting.grip_search import gripped
from ..fitting.grips import GRASP, GrippingArms, KeptGrips, PalmPlace, as_posed, hands_of, palm_places
from ..fitting.legs import Legs
from ..fitting.posture import Posture, PosturePart
from ..fitting.probes import lattice
from ..fitting.references import reference_for
from ..situation import Situation
from ..standing import ROOT_AHEAD_OF_ANKLES, spot_under, spots_with_room

_REACH = 1.6
_CELL = 0.025
_EFFORT = 2
_USUAL_APPROACH_RADIUS = 0.25
_FEET_WITHIN_THE_APPROACH = 0.7
_STEPS_BACK = (0.0, 0.05, 0.15, 0.3, 0.45)
# An adult's metres.
_FURTHEST_EDGE = 0.62
_OVER_THE_HEAD = 0.1
_HALF_WIDTH = 0.22
_ROOM_TO_STAND = 0.42
_HAND_BEFORE_ITS_SHOULDER = 0.13
_USUAL_TOE_ROOM = 0.21
_LEAST_TOE_ROOM = 0.09
_NEAREST_STANCE = 0.36
_STANCE_PLAY = 0.2
_WRIST_OVER_A_TOP = 0.08


@dataclass(frozen=True, eq=False)
class Reach:
    """`situation.scene` has the `thing` where the hands meet it, and `grasp` has its object-local sockets."""

    situation: Situation
    style: Style
    thing: str
    grasp: Sockets
    floor: float
    borne_mass: float = 0.0
    """The kilograms that the hands bear."""
    spot_world: Floats | None = None
    """Fixes where the person stands."""
    slot_sockets_world: Sockets = field(default_factory=dict)
    is_held: bool = False
    """The hands have it already, so they keep their grip."""
    uses_pins: bool = True
    given_reference: ReferencePose | None = None
    findings: Mapping[str, Any] = field(default_factory=dict)
    free_hand: str = "right_hand"
    """The one that takes a grasp with no side socket, unless that has been fitted already."""

    @cached_property
    def grasp_world(self) -> Sockets:
        to_world = self.situation.scene[self.thing].object_to_world
        return {name: socket.to_world(to_world) for name, socket in self.grasp.items()}

    @property
    def hands(self) -> tuple[str, ...]:
        is_open = not self.is_held and not any(f"{side}_grasp_side" in self.grasp for side in SIDES)
        return (self.free_hand,) if is_open else hands_of(self.grasp)

    def with_grip(self, name: str) -> Stepwise["Reach"]:
        """With the hands fitted to the thing's shape, by a search. `name` tells it from the slot's other sides."""
        kind, grasp_world = yield from gripped(
            self.situation, self.thing, self.grasp_world, self.stance_to_world, self.free_hand, name
        )
        to_world = self.situation.scene[self.thing].object_to_world
        grasp = {name: socket.to_object(to_world) for name, socket in grasp_world.items()}
        return replace(self, grasp=grasp, findings={"grip": {"kind": kind.value, "hands": list(self.hands)}})

    @property
    def working_side(self) -> float:
        return side_of(self.hands)

    @cached_property
    def stance_to_world(self) -> Floats:
        """On the floor where the feet are, which a rug may raise."""
        situation = self.situation
        others = situation.surroundings.without(self.thing)
        obstacles = situation.workspace.obstacles("floor", others, self._on_nominal_floor, _REACH)
        soles = lattice(left=(-0.15, 0.15), up=STEP_OVER, ahead=(0.0, 0.15))
        hits = obstacles.cast(soles + np.array([self._stance.left, 0, self._stance.ahead]), -UP_STANCE, 2 * STEP_OVER)
        raised = np.array(self._on_nominal_floor)
        raised[2, 3] += hits.points[hits.obstacles >= 0, 1].max(initial=0.0)
        return raised

    @property
    def front(self) -> Floats:
        return self._on_nominal_floor[:3, 2]

    @property
    def surface_height(self) -> float:
        return self.grasp_world[GRASP].position[2] - self.floor

    @property
    def moved(self) -> Mapping[str, Floats]:
        return {self.thing: self.situation.scene[self.thing].object_to_world} if self.is_held else {}

    @cached_property
    def edge_distance(self) -> float:
        """From the grasp back to the nearest stretch of floor with room to stand on."""
        surroundings = self.situation.surroundings
        skeleton = self.situation.skeleton
        half_width = _HALF_WIDTH * skeleton.size
        backwards = plan_to_world(self._on_nominal_floor[:3, 3], -self.front)
        grid = Grid.covering(backwards, (0, -self._aside - half_width), (1.5, -self._aside + half_width), _CELL)
        tops = np.maximum(
            surroundings.heights(grid, STEP_OVER, skeleton.stature),
            surroundings.only(self.thing).heights(grid, 0, skeleton.stature),
        )
        taken = np.isfinite(tops) | ~floor_cells(surroundings.scene, grid)
        blocked = np.r_[0.0, grid.to_plan(np.argwhere(taken))[:, 0] + _CELL / 2]
        blocked = np.unique(blocked[blocked >= 0])
        return float(blocked[(np.diff(blocked, append=np.inf) > _ROOM_TO_STAND * skeleton.size).argmax()])

    def out_of_reach(self) -> Reason | None:
        skeleton = self.situation.skeleton
        centre = self.grasp_world[GRASP].position
        for value, limit in (
            (self.surface_height, skeleton.stature + _OVER_THE_HEAD),
            (self.edge_distance, _FURTHEST_EDGE * skeleton.size),
        ):
            if value > limit:
                return Reason.of("out_of_reach", obstacle=self.thing, point_world=centre, value=value, limit=limit)
        return None

    @cached_property
    def problem(self) -> Problem:
        situation = self.situation
        workspace = situation.workspace
        obstacles = workspace.obstacles("body", situation.surroundings, self.stance_to_world, _REACH)
        centre_stance = None
        if self.borne_mass:
            centre_world = surface_points_world(situation.scene, self.thing).mean(axis=0)
            centre_stance = transform_points(inverted(self.stance_to_world), centre_world)
        load = HandledLoad(
            shape=workspace.obstacles("load", situation.surroundings.only(self.thing), self.stance_to_world, _REACH),
            palms={hand: grip.palm for hand, grip in self._grips.items()},
            mass=self.borne_mass,
            centre=centre_stance,
        )
        checks = ContactChecks(situation, obstacles, self._contacts, self._pins_stance, load=load)
        unpinned = {hand: grip for hand, grip in self._grips.items() if hand not in self._pins_stance}
        judge = Judge(
            [*checks.all(), KeptGrips(situation.skeleton, unpinned)],
            obstacles,
            situation.surroundings.family(self.thing),
        )
        posture = self._posture()
        return Problem(situation.rig, *posture.numbers(), posture.goals, judge, posture.group_of, _EFFORT)

    def with_reference(self, reference: ReferencePose) -> "Reach":
        return replace(self, given_reference=replace(reference, grip=self._reference.grip))

    def front_of(self, pose: Pose) -> Floats:
        return self.front

    def sockets(self, pose: Pose) -> Sockets:
        sockets = dict(self.slot_sockets_world)
        for region in self.situation.interaction.regions:
            if region.role in (RegionRole.APPROACH, RegionRole.RELEASE) and region.name not in sockets:
                anchor = self.slot_sockets_world[self.situation.slot.anchor].position
                centre = vec3(self.usual_spot(pose)) if region.role is RegionRole.APPROACH else anchor
                sockets[region.name] = ObjectSocket(centre, radius=region.radius, frame=Frame.WORLD)
        if self.spot_world is not None:
            sockets |= self._carrying_sockets(pose)
        return sockets

    def contacts(self, candidate: Candidate) -> tuple[Contact, ...]:
        return self._contacts

    def usual_spot(self, pose: Pose) -> Floats:
        return spot_under(pose, self.stance_to_world) if self.spot_world is None else self.spot_world

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        if self.spot_world is not None:
            return self.spot_world[None]
        spot_stance = transform_points(inverted(self.stance_to_world), self.usual_spot(pose))
        obstacles = self.situation.surroundings.around(self.stance_to_world, _REACH)
        return spots_with_room(self.situation, obstacles, spot_stance - np.outer(_STEPS_BACK, AHEAD_STANCE))

    def grasp_of(self, candidate: Candidate) -> Sockets:
        """The grasp's sockets, moved to where a pose's palms have slid."""
        slide = [candidate.parameters.get(name, 0.0) for name in ("grip_up", "grip_ahead")]
        shift_world = self.stance_to_world[:3, 1:3] @ slide
        to_world = self.situation.scene[self.thing].object_to_world
        slid = {name: replace(one, position=vec3(one.position + shift_world)) for name, one in self.grasp_world.items()}
        return {name: socket.to_object(to_world) for name, socket in as_posed(slid, candidate.pose).items()}

    @cached_property
    def _on_nominal_floor(self) -> Floats:
        centre = self.grasp_world[GRASP]
        return stance_to_world((*centre.position[:2], self.floor), centre.front or (0.0, 1.0, 0.0))

    @property
    def _aside(self) -> float:
        """One hand works in front of its own shoulder."""
        return -_HAND_BEFORE_ITS_SHOULDER * self.situation.skeleton.size * self.working_side

    @cached_property
    def _contacts(self) -> tuple[Contact, ...]:
        return tuple(
            replace(contact, object=self.thing) if contact.on is On.LOAD else contact
            for contact in self.style.contacts
            if contact.on is On.FLOOR or contact.part in self.hands
        )

    @cached_property
    def _stance(self) -> FeetPlace:
        size = self.situation.skeleton.size
        region = self.situation.interaction.region(RegionRole.APPROACH)
        approach = self.slot_sockets_world.get(region.name) if region else None
        if approach is not None or self.spot_world is not None:
            spot = approach.position if approach else self.spot_world
            left, _, ahead = transform_points(inverted(self._on_nominal_floor), np.asarray(spot))
            room = _FEET_WITHIN_THE_APPROACH * (approach.radius or _USUAL_APPROACH_RADIUS) if approach else 0.0
            return FeetPlace(left=left, ahead=ahead - ROOT_AHEAD_OF_ANKLES, forward=room, elsewhere=room)
        distance = max(self.edge_distance + _USUAL_TOE_ROOM * size, _NEAREST_STANCE * size)
        forward = distance - self.edge_distance - _LEAST_TOE_ROOM * size
        return FeetPlace(left=self._aside, ahead=-distance, forward=forward, elsewhere=_STANCE_PLAY)

    @cached_property
    def _grips(self) -> Mapping[str, PalmPlace]:
        return palm_places(self.grasp_world, self.stance_to_world)

    @cached_property
    def _pins_stance(self) -> dict[str, Floats]:
        return self.situation.pins_in(self.stance_to_world) if self.uses_pins else {}

    @property
    def _reference(self) -> ReferencePose:
        grips = self._grips.values()
        height = float(np.mean([grip.point[1] for grip in grips])) / self.situation.skeleton.size
        height += _WRIST_OVER_A_TOP * all(grip.is_from_above for grip in grips)
        return self.given_reference or reference_for(self.style.references, height)

    def _posture(self) -> Posture:
        skeleton = self.situation.skeleton
        reference = self._reference
        loose = tuple(side for side in SIDES if f"{side}_hand" not in self.hands)
        members: list[PosturePart] = [
            BalancedBody(Legs(skeleton, reference), self._stance, self.working_side),
            GrippingArms(skeleton, reference.grip or LimbReference(), self._grips, may_slide=not self.is_held),
        ]
        for side in loose:
            is_pinned = f"{side}_hand" in self._pins_stance
            members.append(resting_arm(skeleton, reference, side, is_pinned, has_ledge=False))
        return Posture(members, self._pins_stance, loose)

    def _carrying_sockets(self, pose: Pose) -> Sockets:
        grasp = {name: replace(socket, front=None) for name, socket in self.grasp_world.items()}
        attached = {
            f"{hand}_attach": grasp.get(hand.replace("hand", "grasp_side"), grasp[GRASP]) for hand in self.hands
        }
        chest = ObjectSocket(vec3(pose.positions[max(pose.skeleton.spine)]), frame=Frame.WORLD)
        return {"carry_center": grasp[GRASP], **attached, "torso_attach": chest}
