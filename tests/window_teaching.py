"""Poses the figure at a cupboard and saves it as an interaction, by real clicks and keys. It runs in Blender.

Its arguments are the room and the folder for the file. With `--pictures DIR` first, it takes the guide's pictures.
"""

import subprocess
import sys
from math import radians
from pathlib import Path

import bpy
from mathutils import Matrix, Vector

sys.path.insert(0, str(Path(__file__).parent))
import window_robot as robot
from window_robot import call, live, settled

ROOM, FOLDER = map(Path, sys.argv[-2:])
PICTURES = Path(sys.argv[-3]) if "--pictures" in sys.argv else None
NAME = "Rest on Knee"
PROMPT = "A person kneels on one knee at the {noun}."
EXAMPLES = {"LowCupboard": "kneel_at_cupboard", "Basin": "wash_hands", "WallSwitch": "press_switch"}
SIZES = ((1.0, 1.0), (0.75, 0.82), (1.35, 1.2))  # times the width and the height
ROW_HEIGHT = 26
TO_THE_LABELS = 380
# Each bone's move in the room, and its turn forwards in degrees. The figure faces +Y.
MOVES = {
    "Right Foot Handle": ((0.0, -0.44, 0.09), 76),
    "Left Foot Handle": ((-0.02, 0.22, 0.0), 0),
    "Hips": ((0.0, -0.08, -0.45), 14),
    "Spine2": ((0.0, 0.0, 0.0), 12),
    "Left Hand Handle": ((0.07, 0.12, -0.27), -55),
    "Right Hand Handle": ((-0.05, 0.5, 0.05), 0),
}


def picture(name, crop=None):
    if PICTURES is not None:
        area = robot.viewport()[0]
        path = PICTURES / f"{name}.png"
        yield from robot.screenshot(path)
        crop = crop or f"{area.width}x{area.height - 26}+{area.x}+{robot.window().height - area.y - area.height + 26}"
        subprocess.run(["convert", path, "-crop", crop, "+repage", "-strip", path], check=True)


def move(rig, name, offset, turn):
    bone = rig.pose.bones[name]
    world = rig.matrix_world @ bone.matrix
    about_itself = Matrix.Translation(world.translation + Vector(offset)) @ turn.to_4x4() @ world.to_3x3().to_4x4()
    bone.matrix = rig.matrix_world.inverted() @ about_itself
    bpy.context.view_layer.update()


def lower_by_keys(rig, name, metres):
    for bone in rig.data.bones:
        bone.select = bone.name == name
    rig.data.bones.active = rig.data.bones[name]
    pixel = robot.pixel_of((rig.matrix_world @ rig.pose.bones[name].matrix).translation)
    for key in ("G", "Z", "MINUS"):
        yield from robot.press(key, pixel)
    yield from write(f"{metres:.2f}", pixel)
    yield from robot.press("RET", pixel)


def write(text, pixel):
    for letter in text:
        for value in ("PRESS", "RELEASE"):
            typed = {"unicode": letter} if value == "PRESS" else {}
            robot.window().event_simulate("NUMPAD_0", value, x=round(pixel[0]), y=round(pixel[1]), **typed)
    yield from robot.pause()


def tile(tiles, width):
    tiles.append(PICTURES / f"tile{len(tiles)}.png")
    yield from picture(tiles[-1].stem, f"{width}x520+{(robot.viewport()[0].width - width) // 2}+240")


def join(tiles, across, name, percent):
    rows = [word for row in range(0, len(tiles), across) for word in ("(", *tiles[row : row + across], "+append", ")")]
    subprocess.run(["convert", *rows, "-append", "-resize", f"{percent}%", "-strip", PICTURES / name], check=True)
    for path in tiles:
        path.unlink()


def use(action, name):
    call(bpy.ops.smart_sockets.reset)
    bpy.context.scene.smart_sockets.action = action
    for item in bpy.data.objects:
        item.select_set(item.name == name)
    call(bpy.ops.smart_sockets.find)
    call(bpy.ops.smart_sockets.solve)
    assert live().shown.accepted, live().shown.reasons
    for item in bpy.data.objects:
        item.select_set(False)
        if item.name in EXAMPLES:
            item.hide_set(item.name != name)
    yield from robot.look_at((bpy.data.objects[name].location.x, 0.85, 0.9), 5.6, 1.4, 1.15)


