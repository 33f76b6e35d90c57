"""Scenes that were planned for our approximate SMPL-X, planned again for the joints of the user's Kimodo."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...base.errors import FileError
from ...base.files import read_json
from ...kimodo.generating import has_smpl_joints
from ...kimodo.names import PRIMITIVE_FILE
from ..freshness import report_in
from ..kept_requests import kept_requests
from ..output import Output
from ..request import ClipJob, ExportRequest


class Replanning(NamedTuple):
    """An earlier export's request, and those of its scenes that it is for."""

    request: ExportRequest
    scenes: list[str]


def approximate_scenes(out: Path, jobs: Iterable[ClipJob]) -> list[str]:
    """The folders of those with such a clip among the jobs."""
    found: dict[str, None] = {}
    for clip in (job.clips[0] for job in jobs if has_smpl_joints(job.skeleton)):
        scene = clip.partition("/")[0]
        with suppress(FileError, AttributeError):  # generating says what is wrong with it
            if scene not in found and read_json(out / clip / PRIMITIVE_FILE).get("body") is None:
                found[scene] = None
    return list(found)


def replannings(output: Output, folders: Iterable[str], joints: Path) -> list[Replanning]:
    """A scene is left out if its file is gone, or if no batch exported it."""
    out = output.path.absolute()
    requests = kept_requests(out)
    by_request: dict[str, list[str]] = {}
    for folder in folders:
        report = report_in(out / folder)
        digest = str((report.inputs or {}).get("settings")) if report else ""
        row = output.earlier.get(folder)
        if digest in requests and row is not None and row.source and os.path.lexists(source := out / row.source):
            by_request.setdefault(digest, []).append(os.path.realpath(source.parent) + os.sep + source.name)
    return [Replanning(_with_joints(requests[digest], out, joints), scenes) for digest, scenes in by_request.items()]


def _with_joints(request: ExportRequest, out: Path, joints: Path) -> ExportRequest:
    directory = request.directory if os.path.isdir(request.directory) else str(Path.cwd())  # noqa: PTH112
    return replace(request, out=str(out), force=True, directory=directory, kimodo_joints=str(joints.absolute()))
