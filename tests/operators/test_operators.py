"""The extension's operators, on real bpy."""

import subprocess
import sys

import numpy as np
import pytest

import smart_sockets
from smart_sockets.addon.handles.kinds import SOCKET, Handle
from smart_sockets.addon.session import get_session
from smart_sockets.core.base.coordinates import right_of
from smart_sockets.core.commands.cli import main
from smart_sockets.core.interactions.catalogue import slot_interactions
from support import ROOT, blender_thing, chair, load, sofa, table

CHAIR = "sit:Chair:slot0"


@pytest.fixture
def room(blender):
    """A chair, its twin, a sofa, a bench, and a chair with a beam through its sitter's head."""
    blender_thing(blender, "Chair", chair())
    blender_thing(blender, "Twin", chair(), location=(0, 5, 0), rotation_euler=(0, 0, 1))
    blender_thing(blender, "Sofa", sofa(1.2), location=(3, 0, 0))
    blender_thing(blender, "Plank", table(0.8, 0.4, 0.45), location=(-3, 0, 0))
    blender_thing(blender, "Blocked", chair(0.47), location=(6, 0, 0))
    blender_thing(blender, "Beam", [((5, -0.25, 1.22), (7, 0.4, 1.23))])
    for name in ("Chair", "Sofa", "Plank", "Blocked"):
        blender.data.objects[name].select_set(True)
    assert blender.ops.smart_sockets.find() == {"FINISHED"}
    return blender


def slots():
    return {slot.id: slot for slot in smart_sockets.scene_from_blender().slots}


def solved(bpy, slot_id):
    bpy.ops.smart_sockets.solve()
    choose(bpy, slot_id)
    return get_session().live.results.latest[slot_id]


def choose(bpy, slot_id):
    lists = bpy.context.window_manager.smart_sockets
    lists.slot_index = lists.slots.find(slot_id)
    get_session().live.tick(bpy.context, user_is_busy=False)


def bone_heads(bpy, names):
    bpy.context.view_layer.update()
    rig = bpy.context.scene.smart_sockets.mannequin
    return np.array([rig.matrix_world @ rig.pose.bones[name].head for name in names])


def exported(bpy, tmp_path, slot_id):
    assert bpy.ops.smart_sockets.export(directory=str(tmp_path)) == {"FINISHED"}
    entry = next(e for e in load(tmp_path / "untitled" / "report.json")["primitives"] if e["id"] == slot_id)
    return entry, "folder" in entry and load(tmp_path / "untitled" / entry["folder"] / "primitive_constraints.json")


def test_it_registers_twice_and_leaves_nothing_behind(blender):
    for _ in range(2):
        smart_sockets.unregister()
        assert not hasattr(blender.types.Object, "smart_sockets")
        assert not dir(blender.ops.smart_sockets)
        assert not [
            handler for handler in blender.app.handlers.depsgraph_update_post if "smart_sockets" in handler.__module__
        ]
        smart_sockets.register()
        assert "find" in dir(blender.ops.smart_sockets)


def test_enabling_loads_no_heavy_library(blender):
    script = "import bpy, sys, smart_sockets; smart_sockets.register(); print(*sys.modules); smart_sockets.unregister()"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "smart_sockets.panels" in loaded
    assert not {"warp", "scipy", "mujoco", "trimesh"} & set(loaded)


def test_a_session_forgets_its_file_and_ends_with_the_extension(room):
    session = get_session()
    assert session.live.slots
    room.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert get_session().live is None
    smart_sockets.unregister()
    smart_sockets.register()
    assert get_session() is not session


def test_editing_a_setting_is_noticed(room):
    get_session().live.refresh(room.context)
    assert not get_session().changes.scene
    room.context.scene.smart_sockets.seed = 3
    assert get_session().changes.scene


def test_stored_actions_keep_the_numbers_and_defaults_that_files_have(blender):
    stored = blender.context.scene.smart_sockets
    assert stored.action == "sit"
    numbers = {}
    for name in slot_interactions():  # the menu is made when it is shown, since users add to it
        stored.action = name
        numbers[name] = stored["action"]
    assert numbers.items() >= {"sit": 0, "pickup": 1, "place": 2, "carry": 3}.items()
    assert len(set(numbers.values())) == len(numbers)
    sockets = blender_thing(blender, "Chair", chair()).smart_sockets
    assert (sockets.slots.add().action, sockets.claimed.add().action) == ("sit",) * 2


