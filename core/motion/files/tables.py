"""Rows of numbers in a text file, one row a frame."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...base.files import read_bytes
from ...base.input_limits import MAX_FRAMES, MAX_MOTION_BYTES
from ...scene.readers.content import not_a_pointer
from ...scene.readers.text import parse_numbers, plain_text
from .recording import check_frames, check_numbers


def read_text(path: Path, lines_a_frame: int = 1) -> bytes:
    text = plain_text(not_a_pointer(read_bytes(path, MAX_MOTION_BYTES), path))
    # Twice the limit leaves room for headers and blank lines. The frames themselves are counted later.
    if (lines := text.count(b"\n")) > 2 * lines_a_frame * MAX_FRAMES:
        raise SmartSocketsError(f"its {lines:,} lines are past the limit of {MAX_FRAMES:,} frames")
    return text


def read_table(lines: Iterable[tuple[int, bytes]], width: int) -> Floats:
    """From numbered lines with spaces between the numbers."""
    rows = [(number, line) for number, line in lines if line.strip()]
    check_frames(len(rows))
    table = []
    for number, line in rows:
        if len(words := line.split(maxsplit=width)) != width:
            count = len(words) if len(words) < width else "too many"
            raise SmartSocketsError(f"line {number} has {count} values, but a frame needs {width}")
        table.append(np.array(parse_numbers(words, number)))
    check_numbers(values := np.array(table), "it")
    return values
