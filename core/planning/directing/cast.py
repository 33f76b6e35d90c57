"""Each actor's body and settings, and the solving of one of their steps in some world."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ...actions.situation import Progress
from ...actions.standing import standing_pose
from ...actions.walking_to import floor_spot
from ...base.stepwise import Stepwise, once
from ...body.catalogue import skeleton_of
from ...body.pose import Pose
from ...body.rig import rig_of
from ...interactions.phase import MIRRORED
from ...kimodo.bundle import refusal_of
from ...results import SlotResult
from ...scene.crowd import NOBODY, Bystander, Crowd
from ...scene.model import Scene
from ...scene.surroundings import Surroundings
from ...settings import SEED_COUNT, Settings
from ...shot import ShotActor
from ...solver.reasons import Reason
from ..chain import SlotFinder, StepSolver, refusal
from ..slot import Choice, Circumstances
from .rehearsal import Pace, Rehearsal, rehearse
from .running_order import Cue, RunningOrder
from .starts import first_goal, place_in_the_queue, start_of
from .world import Act, World, bystander

Made = TypeVar("Made")
_FITS_FOR_A_MISFIT = 8
_GOLDEN_TURN = np.pi * (3 - 5**0.5)  # spreads any number of headings evenly


class Memory:
    """Work that a later plan of the same scene would only repeat. What one plan does not ask for is dropped."""

    def __init__(self) -> None:
        self._earlier: dict[Hashable, Any] = {}
        self._asked: dict[Hashable, Any] = {}

    def begin(self) -> None:
        self._earlier |= self._asked
        self._asked = {}

    def end(self) -> None:
        self._earlier = {}

    def kept(self, key: Hashable, make: Callable[[], Stepwise[Made]]) -> Stepwise[Made]:
        if key in self._earlier:
            self._asked.setdefault(key, self._earlier[key])
        return (yield from once(self._asked, key, make))


def settings_for(actor: ShotActor, number: int, settings: Settings) -> Settings:
    """Each has another seed, so that no two walk alike."""
    timing = settings.timing if actor.walk_speed is None else replace(settings.timing, walk_speed=actor.walk_speed)
    return replace(settings, timing=timing, seed=(settings.seed + number) % SEED_COUNT, **actor.body.settings)


@dataclass(frozen=True, eq=False)
class Cast:
    """A chain is a cast of one, with no name."""

    scene: Scene
    settings: Settings
    actors: Sequence[ShotActor]
    slots_for: SlotFinder
    memory: Memory = field(default_factory=Memory)
    wished_styles: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """Those that an actor may take where their step names none."""
    _misfits: Counter[str] = field(default_factory=Counter)

    @property
    def is_alone(self) -> bool:
        return len(self.actors) == 1

    @cached_property
    def own_settings(self) -> list[Settings]:
        return [settings_for(actor, number, self.settings) for number, actor in enumerate(self.actors)]

    @cached_property
    def labels(self) -> list[str]:
        """What reasons call each actor, which no object is called."""
        return [f"the actor {actor.name}" if actor.name in self.scene else actor.name for actor in self.actors]

    @cached_property
    def starts(self) -> list[Progress]:
        return [start_of(self.scene, actor) for actor in self.actors]

    def on_their_start(self, actor: int) -> Pose | None:
        start = self.starts[actor]
        if start.position is None or start.front is None:
            return None
        settings = self.own_settings[actor]
        return standing_pose(rig_of(skeleton_of(settings), settings.device), start.position, start.front)

    def opening(self) -> Stepwise[RunningOrder]:
        """With no step done, and everyone who has a start standing on it."""
        poses = {}
        for number, label in enumerate(self.labels):
            if (pose := self.on_their_start(number)) is not None:
                poses[number] = pose
                yield f"Placing {label}"

        def world() -> Stepwise[World]:
            yield "Placing everyone"
            people = {number: bystander(self.labels[number], pose) for number, pose in poses.items()}
            return World(self.scene, self.scene, people, tuple(np.array([self.starts[one].position]) for one in poses))

        places = tuple((one, self.labels[one], pose.skeleton, pose.positions.tobytes()) for one, pose in poses.items())
        first_world = yield from self.memory.kept((self.scene, places, self.is_alone), world)
        return RunningOrder(self.actors, first_world, {one: Rehearsal.standing(pose) for one, pose in poses.items()})

    def solved(self, order: RunningOrder, cue: Cue, sees_others: bool) -> Stepwise[Act | SlotResult]:
        """An act, or the result that failed."""
        actor = self.actors[cue.actor]
        step = replace(actor.steps[cue.step], seconds=0.0, start_frame=0)
        shunned = order.shunned.get(cue, frozenset())
        expected = tuple(order.room_for.get(cue, {}).values())
        who = (cue.actor, self.labels[cue.actor], repr(self.own_settings[cue.actor]), actor.body.character_body)
        what = (step, self.is_followed(cue), self.wished_styles.get(cue.actor))
        key = (order.world, who, what, shunned, expected, sees_others)
        return self.memory.kept(key, lambda: self._solved(order.world, cue, shunned, expected, sees_others))

    def rehearsed(self, order: RunningOrder, cue: Cue, act: Act) -> Stepwise[Rehearsal]:
        pace = self.pace_of(order, cue)
        settings = self.own_settings[cue.actor]
        return self.memory.kept((act, pace), lambda: rehearse(act, order.world.scene, settings, pace, self.is_alone))

    def world_after(self, world: World, act: Act) -> Stepwise[World]:
        def make() -> Stepwise[World]:
            yield f"Placing {act.label}"
            return world.after(act)

        return self.memory.kept((world, act), make)

    def pace_of(self, order: RunningOrder, cue: Cue) -> Pace:
        before = next((move.rehearsal for move in reversed(order.acted(cue.actor))), None)
        return Pace(self.actors[cue.actor].steps[cue.step].seconds, self.is_followed(cue), before)

    def is_followed(self, cue: Cue) -> bool:
        return cue.step + 1 < len(self.actors[cue.actor].steps)

    def refused(self, world: World, cue: Cue, reason: Reason) -> SlotResult:
        step = self.actors[cue.actor].steps[cue.step]
        last = world.acts.get(cue.actor)
        return refusal(step, reason, last.result if last else None)

    def _solved(
        self, world: World, cue: Cue, shunned: frozenset[Choice], expected: tuple[Bystander, ...], sees_others: bool
    ) -> Stepwise[Act | SlotResult]:
        last = world.acts.get(cue.actor)
        settings = self.own_settings[cue.actor]
        crowd = self._crowd(world, cue.actor, expected, sees_others)
        if settings.start and last is None and not (self.is_alone or self.actors[cue.actor].start):
            if (spot := self._in_the_queue(world, cue.actor, crowd)) is None:
                return self.refused(world, cue, Reason.of("no_start"))
            settings = replace(settings, start=spot)
        solver = StepSolver(
            scene=world.scene,
            settings=settings,
            slots_for=self.slots_for,
            after=replace(last.result, progress=replace(last.result.progress, scene=world.scene)) if last else None,
            is_followed=self.is_followed(cue),
            circumstances=Circumstances(crowd, self.starts[cue.actor], shunned),
            users=world.users_besides(cue.actor),
            wished_styles=self._styles_to_try(world, cue.actor),
            misfits=self._misfits,
        )
        result = yield from solver.solve(self.actors[cue.actor].steps[cue.step])
        if result.timeline is not None and (too_many := refusal_of(result.timeline.pose_keys)):
            result = replace(result, reasons=(Reason.of("wrong_order", too_many),), timeline=None)
        return world.act_of(cue.actor, self.labels[cue.actor], result) if result.accepted else result

    def _styles_to_try(self, world: World, actor: int) -> tuple[str, ...]:
        """Those that the fewest have taken come first. One whose searches often fail would cost most of the time."""
        taken = Counter(act.result.slot.overrides.style.removesuffix(MIRRORED) for act in world.acts.values())
        plain = {style: style.removesuffix(MIRRORED) for style in self.wished_styles.get(actor, ())}
        likely = (style for style, name in plain.items() if taken[name] >= _FITS_FOR_A_MISFIT * self._misfits[name])
        return tuple(sorted(likely, key=lambda style: taken[plain[style]]))

    def _crowd(self, world: World, actor: int, expected: tuple[Bystander, ...], sees_others: bool) -> Crowd:
        if self.is_alone:
            return NOBODY
        people = tuple(person for other, person in world.people.items() if other != actor and sees_others)
        heading = _GOLDEN_TURN * self.own_settings[actor].seed
        return Crowd(people, expected, world.trodden, start_heading=heading)

    def _in_the_queue(self, world: World, actor: int, crowd: Crowd) -> tuple[float, float] | None:
        """Everyone who has no start of their own shares the settings' one."""
        settings = self.own_settings[actor]
        assert settings.start is not None
        goal = first_goal(world.scene, self.actors[actor])
        head = floor_spot(world.scene, settings.start, None if goal is None else float(goal[2]))
        surroundings = Surroundings(world.scene, crowd=crowd)
        spot = place_in_the_queue(surroundings, head, head if goal is None else goal, skeleton_of(settings).stature)
        return None if spot is None else (float(spot[0]), float(spot[1]))
