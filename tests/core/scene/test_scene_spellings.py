"""One set of triangles, as other tools spell it. Every spelling reads back as those triangles."""

import json
import os
import struct
import subprocess
import sys

import DracoPy
import meshopt
import numpy as np
import pytest
from gltfs import UPRIGHT, UPRIGHT_Z_UP, Gltf
from hypothesis import given
from hypothesis import strategies as st
from layouts import CHAIR, facts_of, room, write_scene_folder, zipped
from scipy.spatial.transform import Rotation

from smart_sockets import ReadOptions, read_scene
from smart_sockets.core.base.errors import FileError
from smart_sockets.core.batch.discovery import find_scenes
from smart_sockets.core.scene.readers import scene_files
from support import blender_thing, chair

Z_UP = ReadOptions("z")
generators = st.integers(0, 2**32).map(np.random.default_rng)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spellings")


def random_mesh(rng):
    vertices = rng.uniform(-2, 2, (count := rng.integers(4, 12), 3)).astype("f4")
    return vertices, np.array([np.roll(np.arange(count), -first)[:3] for first in range(count)])


def assert_holds(scene, triangles, within=1e-5):
    """In any order, and from any corner."""
    found = np.concatenate([item.vertices_world()[item.mesh.faces] for item in scene.solids])
    assert len(found) == len(triangles)
    apart = np.linalg.norm(np.asarray(triangles)[:, None, :, None] - found[None, :, None], axis=-1)
    assert apart.min(axis=3).max(axis=2).min(axis=1).max() < within


def trs(rng):
    node = {"translation": rng.normal(size=3), "rotation": Rotation.random(rng=rng).as_quat()}
    node["scale"] = np.full(3, rng.choice([0.01, 1, 3]))
    matrix = np.eye(4)
    matrix[:3] = np.c_[Rotation.from_quat(node["rotation"]).as_matrix() * node["scale"], node["translation"]]
    return {name: values.tolist() for name, values in node.items()}, matrix


def moved(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def pack_with_draco(file, vertices, faces, keeps_plain):
    content = b"not read" if keeps_plain else DracoPy.encode(vertices, faces, quantization_bits=24)
    draco = {"bufferView": file.view(np.frombuffer(content, "u1")), "attributes": {"POSITION": 0}}
    file.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": draco}
    for accessor in () if keeps_plain else file.json["accessors"]:
        del accessor["bufferView"]


def pack_with_meshopt(file, vertices, faces, keeps_plain, name="EXT_meshopt_compression"):
    for view, rows, mode in zip(
        file.json["bufferViews"][-2:], (vertices, faces.ravel().astype("u2")), ("ATTRIBUTES", "TRIANGLES"), strict=True
    ):
        content = meshopt.encode_gltf_buffer(rows, mode)
        packed = file.json["bufferViews"][file.view(np.frombuffer(content, "u1"))]
        packed = packed | {"count": len(rows), "byteStride": rows[0].nbytes, "mode": mode}
        view |= {"buffer": 1, "extensions": {name: packed}}
    fallback = file.document()["buffers"][0] if keeps_plain else {"byteLength": len(file.binary)}
    return [fallback]


def saved(file, folder, more_buffers=()):
    document = file.document()
    document["buffers"] += more_buffers
    (folder / "room.gltf").write_text(json.dumps(document))
    return folder / "room.gltf"


@given(rng=generators, packing=st.sampled_from([None, "sparse", "draco", "meshopt"]), keeps_plain=st.booleans())
def test_gltf_however_it_is_packed(folder, rng, packing, keeps_plain):
    vertices, faces = random_mesh(rng)
    node, matrix = trs(rng)
    file = Gltf([{"mesh": 0, **node}])
    file.json["extensionsUsed"] = ["KHR_draco_mesh_compression", "EXT_meshopt_compression"]
    file.show(file.primitive(vertices, faces.ravel()))
    more_buffers = []
    if packing == "sparse":
        vertices[0] = 0
        indices = {"bufferView": file.view(np.arange(1, len(vertices), dtype="u1")), "componentType": 5121}
        values = {"bufferView": file.view(vertices[1:])}
        file.json["accessors"][-2]["sparse"] = {"count": len(vertices) - 1, "indices": indices, "values": values}
        del file.json["accessors"][-2]["bufferView"]
    elif packing == "draco":
        pack_with_draco(file, vertices, faces, keeps_plain)
    elif packing == "meshopt":
        name = rng.choice(["EXT_meshopt_compression", "KHR_meshopt_compression"])
        more_buffers = pack_with_meshopt(file, vertices, faces, keeps_plain, name)
    scene = read_scene(saved(file, folder, more_buffers), Z_UP)
    assert_holds(scene, moved(matrix, vertices)[faces])
    assert scene.warnings == ()


@pytest.mark.parametrize("keeps_plain", [True, False])
def test_only_data_that_needs_meshopt_asks_for_its_extra(tmp_path, keeps_plain):
    vertices, faces = random_mesh(np.random.default_rng(0))
    file = Gltf()
    file.show(file.primitive(vertices, faces.ravel()))
    path = saved(file, tmp_path, pack_with_meshopt(file, vertices, faces, keeps_plain))
    script = "import sys, smart_sockets; sys.modules['meshopt'] = None; smart_sockets.read_scene(sys.argv[1])"
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=False)
    assert (done.returncode, 'needs the "meshopt" extra' in done.stderr) == (1 - keeps_plain, not keeps_plain)


