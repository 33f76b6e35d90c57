"""The mannequin: a real armature with a bone for each joint, and a mesh with a material slot for each body part."""

import json
from collections.abc import Collection
from functools import lru_cache
from math import atan2, cos, sin

import bpy
import numpy as np
from bpy.types import Context, Material, Object, Scene
from mathutils import Matrix

from ...core.base.arrays import Floats, unit
from ...core.base.coordinates import Y_UP_TO_Z_UP, rigid_matrices
from ...core.base.errors import SmartSocketsError
from ...core.base.rotations import quaternions_of
from ...core.body.catalogue import body_as_text, body_from_text, load_skeleton
from ...core.body.character.binding import Binding
from ...core.body.figure import figure_of
from ...core.body.hands import NO_PHALANX
from ...core.body.pose import Pose
from ...core.body.skeleton import Skeleton
from ..storage.properties import MANNEQUIN_MARK
from ..storage.touched import OFFENDING, SKIN, hand_over, is_our_material, seal, touched_among
from .finger_bones import finger_bones, finger_turns, has_fingers

_BODY_TO_RIG = Y_UP_TO_Z_UP[:3, :3]  # the rig rests as Blender's characters do: Z up, facing -Y
_OWN_BODY = "smart_sockets_body"  # on a rig whose skeleton is not a shipped one
_SHORTEST_BONE = 0.005
_STUB_BONE = np.array([0.0, 0.03, 0.0])
_END_POINT_BONE = 0.02
_PAST_THE_MIDDLE = 1.3  # of the way to the middle of a joint's own flesh
_EQUALLY_CENTRAL = 0.001
# Vertices a segment. Blender deforms every one of them at each update of a drag, and on each frame that is played.
VIEWPORT_DETAIL = 130
_RENDER_DETAIL = 420
_ROUGHNESS = 0.55
_COLOURS = {SKIN: (0.86, 0.84, 0.8, 1.0), OFFENDING: (0.9, 0.03, 0.02, 1.0)}
_FINISHES = {"Beech": (0.72, 0.5, 0.29, 1.0), "Walnut": (0.3, 0.16, 0.08, 1.0)}
_JOINING_PARTS = ("pelvis", "hand", "foot")  # the darker ones, by which a pose is read from afar


def find(scene: Scene) -> Object | None:
    rig = scene.smart_sockets.mannequin
    return rig if rig is not None and rig.library is None and scene in rig.users_scene else None


def skeleton_of_rig(rig: Object) -> Skeleton:
    return body_from_text(str(rig[_OWN_BODY])) if _OWN_BODY in rig else load_skeleton(rig[MANNEQUIN_MARK])


def fits(rig: Object, skeleton: Skeleton) -> bool:
    is_alike = _shape_of(str(rig.get(_OWN_BODY, ""))) == _shape_of(body_as_text(skeleton))
    return (rig[MANNEQUIN_MARK] == skeleton.name and is_alike) or skeleton_of_rig(rig) is skeleton


@lru_cache(8)
def _shape_of(stored_body: str) -> object:
    """Without what an older file has otherwise for the same body: it has no fingers, and narrower joint ranges."""
    if not stored_body:
        return None
    document = json.loads(stored_body)
    joints = [{**joint, "hinges": None} for joint in document["joints"]]
    return {**document, "hands": None, "joints": joints}


def ensure(context: Context, skeleton: Skeleton | None = None) -> Object:
    """Make one, in a collection of its own, unless the scene has it. Without a skeleton, any mannequin will do."""
    rig = find(context.scene)
    if rig is not None and skeleton is not None and not fits(rig, skeleton):
        _remove(context, rig)
        rig = None
    if rig is not None and not any(MANNEQUIN_MARK in child for child in rig.children):
        body = _body(skeleton_of_rig(rig), rig, has_fingers(rig, skeleton_of_rig(rig)), VIEWPORT_DETAIL)
        rig.users_collection[0].objects.link(body)
        body[MANNEQUIN_MARK] = rig[MANNEQUIN_MARK]
        body.hide_render = True
        seal(body)
    if rig is None:
        remove_remains(context.scene)
        skeleton = skeleton or load_skeleton()
        collection = bpy.data.collections.new("Smart Sockets")
        collection[MANNEQUIN_MARK] = skeleton.name
        context.scene.collection.children.link(collection)
        rig = new_rig(context, skeleton, collection, "Mannequin")
        context.scene.smart_sockets.mannequin = rig
        for item in collection.objects:
            seal(item)
    return rig


