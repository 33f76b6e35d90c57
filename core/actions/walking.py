"""Getting to a slot from wherever the person is, with whatever they carry."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, unit
from ..base.coordinates import transform_points
from ..base.input_limits import MAX_ROUTE_METRES
from ..body.build import build_of
from ..plan.carrying import Carrying
from ..plan.timeline import Travel, Turn, Walk, lay_out, turn_between
from ..scene.routes import CLEARANCE, SHORTEST_ROUTE, Bulk, Whim
from ..solver.approach import Approach
from ..solver.carried import blocked_on_the_way
from ..solver.reasons import Reason
from .situation import Situation

_UNCHECKED_WALK = 1.5
_NO_TURN = np.cos(np.radians(18))  # within the limit on a heading, so that setting off without a turn passes `check`
_NO_LADEN_TURN = np.cos(np.radians(1))  # a load is carried well ahead, so it would jump
_NO_WALK = 0.12
_LARGE_TURN = np.radians(60)
_TURN_AROUND = np.radians(135)
_SQUEEZE = 0.06


class Arrival(NamedTuple):
    """The steps up to standing on a spot, and what is in their way."""

    steps: tuple[Travel, ...]
    spot: Floats
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, eq=False)
class Destination:
    """Where a walk is to end, in front of the slot at a stance frame's origin."""

    situation: Situation
    stance_to_world: Floats
    usual_spot: Floats
    front: Floats | None
    """Without one, the person stops facing the way that they came."""
    noun: str
    squeezes_by: float = 0.0
    """Metres less than usual that the route leaves on each side of a load."""

    def arrive(self, spots_world: Floats | Reason) -> Arrival:
        """Walk to the first of the spots that has room, and face the front.

        With no route there are no steps, unless the slot may be accepted anyway: then the walk goes straight through.
        """
        first = arrival = self._arrive(spots_world)
        if any(reason.code == "carry_gap" for reason in first.reasons):
            # The map leaves a load room to spare, which a doorway may not have. The check along the route decides.
            arrival = replace(self, squeezes_by=_SQUEEZE)._arrive(spots_world)
        if self.situation.progress.held and not isinstance(spots_world, Reason):
            # A load sticks out ahead. If it would sweep something off a table, stop short, and step in while reaching.
            for skipped in range(1, len(spots_world)):
                if arrival.steps and arrival.reasons:
                    arrival = self._arrive(spots_world[skipped:])
        return first if arrival.reasons else arrival

    def _arrive(self, spots_world: Floats | Reason) -> Arrival:
        situation = self.situation
        path, fault = (None, spots_world) if isinstance(spots_world, Reason) else self._route(spots_world)
        if fault is not None and not situation.slot.overrides.accept_anyway:
            return Arrival((), self.usual_spot, (fault,))
        if path is None:
            path = self._straight_in()
        steps = self._steps_along(path)
        blocked = None
        if held := situation.progress.held:
            keys = lay_out(steps).root_keys
            blocked = blocked_on_the_way(situation.surroundings, situation.rig, situation.limits, held, keys)
            steps = [Carrying(step, held) for step in steps]
        return Arrival(tuple(steps), path[-1], tuple(reason for reason in (fault, blocked) if reason))

    def _steps_along(self, path: Floats) -> list[Travel]:
        situation = self.situation
        prompts = situation.settings.prompts
        is_laden = situation.progress.held is not None
        walking = situation.prompt(prompts.carry if is_laden else prompts.walk, self.noun)
        walk = Walk(walking, path, situation.settings.timing.walk_speed, name="carry" if is_laden else "walk")
        facing = situation.progress.front
        if facing is None and self._may_go_another_way:
            walk = OpeningWalk(walk.prompt, walk.path, walk.speed, destination=self)
        if facing is not None and np.linalg.norm(path - path[0], axis=1).max() <= _NO_WALK:
            turn = self._turn(path[-1], facing, facing if self.front is None else self.front, small_prompt="")
            return [replace(turn, from_position=path[0])]
        steps: list[Travel] = [walk]
        if facing is not None and facing @ walk.first_front < (_NO_LADEN_TURN if is_laden else _NO_TURN):
            steps.insert(0, replace(self._turn(path[0], facing, walk.first_front, walking), name="set off"))
        return steps if self.front is None else [*steps, self._turn(path[-1], walk.last_front, self.front, walking)]

    def _turn(self, spot: Floats, from_front: Floats, to_front: Floats, small_prompt: str) -> Turn:
        """A small one is not worth words of its own. With none at all, it is a part of whatever follows."""
        situation = self.situation
        prompts = situation.settings.prompts
        angle = turn_between(from_front, to_front)
        prompt = small_prompt
        if abs(angle) >= _LARGE_TURN:
            way = ("around " if abs(angle) >= _TURN_AROUND else "") + ("to the left" if angle > 0 else "to the right")
            template = prompts.turn if situation.progress.held is None else prompts.turn_carrying
            prompt = situation.prompt(template, self.noun).replace("{way}", way)
        return Turn(prompt, spot, from_front, to_front, situation.settings.timing.turn_time)

    @property
    def _may_go_another_way(self) -> bool:
        """Only a variation does, and never off a path that the user drew."""
        situation = self.situation
        is_on_a_drawn_path = situation.start is None and bool(situation.slot.overrides.path)
        return situation.settings.variations > 1 and self.front is not None and not is_on_a_drawn_path

    def another_way(self, spot_world: Floats, whim: Whim) -> list[Travel]:
        """Other steps to the same spot, from the same start only if the user chose that. Empty if there are none."""
        situation = self.situation
        approach = Approach(situation.surroundings, self.stance_to_world, situation.skeleton.stature, self._bulk, whim)
        path = approach.walk(spot_world[None], situation.start, SHORTEST_ROUTE)
        return [] if isinstance(path, Reason) else self._steps_along(path)

    def _route(self, spots_world: Floats) -> tuple[Floats | None, Reason | None]:
        """From the start if there is one, else along the slot's own path, else from the room's door."""
        situation = self.situation
        surroundings = situation.surroundings_of_a_walk
        approach = Approach(surroundings, self.stance_to_world, situation.skeleton.stature, self._bulk)
        if situation.start is not None:
            shortest = SHORTEST_ROUTE if situation.progress.position is None else 0.0
            path = approach.walk(spots_world, situation.start, shortest)
        elif given := situation.slot.overrides.path:
            return approach.follow(transform_points(situation.shown_to_world, given), spots_world)
        else:
            path = approach.walk_from_a_door(spots_world)
        return (None, path) if isinstance(path, Reason) else (path, None)

    @property
    def _bulk(self) -> Bulk | None:
        """Of the load, or of a wide character from the hips up, whichever is wider."""
        skeleton = self.situation.skeleton
        held = self.situation.progress.held
        bulks = [held.bulk._replace(half_width=held.bulk.half_width - self.squeezes_by)] if held else []
        if wider := build_of(skeleton).wider:
            bottom = skeleton.standing_height - skeleton.sitting_height
            bulks.append(Bulk(half_width=CLEARANCE + wider, bottom=bottom, is_the_walker=True))
        return max(bulks, default=None)

    def _straight_in(self) -> Floats:
        spot = self.usual_spot
        start = self.situation.start
        away = spot - self.stance_to_world[:3, 3]
        path = np.array([spot + _UNCHECKED_WALK * (unit(away) if away.any() else self.stance_to_world[:3, 2]), spot])
        if start is not None and 0 < np.linalg.norm(spot[:2] - start) <= MAX_ROUTE_METRES:
            path[0, :2] = start
        return path


@dataclass(frozen=True, eq=False)
class OpeningWalk(Walk):
    """The first step of a clip, which a turn follows. Nothing else depends on the way that it goes."""

    _: KW_ONLY
    destination: Destination
