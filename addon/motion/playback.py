"""A motion baked onto a mannequin of its own. Copies of objects move, so the user's own get no keyframes.

The keys are the clip's own, at their times, so in a scene of another frame rate they lie between frames.
"""

from dataclasses import replace
from math import ceil

import bpy
import numpy as np
from bpy.types import Collection, Context, Object
from bpy.types import Scene as BlenderScene

from ...core.base.arrays import Floats
from ...core.base.coordinates import Y_UP_TO_Z_UP
from ...core.base.frame_rate import FPS
from ...core.base.rotations import quaternions_of, unrolled
from ...core.base.stepwise import Stepwise
from ...core.motion.preview.ensemble import Ensemble
from ...core.plan.motion import Motion
from ...core.planning.baking import on_body
from ...core.scene.articulation import cut_of, own_name
from ...core.scene.model import Scene, SceneObject
from ...core.sockets.joint_file import with_leaves
from ..character import channels, mannequin, takes
from ..character.casting import rig_of_actor
from ..character.channels import Channel
from ..character.finger_bones import finger_turns
from ..character.puppet import Puppet
from ..reading.scene_reader import Reading
from ..storage.characters import action_of, character_in
from ..storage.properties import MANNEQUIN_MARK
from ..storage.scene_settings import frame_rate
from ..storage.touched import seal, seal_action
from .played import (
    CAST,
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
    clear_stepwise,
    preview_range,
)


def show(context: Context, reading: Reading, title: str, motion: Motion, first_frame: int) -> Stepwise[list[str]]:
    """It replaces what was shown before, and says so if that is kept because the artist has worked on it."""
    scene = context.scene
    notes = yield from clear_stepwise(scene)
    collection, frames = _begin(scene, title, motion, first_frame)
    rig = yield from _add_mannequin(context, reading, collection, "Motion", motion, frames)
    yield from _add_doubles(reading, collection, motion, frames)
    if (character := character_in(scene)) is not None and reading.character is not None:
        own = on_body(motion, reading.character.character.skeleton)
        puppet = Puppet.of(character, reading.character)
        notes += yield from _put_on(context, reading, character, puppet, replace(own, fingers=motion.fingers), frames)
        collection[PREVIEW] = action_of(character)
        collection[CHARACTER] = character
        for item in (rig, *rig.children):
            item.hide_viewport = True
    yield from _end(scene, collection, frames)
    return notes


def show_shot(
    context: Context, reading: Reading, title: str, ensemble: Ensemble, first_frame: int
) -> Stepwise[list[str]]:
    """Each actor on their character, or on the figure of an earlier bake, or else on a mannequin."""
    scene = context.scene
    rigs = {name: rig_of_actor(context, reading, name, one.poses.skeleton) for name, one in ensemble.motions.items()}
    notes = yield from clear_stepwise(scene)
    takes.put_away_shot(context)
    things = replace(next(iter(ensemble.motions.values())), objects=ensemble.objects)
    collection, frames = _begin(scene, title, things, first_frame)
    cast = []
    for name, motion in ensemble.motions.items():
        if (found := rigs[name]) is None:
            yield from _add_mannequin(context, reading, collection, name, motion, frames)
        else:
            rig, puppet = found
            notes += yield from _put_on(context, reading, rig, puppet, motion, frames)
            cast.append({CHARACTER: rig, PREVIEW: action_of(rig)})
    collection[CAST] = cast
    yield from _add_doubles(reading, collection, things, frames)
    yield from _end(scene, collection, frames)
    return notes


def _begin(scene: BlenderScene, title: str, motion: Motion, first_frame: int) -> tuple[Collection, Floats]:
    """Also the scene's frame for each of the motion's."""
    collection = bpy.data.collections.new(COLLECTION_NAME)
    collection[TITLE] = title
    collection[RANGE] = preview_range(scene)
    scene.collection.children.link(collection)
    collection[RATE] = frame_rate(scene)
    collection[PATHS] = [{"name": name, "matrices": path.ravel().tolist()} for name, path in motion.objects.items()]
    return collection, first_frame + np.arange(len(motion)) * frame_rate(scene) / FPS


def _end(scene: BlenderScene, collection: Collection, frames: Floats) -> Stepwise[None]:
    for item in collection.objects:
        item[OURS] = True
        item.rotation_mode = "QUATERNION"
    scene.use_preview_range = True
    scene.frame_preview_end = ceil(frames[-1])
    scene.frame_preview_start = int(frames[0])
    collection[OWN_RANGE] = preview_range(scene)
    scene.frame_set(int(frames[0]))
    for item in collection.objects:
        yield f"Finishing {item.name}"
        seal(item)


