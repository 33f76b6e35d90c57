"""Takes: a motion as ordinary actions on the character and on what it moves, at the scene's frame rate."""

from collections.abc import Iterator
from uuid import uuid4

import numpy as np
from bpy.types import Action, Context, Object, Scene
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.base.words import listed
from ...core.plan.motion import Motion
from ...core.sockets.joint_file import with_leaves
from ..reading.scene_reader import Reading
from ..storage.characters import HOME, OWNER, TAKE, action_of, character_in, is_animated, props_of_take, take_on
from ..storage.scene_settings import frame_rate, metres_per_unit
from . import channels, own_pose
from .puppet import Puppet


def bake(context: Context, reading: Reading, motion: Motion, name: str, first_frame: int) -> tuple[Action, list[str]]:
    """Onto the picked character, whose body the motion is on. Also returns what to tell."""
    scene = context.scene
    rig = character_in(scene)
    assert rig is not None and reading.character is not None
    motion = motion.resampled(frame_rate(scene))
    frames = first_frame + np.arange(len(motion))
    values = Puppet.of(rig, reading.character).channels(motion.poses, reading.metres_per_unit, motion.fingers)
    put_away(context, rig)
    notes = own_pose.set_action_aside(rig)
    own_pose.remember(rig, values)
    action = channels.key(rig, name, frames, values)
    _mark(action, uuid4().hex, rig)
    left = []
    joined = []
    for prop, path in motion.objects.items():
        item = reading.homes[prop].find_if_there() if prop in reading.homes else None
        is_real = item is not None and reading.names.get(reading.homes[prop]) == prop
        if item is not None and is_real and item.library is None and not is_animated(item):
            moves = path @ np.linalg.pinv(reading.geometry[prop].object_to_world)
            _key_prop(scene, item, moves, action, frames)
        elif prop in reading.geometry or prop not in with_leaves(reading.geometry, motion.objects):
            left.append(prop)
        else:
            joined.append(prop)
    if joined:
        notes.append(f"Not keyed, since they are part of a mesh: {listed(joined)}. Use Joint > Separate Leaves first")
    if left:
        notes.append(f"Not keyed, since they are linked, instanced or animated already: {listed(left)}")
    if frames[-1] > scene.frame_end:
        notes.append(f"The take ends on frame {frames[-1]}, and the scene on {scene.frame_end}")
    scene.frame_set(int(frames[-1]))
    return action, notes


def show(context: Context, rig: Object, take: Action) -> list[str]:
    """A prop that has since got an action of the artist's keeps that. Returns what to tell."""
    put_away(context, rig)
    notes = own_pose.set_action_aside(rig)
    channels.assign(rig, take)
    for item, action in props_of_take(take[TAKE]):
        if action_of(item) is None:
            channels.assign(item, action)
    context.scene.frame_set(context.scene.frame_current)
    return notes


def put_away(context: Context, rig: Object) -> None:
    """Take the character's take off it and off its props, which go home. The actions stay in the file."""
    if (take := take_on(rig)) is None:
        return
    channels.assign(rig, None)
    for item, action in props_of_take(take):
        if action_of(item) == action:
            channels.assign(item, None)
            item.matrix_basis = Matrix(np.reshape(action[HOME], (2, 4, 4))[1].tolist())
    context.view_layer.update()


def _mark(action: Action, take: str, owner: Object) -> None:
    action.use_fake_user = True
    action[TAKE] = take
    action[OWNER] = owner


def _key_prop(scene: Scene, item: Object, moves: Floats, take: Action, frames: np.ndarray) -> None:
    """`moves` (T, 4, 4) take it from where it is, in the world's metres."""
    to_metres = np.diag([*[metres_per_unit(scene)] * 3, 1.0])
    world = np.array(item.matrix_world)
    basis = np.array(item.matrix_basis)
    bases = basis @ np.linalg.pinv(to_metres @ world) @ moves @ to_metres @ world
    action = channels.key(item, f"{take.name} - {item.name}", frames, channels.placements(item, _rigid(bases, item)))
    _mark(action, take[TAKE], item)
    action[HOME] = np.ravel([world, basis]).tolist()


def _rigid(bases: Floats, item: Object) -> Iterator[Matrix]:
    """Without the object's own scale, which is not keyed, and which may mirror it."""
    return map(Matrix, (bases @ np.linalg.pinv(np.diag([*item.scale, 1.0]))).tolist())
