"""Takes the manual's screenshots in a real window: `make pictures`."""

import subprocess
import sys
from pathlib import Path

import bpy
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).parent))
import window_robot as robot
from window_robot import call, live, open_only, settled

OUT = Path(sys.argv[-1])


def picture(name, crop=None):
    area = robot.viewport()[0]
    path = OUT / f"{name}.png"
    yield from robot.screenshot(path)
    crop = crop or f"{area.width}x{area.height - 26}+{area.x}+{robot.window().height - area.y - area.height + 26}"
    subprocess.run(["convert", path, "-crop", crop, "+repage", "-strip", path], check=True)


def with_timeline():
    return f"{robot.viewport()[0].width}x{robot.window().height - 70}+0+50"


def choose(slot_id):
    rows = bpy.context.window_manager.smart_sockets
    rows.slot_index = rows.slots.find(slot_id)
    yield from settled()


def frames_of_a_way_in():
    yield from choose("sit:DiningChair1:slot0")
    stages = {stage.name: stage for stage in live().shown.timeline.stages}
    stored = bpy.context.scene.smart_sockets
    stored.show_overlay = False
    call(bpy.ops.smart_sockets.preview)
    call(bpy.ops.screen.animation_cancel)
    yield from robot.look_at((3.1, 0.65, 0.7), 5.4, 1.0, 1.1)
    moments = (("pull", 0.3), ("pull", 1), ("step in", 0.65), ("sit", 0.45), ("scoot", 0.1), ("scoot", 1))
    area = robot.viewport()[0]
    paths = [OUT / f"frame{number}.png" for number in range(len(moments))]
    for path, (name, share) in zip(paths, moments, strict=True):
        frame = stages[name].first_frame + round(share * (stages[name].frame_count - 1))
        bpy.context.scene.frame_set(bpy.context.scene.frame_preview_start + frame * bpy.context.scene.render.fps // 30)
        yield from picture(path.stem, f"420x440+{area.width // 2 - 230}+130")
    rows = ["(", *paths[:3], "+append", ")", "(", *paths[3:], "+append", ")"]
    subprocess.run(["convert", *rows, "-append", "-strip", OUT / "way-in.png"], check=True)
    for path in paths:
        path.unlink()
    call(bpy.ops.smart_sockets.clear_playback)
    stored.show_overlay = True


def gallery():
    yield from open_only("active")
    yield from choose("sit:Sofa:slot0")
    lists = bpy.context.window_manager.smart_sockets
    lists.shows_gallery = True
    call(bpy.ops.smart_sockets.set_style, style="legs_crossed")
    yield from robot.look_at((-1.0, 1.8, 0.6), 3.6, 1.25, 0.4)
    yield from settled()
    yield from robot.until(lambda: live().gallery.is_complete, 400)
    bpy.context.preferences.view.ui_scale = 0.9  # so that all of it shows
    yield from picture("gallery")
    bpy.context.preferences.view.ui_scale = 1.0
    lists.shows_gallery = False
    call(bpy.ops.smart_sockets.clear_override, kind="style")


def script():
    yield from robot.press("ESC")
    space = robot.viewport()[0].spaces.active
    space.show_region_ui, space.show_region_toolbar = True, False
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    space.overlay.show_cursor = space.overlay.show_text = space.overlay.show_relationship_lines = False
    area = robot.viewport()[0]
    yield from robot.send("MOUSEMOVE", pixel=(400, area.y - 2))
    with bpy.context.temp_override(window=robot.window(), screen=robot.window().screen):
        bpy.ops.screen.area_move(x=400, y=area.y - 2, delta=32)  # so that the timeline's markers show
    yield from open_only("sockets", "active", "export", "motion")
    yield from picture("empty", f"290x408+{area.width - 288}+80")
    call(bpy.ops.smart_sockets.open_sample)
    call(bpy.ops.smart_sockets.solve)  # at once, since every slice would redraw the window
    yield from settled(400)
    bpy.context.preferences.system.viewport_aa = "8"
    yield from choose("sit:Armchair:slot0")
    yield from robot.look_at((0.45, 0.9, 0.62), 8.3, 1.14, 0.5)
    yield from picture("room", with_timeline())

    yield from choose("sit:Chair:slot0")
    hand = Vector(live().handles["left_hand"])
    call(bpy.ops.smart_sockets.drag, handle="left_hand", location=hand + Vector((0.2, -0.1, 0.16)))
    call(bpy.ops.smart_sockets.drag, handle="gaze", location=hand + Vector((-0.9, -0.25, 0.6)))
    call(bpy.ops.smart_sockets.drag, handle="start", location=(1.15, -1.1, 0))
    yield from settled()
    yield from robot.look_at((2.3, -0.55, 0.62), 3.5, 1.12, -0.45)
    yield from picture("handles")

    call(bpy.ops.smart_sockets.edit_pose)
    yield from robot.pause(8)
    bpy.context.scene.smart_sockets.mannequin.pose.bones["RightShin"].rotation_quaternion = (1, 0, 0, 0)
    yield from robot.pause(8)
    yield from picture("pose-mode")
    call(bpy.ops.smart_sockets.discard_pose)

    yield from open_only("motion", "check")
    yield from choose("sit:Armchair:slot0")
    yield from robot.look_at((-1.9, 0.2, 0.75), 4.4, 1.25, 0.75)
    call(bpy.ops.smart_sockets.preview)
    call(bpy.ops.smart_sockets.check_motion)
    call(bpy.ops.smart_sockets.go_to_fault, frame=45)  # which also stops the playing
    yield from settled()
    yield from picture("motion-panel", with_timeline())
    call(bpy.ops.smart_sockets.clear_playback)

    yield from open_only("inspector")
    yield from choose("sit:BlockedChair:slot0")
    bpy.context.window_manager.smart_sockets.candidate_index = 3
    yield from robot.look_at((2.9, -2.2, 0.6), 3.4, 1.2, 0.45)
    yield from picture("inspector")

    chest = bpy.data.objects["Chest"]
    chest.location.x -= 0.15
    call(bpy.ops.smart_sockets.solve)
    yield from settled(400)
    yield from picture("failed-way")
    chest.location.x += 0.15
    call(bpy.ops.smart_sockets.solve)
    yield from frames_of_a_way_in()

    yield from gallery()

    yield from open_only("settings", "export")
    yield from choose("sit:Sofa:slot0")
    yield from robot.look_at((-1.0, 1.8, 0.6), 3.6, 1.25, 0.4)
    yield from picture("settings")

    stored = bpy.context.scene.smart_sockets
    stored.action, stored.steps = "pickup", "pickup:Box,place:Table,sit:Sofa"
    bpy.data.objects["Box"].select_set(True)
    call(bpy.ops.smart_sockets.find)
    yield from open_only("sockets", "active", "export", "steps")
    yield from settled()
    yield from choose("steps")
    yield from robot.look_at((1.4, 0.2, 0.5), 8.6, 1.0, 0.5)
    yield from picture("steps")


robot.run(script())
