"""The README's picture: four characters in four styles, exported by the command line and rendered by bpy.

python tests/readme_picture.py DATA PICTURE.jpg
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

ROOM = Path("rooms", "bb_white_room.glb")
SOFA, NEAR_ARMCHAIR, FAR_ARMCHAIR = "Mesh134_SofaLeather", "Mesh010_SofaLeather", "Mesh145_SofaLeather"
# A character, its seat and slot, its style, and the colours of its skin, top and trousers.
PEOPLE = (
    ("valid_female.glb", SOFA, 0, "legs_crossed", ((0.23, 0.11, 0.06), (0.75, 0.42, 0.03), (0.03, 0.05, 0.12))),
    ("quaternius_male_unreal.glb", SOFA, 1, "arm_on_backrest", ((0.6, 0.36, 0.24), (0.05, 0.22, 0.3), (0.1, 0.1, 0.1))),
    (
        "quaternius_male_unreal.glb",
        NEAR_ARMCHAIR,
        0,
        "elbows_on_knees",
        ((0.36, 0.19, 0.1), (0.4, 0.05, 0.04), (0.05, 0.08, 0.16)),
    ),
    (
        "sintel_nameless.glb",
        FAR_ARMCHAIR,
        0,
        "ankle_on_knee",
        ((0.62, 0.45, 0.28), (0.12, 0.3, 0.12), (0.16, 0.12, 0.08)),
    ),
)
# The room comes without materials, and its objects' names end in those that it had.
COLOURS = {
    "SofaLeather": (0.42, 0.36, 0.3),
    "Floor": (0.3, 0.16, 0.07),
    "Carpet": (0.36, 0.42, 0.45),
    "Walls": (0.62, 0.66, 0.62),
    "Table": (0.2, 0.1, 0.04),
    "Cushion": (0.5, 0.2, 0.1),
    "Black": (0.02, 0.02, 0.02),
    "Tv": (0.02, 0.02, 0.02),
    "Books": (0.25, 0.3, 0.4),
    "Apple": (0.3, 0.5, 0.05),
    "Picture": (0.25, 0.33, 0.4),
    "": (0.8, 0.79, 0.75),
}
CAMERA, TARGET, LENS = (-1.75, -2.75, 1.5), (0.9, -3.2, 0.68), 18
SHOES_UP_TO, TROUSERS_UP_TO, TOP_UP_TO = 0.05, 0.56, 0.845  # shares of the height
SLEEVES_OUT_TO = 0.26


def material_of(colour):
    material = bpy.data.materials.new("Plain")
    material.use_nodes = True
    shader = material.node_tree.nodes["Principled BSDF"].inputs
    shader["Base Color"].default_value = (*colour, 1)
    shader["Roughness"].default_value = 0.75
    return material


def imported(path):
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    return [item for item in bpy.data.objects if item not in before and item.type == "MESH"]


def baked(data, out, character, seat, slot, style):
    options = ["--object", seat, "--style", style, "--character", data / "characters" / character, "--bake", "glb"]
    subprocess.run([sys.executable, "-m", "smart_sockets", "export", data / ROOM, "--out", out, *options], check=True)
    entry = json.loads((out / ROOM.stem / "report.json").read_text())["primitives"][slot]
    return out / ROOM.stem / entry["folder"] / "animation.glb"


def dress(meshes, skin, top, trousers):
    materials = [material_of(colour) for colour in ((0.02, 0.02, 0.02), trousers, top, skin)]
    centres = [np.array([face.center for face in item.data.polygons]) for item in meshes]
    low, high = np.concatenate(centres)[:, 2].min(), np.concatenate(centres)[:, 2].max()
    for item, own in zip(meshes, centres, strict=True):
        item.data.materials.clear()
        for material in materials:
            item.data.materials.append(material)
        bands = np.searchsorted((SHOES_UP_TO, TROUSERS_UP_TO, TOP_UP_TO), (own[:, 2] - low) / (high - low))
        bands[np.abs(own[:, 0]) > SLEEVES_OUT_TO * (high - low)] = len(materials) - 1
        item.data.polygons.foreach_set("material_index", bands)
        item.data.shade_smooth()


def add(data, location, target):
    item = bpy.data.objects.new(data.name, data)
    item.location = location
    item.rotation_euler = (Vector(target) - item.location).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(item)
    return item


def main(data, picture, work):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    materials = {name: material_of(colour) for name, colour in COLOURS.items()}
    for item in imported(data / ROOM):
        item.data.materials.clear()
        item.data.materials.append(next(one for name, one in materials.items() if name in item.name.partition("_")[2]))
        if "Walls" not in item.name:
            item.data.shade_smooth()
            item.data.set_sharp_from_angle(angle=0.6)
    for number, (*choice, colours) in enumerate(PEOPLE):
        dress(imported(baked(data, work / str(number), *choice)), *colours)
    scene.frame_set(10_000)  # everyone has sat down by then
    scene.world = bpy.data.worlds.new("Daylight")
    scene.world.color = (2.5, 2.7, 3.0)
    scene.camera = add(bpy.data.cameras.new("Camera"), CAMERA, TARGET)
    scene.camera.data.lens = LENS
    for location, watts in (((-1.2, -2.0, 2.3), 55), ((0.2, -3.6, 2.45), 22)):
        light = add(bpy.data.lights.new("Light", "AREA"), location, TARGET).data
        light.energy, light.size = watts, 1.5
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.max_bounces = 8, 3
    scene.render.resolution_x, scene.render.resolution_y = 1200, 600
    scene.render.image_settings.file_format = "JPEG"
    scene.render.filepath = str(picture.resolve())
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(*map(Path, (*sys.argv[1:3], scratch)))
