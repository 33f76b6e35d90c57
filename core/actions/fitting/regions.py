"""The regions around a place to rest, given or usual: where the feet stay, and where the person stands first."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, inverted, transform_points
from ...body.build import build_of
from ...body.pose import Pose
from ...interactions.interaction import Region, RegionRole
from ...schemas import ObjectSocket, Sockets
from ...solver.reasons import Reason
from ..situation import Situation
from ..standing import spot_under, spots_with_room, spots_within, turnable_first
from .survey import Survey

_STANDS_PAST_THE_EDGE = 0.2
_FURTHEST_USUAL_SPOT = 0.6
_SPOTS_BEFORE_A_SEAT = (0.28, 0.85)
_AROUND_A_WALKS_END = 0.25
_ONE_STEP = 0.45


@dataclass(frozen=True, eq=False)
class Regions:
    situation: Situation
    found: Survey
    given_sockets_world: Sockets
    is_seated: bool

    @property
    def stance_to_world(self) -> Floats:
        return self.found.stance_to_world

    @property
    def circles_stance(self) -> dict[str, tuple[Floats, float]]:
        return {name: self.circle(socket) for name, socket in self._regions.items()}

    def sockets(self, pose: Pose) -> Sockets:
        sockets = {**self.given_sockets_world, **self._regions}
        approach = self.situation.interaction.region(RegionRole.APPROACH)
        if approach is not None and approach.name not in sockets:
            under_feet = vec3(spot_under(pose, self.stance_to_world))
            sockets[approach.name] = ObjectSocket(under_feet, radius=approach.radius, frame=Frame.WORLD)
        return sockets

    def sockets_with_walk_to(self, pose: Pose, spot_world: Floats) -> Sockets:
        """For a walk that ends away from the front. An approach region that was not given lies around its end."""
        region = self.situation.interaction.region(RegionRole.APPROACH)
        if region is None or region.name in self.given_sockets_world:
            return self.sockets(pose)
        around_it = ObjectSocket(vec3(spot_world), radius=_AROUND_A_WALKS_END, frame=Frame.WORLD)
        return {**self.sockets(pose), region.name: around_it}

    def usual_spot(self, pose: Pose) -> Floats:
        return np.r_[self._approach(pose).position[:2], self.stance_to_world[2, 3]]

    def standing_spots(self, pose: Pose) -> Floats | Reason:
        approach = self._approach(pose)
        spots = spots_within(*self.circle(approach))
        left, _, ahead = spots.T
        if self.is_seated:
            nearest, furthest = _SPOTS_BEFORE_A_SEAT
            usable = (
                (ahead > nearest * self.situation.skeleton.size)
                & (ahead < furthest * build_of(self.situation.skeleton).span)
                & (np.abs(left) < ahead / 2)
            )
        else:
            feet = transform_points(self._world_to_stance, spot_under(pose, self.stance_to_world))
            usable = np.linalg.norm(spots - feet, axis=1) < _ONE_STEP
        if not usable.any():
            return Reason.of("approach_region", point_world=approach.position)
        roomy = spots_with_room(self.situation, self.found.obstacles, spots[usable])
        if isinstance(roomy, Reason) or not self.is_seated:
            return roomy
        return turnable_first(self.situation, self.found.obstacles, roomy)

    @cached_property
    def _regions(self) -> dict[str, ObjectSocket]:
        """In the world. An approach that has no usual distance is left out unless given, as it depends on the pose."""
        regions = {}
        span = build_of(self.situation.skeleton).span
        for region in self.situation.interaction.regions:
            given = self.given_sockets_world.get(region.name)
            if given is not None:
                regions[region.name] = replace(given, radius=given.radius or region.radius)
            elif region.role is not RegionRole.APPROACH or region.ahead:
                centre = vec3(transform_points(self.stance_to_world, self._usual_centre(region)))
                regions[region.name] = ObjectSocket(
                    centre, radius=region.radius and span * region.radius, frame=Frame.WORLD
                )
        return regions

    def _usual_centre(self, region: Region) -> tuple[float, float, float]:
        build = build_of(self.situation.skeleton)
        ahead = region.ahead * build.span
        if region.role is RegionRole.APPROACH:
            past_the_edge = self.found.edge + _STANDS_PAST_THE_EDGE
            ahead = max(region.ahead, min(past_the_edge, _FURTHEST_USUAL_SPOT * build.span)) + build.deeper_behind
        return 0.0, self.found.height if region.role is RegionRole.SUPPORT else 0.0, ahead

    def _approach(self, pose: Pose) -> ObjectSocket:
        region = self.situation.interaction.region(RegionRole.APPROACH)
        if region is None:
            return ObjectSocket(vec3(spot_under(pose, self.stance_to_world)), frame=Frame.WORLD)
        return self.sockets(pose)[region.name]

    def circle(self, socket_world: ObjectSocket) -> tuple[Floats, float]:
        return transform_points(self._world_to_stance, socket_world.position), socket_world.radius or 0.0

    @cached_property
    def _world_to_stance(self) -> Floats:
        return inverted(self.stance_to_world)
