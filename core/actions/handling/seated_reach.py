"""A seated person's hands on a load: where it rests within their reach, or where they hold it over their lap."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Any

import numpy as np
import scipy

from ...base.arrays import Floats, unit, vec3
from ...base.coordinates import inverted, level, rigid_matrices, transform_points, translation
from ...base.stepwise import Stepwise
from ...body.hands import HANDS
from ...body.pose import Pose
from ...body.poses import Poses
from ...interactions.catalogue import fetching_interaction
from ...interactions.contact import Contact, On
from ...interactions.phase import Style
from ...interactions.reference import LimbReference, ReferencePose
from ...interactions.sides import side_of
from ...plan.carrying import Held, Sitter
from ...plan.track import Track, about_up
from ...schemas import Sockets
from ...solver.candidates import Candidate
from ...solver.carried import touched_by
from ...solver.judge import Judge
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ...solver.search import searched
from ..fitting.checks import ContactChecks, HandledLoad
from ..fitting.grips import GRASP, GrippingArms, KeptGrips, as_posed, palm_places
from ..fitting.posture import Posture
from ..fitting.seated_body import SeatedBody
from ..situation import Progress, Situation
from ..standing import core_parts
from .reach import Reach

_REACH = 1.6
_EFFORT = 2
_FURTHEST_BOW = np.radians(27)  # past the limit on a sitter's lean
_ARM = LimbReference(angles=(-4.0, 10.0, -90.0), pole=(0.45, -0.76, -0.57))
_FURTHEST_ROUND = np.radians(105)
_FACES_SIDEWAYS_UNDER = 0.5  # as the upward part of a palm's direction
_MOST_HOLDS_TRIED = 6
_TURNED_INWARD = np.radians(20)  # what one hand holds
# An adult's metres. The grasp is counted from the hips.
_FURTHEST_FROM_HIPS = 0.98
_SHOULDER_ASIDE = 0.17
_ONE_HAND_ASIDE = 0.11
_HOLDS_UP = np.arange(0.05, 0.5, 0.012)
_ONE_HAND_HOLDS_FROM = 0.17
_HOLDS_AHEAD = np.arange(0.36, 0.62, 0.04)
_COST_A_METRE_UP = 1.3  # against a metre ahead
_ROOM_FOR_FINGERS = 0.025
_OVER_THE_LAP = 0.004  # what two palms hold by its sides comes down this near
_HIGHER_EACH_TRY = 0.03


@dataclass(frozen=True, eq=False)
class SeatedReach:
    """`reach` says where the load is and how it is held. Where it would have the person stand plays no part."""

    reach: Reach
    sitter: Sitter
    is_at_ease: bool = False
    """The load is where they like to hold it, so they need not turn to it."""

    @property
    def style(self) -> Style:
        return self.reach.style

    @property
    def stance_to_world(self) -> Floats:
        return self.sitter.stance_to_world

    @property
    def surface_height(self) -> float:
        return self.reach.surface_height

    @property
    def moved(self) -> Mapping[str, Floats]:
        return self.reach.moved

    @property
    def findings(self) -> Mapping[str, Any]:
        return {**self.reach.findings, "is_seated": True}

    @property
    def strain(self) -> float:
        """Radians between the way that the grasp is taken from, and the way that the arm comes."""
        grasp = self.reach.grasp_world[GRASP]
        coming = line_to(self.sitter, np.array(grasp.position), self.reach.working_side)
        return float(np.arccos(np.clip(coming @ self.reach.front, -1, 1)))

    def out_of_reach(self) -> Reason | None:
        centre = self.reach.grasp_world[GRASP].position
        left, _, ahead = transform_points(inverted(self.stance_to_world), centre)
        distance = float(np.linalg.norm(centre - self.sitter.pose.root_position))
        limit = _FURTHEST_FROM_HIPS * self.sitter.pose.skeleton.size * (abs(np.arctan2(left, ahead)) < _FURTHEST_ROUND)
        if distance <= limit:
            return None
        return Reason.of("out_of_reach", obstacle=self.reach.thing, point_world=centre, value=distance, limit=limit)

    @cached_property
    def problem(self) -> Problem:
        reach = self.reach
        situation = reach.situation
        skeleton = situation.skeleton
        to_world = self.stance_to_world
        grips = palm_places(reach.grasp_world, to_world)
        obstacles = situation.surroundings.around(to_world, _REACH)
        load = HandledLoad(
            shape=situation.surroundings.only(reach.thing).around(to_world, _REACH),
            palms={hand: grip.palm for hand, grip in grips.items()},
            mass=reach.borne_mass,
            centre=None,
        )
        checks = ContactChecks(
            situation, obstacles, self._contacts, pins_stance={}, load=load, bow=_FURTHEST_BOW, keeps_its_seat=True
        )
        own = situation.surroundings.family(reach.thing)
        judge = Judge([*checks.all(), KeptGrips(skeleton, grips)], obstacles, own)
        free_hands = tuple(hand for hand in HANDS if hand not in reach.hands)
        body = SeatedBody(
            seated=Track.of(situation.rig, Poses.of([self.sitter.pose]).transformed(inverted(to_world))),
            size=skeleton.size,
            work_stance=None if self.is_at_ease else np.mean([grip.point for grip in grips.values()], axis=0),
            free_hands=free_hands,
        )
        arms = GrippingArms(skeleton, _ARM, grips, may_slide=not reach.is_held)
        posture = Posture([body, arms], {}, tuple(hand.partition("_")[0] for hand in free_hands))
        scanned = None if self.is_at_ease else "bow"
        return Problem(situation.rig, *posture.numbers(), posture.goals, judge, posture.group_of, _EFFORT, scanned)

    def with_reference(self, reference: ReferencePose) -> "SeatedReach":
        """The sitter's own pose is the reference."""
        return self

    def front_of(self, pose: Pose) -> Floats:
        return self.sitter.pose.front

    def sockets(self, pose: Pose) -> Sockets:
        return self.reach.slot_sockets_world

    def contacts(self, candidate: Candidate) -> tuple[Contact, ...]:
        return self._contacts

    def usual_spot(self, pose: Pose) -> Floats:
        return self.stance_to_world[:3, 3]

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        return self.usual_spot(pose)[None]

    def grasp_of(self, candidate: Candidate) -> Sockets:
        """The grasp with its fitted hands where a pose has them."""
        to_world = self.reach.situation.scene[self.reach.thing].object_to_world
        return {name: one.to_object(to_world) for name, one in as_posed(self.reach.grasp_world, candidate.pose).items()}

    @cached_property
    def _contacts(self) -> tuple[Contact, ...]:
        """The seat and the legs keep theirs. The back leaves the backrest, and a free hand may be lifted."""
        kept = (one for one in self.sitter.contacts if one.is_seat or str(one.limb).endswith("foot"))
        gripping = (one for one in self.style.contacts if one.on is On.LOAD and one.part in self.reach.hands)
        return (
            *(replace(one, start=0.0, region=None) for one in kept),
            *(replace(one, object=self.reach.thing) for one in gripping),
        )


