"""Imports all that the window needs of `core`, and compiles or loads every kernel. It does without bpy.

Blender's plain Python runs it first, to fill the cache: `load_kernels.py PACKAGE CACHE_FOLDER`.
"""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

_ROOT = Path(__file__).parents[1]
# These serve only the command line, or need an extra, or are loaded when a motion library is first used.
_LEFT_OUT = (
    "core.api",
    "core.batch",
    "core.clip_api",
    "core.commands",
    "core.export.protomotions",
    "core.export.usd",
    "core.motion.for_protomotions",
    "core.motion.matching",
    "core.simulation.in_newton",
)
# `core` imports these only inside functions, to keep the command line's start short.
_LIBRARIES = ("scipy.interpolate", "scipy.ndimage", "scipy.sparse.csgraph", "scipy.spatial", "trimesh")


def load(package: str, cache_folder: Path | None) -> None:
    import_module(".core.base.compute", package).start_quietly(cache_folder)
    for library in _LIBRARIES:
        import_module(library)
    for source in sorted((_ROOT / "core").rglob("[!_]*.py")):
        name = ".".join(source.relative_to(_ROOT).with_suffix("").parts)
        if not name.startswith(_LEFT_OUT):
            import_module(f".{name}", package)
    import_module("warp").load_module(import_module(".core", package), device="cpu", recursive=True)
    for _ in import_module(".core.planning.warm_up", package).warm_up():
        pass


def main(package: str, cache_folder: str) -> None:
    """Warp files a kernel under its module's full name, so the package gets the name that it has inside Blender."""
    parts = package.split(".")
    for depth in range(1, len(parts) + 1):
        module = sys.modules[".".join(parts[:depth])] = ModuleType(".".join(parts[:depth]))
        module.__path__ = [str(_ROOT)] if depth == len(parts) else []
    load(package, Path(cache_folder) if cache_folder else None)


if __name__ == "__main__":
    main(*sys.argv[1:])