def _add_mannequin(
    context: Context, reading: Reading, collection: Collection, name: str, motion: Motion, frames: Floats
) -> Stepwise[Object]:
    yield "Adding a mannequin"
    rig = mannequin.new_rig(context, motion.poses.skeleton, collection, name)
    rig.scale = (1 / reading.metres_per_unit,) * 3
    values = yield from _rig_channels(rig, motion, reading.metres_per_unit)
    yield from channels.key(rig, rig.name, frames, values)
    return rig


def _add_doubles(reading: Reading, collection: Collection, motion: Motion, frames: Floats) -> Stepwise[None]:
    for solid, moves in _moves_of_solids(reading.geometry, motion).items():
        double, to_world = _double(reading, solid, moves)
        double[MANNEQUIN_MARK] = ""
        double.hide_render = True
        collection.objects.link(double)
        values = _placement("", to_world[:, :3, 3] / reading.metres_per_unit, to_world[:, :3, :3])
        yield from channels.key(double, double.name, frames, values)


def _put_on(
    context: Context, reading: Reading, rig: Object, puppet: Puppet, motion: Motion, frames: Floats
) -> Stepwise[list[str]]:
    performer = takes.Performer(rig, puppet, motion, PREVIEW_NAME)
    notes = yield from takes.put_on(context, performer, frames, reading.metres_per_unit)
    yield f"Finishing {rig.name}"
    seal_action(rig)
    return notes


def _rig_channels(rig: Object, motion: Motion, metres_per_unit: float) -> Stepwise[dict[Channel, Floats]]:
    """The object goes with the hips, so that bones hold only small numbers."""
    doing = f"Posing {rig.name}"
    yield doing
    poses = motion.poses
    rests = mannequin.rest_rotations(rig, motion.poses.skeleton)
    to_world = poses.local_rotations[:, 0] @ Y_UP_TO_Z_UP[:3, :3].T
    values = _placement("", poses.root_positions / metres_per_unit, to_world)
    turns = rests.swapaxes(1, 2) @ poses.local_rotations @ rests
    for index, name in enumerate(poses.skeleton.names[1:], 1):
        yield doing
        values |= _placement(name, None, turns[:, index])
    if motion.fingers is not None:
        for name, own in finger_turns(rig, poses.skeleton, motion.fingers).items():
            yield doing
            values |= _placement(name, None, own)
    return values


def _placement(bone: str, positions: Floats | None, rotations: Floats) -> dict[Channel, Floats]:
    turns = {Channel("rotation_quaternion", bone): unrolled(quaternions_of(rotations))}
    return turns if positions is None else turns | {Channel("location", bone): positions}


def _moves_of_solids(geometry: Scene, motion: Motion) -> dict[SceneObject, Floats]:
    """The rigid moves (T, 4, 4) of each solid that needs a copy. What a leaf is cut from stands still."""
    scene = with_leaves(geometry, motion.objects)
    moves: dict[SceneObject, Floats] = {}
    for name in sorted(filter(scene.__contains__, motion.objects), key=lambda name: len(scene.ancestors(name))):
        move = motion.objects[name] @ np.linalg.pinv(scene[name].object_to_world)
        moves |= {scene[member]: move for member in scene.family(name)}
    hosts = {own_name(scene, item.name) for item in moves}
    at_rest = np.tile(np.eye(4), (len(motion), 1, 1))
    others = {item: at_rest for item in scene.solids if own_name(scene, item.name) in hosts}
    return {item: move for item, move in (others | moves).items() if item.mesh is not None}


def _double(reading: Reading, item: SceneObject, moves: Floats) -> tuple[Object, Floats]:
    """A copy of a solid, and its rigid matrices. The original turns to wire meanwhile."""
    assert item.mesh is not None
    centre = item.bounds_world.mean(axis=0)
    mesh = bpy.data.meshes.new(f"{item.name} (moving)")
    mesh.from_pydata(
        ((item.vertices_world() - centre) / reading.metres_per_unit).tolist(), [], item.mesh.faces.tolist()
    )
    double = bpy.data.objects.new(mesh.name, mesh)
    name = cut.host if (cut := cut_of(item)) else item.name
    home = reading.homes[name].find_if_there() if name in reading.homes else None
    if home is not None:
        mesh.materials.append(home.active_material)
        is_own = home.library is None and reading.names.get(reading.homes[name]) == name
        if is_own and not home.hide_render and home.display_type != "WIRE":
            double[ORIGINAL] = home
            double[DISPLAY] = home.display_type
            home.display_type = "WIRE"
    to_world = moves.copy()
    to_world[:, :3, 3] = moves[:, :3, :3] @ centre + moves[:, :3, 3]
    return double, to_world
