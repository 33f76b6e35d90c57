"""The options of `check` and `repair`, apart from their work so that `--help` loads nothing heavy."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

_CLIP = "a clip's folder from export, or a plain Kimodo folder"


def add_check_arguments(parser: ArgumentParser, limit: Callable[[str], Any]) -> None:
    add = parser.add_argument
    add("motions", nargs="+", type=Path, metavar="MOTION", help="NPZ, BVH or G1 CSV files, or folders of them")
    add("--clip", type=Path, help=f"{_CLIP}, or a folder of variants (default: the one that each motion lies in)")
    add("--plot", type=Path, metavar="FILE.png", help="draw every measure on every frame")
    _add_shared(parser, limit, "replace the plot")


def add_repair_arguments(parser: ArgumentParser, limit: Callable[[str], Any]) -> None:
    add = parser.add_argument
    add("motion", type=Path, metavar="MOTION", help="an NPZ, BVH or G1 CSV file")
    add("--clip", required=True, type=Path, help=_CLIP)
    add("--out", required=True, type=Path, metavar="FILE.npz")
    _add_shared(parser, limit, "replace the file")


def _add_shared(parser: ArgumentParser, limit: Callable[[str], Any], forcing: str) -> None:
    add = parser.add_argument
    add("--limit", type=limit, action="append", default=[], metavar="CHECK=VALUE", help="such as root=0.1")
    add("--json", action="store_true", help="print one JSON object")
    add("--force", action="store_true", help=forcing)
