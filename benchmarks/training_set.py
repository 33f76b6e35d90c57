"""Clips a minute and peak memory from rooms to a training folder, and what a kill in each stage costs.

    python benchmarks/training_set.py FURNITURE [--small 10] [--large 100] [--jobs 2] [--keep DIR]

FURNITURE is a folder of models: see staged_rooms.py. Kimodo is the stand-in of preview_kimodo.py, so the rate of
`generate` says nothing of Kimodo's network. The small set is then made again, with every process of each stage killed
halfway through it.
"""

import argparse
import hashlib
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from measuring import Measured, compile_kernels, measured
from preview_kimodo import calls_to, write_install
from staged_rooms import stage_rooms

_VARIATIONS = 5
# The last file that each stage writes for a scene or a clip. Once it is there, that work must not be done again.
_FINISHED = {
    "export": "*/report.json",
    "generate": "*/*/motion.npz",
    "check": "*/*/verdict.json",
    "convert": "protomotions/tasks/*.json",
}
_WITH_DATES_OR_PLACES = ("generation.json", "verdict.json", "summary.jsonl", "report.html")


def commands(rooms: list[Path], base: Path, jobs: int) -> dict[str, list[str]]:
    out = str(base / "out")
    stages = {
        "export": [*map(str, rooms), "--out", out, "--variations", str(_VARIATIONS), "--cache", str(base / "cache")],
        "generate": [out, "--kimodo", str(write_install(base / "kimodo"))],
        "check": [out, "--repair"],
        "convert": [out, "--to", "protomotions"],
    }
    ours = [sys.executable, "-m", "smart_sockets"]
    return {name: [*ours, name, *arguments, "--jobs", str(jobs), "--quiet"] for name, arguments in stages.items()}


def rows_in(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "clips.jsonl").read_text().splitlines()]


def run_through(rooms: list[Path], base: Path, jobs: int) -> dict[str, Measured]:
    runs = {}
    for name, command in commands(rooms, base, jobs).items():
        runs[name] = run = measured(command)
        count = len(rows_in(base / "out" / "protomotions" if name == "convert" else base / "out"))
        rate = 60 * count / run.seconds
        print(
            f"{len(rooms):>4} rooms, {name:9}{count:>6,} clips,{rate:5.0f} a minute,{run.megabytes:6,.0f} MB",
            flush=True,
        )
    rows = rows_in(base / "out")
    wordings = Counter(tuple(row["prompts"]) for row in rows)
    print(f"    in all: {60 * len(rows) / sum(run.seconds for run in runs.values()):.0f} clips a minute")
    print(
        f"    {dict(Counter(row['status'] for row in rows))}, of which {sum(row['repaired'] for row in rows)} repaired"
    )
    print(f"    failed checks: {dict(Counter(code for row in rows for code in row['reasons']))}")
    print(f"    {dict(Counter(row['split'] for row in rows))}; loads of the model: {_loads(base)}")
    print(f"    clips that share their prompts with another: {sum(count for count in wordings.values() if count > 1)}")
    print(f"    shortest prompt: {min(min(row['durations']) for row in rows):.2f} s", flush=True)
    return runs


def run_with_kills(rooms: list[Path], base: Path, jobs: int, whole: dict[str, Measured]) -> None:
    for name, command in commands(rooms, base, jobs).items():
        measured(command, kill_after=whole[name].seconds / 2)
        rows = len(rows_in(base / "out"))  # which fails on a torn row
        before = {path: path.stat().st_mtime_ns for path in (base / "out").glob(_FINISHED[name])}
        measured(command)
        repeated = sum(not path.exists() or path.stat().st_mtime_ns != date for path, date in before.items())
        print(f"{name:9} killed with {len(before):>4} finished and {rows:>4} rows; done again: {repeated}", flush=True)


def digests_in(out: Path) -> dict[Path, bytes]:
    files = (path for path in out.rglob("*") if path.is_file() and path.name not in _WITH_DATES_OR_PLACES)
    return {path.relative_to(out): hashlib.sha256(path.read_bytes()).digest() for path in files}


def _loads(base: Path) -> int:
    return len(calls_to(base / "kimodo" / "kimodo_gen", "load"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("furniture", type=Path)
    parser.add_argument("--small", type=int, default=10)
    parser.add_argument("--large", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a new folder for all the files, which take some 4 MB a clip")
    options = parser.parse_args()
    compile_kernels()
    with tempfile.TemporaryDirectory() as name:
        scratch = options.keep or Path(name)
        rooms = stage_rooms(options.furniture, scratch / "rooms", options.large)
        few = run_through(rooms[: options.small], scratch / "small", options.jobs)
        run_with_kills(rooms[: options.small], scratch / "killed", options.jobs, few)
        whole, killed = (digests_in(scratch / folder / "out") for folder in ("small", "killed"))
        differing = sorted({path for path, _ in whole.items() ^ killed.items()})
        print(f"files that differ after the kills: {len(differing)} of {len(whole):,}", *differing[:5], flush=True)
        many = run_through(rooms, scratch / "large", options.jobs)
    for stage, run in many.items():
        print(f"{stage:9} memory, {options.large} rooms / {options.small}: {run.megabytes / few[stage].megabytes:.2f}")


if __name__ == "__main__":
    main()