def test_every_operator_and_setting_has_a_tooltip(blender):
    for name in dir(blender.ops.smart_sockets):
        assert name == "drag" or len(getattr(blender.ops.smart_sockets, name).get_rna_type().description) > 15, name
    stored = blender.context.scene.smart_sockets
    assert [stored.physics.bl_rna.properties[name].name for name in ("usd", "protomotions")] == ["USD", "ProtoMotions"]
    for group in (stored.sit, stored.timing, stored.prompts, stored.generation, stored.search, stored.limits):
        assert all(
            entry.description for entry in group.bl_rna.properties if entry.identifier not in ("rna_type", "name")
        )


def test_found_sockets_are_listed_with_the_doubtful_first(room):
    rows = room.context.window_manager.smart_sockets.slots
    assert (rows[0].name, rows[0].detail) == ("sit:Plank:slot0", "? 60% sure")
    assert {row.name for row in rows} == set(slots())
    assert not room.data.objects["Twin"].smart_sockets.slots


def test_finding_again_keeps_moved_removed_and_disabled_sockets_and_their_ids(room):
    ops = room.ops.smart_sockets
    ops.drag(slot_id="sit:Sofa:slot0", handle="seat", location=(3.25, -0.1, 0.43))
    ops.remove(slot_id="sit:Sofa:slot1")
    room.data.objects["Chair"].smart_sockets.slots[0].enabled = False
    room.data.objects["Plank"].smart_sockets.slots[0].tags = "bench, oak"
    before = slots()
    ops.find()
    assert slots() == before
    assert before["sit:Plank:slot0"].tags == ("bench", "oak")
    ops.add(object_name="Sofa", location=(2.7, 0, 0.43))
    assert "sit:Sofa:slot2" in slots()
    ops.reset(slot_id="sit:Sofa:slot2")
    ops.find()
    assert [slot.source for slot in slots().values() if slot.object == "Sofa"] == ["geometry"] * 2


def pose_by_hand(bpy):
    solved(bpy, CHAIR)
    bpy.context.scene.smart_sockets.mannequin.pose.bones["Head"].rotation_quaternion = (0.98, 0, 0.2, 0)


def look_at_blocked(bpy):
    solved(bpy, "sit:Blocked:slot0")


def pin_hand(bpy):
    bpy.ops.smart_sockets.drag(slot_id=CHAIR, handle="left_hand", location=(0.3, -0.2, 0.8))


def pin_gaze(bpy):
    bpy.ops.smart_sockets.drag(slot_id=CHAIR, handle="gaze", location=(1, -2, 1.2))


def cross_legs(bpy):
    bpy.ops.smart_sockets.set_style(slot_id=CHAIR, style="legs_crossed")


def select_twin(bpy):
    bpy.data.objects["Twin"].select_set(True)


CHANGES = {
    "find": (select_twin, {}),
    "add": (None, {"object_name": "Twin", "location": (0, 5, 0.45)}),
    "remove": (None, {"slot_id": CHAIR}),
    "flip": (None, {"slot_id": CHAIR}),
    "set_side": (None, {"slot_id": CHAIR, "side": "left"}),
    "copy_to_similar": (None, {"slot_id": CHAIR}),
    "reset": (None, {"slot_id": CHAIR}),
    "drag": (None, {"slot_id": CHAIR, "handle": "floor_radius", "location": (0.45, -0.5, 0)}),
    "set_load": (None, {"slot_id": CHAIR, "carried": "Beam"}),
    "set_firmness": (None, {"slot_id": CHAIR, "preset": "custom", "kilopascals": 17.5}),
    "set_style": (pin_gaze, {"slot_id": CHAIR, "style": "slouched"}),
    "mirror_style": (cross_legs, {"slot_id": CHAIR}),
    "shuffle": (pin_gaze, {"slot_id": CHAIR}),
    "use_pose": (pose_by_hand, {}),
    "clear_override": (pin_hand, {"slot_id": CHAIR, "kind": "pins", "key": "left_hand"}),
    "accept_anyway": (look_at_blocked, {}),
    "ignore_obstacle": (look_at_blocked, {}),
    "loosen_limit": (look_at_blocked, {}),
}


def test_every_operator_that_can_be_undone_is_covered(blender):
    undoable = {
        name for name in dir(blender.ops.smart_sockets) if "UNDO" in getattr(blender.ops.smart_sockets, name).bl_options
    }
    with_their_own_tests = {"import_kimodo", "import_sage", "load_settings", "clear_loaded_settings", "discard_damaged"}
    with_their_own_tests |= {"preview", "simulate", "clear_playback", "import_motion", "check_motion", "repair_motion"}
    with_their_own_tests |= {"scale_selection", "add_figure", "find_bones", "bake", "show_take"}
    with_their_own_tests |= {"set_joint", "set_joint_axis", "set_riders", "separate_leaves", "drag_joint"}
    with_their_own_tests |= {"import_model", "pose_figure", "save_interaction"}
    with_their_own_tests |= {"add_actor", "remove_actor", "add_step", "remove_step", "move_step", "set_step_slot"}
    with_their_own_tests |= {"drag_spot", "play_shot", "bake_shot", "fill_shot", "load_shot"}
    with_their_own_tests |= {"override_sockets", "drop_override", "show_generated"}
    assert undoable == {*CHANGES, *with_their_own_tests, "open_sample", "add_mannequin", "edit_pose", "discard_pose"}


