"""The command line, shared by `smart-sockets` and `blender --command smart_sockets`."""

import argparse
import math
import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from .commands.check_options import add_check_arguments, add_repair_arguments
from .commands.host import Host, Status
from .commands.variants_options import add_variants_arguments
from .errors import SmartSocketsError
from .settings import ENGINES, KEYFRAME_STYLES, OTHER_TOOLS, SKELETON_NAMES, TRAINING_BATCHES
from .version import VERSION

_STATUSES = """exit status:
  0  done
  1  an input could not be processed (the others still were)
  2  wrong usage
  3  processed, but some scene had nothing accepted, or a check failed"""


def main(arguments: Sequence[str] | None = None, host: Host | None = None) -> int:
    host = host or Host()
    try:
        options = _parser(host).parse_args(arguments)
    except SystemExit as end:  # Blender wants the status returned
        return int(end.code or 0)
    try:
        return int(import_module(f".commands.{options.command}", __package__).run(options, host))
    except SmartSocketsError as error:
        print(f"error: {error}", file=sys.stderr)
        return Status.BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted. What was finished is complete, and the rest untouched.", file=sys.stderr)
        return Status.INTERRUPTED


def _parser(host: Host) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(host.program, description="Seat a person on furniture, for Kimodo and MuJoCo.")
    parser.add_argument("--version", action="version", version=f"Smart Sockets {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    summary = "find sockets, solve and check poses, and write Kimodo and MJCF files"
    export = commands.add_parser(
        "export", help=summary, description=summary, epilog=_STATUSES, formatter_class=argparse.RawTextHelpFormatter
    )
    export._negative_number_matcher = re.compile(r"-\.?\d")  # so that `--start -1,2` is a value, not a flag
    add = export.add_argument
    scenes = "files, folders or patterns: glTF, OBJ, PLY, STL, SAGE; with bpy, .blend, FBX, USD"
    if host.default_scene is None:
        add("scenes", nargs="+", metavar="SCENE", help=scenes)
    else:
        add("scenes", nargs="*", metavar="SCENE", help=f"{scenes} (default: the open file)")
    add("--out", required=True, type=Path, metavar="DIR", help="each scene gets a folder in here")
    add(
        "--action",
        choices=["sit", "pickup", "place", "carry"],
        help="default: what the scene's sockets ask for, else sit",
    )
    add("--object", metavar="NAME", help="use only this object; for place and carry, what is moved")
    add("--target", metavar="NAME", help="for place and carry: where to")
    add("--steps", metavar="STEPS", help="one clip of several actions, as in pickup:Box,place:Table,sit:Sofa,stand")
    add("--sockets", metavar="FILE", help="JSON sockets, which win over found ones")
    add("--scene-context", metavar="FILE", help="your seat hints (default: the scene's own scene_context.json)")
    add("--task-validation", metavar="FILE", help="your path (default: the scene's own task_validation.json)")
    add(
        "--settings",
        type=Path,
        metavar="FILE",
        help="a settings file, which wins over a scene's own; flags win over it",
    )
    add("--start", type=_point, metavar="X,Y", help="where walks begin (default: your path, a door, or a free spot)")
    add("--skeleton", choices=SKELETON_NAMES, help="default: soma")
    add("--humanoid", metavar="FILE", help="your MJCF humanoid, for the skeleton's limits and body")
    add("--body-model", metavar="PATH", help="for smpl and smplx: your model's .npz, or your Kimodo folder")
    add("--betas", type=_numbers, metavar="B1,B2", help="the body shape, for a --body-model that is an .npz")
    add("--library", metavar="DIR", help="your clips; the nearest seated or reaching frame starts each search")
    add("--keyframe", choices=KEYFRAME_STYLES, help="Kimodo's type for the key pose (default: fullbody)")
    add("--seed", type=_seed, metavar="N", help="for the search and for Kimodo (default: 0)")
    add(
        "--limit", type=_limit, action="append", default=[], metavar="CHECK=VALUE", help="such as penetration:shin=0.03"
    )
    add("--device", metavar="D", help="cpu (default), cuda or cuda:N")
    add(
        "--up", choices=["x", "y", "z"], type=str.lower, help="the files' up axis (default: y for glTF and OBJ, else z)"
    )
    add("--scale", type=_positive, default=1.0, metavar="FACTOR", help="metres per unit of the files (default: 1)")
    add("--simulate", action="store_true", help="reject a pose unless it holds in MuJoCo")
    add("--convex", action="store_true", help="furniture as convex parts, for other engines (needs CoACD)")
    add("--usd", action="store_true", help="also write each clip as USD (needs usd-core)")
    add("--protomotions", action="store_true", help="also write each clip for ProtoMotions (needs torch)")
    add = export.add_argument_group("batches").add_argument
    add("--jobs", type=_count, default=1, metavar="N", help="worker processes (default: 1; 0 works in this process)")
    add("--scheduler", metavar="ADDRESS", help="run on a dask.distributed cluster that shares these files")
    add("--timeout", type=_positive, default=600.0, metavar="SECONDS", help="the most for one scene (default: 600)")
    add("--force", action="store_true", help="also export scenes whose input and settings are unchanged")
    add("--cache", metavar="DIR", help="where work on furniture is kept (default: beside the kernels)")
    add("--no-cache", dest="cache", action="store_const", const="", help="keep none")
    add("--quiet", action="store_true", help="print only errors, warnings and the totals")

    summary = "hold a clip's key poses under gravity, and report drift, slip and contact forces"
    add = commands.add_parser("simulate", help=summary, description=summary).add_argument
    add("clip", type=Path, metavar="CLIP", help="a clip's folder, from export")
    add("--engine", choices=ENGINES, default="mujoco", help="default: mujoco; newton needs its extra")
    add("--seconds", type=_positive, metavar="S", help="how long to hold (default: 2)")
    add("--limit", type=_limit, action="append", default=[], metavar="CHECK=VALUE", help="such as drift=0.02")
    add("--json", action="store_true", help="print one JSON object")

    summary = "write an exported clip as USD, or as a humanoid, scene and task for ProtoMotions"
    add = commands.add_parser("convert", help=summary, description=summary).add_argument
    add("clip", type=Path, metavar="CLIP", help="a clip's folder, from export; for usd, also any of its MJCF files")
    add("--to", required=True, choices=OTHER_TOOLS, help="usd needs the usd extra, and protomotions the torch extra")
    add("--out", type=Path, metavar="PATH", help="a new .usd or .usda file, or a new folder (default: in the clip)")

    summary = "write a stand-in motion for a clip, with no GPU, in Kimodo's NPZ layout"
    preview = commands.add_parser("preview", help=summary, description=summary)
    add = preview.add_mutually_exclusive_group().add_argument
    add("--library", type=Path, metavar="DIR", help="walk by motion matching over this folder of clips")
    add("--model", type=Path, metavar="DIR", help="walk by the networks that train wrote (needs the onnx extra)")
    add = preview.add_argument
    add("clip", type=Path, metavar="CLIP", help="a clip's folder, from export")
    add("--out", required=True, type=Path, metavar="FILE.npz")
    add("--force", action="store_true", help="replace the file")

    summary = "learn a folder of clips as small networks, for preview --model (needs the train extra)"
    add = commands.add_parser("train", help=summary, description=summary).add_argument
    add("library", type=Path, metavar="LIBRARY", help="a folder of clips, searched at any depth")
    add("--out", required=True, type=Path, metavar="DIR", help="a new folder for the model")
    add("--skeleton", choices=SKELETON_NAMES, default="soma", help="default: soma")
    add("--seed", type=_seed, default=0, metavar="N", help="default: 0")
    add("--batches", type=_batches, default=TRAINING_BATCHES, metavar="N", help="its length (default: %(default)s)")
    add("--force", action="store_true", help="replace an earlier model")

    summary = "judge motions against their clip, frame by frame, and rank them"
    add_check_arguments(commands.add_parser("check", help=summary, description=summary), _limit)
    summary = "mend a motion that nearly meets its clip, and report before and after"
    add_repair_arguments(commands.add_parser("repair", help=summary, description=summary), _limit)

    summary = "write variants A to D of an existing Kimodo folder, with a solved seated pose"
    variants = commands.add_parser("variants", help=summary, description=summary)
    variants._negative_number_matcher = export._negative_number_matcher
    add_variants_arguments(variants)

    summary = "write a settings file with every default, to edit and pass to export"
    commands.add_parser("settings", help=summary, description=summary).add_argument("file", type=Path, metavar="FILE")
    commands.add_parser("worker")  # with no help, so that it is not listed
    extra = commands.add_parser("extra")
    for name, kind in (("release", str), ("function", str), ("asked", Path), ("answered", Path)):
        extra.add_argument(name, type=kind)

    doctor = commands.add_parser("doctor", help="check the installation, and compile the kernels")
    doctor.add_argument("--device", default="cpu", metavar="D", help="cpu (default), cuda or cuda:N")
    return parser


def _checked(convert: Callable[[str], Any], valid: Callable[[Any], bool], expected: str) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if valid(value := convert(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}")

    return parse


_point = _checked(
    lambda text: tuple(map(float, text.split(","))),
    lambda point: len(point) == 2 and all(map(math.isfinite, point)),
    "two numbers, as in 1.5,-2",
)
_numbers = _checked(
    lambda text: tuple(map(float, text.split(","))),
    lambda numbers: all(map(math.isfinite, numbers)),
    "numbers with commas",
)
_positive = _checked(float, lambda number: 0 < number < math.inf, "a number above zero")
_count = _checked(int, lambda number: 0 <= number <= 1024, "a whole number from 0 to 1024")
_batches = _checked(int, lambda number: 0 < number <= 10**7, "a whole number from 1 to 10000000")
_seed = _checked(int, lambda number: 0 <= number < 2**31, "a whole number from 0 to 2147483647")
_limit = _checked(
    lambda text: (text.partition("=")[0], float(text.partition("=")[2])),
    lambda limit: 0 <= limit[1] < math.inf,
    "a check and a number of metres or radians, as in penetration:shin=0.03",
)
