"""The artist's own character in the open scene, on real bpy."""

import numpy as np
import pytest
from people import LIMB_JOINTS, heads_of, import_person, skin_of
from played import census

import smart_sockets
from smart_sockets.addon.session import get_session
from smart_sockets.addon.storage.characters import action_of, stored_bones, takes_of
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.results import plan_of
from support import SHARED, blender_thing, chair, load, needs_shared, table


def dining_room(bpy):
    blender_thing(bpy, "Table", table(1.6, 0.9), location=(2, -0.45, 0))
    seat = blender_thing(bpy, "Chair", chair(), location=(2, 0, 0))
    blender_thing(bpy, "Finial", [((-0.02, 0.2, 0.9), (0.02, 0.23, 0.93))], parent=seat)
    seat.select_set(True)


def seat(bpy, rig):
    bpy.context.scene.smart_sockets.character = rig
    bpy.ops.smart_sockets.find()
    bpy.ops.smart_sockets.solve()
    assert get_session().live.shown.accepted


@pytest.fixture
def person(blender, tmp_path):
    rig, bones = import_person(blender, tmp_path / "person.glb", height=1.62, arm_drop=0.7)
    rig.location = (2.1, -0.1, 0)  # in the chair, where it would be in its own way
    rig.rotation_mode = "XYZ"
    rig.rotation_euler.z = 1.0
    dining_room(blender)
    return rig, bones


def limbs(bpy, rig, bones, frame=None):
    return heads_of(bpy, rig, [bones[role] for role in LIMB_JOINTS], frame)


def limbs_in(pose):
    return np.array([pose.at(joint) for joint in LIMB_JOINTS.values()])


def preview():
    live = get_session().live
    return finish(preview_stepwise(plan_of(live.reading.scene, live.shown, live.reading.settings)))


def test_a_character_takes_the_pose_follows_a_drag_and_gets_its_own_back(blender, person):
    rig, bones = person
    rig.pose.bones[bones["head"]].location.x = 0.01
    rig.pose.bones[bones["head"]].keyframe_insert("location", frame=1)
    own_action, before = rig.animation_data.action, heads_of(blender, rig, bones.values())
    seat(blender, rig)
    live = get_session().live
    assert (stored_bones(rig), blender.context.scene.smart_sockets.mannequin) == (bones, None)
    assert [item.name for item in live.reading.geometry.objects] == ["Chair", "Finial", "Table"]
    np.testing.assert_allclose(limbs(blender, rig, bones), limbs_in(live.shown.pose), atol=1e-4)
    goal = live.shown.pose.at("LeftHand") + np.array([0.05, 0, 0.15])
    blender.ops.smart_sockets.drag(handle="left_hand", location=goal)
    blender.ops.smart_sockets.solve()
    np.testing.assert_allclose(heads_of(blender, rig, [bones["left_hand"]])[0], goal, atol=0.01)
    blender.context.scene.smart_sockets.character = None
    blender.ops.smart_sockets.solve()
    assert rig.animation_data.action == own_action
    np.testing.assert_allclose(heads_of(blender, rig, bones.values()), before, atol=1e-6)


def test_an_edited_bone_map_is_used_saved_and_found_again(blender, person, tmp_path):
    rig, bones = person
    seat(blender, rig)
    rig.smart_sockets.bones.left_toe = ""
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))
    blender.ops.smart_sockets.solve()
    assert "left_toe" not in get_session().live.reading.character.character.bone_map
    blender.ops.smart_sockets.find_bones()
    blender.ops.smart_sockets.solve()
    assert stored_bones(blender.context.scene.smart_sockets.character) == bones


def test_what_is_no_humanoid_names_itself_and_the_role(blender, tmp_path):
    rig, _ = import_person(blender, tmp_path / "bird.glb", without=("shoulder", "upper_arm", "forearm", "hand"))
    blender.context.scene.smart_sockets.character = rig
    with pytest.raises(RuntimeError, match=f"{rig.name}.*left_upper_arm"):
        blender.ops.smart_sockets.solve()


