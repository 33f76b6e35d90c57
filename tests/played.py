"""Looking at a played motion in real bpy."""

import numpy as np

from smart_sockets.addon import state
from smart_sockets.addon.motion import played as playback_lookup


def played_joints(bpy, frame):
    bpy.context.scene.frame_set(frame)
    rig = next(item for item in playback_lookup.find(bpy.context.scene).objects if item.type == "ARMATURE")
    return np.array([rig.matrix_world @ rig.pose.bones[name].head for name in state.live.skeleton.names])


def census(bpy):
    kinds = ("objects", "meshes", "armatures", "actions", "collections")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
