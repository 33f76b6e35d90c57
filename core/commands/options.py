"""Each command's options, apart from its work so that `--help` loads nothing heavy."""

import re
from argparse import ArgumentParser, Namespace, RawTextHelpFormatter
from collections.abc import Callable, Mapping
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

from ..interactions.catalogue import (
    default_interaction,
    fetching_interaction,
    rising_interaction,
    slot_interactions,
    style_names,
)
from ..interactions.phase import MIRRORED
from ..settings import (
    BAKED_FORMATS,
    CHAIR_RULES,
    DOOR_RULES,
    ENGINES,
    KEYFRAME_STYLES,
    MOTION_UP_AXES,
    OTHER_TOOLS,
    QUATERNION_ORDERS,
    SKELETON_NAMES,
    TRAINING_BATCHES,
)
from . import option_types as types
from .host import Host

_CLIP = "a clip's folder from export, or a plain Kimodo folder"
_STATUSES = """exit status:
  0  done
  1  an input could not be processed (the others still were)
  2  wrong usage
  3  processed, but some scene had nothing accepted, or a check failed"""
_HELP_WIDTH = 80
_USUAL_TIMEOUT = 600.0
_TIMEOUT_WITH_A_DOWNLOAD = 3600.0
_MOST_OBJECTS = 32


class Command(NamedTuple):
    """Its work is `run` in the module of its name. With no summary, `--help` does not list it."""

    add_options: Callable[[ArgumentParser, Host], None]
    summary: str = ""


def _export(parser: ArgumentParser, host: Host) -> None:
    parser.epilog = _STATUSES
    parser.formatter_class = RawTextHelpFormatter
    _allow_negative_values(parser)
    add = parser.add_argument
    scenes = "files, folders or patterns: glTF, OBJ, PLY, STL, SAGE, URDF, MJCF; with bpy, .blend, FBX, USD"
    if host.default_scene is None:
        add("scenes", nargs="+", metavar="SCENE", help=scenes)
    else:
        add("scenes", nargs="*", metavar="SCENE", help=f"{scenes} (default: the open file)")
    add("--out", required=True, type=Path, metavar="DIR", help="each scene gets a folder in here")
    _add_actions(parser)
    add(
        "--chairs",
        choices=CHAIR_RULES,
        help="a chair at a table is pulled out (default), is found ready pulled out, or stays fixed",
    )
    add("--doors", choices=DOOR_RULES, help="a door on the way from --start is opened (default), or stays fixed")
    add("--sockets", metavar="FILE", help="JSON sockets, which win over found ones")
    add("--scene-context", metavar="FILE", help="your seat hints (default: the scene's own scene_context.json)")
    add("--task-validation", metavar="FILE", help="your path (default: the scene's own task_validation.json)")
    add(
        "--settings",
        type=Path,
        metavar="FILE",
        help="a settings file, which wins over a scene's own; flags win over it",
    )
    add(
        "--start",
        type=types.point,
        metavar="X,Y",
        help="where walks begin (default: your path, a door, or a free spot)",
    )
    add("--skeleton", choices=SKELETON_NAMES, help="default: soma")
    add("--humanoid", metavar="FILE", help="your MJCF humanoid, for the skeleton's limits and body")
    add("--body-model", metavar="PATH", help="for smpl and smplx: your model's .npz, or your Kimodo folder")
    add("--betas", type=types.numbers, metavar="B1,B2", help="the body shape, for a --body-model that is an .npz")
    _add_character(parser, str)
    add("--bake", choices=BAKED_FORMATS, help="also write each clip's preview as animation.<ext> (needs bpy)")
    add("--library", metavar="DIR", help="your clips; the nearest seated or reaching frame starts each search")
    add("--keyframe", choices=KEYFRAME_STYLES, help="Kimodo's type for the key pose (default: fullbody)")
    add("--seed", type=types.seed, metavar="N", help="for the search and for Kimodo (default: 0)")
    _add_limits(parser, "penetration:shin=0.03")
    add("--device", metavar="D", help="cpu (default), cuda or cuda:N")
    add(
        "--up", choices=["x", "y", "z"], type=str.lower, help="the files' up axis (default: y for glTF and OBJ, else z)"
    )
    add("--scale", type=types.positive, default=1.0, metavar="FACTOR", help="metres per unit of the files (default: 1)")
    add("--simulate", action="store_true", help="reject a pose unless it holds in MuJoCo")
    add("--convex", action="store_true", help="furniture as convex parts, for other engines (needs CoACD)")
    add("--usd", action="store_true", help="also write each clip as USD (needs usd-core)")
    add("--protomotions", action="store_true", help="also write each clip for ProtoMotions")
    add = _add_batches(parser, "one scene")
    add("--force", action="store_true", help="also export scenes whose input and settings are unchanged")
    add("--cache", metavar="DIR", help="where work on furniture is kept (default: beside the kernels)")
    add("--no-cache", dest="cache", action="store_const", const="", help="keep none")


