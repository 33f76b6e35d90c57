"""Makes the sample dinner in a real window, on four characters, and bakes it. It runs in Blender.

Its arguments are the dining room and the characters' folder. A folder before those gets the guide's pictures.
"""

import subprocess
import sys
from itertools import combinations
from pathlib import Path

import bpy
from mathutils import Vector
from mathutils.bvhtree import BVHTree

sys.path.insert(0, str(Path(__file__).parent))
import window_robot as robot
from window_robot import call, live, settled

*PICTURES, ROOM, CHARACTERS = map(Path, sys.argv[sys.argv.index("--") + 1 :])
CAST = {
    "Ada": ("valid_female.glb", (-0.8, -1.4), (0.8, 0.15, 0.12)),
    "Ben": ("quaternius_male_unreal.glb", (1.2, -1.7), (0.15, 0.35, 0.8)),
    "Cleo": ("gdquest_mannequiny.glb", (-1.7, -2.2), (0.9, 0.8, 0.35)),
    "Dev": ("quaternius_mannequin_def.glb", (0.3, -2.5), (0.2, 0.6, 0.3)),
}
STEPS = {
    "Ada": [("sit", "FarChair", {"style": "chin_on_hand"})],
    "Ben": [("pickup", "Dish", {}), ("place", "Table", {}), ("sit", "RightChair", {"style": "eating"})],
    "Cleo": [("sit", "LeftChair", {})],
    "Dev": [
        ("wait_for", None, {"actor": "Ben", "step": 2}),
        ("sit", "NearChair", {}),
        ("wait_for", None, {"actor": "Ben"}),
        ("wait", None, {}),
        ("walk_to", None, {"spot": (-0.8, -2.4, 0)}),
    ],
}
DEVS_START = Vector((-0.3, -2.5, 0))
PLANNING_SECONDS = 600
ops = bpy.ops.smart_sockets


def shot():
    return bpy.context.scene.smart_sockets.shot


def select(item):
    for other in bpy.context.view_layer.objects:
        other.select_set(False)
    if item is not None:
        item.select_set(True)
        bpy.context.view_layer.objects.active = item


def bring_in(file, spot, colour):
    before = set(bpy.data.objects)
    call(bpy.ops.import_scene.gltf, filepath=str(CHARACTERS / file))
    new = set(bpy.data.objects) - before
    for item in (item for item in new if item.parent is None):
        item.location += Vector((*spot, 0))
    bpy.context.view_layer.update()
    material = bpy.data.materials.new("Clothes")
    material.diffuse_color = (*colour, 1)
    for item in (item for item in new if item.find_armature()):
        item.data.materials.clear()
        item.data.materials.append(material)
    return next(item for item in new if item.type == "ARMATURE")


def click(name, across=0.25):
    yield from robot.press("LEFTMOUSE", (yield from robot.button(name, across)))


def look_at_step(actor, number):
    lists = bpy.context.window_manager.smart_sockets
    lists.actor_index = shot().actors.find(actor)
    lists.step_index = number - 1
    yield from settled(PLANNING_SECONDS)


def outcomes(actor):
    return live().performance_of(actor).steps


def assert_all_done():
    for name in CAST:
        failure = live().performance_of(name).failure
        assert failure is None, failure.reasons[0].sentence


def picture(name):
    for folder in PICTURES:
        yield from robot.send("MOUSEMOVE", pixel=(200, 200))
        area = robot.viewport()[0]
        path = folder / name
        yield from robot.screenshot(path)
        geometry = f"{area.width}x{robot.window().height - 78}+{area.x}+52"
        subprocess.run(["convert", path, "-crop", geometry, "+repage", "-strip", path], check=True)


def strip(folder, frames):
    scene = bpy.context.scene
    space = robot.viewport()[0].spaces.active
    scene.smart_sockets.show_overlay = space.show_region_ui = space.overlay.show_overlays = space.show_gizmo = False
    yield from robot.look_at((0.1, 0.8, 0.6), 9.0, 0.9, 1.3)
    area = robot.viewport()[0]
    middle = f"1000x700+{area.width // 2 - 500}+{robot.window().height - area.y - area.height // 2 - 350}"
    paths = [folder / f"frame-{number}.png" for number in range(len(frames))]
    for path, frame in zip(paths, frames, strict=True):
        scene.frame_set(frame)
        yield from robot.screenshot(path)
        subprocess.run(["convert", path, "-crop", middle, "+repage", path], check=True)
    rows = [word for first in range(0, len(paths), 3) for word in ("(", *paths[first : first + 3], "+append", ")")]
    subprocess.run(["convert", *rows, "-append", "-resize", "55%", "-strip", folder / "shot-dinner.png"], check=True)
    for path in paths:
        path.unlink()


def skin_of(rig):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    points, faces = [], []
    for item in (item.evaluated_get(depsgraph) for item in bpy.context.scene.objects if item.find_armature() == rig):
        faces += [[len(points) + index for index in face.vertices] for face in item.data.polygons]
        points += [item.matrix_world @ vertex.co for vertex in item.data.vertices]
    return points, faces