def test_damaged_draco_is_named(tmp_path):
    file = Gltf()
    pack_with_draco(file, np.array(UPRIGHT, "f4"), np.array([[0, 1, 2]]), keeps_plain=False)
    file.json["bufferViews"][-1]["byteLength"] -= 20
    with pytest.raises(FileError, match=r"primitives\[0\] has Draco data that is damaged"):
        read_scene(file.glb(tmp_path))


@given(rng=generators, weight_type=st.sampled_from(["float32", "uint16"]), has_binds=st.booleans())
def test_a_skinned_mesh_follows_its_joints_and_not_its_node(folder, rng, weight_type, has_binds):
    vertices, faces = random_mesh(rng)
    (rig, rig_matrix), (first, first_matrix), (second, second_matrix), (own, _) = (trs(rng) for _ in range(4))
    nodes = [rig | {"children": [1, 3]}, first | {"children": [2]}, second, own | {"mesh": 0, "skin": 0}]
    file = Gltf(nodes)
    binds = np.array([trs(rng)[1] if has_binds else np.eye(4) for _ in range(2)], "f4")
    file.json["skins"] = [{"joints": [1, 2]}]
    if has_binds:
        columns = binds.swapaxes(1, 2).reshape(2, 16)
        file.json["skins"][0]["inverseBindMatrices"] = file.accessor(columns, "float32", type="MAT4")
    shares = rng.integers(0, 65536, len(vertices))
    weights = np.c_[shares, 65535 - shares, 0 * shares, 0 * shares] / (65535 if weight_type == "float32" else 1)
    file.show(primitive := file.primitive(vertices, faces.ravel()))
    primitive["attributes"] |= {
        "JOINTS_0": file.accessor(np.tile([0, 1, 7, 0], (len(vertices), 1)), "uint8", type="VEC4"),
        "WEIGHTS_0": file.accessor(weights, weight_type, type="VEC4", normalized=weight_type != "float32"),
    }
    joints = rig_matrix @ first_matrix, rig_matrix @ first_matrix @ second_matrix
    by_first, by_second = (moved(joint @ bind, vertices) for joint, bind in zip(joints, binds, strict=True))
    expected = by_second + (shares / 65535)[:, None] * (by_first - by_second)
    assert_holds(read_scene(file.glb(folder), Z_UP), expected[faces], 1e-4)


