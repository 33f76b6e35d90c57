"""A motion baked onto a mannequin of its own. Copies of objects move, so the user's own get no keyframes."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.base.arrays import Floats
from ...core.base.coordinates import Y_UP_TO_Z_UP, transform_points
from ...core.base.rotations import quaternions_of
from ...core.plan.motion import Motion
from ..character import mannequin
from ..reading.scene_reader import Reading
from ..storage.properties import MANNEQUIN_MARK
from ..storage.touched import seal
from .played import COLLECTION_NAME, DISPLAY, ORIGINAL, OURS, OWN_RANGE, RANGE, TITLE, clear, preview_range

_LINEAR = 1
_STILL = 1e-7  # a channel that moves less gets one key


def show(context: Context, reading: Reading, title: str, motion: Motion, first_frame: int) -> list[str]:
    """It replaces what was shown before, and says so if that is kept because the artist has worked on it."""
    scene = context.scene
    scale = reading.metres_per_unit
    notes = clear(scene)
    collection = bpy.data.collections.new(COLLECTION_NAME)
    collection[TITLE] = title
    collection[RANGE] = preview_range(scene)
    scene.collection.children.link(collection)
    frames = first_frame + np.arange(len(motion))
    rig = mannequin.new_rig(context, motion.poses.skeleton, collection, "Motion")
    _bake(rig, frames, _rig_channels(rig, motion, scale))
    for name, path in motion.objects.items():
        for double, to_world in _doubles(reading, name, path):
            double[MANNEQUIN_MARK] = ""
            double.hide_render = True
            collection.objects.link(double)
            _bake(double, frames, _placement("", to_world[:, :3, 3] / scale, to_world[:, :3, :3]))
    for item in collection.objects:
        item[OURS] = True
        item.rotation_mode = "QUATERNION"
    rig.scale = (1 / scale,) * 3
    scene.use_preview_range = True
    scene.frame_preview_end = int(frames[-1])
    scene.frame_preview_start = first_frame
    collection[OWN_RANGE] = preview_range(scene)
    scene.frame_set(first_frame)
    for item in collection.objects:
        seal(item)
    return notes


def _rig_channels(rig: Object, motion: Motion, metres_per_unit: float) -> dict[str, Floats]:
    """The object goes with the hips, so that bones hold only small numbers."""
    poses = motion.poses
    rests = mannequin.rest_rotations(rig, motion.poses.skeleton)
    to_world = poses.local_rotations[:, 0] @ Y_UP_TO_Z_UP[:3, :3].T
    channels = _placement("", poses.root_positions / metres_per_unit, to_world)
    turns = rests.swapaxes(1, 2) @ poses.local_rotations @ rests
    for index, name in enumerate(poses.skeleton.names[1:], 1):
        channels |= _placement(f'pose.bones["{bpy.utils.escape_identifier(name)}"].', None, turns[:, index])
    return channels


def _placement(prefix: str, positions: Floats | None, rotations: Floats) -> dict[str, Floats]:
    """Neighbouring quaternions keep their sign, or Blender would spin between the frames."""
    quaternions = quaternions_of(rotations)
    flips = np.cumsum((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0) % 2
    quaternions[1:] *= 1 - 2 * flips[:, None]
    return {f"{prefix}rotation_quaternion": quaternions} | ({} if positions is None else {"location": positions})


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


def _bake(item: Object, frames: np.ndarray, channels: dict[str, Floats]) -> None:
    action = item.animation_data_create().action = bpy.data.actions.new(item.name)
    for path, values in channels.items():
        for index, column in enumerate(values.T):
            if hasattr(action, "fcurve_ensure_for_datablock"):  # actions have slots from Blender 4.4 on
                curve = action.fcurve_ensure_for_datablock(item, path, index=index)
            else:
                curve = action.fcurves.new(path, index=index)
            count = len(frames) if np.ptp(column) > _STILL else 1
            curve.keyframe_points.add(count)
            curve.keyframe_points.foreach_set("co", np.c_[frames, column][:count].astype("f").ravel())
            curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * count)
            curve.update()
