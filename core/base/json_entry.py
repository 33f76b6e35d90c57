"""Typed access to parsed JSON, with errors that say where in it the fault lies."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Floats
from .errors import SmartSocketsError, UnknownNameError
from .input_limits import MAX_COORDINATE

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Entry:
    """A JSON object and its place, such as `meshes[2].primitives[0]`. A null counts as a missing value."""

    values: dict[str, Any]
    place: str = ""

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def error(self, key: str, fault: str) -> SmartSocketsError:
        return SmartSocketsError(f"{self._place_of(key)} {fault}")

    def integer(self, key: str, default: int | None = None) -> int:
        """A whole number from zero up. It is required unless there is a default."""
        if key not in self and default is not None:
            return default
        return self._whole(key, self.values.get(key))

    def integers(self, key: str) -> list[int]:
        return [self._whole(key, value) for value in self._typed(key, list, "a list")]

    def numbers(self, key: str, default: tuple[float, ...]) -> Floats:
        """As many numbers as the default has."""
        values = self._typed(key, list, "a list") or default
        if len(values) != len(default) or any(type(value) not in (int, float) for value in values):
            raise self.error(key, f"is not a list of {len(default)} numbers")
        if not all(abs(value) <= _LARGEST_FLOAT32 for value in values):
            raise self.error(key, "is NaN or infinite")
        return np.array(values, float)

    def number(self, key: str, default: float | None = None) -> float:
        """It is required unless there is a default."""
        value = self.values[key] if key in self else default
        if type(value) not in (int, float) or not abs(value) <= _LARGEST_FLOAT32:  # type: ignore[arg-type]
            raise self.error(key, "is missing" if value is None else "is not a finite number")
        return float(value)  # type: ignore[arg-type]

    def point(self, key: str, flat: bool = False) -> Floats:
        """A point (3,) given as a list or as {x, y, z}. If it is `flat`, it may lack z, which is then zero."""
        value = self.values.get(key)
        if isinstance(value, dict):
            point = self.child(key)
            return np.array([point.number("x"), point.number("y"), point.number("z", 0.0 if flat else None)])
        if not isinstance(value, list) or not value:
            raise self.error(key, "is missing" if value is None else "is neither a list of numbers nor {x, y, z}")
        return np.r_[self.numbers(key, (0, 0)), 0.0] if flat and len(value) < 3 else self.numbers(key, (0, 0, 0))

    def matrix(self, key: str) -> Floats:
        if (matrix := self._coordinates(key)).shape != (4, 4):
            raise self.error(key, "is not a 4 x 4 matrix")
        return matrix

    def matrices(self, key: str, frame_count: int) -> Floats:
        if (matrices := self._coordinates(key)).shape != (frame_count, 4, 4):
            raise self.error(key, f"is not a list of 4 x 4 matrices, one for each of {frame_count} frames")
        return matrices

    def identifier(self, key: str) -> str:
        """Text, or a whole number as text."""
        return str(self.values[key]) if type(self.values.get(key)) is int else self.text(key)

    def flag(self, key: str, default: bool) -> bool:
        return self._typed(key, bool, "true or false") if key in self else default

    def require_format(self, newest: int) -> None:
        if self.integer("format", newest) > newest:
            raise self.error("format", f"is {self.integer('format')}, but this release reads up to {newest}")

    def allow_only(self, keys: Collection[str]) -> None:
        """A misspelt key would otherwise be passed over in silence."""
        for key in self.values.keys() - set(keys):
            raise UnknownNameError(f"key of {self.place or 'the file'}", key, keys)

    def text(self, key: str) -> str:
        """JSON can spell half a surrogate pair, which no file or terminal takes, so that is replaced."""
        return self._typed(key, str, "text").encode(errors="replace").decode()

    def texts(self, key: str) -> list[str]:
        return [value for value in self._typed(key, list, "a list") if isinstance(value, str)]

    def child(self, key: str) -> "Entry":
        return Entry(self._typed(key, dict, "an object"), self._place_of(key))

    def count(self, key: str) -> int:
        return len(self._typed(key, list, "a list"))

    def item(self, key: str, index: int) -> "Entry":
        if index >= self.count(key):
            raise self.error(f"{key}[{index}]", "is referred to, but does not exist")
        if not isinstance(self.values[key][index], dict):
            raise self.error(f"{key}[{index}]", "is not an object")
        return Entry(self.values[key][index], self._place_of(f"{key}[{index}]"))

    def items(self, key: str) -> list["Entry"]:
        return [self.item(key, index) for index in range(self.count(key))]

    def _coordinates(self, key: str) -> Floats:
        """Empty unless it is an array of numbers that could lie in a scene."""
        try:
            array = np.array(self.values.get(key), float)
        except (TypeError, ValueError, OverflowError):
            return np.zeros(0)
        return array if (np.abs(array) <= MAX_COORDINATE).all() else np.zeros(0)

    def _place_of(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def _typed(self, key: str, kind: type, described: str) -> Any:
        if key not in self:
            return kind()
        if not isinstance(self.values[key], kind):
            raise self.error(key, f"is not {described}")
        return self.values[key]

    def _whole(self, key: str, value: Any) -> int:
        if type(value) not in (int, float) or not 0 <= value < 2**53 or value % 1:
            raise self.error(key, "is missing" if value is None else "is not a whole number from zero up")
        return int(value)
