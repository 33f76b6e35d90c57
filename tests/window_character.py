"""A Rigify character, from picking it to its render, by real clicks. It runs in Blender, on the character's file.

With `--fine`, it makes the manual's pictures.
"""

import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).parent))
import window_robot as robot
from window_robot import call, live, settled

ROOM, OUT = map(Path, sys.argv[-2:])
IS_FINE = "--fine" in sys.argv
CHAIR = "DiningChair1"
# Each colour reaches up to a height on the character at rest.
CLOTHES = ((0.1, (0.03, 0.02, 0.02, 1)), (0.95, (0.04, 0.07, 0.16, 1)), (1.4, (0.5, 0.08, 0.05, 1)))
SKIN = (0.62, 0.38, 0.26, 1)
SLEEVE = 0.42
CHEST = Vector((-0.1, -0.16, 1.21)), Vector((0.1, -0.16, 1.21))
clicks = []


def click(pixel):
    clicks.append(pixel)
    yield from robot.press("LEFTMOUSE", pixel)


def dress(body):
    body.data.materials.clear()
    for colour in (*(colour for _, colour in CLOTHES), SKIN):
        material = bpy.data.materials.new("Cloth")
        material.use_nodes = True
        shader = material.node_tree.nodes["Principled BSDF"].inputs
        material.diffuse_color = shader["Base Color"].default_value = colour
        shader["Roughness"].default_value = 0.9
        body.data.materials.append(material)
    for face in body.data.polygons:
        is_hand = abs(face.center.x) > SLEEVE
        face.material_index = len(CLOTHES) if is_hand else sum(face.center.z > top for top, _ in CLOTHES)
    chest = [point.index for point in body.data.vertices if min((point.co - side).length for side in CHEST) < 0.08]
    body.vertex_groups.new(name="Shirt").add(chest, 1.0, "REPLACE")
    shirt = body.modifiers.new("Shirt", "SMOOTH")
    shirt.vertex_group, shirt.iterations, shirt.show_viewport = "Shirt", 1500, False


def aimed(item, location, target):
    item.location = location
    item.rotation_euler = (target - item.location).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(item)
    return item


def set_the_stage():
    """What the artist has before they come to us: a room without sockets, their character, a camera and a light."""
    scene = bpy.context.scene
    body = next(item for item in scene.objects if item.find_armature())
    dress(body)
    call(bpy.ops.import_scene.gltf, filepath=str(ROOM))
    call(bpy.ops.object.select_all, action="DESELECT")
    seat = bpy.data.objects[CHAIR].matrix_world.translation
    ahead, aside = (
        bpy.data.objects[CHAIR].matrix_world.to_quaternion() @ Vector(way) for way in ((0, -1, 0), (1, 0, 0))
    )
    eye, middle = seat + 1.9 * ahead + 2.3 * aside + Vector((0, 0, 1.5)), seat + 0.25 * ahead + Vector((0, 0, 0.7))
    scene.camera = aimed(bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera")), eye, middle)
    scene.camera.data.lens = 40
    lamp = bpy.data.lights.new("Lamp", "AREA")
    lamp.energy, lamp.size = 110, 1.5
    aimed(bpy.data.objects.new("Lamp", lamp), seat + 1.8 * ahead + 0.8 * aside + Vector((0, 0, 2.4)), middle)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.45, 0.47, 0.52)
    scene.render.engine = "CYCLES"
    scene.cycles.use_denoising = False
    scene.cycles.samples = 48 if IS_FINE else 2
    scene.render.resolution_x, scene.render.resolution_y = 1000, 640
    scene.render.resolution_percentage = 100 if IS_FINE else 20
    scene.frame_end = 400
    bpy.context.preferences.view.render_display_type = "NONE"
    space = robot.viewport()[0].spaces.active
    space.show_region_ui, space.show_region_toolbar = True, False
    space.overlay.show_floor = space.overlay.show_extras = space.overlay.show_text = False
    space.region_3d.view_rotation = scene.camera.rotation_euler.to_quaternion()
    space.region_3d.view_location, space.region_3d.view_distance = middle, 4.2
    yield from robot.pause()
    robot.sidebar().active_panel_category = "Sockets"
    robot.viewport()[0].tag_redraw()
    return body


def head_of(rig, bone):
    return np.array(rig.matrix_world @ rig.pose.bones[bone].head)


def is_posed(rig):
    joints = {"DEF-shin.L": "LeftShin", "DEF-foot.R": "RightFoot", "DEF-hand.L": "LeftHand"}
    return all(
        np.linalg.norm(head_of(rig, bone) - live().shown.pose.at(joint)) < 1e-3 for bone, joint in joints.items()
    )


def a_drag_moves_the_character(rig):
    hand = Vector(live().handles["left_hand"])
    before = head_of(rig, "DEF-hand.L")
    yield from robot.grab_and_move(hand, hand + Vector((0, 0, 0.15)))
    assert np.linalg.norm(head_of(rig, "DEF-hand.L") - before) > 0.1
    yield from robot.press("ESC")
    yield from robot.release(hand)
    yield from settled(120)
    assert is_posed(rig)


def script():
    yield from robot.press("ESC")
    body = yield from set_the_stage()
    rig, scene = body.find_armature(), bpy.context.scene
    x, y = yield from robot.button("smart_sockets.character")
    yield from click((x, y))
    offered = sorted((item.name for item in scene.objects if item.type == "ARMATURE"), key=str.lower)
    yield from click((x, y - 30 - 20 * offered.index(rig.name)))
    assert scene.smart_sockets.character == rig
    yield from settled(400)
    back = bpy.data.objects[CHAIR]
    top = max((back.matrix_world @ face.center for face in back.data.polygons), key=lambda point: point.z)
    yield from click(robot.pixel_of(top - Vector((0, 0, 0.03))))
    assert bpy.context.view_layer.objects.active == back
    yield from click((yield from robot.button("smart_sockets.find(")))
    yield from robot.until(lambda: live().slots, 120)
    yield from settled(120)
    assert (live().active.object, live().shown.accepted, is_posed(rig)) == (CHAIR, True, True)
    yield from a_drag_moves_the_character(rig)
    yield from click((yield from robot.button("smart_sockets.bake(")))
    yield from robot.until(lambda: rig.animation_data and rig.animation_data.action, 120)
    yield from settled(120)
    assert is_posed(rig) and back.animation_data.action is not None
    if IS_FINE:
        area, path = robot.viewport()[0], OUT / "character-panel.png"
        yield from robot.screenshot(path)
        crop = f"{area.width}x{area.height - 26}+{area.x}+{robot.window().height - area.y - area.height + 26}"
        subprocess.run(["convert", path, "-crop", crop, "+repage", "-strip", path], check=True)
    rendered = []
    bpy.app.handlers.render_complete.append(lambda *_: rendered.append(True))
    yield from click((yield from robot.button("render.render(", across=0.7)))
    yield from robot.until(lambda: rendered and not bpy.app.is_job_running("RENDER"), 800)
    bpy.data.images["Render Result"].save_render(str(OUT / "character.png"))
    red, green, _, _ = np.reshape(bpy.data.images.load(str(OUT / "character.png")).pixels[:], (-1, 4)).T
    assert (red > 1.6 * green + 0.1).mean() > 0.005, "the red shirt is not in the picture"
    print(f"rendered after {len(clicks)} clicks")


robot.run(script())