@pytest.mark.parametrize("name", CHANGES)
def test_undo_redo_save_and_reload_after_each_change(room, name, tmp_path):
    prepare, properties = CHANGES[name]
    if prepare:
        prepare(room)
    before = slots()
    room.ops.ed.undo_push(message="Before")
    assert getattr(room.ops.smart_sockets, name)(**properties) == {"FINISHED"}
    room.ops.ed.undo_push(message="After")  # with no window, Blender leaves the push to the script
    after = slots()
    assert after != before
    room.ops.ed.undo()
    assert slots() == before
    room.ops.ed.redo()
    room.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    room.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert slots() == after


@pytest.mark.parametrize("name", ["open_sample", "add_mannequin", "edit_pose", "discard_pose"])
def test_undo_after_operators_that_change_the_scene(room, name):
    def summary():
        return sorted(room.data.scenes.keys()), sorted(room.data.objects.keys()), room.context.mode

    solved(room, CHAIR)
    if name == "add_mannequin":
        room.data.objects.remove(room.context.scene.smart_sockets.mannequin)
    if name == "discard_pose":
        room.ops.smart_sockets.edit_pose()
    before = summary()
    room.ops.ed.undo_push(message="Before")
    assert getattr(room.ops.smart_sockets, name)() == {"FINISHED"}
    room.ops.ed.undo_push(message="After")
    assert summary() != before
    room.ops.ed.undo()
    assert summary() == before
    assert solved(room, CHAIR).accepted


def test_operator_api_and_command_line_write_the_same_files(room, tmp_path):
    stored = room.context.scene.smart_sockets
    stored.seed, stored.prompts.sit, stored.timing.sit_time, stored.generation.text_weight = (
        9,
        "A person flops down.",
        3,
        3.5,
    )
    pin_hand(room)
    room.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    assert room.ops.smart_sockets.export() == {"FINISHED"}
    smart_sockets.write_scene(smart_sockets.plan_scene(smart_sockets.scene_from_blender()), tmp_path / "api" / "room")
    command = [sys.executable, "-m", "smart_sockets", "export", tmp_path / "room.blend", "--out", tmp_path / "cli"]
    subprocess.run(command, check=True, capture_output=True)
    folder = tmp_path / "exports" / "room"
    exported, by_api, by_command = (load(tmp_path / way / "room" / "report.json") for way in ("exports", "api", "cli"))
    del by_command["inputs"]  # only a batch resumes
    assert exported == by_api == by_command
    for name in exported["files"]:
        assert len({(tmp_path / way / "room" / name).read_bytes() for way in ("exports", "api", "cli")}) == 1, name
    meta = load(folder / "sit_Chair_slot0" / "meta.json")
    sitting = load(folder / "sit_Chair_slot0" / "primitive_constraints.json")["plan"]["stages"][-1]
    assert (meta["seed"], meta["texts"][-1], sitting["frame_count"]) == (9, "A person flops down.", 90)
    assert meta["cfg"]["text_weight"] == 3.5
    viewport = solved(room, CHAIR).pose.at("RightHand")
    targets = load(folder / "sit_Chair_slot0" / "primitive_constraints.json")["keyframe_targets"]
    assert targets["right_hand"]["xyz"] == viewport.tolist()


def test_untouched_settings_are_the_command_lines_and_lengths_ignore_the_unit_scale(blender):
    assert smart_sockets.scene_from_blender().settings == smart_sockets.Settings()
    scene = blender.context.scene
    scene.unit_settings.scale_length = 0.01
    assert scene.smart_sockets.sit.stance_width_shown == pytest.approx(29)
    scene.smart_sockets.limits.penetration_shin_shown = 4.0
    assert smart_sockets.scene_from_blender().settings.limits["penetration:shin"] == pytest.approx(0.04)


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_the_mannequins_bones_are_where_the_joints_are(blender, unit):
    blender.context.scene.unit_settings.scale_length = unit
    blender_thing(
        blender, "Chair", chair(), location=(2 / unit, 1 / unit, 0), rotation_euler=(0, 0, 2), scale=(1 / unit,) * 3
    )
    blender.ops.smart_sockets.find()
    pose = solved(blender, CHAIR).pose
    np.testing.assert_allclose(bone_heads(blender, pose.skeleton.names) * unit, pose.positions, atol=1e-4)
    assert get_session().live.hand_made_pose(blender.context).is_near(pose)
    assert len(smart_sockets.scene_from_blender().objects) == 1


