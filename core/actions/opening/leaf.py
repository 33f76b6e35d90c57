"""A door or a drawer as someone meets it at one of its handles, and how far they mean to move it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats, vec3
from ...base.coordinates import inverted, level, stance_to_world, transform_directions, transform_points
from ...interactions.phase import ObjectMotion
from ...scene.articulation import Handle, free_range
from ...scene.floors import floor_height
from ...scene.joints import Joint, JointKind
from ...scene.obstacles import Obstacles
from ...scene.pieces import bounds_of, piece_containing
from ...scene.surroundings import Surroundings
from ...solver.reasons import Reason
from ..situation import Situation

REACH = 2.4
"""How far from the handle's first place anything can matter."""
_ENOUGH = 0.75  # of the way that is wanted
_DRAWER_STAYS_IN = 0.9  # of its range, or it would drop out
_STANDS_OFF = 0.45
_AS_GOOD_AS_SHUT = {JointKind.HINGE: np.radians(3), JointKind.SLIDE: 0.015}
_BLOCKED = {JointKind.HINGE: "swing_blocked", JointKind.SLIDE: "slide_blocked"}
_ALONG = 0.7  # a cosine


class Travel(NamedTuple):
    """Values of the joint. It goes to `goal` if the person can follow it there, and at least to `least`."""

    goal: float
    least: float


@dataclass(frozen=True, eq=False)
class Leaf:
    """`name` is the object that has the joint, in the situation's scene. `handle` is in the world, as it stands."""

    situation: Situation
    name: str
    handle: Handle

    @property
    def joint(self) -> Joint:
        joint = self.situation.scene[self.name].joint
        assert joint is not None
        return joint

    @cached_property
    def stance_to_world(self) -> Floats:
        """On the floor under the handle of the shut part, facing it. All else here is in this frame."""
        shutting = self.moves_world(0.0)
        handle = transform_points(shutting, self.handle.position)
        outward = transform_directions(shutting, self.handle.outward)
        if abs(outward[2]) > _ALONG:  # a lid is met from its free edge
            outward = handle - self.joint.pivot_world(self._to_world)
            outward -= (outward @ self._axis_world) * self._axis_world
        outward = level(outward)
        return stance_to_world((*handle[:2], self._floor_at(handle + _STANDS_OFF * outward)), -outward)

    @cached_property
    def axis(self) -> Floats:
        return transform_directions(inverted(self.stance_to_world), self._axis_world)

    @property
    def tilts(self) -> bool:
        """Whether it turns about a level hinge, as an oven's door does."""
        return self.joint.kind is JointKind.HINGE and abs(self.axis[1]) < _ALONG

    @cached_property
    def others(self) -> Surroundings:
        return self.situation.surroundings.without(self.name)

    @cached_property
    def fixed(self) -> Obstacles:
        return self.others.around(self.stance_to_world, REACH)

    @cached_property
    def moving(self) -> Obstacles:
        """The part alone, where the scene has it."""
        return self.situation.surroundings.only(self.name).obstacles(self.stance_to_world)

    def moves_world(self, values: ArrayLike) -> Floats:
        return self.joint.moves_world(self._to_world, values)

    def moves(self, values: ArrayLike) -> Floats:
        """From where the scene has the part (..., 4, 4)."""
        return inverted(self.stance_to_world) @ self.moves_world(values) @ self.stance_to_world

    def handles_at(self, values: ArrayLike) -> Floats:
        """The handle's places (..., 3)."""
        handle = transform_points(inverted(self.stance_to_world), self.handle.position)
        return (self.moves(values) @ np.r_[handle, 1.0])[..., :3]

    def situation_at(self, value: float) -> Situation:
        return replace(self.situation, scene=self.situation.scene.with_joint_at(self.name, value))

    def matrices_at(self, values: Floats) -> dict[str, Floats]:
        """In the world (T, 4, 4), for each object that has to be moved."""
        scene = self.situation.scene
        moves = self.moves_world(values)
        return {name: moves @ scene[name].object_to_world for name in scene.moving_with(self.name)}

    def is_pulled_to(self, value: float) -> bool:
        """Whether the handle sets out towards the person."""
        first, second = self.handles_at([0.0, 1e-3])
        return bool((second - first)[2] * (value - self.joint.value) < 0)

    def travels(self, motion: ObjectMotion) -> list[Travel | Reason]:
        """A door that opens either way has two, and is rather pushed than pulled."""
        value = self.joint.value
        slack = _AS_GOOD_AS_SHUT[self.joint.kind]
        if motion is ObjectMotion.SHUT:
            return [self._as_far_as_free(Travel(0.0, 0.0)) if abs(value) > slack else self._in_place("shut")]
        ends = [end for end in self.joint.range if abs(end) > slack and (abs(value) < slack or end * value > 0)]
        wanted = sorted((self._wanted_towards(end) for end in ends), key=self.is_pulled_to)
        travels = [Travel(goal, _ENOUGH * goal) for goal in wanted if abs(value) < _ENOUGH * abs(goal)]
        return [self._as_far_as_free(travel) for travel in travels] or [self._in_place("open")]

    @property
    def _to_world(self) -> Floats:
        return self.situation.scene[self.name].object_to_world

    @property
    def _axis_world(self) -> Floats:
        return self.joint.axis_world(self._to_world)

    def _floor_at(self, point_world: Floats) -> float:
        """In front of the part, since a worktop may be under the part itself."""
        scene = self.situation.scene
        own = self.situation.surroundings.family(self.name)
        bottom = bounds_of(scene[name] for name in own if scene[name].mesh is not None)[0, 2]
        spot = np.tile(np.r_[point_world[:2], bottom], (2, 1))
        return floor_height(scene, spot, own, otherwise=piece_containing(scene, self.name).floor)

    def _wanted_towards(self, end: float) -> float:
        handling = self.situation.settings.handling
        if self.joint.kind is JointKind.HINGE:
            return float(np.clip(end, -handling.door_angle, handling.door_angle))
        is_a_drawer = abs(self.axis[2]) > _ALONG
        return float(np.sign(end) * min(_DRAWER_STAYS_IN * abs(end), handling.drawer_travel)) if is_a_drawer else end

    def _as_far_as_free(self, travel: Travel) -> Travel | Reason:
        value = self.joint.value
        surroundings = self.situation.surroundings
        free = self.situation.workspace.choice((free_range, self.name), lambda: free_range(surroundings, self.name))
        goal = float(np.clip(travel.goal, free.low, free.high))
        slack = _AS_GOOD_AS_SHUT[self.joint.kind]
        if abs(goal - value) >= max(abs(travel.least - value) - slack, slack / 2):
            return Travel(travel.goal if travel.goal == 0 else goal, travel.least)
        return Reason.of(
            _BLOCKED[self.joint.kind],
            part=self.name,
            obstacle=free.blocker_high if travel.goal > value else free.blocker_low,
            point_world=vec3(transform_points(self.moves_world(goal), self.handle.position)),
            value=abs(goal - value),
            limit=abs(travel.least - value),
        )

    def _in_place(self, state: str) -> Reason:
        return Reason.of("part_in_place", state, self.name, vec3(self.handle.position))
