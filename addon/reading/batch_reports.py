"""Finding the open scene's report in the output of a batch."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from ...core.base.errors import FileError
from ...core.base.files import read_bytes, to_text
from ...core.base.input_limits import MAX_SCENE_FILE_BYTES

_REPORT = "report.json"
_SUMMARY = "summary.jsonl"
# From the surest match to the loosest. The batch may have run elsewhere, so either kind of slash divides its paths.
_LIKENESSES: tuple[Callable[[str], str], ...] = (
    os.path.abspath,
    lambda scene: "/".join(PureWindowsPath(scene).parts[-2:]),
    lambda scene: PureWindowsPath(scene).name,
    lambda scene: PureWindowsPath(scene).stem,
)


def report_for(chosen: Path, sources: Sequence[str]) -> Path:
    """`chosen` is a report, a summary, or the folder of either. `sources` are the files that the scene came from."""
    if chosen.is_dir():
        folder = chosen
        chosen = chosen / (_REPORT if (chosen / _REPORT).is_file() else _SUMMARY)
        if not chosen.is_file():
            raise FileError(folder, f"holds neither a {_REPORT} nor a {_SUMMARY}")
    if chosen.suffix != ".jsonl":
        return chosen
    rows = _rows(chosen)
    row = _row_for(rows, sources, chosen)
    report = chosen.parent / PureWindowsPath(str(row.get("folder"))).name / _REPORT
    if row.get("status") == "failed" or not report.is_file():
        why = row.get("error") or f"its status is {row.get('status')!r}"
        raise FileError(chosen, f"{row['scene']} has no report: {why}")
    return report


def _rows(summary: Path) -> list[dict[str, Any]]:
    """The last row of each scene. A run that is still going, or was killed, may have left half a line."""
    rows = {}
    for line in to_text(read_bytes(summary, MAX_SCENE_FILE_BYTES)).split("\n"):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(row, dict) and isinstance(row.get("scene"), str):
            rows[row["scene"]] = row
    if not rows:
        raise FileError(summary, "not the summary of a batch: no row names a scene")
    return list(rows.values())


def _row_for(rows: Sequence[dict[str, Any]], sources: Sequence[str], summary: Path) -> dict[str, Any]:
    advice = f"choose the {_REPORT} in its folder"
    for likeness in _LIKENESSES:
        for source in sources:
            matches = [row for row in rows if likeness(row["scene"]) == likeness(source)]
            if len(matches) > 1:
                raise FileError(summary, f"{len(matches)} of its scenes are named like {Path(source).name}; {advice}")
            if matches:
                return matches[0]
    if sources:
        raise FileError(summary, f"{Path(sources[0]).name} is not among its scenes; open one that is, or {advice}")
    if len(rows) > 1:
        raise FileError(summary, f"the open scene has no file to tell it by; {advice}")
    return rows[0]
