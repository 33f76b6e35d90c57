"""Wavefront OBJ. trimesh is not used: it fans concave faces and skips broken lines without a word."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import transform_points
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_OBJECTS, MAX_TRIANGLES, check_count
from ...base.words import counted
from ..model import Mesh, Scene, SceneObject
from .content import read_content
from .options import ReadOptions
from .polygons import triangulate
from .text import numbered_lines, parse_numbers, plain_text, quoted, unfinished_line_warnings

_NAMED_OBJECT = re.compile(rb"^[ \t]*o[ \t]+\S", re.MULTILINE)


@dataclass
class _Polygons:
    corners: "array[int]" = field(default_factory=lambda: array("q"))
    sizes: "array[int]" = field(default_factory=lambda: array("q"))


def read_obj(path: Path, options: ReadOptions) -> Scene:
    """One object for each `o` name, or for each `g` name in a file with no `o`."""
    text = plain_text(read_content(path))
    check_count(text.count(b"\nf "), MAX_TRIANGLES, "faces")
    vertices_file, polygons_by_name, warnings = _parse(text, path.stem)
    triangle_count = sum(len(item.corners) - 2 * len(item.sizes) for item in polygons_by_name.values())
    check_count(triangle_count, MAX_TRIANGLES, "triangles")
    if not np.isfinite(vertices_file).all():
        raise SmartSocketsError("a vertex is NaN or infinite")
    vertices = transform_points(options.file_to_z_up("y"), vertices_file)
    objects = tuple(
        SceneObject(name=name, mesh=_mesh(vertices, polygons), object_to_world=options.units_to_metres)
        for name, polygons in polygons_by_name.items()
    )
    return Scene(path.name, objects, warnings=warnings)


def _parse(text: bytes, default_name: str) -> tuple[Floats, dict[str, _Polygons], tuple[str, ...]]:
    naming_keyword = b"o" if _NAMED_OBJECT.search(text) else b"g"
    coordinates = array("d")
    polygons_by_name: dict[str, _Polygons] = defaultdict(_Polygons)
    name = default_name
    ends_with_vertices = False
    has_surfaces = False
    thin_lines = []
    for line_number, keyword, rest in _statements(text):
        if keyword == b"v":
            words = rest.split()
            if len(words) < 3:
                raise SmartSocketsError(f"line {line_number}: a vertex lacks a coordinate; is the file cut short?")
            coordinates.extend(parse_numbers(words[:3], line_number))
            ends_with_vertices = True
        elif keyword == b"f":
            polygons = polygons_by_name[name]
            polygons.sizes.append(_add_face(polygons.corners, rest, len(coordinates) // 3, line_number))
            if polygons.sizes[-1] < 3:
                thin_lines.append(line_number)
            ends_with_vertices = False
        elif keyword == naming_keyword:
            check_count(len(polygons_by_name), MAX_OBJECTS, "objects")
            name = rest.strip().decode() or default_name
        elif keyword in (b"l", b"p", b"curv", b"surf"):
            ends_with_vertices = False
            has_surfaces |= keyword == b"surf"
    warnings = unfinished_line_warnings(text)
    if ends_with_vertices:
        warnings = ("no face follows the file's last vertices, so the file may be cut short",)
    if thin_lines:
        faces = counted(len(thin_lines), "face")
        warnings += (f"left out {faces} with fewer than three corners, the first on line {thin_lines[0]}",)
    if has_surfaces:
        warnings += ("the file's NURBS surfaces are left out; export them as meshes",)
    return np.array(coordinates).reshape(-1, 3), polygons_by_name, warnings


def _statements(text: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """The line number, keyword and remainder of each statement."""
    lines = numbered_lines(text)
    for line_number, line in lines:
        if not (parts := line.split(None, 1)):
            continue
        keyword = parts[0]
        rest = parts[1] if len(parts) == 2 else line[len(line.rstrip()) :]
        # Only in geometry: a name may hold a `#`, and a Windows path may end in a backslash.
        if keyword in (b"v", b"f") and (b"#" in rest or b"\\" in rest):
            pieces = [rest.partition(b"#")[0].rstrip()]
            while pieces[-1].endswith(b"\\"):
                pieces.append(next(lines, (0, b""))[1].partition(b"#")[0].rstrip())
            rest = b" ".join(piece.removesuffix(b"\\") for piece in pieces) + line[len(line.rstrip()) :]
        yield line_number, keyword, rest


def _add_face(corners: "array[int]", face: bytes, vertices_so_far: int, line_number: int) -> int:
    """Append a face's vertex indices, counted from zero, and return how many they are."""
    words = face.split()
    ends_the_file = not face.endswith(b"\n")
    if ends_the_file and (len(words) < 3 or words[-1].count(b"/") < words[0].count(b"/")):
        raise SmartSocketsError(f"line {line_number}: a face is incomplete; is the file cut short?")
    for word in words:
        try:
            index = int(word.partition(b"/")[0])
            corners.append(index - 1 if index >= 0 else vertices_so_far + index)
        except (ValueError, OverflowError):
            raise SmartSocketsError(f"line {line_number}: {quoted(word)} is not a vertex's number") from None
    return len(words)


def _mesh(vertices: Floats, polygons: _Polygons) -> Mesh:
    triangles = triangulate(vertices, np.asarray(polygons.corners), np.asarray(polygons.sizes))
    used, faces = np.unique(triangles, return_inverse=True)
    return Mesh(vertices[used], faces)
