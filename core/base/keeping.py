"""Small tables of answers that may be needed again."""

from typing import Any


def make_room(known: dict[Any, Any], most: int) -> None:
    """For one more answer, by forgetting the oldest."""
    while len(known) >= most:
        del known[next(iter(known))]
