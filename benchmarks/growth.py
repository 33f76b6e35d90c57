"""How time and memory grow when a scene has ten times the seats, objects or triangles, or a search the candidates.

    python benchmarks/growth.py CHAIR.glb [DEVICE]
    python benchmarks/growth.py CHAIR.glb DEVICE KIND FACTOR

The first prints a table. The second runs one case, and prints its CPU seconds and peak megabytes as JSON. Each case is
a process of its own, which reads a GLB, plans it and writes its folder. Starting Python and loading the kernels are
not timed, since they would flatter the ratio.
"""

import json
import subprocess
import sys
import tempfile
import time
from math import ceil, sqrt
from pathlib import Path

import numpy as np
import trimesh

from smart_sockets import Mesh, Settings, plan_scene, read_scene, write_scene
from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.coordinates import Y_UP_TO_Z_UP, rigid_matrices, transform_points
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.planning.warm_up import warm_up
from smart_sockets.core.scene.boxes import boxes
from smart_sockets.core.settings import SearchBudget

KINDS = ("seats", "objects", "objects_under_one_parent", "triangles", "candidates")
_SEATS = 30
_OBJECTS = 500
_TRIANGLES = 100_000
_POPULATION = 256
_SEATS_APART = 2.5
_OBJECTS_APART = 1.5
_AROUND = 5.0
# A crate and its lid are two objects, which have to be found to belong together.
_CRATE = ((-0.15, -0.1, 0.0), (0.15, 0.1, 0.3))
_LID = ((-0.16, -0.11, 0.3), (0.16, 0.11, 0.32))


def _refined(mesh: Mesh, count: int) -> Mesh:
    """The same surface, with its largest faces split until there are about `count`."""
    vertices, faces = mesh.vertices, mesh.faces
    while len(faces) + 3 <= count:
        areas = trimesh.triangles.area(vertices[faces])
        vertices, faces = trimesh.remesh.subdivide(vertices, faces, np.argsort(-areas)[: (count - len(faces)) // 3])
    return Mesh(vertices, faces)


def _lattice(count: int, apart: float) -> Floats:
    rows, columns = divmod(np.arange(count), ceil(sqrt(count)))
    return apart * np.c_[rows, columns, np.zeros(count)]


def _write_room(path: Path, model: str, kind: str, factor: int) -> None:
    """Copies of a chair on a floor, and crates behind them."""
    item = read_scene(model).solids[0]
    assert item.mesh is not None
    vertices = item.vertices_world()
    chair = Mesh(vertices - (*vertices[:, :2].mean(axis=0), vertices[:, 2].min()), item.mesh.faces)
    chair = _refined(chair, _TRIANGLES * factor) if kind == "triangles" else chair
    seats = -_lattice(_SEATS * factor if kind == "seats" else 1, _SEATS_APART)
    pairs = _OBJECTS * factor // 2 if kind.startswith("objects") else 1
    crates = _lattice(pairs, _OBJECTS_APART) + np.array([_AROUND, _AROUND, 0.0])
    floor = boxes([seats.min(axis=0) - (_AROUND, _AROUND, 0.1), crates.max(axis=0) + np.array([_AROUND, _AROUND, 0.0])])
    things = {"Floor": (floor, [(0, 0, 0)]), "Seat": (chair, seats), "Crate": (boxes(_CRATE), crates)}
    things["Lid"] = (boxes(_LID), crates)
    room = trimesh.Scene()
    parent = room.graph.base_frame
    if kind == "objects_under_one_parent":
        room.graph.update("Room")
        parent = "Room"
    for name, (mesh, places) in things.items():
        room.geometry[name] = trimesh.Trimesh(
            transform_points(Y_UP_TO_Z_UP.T, mesh.vertices), mesh.faces, process=False
        )
        for number, place in enumerate(transform_points(Y_UP_TO_Z_UP.T, places)):
            room.graph.update(f"{name}{number}", parent, matrix=rigid_matrices(np.eye(3), place), geometry=name)
    room.export(path)


def _run_case(model: str, device: str, kind: str, factor: str) -> None:
    start_quietly()
    finish(warm_up(device))
    search = SearchBudget(_POPULATION * int(factor)) if kind == "candidates" else SearchBudget()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "room.glb")
        _write_room(path, model, kind, int(factor))
        Path("/proc/self/clear_refs").write_text("5")  # so that making the room is not the peak
        started = time.process_time()
        result = plan_scene(read_scene(path), Settings(device=device, search=search))
        write_scene(result, Path(folder, "out"))
        seconds = time.process_time() - started
    assert len(result.accepted) == (_SEATS * int(factor) if kind == "seats" else 1)
    # Linux's own count, since `ru_maxrss` starts from the parent's.
    megabytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    print(json.dumps({"seconds": seconds, "megabytes": megabytes}))


def _print_table(model: str, device: str = "cpu") -> None:
    print("| Ten times the | Seconds | Ratio | Megabytes |\n|---|---|---|---|")
    for kind in KINDS:
        outputs = (subprocess.check_output([sys.executable, __file__, model, device, kind, one]) for one in ("1", "10"))
        once, ten = (json.loads(output.splitlines()[-1]) for output in outputs)
        seconds = f"{once['seconds']:.2f} to {ten['seconds']:.2f} | {ten['seconds'] / once['seconds']:.1f}"
        print(
            f"| {kind.replace('_', ' ')} | {seconds} | {once['megabytes']:.0f} to {ten['megabytes']:.0f} |", flush=True
        )


if __name__ == "__main__":
    (_run_case if len(sys.argv) > 3 else _print_table)(*sys.argv[1:])
