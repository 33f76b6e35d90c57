"""What `test_window.py` runs inside Blender, with the extension installed from its zip."""

import json
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).parent))
import window_robot as robot
from window_robot import call, live, settled

LAYOUT, OUT = map(Path, sys.argv[-2:])
SLOT = "sit:Sofa:slot1"
MOVES = {
    "seat": (0.12, -0.04, 0),
    "facing": (0.13, 0, 0),
    "floor_radius": (-0.1, 0, 0),
    "approach_radius": (0.1, 0, 0),
    "approach": (0.1, -0.1, 0),
    "start": (0.1, -0.3, 0),
    "pelvis": (0, -0.08, 0),
    "left_foot": (0.1, 0, 0),
    "right_foot": (-0.1, 0, 0),
    "left_hand": (0.1, 0, 0.1),
    "right_hand": (-0.1, 0, 0.1),
    "left_knee": (0.12, 0, 0),
    "right_knee": (-0.12, 0, 0),
    "left_elbow": (0.1, 0, 0.03),
    "right_elbow": (-0.1, 0, 0.03),
    "chest": (0.08, 0, 0),
    "gaze": (0.5, 0, 0),
}
SWUNG = ("knee", "elbow", "chest")
BONES = {
    "pelvis": "Hips",
    "left_foot": "LeftFoot",
    "right_foot": "RightFoot",
    "left_hand": "LeftHand",
    "right_hand": "RightHand",
    "left_knee": "LeftShin",
    "right_knee": "RightShin",
    "left_elbow": "LeftForeArm",
    "right_elbow": "RightForeArm",
}


def stored():
    """Straight from Blender's data, and not through the extension."""
    slot = bpy.data.objects["Sofa"].smart_sockets.slots["slot1"]
    return [(s.name, s.position[:], s.front[:], s.radius) for s in slot.sockets], slot.overrides_json


def bones():
    rig = bpy.context.scene.smart_sockets.mannequin
    return {bone.name: np.array(rig.matrix_world @ bone.head) for bone in rig.pose.bones}


def furthest(a, b):
    return max(np.linalg.norm(a[name] - b[name]) for name in a)


def handle(name):
    return Vector(live().handles[name])


def first_start():
    call(bpy.ops.smart_sockets.open_sample)
    yield from robot.pause(20)
    robot.longest_pause, activities = 0.0, set()
    yield from robot.until(lambda: activities.add(robot.session().activity) or live(), 400)
    waits = [activity for activity in activities if activity and "compile" in activity]
    print(f"compiled for {len(waits)} s; the window's longest pause was {robot.longest_pause:.2f} s")
    assert len(waits) > 1, "the window did not run while the kernels compiled"
    yield from settled()
    rows = bpy.context.window_manager.smart_sockets
    assert len(rows.slots) == 12
    rows.slot_index = rows.slots.find(SLOT)
    robot.viewport()[0].spaces.active.show_region_ui = True
    yield from settled()
    call(bpy.ops.ed.undo_push, message="Ready")


def drag_and_undo(name, move):
    yield from robot.look_at(handle(name), 3.2, yaw=0.25)
    before, posed, goal = stored(), bones(), handle(name) + Vector(move)
    yield from robot.grab_and_move(handle(name), goal)
    assert stored() == before, "a drag stores nothing until it ends"
    during = bones()
    yield from robot.release(goal)
    yield from settled()
    assert stored() != before, f"{name}: nothing was stored"
    if name.endswith(("hand", "gaze")):
        assert (robot.pixel_of(handle(name)) - robot.pixel_of(goal)).length < 3
    elif name.endswith(SWUNG):
        assert (handle(name) - goal).length < 0.06, f"{name} is at {handle(name)}, not {goal}"
    elif name == "facing":
        assert (handle(name) - handle("seat")).angle(goal - handle("seat")) < 0.03
    else:
        assert (handle(name) - goal).length < 0.03, f"{name} is at {handle(name)}, not {goal}"
    if name in BONES:
        assert np.linalg.norm(bones()[BONES[name]] - handle(name)) < 0.02
    if name == "gaze":
        eyes = Vector(bones()["LeftEye"] + bones()["RightEye"]) / 2
        assert abs((handle(name) - eyes).angle(bones()["LeftEye"] - bones()["RightEye"]) - np.pi / 2) < 0.03
    if name in (*BONES, "seat", "facing", "chest", "gaze"):
        assert furthest(during, posed) > 0.04, f"{name}: the mannequin did not follow during the drag"
        assert furthest(bones(), posed) > 0.04
    if name == "start":
        assert np.linalg.norm(live().shown.timeline.root_keys[0].position - goal) < 0.03
    yield from robot.press("Z", ctrl=True)
    yield from settled()
    assert stored() == before, f"{name}: one undo did not restore the socket"
    assert furthest(bones(), posed) < 1e-4, f"{name}: undo did not restore the pose"
    print(f"{name}: dragged and undone")


