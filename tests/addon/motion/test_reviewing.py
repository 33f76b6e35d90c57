"""Checking and repairing the played motion in real bpy."""

from dataclasses import replace

import numpy as np
import pytest
from played import census, played_joints

from smart_sockets.addon.motion import played, verdicts
from smart_sockets.addon.session import get_session
from smart_sockets.core.base.coordinates import inverted
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.files import write_motion
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.results import plan_of
from support import blender_thing, chair


@pytest.fixture
def room(blender):
    blender_thing(blender, "Chair", chair(), location=(1, 2, 0), rotation_euler=(0, 0, 1)).select_set(True)
    blender.ops.smart_sockets.find()
    return blender


def marks(scene):
    return [(marker.name, marker.frame) for marker in scene.timeline_markers if marker.name.startswith("!")]


def test_a_preview_passes_until_its_seat_is_moved_and_then_is_repaired(room):
    scene = room.context.scene
    room.ops.smart_sockets.preview()
    frame_count = get_session().live.shown.timeline.frame_count
    last = 1 + round(24 * (frame_count - 1) / 30)
    assert scene.frame_preview_end == pytest.approx(last, abs=1)
    scene.timeline_markers.new("! Key poses", frame=last)
    room.ops.smart_sockets.check_motion()
    assert verdicts.verdict(scene)["fault_count"] == 0
    room.data.objects["Chair"].location.x += 0.08
    room.context.view_layer.update()
    room.ops.smart_sockets.check_motion()
    fault = next(fault for fault in verdicts.verdict(scene)["faults"] if fault["code"] == "key_pose")
    assert (fault["frame"], fault["value"]) == (last, pytest.approx(0.08, abs=0.002))
    assert [frame for _, frame in marks(scene)].count(last) == 2
    room.ops.smart_sockets.go_to_fault(frame=fault["frame"])
    assert scene.frame_current == last
    room.ops.smart_sockets.repair_motion()
    assert (verdicts.verdict(scene)["fault_count"], marks(scene)) == (0, [("! Key poses", last)])
    assert played_joints(room, frame_count) == pytest.approx(get_session().live.shown.pose.positions, abs=0.002)


def test_files_are_ranked_and_repaired_into_new_files_and_clearing_leaves_nothing(room, tmp_path):
    room.ops.smart_sockets.solve()
    scene, before = room.context.scene, census(room)
    plan = plan_of(get_session().live.reading.scene, get_session().live.shown, get_session().live.reading.settings)
    poses = finish(preview_stepwise(plan)).poses.transformed(inverted(plan.actor.kimodo_to_world))
    write_motion(tmp_path / "a.npz", replace(poses, root_positions=poses.root_positions + np.array([0.08, 0, 0])))
    write_motion(tmp_path / "b.npz", poses)
    room.ops.smart_sockets.rank_motions(directory=str(tmp_path))
    assert [(one.name, one.fault_count > 0) for one in get_session().ranking] == [("b.npz", False), ("a.npz", True)]
    (tmp_path / "a_repaired.npz").write_text("mine")
    room.ops.smart_sockets.import_motion(filepath=str(tmp_path / "a.npz"))
    room.ops.smart_sockets.repair_motion()
    assert played.find(scene)[played.MOTION_FILE] == str(tmp_path / "a_repaired2.npz")
    assert (verdicts.verdict(scene)["fault_count"], (tmp_path / "a_repaired.npz").read_text()) == (0, "mine")
    room.ops.smart_sockets.import_motion(filepath=str(tmp_path / "a.npz"))
    assert verdicts.verdict(scene) is None
    room.ops.smart_sockets.check_motion()
    assert marks(scene)
    room.ops.smart_sockets.clear_playback()
    assert (census(room), marks(scene)) == (before, [])
