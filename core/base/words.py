"""Plain words: those in a user's name, and those around a count."""

import re


def words_in(name: str) -> list[str]:
    """`CoffeeTable.001` has `coffee` and `table`."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
