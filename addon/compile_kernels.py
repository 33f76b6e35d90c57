"""Run by Blender's plain Python, to fill the kernel cache: `compile_kernels.py PACKAGE CACHE_FOLDER`.

Warp files a kernel under its module's full name, so the package is loaded under the name that it has inside Blender.
"""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType


def main(package: str, cache_folder: str) -> None:
    parts = package.split(".")
    for depth in range(1, len(parts) + 1):
        module = sys.modules[".".join(parts[:depth])] = ModuleType(".".join(parts[:depth]))
        module.__path__ = [str(Path(__file__).parents[1])] if depth == len(parts) else []
    import_module(".core.base.compute", package).start_quietly(Path(cache_folder) if cache_folder else None)
    for _ in import_module(".core.planning.warm_up", package).warm_up():
        pass


if __name__ == "__main__":
    main(*sys.argv[1:])
