"""Errors that a user can mend. Each is shown as one line, without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike
from typing import Any, Self

MOST_CHARACTERS_QUOTED = 60
_LONGEST_NAME_QUOTED = 200
_MOST_CHOICES_LISTED = 16


class SmartSocketsError(Exception):
    """The base of every error that this package raises on purpose."""


class FileError(SmartSocketsError):
    """A file could not be read, understood or written."""

    def __init__(self, path: str | PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class UnknownNameError(SmartSocketsError):
    """A name is not among the valid choices, which the message lists, nearest first."""

    def __init__(self, kind: str, name: str, choices: Iterable[str]) -> None:
        self.kind = kind
        self.name = name
        self.choices = list(choices)
        super().__init__(kind, name, self.choices)

    def __str__(self) -> str:
        name = self.name[:_LONGEST_NAME_QUOTED]
        return f"no {self.kind} is named {name!r} {choose_from(name, self.choices)}"


class FieldError(SmartSocketsError, ValueError):
    """A value of a document is at fault. `place` is its path, such as `meshes[2].primitives[0].mode`.

    A record may raise this from `__post_init__` with only its own key, and the codec completes the path.
    """

    def __init__(self, place: str, fault: str) -> None:
        super().__init__(place, fault)
        self.place = place
        self.fault = fault

    def __str__(self) -> str:
        return f"{self.place} {self.fault}".lstrip()

    def inside(self, outer: str | int) -> Self:
        """The same error, as seen from the object or the list that has this key or index."""
        self.place = joined(f"[{outer}]" if isinstance(outer, int) else outer, self.place)
        return self


class WrongTypeError(FieldError):
    """A value is not what its place calls for."""

    def __init__(self, place: str, expected: str, value: Any, fault: str = "") -> None:
        super().__init__(place, fault or f"is not {expected}")
        self.args = (place, expected, value, fault)
        self.expected = expected
        self.value = value

    def __str__(self) -> str:
        return super().__str__() if self.place else self.fault.replace("an object", "a JSON object")


class UnknownKeyError(FieldError):
    """The object at `place` has a key that its record lacks."""

    def __init__(self, place: str, key: str, known: list[str]) -> None:
        key = key[:MOST_CHARACTERS_QUOTED]
        super().__init__(place, f"is named {key!r} {choose_from(key, known)}")
        self.args = (place, key, known)
        self.key = key

    def __str__(self) -> str:
        return f"no key of {self.place or 'the file'} {self.fault}"


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Errors inside the block say whom or what they concern."""
    try:
        yield
    except SmartSocketsError as error:
        raise SmartSocketsError(f"{subject}: {error}") from error


@contextmanager
def writing_to(path: str | PathLike[str]) -> Iterator[None]:
    """The system's refusals inside the block become a `FileError`."""
    try:
        yield
    except OSError as error:
        raise FileError(path, f"cannot be written ({error.strerror})") from error


def joined(outer: str, inner: str) -> str:
    """A place in a document, from the place of an object or a list and a place within it."""
    return f"{outer}.{inner}" if outer and inner and not inner.startswith("[") else outer + inner


def choose_from(name: str, choices: Sequence[str]) -> str:
    """The valid names in brackets, with the nearest to a wrong one first."""
    nearest = get_close_matches(name, choices, _MOST_CHOICES_LISTED, cutoff=0.0)
    if not name:
        nearest = list(choices[:_MOST_CHOICES_LISTED])
    listed = ", ".join(nearest) + (", ..." if len(nearest) < len(choices) else "")
    return f"(choose from: {listed or 'none'})"
