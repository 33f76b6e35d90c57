"""The motion library, motion matching, and key poses that are retrieved from it."""

import json

import numpy as np
import pytest
from clips import chair_result, walk_and_sit, write_library
from matching import ROUTES, foot_slide, misses, route, standing

import smart_sockets
from smart_sockets.core.actions.attempts import attempts
from smart_sockets.core.actions.situation import Situation
from smart_sockets.core.base import asset_cache
from smart_sockets.core.base.errors import FileError, SmartSocketsError
from smart_sockets.core.batch.freshness import Inputs
from smart_sockets.core.batch.request import ExportRequest
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.commands.cli import main
from smart_sockets.core.motion.files import read_motion, write_motion
from smart_sockets.core.motion.matching.blending import inertialised
from smart_sockets.core.motion.matching.features import mirrored, root_of, rows_of
from smart_sockets.core.motion.matching.frames import Frames
from smart_sockets.core.motion.matching.library import Library, clip_arrays, read_library
from smart_sockets.core.motion.matching.retrieval import retrieve
from smart_sockets.core.motion.matching.walkers import library_walker
from smart_sockets.core.plan.track import about_up
from support import SAMPLE_ROOM, SHARED, blender_thing, chair, scene_of, thing, write_glb

SOMA = load_skeleton()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_library(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def library(folder):
    return read_library(folder, SOMA)


def moved(poses, yaws, positions):
    matrices = np.tile(np.eye(4), (len(yaws), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = about_up(yaws), positions
    return poses.transformed(matrices)


def test_features_of_a_glide_are_what_its_speed_says():
    heading, time = 2.0, np.arange(70) / 30
    glide = moved(standing(SOMA).rows([0] * 70), np.full(70, heading), np.outer(time, about_up(heading) @ (0, 0, 1.2)))
    frames, features = rows_of(glide)
    assert features[0, 6:15] == pytest.approx([0, 0, 1.2] * 3, abs=1e-6)
    assert features[0, 15:] == pytest.approx([0, 0.4, 0, 0.8, 0, 1.2, 0, 0, 0, 1, 1, 1], abs=1e-6)
    assert features[-16, 15:21] == pytest.approx([0, 0.4, 0, 0.6, 0, 0.6], abs=1e-6)  # the clip ends
    assert frames.travel == pytest.approx(np.tile([0, 1.2, 0], (70, 1)), abs=1e-6)
    assert not frames.contacts.any()
    assert rows_of(glide.rows([0] * 40))[0].contacts.all()


def test_frames_give_their_clip_back_and_never_flip_sign():
    clip = walk_and_sit()
    frames, _ = rows_of(clip)
    for form in (frames, Frames.from_vectors(frames.vectors())):
        assert form.poses(SOMA, root_of(clip)).positions == pytest.approx(clip.positions, abs=1e-5)
    assert (frames.quaternions[1:] * frames.quaternions[:-1]).sum(axis=-1).min() > 0.9


@pytest.mark.parametrize("name", ["soma", "g1", "smplx"])
def test_a_mirror_image_swaps_the_sides(name):
    skeleton, random = load_skeleton(name), np.random.default_rng(0)
    rest = standing(skeleton)
    poses = Poses(skeleton, rest.root_positions + 0.3, rest.local_rotations @ about_up(random.normal(0, 0.3, (1, 1))))
    for left, right in (("left_hand", "right_hand"), ("left_foot", "right_foot")):
        wanted = poses.positions[0, skeleton.limbs[left].end] * (-1, 1, 1)
        assert mirrored(poses).positions[0, skeleton.limbs[right].end] == pytest.approx(wanted, abs=0.01)


def test_the_tree_finds_what_a_scan_finds(library):
    rows = library.features[library.entries]
    for query in rows[::17] + np.random.default_rng(0).normal(size=rows[::17].shape) * library.scales:
        best = np.linalg.norm((rows - query) / library.scales, axis=1).argmin()
        assert library.nearest(query)[:27] == pytest.approx(rows[best])
    assert library.positions[library.entries, 0, 1].min() > 0.9  # never into the sitting


def test_a_jump_keeps_its_speed_and_dies_away():
    frames = np.arange(60.0)
    values = np.where(frames < 20, 0.01 * frames, 1 - 0.02 * frames)[:, None]
    smooth = inertialised(values[0], values, frames == 20)[:, 0]
    assert smooth[:21] == pytest.approx(0.01 * frames[:21])
    assert np.abs(np.diff(smooth, 2)).max() < 0.15 * np.abs(np.diff(values[:, 0], 2)).max()
    assert smooth[-1] == pytest.approx(values[-1, 0], abs=1e-4)


def require_a_walk(poses, start, spots, fronts):
    assert poses.positions[0] == pytest.approx(start.positions[0], abs=1e-3)
    assert (misses(poses, spots).max() < 0.15, misses(poses, spots)[-1] < 0.005) == (True, True)
    assert poses.global_rotations[-1, 0, :, 2] == pytest.approx(fronts[-1], abs=0.02)
    steps = np.linalg.norm(np.diff(poses.positions, axis=0), axis=2)
    assert (steps.max() < 0.2, steps[-1].max() < 0.025, foot_slide(poses) < 0.02) == (True, True, True)


@pytest.mark.parametrize("name", ROUTES)
def test_it_follows_a_route_from_anywhere(library, name):
    turn, origin, (spots, fronts) = about_up(2.5), np.array([4.0, 0.3, -2.0]), ROUTES[name]
    start, spots, fronts = moved(standing(SOMA), [2.5], origin), spots @ turn.T + origin, fronts @ turn.T
    poses = library_walker(library)(start, spots, fronts)
    back = -origin
    require_a_walk(moved(poses, [0.0], back), moved(start, [0.0], back), spots + back, fronts)


@pytest.mark.parametrize("count", [1, 2, 3, 9, 12])
def test_a_walk_may_be_very_short(library, count):
    poses = library_walker(library)(standing(SOMA), np.zeros((count, 3)), np.tile([0.0, 0.0, 1.0], (count, 1)))
    assert len(poses) == count
    assert np.abs(poses.positions - standing(SOMA).positions).max() < 0.1


def test_feet_step_round_when_the_library_has_no_turn():
    straight = Library.of(SOMA, {"walk": clip_arrays(walk_and_sit().rows(slice(0, 60)))})
    spots, fronts = route(np.pi, 0.0, 2.0)
    poses = library_walker(straight)(standing(SOMA), spots, fronts)
    require_a_walk(poses, standing(SOMA), spots, fronts)
    toes = poses.global_rotations[:, SOMA.limbs["left_foot"].end, :, 2]
    assert (toes * fronts).sum(axis=1).min() > 0.3


@pytest.mark.skipif(not (SHARED / "motions").is_dir(), reason="needs the recorded clips")
def test_recorded_clips_follow_a_curved_route():
    walker = library_walker(read_library(SHARED / "motions", SOMA))
    for spots, fronts in ROUTES.values():
        require_a_walk(walker(standing(SOMA), spots, fronts), standing(SOMA), spots, fronts)


def test_clips_that_do_not_serve_are_left_out_with_a_warning(tmp_path):
    with pytest.raises(FileError, match="holds no clip for soma"):
        read_library(tmp_path, SOMA)
    with pytest.raises(FileError, match="no such folder"):
        read_library(tmp_path / "missing", SOMA)
    (tmp_path / "broken.bvh").write_text("HIERARCHY")
    write_motion(tmp_path / "robot.npz", standing(load_skeleton("g1")).rows([0] * 40))
    write_motion(tmp_path / "short.npz", walk_and_sit().rows(slice(0, 9)))
    write_motion(tmp_path / "still.npz", walk_and_sit().rows([0] * 40))
    library = read_library(tmp_path, SOMA)
    assert [warning.split()[0] for warning in library.warnings] == ["broken.bvh", "robot.npz", "short.npz"]
    with pytest.raises(SmartSocketsError, match="someone walking"):
        library_walker(library)(standing(SOMA), *route(0.0))


def test_caches_follow_the_files(tmp_path):
    with asset_cache.kept_in(tmp_path / "cache"):
        fresh = read_library(write_library(tmp_path / "a"), SOMA)
        kept = read_library(write_library(tmp_path / "b"), SOMA)
        assert np.array_equal(fresh.features, kept.features)
        write_motion(tmp_path / "b" / "takes" / "sit.npz", walk_and_sit().rows(slice(0, 50)))
        assert len(read_library(tmp_path / "b", SOMA)) == 100


def test_a_retrieved_frame_becomes_the_reference_pose():
    result = chair_result()
    fit = next(attempts(Situation(result.scene, result.accepted[0].slot, result.settings))).fit
    usual = {p.name: p.preferred if p.start is None else p.start for p in fit.problem.parameters}
    values = usual | {"stance_width": usual["stance_width"] + 0.12, "slump": usual["slump"] + 0.2}
    goals = fit.problem.goals({name: np.array([values.get(name, 0.0)]) for name in fit.problem.names})
    sitter = solve(fit.problem.rig, goals).poses().rows([0] * 40)
    walker = clip_arrays(standing(SOMA).rows([0] * 40))
    found = retrieve(Library.of(SOMA, {"walk": walker, "sit": clip_arrays(sitter)}), fit)
    assert found.origin.clip == "sit"
    liked = {p.name: p.preferred for p in fit.with_reference(found.reference).problem.parameters}
    assert liked["stance_width"] == pytest.approx(values["stance_width"], abs=0.005)
    assert liked["slump"] == pytest.approx(values["slump"], abs=0.02)
    assert liked["hips_up"] == pytest.approx(usual["hips_up"])
    assert retrieve(Library.of(SOMA, {"walk": walker}), fit) is None


def test_an_export_names_its_frame_and_previews_with_the_library(folder, tmp_path, capsys):
    write_glb(scene_of(thing("Chair", chair())), scene := tmp_path / "chair.glb")
    shared = ["--library", str(folder)]
    assert main(["export", str(scene), "--out", str(tmp_path / "out"), "--jobs", "0", "--no-cache", *shared]) == 0
    (file,) = tmp_path.rglob("primitive_constraints.json")
    retrieved = json.loads(file.read_text())["retrieved_start"]
    assert retrieved["clip"] == "takes/sit.npz"
    assert walk_and_sit().root_positions[retrieved["frame"], 1] < 0.65
    assert "retrieved_start" not in chair_result().accepted[0].binding.findings
    for name, flags in (("matched", shared), ("plain", [])):
        assert main(["preview", str(file.parent), "--out", str(tmp_path / f"{name}.npz"), *flags]) == 0
    matched, plain = (read_motion(tmp_path / f"{name}.npz").poses.positions for name in ("matched", "plain"))
    assert matched[-1] == pytest.approx(plain[-1], abs=1e-3)
    assert np.abs(matched - plain).max() > 0.03


def test_a_changed_library_makes_an_export_stale(tmp_path):
    request = ExportRequest("out", {"library": str(write_library(tmp_path))})
    before = Inputs.of([], request, SAMPLE_ROOM).stamp()
    write_motion(tmp_path / "more.npz", walk_and_sit().rows(slice(0, 40)))
    assert Inputs.of([], request, SAMPLE_ROOM).stamp() != before


def test_blender_solves_and_previews_with_the_library(blender, folder):
    from smart_sockets.addon.motion import played
    from smart_sockets.addon.session import get_session

    stored = blender.context.scene.smart_sockets
    stored.library = str(folder)
    blender_thing(blender, "Chair", chair()).select_set(True)
    blender.ops.smart_sockets.find()
    assert blender.ops.smart_sockets.preview() == {"FINISHED"}
    assert played.find(blender.context.scene) is not None
    assert get_session().live.shown.binding.findings["retrieved_start"]["clip"] == "takes/sit.npz"
    assert smart_sockets.scene_from_blender().settings.library == str(folder)
    stored.motion_model = str(folder)
    with pytest.raises(RuntimeError, match=r"has no model\.json"):
        blender.ops.smart_sockets.preview()
