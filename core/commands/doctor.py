"""`doctor`: what is installed, and whether a person can be seated on a test chair and loaded into MuJoCo."""

import platform
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

from ..base.errors import SmartSocketsError
from ..base.version import VERSION
from .host import Host, Status, console

_MODULES = {"numpy": "numpy", "scipy": "scipy", "warp-lang": "warp", "mujoco-core": "mujoco", "trimesh": "trimesh"}


def run(options: Namespace, host: Host) -> Status:
    out = console()
    out.print(f"Smart Sockets {VERSION}, Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    try:
        for topic, finding in _examine(options.device, host):
            out.print(f"  ok  {topic:14}{finding}", soft_wrap=True)
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise SmartSocketsError(f"the installation is broken; install it again ({error})") from error
    return Status.DONE


def _examine(device: str, host: Host) -> Iterator[tuple[str, str]]:
    for package, module in _MODULES.items():
        yield package, getattr(import_module(module), "__version__", None) or metadata.version(package)

    import mujoco
    import warp as wp

    from ..base.compute import device_names, start_quietly
    from ..export.folder import write_scene
    from ..planning.scene import plan_scene
    from ..scene.boxes import plain_chair_scene
    from ..scene.readers import READERS
    from ..settings import Settings

    start_quietly(host.kernel_cache)
    yield "devices", ", ".join(device_names())
    yield "scene files", " ".join(sorted({*READERS, *host.readers}))
    yield "kernel cache", str(wp.config.kernel_cache_dir)
    started = time.perf_counter()
    result = plan_scene(plain_chair_scene(), Settings(device=device))
    if not result.accepted:
        raise RuntimeError("nobody could be seated on the test chair")
    yield "test chair", f"seated on {device} in {time.perf_counter() - started:.1f} s, with any compiling"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "chair"
        clip = write_scene(result, folder)["primitives"][0]["folder"]
        yield (
            "MuJoCo",
            f"loaded the export, with {mujoco.MjModel.from_xml_path(str(folder / clip / 'scene.xml')).nu} motors",
        )
