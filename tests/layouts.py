"""SAGE layouts and hint files, written from the format's description. Meshes face +Y, as SAGE's do."""

import json
import zipfile

import numpy as np

from smart_sockets.core.scene.boxes import boxes
from support import chair, sofa, table

SHAPES = {
    "chair": chair(),
    "sofa": sofa(),
    "table": table(),
    "pouf": [((-0.22, -0.22, 0), (0.22, 0.22, 0.44))],
    "box": [((-0.12, -0.1, 0), (0.12, 0.1, 0.2))],
    "rug": [((-0.6, -0.5, 0), (0.6, 0.5, 0.01))],
}


def xyz(x, y, z=0.0):
    return {"x": x, "y": y, "z": z}


def item(name, kind, position, turn=0, **more):
    size = np.ptp(boxes(SHAPES[kind]).bounds, axis=0).tolist()
    return {
        "id": name, "type": kind, "source": "generation", "source_id": kind, "place_id": "floor",
        "position": xyz(*position), "rotation": xyz(0, 0, turn),
        "dimensions": dict(zip(("width", "length", "height"), size, strict=True)),
    } | more  # fmt: skip


def room(name="a", x=0, objects=(), doors=((0, 0.25),)):
    """Four metres square. Walls run anticlockwise from the lowest corner, and a door is a wall and a share of it."""
    corners = [(x, 0), (x + 4, 0), (x + 4, 4), (x, 4), (x, 0)]
    ends = ({"start_point": xyz(*corners[side]), "end_point": xyz(*corners[side + 1])} for side in range(4))
    return {
        "id": name,
        "position": xyz(x, 0),
        "dimensions": {"width": 4, "length": 4, "height": 2.7},
        "walls": [{"id": f"{name}{side}", "height": 2.7, "thickness": 0.1, **end} for side, end in enumerate(ends)],
        "doors": [{"wall_id": f"{name}{side}", "position_on_wall": at, "width": 0.9} for side, at in doors],
        "objects": list(objects),
    }


def ply(bounds):
    mesh = boxes(bounds)
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(mesh.vertices)}\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + f"element texcoord 1\nproperty float s\nproperty float t\nelement face {len(mesh.faces)}\n"
        + "property list uchar int vertex_indices\nproperty list uchar int texcoord_indices\nend_header\n"
    )
    rows = b"".join(b"\3" + face.astype("<i4").tobytes() + b"\3" + bytes(12) for face in mesh.faces)
    return header.encode() + (mesh.vertices * (-1, -1, 1)).astype("<f4").tobytes() + bytes(8) + rows


def write_scene_folder(folder, *rooms, **hint_files):
    (folder / "objects").mkdir(parents=True, exist_ok=True)
    for kind, bounds in SHAPES.items():
        (folder / "objects" / f"{kind}.ply").write_bytes(ply(bounds))
    for stem, document in {"layout_1": {"id": "1", "rooms": rooms}, **hint_files}.items():
        (folder / f"{stem}.json").write_text(json.dumps(document))
    return folder


def contents_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def zipped(files, path, top=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (files if isinstance(files, dict) else contents_of(files)).items():
            archive.writestr(top + name, content)
    return path


CHAIR = item("椅子 é", "chair", (3, 3), 180)
SEAT = {
    "object_id": "椅子 é",
    "explicit_interaction_targets_by_mode": {"sit": [3.01, 2.96, 0.45]},
    "seat_front_direction_xy": [0, -1],
    "seat_front_standing_point_hint_xy": [3.0, 2.45],
    "bbox": {"min": [2.77, 2.77, 0], "max": [3.23, 3.23, 0.9]},
    "dimensions": {"width": 0.46, "length": 0.46, "height": 0.9},
    "rotation": xyz(0, 0, 180),
}
TASK = {
    "standing_xy": [3.0, 2.45],
    "target_xyz": [3.01, 2.96, 0.45],
    "path_points": [[1, 2], [2, 1], [3, 1], [3, 2.45]],
}


def facts_of(scene):
    """All that reading a scene gave, in a form that compares."""
    objects = [
        (one.name, one.kind, one.role, one.mass, one.rests_on, one.vertices_world().tolist()) for one in scene.objects
    ]
    return objects, [one.doorways for one in scene.rooms], scene.hints, scene.warnings
