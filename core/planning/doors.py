"""Getting to a slot through shut doors. Each is opened as an action of its own, before the slot's."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from ..actions.opening.doorways import Passed, way_to_shut, ways_to_open
from ..actions.situation import Situation
from ..base.arrays import Floats, vec3
from ..base.stepwise import Stepwise
from ..kimodo.bundle import refusal_of
from ..plan.carrying import Carrying
from ..plan.phase import SolvedPhase
from ..plan.timeline import Step, Travel, Turn, Walk
from ..results import SlotResult
from ..scene.articulation import (
    articulated,
    articulated_stepwise,
    doorways,
    doorways_stepwise,
    is_doorway,
    jointed,
    own_name,
    part_at,
)
from ..scene.model import Scene
from ..settings import Settings
from ..solver.definition import Cause
from ..solver.door_map import Crossing, DoorMap
from ..solver.reasons import Reason

MOST_DOORS = 5
"""Times that a door is opened or shut on one walk. More would pass Kimodo's limit on poses."""
_MOST_TRIES = 6  # of the slot itself, each with the doors another way
_BESIDE_THE_SOCKET = 0.3

Solve: TypeAlias = Callable[[Situation, SlotResult | None], Stepwise[SlotResult]]
"""It solves a situation's slot with the doors as they are, after some result."""


def through_doors(
    situation: Situation, after: SlotResult | None, solve: Solve, solve_a_door: Solve
) -> Stepwise[SlotResult]:
    """Only a walk from a given place meets doors. With none given, it begins in the slot's own room."""
    is_walked_to = situation.start is not None and situation.progress.resting_in is None
    if situation.settings.doors == "fixed" or not is_walked_to or not (yield from doorways_stepwise(situation.scene)):
        return (yield from solve(situation, after))
    yield from articulated_stepwise(situation.scene, doorways(situation.scene))  # kept for the maps, which do not yield
    result = yield from _Doors(situation, solve, solve_a_door).onward(_Place(situation, after, (), frozenset()))
    if result.after is not after and result.timeline and (refusal := refusal_of(result.timeline.pose_keys)):
        return replace(result, reasons=(Reason.of("wrong_order", refusal),))
    return result


class _Place(NamedTuple):
    """The slot's situation once some doors have been moved. `choices` tells this from other ways to move them."""

    situation: Situation
    after: SlotResult | None
    choices: tuple[Hashable, ...]
    settled: frozenset[str]
    """Doors that have been opened, or that cannot be."""

    def following(self, moved: SlotResult, door: Passed) -> "_Place":
        assert moved.progress.scene is not None
        situation = replace(self.situation, scene=moved.progress.scene, progress=moved.progress)
        return _Place(situation, moved, (*self.choices, door.choice), self.settled | {door.part})


@lru_cache(maxsize=1)
def _worked_out_in(scene: Scene) -> dict[Hashable, Any]:
    """Most slots of a scene lie behind the same few doors."""
    return {}


