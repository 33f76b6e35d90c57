"""The ways to use a slot that are worth a search: each side, style, grasp and place for a chair."""

from collections.abc import Iterator

from ..interactions.phase import Style
from ..plan.carrying import Held
from ..solver.reasons import Reason
from .attempt import Attempt
from .entries.berths import Berth, berths
from .entries.chairs import chair_at
from .fitting.rest import Rest, rests
from .fitting.survey import faces_a_table, legroom
from .sitting_down import SittingDown, before_the_style
from .situation import Situation


def attempts(situation: Situation) -> Iterator[Attempt | Reason | str]:
    """The likeliest first. A reason stands for a way that is not worth a search, and text for a step of slow work.

    Each kind is loaded when it is first met, since a command seldom needs more than one.
    """
    interaction = situation.interaction
    if situation.progress.sitter is not None:
        from .while_seated import attempts_while_seated

        yield from attempts_while_seated(situation)
        return
    if interaction.moves_a_part:
        from .opening.attempt import attempts_on_a_part

        yield from attempts_on_a_part(situation)
        return
    if interaction.from_a_seat is not None:
        from .lying_down import lying_attempts

        yield from lying_attempts(situation)
        return
    if not (interaction.needs.has_load or interaction.takes_load):
        yield from _resting_attempts(situation)
        return
    from .handling.grasping import grasps
    from .handling.placing import destinations, places

    find = grasps if interaction.takes_load else places if interaction.sets_down else destinations
    for style in situation.styles:
        for found in find(situation, style):
            yield found if isinstance(found, Reason | str) else Attempt(f"{found[0]}:{style.name}", situation, found[1])


def _resting_attempts(situation: Situation) -> Iterator[Attempt | Reason]:
    slot = situation.slot
    sides = list(enumerate(situation.sides_world))
    if len(sides) > 1 and slot.source == "geometry" and situation.interaction.has_seat:
        at_a_table = int(faces_a_table(situation, sides[0][1][slot.anchor]))
        sides[at_a_table:] = sorted(sides[at_a_table:], key=lambda side: -legroom(situation, side[1][slot.anchor]))
    for number, _ in sides:
        for style in situation.styles:
            yield from _attempts_on_a_side(situation, style, number)


def _clash(style: Style, held: Held) -> str | None:
    """Why someone with a load cannot take a style."""
    if busy := style.working_limbs & set(held.hands):
        return f"the {min(busy).replace('_', ' ')} holds {held.object}"
    if len(held.hands) > 1 and style.has_a_leg_on_the_lap:
        return f"the lap is needed for {held.object}"
    return None


def _attempts_on_a_side(situation: Situation, style: Style, side: int) -> Iterator[Attempt | Reason]:
    """A chair at a table is tried in each place where it could end up."""
    if (held := situation.progress.held) and (why := _clash(style, held)):
        yield Reason.of("style", why, situation.slot.object)
        return
    if situation.interaction.example is not None:
        from .fitting.kept import kept_pose

        kept = kept_pose(situation, style, situation.sides_world[side])
        yield kept if isinstance(kept, Reason) else Attempt(f"side{side}:{style.name}", situation, kept)
        return
    as_found = list(rests(situation, style, situation.sides_world[side]))
    first = as_found[0]
    if isinstance(first, Reason):
        yield first
        return
    places = _berths(first, side)
    for number, berth in enumerate(places):
        there = situation
        if berth.situation.moved_names:
            there = situation.with_furniture_at(berth.situation.moved_furniture)
        name = f"side{side}:place{number}" if len(places) > 1 else f"side{side}"
        for rest in as_found if there is situation else rests(there, style, there.sides_world[side]):
            kind = SittingDown if style.is_seated else Attempt
            yield rest if isinstance(rest, Reason) else kind(f"{name}:{rest.name}", there, rest, berth)


def _berths(rest: Rest, side: int) -> list[Berth]:
    """They are those of the style that the person sits down in, so every style that comes after it shares them."""
    situation = rest.situation
    key = (Berth, rest.style.after, side)
    if key in situation.shared:
        return list(situation.shared[key])
    first: Rest | Reason = rest
    if first_style := situation.interaction.key_phase.style_named(rest.style.after):
        first = next(rests(before_the_style(situation), first_style, rest.given_sockets_world))
    if isinstance(first, Reason):
        return [Berth(situation)]
    chair = chair_at(first.situation, first.stance_to_world, first.found.table)
    places = berths(first, chair) if chair else [Berth(first.situation)]
    if first_style:
        situation.shared[key] = places
    return places
