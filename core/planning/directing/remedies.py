"""What may be changed about earlier steps, so that one that failed can be done."""

from collections.abc import Iterator
from dataclasses import replace

from ...solver.definition import Cause
from .running_order import Cue, Failure, Move, RunningOrder

_BEYOND_HELP = ("bad_step", "no_faces", "no_other_way", "nothing_carried", "nothing_found", "unusable_socket")
_MOST_STEPS_BACK = 2


def remedies(order: RunningOrder, failure: Failure) -> Iterator[RunningOrder]:
    """The least change first."""
    if failure.result.reasons[0].code in _BEYOND_HELP:
        return
    if failure.blocker is not None:
        yield from _with_the_other(order, failure, failure.blocker)
    for move in _own_to_blame(order, failure)[:_MOST_STEPS_BACK]:
        yield _another_way(order, move)
    if failure.blocker is not None and (acted := order.acted(failure.blocker)):
        yield _another_way(order, acted[-1])


def _with_the_other(order: RunningOrder, failure: Failure, other: int) -> Iterator[RunningOrder]:
    cue = failure.cue
    if (acted := order.acted(other)) and failure.result.reasons[0].code != "taken":
        last = acted[-1].cue
        room = order.room_for.get(last, {})
        if failure.wanted_room is not None and cue.actor not in room:
            room_for = {**order.room_for, last: {**room, cue.actor: failure.wanted_room}}
            yield replace(order.taken_back_to(last, may_repeat=False), room_for=room_for)
        elif order.precedences.isdisjoint({(cue, last), (last, cue)}):
            yield _in_turn(order.taken_back_to(last, may_repeat=True), cue, last)
    steps = order.actors[other].steps
    to_come = [Cue(other, step) for step in range(len(order.moves_of[other]), len(steps)) if not steps[step].is_a_pause]
    if to_come and other not in order.stopped and (cue, to_come[0]) not in order.precedences:
        yield _in_turn(order, to_come[0], cue)


def _in_turn(order: RunningOrder, first: Cue, second: Cue) -> RunningOrder:
    return replace(order, precedences=order.precedences | {(first, second)})


def _own_to_blame(order: RunningOrder, failure: Failure) -> list[Move]:
    """The person's earlier steps that may have caused it: whichever took the load, and otherwise the latest first."""
    actor = failure.cue.actor
    acted = [move for move in reversed(order.acted(actor)) if move.act and move.act.result.choice]
    if not acted:
        return []
    last = order.world.acts[actor]
    reason = failure.result.reasons[0]
    if last.result.progress.held is not None:
        grasp = next((move for move in acted if move.act and move.act.result.slot.interaction.takes_load), acted[0])
        return [grasp, *(move for move in acted if move is not grasp)]
    movers = order.world.movers
    named = {reason.obstacle, failure.result.slot.object}
    moved_it = [
        move
        for move in acted
        if move.act and any(movers.get(name) == actor for name in move.act.changed if name in named)
    ]
    is_shut_in = reason.cause is Cause.UNREACHABLE or (last.result.progress.resting_in and failure.blocker is not None)
    return moved_it or acted[:1] * bool(is_shut_in)


def _another_way(order: RunningOrder, move: Move) -> RunningOrder:
    """Another grasp, side or slot."""
    assert move.act is not None
    result = move.act.result
    shunned = order.shunned.get(move.cue, frozenset()) | {(result.slot.id, result.choice)}
    return replace(order.taken_back_to(move.cue, may_repeat=False), shunned={**order.shunned, move.cue: shunned})