def pictures_of_the_examples():
    space = robot.viewport()[0].spaces.active
    space.show_region_ui = space.overlay.show_overlays = space.show_gizmo = False
    bpy.context.scene.smart_sockets.show_overlay = False
    tiles = []
    for width, height in SIZES:
        for name, action in EXAMPLES.items():
            item = bpy.data.objects[name]
            item.hide_set(False)
            item.scale = width, 1.0, height
            if name == "WallSwitch":
                item.location.z = 1.11 * height
            yield from use(action, name)
            yield from tile(tiles, 480)
    join(tiles, len(EXAMPLES), "taught-examples.png", 66)

    cupboard = bpy.data.objects["LowCupboard"]
    cupboard.hide_set(False)
    cupboard.scale = 1, 1, 1
    yield from use(EXAMPLES["LowCupboard"], "LowCupboard")
    call(bpy.ops.smart_sockets.solve)
    yield from robot.look_at((cupboard.location.x, 0.75, 0.85), 4.9, 1.4, 1.15)
    stage = live().shown.timeline.stages[-1]
    call(bpy.ops.smart_sockets.preview)
    call(bpy.ops.screen.animation_cancel)
    scene = bpy.context.scene
    tiles = []
    for share in (0.0, 0.18, 0.3, 0.42, 0.52, 0.65, 0.8, 1.0):
        frame = stage.first_frame + round(share * (stage.frame_count - 1))
        scene.frame_set(scene.frame_preview_start + frame * scene.render.fps // 30)
        yield from tile(tiles, 480)
    join(tiles, 4, "kneeling.png", 60)


def script():
    yield from robot.press("ESC")
    space = robot.viewport()[0].spaces.active
    space.show_region_ui, space.show_region_toolbar = True, False
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    space.overlay.show_cursor = space.overlay.show_text = space.overlay.show_relationship_lines = False
    bpy.data.batch_remove(list(bpy.data.objects))
    call(bpy.ops.import_scene.gltf, filepath=str(ROOM))
    bpy.context.preferences.addons[robot.PACKAGE].preferences.interactions = str(FOLDER)
    # In a small window, a dialog from a button low in the sidebar is pushed up, and so away from the mouse.
    yield from robot.open_only(*(("teaching",) if PICTURES is None else ("sockets", "active", "teaching")))
    yield from robot.look_at((-0.9, 0.8, 0.65), 4.2, 1.25, 0.72)
    call(bpy.ops.object.select_all, action="DESELECT")
    bpy.context.view_layer.objects.active = bpy.data.objects["LowCupboard"]
    bpy.data.objects["LowCupboard"].select_set(True)

    yield from robot.press("LEFTMOUSE", (yield from robot.button("pose_figure")))
    yield from robot.until(lambda: bpy.context.mode == "POSE" and not robot.window().modal_operators, 600)
    rig = bpy.context.object
    for name, (offset, degrees) in MOVES.items():
        move(rig, name, offset, Matrix.Rotation(radians(-degrees), 3, "X"))
    hand = rig.matrix_world @ rig.pose.bones["Right Hand Handle"].matrix
    flat = Matrix.Rotation(radians(90), 3, "Z") @ rig.matrix_world.to_3x3().inverted()
    rest = rig.matrix_world.to_3x3() @ rig.data.bones["Right Hand Handle"].matrix_local.to_3x3()
    move(rig, "Right Hand Handle", (0, 0, 0), flat @ rig.matrix_world.to_3x3() @ rest @ hand.to_3x3().inverted())
    yield from lower_by_keys(rig, "Right Hand Handle", hand.translation.z - 0.77)
    yield from robot.look_at((-0.8, 1.5, 0.6), 3.3, 1.25, 1.0)
    if PICTURES is not None:
        bpy.context.preferences.system.viewport_aa = "8"
    yield from picture("teach-pose")

    pixel = yield from robot.button("save_interaction")
    yield from robot.press("LEFTMOUSE", pixel)
    yield from robot.pause(8)
    for row, text in enumerate((NAME, PROMPT)):  # the dialog opens with its first field under the mouse
        field = pixel[0] - 40, pixel[1] - ROW_HEIGHT * row
        yield from robot.press("LEFTMOUSE", field)
        yield from write(text, field)
        yield from robot.press("RET", field)
    pixel = pixel[0] - TO_THE_LABELS, pixel[1]  # over a field, Return would edit that
    yield from robot.send("MOUSEMOVE", pixel=pixel)
    yield from picture("teach-dialog")
    yield from robot.press("RET", pixel)
    yield from robot.until((FOLDER / "rest_on_knee.json").exists, 20)
    yield from settled()
    assert live().active_id == "rest_on_knee:LowCupboard:slot0" and live().shown.accepted, live().shown.reasons
    assert {"right_shin", "right_hand"} <= {contact.part for contact in live().shown.binding.contacts}
    assert {"seat", "facing", "left_hand", "approach"} <= set(live().handles)
    yield from picture("teach-saved")
    print("the interaction was saved")
    if PICTURES is not None:
        yield from pictures_of_the_examples()


robot.run(script())
