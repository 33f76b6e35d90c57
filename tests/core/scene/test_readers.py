"""What holds for every format."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh

from smart_sockets.core.base.errors import FileError, SmartSocketsError
from smart_sockets.core.scene.model import Mesh, Scene, SceneObject
from smart_sockets.core.scene.readers import READERS, ReadOptions, read_scene
from support import SHARED, needs_shared

FORMATS = SHARED / "formats"
BOX = trimesh.creation.box((1, 2, 3))
EXPORTS = {
    "box.glb": lambda: BOX.export(file_type="glb"),
    "box.gltf": lambda: trimesh.exchange.gltf.export_gltf(BOX.scene(), embed_buffers=True)["model.gltf"],
    "box.obj": lambda: BOX.export(file_type="obj").encode(),
    "binary.ply": lambda: BOX.export(file_type="ply"),
    "text.ply": lambda: BOX.export(file_type="ply", encoding="ascii"),
    "binary.stl": lambda: BOX.export(file_type="stl"),
    "text.stl": lambda: BOX.export(file_type="stl_ascii").encode(),
}


def scene_or_none(path, content):
    path.write_bytes(content)
    try:
        return read_scene(path, ReadOptions("z"))
    except FileError as error:
        assert str(error).startswith(f"{path}: ")
        assert str(error).isprintable()
        return None


def is_the_box(scene):
    (item,) = scene.solids
    return np.array_equal(item.vertices_world()[item.mesh.faces], BOX.triangles)


@needs_shared
def test_real_files_measure_as_they_do_in_blender():
    entries = [
        item for item in json.loads((FORMATS / "index.json").read_text()) if Path(item["file"]).suffix in READERS
    ]
    assert entries
    for entry in entries:
        scene = read_scene(FORMATS / entry["file"])
        points = np.concatenate([item.vertices_world() for item in scene.solids])
        assert (len(scene.solids), scene.warnings) == (entry["mesh_objects"], ()), entry["file"]
        # Blender keeps faces with no area, which a Mesh drops.
        areas = trimesh.load_mesh(FORMATS / entry["file"], process=False, skip_materials=True).area_faces
        assert scene.triangle_count == entry["triangles"] - (areas == 0).sum(), entry["file"]
        np.testing.assert_allclose(points.min(axis=0), entry["blender_min"], atol=6e-4, err_msg=entry["file"])
        np.testing.assert_allclose(np.ptp(points, axis=0), entry["blender_size"], atol=6e-4, err_msg=entry["file"])


@pytest.mark.parametrize("name", EXPORTS)
def test_what_trimesh_writes_is_read_back(tmp_path, name):
    assert is_the_box(scene_or_none(tmp_path / name, EXPORTS[name]()))


@pytest.mark.parametrize("name", EXPORTS)
def test_a_cut_file_is_never_silently_smaller(tmp_path, name):
    content = EXPORTS[name]()
    for length in range(len(content)):
        scene = scene_or_none(tmp_path / name, content[:length])
        if scene is not None and not is_the_box(scene):
            # OBJ has no counts and no end mark, so a cut between two faces leaves no trace.
            assert name == "box.obj"
            assert scene.warnings or content[:length].endswith(b"\n")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", EXPORTS)
def test_damage_gives_a_scene_or_our_own_error(tmp_path, name):
    random, content = np.random.default_rng(1), EXPORTS[name]()
    splices = [b"", b"-", b"9" * 12, b"e300", b"nan", b"\n", b" ", b"\xff\xff\xff\x7f", b"\0"]
    refused = 0
    for _ in range(300):
        damaged = bytearray(content)
        for start in random.integers(len(content), size=random.integers(1, 4)):
            splice = splices[random.integers(len(splices))] if random.random() < 0.6 else random.bytes(2)
            damaged[start : start + random.choice([len(splice), 0, 5])] = splice
        scene = scene_or_none(tmp_path / name, damaged)
        refused += scene is None
        assert scene is None or np.isfinite(scene.solid_bounds_world).all()
    assert refused


@pytest.mark.parametrize("suffix", READERS)
def test_a_file_without_content_is_refused(tmp_path, suffix):
    path = tmp_path / f"room{suffix}"
    with pytest.raises(FileError, match="no such file"):
        read_scene(path)
    for content, cause in [("", "is empty"), ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer")]:
        path.write_text(content)
        with pytest.raises(FileError, match=cause):
            read_scene(path)


def test_a_format_joins_through_the_table(tmp_path):
    def read_box(path, options):
        return Scene(path.name, (SceneObject("Box", Mesh(BOX.vertices, BOX.faces), options.units_to_metres),))

    path = tmp_path / "room.BOX"
    path.touch()
    with pytest.raises(FileError, match=r"supported: \.glb, \.gltf, \.json, \.mjcf, \.obj, .*, \.zip"):
        read_scene(path)
    scene = read_scene(path, ReadOptions(scale=2), {**READERS, ".box": read_box})
    assert scene["Box"].bounds_world[1].tolist() == [1, 2, 3]


@pytest.mark.parametrize("options", [{"up_axis": "w"}, {"scale": 0}, {"scale": -1}, {"scale": float("nan")}])
def test_wrong_options_are_refused(options):
    with pytest.raises(SmartSocketsError, match=r"up axis|scale"):
        ReadOptions(**options)


def test_importing_the_readers_does_not_import_trimesh():
    code = "import sys, smart_sockets.core.scene.readers; print('trimesh' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