def test_a_character_is_posed_by_hand_through_the_mannequin(blender, person):
    rig, bones = person
    seat(blender, rig)
    blender.ops.smart_sockets.edit_pose()
    blender.context.scene.smart_sockets.mannequin.pose.bones["LeftForeArm"].rotation_quaternion = (1, 0, 0, 0)
    before = limbs(blender, rig, bones)
    blender.ops.smart_sockets.check_pose()
    np.testing.assert_allclose(limbs(blender, rig, bones), limbs_in(get_session().live.edited.pose), atol=1e-4)
    assert np.abs(limbs(blender, rig, bones) - before).max() > 0.05


def test_a_preview_plays_on_the_character_and_leaves_nothing_unless_it_was_worked_on(blender, person):
    rig, bones = person
    seat(blender, rig)
    before = census(blender)
    blender.ops.smart_sockets.preview()
    np.testing.assert_allclose(limbs(blender, rig, bones, 1 + 48), limbs_in(preview().poses[60]), atol=1e-4)
    assert blender.ops.smart_sockets.check_motion() == {"FINISHED"}
    blender.ops.smart_sockets.clear_playback()
    assert census(blender) == before
    blender.ops.smart_sockets.preview()
    rig.pose.bones[bones["head"]].keyframe_insert("scale", frame=5)
    blender.ops.smart_sockets.clear_playback()
    assert [action.use_fake_user for action in blender.data.actions] == [True]


