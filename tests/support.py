"""Furniture made of boxes, and other things that several test files need. Seats face -Y."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from smart_sockets import Scene, SceneObject
from smart_sockets.core.scene.boxes import boxes

ROOT = Path(__file__).parents[1]
SAMPLE_ROOM = ROOT / "sample_scenes" / "living_room.glb"
SHARED = Path(os.environ.get("SMART_SOCKETS_DATA", ROOT.parent / "shared" / "data"))
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason=f"there is no {SHARED}: set SMART_SOCKETS_DATA")


def placed(x=0.0, y=0.0, z=0.0, yaw=0.0, scale=(1, 1, 1)):
    matrix = np.eye(4)
    matrix[:3] = np.c_[Rotation.from_euler("z", yaw).as_matrix() * scale, (x, y, z)]
    return matrix


def legs(width, depth, height):
    xs, ys = (-width / 2, width / 2 - 0.04), (-depth / 2, depth / 2 - 0.04)
    return [((x, y, 0), (x + 0.04, y + 0.04, height)) for x in xs for y in ys]


def table(width=1.4, depth=0.8, height=0.75):
    return [
        ((-width / 2, -depth / 2, height - 0.03), (width / 2, depth / 2, height)),
        *legs(width, depth, height - 0.03),
    ]


def chair(width=0.46, depth=0.46, height=0.45):
    return [
        *table(width, depth, height),
        ((-width / 2, depth / 2 - 0.04, height), (width / 2, depth / 2, height + 0.45)),
    ]


def sofa(inner=1.8, arm_height=0.66, arm_width=0.18, back_height=0.85):
    half = inner / 2
    return [
        ((-half, -0.35, 0.05), (half, 0.17, 0.43)),
        ((-half, 0.17, 0.0), (half, 0.4, back_height)),
        ((-half - arm_width, -0.35, 0.0), (-half, 0.4, arm_height)),
        ((half, -0.35, 0.0), (half + arm_width, 0.4, arm_height)),
    ]


def bed(width=0.9, length=2.0, height=0.5, headboard=0.45, footboard=0.0, pillows=0.12, duvet=0.05):
    """Its head is at +Y. The last four are heights over the mattress, and at zero there is no such part."""
    x, y = width / 2, length / 2
    parts = [((-x, -y, 0.08), (x, y, height)), *legs(width, length, 0.08)]
    parts += [((-x, y, 0), (x, y + 0.05, height + headboard))] * bool(headboard)
    parts += [((-x, -y - 0.05, 0), (x, -y, height + footboard))] * bool(footboard)
    parts += [((-x - 0.02, -y, height - 0.1), (x + 0.02, y - 0.65, height + duvet))] * bool(duvet)
    for middle in ([0] if width < 1.3 else [-x / 2, x / 2]) * bool(pillows):
        parts.append(((middle - 0.3, y - 0.46, height), (middle + 0.3, y - 0.04, height + pillows)))
    return parts


def slab(size=8.0, top=0.0):
    return [((-size / 2, -size / 2, top - 0.1), (size / 2, size / 2, top))]


def thing(name, bounds, matrix=None, parent=None):
    return SceneObject(name, boxes(bounds), np.eye(4) if matrix is None else matrix, parent)


def scene_of(*objects, **named):
    return Scene("test", (*objects, *(thing(name, bounds) for name, bounds in named.items())))


def write_glb(scene, path):
    to_gltf = trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))
    out = trimesh.Scene()
    for number, item in enumerate(scene.solids):
        mesh = trimesh.Trimesh(item.vertices_world(), item.mesh.faces, process=False).apply_transform(to_gltf)
        out.add_geometry(mesh, node_name=item.name, geom_name=f"mesh{number}")
    path.write_bytes(out.export(file_type="glb"))
    return path


def load(path):
    return json.loads(path.read_bytes())


def brute_force_distances(objects, points):
    triangles = np.concatenate([item.vertices_world()[item.mesh.faces] for item in objects])
    pairs = np.repeat(points, len(triangles), axis=0)
    nearest = trimesh.triangles.closest_point(np.tile(triangles, (len(points), 1, 1)), pairs)
    return np.linalg.norm(nearest - pairs, axis=1).reshape(len(points), -1).min(axis=1)


def blender_thing(bpy, name, bounds, collection=None, **properties):
    """A Blender object made of boxes, in the scene unless a collection is given."""
    source, mesh = boxes(bounds), bpy.data.meshes.new(name)
    mesh.from_pydata(source.vertices.tolist(), [], source.faces.tolist())
    item = bpy.data.objects.new(name, mesh)
    (collection or bpy.context.scene.collection).objects.link(item)
    for key, value in properties.items():
        setattr(item, key, value)
    return item


def files_in(folder):
    """A digest of each."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in paths}


def summary_rows(out):
    rows = [json.loads(line) for line in Path(out, "summary.jsonl").read_text().splitlines()]
    assert len({row["folder"] for row in rows}) == len(rows)
    return {row["folder"]: row for row in rows}


def in_newton(path):
    """Newton's model of an MJCF or USD file, by its own importers."""
    import newton

    builder = newton.ModelBuilder()
    newton.solvers.SolverMuJoCo.register_custom_attributes(builder)
    if path.suffix == ".xml":
        builder.add_mjcf(str(path))
    else:
        builder.add_usd(str(path), schema_resolvers=[newton.usd.SchemaResolverMjc()])
    return builder.finalize("cpu")


def as_format_1(clip):
    """A clip as release 0.1.0 wrote it: with no plan, and with a prompt for each stage."""
    document, meta = (load(clip / name) for name in ("primitive_constraints.json", "meta.json"))
    stages = document["stages"] = document.pop("plan")["stages"]
    meta["texts"] = [stage["prompt"] for stage in stages]
    meta["durations"] = [(stage["frame_count"] + 0.01) / 30 for stage in stages]
    (clip / "primitive_constraints.json").write_text(json.dumps(document))
    (clip / "meta.json").write_text(json.dumps(meta))


def select_variant(usd, engine):
    from pxr import Usd

    stage = Usd.Stage.Open(str(usd))
    stage.GetDefaultPrim().GetVariantSet("engine").SetVariantSelection(engine)
    stage.Save()
