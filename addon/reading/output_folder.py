"""The open scene's folder in an output, chosen as the command line chooses one."""

from pathlib import Path
from uuid import UUID

import bpy
from bpy.types import Scene

from ...core.base.files import FileNames
from ...core.batch.folders import Folders
from ...core.batch.freshness import identity_of
from ...core.batch.request import Job
from ...core.batch.summary import Summary


def job_for_open_scene(scene: Scene, summary: Summary, file_token: UUID) -> tuple[Job, dict[str, str] | None]:
    """The job, and the stamp by which the export is known again if the file moves."""
    folders = Folders(summary.path.parent, summary.rows())
    path = Path(bpy.data.filepath or "untitled.blend")
    source = folders.source_of(path) if bpy.data.filepath else f"unsaved {file_token}"
    identity = identity_of(path) if bpy.data.filepath else ""
    stem = path.stem
    if len(bpy.data.scenes) > 1:  # their exports must not replace each other
        source += f"#{scene.name}"
        stem += f"_{FileNames().claim(scene.name)}"
    job = folders.job_for(str(path), source=source, stem=stem, identity=lambda: identity)
    return job, {"scene": identity} if identity else None
