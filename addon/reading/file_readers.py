"""Readers for the files that only Blender opens. Each replaces the open file, so they serve the command line alone."""

import atexit
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.base.errors import SmartSocketsError
from ...core.base.files import require_readable, silenced
from ...core.base.input_limits import MAX_SCENE_FILE_BYTES

if TYPE_CHECKING:
    from ...core.scene.model import Scene
    from ...core.scene.readers import ReadOptions

_SCRIPTS_SKIPPED = "The file's scripts and Python drivers were not run, so what they move stays as it was saved."


def _open_blend(bpy: Any, path: Path) -> None:
    if not bpy.data.filepath or Path(bpy.data.filepath).resolve() != path:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
        atexit.unregister(_release_drivers)
        atexit.register(_release_drivers)


def _release_drivers() -> None:
    """As a module, bpy hangs on exit while the namespace of Python drivers still refers to it."""
    bpy = sys.modules["bpy"]
    if not bpy.app.binary_path:
        bpy.app.driver_namespace.clear()


def _import_fbx(bpy: Any, path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if "fbx" in dir(bpy.ops.import_scene):
        bpy.ops.import_scene.fbx(filepath=str(path), use_image_search=False, use_anim=False)
    elif "fbx_import" in dir(bpy.ops.wm):
        bpy.ops.wm.fbx_import(filepath=str(path), use_anim=False)
    else:
        raise SmartSocketsError("Blender's FBX add-on is switched off")


def _import_usd(bpy: Any, path: Path) -> None:
    if not bpy.app.build_options.usd:
        raise SmartSocketsError("this build of Blender cannot read USD")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.usd_import(filepath=str(path), import_materials=False)


def _import_gltf(bpy: Any, path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path))


def require_bpy(what_needs: str) -> None:
    if not _has_bpy():
        raise SmartSocketsError(
            f'{what_needs} Blender: run pip install ".[bpy]" in the Smart Sockets folder, '
            "or use blender -b --command smart_sockets"
        )


@contextmanager
def quiet_blender(what_needs: str) -> Iterator[Any]:
    """bpy, with our stored data registered and its own output dropped."""
    require_bpy(what_needs)
    with silenced(1), silenced(2):
        import bpy

        from ..storage.data_registration import register_data

        register_data()
        yield bpy


def load_character_file(path: Path) -> None:
    """Call this inside `quiet_blender`."""
    load = {".blend": _open_blend, ".fbx": _import_fbx}.get(path.suffix.lower(), _import_gltf)
    _load(sys.modules["bpy"], load, path)


def close_file() -> None:
    sys.modules["bpy"].ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def _load(bpy: Any, load: Callable[[Any, Path], None], path: Path) -> None:
    try:
        load(bpy, path.resolve())
    except RuntimeError as error:
        raise SmartSocketsError(f"Blender cannot read it: {_last_line(error)}") from error


def _reader(load: Callable[[Any, Path], None]) -> Callable[[Path, "ReadOptions"], "Scene"]:
    def read(path: Path, options: "ReadOptions") -> "Scene":
        require_readable(path, MAX_SCENE_FILE_BYTES)
        with quiet_blender(f"{path.suffix} files need") as bpy:
            from .scene_reader import scene_from_blender

            _load(bpy, load, path)
            scene = replace(scene_from_blender(), name=path.name, linked_files=_libraries(bpy))
        if bpy.app.autoexec_fail and path.suffix.lower() == ".blend":
            scene = replace(scene, warnings=(*scene.warnings, _SCRIPTS_SKIPPED))
        if not scene.solids and scene.warnings:
            raise SmartSocketsError(f"no faces are left to read. {' '.join(scene.warnings)}")
        return scene.transformed(options.units_to_metres @ options.file_to_z_up("z"))

    return read


def _libraries(bpy: Any) -> tuple[Path, ...]:
    """Those that other libraries link too, and missing ones, which may come back. All paths start at the open file."""
    paths = (Path(bpy.path.abspath(item.filepath)).resolve() for item in bpy.data.libraries if not item.packed_file)
    return tuple(sorted(set(paths)))


def _has_bpy() -> bool:
    return sys.modules["bpy"] is not None if "bpy" in sys.modules else find_spec("bpy") is not None


def _last_line(error: RuntimeError) -> str:
    """An importer that is written in Python reports its whole traceback. The console that some point to is silenced."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
    last = lines[-1] if lines else "no reason given"
    return last.removeprefix("Error: ").removesuffix(", see console for detail")


BLENDER_READERS: Mapping[str, Callable[[Path, "ReadOptions"], "Scene"]] = {
    ".blend": _reader(_open_blend),
    ".fbx": _reader(_import_fbx),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _reader(_import_usd)),
}
