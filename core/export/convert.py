"""Handing an exported clip on: the one way to USD and ProtoMotions, for `convert` and for an export."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path

from ..base.drafts import draft_folder
from ..base.errors import FileError, UnknownNameError
from ..base.files import blaming
from ..settings import OTHER_TOOLS
from ..simulation.scenarios import MAIN_FILE
from .clip import ClipFolder
from .usd.writing import write_usd


def convert_clip(
    path: Path,
    tool: str,
    out: Path | None = None,
    humanoid: Path | None = None,
    warn: Callable[[str], object] = warnings.warn,
) -> Path:
    """Write a new file or folder, by default in the clip's. For USD, `path` may be any of the clip's MJCF files."""
    if tool not in OTHER_TOOLS:
        raise UnknownNameError("tool", tool, OTHER_TOOLS)
    clip = ClipFolder.open(path)
    mjcf = path if path != clip.path and path.suffix == ".xml" else clip.path / MAIN_FILE
    out = out or (mjcf.with_suffix(".usd") if tool == "usd" else clip.path / tool)
    if os.path.lexists(out):
        raise FileError(out, "already exists; remove it, or name a new place with --out")
    if tool == "usd":
        write_usd(mjcf, out)
        return out
    from .protomotions.writing import (  # it loads MuJoCo, which an export otherwise does without
        HandOff,
        write_protomotions,
    )

    hand_off = HandOff(clip, humanoid)
    with draft_folder(out) as draft, blaming(clip.path):
        write_protomotions(hand_off, draft / "new")
        (draft / "new").rename(out)
    for warning in hand_off.warnings:
        warn(warning)
    return out
