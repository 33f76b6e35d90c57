"""Seconds to map each character and bake a 10 s clip onto it, and how far its GLB lies from its take. It needs bpy.

python benchmarks/characters.py FILE...
"""

import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

import smart_sockets
from smart_sockets.addon.character.files import open_character
from smart_sockets.addon.reading.file_readers import quiet_blender
from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.frame_rate import FPS
from smart_sockets.core.body.catalogue import load_skeleton

ROOM = Path(__file__).parents[1] / "sample_scenes" / "living_room.glb"
SEAT = "Sofa"
START = (2.0, -2.0)
LEAST_SECONDS = 10.0


def write_clip(folder: Path) -> tuple[Path, float]:
    """A walk across the sample room to its sofa, made for SOMA, and its preview's seconds."""
    scene = smart_sockets.read_scene(ROOM)
    slots = [slot for slot in smart_sockets.find_slots(scene).slots if slot.object == SEAT]
    result = smart_sockets.plan_scene(scene, smart_sockets.Settings(start=START), slots=slots)
    clip = folder / smart_sockets.write_scene(result, folder)["primitives"][0]["folder"]
    return clip, smart_sockets.preview_clip(clip, clip / "motion.npz")


def mapped_bones(character: Path) -> list[str]:
    with quiet_blender("This needs"):
        fitted = open_character(character, load_skeleton(), {}).fitted
    assert fitted is not None
    return list(fitted.character.bone_map.values())


def joints_in(path: Path, bones: list[str], frame_count: int) -> Floats:
    """The bones' heads in the world (T, B, 3), as Blender plays the file."""
    with quiet_blender("This needs"):
        if path.suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path))
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            bpy.context.scene.render.fps = FPS
            bpy.ops.import_scene.gltf(filepath=str(path))
    scene = bpy.context.scene
    rig = next(item for item in scene.objects if item.type == "ARMATURE" and bones[-1] in item.pose.bones)
    heads = []
    for frame in range(frame_count):
        scene.frame_set(frame)
        heads.append([rig.matrix_world @ rig.pose.bones[name].head for name in bones])
    return np.array(heads)


def measure(character: Path, clip: Path) -> tuple[float, float]:
    """Seconds from the character's file to the GLB, and the largest distance of a mapped joint from the take's."""

    def bake(name: str) -> float:
        return smart_sockets.bake_motion(
            clip / "motion.npz", clip, clip / name, character=character, force=True, warn=lambda text: None
        )

    frame_count = round(bake("take.blend") * FPS)  # This also warms the kernels.
    started = time.perf_counter()
    bake("take.glb")
    seconds = time.perf_counter() - started
    bones = mapped_bones(character)
    take, imported = (joints_in(clip / name, bones, frame_count) for name in ("take.blend", "take.glb"))
    return seconds, float(np.linalg.norm(take - imported, axis=2).max())


def main(*characters: str) -> None:
    start_quietly()
    with tempfile.TemporaryDirectory() as folder:
        clip, length = write_clip(Path(folder) / "room")
        assert length >= LEAST_SECONDS, length
        print(f"The clip lasts {length:.1f} s")
        for character in map(Path, characters):
            try:
                seconds, error = measure(character.absolute(), clip)
            except smart_sockets.SmartSocketsError as refusal:
                print(refusal, flush=True)
            else:
                print(f"{character.name}: {seconds:.1f} s, {seconds / length:.2f} of the clip; {1000 * error:.3f} mm")


if __name__ == "__main__":
    main(*sys.argv[1:])
