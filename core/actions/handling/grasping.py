"""The sides from which a resting object can be taken, and what rules that out."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import vec3
from ...interactions.phase import Style
from ...scene.samples import surface_points_world
from ...solver.reasons import Reason
from ..finders.looseness import floor_around
from ..finders.outlines import size_of
from ..fitting.grips import GRASP
from ..situation import Situation
from .reach import Reach

WIDEST_HOLD = 0.8
LONGEST_HOLD = 1.4
MOST_SIDES = 4
_EASY_SPANS = (0.25, 0.5)  # between the hands
_COST_A_METRE_OF_SPAN = 0.6
_COST_OF_ONE_HAND = 0.1
_COST_OF_THE_LEFT_HAND = 0.15
_GAIN_FOR_FACING_ON = 0.03


def grasps(situation: Situation, style: Style) -> Iterator[tuple[str, Reach] | Reason]:
    """Each with its name, the easiest first."""
    slot = situation.slot
    if refusal := _refusal(situation):
        yield refusal
        return
    floor = floor_around(situation.scene, situation.piece)
    sides = [
        (f"side{number}", Reach(situation, style, slot.object, grasp, floor, slot_sockets_world=world))
        for number, (grasp, world) in enumerate(
            zip((slot.sockets, *slot.alternatives), situation.sides_world, strict=True)
        )
    ]
    if slot.source == "geometry":
        sides.sort(key=lambda side: awkwardness(side[1]))
    for name, reach in sides[:MOST_SIDES]:
        yield reach.out_of_reach() or (name, reach)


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
    elif not ends:
        cost += _COST_OF_ONE_HAND
    elif "left_grasp_side" in grasp:
        cost += _COST_OF_THE_LEFT_HAND
    if reach.situation.start is not None:
        coming = np.subtract(grasp[GRASP].position[:2], reach.situation.start) @ reach.front[:2]
        cost -= _GAIN_FOR_FACING_ON * float(np.sign(coming))
    return round(cost, 2)


def _refusal(situation: Situation) -> Reason | None:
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
