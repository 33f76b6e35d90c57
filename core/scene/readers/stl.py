"""STL, binary or text. trimesh reads the binary form; in the text form it drops a cut solid without a word."""

from array import array
from io import BytesIO
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import transform_points
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_TRIANGLES, check_count
from ..model import Mesh, Scene, SceneObject
from .content import excess_warnings, may_be_rows, read_content
from .options import ReadOptions
from .text import numbered_lines, parse_numbers, plain_text

_HEADER_BYTES = 84
_TRIANGLE_BYTES = 50
_BYTES_SNIFFED = 1024


def read_stl(path: Path, options: ReadOptions) -> Scene:
    """One object, named by the file's stem."""
    content = read_content(path)
    corners_file, warnings = (_text_corners(plain_text(content)), ()) if _is_text(content) else _binary_corners(content)
    mesh = Mesh(transform_points(options.file_to_z_up("z"), corners_file), np.arange(len(corners_file)))
    return Scene(
        path.name, (SceneObject(name=path.stem, mesh=mesh, object_to_world=options.units_to_metres),), warnings=warnings
    )


def _is_text(content: bytes) -> bool:
    """Binary headers often begin with "solid" too, but the triangle count after them holds a control character."""
    start = plain_text(content[:_BYTES_SNIFFED])
    return all(byte >= ord("\t") for byte in start) and b"solid" in start.lower()


def _binary_corners(content: bytes) -> tuple[Floats, tuple[str, ...]]:
    if len(content) < _HEADER_BYTES:
        raise SmartSocketsError("the file is cut short, or is not STL")
    count = int.from_bytes(content[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    check_count(count, MAX_TRIANGLES, "triangles in the STL header")
    held = (len(content) - _HEADER_BYTES) // _TRIANGLE_BYTES
    end = _HEADER_BYTES + count * _TRIANGLE_BYTES
    if held < count or may_be_rows(content[end:], _TRIANGLE_BYTES):
        state = "cut short" if held < count else "damaged"
        raise SmartSocketsError(f"the file is {state}: its header lists {count:,} triangles, and it holds {held:,}")
    from trimesh.exchange.stl import load_stl_binary

    loaded = load_stl_binary(BytesIO(content[:end]))
    return np.asarray(loaded.get("vertices", ()), float).reshape(-1, 3), excess_warnings(content[end:], "triangle")


def _text_corners(text: bytes) -> Floats:
    coordinates = array("d")
    facet = array("d")
    is_closed = False
    for line_number, line in numbered_lines(text.lower()):
        keyword, *words = line.split() or [b""]
        if keyword == b"vertex":
            if len(words) != 3:
                raise SmartSocketsError(f"line {line_number}: a vertex needs three numbers; is the file cut short?")
            facet.extend(parse_numbers(words, line_number))
        elif keyword == b"endfacet":
            if len(facet) != 9:
                raise SmartSocketsError(f"line {line_number}: a facet has {len(facet) // 3} vertices, not 3")
            coordinates.extend(facet)
            del facet[:]
        elif keyword in (b"solid", b"facet"):
            is_closed = False
        elif keyword.startswith(b"endsolid") or (keyword == b"end" and words[:1] == [b"solid"]):
            is_closed = True
    if facet or not is_closed:
        raise SmartSocketsError("the file is cut short: it does not end with `endfacet` and `endsolid`")
    return np.array(coordinates).reshape(-1, 3)
