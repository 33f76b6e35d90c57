"""One reach for an object where it is: the room in front of it, the search problem, and the targets that follow."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import radians

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import (
    AHEAD_STANCE,
    LEFT_STANCE,
    UP_STANCE,
    UP_WORLD,
    Frame,
    inverted,
    plan_to_world,
    stance_to_world,
    transform_points,
)
from ...body.pose import Pose
from ...scene.height_map import Grid, height_map
from ...scene.obstacles import Obstacles
from ...scene.routes import STEP_OVER
from ...scene.samples import surface_points_world
from ...schemas import Contact, KeyframeTarget, KimodoType, ObjectSocket, Sockets
from ...solver.candidates import Candidate
from ...solver.check import Check, Criterion
from ...solver.checks.joint_limits import JointLimits
from ...solver.checks.placement import Balance, LooseArms, Palms, Pins
from ...solver.checks.self_collision import SelfCollision
from ...solver.checks.surfaces import Penetration, Touch, Touching
from ...solver.judge import Judge
from ...solver.problem import BODY, Problem
from ...solver.reasons import Reason
from ..protocol import Situation, joint_targets
from ..standing import spots_with_room
from .posture import SIGNS, Footing, Hold, ReachingPosture

ROOT_AHEAD_OF_ANKLES = 0.03
APPROACH_RADIUS = 0.25
_FURTHEST_EDGE = 0.62
_OVER_THE_HEAD = 0.1
_CELL = 0.025
_EFFORT = 2


@dataclass(frozen=True, eq=False)
class Reach:
    """`situation.scene` has the `thing` where the hands meet it, and `grasp` its object-local sockets.

    `spot_world` fixes where the person stands. `load` is the kilograms that the hands bear.
    """

    situation: Situation
    thing: str
    grasp: Sockets
    floor: float
    keeps_grip: bool = False
    load: float = 0.0
    spot_world: Floats | None = None
    region: ObjectSocket | None = None
    uses_pins: bool = True

    @cached_property
    def grasp_world(self) -> Sockets:
        to_world = self.situation.scene[self.thing].object_to_world
        return {name: socket.to_world(to_world) for name, socket in self.grasp.items()}

    @cached_property
    def _on_nominal_floor(self) -> Floats:
        centre = self.grasp_world["grasp_center"]
        return stance_to_world((*centre.position[:2], self.floor), centre.front or (0.0, 1.0, 0.0))

    @cached_property
    def stance_to_world(self) -> Floats:
        """On the floor where the feet are, which a rug may raise."""
        family = frozenset(self.situation.scene.family(self.thing))
        obstacles = self.situation.obstacles(self._on_nominal_floor, 1.2, family)
        spots = [(x, STEP_OVER, self._footing.ahead + z) for x in (-0.15, 0.15) for z in (0.0, 0.15)]
        hits = obstacles.cast(np.add(spots, (self._footing.left, 0, 0)), -UP_STANCE, 2 * STEP_OVER)
        raised = np.array(self._on_nominal_floor)
        raised[2, 3] += hits.points[hits.obstacles >= 0, 1].max(initial=0.0)
        return raised

    @property
    def hands(self) -> tuple[str, ...]:
        return tuple(f"{side}_hand" for side in ("left", "right") if f"{side}_grasp_side" in self.grasp) or (
            "right_hand",
        )

    @cached_property
    def edge_distance(self) -> float:
        """From the grasp back to the nearest stretch of floor with room to stand on."""
        situation, size, to_world = self.situation, self.situation.rig.skeleton.size, self._on_nominal_floor
        aside = self._aside
        grid = Grid.covering(
            plan_to_world(to_world[:3, 3], -to_world[:3, 2]),
            (0, -aside - 0.22 * size),
            (1.5, -aside + 0.22 * size),
            _CELL,
        )
        near = [
            item
            for item in situation.scene.solids_within(*grid.bounds_world(0, 2))
            if item.name not in situation.ignored
        ]
        thing = [item for item in near if item.name in situation.scene.family(self.thing)]
        tops = np.maximum(
            height_map(near, grid, STEP_OVER, situation.rig.skeleton.stature), height_map(thing, grid, 0, 2)
        )
        blocked = np.r_[0.0, grid.to_plan(np.argwhere(np.isfinite(tops)))[:, 0] + _CELL / 2]
        blocked = np.unique(blocked[blocked >= 0])
        return float(blocked[(np.diff(blocked, append=np.inf) > 0.42 * size).argmax()])

    def out_of_reach(self) -> Reason | None:
        skeleton, centre = self.situation.rig.skeleton, self.grasp_world["grasp_center"].position
        measures = (
            (centre[2] - self.floor, skeleton.stature + _OVER_THE_HEAD),
            (self.edge_distance, _FURTHEST_EDGE * skeleton.size),
        )
        return next(
            (Reason.of("out_of_reach", None, self.thing, centre, *pair) for pair in measures if pair[0] > pair[1]), None
        )

    @cached_property
    def problem(self) -> Problem:
        situation, to_stance = self.situation, inverted(self.stance_to_world)
        rig, limits, skeleton = situation.rig, situation.limits, situation.rig.skeleton
        obstacles = situation.obstacles(self.stance_to_world, 1.6)
        family = situation.scene.family(self.thing)
        thing = Obstacles(
            [item for item in situation.scene.solids if item.name in family], self.stance_to_world, rig.device
        )
        grips = [
            Touch(
                Criterion("grasp", hand, limits.of("grasp", hand), 0.0, 0.006),
                skeleton.spheres_of(hand),
                hold.palm,
                radians(80),
            )
            for hand, hold in self._holds.items()
        ]
        soles = [
            Touch(
                Criterion("foot_contact", foot, limits.of("foot_contact", foot), 0.0, 0.004),
                skeleton.spheres_of(foot),
                -UP_STANCE,
                0.9,
            )
            for foot in ("left_foot", "right_foot")
        ]
        centre = (
            transform_points(to_stance, surface_points_world(situation.scene, self.thing).mean(axis=0))
            if self.load
            else None
        )
        checks: list[Check] = [
            Penetration(rig, obstacles, limits),
            Touching(thing, grips, 0.3, obstacles),
            Touching(obstacles, soles, 0.07),
            Palms(skeleton, {hand: hold.palm for hand, hold in self._holds.items()}, limits),
            Balance(skeleton, limits, self.load, centre),
            SelfCollision(rig, limits),
            JointLimits(rig, limits),
            Pins(skeleton, self._pins, limits),
            LooseArms(skeleton, 0.95),
        ]
        posture, judge = self._posture, Judge(checks, obstacles, family)
        return Problem(rig, posture.parameters(), (), posture.goals, judge, self._group_of, _EFFORT)

    def spot_under(self, pose: Pose) -> Floats:
        """Where the person stands before and after a pose."""
        ankles = np.mean(
            [pose.positions[pose.skeleton.limbs[foot].end] for foot in ("left_foot", "right_foot")], axis=0
        )
        return np.r_[ankles[:2], self.stance_to_world[2, 3]] + ROOT_AHEAD_OF_ANKLES * self.front

    def standing_spots(self, pose: Pose, without: frozenset[str] = frozenset()) -> Floats | Reason:
        spot = transform_points(inverted(self.stance_to_world), self.spot_under(pose))
        obstacles = self.situation.obstacles(self.stance_to_world, 1.6, without)
        return spots_with_room(self.situation, obstacles, spot - np.outer((0.0, 0.05, 0.15, 0.3, 0.45), AHEAD_STANCE))

    @property
    def front(self) -> Floats:
        return self.stance_to_world[:3, 2]

    @property
    def is_low(self) -> bool:
        return self.grasp_world["grasp_center"].position[2] - self.floor < 0.55 * self.situation.rig.skeleton.size

    def grip_of(self, candidate: Candidate) -> Sockets:
        """The grasp's sockets, moved to where a pose's palms have slid."""
        slide = (candidate.parameters.get(name, 0.0) for name in ("grip_up", "grip_ahead"))
        shift, to_world = self.stance_to_world[:3, 1:3] @ list(slide), self.situation.scene[self.thing].object_to_world
        return {
            name: replace(socket, position=vec3(socket.position + shift)).to_object(to_world)
            for name, socket in self.grasp_world.items()
        }

    def approach_region(self, pose: Pose) -> ObjectSocket:
        return self.region or ObjectSocket(vec3(self.spot_under(pose)), radius=APPROACH_RADIUS, frame=Frame.WORLD)

    def targets(self, pose: Pose, root_name: str) -> dict[str, KeyframeTarget]:
        """Where the person stands first, under `root_name`, and the pose's pelvis, feet and hands."""
        skeleton = pose.skeleton
        standing = self.spot_under(pose) + skeleton.standing_height * UP_WORLD
        return {
            root_name: KeyframeTarget(skeleton.names[0], vec3(standing), KimodoType.ROOT_2D, vec3(self.front)),
            **joint_targets(pose),
        }

    @property
    def moved(self) -> dict[str, Floats]:
        return {self.thing: self.situation.scene[self.thing].object_to_world}

    def contacts(self) -> tuple[Contact, ...]:
        feet = (Contact(foot, None, 0.0) for foot in ("left_foot", "right_foot"))
        return *feet, *(Contact(hand, self.thing, 0.0 if self.keeps_grip else 0.85) for hand in self.hands)

    @property
    def _aside(self) -> float:
        """One hand works in front of its own shoulder."""
        return -0.13 * self.situation.rig.skeleton.size * sum(SIGNS[hand] for hand in self.hands)

    @cached_property
    def _footing(self) -> Footing:
        to_stance, size = inverted(self._on_nominal_floor), self.situation.rig.skeleton.size
        if self.spot_world is not None or self.region is not None:
            spot = self.region.position if self.region else self.spot_world
            left, _, ahead = transform_points(to_stance, np.asarray(spot))
            room = 0.7 * (self.region.radius or APPROACH_RADIUS) if self.region else 0.0
            return Footing(left, ahead - ROOT_AHEAD_OF_ANKLES, room, room)
        distance = max(self.edge_distance + 0.21 * size, 0.36 * size)
        return Footing(self._aside, -distance, distance - self.edge_distance - 0.09 * size, 0.2)

    @cached_property
    def _holds(self) -> Mapping[str, Hold]:
        def hold(socket: str, palm: Floats) -> Hold:
            return Hold(transform_points(inverted(self.stance_to_world), self.grasp_world[socket].position), palm)

        sides = {"left": -LEFT_STANCE, "right": LEFT_STANCE}
        holds = {
            f"{side}_hand": hold(name, palm)
            for side, palm in sides.items()
            if (name := f"{side}_grasp_side") in self.grasp
        }
        if len(holds) == 2 and holds["left_hand"].point[0] < holds["right_hand"].point[0]:  # a mirrored object
            left, right = holds.values()
            holds = {"left_hand": left._replace(point=right.point), "right_hand": right._replace(point=left.point)}
        return holds or {"right_hand": hold("grasp_center", -UP_STANCE)}

    @cached_property
    def _pins(self) -> dict[str, Floats]:
        pins = self.situation.pins_world if self.uses_pins else {}
        return {part: transform_points(inverted(self.stance_to_world), pin) for part, pin in pins.items()}

    @cached_property
    def _posture(self) -> ReachingPosture:
        return ReachingPosture(self.situation.rig.skeleton, self._holds, self._footing, self.keeps_grip, self._pins)

    def _group_of(self, criterion: Criterion) -> str:
        side, _, part = criterion.part.partition("_")
        is_free_arm = (
            part in ("arm", "forearm", "hand") and f"{side}_hand" not in self.hands and criterion.code != "pin"
        )
        return f"{side}_arm" if is_free_arm else BODY
