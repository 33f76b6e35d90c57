"""Tells the layers above that a stored property was edited. The command line reads files with no listener."""

from collections.abc import Callable

listeners: list[Callable[[], None]] = []


def announce() -> None:
    for listener in listeners:
        listener()
