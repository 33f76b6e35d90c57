"""How time and memory grow with the work. Each case runs in a process of its own, and prints its two figures."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import trimesh

from smart_sockets import Mesh, Scene, SceneObject, Settings, plan_scene, read_scene
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.planning.warm_up import warm_up
from smart_sockets.core.settings import SearchBudget

KINDS = ("triangles", "objects", "candidates")
_TRIANGLES, _OBJECTS, _POPULATION = 50_000, 4, 256
_APART = 10.0  # so that each seat has the same surroundings, however many there are


def _refined(mesh: Mesh, count: int) -> Mesh:
    """The same surface, with its largest faces split until there are about `count`."""
    vertices, faces = mesh.vertices, mesh.faces
    while len(faces) + 3 <= count:
        areas = trimesh.triangles.area(vertices[faces])
        vertices, faces = trimesh.remesh.subdivide(vertices, faces, np.argsort(-areas)[: (count - len(faces)) // 3])
    return Mesh(vertices, faces)


def main(model: str, device: str, kind: str, factor: str) -> None:
    start_quietly()
    finish(warm_up(device))
    (item, *_), times = read_scene(Path(model)).solids, {name: int(factor) if name == kind else 1 for name in KINDS}
    assert item.mesh is not None
    mesh = Mesh(item.vertices_world(), item.mesh.faces)
    mesh = _refined(mesh, _TRIANGLES * times["triangles"]) if kind == "triangles" else mesh
    places = np.tile(np.eye(4), (_OBJECTS * times["objects"] if kind == "objects" else 1, 1, 1))
    places[:, :2, 3] = _APART * np.array(divmod(np.arange(len(places)), 6)).T
    search = SearchBudget(_POPULATION * times["candidates"]) if kind == "candidates" else SearchBudget()
    scene = Scene("growth", tuple(SceneObject(f"Seat{at}", mesh, place) for at, place in enumerate(places)))
    started = time.process_time()
    assert plan_scene(scene, Settings(device=device, search=search)).accepted
    # Linux's own count, since `ru_maxrss` starts from the parent's.
    megabytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    print(json.dumps({"seconds": time.process_time() - started, "megabytes": megabytes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
