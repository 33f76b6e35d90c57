"""The README's animation: the sample dinner on four characters, baked by the extension and rendered by bpy.

python tests/readme_animation.py CHARACTERS ANIMATION.webp
"""

import sys
import tempfile
from pathlib import Path

import bpy
from PIL import Image
from readme_picture import add, dress

import smart_sockets

SAMPLES = Path(__file__).resolve().parents[1] / "sample_scenes"
# An actor's character, and the colours of their skin, top and trousers.
CAST = {
    "Ada": ("valid_female.glb", ((0.23, 0.11, 0.06), (0.8, 0.42, 0.02), (0.03, 0.05, 0.12))),
    "Ben": ("quaternius_male_unreal.glb", ((0.6, 0.36, 0.24), (0.03, 0.2, 0.32), (0.08, 0.08, 0.09))),
    "Cleo": ("gdquest_mannequiny.glb", ((0.62, 0.42, 0.28), (0.1, 0.3, 0.12), (0.16, 0.1, 0.06))),
    "Dev": ("quaternius_mannequin_def.glb", ((0.3, 0.15, 0.08), (0.5, 0.04, 0.04), (0.05, 0.08, 0.16))),
}
CAMERA = (9.0, 0.2, 4.6)
TARGET = (0.2, 1.0, 0.72)
LENS = 44
SIZE = 720, 340
RATE = 15
SPEED = 3  # times as fast as life
LAST_FRAME_MILLISECONDS = 1500
QUALITY = 78


def bake(characters):
    """Returns the frame on which the last guest has sat down."""
    scene = bpy.context.scene
    scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=str(SAMPLES / "dinner.glb"))
    bpy.ops.smart_sockets.load_shot(filepath=str(SAMPLES / "dinner.shot.json"))
    for name, (file, colours) in CAST.items():
        bpy.ops.import_scene.gltf(filepath=str(characters / file), disable_bone_shape=True)
        new = bpy.context.selected_objects
        dress([item for item in new if item.type == "MESH"], *colours)
        scene.smart_sockets.shot.actors[name].character = next(item for item in new if item.type == "ARMATURE")
    bpy.ops.smart_sockets.bake_shot()
    shot = smart_sockets.addon.session.get_session().live.results.played
    assert not any(one.failure for one in shot.performances)
    steps = (step for one in shot.performances for step in one.steps)
    return max(step.first_frame + step.frame_count for step in steps if step.step.action == "sit")


def light_and_camera():
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Daylight")
    scene.world.color = (0.8, 0.82, 0.86)
    sun = add(bpy.data.lights.new("Sun", "SUN"), (4, -2, 7), (0, 0, 0)).data
    sun.energy = 2.0
    sun.angle = 0.3
    sun.color = (1.0, 0.93, 0.82)
    scene.camera = add(bpy.data.cameras.new("Camera"), CAMERA, TARGET)
    scene.camera.data.lens = LENS
    scene.view_settings.view_transform = "Standard"
    scene.view_settings.exposure = -0.3
    scene.render.engine = "CYCLES"
    scene.render.use_persistent_data = True
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.cycles.samples = 4
    scene.cycles.max_bounces = 2
    scene.cycles.denoising_prefilter = "NONE"
    scene.cycles.denoising_quality = "FAST"


def rendered(frame, path):
    scene = bpy.context.scene
    scene.frame_set(frame)
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    with Image.open(path) as picture:
        return picture.convert("RGB")


def main(characters, animation, work):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    smart_sockets.register()
    last = bake(characters)
    light_and_camera()
    frames = range(1, last, SPEED * bpy.context.scene.render.fps // RATE)
    first, *rest = (rendered(frame, work / f"{frame:04}.png") for frame in frames)
    durations = [*[1000 // RATE] * len(rest), LAST_FRAME_MILLISECONDS]
    first.save(animation, save_all=True, append_images=rest, duration=durations, loop=0, quality=QUALITY)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(*map(Path, (*sys.argv[1:3], scratch)))
