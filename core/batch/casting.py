"""A batch's character: read once, and baked in each clip on request."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.errors import SmartSocketsError
from ..base.files import status_of
from ..body.catalogue import load_skeleton
from ..body.skeleton import Skeleton
from ..plan.plan import Plan
from ..planning.baking import Studio, bake_previews, needs_studio, with_body
from ..settings import Settings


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
        key = path, status_of(path), settings.skeleton, tuple(sorted(settings.bones.items()))
        if key not in self._bodies:
            self._bodies[key] = self._studio.body_of(path, load_skeleton(settings.skeleton), settings.bones)
        return with_body(settings, self._bodies[key]), self._bodies[key].warnings

    def baking(self, scene: Path, settings: Settings) -> Callable[[Mapping[Path, Plan]], None] | None:
        """A character without a file of its own is the one that is picked in the scene's .blend."""
        if self._format is None:
            return None
        own = scene if settings.character_body else None
        character = Path(settings.character).expanduser() if settings.character else own
        return partial(bake_previews, self._studio, character, self._format)

    @property
    def _studio(self) -> Studio:
        if self._given_studio is None:
            raise SmartSocketsError("FBX and .blend characters, and baking, need Blender, which this program lacks")
        return self._given_studio