def new_rig(
    context: Context, skeleton: Skeleton, collection: bpy.types.Collection, name: str, detail: int = VIEWPORT_DETAIL
) -> Object:
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    body = _body(skeleton, rig, with_fingers=True, detail=detail)
    for item in (rig, body):
        item[MANNEQUIN_MARK] = skeleton.name
        item.hide_render = True
        collection.objects.link(item)
    if text := body_as_text(skeleton):
        rig[_OWN_BODY] = text
    _add_bones(context, skeleton, rig)
    return rig


def new_rig_to_render(context: Context, skeleton: Skeleton) -> Object:
    """An ordinary rigged figure, with nothing left to mark it as ours."""
    rig = new_rig(context, skeleton, context.scene.collection, "Mannequin", _RENDER_DETAIL)
    (body,) = rig.children
    for item in (rig, body):
        item.hide_render = False
        item.hide_select = False
        del item[MANNEQUIN_MARK]
    rig.pop(_OWN_BODY, None)
    is_joining = np.array([part.endswith(_JOINING_PARTS) for part in skeleton.parts])
    figure = figure_of(skeleton, _RENDER_DETAIL, has_fingers=True)
    body.data.materials.clear()
    for name, colour in _FINISHES.items():
        body.data.materials.append(_new_material(name, colour))
    body.data.polygons.foreach_set("material_index", is_joining[figure.parts[figure.faces[:, 0]]].astype(int).tolist())
    return rig


def binding_for(skeleton: Skeleton) -> Binding:
    """Each of a mannequin's bones is a joint, and those of its fingers come after them."""
    joints = np.arange(len(skeleton.joints))
    fingers = finger_bones(skeleton).values()
    carriers = np.array([*joints, *(bone.wrist for bone in fingers)])
    return Binding(
        rest=skeleton.rest,
        rest_to_joint=rigid_matrices(_BODY_TO_RIG.T, -skeleton.rest),
        carriers=carriers,
        leaders=joints,
        twists=np.zeros(len(carriers)),
        relaxing=np.tile(np.eye(4), (len(carriers), 1, 1)),
        phalanges=np.array([*[NO_PHALANX] * len(joints), *(bone.phalanx for bone in fingers)]),
        hands=skeleton.hands,
    )


def _remove(context: Context, rig: Object) -> None:
    """One that the artist has worked on stays in the scene, as theirs."""
    if rig.mode != "OBJECT":
        with context.temp_override(active_object=rig, object=rig):
            bpy.ops.object.mode_set(mode="OBJECT")
    items = [rig, *(child for child in rig.children if MANNEQUIN_MARK in child)]
    context.scene.smart_sockets.mannequin = None
    if touched_among(items):
        for item in items:
            hand_over(item)
    else:
        bpy.data.batch_remove([*items, *(item.data for item in items if item.data.users == 1)])
    context.view_layer.update()


def remove_remains(scene: Scene) -> None:
    """The body cannot be selected, so deleting the rig in the viewport would leave it lying there."""
    for collection in [child for child in scene.collection.children if MANNEQUIN_MARK in child and not child.library]:
        bodies = [item for item in collection.objects if MANNEQUIN_MARK in item and item.type == "MESH"]
        for body in [body for body in bodies if body.parent is None or scene not in body.parent.users_scene]:
            if touched_among([body]):
                hand_over(body)
            else:
                bpy.data.objects.remove(body)
        if not collection.objects and not collection.children:
            bpy.data.collections.remove(collection)


def start_posing(context: Context, rig: Object) -> None:
    if not rig.visible_get():
        raise SmartSocketsError("The mannequin is hidden, or the socket has no pose yet")
    context.view_layer.objects.active = rig
    with context.temp_override(active_object=rig, object=rig):
        bpy.ops.object.mode_set(mode="POSE")


def set_pose(rig: Object, pose: Pose, metres_per_unit: float, bends: Floats | None = None) -> None:
    Poser(rig, pose.skeleton).set_pose(pose, metres_per_unit, bends)


