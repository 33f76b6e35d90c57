"""Rigged people made of capsules, with bones whose names say nothing. They stand on Z and face -Y."""

import numpy as np
import trimesh
from gltfs import Gltf
from scipy.spatial.transform import Rotation

from smart_sockets.core.body.character.armature import Armature, Skin

# A role or another name: its parent, its head, the far end of its flesh, and that flesh's radius.
_TRUNK = {
    "hips": (None, (0, 0, 0.97), (0, 0, 1.05), 0.125),
    "spine": ("hips", (0, 0, 1.1), (0, 0, 1.22), 0.115),
    "chest": ("spine", (0, 0, 1.27), (0, 0, 1.37), 0.125),
    "neck": ("chest", (0, 0, 1.5), (0, 0, 1.56), 0.05),
    "head": ("neck", (0, -0.01, 1.6), (0, -0.02, 1.67), 0.09),
}
_LEFT = {
    "shoulder": ("chest", (0.04, 0, 1.44), (0.15, 0, 1.44), 0.05),
    "upper_arm": ("shoulder", (0.18, 0, 1.44), (0.46, 0.01, 1.44), 0.045),
    "forearm": ("upper_arm", (0.46, 0.01, 1.44), (0.72, 0, 1.44), 0.035),
    "hand": ("forearm", (0.72, 0, 1.44), (0.86, 0, 1.44), 0.025),
    "thigh": ("hips", (0.09, 0, 0.92), (0.09, -0.01, 0.5), 0.075),
    "shin": ("thigh", (0.09, -0.01, 0.5), (0.09, 0, 0.12), 0.05),
    "foot": ("shin", (0.09, 0, 0.08), (0.09, -0.12, 0.035), 0.035),
    "toe": ("foot", (0.09, -0.13, 0.03), (0.09, -0.17, 0.03), 0.03),
}
_HEEL = ((0.09, 0.03, 0.035), (0.09, -0.1, 0.035), 0.035)


def person(height=1.76, arm_drop=0.0, without=(), turn=None):
    """The armature, and the name of each role's bone. The arms drop by radians."""
    rows = dict(_TRUNK)
    for side, sign in (("left", 1), ("right", -1)):
        for role, (parent, *points, radius) in _LEFT.items():
            points = np.array(points, float)
            if role in ("upper_arm", "forearm", "hand"):
                shoulder = _LEFT["upper_arm"][1]
                points = Rotation.from_euler("y", arm_drop).apply(points - shoulder) + shoulder
            rows[f"{side}_{role}"] = (
                parent if parent in _TRUNK else f"{side}_{parent}",
                *points * (sign, 1, 1),
                radius,
            )
    kept = [role for role in rows if not role.endswith(tuple(without))]

    def bone_of(role):
        return -1 if role is None else kept.index(role) if role in kept else bone_of(rows[role][0])

    heels = [
        (f"{side}_foot", *np.multiply(_HEEL[:2], (sign, 1, 1)), _HEEL[2]) for side, sign in (("left", 1), ("right", -1))
    ]
    to_place = height / 1.76 * (np.eye(3) if turn is None else turn)
    parts = []
    for role, start, end, radius in [*((role, *row[1:]) for role, row in rows.items()), *heels]:
        span = np.subtract(end, start)
        mesh = trimesh.creation.capsule(np.linalg.norm(span), radius, count=(8, 8))
        points = Rotation.align_vectors(span, (0, 0, 1))[0].apply(np.array(mesh.vertices)) + start + span / 2
        bones = np.full((len(points), 1), bone_of(role))
        parts.append(Skin.of(points @ to_place.T, np.array(mesh.faces), bones, np.ones(bones.shape)))
    armature = Armature(
        names=tuple(f"B{number}" for number in range(len(kept))),
        parents=tuple(bone_of(rows[role][0]) for role in kept),
        heads=np.array([rows[role][1] for role in kept]) @ to_place.T,
        skin=Skin.joined(parts),
    )
    return armature, {role: name for role, name in zip(kept, armature.names, strict=True) if role != "spine"}


def write_person(path, **how):
    """As a GLB file. Returns the name of each role's bone."""
    armature, bones = person(**how)
    skin = armature.skin
    heads, points = (values[:, (0, 2, 1)] * (1, 1, -1) for values in (armature.heads, skin.points))
    nodes = [
        {"name": name, "translation": (head - (heads[parent] if parent >= 0 else 0)).tolist()}
        for name, head, parent in zip(armature.names, heads, armature.parents, strict=True)
    ]
    for bone, parent in enumerate(armature.parents[1:], 1):
        nodes[parent].setdefault("children", []).append(bone)
    count = len(nodes)
    file = Gltf(
        [*nodes, {"name": "Skin", "mesh": 0, "skin": 0}, {"name": "Person", "children": [0, count]}], [count + 1]
    )
    primitive = file.primitive(points, skin.faces.ravel())
    primitive["attributes"]["JOINTS_0"] = file.accessor(skin.bones, "uint8", type="VEC4")
    primitive["attributes"]["WEIGHTS_0"] = file.accessor(skin.weights, "float32", type="VEC4")
    file.show(primitive)
    binds = np.tile(np.eye(4), (count, 1, 1))
    binds[:, 3, :3] = -heads
    inverses = file.accessor(binds.reshape(-1, 16), "float32", type="MAT4")
    file.json["skins"] = [{"joints": list(range(count)), "inverseBindMatrices": inverses}]
    file.glb(path.parent).rename(path)
    return bones


def import_person(bpy, path, **how):
    """Into the open scene. Returns the rig and the name of each role's bone."""
    bones = write_person(path, **how)
    bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    rig = next(item for item in bpy.context.selected_objects if item.type == "ARMATURE")
    bpy.ops.object.select_all(action="DESELECT")
    return rig, bones


def heads_of(bpy, rig, names, frame=None):
    """Where Blender has some bones in the world."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    bpy.context.view_layer.update()
    return np.array([rig.matrix_world @ rig.pose.bones[name].head for name in names])


def skin_of(bpy, rig):
    """The vertices of a rig's meshes in the world, as Blender deforms them."""
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in bpy.context.scene.objects if item.find_armature() == rig]
    return np.array([item.matrix_world @ vertex.co for item in meshes for vertex in item.data.vertices])


LIMB_JOINTS = {
    f"{side}_{role}": f"{side.title()}{joint}"
    for side in ("left", "right")
    for role, joint in (("thigh", "Leg"), ("shin", "Shin"), ("foot", "Foot"), ("forearm", "ForeArm"), ("hand", "Hand"))
}
