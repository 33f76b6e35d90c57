"""What the handlers, panels and drawing share. It loads nothing heavy, and holds no Blender data."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .live.live import Live

STEPS = "steps"
"""The id of the clip that the settings' steps describe."""

live: "Live | None" = None
"""Exists once a scene with sockets has been seen and the kernels are ready."""
activity: str | None = None
"""What long work is under way, for the panel."""
problem: str | None = None
"""Why nothing can be solved just now."""
scene_changed = True
mannequin_changed = False
changed_meshes: set[int] | None = None
"""The `session_uid` of objects whose geometry must be read again. None stands for all."""


def mark_changed() -> None:
    global scene_changed
    scene_changed = True


def forget_file() -> None:
    global live, problem, changed_meshes
    live = problem = changed_meshes = None
    mark_changed()
