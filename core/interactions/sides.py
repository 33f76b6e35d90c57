"""Left and right in the names of body parts."""

from typing import TypeVar, cast

Name = TypeVar("Name", bound=str)
_OPPOSITES = {"left": "right", "right": "left"}


def other_side(name: Name) -> Name:
    """`right_shin` for `left_shin`. A name with no side stays as it is."""
    side, _, part = name.partition("_")
    return cast(Name, f"{_OPPOSITES[side]}_{part}") if side in _OPPOSITES else name
