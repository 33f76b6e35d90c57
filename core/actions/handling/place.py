"""Placing: carrying to a surface, a reach that sets the object on a free, supported spot, and letting go."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import ndimage

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, inverted, plan_to_world, stance_to_world, transform_points
from ...body.skeleton import Skeleton
from ...plan.carrying import Held
from ...plan.timeline import Act, RootKey
from ...scene.height_map import Grid, height_map
from ...scene.model import Scene
from ...scene.pieces import Piece, piece_containing
from ...scene.samples import surface_points_world
from ...schemas import KeyframeTarget, KimodoType, ObjectSocket, Proposal, SmartObjectBinding, Sockets
from ...solver.candidates import Candidate
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..finders.supports import LEVEL_WITHIN, SUPPORT_NOUNS, find_supports
from ..protocol import Attempt, Plan, Progress, Situation
from ..standing import standing_pose
from ..walking import arrive
from .lifting import LIFT_OFF, translation, way_to_hands
from .pickup import MOST_ATTEMPTS, awkwardness, reach_seconds
from .reach import Reach
from .steadying import steadied

RELEASE_RADIUS = 0.3
_CELL = 0.02
_MARGIN, _ROOM_FOR_A_HAND = 0.02, 0.1
_SPOTS_A_SIDE, _SPOTS_APART = 3, 0.25


class Place:
    needs_load = True

    def pieces(self, scene: Scene, names: Collection[str] | None) -> list[Piece]:
        return named_pieces(scene, names)

    def propose(self, scene: Scene, piece: Piece, skeleton: Skeleton) -> Proposal:
        return find_supports(piece, skeleton.size)

    def attempts(self, situation: Situation) -> Iterator[Attempt | Reason]:
        slot, held, found = situation.slot, situation.progress.held, []
        assert held is not None
        for side, sockets in enumerate(map(situation.sockets_world, (slot.sockets, *slot.alternatives))):
            for number, matrix in enumerate(_free_places(situation, held, sockets)):
                reach = reach_at(situation, held, matrix, region=sockets.get("front_approach_region"))
                found.append(PlaceAttempt(f"side{side}:spot{number}", situation, held, reach, sockets))
        if not found:
            centre = situation.sockets_world(slot.sockets)[slot.anchor].position
            yield Reason.of("no_free_spot", None, slot.object, centre)
        if slot.source == "geometry":
            found.sort(key=lambda attempt: awkwardness(attempt.planned))
        for attempt in found[: 2 * MOST_ATTEMPTS]:
            yield attempt.planned.out_of_reach() or attempt


def named_pieces(scene: Scene, names: Collection[str] | None) -> list[Piece]:
    """Each named object with what hangs from it. Where something is to go must be said, so None gives nothing."""
    pieces = []
    for item in scene.objects:
        is_root = names is not None and item.name in names and item.parent not in names
        family = [scene[name] for name in scene.family(item.name)] if is_root else []
        if members := tuple(member for member in family if member.mesh is not None):
            pieces.append(Piece(item, members, piece_containing(scene, item.name).floor))
    return pieces


def reach_at(
    situation: Situation,
    held: Held,
    object_to_world: Floats,
    region: ObjectSocket | None = None,
    spot: Floats | None = None,
) -> Reach:
    """The hands on the held object, with it moved to a new place."""
    scene = situation.scene
    moved = scene.transformed(object_to_world @ np.linalg.pinv(scene[held.object].object_to_world), held.object)
    floor = situation.piece.floor if spot is None else float(spot[2])
    return Reach(replace(situation, scene=moved), held.object, held.grasp, floor, True, held.mass, spot, region)


def _free_places(situation: Situation, held: Held, sockets_world: Sockets) -> Iterator[Floats]:
    """Matrices that rest the whole of the object's outline on the surface, turned as it is held, nearest first."""
    scene, centre = situation.scene, sockets_world["support_surface_center"]
    assert centre.front is not None
    region = sockets_world.get("release_region", centre)
    radius, to_world = region.radius or RELEASE_RADIUS, plan_to_world(centre.position, centre.front)
    upright = stance_to_world((0.0, 0.0, 0.0), centre.front) @ held.object_to_stance
    own = transform_points(np.linalg.pinv(scene[held.object].object_to_world), surface_points_world(scene, held.object))
    points = transform_points(upright, own) @ to_world[:3, :3]
    low, high = points.min(axis=0), points.max(axis=0)
    middle = transform_points(inverted(to_world), region.position)[:2]
    span = radius + np.ptp(points[:, :2], axis=0).max() + _ROOM_FOR_A_HAND
    grid = Grid.covering(to_world, middle - span, middle + span, _CELL)
    left_out = {*situation.ignored, *scene.family(held.object)}
    near = [item for item in scene.solids_within(*grid.bounds_world(-0.05, 2.0)) if item.name not in left_out]
    surface = height_map([item for item in near if item.name in situation.own], grid, -LEVEL_WITHIN, LEVEL_WITHIN)
    clutter = np.isfinite(height_map(near, grid, LEVEL_WITHIN, high[2] - low[2] + LIFT_OFF + _MARGIN))

    def cells(extra: tuple[float, float]) -> list[int]:
        return (np.ceil((high[:2] - low[:2] + 2 * np.array(extra)) / _CELL).astype(int) | 1).tolist()

    free = ndimage.minimum_filter(np.isfinite(surface), cells((_MARGIN, _MARGIN)), mode="constant")
    free &= ~ndimage.maximum_filter(clutter, cells((_MARGIN, _ROOM_FOR_A_HAND)))
    tops = ndimage.maximum_filter(surface, cells((0.0, 0.0)))[free]
    spots = np.c_[grid.to_plan(np.argwhere(free)), tops + situation.settings.handling.clearance]
    spots = spots[np.linalg.norm(spots[:, :2] - middle, axis=1) <= radius]
    for _ in range(_SPOTS_A_SIDE):
        if not len(spots):
            return
        spot = spots[np.hypot(2 * spots[:, 0], spots[:, 1]).argmin()]  # a step aside is easier than a longer reach
        yield translation(transform_points(to_world, spot - np.r_[(low[:2] + high[:2]) / 2, low[2]])) @ upright
        spots = spots[np.abs(spots[:, 1] - spot[1]) > _SPOTS_APART]


