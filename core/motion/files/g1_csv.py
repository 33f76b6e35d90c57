"""The G1's CSV: on each line the root's position, its quaternion as w, x, y, z, and 29 angles in radians."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...base.coordinates import G1_TO_KIMODO
from ...base.errors import SmartSocketsError
from ...base.rotations import from_quaternions, from_vectors
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...scene.readers.text import numbered_lines, unfinished_line_warnings
from .recording import StoredMotion
from .tables import read_table, read_text

_ROOT_COLUMNS = 7
_NUMBER = re.compile(rb"(?<!\S)[-+]?\.?\d")
_UNIT_SLACK = 0.05


def read_g1_csv(path: Path) -> StoredMotion:
    skeleton = load_skeleton("g1")
    text = read_text(path)
    axes = {index: joint.hinges[0].axis for index, joint in enumerate(skeleton.joints) if joint.hinges}
    table = read_table(_spaced_lines(text), _ROOT_COLUMNS + len(axes))
    roots, quaternions, angles = np.split(table, [3, _ROOT_COLUMNS], axis=1)
    if (wrong := np.abs(np.linalg.norm(quaternions, axis=1) - 1) > _UNIT_SLACK).any():
        raise SmartSocketsError(f"columns 4 to 7 are no unit quaternion on frame {wrong.argmax()}")
    if (wrong := (np.abs(angles) > 2 * np.pi).any(axis=1)).any():
        raise SmartSocketsError(f"frame {wrong.argmax()} has an angle past a full turn; angles must be in radians")
    vectors = np.zeros((len(table), len(skeleton.joints), 3))
    vectors[:, list(axes), list(axes.values())] = angles
    local = skeleton.tilts @ from_vectors(vectors)
    local[:, 0] = from_quaternions(quaternions) @ G1_TO_KIMODO[:3, :3].T
    return StoredMotion(
        Poses(skeleton=skeleton, root_positions=roots, local_rotations=local).transformed(G1_TO_KIMODO),
        warnings=unfinished_line_warnings(text),
    )


def _spaced_lines(text: bytes) -> Iterator[tuple[int, bytes]]:
    """Without headings. A spreadsheet that puts semicolons or tabs between the cells may use decimal commas."""
    started = False
    for number, line in numbered_lines(text):
        cells = line.replace(b'"', b"").strip()
        between = next((mark for mark in (b";", b"\t") if mark in cells), b",")
        cells = cells.replace(between, b" ").replace(b",", b".")
        # A frame whose first cell is spoilt must not pass for a heading.
        started = started or bool(_NUMBER.match(cells)) or _NUMBER.subn(b"", cells, _ROOT_COLUMNS)[1] == _ROOT_COLUMNS
        if started:
            yield number, cells
