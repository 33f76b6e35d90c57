"""Getting Warp's kernels ready without freezing the window: another process compiles them, and a thread loads them."""

import gc
import hashlib
import os
import platform
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib import import_module, metadata
from pathlib import Path

import bpy

from ..core.base.errors import SmartSocketsError
from ..core.base.files import to_text
from ..core.base.slicing import Aside
from ..core.base.stepwise import WAITING, Stepwise
from .load_kernels import load

PACKAGE = __name__.rsplit(".", 2)[0]
_ROOT = Path(__file__).parents[1]
# These import bpy, so they stay on the main thread, and each takes a slice.
_OWN_MODULES = ("character.mannequin", "reading.scene_reader", "live.picture", "motion.playback", "live.live")


def cache_folder() -> Path | None:
    """None outside an installed extension, or if Blender's folder cannot be written. Warp's own then serves."""
    if not PACKAGE.startswith("bl_ext."):
        return None
    folder = bpy.utils.extension_path_user(PACKAGE, path="kernels", create=True)
    return Path(folder) if folder and os.access(folder, os.W_OK) else None


class Kernels:
    """Whether the kernels can run yet, and the process that compiles them meanwhile."""

    def __init__(self) -> None:
        self._is_ready = False
        self._compiler: _Compiler | None = None
        self._loading: Aside[None] | None = None

    def get_ready(self, in_process: bool = False) -> Stepwise[None]:
        """Any number of callers may wait at once. With `in_process` there is no window to keep alive."""
        if self._is_ready:
            return
        try:
            if in_process and self._loading is None:
                import_module(".core.base.compute", PACKAGE).start_quietly(cache_folder())
            else:
                yield from self._load()
        except ImportError as error:
            raise SmartSocketsError(f"{error}. Install the zip that matches this Blender: {_zip_tag()}") from error
        self._is_ready = True

    def stop(self) -> None:
        if self._loading is not None:
            gc.unfreeze()
        if self._compiler is not None:
            self._compiler.process.kill()
            self._compiler.process.wait()
            self._compiler = None

    def _load(self) -> Stepwise[None]:
        if self._loading is None and not _is_compiled():
            yield from self._compile()
        if self._is_ready:  # a script has begun to use the kernels meanwhile, and a thread must not join in
            return
        loading = self._loading = self._loading or Aside(partial(load, PACKAGE, cache_folder()))
        try:
            yield from loading.awaited("the solver to load")
        except Exception:
            self._loading = None
            raise
        for module in _OWN_MODULES:
            yield "Loading"
            import_module(f".addon.{module}", PACKAGE)
        gc.freeze()  # or every full collection would walk all these modules, which takes a tenth of a second

    def _compile(self) -> Stepwise[None]:
        compiler = self._compiler = self._compiler or _Compiler()
        while compiler.process.poll() is None:
            yield f"{WAITING} the first compile ({time.monotonic() - compiler.started:.0f} s)"
        self._compiler = None
        compiler.conclude()


class _Compiler:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        command = [
            sys.executable,
            "-P",
            str(_ROOT / "addon" / "load_kernels.py"),
            PACKAGE,
            str(cache_folder() or ""),
        ]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        quiet = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        try:
            self.process = subprocess.Popen(
                command, env=environment, stdout=self._log, stderr=self._log, creationflags=quiet
            )
        except OSError as error:
            raise SmartSocketsError(
                f"Blender's Python could not be started to compile the kernels ({error})"
            ) from error

    def conclude(self) -> None:
        if self.process.returncode:
            self._log.seek(0)
            last = (to_text(self._log.read()).strip().splitlines() or ["no message"])[-1]
            raise SmartSocketsError(f"The kernels did not compile ({last}). Is this the {_zip_tag()} zip?")
        if (stamp := _stamp()) is not None:
            stamp.touch()


def _is_compiled() -> bool:
    return (stamp := _stamp()) is not None and stamp.exists()


def _stamp() -> Path | None:
    """A file whose name changes with anything that would make Warp compile again."""
    folder = cache_folder()
    if folder is None:
        return None
    warp = next((found.version for found in metadata.distributions(name="warp-lang")), "")
    digest = hashlib.sha256(f"{warp} {sys.version} {platform.node()}".encode())
    for source in sorted((_ROOT / "core").rglob("*.py")):
        digest.update(source.read_bytes())
    return folder / f"compiled-{digest.hexdigest()[:16]}"


def _zip_tag() -> str:
    return f"cp{sys.version_info.major}{sys.version_info.minor}"
