"""How a type annotation looks in JSON, so that the codec can follow a document and name what it expected."""

import dataclasses
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import msgspec

VERBATIM = "verbatim"
"""As a note of `Annotated`, it marks text that is passed on untouched."""
_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list"}


class Member(NamedTuple):
    """A field of a record."""

    shape: "JsonShape"
    is_required: bool


class JsonShape:
    """One annotation, taken apart. Use `shape_of`, which takes each apart only once."""

    def __init__(self, kind: Any) -> None:
        bare, *notes = get_args(kind) if get_origin(kind) is Annotated else (kind,)
        self.kind = kind
        self.meta = next((note for note in notes if isinstance(note, msgspec.Meta)), msgspec.Meta())
        self.is_verbatim = kind is Any or VERBATIM in notes
        self._base = get_origin(bare) or bare
        self._arguments = get_args(bare)

    @cached_property
    def options(self) -> tuple["JsonShape", ...]:
        """The members of a union. Any other type has none."""
        return tuple(map(shape_of, self._arguments)) if self._base in (Union, UnionType) else ()

    @cached_property
    def choices(self) -> tuple[Any, ...]:
        """The values of a `Literal` or an enumeration."""
        if self._base is Literal:
            return self._arguments
        return tuple(member.value for member in self._base) if self._is_a(Enum) else ()

    @cached_property
    def members(self) -> Mapping[str, Member] | None:
        """A record's fields by their keys. Any other type has None."""
        if self._is_a(msgspec.Struct):
            fields = msgspec.structs.fields(self._base)
            return {field.encode_name: Member(shape_of(field.type), field.required) for field in fields}
        if not dataclasses.is_dataclass(self._base):
            return None
        kinds = get_type_hints(self._base, include_extras=True)
        return {
            field.name: Member(shape_of(kinds[field.name]), field.default is field.default_factory)  # both are MISSING
            for field in dataclasses.fields(self._base)
        }

    @cached_property
    def form(self) -> type:
        """The type that parsed JSON has here. It is `object` for `Any` and for a union."""
        if self.choices:
            return type(self.choices[0])
        if self.members is not None or self._is_a(Mapping):
            return dict
        if self._base in (bool, int, float, str, NoneType):
            return self._base
        return list if self._arguments and not self.options else object

    @cached_property
    def length(self) -> int | None:
        """How many items a tuple has, if that is fixed."""
        return len(self._arguments) if self._base is tuple and ... not in self._arguments else None

    @cached_property
    def takes_null(self) -> bool:
        """Whether None is a value of the type."""
        return self.kind is Any or any(option.form is NoneType for option in self.options)

    @cached_property
    def is_plain_vector(self) -> bool:
        """Whether it is a fixed number of floats without bounds, which messages name as a whole."""
        return self.length is not None and set(self._arguments) == {float}

    @cached_property
    def refuses_unknown(self) -> bool:
        return self._is_a(msgspec.Struct) and self._base.__struct_config__.forbid_unknown_fields

    @property
    def alternatives(self) -> list[str]:
        """What each member of a union should be, unless the union has a description of its own."""
        if self.meta.description:
            return []
        return [option.expected for option in self.options if option.form is not NoneType]

    @property
    def expected(self) -> str:
        """What the value should be, as in `a list of 3 numbers`."""
        if given := self.meta.description or self.meta.title:
            return given
        if self.options:
            return " or ".join(self.alternatives)
        if self.length is not None:
            return f"a list of {self.length} {'numbers' if self.is_plain_vector else 'values'}"
        return _WORDS.get(self.form, "an object")

    def fitting(self, value: Any) -> "JsonShape":
        """The member of a union that has the value's form. Without one, it is the shape itself."""
        for option in self.options:
            if option.has_form_of(value):
                return option.fitting(value)
        return self

    def opens(self, value: Any) -> bool:
        """Whether the value is a list or an object whose parts can be matched to the type's."""
        if self.form not in (list, dict) or not self.has_form_of(value):
            return False
        return self.length in (None, len(value)) and len(value) <= (self.meta.max_length or len(value))

    def has_form_of(self, value: Any) -> bool:
        if self.form in (int, float):
            return isinstance(value, int | float) and not isinstance(value, bool)
        if self.form is list:
            return isinstance(value, list | tuple)
        return isinstance(value, Mapping if self.form is dict else self.form)

    def parts(self, value: Any) -> Iterator[tuple[str | int, "JsonShape", Any]]:
        """The key, shape and value of each part of a list or an object. A record's unknown keys are left out."""
        if self.members is not None:
            return ((key, member.shape, value[key]) for key, member in self.members.items() if key in value)
        if self.form is dict:
            return ((key, self._inner[-1], item) for key, item in value.items())
        return ((index, self._inner[index if self.length else 0], item) for index, item in enumerate(value))

    @cached_property
    def _inner(self) -> tuple["JsonShape", ...]:
        return tuple(shape_of(kind) for kind in self._arguments if kind is not ...) or (shape_of(Any),)

    def _is_a(self, parent: type) -> bool:
        return isinstance(self._base, type) and issubclass(self._base, parent)


@cache
def shape_of(kind: Any) -> JsonShape:
    return JsonShape(kind)
