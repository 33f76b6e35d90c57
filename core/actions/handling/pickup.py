"""Picking up: a walk, a turn, a reach to the grasp, and a lift to the carrying pose."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from ...base.arrays import vec3
from ...body.skeleton import Skeleton
from ...plan.timeline import Act, RootKey
from ...scene.model import Role, Scene, SceneObject
from ...scene.pieces import Piece, bounds_of, piece_of
from ...scene.samples import surface_points_world
from ...schemas import KeyframeTarget, KimodoType, Proposal, SmartObjectBinding
from ...solver.candidates import Candidate
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..finders.grasps import THING_NOUNS, WIDEST_HOLD, find_grasps, size_of
from ..protocol import Attempt, Plan, Progress, Situation
from ..walking import arrive
from .lifting import lift, way_to_hands
from .reach import Reach

MOST_ATTEMPTS = 4
_LARGEST_UNASKED, _LONGEST = 0.65, 1.4
_SLOWER_WHEN_LOW = 1.4


class Pickup:
    needs_load = False

    def pieces(self, scene: Scene, names: Collection[str] | None) -> list[Piece]:
        """A thing is an object with all that hangs from it. Unasked, only small, loose ones count."""

        def solids(name: str) -> list[SceneObject]:
            return [scene[member] for member in scene.family(name) if scene[member].mesh is not None]

        if names is None:
            loose = (item for item in scene.objects if item.role in (Role.UNKNOWN, Role.WHOLE))
            filled = {item.name: found for item in loose if (found := solids(item.name))}
            names = {
                name for name, found in filled.items() if np.ptp(bounds_of(found), axis=0).max() <= _LARGEST_UNASKED
            }
        roots = (item for item in scene.objects if item.name in names and item.parent not in names)
        return [piece_of(scene, found, item) for item in roots if (found := solids(item.name))]

    def propose(self, scene: Scene, piece: Piece, skeleton: Skeleton) -> Proposal:
        if np.ptp(piece.bounds_world, axis=0).max() > 10 * _LONGEST:
            return Proposal((), "it is far too large to hold")
        return find_grasps(scene, piece.owner.name, skeleton.size)

    def attempts(self, situation: Situation) -> Iterator[Attempt | Reason]:
        slot, size = situation.slot, situation.rig.skeleton.size
        points = surface_points_world(situation.scene, slot.object)
        dimensions, handling, centre = size_of(points), situation.settings.handling, vec3(points.mean(axis=0))
        mass = situation.scene[slot.object].mass if slot.overrides.mass is None else slot.overrides.mass
        mass = handling.density * float(dimensions.prod()) if mass is None else mass
        for item in situation.scene.objects:
            if item.rests_on == slot.object and item.name not in situation.own | situation.ignored:
                yield Reason.of("bears_object", slot.object, item.name, centre)
                return
        for code, value, limit in (
            ("too_large", dimensions[1], WIDEST_HOLD * size),
            ("too_large", dimensions.max(), _LONGEST * size),
            ("too_heavy", mass, handling.heaviest * size**3),
        ):
            if value > limit:
                yield Reason.of(code, None, slot.object, centre, float(value), limit)
                return
        sides = []
        for number, sockets in enumerate((slot.sockets, *slot.alternatives)):
            region = situation.sockets_world(sockets).get("approach_region")
            reach = Reach(situation, slot.object, sockets, situation.piece.floor, region=region)
            sides.append(PickupAttempt(f"side{number}", reach, mass))
        if slot.source == "geometry":
            sides.sort(key=lambda side: awkwardness(side.reach))
        for side in sides[:MOST_ATTEMPTS]:
            yield side.reach.out_of_reach() or side


def awkwardness(reach: Reach) -> float:
    """A side is better for a short reach, hands not too far apart, and facing the way that the person comes."""
    grasp, start = reach.grasp_world, reach.situation.start
    ends = [grasp[name].position for name in ("left_grasp_side", "right_grasp_side") if name in grasp]
    span = float(np.linalg.norm(np.subtract(ends[0], ends[1]))) if len(ends) == 2 else 0.4
    coming = 0.0 if start is None else np.subtract(grasp["grasp_center"].position[:2], start) @ reach.front[:2]
    return round(
        reach.edge_distance + 0.6 * max(span - 0.5, 0.25 - span, 0.0) - 0.03 * np.sign(coming) + 0.1 * (not ends), 2
    )


def reach_seconds(reach: Reach) -> float:
    return reach.situation.settings.timing.reach_time * (_SLOWER_WHEN_LOW if reach.is_low else 1.0)


@dataclass(frozen=True, eq=False)
class PickupAttempt:
    name: str
    reach: Reach
    mass: float

    @property
    def problem(self) -> Problem:
        return self.reach.problem

    def bind(self, candidate: Candidate) -> SmartObjectBinding:
        reach, pose = self.reach, candidate.pose
        origin = vec3(reach.situation.scene[reach.thing].object_to_world[:3, 3])
        wrist = pose.skeleton.names[pose.skeleton.limbs[reach.hands[-1]].end]
        attach = KeyframeTarget(wrist, origin, KimodoType(reach.hands[-1].replace("_", "-")), vec3(reach.front))
        sockets = {**reach.grasp_world, "approach_region": reach.approach_region(pose)}
        targets = reach.targets(pose, "pre_grasp_root") | {"object_attach_frame": attach}
        return SmartObjectBinding(reach.situation.slot, sockets, targets, reach.contacts())

    def plan(self, candidate: Candidate) -> Plan:
        reach, situation, pose = self.reach, self.reach.situation, candidate.pose
        noun = next((tag for tag in situation.slot.tags if tag in THING_NOUNS), "object")
        spot, prompts = reach.spot_under(pose), situation.settings.prompts
        steps, _, reasons = arrive(
            situation, reach.stance_to_world, reach.standing_spots(pose), spot, reach.front, noun
        )
        lifted = lift(reach, reach.grip_of(candidate), spot, noun, self.mass) if steps else None
        if lifted is None or isinstance(lifted, Reason):
            return Plan(self.bind(candidate), (), (*reasons, lifted) if lifted else reasons, situation.progress)
        held, standing = lifted
        key, resting = RootKey(0, standing, reach.front), situation.scene[reach.thing].object_to_world
        prompt = situation.prompt(prompts.bend if reach.is_low else prompts.reach, noun)
        grasp = Act("pickup", prompt, reach_seconds(reach), {1.0: pose})
        places = way_to_hands(reach, resting, held.object_at(key))[0]
        objects = {share: (reach.thing, place) for share, place in zip((0.0, 0.2, 0.55, 1.0), places, strict=True)}
        rise = Act(
            "lift", situation.prompt(prompts.lift, noun, noun), reach_seconds(reach), {1.0: held.pose_at(key)}, objects
        )
        return Plan(
            self.bind(candidate), (*steps, grasp, rise), reasons, Progress(situation.scene, standing, reach.front, held)
        )