@dataclass(eq=False)
class _Doors:
    situation: Situation
    solve: Solve
    solve_a_door: Solve
    _tries: list[SlotResult] = field(default_factory=list)

    def onward(self, place: _Place) -> Stepwise[SlotResult]:
        """Where an open door is itself in the way, it is opened another way, or else shut again from inside."""
        crossing = self._next_door(place) if len(place.choices) < MOST_DOORS else None
        if crossing is None:
            return (yield from self._arrive(place))
        failures: list[SlotResult] = []
        refusals: list[Reason] = []
        behind: list[_Place] = []
        for start, door in self._moves(place, crossing, behind):
            moved = yield from self._moved(start, door)
            if not moved.accepted:
                refusals += moved.reasons[:1]
                continue
            beyond = start.following(moved, door)
            result = yield from self.onward(beyond)
            if result.accepted or len(self._tries) >= _MOST_TRIES or not _is_shut_out(result, crossing.part):
                return result if result.accepted or not failures else failures[0]
            failures.append(result)
            behind += [beyond] * (start is place)
        around = yield from self.onward(place._replace(settled=place.settled | {crossing.part}))
        if around.accepted or not _is_shut_out(around, crossing.part):
            return around
        return failures[0] if failures else replace(around, reasons=(*refusals[:1], *around.reasons))

    @staticmethod
    def _moves(place: _Place, crossing: Crossing, behind: list[_Place]) -> Iterator[tuple[_Place, Passed]]:
        """Each with the place that it is made from. `behind` fills meanwhile, with the places behind the open door."""
        yield from ((place, door) for door in ways_to_open(place.situation, crossing))
        for beyond in reversed(behind):
            yield from ((beyond, door) for door in way_to_shut(beyond.situation, crossing))

    def _arrive(self, place: _Place) -> Stepwise[SlotResult]:
        if len(self._tries) >= _MOST_TRIES:
            return self._tries[0]
        shared = self.situation.shared
        situation = replace(place.situation, shared=shared.setdefault(place.choices, {}) if place.choices else shared)
        self._tries.append((yield from self.solve(situation, place.after)))
        return self._tries[-1]

    def _moved(self, place: _Place, door: Passed) -> Stepwise[SlotResult]:
        key = (*self._key_of(place), door.choice)
        if key not in self._memory:
            self._memory[key] = _in_passing((yield from self.solve_a_door(door.situation, place.after)), door)
        moved: SlotResult = self._memory[key]
        return moved

    def _next_door(self, place: _Place) -> Crossing | None:
        """The slot's own door is not on the way to it."""
        situation = self.situation
        key = (*self._key_of(place), place.settled, round(situation.floor, 1))
        if key not in self._memory:
            self._memory[key] = self._map_from(place)
        door_map: DoorMap = self._memory[key]
        crossing = door_map.first_before(self._beside_the_socket) if door_map.doors else None
        if crossing is not None and situation.interaction.moves_a_part:
            handle = situation.sides_world[0][situation.slot.anchor].position
            if crossing.part == part_at(door_map.surroundings.scene, situation.slot.object, handle):
                return None
        return crossing

    def _map_from(self, place: _Place) -> DoorMap:
        hosts = doorways(self.situation.scene)
        there = replace(place.situation, scene=articulated(place.situation.scene, hosts))
        scene = there.scene
        progress = there.progress
        surroundings = there.surroundings_of_a_walk.without_people()
        doors = [part for part in jointed(scene) if own_name(scene, part) in hosts and is_doorway(scene, part)]
        doors = [part for part in doors if part not in place.settled and surroundings.counts(scene[part])]
        assert there.start is not None
        start = np.r_[there.start, self.situation.floor] if progress.position is None else progress.position
        return DoorMap(surroundings, doors, start, there.skeleton.stature)

    @cached_property
    def _beside_the_socket(self) -> Floats:
        """On the side that the person comes from."""
        situation = self.situation
        anchor = situation.interaction.anchor
        socket = situation.sides_world[0][situation.slot.anchor]
        sign = 1 if anchor is not None and anchor.faces_away else -1
        return np.add(socket.position, sign * _BESIDE_THE_SOCKET * np.array(socket.front or (0.0, 0.0, 0.0)))

    def _key_of(self, place: _Place) -> tuple[Hashable, ...]:
        situation = place.situation
        progress = situation.progress
        stands = tuple(None if one is None else vec3(one) for one in (progress.position, progress.front))
        return place.after, situation.start, stands, situation.slot.overrides.ignored_obstacles, situation.crowd

    @cached_property
    def _memory(self) -> dict[Hashable, Any]:
        settings = self.situation.settings
        memory = _worked_out_in(self.situation.scene)
        if memory.get(Settings) != settings:
            memory.clear()
            memory[Settings] = settings
        return memory


def _in_passing(moved: SlotResult, door: Passed) -> SlotResult:
    """Its stages get names of their own, so that the slot's timing stays the slot's. The joint has its range back."""
    scene = moved.progress.scene
    if not moved.accepted or scene is None:
        return moved
    joint = scene[door.part].joint
    assert joint is not None
    earlier = len(moved.after.steps) if moved.after else 0
    return replace(
        moved,
        steps=(*moved.steps[:earlier], *map(_renamed, moved.steps[earlier:])),
        progress=replace(moved.progress, scene=scene.with_joints({door.part: replace(joint, range=door.whole_range)})),
    )


def _renamed(step: Step) -> Step:
    if isinstance(step, Carrying):
        return replace(step, step=cast(Travel, _renamed(step.step)))
    assert isinstance(step, Walk | Turn | SolvedPhase)
    return replace(step, name=f"door {step.name}")


def _is_shut_out(result: SlotResult, part: str) -> bool:
    return any(reason.cause is Cause.UNREACHABLE or reason.obstacle == part for reason in result.reasons)
