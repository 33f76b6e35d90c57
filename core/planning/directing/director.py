"""Gives every step of a cast its turn and its frame, and goes back on earlier ones when a later one fails."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from ...base.arrays import vec3
from ...base.coordinates import plan_to_world
from ...base.errors import SmartSocketsError
from ...base.frame_rate import FPS
from ...base.input_limits import MAX_FRAMES
from ...base.stepwise import Stepwise
from ...interactions.catalogue import WAIT_FOR, rising_interaction
from ...plan.stage import SHORTEST_MOVE
from ...results import SlotResult
from ...scene.surroundings import Surroundings
from ...solver.limits import Limits
from ...solver.reasons import Reason
from .cast import Cast
from .rehearsal import Rehearsal
from .remedies import remedies
from .running_order import Cue, Failure, Move, RunningOrder
from .traffic import Meeting, Traffic
from .world import Act, bystander

_MOST_REMEDIES = 6  # for one step that fails


class Director:
    """`vet` may find more reasons against an act."""

    def __init__(
        self, cast: Cast, vet: Callable[[RunningOrder, Cue, Act], Stepwise[list[Reason]]] | None = None
    ) -> None:
        self._cast = cast
        self._vet = vet
        self._remedies_left = 0

    def direct(self, most: int | None = None) -> Stepwise[RunningOrder]:
        """An actor whose step cannot be done stops there. With `most`, it ends once that many have done something."""
        self._cast.memory.begin()
        order = yield from self._cast.opening()
        while order.pending and len(order.world.acts) != most:
            if (cue := order.next_cue()) is None:
                outcome: Move | Failure = self._deadlock(order)
            else:
                outcome = yield from self._take(order, cue)
            if isinstance(outcome, Move):
                order = order.with_move(outcome)
                continue
            self._remedies_left = _MOST_REMEDIES
            mended = yield from self._mended(order, outcome, {outcome.cue, *(move.cue for move in order.moves)})
            order = mended or replace(order, stopped={**order.stopped, outcome.cue.actor: outcome})
        self._cast.memory.end()
        return order

    def _mended(self, order: RunningOrder, failure: Failure, wanted: Collection[Cue]) -> Stepwise[RunningOrder | None]:
        """An order in which all the `wanted` steps are done, so that nobody loses a place to someone who came later."""
        for changed in remedies(order, failure):
            if not self._remedies_left:
                break
            self._remedies_left -= 1
            while (cue := changed.next_cue(wanted)) is not None:
                outcome = yield from self._take(changed, cue)
                if isinstance(outcome, Failure):
                    if (further := (yield from self._mended(changed, outcome, wanted))) is not None:
                        return further
                    break
                changed = changed.with_move(outcome)
            if all(map(changed.is_done, wanted)):
                return changed
        return None

    def _take(self, order: RunningOrder, cue: Cue) -> Stepwise[Move | Failure]:
        """A mistake in a step costs that step alone, unless it is one of a chain."""
        actor = self._cast.actors[cue.actor]
        step = actor.steps[cue.step]
        try:
            step.require_sound()
            if step.object:
                order.world.scene.family(step.object)
            if step.is_a_pause or self._is_up_already(order, cue):
                return self._pause(order, cue)
            return (yield from self._act(order, cue))
        except SmartSocketsError as error:
            if not actor.name:
                raise
            return self._refused(order, cue, Reason.of("bad_step", str(error)))

    def _pause(self, order: RunningOrder, cue: Cue) -> Move:
        step = self._cast.actors[cue.actor].steps[cue.step]
        start = order.ready(cue)
        end = start + round(step.seconds * FPS) * step.is_a_pause
        if step.action == WAIT_FOR:
            if (awaited := order.awaited(cue)) is None:
                raise SmartSocketsError(
                    f"no other actor is named {step.actor!r}{f' and has a step {step.step}' * bool(step.step)}"
                )
            if not order.is_done(awaited):
                raise SmartSocketsError(f"{step.actor} never gets as far as their step {awaited.step + 1}")
            end = max(end, order.moves_of[awaited.actor][awaited.step].end + end - start)
        return Move(cue, start, end, order.world)

    def _is_up_already(self, order: RunningOrder, cue: Cue) -> bool:
        """Whoever wrote the steps could not know that something was out of the sitter's reach."""
        rising = rising_interaction().name
        steps = self._cast.actors[cue.actor].steps
        last = order.world.acts.get(cue.actor)
        if steps[cue.step].action != rising or last is None or last.result.progress.resting_in is not None:
            return False
        for move in reversed(order.moves_of[cue.actor]):
            if steps[move.cue.step].action == rising:
                return False
            if move.act is not None and move.act.parts[0].slot.action == rising:
                return True
        return False

    def _act(self, order: RunningOrder, cue: Cue) -> Stepwise[Move | Failure]:
        """If the others leave no way, the step is solved without them, which shows who is in its way and when."""
        world = order.world
        spare = order.spare.get(cue)
        is_as_it_was = spare and spare.before is world.acts.get(cue.actor) and not world.changed_since(spare)
        if spare and is_as_it_was and isinstance(again := (yield from self._timed(order, cue, spare)), Move):
            return again
        solved = yield from self._cast.solved(order, cue, sees_others=True)
        nearest = solved.result if isinstance(solved, Act) else solved
        is_hopeless = bool(nearest.reasons) and nearest.reasons[0].code in ("taken", "no_start", "no_other_way")
        if not isinstance(solved, Act) and world.people.keys() - {cue.actor} and not is_hopeless:
            solved = yield from self._cast.solved(order, cue, sees_others=False)
        if not isinstance(solved, Act):
            return Failure(cue, solved, order.ready(cue), self._behind(order, cue, solved.reasons[0]))
        outcome = yield from self._timed(order, cue, solved)
        if isinstance(outcome, Failure) and outcome.wanted_room is not None and nearest.pose is not None:
            # That search has already drawn the arms in as far as they go.
            return replace(outcome, wanted_room=bystander(solved.label, nearest.pose))
        return outcome

    def _timed(self, order: RunningOrder, cue: Cue, act: Act) -> Stepwise[Move | Failure]:
        cast = self._cast
        ready = order.ready(cue)
        if (
            self._vet is not None
            and not (vetted := act.result.with_reasons((yield from self._vet(order, cue, act)))).accepted
        ):
            return Failure(cue, vetted, ready)
        rehearsal = yield from cast.rehearsed(order, cue, act)
        limits = Limits(cast.own_settings[cue.actor].limits, act.result.slot.overrides.limits)
        if blocked := self._blocked_way_out(order, cue, act, rehearsal, limits):
            return blocked
        traffic = Traffic(rehearsal, is_first=act.before is None, deepest=limits.of("people"))
        for booking in filter(traffic.may_meet, order.bookings_besides(cue.actor)):
            yield from (f"Timing {act.label}" for _ in traffic.heeding(booking))
        # A wait is a stage of its own, so it is either left out or as long as the shortest stage.
        rested = order.acted(cue.actor)[-1].end if act.before else ready
        after_a_wait = max(ready, rested + SHORTEST_MOVE * bool(act.before))
        found = traffic.opening(ready if ready == rested else after_a_wait, after_a_wait)
        if isinstance(found, Meeting):
            reason = Reason.of(
                "people", found.part, cast.labels[found.actor], found.point_world, found.depth, traffic.deepest
            )
            room = act.person if found.is_at_rest and act.result.progress.resting_in else None
            return Failure(cue, _rejected(act, reason), ready + found.frame, found.actor, room)
        if (end := found.start + rehearsal.frame_count) > MAX_FRAMES:
            raise SmartSocketsError(f"it would end past the limit of {MAX_FRAMES:,} frames")
        world = yield from cast.world_after(order.world, act)
        act.result.shed()
        return Move(cue, found.start, end, world, act, rehearsal, found.waits_for, found.start - ready)

    def _blocked_way_out(
        self, order: RunningOrder, cue: Cue, act: Act, rehearsal: Rehearsal, limits: Limits
    ) -> Failure | None:
        """Getting up retraces the way in, which was solved before others moved things."""
        if rehearsal.body is None or act.parts[0].slot.action != rising_interaction().name:
            return None
        world = order.world
        seat = next(
            one.act
            for one in reversed(order.acted(cue.actor))
            if one.act and one.act.result.slot.interaction.leaves.is_resting
        )
        names = [name for name in world.changed_since(seat) if world.movers.get(name, cue.actor) != cue.actor]
        sweep, frames, _ = rehearsal.body
        radii = rehearsal.skeleton.spheres.radii
        others = Surroundings(world.scene).only(*names).without(*rehearsal.objects)
        obstacles = others.obstacles(plan_to_world(sweep.origin_world, (1.0, 0.0, 0.0)))
        if not obstacles.objects:
            return None
        hits = obstacles.nearest(sweep.spheres[..., :3], float(radii.max()))
        depths = np.where(hits.obstacles >= 0, radii - hits.distances, 0.0)
        worst = np.unravel_index(depths.argmax(), depths.shape)
        if depths[worst] <= (limit := limits.of("way_in")):
            return None
        name = obstacles.name(hits.obstacles[worst])
        part = rehearsal.skeleton.spheres.parts[worst[1]]
        reason = Reason.of(
            "penetration", part, name, vec3(hits.points[worst] + sweep.origin_world), float(depths[worst]), limit
        )
        return Failure(
            cue, _rejected(act, reason), order.ready(cue) + int(frames[worst[0]]), world.movers.get(str(name))
        )

    def _behind(self, order: RunningOrder, cue: Cue, reason: Reason) -> int | None:
        """The other actor whom a reason names, or who moved what it names."""
        labels = self._cast.labels
        actor = (
            labels.index(reason.obstacle)
            if reason.obstacle in labels
            else order.world.movers.get(reason.obstacle or "")
        )
        return None if actor == cue.actor else actor

    def _deadlock(self, order: RunningOrder) -> Failure:
        cue = next((cue for cue in order.pending if order.awaited(cue)), order.pending[0])
        step = self._cast.actors[cue.actor].steps[cue.step]
        return self._refused(order, cue, Reason.of("bad_step", f"{step.actor or 'someone'} waits for this actor too"))

    def _refused(self, order: RunningOrder, cue: Cue, reason: Reason) -> Failure:
        return Failure(cue, self._cast.refused(order.world, cue, reason), order.ready(cue))


def _rejected(act: Act, reason: Reason) -> SlotResult:
    return replace(act.result, reasons=(reason,), timeline=None)