@dataclass(frozen=True, eq=False)
class SeatedHold:
    """A sitter with a load over their lap."""

    pose: Pose
    object_to_world: Floats
    contacts: tuple[Contact, ...]


def line_to(sitter: Sitter, point_world: Floats, working_side: float) -> Floats:
    """The level direction from the shoulder that works, or from between the two."""
    aside = working_side * _SHOULDER_ASIDE * sitter.pose.skeleton.size
    return level(point_world - transform_points(sitter.stance_to_world, (aside, 0.0, 0.0)))


def seated_hold(situation: Situation, sitter: Sitter, held: Held) -> Stepwise[SeatedHold | Reason]:
    """As low and as near as the legs, the armrests and a table allow."""
    situation = replace(situation, progress=Progress())
    style = fetching_interaction().phases[-1].styles[0]
    failure = None
    for matrix in islice(_places_over_the_lap(situation, sitter, held), _MOST_HOLDS_TRIED):
        there = situation.with_object_at(held.object, matrix)
        grasp = _with_level_palms(held, matrix, sitter.pose.front)
        reach = Reach(there, style, held.object, grasp, sitter.floor, borne_mass=held.mass, is_held=True)
        fit = SeatedReach(reach, sitter, is_at_ease=True)
        best = (yield from searched(fit.problem, situation.settings, f"Holding {held.object}")).best()
        if not best.reasons:
            return SeatedHold(best.pose, matrix, fit.contacts(best))
        failure = failure or best.reasons[0]
    return failure or Reason.of("wrong_order", f"the seat leaves no room to hold {held.object}")


