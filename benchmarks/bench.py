"""`make bench`: the product beside its peers, and its other costs, as build/bench.json.

    python benchmarks/bench.py FURNITURE [--device cuda] [--only peers|costs]

FURNITURE is a folder of GLB models named `KIND__anything.glb`. Of each kind of seat, the one of median size is used.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))  # before the libraries load

import versus
import warp as wp
from batch import export
from growth import KINDS
from staged_rooms import stage_rooms

from smart_sockets import Settings, read_scene
from smart_sockets.core.base.compute import device_names, start_quietly
from smart_sockets.core.base.files import write_json
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.planning.warm_up import warm_up

HERE = Path(__file__).parent
TARGETS = {"search_vs_mink_mujoco": 30}
_SEATS, _ROOMS, _CUDA_ARCHITECTURE = ("chair", "armchair", "sofa"), 12, 80
_ENABLE = (
    "import bpy, time; t = time.perf_counter(); import smart_sockets as s; s.register(); print(time.perf_counter() - t)"
)


def compare(models: list[Path], device: str) -> dict[str, Any]:
    """The ratio is the lowest of the models'."""
    finish(warm_up(device))
    found = {}
    for model in models:
        print(f"Comparing on {model.name}", flush=True)
        item = read_scene(model).solids[0]
        assert item.mesh is not None
        measured = versus.compare(item.vertices_world(), item.mesh.faces, Settings(device=device))
        found[model.name] = {"triangles": len(item.mesh.faces), **measured}
    ratio = min(one["poses_a_second"] / one["peer_poses_a_second"] for one in found.values())
    return {"search_vs_mink_mujoco": ratio, "models": found}


def costs(furniture: Path, model: Path, device: str) -> dict[str, Any]:
    doctor = "-m", "smart_sockets", "doctor", "--device", device
    with tempfile.TemporaryDirectory() as name:
        scratch, cache = Path(name), {"WARP_CACHE_PATH": str(Path(name, "kernels"))}
        starts = {"cold_start_seconds": _seconds(*doctor, **cache), "warm_start_seconds": _seconds(*doctor, **cache)}
        rooms = export("one worker", stage_rooms(furniture, scratch / "rooms", _ROOMS), scratch, "--device", device)
    growth = {}
    for kind in KINDS:
        once, ten = (_growth(model, device, kind, factor) for factor in (1, 10))
        growth[kind] = {"once": once, "ten_times": ten, **{f"{key}_factor": ten[key] / once[key] for key in once}}
    return starts | {
        "help_seconds": min(_seconds("-m", "smart_sockets", "--help") for _ in range(3)),
        "enable_seconds": min(float(_output("-c", _ENABLE)) for _ in range(3)),
        "drag_milliseconds": json.loads(_output(HERE / "drag.py")),
        "rooms_a_minute": rooms.rooms_a_minute,
        "peak_megabytes": rooms.megabytes,
        "growth": growth,
    }


def compile_for_cuda() -> dict[str, Any]:
    """With no GPU, this shows no more than that NVRTC accepts every kernel."""
    root = HERE.parent
    sources = sorted(path for path in (root / "core").rglob("*.py") if "@wp.kernel" in path.read_text(encoding="utf-8"))
    names = [".".join(("smart_sockets", *path.relative_to(root).with_suffix("").parts)) for path in sources]
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            wp.compile_aot_module(import_module(name), arch=_CUDA_ARCHITECTURE, module_dir=folder, use_ptx=True)
        count = len(list(Path(folder).rglob("*.ptx")))
    print(f"There is no GPU. {count} of {len(names)} kernel modules compile for CUDA; none was run.")
    return {"run": False, "modules": len(names), "modules_compiled": count}


def _growth(model: Path, device: str, kind: str, factor: int) -> dict[str, float]:
    """The quicker of two runs."""
    runs = [json.loads(_output(HERE / "growth.py", model, device, kind, factor)) for _ in range(2)]
    return dict(min(runs, key=lambda run: run["seconds"]))


def _output(*arguments: object, **environment: str) -> str:
    """The last line."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip().splitlines()[-1]


def _seconds(*arguments: object, **environment: str) -> float:
    started = time.perf_counter()
    _output(*arguments, **environment)
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("furniture", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", choices=("peers", "costs"))
    parser.add_argument("--out", type=Path, default=Path("build/bench.json"))
    options = parser.parse_args()
    by_kind = [
        sorted(options.furniture.glob(f"{kind}__*.glb"), key=lambda path: path.stat().st_size) for kind in _SEATS
    ]
    if not all(by_kind):
        parser.error(f"{options.furniture} must hold models named {', '.join(f'{kind}__*.glb' for kind in _SEATS)}")
    models = [found[len(found) // 2] for found in by_kind]
    start_quietly()
    results: dict[str, Any] = {"device": options.device, "machine": f"{platform.platform()}, {os.cpu_count()} cores"}
    if options.device not in device_names():
        write_json(options.out, results | compile_for_cuda())
        return 0
    if options.only != "costs":
        results |= compare(models, options.device)
    if options.only != "peers":
        results |= costs(options.furniture, models[0], options.device)
    write_json(options.out, results)
    for name, target in TARGETS.items():
        if name in results:
            print(f"{name}: {results[name]:.1f} (target {target})")
    return int(any(results.get(name, target) < target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
