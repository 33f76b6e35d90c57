"""What a worker is asked to do. All of it is plain JSON, so that it can cross a pipe or a network."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ExportRequest:
    """What is the same for every scene of a batch. Paths stay as the user typed them, relative to `directory`."""

    out: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    """The settings file and the flags, merged. They win over a scene's own settings."""
    up_axis: str | None = None
    scale: float = 1.0
    scene_context: str | None = None
    task_validation: str | None = None
    sockets_file: str | None = None
    action: str | None = None
    object_name: str | None = None
    target: str | None = None
    bake: str | None = None
    """The format in which each clip's preview is written on the character."""
    force: bool = False
    """Export even the scenes whose input and settings are unchanged."""
    cache: str | None = None
    """The folder of the asset cache. None is the usual one, and an empty text switches it off."""
    directory: str = field(default_factory=os.getcwd)
    shot_file: str | None = None


@dataclass(frozen=True)
class Job:
    scene: str
    source: str
    """The way from the output folder to the scene, which tells it from others of the same name in later runs."""
    folder: str
    signature: str | None = None
    """From the last run, if it finished this scene."""
