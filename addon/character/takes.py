"""Takes: a motion as ordinary actions on the character and on what it moves, at the scene's frame rate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from bpy.types import Action, Context, Object, Scene
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.base.stepwise import Stepwise
from ...core.base.words import listed
from ...core.motion.preview.ensemble import Ensemble
from ...core.plan.motion import Motion
from ...core.sockets.joint_file import with_leaves
from ..reading.scene_reader import Reading
from ..storage.characters import (
    HOME,
    OWNER,
    TAKE,
    action_of,
    cast_in,
    character_in,
    is_animated,
    people_of_take,
    props_of_take,
    take_on,
)
from ..storage.scene_settings import frame_rate, metres_per_unit
from . import channels, own_pose
from .casting import new_stand_in, rig_of_actor
from .puppet import Puppet


class Performer(NamedTuple):
    """A rig, with a motion that is on its body and the name of its action."""

    rig: Object
    puppet: Puppet
    motion: Motion
    name: str


def bake(context: Context, reading: Reading, motion: Motion, name: str, first_frame: int) -> Stepwise[list[str]]:
    """Onto the picked character, whose body the motion is on. Returns what to tell."""
    rig = character_in(context.scene)
    assert rig is not None and reading.character is not None
    performer = Performer(rig, Puppet.of(rig, reading.character), motion, name)
    return (yield from _bake(context, reading, [performer], name, first_frame))


def bake_shot(
    context: Context, reading: Reading, ensemble: Ensemble, name: str, first_frame: int
) -> Stepwise[list[str]]:
    """Returns what to tell."""
    performers: list[Performer] = []
    for actor, motion in ensemble.motions.items():
        yield f"Casting {actor}"
        body = motion.poses.skeleton
        rig, puppet = rig_of_actor(context, reading, actor, body) or new_stand_in(context, reading, actor, body)
        objects = {} if performers else ensemble.objects
        performers.append(Performer(rig, puppet, replace(motion, objects=objects), f"{name} - {actor}"))
    put_away_shot(context)
    notes = yield from _bake(context, reading, performers, name, first_frame)
    context.scene.smart_sockets.shot.take = take_on(performers[0].rig)
    return notes


def put_away_shot(context: Context) -> None:
    for rig in list(cast_in(context.scene)):
        if take_on(rig) == context.scene.smart_sockets.shot.take:
            put_away(context, rig)


def put_on(context: Context, performer: Performer, frames: np.ndarray, metres_per_unit: float) -> Stepwise[list[str]]:
    """Key the motion as the rig's action, in place of a take or of its own. Returns what to tell."""
    rig, puppet, motion, name = performer
    values = yield from puppet.channels_stepwise(motion.poses, metres_per_unit, motion.fingers)
    put_away(context, rig)
    notes = own_pose.set_action_aside(rig)
    own_pose.remember(rig, values)
    yield from channels.key(rig, name, frames, values)
    return notes


def _bake(
    context: Context, reading: Reading, performers: Sequence[Performer], name: str, first_frame: int
) -> Stepwise[list[str]]:
    """As one take. The first performer's motion has the objects."""
    scene = context.scene
    take = uuid4().hex
    notes = []
    motions = []
    for performer in performers:
        yield f"Posing {performer.rig.name}"
        motions.append(performer.motion.resampled(frame_rate(scene)))
        frames = first_frame + np.arange(len(motions[0]))
        notes += yield from put_on(context, performer._replace(motion=motions[-1]), frames, reading.metres_per_unit)
        _mark(action_of(performer.rig), take, performer.rig)
    motion = motions[0]
    left = []
    joined = []
    for prop, path in motion.objects.items():
        item = reading.homes[prop].find_if_there() if prop in reading.homes else None
        is_real = item is not None and reading.names.get(reading.homes[prop]) == prop
        if item is not None and is_real and item.library is None and not is_animated(item):
            moves = path @ np.linalg.pinv(reading.geometry[prop].object_to_world)
            _mark((yield from _key_prop(scene, item, moves, f"{name} - {item.name}", frames)), take, item)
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
    return notes


def show(context: Context, rig: Object, take: Action) -> list[str]:
    """A prop that has since got an action of the artist's keeps that. Returns what to tell."""
    people = dict(people_of_take(take[TAKE])) | {rig: take}
    for person in people:
        put_away(context, person)
    notes = []
    for person, action in people.items():
        notes += own_pose.set_action_aside(person)
        channels.assign(person, action)
    for item, action in props_of_take(take[TAKE]):
        if action_of(item) is None:
            channels.assign(item, action)
    context.scene.frame_set(context.scene.frame_current)
    return notes


def put_away(context: Context, rig: Object) -> None:
    """Take a take off the character, off the rest of its cast, and off its props, which go home. The actions stay."""
    if (take := take_on(rig)) is None:
        return
    for person in {rig, *(person for person, _ in people_of_take(take) if take_on(person) == take)}:
        channels.assign(person, None)
        own_pose.release(context.scene, person)
    for item, action in props_of_take(take):
        if action_of(item) == action:
            channels.assign(item, None)
            item.matrix_basis = Matrix(np.reshape(action[HOME], (2, 4, 4))[1].tolist())
    context.view_layer.update()


def _mark(action: Action, take: str, owner: Object) -> None:
    action.use_fake_user = True
    action[TAKE] = take
    action[OWNER] = owner


def _key_prop(scene: Scene, item: Object, moves: Floats, name: str, frames: np.ndarray) -> Stepwise[Action]:
    """`moves` (T, 4, 4) take it from where it is, in the world's metres."""
    to_metres = np.diag([*[metres_per_unit(scene)] * 3, 1.0])
    world = np.array(item.matrix_world)
    basis = np.array(item.matrix_basis)
    bases = basis @ np.linalg.pinv(to_metres @ world) @ moves @ to_metres @ world
    bases = bases @ np.linalg.pinv(np.diag([*item.scale, 1.0]))  # its scale is not keyed, and may mirror it
    action = yield from channels.key(item, name, frames, channels.placement(item, bases))
    action[HOME] = np.ravel([world, basis]).tolist()
    return action
