"""What a character had before we posed it. It is kept with the rig, and put back when another is picked."""

import json
from collections.abc import Iterable
from contextlib import suppress

from bpy.types import Object, Scene

from ..storage.characters import action_of, character_in, take_on
from .channels import Channel, assign


def follow_the_choice(scene: Scene) -> None:
    """Give the last character back, and set the new one's own action aside, since it would hide every solved pose."""
    stored = scene.smart_sockets
    rig = character_in(scene)
    if stored.posed_character == rig:
        return
    if (last := stored.posed_character) is not None:
        _give_back(last)
    stored.posed_character = rig
    if rig is not None and rig.library is None and take_on(rig) is None:
        set_action_aside(rig)


def release(scene: Scene, rig: Object) -> None:
    """After a motion is taken off it. The scene's own character goes on showing key poses."""
    if rig != character_in(scene):
        _give_back(rig)


def set_action_aside(rig: Object) -> list[str]:
    """The first that was set aside comes back by itself. Any later one is kept in the file. Returns what to tell."""
    if (action := action_of(rig)) is None:
        return []
    if rig.smart_sockets.own_action in (None, action):
        rig.smart_sockets.own_action = action
    else:
        action.use_fake_user = True
    assign(rig, None)
    return [f"The character's own action {action.name!r} was set aside, and stays in the file"]


def remember(rig: Object, channels: Iterable[Channel]) -> None:
    """Call this before the channels are first written or keyed."""
    known = _remembered(rig)
    if new := [channel for channel in channels if channel not in known]:
        known |= {channel: channel.read(rig) for channel in new}
        rig.smart_sockets.own_pose_json = json.dumps([[*channel, values] for channel, values in known.items()])


def _remembered(rig: Object) -> dict[Channel, list[float]]:
    with suppress(ValueError, TypeError):
        return {Channel(*row[:-1]): row[-1] for row in json.loads(rig.smart_sockets.own_pose_json or "[]")}
    return {}


def _give_back(rig: Object) -> None:
    """A take stays on its character, so that several can be in one shot."""
    if rig.library is not None or rig.type != "ARMATURE" or action_of(rig) is not None:
        return
    for channel, values in _remembered(rig).items():
        with suppress(AttributeError, TypeError, ValueError):  # the rig may have changed since
            channel.write(rig, values)
    if rig.smart_sockets.own_action is not None:
        assign(rig, rig.smart_sockets.own_action)
    rig.smart_sockets.own_action = None
    rig.smart_sockets.own_pose_json = ""
    rig.update_tag(refresh={"DATA"})
