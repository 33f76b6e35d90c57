"""The interactions that there are: one for each file in `actions/data`, and the user's own."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from ..base.codec import decode, require_format
from ..base.errors import FileError, UnknownNameError
from ..base.files import blaming, inside, read_json
from ..base.input_limits import MAX_NESTING
from ..base.version import FORMAT
from .interaction import Anchor, Interaction
from .phase import MIRRORED, ObjectMotion, plain_name

DATA = Path(__file__).parents[1] / "actions" / "data"
WAIT = "wait"
WAIT_FOR = "wait_for"
PAUSES = (WAIT, WAIT_FOR)
"""Steps that are no interactions, since nothing is done in them."""
_MOST_INCLUDES = 64
# A slot has only its action's name, so the user's interactions are known to the whole process.
_own: dict[str, Interaction] = {}


@cache
def shipped_interactions() -> Mapping[str, Interaction]:
    """By name, in the order of their numbers."""
    found: list[Interaction] = []
    for path in sorted(DATA.glob("*.json")):
        new = read_interaction(path)
        if twin := next((one for one in found if new.name == one.name or new.number == one.number), None):
            raise FileError(path, f"has the name or the number of the interaction {twin.name!r}")
        found.append(new)
    return {one.name: one for one in sorted(found, key=lambda one: one.number)}


def interactions() -> Mapping[str, Interaction]:
    """By name: the shipped ones, and then the user's."""
    return {**shipped_interactions(), **_own} if _own else shipped_interactions()


def own_interactions() -> Mapping[str, Interaction]:
    return _own


def set_own_interactions(own: Iterable[Interaction]) -> None:
    """They must have been vetted."""
    by_name = {one.name: one for one in sorted(own, key=lambda one: one.name)}
    _own.clear()
    _own.update(by_name)


@contextmanager
def with_interaction(one: Interaction | None) -> Iterator[None]:
    """Inside the block, a user's interaction that a clip has brought along is known, and wins over a namesake."""
    before = list(_own.values())
    set_own_interactions([*before, *filter(None, [one])])
    try:
        yield
    finally:
        set_own_interactions(before)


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
    names = (style.name for one in among if len(one.key_phase.styles) > 1 for style in one.key_phase.styles)
    return list(dict.fromkeys(names))


def style_name(text: str, action: str | None = None) -> str:
    """As users write it, such as `Legs Crossed` or `legs-crossed:mirrored`. Empty text asks for no style."""
    name = plain_name(text)
    if name and name.removesuffix(MIRRORED) not in style_names(action):
        raise UnknownNameError(f"style of {action}" if action else "style", text, style_names(action))
    return name


def default_interaction() -> Interaction:
    return next(iter(interactions().values()))


def sitting_interaction() -> Interaction:
    return next(one for one in shipped_interactions().values() if one.has_seat)


def fetching_interaction() -> Interaction:
    """What comes first when an interaction needs a load, and the hands are empty."""
    return next(one for one in interactions().values() if one.takes_load)


def interaction_that_leaves(motion: ObjectMotion) -> Interaction:
    """What opens a door that is in the way, or shuts it again."""
    shipped = shipped_interactions().values()
    return next(one for one in shipped if any(phase.object_motion is motion for phase in one.phases))


def rising_interaction() -> Interaction:
    """What comes first when someone who is resting has to walk."""
    return next(one for one in interactions().values() if one.needs.is_resting and not one.leaves.is_resting)


def walking_interaction() -> Interaction:
    """It has no slot, and needs nothing."""
    return next(one for one in shipped_interactions().values() if one.anchor is None and not one.needs.is_resting)


def read_interaction(path: Path) -> Interaction:
    with blaming(path):
        document = Includes(path).document()
        require_format(document, FORMAT)
        return decode(Interaction, document, refuse_unknown=True)


class Includes:
    """Reads a file in which `{"include": FILE}` stands for the content of another in its folder, or below that."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.files = [path]
        """Those that were asked for so far."""

    def document(self) -> Any:
        return self._resolved(read_json(self._path), depth=0)

    def _resolved(self, value: Any, depth: int) -> Any:
        if depth > MAX_NESTING or len(self.files) > _MOST_INCLUDES:
            raise FileError(self._path, f"its includes go round in a circle, or are more than {_MOST_INCLUDES}")
        if isinstance(value, list):
            return [self._resolved(item, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        if "include" not in value:
            return {key: self._resolved(item, depth + 1) for key, item in value.items()}
        if len(value) > 1:
            raise FileError(self._path, "an include must be the only key of its object")
        folder = self._path.parent
        name = decode(str, value["include"], "include").replace("\\", "/")
        self.files.append(inside(folder, folder / name, self._path))
        try:
            included = read_json(self.files[-1])
        except FileError as error:
            raise FileError(self._path, f"includes {error}") from error
        return self._resolved(included, depth + 1)
