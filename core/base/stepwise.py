"""Long work as a generator, so that a window can run it in slices and a script can run it at once."""

from collections.abc import Callable, Generator, Hashable
from typing import Any, TypeAlias, TypeVar

WAITING = "Waiting for"
"""Begins the words of a step that only polls, so that whoever runs it may sleep."""

Answer = TypeVar("Answer")
Stepwise: TypeAlias = Generator[str, None, Answer]
"""Yields a few words on what it is doing between small steps, and returns its answer."""


def finish(work: Stepwise[Answer]) -> Answer:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def once(kept: dict[Hashable, Any], key: Hashable, work: Callable[[], Stepwise[Answer]]) -> Stepwise[Answer]:
    """The answer that is kept under a key, which is worked out only if there is none yet."""
    if key not in kept:
        kept[key] = yield from work()
    answer: Answer = kept[key]
    return answer
