"""The options of `variants`, apart from its work so that `--help` loads nothing heavy."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_variants_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="KIMODO_FOLDER", help="holds constraints.json and meta.json")
    add("--scene", required=True, type=Path, help="any file that export reads")
    add("--object", required=True, metavar="NAME", help="the seat")
    add("--out", required=True, type=Path, metavar="DIR", help="each variant gets a folder in here")
    add(
        "--origin",
        type=_origin,
        metavar="X,Y,DEGREES",
        help="where the clip starts in the scene, and its heading from +X towards +Y "
        "(default: what its primitive_constraints.json says, else its last pose is put on the seat)",
    )
    add("--slot", metavar="NAME", help="such as slot1 (default: the accepted one nearest to the last pose)")
    add("--sockets", type=Path, metavar="FILE", help="JSON sockets, which win over found ones")
    add("--body-model", metavar="PATH", help="for a clip of SMPL-X: your model's .npz, or your Kimodo folder")
    add("--up", choices=["x", "y", "z"], type=str.lower, help="the scene's up axis, as for export")
    add("--scale", type=_scale, default=1.0, metavar="FACTOR", help="metres per unit of the scene (default: 1)")
    parser.epilog = "exit status: 0 done, 1 an input could not be processed, 2 wrong usage, 3 nothing accepted"


def _origin(text: str) -> tuple[float, float, float]:
    if len(numbers := _numbers(text)) != 3:
        raise ArgumentTypeError(f"expected three numbers, as in 1.5,-2,90, not {text!r}")
    return numbers[0], numbers[1], math.radians(numbers[2])


def _scale(text: str) -> float:
    if len(numbers := _numbers(text)) != 1 or numbers[0] <= 0:
        raise ArgumentTypeError(f"expected a number above zero, not {text!r}")
    return numbers[0]


def _numbers(text: str) -> list[float]:
    """Empty unless all are finite."""
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