def test_offending_parts_turn_red(room):
    for slot_id, expected in (("sit:Blocked:slot0", {"head"}), (CHAIR, set())):
        parts = solved(room, slot_id).pose.skeleton.parts
        materials = room.data.objects["Mannequin Body"].material_slots
        assert {
            part for part, slot in zip(parts, materials, strict=True) if slot.material.diffuse_color[1] < 0.1
        } == expected


def test_results_go_stale_and_the_mannequin_follows_moved_furniture(room):
    hips = solved(room, CHAIR).pose.root_position
    room.context.scene.smart_sockets.live = False
    room.data.objects["Chair"].location.x = 1.0
    room.context.view_layer.update()
    get_session().live.tick(room.context, user_is_busy=False)
    assert {row.icon for row in room.context.window_manager.smart_sockets.slots} == {"TIME"}
    np.testing.assert_allclose(bone_heads(room, ["Hips"])[0], hips, atol=1e-4)
    room.context.scene.smart_sockets.live = True
    room.data.objects["Chair"].location.x = -1.0
    room.context.view_layer.update()
    get_session().live.tick(room.context, user_is_busy=True)
    np.testing.assert_allclose(bone_heads(room, ["Hips"])[0], hips - (1, 0, 0), atol=0.01)


def test_markers_stand_at_their_times_in_a_scene_of_another_rate(room):
    walk, turn, sit = (stage.frame_count for stage in solved(room, CHAIR).timeline.stages)
    by_name = {marker.name.split(" ", 1)[-1]: marker for marker in room.context.scene.timeline_markers}
    assert (by_name["sit"].frame - 1) / 24 == pytest.approx((walk + turn) / 30, abs=0.5 / 24)
    by_name["key pose"].frame += 24
    get_session().live.tick(room.context, user_is_busy=False)
    assert [stage.frame_count for stage in solved(room, CHAIR).timeline.stages] == [walk, turn, sit + 30]


def test_moving_a_marker_changes_the_exported_frames_and_other_markers_stay(room, tmp_path):
    room.context.scene.render.fps = 30
    markers = room.context.scene.timeline_markers
    markers.new("mine", frame=7)
    walk, turn, sit = (stage.frame_count for stage in solved(room, CHAIR).timeline.stages)
    by_name = {marker.name.split(" ", 1)[-1]: marker for marker in markers}
    frames = {"mine": 7, "walk": 1, "turn": 1 + walk, "sit": 1 + walk + turn, "key pose": walk + turn + sit}
    assert {name: marker.frame for name, marker in by_name.items()} == frames
    by_name["turn"].frame += 10
    by_name["key pose"].frame += 25
    get_session().live.tick(room.context, user_is_busy=False)
    entry, clip = exported(room, tmp_path, CHAIR)
    assert [stage["frame_count"] for stage in clip["plan"]["stages"]] == [walk + 10, turn - 10, sit + 25]
    assert entry["key_frame"] + 1 == by_name["key pose"].frame
    room.context.scene.smart_sockets.show_markers = False
    solved(room, CHAIR)
    assert markers.keys() == ["mine"]


def test_a_pose_made_by_hand_is_checked_exported_and_follows_its_chair(room, tmp_path):
    solved(room, CHAIR)
    room.ops.smart_sockets.edit_pose()
    bones = room.context.scene.smart_sockets.mannequin.pose.bones
    shin = bones["LeftShin"].rotation_quaternion.copy()
    bones["LeftShin"].rotation_quaternion = (1, 0, 0, 0)
    room.ops.smart_sockets.check_pose()
    assert ("foot_contact", "left_foot") in {(reason.code, reason.part) for reason in get_session().live.edited.reasons}
    bones["LeftShin"].rotation_quaternion = shin
    bones["LeftForeArm"].rotation_quaternion @= bones["LeftForeArm"].rotation_quaternion.copy().slerp((1, 0, 0, 0), 0.6)
    wrist = bone_heads(room, ["LeftHand"])[0]
    room.ops.smart_sockets.use_pose()
    room.data.objects["Chair"].location.y = -2
    entry, clip = exported(room, tmp_path, CHAIR)
    assert "key_pose" in entry["overrides"]
    np.testing.assert_allclose(clip["keyframe_targets"]["left_hand"]["xyz"], wrist - (0, 2, 0), atol=1e-3)


