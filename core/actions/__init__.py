"""One binding rule an action. A new action is a module with an `Action`, and a line in this table."""

from collections.abc import Mapping

from ..base.errors import UnknownNameError
from .handling.carry import Carry
from .handling.pickup import Pickup
from .handling.place import Place
from .protocol import Action
from .sit import Sit

ACTIONS: Mapping[str, Action] = {"sit": Sit(), "pickup": Pickup(), "place": Place(), "carry": Carry()}


def action_named(name: str) -> Action:
    if name not in ACTIONS:
        raise UnknownNameError("action", name, ACTIONS)
    return ACTIONS[name]
