"""A shot in Blender: writing it, storing it, its handles and markers, playing and baking it."""

import numpy as np
import pytest
from people import import_person

from smart_sockets import scene_from_blender
from smart_sockets.addon.session import get_session
from support import blender_thing, chair, load, slab, sofa, table


@pytest.fixture
def stage(blender):
    """Ada sits on the east chair, and Ben walks and then takes the west one."""
    blender.context.scene.render.fps = 30
    blender_thing(blender, "Floor", slab())
    chairs = [blender_thing(blender, name, chair(), location=(x, 1.5, 0)) for name, x in (("East", 1), ("West", -1))]
    add_actor(blender, "Ada", (-1, -1.5, 0))
    add_step(blender, "sit", target=chairs[0])
    add_actor(blender, "Ben", (2, -2, 0))
    add_step(blender, "walk_to", spot=(1, -1, 0))
    add_step(blender, "sit", target=chairs[1])
    return blender


def shot_of(bpy):
    return bpy.context.scene.smart_sockets.shot


def add_actor(bpy, name, start):
    bpy.context.scene.cursor.location = start
    bpy.ops.smart_sockets.add_actor(name=name)


def add_step(bpy, action, **values):
    bpy.ops.smart_sockets.add_step(action=action)
    actor = shot_of(bpy).actors[shot_of(bpy).actor_index]
    for name, value in values.items():
        setattr(actor.steps[actor.step_index], name, value)


def solved(bpy):
    bpy.ops.smart_sockets.solve()
    return get_session().live


def look_at(bpy, actor, step):
    lists = bpy.context.window_manager.smart_sockets
    lists.actor_index = actor
    lists.step_index = step
    return solved(bpy)


def steps_of(bpy, name):
    return solved(bpy).performance_of(name).steps


def move_marker(bpy, name, frames):
    next(marker for marker in bpy.context.scene.timeline_markers if marker.name.endswith(name)).frame += frames
    get_session().live.tick(bpy.context, user_is_busy=False)


def test_it_is_saved_with_the_file_and_exported_as_the_viewport_has_it(stage, tmp_path):
    wanted = [[step.first_frame for step in steps_of(stage, name)] for name in ("Ada", "Ben")]
    stage.data.objects["West"].name = "Renamed"
    stage.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    stage.ops.smart_sockets.save_shot(filepath=str(tmp_path / "shot.json"))
    assert load(tmp_path / "shot.json")["actors"][1]["steps"][1] == {"action": "sit", "object": "Renamed"}
    stage.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))
    stage.ops.smart_sockets.export(directory=str(tmp_path / "out"))
    actors = load(tmp_path / "out" / "room" / "report.json")["shot"]["actors"]
    assert [[step["first_frame"] for step in actor["steps"]] for actor in actors] == wanted
    before = solved(stage).reading.scene.shot
    shot_of(stage).actors.clear()
    stage.ops.smart_sockets.load_shot(filepath=str(tmp_path / "shot.json"))
    assert solved(stage).reading.scene.shot == before


def test_a_bad_step_is_marked_and_the_rest_stays(stage):
    stage.data.objects.remove(stage.data.objects["West"])
    assert [step.is_done for step in steps_of(stage, "Ben")] == [True, False]
    assert "Ben, step 2 (sit:West)" in get_session().live.shown.reasons[0].sentence
    assert steps_of(stage, "Ada")[0].is_done and get_session().problem is None


def test_whoever_waits_for_a_step_follows_it_when_it_is_moved_or_its_actor_renamed(stage):
    actors = shot_of(stage).actors
    shot_of(stage).actor_index = 0
    add_step(stage, "wait_for", step=2)
    shot_of(stage).actor_index = 1
    stage.ops.smart_sockets.move_step(direction="UP")
    actors["Ben"].shown_name = "Ada"
    assert [step.action for step in actors[1].steps] == ["sit", "walk_to"]
    assert (actors[0].steps[1].actor, actors[0].steps[1].step) == ("Ada 2", 1)


def test_each_step_has_its_handles(stage):
    live = look_at(stage, actor=1, step=0)
    assert set(live.staging.handles) == {"actor_start", "actor_heading", "actor_goal"} and not live.handles
    stage.ops.smart_sockets.drag_spot(handle="actor_goal", location=(2, 0, 0))
    stage.ops.smart_sockets.drag_spot(handle="actor_start", location=(3, -1, 0))
    keys = steps_of(stage, "Ben")[0].result.timeline.root_keys
    assert np.array([keys[0].position, keys[-1].position]) == pytest.approx(np.array([(3, -1, 0), (2, 0, 0)]), abs=0.02)
    hand = look_at(stage, actor=1, step=1).handles["left_hand"] + (0, 0, 0.15)
    stage.ops.smart_sockets.drag(handle="left_hand", location=hand)
    assert steps_of(stage, "Ben")[1].result.pose.at("LeftHand") == pytest.approx(hand, abs=0.03)
    assert steps_of(stage, "Ada")[0].is_done and get_session().live.staging.is_shown


