"""What an option's text must be, for argparse's `type`."""

import argparse
import math
from collections.abc import Callable
from typing import Any

from ..base.errors import UnknownNameError, choose_from
from ..base.input_limits import MAX_ACTORS
from ..body.character.roles import ROLES
from ..interactions.catalogue import style_name
from ..settings import MOST_VARIATIONS


def _checked(convert: Callable[[str], Any], valid: Callable[[Any], bool], expected: str) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if valid(value := convert(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}")

    return parse


def _finite_numbers(text: str) -> tuple[float, ...]:
    """Empty unless all are finite."""
    values = tuple(map(float, text.split(",")))
    return values if all(map(math.isfinite, values)) else ()


origin = _checked(_finite_numbers, lambda values: len(values) == 3, "three numbers, as in 1.5,-2,90")
point = _checked(_finite_numbers, lambda values: len(values) == 2, "two numbers, as in 1.5,-2")
numbers = _checked(_finite_numbers, bool, "numbers with commas")
positive = _checked(float, lambda number: 0 < number < math.inf, "a number above zero")
count = _checked(int, lambda number: 0 <= number <= 1024, "a whole number from 0 to 1024")
workers = _checked(int, lambda number: 0 < number <= 1024, "a whole number from 1 to 1024")
gpus = _checked(lambda text: [gpu.strip() for gpu in text.split(",")], all, "GPUs with commas, as in 0,1")
batches = _checked(int, lambda number: 0 < number <= 10**7, "a whole number from 1 to 10000000")
seed = _checked(int, lambda number: 0 <= number < 2**31, "a whole number from 0 to 2147483647")
variations = _checked(int, lambda number: 0 < number <= MOST_VARIATIONS, f"a whole number from 1 to {MOST_VARIATIONS}")
people = _checked(int, lambda number: 0 < number <= MAX_ACTORS, f"a whole number from 1 to {MAX_ACTORS}")
limit = _checked(
    lambda text: (text.partition("=")[0], float(text.partition("=")[2])),
    lambda pair: 0 <= pair[1] < math.inf,
    "a check and a number of metres or radians, as in penetration:shin=0.03",
)


def style(text: str) -> str:
    try:
        return style_name(text)
    except UnknownNameError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def bone(text: str) -> tuple[str, str]:
    role, equals, name = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as ROLE=NAME, such as left_hand=wrist.L")
    if role not in ROLES:
        raise argparse.ArgumentTypeError(f"{role!r} is no role of a bone {choose_from(role, ROLES)}")
    return role, name
