"""Furnished SAGE rooms, each different, from a folder of GLB models named `KIND__anything.glb`."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

import smart_sockets

# Each room has one of each line, in a cell of a 3 x 3 grid. The door's cell and the middle stay free.
_FURNISHING = (("sofa",), ("armchair", "bench"), ("chair", "office_chair", "stool"), ("table",), ("non_seat",))
_CELLS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0))
_CELL = 2.4
_LONGEST_MODEL = 2.3


def stage_rooms(furniture: Path, folder: Path, count: int) -> list[Path]:
    """The first rooms are the same whatever the count. Meshes are hard links, to spare the disk."""
    models = _converted(furniture, folder / ".models")
    choices = [[model for model in models if model.stem.split("__")[0] in kinds] for kinds in _FURNISHING]
    rooms = [folder / f"layout_{number:05}" for number in range(count)]
    for number, room in enumerate(rooms):
        random = np.random.default_rng(number)
        objects: list[dict[str, Any]] = []
        (room / "objects").mkdir(parents=True)
        for options, cell in zip(choices, random.permutation(_CELLS), strict=False):
            model = options[random.integers(len(options))]
            os.link(model, room / "objects" / model.name)
            x, y = (cell + 0.5) * _CELL + random.uniform(-0.1, 0.1, 2)
            to_middle = np.degrees(np.arctan2(1.5 * _CELL - y, 1.5 * _CELL - x)) + random.uniform(-20, 20)
            objects.append(_object(model, len(objects), x, y, to_middle + 90))  # the models face -Y
        (room / f"{room.name}.json").write_text(json.dumps({"id": room.name, "rooms": [_room(objects)]}))
    return rooms


def _converted(furniture: Path, folder: Path) -> list[Path]:
    folder.mkdir(parents=True)
    for source in sorted(furniture.glob("*__*.glb")):
        solids = smart_sockets.read_scene(source).solids
        parts = [trimesh.Trimesh(item.vertices_world(), item.mesh.faces, process=False) for item in solids if item.mesh]
        if (mesh := trimesh.util.concatenate(parts)).extents[:2].max() <= _LONGEST_MODEL:
            mesh.export(folder / f"{source.stem}.ply")
    return sorted(folder.iterdir())


def _point(x: float, y: float, z: float = 0.0) -> dict[str, float]:
    return {"x": float(x), "y": float(y), "z": float(z)}


def _object(model: Path, number: int, x: float, y: float, yaw_degrees: float) -> dict[str, Any]:
    kind = model.stem.split("__")[0].replace("non_seat", "thing")
    placement = {"position": _point(x, y), "rotation": _point(0, 0, yaw_degrees), "place_id": "floor"}
    return {"id": f"{kind}_{number}", "type": kind, "source_id": model.stem, **placement}


def _room(objects: list[dict[str, Any]]) -> dict[str, Any]:
    side = 3 * _CELL
    corners = [_point(0, 0), _point(side, 0), _point(side, side), _point(0, side)]
    walls = [
        {"id": f"wall{at}", "start_point": start, "end_point": corners[(at + 1) % 4], "height": 2.7, "thickness": 0.1}
        for at, start in enumerate(corners)
    ]
    return {
        "id": "room",
        "position": corners[0],
        "dimensions": {"width": side, "length": side, "height": 2.7},
        "walls": walls,
        "doors": [{"wall_id": "wall0", "position_on_wall": 0.5, "width": 0.9, "height": 2.0}],
        "objects": objects,
    }
