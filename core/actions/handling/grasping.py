"""The sides from which a resting object can be taken, and what rules that out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import vec3
from ...base.coordinates import right_of
from ...body.hands import HANDS
from ...interactions.phase import Style
from ...interactions.sides import SIDES
from ...scene.samples import surface_points_world
from ...solver.reasons import Reason
from ..finders.loops import Loop, loop_of
from ..finders.looseness import floor_around
from ..finders.outlines import size_of
from ..fitting.grips import GRASP
from ..situation import Situation
from .reach import Reach

WIDEST_HOLD = 0.8
LONGEST_HOLD = 1.4
_MOST_GRASPS = 6
_EASY_SPANS = (0.25, 0.5)  # between the hands
_COST_A_METRE_OF_SPAN = 0.6
_COST_OF_A_PINCH = 0.2
_COST_OF_LEAVING_THE_HANDLE = 0.2
_COST_OF_THE_FURTHER_HAND = 0.06
_COMES_FROM_A_SIDE = 0.3  # metres; from straight on, the right hand goes first
_GAIN_FOR_FACING_ON = 0.03


def grasps(situation: Situation, style: Style) -> Iterator[tuple[str, Reach] | Reason | str]:
    """Each with its name, the easiest first. Text is a step of fitting the hands."""
    slot = situation.slot
    if refusal := refusal_of(situation):
        yield refusal
        return
    sides = sides_of(situation, style)
    if slot.source == "geometry":
        first = sides[0][1]
        loop = loop_of(situation.surroundings, slot.object) if len(first.hands) == 1 else None
        sides.sort(key=lambda side: awkwardness(side[1]) + _cost_of_the_grip(side[1], first, loop))
    for name, reach in sides[:_MOST_GRASPS]:
        yield reach.out_of_reach() or (name, (yield from reach.with_grip(name)))


def sides_of(situation: Situation, style: Style) -> list[tuple[str, Reach]]:
    """Each with its name, in the slot's order. Their hands are not fitted yet."""
    slot = situation.slot
    floor = floor_around(situation.scene, situation.piece)
    # Only a found grasp is open to either hand, so that an artist's stays as they saw it.
    is_either = slot.source == "geometry" and len(situation.skeleton.hands) == len(HANDS)
    sides = []
    for number, grasp in enumerate((slot.sockets, *slot.alternatives)):
        reach = Reach(situation, style, slot.object, grasp, floor, slot_sockets_world=situation.sides_world[number])
        sides.append((f"side{number}", reach))
        if is_either and not any(f"{side}_grasp_side" in grasp for side in SIDES):
            sides.append((f"side{number}:left", replace(reach, free_hand="left_hand")))
    return sides


def mass_of(situation: Situation) -> float:
    """The slot's, else the scene's, else a guess from the size."""
    name = situation.slot.object
    for given in (situation.slot.overrides.mass, situation.scene[name].mass):
        if given is not None:
            return given
    return situation.settings.handling.density * float(size_of(surface_points_world(situation.scene, name)).prod())


def awkwardness(reach: Reach) -> float:
    """A side is better for a short reach, hands not too far apart, and facing the way that the person comes."""
    grasp = reach.grasp_world
    cost = reach.edge_distance
    ends = [grasp[name].position for name in ("left_grasp_side", "right_grasp_side") if name in grasp]
    if len(ends) == 2:
        span = float(np.linalg.norm(np.subtract(ends[0], ends[1])))
        cost += _COST_A_METRE_OF_SPAN * abs(span - float(np.clip(span, *_EASY_SPANS)))
    if reach.situation.start is not None:
        coming = np.subtract(grasp[GRASP].position[:2], reach.situation.start) @ reach.front[:2]
        cost -= _GAIN_FOR_FACING_ON * float(np.sign(coming))
    return round(cost, 2)


def _cost_of_the_grip(reach: Reach, first: Reach, loop: Loop | None) -> float:
    """A handle is best, then the kind that the finder put first, and then the hand that is nearer on the way there."""
    grasp = reach.grasp_world
    side = reach.working_side
    held = [grasp[name].position for one in SIDES if (name := f"{one}_grasp_side") in grasp]
    if loop is not None and loop.has(first.grasp_world[GRASP].position):
        cost = 0.0 if len(held) == 1 and loop.has(held[0]) else _COST_OF_LEAVING_THE_HANDLE
    else:
        cost = 0.0 if held or first.grasp.keys() == reach.grasp.keys() else _COST_OF_A_PINCH
    nearer = SIDES["right"]
    if reach.situation.start is not None:
        from_the_left = np.subtract(grasp[GRASP].position[:2], reach.situation.start) @ right_of(reach.front)[:2]
        nearer = SIDES["left"] if from_the_left > _COMES_FROM_A_SIDE else nearer
    return cost + (_COST_OF_THE_FURTHER_HAND if side == -nearer else 0.0)


def refusal_of(situation: Situation) -> Reason | None:
    """Why the object cannot be lifted from any side."""
    name = situation.slot.object
    size = situation.skeleton.size
    points = surface_points_world(situation.scene, name)
    dimensions = size_of(points)
    centre = vec3(points.mean(axis=0))
    others = situation.surroundings.without(name)
    for item in situation.scene.objects:
        if item.rests_on == name and others.counts(item):
            return Reason.of("bears_object", name, item.name, centre)
    for code, value, limit in (
        ("too_large", dimensions[1], WIDEST_HOLD * size),
        ("too_large", dimensions.max(), LONGEST_HOLD * size),
        ("too_heavy", mass_of(situation), situation.settings.handling.heaviest * size**3),
    ):
        if value > limit:
            return Reason.of(code, obstacle=name, point_world=centre, value=float(value), limit=limit)
    return None