@given(rng=generators, count=st.integers(1, 4))
def test_gpu_instances_share_a_mesh_under_their_node(folder, rng, count):
    node, matrix = trs(rng)
    instances = [trs(rng) for _ in range(count)]
    file = Gltf([node | {"name": "Chairs", "mesh": 0}])
    attributes = {
        name.upper(): file.accessor([one[name] for one, _ in instances], "float32", type=kind)
        for name, kind in (("translation", "VEC3"), ("rotation", "VEC4"), ("scale", "VEC3"))
    }
    file.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    scene = read_scene(file.glb(folder), Z_UP)
    assert_holds(scene, [moved(matrix @ own, np.array(UPRIGHT)) for _, own in instances], 1e-4)
    assert [(item.name, item.parent) for item in scene.solids] == [(f"Chairs.{at}", "Chairs") for at in range(count)]
    assert len({item.mesh for item in scene.solids}) == 1
    file.json["accessors"][attributes["TRANSLATION"]]["count"] = 10**9
    with pytest.raises(FileError, match="past the limit"):
        read_scene(file.glb(folder))


def test_a_hidden_node_hides_its_children_whatever_they_say(tmp_path):
    hidden, shown = ({"extensions": {"KHR_node_visibility": {"visible": flag}}} for flag in (False, True))
    nodes = [hidden | {"children": [1]}, shown | {"name": "Ghost", "mesh": 0}, shown | {"name": "Chair", "mesh": 0}]
    scene = read_scene(Gltf(nodes, roots=[0, 2]).glb(tmp_path))
    assert_holds(scene, [UPRIGHT_Z_UP])
    assert ([item.name for item in scene.objects], scene.warnings) == (
        ["Chair"],
        ("Hidden objects are left out: 'Ghost'.",),
    )


@pytest.mark.parametrize("has_draco", [False, True])
def test_blenders_own_skinned_chair_is_where_blender_shows_it(blender, tmp_path, has_draco):
    blender.ops.object.armature_add(location=(1, 2, 0), rotation=(0, 0, 0.5))
    rig = blender.context.object
    rig.scale = (0.01,) * 3
    rig.pose.bones[0].location = (20, 0, 0)
    item = blender_thing(blender, "Chair", 100 * np.array(chair()), parent=rig)
    item.vertex_groups.new(name="Bone").add(range(len(item.data.vertices)), 1.0, "REPLACE")
    item.modifiers.new("Armature", "ARMATURE").object = rig
    shown = item.evaluated_get(blender.context.evaluated_depsgraph_get())
    corners = np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])
    options = {"export_draco_mesh_compression_enable": has_draco, "export_rest_position_armature": False}
    blender.ops.export_scene.gltf(filepath=str(tmp_path / "chair.glb"), **options)
    if has_draco and b"KHR_draco" not in (tmp_path / "chair.glb").read_bytes():
        pytest.skip("this bpy cannot write Draco")
    expected = corners[[face.vertices[:] for face in item.data.polygons]]
    assert_holds(read_scene(tmp_path / "chair.glb"), expected, 1e-3)


@given(rng=generators, excess=st.sampled_from([b"", b"\n", bytes(50), bytes(92), b" " * 100, b"endsolid chair\r\n"]))
def test_binary_stl_with_bytes_after_it(folder, rng, excess):
    vertices, faces = random_mesh(rng)
    rows = [struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in vertices[faces]]
    (folder / "a.stl").write_bytes(bytes(80) + struct.pack("<I", len(rows)) + b"".join(rows) + excess)
    assert_holds(scene := read_scene(folder / "a.stl"), vertices[faces])
    assert len(scene.warnings) == bool(excess)
    (folder / "a.stl").write_bytes(bytes(80) + struct.pack("<I", len(rows) - 1) + b"".join(rows))
    with pytest.raises(FileError, match="its header lists"):
        read_scene(folder / "a.stl")


