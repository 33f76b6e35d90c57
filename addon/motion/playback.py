"""A motion baked onto a mannequin of its own. Copies of objects move, so the user's own get no keyframes.

The keys are the clip's own, at their times, so in a scene of another frame rate they lie between frames.
"""

from collections.abc import Iterable
from math import ceil

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.base.arrays import Floats
from ...core.base.coordinates import Y_UP_TO_Z_UP, transform_points
from ...core.base.rotations import quaternions_of, unrolled
from ...core.plan.motion import Motion
from ...core.plan.stage import FPS
from ...core.planning.baking import on_body
from ..character import channels, mannequin, own_pose, takes
from ..character.channels import Channel
from ..character.finger_bones import finger_turns
from ..character.puppet import Puppet
from ..reading.scene_reader import Reading
from ..storage.characters import character_in
from ..storage.properties import MANNEQUIN_MARK
from ..storage.scene_settings import frame_rate
from ..storage.touched import seal, seal_action
from .played import (
    CHARACTER,
    COLLECTION_NAME,
    DISPLAY,
    ORIGINAL,
    OURS,
    OWN_RANGE,
    PATHS,
    PREVIEW,
    PREVIEW_NAME,
    RANGE,
    RATE,
    TITLE,
    clear,
    preview_range,
)


def show(context: Context, reading: Reading, title: str, motion: Motion, first_frame: int) -> list[str]:
    """It replaces what was shown before, and says so if that is kept because the artist has worked on it."""
    scene = context.scene
    scale = reading.metres_per_unit
    notes = clear(scene)
    collection = bpy.data.collections.new(COLLECTION_NAME)
    collection[TITLE] = title
    collection[RANGE] = preview_range(scene)
    scene.collection.children.link(collection)
    collection[RATE] = frame_rate(scene)
    collection[PATHS] = [{"name": name, "matrices": path.ravel().tolist()} for name, path in motion.objects.items()]
    frames = first_frame + np.arange(len(motion)) * frame_rate(scene) / FPS
    rig = mannequin.new_rig(context, motion.poses.skeleton, collection, "Motion")
    channels.key(rig, rig.name, frames, _rig_channels(rig, motion, scale))
    for name, path in motion.objects.items():
        for double, to_world in _doubles(reading, name, path):
            double[MANNEQUIN_MARK] = ""
            double.hide_render = True
            collection.objects.link(double)
            channels.key(double, double.name, frames, _placement("", to_world[:, :3, 3] / scale, to_world[:, :3, :3]))
    for item in collection.objects:
        item[OURS] = True
        item.rotation_mode = "QUATERNION"
    rig.scale = (1 / scale,) * 3
    if (character := character_in(scene)) is not None and reading.character is not None:
        body = reading.character.character.skeleton
        takes.put_away(context, character)
        notes += own_pose.set_action_aside(character)
        values = Puppet.of(character, reading.character).channels(on_body(motion, body).poses, scale, motion.fingers)
        own_pose.remember(character, values)
        collection[PREVIEW] = channels.key(character, PREVIEW_NAME, frames, values)
        collection[CHARACTER] = character
        seal_action(character)
        for item in (rig, *rig.children):
            item.hide_viewport = True
    scene.use_preview_range = True
    scene.frame_preview_end = ceil(frames[-1])
    scene.frame_preview_start = first_frame
    collection[OWN_RANGE] = preview_range(scene)
    scene.frame_set(first_frame)
    for item in collection.objects:
        seal(item)
    return notes


def _rig_channels(rig: Object, motion: Motion, metres_per_unit: float) -> dict[Channel, Floats]:
    """The object goes with the hips, so that bones hold only small numbers."""
    poses = motion.poses
    rests = mannequin.rest_rotations(rig, motion.poses.skeleton)
    to_world = poses.local_rotations[:, 0] @ Y_UP_TO_Z_UP[:3, :3].T
    values = _placement("", poses.root_positions / metres_per_unit, to_world)
    turns = rests.swapaxes(1, 2) @ poses.local_rotations @ rests
    for index, name in enumerate(poses.skeleton.names[1:], 1):
        values |= _placement(name, None, turns[:, index])
    if motion.fingers is not None:
        for name, own in finger_turns(rig, poses.skeleton, motion.fingers).items():
            values |= _placement(name, None, own)
    return values


def _placement(bone: str, positions: Floats | None, rotations: Floats) -> dict[Channel, Floats]:
    turns = {Channel("rotation_quaternion", bone): unrolled(quaternions_of(rotations))}
    return turns if positions is None else turns | {Channel("location", bone): positions}


def _doubles(reading: Reading, name: str, path: Floats) -> Iterable[tuple[Object, Floats]]:
    """A copy of each solid that moves with an object, and its rigid matrices. The original turns to wire meanwhile."""
    geometry = reading.geometry
    if name not in geometry:
        return
    moves = path @ np.linalg.pinv(geometry[name].object_to_world)
    for item in map(geometry.__getitem__, geometry.family(name)):
        if item.mesh is None:
            continue
        centre = item.bounds_world.mean(axis=0)
        mesh = bpy.data.meshes.new(f"{item.name} (moving)")
        mesh.from_pydata(
            ((item.vertices_world() - centre) / reading.metres_per_unit).tolist(), [], item.mesh.faces.tolist()
        )
        double = bpy.data.objects.new(mesh.name, mesh)
        home = reading.homes[item.name].find_if_there() if item.name in reading.homes else None
        if home is not None:
            mesh.materials.append(home.active_material)
            if (
                home.library is None
                and not home.hide_render
                and reading.names.get(reading.homes[item.name]) == item.name
            ):
                double[ORIGINAL] = home
                double[DISPLAY] = home.display_type
                home.display_type = "WIRE"
        to_world = moves.copy()
        to_world[:, :3, 3] = [transform_points(move, centre) for move in moves]
        yield double, to_world
