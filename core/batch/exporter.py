"""One scene after another in this process, which is what a worker does."""

import os
import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..base import asset_cache
from ..base.compute import load_kernels, start_quietly
from ..base.errors import FileError, SmartSocketsError
from ..base.files import is_for_want_of_room, path_from
from ..base.stepwise import finish
from ..body.catalogue import has_approximate_body
from ..export.folder import earlier_export, write_scene_stepwise
from ..interactions.own_files import use_interactions
from ..planning.scene import plan_scene, require_one_request, require_valid
from ..planning.studio import Studio
from ..reporting.report_file import decode_report
from ..results import SceneResult
from ..scene.model import Scene
from ..scene.readers import READERS, Reader, ReadOptions, is_scene_folder, read_scene, scene_files
from ..settings import Settings
from ..settings_file import with_changes
from ..sockets.joint_file import read_joints
from ..sockets.shot_file import read_shot
from ..sockets.socket_file import read_slots
from .casting import Casting
from .discovery import is_pattern
from .freshness import Inputs, content_digest, files_named_in, is_complete, report_in, with_outputs
from .request import ExportRequest, Job
from .summary import Failure, SceneOutcome, SummaryRow


class Exporter:
    """Making one raises for a mistake that every scene would share."""

    def __init__(
        self,
        request: ExportRequest,
        more_readers: Mapping[str, Reader],
        kernel_cache: Path | None,
        studio: Studio | None = None,
    ) -> None:
        start_quietly(kernel_cache)
        self._request = request
        self._readers = {**READERS, **more_readers}
        use_interactions(request.changes.get("interactions"))
        self._usual_settings = with_changes(Settings(), request.changes)
        self._casting = Casting(studio, request.bake)
        require_valid(self._casting.without_blender(self._usual_settings))
        if self._usual_settings.steps:
            from ..planning.chain import parse_steps

            parse_steps(self._usual_settings.steps)
        shot = read_shot(request.shot_file) if request.shot_file else None
        require_one_request(self._usual_settings, shot, request.action or request.object_name)
        self._options = ReadOptions(
            up_axis=request.up_axis,
            scale=request.scale,
            scene_context=Path(request.scene_context) if request.scene_context else None,
            task_validation=Path(request.task_validation) if request.task_validation else None,
        )

    def compile_kernels(self) -> None:
        load_kernels(self._usual_settings.device)

    def do(self, job: Job) -> SceneOutcome:
        """Never raises: whatever goes wrong costs this scene alone."""
        started = time.perf_counter()
        disk_full = False
        path = Path(job.scene)
        folder = Path(self._request.out) / job.folder
        failure = Failure.BAD_INPUT
        try:
            _require_scene(path)
            inputs = Inputs.of(scene_files(path, self._options), self._request, path)
            kept = self._kept(job, inputs, folder)
            if self._request.kimodo_joints is not None and kept is None:
                raise FileError(path, "it or a file that it needs has changed since it was exported")
            if self._request.kimodo_joints is None and kept is not None:
                return kept
            failure = Failure.CANNOT_WRITE
            earlier_export(folder)
            failure = Failure.BAD_INPUT
            signature = inputs.signature()  # before reading, so that a later edit shows
            stamp = inputs.stamp()
            with asset_cache.kept_in(self._request.cache):
                scene = read_scene(path, self._options, self._readers)
                if linked := self._linked_files(scene):
                    signature = inputs.signature(linked)
                    stamp["linked"] = {_from_scene(file, path): content_digest(file) for file in linked}
                if has_approximate_body(self._settings_for(scene)):
                    stamp["request"] = self._request_from(path)
                result = self._plan(scene, path)
                baking = self._casting.baking(path, result)
                failure = Failure.CANNOT_WRITE
                report = decode_report(finish(write_scene_stepwise(result, folder, stamp=stamp, add_to_clips=baking)))
                signature = with_outputs(signature, folder, report)
        except FileError as error:
            cause = str(error) if Path(error.path) == path else f"{path}: {error}"
            if failure is Failure.CANNOT_WRITE and isinstance(refusal := error.__cause__, OSError):
                cause = f"{folder}: cannot be written ({refusal.strerror})"
                disk_full = is_for_want_of_room(error)
        except SmartSocketsError as error:
            cause = f"{path}: {error}"
        except MemoryError:
            failure = Failure.CRASH
            cause = f"{path}: the worker ran out of memory"
        except Exception as error:  # one odd scene must not end a night's batch
            failure = Failure.BUG
            cause = f"{path}: unexpected {type(error).__name__}, which is a bug in Smart Sockets: {error}"
        else:
            return SceneOutcome(SummaryRow.of_report(job, report, time.perf_counter() - started, signature))
        return SceneOutcome(SummaryRow.failed(job, failure, cause, time.perf_counter() - started), disk_full=disk_full)

    def _kept(self, job: Job, inputs: Inputs, folder: Path) -> SceneOutcome | None:
        report = None if self._request.force else report_in(folder)
        if report is None or report.inputs is None or report.inputs.get("settings") != inputs.settings:
            return None
        recorded: dict[str, Any] = dict(report.inputs)
        recorded.pop("request", None)
        linked = {Path(job.scene).parent / name: digest for name, digest in recorded.pop("linked", {}).items()}
        signature = with_outputs(inputs.signature(linked), folder, report)
        if signature != job.signature and (
            recorded != inputs.stamp()
            or any(content_digest(file) != digest for file, digest in linked.items())
            or not is_complete(folder)
        ):
            return None
        return SceneOutcome(SummaryRow.of_report(job, report, 0.0, signature), unchanged=True)

    def _request_from(self, scene: Path) -> dict[str, Any]:
        """For `generate`, which plans such a scene again for Kimodo's joints."""
        directory = _from_scene(Path(self._request.directory), scene)
        return asdict(replace(self._request, out="", force=False, directory=directory))

    def _linked_files(self, scene: Scene) -> list[Path]:
        """Those that only reading the scene reveals: its libraries, and what its own settings name."""
        own = {name: value for name, value in vars(scene.settings).items() if name not in self._request.changes}
        return sorted({*scene.linked_files, *(file.resolve() for file in files_named_in(own))})

    def _plan(self, scene: Scene, path: Path) -> SceneResult:
        request = self._request
        scene = read_joints(request.sockets_file, scene) if request.sockets_file else scene
        settings, warnings = self._casting.with_character(self._settings_for(scene))
        shot = self._casting.with_characters(read_shot(request.shot_file, scene), path) if request.shot_file else None
        changes = request.changes
        if shot is not None or "people" in changes or "steps" in changes:  # flags win over a .blend's own
            settings = replace(settings, steps=changes.get("steps", ""), people=changes.get("people", 0))
            scene = replace(scene, shot=None)
        return plan_scene(
            replace(scene, warnings=scene.warnings + warnings) if warnings else scene,
            settings,
            action=request.action,
            object_name=request.object_name,
            target=request.target,
            slots=read_slots(request.sockets_file, scene) if request.sockets_file else (),
            shot=shot,
        )

    def _settings_for(self, scene: Scene) -> Settings:
        """Only a Blender file brings settings of its own."""
        is_plain = scene.settings == Settings()
        settings = self._usual_settings if is_plain else with_changes(scene.settings, self._request.changes)
        joints = self._request.kimodo_joints
        return replace(settings, body_model=joints) if joints and has_approximate_body(settings) else settings


def _require_scene(path: Path) -> None:
    if is_pattern(str(path)):
        raise FileError(path, "no scene matches this name")
    if os.path.isdir(path) and not is_scene_folder(path):  # noqa: PTH112
        raise FileError(path, "the folder holds no scene" if os.access(path, os.R_OK) else "cannot be read")


def _from_scene(file: Path, scene: Path) -> str:
    return path_from(scene.resolve().parent, file)
