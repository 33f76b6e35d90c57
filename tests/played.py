"""Looking at a played motion in real bpy."""

import numpy as np

from smart_sockets.addon.motion import played
from smart_sockets.addon.session import get_session


def played_joints(bpy, frame):
    """`frame` counts the clip's own from 1, whatever the scene's rate."""
    whole, part = divmod(1 + (frame - 1) * bpy.context.scene.render.fps / 30, 1)
    bpy.context.scene.frame_set(int(whole), subframe=part)
    rig = next(item for item in played.find(bpy.context.scene).objects if item.type == "ARMATURE")
    return np.array([rig.matrix_world @ rig.pose.bones[name].head for name in get_session().live.skeleton.names])


def census(bpy):
    kinds = ("objects", "meshes", "armatures", "actions", "collections")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
