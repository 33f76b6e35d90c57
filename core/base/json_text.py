"""Documents as JSON text that is pleasant to read and edit, and quick to write though it is mostly numbers."""

import json
from json.encoder import encode_basestring_ascii
from math import isfinite
from typing import Any

import msgspec

_NUMBERS = msgspec.json.Encoder(enc_hook=lambda number: number.item())
_NEVER_IN_NUMBERS = ('"', "null", "{")


def json_text(value: Any, margin: str = "\n") -> str:
    """Indented ASCII. A list of numbers is one line, and a table of them has a line for each of its rows."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if type(value) is int or (type(value) is float and isfinite(value)):
        return repr(value)
    if not isinstance(value, dict | list | tuple) or not value:
        return json.dumps(value, allow_nan=False)
    inner = margin + " "
    if isinstance(value, dict):
        members = [f"{_key(key)}: {json_text(member, inner)}" for key, member in value.items()]
        return f"{{{inner}{(',' + inner).join(members)}{margin}}}"
    if (table := _numbers(value)) is None:
        return f"[{inner}{(',' + inner).join([json_text(member, inner) for member in value])}{margin}]"
    depth = len(table) - len(table.lstrip("[")) - 1
    if depth < 2:
        table = table.replace(",", ", ")
    if not depth:
        return table
    between = "]" * depth + (", " if depth < 2 else ",") + "[" * depth
    return f"[{inner}{table[1:-1].replace(between, between[:depth] + ',' + inner + between[-depth:])}{margin}]"


def _key(key: Any) -> str:
    return encode_basestring_ascii(key if isinstance(key, str) else json.dumps(key))


def _numbers(values: list[Any] | tuple[Any, ...]) -> str | None:
    """None unless they are finite numbers, in lists of any depth."""
    first: Any = values
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if not isinstance(first, int | float):
        return None
    try:
        text = _NUMBERS.encode(values).decode()
    except (AttributeError, UnicodeEncodeError):
        return None
    return None if any(mark in text for mark in _NEVER_IN_NUMBERS) else text
