"""What a worker is asked to do. All of it is plain JSON, so that it can cross a pipe or a network."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..base.codec import PathText
from ..base.version import VERSION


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
    kimodo_joints: str | None = None
    """For a scene that would get our approximate SMPL-X body. The export still counts as the one that was asked for."""


@dataclass(frozen=True)
class Job:
    scene: str
    source: str
    """The way from the output folder to the scene, which tells it from others of the same name in later runs."""
    folder: str
    signature: str | None = None
    """From the last run, if it finished this scene."""


@dataclass(frozen=True)
class GenerateRequest:
    out: str
    kimodo: str = ""
    """As `Install.find` takes it. Each machine of a cluster looks for its own."""
    model: str | None = None
    body_model: str | None = None
    """Where Kimodo's SMPL-X joints are, if they cannot be found from its program."""
    directory: str = field(default_factory=os.getcwd)


@dataclass(frozen=True)
class CheckRequest:
    out: str
    limits: Mapping[str, float] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    """`MotionOptions`, for files that do not say."""
    repair: bool = False
    directory: str = field(default_factory=os.getcwd)

    @property
    def judged_with(self) -> str:
        given = {name: value for name, value in (*self.limits.items(), *self.reading.items()) if value is not None}
        return f"{VERSION} {json.dumps(given, sort_keys=True)}"


@dataclass(frozen=True)
class HandOffRequest:
    out: str
    training_folder: str
    most_objects: int
    humanoid: str | None = None
    """ProtoMotions' own MJCF file, for a body whose joints we may not ship."""
    directory: str = field(default_factory=os.getcwd)


Request: TypeAlias = ExportRequest | GenerateRequest | CheckRequest | HandOffRequest


@dataclass(frozen=True)
class ClipJob:
    clips: tuple[str, ...]
    """Each as `<scene>/<clip>`."""
    skeleton: str = ""
    motion: str = ""
    """For the hand-off: the way from the output folder to the motion that passed."""
    name: str = ""
    """For the hand-off: the stem of its files."""


@dataclass(frozen=True)
class ClipOutcome:
    clips: tuple[PathText, ...]
    error: str | None = None
    warnings: tuple[str, ...] = ()
    ends_the_run: bool = False
    is_taken: bool = False
    """Another run has done it, or is doing it."""
