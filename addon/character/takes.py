"""Takes: a motion as ordinary actions on the character and on what it moves, at the scene's frame rate."""

from collections.abc import Iterator, Mapping

import numpy as np
from bpy.types import Action, Context, Object, Scene
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.base.words import listed
from ...core.plan.motion import Motion
from ..storage.characters import HOME, OWNER, TAKE, action_of, actions_of_take, take_on
from ..storage.scene_settings import frame_rate, metres_per_unit
from . import channels, own_pose
from .puppet import Puppet


def key_character(scene: Scene, rig: Object, puppet: Puppet, motion: Motion, name: str, first_frame: int) -> Action:
    """`motion` has a pose for each of the scene's frames."""
    values = puppet.channels(motion.poses, metres_per_unit(scene))
    own_pose.remember(rig, values)
    return channels.key(rig, name, first_frame + np.arange(len(motion)), values)


def bake(
    context: Context,
    rig: Object,
    puppet: Puppet,
    motion: Motion,
    moves: Mapping[Object, Floats],
    name: str,
    first_frame: int,
) -> tuple[Action, list[str]]:
    """`moves` (T, 4, 4) take each prop from its home, in metres, at the scene's rate. Also returns what to tell."""
    put_away(context, rig)
    notes = []
    if (own := action_of(rig)) is not None:
        own_pose.set_action_aside(rig)
        notes.append(f"The character's own action {own.name!r} was set aside, and stays in the file")
    action = key_character(context.scene, rig, puppet, motion, name, first_frame)
    _mark(action, action.name, rig)
    busy = [item for item in moves if item.library or action_of(item) is not None]
    for item in (item for item in moves if item not in busy):
        _key_prop(context.scene, item, moves[item], action.name, first_frame)
    if busy:
        notes.append(f"Not keyed, since they are linked or have animation already: {listed(one.name for one in busy)}")
    return action, notes


def show(context: Context, rig: Object, name: str) -> None:
    """A prop that has since got an action of the artist's keeps that."""
    put_away(context, rig)
    own_pose.set_action_aside(rig)
    for item, action in actions_of_take(name):
        if action_of(item) is None:
            channels.assign(item, action)
    context.scene.frame_set(context.scene.frame_current)


def put_away(context: Context, rig: Object) -> None:
    """Take the character's take off it and off its props, which go home. The actions stay in the file."""
    for item, action in actions_of_take(take_on(rig) or ""):
        if action_of(item) == action:
            channels.assign(item, None)
            if HOME in action:
                item.matrix_basis = Matrix(np.reshape(action[HOME], (2, 4, 4))[1].tolist())
    context.view_layer.update()


def at_scene_rate(scene: Scene, motion: Motion) -> Motion:
    return motion.resampled(frame_rate(scene))


def _mark(action: Action, take: str, owner: Object) -> None:
    action.use_fake_user = True
    action[TAKE] = take
    action[OWNER] = owner


def _key_prop(scene: Scene, item: Object, moves: Floats, take: str, first_frame: int) -> None:
    to_metres = np.diag([*[metres_per_unit(scene)] * 3, 1.0])
    world = np.array(item.matrix_world)
    basis = np.array(item.matrix_basis)
    bases = basis @ np.linalg.pinv(to_metres @ world) @ moves @ to_metres @ world
    frames = first_frame + np.arange(len(moves))
    action = channels.key(item, f"{take} - {item.name}", frames, channels.placements(item, _rigid(bases, item)))
    _mark(action, take, item)
    action[HOME] = np.ravel([world, basis]).tolist()


def _rigid(bases: Floats, item: Object) -> Iterator[Matrix]:
    """Without the object's own scale, which is not keyed, and which may mirror it."""
    return map(Matrix, (bases @ np.linalg.pinv(np.diag([*item.scale, 1.0]))).tolist())
