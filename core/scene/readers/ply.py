"""PLY, binary or text. trimesh is not used: it takes cut text for a smaller mesh, and fails on mixed polygons."""

from pathlib import Path

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import transform_points
from ...base.errors import SmartSocketsError
from ..model import Mesh, Scene, SceneObject
from .content import read_content
from .options import ReadOptions
from .ply_header import parse_header
from .ply_rows import Column, read_columns
from .polygons import triangulate
from .text import plain_text, unfinished_line_warnings


def read_ply(path: Path, options: ReadOptions) -> Scene:
    """One object, named by the file's stem."""
    mesh, warnings = parse_ply(read_content(path), options.file_to_z_up("z"))
    return Scene(
        path.name, (SceneObject(name=path.stem, mesh=mesh, object_to_world=options.units_to_metres),), warnings=warnings
    )


def parse_ply(content: bytes, file_to_z_up: Floats) -> tuple[Mesh, tuple[str, ...]]:
    """The mesh, and any warnings."""
    if not content.startswith(b"ply"):  # Only text has a byte-order mark or wide characters.
        content = plain_text(content)
    header = parse_header(content)
    if not any(element.name == "face" and element.count for element in header.elements):
        raise SmartSocketsError("the file holds no faces (point clouds and triangle strips are not read)")
    columns, warnings = read_columns(content, header)
    vertices = transform_points(file_to_z_up, _vertices(columns))
    mesh = Mesh(vertices, triangulate(vertices, *_polygons(columns)))
    return mesh, warnings if header.byte_order else warnings + unfinished_line_warnings(plain_text(content))


def _vertices(columns: dict[tuple[str, str], Column]) -> Floats:
    axes = [columns.get(("vertex", axis)) for axis in "xyz"]
    values = [axis.values for axis in axes if axis is not None and axis.lengths is None]
    if len(values) < 3 or len({len(axis) for axis in values}) > 1:
        raise SmartSocketsError("the file holds no vertices with `x`, `y` and `z`")
    vertices = np.column_stack(values).astype(float)
    if not np.isfinite(vertices).all():
        raise SmartSocketsError("a vertex is NaN or infinite")
    return vertices


def _polygons(columns: dict[tuple[str, str], Column]) -> tuple[Ints, Ints]:
    column = columns.get(("face", "vertex_indices")) or columns.get(("face", "vertex_index"))
    if column is None or column.lengths is None:
        raise SmartSocketsError("the faces have no list named `vertex_indices`")
    corners = column.values.astype(np.int64)
    if (corners != column.values).any():
        raise SmartSocketsError("a face refers to a vertex by something other than a whole number")
    return corners, column.lengths
