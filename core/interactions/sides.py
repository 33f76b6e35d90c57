"""Left and right in the names of body parts."""

from collections.abc import Iterable
from typing import TypeVar, cast

Name = TypeVar("Name", bound=str)
SIDES = {"left": 1.0, "right": -1.0}
_OPPOSITES = {"left": "right", "right": "left"}


def other_side(name: Name) -> Name:
    """`right_shin` for `left_shin`, and `right` for `left`. A name with no side stays as it is."""
    side = name.partition("_")[0]
    return cast(Name, _OPPOSITES[side] + name.removeprefix(side)) if side in _OPPOSITES else name


def sign_of(limb: str) -> float:
    """One for a left limb, and minus one for a right one."""
    return SIDES[limb.partition("_")[0]]


def side_of(limbs: Iterable[str]) -> float:
    """The sign of one limb, or zero for both."""
    return sum(map(sign_of, limbs))