def _add_batches(parser: ArgumentParser, job: str, has_gpus: bool = False) -> Callable[..., Any]:
    """It returns what adds more to their group."""
    add = parser.add_argument_group("batches").add_argument
    if has_gpus:
        add("--gpus", type=types.gpus, metavar="0,1", help="default: all that are visible")
        add("--jobs", type=types.workers, metavar="N", help="copies of the model (default: one for each GPU)")
    else:
        add(
            "--jobs",
            type=types.count,
            default=1,
            metavar="N",
            help="worker processes (default: 1; 0 works in this process)",
        )
    add("--scheduler", metavar="ADDRESS", help="run on a dask.distributed cluster that shares these files")
    add(
        "--timeout",
        type=types.positive,
        default=_TIMEOUT_WITH_A_DOWNLOAD if has_gpus else _USUAL_TIMEOUT,
        metavar="SECONDS",
        help=f"the most for {job} (default: %(default)g)",
    )
    add("--quiet", action="store_true", help="print only errors, warnings and the totals")
    return add


def _generate(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_argument
    add("out", type=Path, metavar="OUT", help="the --out of an export")
    add(
        "--kimodo",
        default="",
        metavar="PATH",
        help="your kimodo_gen, or its environment's folder (default: on the PATH)",
    )
    add("--model", metavar="NAME", help="default: the one that suits each clip's skeleton, such as Kimodo-SOMA-RP")
    add("--body-model", metavar="PATH", help="Kimodo's SMPL-X joints.p, if it cannot be found from --kimodo")
    _add_batches(parser, "one clip, with the loading of the model", has_gpus=True)


def _add_actions(parser: ArgumentParser) -> None:
    """The names come from the catalogue, so a new interaction needs no line here."""
    usual = default_interaction().name
    with_loads = [one for one in slot_interactions().values() if one.needs.has_load]
    moving = " and ".join(one.name for one in with_loads)
    putting = "".join(f"{one.name}:Table," for one in with_loads if one.sets_down)
    example = f"{fetching_interaction().name}:Box,{putting}{usual}:Sofa:slot2,{rising_interaction().name}"
    add = parser.add_argument
    names = fill(", ".join(slot_interactions()), _HELP_WIDTH)
    action = f"{names}\n(default: what the scene's sockets ask for, else {usual})"
    add("--action", choices=list(slot_interactions()), metavar="NAME", help=action)
    add("--interactions", metavar="DIR", help="a folder of your own interactions, for --action and --steps")
    add("--object", metavar="NAME", help=f"use only this object; for {moving}, what is moved")
    add("--target", metavar="NAME", help=f"for {moving}: where to")
    add("--steps", metavar="STEPS", help=f"one clip of several actions, as in {example}")
    add("--people", type=types.people, metavar="N", help="fill the scene: one shot of up to N people, a slot each")
    add("--shot", metavar="FILE", help="JSON actors, each with a body, a start and steps (default: a .blend's own)")
    styles = fill(", ".join(style_names()), _HELP_WIDTH)
    add("--style", type=types.style, metavar="NAME", help=f"NAME or NAME{MIRRORED}, of:\n{styles}")
    add("--variations", type=types.variations, metavar="N", help="clearly different clips for each slot (default: 1)")


def _add_character(parser: ArgumentParser, path: type) -> None:
    add = parser.add_argument
    add("--character", type=path, metavar="FILE", help="your rigged character: glTF, VRM; with bpy, FBX, .blend")
    add(
        "--bone",
        type=types.bone,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="set one of its bones, such as left_hand=wrist.L",
    )


def _bake(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_argument
    add("motion", type=Path, metavar="MOTION", help="Kimodo's motion or a preview, or a capture on any skeleton")
    add("--clip", required=True, type=Path, help=_CLIP)
    _add_character(parser, Path)
    add("--out", required=True, type=Path, metavar="FILE", help="a new .glb, .fbx or .blend file")
    add("--force", action="store_true", help="replace the file")
    _add_reading(parser)


def _simulate(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_argument
    add("clip", type=Path, metavar="CLIP", help="a clip's folder, from export")
    add("--engine", choices=ENGINES, default="mujoco", help="default: mujoco; newton needs its extra")
    add("--seconds", type=types.positive, metavar="S", help="how long to hold (default: 2)")
    _add_limits(parser, "drift=0.02")
    add("--json", action="store_true", help="print one JSON object")


def _convert(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_argument
    add(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="a clip's; for usd, also any of its MJCF files; for protomotions, also the --out of one export or several",
    )
    add("--to", required=True, choices=OTHER_TOOLS, help="usd needs the usd extra")
    add("--out", type=Path, metavar="PATH", help="a new .usd or .usda file, or a folder (default: inside FOLDER)")
    add("--humanoid", type=Path, metavar="FILE", help="for SMPL and SMPL-X: ProtoMotions' own MJCF file of that body")
    add = _add_batches(parser, "one clip")
    add("--skeleton", choices=SKELETON_NAMES, help="take only its clips (default: the one that most clips have)")
    add(
        "--objects",
        type=types.workers,
        default=_MOST_OBJECTS,
        metavar="N",
        help="the most in a scene, the nearest first (default: %(default)s)",
    )


def _preview(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--library", type=Path, metavar="DIR", help="walk by motion matching over this folder of clips")
    add("--model", type=Path, metavar="DIR", help="walk by the networks that train wrote (needs the onnx extra)")
    add = parser.add_argument
    add("clip", type=Path, metavar="CLIP", help="a clip's folder, from export")
    add("--out", required=True, type=Path, metavar="FILE.npz")
    add("--force", action="store_true", help="replace the file")


def _train(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_argument
    add("library", type=Path, metavar="LIBRARY", help="a folder of clips, searched at any depth")
    add("--out", required=True, type=Path, metavar="DIR", help="a new folder for the model")
    add("--skeleton", choices=SKELETON_NAMES, default="soma", help="default: soma")
    add("--seed", type=types.seed, default=0, metavar="N", help="default: 0")
    add(
        "--batches", type=types.batches, default=TRAINING_BATCHES, metavar="N", help="its length (default: %(default)s)"
    )
    add("--force", action="store_true", help="replace an earlier model")


def _check(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_argument
    add(
        "motions",
        nargs="+",
        type=Path,
        metavar="MOTION",
        help="NPZ, BVH, AMC, glTF or G1 CSV files, folders of them, or the --out of an export",
    )
    add("--clip", type=Path, help=f"{_CLIP}, or a folder of variants (default: the one that each motion lies in)")
    add("--plot", type=Path, metavar="FILE.png", help="draw every measure on every frame")
    _add_judging(parser, "replace the plot; for a whole output, judge unchanged clips too")
    add = _add_batches(parser, "one clip")
    add("--repair", action="store_true", help="mend a copy of each clip that fails, and keep it if it passes")
    add("--requeue", action="store_true", help="give each clip that fails a new seed, for the next generate")


def _repair(parser: ArgumentParser, host: Host) -> None:
    add = parser.add_argument
    add("motion", type=Path, metavar="MOTION", help="an NPZ, BVH, AMC, glTF or G1 CSV file")
    add("--clip", required=True, type=Path, help=_CLIP)
    add("--out", required=True, type=Path, metavar="FILE.npz")
    _add_judging(parser, "replace the file")


def _variants(parser: ArgumentParser, host: Host) -> None:
    _allow_negative_values(parser)
    add = parser.add_argument
    add("folder", type=Path, metavar="KIMODO_FOLDER", help="holds constraints.json and meta.json")
    add("--scene", required=True, type=Path, help="any file that export reads")
    add("--object", required=True, metavar="NAME", help="the seat")
    add("--out", required=True, type=Path, metavar="DIR", help="each variant gets a folder in here")
    add(
        "--origin",
        type=types.origin,
        metavar="X,Y,DEGREES",
        help="where the clip starts in the scene, and its heading from +X towards +Y "
        "(default: what its primitive_constraints.json says, else its last pose is put on the seat)",
    )
    add("--slot", metavar="NAME", help="such as slot1 (default: the accepted one nearest to the last pose)")
    add("--sockets", type=Path, metavar="FILE", help="JSON sockets, which win over found ones")
    add("--body-model", metavar="PATH", help="for a clip of SMPL-X: your model's .npz, or your Kimodo folder")
    add("--up", choices=["x", "y", "z"], type=str.lower, help="the scene's up axis, as for export")
    add("--scale", type=types.positive, default=1.0, metavar="FACTOR", help="metres per unit of the scene (default: 1)")
    parser.epilog = "exit status: 0 done, 1 an input could not be processed, 2 wrong usage, 3 nothing accepted"


def _settings(parser: ArgumentParser, host: Host) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")


def _worker(parser: ArgumentParser, host: Host) -> None:
    """It has none."""


def _extra(parser: ArgumentParser, host: Host) -> None:
    for name, kind in (("release", str), ("function", str), ("asked", Path), ("answered", Path)):
        parser.add_argument(name, type=kind)


def _doctor(parser: ArgumentParser, host: Host) -> None:
    parser.add_argument("--device", default="cpu", metavar="D", help="cpu (default), cuda or cuda:N")


def _add_judging(parser: ArgumentParser, forcing: str) -> None:
    add = parser.add_argument
    _add_limits(parser, "root=0.1")
    add("--json", action="store_true", help="print one JSON object")
    add("--force", action="store_true", help=forcing)
    _add_reading(parser)


def _add_limits(parser: ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--limit", type=types.limit, action="append", default=[], metavar="CHECK=VALUE", help=f"such as {example}"
    )


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("where a file does not say").add_argument
    add("--quaternion", choices=QUATERNION_ORDERS, type=str.lower, help="of a CSV (default: whichever stands upright)")
    add("--up", choices=MOTION_UP_AXES, type=str.lower, help="the up axis (default: whichever stands upright)")
    add("--fps", type=types.positive, metavar="RATE", help="frames a second; it wins over the file's own")
    add("--animation", metavar="NAME", help="which of a glTF file's animations to take, if it has several")


def reading_flags(options: Namespace) -> dict[str, Any]:
    """Those of `_add_reading`, by the names that the API has for them."""
    return {"quaternion": options.quaternion, "up_axis": options.up, "fps": options.fps, "animation": options.animation}


def _allow_negative_values(parser: ArgumentParser) -> None:
    """So that `--start -1,2` is a value, not a flag."""
    parser._negative_number_matcher = re.compile(r"-\.?\d")


COMMANDS: Mapping[str, Command] = {
    "export": Command(_export, "find sockets, solve and check poses, and write Kimodo and MJCF files"),
    "generate": Command(_generate, "run your Kimodo over every clip of an export that lacks a fresh motion"),
    "simulate": Command(_simulate, "hold a clip's key poses under gravity, and report drift, slip and contact forces"),
    "convert": Command(_convert, "write a clip as USD or for ProtoMotions, or all that passed as a training folder"),
    "preview": Command(_preview, "write a stand-in motion for a clip, with no GPU, in Kimodo's NPZ layout"),
    "train": Command(_train, "learn a folder of clips as small networks, for preview --model (needs the train extra)"),
    "check": Command(_check, "judge and rank motions against their clip, or every motion of an export"),
    "repair": Command(_repair, "mend a motion that nearly meets its clip, and report before and after"),
    "bake": Command(_bake, "write a motion on your character or on our mannequin, as GLB, FBX or .blend (needs bpy)"),
    "variants": Command(_variants, "write variants A to D of an existing Kimodo folder, with a solved seated pose"),
    "settings": Command(_settings, "write a settings file with every default, to edit and pass to export"),
    "worker": Command(_worker),
    "extra": Command(_extra),
    "doctor": Command(_doctor, "check the installation, and compile the kernels"),
}
