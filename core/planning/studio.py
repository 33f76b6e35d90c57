"""What only Blender can do for a character. It is apart from baking, so that a plain export loads no motion code."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ..base.errors import FileError
from ..base.files import require_readable, status_of
from ..base.input_limits import MAX_SCENE_FILE_BYTES
from ..body.catalogue import body_as_text
from ..body.character import gltf
from ..body.skeleton import Skeleton
from ..settings import Settings

if TYPE_CHECKING:
    from ..plan.motion import Motion

_BLENDER_SUFFIXES = (".fbx", ".blend")


class Take(NamedTuple):
    """A motion in the world, and the file that it goes to."""

    motion: "Motion"
    name: str
    out: Path


class CharacterFile(NamedTuple):
    """`bones` are the roles that the user has set. `rig` names the armature, if the file has several."""

    path: Path
    bones: Mapping[str, str]
    rig: str = ""

    @property
    def key(self) -> Hashable:
        return self.path.absolute(), status_of(self.path), tuple(sorted(self.bones.items())), self.rig


class Studio(Protocol):
    """Each call replaces Blender's open file."""

    def require(self) -> None:
        """Raise if Blender is not there."""

    def body_of(self, character: CharacterFile, template: Skeleton) -> Skeleton: ...

    def bake(self, character: CharacterFile | None, body: Skeleton, takes: Sequence[Take]) -> None:
        """Without a character, onto a mannequin of the body."""


def needs_studio(path: Path) -> bool:
    """Whether only Blender reads this character. A file that nothing would read is refused."""
    known = (*gltf.SUFFIXES, *_BLENDER_SUFFIXES)
    require_readable(path, MAX_SCENE_FILE_BYTES)
    if path.suffix.lower() not in known:
        raise FileError(path, f"not a known kind of character file (supported: {', '.join(known)})")
    return path.suffix.lower() in _BLENDER_SUFFIXES


def with_body(settings: Settings, body: Skeleton) -> Settings:
    return replace(settings, character_body=body_as_text(body))