class Poser:
    """It holds Blender's data, so it serves one call or one drag."""

    def __init__(self, rig: Object, skeleton: Skeleton) -> None:
        if not fits(rig, skeleton):
            raise SmartSocketsError(f"The mannequin is not this {skeleton.name} body; delete it and add a new one")
        self._rig = rig
        self._rests = rest_rotations(rig, skeleton)
        self._unrests = self._rests.swapaxes(1, 2).copy()
        bones = rig.pose.bones
        self._places = {name: place for place, name in enumerate(bones.keys())}
        self._joints = np.array([self._places[name] for name in skeleton.names])
        self._at_rest = np.tile(np.array([1, 0, 0, 0], "f"), (len(bones), 1))
        bones.foreach_set("location", np.zeros(3 * len(bones), "f"))

    def set_pose(self, pose: Pose, metres_per_unit: float, bends: Floats | None = None) -> None:
        """The object stands at the hips and faces their way, so that bones hold only small numbers."""
        rig = self._rig
        left_x, left_y, _ = pose.local_rotations[0, :, 0].tolist()
        heading = atan2(-left_x, left_y)
        x = cos(heading)
        y = sin(heading)
        # A body's axes are its left, up and ahead, and the rig's are its left, behind and up.
        world_to_body = np.array([(-y, x, 0.0), (0.0, 0.0, 1.0), (x, y, 0.0)])
        local = np.array(pose.local_rotations)
        local[0] = world_to_body @ local[0]
        turns = self._at_rest.copy()
        turns[self._joints] = quaternions_of(self._unrests @ local @ self._rests)
        if bends is not None and (fingers := finger_turns(rig, pose.skeleton, bends[None])):
            turns[[self._places[name] for name in fingers]] = quaternions_of(np.concatenate(list(fingers.values())))
        rig.pose.bones.foreach_set("rotation_quaternion", turns.ravel())
        scale = 1 / metres_per_unit
        to_world = Matrix(((-y, -x, 0.0), (x, -y, 0.0), (0.0, 0.0, 1.0))) * scale
        to_world.resize_4x4()
        to_world.translation = (pose.root_position * scale).tolist()
        rig.matrix_world = to_world
        rig.update_tag(refresh={"OBJECT", "DATA"})


def read_pose(context: Context, metres_per_unit: float) -> Pose | None:
    rig = find(context.scene)
    return None if rig is None else pose_of(context, rig, metres_per_unit)


def pose_of(context: Context, rig: Object, metres_per_unit: float) -> Pose:
    """As evaluated, so that an animator's own constraints count. Bone lengths stay the skeleton's."""
    skeleton = skeleton_of_rig(rig)
    rests = rest_rotations(rig, skeleton)
    evaluated = rig.evaluated_get(context.evaluated_depsgraph_get())
    frames = [evaluated.matrix_world @ evaluated.pose.bones[name].matrix for name in skeleton.names]
    turns = np.array([frame.to_quaternion().to_matrix() for frame in frames]) @ rests.transpose(0, 2, 1)
    return Pose.from_global_rotations(skeleton, np.array(frames[0].translation) * metres_per_unit, turns)


def set_look(rig: Object, offending_parts: Collection[str], visible: bool) -> None:
    """Touches only what changes, since every write makes Blender evaluate the mesh again."""
    parts = load_skeleton(rig[MANNEQUIN_MARK]).parts
    if rig.show_in_front != (rig.mode == "POSE"):
        rig.show_in_front = rig.mode == "POSE"
    for item in (rig, *(child for child in rig.children if MANNEQUIN_MARK in child)):
        if item.hide_viewport == visible and rig.mode == "OBJECT":
            item.hide_viewport = not visible
        for part, slot in zip(parts, item.material_slots, strict=False):
            name = OFFENDING if part in offending_parts else SKIN
            if is_our_material(slot.material) and (slot.material is None or slot.material.name != name):
                slot.material = _material(name)


def rest_rotations(rig: Object, skeleton: Skeleton) -> Floats:
    """Each bone's axes (J, 3, 3) in the body's frame."""
    try:
        rests = np.array([rig.data.bones[name].matrix_local for name in skeleton.names])
    except KeyError as error:
        raise SmartSocketsError("A bone of the mannequin is gone or renamed; delete it and add a new one") from error
    return _BODY_TO_RIG.T @ rests[:, :3, :3]


