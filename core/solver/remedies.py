"""Overrides that answer a reason, for one slot."""

from math import ceil, floor

from ..base.errors import SmartSocketsError
from ..schemas import Slot
from ..sockets.editing import overridden
from .reasons import Cause, Reason

_STEP = 0.005  # metres or radians; a loosened limit is rounded outwards to this


def can_ignore(reason: Reason) -> bool:
    return reason.obstacle is not None and reason.cause in (Cause.BLOCKED, Cause.UNREACHABLE)


def can_loosen(reason: Reason) -> bool:
    return reason.definition.limit is not None and reason.value is not None


def ignoring(slot: Slot, reason: Reason) -> Slot:
    if not can_ignore(reason):
        raise SmartSocketsError("No other object is in this candidate's way")
    return overridden(
        slot, ignored_obstacles=tuple(dict.fromkeys((*slot.overrides.ignored_obstacles, reason.obstacle)))
    )


def loosening(slot: Slot, reason: Reason) -> Slot:
    if not can_loosen(reason) or reason.value is None:
        raise SmartSocketsError("This reason has no limit that can be changed")
    if reason.definition.is_minimum:
        key = reason.code
        steps = max(floor(reason.value / _STEP - 0.5), 0)
    else:
        key = f"{reason.code}:{reason.part}" if reason.part else reason.code
        steps = ceil(reason.value / _STEP + 0.5)
    return overridden(slot, limits={**slot.overrides.limits, key: round(steps * _STEP, 6)})