def escape_cancels():
    before, posed = stored(), bones()
    yield from robot.grab_and_move(handle("seat"), handle("seat") + Vector((0.15, 0, 0)))
    yield from robot.press("ESC")
    yield from robot.release(handle("seat"))
    yield from settled()
    assert stored() == before
    assert furthest(bones(), posed) < 1e-4


def the_gallery_fills_and_its_buttons_undo():
    before = stored()
    robot.sidebar().active_panel_category = "Sockets"
    bpy.context.window_manager.smart_sockets.shows_gallery = True
    robot.longest_pause = 0.0
    yield from robot.until(lambda: live().gallery.is_complete, 240)
    print(f"the gallery filled; the window's longest pause was {robot.longest_pause:.2f} s")
    assert sum(bool(robot.session().icons.id_of(card.style)) for card in live().gallery.cards) >= 6
    call(bpy.ops.smart_sockets.set_style, style="legs_crossed")
    yield from settled()
    bpy.context.window_manager.smart_sockets.shows_gallery = False
    robot.viewport()[0].tag_redraw()
    for name, across in (("mirror_style", 0.25), ("shuffle", 0.55)):
        posed = bones()
        yield from robot.press("LEFTMOUSE", (yield from robot.button(name, across)))
        yield from settled()
        assert live().shown.accepted and furthest(bones(), posed) > 0.1, name
    for _ in range(3):
        yield from robot.press("Z", ctrl=True)
        yield from settled()
    assert stored() == before


def furniture_carries_the_person():
    sofa, posed = bpy.data.objects["Sofa"], bones()
    for item in bpy.context.scene.objects:
        item.select_set(item == sofa)
    yield from robot.press("G")
    yield from robot.press("X")
    for x in range(610, 700, 15):
        yield from robot.send("MOUSEMOVE", pixel=(x, 500))
    yield from robot.pause(6)
    assert robot.window().modal_operators
    assert abs(bones()["Hips"][0] - posed["Hips"][0] - (sofa.location.x + 1.18)) < 0.02 < sofa.location.x + 1.18
    yield from robot.press("ESC")
    yield from settled()
    assert furthest(bones(), posed) < 1e-4


def markers_set_the_timing():
    markers = {marker.name[2:]: marker for marker in bpy.context.scene.timeline_markers}
    assert set(markers) == {"walk", "turn", "sit", "key pose"}
    markers["key pose"].frame += 16  # of the scene's 24 a second
    yield from robot.pause(10)
    yield from settled()
    assert live().shown.timeline.stages[-1].frame_count == 80


def pose_mode_is_checked_live():
    call(bpy.ops.smart_sockets.edit_pose)
    yield from robot.pause(10)
    bpy.context.scene.smart_sockets.mannequin.pose.bones["LeftShin"].rotation_quaternion = (1, 0, 0, 0)
    yield from robot.until(lambda: live().edited and live().edited.reasons, 10)
    call(bpy.ops.smart_sockets.discard_pose)
    yield from settled()
    assert live().edited is None


def a_click_adds_a_socket():
    yield from robot.look_at((-1.18, 0.78, 0.37), 3.0)
    call(bpy.ops.smart_sockets.add, "INVOKE_DEFAULT")
    yield from robot.pause(10)
    yield from robot.press("LEFTMOUSE", robot.pixel_of((-1.5, 0.7, 0.368)))
    yield from settled()
    assert live().active_id == "sit:CoffeeTable:slot0"
    assert (handle("seat") - Vector((-1.5, 0.7, 0.368))).length < 0.02
    yield from robot.press("Z", ctrl=True)
    yield from settled()
    assert not bpy.data.objects["CoffeeTable"].smart_sockets.slots


