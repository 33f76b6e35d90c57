"""The pose that an artist has made in the open scene, as the core takes it."""

from dataclasses import replace

import numpy as np
from bpy.types import Context, Object

from ...core.actions.standing import standing_pose
from ...core.actions.teaching.sensing import Sensed, sensed
from ...core.base.arrays import Floats
from ...core.base.compute import CPU
from ...core.base.coordinates import level
from ...core.base.errors import SmartSocketsError
from ...core.base.rotations import rotation_of
from ...core.body.catalogue import load_skeleton
from ...core.body.pose import Pose
from ...core.body.rig import rig_of
from ...core.scene.floors import floor_height
from ...core.scene.pieces import piece_containing
from ...core.schemas import Slot
from ...core.sockets import editing
from ..character import figure_to_pose, mannequin
from ..character.rig_reader import ReadRig, RigReader
from ..storage import stored_slots
from ..storage.characters import character_in, is_part_of
from ..storage.properties import MANNEQUIN_MARK
from . import placing
from .live import Live

_STANDS_OFF = 0.55  # an adult's metres from the selected object


def add_figure(context: Context, live: Live) -> Object:
    """It stands before the active object as the viewer sees that, or else at the 3D cursor."""
    reading = live.reading
    region = getattr(context.space_data, "region_3d", None)
    front = level(-np.array(region.view_rotation.to_matrix())[:, 2]) if region else np.zeros(3)
    front = front if front.any() else np.array([0.0, 1.0, 0.0])
    spot = np.array(context.scene.cursor.location) * reading.metres_per_unit
    spot[2] = floor_height(reading.geometry, np.array([spot, spot]), otherwise=spot[2])
    names = placing.names_of(live, [item for item in context.selected_objects if item == context.active_object])
    if names and any(reading.geometry[member].mesh for member in reading.geometry.family(names[0])):
        piece = piece_containing(reading.geometry, names[0])
        front = _nearest_axis(piece.largest.linear, front)
        points = np.concatenate([item.vertices_world() for item in piece.members])
        middle = piece.bounds_world.mean(axis=0)
        spot = middle + front * (((points - middle) @ front).min() - _STANDS_OFF * live.skeleton.size)
        spot[2] = piece.floor
    standing = standing_pose(rig_of(live.skeleton, CPU), spot, front)
    return figure_to_pose.ensure(context, live.skeleton, standing, reading.metres_per_unit)


def _nearest_axis(linear: Floats, direction: Floats) -> Floats:
    axes = level(np.r_[linear.T, -linear.T])
    return np.asarray(axes[(axes @ direction).argmax()])


def posed_rig(context: Context) -> Object:
    """The active armature, else the figure to pose, the character or the mannequin, whichever is in view."""
    scene = context.scene
    candidates = (context.active_object, figure_to_pose.find(scene), character_in(scene), mannequin.find(scene))
    rig = next((one for one in candidates if one is not None and one.type == "ARMATURE" and one.visible_get()), None)
    if rig is None:
        raise SmartSocketsError("Nothing is posed. Press Pose a Figure, or select your character's armature")
    return rig


def sense(context: Context, live: Live, object_name: str = "") -> Sensed:
    reading = live.reading
    rig = posed_rig(context)
    scene = reading.geometry
    if MANNEQUIN_MARK in rig:
        pose = mannequin.pose_of(context, rig, reading.metres_per_unit)
    elif rig == character_in(context.scene) and reading.character is not None:
        pose = _pose_of_character(context, rig, reading.character, reading.metres_per_unit)
    else:  # a rig that is not picked was read as a part of the scenery
        read = RigReader().read(context, rig, load_skeleton(reading.settings.skeleton), reading.metres_per_unit)
        pose = _pose_of_character(context, rig, read, reading.metres_per_unit)
        own = set(placing.names_of(live, (item for item in context.scene.objects if is_part_of(item, rig))))
        scene = replace(
            scene, objects=tuple(replace(one, mesh=None) if one.name in own else one for one in scene.objects)
        )
    return sensed(scene, pose, object_name or None)


def _pose_of_character(context: Context, rig: Object, read: ReadRig, metres_per_unit: float) -> Pose:
    """As evaluated, so that any controls and constraints count."""
    evaluated = rig.evaluated_get(context.evaluated_depsgraph_get())
    rig_to_metres = np.diag([*[metres_per_unit] * 3, 1.0]) @ np.array(evaluated.matrix_world)
    bones = [evaluated.pose.bones[name] for name in read.character.armature.names]
    rests = np.diag([*read.scale, 1.0]) @ np.array([bone.bone.matrix_local for bone in bones])
    moves = rig_to_metres @ np.array([bone.matrix for bone in bones]) @ np.linalg.pinv(rests)
    roots, turns = read.character.binding.joints_under(moves[None])
    # A stretched bone still turns its joint.
    left, _, right = np.linalg.svd(turns[0])
    return Pose.from_global_rotations(read.character.skeleton, roots[0], rotation_of(left @ right).as_matrix())


def store_example(context: Context, live: Live, slot: Slot) -> None:
    """Give the object that an interaction was made at a socket of it, unless it has one from an earlier save."""
    geometry = live.reading.geometry
    slot = editing.reassigned(slot, geometry, placing.carrier_of(live, slot.object))
    earlier = (one for one in live.slots.values() if (one.action, one.object) == (slot.action, slot.object))
    if (same := next(earlier, None)) is not None:
        live.activate(same.id)
    else:
        name = next(stored_slots.free_names(live.reading.homes[slot.object].find()))
        live.store_slot(context, replace(slot, name=name))
    live.ensure_mannequin(context)
