"""The sit binding rule: from one side of one slot to a search problem, and from its answer to targets and steps."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...arrays import Floats, vec3
from ...coordinates import AHEAD_STANCE, UP_WORLD, Frame, inverted, transform_points
from ...input_limits import MAX_ROUTE_METRES
from ...motion.timeline import Act, Turn, Walk
from ...scene.routes import SHORTEST_ROUTE
from ...schemas import Contact, KeyframeTarget, KimodoType, ObjectSocket, SmartObjectBinding, Sockets
from ...validation.approach import Approach
from ...validation.candidates import Candidate
from ...validation.judge import Judge
from ...validation.problem import Problem
from ...validation.reasons import Reason
from ..protocol import Plan, Situation
from ..standing import spots_with_room, spots_within
from .checks import group_of, seated_checks
from .lowering import blocked_way_down
from .posture import ARMREST, SeatedPosture, Trunk
from .survey import SIDES, Feet, Seat

NOUNS = ("chair", "armchair", "sofa", "couch", "bench", "stool", "pouf", "bed", "seat")
FLOOR_REGION_AHEAD, FLOOR_REGION_RADIUS, APPROACH_RADIUS = 0.5, 0.32, 0.42
_SEAT_TAKES_WEIGHT_AT = 0.7
_UNCHECKED_WALK = 1.5


class SitAttempt:
    def __init__(self, situation: Situation, seat: Seat, feet: Feet, trunk: Trunk, name: str) -> None:
        self.name, self._situation, self._seat, self._feet = name, situation, seat, feet
        self._trunk, self._world_to_stance = trunk, inverted(seat.stance_to_world)

    @cached_property
    def problem(self) -> Problem:
        situation, seat, feet, trunk = self._situation, self._seat, self._feet, self._trunk
        pins = {part: transform_points(self._world_to_stance, pin) for part, pin in situation.pins_world.items()}
        floor_region = self._region("front_floor_region")
        asked = floor_region[0] if "front_floor_region" in seat.sockets_world else None
        posture = SeatedPosture(situation.rig.skeleton, seat, feet, trunk, situation.settings.sit, pins, asked)
        checks = seated_checks(situation, seat, feet, pins, floor_region, trunk.leans_on_backrest)
        judge = Judge(checks, seat.obstacles, situation.own)
        return Problem(situation.rig, posture.parameters(), posture.choices(), posture.goals, judge, group_of)

    def bind(self, candidate: Candidate) -> SmartObjectBinding:
        return self._binding(candidate, np.array(self._sockets["approach_region"].position))

    def plan(self, candidate: Candidate) -> Plan:
        situation, to_world = self._situation, self._seat.stance_to_world
        path = self._walk_in()
        reasons = [path] if isinstance(path, Reason) else []
        if isinstance(path, Reason):
            if not situation.slot.overrides.accept_anyway:
                return Plan(self.bind(candidate), (), (path,))
            path = self._straight_in()
        spot = transform_points(self._world_to_stance, path[-1])
        if blocked := blocked_way_down(situation, to_world, candidate.pose, spot):
            reasons.append(blocked)
        timing, prompts = situation.settings.timing, situation.settings.prompts
        walk = Walk(self._prompt(prompts.walk), path, timing.walk_speed)
        turn = Turn(self._prompt(prompts.turn), path[-1], walk.last_front, candidate.pose.front, timing.turn_time)
        sit = Act("sit", self._prompt(prompts.sit), timing.sit_time, {1.0: candidate.pose})
        return Plan(self._binding(candidate, path[-1]), (walk, turn, sit), tuple(reasons))

    def _walk_in(self) -> Floats | Reason:
        situation, seat = self._situation, self._seat
        spots = spots_within(*self._region("approach_region"))
        in_front = (spots[:, 2] > 0.28) & (np.abs(spots[:, 0]) < 0.5 * spots[:, 2]) & (spots[:, 2] < 0.85)
        if not in_front.any():
            point = self._sockets["approach_region"].position
            return Reason.of("approach_region", point_world=point)
        goals = spots_with_room(situation, seat.obstacles, spots[in_front])
        if isinstance(goals, Reason):
            return goals
        approach = Approach(situation.scene, seat.stance_to_world, situation.rig.skeleton.stature, situation.ignored)
        return approach.walk(goals, situation.start)

    def _straight_in(self) -> Floats:
        """The walk of a slot that is accepted with no route: through whatever is there."""
        end = self._region("approach_region")[0] * (1, 0, 1)
        path = transform_points(self._seat.stance_to_world, [end + _UNCHECKED_WALK * AHEAD_STANCE, end])
        start = self._situation.start
        if start is not None and SHORTEST_ROUTE <= np.linalg.norm(path[1, :2] - start) <= MAX_ROUTE_METRES:
            path[0, :2] = start
        return path

    @cached_property
    def _sockets(self) -> Sockets:
        """The slot's sockets in the world, with the usual ones for any that it lacks."""
        seat = self._seat

        def region(height: float, ahead: float, radius: float) -> ObjectSocket:
            centre = vec3(transform_points(seat.stance_to_world, (0.0, height, ahead)))
            return ObjectSocket(centre, radius=radius, frame=Frame.WORLD)

        usual = {
            "seat_surface": region(seat.height, 0.0, 0.27),
            "front_floor_region": region(0.0, FLOOR_REGION_AHEAD, FLOOR_REGION_RADIUS),
            "approach_region": region(0.0, float(np.clip(seat.front_edge + 0.2, 0.42, 0.6)), APPROACH_RADIUS),
        }
        sockets = {**seat.sockets_world}
        for name, socket in usual.items():
            given = sockets.get(name, socket)
            sockets[name] = replace(given, radius=socket.radius if given.radius is None else given.radius)
        return sockets

    def _region(self, name: str) -> tuple[Floats, float]:
        socket = self._sockets[name]
        return transform_points(self._world_to_stance, socket.position), socket.radius or 0.0

    def _prompt(self, template: str) -> str:
        usual = "chair" if len(self._seat.backrest) else "seat"
        return template.replace("{noun}", next((tag for tag in self._situation.slot.tags if tag in NOUNS), usual))

    def _binding(self, candidate: Candidate, spot_world: Floats) -> SmartObjectBinding:
        pose, slot = candidate.pose, self._situation.slot
        skeleton, front = pose.skeleton, vec3(pose.front)
        root, hips = skeleton.names[0], vec3(pose.root_position)
        standing = np.r_[spot_world[:2], self._seat.stance_to_world[2, 3]] + skeleton.standing_height * UP_WORLD
        targets = {
            "pre_sit_root": KeyframeTarget(root, vec3(standing), KimodoType.ROOT_2D, front),
            "final_sit_root": KeyframeTarget(root, hips, KimodoType.FULL_BODY, front),
            "pelvis": KeyframeTarget(root, hips, KimodoType.END_EFFECTOR, front),
        }
        for name, limb in skeleton.limbs.items():
            kind = KimodoType(name.replace("_", "-"))
            targets[name] = KeyframeTarget(skeleton.names[limb.end], vec3(pose.positions[limb.end]), kind)

        contacts = [Contact("pelvis", slot.object, _SEAT_TAKES_WEIGHT_AT)]
        if self._trunk.leans_on_backrest:
            contacts.append(Contact("torso", self._seat.backrest_object))
        for side in SIDES:
            foot = f"{side}_foot"
            if targets[foot].position[2] - self._seat.stance_to_world[2, 3] < 2.1 * skeleton.ankle_height:
                contacts.append(Contact(foot, None, 0.0))
            elif self._feet is Feet.FOOTREST and foot not in slot.overrides.pins:
                contacts.append(Contact(foot, slot.object))
            if candidate.parameters.get(f"{side}_arm_on") == ARMREST:
                contacts.append(Contact(f"{side}_hand", self._seat.armrests[side].object))
        return SmartObjectBinding(slot, self._sockets, targets, tuple(contacts))
