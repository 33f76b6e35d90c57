"""Which hint files go with a scene."""

from pathlib import Path

from .content import is_folder
from .layout_files import SCENE_CONTEXT, TASK_VALIDATION
from .options import ReadOptions


def hint_paths(path: Path, options: ReadOptions) -> list[Path]:
    folder = path if is_folder(path) else path.parent
    return [options.scene_context or folder / SCENE_CONTEXT, options.task_validation or folder / TASK_VALIDATION]