def _material(name: str) -> Material:
    return bpy.data.materials.get((name, None)) or _new_material(name, _COLOURS[name])


def _new_material(name: str, colour: tuple[float, ...]) -> Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = colour
    material.roughness = _ROUGHNESS
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = colour
    return material


def _body(skeleton: Skeleton, rig: Object, with_fingers: bool, detail: int) -> Object:
    figure = figure_of(skeleton, detail, has_fingers=with_fingers)
    mesh = bpy.data.meshes.new("Mannequin Body")
    mesh.from_pydata(
        ((skeleton.rest[figure.joints] + figure.vertices) @ _BODY_TO_RIG.T).tolist(), [], figure.faces.tolist()
    )
    mesh.shade_smooth()
    mesh.normals_split_custom_set_from_vertices((figure.normals @ _BODY_TO_RIG.T).tolist())
    for _ in skeleton.parts:
        mesh.materials.append(_material(SKIN))
    mesh.polygons.foreach_set("material_index", figure.parts[figure.faces[:, 0]].tolist())
    body = bpy.data.objects.new("Mannequin Body", mesh)
    for joint in np.unique(figure.joints):
        group = body.vertex_groups.new(name=skeleton.names[joint])
        group.add(np.flatnonzero((figure.joints == joint) & (figure.phalanges == NO_PHALANX)).tolist(), 1.0, "REPLACE")
    for name, bone in finger_bones(skeleton).items() if with_fingers else ():
        body.vertex_groups.new(name=name).add(np.flatnonzero(figure.phalanges == bone.phalanx).tolist(), 1.0, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    body.parent = rig
    body.hide_select = True
    return body


def _add_bones(context: Context, skeleton: Skeleton, rig: Object) -> None:
    """Bones can be made only in Edit Mode, so the active object is borrowed for a moment."""
    objects = context.view_layer.objects
    rest = skeleton.rest @ _BODY_TO_RIG.T
    active = objects.active
    objects.active = rig
    with context.temp_override(active_object=rig, object=rig):
        bpy.ops.object.mode_set(mode="EDIT")
        for index, joint in enumerate(skeleton.joints):
            bone = rig.data.edit_bones.new(joint.name)
            bone.head = rest[index]
            bone.tail = rest[index] + _BODY_TO_RIG @ _bone_vector(skeleton, index)
            bone.parent = rig.data.edit_bones[skeleton.names[joint.parent]] if index else None
            bone.use_deform = joint.part is not None
        for name, finger in finger_bones(skeleton).items():
            bone = rig.data.edit_bones.new(name)
            bone.head, bone.tail = finger.ends @ _BODY_TO_RIG.T
            bone.parent = rig.data.edit_bones[finger.parent]
        bpy.ops.object.mode_set(mode="OBJECT")
    objects.active = active
    rig.select_set(False)
    rig.data.display_type = "STICK"
    points = rig.data.collections.new("End Points")
    points.is_visible = False
    for index, joint in enumerate(skeleton.joints):
        rig.pose.bones[joint.name].lock_scale = (True,) * 3
        rig.pose.bones[joint.name].lock_location = (index > 0,) * 3
        if joint.part is None:
            points.assign(rig.data.bones[joint.name])
    # Fingers follow from the pose, so they are not offered for posing.
    for name in finger_bones(skeleton):
        points.assign(rig.data.bones[name])


def _bone_vector(skeleton: Skeleton, index: int) -> Floats:
    """To the next joint that has flesh, else most of the way to the far end of the joint's own."""
    offsets = skeleton.offsets[[joint.parent == index and joint.part is not None for joint in skeleton.joints]]
    if len(offsets):
        aside = np.abs(offsets[:, 0])
        middle = offsets[aside < aside.min() + _EQUALLY_CENTRAL].mean(axis=0)  # up the spine, and not out to a hip
        return middle if np.linalg.norm(middle) > _SHORTEST_BONE else _STUB_BONE
    own = skeleton.spheres.centres[skeleton.spheres.joints == index]
    return _PAST_THE_MIDDLE * own.mean(axis=0) if len(own) else _END_POINT_BONE * unit(skeleton.offsets[index])
