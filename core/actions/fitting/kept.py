"""An artist's pose fitted to an object that is like the one it was made at. Its contacts go to the like surfaces."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import (
    LEFT_STANCE,
    UP_STANCE,
    inverted,
    level,
    rigid_matrices,
    stance_to_world,
    transform_points,
    translation,
)
from ...body.build import build_of
from ...body.goals import Goals
from ...body.hands import HANDS
from ...body.ik import PoseBatch, solve
from ...body.pose import Pose
from ...body.skeleton import LIMBS
from ...interactions.contact import Contact, On, Toward
from ...interactions.phase import Style
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import SIDES
from ...plan.soles import ankle_heights
from ...plan.track import FEET, about_up
from ...scene.obstacles import Obstacles
from ...schemas import Sockets
from ...solver.candidates import Candidate
from ...solver.checks.placement import LimbPlaces
from ...solver.judge import Judge
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..situation import Situation
from ..standing import standing_goals
from ..ways.kneeling import spot_before
from . import patches
from .arms import resting_arm
from .checks import ContactChecks
from .fit import PlainFit
from .kept_body import CarriedArms, KeptBody, PlacedLimb, grounded, turn_of
from .posture import Posture, PosturePart
from .references import arm_size, hand_size, reference_for
from .regions import Regions
from .spots import DIRECTIONS, spot_like, travel_to_touch
from .survey import Survey, floor_under_feet, with_neighbours

_REACH = 1.7
_EASY_STRETCH = 0.96  # of an arm's length
_FURTHER_FOR_A_TRUNK = 3.0  # times as far as a hand looks for its surface


def kept_pose(situation: Situation, style: Style, sockets_world: Sockets) -> "Kept | Reason":
    """The stance frame stands under the socket, and faces as the person does."""
    example = situation.interaction.example
    anchor = sockets_world[situation.slot.anchor]
    assert example is not None and anchor.front is not None
    floor = floor_under_feet(situation, style.references[0], anchor)
    socket_to_world = stance_to_world((*anchor.position[:2], floor), level(anchor.front))
    frame = socket_to_world @ rigid_matrices(about_up(np.radians(example.turn)), np.zeros(3))
    reach = _REACH * build_of(situation.skeleton).span
    obstacles = situation.workspace.obstacles("body", situation.surroundings.without_people(), frame, reach)
    found = Survey(obstacles=obstacles, height=anchor.position[2] - floor)
    reference = reference_for(style.references, found.height / situation.skeleton.size)
    fit = Kept(situation, style, sockets_world, found, reference)
    if bare := next((limb for limb, place in fit.places.items() if place is None), None):
        return Reason.of("nothing_to_reach", bare, situation.slot.object, anchor.position)
    return fit


@dataclass(frozen=True, eq=False)
class Kept(PlainFit):
    situation: Situation
    style: Style
    given_sockets_world: Sockets
    found: Survey
    reference: ReferencePose

    @property
    def stance_to_world(self) -> Floats:
        return self.found.stance_to_world

    @property
    def surface_height(self) -> float:
        return self.found.height

    @cached_property
    def problem(self) -> Problem:
        situation = self.situation
        posture = self._posture
        contacts = self._contacts
        standing = [one.part for one in contacts if one.on is On.FLOOR or one.is_foot]
        obstacles = with_neighbours(situation, self.found.obstacles)
        checks = ContactChecks(
            situation=situation,
            obstacles=obstacles,
            contacts=contacts,
            pins_stance=self._pins_stance,
            regions=self._regions.circles_stance,
            directions={one.part: self._direction_of(one) for one in contacts if one.part not in standing},
            bearing=patches.lowest(situation.skeleton, standing, self._seed_poses.host_centres[0, :, 1]),
            easy_stretch=_EASY_STRETCH,
        )
        # Each limb's point, in the frame that its angles are given for.
        points = {
            name: (-limb.from_point @ turn_of(limb.made), limb.point)
            for name, limb in self._placed.items()
            if name not in self._pins_stance
        }
        reaching = LimbPlaces(situation.skeleton, points, situation.limits)
        judge = Judge([*checks.all(), reaching], obstacles, situation.own)
        return Problem(
            situation.rig,
            *posture.numbers(),
            posture.goals,
            judge,
            posture.group_of,
            effort=2,
            scanned="shift_ahead",
            is_thorough=True,
        )

    def with_reference(self, reference: ReferencePose) -> "Kept":
        return replace(self, reference=reference)

    def front_of(self, pose: Pose) -> Floats:
        return self.stance_to_world[:3, 2]

    def sockets(self, pose: Pose) -> Sockets:
        return self._regions.sockets(self._standing_before(pose))

    def usual_spot(self, pose: Pose) -> Floats:
        return self._regions.usual_spot(self._standing_before(pose))

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        return self._regions.standing_spots(self._standing_before(pose))

    def contacts(self, candidate: Candidate) -> tuple[Contact, ...]:
        return tuple(self._with_its_object(contact, candidate.pose) for contact in self._contacts)

    @cached_property
    def places(self) -> dict[str, PlacedLimb | None]:
        """For each limb that counts from the socket. None where the object has no surface for it."""
        return {name: self._place_of(name, made) for name, made in self._limbs.items() if made.origin == "socket"}

    @cached_property
    def _limbs(self) -> dict[str, LimbReference]:
        made = (*map(self.reference.foot, SIDES), *map(self.reference.hand, SIDES))
        return {name: one for name, one in zip(LIMBS, made, strict=True) if one is not None}

    @cached_property
    def _own(self) -> Obstacles:
        situation = self.situation
        parts = (*situation.piece.members, *(situation.scene[name] for name in situation.own))
        return situation.surroundings.only_parts(parts).around(self.stance_to_world, _REACH)

    @cached_property
    def _regions(self) -> Regions:
        return Regions(self.situation, self.found, self.given_sockets_world, is_seated=False)

    @cached_property
    def _pins_stance(self) -> dict[str, Floats]:
        return self.situation.pins_in(self.stance_to_world)

    @property
    def _contacts(self) -> list[Contact]:
        """A pin takes a hand off the object."""
        return [one for one in self.style.contacts if one.is_foot or one.limb not in self._pins_stance]

    @cached_property
    def _socket_to_stance(self) -> Floats:
        assert self.situation.interaction.example is not None
        return about_up(-np.radians(self.situation.interaction.example.turn))

    def _direction_of(self, contact: Contact) -> Floats:
        return self._socket_to_stance @ DIRECTIONS[contact.toward]

    def _place_of(self, name: str, made: LimbReference) -> PlacedLimb | None:
        skeleton = self.situation.skeleton
        socket = self.found.height * UP_STANCE
        on_it = (one for one in self.style.contacts if one.limb == name and one.on is On.OBJECT)
        contact = min(on_it, key=lambda one: one.part != name, default=None)
        if contact is None or made.spot is None:
            nearer = min(arm_size(skeleton), 1.0)
            wrist = socket + np.array(made.position) * (max(hand_size(skeleton), nearer), 1.0, nearer)
            return PlacedLimb(name, made, wrist, np.zeros(3), direction=None)
        direction = self._direction_of(contact)
        # The relief was taken along the socket's axes.
        turned = rigid_matrices(self._socket_to_stance, np.zeros(3))
        own = self.situation.surroundings.only_parts(self._own.objects).around(self.stance_to_world @ turned, _REACH)
        expected = (socket + made.spot.point) @ self._socket_to_stance
        spot = spot_like(own, expected, DIRECTIONS[contact.toward], np.array(made.spot.relief))
        if spot is None:
            return None
        point = self._socket_to_stance @ spot
        from_point = np.subtract(made.position, made.spot.point) * (hand_size(skeleton) if "hand" in name else 1.0)
        if contact.is_foot and contact.toward is Toward.DOWN:
            from_point[1] = ankle_heights(skeleton, name, turn_of(made)[None], np.zeros(1))[0]
        elif contact.part == name:
            centres, radii = self._spheres_from_the_end(name, made)
            # A worktop or a cloth may lie over the piece.
            centres += point + from_point
            from_point += direction * travel_to_touch(self.found.obstacles, centres, radii, direction)
        return PlacedLimb(name, made, point, from_point, direction)

    def _spheres_from_the_end(self, name: str, made: LimbReference) -> tuple[Floats, Floats]:
        skeleton = self.situation.skeleton
        limb = skeleton.limbs[name]
        spheres = skeleton.spheres_of(name)
        centres = skeleton.rest_centres[spheres] - skeleton.rest[limb.end]
        return centres @ (turn_of(made) @ limb.end_to_effector).T, skeleton.spheres.radii[spheres]

    def _hand_on_the_floor(self, name: str) -> PlacedLimb:
        made = self._limbs[name]
        centres, radii = self._spheres_from_the_end(name, made)
        point = self.situation.skeleton.size * np.array(made.position) * (1, 0, 1)
        rise = (radii - centres[:, 1]).max() * UP_STANCE
        return PlacedLimb(name, made, point, rise, -UP_STANCE, moves_with_the_body=True)

    @cached_property
    def _on_the_floor(self) -> list[str]:
        return [one.part for one in self.style.contacts if one.on is On.FLOOR]

    @cached_property
    def _placed(self) -> dict[str, PlacedLimb]:
        return {name: limb for name, limb in self.places.items() if limb is not None}

    @cached_property
    def _seed(self) -> Goals:
        ankles = {name: limb.point + limb.from_point for name, limb in self._placed.items() if name in FEET}
        make = partial(grounded, self.situation.rig, self.reference, self._on_the_floor, ankles)
        return make() if ankles else self.situation.workspace.check((self.reference, *self._on_the_floor), make)

    @cached_property
    def _seed_poses(self) -> PoseBatch:
        return self.situation.workspace.check(self._seed, lambda: solve(self.situation.rig, self._seed))

    @cached_property
    def _posture(self) -> Posture:
        rig = self.situation.rig
        body = self._body()
        placed = {name: replace(limb, drop=body.drop) for name, limb in self._placed.items()}
        for hand in (hand for hand in HANDS if hand in self._on_the_floor and hand in self._limbs):
            placed[hand] = self._hand_on_the_floor(hand)
        placed = {name: limb for name, limb in placed.items() if name not in self._pins_stance}
        members: list[PosturePart] = [body, *placed.values()]
        loose = tuple(side for side in SIDES if f"{side}_hand" not in placed)
        carried = {}
        for side in loose:
            hand = f"{side}_hand"
            if hand not in self._pins_stance and hand in self._limbs and self._limbs[hand].origin == "shoulder":
                carried[hand] = self._limbs[hand]
            else:
                members.append(resting_arm(rig.skeleton, self.reference, side, hand in self._pins_stance, False))
        return Posture([*members, CarriedArms(rig, carried)], self._pins_stance, loose)

    def _body(self) -> KeptBody:
        skeleton = self.situation.skeleton
        joints = self._seed_poses.host_positions[0]
        knees = [skeleton.limbs[foot] for foot in FEET if foot.replace("foot", "shin") in self._on_the_floor]
        made_at = skeleton.size * self.reference.surface_height * UP_STANCE
        hands = [limb for name, limb in self._placed.items() if name in HANDS]
        moves = [hand.point + hand.from_point - made_at - hand.made.position for hand in hands]
        left, up, _ = np.mean(moves or [np.zeros(3)], axis=0)
        return KeptBody(
            skeleton=skeleton,
            reference=self.reference,
            seed=self._seed,
            on_the_floor=self._on_the_floor,
            placed_feet=[foot for foot in FEET if foot in self._placed],
            thigh=np.mean([joints[leg.upper] - joints[leg.lower] for leg in knees], axis=0) if knees else None,
            shift=self._up_to_the_object(left * LEFT_STANCE),
            drop=float(-up / skeleton.size),
        )

    def _up_to_the_object(self, shift: Floats) -> Floats:
        """The shift at which the trunk, a shoulder or a leg meets what it leans on."""
        skeleton = self.situation.skeleton
        for contact in self.style.contacts:
            if contact.on is On.OBJECT and contact.limb not in self.places and not DIRECTIONS[contact.toward][1]:
                direction = self._direction_of(contact)
                spheres = skeleton.spheres_of(contact.part)
                centres = self._seed_poses.host_centres[0, spheres] + shift
                radii = skeleton.spheres.radii[spheres]
                return shift + direction * travel_to_touch(self._own, centres, radii, direction, _FURTHER_FOR_A_TRUNK)
        return shift

    def _with_its_object(self, contact: Contact, pose: Pose) -> Contact:
        if contact.on is not On.OBJECT:
            return contact
        spheres = pose.skeleton.spheres_of(contact.part)
        centres = transform_points(inverted(self.stance_to_world), pose.sphere_centres[spheres])
        obstacles = self.found.obstacles
        hits = obstacles.nearest(centres, _REACH)
        nearest = (hits.distances - pose.skeleton.spheres.radii[spheres]).argmin()
        return replace(contact, object=obstacles.name(hits.obstacles[nearest]) or self.situation.slot.object)

    def _standing_before(self, pose: Pose) -> Pose:
        """At ease where the way into a pose begins."""
        spot = spot_before(pose.transformed(inverted(self.stance_to_world)), self._on_the_floor)
        at_ease = self.situation.workspace.check(
            standing_goals, lambda: solve(self.situation.rig, standing_goals(pose.skeleton, np.zeros((1, 3)))).pose(0)
        )
        return at_ease.transformed(self.stance_to_world @ translation(spot))