@pytest.mark.parametrize(
    ("remedy", "recorded"),
    [("accept_anyway", "accept_anyway"), ("ignore_obstacle", "ignored_obstacles"), ("loosen_limit", "limits")],
)
def test_each_remedy_gets_the_slot_accepted_and_is_recorded(room, tmp_path, remedy, recorded):
    assert not solved(room, "sit:Blocked:slot0").accepted
    lists = room.context.window_manager.smart_sockets
    assert lists.candidates[0].label == "Head · Beam"
    lists.candidate_index = 0
    get_session().live.tick(room.context, user_is_busy=False)
    (label,), ghost = get_session().live.picture.labels, get_session().live.inspected.pose
    assert "inside Beam" in label.text
    for _ in range(4):  # a loosened limit may only bring the next one to light
        getattr(room.ops.smart_sockets, remedy)()
        if solved(room, "sit:Blocked:slot0").accepted:
            break
    entry, clip = exported(room, tmp_path, "sit:Blocked:slot0")
    assert entry["status"] == "accepted"
    assert entry["overrides"][recorded]
    assert bool(clip["accepted_despite"]) == (remedy == "accept_anyway")
    if remedy == "accept_anyway":
        np.testing.assert_allclose(clip["keyframe_targets"]["pelvis"]["xyz"], ghost.root_position, atol=1e-5)


def test_a_batch_report_opens_and_its_remedy_lands_in_the_scene(blender, tmp_path):
    sample = ROOT / "sample_scenes" / "living_room.glb"
    assert main(["export", str(sample), "--out", str(tmp_path), "--object", "BlockedChair"]) == 3
    blender.ops.import_scene.gltf(filepath=str(sample))
    blender.ops.smart_sockets.open_report(filepath=str(tmp_path / "living_room" / "report.json"))
    lists = blender.context.window_manager.smart_sockets
    assert len(lists.candidates) == 200
    assert "inside Chest" in lists.candidates[0].name
    assert "inside Chest" in get_session().live.picture.labels[0].text
    blender.ops.smart_sockets.ignore_obstacle()
    assert slots()["sit:BlockedChair:slot0"].overrides.ignored_obstacles == ("Chest",)
    (tmp_path / "living_room" / "candidates.npz").write_bytes(b"PK broken")
    with pytest.raises(RuntimeError, match=r"candidates\.npz: is damaged"):
        blender.ops.smart_sockets.open_report(filepath=str(tmp_path / "living_room" / "report.json"))


@pytest.mark.parametrize(("size", "unit"), [(0.25, 1.0), (100, 1.0), (0.25, 0.01)])
def test_a_wrong_scale_is_mended_as_advised_and_the_chair_stays_on_its_spot(blender, size, unit):
    blender.context.scene.unit_settings.scale_length = unit
    seat = blender_thing(blender, "Chair", chair(), location=np.divide((2, 1, 0), unit), scale=(size / unit,) * 3)
    seat.parent = parent = blender.data.objects.new("Import", None)
    blender.context.scene.collection.objects.link(parent)
    blender.ops.object.select_all(action="SELECT")
    blender.ops.smart_sockets.find()
    (sentence,), factor = get_session().live.advice
    assert "scale looks wrong" in sentence and "--scale" not in sentence
    before = get_session().live.reading.geometry["Chair"].bounds_world
    blender.ops.ed.undo_push(message="Before")
    blender.ops.smart_sockets.scale_selection(factor=factor)
    blender.ops.ed.undo_push(message="After")
    after = get_session().live.reading.geometry["Chair"].bounds_world
    np.testing.assert_allclose(after[:, 2], (0, 0.9), atol=0.03)
    np.testing.assert_allclose(after.mean(axis=0)[:2], before.mean(axis=0)[:2], atol=1e-3)
    assert solved(blender, CHAIR).accepted and not get_session().live.advice.sentences
    blender.ops.ed.undo()
    assert not slots() and blender.data.objects["Import"].scale[:] == (1, 1, 1)


def test_the_panels_notes_last_until_the_scene_changes(room, tmp_path):
    for item in room.context.scene.objects:
        item.select_set(item.name == "Beam")
    room.ops.smart_sockets.find()
    room.ops.smart_sockets.export(directory=str(tmp_path))
    assert get_session().live.advice.sentences[0].startswith("No socket on Beam: ")
    assert get_session().live.exported == ("Exported 4 clips; 1 rejected", str(tmp_path / "untitled"))
    room.data.objects["Beam"].location.z += 1
    get_session().live.refresh(room.context)
    assert not get_session().live.advice.sentences and get_session().live.exported is None


