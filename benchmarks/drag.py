"""Time a drag update: solve, check, pose the mannequin and let Blender evaluate it. Drawing is left out.

    python benchmarks/drag.py

A socket is dragged along the sofa of the sample room, and then of the same room subdivided to over a million
triangles. The box's pick-up socket is dragged too.
"""

import time
from pathlib import Path

import bpy
import numpy as np

import smart_sockets
from smart_sockets.addon.handle_kinds import Handle
from smart_sockets.addon.handles import Grip
from smart_sockets.addon.picking import Ray
from smart_sockets.core.arrays import unit
from smart_sockets.operators.base import live_for

ROOM = Path(__file__).parents[1] / "sample_scenes" / "living_room.blend"
UPDATES = 300


def time_drag(slot_id: str = "sit:Sofa:slot1", sweep: float = 0.65) -> tuple[float, float, int]:
    """The median and 95th percentile in milliseconds, and the scene's triangles."""
    live = live_for(bpy.context)
    live.results.work(60.0)
    live.activate(slot_id)
    live.show(bpy.context)
    start, geometry = live.handles[Handle.SEAT], live.reading.geometry
    grip, eye = (
        Grip(live.slot(), geometry, live.reading.scene.settings, live.results, Handle.SEAT),
        start + np.array([0.5, -3, 2]),
    )
    seconds = []
    for step in range(UPDATES):
        aim = start + np.array([sweep * np.sin(step / 25), sweep / 9 * np.sin(step / 9), 0.0])
        began = time.perf_counter()
        point = grip.point_under(Ray(eye, unit(aim - eye)), start, free=False, snap=False)
        assert point is not None
        live.preview(bpy.context, grip.moved_to(point))
        live.sketch(bpy.context)
        bpy.context.view_layer.update()
        seconds.append(time.perf_counter() - began)
    live.end_preview()
    median, slow = np.percentile(seconds, (50, 95)) * 1000
    return median, slow, geometry.triangle_count


def add_pickup_socket() -> None:
    bpy.context.scene.smart_sockets.action = "pickup"
    bpy.data.objects["Box"].select_set(True)
    bpy.ops.smart_sockets.find()


def subdivide_room() -> None:
    """Every object, so that the sofa under the sitter is dense too."""
    for item in bpy.data.objects:
        if item.type == "MESH" and item.parent is None:
            modifier = item.modifiers.new("Dense", "SUBSURF")
            modifier.subdivision_type, modifier.levels = "SIMPLE", 3 if item.name in ("Sofa", "Armchair") else 2


def main() -> None:
    smart_sockets.register()
    bpy.ops.wm.open_mainfile(filepath=str(ROOM))
    plain = time_drag()
    add_pickup_socket()
    pickup = time_drag("pickup:Box:slot0", 0.03)
    subdivide_room()
    dense = time_drag()
    for name, (median, slow, triangles) in ("sit", plain), ("sit", dense), ("pick up", pickup):
        print(f"{name:8}{triangles:>9,} triangles: median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    print(f"dense / plain: median {dense[0] / plain[0]:.2f}, 95th percentile {dense[1] / plain[1]:.2f}")
    smart_sockets.unregister()


if __name__ == "__main__":
    main()
