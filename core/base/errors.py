"""Errors that a user can mend. Each is shown as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

_MOST_CHOICES_LISTED = 12


class SmartSocketsError(Exception):
    """The base of every error that this package raises on purpose."""


class FileError(SmartSocketsError):
    """A file could not be read, understood or written."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class UnknownNameError(SmartSocketsError):
    """A name is not among the valid choices, which the message lists, nearest first."""

    def __init__(self, kind: str, name: str, choices: Iterable[str]) -> None:
        self.kind, self.name, self.choices = kind, name, list(choices)
        super().__init__(kind, name, self.choices)

    def __str__(self) -> str:
        nearest = get_close_matches(self.name, self.choices, _MOST_CHOICES_LISTED, cutoff=0.0)
        listed = ", ".join(nearest) + (", ..." if len(nearest) < len(self.choices) else "")
        return f"no {self.kind} is named {self.name!r} (choose from: {listed or 'none'})"
