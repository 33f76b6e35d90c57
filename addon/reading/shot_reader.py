"""The open scene's shot, with a body for each actor's character."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bpy.types import Context

from ...core.base.errors import SmartSocketsError
from ...core.body.catalogue import body_as_text, load_skeleton
from ...core.settings import Settings
from ...core.shot import Shot, ShotActor
from ..character.rig_reader import ReadRig, RigReader
from ..storage.object_key import Key
from ..storage.shot_properties import StoredActor, require_known_format
from ..storage.stored_shot import read_actor


class ReadShot(NamedTuple):
    """By the actors' names: their characters, and why some are left out of the shot."""

    shot: Shot | None = None
    rigs: Mapping[str, ReadRig] = {}
    faults: Mapping[str, str] = {}


class ShotReader:
    """Keeps each character between readings."""

    def __init__(self) -> None:
        self._readers: dict[int, RigReader] = {}

    def is_fitted(self, context: Context, settings: Settings, metres_per_unit: float) -> bool:
        """Whether reading the actors' characters would be quick. The first that would not be is begun on."""
        stored = context.scene.smart_sockets.shot
        for own in stored.actors if stored.is_on else ():
            with suppress(SmartSocketsError):  # the reading tells of it
                if own.character is not None and own.character.name in context.scene.objects:
                    template = load_skeleton(read_actor(own, {}).body.skeleton or settings.skeleton)
                    if not self._reader_of(own).is_fitted(context, own.character, template, metres_per_unit):
                        return False
        return True

    def read(self, context: Context, names: Mapping[Key, str], settings: Settings, metres_per_unit: float) -> ReadShot:
        stored = context.scene.smart_sockets.shot
        require_known_format(context.scene)
        if not stored.is_on:
            return ReadShot()
        actors: list[ShotActor] = []
        rigs = {}
        faults = {}
        for own in stored.actors:
            try:
                actor = read_actor(own, names)
                actor.require_sound()
                if own.character is not None:
                    _require_free(context, own, actors)
                    template = load_skeleton(actor.body.skeleton or settings.skeleton)
                    rigs[own.name] = rig = self._reader_of(own).read(context, own.character, template, metres_per_unit)
                    actor = replace(
                        actor, body=replace(actor.body, character_body=body_as_text(rig.character.skeleton))
                    )
                actors.append(actor)
            except SmartSocketsError as error:
                faults[own.name] = str(error)
        return ReadShot(Shot(tuple(actors)) if actors else None, rigs, faults)

    def _reader_of(self, actor: StoredActor) -> RigReader:
        return self._readers.setdefault(actor.character.session_uid, RigReader())


def _require_free(context: Context, own: StoredActor, earlier: list[ShotActor]) -> None:
    name = own.character.name
    if name not in context.scene.objects:
        raise SmartSocketsError(f"the character {name!r} is not in this scene")
    if other := next((actor for actor in earlier if actor.body.rig == name), None):
        raise SmartSocketsError(f"the character {name!r} already plays {other.name}")
