"""A CSV file's headings and numbers, as programs and spreadsheets save them."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...scene.readers.text import numbered_lines
from .tables import read_table

_NUMBER = re.compile(rb"(?<!\S)[-+]?\.?\d[-+.\deE]*(?!\S)")
_FEWEST_NUMBERS = 7  # on a line that is a frame
_FEWEST_HEADINGS = 30  # a shorter line is only a title
_MOST_COLUMNS = 1000


def headed_table(text: bytes, usual_width: int) -> tuple[list[str], Floats]:
    """A heading for each column, which is empty if the file has none, and the frames."""
    title: list[bytes] = []
    lines: list[tuple[int, bytes]] = []
    for number, line in numbered_lines(text):
        cells = _cells(line)
        if _spaced(cells) and (lines or _is_frame(cells, usual_width)):
            lines.append((number, line))
        elif sum(bool(cell.strip()) for cell in cells) >= _FEWEST_HEADINGS:
            # A second line of as many cells gives the units.
            title = [b" ".join(pair) for pair in zip(title, cells, strict=True)] if len(title) == len(cells) else cells
    notes = _columns_of_notes(title, [_cells(line) for _, line in (*lines[:1], *lines[-1:])])
    rows = [(number, _spaced(_without(_cells(line), notes))) for number, line in lines]
    widths = Counter(len(line.split(maxsplit=_MOST_COLUMNS)) for _, line in rows)
    table = read_table(rows, min(max(widths, key=widths.__getitem__, default=0), _MOST_COLUMNS))
    headings = _headings(_without(title, notes), table.shape[1])
    if not headings[0].strip("0. ") and table.shape[1] == usual_width + 1 and (np.diff(table[:, 0]) > 0).all():
        headings[0] = "time" if (table[:, 0] % 1).any() else "frame"
    return headings, table


def _cells(line: bytes) -> list[bytes]:
    line = line.replace(b'"', b"").strip(b" \n").removeprefix(b"# ")
    return line.split(next((mark for mark in (b";", b"\t", b",") if mark in line), None), _MOST_COLUMNS)


def _spaced(cells: list[bytes]) -> bytes:
    """A spreadsheet that puts semicolons or tabs between the cells may use decimal commas."""
    return b" ".join(cells).replace(b",", b".").strip()


def _is_frame(cells: list[bytes], usual_width: int) -> bool:
    """A frame with a spoilt cell must not pass for a heading, nor pandas' 0, 1, 2 for a frame."""
    numbers = []
    for match in islice(_NUMBER.finditer(_spaced(cells)), _MOST_COLUMNS):
        with suppress(ValueError):
            numbers.append(float(match[0]))
    return len(numbers) >= _FEWEST_NUMBERS and not set(numbers).issuperset(range(usual_width))


def _columns_of_notes(title: list[bytes], samples: list[list[bytes]]) -> set[int]:
    """Those under a heading that hold a number on none of some lines."""
    if not samples or any(len(cells) != len(title) for cells in samples):
        return set()
    columns = enumerate(zip(*samples, strict=True))
    return {place for place, cells in columns if not any(_NUMBER.fullmatch(_spaced([cell])) for cell in cells)}


def _without(cells: list[bytes], places: set[int]) -> list[bytes]:
    return [cell for place, cell in enumerate(cells) if place not in places]


def _headings(title: list[bytes], width: int) -> list[str]:
    if not title:
        return [""] * width
    headings = [cell.decode().strip() for cell in title]
    while len(headings) > width and not headings[-1]:
        headings.pop()
    if len(headings) == width - 1:  # some programs give the column of row numbers no heading
        headings.insert(0, "")
    if len(headings) != width:
        raise SmartSocketsError(f"it has {len(headings)} headings, but {width} values on a line")
    return headings