def test_markers_retime_a_step(stage):
    walk, sit = steps_of(stage, "Ben")
    move_marker(stage, "2 Sit", 200)
    later = steps_of(stage, "Ben")[1]
    assert (later.first_frame, later.frame_count) == (sit.first_frame + 200, sit.frame_count)
    move_marker(stage, "2 key", 40)
    assert steps_of(stage, "Ben")[1].key_frame == pytest.approx(later.key_frame + 40, abs=2)
    move_marker(stage, "2 Sit", walk.first_frame + walk.frame_count - 10 - later.first_frame)
    assert steps_of(stage, "Ben")[0].frame_count == walk.frame_count - 10


def test_it_plays_and_bakes_on_a_character_and_a_stand_in_and_gives_the_character_back(stage, tmp_path):
    rig, bones = import_person(stage, tmp_path / "person.glb", height=1.6)
    rig.pose.bones[bones["head"]].location.x = 0.01
    shot_of(stage).actors["Ada"].character = rig
    before = set(stage.data.objects.keys())
    scene = stage.context.scene

    def hips_at_the_end(armature, bone):
        scene.frame_set(1 + get_session().live.results.played.frame_count)
        return np.array(armature.matrix_world @ armature.pose.bones[bone].head)

    stage.ops.smart_sockets.play_shot()
    wanted = {name: steps_of(stage, name)[-1].result.pose for name in ("Ada", "Ben")}
    assert wanted["Ada"].skeleton.stature < 1.65 < wanted["Ben"].skeleton.stature
    assert hips_at_the_end(rig, bones["left_thigh"]) == pytest.approx(wanted["Ada"].at("LeftLeg"), abs=0.01)
    stage.ops.smart_sockets.clear_playback()
    assert set(stage.data.objects.keys()) == before and not stage.data.actions
    assert tuple(rig.pose.bones[bones["head"]].location) == pytest.approx((0.01, 0, 0), abs=1e-6)

    for _ in range(2):
        stage.ops.smart_sockets.bake_shot()
    stand_in = shot_of(stage).actors["Ben"].stand_in
    assert [item for item in scene.objects if item.type == "ARMATURE"] == [rig, stand_in]
    assert hips_at_the_end(rig, bones["left_thigh"]) == pytest.approx(wanted["Ada"].at("LeftLeg"), abs=0.01)
    assert hips_at_the_end(stand_in, "LeftLeg") == pytest.approx(wanted["Ben"].at("LeftLeg"), abs=0.01)
    assert len(stage.data.actions) == 4 and steps_of(stage, "Ben")[1].is_done

    shot_of(stage).actors["Ada"].character = None
    stage.ops.smart_sockets.remove_actor()
    stage.ops.smart_sockets.clear_playback()
    assert rig.animation_data.action is None and stand_in.animation_data.action is None
    assert stand_in.children[0].name not in solved(stage).reading.geometry


def test_someone_whose_first_step_fails_stands_on_their_start_as_the_others_saw_them(stage, tmp_path):
    rig, bones = import_person(stage, tmp_path / "person.glb")
    shot_of(stage).actors["Ada"].character = rig
    shot_of(stage).actors["Ada"].steps[0].slot = "slot9"
    handles = look_at(stage, actor=0, step=0).staging.handles
    assert not steps_of(stage, "Ada")[0].is_done
    arrow = handles["actor_heading"] - handles["actor_start"]
    assert arrow[1] / arrow[0] == pytest.approx(3 / 2, abs=0.1)  # towards her chair
    stage.ops.smart_sockets.bake_shot()
    hand = np.array(rig.matrix_world @ rig.pose.bones[bones["left_hand"]].head)
    assert hand[2] < 1.0 and np.linalg.norm(hand[:2] - (-1, -1.5)) < 0.4


