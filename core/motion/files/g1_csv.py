"""The G1's CSV, with Z up. Kimodo writes a frame as the root's position, its w, x, y, z, and 29 angles in radians."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import G1_TO_KIMODO
from ...base.errors import SmartSocketsError
from ...base.rotations import from_quaternions, from_vectors
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...plan.stage import FPS
from ...scene.readers.text import numbered_lines, unfinished_line_warnings
from .conventions import UNITS, Choice, are_degrees, likelier, unit_by_standing
from .g1_columns import Columns, columns_of
from .options import MotionOptions
from .recording import StoredMotion
from .tables import read_table, read_text

_ROOT_COLUMNS = 7
_KIMODO_COLUMNS = 36
_MOST_COLUMNS = 1000
_NUMBER = re.compile(rb"(?<!\S)[-+]?\.?\d")
_UNIT_SLACK = 0.05
_SEED_RATE = 120.0
_UNEVEN_TICKS = 0.5  # of the usual step between two frames


def read_g1_csv(path: Path, options: MotionOptions) -> StoredMotion:
    if options.up_axis not in (None, "z"):
        raise SmartSocketsError("a G1's CSV is read with Z up only; leave out --up")
    skeleton = load_skeleton("g1")
    axes = {index: joint.hinges[0].axis for index, joint in enumerate(skeleton.joints) if joint.hinges}
    text = read_text(path)
    headings, table = _headed_table(text)
    columns = columns_of(headings, [skeleton.names[index] for index in axes])
    angles, angle_unit = _hinge_angles(table, columns)
    vectors = np.zeros((len(table), len(skeleton.joints), 3))
    vectors[:, list(axes), list(axes.values())] = angles
    bends = (skeleton.tilts @ from_vectors(vectors))[:, 1:]
    turns = _root_rotations(table, columns, angle_unit.name)

    def readings_in(metres_per_unit: float) -> dict[str, Poses]:
        roots = table[:, columns.position] * metres_per_unit
        locals_by_order = {
            order: np.concatenate([(turn @ G1_TO_KIMODO[:3, :3].T)[:, None], bends], axis=1)
            for order, turn in turns.items()
        }
        return {
            order: Poses(skeleton=skeleton, root_positions=roots, local_rotations=local).transformed(G1_TO_KIMODO)
            for order, local in locals_by_order.items()
        }

    if columns.length_unit is None:
        usual = "centimetres" if columns.is_seed else "metres"
        unit = unit_by_standing(lambda metres: readings_in(metres).values(), usual)
    else:
        unit = Choice(columns.length_unit)
    readings = readings_in(UNITS[unit.name])
    given = next(iter(readings)) if columns.is_rotation_named else options.quaternion
    order = likelier(readings, given=given, what="quaternions' order", option="--quaternion")
    return StoredMotion(
        poses=readings[order.name],
        rate=_rate(table, columns),
        usual_rate=_SEED_RATE if columns.is_seed else FPS,
        warnings=(*unfinished_line_warnings(text), *angle_unit.warnings, *unit.warnings, *order.warnings),
    )


def _hinge_angles(table: Floats, columns: Columns) -> tuple[Floats, Choice]:
    """In radians, and the unit that the file has them in."""
    angles = table[:, columns.angles]
    unit = Choice(columns.angle_unit or "radians")
    if columns.angle_unit is None and are_degrees(angles):
        unit = Choice("degrees", () if columns.is_seed else ("its angles are taken to be degrees",))
    angles = np.radians(angles) if unit.name == "degrees" else angles
    if (wrong := (np.abs(angles) > 2 * np.pi).any(axis=1)).any():
        raise SmartSocketsError(f"frame {wrong.argmax()} has an angle past a full turn, in {unit.name}")
    return angles, unit


def _root_rotations(table: Floats, columns: Columns, angle_unit: str) -> dict[str, Floats]:
    """Matrices (T, 3, 3) for each order that the columns may have, the usual one first."""
    values = table[:, columns.rotation]
    if len(columns.rotation) == 3:
        in_degrees = (columns.rotation_unit or angle_unit) == "degrees"
        x, y, z = from_vectors((np.radians(values) if in_degrees else values).T[..., None] * np.eye(3)[:, None])
        return {"euler": z @ y @ x}
    if (wrong := np.abs(np.linalg.norm(values, axis=1) - 1) > _UNIT_SLACK).any():
        span = f"{min(columns.rotation) + 1} to {max(columns.rotation) + 1}"
        raise SmartSocketsError(f"columns {span} are no unit quaternion on frame {wrong.argmax()}")
    return {"wxyz": from_quaternions(values), "xyzw": from_quaternions(np.roll(values, 1, axis=1))}


def _rate(table: Floats, columns: Columns) -> float | None:
    """By the file's own clock. With none it is Kimodo's, unless the layout is another's."""
    if columns.clock is None or len(table) == 1:
        return None if columns.is_seed else FPS
    steps = np.diff(table[:, columns.clock]) * columns.seconds_per_tick
    if (wrong := np.abs(steps - np.median(steps)) >= _UNEVEN_TICKS * np.median(steps)).any():
        raise SmartSocketsError(f"its times do not rise evenly: see frame {wrong.argmax() + 1}")
    return float(1 / steps.mean())


def _headed_table(text: bytes) -> tuple[list[str], Floats]:
    """A heading for each column, which is empty if the file has none, and the frames."""
    titles: list[list[bytes]] = []
    rows: list[tuple[int, bytes]] = []
    for number, line in numbered_lines(text):
        cells = _cells(line)
        spaced = b" ".join(cells).replace(b",", b".").strip()
        if spaced and (rows or _is_frame(cells, spaced)):
            rows.append((number, spaced))
        elif spaced:
            titles.append(cells)
    widths = Counter(len(line.split(maxsplit=_MOST_COLUMNS)) for _, line in rows)
    width = min(max(widths, key=widths.__getitem__, default=0), _MOST_COLUMNS)
    table = read_table(rows, width)
    headings = [cell.decode().strip() for cell in (titles[-1] if titles else ())]
    while len(headings) > width and not headings[-1]:
        headings.pop()
    if len(headings) == width - 1:  # some programs give the column of row numbers no heading
        headings.insert(0, "")
    if len(headings) != width:
        headings = [""] * width
    if not headings[0].strip("0") and (counter := _counter_in(table)):
        headings[0] = counter
    return headings, table


def _cells(line: bytes) -> list[bytes]:
    """A spreadsheet that puts semicolons or tabs between the cells may use decimal commas."""
    line = line.replace(b'"', b"").strip(b" \n").removeprefix(b"# ")
    return line.split(next((mark for mark in (b";", b"\t", b",") if mark in line), None), _MOST_COLUMNS)


def _is_frame(cells: list[bytes], spaced: bytes) -> bool:
    """A frame with a spoilt cell must not pass for a heading, nor pandas' 0, 1, 2 for a frame."""
    numbers = {cell.strip() for cell in cells}
    if {b"%d" % number for number in range(_KIMODO_COLUMNS)} <= numbers:
        return False
    return _NUMBER.subn(b"", spaced, _ROOT_COLUMNS)[1] == _ROOT_COLUMNS


def _counter_in(table: Floats) -> str | None:
    """A heading for a first column that has none, if there is one column too many and that one only rises."""
    first = table[:, 0]
    if table.shape[1] != _KIMODO_COLUMNS + 1 or (np.diff(first) <= 0).any():
        return None
    return "time" if (first % 1).any() else "frame"