def test_a_simulation_is_not_offered_for_checking_but_a_preview_after_it_is(blender):
    blender_thing(blender, "Chair", chair())
    ops = blender.ops.smart_sockets
    ops.find()
    ops.simulate()
    assert not ops.check_motion.poll() and not ops.repair_motion.poll()
    ops.preview()
    assert ops.check_motion.poll()


def test_the_samples_blocked_chair_is_mended_as_the_manual_says(blender):
    blender.ops.smart_sockets.open_sample()
    blender.data.objects["Chest"].location.x -= 0.6
    blender.ops.smart_sockets.solve()
    assert [result.accepted for result in get_session().live.results.latest.values()] == [True] * 12


def test_mistakes_are_reported_in_words(room):
    with pytest.raises(RuntimeError, match="Save the file first"):
        room.ops.smart_sockets.export()
    with pytest.raises(RuntimeError, match="No socket is named 'sit:Chair:slot9'"):
        room.ops.smart_sockets.flip(slot_id="sit:Chair:slot9")


def test_accepting_anyway_covers_only_what_failed_then(room):
    look_at_blocked(room)
    room.ops.smart_sockets.accept_anyway()
    assert solved(room, "sit:Blocked:slot0").accepted
    blender_thing(room, "Crate", [((5.8, -0.2, 0.45), (6.2, 0.1, 0.8))])
    result = solved(room, "sit:Blocked:slot0")
    assert (result.accepted, result.reasons[0].obstacle) == (False, "Crate")


def test_no_remedy_is_taken_from_stale_candidates(room):
    look_at_blocked(room)
    room.data.objects["Blocked"].location.x += 0.8
    with pytest.raises(RuntimeError, match="solve again first"):
        room.ops.smart_sockets.accept_anyway()


def test_a_pose_made_by_hand_waits_while_another_socket_is_looked_at(room):
    solved(room, CHAIR)
    room.ops.smart_sockets.edit_pose()
    room.context.scene.smart_sockets.mannequin.pose.bones["LeftShin"].rotation_quaternion = (1, 0, 0, 0)
    foot = bone_heads(room, ["LeftFoot"])
    for slot_id in (CHAIR, "sit:Sofa:slot0"):
        choose(room, slot_id)
    assert bone_heads(room, ["LeftFoot"])[0, 0] > 2
    choose(room, CHAIR)
    np.testing.assert_allclose(bone_heads(room, ["LeftFoot"]), foot, atol=1e-4)


def test_a_deleted_mannequin_leaves_nothing_and_a_new_one_is_posed(room):
    hips = solved(room, CHAIR).pose.root_position
    room.data.objects.remove(room.context.scene.smart_sockets.mannequin)
    choose(room, CHAIR)
    assert "Mannequin Body" not in room.data.objects
    assert not room.data.collections
    room.ops.smart_sockets.add_mannequin()
    np.testing.assert_allclose(bone_heads(room, ["Hips"])[0], hips, atol=1e-4)


def test_sliding_every_marker_changes_no_timing(room):
    solved(room, CHAIR)
    for marker in room.context.scene.timeline_markers:
        marker.frame += 100
    choose(room, CHAIR)
    choose(room, "sit:Sofa:slot0")
    assert not slots()[CHAIR].overrides.stage_frames
    assert min(marker.frame for marker in room.context.scene.timeline_markers) == 101


