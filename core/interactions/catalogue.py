"""The interactions that the product has: one for each file in `actions/data`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..base.codec import decode, require_format
from ..base.errors import FileError, UnknownNameError
from ..base.files import blaming, read_json
from ..base.version import FORMAT
from .interaction import Anchor, Interaction
from .phase import MIRRORED, plain_name

DATA = Path(__file__).parents[1] / "actions" / "data"


@cache
def interactions() -> Mapping[str, Interaction]:
    """By name, in the order of their numbers."""
    found: list[Interaction] = []
    for path in sorted(DATA.glob("*.json")):
        new = read_interaction(path)
        if twin := next((one for one in found if new.name == one.name or new.number == one.number), None):
            raise FileError(path, f"has the name or the number of the interaction {twin.name!r}")
        found.append(new)
    return {one.name: one for one in sorted(found, key=lambda one: one.number)}


def slot_interactions() -> Mapping[str, Interaction]:
    """Those that a slot can have, which is all but the ones that are done on the spot."""
    return {name: one for name, one in interactions().items() if one.anchor is not None}


def interaction_named(name: str) -> Interaction:
    if name not in interactions():
        raise UnknownNameError("action", name, slot_interactions())
    return interactions()[name]


def anchor_of(name: str) -> Anchor:
    anchor = interaction_named(name).anchor
    if anchor is None:
        raise UnknownNameError("action", name, slot_interactions())
    return anchor


def style_names(action: str | None = None) -> list[str]:
    """Those that an action's key pose can be asked for in, or any action's. With only one, there is no choice."""
    among = slot_interactions().values() if action is None else [interaction_named(action)]
    return [style.name for one in among if len(one.key_phase.styles) > 1 for style in one.key_phase.styles]


def style_name(text: str, action: str | None = None) -> str:
    """As users write it, such as `Legs Crossed` or `legs-crossed:mirrored`. Empty text asks for no style."""
    name = plain_name(text)
    if name and name.removesuffix(MIRRORED) not in style_names(action):
        raise UnknownNameError(f"style of {action}" if action else "style", text, style_names(action))
    return name


def default_interaction() -> Interaction:
    return next(iter(interactions().values()))


def fetching_interaction() -> Interaction:
    """What comes first when an interaction needs a load, and the hands are empty."""
    return next(one for one in interactions().values() if one.takes_load)


def rising_interaction() -> Interaction:
    """What comes first when someone who is resting has to walk."""
    return next(one for one in interactions().values() if one.needs.is_resting and not one.leaves.is_resting)


def read_interaction(path: Path) -> Interaction:
    with blaming(path):
        document = _with_includes(read_json(path))
        require_format(document, FORMAT)
        return decode(Interaction, document, refuse_unknown=True)


def _with_includes(value: Any) -> Any:
    """`{"include": FILE}` stands for that file's content, so that interactions can share reference poses."""
    if isinstance(value, list):
        return [_with_includes(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "include" in value:
        return _with_includes(read_json(DATA / decode(str, value["include"], "include")))
    return {key: _with_includes(item) for key, item in value.items()}