@dataclass(frozen=True, eq=False)
class PlaceAttempt:
    """`situation` is as it was before, and a reach's own has the object on the surface."""

    name: str
    situation: Situation
    held: Held
    planned: Reach
    sockets_world: Sockets

    @cached_property
    def _steadied(self) -> tuple[Reach, dict[str, Any]]:
        """It may take seconds, so it waits until this way is really tried."""
        situation, planned, thing = self.situation, self.planned, self.held.object
        if not situation.settings.handling.steady_release:
            return planned, {}
        front = self.sockets_world["support_surface_center"].front
        assert front is not None
        planned_place = planned.moved[thing]
        matrix, record = steadied(situation, thing, planned_place, front, _MARGIN)
        is_moved = matrix is not planned_place
        reach = reach_at(situation, self.held, matrix, region=planned.region) if is_moved else planned
        return reach, {"steady_release": record}

    @property
    def reach(self) -> Reach:
        return self._steadied[0]

    @property
    def problem(self) -> Problem:
        return self.reach.problem

    def bind(self, candidate: Candidate) -> SmartObjectBinding:
        reach, pose, centre = self.reach, candidate.pose, self.sockets_world["support_surface_center"]
        usual = {
            "release_region": ObjectSocket(centre.position, radius=RELEASE_RADIUS, frame=Frame.WORLD),
            "front_approach_region": reach.approach_region(pose),
        }
        targets, hand = reach.targets(pose, "pre_place_root"), self.held.hands[-1]
        origin = vec3(reach.situation.scene[reach.thing].object_to_world[:3, 3])
        released = KeyframeTarget(targets[hand].joint, origin, KimodoType.FULL_BODY, vec3(reach.front))
        targets |= {"release_object_pose": released, "wrist_release_target": targets[hand]}
        sockets, findings = usual | dict(self.sockets_world), self._steadied[1]
        return SmartObjectBinding(self.situation.slot, sockets, targets, reach.contacts(), reach.moved, findings)

    def plan(self, candidate: Candidate) -> Plan:
        reach, situation, pose, thing = self.reach, self.situation, candidate.pose, self.held.object
        noun = next((tag for tag in situation.slot.tags if tag in SUPPORT_NOUNS), "surface")
        spot, prompts = reach.spot_under(pose), situation.settings.prompts
        resting, spots = reach.moved[thing], reach.standing_spots(pose)

        def way_from(standing: Floats) -> tuple[list[Floats], Reason | None]:
            return way_to_hands(reach, resting, self.held.object_at(RootKey(0, standing, reach.front)))

        if not isinstance(spots, Reason) and (clear := [way_from(each)[1] is None for each in spots]).count(True):
            spots = spots[clear]
        steps, arrival, reasons = arrive(situation, reach.stance_to_world, spots, spot, reach.front, noun)
        if not steps:
            return Plan(self.bind(candidate), (), reasons, situation.progress)
        places, blocked = way_from(arrival)
        objects = {share: (thing, place) for share, place in zip((1.0, 0.68, 0.35, 0.0), places, strict=True)}
        reasons = (*reasons, blocked) if blocked else reasons
        lower = Act("place", situation.prompt(prompts.place, noun), reach_seconds(reach), {1.0: pose}, objects)
        standing = {1.0: standing_pose(situation.rig, arrival, reach.front)}
        release = Act("release", situation.prompt(prompts.release, noun), reach_seconds(reach), standing)
        return Plan(
            self.bind(candidate),
            (*steps, lower, release),
            reasons,
            Progress(reach.situation.scene, arrival, reach.front),
        )
