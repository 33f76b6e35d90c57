"""What `test_window.py` runs inside Blender: a joint is set by its gizmos. A folder, if given, gets a picture."""

import subprocess
import sys
from math import radians
from pathlib import Path

import bpy
from mathutils import Matrix, Vector

sys.path.insert(0, str(Path(__file__).parent))
import window_robot as robot
from window_robot import call, live, settled

PICTURES = Path(sys.argv[-1]) if "--" in sys.argv else None
BOXES = {
    "Cupboard": [
        ((-0.3, -0.25, 0), (-0.28, 0.25, 1.2)),
        ((0.28, -0.25, 0), (0.3, 0.25, 1.2)),
        ((-0.28, -0.25, 1.18), (0.28, 0.25, 1.2)),
        ((-0.28, -0.25, 0), (0.28, 0.25, 0.1)),
        ((-0.28, 0.23, 0.1), (0.28, 0.25, 1.18)),
    ],
    "Door": [((-0.298, -0.272, 0.1), (0.298, -0.252, 1.198))],
    "Handle": [
        ((0.22, -0.31, 0.85), (0.235, -0.295, 1.0)),
        ((0.222, -0.296, 0.86), (0.233, -0.271, 0.875)),
        ((0.222, -0.296, 0.975), (0.233, -0.271, 0.99)),
    ],
}


def stored():
    return bpy.data.objects["Door"].smart_sockets.joint


def handle(name):
    return Vector(live().joints.handles[f"joint_{name}"])


def turned(name, angle):
    """Where a handle is once it has gone on about the hinge."""
    return handle("pivot") + Matrix.Rotation(-angle, 3, "Z") @ (handle(name) - handle("pivot"))


def build():
    bpy.data.batch_remove(list(bpy.data.objects))
    for name, bounds in BOXES.items():
        source = robot.module("core.scene.boxes").boxes(bounds)
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(source.vertices.tolist(), [], source.faces.tolist())
        mesh.shade_flat()
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, mesh))
    bpy.context.view_layer.objects.active = bpy.data.objects["Door"]
    bpy.data.objects["Door"].select_set(True)
    bpy.context.window_manager.smart_sockets.shows_joint = True
    robot.viewport()[0].spaces.active.show_region_ui = True
    yield from robot.press("ESC")
    yield from robot.until(lambda: live() and live().joints.dial, 600)
    yield from robot.look_at((0.2, -0.3, 0.6), 3.2, pitch=0.95, yaw=0.35)
    robot.sidebar().active_panel_category = "Sockets"
    call(bpy.ops.ed.undo_push, message="Ready")


def drag(name, goal):
    yield from robot.grab_and_move(handle(name), goal)
    assert live().joints.dragged is not None, f"{name} was not grabbed"
    yield from robot.release(goal)
    yield from settled()


def undo():
    yield from robot.press("Z", ctrl=True)
    yield from settled()
    assert stored().kind == "found", "one undo did not take the joint back"


def open_the_panel():
    """Its header has the one checkbox, and a click beside that opens it."""
    x, y = yield from robot.button("shows_joint", across=0.13)
    yield from robot.press("LEFTMOUSE", (x + 80, y))
    yield from robot.pause(10)


def take_the_picture():
    call(bpy.ops.smart_sockets.set_joint, kind="found")
    yield from settled()
    yield from robot.look_at((0.25, -0.2, 0.55), 2.8, pitch=0.95, yaw=0.5)
    yield from drag("most", turned("most", radians(-10)))
    yield from robot.send("MOUSEMOVE", pixel=(120, 150))
    yield from robot.screenshot(PICTURES / "joint.png")
    region = robot.viewport()[1]
    top = robot.window().height - region.y - region.height
    crop = [
        "-crop",
        f"{region.width}x{region.height}+{region.x}+{top}",
        "+repage",
        "+dither",
        "-colors",
        "200",
        "-strip",
    ]
    subprocess.run(["mogrify", *crop, str(PICTURES / "joint.png")], check=True)


def script():
    yield from build()
    yield from drag("most", turned("most", radians(-30)))
    assert abs(stored().most_turn - radians(80)) < 0.03 and [one.object.name for one in stored().riders] == ["Handle"]
    yield from undo()
    yield from drag("shut", turned("shut", radians(-20)))
    assert abs(stored().turn - radians(20)) < 0.03
    yield from undo()
    yield from drag("pivot", handle("pivot") + Vector((0.59, 0, 0)))
    assert abs(stored().pivot.x - 0.298) < 1e-4, "it did not snap to the door's other edge"
    yield from undo()
    yield from drag("axis", handle("pivot") + Vector((0, 0, 0.6)))
    assert (stored().axis - Vector((0, 0, 1))).length < 1e-4
    yield from undo()
    yield from robot.grab_and_move(handle("most"), turned("most", radians(-30)))
    yield from robot.press("ESC")
    yield from robot.release(handle("most"))
    yield from settled()
    assert stored().kind == "found" and live().joints.dragged is None
    yield from open_the_panel()
    yield from robot.press("LEFTMOUSE", (yield from robot.button("kind='slide'", across=0.58)))
    yield from settled()
    yield from drag("most", handle("most") + Vector((0, -0.15, 0)))
    assert abs(stored().most_travel - 0.45) < 0.01
    assert all(item.matrix_world == Matrix() for item in bpy.data.objects)
    if PICTURES:
        yield from take_the_picture()
    print("every joint check passed")


robot.run(script())
