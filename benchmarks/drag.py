"""Time a drag update: solve, check, pose the mannequin, and let Blender evaluate it.

    python benchmarks/drag.py [CHARACTER.glb]

A socket is dragged along the sofa of the sample room, and then of the same room subdivided to over a million
triangles. The box's pick-up socket is dragged too, and so is a chair's at the dining table, with the character or
else the wooden figure. The whole mouse event adds finding the point under the mouse and preparing the overlay. Drawing
is left out of both. A pose passes if it fails no check of its own, however near it is to the next slot's sitter.
"""

import json
import sys
import time
from pathlib import Path

import bpy
import numpy as np

import smart_sockets
from smart_sockets.addon.handles.kinds import Handle
from smart_sockets.addon.handles.picking import Ray
from smart_sockets.core.base.arrays import unit
from smart_sockets.operators.base import live_for

ROOM = Path(__file__).parents[1] / "sample_scenes" / "living_room.blend"
UPDATES = 300
AT_THE_TABLE = "sit:DiningChair1:slot0"


def time_drag(slot_id: str, sweep: float) -> float:
    """Print the figures, and return the update's median."""
    live = live_for(bpy.context)
    live.results.work(60.0)
    live.activate(slot_id)
    live.show(bpy.context)
    start = live.handles[Handle.ANCHOR]
    geometry = live.reading.geometry
    grip = live.grip(Handle.ANCHOR)
    eye = start + np.array([0.5, -3, 2])
    times = []
    passing = 0
    for step in range(UPDATES):
        aim = start + sweep * np.array([np.sin(step / 25), np.sin(step / 9) / 9, 0.0])
        began = time.perf_counter()
        spot = grip.spot_under(Ray(eye, unit(aim - eye)), start, free=False, snap=False)
        assert spot is not None
        slot = grip.moved_to(spot)
        picked = time.perf_counter()
        live.drag(bpy.context, slot)
        bpy.context.view_layer.update()
        posed = time.perf_counter()
        live.sketch(bpy.context)
        times.append((posed - picked, time.perf_counter() - began))
        best = live.results.latest[slot_id].best
        passing += best is not None and not best.reasons
    live.end_drag()
    (median, whole), (slow, _) = np.percentile(times, (50, 95), axis=0) * 1000
    print(
        f"{slot_id:17}{geometry.triangle_count:>10,} triangles: median {median:.1f} ms, "
        f"mean {np.mean(times, axis=0)[0] * 1000:.1f} ms, 95th percentile {slow:.1f} ms; "
        f"whole event, median {whole:.1f} ms; {passing} of {UPDATES} poses pass"
    )
    return float(median)


def add_pickup_socket() -> None:
    bpy.context.scene.smart_sockets.action = "pickup"
    bpy.data.objects["Box"].select_set(True)
    bpy.ops.smart_sockets.find()


def subdivide_room() -> None:
    """Every object, so that the sofa under the sitter is dense too."""
    for item in bpy.data.objects:
        if item.type == "MESH" and item.parent is None:
            modifier = item.modifiers.new("Dense", "SUBSURF")
            modifier.subdivision_type = "SIMPLE"
            modifier.levels = 3 if item.name in ("Sofa", "Armchair") else 2


def drag_at_the_table(character: str | None) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(ROOM))
    if character is None:
        bpy.ops.smart_sockets.add_figure()
    else:
        bpy.ops.import_scene.gltf(filepath=character)
        rig = next(item for item in bpy.context.selected_objects if item.type == "ARMATURE")
        bpy.context.scene.smart_sockets.character = rig
    time_drag(AT_THE_TABLE, 0.05)


def main() -> None:
    smart_sockets.register()
    drag_at_the_table(next(iter(sys.argv[1:]), None))
    bpy.ops.wm.open_mainfile(filepath=str(ROOM))
    medians = {"sit": time_drag("sit:Sofa:slot1", 0.65)}
    add_pickup_socket()
    medians["pickup"] = time_drag("pickup:Box:slot0", 0.03)
    subdivide_room()
    print(json.dumps(medians | {"sit_in_dense_room": time_drag("sit:Sofa:slot1", 0.65)}))


if __name__ == "__main__":
    main()
