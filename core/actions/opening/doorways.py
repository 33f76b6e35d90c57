"""A door on someone's way as a slot: the artist's own or a found one, taken from the side that the walker is on."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from math import radians
from typing import NamedTuple

from ...base.arrays import Floats
from ...base.coordinates import transform_directions, transform_points
from ...base.stepwise import finish
from ...interactions.catalogue import interaction_that_leaves
from ...interactions.phase import ObjectMotion
from ...scene.articulation import articulated, doorways, own_name, part_at
from ...scene.joints import JointKind
from ...scene.model import Scene
from ...schemas import Slot
from ...solver.door_map import Crossing
from ..finders.finder import finder_of
from ..situation import Situation

_JUST_ENOUGH = radians(55)
_A_LITTLE = 0.1  # radians or metres


class Passed(NamedTuple):
    """One way to move a door. `choice` tells it from every other."""

    part: str
    choice: Hashable
    situation: Situation
    whole_range: tuple[float, float]
    """The joint's own. The situation's may be narrower, which is how it is told which way to go and how far."""


def ways_to_open(walker: Situation, crossing: Crossing) -> Iterator[Passed]:
    """Pushed before pulled, and wide open before just enough to get by. A door whose slot is switched off is locked."""
    door = _door(walker, crossing.part, ObjectMotion.OPENED, crossing.heading_world)
    if door is None:
        return
    item = door.scene[crossing.part]
    joint = item.joint
    assert joint is not None
    low, high = joint.range
    spans = [joint.range]
    if low < 0 and joint.value == 0:
        handle = door.sides_world[0][door.slot.anchor].position
        goes = transform_points(joint.moves_world(item.object_to_world, _A_LITTLE), handle) - handle
        spans = [(0.0, high), (low, 0.0)] if goes @ crossing.heading_world > 0 else [(low, 0.0), (0.0, high)]
    if joint.kind is JointKind.HINGE and abs(joint.value) < _JUST_ENOUGH / 2:
        spans += [(max(low, -_JUST_ENOUGH), min(high, _JUST_ENOUGH)) for low, high in spans]
    for span in dict.fromkeys(spans):
        narrowed = door.scene.with_joints({crossing.part: replace(joint, range=span)})
        choice = (crossing.part, span, door.slot.sockets[door.slot.anchor])
        yield Passed(crossing.part, choice, replace(door, scene=narrowed), whole_range=joint.range)


def way_to_shut(walker: Situation, crossing: Crossing) -> Iterator[Passed]:
    """By the handle that ends on the far side."""
    if door := _door(walker, crossing.part, ObjectMotion.SHUT, -crossing.heading_world):
        joint = door.scene[crossing.part].joint
        assert joint is not None
        yield Passed(crossing.part, (crossing.part, ObjectMotion.SHUT), door, whole_range=joint.range)


def _door(walker: Situation, part: str, motion: ObjectMotion, heading_world: Floats) -> Situation | None:
    """Its slot has only the side that someone with a heading would face if the door were shut."""
    host = part if part in walker.scene else own_name(articulated(walker.scene, doorways(walker.scene)), part)
    scene = articulated(walker.scene, [host])
    item = scene[part]
    assert item.joint is not None
    shutting = item.joint.moves_world(item.object_to_world, 0.0)
    for slot in _slots_of(walker, scene, own_name(scene, part), motion):
        to_world = scene[slot.object].object_to_world
        sides = {sockets[slot.anchor].to_world(to_world): sockets for sockets in (slot.sockets, *slot.alternatives)}
        facing = max(sides, key=lambda one: transform_directions(shutting, one.front or (0, 0, 0)) @ heading_world)
        if part_at(scene, slot.object, facing.position) == part:
            ignored = (*slot.overrides.ignored_obstacles, *walker.slot.overrides.ignored_obstacles)
            overrides = replace(slot.overrides, ignored_obstacles=ignored, path=(), stage_frames={})
            # Both faces of a door that stands ajar can be got at.
            is_ajar = item.joint.value != 0 and motion is ObjectMotion.OPENED
            others = tuple(sockets for socket, sockets in sides.items() if is_ajar and socket is not facing)
            slot = replace(slot, sockets=sides[facing], alternatives=others, overrides=overrides)
            settings = replace(walker.settings, start=walker.start, style="")
            door = Situation(scene, slot, settings, walker.progress, is_followed=True, crowd=walker.crowd)
            return door if slot.enabled else None
    return None


def _slots_of(walker: Situation, scene: Scene, host: str, motion: ObjectMotion) -> Iterator[Slot]:
    interaction = interaction_that_leaves(motion)
    yield from (slot for slot in scene.slots if (slot.action, slot.object) == (interaction.name, host))
    finder = finder_of(interaction)
    assert finder is not None and finder.propose_when_asked is not None
    for piece in finish(finder.pieces(scene, {*scene.family(host), *scene.swept_with(host)})):
        yield from finish(finder.propose_when_asked(scene, piece, walker.skeleton, interaction)).slots
