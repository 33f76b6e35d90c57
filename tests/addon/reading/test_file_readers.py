"""The command line on the files that only Blender opens."""

import subprocess
import sys

import numpy as np
import pytest

import smart_sockets
from support import SHARED, blender_thing, chair, load, needs_shared, scene_of, write_glb

KAYKIT = SHARED / "formats" / "kaykit"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:io_scene_fbx")


def export(folder, *arguments, prelude=""):
    """A prelude reaches no worker, so it needs `--jobs 0`."""
    start = ["-c", f"{prelude}; import runpy; runpy.run_module('smart_sockets', run_name='__main__')"]
    command = [sys.executable, *(start if prelude else ["-m", "smart_sockets"]), "export", *arguments, "--out", "out"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=300)


def clips(folder, stem):
    return [load(path) for path in sorted((folder / "out" / stem).glob("*/primitive_constraints.json"))]


def targets(clip):
    return np.array([target["xyz"] for target in clip["keyframe_targets"].values()])


def save(bpy, path, **options):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, **options)


def start_afresh(bpy):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir() if path.is_file()}


def usda(metres_per_unit):
    mesh = scene_of(Chair=chair())["Chair"].mesh
    points = (mesh.vertices[:, (0, 2, 1)] * (1, 1, -1) / metres_per_unit).tolist()
    return f"""#usda 1.0
(
    metersPerUnit = {metres_per_unit}
    upAxis = "Y"
)
def Mesh "Chair"
{{
    int[] faceVertexCounts = {[3] * len(mesh.faces)}
    int[] faceVertexIndices = {mesh.faces.ravel().tolist()}
    point3f[] points = {list(map(tuple, points))}
    uniform token subdivisionScheme = "none"
}}
"""


def test_every_format_gives_the_clean_chairs_pose_and_is_left_untouched(blender, tmp_path):
    write_glb(scene_of(Chair=chair()), tmp_path / "clean.glb")
    (tmp_path / "y_up.usda").write_text(usda(metres_per_unit=1))
    if blender.app.version >= (4, 5):  # 4.2 ignores a stage's units, which ends in the warning about scale
        (tmp_path / "centimetres.usda").write_text(usda(metres_per_unit=0.01))
    item = blender_thing(blender, "Chair", chair())
    save(blender, tmp_path / "plain 椅子.blend")
    blender.ops.export_scene.fbx(filepath=str(tmp_path / "binary.fbx"))
    for name in ("crate.usdc", "text.usda", "either.usd", "packed.usdz"):
        blender.ops.wm.usd_export(filepath=str(tmp_path / name))
    blender.context.scene.unit_settings.scale_length, item.scale = 0.01, (100,) * 3
    save(blender, tmp_path / "scaled.blend", compress=True)
    blender.ops.export_scene.fbx(filepath=str(tmp_path / "scaled_export.FBX"), check_existing=False)

    start_afresh(blender)
    for name, x in (("Chosen", 0), ("Other", 3)):
        blender_thing(blender, name, chair(), location=(x, 0, 0))
    blender.ops.smart_sockets.add(object_name="Chosen", location=(0.02, 0, 0.45))
    settings = blender.context.scene.smart_sockets
    settings.seed, settings.prompts.sit = 7, "Someone flops down."
    save(blender, tmp_path / "a_stored.blend")

    before = contents(tmp_path)
    run = export(tmp_path, *sorted(before))
    assert (run.returncode, run.stderr) == (0, "")
    assert contents(tmp_path) == before
    (clean,), (stored,) = clips(tmp_path, "clean"), clips(tmp_path, "a_stored")
    for stem in {name.rpartition(".")[0] for name in before} - {"a_stored"}:
        (clip,) = clips(tmp_path, stem)
        assert np.abs(targets(clip) - targets(clean)).max() < 0.005, stem
        assert clip["settings"] == clean["settings"], stem
    assert (stored["primitive_id"], stored["slot"]["source"]) == ("sit:Chosen:slot0", "artist")
    assert stored["object_sockets"]["seat_center"]["xyz"][0] == pytest.approx(0.02)
    assert (stored["settings"]["seed"], stored["stages"][-1]["prompt"]) == (7, "Someone flops down.")


@needs_shared
def test_real_fbx_files_get_seats_that_fit_their_gltf_sibling(blender, tmp_path):
    couch = smart_sockets.read_scene(KAYKIT / "couch_pillows.gltf")
    size = np.ptp(couch.solid_bounds_world.reshape(-1, 3), axis=0)
    run = export(tmp_path, KAYKIT / "couch.fbx", KAYKIT / "chair_A.fbx", "--scale", "0.8")
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    seats = np.array([clip["object_sockets"]["seat_center"]["xyz"] for clip in clips(tmp_path, "couch")])
    assert len(seats) >= 2 and size[0] * 0.8 / 4 < np.ptp(seats[:, 0]) < size[0] * 0.8
    assert len(clips(tmp_path, "chair_A")) == 1