def export_runs_in_slices_and_escape_stops_it():
    bpy.context.scene.smart_sockets.out = str(OUT)
    assert call(bpy.ops.smart_sockets.export, "INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from robot.press("ESC")
    yield from settled()
    assert not (OUT / "untitled_Living_Room").exists()
    call(bpy.ops.smart_sockets.export, "INVOKE_DEFAULT")
    started = time.monotonic()
    yield from settled(240)  # software OpenGL redraws the window between slices
    print(f"exported in {time.monotonic() - started:.0f} s")
    clip = json.loads((OUT / "untitled_Living_Room" / "sit_Sofa_slot1" / "primitive_constraints.json").read_bytes())
    assert np.allclose(clip["keyframe_targets"]["left_hand"]["xyz"], live().results.latest[SLOT].pose.at("LeftHand"))


def a_preview_and_a_simulation_play_and_clear():
    before, posed = set(bpy.data.objects.keys()), bones()
    for operator in (bpy.ops.smart_sockets.preview, bpy.ops.smart_sockets.simulate):
        assert call(operator, "INVOKE_DEFAULT") == {"RUNNING_MODAL"}
        yield from robot.until(lambda: not robot.window().modal_operators, 120)
        yield from robot.until(lambda: bpy.context.scene.frame_current > 3)
        assert bpy.context.scene.smart_sockets.mannequin.hide_viewport and "Motion" in bpy.data.objects
        call(bpy.ops.smart_sockets.clear_playback)
        yield from settled()
    assert live().simulations and set(bpy.data.objects.keys()) == before
    assert furthest(bones(), posed) < 1e-4


def a_pick_up_socket_drags_too():
    bpy.context.scene.smart_sockets.action = "pickup"
    for item in bpy.context.scene.objects:
        item.select_set(item.name == "Box")
    call(bpy.ops.smart_sockets.find)
    yield from settled()
    assert live().active_id == "pickup:Box:slot0"
    yield from robot.look_at(handle("seat"), 3.2, yaw=1.2)
    posed, goal = bones(), handle("left_foot") + Vector((-0.08, -0.05, 0))
    yield from robot.grab_and_move(handle("left_foot"), goal)
    assert np.linalg.norm(bones()["LeftFoot"] - goal) < 0.03
    yield from robot.release(goal)
    yield from settled()
    assert "left_foot" in bpy.data.objects["Box"].smart_sockets.slots[0].overrides_json
    yield from robot.press("Z", ctrl=True)
    yield from settled()
    assert furthest(bones(), posed) < 1e-4


def a_layout_is_imported_in_one_undo_step():
    before = set(bpy.data.objects.keys())
    assert call(bpy.ops.smart_sockets.import_sage, "INVOKE_DEFAULT", filepath=str(LAYOUT)) == {"RUNNING_MODAL"}
    yield from settled()
    assert live().results.latest["sit:seat_a:slot0"].accepted
    yield from robot.press("Z", ctrl=True)
    yield from settled()
    assert set(bpy.data.objects.keys()) == before and "sit:seat_a:slot0" not in live().slots


def add_box(low, high):
    call(bpy.ops.mesh.primitive_cube_add, size=1, location=np.add(low, high) / 2, scale=np.subtract(high, low))
    return bpy.context.view_layer.objects.active


def lean_is_found_on_bare_boxes():
    """In a scene of its own. It returns the wall and the counter, with no sockets on them."""
    robot.window().scene = bpy.data.scenes.new("Kitchen")
    yield from robot.pause()
    wall = add_box((-2, 2.0, 0), (2, 2.15, 2.6))
    counter = add_box((-1, -0.3, 0), (1, 0.5, 1.0))
    counter.select_set(False)
    bpy.context.scene.smart_sockets.action = "lean"
    call(bpy.ops.smart_sockets.find)
    call(bpy.ops.smart_sockets.solve)
    yield from settled()
    accepted = {result.slot.object for result in live().results.latest.values() if result.accepted}
    assert accepted == {wall.name, counter.name}
    while live().slots:
        call(bpy.ops.smart_sockets.reset)
    return wall.name, counter.name


def a_lean_is_clicked_dragged_and_previewed(name, click, lands, goal, front):
    yield from robot.look_at(click, 4.5, yaw=0.7)
    call(bpy.ops.smart_sockets.add, "INVOKE_DEFAULT")
    yield from robot.pause(10)
    yield from robot.press("LEFTMOUSE", robot.pixel_of(click))
    yield from settled()
    assert (live().active.action, live().active.object) == ("lean", name)
    assert (handle("seat") - Vector(lands)).length < 0.03, handle("seat")
    assert live().shown.accepted, live().shown.reasons
    posed = bones()
    yield from robot.grab_and_move(handle("seat"), goal)
    assert furthest(bones(), posed) > 0.3, "the mannequin did not follow during the drag"
    yield from robot.release(goal)
    yield from settled()
    assert (handle("seat") - Vector(goal)).length < 0.03, handle("seat")
    assert (handle("facing") - handle("seat")).angle(front) < 0.03
    assert live().shown.accepted, live().shown.reasons
    assert call(bpy.ops.smart_sockets.preview, "INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from robot.until(lambda: not robot.window().modal_operators, 120)
    yield from robot.until(lambda: bpy.context.scene.frame_current > 3)
    assert "Motion" in bpy.data.objects
    call(bpy.ops.smart_sockets.clear_playback)
    yield from settled()
    print(f"lean on {name}: clicked, dragged and previewed")


def lean_works_on_a_wall_and_a_counter():
    wall, counter = yield from lean_is_found_on_bare_boxes()
    yield from a_lean_is_clicked_dragged_and_previewed(
        wall, click=(0.3, 2, 1.3), lands=(0.3, 2, 1.3), goal=(0.9, 2, 1.2), front=(0, -1, 0)
    )
    yield from a_lean_is_clicked_dragged_and_previewed(
        counter, click=(0.3, -0.15, 1), lands=(0.3, -0.3, 1), goal=(1, 0.1, 0.9), front=(1, 0, 0)
    )


def add_thing(name, bounds, location=(0, 0, 0), yaw=0.0):
    """One nameless mesh of several boxes."""
    parts = [add_box(*box) for box in bounds]
    for item in bpy.context.scene.objects:
        item.select_set(item in parts)
    call(bpy.ops.object.join)
    call(bpy.ops.object.transform_apply)
    item = parts[-1]
    item.name, item.location, item.rotation_euler.z = name, location, yaw
    item.select_set(False)


def legged(width, depth, height):
    corners = [(x, y) for x in (-width / 2, width / 2 - 0.04) for y in (-depth / 2, depth / 2 - 0.04)]
    top = (-width / 2, -depth / 2, height - 0.03), (width / 2, depth / 2, height)
    return [top, *(((x, y, 0), (x + 0.04, y + 0.04, height - 0.03)) for x, y in corners)]


def a_dining_room_goes_from_find_to_a_playing_preview():
    robot.window().scene = bpy.data.scenes.new("Dining")
    yield from robot.pause()
    add_thing("A", [((-3, -3, -0.1), (3, 3, 0))])
    add_thing("B", legged(1.6, 0.9, 0.75))
    seat = [*legged(0.44, 0.44, 0.45), ((-0.22, 0.18, 0.45), (0.22, 0.22, 0.9))]
    add_thing("C", seat, (0, 0.45, 0))
    add_thing("D", seat, (0, -0.45, 0), np.pi)
    call(bpy.ops.smart_sockets.find)
    yield from settled(120)
    assert [(result.slot.object, result.accepted) for result in live().results.latest.values()] == [
        ("C", True),
        ("D", True),
    ]
    original = bpy.data.objects[live().active.object]
    stood = original.matrix_world.copy()
    assert call(bpy.ops.smart_sockets.preview, "INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from robot.until(lambda: not robot.window().modal_operators, 120)
    yield from robot.until(lambda: bpy.context.scene.frame_current > 3)
    assert robot.window().screen.is_animation_playing
    double = bpy.data.objects[f"{original.name} (moving)"]
    before = double.matrix_world.translation.copy()
    sitting = next(stage for stage in live().shown.timeline.stages if stage.name == "sit")
    bpy.context.scene.frame_set(bpy.context.scene.frame_preview_start + sitting.first_frame * 24 // 30)
    assert (double.matrix_world.translation - before).length > 0.4
    assert original.matrix_world == stood
    call(bpy.ops.smart_sockets.clear_playback)
    yield from settled()
    for side in ("left", "right"):
        call(bpy.ops.smart_sockets.set_side, side=side)
        yield from settled(120)
        assert (live().shown.accepted, live().shown.ways[-1].side) == (True, side)
    assert {"approach", "left_hand"} <= set(live().handles)
    print("dining room: found, previewed and entered from each side")


def a_preview_is_kept_only_once_it_was_worked_on():
    """A window has users of objects that no artist made, such as the outliner, and it undoes."""
    for works_on_it in (False, True):
        call(bpy.ops.smart_sockets.preview)
        yield from robot.until(lambda: bpy.context.scene.frame_current > 3)
        call(bpy.ops.screen.animation_cancel)
        for name in ("Previewed", "Selected"):
            call(bpy.ops.ed.undo_push, message=name)
            bpy.data.objects["Motion"].select_set(True)
        call(bpy.ops.ed.undo)
        yield from settled()
        if works_on_it:
            bpy.data.objects["Motion"].pose.bones["Head"].keyframe_insert("location", frame=5)
        call(bpy.ops.smart_sockets.clear_playback)
        yield from settled()
        assert ("Motion" in bpy.data.objects) == ("Kept Motion" in bpy.data.collections) == works_on_it
    call(bpy.ops.smart_sockets.edit_pose)
    call(bpy.ops.smart_sockets.discard_pose)
    rigs = len(bpy.data.armatures)
    bpy.context.scene.smart_sockets.skeleton = "smplx"
    call(bpy.ops.smart_sockets.add_mannequin)
    assert len(bpy.data.armatures) == rigs
    print("a preview is kept only once it was worked on")


def a_bed_is_found_dragged_and_lain_in():
    robot.window().scene = bpy.data.scenes.new("Bedroom")
    yield from robot.pause()
    mattress, headboard = ((-0.8, -1, 0), (0.8, 1, 0.5)), ((-0.8, 1, 0), (0.8, 1.05, 1))
    add_thing("Thing", [mattress, headboard, ((-0.7, 0.55, 0.5), (0.7, 0.95, 0.6))])
    bpy.context.scene.smart_sockets.action = "lie"
    call(bpy.ops.smart_sockets.find)
    yield from settled()
    assert len(live().slots) == 2 and live().shown.accepted, live().shown.reasons
    posed = bones()
    assert posed["Head"][1] > 0.6 and posed["Head"][2] < 0.8 and posed["LeftFoot"][1] < -0.6
    yield from robot.look_at(handle("seat"), 4.5, pitch=0.7)
    goal = Vector((1.25 * handle("seat").x, handle("seat").y - 0.1, 0.5))
    yield from robot.grab_and_move(handle("seat"), goal)
    assert furthest(bones(), posed) > 0.08, "the mannequin did not follow during the drag"
    yield from robot.release(goal)
    yield from settled()
    assert (handle("seat") - goal).length < 0.03 and live().shown.accepted, live().shown.reasons
    assert call(bpy.ops.smart_sockets.preview, "INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from robot.until(lambda: not robot.window().modal_operators, 120)
    yield from robot.until(lambda: bpy.context.scene.frame_current > 3)
    call(bpy.ops.smart_sockets.clear_playback)
    yield from settled()
    print("a bed was found, and its socket dragged and previewed")


def script():
    yield from robot.press("ESC")  # the splash screen
    yield from first_start()
    for name, move in MOVES.items():
        yield from drag_and_undo(name, move)
    yield from escape_cancels()
    yield from the_gallery_fills_and_its_buttons_undo()
    yield from furniture_carries_the_person()
    yield from markers_set_the_timing()
    yield from pose_mode_is_checked_live()
    yield from a_click_adds_a_socket()
    yield from export_runs_in_slices_and_escape_stops_it()
    yield from a_preview_and_a_simulation_play_and_clear()
    yield from a_pick_up_socket_drags_too()
    yield from a_layout_is_imported_in_one_undo_step()
    yield from lean_works_on_a_wall_and_a_counter()
    yield from a_dining_room_goes_from_find_to_a_playing_preview()
    yield from a_preview_is_kept_only_once_it_was_worked_on()
    yield from a_bed_is_found_dragged_and_lain_in()
    print("every window check passed")


robot.run(script())
