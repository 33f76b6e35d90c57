"""The user's `scene_context.json` and `task_validation.json`: which of them go with a scene, and reading them."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...base.files import blaming, read_json
from ..model import Scene
from .bundles import Bundle, Zip
from .content import is_folder
from .layout_files import SCENE_CONTEXT, TASK_VALIDATION, layouts_in
from .options import ReadOptions


class _HintFile(NamedTuple):
    """`is_own` is false for a file that only lies beside the scene, and so may be meant for another one."""

    path: Path
    document: Any
    is_own: bool


def hint_paths(path: Path, options: ReadOptions) -> list[Path]:
    folder = path if is_folder(path) else path.parent
    return [options.scene_context or folder / SCENE_CONTEXT, options.task_validation or folder / TASK_VALIDATION]


def with_hints(scene: Scene, path: Path, options: ReadOptions, bundle: Bundle | None = None) -> Scene:
    """A file that the options name comes first, then one in the scene's zip, then one beside the scene."""
    files = list(_hint_files(path, options, bundle))
    if not any(files):
        return scene
    from .hints import with_context, with_tasks

    steps: tuple[Callable[[Scene, Any, bool], tuple[Scene, list[str]]], ...] = with_context, with_tasks
    for step, file in zip(steps, files, strict=True):
        if file is not None:
            with blaming(file.path):
                scene, warnings = step(scene, file.document, file.is_own)
            scene = replace(scene, warnings=(*scene.warnings, *(f"{file.path.name}: {text}" for text in warnings)))
    return scene


def _hint_files(path: Path, options: ReadOptions, bundle: Bundle | None) -> Iterator[_HintFile | None]:
    for named, file in zip((options.scene_context, options.task_validation), hint_paths(path, options), strict=True):
        if not named and isinstance(bundle, Zip) and bundle.size(file.name) is not None:
            yield _HintFile(path=bundle.path(file.name), document=bundle.read_json(file.name), is_own=True)
        elif named or os.path.lexists(file):
            is_own = bool(named) or path.name == SCENE_CONTEXT or is_folder(path) or layouts_in(path.parent) == [path]
            yield _HintFile(path=file, document=read_json(file), is_own=is_own)
        else:
            yield None
