"""The options of `variants`, apart from its work so that `--help` loads nothing heavy."""

from argparse import ArgumentParser
from pathlib import Path


def add_variants_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="KIMODO_FOLDER", help="holds constraints.json and meta.json")
    parser.add_argument("--scene", required=True, type=Path)
    parser.add_argument("--object", required=True, metavar="NAME", help="the seat")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
