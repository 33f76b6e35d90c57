"""A style fitted to a bed or a sofa. The stance frame stands under the hips, and its front points to the feet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import radians

import numpy as np

from ...base.arrays import Floats, unit, vec3
from ...base.coordinates import inverted, level, stance_to_world, transform_points
from ...body.build import build_of
from ...body.ik import PoseBatch
from ...body.pose import Pose
from ...body.skeleton import Skeleton
from ...interactions.contact import Contact, On
from ...interactions.phase import Style
from ...interactions.reference import ReferencePose
from ...interactions.sides import SIDES
from ...plan.track import FEET
from ...scene.obstacles import Obstacles
from ...schemas import Sockets
from ...solver.candidates import Candidate
from ...solver.check import Criterion, Readings
from ...solver.checks.crossing import Crossing
from ...solver.judge import Judge
from ...solver.limits import Limits
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..situation import Situation
from . import probes
from .bedding import Bedding, foot_end
from .checks import ContactChecks
from .draped import LEGS, DrapedBody
from .fit import PlainFit
from .habits import Habits
from .posture import Posture
from .references import reference_for
from .survey import with_neighbours

_REACH = 1.5
_MAPPED_ASIDE = 0.75
_MAPPED_ALONG = 1.25
_TRUNK_FROM_THE_EDGE = 0.1
_FOLDED_LEGS = 0.75
_RESTS_WITHIN = 0.01
_EASY_HEADING = radians(4)
_EASY_INCLINE = radians(10)
_EASY_NECK = radians(20)
_EASY_NECK_RANGE = radians(24)
_EASY_RISE = 0.16
_RISE_SCALE = 0.025
_ANGLE_SCALE = 0.07
_DISTANCE_SCALE = 0.02


def least_legroom(skeleton: Skeleton) -> float:
    """From the hips to the foot end, with the knees drawn right up."""
    return _FOLDED_LEGS * skeleton.limb_length(FEET[0])


@dataclass(frozen=True, eq=False)
class Bed:
    """What a person would feel around a socket that they are to lie on."""

    obstacles: Obstacles
    bedding: Bedding
    foot_end: float
    has_footboard: bool

    @classmethod
    def at(cls, situation: Situation, sockets_world: Sockets) -> "Bed | Reason":
        anchor = sockets_world[situation.slot.anchor]
        assert anchor.front is not None
        skeleton = situation.skeleton
        span = build_of(skeleton).span
        floor = situation.piece.floor
        frame = stance_to_world((*anchor.position[:2], floor), level(anchor.front))
        obstacles = situation.workspace.obstacles("body", situation.surroundings.without_people(), frame, _REACH * span)
        height = probes.seat_height(obstacles, anchor.position[2] - floor, skeleton.size)
        if height is None:
            return Reason.of("no_surface", point_world=anchor.position, limit=probes.SURFACE_WITHIN)
        room, has_footboard = foot_end(obstacles, height)
        if room < (needed := least_legroom(skeleton)):
            return Reason.of("no_legroom", None, situation.slot.object, anchor.position, room, needed)
        corner = span * np.array([_MAPPED_ASIDE, _MAPPED_ALONG])
        bedding = Bedding.under(obstacles, -corner, corner, height, float(skeleton.spheres.radii.max()))
        return cls(obstacles, bedding, room, has_footboard)


@dataclass(frozen=True, eq=False)
class Lying(PlainFit):
    """`origin` is where the hips are meant to be, in the stance frame."""

    situation: Situation
    style: Style
    given_sockets_world: Sockets
    bed: Bed
    reference: ReferencePose
    origin: Floats

    @classmethod
    def of(cls, situation: Situation, style: Style, sockets_world: Sockets, bed: Bed, ahead: float = 0.0) -> "Lying":
        size = situation.skeleton.size
        made = reference_for(style.references, bed.bedding.level / size)
        made = Habits.of(situation, has_room=False).shown_in(made)
        origin = np.array([0.0, 0.0, ahead])
        return cls(situation, style, sockets_world, bed, replace(made, hips=vec3(made.hips + origin / size)), origin)

    @property
    def stance_to_world(self) -> Floats:
        return self.bed.obstacles.frame_to_world

    @property
    def surface_height(self) -> float:
        return self.bed.bedding.level

    @cached_property
    def problem(self) -> Problem:
        situation = self.situation
        bed = self.bed
        lies_back = any(contact.part == "torso" for contact in self.style.contacts)
        body = DrapedBody(
            rig=situation.rig,
            reference=self.reference,
            bedding=bed.bedding,
            lies_back=lies_back,
            foot_end=bed.foot_end,
            has_footboard=bed.has_footboard,
            pelvis_pin=self._pins_stance.get("pelvis"),
        )
        posture = Posture([body], self._pins_stance, tuple(SIDES))
        contacts = [contact for contact in self._possible_contacts if contact.limb not in posture.led_limbs]
        obstacles = with_neighbours(situation, bed.obstacles)
        checks = ContactChecks(situation, obstacles, contacts, self._pins_stance).all()
        # A slim shin could lie wholly under a sheet, where no depth is felt.
        checks.append(Crossing(situation.rig, obstacles, situation.limits, ("left_shin", "right_shin")))
        checks.append(_LyingBody(situation.skeleton, situation.limits, bed.bedding, self.origin, lies_back))
        checks.append(_AtEase(situation.skeleton, bed.bedding, [one.limb for one in contacts if one.limb], lies_back))

        def group_of(criterion: Criterion) -> str:
            is_of_a_leg = criterion.part.endswith(("thigh", "shin", "foot")) and criterion.code != "pin"
            return LEGS if is_of_a_leg else posture.group_of(criterion)

        judge = Judge(checks, obstacles, situation.own)
        return Problem(situation.rig, *posture.numbers(), posture.goals, judge, group_of)

    def with_reference(self, reference: ReferencePose) -> "Lying":
        return replace(self, reference=reference)

    def front_of(self, pose: Pose) -> Floats:
        return pose.front

    def sockets(self, pose: Pose) -> Sockets:
        return self.given_sockets_world

    def usual_spot(self, pose: Pose) -> Floats:
        return self.stance_to_world[:3, 3]

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        """Nobody lies down from standing. The seat on the edge has its own spots."""
        return Reason.of("no_edge", obstacle=self.situation.slot.object)

    def contacts(self, candidate: Candidate) -> tuple[Contact, ...]:
        """Each is on whatever is under its lowest point, which for a head may be a pillow of its own."""
        skeleton = self.situation.skeleton
        bedding = self.bed.bedding
        centres = transform_points(inverted(self.stance_to_world), candidate.pose.sphere_centres)
        drops = bedding.drops(centres, skeleton.spheres.radii)
        made = []
        for contact in self._possible_contacts:
            spheres = skeleton.spheres_of(*contact.body_parts(among=self._possible_contacts))
            lowest = spheres[drops[spheres].argmin()]
            may_be_off = contact.is_optional or (contact.limb is not None and bool(self._pins_stance))
            if contact.on is not On.OBJECT:
                made.append(contact)
            elif drops[lowest] < _RESTS_WITHIN or not may_be_off:
                name = self.bed.obstacles.name(bedding.object_at(centres[lowest]))
                made.append(replace(contact, object=name or self.situation.slot.object))
        return tuple(made)

    @cached_property
    def _possible_contacts(self) -> list[Contact]:
        """A body with no neck cannot lay its head down."""
        skeleton = self.situation.skeleton
        has_neck = any(skeleton.neck.values())
        own = (contact for contact in self.style.contacts if len(skeleton.spheres_of(contact.part)))
        return [one if has_neck or one.part != "head" else replace(one, is_optional=True, bears=0.0) for one in own]

    @cached_property
    def _pins_stance(self) -> dict[str, Floats]:
        return self.situation.pins_in(self.stance_to_world)


class _LyingBody:
    """The body is on the bed and about level, and its hips stay flat enough for their line to give a heading."""

    def __init__(self, skeleton: Skeleton, limits: Limits, bedding: Bedding, origin: Floats, lies_back: bool) -> None:
        self._bedding = bedding
        self._origin = origin
        self._hips = [skeleton.limbs[foot].upper for foot in FEET]
        self._neck = min(skeleton.neck)
        self._over = [0, max(skeleton.spine, default=0), *(skeleton.limbs[foot].end for foot in FEET)]
        self._margins = _TRUNK_FROM_THE_EDGE * skeleton.size * np.array([1.0, 1.0, 0.0, 0.0])

        def criterion(code: str, part: str, scale: float, comfort: float | None = None) -> Criterion:
            limit = limits.of(code, part)
            return Criterion(code, part, limit, limit - scale if comfort is None else comfort, scale)

        self.criteria = [
            *(criterion("overhang", part, _DISTANCE_SCALE) for part in ("pelvis", "torso", *FEET)),
            criterion("root_offset", "pelvis", _DISTANCE_SCALE),
            criterion("heading", "pelvis", _ANGLE_SCALE, _EASY_HEADING),
            criterion("hip_roll", "pelvis", _ANGLE_SCALE / 2),
            criterion("incline", "torso", _ANGLE_SCALE, _EASY_INCLINE),
        ][: None if lies_back else -1]

    def measure(self, poses: PoseBatch) -> Readings:
        joints = poses.host_positions
        root = joints[:, 0]
        across = unit(joints[:, self._hips[0]] - joints[:, self._hips[1]])
        trunk = unit(joints[:, self._neck] - root)
        values = np.c_[
            self._bedding.past_the_edge(joints[:, self._over]) + self._margins,
            np.linalg.norm((root - self._origin)[:, ::2], axis=1),
            np.abs(np.arctan2(across[:, 2], across[:, 0])),
            np.arcsin(np.minimum(np.abs(np.c_[across[:, 1], trunk[:, 1]]), 1.0)),
        ]
        count = len(self.criteria)
        return Readings.on_body(values[:, :count], joints[:, [*self._over, 0, 0, 0, self._neck][:count]])


class _AtEase:
    """Preferences: no resting limb climbs a board or a backrest, and the head neither hangs nor is bent up."""

    def __init__(self, skeleton: Skeleton, bedding: Bedding, limbs: Sequence[str], lies_back: bool) -> None:
        self._level = bedding.level
        self._ends = [skeleton.limbs[limb].end for limb in limbs]
        self._neck = [min(skeleton.neck), max(skeleton.neck)]
        self._has_a_neck = lies_back and any(skeleton.neck.values()) and len(skeleton.neck) > 1
        self.criteria = [Criterion("raised", limb, np.inf, _EASY_RISE * skeleton.size, _RISE_SCALE) for limb in limbs]
        self.criteria += [Criterion("incline", "head", np.inf, _EASY_NECK_RANGE, _ANGLE_SCALE)] * self._has_a_neck

    def measure(self, poses: PoseBatch) -> Readings:
        joints = poses.host_positions
        slopes = np.arcsin(unit(joints[:, self._neck[1]] - joints[:, self._neck[0]])[:, 1].clip(-1.0, 1.0))
        values = np.c_[joints[:, self._ends, 1] - self._level, np.abs(slopes - _EASY_NECK)]
        count = len(self.criteria)
        return Readings.on_body(values[:, :count], joints[:, [*self._ends, self._neck[1]][:count]])
