"""Files of release 0.2.0, as users have them on disk, must open in every later one. Never make the fixtures again."""

import shutil

import numpy as np
import pytest
from taught_poses import POSES

import smart_sockets
from smart_sockets import Overrides, Settings
from smart_sockets.addon.storage.characters import stored_bones, takes_of
from smart_sockets.core.batch.freshness import is_complete
from smart_sockets.core.batch.summary import Summary
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.inspection import read_report
from smart_sockets.core.settings_file import read_settings, with_changes
from support import ROOT, load, scene_of, slab

FIXTURES = ROOT / "tests" / "fixtures" / "release_0_2"


@pytest.fixture
def output(tmp_path):
    shutil.unpack_archive(FIXTURES / "output.zip", tmp_path)
    return tmp_path / "output"


def assert_chosen(settings):
    assert (settings.chairs, settings.doors, settings.search.least_gain, settings.sit.habits) == (
        "ready",
        "fixed",
        0.5,
        0.5,
    )


def assert_directed(shot):
    ada, ben = shot.actors
    assert (ada.name, ada.steps[0].object, ada.steps[0].style) == ("Ada", "Chair", "legs_crossed")
    assert (ben.start[:2], [step.action for step in ben.steps]) == ((2, -2), ["wait_for", "walk_to"])


def test_the_settings_and_the_shot_files():
    assert_chosen(with_changes(Settings(), read_settings(FIXTURES / "settings.json")))
    assert_directed(smart_sockets.read_shot(FIXTURES / "shot.json"))


def test_the_blend_keeps_its_socket_joint_character_take_and_shot(blender):
    blender.ops.wm.open_mainfile(filepath=str(FIXTURES / "room.blend"), load_ui=False)
    room = smart_sockets.scene_from_blender()
    assert not room.warnings
    assert_chosen(room.settings)
    assert_directed(room.shot)
    (slot,) = room.slots
    assert slot.overrides == Overrides(
        pins={"gaze": (1, -2, 1.2)}, side="front", style="legs_crossed:mirrored", variation=2
    )
    joint = room["Door"].joint
    assert (joint.kind, joint.source, abs(joint.axis[2])) == ("hinge", "artist", pytest.approx(1))
    rig = blender.context.scene.smart_sockets.character
    assert "left_hand" in stored_bones(rig) and len(takes_of(rig)) == 1


def test_the_saved_interaction_finds_its_place_and_passes():
    scene = scene_of(Chest=POSES["one_knee"][1], Floor=slab())
    try:
        result = smart_sockets.plan_scene(
            scene, Settings(interactions=str(FIXTURES / "interactions")), action="tie_lace"
        )
        assert [one.slot.object for one in result.accepted] == ["Chest"]
    finally:
        smart_sockets.use_interactions(None)


def test_the_output_is_whole_and_its_candidates_open(output):
    assert {name: row.accepted for name, row in Summary(output).rows().items()} == {"desk": 1, "pair": 2}
    assert is_complete(output / "desk") and is_complete(output / "pair")
    _, (slot,) = read_report(output / "desk" / "report.json")
    seated = [miss for miss in slot.misses if miss.reasons[0].code != "way_in"]  # one stands beside the chair
    assert slot.accepted and len(slot.misses) - 1 == len(seated) > 10
    assert all(0.45 < miss.pose.at("Hips")[2] < 0.7 for miss in seated)
    assert_directed(smart_sockets.read_shot(output / "pair" / "shot" / "shot.json"))


def test_the_clip_holds_and_is_previewed_as_it_was_planned(output, tmp_path):
    clip = output / "desk" / "sit_Chair_slot0"
    (simulation,) = smart_sockets.simulate_clip(clip, seconds=1.0)
    assert simulation.reasons == ()
    smart_sockets.preview_clip(clip, tmp_path / "preview.npz")
    with np.load(tmp_path / "preview.npz") as now, np.load(clip / "motion.npz") as then:
        np.testing.assert_allclose(now["root_positions"][-1], then["root_positions"][-1], atol=0.01)
    assert "Chair" in str(load(clip / "primitive_constraints.json")["object_trajectory"])


def test_the_checked_motion_goes_into_a_training_folder(output):
    assert main(["convert", str(output), "--to", "protomotions", "--jobs", "0"]) == 0
    assert len(list((output / "protomotions").rglob("*.motion")) + list((output / "protomotions").rglob("*.npz"))) >= 1
