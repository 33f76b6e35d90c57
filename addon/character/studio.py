"""Blender as the command line's `Studio`. It loads bpy only when a character or a bake needs it."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.base.files import blaming
from ..reading.file_readers import close_file, quiet_blender, require_bpy

if TYPE_CHECKING:
    from ...core.body.skeleton import Skeleton
    from ...core.planning.studio import CharacterFile, Take
    from .files import Fitted, OpenCharacter


_NEEDS_BLENDER = "FBX and .blend characters, and baking, need"


class BlenderStudio:
    def __init__(self) -> None:
        self._fitted: dict[object, Fitted | None] = {}

    def require(self) -> None:
        require_bpy(_NEEDS_BLENDER)

    def body_of(self, character: "CharacterFile", template: "Skeleton") -> "Skeleton":
        with _working_on(character.path):
            return self._open(character, template).skeleton

    def bake(self, character: "CharacterFile | None", body: "Skeleton", takes: Sequence["Take"]) -> None:
        with _working_on(character.path if character else takes[0].out):
            from ...core.body.catalogue import load_skeleton
            from ...core.planning.baking import on_body
            from .files import open_mannequin, write_take

            opened = self._open(character, load_skeleton(body.name)) if character else open_mannequin(body)
            for take in takes:
                write_take(opened, on_body(take.motion, opened.skeleton), take.name, take.out)

    def _open(self, file: "CharacterFile", template: "Skeleton") -> "OpenCharacter":
        from .files import open_character

        key = file.key, template.name
        character = open_character(file.path, template, file.bones, self._fitted.get(key), file.rig)
        self._fitted = {key: character.fitted}
        return character


def bake_motion(
    motion: str | PathLike[str],
    clip: str | PathLike[str],
    out: str | PathLike[str],
    *,
    character: str | PathLike[str] | None = None,
    bones: Mapping[str, str] | None = None,
    force: bool = False,
    warn: Callable[[str], object] = warnings.warn,
) -> float:
    """Write a motion on a character as GLB, FBX or .blend, and return its seconds. It replaces bpy's open file."""
    from ...core.planning.baking import bake_file

    return bake_file(
        BlenderStudio(),
        Path(motion),
        Path(clip),
        Path(out),
        character=None if character is None else Path(character),
        bones=bones or {},
        force=force,
        warn=warn,
    )


@contextmanager
def _working_on(path: Path) -> Iterator[None]:
    with blaming(path), quiet_blender(_NEEDS_BLENDER):
        try:
            yield
        finally:  # what is left of the file must not be taken for the file
            close_file()
