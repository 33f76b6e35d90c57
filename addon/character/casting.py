"""The rig that plays each actor of a shot."""

from hashlib import sha256

import numpy as np
from bpy.types import Context, Object

from ...core.base.errors import SmartSocketsError
from ...core.body.catalogue import body_as_text
from ...core.body.skeleton import Skeleton
from ..reading.scene_reader import Reading
from ..storage.characters import STAND_IN, character_in
from . import mannequin
from .finger_bones import finger_bones
from .puppet import Puppet


def puppet_of_mannequin(rig: Object, skeleton: Skeleton) -> Puppet:
    names = [*skeleton.names, *finger_bones(skeleton)]
    return Puppet(rig, names, mannequin.binding_for(skeleton), np.ones(3), bone_map={})


def rig_of_actor(context: Context, reading: Reading, name: str, skeleton: Skeleton) -> tuple[Object, Puppet] | None:
    """Their character, the scene's if they are the first who has its body, or else a stand-in that has this body."""
    actor = context.scene.smart_sockets.shot.actors[name]
    if name in reading.cast:
        return actor.character, Puppet.of(actor.character, reading.cast[name])
    shot = reading.scene.shot
    assert shot is not None
    first = next((one.name for one in shot.actors if not one.body.settings), None)
    rig = character_in(context.scene)
    if name == first and rig and reading.character and all(one.body.rig != rig.name for one in shot.actors):
        return rig, Puppet.of(rig, reading.character)
    rig = actor.stand_in
    if rig is None or actor.stand_in_body != _digest(skeleton) or rig.name not in context.scene.objects:
        return None
    if lost := next((bone for bone in skeleton.names if bone not in rig.pose.bones), None):
        raise SmartSocketsError(f"The figure {rig.name!r} has lost its bone {lost}; delete it, and bake again")
    return rig, puppet_of_mannequin(rig, skeleton)


def new_stand_in(context: Context, reading: Reading, name: str, skeleton: Skeleton) -> tuple[Object, Puppet]:
    """A wooden figure that renders. One of another body stays, as the artist's."""
    actor = context.scene.smart_sockets.shot.actors[name]
    rig = actor.stand_in = mannequin.new_rig_to_render(context, skeleton)
    rig.name = name
    rig[STAND_IN] = True
    rig.scale = (1 / reading.metres_per_unit,) * 3
    actor.stand_in_body = _digest(skeleton)
    context.view_layer.update()
    return rig, puppet_of_mannequin(rig, skeleton)


def _digest(skeleton: Skeleton) -> str:
    return sha256(f"{skeleton.name} {body_as_text(skeleton)}".encode()).hexdigest()
