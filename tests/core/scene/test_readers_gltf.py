import copy
import json

import numpy as np
import pytest
from gltfs import UPRIGHT, UPRIGHT_Z_UP, Gltf

from smart_sockets.core.base.errors import FileError
from smart_sockets.core.scene.readers import ReadOptions, read_scene


def triangles(item):
    return item.mesh.vertices[item.mesh.faces]


def test_vertices_and_matrices_are_turned_as_blender_turns_them(tmp_path):
    quarter_turn_about_up = [0, 0.5**0.5, 0, 0.5**0.5]
    nodes = [
        {"name": "Chair", "mesh": 0, "rotation": quarter_turn_about_up, "scale": [-1, 2, 3]},
        {"name": "Group", "children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 20, 30, 1]},
    ]
    scene = read_scene(Gltf(nodes, roots=[1]).glb(tmp_path))
    assert (scene.name, scene["Chair"].parent, scene["Group"].mesh) == ("room.glb", "Group", None)
    np.testing.assert_allclose(triangles(scene["Chair"]), [UPRIGHT_Z_UP])
    expected = [[0, -3, 0, 10], [-1, 0, 0, -30], [0, 0, 2, 20], [0, 0, 0, 1]]
    np.testing.assert_allclose(scene["Chair"].object_to_world, expected, atol=1e-12)


def test_options_set_the_up_axis_and_scale_the_matrix_once(tmp_path):
    nodes = [{"children": [1], "translation": [0, 0, 100]}, {"name": "Chair", "mesh": 0}]
    chair = read_scene(Gltf(nodes).glb(tmp_path), ReadOptions("z", 0.01))["Chair"]
    np.testing.assert_allclose(triangles(chair), [UPRIGHT])
    np.testing.assert_allclose(chair.vertices_world(), [[0, 0, 1], [0.01, 0, 1], [0, 0.02, 1.03]])


def test_names_are_kept_and_instances_share_a_mesh(tmp_path):
    wanted = [None, "Shape", "椅子/a", "Seat", "Seat", "Seat.001", "Seat.001", "\ud800"]
    nodes = [{"mesh": 0, "name": name} for name in wanted] + [{}]
    scene = read_scene(Gltf(nodes, roots=range(9)).gltf(tmp_path))
    names = ["Shape.001", "Shape", "椅子/a", "Seat", "Seat.002", "Seat.001", "Seat.003", "?", "Node_8"]
    assert [item.name for item in scene.objects] == names
    assert len({id(item.mesh) for item in scene.solids}) == 1


def test_only_the_default_scene_is_read(tmp_path):
    file = Gltf([{"name": "A", "mesh": 0}, {"name": "B", "mesh": 0}])
    file.json |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}]}
    assert [item.name for item in read_scene(file.glb(tmp_path)).objects] == ["B"]
    del file.json["scene"], file.json["scenes"]
    assert [item.name for item in read_scene(file.glb(tmp_path)).objects] == ["A", "B"]


def test_a_child_listed_as_a_root_is_read_once(tmp_path):
    scene = read_scene(Gltf([{"name": "A", "mesh": 0}, {"name": "B", "children": [0]}], [0, 1]).glb(tmp_path))
    assert [(item.name, item.parent) for item in scene.objects] == [("A", "B"), ("B", None)]


def test_primitives_merge_and_lines_are_ignored(tmp_path):
    file = Gltf()
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [9, 9, 9]]
    strip, fan = file.primitive(square, [0, 1, 3, 2], mode=5), file.primitive(square, [0, 1, 2, 3], mode=6)
    file.show(strip, fan, file.primitive(square, mode=3), file.primitive(square, mode=0), file.primitive(UPRIGHT))
    (chair,) = read_scene(file.glb(tmp_path), ReadOptions("z")).objects
    expected = [[square[i] for i in face] for face in [(0, 1, 3), (1, 2, 3), (0, 1, 2), (0, 2, 3)]] + [UPRIGHT]
    assert sorted(map(sorted, triangles(chair).tolist())) == sorted(map(sorted, expected))


def test_sparse_values_replace_the_base(tmp_path):
    file = Gltf()
    file.json["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": file.view(np.array([2], "uint8")), "componentType": 5121},
        "values": {"bufferView": file.view(np.array([0, 7, 0], "float32"))},
    }
    assert triangles(read_scene(file.glb(tmp_path))["Chair"]).tolist() == [[[0, 0, 0], [1, 0, 0], [0, 0, 7]]]


@pytest.mark.parametrize(("normalized", "low", "high"), [(True, -1, 1), (False, -32768, 32767)])
def test_quantised_and_padded_positions(tmp_path, normalized, low, high):
    file = Gltf()
    padded = [[0, 0, 0, 5], [32767, 0, 0, 5], [0, -32768, 0, 5]]
    file.show({"attributes": {"POSITION": file.accessor(padded, "int16", normalized=normalized)}})
    file.json["bufferViews"][-1]["byteStride"] = 8
    assert triangles(read_scene(file.glb(tmp_path))["Chair"]).tolist() == [[[0, 0, 0], [high, 0, 0], [0, 0, low]]]


