"""The phases of a clip of format 1, which has only a contact schedule. Its interactions' data supply the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..actions.standing import STANDING_CONTACTS, contacts_on_rising
from ..base.errors import FieldError
from ..interactions.catalogue import interaction_named
from ..interactions.contact import Contact, On
from ..interactions.interaction import Interaction
from ..plan.stage import Stage
from .clip_records import ActionRecord, ScheduleRecord
from .stored_plan import StoredLoad, StoredPhase, StoredPlan


def plan_from_format1(actions: Sequence[ActionRecord], stages: Sequence[Stage]) -> StoredPlan:
    """It has no tracks, and no masses."""
    phases: list[tuple[StoredPhase, ...]] = []
    for action in actions:
        own = tuple(_phases(action, stages))
        if phases and interaction_named(action.action).needs.is_resting:  # its schedule has every foot down at once
            own = (replace(own[0], contacts=contacts_on_rising(phases[-1][-1].contacts)), *own[1:])
        phases.append(own)
    return StoredPlan(phases=tuple(phases), format=1)


def _phases(action: ActionRecord, stages: Sequence[Stage]) -> Iterator[StoredPhase]:
    """The key pose's stage is the first phase, and the stages after it are the others."""
    interaction = interaction_named(action.action)
    first = next(number for number, stage in enumerate(stages) if stage.last_frame >= action.key_frame)
    if first + len(interaction.phases) > len(stages):
        raise FieldError("stages", f"ends before {action.primitive_id} does")
    scheduled = tuple(_contact(one, interaction, stages[first], action.key_frame) for one in action.contact_schedule)
    grips = {contact.part: contact.object for contact in scheduled if contact.on is On.LOAD and contact.object}
    for number, phase in enumerate(interaction.phases):
        if number == 0:
            contacts = scheduled
        elif phase.styles:
            made = (one for one in phase.styles[0].contacts if one.on is On.FLOOR or one.part in grips)
            contacts = tuple(replace(contact, object=grips.get(contact.part)) for contact in made)
        else:
            contacts = STANDING_CONTACTS
        holds = any(contact.on is On.LOAD for contact in contacts)
        yield StoredPhase(
            name=phase.name,
            stage=first + number,
            contacts=contacts,
            way=phase.way,
            object_motion=phase.object_motion,
            load=StoredLoad(next(iter(grips.values())), tuple(grips)) if holds and grips else None,
        )


def _contact(scheduled: ScheduleRecord, interaction: Interaction, stage: Stage, key_frame: int) -> Contact:
    known = (*interaction.contacts, *STANDING_CONTACTS)
    contact = next((one for one in known if one.part == scheduled.part), Contact(scheduled.part))
    if not scheduled.object:
        contact = replace(contact, on=On.FLOOR)
    elif contact.on is On.FLOOR:  # a footrest
        contact = replace(contact, on=On.OBJECT, region=None)
    start = (scheduled.first_frame - stage.first_frame) / max(key_frame - stage.first_frame, 1)
    return replace(contact, start=start, object=scheduled.object or None)
