"""Plain words: those in a user's name, and those around a count or a list."""

import re
from collections.abc import Iterable

_MOST_LISTED = 20


def words_in(name: str) -> list[str]:
    """`CoffeeTable.001` has `coffee` and `table`."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    distinct = [repr(name) for name in dict.fromkeys(names)]
    more = f" and {len(distinct) - _MOST_LISTED:,} more" if len(distinct) > _MOST_LISTED else ""
    return ", ".join(distinct[:_MOST_LISTED]) + more