@pytest.mark.parametrize("deformation", [{"skin": 0}, {"weights": [0.5]}])
def test_a_deformed_mesh_is_reported(tmp_path, deformation):
    (warning,) = read_scene(Gltf([{"name": "Chair", "mesh": 0, **deformation}]).glb(tmp_path)).warnings
    assert "'Chair' is read in its rest shape" in warning


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("uri", ["data/my%20chair.bin", "./data/my chair.bin", "data\\my chair.bin"])
def test_a_buffer_file_is_found_and_textures_are_not_needed(tmp_path, uri, encoding):
    file = Gltf()
    file.json |= {"images": [{"uri": "lost.ktx2"}], "extensionsRequired": ["KHR_texture_basisu"]}
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "my chair.bin").write_bytes(file.binary)
    assert triangles(read_scene(file.gltf(tmp_path, uri, encoding))["Chair"]).tolist() == [UPRIGHT_Z_UP]


def test_a_missing_or_short_buffer_is_named(tmp_path):
    file = Gltf()
    with pytest.raises(FileError, match=r"room\.gltf: the buffer 'chair\.bin': no such file"):
        read_scene(file.gltf(tmp_path, "chair.bin"))
    (tmp_path / "chair.bin").write_bytes(file.binary[:-1])
    with pytest.raises(FileError, match=r"room\.gltf: the buffer 'chair\.bin' is cut short"):
        read_scene(file.gltf(tmp_path, "chair.bin"))


@pytest.mark.parametrize(
    "uri", ["../out.bin", "%2e%2e/out.bin", "..\\out.bin", "{}", "file://{}", "C:/out.bin", "http:out.bin", "link.bin"]
)
def test_a_buffer_outside_the_folder_is_refused(tmp_path, uri):
    file, folder = Gltf(), tmp_path / "scene"
    folder.mkdir()
    (tmp_path / "out.bin").write_bytes(file.binary)
    if uri == "link.bin":
        (folder / uri).symlink_to(tmp_path / "out.bin")
    with pytest.raises(FileError, match="outside the scene's folder"):
        read_scene(file.gltf(folder, uri.format(tmp_path / "out.bin")))


def replace_at(document, place, value):
    for key in place[:-1]:
        document = document[key]
    document[place[-1]] = value


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["asset", "version"], "1.0", "version '1.0' is not supported"),
        (["nodes", 0, "children"], [0], "in a circle"),
        (["nodes"], [{"children": [1]}, {"children": [2]}, {"children": [1]}], "in a circle"),
        (["nodes"], [{"children": [i + 1]} for i in range(101)] + [{"mesh": 0}], "limit of 100 levels"),
        (["nodes"], [{}] * 100_001, "100,001 nodes are past the limit"),
        (["nodes", 0, "mesh"], 3, r"meshes\[3\] is referred to"),
        (["nodes", 0, "mesh"], -1, r"nodes\[0\]\.mesh is not a whole number"),
        (["nodes", 0, "scale"], [1, float("nan"), 1], r"nodes\[0\]\.scale is NaN"),
        (["nodes", 0, "matrix"], [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "column by column"),
        (["accessors", 1, "count"], 3 * 10**9, "1,000,000,000 triangles are past the limit"),
        (["accessors", 0, "count"], 10**9, "past the limit"),
        (["accessors", 0, "count"], 4, r"accessors\[0\] does not fit"),
        (["accessors", 0, "count"], 2, "a vertex that does not exist"),
        (["accessors", 0, "bufferView"], None, "bufferView is missing"),
        (["meshes", 0, "primitives", 0, "mode"], 1, "no faces"),
    ],
)
def test_faults_are_named(tmp_path, place, value, cause):
    file = Gltf()
    replace_at(file.json, place, value)
    with pytest.raises(FileError, match=rf"room\.glb: .*{cause}"):
        read_scene(file.glb(tmp_path))


def test_instances_count_towards_the_triangle_limit(tmp_path):
    file = Gltf([{"mesh": 0}] * 21, roots=range(21))
    file.json["accessors"][1]["count"] = 3_000_000
    with pytest.raises(FileError, match="21,000,000 triangles"):
        read_scene(file.glb(tmp_path))


def test_a_nan_vertex_is_refused(tmp_path):
    file = Gltf()
    file.show(file.primitive([[0, 0, 0], [1, 0, 0], [0, np.nan, 0]]))
    with pytest.raises(FileError, match=r"meshes\[0\]: a vertex is NaN"):
        read_scene(file.glb(tmp_path))


def places_in(value, place=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*place, key)
        yield from places_in(child, (*place, key))


@pytest.mark.filterwarnings("error")
def test_any_wrong_value_gives_a_scene_or_a_one_line_error(tmp_path):
    nodes = [{"children": [1], "rotation": [0, 1, 0, 0], "weights": [0]}, {"name": "A", "mesh": 0, "scale": [1, 1, 1]}]
    file, path = Gltf(nodes), tmp_path / "room.gltf"
    file.json["bufferViews"][0]["byteStride"] = 12
    indices = {"bufferView": 1, "componentType": 5123}
    file.json["accessors"][0]["sparse"] = {"count": 1, "indices": indices, "values": {"bufferView": 0}}
    messages = []
    for place in places_in(file.document()):
        for value in (None, True, -1, 0, 1, 5126, 0.5, 2**52, 10**400, 1e38, np.nan, "a\n\0", [], [[]], {}):
            document = copy.deepcopy(file.document())
            replace_at(document, place, value)
            path.write_text(json.dumps(document))
            try:
                assert np.isfinite(read_scene(path).solid_bounds_world).all()
            except FileError as error:
                messages.append(str(error))
    assert messages
    assert all(message.startswith(f"{path}: ") and message.isprintable() for message in messages)
