"""OBJ, PLY and STL."""

import struct

import numpy as np
import pytest

from smart_sockets.core.base.errors import FileError
from smart_sockets.core.scene.readers import ReadOptions, read_scene

Z_UP = ReadOptions("z")
THREE_VERTICES = "v 0 0 0\nv 1 0 0\nv 0 2 3\n"
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 2, 3]]
PLY_VERTICES = "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
PLY_FACES = "element face {}\nproperty list uchar int vertex_indices\n"
PLY_HEADER = f"ply\nformat ascii 1.0\n{PLY_VERTICES.format(3)}{PLY_FACES.format(1)}end_header\n"
FACET = "facet normal 0 0 0\n outer loop\n  vertex 0 0 0\n  vertex 1 0 0\n  vertex 0 2 3\n endloop\nendfacet\n"
TEXTS = {
    "a.obj": THREE_VERTICES + "f 1 2 3\n",
    "a.ply": PLY_HEADER + "0 0 0\n1 0 0\n0 2 3\n3 0 1 2\n",
    "a.stl": f"solid a\n{FACET}endsolid a\n",
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, options=Z_UP):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scene(tmp_path / name, options)

    return write_and_read


def triangles(item):
    return item.mesh.vertices[item.mesh.faces].tolist()


def area(item):
    first, second, third = np.swapaxes(triangles(item), 0, 1)
    return np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2


def binary_stl(count, header=b"solid as some programs write it"):
    return header.ljust(80) + struct.pack("<I", count) + struct.pack("<12fH", 0, 0, 0, *np.ravel(TRIANGLE), 0)


def polygon_obj(points):
    lines = ["v {} {} {}".format(*point) for point in np.asarray(points).tolist()]
    return "\n".join([*lines, "f " + " ".join(str(index + 1) for index in range(len(points))), ""])


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\n"])
def test_text_is_read_however_it_was_saved(read, name, encoding, line_end):
    scene = read(name, TEXTS[name].replace("\n", line_end).encode(encoding))
    assert (scene.name, triangles(scene["a"]), scene.warnings) == (name, [TRIANGLE], ())


@pytest.mark.parametrize(
    ("name", "up_axis", "apex"),
    [
        ("a.obj", None, [0, -3, 2]),
        ("a.ply", None, [0, 2, 3]),
        ("a.stl", None, [0, 2, 3]),
        ("a.ply", "y", [0, -3, 2]),
        ("a.stl", "x", [-3, 2, 0]),
    ],
)
def test_the_up_axis_goes_into_the_vertices_and_the_scale_into_the_matrix(read, name, up_axis, apex):
    item = read(name, TEXTS[name], ReadOptions(up_axis, 0.5))["a"]
    assert triangles(item)[0][2] == apex
    assert item.object_to_world.tolist() == np.diag([0.5, 0.5, 0.5, 1]).tolist()