@pytest.mark.parametrize(("rate", "is_previewed"), [(24, True), (60, False)])
def test_a_take_is_timed_to_the_scene_and_plays_without_the_extension(blender, person, tmp_path, rate, is_previewed):
    rig, bones = person
    blender.context.scene.render.fps = rate
    seat(blender, rig)
    motion = preview()
    if is_previewed:
        blender.ops.smart_sockets.preview()
    assert blender.ops.smart_sockets.bake(name="Dinner") == {"FINISHED"}
    assert sorted(blender.data.actions.keys()) == ["Dinner", "Dinner - Chair"]
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    name = rig.name
    smart_sockets.unregister()
    try:
        blender.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))
        rig = blender.data.objects[name]
        action = action_of(rig)
        assert (action.frame_range[1] - 1) / rate == pytest.approx((len(motion) - 1) / 30, abs=1 / rate)
        rig.animation_data.nla_tracks.new().strips.new("Strip", 1, action)
        rig.animation_data.action = None
        for second in range(len(motion) // 30):
            heads = limbs(blender, rig, bones, 1 + rate * second)
            np.testing.assert_allclose(heads, limbs_in(motion.poses[30 * second]), atol=1e-3)
            np.testing.assert_allclose(
                blender.data.objects["Chair"].matrix_world, motion.objects["Chair"][30 * second], atol=1e-4
            )
            assert abs(skin_of(blender, rig)[:, 2].min()) < 0.015
    finally:
        smart_sockets.register()


def test_takes_are_kept_and_the_room_stays_as_it_was(blender, person):
    rig, _ = person
    seat(blender, rig)
    live, chair_object = get_session().live, blender.data.objects["Chair"]
    geometry, home = live.reading.geometry, chair_object.matrix_world.copy()
    sitting = next(stage for stage in live.shown.timeline.stages if stage.name == "sit")
    for name in ("First", "Second"):
        blender.ops.smart_sockets.bake(name=name)
    assert [take.name for take in takes_of(rig)] == ["First", "Second"]
    blender.data.actions["First"].name = "Best"
    blender.ops.smart_sockets.show_take(name="Best")
    assert (rig.animation_data.action.name, chair_object.animation_data.action.name) == ("Best", "First - Chair")
    blender.context.scene.frame_set(round(sitting.first_frame * 24 / 30))
    blender.ops.smart_sockets.solve()
    assert (chair_object.matrix_world.translation - home.translation).length > 0.3
    assert live.reading.geometry is geometry
    blender.ops.smart_sockets.clear_playback()
    assert (chair_object.matrix_world, rig.animation_data.action) == (home, None)


def test_a_motion_for_the_mannequins_clip_is_baked_onto_the_character(blender, tmp_path):
    blender_thing(blender, "Chair", chair()).select_set(True)
    blender.ops.smart_sockets.find()
    blender.ops.smart_sockets.export(directory=str(tmp_path))
    (clip,) = (file.parent for file in tmp_path.glob("*/*/constraints.json"))
    smart_sockets.preview_clip(clip, clip / "motion.npz")
    rig, bones = import_person(blender, tmp_path / "person.glb", height=1.55)
    blender.context.scene.smart_sockets.character = rig
    blender.ops.smart_sockets.import_motion(filepath=str(clip / "motion.npz"))
    blender.ops.smart_sockets.bake()
    skin = skin_of(blender, rig)
    hips = heads_of(blender, rig, [bones["left_thigh"]])[0]
    assert skin[np.linalg.norm((skin - hips)[:, :2], axis=1) < 0.1, 2].min() == pytest.approx(0.45, abs=0.02)
    assert abs(skin[:, 2].min()) < 0.015


def test_the_wooden_figure_is_a_character_that_renders(blender):
    dining_room(blender)
    blender.ops.smart_sockets.add_figure()
    rig = blender.context.scene.smart_sockets.character
    seat(blender, rig)
    blender.ops.smart_sockets.bake()
    assert not any(item.hide_render for item in (rig, *rig.children))
    np.testing.assert_allclose(
        heads_of(blender, rig, LIMB_JOINTS.values()), limbs_in(get_session().live.shown.pose), atol=1e-3
    )


@pytest.mark.parametrize("name", ["add_figure", "find_bones", "bake", "show_take"])
def test_each_change_is_undone(blender, person, name):
    def state():
        rig = blender.context.scene.smart_sockets.character
        action = action_of(rig)
        return rig.name, stored_bones(rig), action and action.name, sorted(blender.data.actions.keys())

    seat(blender, person[0])
    blender.ops.smart_sockets.bake(name="First")
    blender.ops.smart_sockets.clear_playback()
    before = state()
    blender.ops.ed.undo_push(message="Before")
    getattr(blender.ops.smart_sockets, name)(**{"name": "First"} if name == "show_take" else {})
    blender.ops.ed.undo_push(message="After")
    assert state() != before
    blender.ops.ed.undo()
    assert state() == before


def appended(bpy, name):
    about = next(one for one in load(SHARED / "characters" / "index.json")["characters"] if one["file"] == name)
    path = SHARED / "characters" / name
    read = bpy.ops.wm.open_mainfile if name.endswith(".blend") else bpy.ops.import_scene.fbx
    read(filepath=str(path))
    bpy.ops.object.select_all(action="DESELECT")
    return bpy.data.objects[about["armature"]], about["bones"]


@needs_shared
@pytest.mark.parametrize("name", ["mpfb_mixamo_cm.fbx", "mpfb_rigify_control.blend"])
def test_rigs_that_only_blender_reads_are_mapped_and_baked(blender, name):
    rig, bones = appended(blender, name)
    dining_room(blender)
    seat(blender, rig)
    assert {role: stored_bones(rig)[role] for role in bones} == bones
    assert get_session().live.reading.scene.warnings == ()
    blender.context.scene.render.fps = 30
    blender.ops.smart_sockets.bake()
    poses = preview().poses
    switches = [bone for bone in rig.pose.bones if "IK_FK" in bone]
    assert len(switches) == 4 * name.endswith(".blend")
    for is_fk in (False, True):
        for bone in switches:
            bone["IK_FK"] = float(is_fk)
        rig.update_tag()
        for frame in range(0, len(poses), 12):
            np.testing.assert_allclose(
                limbs(blender, rig, bones, blender.context.scene.frame_start + frame), limbs_in(poses[frame]), atol=3e-3
            )
