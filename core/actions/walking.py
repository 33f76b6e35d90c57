"""Getting to a slot from wherever the person is, with whatever they carry."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import AHEAD_STANCE, transform_points
from ..base.input_limits import MAX_ROUTE_METRES
from ..plan.carrying import Carrying
from ..plan.timeline import Step, Turn, Walk, lay_out
from ..scene.routes import SHORTEST_ROUTE
from ..solver.approach import Approach
from ..solver.carried import blocked_on_the_way
from ..solver.reasons import Reason
from .protocol import Situation

_UNCHECKED_WALK = 1.5
_NO_TURN = np.cos(np.radians(25))
_NO_WALK = 0.12


class Arrival(NamedTuple):
    """The steps up to standing on a spot, and what is in their way."""

    steps: tuple[Step, ...]
    spot: Floats
    reasons: tuple[Reason, ...]


def arrive(
    situation: Situation,
    stance_to_world: Floats,
    spots_world: Floats | Reason,
    usual_spot: Floats,
    front: Floats,
    noun: str,
) -> Arrival:
    """Walk to the first of the spots that has room, and face `front`.

    With no route there are no steps, unless the slot may be accepted anyway: then the walk goes straight through.
    """
    first = arrival = _arrive(situation, stance_to_world, spots_world, usual_spot, front, noun)
    # A load sticks out ahead. If it would sweep something off a table, stop short, and step in while reaching.
    for skipped in range(1, 0 if isinstance(spots_world, Reason) else len(spots_world)):
        if arrival.steps and arrival.reasons and situation.progress.held:
            arrival = _arrive(situation, stance_to_world, np.asarray(spots_world)[skipped:], usual_spot, front, noun)
    return first if arrival.reasons else arrival


def _arrive(
    situation: Situation,
    stance_to_world: Floats,
    spots_world: Floats | Reason,
    usual_spot: Floats,
    front: Floats,
    noun: str,
) -> Arrival:
    progress, reasons = situation.progress, []
    held = progress.held
    path, fault = (
        (None, spots_world) if isinstance(spots_world, Reason) else _route(situation, stance_to_world, spots_world)
    )
    if fault is not None:
        if not situation.slot.overrides.accept_anyway:
            return Arrival((), usual_spot, (fault,))
        reasons.append(fault)
    if path is None:
        path = _straight_in(situation, stance_to_world, usual_spot)

    timing, prompts = situation.settings.timing, situation.settings.prompts
    walking, turning = (prompts.carry, prompts.turn_carrying) if held else (prompts.walk, prompts.turn)
    walk = Walk(situation.prompt(walking, noun), path, timing.walk_speed, "carry" if held else "walk")
    steps: list[Step] = []
    facing = progress.front
    if facing is None or np.linalg.norm(path - path[0], axis=1).max() > _NO_WALK:
        if facing is not None and facing @ walk.first_front < _NO_TURN:
            steps.append(
                Turn(situation.prompt(turning, noun), path[0], facing, walk.first_front, timing.turn_time, "set off")
            )
        steps.append(walk)
        facing = walk.last_front
    steps.append(Turn(situation.prompt(turning, noun), path[-1], facing, front, timing.turn_time))
    if held:
        if blocked := blocked_on_the_way(
            situation.scene, situation.rig, situation.limits, situation.ignored, held, lay_out(steps).root_keys
        ):
            reasons.append(blocked)
        steps = [Carrying(step, held) for step in steps]
    return Arrival(tuple(steps), path[-1], tuple(reasons))


def _route(situation: Situation, stance_to_world: Floats, spots_world: Floats) -> tuple[Floats | None, Reason | None]:
    """From the start if there is one, else along the slot's own path, else from the room's door."""
    scene, held, start = situation.scene, situation.progress.held, situation.start
    ignored = situation.ignored | ({*scene.family(held.object)} if held else set())
    approach = Approach(scene, stance_to_world, situation.rig.skeleton.stature, ignored, held.bulk if held else None)
    if start is not None:
        path = approach.walk(spots_world, start, SHORTEST_ROUTE if situation.progress.position is None else 0.0)
    elif given := situation.slot.overrides.path:
        return approach.follow(transform_points(scene[situation.slot.object].object_to_world, given), spots_world)
    else:
        path = approach.walk_from_a_door(spots_world)
    return (None, path) if isinstance(path, Reason) else (path, None)


def _straight_in(situation: Situation, stance_to_world: Floats, spot: Floats) -> Floats:
    away = spot - stance_to_world[:3, 3]
    away = (
        away / max(float(np.linalg.norm(away)), 1e-9)
        if away.any()
        else transform_points(stance_to_world, AHEAD_STANCE) - spot
    )
    path = np.array([spot + _UNCHECKED_WALK * away, spot])
    if situation.start is not None and 0 < np.linalg.norm(spot[:2] - situation.start) <= MAX_ROUTE_METRES:
        path[0, :2] = situation.start
    return path