def test_obj_objects_are_split_by_name_and_not_by_group_or_material(read):
    face = "f 1 2 3\n"
    text = f"mtllib lost.mtl\n{THREE_VERTICES}{face}o Chair #1\ng legs\nusemtl a\n{face}g seat\nusemtl b\n{face}"
    scene = read("room.obj", text + f"o Wire\nl 1 2\no Table\n{face}o Chair #1\n{face}")
    assert [(item.name, len(item.mesh.faces)) for item in scene.objects] == [("room", 1), ("Chair #1", 3), ("Table", 1)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_obj_groups_name_the_objects_when_nothing_else_does(read, encoding):
    text = f"g default\n{THREE_VERTICES}g Canapé\nf 1 2 3\ng Table\nf 1 2 3\n"
    assert [item.name for item in read("room.obj", text.encode(encoding)).objects] == ["Canapé", "Table"]


@pytest.mark.parametrize(
    "face", ["f -3 -2 -1", "f 2/1 3/1 4/1", "f 2//1 3//1 4//1", "f\t2 3 4 # seat", "f 2 \\\n3 4", "# C:\\\nf 2 3 4"]
)
def test_obj_face_spellings(read, face):
    text = f"v 5 5 5 0.1 0.2 0.3\n{THREE_VERTICES}{face}\nv 7 7 7\nl 1 5\n"
    assert triangles(read("a.obj", text)["a"]) == [TRIANGLE]


@pytest.mark.parametrize(
    ("outline", "expected"),
    [
        ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
        ([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)], 3),
        ([(0, 0), (2, 0), (2, 1), (1, 1), (1, 1), (1, 2), (0.5, 2), (0, 2)], 3),
        ([(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
        ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (2, 1), (1, 1), (1, 1), (1, 3), (0, 3)], 7),
        ([(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)], 8),
    ],
    ids=["dart", "L", "L with a doubled corner", "U", "U with doubled corners", "hole"],
)
def test_concave_faces_keep_their_area(read, outline, expected):
    for start in range(len(outline)):
        for direction in (1, -1):
            points = np.roll([(x, y, 4) for x, y in outline[::direction]], (start, start), axis=(0, 1))
            assert area(read("a.obj", polygon_obj(points))["a"]) == pytest.approx(expected)


def test_random_stars_keep_their_area(read):
    random = np.random.default_rng(0)
    for size in range(5, 60, 3):
        radii, step = random.uniform(0.1, 1, size), 2 * np.pi / size
        angles = step * np.arange(size)
        flat = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), np.zeros(size)])
        tilt = np.linalg.qr(random.normal(size=(3, 3)))[0]
        expected = (radii * np.roll(radii, 1)).sum() * np.sin(step) / 2
        assert area(read("a.obj", polygon_obj(flat @ tilt))["a"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("a.obj", TEXTS["a.obj"].rstrip(), "may be cut short"),
        ("a.ply", TEXTS["a.ply"].rstrip(), "may be cut short"),
        ("a.obj", TEXTS["a.obj"] + "o Next\nv 1 1 1\n", "may be cut short"),
        ("a.obj", TEXTS["a.obj"] + "surf 0 1 0 1 1 2 3\n", "NURBS"),
    ],
)
def test_doubts_become_warnings(read, name, text, warning):
    scene = read(name, text)
    assert triangles(scene["a"]) == [TRIANGLE]
    assert [warning in given for given in scene.warnings] == [True]


def test_ply_in_the_form_of_sage(read):
    header = (
        f"ply\nformat binary_little_endian 1.0\ncomment TextureFile lost.png\n{PLY_VERTICES.format(3)}"
        f"element texcoord 2\nproperty float s\nproperty float t\n{PLY_FACES.format(2)}"
        "property list uchar int texcoord_indices\nend_header\n"
    )
    faces = struct.pack("<B3iB3i", 3, 0, 1, 2, 3, 1, 1, 0) + struct.pack("<B3iB3i", 3, 2, 1, 0, 3, 0, 0, 1)
    scene = read("sofa.ply", header.encode() + struct.pack("<13f", *np.ravel(TRIANGLE), 9, 9, 9, 9) + faces)
    assert triangles(scene["sofa"]) == [TRIANGLE, TRIANGLE[::-1]]


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize("faces", [[(0, 1, 2, 3), (2, 4, 3)], [(2, 4, 3), (0, 1, 2, 3)]])
def test_ply_with_mixed_polygons_and_other_columns(read, encoding, faces):
    header = (
        f"ply\r\nformat {encoding} 1.0\r\nelement vertex 5\r\nproperty uchar red\r\nproperty double x\r\n"
        f"property short y\r\nproperty float z\r\n{PLY_FACES.format(2)}property uchar flags\r\nend_header\r\n"
    )
    rows = [("Bdhf", (255, x, y, 1)) for x, y in [(0, 0), (2, 0), (2, 2), (0, 2), (1, 3)]]
    rows += [(f"B{len(face)}iB", (len(face), *face, 7)) for face in faces]
    if encoding == "ascii":
        body = "".join(" ".join(map(str, values)) + "\n" for _, values in rows).encode()
    else:
        body = b"".join(struct.pack((">" if "big" in encoding else "<") + codes, *values) for codes, values in rows)
    house = read("a.ply", header.encode() + body)["a"]
    assert (area(house), house.mesh.bounds.tolist()) == (5, [[0, 0, 1], [2, 3, 1]])


