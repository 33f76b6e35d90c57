"""Finds the sample kitchen's doors, drags a handle's socket, and plays a walk through the door. It runs in Blender.

Its argument is the kitchen. A folder before that gets the guide's pictures.
"""

import subprocess
import sys
from pathlib import Path

import bpy
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).parent))
import window_robot as robot
from window_robot import call, live, settled

*PICTURES, KITCHEN = map(Path, sys.argv[sys.argv.index("--") + 1 :])
FRIDGE = "open:FridgeDoor:slot0"
# What each row of the strip looks at, from how far, and from which yaw.
VIEWS = {
    "Door": ((-0.9, 0.5, 1.0), 4.2, 1.9),
    "FridgeDoor": ((1.5, 1.9, 0.95), 4.0, -1.2),
    "Drawer": ((0.2, 1.95, 0.9), 3.8, 1.25),
    "CupboardDoor": ((0.1, 2.1, 0.85), 3.8, 1.15),
}
MOMENTS = (("grasp", 0.5), ("open", 0.0), ("open", 0.4), ("open", 0.7), ("open", 1.0))


def choose(slot_id):
    rows = bpy.context.window_manager.smart_sockets
    rows.slot_index = rows.slots.find(slot_id)
    yield from settled(300)


def handle(name):
    return Vector(next(place for kind, place in live().handles.items() if kind.name == name))


def go_to(name, share):
    scene = bpy.context.scene
    stage = next(stage for stage in live().shown.timeline.stages if stage.name == name)
    frame = stage.first_frame + round(share * (stage.frame_count - 1))
    scene.frame_set(scene.frame_preview_start + frame * scene.render.fps // 30)


def play():
    call(bpy.ops.smart_sockets.preview)
    call(bpy.ops.screen.animation_cancel)


def crop(path, geometry):
    yield from robot.screenshot(path)
    subprocess.run(["convert", path, "-crop", geometry, "+repage", "-strip", path], check=True)


def strip(folder):
    bpy.context.scene.smart_sockets.show_overlay = False
    area = robot.viewport()[0]
    middle = f"400x480+{area.width // 2 - 200}+{robot.window().height - area.y - area.height // 2 - 240}"
    rows = []
    for name, (point, distance, yaw) in VIEWS.items():
        yield from choose(f"open:{name}:slot0")
        play()
        yield from robot.look_at(point, distance, 1.2, yaw)
        paths = [folder / f"frame-{name}-{number}.png" for number in range(len(MOMENTS))]
        for path, moment in zip(paths, MOMENTS, strict=True):
            go_to(*moment)
            yield from crop(path, middle)
        rows += ["(", *paths, "+append", ")"]
        call(bpy.ops.smart_sockets.clear_playback)
    subprocess.run(["convert", *rows, "-append", "-resize", "60%", "-strip", folder / "opening.png"], check=True)
    for path in folder.glob("frame-*.png"):
        path.unlink()
    bpy.context.scene.smart_sockets.show_overlay = True


def script():
    bpy.data.batch_remove(list(bpy.data.objects))
    call(bpy.ops.import_scene.gltf, filepath=str(KITCHEN))
    call(bpy.ops.object.select_all, action="DESELECT")
    robot.viewport()[0].spaces.active.show_region_ui = True
    yield from robot.press("ESC")
    bpy.context.scene.smart_sockets.action = "open"
    call(bpy.ops.smart_sockets.find, "INVOKE_DEFAULT")
    yield from robot.until(lambda: live() and len(live().slots) == len(VIEWS), 600)
    yield from settled(300)
    assert all(result.accepted for result in live().results.latest.values())
    for folder in PICTURES:
        yield from strip(folder)

    yield from choose(FRIDGE)
    yield from robot.look_at((1.2, 2.0, 1.1), 2.2, 1.35, -0.9)
    before = live().shown.pose.positions
    higher = handle("ANCHOR") + Vector((0, 0, 0.1))
    yield from robot.grab_and_move(handle("ANCHOR"), higher)
    yield from robot.release(higher)
    yield from settled(300)
    assert live().shown.accepted, live().shown.reasons[0].sentence
    assert live().shown.binding.findings["grip"]["kind"] == "bar"
    assert 0.05 < (live().shown.pose.positions - before)[:, 2].max() < 0.2

    hall = Vector((0.2, -1.5, 0.0))
    yield from robot.look_at((0.1, 0.3, 0.3), 8.5, 0.62, 1.3)
    yield from robot.grab_and_move(handle("START"), hall)
    yield from robot.release(hall)
    yield from settled(300)
    assert [part.slot.object for part in live().shown.chain] == ["Door", "FridgeDoor"], live().shown.reasons
    for folder in PICTURES:
        bpy.context.scene.smart_sockets.show_others = False
        yield from robot.open_only("sockets")
        yield from robot.send("MOUSEMOVE", pixel=(200, 200))
        area = robot.viewport()[0]
        top = robot.window().height - area.y - area.height + 26
        yield from crop(folder / "opening-viewport.png", f"{area.width}x{area.height - 26}+{area.x}+{top}")

    door = bpy.data.objects["Door"]
    shut = door.matrix_world.copy()
    play()
    go_to("release", 1.0)
    swung = [item for item in bpy.context.scene.objects if item.name.startswith("Door") and item.visible_get()]
    assert any(
        item.matrix_world.to_quaternion().rotation_difference(shut.to_quaternion()).angle > 0.9 for item in swung
    )
    call(bpy.ops.smart_sockets.clear_playback)
    bpy.context.view_layer.update()
    assert door.matrix_world == shut
    print("the doors were opened")


robot.run(script())
