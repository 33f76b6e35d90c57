"""Files of format 1, as users have them on disk, must open in every later release. Never make the fixtures again."""

import shutil

import numpy as np
import pytest

import smart_sockets
from smart_sockets import Overrides, Settings
from smart_sockets.addon.reading.batch_reports import report_for
from smart_sockets.core.batch.freshness import is_complete
from smart_sockets.core.batch.summary import Summary
from smart_sockets.core.export.inspection import read_report
from smart_sockets.core.settings_file import limits_in_full, read_settings, with_changes
from support import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "format1"


@pytest.fixture
def output(tmp_path):
    shutil.unpack_archive(FIXTURES / "output.zip", tmp_path)
    return tmp_path / "output"


@pytest.fixture
def clip(output):
    return output / "chair" / "sit_Chair_slot0"


@pytest.fixture
def room(blender):
    blender.ops.wm.open_mainfile(filepath=str(FIXTURES / "room.blend"), load_ui=False)
    return smart_sockets.scene_from_blender()


def assert_chosen(settings):
    assert (settings.skeleton, settings.seed, settings.keyframe, settings.start) == ("soma", 7, "limbs", (1.5, -2))
    assert (settings.search.population, settings.sit.stance_width, settings.sit.mid_key) == (48, 0.33, True)
    assert (settings.handling.heaviest, settings.timing.walk_speed, settings.physics.hold_time) == (20, 0.8, 1.5)
    assert (settings.prompts.sit, settings.generation.samples) == ("Une personne s'assoit là.", 2)
    assert limits_in_full(settings.limits)["heading"] == 0.5


def test_the_settings_file():
    assert_chosen(with_changes(Settings(), read_settings(FIXTURES / "settings.json")))


def test_the_blend_keeps_its_settings_and_every_actions_sockets(room):
    assert_chosen(room.settings)
    assert not room.warnings
    anchors = {slot.id: slot.sockets[slot.anchor].to_world(room[slot.object].object_to_world) for slot in room.slots}
    assert {name: (*np.round(one.position, 4), one.front[1]) for name, one in anchors.items()} == {
        "sit:Chair:slot0": (1, 2, 0.45, -1),
        "sit:Chair:slot1": (1, 2, 0.45, -1),
        "pickup:Box:slot0": (-2, -0.25, 0.85, 1),
        "place:Table:slot0": (-1.6, -0.2, 0.75, 1),
        "carry:Table:slot1": (-2, -0.9, 0, 1),
    }


def test_the_blend_keeps_what_the_artist_decided(room):
    slots = {slot.id: slot for slot in room.slots}
    sit, spare = slots["sit:Chair:slot0"], slots["sit:Chair:slot1"]
    assert (sit.tags, sit.confidence, sit.source, sit.enabled) == (("chair", "oak"), 0.75, "artist", True)
    assert sit.sockets["approach_region"].radius == 0.3
    assert sit.overrides == Overrides(
        pins={"left_foot": (0.15, -0.5, 0.07)},
        ignored_obstacles=("Table",),
        limits={"penetration:shin": 0.03},
        stage_frames={"sit": 75},
        path=((0, -2, 0), (0, -0.5, 0)),
        accept_anyway=("no_route:",),
        firmness=20e3,
    )
    assert (spare.source, spare.enabled, spare.alternatives[0]["seat_center"].front) == ("geometry", False, (1, 0, 0))
    pose = spare.overrides.key_pose
    assert (pose.skeleton, pose.root_position, pose.rotation_vectors) == ("soma", (0, 0.1, 0), ((0.25, 0, 0),) * 30)
    assert slots["pickup:Box:slot0"].overrides == Overrides(mass=2.5)
    assert slots["place:Table:slot0"].overrides == slots["carry:Table:slot1"].overrides == Overrides(carried="Box")


def test_the_summary_leads_to_the_report_and_its_candidates(output):
    (row,) = Summary(output).rows().values()
    assert (row.scene, row.folder, row.status, row.accepted, row.rejected) == ("chair.glb", "chair", "accepted", 1, 0)
    assert is_complete(output / "chair")
    name, (slot,) = read_report(report_for(output, ["chair.glb"]))
    assert (name, slot.slot_id, slot.accepted, slot.tried) == ("chair.glb", "sit:Chair:slot0", True, 768)
    assert slot.counts["penetration:torso"] == 31
    assert {miss.reasons[0].code for miss in slot.misses} == {"penetration", "self_collision"}
    for miss in slot.misses:
        np.testing.assert_allclose(miss.pose.at("Hips"), (0, 0.04, 0.57), atol=0.13)
        assert miss.pose.at("Head")[2] > 1 and miss.pose.at("LeftFoot")[2] < 0.15


def test_the_sockets_file_seats_someone_again(output):
    scene = smart_sockets.read_scene(output.parent / "chair.glb")
    (slot,) = smart_sockets.read_slots(output / "chair" / "sockets.json", scene)
    seat = slot.sockets["seat_center"]
    np.testing.assert_allclose([seat.position, seat.front], [(0, 0.04, 0.45), (0, -1, 0)], atol=1e-6)
    (result,) = smart_sockets.plan_scene(scene, slots=[slot]).slots
    assert result.accepted


def test_the_clip_holds_under_gravity(clip):
    (simulation,) = smart_sockets.simulate_clip(str(clip), seconds=1.0)
    document = simulation.document()
    assert (simulation.reasons, document["frame"]) == ((), 181)
    assert document["supported"] == pytest.approx(document["weight"], rel=0.1)
    assert sum(one["force"] for one in document["contacts"] if one["object"] == "Chair") > document["weight"] / 2


def test_the_clip_is_previewed_checked_and_repaired(clip, tmp_path):
    preview = tmp_path / "preview.npz"
    assert smart_sockets.preview_clip(str(clip), str(preview)) == pytest.approx(182 / 30)
    to_world = smart_sockets.read_kimodo_folder(clip).kimodo_to_world
    with np.load(preview) as motion:
        hips = motion["root_positions"] @ to_world[:3, :3].T + to_world[:3, 3]
    np.testing.assert_allclose(hips[[0, -1]], [(0.5, -2, 0.98), (0, 0.04, 0.57)], atol=0.1)
    (judged,), errors = smart_sockets.check_motions(str(preview), clip)
    assert not errors and judged.review.has_scene and judged.review.key_pose_error < 0.01
    before, after = smart_sockets.repair_motion(preview, clip, tmp_path / "mended.npz")
    assert before.score == pytest.approx(judged.review.score) and after.key_pose_error < 0.01
    with pytest.raises(smart_sockets.SmartSocketsError, match="already exists"):
        smart_sockets.preview_clip(clip, tmp_path / "mended.npz")
