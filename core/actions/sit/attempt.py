"""The sit binding rule: from one side of one slot to a search problem, and from its answer to targets and steps."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import UP_WORLD, Frame, inverted, transform_points
from ...plan.timeline import Act
from ...schemas import Contact, KeyframeTarget, KimodoType, ObjectSocket, Slot, SmartObjectBinding, Sockets
from ...solver.candidates import Candidate
from ...solver.judge import Judge
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..protocol import Plan, Progress, Situation, joint_targets
from ..standing import spots_with_room, spots_within
from ..walking import arrive
from .checks import group_of, seated_checks
from .lowering import blocked_way_down, halfway_pose
from .posture import ARMREST, SeatedPosture, Trunk
from .survey import SIDES, Feet, Seat

NOUNS = ("chair", "armchair", "sofa", "couch", "bench", "stool", "pouf", "bed", "seat")
FLOOR_REGION_AHEAD, FLOOR_REGION_RADIUS, APPROACH_RADIUS = 0.5, 0.32, 0.42
_SEAT_TAKES_WEIGHT_AT = 0.7


def seat_noun(slot: Slot, usual: str = "seat") -> str:
    return next((tag for tag in slot.tags if tag in NOUNS), usual)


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
        situation, to_world, pose = self._situation, self._seat.stance_to_world, candidate.pose
        usual = transform_points(to_world, self._region("approach_region")[0] * (1, 0, 1))
        noun = seat_noun(situation.slot, "chair" if len(self._seat.backrest) else "seat")
        steps, spot, reasons = arrive(situation, to_world, self._standing_spots(), usual, pose.front, noun)
        progress = Progress(situation.scene, spot, pose.front, seated=True)
        if not steps:
            return Plan(self.bind(candidate), (), reasons, progress)
        spot_stance, poses = transform_points(self._world_to_stance, spot), {1.0: pose}
        blocked = blocked_way_down(situation, to_world, pose, spot_stance)
        if situation.settings.sit.mid_key and (middle := halfway_pose(situation, self._seat, pose, spot_stance)):
            poses[0.5] = middle
        sit = Act(
            "sit", situation.prompt(situation.settings.prompts.sit, noun), situation.settings.timing.sit_time, poses
        )
        return Plan(
            self._binding(candidate, spot), (*steps, sit), (*reasons, blocked) if blocked else reasons, progress
        )

    def _standing_spots(self) -> Floats | Reason:
        spots, size = spots_within(*self._region("approach_region")), self._situation.rig.skeleton.size
        in_front = (spots[:, 2] > 0.28 * size) & (np.abs(spots[:, 0]) < 0.5 * spots[:, 2]) & (spots[:, 2] < 0.85)
        if not in_front.any():
            return Reason.of("approach_region", point_world=self._sockets["approach_region"].position)
        return spots_with_room(self._situation, self._seat.obstacles, spots[in_front])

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

    def _binding(self, candidate: Candidate, spot_world: Floats) -> SmartObjectBinding:
        pose, slot = candidate.pose, self._situation.slot
        skeleton, front = pose.skeleton, vec3(pose.front)
        root, hips = skeleton.names[0], vec3(pose.root_position)
        standing = np.r_[spot_world[:2], self._seat.stance_to_world[2, 3]] + skeleton.standing_height * UP_WORLD
        targets = {
            "pre_sit_root": KeyframeTarget(root, vec3(standing), KimodoType.ROOT_2D, front),
            "final_sit_root": KeyframeTarget(root, hips, KimodoType.FULL_BODY, front),
            **joint_targets(pose),
        }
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
        findings = {"soft_seat": self._seat.cushion.document()} if self._seat.cushion else {}
        return SmartObjectBinding(slot, self._sockets, targets, tuple(contacts), findings=findings)
