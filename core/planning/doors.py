"""Getting to a slot through shut doors. Each is opened as an action of its own, before the slot's."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..actions.finders.finder import finder_of
from ..actions.situation import Progress, Situation
from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..interactions.catalogue import opening_interaction
from ..kimodo.bundle import refusal_of
from ..results import SlotResult
from ..scene.articulation import articulated, doorways, is_doorway, own_name, part_at, parts_of
from ..scene.model import Scene
from ..scene.surroundings import Surroundings
from ..schemas import Slot
from ..settings import Settings
from ..solver.definition import Cause
from ..solver.door_map import Crossing, DoorMap
from ..solver.reasons import Reason

MOST_DOORS = 6
_MOST_TRIES = 4  # of the slot itself, each behind other doors
_BESIDE_THE_SOCKET = 0.3

Solve: TypeAlias = Callable[[Situation, SlotResult | None], Stepwise[SlotResult]]
"""It solves a situation's slot with the doors as they are, after some result."""


def through_doors(
    situation: Situation, after: SlotResult | None, solve: Solve, open_door: Solve
) -> Stepwise[SlotResult]:
    """Only a walk from a given place meets doors. With none given, it begins in the slot's own room."""
    is_walked_to = situation.start is not None and situation.progress.resting_in is None
    if situation.settings.doors == "fixed" or not is_walked_to or not doorways(situation.scene):
        return (yield from solve(situation, after))
    result = yield from _Doors(situation, solve, open_door).onward(_Place(situation.scene, after, (), frozenset()))
    if result.after is not after and result.timeline and (refusal := refusal_of(result.timeline.pose_keys)):
        return replace(result, reasons=(Reason.of("wrong_order", refusal),))
    return result


class _Place(NamedTuple):
    """Where the doors so far have left things. `choices` tells this from other ways to open them."""

    scene: Scene
    after: SlotResult | None
    choices: tuple[Hashable, ...]
    settled: frozenset[str]
    """Doors that have been opened, or that cannot be."""


@lru_cache(maxsize=1)
def _worked_out_in(scene: Scene) -> dict[Hashable, Any]:
    """Most slots of a scene lie behind the same few doors."""
    return {}


