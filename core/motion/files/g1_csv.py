"""The G1's CSV, with Z up. Kimodo writes a frame as the root's position, its w, x, y, z, and 29 angles in radians."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Floats
from ...base.coordinates import G1_TO_KIMODO
from ...base.errors import SmartSocketsError
from ...base.frame_rate import FPS
from ...base.rotations import from_quaternions, from_vectors
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...scene.readers.text import unfinished_line_warnings
from .conventions import UNITS, Choice, are_degrees, likelier, unit_by_standing
from .csv_table import headed_table
from .g1_columns import SECONDS, Columns, columns_of
from .options import MotionOptions
from .recording import StoredMotion
from .tables import read_text

_EULER_COLUMNS = 3
_KIMODO_COLUMNS = 36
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
    headings, table = headed_table(text, _KIMODO_COLUMNS)
    columns = columns_of(headings, [skeleton.names[index] for index in axes])
    angles, angle_unit = _hinge_angles(table, columns)
    vectors = np.zeros((len(table), len(skeleton.joints), 3))
    vectors[:, list(axes), list(axes.values())] = angles
    bends = (skeleton.tilts @ from_vectors(vectors))[:, 1:]
    turns = _root_rotations(table, columns, angle_unit.name)
    locals_by_order = {
        order: np.concatenate([(turn @ G1_TO_KIMODO[:3, :3].T)[:, None], bends], axis=1)
        for order, turn in turns.items()
    }

    def readings_in(metres_per_unit: float) -> dict[str, Poses]:
        roots = table[:, columns.position] * metres_per_unit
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
    if len(columns.rotation) == _EULER_COLUMNS:
        order = likelier(readings, given=None, what="root angles' unit", remedy="end their headings in _{}")
    else:
        order = likelier(readings, given=options.quaternion, what="quaternions' order", remedy="add --quaternion {}")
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
        return {unit: Rotation.from_euler("xyz", values, degrees=unit == "degrees").as_matrix() for unit in units}
    if (wrong := np.abs(np.linalg.norm(values, axis=1) - 1) > _UNIT_SLACK).any():
        span = f"{min(columns.rotation) + 1} to {max(columns.rotation) + 1}"
        raise SmartSocketsError(f"columns {span} are no unit quaternion on frame {wrong.argmax()}")
    if columns.is_rotation_named:
        return {"wxyz": from_quaternions(values)}
    return {"wxyz": from_quaternions(values), "xyzw": from_quaternions(np.roll(values, 1, axis=1))}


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
