"""Importing a Kimodo folder as empties, moving them and writing it back, on real bpy."""

import shutil

import numpy as np
import pytest
from test_kimodo_folder import GUIDE, PATH, POSE, folder_of
from test_kimodo_targets import kimodo_fk

from support import SHARED, load, needs_shared

EXAMPLES = sorted(path.parent for path in (SHARED / "motions").glob("*/constraints.json"))


@pytest.fixture
def clip(blender, sample_export):
    entry = next(entry for entry in load(sample_export / "report.json")["primitives"] if "folder" in entry)
    assert blender.ops.smart_sockets.import_kimodo(directory=str(sample_export / entry["folder"])) == {"FINISHED"}
    return sample_export / entry["folder"], entry["key_frame"]


def written(bpy, folder, **options):
    assert bpy.ops.smart_sockets.write_kimodo(directory=str(folder), **options) == {"FINISHED"}
    return load(folder / "constraints.json")


def test_markers_stand_on_the_targets_and_moving_the_parent_changes_nothing(blender, clip, tmp_path):
    folder, frame = clip
    blender.context.view_layer.update()
    targets = load(folder / "primitive_constraints.json")["keyframe_targets"]
    for name, part in (("Pelvis", "pelvis"), ("Left Hand", "left_hand"), ("Right Foot", "right_foot")):
        marker = blender.data.objects[f"{name} {frame:03d}"]
        assert marker.matrix_world.translation[:] == pytest.approx(targets[part]["xyz"], abs=1e-5)
    facing = -np.array(blender.data.objects[f"Pelvis {frame:03d}"].matrix_world)[:2, 1]
    assert facing == pytest.approx(targets["pelvis"]["heading_xy"], abs=1e-5)
    parent = blender.context.active_object
    parent.location, parent.rotation_euler.z = (9000, 5, 1), 1
    assert written(blender, tmp_path) == load(folder / "constraints.json")
    assert load(tmp_path / "meta.json") == load(folder / "meta.json")


def test_only_what_moved_changes(blender, clip, tmp_path):
    (folder, frame), objects = clip, blender.data.objects
    objects[f"Left Hand {frame:03d}"].location.z += 0.15
    objects["Root 006"].location.x += 0.25
    objects["Root 000"].rotation_euler.z += np.pi / 2
    blender.context.view_layer.objects.active = objects["Root 006"]
    (old_path, old), (path, new) = load(folder / "constraints.json"), written(blender, tmp_path / "hand")
    old_path["smooth_root_2d"][2][0] += 0.25
    old_path["global_root_heading"][0] = [0, 1]
    for key in ("smooth_root_2d", "global_root_heading"):
        assert np.array(path[key]) == pytest.approx(np.array(old_path[key]), abs=1e-6)
    before, after = kimodo_fk(old)[0], kimodo_fk(new)[0]
    assert after["LeftHand"] - before["LeftHand"] == pytest.approx((0, 0.15, 0), abs=1e-3)
    assert np.flatnonzero(np.not_equal(old["local_joints_rot"], new["local_joints_rot"])[0].any(axis=1)).tolist() == [
        11,
        12,
        13,
    ]
    assert new["root_positions"] == old["root_positions"]

    objects[f"Pelvis {frame:03d}"].location.z += 0.04
    after = kimodo_fk(written(blender, tmp_path / "pelvis")[1])[0]
    for joint, rise in (("Hips", 0.04), ("Head", 0.04), ("LeftFoot", 0), ("RightHand", 0), ("LeftHand", 0.15)):
        assert after[joint] - before[joint] == pytest.approx((0, rise, 0), abs=1e-3)


def test_what_cannot_be_written_is_reported_and_nothing_is(blender, clip, tmp_path):
    folder, frame = clip
    with pytest.raises(RuntimeError, match="already holds"):
        written(blender, shutil.copytree(folder, tmp_path / "copy"))
    hand = blender.data.objects[f"Right Hand {frame:03d}"]
    hand.location.z += 2
    with pytest.raises(RuntimeError, match=f"right hand at frame {frame} is .* out of reach"):
        written(blender, tmp_path / "out")
    hand.users_collection[0].objects.link(hand.copy())
    with pytest.raises(RuntimeError, match="delete one"):
        written(blender, tmp_path / "out")
    with pytest.raises(RuntimeError, match="no such file"):
        blender.ops.smart_sockets.import_kimodo(directory=str(tmp_path))
    assert not (tmp_path / "out").exists()


def test_undo_and_a_saved_file_that_outlives_its_folder(blender, tmp_path):
    source = folder_of(tmp_path / "in", [PATH, GUIDE, POSE])
    blender.ops.ed.undo_push(message="Before")
    blender.ops.smart_sockets.import_kimodo(directory=str(source))
    blender.ops.ed.undo_push(message="After")
    blender.ops.ed.undo()
    assert not blender.data.objects and not blender.ops.smart_sockets.write_kimodo.poll()
    blender.ops.ed.redo()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    shutil.rmtree(source)
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    blender.data.objects.remove(blender.data.objects["Root 009"])
    assert written(blender, source) == [PATH, POSE]
    assert written(blender, source, root3d=True, overwrite=True) == [PATH, GUIDE, POSE]


@needs_shared
@pytest.mark.parametrize("source", EXAMPLES, ids=lambda path: path.name)
def test_kimodos_own_examples(blender, source, tmp_path):
    blender.ops.smart_sockets.import_kimodo(directory=str(source))
    original = load(source / "constraints.json")
    assert written(blender, tmp_path / "same") == original
    name = "g1" if "g1" in source.name else "soma"
    hand = "left_wrist_yaw_skel" if name == "g1" else "LeftHand"
    for index, entry in enumerate(original):
        if entry["type"] in ("left-hand", "fullbody"):
            joints = kimodo_fk(entry, name=name)[0]
            x, y, z = step = 0.1 * (joints["left_shoulder_pitch_skel" if name == "g1" else "LeftArm"] - joints[hand])
            marker = blender.data.objects[f"Left Hand {entry['frame_indices'][0]:03d}"]
            marker.location = np.add(marker.location, (x, -z, y))
            edited = written(blender, tmp_path / "edited")[index]
            after = kimodo_fk(edited, name=name)[0]
            assert after[hand] == pytest.approx(joints[hand] + step, abs=2e-3)
            assert max(np.linalg.norm(after[joint] - joints[joint]) for joint in joints) < 0.15
            assert edited["local_joints_rot"][1:] == entry["local_joints_rot"][1:]