@dataclass(eq=False)
class _Doors:
    situation: Situation
    solve: Solve
    open_door: Solve
    _tries: list[SlotResult] = field(default_factory=list)

    def onward(self, place: _Place) -> Stepwise[SlotResult]:
        """If what lies behind a door cannot be got to, it is opened the other way, and then left shut."""
        crossing = self._next_door(place)
        if crossing is None or len(place.choices) == MOST_DOORS:
            return (yield from self._arrive(place))
        settled = place.settled | {crossing.part}
        behind = []
        refusals: list[Reason] = []
        for choice, door in self._ways_to_open(place, crossing):
            opened = yield from self._opened(place, choice, door)
            if not opened.accepted:
                refusals += opened.reasons[:1]
                continue
            assert opened.progress.scene is not None
            result = yield from self.onward(_Place(opened.progress.scene, opened, (*place.choices, choice), settled))
            if len(self._tries) >= _MOST_TRIES or not self._is_shut_out(result, crossing.part):
                return result
            behind.append(result)
        around = yield from self.onward(place._replace(settled=settled))
        if around.accepted:
            return around
        return behind[0] if behind else replace(around, reasons=(*refusals[:1], *around.reasons))

    def _arrive(self, place: _Place) -> Stepwise[SlotResult]:
        situation = self.situation
        if len(self._tries) >= _MOST_TRIES:
            return self._tries[0]
        if place.choices:
            assert place.after is not None
            shared = situation.shared.setdefault(place.choices, {})
            situation = replace(situation, scene=place.scene, progress=place.after.progress, shared=shared)
        self._tries.append((yield from self.solve(situation, place.after)))
        return self._tries[-1]

    @staticmethod
    def _is_shut_out(result: SlotResult, part: str) -> bool:
        return not result.accepted and any(
            one.cause is Cause.UNREACHABLE or one.obstacle == part for one in result.reasons
        )

    def _next_door(self, place: _Place) -> Crossing | None:
        situation = self.situation
        progress = place.after.progress if place.after else Progress()
        assert situation.start is not None
        start = np.r_[situation.start, situation.piece.floor] if progress.position is None else progress.position
        key = (*self._key_of(place), place.settled, *start)
        if key not in self._memory:
            hosts = doorways(place.scene)
            scene = articulated(place.scene, hosts)
            surroundings = Surroundings(scene).without(*situation.slot.overrides.ignored_obstacles)
            surroundings = surroundings.without(progress.held.object) if progress.held else surroundings
            parts = dict.fromkeys(part for host in hosts for part in parts_of(scene, host) if is_doorway(scene, part))
            doors = [part for part in parts if part not in place.settled and surroundings.counts(scene[part])]
            self._memory[key] = DoorMap(surroundings, doors, start, situation.skeleton.stature)
        door_map: DoorMap = self._memory[key]
        crossing = door_map.first_before(self._beside_the_socket) if door_map.doors else None
        if crossing is not None and situation.interaction.moves_a_part:
            anchor = np.array(situation.sides_world[0][situation.slot.anchor].position)
            if crossing.part == part_at(door_map.surroundings.scene, situation.slot.object, anchor):
                return None
        return crossing

    @cached_property
    def _beside_the_socket(self) -> Floats:
        """On the side that the person comes from."""
        situation = self.situation
        anchor = situation.interaction.anchor
        socket = situation.sides_world[0][situation.slot.anchor]
        sign = 1 if anchor is not None and anchor.faces_away else -1
        return np.add(socket.position, sign * _BESIDE_THE_SOCKET * np.array(socket.front or (0.0, 0.0, 0.0)))

    def _ways_to_open(self, place: _Place, crossing: Crossing) -> Iterator[tuple[Hashable, Situation]]:
        """From the side that the walker is on. A door that swings either way is pushed first, and then pulled."""
        situation = self.situation
        host = own_name(articulated(place.scene, doorways(place.scene)), crossing.part)
        scene = articulated(place.scene, [host])
        slot = self._slot_of(place.scene, host, crossing)
        item = scene[crossing.part]
        if slot is None or not slot.enabled or item.joint is None:
            return
        progress = place.after.progress if place.after else Progress()
        settings = replace(situation.settings, start=situation.start, style="")
        ranges = [item.joint.range]
        if min(item.joint.range) < 0 and item.joint.value == 0:
            handle = np.r_[slot.sockets[slot.anchor].to_world(place.scene[slot.object].object_to_world).position, 1.0]
            goes = (item.joint.moves_world(item.object_to_world, 0.1) @ handle - handle)[:3] @ crossing.heading_world
            ranges = [(0.0, item.joint.range[1]), (item.joint.range[0], 0.0)][:: 1 if goes > 0 else -1]
        for span in ranges:
            narrowed = scene.with_joints({crossing.part: replace(item.joint, range=span)})
            choice = (crossing.part, span, slot.sockets[slot.anchor])
            yield choice, Situation(narrowed, slot, settings, progress, is_followed=True)

    def _slot_of(self, scene: Scene, host: str, crossing: Crossing) -> Slot | None:
        """The artist's own or else a found one, with the side first that faces the way through."""
        opening = opening_interaction()
        finder = finder_of(opening)
        assert finder is not None
        jointed = articulated(scene, [host])
        propose = finder.propose_when_asked or finder.propose
        slots = [slot for slot in scene.slots if slot.action == opening.name and slot.object == host]
        for piece in finder.pieces(scene, {host}):
            slots += propose(scene, piece, self.situation.skeleton, opening).slots
        for slot in slots:
            to_world = scene[slot.object].object_to_world
            sides = {one[slot.anchor].to_world(to_world): one for one in (slot.sockets, *slot.alternatives)}
            facing = max(sides, key=lambda socket: np.dot(socket.front or np.zeros(3), crossing.heading_world))
            if part_at(jointed, slot.object, np.array(facing.position)) == crossing.part:
                ignored = (*slot.overrides.ignored_obstacles, *self.situation.slot.overrides.ignored_obstacles)
                others = tuple(one for socket, one in sides.items() if socket is not facing)
                is_ajar = getattr(jointed[crossing.part].joint, "value", 0) != 0
                overrides = replace(slot.overrides, ignored_obstacles=ignored, path=())
                return replace(slot, sockets=sides[facing], alternatives=others * is_ajar, overrides=overrides)
        return None

    def _opened(self, place: _Place, choice: Hashable, door: Situation) -> Stepwise[SlotResult]:
        key = (*self._key_of(place), choice, door.start)
        if key not in self._memory:
            self._memory[key] = yield from self.open_door(door, place.after)
        opened: SlotResult = self._memory[key]
        return opened

    def _key_of(self, place: _Place) -> tuple[Hashable, ...]:
        return place.after, self.situation.slot.overrides.ignored_obstacles

    @cached_property
    def _memory(self) -> dict[Hashable, Any]:
        settings = self.situation.settings
        memory = _worked_out_in(self.situation.scene)
        if memory.get(Settings) != settings:
            memory.clear()
            memory[Settings] = settings
        return memory
