"""A batch's character: read once, and baked in each clip on request."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.errors import SmartSocketsError, about
from ..body.catalogue import body_as_text, load_skeleton
from ..body.skeleton import Skeleton
from ..plan.plan import Plan
from ..planning.studio import CharacterFile, Studio, needs_studio, with_body
from ..results import SceneResult
from ..settings import Settings
from ..shot import Shot


class Casting:
    def __init__(self, studio: Studio | None, baked_format: str | None) -> None:
        self._given_studio = studio
        self._format = baked_format
        self._bodies: dict[object, Skeleton] = {}
        if baked_format is not None:
            self._studio.require()

    def without_blender(self, settings: Settings) -> Settings:
        """For checking before any scene is read, since reading a character in Blender would replace the open one."""
        if settings.character and needs_studio(Path(settings.character).expanduser()):
            self._studio.require()
            return replace(settings, character=None)
        return settings

    def with_character(self, settings: Settings) -> tuple[Settings, tuple[str, ...]]:
        """With the body of a character that only Blender reads, and the warnings about it."""
        if settings.bones and not (settings.character or settings.humanoid):
            return replace(settings, bones={}), ("--bone is ignored, since there is no --character or --humanoid.",)
        if not settings.character or settings.character_body:
            return settings, ()
        if not needs_studio(path := Path(settings.character).expanduser()):
            return settings, ()
        body = self._body_of(CharacterFile(path, settings.bones), settings.skeleton)
        return with_body(settings, body), body.warnings

    def with_characters(self, shot: Shot, scene: Path) -> Shot:
        """Likewise for each actor. A `rig` with no file is one of the scene's own."""
        actors = []
        for actor in shot.actors:
            body = actor.body
            path = Path(body.character).expanduser() if body.character else scene if body.rig else None
            with about(actor.name):
                if body.rig and (path is None or path.suffix.lower() != ".blend"):
                    raise SmartSocketsError("a rig is named, but neither the character nor the scene is a .blend file")
                if path is not None and needs_studio(path):
                    fitted = self._body_of(
                        CharacterFile(path, body.bones, body.rig), body.skeleton or Settings.skeleton
                    )
                    body = replace(body, character_body=body_as_text(fitted))
            actors.append(replace(actor, body=body))
        return replace(shot, actors=tuple(actors))

    def baking(self, scene: Path, result: SceneResult) -> Callable[[Mapping[Path, Plan]], None] | None:
        """A character without a file of its own is in the scene's .blend."""
        if self._format is None:
            return None
        from ..planning.baking import bake_previews  # which loads all that reads and makes motions

        rigs = {one.actor.name: one.actor.body.rig for one in result.shot.performances} if result.shot else {}

        def character_of(plan: Plan) -> CharacterFile | None:
            settings = plan.settings
            if not (settings.character or settings.character_body):
                return None
            path = Path(settings.character).expanduser() if settings.character else scene
            return CharacterFile(path, settings.bones, rigs.get(plan.actor.name, ""))

        return partial(bake_previews, self._studio, character_of, self._format)

    def _body_of(self, file: CharacterFile, skeleton: str) -> Skeleton:
        key = file.key, skeleton
        if key not in self._bodies:
            self._bodies[key] = self._studio.body_of(file, load_skeleton(skeleton))
        return self._bodies[key]

    @property
    def _studio(self) -> Studio:
        if self._given_studio is None:
            raise SmartSocketsError("FBX and .blend characters, and baking, need Blender, which this program lacks")
        return self._given_studio