@given(
    rng=generators,
    order=st.permutations(["x", "y", "z", "nx"]),
    encoding=st.sampled_from(["ascii", "binary_little_endian", "binary_big_endian"]),
    has_excess=st.booleans(),
)
def test_ply_with_columns_in_any_order_and_more_than_its_header_lists(folder, rng, order, encoding, has_excess):
    vertices, faces = random_mesh(rng)
    table = np.c_[vertices, 9 * vertices[:, 0]][:, [("x", "y", "z", "nx").index(name) for name in order]]
    header = f"ply\nformat {encoding} 1.0\nelement vertex {len(table)}\n" + "".join(
        f"property float {name}\n" for name in order
    )
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nproperty uchar red\nend_header\n"
    if encoding == "ascii":
        rows = [*table.tolist(), *([3, *face, 9, *[1] * rng.integers(1, 9) * has_excess] for face in faces)]
        body = "".join(" ".join(map(str, row)) + " \n" for row in rows).encode()
    else:
        ends = "<" if "little" in encoding else ">"
        body = table.astype(f"{ends}f4").tobytes() + b"".join(struct.pack(f"{ends}B3iB", 3, *face, 9) for face in faces)
        body += b"made by us" * has_excess
    (folder / "a.ply").write_bytes(header.encode() + body)
    assert_holds(scene := read_scene(folder / "a.ply"), vertices[faces])
    assert len(scene.warnings) == has_excess


@given(
    rng=generators,
    corner=st.sampled_from(["{}", "{}//", "{}/1", "{}/1/1", "{}//1"]),
    is_relative=st.booleans(),
    stray=st.sampled_from(["", "f 1 2\n", "f 1// 2// # edge\n", "f 3\n", "f\n"]),
)
def test_obj_with_a_stray_face(folder, rng, corner, is_relative, stray):
    vertices, faces = random_mesh(rng)
    numbers = faces - len(vertices) if is_relative else faces + 1
    lines = ["f " + " ".join(map(corner.format, face)) + "\n" for face in numbers]
    lines.insert(rng.integers(len(lines) + 1), stray)
    (folder / "a.obj").write_text("".join("v {} {} {}\n".format(*row) for row in vertices.tolist()) + "".join(lines))
    assert_holds(scene := read_scene(folder / "a.obj", Z_UP), vertices[faces])
    assert len(scene.warnings) == bool(stray)


@pytest.mark.parametrize("name", ["layout_1", "layout_1b", "flat"])
def test_sages_results_folder(tmp_path, name, monkeypatch):
    clean = write_scene_folder(tmp_path / "clean", room(objects=[CHAIR]))
    folder = write_scene_folder(tmp_path / "results" / name, room(objects=[CHAIR]))
    (folder / "objects").rename(folder / "generation")
    layout = (folder / "layout_1.json").rename(folder / f"{name}.json")
    (folder / "layout_1_pack_log.json").write_text('{"rooms": [{"packed": 3}]}')
    (folder / "layout_1_older.json").write_text(json.dumps({"rooms": [room()]}))
    (folder / "room_a.json").write_text(json.dumps(room(objects=[CHAIR])))
    composed = [folder / f"{kind}/layouts/compose_0000_1.json" for kind in ("aug_composed", "aug_composed_posed")]
    for path in composed:
        path.parent.mkdir(parents=True)
        path.write_bytes(layout.read_bytes())
    assert find_scenes([str(tmp_path / "results")], {}) == [folder, *composed]
    assert find_scenes([f"{tmp_path}/results{os.sep}**"], {}) == [folder, *composed]
    monkeypatch.chdir(composed[0].parent)
    for form in (folder, layout, *composed, composed[0].name, zipped(folder, tmp_path / "a.zip", f"{name}/")):
        assert facts_of(read_scene(form)) == facts_of(read_scene(clean))
    assert folder / "generation" / "chair.ply" in scene_files(composed[0])


def test_a_renamed_results_folder_goes_by_which_json_has_rooms(tmp_path):
    folder = write_scene_folder(tmp_path / "mine", room(objects=[CHAIR]))
    expected = facts_of(read_scene(folder))
    (folder / "layout_1_pack_log.json").write_text("{}")
    (folder / "layout_1_metadata.json").write_text('{"id": 1}')
    assert facts_of(read_scene(folder)) == expected
