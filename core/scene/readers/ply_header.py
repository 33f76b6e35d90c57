"""The header of a PLY file, which lays out the rows that follow it."""

import re
from dataclasses import dataclass, field

from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_TRIANGLES, check_count
from .text import quoted

_MAX_HEADER_BYTES = 1024**2
_END = re.compile(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\r|\n)")
_BYTE_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
_INTEGER_CODES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint"), "bBhHiI", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"), "bBhHiIqQ", strict=True)),
}
_TYPE_CODES = _INTEGER_CODES | {"float": "f", "double": "d", "float16": "e", "float32": "f", "float64": "d"}


@dataclass(frozen=True)
class Property:
    """A column. The codes are those of `struct`, and only a list has a `length_code`."""

    name: str
    code: str
    length_code: str | None = None


@dataclass(frozen=True)
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


@dataclass(frozen=True)
class Header:
    byte_order: str | None  # None for text
    elements: list[Element]
    byte_count: int
    line_count: int


def parse_header(content: bytes) -> Header:
    if content[:_MAX_HEADER_BYTES].lstrip()[:3].lower() != b"ply":
        raise SmartSocketsError("not a PLY file: it does not begin with `ply`")
    end = _END.search(content, 0, _MAX_HEADER_BYTES)
    if end is None:
        raise SmartSocketsError("the file is cut short or damaged: its header has no `end_header`")
    lines = content[: end.end()].splitlines()
    encoding = None
    elements: list[Element] = []
    for line_number, line in enumerate(lines, 1):
        match line.decode(errors="replace").lower().split():
            case ["format", name, _] if name in _BYTE_ORDERS:
                encoding = name
            case ["element", name, count] if re.fullmatch(r"[0-9]{1,30}", count):
                check_count(int(count), MAX_TRIANGLES * (1 if name == "face" else 3), f"{name!r} rows")
                elements.append(Element(name, int(count)))
            case ["property", "list", length, kind, name] if (
                elements and length in _INTEGER_CODES and kind in _TYPE_CODES
            ):
                elements[-1].properties.append(
                    Property(name=name, code=_TYPE_CODES[kind], length_code=_INTEGER_CODES[length])
                )
            case ["property", kind, name] if elements and kind in _TYPE_CODES:
                elements[-1].properties.append(Property(name, _TYPE_CODES[kind]))
            case ["format" | "element" | "property", *_]:
                raise SmartSocketsError(f"line {line_number}: {quoted(line)} is not valid in a PLY header")
    if encoding is None:
        raise SmartSocketsError("the PLY header has no `format` line")
    return Header(byte_order=_BYTE_ORDERS[encoding], elements=elements, byte_count=end.end(), line_count=len(lines))
