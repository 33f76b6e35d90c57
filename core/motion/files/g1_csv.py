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
from .g1_columns import SECONDS, Columns, columns_of
from .options import MotionOptions
from .recording import StoredMotion
from .tables import read_table, read_text

_ROOT_COLUMNS = 7
_EULER_COLUMNS = 3
_KIMODO_COLUMNS = 36
_FEWEST_HEADINGS = 30  # a shorter line is only a title
_MOST_COLUMNS = 1000
_NUMBER = re.compile(rb"(?<!\S)[-+]?\.?\d[-+.\deE]*(?!\S)")
_UNIT_SLACK = 0.05
_SEED_RATE = 120.0
_SLOWEST_USUAL_RATE = 1.5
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
    given = next(iter(readings)) if len(readings) == 1 else None
    if len(columns.rotation) == _EULER_COLUMNS:
        order = likelier(readings, given=given, what="root angles' unit", remedy="end their headings in _{}")
    else:
        order = likelier(
            readings, given=given or options.quaternion, what="quaternions' order", remedy="add --quaternion {}"
        )
    return StoredMotion(
        poses=readings[order.name],
        rate=_rate(table, columns),
        usual_rate=_SEED_RATE if columns.is_seed else FPS,
        warnings=(
            *unfinished_line_warnings(text),
            *columns.warnings,
            *angle_unit.warnings,
            *unit.warnings,
            *order.warnings,
        ),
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
    """Matrices (T, 3, 3) for each order or unit that the columns may have, the usual one first."""
    values = table[:, columns.rotation]
    if len(columns.rotation) == _EULER_COLUMNS:
        known = columns.rotation_unit or ("degrees" if columns.is_seed else None)
        units = [known] if known else dict.fromkeys((angle_unit, "radians", "degrees"))
        return {unit: _from_euler(np.radians(values) if unit == "degrees" else values) for unit in units}
    if (wrong := np.abs(np.linalg.norm(values, axis=1) - 1) > _UNIT_SLACK).any():
        span = f"{min(columns.rotation) + 1} to {max(columns.rotation) + 1}"
        raise SmartSocketsError(f"columns {span} are no unit quaternion on frame {wrong.argmax()}")
    if columns.is_rotation_named:
        return {"wxyz": from_quaternions(values)}
    return {"wxyz": from_quaternions(values), "xyzw": from_quaternions(np.roll(values, 1, axis=1))}


def _from_euler(angles: Floats) -> Floats:
    about_x, about_y, about_z = from_vectors(angles.T[..., None] * np.eye(3)[:, None])
    return np.asarray(about_z @ about_y @ about_x)


def _rate(table: Floats, columns: Columns) -> float | None:
    """By the file's own clock. With none it is Kimodo's, unless the layout is another's."""
    if columns.clock is None or len(table) == 1:
        return None if columns.is_seed else FPS
    times = table[:, columns.clock]
    steps = np.diff(times) if np.ptp(times) else times[1:]  # a column that never changes holds the step itself
    if columns.seconds_per_tick is None and (steps == 1).all():  # it only counts
        return None
    if (wrong := np.abs(steps - np.median(steps)) >= _UNEVEN_TICKS * np.median(steps)).any():
        raise SmartSocketsError(f"its times do not rise evenly: see frame {wrong.argmax() + 1}")
    ticks = [columns.seconds_per_tick] if columns.seconds_per_tick else SECONDS.values()
    rates = [float(1 / (steps.mean() * tick)) for tick in ticks]
    return next((rate for rate in rates if rate > _SLOWEST_USUAL_RATE), rates[0])


def _headed_table(text: bytes) -> tuple[list[str], Floats]:
    """A heading for each column, which is empty if the file has none, and the frames."""
    title: list[bytes] = []
    first_cells: list[bytes] = []
    rows: list[tuple[int, bytes]] = []
    for number, line in numbered_lines(text):
        cells = _cells(line)
        spaced = b" ".join(cells).replace(b",", b".").strip()
        if spaced and (rows or _is_frame(cells, spaced)):
            rows.append((number, spaced))
            first_cells = first_cells or cells
        elif spaced and _filled(cells) >= _FEWEST_HEADINGS:
            title = cells
    widths = Counter(len(line.split(maxsplit=_MOST_COLUMNS)) for _, line in rows)
    table = read_table(rows, min(max(widths, key=widths.__getitem__, default=0), _MOST_COLUMNS))
    headings = _headings(title, first_cells, table.shape[1])
    if not headings[0].strip("0") and (counter := _counter_in(table)):
        headings[0] = counter
    return headings, table


def _headings(title: list[bytes], first_cells: list[bytes], width: int) -> list[str]:
    if not title:
        return [""] * width
    if len(title) == len(first_cells):  # a column that is empty is not in the table
        title = [heading for heading, cell in zip(title, first_cells, strict=True) if cell.strip()]
    headings = [cell.decode().strip() for cell in title]
    while len(headings) > width and not headings[-1]:
        headings.pop()
    if len(headings) == width - 1:  # some programs give the column of row numbers no heading
        headings.insert(0, "")
    if len(headings) != width:
        raise SmartSocketsError(f"it has {len(headings)} headings, but {width} values on a line")
    return headings


def _filled(cells: list[bytes]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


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
