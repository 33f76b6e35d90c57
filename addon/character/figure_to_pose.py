"""A mannequin that is the artist's alone to pose, by handles on its hands and feet. No socket ever moves it."""

import bpy
import numpy as np
from bpy.types import Context, Object, PoseBone, Scene
from mathutils import Matrix

from ...core.base.coordinates import Y_UP_TO_Z_UP
from ...core.body.pose import Pose
from ...core.body.skeleton import LIMBS, Skeleton
from ..storage.properties import MANNEQUIN_MARK
from . import mannequin

_MARK = "smart_sockets_figure_to_pose"
_NAME = "Figure to Pose"
_HANDLE_SIZE = 0.09  # an adult's metres
_HANDLE_COLOUR = "THEME09"


def find(scene: Scene) -> Object | None:
    return next((item for item in scene.objects if _MARK in item and item.library is None), None)


def handle_name(limb: str) -> str:
    return f"{limb.replace('_', ' ').title()} Handle"


def ensure(context: Context, skeleton: Skeleton, standing: Pose, metres_per_unit: float) -> Object:
    """One that is there already keeps its pose."""
    rig = next((one for one in context.scene.objects if _MARK in one and mannequin.fits(one, skeleton)), None)
    if rig is None:
        rig = mannequin.new_rig(context, skeleton, context.scene.collection, _NAME)
        rig[_MARK] = True
        rig.show_in_front = True
        _add_handles(context, skeleton, rig)
        put_in(context, rig, standing, metres_per_unit)
    set_hidden(rig, False)
    return rig


def put_in(context: Context, rig: Object, pose: Pose, metres_per_unit: float) -> None:
    """With each handle where the pose has its hand or foot."""
    skeleton = pose.skeleton
    mannequin.set_pose(rig, pose, metres_per_unit)
    rests = mannequin.rest_rotations(rig, skeleton)
    world_to_rig = np.array(rig.matrix_world.inverted_safe())
    for name, limb in skeleton.limbs.items():
        end_to_world = np.eye(4)
        end_to_world[:3] = np.c_[pose.global_rotations[limb.end] @ rests[limb.end], pose.positions[limb.end]]
        end_to_world[:3] /= metres_per_unit
        rig.pose.bones[handle_name(name)].matrix = Matrix((world_to_rig @ end_to_world).tolist())
    context.view_layer.update()


def set_hidden(rig: Object, is_hidden: bool) -> None:
    for item in (rig, *(child for child in rig.children if MANNEQUIN_MARK in child)):
        item.hide_viewport = is_hidden


def _add_handles(context: Context, skeleton: Skeleton, rig: Object) -> None:
    """They hang from nothing, so hands and feet stay when the hips move."""
    objects = context.view_layer.objects
    active = objects.active
    objects.active = rig
    with context.temp_override(active_object=rig, object=rig):
        bpy.ops.object.mode_set(mode="EDIT")
        for name in LIMBS:
            end = rig.data.edit_bones[skeleton.names[skeleton.limbs[name].end]]
            handle = rig.data.edit_bones.new(handle_name(name))
            handle.head, handle.tail, handle.roll = end.head, end.tail, end.roll
            handle.use_deform = False
        bpy.ops.object.mode_set(mode="OBJECT")
    objects.active = active
    shape = _handle_shape(_HANDLE_SIZE * skeleton.size)
    for name in LIMBS:
        joints = skeleton.joints_of(name)
        *chain, end = (rig.pose.bones[skeleton.names[joint]] for joint in joints)
        handle = rig.pose.bones[handle_name(name)]
        handle.custom_shape = shape
        handle.use_custom_shape_bone_size = False
        handle.bone.color.palette = _HANDLE_COLOUR
        reaching = chain[-1].constraints.new("IK")
        reaching.chain_count = len(chain)
        turning = end.constraints.new("COPY_ROTATION")
        for constraint in (reaching, turning):
            constraint.target = rig
            constraint.subtarget = handle.name
        _make_a_hinge(rig.pose.bones[skeleton.names[skeleton.limbs[name].lower]], skeleton, skeleton.limbs[name].lower)


def _make_a_hinge(bone: PoseBone, skeleton: Skeleton, joint: int) -> None:
    hinge = skeleton.joints[joint].hinges[0]
    along = Y_UP_TO_Z_UP[:3, hinge.axis] @ np.array(bone.bone.matrix_local)[:3, :3]
    own = int(np.abs(along).argmax())
    low, high = sorted(np.sign(along[own]) * np.array([hinge.low, hinge.high]))
    for number, axis in enumerate("xyz"):
        setattr(bone, f"lock_ik_{axis}", number != own)
    axis = "xyz"[own]
    setattr(bone, f"use_ik_limit_{axis}", True)
    setattr(bone, f"ik_min_{axis}", low)
    setattr(bone, f"ik_max_{axis}", high)


def _handle_shape(size: float) -> Object:
    shape = bpy.data.objects.new("Smart Sockets Handle", None)
    shape.empty_display_type = "CUBE"
    shape.empty_display_size = size / 2
    return shape
