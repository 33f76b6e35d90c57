"""A SAGE layout of one room with a door: two chairs of one mesh, and a box on a table."""

import json

import trimesh

from smart_sockets.core.scene.boxes import boxes
from support import chair, table

CORNER = (20, 10)
_MESHES = {"chair": boxes(chair()), "table": boxes(table()), "box": boxes([((-0.12, -0.1, 0), (0.12, 0.1, 0.2))])}


def _point(x, y, z=0.0):
    return {"x": CORNER[0] + x, "y": CORNER[1] + y, "z": z}


def _object(name, kind, position, turn, mass, place="floor"):
    low, high = _MESHES[kind].bounds
    return {
        "id": name,
        "type": kind,
        "source_id": kind,
        "position": _point(*position),
        "rotation": {"x": 0, "y": 0, "z": turn},
        "dimensions": dict(zip(("width", "length", "height"), high - low, strict=True)),
        "mass": mass,
        "place_id": place,
    }


def write_layout(folder):
    (folder / "objects").mkdir(parents=True)
    for kind, mesh in _MESHES.items():
        trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(folder / "objects" / f"{kind}.ply")
    corners = [(0, 0), (5, 0), (5, 4), (0, 4), (0, 0)]
    room = {
        "id": "study",
        "position": _point(0, 0),
        "dimensions": {"width": 5, "length": 4, "height": 2.6},
        "walls": [
            {"id": f"wall{side}", "start_point": _point(*corners[side]), "end_point": _point(*corners[side + 1])}
            for side in range(4)
        ],
        "doors": [{"id": "front", "wall_id": "wall0", "position_on_wall": 0.2, "width": 0.9, "height": 2}],
        "objects": [
            _object("seat_b", "chair", (1.2, 3.3), 17, 4.2),
            _object("seat_a", "chair", (4.2, 1.2), -80, 4.2),
            _object("desk", "table", (3.8, 3.3), 0, 30),
            _object("parcel", "box", (3.8, 3.05, 0.75), 0, 1.3, "desk"),
        ],
    }
    (path := folder / "layout_flat.json").write_text(json.dumps({"id": "flat", "rooms": [room]}))
    return path
