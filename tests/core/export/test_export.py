import shutil

import mujoco
import numpy as np
import pytest

from smart_sockets import Pose, Settings, SmartSocketsError, plan_scene, read_slots, write_scene
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.export.plans import read_plan
from support import chair, load, placed, scene_of, thing


def clips(folder):
    return [
        (entry, folder / entry["folder"]) for entry in load(folder / "report.json")["primitives"] if "folder" in entry
    ]


def test_kimodos_rules_hold_and_the_pose_comes_back_to_the_world(sample_result, sample_export):
    for result, (entry, clip) in zip(sample_result.accepted, clips(sample_export), strict=True):
        if result.slot.object.startswith("DiningChair"):  # pulling a chair out takes more keys
            continue
        (path, key), meta = load(clip / "constraints.json"), load(clip / "meta.json")
        frames = [int(seconds * 30) for seconds in meta["durations"]]
        assert min(frames) >= 60 and sum(frames) == result.timeline.frame_count
        assert all(text.startswith("A person") and text.count(".") == 1 for text in meta["texts"])
        assert (path["type"], key["type"]) == ("root2d", "fullbody")
        assert (path["frame_indices"][0], path["smooth_root_2d"][0], path["global_root_heading"][0]) == (
            0,
            [0, 0],
            [1, 0],
        )
        assert path["frame_indices"][-1] == result.timeline.stages[-1].first_frame - 1
        assert key["frame_indices"] == [entry["key_frame"]] == [sum(frames) - 1]
        assert key["smooth_root_2d"][0] == key["root_positions"][0][::2]
        assert all(type(number) is float for row in key["local_joints_rot"][0] for number in row)

        pose = Pose.from_rotation_vectors(load_skeleton(), key["root_positions"][0], key["local_joints_rot"][0])
        np.testing.assert_allclose(
            pose.transformed(np.array(entry["kimodo_to_world"])).positions, result.pose.positions, atol=1e-5
        )
        across = pose.at("RightLeg") - pose.at("LeftLeg")
        angle = np.arctan2(across[2], -across[0])
        np.testing.assert_allclose(path["global_root_heading"][-1], (np.cos(angle), np.sin(angle)), atol=1e-4)


def test_a_moved_folder_loads_in_mujoco_in_the_solved_pose(sample_result, sample_export, tmp_path):
    moved = shutil.copytree(sample_export, tmp_path / "elsewhere")
    result, (_, clip) = sample_result.accepted[0], clips(moved)[0]
    model = mujoco.MjModel.from_xml_path(str(clip / "scene.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    for joint in result.pose.skeleton.joints:
        if joint.part:
            np.testing.assert_allclose(data.body(joint.name).xpos, result.pose.at(joint.name), atol=1e-3)
    np.testing.assert_allclose(data.site("seat_center").xpos, result.binding.sockets["seat_center"].position, atol=1e-6)
    assert all((clip / mesh["file"]).is_file() for mesh in load(clip / "primitive_constraints.json")["meshes"])


def test_the_report_explains_the_blocked_chair_and_keeps_its_nearest_misses(sample_export):
    primitives = load(sample_export / "report.json")["primitives"]
    (number,) = (number for number, entry in enumerate(primitives) if entry["status"] == "rejected")
    reason = primitives[number]["reasons"][0]
    assert primitives[number]["reason"] == reason["sentence"]
    assert (
        f"is {reason['value'] * 100:.1f} cm inside Chest (limit {reason['limit'] * 100:.1f} cm)" in reason["sentence"]
    )
    with np.load(sample_export / "candidates.npz", allow_pickle=False) as misses:
        assert misses["local_joints_rot"][misses["slot"] == number].shape == (200, 30, 3)


def test_the_written_sockets_give_the_same_poses_again(sample_result, sample_export):
    slots = read_slots(sample_export / "sockets.json", sample_result.scene)
    again = plan_scene(sample_result.scene, slots=slots, object_name="Bench").accepted
    for first, second in zip(sample_result.accepted[-2:], again, strict=True):
        np.testing.assert_allclose(first.pose.positions, second.pose.positions, atol=1e-5)


@pytest.mark.parametrize(
    ("style", "types"),
    [("end-effector", ["end-effector"]), ("limbs", ["left-foot", "right-foot", "left-hand", "right-hand"])],
)
def test_other_keyframe_styles_share_one_carrier_pose(style, types, tmp_path):
    write_scene(plan_scene(scene_of(Chair=chair()), Settings(keyframe=style)), tmp_path / "out")
    _, *keys = load(tmp_path / "out" / "sit_Chair_slot0" / "constraints.json")
    assert [key["type"] for key in keys] == types
    assert all(key["local_joints_rot"] == keys[0]["local_joints_rot"] for key in keys)
    assert keys[0].get("joint_names") == (["Hips", "LeftFoot", "RightFoot"] if style == "end-effector" else None)


def test_awkward_names_stay_text_and_get_their_own_folders(tmp_path):
    names = ['<b>"&', "../up", "a/b", "a.b", "A b", "椅子"]
    scene = scene_of(*(thing(name, chair(), placed(x=2 * number)) for number, name in enumerate(names)))
    write_scene(plan_scene(scene), tmp_path / "out")
    found = clips(tmp_path / "out")
    assert [entry["object"] for entry, _ in found] == names
    assert len({clip.name.casefold() for _, clip in found if clip.parent == tmp_path / "out"}) == len(names)
    assert mujoco.MjModel.from_xml_path(str(found[0][1] / "scene.xml")).body('object:<b>"&')


def test_exporting_again_drops_old_clips_and_keeps_what_the_user_added(tmp_path):
    folder = tmp_path / "out"
    write_scene(plan_scene(scene_of(Old=chair())), folder)
    (folder / "sit_Old_slot0" / "motion.npz").write_text("mine")
    write_scene(plan_scene(scene_of(New=chair())), folder)
    assert sorted(path.name for path in (folder / "sit_Old_slot0").iterdir()) == ["motion.npz", "stale.json"]
    assert (folder / "sit_Old_slot0" / "motion.npz").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_folder_that_is_not_an_export_is_left_alone(sample_result, tmp_path):
    (tmp_path / "report.json").write_text('{"mine": true}')
    with pytest.raises(SmartSocketsError, match="not an earlier export"):
        write_scene(sample_result, tmp_path)
    assert load(tmp_path / "report.json") == {"mine": True}


def test_a_clip_lists_the_meshes_near_it_and_reads_the_whole_scene_back(sample_result, sample_export, tmp_path):
    moved = shutil.copytree(sample_export, tmp_path / "elsewhere")
    entry, clip = clips(moved)[0]
    document = load(clip / "primitive_constraints.json")
    solids = sample_result.scene.solids
    near = {mesh["object"] for mesh in document["meshes"]}
    assert entry["object"] in near and len(near) < len(solids) / 2
    read = read_plan(clip).scene
    assert [item.name for item in read.solids] == [item.name for item in solids]
    np.testing.assert_allclose(read.solid_bounds_world, sample_result.scene.solid_bounds_world, atol=1e-5)

    listed = clip / document["scene_meshes"]
    listed.write_text(listed.read_text().replace('"file": "', '"file": "../../'))
    with pytest.raises(SmartSocketsError, match=r"meshes\.json: names .* outside"):
        read_plan(clip)
    listed.write_text('{"format": 1, "meshes": [3]}')
    with pytest.raises(SmartSocketsError, match=r"meshes\.json: meshes\[0\]"):
        read_plan(clip)
