"""Typed records from parsed JSON. msgspec checks and builds them, and this module words its refusals for users.

A type is a dataclass or a `msgspec.Struct`, made of numbers, text, `Literal`, enumerations, tuples, lists,
dictionaries, unions and other records. A field of type `Any` is passed on untouched.

A `msgspec.Meta` with a `description` says what a value must be, and any fault inside it is blamed on the whole.
A `title` only names the type.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, TypeAlias, TypeVar, overload

import msgspec

from .errors import MOST_CHARACTERS_QUOTED, FieldError, UnknownKeyError, WrongTypeError, choose_from
from .input_limits import MAX_COORDINATE
from .json_shapes import VERBATIM, JsonShape, shape_of

Kind = TypeVar("Kind")

FINITE_NUMBER = "a finite number"
"""What a `WrongTypeError` expects in place of NaN or an infinity."""
_LARGEST_FLOAT32 = 3.4028234663852886e38

Whole: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=2**53, description="a whole number from zero up")]
Identifier: TypeAlias = Annotated[str | int, msgspec.Meta(description="text")]
"""A name, which some tools write as a number. `str` of it is the name."""
PathText: TypeAlias = Annotated[str, VERBATIM]
"""A path. Python spells the bytes of a name that is not UTF-8 as surrogates, so they must be kept."""
Coordinate: TypeAlias = Annotated[
    float, msgspec.Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE, description=f"a number within ±{MAX_COORDINATE:,.0f}")
]
_Row: TypeAlias = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Matrix: TypeAlias = Annotated[tuple[_Row, _Row, _Row, _Row], msgspec.Meta(description="a 4 x 4 matrix")]


@dataclass(frozen=True)
class _Versioned:
    format: Whole = 0


@overload
def decode(
    kind: type[Kind], document: Any, place: str = "", *, refuse_unknown: bool = False, refuse_null: bool = False
) -> Kind: ...
@overload
def decode(
    kind: Any, document: Any, place: str = "", *, refuse_unknown: bool = False, refuse_null: bool = False
) -> Any: ...
def decode(
    kind: Any, document: Any, place: str = "", *, refuse_unknown: bool = False, refuse_null: bool = False
) -> Any:
    """The value of a type, or a `FieldError`. `place` is where the document lies in its file.

    Keys that a record lacks are passed over, unless `refuse_unknown` is set or the record is a `Struct` that forbids
    them. A null where None is not allowed counts as a missing key, unless `refuse_null` is set. Numbers must be finite
    in single precision, and 4.0 is whole.
    """
    shape = shape_of(kind)
    with within(place):
        tidy = _Tidier(refuse_unknown=refuse_unknown, refuse_null=refuse_null).tidied(shape, document)
        try:
            return msgspec.convert(tidy, kind)
        except msgspec.ValidationError as error:
            raise _explained(shape, tidy, error) from error


def format_of(document: Any) -> int:
    """The format that a JSON object says it has, or zero."""
    return decode(_Versioned, document).format


def require_format(document: Any, newest: int) -> None:
    """Call this before `decode`, since a later format may have other keys and types."""
    written = format_of(document)
    if written > newest:
        raise FieldError("format", f"is {written}, but this release reads up to {newest}")


def texts_among(values: Iterable[Any]) -> tuple[str, ...]:
    """The names in a list in which anything else is passed over."""
    return tuple(_storable(value) for value in values if isinstance(value, str))


@contextmanager
def within(place: str | int) -> Iterator[None]:
    """The places of errors inside the block are relative to this one."""
    try:
        yield
    except FieldError as error:
        error.inside(place)
        raise


@dataclass(frozen=True)
class _Tidier:
    """Bridges what JSON writers do and what msgspec takes. Values of a wrong type are left for msgspec to refuse."""

    refuse_unknown: bool
    refuse_null: bool

    def tidied(self, shape: JsonShape, value: Any) -> Any:
        shape = shape.fitting(value)
        if shape.form is float and shape.has_form_of(value):
            return _finite(shape, value)
        if shape.form is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if isinstance(value, str) and not shape.is_verbatim:
            return _storable(value)
        if not shape.opens(value):
            return value
        is_closed = self.refuse_unknown or shape.refuses_unknown
        if shape.members is not None and is_closed and (unknown := value.keys() - shape.members.keys()):
            raise UnknownKeyError("", min(map(str, unknown)), list(shape.members))
        parts = self._parts(shape, value)
        if shape.form is list:
            return [item for _, item in parts]
        return {_storable(key) if isinstance(key, str) else key: item for key, item in parts}

    def _parts(self, shape: JsonShape, value: Any) -> Iterator[tuple[str | int, Any]]:
        for key, inner, item in shape.parts(value):
            if shape.members is not None and not self.refuse_null and _is_blank(inner, item):
                continue
            try:
                yield key, self.tidied(inner, item)
            except FieldError as error:
                if shape.is_plain_vector:
                    raise WrongTypeError("", shape.expected, value, "is NaN or infinite") from None
                error.inside(_step(key))
                raise


def _is_blank(shape: JsonShape, value: Any) -> bool:
    """Writers leave a value out with a null, and a vector also with an empty list."""
    if value is None:
        return not shape.takes_null
    return isinstance(value, list) and not value and shape.fitting(value).is_plain_vector


def _finite(shape: JsonShape, number: float) -> float:
    if abs(number) <= _LARGEST_FLOAT32:
        return float(number)
    if shape.meta.le is None:
        raise WrongTypeError("", FINITE_NUMBER, number)
    return number  # msgspec refuses it by its bounds, which say more


def _storable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no file or terminal takes, so that is replaced."""
    return text.encode(errors="replace").decode()


def _step(key: str | int) -> str | int:
    return _storable(key[:MOST_CHARACTERS_QUOTED]) if isinstance(key, str) else key


def _explained(shape: JsonShape, value: Any, error: msgspec.ValidationError) -> FieldError:
    """msgspec's own path leaves out the keys of dictionaries, so it is asked again about each part in turn."""
    if shape.fitting(value).form not in (object, NoneType) and not shape.meta.description:
        shape = shape.fitting(value)
    if shape.opens(value) and not shape.meta.description and not shape.is_plain_vector:
        for key, inner, item in shape.parts(value):
            try:
                msgspec.convert(item, inner.kind)
            except msgspec.ValidationError as inner_error:
                return _explained(inner, item, inner_error).inside(_step(key))
        for key, member in (shape.members or {}).items():
            if member.is_required and key not in value:
                return FieldError(key, "is missing")
    if isinstance(error.__cause__, FieldError):
        return error.__cause__
    return _refusal(shape, value)


def _refusal(shape: JsonShape, value: Any) -> FieldError:
    if shape.choices and isinstance(value, str):
        name = value[:MOST_CHARACTERS_QUOTED]
        return FieldError("", f"is {name!r} {choose_from(name, list(map(str, shape.choices)))}")
    most = shape.meta.max_length
    if most is not None and shape.has_form_of(value) and len(value) > most and not shape.meta.description:
        return FieldError("", f"holds more than the limit of {most:,}")
    if len(shape.alternatives) > 1:
        return WrongTypeError("", shape.expected, value, f"is neither {' nor '.join(shape.alternatives)}")
    return WrongTypeError("", shape.expected, value)
