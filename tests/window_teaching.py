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


def picture(name):
    if PICTURES is not None:
        area = robot.viewport()[0]
        path = PICTURES / f"{name}.png"
        yield from robot.screenshot(path)
        crop = f"{area.width}x{area.height - 26}+{area.x}+{robot.window().height - area.y - area.height + 26}"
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


def script():
    yield from robot.press("ESC")
    space = robot.viewport()[0].spaces.active
    space.show_region_ui, space.show_region_toolbar = True, False
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    space.overlay.show_cursor = space.overlay.show_text = space.overlay.show_relationship_lines = False
    bpy.data.batch_remove(list(bpy.data.objects))
    call(bpy.ops.import_scene.gltf, filepath=str(ROOM))
    bpy.context.preferences.addons[robot.PACKAGE].preferences.interactions = str(FOLDER)
    yield from robot.open_only("sockets", "active", "teaching")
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


robot.run(script())