def test_two_scenes_of_a_file_export_side_by_side(room, tmp_path):
    room.ops.smart_sockets.open_sample(sample="waiting_room")
    room.ops.smart_sockets.export(directory=str(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["untitled_Waiting_Room"]


@pytest.mark.parametrize("change", ["apply", "origin"])
def test_sockets_stay_put_through_apply_transform_and_set_origin(blender, change):
    item = blender_thing(
        blender, "Chair", np.array(chair()) / 2, location=(1, 2, 0), rotation_euler=(0, 0, 1), scale=(2, 2, 2)
    )
    blender.ops.smart_sockets.find()
    blender.ops.smart_sockets.drag(
        slot_id=CHAIR, handle="left_foot", location=solved(blender, CHAIR).pose.at("LeftFoot")
    )
    before = solved(blender, CHAIR).pose
    item.select_set(True)
    blender.context.view_layer.objects.active = item
    blender.ops.object.transform_apply() if change == "apply" else blender.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    for _ in range(2):  # as read, and again once they have been stored anew
        np.testing.assert_allclose(solved(blender, CHAIR).pose.positions, before.positions, atol=0.01)
        blender.ops.smart_sockets.find()
    assert list(slots()) == [CHAIR]


@pytest.fixture
def workshop(blender):
    blender_thing(blender, "Box", [((-0.2, -0.15, 0), (0.2, 0.15, 0.3))])
    blender_thing(blender, "Table", table(), location=(0, 3, 0))
    blender_thing(blender, "Chair", chair(), location=(3, 3, 0))
    for action, name in (("pickup", "Box"), ("place", "Table"), ("carry", "Table"), ("sit", "Chair")):
        blender.context.scene.smart_sockets.action = action
        for item in blender.data.objects:
            item.select_set(item.name == name)
        blender.ops.smart_sockets.find()
    return blender


def test_every_action_is_solved_live_as_it_is_exported(workshop, tmp_path):
    assert set(slots()) == {"pickup:Box:slot0", "place:Table:slot0", "carry:Table:slot1", CHAIR}
    workshop.ops.smart_sockets.solve()
    workshop.ops.smart_sockets.export(directory=str(tmp_path))
    for entry in load(tmp_path / "untitled" / "report.json")["primitives"]:
        pose = solved(workshop, entry["id"]).pose
        targets = load(tmp_path / "untitled" / entry["folder"] / "primitive_constraints.json")["keyframe_targets"]
        assert targets["left_hand"]["xyz"] == pose.at("LeftHand").tolist()
        np.testing.assert_allclose(bone_heads(workshop, pose.skeleton.names), pose.positions, atol=1e-4)
        assert {"seat", "facing", "pelvis", "right_hand"} <= set(get_session().live.handles)


def test_a_removed_socket_of_any_action_stays_removed_on_a_similar_object(workshop):
    twin = blender_thing(workshop, "Twin", table(), location=(0, 6, 0))
    workshop.ops.smart_sockets.remove(slot_id="place:Table:slot0")
    workshop.ops.smart_sockets.copy_to_similar(slot_id="carry:Table:slot1")
    workshop.context.scene.smart_sockets.action = "place"
    for item in workshop.data.objects:
        item.select_set(item == twin)
    workshop.ops.smart_sockets.find()
    assert [slot.action for slot in slots().values() if slot.object == "Twin"] == ["carry"]


def test_dragging_a_place_socket_moves_where_the_load_lands(workshop):
    solved(workshop, "place:Table:slot0")
    spot = get_session().live.handles["seat"] + np.array([0.3, 0.0, 0.0])
    workshop.ops.smart_sockets.drag(handle="seat", location=spot)
    landed = solved(workshop, "place:Table:slot0").binding.moved["Box"][:3, 3]
    np.testing.assert_allclose(landed[::2], (spot[0], 0.752), atol=0.02)
    workshop.ops.smart_sockets.set_load(slot_id="pickup:Box:slot0", mass=60)
    assert solved(workshop, "place:Table:slot0").reasons[0].code == "too_heavy"


@pytest.mark.parametrize("slot_id", [CHAIR, "pickup:Box:slot0", "place:Table:slot0"])
def test_the_person_follows_every_update_of_a_drag_and_goes_back_if_it_is_dropped(workshop, slot_id):
    from smart_sockets.addon.handles.picking import Spot

    before = solved(workshop, slot_id).pose
    live = get_session().live
    grip = live.grip(Handle.ANCHOR)
    start = live.handles[Handle.ANCHOR]
    shift = 0.02 * right_of(before.front)
    for step in range(1, 5):
        live.drag(workshop.context, grip.moved_to(Spot(start + step * shift)))
        assert (bone_heads(workshop, ["Hips"])[0] - before.root_position) @ shift / 0.02 == pytest.approx(
            0.02 * step, abs=0.015
        )
    live.end_drag()
    np.testing.assert_array_equal(solved(workshop, slot_id).pose.positions, before.positions)


def test_the_other_sitters_at_a_table_have_a_ghost_of_their_chair_under_them(blender):
    blender_thing(blender, "Table", table(1.8))
    blender_thing(blender, "Chair", chair(), location=(0, 0.45, 0))
    blender_thing(blender, "Other", chair(), location=(0, -0.45, 0), rotation_euler=(0, 0, np.pi))
    blender.ops.smart_sockets.find()
    solved(blender, CHAIR)
    live = get_session().live
    hips = live.results.latest["sit:Other:slot0"].pose.root_position
    ghost = live.picture.ghosts[0]
    seat = ghost.points[np.isclose(ghost.colours[:, :3], SOCKET).all(axis=1)]
    assert seat[:, 1].min() < hips[1] - 0.1 < -0.75
    assert seat[:, 2].min() == pytest.approx(0, abs=1e-5)


def test_steps_show_as_one_row_and_export_as_one_clip(workshop, tmp_path):
    workshop.context.scene.smart_sockets.steps = "pickup:Box,place:Table,sit:Chair"
    result = solved(workshop, "steps")
    assert [part.slot.action for part in result.chain] == ["pickup", "place", "sit"]
    assert len(get_session().live.picture.ghosts) == 2
    entry, clip = exported(workshop, tmp_path, CHAIR)
    assert entry["after"] == ["pickup:Box:slot0", "place:Table:slot0"]
    assert clip["keyframe_targets"]["pelvis"]["xyz"] == result.pose.root_position.tolist()


def test_the_mannequin_is_made_again_for_another_skeleton(workshop):
    workshop.context.scene.smart_sockets.skeleton = "g1"
    workshop.ops.smart_sockets.add_mannequin()
    pose = solved(workshop, CHAIR).pose
    assert pose.skeleton.name == "g1"
    np.testing.assert_allclose(bone_heads(workshop, pose.skeleton.names), pose.positions, atol=1e-4)


def test_smpl_takes_its_joints_from_an_armature(workshop):
    stored = workshop.context.scene.smart_sockets
    stored.skeleton = "smplx"
    workshop.ops.smart_sockets.add_mannequin()
    usual = solved(workshop, CHAIR).pose.skeleton
    rig = workshop.data.objects.new("Tall", stored.mannequin.data.copy())
    workshop.context.scene.collection.objects.link(rig)
    rig.scale, rig.location = (1.06,) * 3, (9, 9, 0)
    stored.body_armature = rig
    result = solved(workshop, CHAIR)
    assert result.accepted
    np.testing.assert_allclose(result.pose.skeleton.rest, 1.06 * usual.rest, atol=1e-4)


def test_dragging_a_holding_hand_moves_its_grasp_for_the_whole_clip(workshop):
    before = solved(workshop, "pickup:Box:slot0")
    workshop.ops.smart_sockets.drag(handle="left_hand", location=before.pose.at("LeftHand") + np.array([0, 0, 0.06]))
    after = solved(workshop, "pickup:Box:slot0")
    assert after.accepted
    assert not after.slot.overrides.pins
    for result, rise in ((before, 0.0), (after, 0.06)):
        left, right = (result.progress.held.grasp[f"{side}_grasp_side"].position[2] for side in ("left", "right"))
        assert left - right == pytest.approx(rise, abs=1e-3)


def test_the_next_rejected_socket_is_looked_at_from_inside_its_room(room):
    walls = [((x, -1.5, 0), (x + 0.1, 1.5, 2.4)) for x in (4.6, 7.3)]
    walls += [((4.6, y, 0), (7.4, y + 0.1, 2.4)) for y in (-1.6, 1.5)]
    blender_thing(room, "Booth", [*walls, ((4.6, -1.6, 2.4), (7.4, 1.6, 2.5))])
    solved(room, CHAIR)
    room.ops.smart_sockets.look_at(next_rejected=True)
    live = get_session().live
    assert live.active_id == "sit:Blocked:slot0"
    assert live.inspector.is_focused_on_why(live.shown)
    view = next(area for area in room.context.screen.areas if area.type == "VIEW_3D").spaces.active.region_3d
    eye = np.array(view.view_location) + view.view_distance * np.array(view.view_rotation.to_matrix())[:, 2]
    assert np.all((eye > (4.7, -1.5, 0)) & (eye < (7.3, 1.5, 2.4)))
    assert np.linalg.norm(np.array(view.view_location)[:2] - (6, 0)) < 0.4


def test_a_long_object_name_cannot_cut_off_which_socket_a_row_is(room):
    row = room.context.window_manager.smart_sockets.slots["sit:Sofa:slot1"]
    assert (row.label, row.detail) == ("Sofa", "slot1")


def test_a_chair_that_was_cut_out_of_a_mesh_is_told_what_holds_its_place(blender):
    from_afar = [((x0 + 3, y0, z0), (x1 + 3, y1, z1)) for (x0, y0, z0), (x1, y1, z1) in chair()]
    both = blender_thing(blender, "Chairs", [*chair(), *from_afar])
    blender.ops.smart_sockets.find()
    cut = blender_thing(blender, "Cut", from_afar)
    rest = blender_thing(blender, "Rest", chair())
    both.data = rest.data
    blender.data.objects.remove(rest)
    cut.select_set(True)
    blender.ops.smart_sockets.find()
    assert "A socket of Chairs" in get_session().live.advice.sentences[0]
    both.select_set(True)
    blender.ops.smart_sockets.find()
    assert sorted(slot.object for slot in slots().values()) == ["Chairs", "Cut"]
    assert not get_session().live.advice.sentences
