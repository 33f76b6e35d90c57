"""The open scene's folder in an output, chosen as the command line chooses one."""

from pathlib import Path
from uuid import UUID

import bpy
from bpy.types import Scene

from ...core.base.files import FileNames
from ...core.base.ledger import Origin
from ...core.batch.folders import Folders
from ...core.batch.freshness import identity_of
from ...core.batch.summary import Summary


def folder_for_open_scene(scene: Scene, out: Path, file_token: UUID) -> tuple[Path, Origin]:
    """And what the folder is to note, so that it is known again."""
    folders = Folders(out, Summary(out).rows())
    path = Path(bpy.data.filepath or "untitled.blend")
    stem = path.stem
    part = ""
    if len(bpy.data.scenes) > 1:  # their exports must not replace each other
        part = f"#{scene.name}"
        stem += f"_{FileNames().claim(scene.name)}"
    if bpy.data.filepath:
        origin = Origin(source=folders.source_of(path) + part, identity=identity_of(path) + part)
    else:
        origin = Origin(source=f"unsaved {file_token}{part}")
    job = folders.job_for(str(path), source=origin.source, stem=stem, identity=lambda: origin.identity)
    return out / job.folder, origin
