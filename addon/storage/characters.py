"""The scene's character, its stored bone map and its takes. Handlers and panels ask, so it loads nothing heavy."""

from collections.abc import Iterator, Mapping, Sequence

import bpy
from bpy.types import Action, Object, Scene

from ...core.body.character.roles import OPTIONAL, ROLES

# Custom properties of a take's actions. They only serve the panel: the actions play without them.
TAKE = "smart_sockets_take"
"""An id, which the character's action and its props' actions share whatever they are named."""
OWNER = "smart_sockets_owner"
HOME = "smart_sockets_home"
"""For a prop: its matrices in the world and in its parent, from before it was keyed."""
STAND_IN = "smart_sockets_stand_in"
"""A custom property of a wooden figure that was made for an actor."""


def character_in(scene: Scene) -> Object | None:
    rig = scene.smart_sockets.character
    return rig if rig is not None and rig.type == "ARMATURE" and rig.name in scene.objects else None


def cast_in(scene: Scene) -> Iterator[Object]:
    """The actors' characters, whoever still plays the shot's last take, and all stand-ins that were ever made."""
    shot = scene.smart_sockets.shot
    rigs = [actor.character for actor in shot.actors]
    rigs += [item for item in scene.objects if STAND_IN in item or take_on(item) == shot.take] if shot.take else []
    return (rig for rig in rigs if rig is not None and rig.type == "ARMATURE" and rig.name in scene.objects)


def is_part_of(item: Object, rig: Object) -> bool:
    """The rig, what it deforms, and what hangs from it."""
    while item is not None and item != rig:
        if any(modifier.type == "ARMATURE" and modifier.object == rig for modifier in item.modifiers):
            return True
        item = item.parent
    return item is not None


def stored_bones(rig: Object) -> dict[str, str]:
    """A role whose bone is gone is left out, and so is found again. An optional one may be stored as empty."""
    stored = rig.smart_sockets.bones
    names = {role: getattr(stored, role) for role in ROLES}
    return {
        role: name
        for role, name in names.items()
        if name in rig.data.bones or (not name and role in OPTIONAL and stored.is_whole)
    }


def store_bones(rig: Object, bone_map: Mapping[str, str], is_whole: bool) -> None:
    """Only what differs is written, since each write has the scene read again."""
    stored = rig.smart_sockets.bones
    wanted = {role: bone_map.get(role, "") for role in ROLES} | {"is_whole": is_whole}
    for name, value in wanted.items():
        if getattr(stored, name) != value and rig.library is None:
            setattr(stored, name, value)


def action_of(item: Object) -> Action | None:
    return item.animation_data and item.animation_data.action


def take_on(item: Object | None) -> str | None:
    """The id of the take that moves an object."""
    action = item and action_of(item)
    return action.get(TAKE) if action is not None else None


def home_of(item: Object) -> Sequence[float] | None:
    """The `HOME` of a prop that a take moves."""
    action = action_of(item)
    return action[HOME] if action is not None and HOME in action and action.get(OWNER) == item else None


def is_animated(rig: Object) -> bool:
    """By an action or in the NLA."""
    animation = rig.animation_data
    if animation is None:
        return False
    tracks = (track for track in animation.nla_tracks if animation.use_nla and not track.mute)
    return animation.action is not None or any(not strip.mute for track in tracks for strip in track.strips)


def takes_of(rig: Object) -> list[Action]:
    return [action for action in bpy.data.actions if TAKE in action and action.get(OWNER) == rig]


def people_of_take(take: str) -> Iterator[tuple[Object, Action]]:
    """A shot's take has several."""
    for action in bpy.data.actions:
        if action.get(TAKE) == take and HOME not in action and action.get(OWNER) is not None:
            yield action[OWNER], action


def props_of_take(take: str) -> Iterator[tuple[Object, Action]]:
    for action in bpy.data.actions:
        if action.get(TAKE) == take and HOME in action and action.get(OWNER) is not None:
            yield action[OWNER], action