def test_playing_baking_and_clearing_plan_nothing_again(blender):
    ops = blender.ops.smart_sockets
    blender_thing(blender, "Floor", slab())
    blender_thing(blender, "Table", table(), location=(0, 1, 0))
    bounds = [((-0.12, -0.1, 0), (0.12, 0.1, 0.2))]
    box = blender_thing(blender, "Box", bounds, location=(0.013, 0.77, 0.75), rotation_euler=(0, 0, 0.137))
    add_actor(blender, "Ada", (0, -1, 0))
    add_step(blender, "pickup", target=box)
    planned = solved(blender).results.shot
    ops.play_shot()
    ops.bake_shot()
    assert box.animation_data.action is not None
    ops.clear_playback()
    assert solved(blender).results.shot is planned


def test_editing_a_found_socket_keeps_the_others_and_a_style_goes_to_the_step(blender):
    ops = blender.ops.smart_sockets
    couch = blender_thing(blender, "Sofa", sofa())
    blender.context.scene.smart_sockets.action = "lean"
    ops.add(object_name="Sofa", location=(0, 0.4, 0.85), front=(0, 1, 0))
    add_actor(blender, "Ada", (0, -2, 0))
    add_step(blender, "sit", target=couch, slot="slot0")
    hips = steps_of(blender, "Ada")[0].result.pose.root_position
    for operator in (ops.copy_to_similar, ops.remove, ops.reset):
        with pytest.raises(RuntimeError, match="Find Sockets first"):
            operator()
    ops.set_style(style="upright")
    assert steps_of(blender, "Ada")[0].result.style == "upright" and len(solved(blender).slots) == 1
    ops.drag(handle="left_hand", location=solved(blender).handles["left_hand"] + (0, 0, 0.1))
    assert sorted(slot.action for slot in solved(blender).slots.values()) == ["lean", "sit", "sit", "sit"]
    result = steps_of(blender, "Ada")[0].result
    assert "left_hand" in result.slot.overrides.pins and result.pose.root_position == pytest.approx(hips, abs=0.1)


def test_the_shot_is_exported_though_the_scene_has_steps(stage, tmp_path):
    stage.context.scene.smart_sockets.steps = "sit:East,stand"
    stage.ops.smart_sockets.export(directory=str(tmp_path))
    report = load(tmp_path / "untitled" / "report.json")
    assert len(report["shot"]["actors"]) == 2 and "so the steps are not" in report["warnings"][0]


def test_fill_writes_actors_that_can_be_edited(stage):
    shot_of(stage).actors.clear()
    stage.ops.smart_sockets.fill_shot(people=2)
    assert {actor.steps[0].target.name for actor in shot_of(stage).actors} == {"East", "West"}
    assert all(steps_of(stage, actor.name)[0].is_done for actor in shot_of(stage).actors)


def test_a_linked_sockets_override_is_of_one_instance_in_one_file(blender, tmp_path):
    ops = blender.ops.smart_sockets
    kit = blender.data.collections.new("Kit")
    blender.context.scene.collection.children.link(kit)
    blender_thing(blender, "Chair", chair(), collection=kit)
    ops.find()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    library = (tmp_path / "kit.blend").read_bytes()
    blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with blender.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    for name, x in (("One", -1), ("Two", 1)):
        item = blender.data.objects.new(name, None)
        item.instance_type, item.instance_collection, item.location.x = "COLLECTION", wanted.collections[0], x
        blender.context.scene.collection.objects.link(item)
    one, two = solved(blender).slots
    with pytest.raises(RuntimeError, match="Override for This Shot"):
        ops.set_style(slot_id=one, style="upright")
    ops.override_sockets(slot_id=one)
    ops.set_style(slot_id=one, style="upright")
    blender.data.objects["One"].name = "Renamed"
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "room.blend"))
    styles = {key: slot.overrides.style for key, slot in solved(blender).slots.items()}
    assert styles == {one.replace("One", "Renamed"): "upright", two: ""}
    ops.drop_override(object_name="Renamed/Chair")
    assert {slot.overrides.style for slot in solved(blender).slots.values()} == {""}
    assert (tmp_path / "kit.blend").read_bytes() == library


EDITS = {
    "add_actor": {},
    "remove_actor": {},
    "add_step": {"action": "wait"},
    "remove_step": {},
    "move_step": {"direction": "UP"},
    "set_step_slot": {"slot": "slot0"},
    "drag_spot": {"handle": "actor_heading", "location": (3, 3, 0)},
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_one_undo_step(stage, name):
    def shot():
        return scene_from_blender().shot

    before = shot()
    stage.ops.ed.undo_push()
    getattr(stage.ops.smart_sockets, name)("EXEC_DEFAULT", True, **EDITS[name])
    assert shot() != before
    stage.ops.ed.undo()
    assert shot() == before