def assert_nobody_meets(rigs, frames):
    """By Blender's own test of the skinned meshes. Returns the middle of each on each frame."""
    middles = {name: [] for name in rigs}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        skins = {name: skin_of(rig) for name, rig in rigs.items()}
        for name, (points, _) in skins.items():
            middles[name].append(sum(points[::20], Vector()) / len(points[::20]))
        for one, other in combinations(rigs, 2):
            if (middles[one][-1] - middles[other][-1]).length < 1.6:
                touching = BVHTree.FromPolygons(*skins[one]).overlap(BVHTree.FromPolygons(*skins[other]))
                assert not touching, f"{one} and {other} meet on frame {frame}"
    return middles


def script():
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    call(bpy.ops.import_scene.gltf, filepath=str(ROOM))
    rigs = {name: bring_in(*given) for name, given in CAST.items()}
    space = robot.viewport()[0].spaces.active
    space.show_region_ui, space.show_region_toolbar = True, False
    space.overlay.show_floor = space.overlay.show_text = space.overlay.show_bones = False
    space.overlay.show_relationship_lines = space.overlay.show_extras = False
    scene.smart_sockets.live = False
    yield from robot.press("ESC")
    yield from robot.open_only("shot")
    yield from robot.look_at((0.1, 1.7, 0.0), 11.5, 0.7, 1.3)

    for name, rig in rigs.items():
        select(rig)
        if name == "Ada":
            yield from click("smart_sockets.add_actor(")
        else:
            call(ops.add_actor)
        actor = shot().actors[-1]
        assert actor.character == rig
        actor.shown_name = name
        for action, target, more in STEPS[name]:
            select(target and bpy.data.objects[target])
            call(ops.add_step, action=action)
            for key, value in more.items():
                setattr(actor.steps[-1], key, value)
    yield from robot.until(live, PLANNING_SECONDS)
    yield from robot.pause(10)

    start = Vector(live().staging.handles["actor_start"])
    yield from robot.grab_and_move(start, DEVS_START)
    yield from robot.release(DEVS_START)
    assert (shot().actors["Dev"].start - DEVS_START).length < 0.05
    shot().actors["Dev"].start = DEVS_START  # so that the window's size decides nothing
    scene.smart_sockets.live = True
    yield from settled(PLANNING_SECONDS)
    assert_all_done()

    # A step that cannot be done is marked, and the list and the others stay.
    yield from look_at_step("Dev", 4)
    select(bpy.data.objects["FarChair"])
    call(bpy.ops.ed.undo_push)
    call(ops.add_step, action="sit")
    yield from settled(PLANNING_SECONDS)
    assert [one.is_done for one in outcomes("Dev")] == [True] * 4 + [False] * 2
    sentence = outcomes("Dev")[4].result.reasons[0].sentence
    assert "Dev, step 5" in sentence and "Ada" in sentence, sentence
    select(None)
    yield from picture("shot-failure.png")
    yield from robot.press("Z", ctrl=True)
    assert len(shot().actors["Dev"].steps) == 5
    scene = bpy.context.scene
    rigs = {name: shot().actors[name].character for name in CAST}
    yield from look_at_step("Dev", 5)
    assert_all_done()

    before = outcomes("Dev")[4].first_frame
    next(marker for marker in scene.timeline_markers if marker.name.endswith("5 Walk To")).frame += scene.render.fps
    yield from settled(PLANNING_SECONDS)
    assert abs(outcomes("Dev")[4].first_frame - before - 30) <= 1

    yield from look_at_step("Ben", 3)
    assert live().active.object == "RightChair" and "left_hand" in live().handles
    scene.frame_end = 1 + round(live().results.played.frame_count * scene.render.fps / 30)
    select(None)
    timeline = next(area for area in robot.window().screen.areas if area.type == "DOPESHEET_EDITOR")
    with bpy.context.temp_override(window=robot.window(), area=timeline, region=timeline.regions[-1]):
        bpy.ops.action.view_all()
    timeline.spaces.active.show_region_header = False
    yield from picture("shot-panel.png")

    yield from click("smart_sockets.play_shot(")
    yield from robot.until(lambda: robot.window().screen.is_animation_playing, PLANNING_SECONDS)
    call(bpy.ops.screen.animation_cancel)
    assert all(rig.animation_data.action.name.startswith("Smart Sockets Preview") for rig in rigs.values())

    yield from click("smart_sockets.bake_shot(", across=0.7)
    yield from robot.until(lambda: "Shot - Dev" in bpy.data.actions, PLANNING_SECONDS)
    yield from settled(PLANNING_SECONDS)
    assert [rig.animation_data.action.name for rig in rigs.values()] == [f"Shot - {name}" for name in CAST]
    assert all(bpy.data.objects[name].animation_data.action for name in ("Door", "Dish", "NearChair", "FarChair"))
    assert_all_done()

    middles = assert_nobody_meets(rigs, [*range(1, scene.frame_end, 12), scene.frame_end])
    for name, chair in (("Ada", "FarChair"), ("Ben", "RightChair"), ("Cleo", "LeftChair")):
        assert middles[name][0].y < 0 and (middles[name][-1] - bpy.data.objects[chair].location).xy.length < 0.5
    assert max(middle.y for middle in middles["Dev"]) > 1.8 and middles["Dev"][-1].y < -2
    assert (bpy.data.objects["Dish"].location - bpy.data.objects["Table"].location).xy.length < 0.8
    for folder in PICTURES:
        yield from strip(
            folder, [1 + round(share * (scene.frame_end - 1)) for share in (0.06, 0.2, 0.33, 0.5, 0.74, 0.93)]
        )
    print("the dinner was baked")


robot.run(script())