@pytest.mark.parametrize("content", [binary_stl(1), binary_stl(1, bytes(80)), binary_stl(1) + b"\r\n"])
def test_binary_stl(read, content):
    assert triangles(read("a.stl", content)["a"]) == [TRIANGLE]


def test_the_solids_of_a_text_stl_are_one_object(read):
    assert triangles(read("a.STL", TEXTS["a.stl"] + TEXTS["a.stl"].upper())["a"]) == [TRIANGLE, TRIANGLE]


FAULTS = [
    ("a.obj", THREE_VERTICES, "no faces"),
    ("a.obj", THREE_VERTICES + "f 1 1 2\n", "no faces"),
    ("a.obj", THREE_VERTICES + "f 1 2 4\n", "a vertex that does not exist"),
    ("a.obj", THREE_VERTICES + "f 0 1 2\n", "a vertex that does not exist"),
    ("a.obj", THREE_VERTICES + "f -4 1 2\n", "a vertex that does not exist"),
    ("a.obj", THREE_VERTICES + "f 1 2", "line 4: a face is incomplete"),
    ("a.obj", THREE_VERTICES + "f 1/1/1 2/1/1 3/", "line 4: a face is incomplete"),
    ("a.obj", THREE_VERTICES + f"f 1 2 {10**30}\n", "line 4: .* is not a vertex's number"),
    ("a.obj", TEXTS["a.obj"] + "v 1 2", "line 5: a vertex lacks a coordinate"),
    ("a.obj", TEXTS["a.obj"] + "\0" * 9, "binary data"),
    ("a.obj", "v 0,5 0 0\n", "line 1: '0,5' is not a number; write decimals with a point"),
    ("a.obj", polygon_obj([(x, 1 + x % 2, 0) for x in range(10_000)] + [(0, -9, 0)]), "corners of one concave face"),
    ("a.ply", TEXTS["a.ply"].replace("face 1", "face 20000001"), "past the limit"),
    ("a.ply", TEXTS["a.ply"].replace("vertex 3", f"vertex {10**12}"), "past the limit"),
    ("a.ply", TEXTS["a.ply"].replace("vertex 3", "vertex 50000000"), "cut short"),
    ("a.ply", TEXTS["a.ply"].replace("vertex 3", "vertex -3"), "line 3: .* not valid"),
    ("a.ply", TEXTS["a.ply"].replace("face 1", "face 0"), "no faces"),
    ("a.ply", TEXTS["a.ply"].replace("0 1 2", "0 1.5 2"), "whole number"),
    ("a.ply", TEXTS["a.ply"].replace("0 2 3", "0 two 3"), "line 12: 'two' is not a number"),
    ("a.ply", TEXTS["a.ply"] + "3 2 1 0\n", "more data than its header lists"),
    ("a.ply", TEXTS["a.stl"], "not a PLY file"),
    ("a.stl", binary_stl(2**32 - 1), "past the limit"),
    ("a.stl", binary_stl(2), "cut short"),
    ("a.stl", binary_stl(0), "lists 0 triangles, and it holds 1"),
    ("a.stl", binary_stl(0)[:84], "no faces"),
    ("a.stl", TEXTS["a.stl"] + f"solid b\n{FACET}", "cut short"),
    ("a.stl", TEXTS["a.stl"].replace("  vertex 1 0 0\n", ""), "a facet has 2 vertices"),
    *[(name, text.replace("0 2 3", "0 nan 3"), "NaN") for name, text in TEXTS.items()],
    *[(name, text.replace("0 2 3", "0 1e30 3"), "from the origin") for name, text in TEXTS.items()],
]


@pytest.mark.parametrize(("name", "content", "cause"), FAULTS, ids=[f"{name}: {cause}" for name, _, cause in FAULTS])
def test_faults_are_named(read, name, content, cause):
    with pytest.raises(FileError, match=f"{name}: .*{cause}"):
        read(name, content)
