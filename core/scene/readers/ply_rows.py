"""The rows of a PLY file, as columns of numbers."""

import re
import struct
from array import array
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Ints
from ...base.errors import SmartSocketsError
from .content import excess_warnings, may_be_rows
from .ply_header import Element, Header
from .text import numbered_lines, parse_numbers, plain_text

_FILLED_LINE = re.compile(rb"^[^\S\n]*\S()", re.MULTILINE)


class Column(NamedTuple):
    """Every row's values end to end, and for a list how many belong to each row."""

    values: NDArray[Any]
    lengths: Ints | None = None


def read_columns(content: bytes, header: Header) -> tuple[dict[tuple[str, str], Column], tuple[str, ...]]:
    """Columns by the names of their element and property, and warnings."""
    body = content[header.byte_count :]
    elements = header.elements
    warnings: tuple[str, ...] = ()
    if header.byte_order is None:
        body, warnings = _text_as_doubles(plain_text(body), header)
        elements = [_all_doubles(item) for item in elements]
    cursor = _Cursor(body, header.byte_order or "=")
    columns = {}
    row_bytes = 1
    for element in elements:
        if element.count and element.properties:
            start = cursor.offset
            for item, column in zip(element.properties, cursor.read(element), strict=True):
                columns[element.name, item.name] = column
            row_bytes = (cursor.offset - start) // element.count if (cursor.offset - start) % element.count == 0 else 1
    excess = body[cursor.offset :]
    if header.byte_order and not excess.strip(b"\0\r\n "):
        return columns, warnings
    if may_be_rows(excess, row_bytes) if header.byte_order else excess:
        raise SmartSocketsError("the file holds more data than its header lists")
    return columns, warnings + excess_warnings(excess, "row")


def _text_as_doubles(text: bytes, header: Header) -> tuple[bytes, tuple[str, ...]]:
    """Text is packed as binary, so that one set of checks serves both. Also returns warnings.

    Where each line is one row, it may hold more than the header lists, as MeshLab's do.
    """
    elements = [element for element in header.elements if element.properties]
    is_row_a_line = sum(element.count for element in elements) == len(_FILLED_LINE.findall(text))
    element_of_row = chain.from_iterable(repeat(element, element.count) for element in elements)
    numbers = array("d")
    first_long_line = None
    for line_number, line in numbered_lines(text, header.line_count + 1):
        row = parse_numbers(line.split(), line_number)
        if row and is_row_a_line and (length := _listed_length(row, next(element_of_row))) != len(row):
            if length > len(row):
                raise SmartSocketsError(f"line {line_number} has fewer values than the header lists; is it cut short?")
            first_long_line = first_long_line or line_number
            del row[length:]
        numbers.extend(row)
    warning = f"rows hold more values than the header lists, from line {first_long_line} on; the rest are ignored"
    return numbers.tobytes(), (warning,) if first_long_line else ()


def _listed_length(row: list[float], element: Element) -> int:
    """How many values the header gives a row. A list with a bad length is left for the cursor to refuse."""
    length = 0
    for item in element.properties:
        if item.length_code and length < len(row):
            if not (row[length] >= 0 and row[length].is_integer()):
                return len(row)
            length += int(row[length])
        length += 1
    return length


def _all_doubles(element: Element) -> Element:
    properties = [replace(item, code="d", length_code=item.length_code and "d") for item in element.properties]
    return replace(element, properties=properties)


class _Cursor:
    def __init__(self, body: bytes, byte_order: str) -> None:
        self.body = body
        self.byte_order = byte_order
        self.offset = 0

    def read(self, element: Element) -> list[Column]:
        least_row = self.byte_order + "".join(item.length_code or item.code for item in element.properties)
        try:
            if element.count * struct.calcsize(least_row) > len(self.body) - self.offset:
                raise EOFError
            return self._read_even_rows(element) or self._read_uneven_rows(element)
        except EOFError:
            cause = f"the file is cut short: it lacks some of the {element.count:,} {element.name!r} rows in its header"
            raise SmartSocketsError(cause) from None

    def _read_even_rows(self, element: Element) -> list[Column] | None:
        """All rows at once, if each list is as long in every row as in the first."""
        start = self.offset
        layout = []
        for item in element.properties:
            length_offset = self.offset
            length = self._next_length(item.length_code)
            layout.append((item, length_offset, self.offset, length))
            self._next_bytes(item.code, length)
        row_bytes = self.offset - start
        self.offset = start
        if start + element.count * row_bytes > len(self.body):
            return None

        def strided(code: str, offset: int, width: int) -> NDArray[Any]:
            dtype = np.dtype(self.byte_order + code)
            return np.ndarray((element.count, width), dtype, self.body, offset, (row_bytes, dtype.itemsize))

        columns = []
        for item, length_offset, offset, length in layout:
            if item.length_code and (strided(item.length_code, length_offset, 1) != length).any():
                return None
            lengths = np.full(element.count, length) if item.length_code else None
            columns.append(Column(strided(item.code, offset, length).reshape(-1), lengths))
        self.offset += element.count * row_bytes
        return columns

    def _read_uneven_rows(self, element: Element) -> list[Column]:
        gathered = [(item, bytearray(), array("q")) for item in element.properties]
        for _ in range(element.count):
            for item, values, lengths in gathered:
                lengths.append(self._next_length(item.length_code))
                values.extend(self._next_bytes(item.code, lengths[-1]))
        return [
            Column(np.frombuffer(values, self.byte_order + item.code), np.array(lengths) if item.length_code else None)
            for item, values, lengths in gathered
        ]

    def _next_length(self, code: str | None) -> int:
        if code is None:
            return 1
        (length,) = struct.unpack(self.byte_order + code, self._next_bytes(code, 1))
        if length < 0 or length % 1 != 0:
            raise SmartSocketsError(f"the rows do not match the header: a list has {length} values")
        if length > len(self.body):
            raise EOFError
        return int(length)

    def _next_bytes(self, code: str, count: int) -> bytes:
        start = self.offset
        self.offset = self.offset + count * struct.calcsize(self.byte_order + code)
        if self.offset > len(self.body):
            raise EOFError
        return self.body[start : self.offset]