def test_each_broken_file_gets_one_error_and_the_rest_finish(blender, tmp_path):
    blender_thing(blender, "Chair", chair())
    save(blender, tmp_path / "good.blend", compress=False)
    save(blender, tmp_path / "zipped.blend", compress=True)
    blender.ops.export_scene.fbx(filepath=str(tmp_path / "whole.fbx"))
    blender.ops.wm.usd_export(filepath=str(tmp_path / "whole.usd"))
    broken = {"cut_short.usda": usda(1).encode()[:300], "ascii.fbx": b"; FBX 7.4.0 project file\n" * 9}
    for name in ("good.blend", "zipped.blend", "whole.fbx", "whole.usd"):
        whole = (tmp_path / name).read_bytes()
        garbage = np.random.default_rng(0).bytes(5000)
        kinds = {"empty": b"", "garbage": garbage, "head": whole[:40], "half": whole[: len(whole) // 2]}
        broken |= {f"{kind}_{name}": content for kind, content in kinds.items()}
    for name, content in broken.items():
        (tmp_path / name).write_bytes(content)
    run = export(tmp_path, "zipped.blend", *broken, "good.blend")
    assert run.returncode == 1
    assert [line.split(": ")[:2] for line in run.stderr.splitlines()] == [["error", name] for name in broken]
    assert not any(word in run.stderr for word in ("bug", "Traceback", "no faces")), run.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir() if path.is_dir()) == ["good", "zipped"]


def test_scripts_are_never_run_and_what_is_missing_is_named(blender, tmp_path):
    kit = blender.data.collections.new("Kit")
    blender_thing(blender, "Lamp", chair(), kit)
    blender.data.libraries.write(str(tmp_path / "gone.blend"), {kit})
    start_afresh(blender)
    with blender.data.libraries.load(str(tmp_path / "gone.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    blender.context.scene.collection.children.link(wanted.collections[0])
    save(blender, tmp_path / "only_links.blend")
    item = blender_thing(blender, "Chair", chair())
    save(blender, tmp_path / "links.blend")
    (tmp_path / "gone.blend").unlink()

    blender.data.libraries.remove(blender.data.libraries[0])
    text = blender.data.texts.new("startup.py")
    text.write("open('text_ran', 'w').close()")
    text.use_module = True
    item.driver_add("location", 0).driver.expression = "open('driver_ran', 'w').close() or 0"
    save(blender, tmp_path / "scripted.blend")
    start_afresh(blender)  # bpy hangs on exit while a Python driver is loaded

    trusting = "import bpy; bpy.context.preferences.filepaths.use_scripts_auto_execute = True"
    run = export(tmp_path, "links.blend", "only_links.blend", "scripted.blend", "--jobs", "0", prelude=trusting)
    assert run.returncode == 1 and not list(tmp_path.glob("*_ran"))
    assert len(clips(tmp_path, "scripted")) == len(clips(tmp_path, "links")) == 1
    warning, error, scripted = run.stderr.splitlines()
    assert scripted.startswith("warning: scripted.blend: ") and "not run" in scripted
    assert warning.startswith("warning: links.blend: ") and "gone.blend is missing" in warning
    assert error.startswith("error: only_links.blend: ") and "gone.blend is missing" in error


def test_a_change_in_a_librarys_library_exports_the_scene_again(blender, tmp_path):
    def write_kit(height):
        start_afresh(blender)
        kit = blender.data.collections.new("Kit")
        blender_thing(blender, "Chair", chair(height=height), kit)
        blender.data.libraries.write(str(tmp_path / "kits" / "deep" / "chair.blend"), {kit})

    def write_linking(library, name, path):
        start_afresh(blender)
        with blender.data.libraries.load(str(tmp_path / library), link=True) as (_, wanted):
            wanted.collections = [name]
        blender.context.scene.collection.children.link(outer := blender.data.collections.new("Corner"))
        outer.children.link(wanted.collections[0])
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / path))
        blender.ops.file.make_paths_relative()
        blender.ops.wm.save_mainfile()

    def seat_height():
        assert export(tmp_path, "room.blend").returncode == 0
        return clips(tmp_path, "room")[0]["object_sockets"]["seat_surface"]["height"]

    (tmp_path / "kits" / "deep").mkdir(parents=True)
    write_kit(0.45)
    write_linking("kits/deep/chair.blend", "Kit", "kits/corner.blend")
    write_linking("kits/corner.blend", "Corner", "room.blend")
    assert seat_height() == pytest.approx(0.45, abs=0.005)
    linked = load(tmp_path / "out" / "room" / "report.json")["inputs"]["linked"]
    assert linked.keys() == {"kits/corner.blend", "kits/deep/chair.blend"}
    write_kit(0.5)
    assert seat_height() == pytest.approx(0.5, abs=0.005)


def test_without_bpy_the_error_names_the_extra(tmp_path):
    write_glb(scene_of(Chair=chair()), tmp_path / "clean.glb")
    names = ["a.blend", "b.fbx", "c.usd"]
    for name in names:
        (tmp_path / name).write_bytes(b"content")
    run = export(tmp_path, *names, "clean.glb", "--jobs", "0", prelude="import sys; sys.modules['bpy'] = None")
    assert run.returncode == 1 and len(clips(tmp_path, "clean")) == 1
    for name, line in zip(names, run.stderr.splitlines(), strict=True):
        assert line.startswith(f"error: {name}: ") and "[bpy]" in line
