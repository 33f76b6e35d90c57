"""Typed values from parsed JSON."""

from typing import Any, TypeVar

import msgspec

from .errors import SmartSocketsError

Kind = TypeVar("Kind")


def decode(kind: type[Kind], document: Any) -> Kind:
    try:
        return msgspec.convert(document, kind)
    except msgspec.ValidationError as error:
        raise SmartSocketsError(str(error)) from error