def _with_level_palms(held: Held, object_to_world: Floats, front_world: Floats) -> Sockets:
    """Two palms that came down on it from above turn on its sides, or the elbows would stand out like wings."""
    grasp = {name: socket.to_world(object_to_world) for name, socket in held.grasp.items()}
    for hand in held.hands if len(held.hands) > 1 else ():
        wrist, palm = (grasp.get(f"{hand}_{name}") for name in ("wrist", "palm"))
        if wrist and wrist.front and palm and palm.front and abs(palm.front[2]) < _FACES_SIDEWAYS_UNDER:
            level_fingers = unit(front_world - (front_world @ palm.front) * np.array(palm.front))
            turn = scipy.spatial.transform.Rotation.align_vectors(level_fingers, wrist.front)[0]
            position = palm.position + turn.apply(np.subtract(wrist.position, palm.position))
            grasp[f"{hand}_wrist"] = replace(wrist, position=vec3(position), front=vec3(level_fingers))
    return {name: socket.to_object(object_to_world) for name, socket in grasp.items()}


def _places_over_the_lap(situation: Situation, sitter: Sitter, held: Held) -> Iterator[Floats]:
    """Matrices at which the load is upright, and clear of the body and the scene. Each is higher than the last."""
    skeleton = situation.skeleton
    size = skeleton.size
    side = side_of(held.hands)
    grasp_stance = transform_points(held.object_to_stance, held.grasp[GRASP].position)
    turn = about_up(-side * _TURNED_INWARD)
    from_grasp = rigid_matrices(turn, -turn @ grasp_stance) @ held.object_to_stance
    ups = _HOLDS_UP if len(held.hands) > 1 else _HOLDS_UP[_HOLDS_UP >= _ONE_HAND_HOLDS_FROM]
    offsets = np.array(sorted(product(ups, _HOLDS_AHEAD), key=lambda one: _COST_A_METRE_UP * one[0] + one[1]))
    hips = transform_points(inverted(sitter.stance_to_world), sitter.pose.root_position)
    places = hips + size * np.c_[np.full(len(offsets), side * _ONE_HAND_ASIDE), offsets]

    spheres = skeleton.spheres_of(*core_parts(skeleton))
    may_bear = np.isin(spheres, skeleton.spheres_of("left_thigh", "right_thigh")) & (len(held.hands) > 1)
    reaches = skeleton.spheres.radii[spheres] + size * np.where(may_bear, _OVER_THE_LAP, _ROOM_FOR_FINGERS)
    centres = transform_points(inverted(sitter.stance_to_world), sitter.pose.sphere_centres[spheres])
    at_origin = situation.with_object_at(held.object, sitter.stance_to_world @ from_grasp)
    shape = at_origin.surroundings.only(held.object).obstacles(sitter.stance_to_world)
    is_clear = (shape.nearest(centres - places[:, None], 2 * reaches.max()).distances >= reaches).all(axis=1)

    others = situation.surroundings.without(held.object).around(sitter.stance_to_world, _REACH)
    lowest = -np.inf
    for place in places[is_clear]:
        matrix = sitter.stance_to_world @ translation(place) @ from_grasp
        if place[1] > lowest and not touched_by(situation.scene, held.object, [matrix], others, situation.limits):
            lowest = place[1] + _HIGHER_EACH_TRY * size
            yield matrix
