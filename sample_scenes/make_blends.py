"""Write the sample .blend files, with their sockets and a mannequin.

Run it with the oldest supported bpy (4.2), since older Blenders cannot open what newer ones save.
"""

from math import pi
from pathlib import Path

import bpy

import smart_sockets
from smart_sockets.operators.sample import frame_sample

FOLDER = Path(__file__).parent


def start_from_living_room(name: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(FOLDER / "living_room.glb"))
    bpy.context.scene.name = name
    for material in bpy.data.materials:  # Solid shading shows only this colour
        material.diffuse_color = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value
    for item in bpy.data.objects:
        item.rotation_mode = "XYZ"
        item.select_set(False)


def furnish_waiting_room() -> None:
    objects = bpy.data.objects
    scene = bpy.context.scene
    for item in list(objects):
        if item.name not in ("Floor", "Walls", "Armchair", "CoffeeTable", "Book", "Rug", "Plant", "Lamp"):
            objects.remove(item)
    chair = objects["Armchair"]
    asset = bpy.data.collections.new("Armchair Asset")
    scene.collection.objects.unlink(chair)
    asset.objects.link(chair)
    chair.location = (0, 0, 0)
    chair.rotation_euler = (0, 0, 0)
    places = [(-1.9, 2.3, 0), (-0.85, 2.3, 0), (1.2, 2.3, 0), (2.25, 2.3, 0), (-3.0, 0.3, pi / 2), (-3.0, -0.8, pi / 2)]
    for number, (x, y, yaw) in enumerate(places, 1):
        instance = objects.new(f"Seat {number}", None)
        instance.instance_type = "COLLECTION"
        instance.instance_collection = asset
        instance.empty_display_size = 0.1
        instance.location = (x, y, 0)
        instance.rotation_euler = (0, 0, yaw)
        scene.collection.objects.link(instance)


def finish(stem: str, active: str) -> None:
    bpy.context.view_layer.objects.active = None
    bpy.ops.smart_sockets.find()
    bpy.context.view_layer.objects.active = bpy.data.objects[active]
    bpy.ops.smart_sockets.solve()
    bpy.data.orphans_purge(do_recursive=True)
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        frame_sample(area.spaces.active)
    for space in (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces):
        if space.type == "FILE_BROWSER" and space.params:
            space.params.directory = b"//"  # or the file would name the home folder of whoever made it
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{stem}.blend"), compress=True, copy=True)


def main() -> None:
    smart_sockets.register()
    start_from_living_room("Living Room")
    finish("living_room", "Sofa")
    start_from_living_room("Waiting Room")
    furnish_waiting_room()
    finish("waiting_room", "Seat 2")
    smart_sockets.unregister()


if __name__ == "__main__":
    main()
