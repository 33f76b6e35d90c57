"""What has happened to the scene since it was last read. Handlers write here, so it loads nothing heavy."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(eq=False)
class Changes:
    scene: bool = True
    mannequin: bool = False
    step: bool = False
    """The artist has chosen a step of the shot."""
    meshes: set[int] | None = None
    """The `session_uid` of each object whose geometry must be read again. None stands for all."""

    def mark_scene(self) -> None:
        self.scene = True

    def mark_step(self) -> None:
        self.scene = True
        self.step = True

    def mark_meshes(self, session_uids: Iterable[int]) -> None:
        if self.meshes is not None:
            self.meshes.update(session_uids)

    def mark_everything(self) -> None:
        self.scene = True
        self.meshes = None
