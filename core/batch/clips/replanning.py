"""Scenes that were planned for our approximate SMPL-X, planned again for the joints of the user's Kimodo."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...base.codec import decode
from ...base.errors import FieldError, FileError
from ...base.files import read_json
from ...base.ledger import Ledger
from ...kimodo.generating import has_smpl_joints
from ...kimodo.names import PRIMITIVE_FILE
from ..freshness import report_in
from ..output import Output
from ..request import ClipJob, ExportRequest
from .rows import clips_of_scene
from .state import KIMODO_INPUTS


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
    """A scene is left out if no batch exported it, if its file is gone, or if someone's work would be outdated."""
    out = output.path.absolute()
    by_request: dict[str, Replanning] = {}
    for folder in folders:
        row = output.earlier.get(folder)
        if row is None or not row.source or not os.path.lexists(source := out / row.source):
            continue
        with suppress(FieldError, FileError):
            if (asked := _request_for(out / folder, source)) is not None and not _has_work(out, folder):
                request = replace(asked, out=str(out), kimodo_joints=str(joints.absolute()))
                own = by_request.setdefault(json.dumps(vars(request)), Replanning(request, []))
                own.scenes.append(os.path.realpath(source.parent) + os.sep + source.name)
    return list(by_request.values())


def _request_for(folder: Path, source: Path) -> ExportRequest | None:
    report = report_in(folder)
    if report is None or report.inputs is None or "request" not in report.inputs:
        return None
    request = decode(ExportRequest, report.inputs["request"])
    directory = (source.resolve().parent / request.directory).resolve()
    return replace(request, directory=str(directory if directory.is_dir() else Path.cwd()))


def _has_work(out: Path, scene: str) -> bool:
    """A motion, or an edit to what Kimodo reads."""
    ledger = Ledger.read(out / scene)
    return ledger is None or any(
        state.fresh_motions
        or not all(ledger.is_untouched(out / scene, f"{row.folder}/{name}") for name in KIMODO_INPUTS)
        for row, state in clips_of_scene(out, scene)
    )
