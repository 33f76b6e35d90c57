"""Rooms a minute and peak memory of `export`, by the number of rooms and of workers.

    python benchmarks/batch.py FURNITURE [--small 100] [--large 1000]

FURNITURE is a folder of models: see staged_rooms.py. Every run starts with an empty asset cache and compiled kernels.
Memory is the peak of the summed resident sizes of the command and its workers, sampled five times a second.
"""

import argparse
import hashlib
import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from distributed import LocalCluster
from measuring import compile_kernels, measured
from staged_rooms import stage_rooms


@dataclass(frozen=True)
class Run:
    rooms_a_minute: float
    megabytes: float
    constraints: dict[str, bytes]


def export(title: str, rooms: list[Path], scratch: Path, *flags: str) -> Run:
    out = scratch / "out"
    cache = scratch / "cache"
    command = [sys.executable, "-m", "smart_sockets", "export", *map(str, rooms), "--out", str(out), "--quiet"]
    seconds, megabytes = measured([*command, "--cache", str(cache), *flags])
    rate = 60 * len(rooms) / seconds
    rows = [json.loads(line) for line in (out / "summary.jsonl").read_text().splitlines()]
    files = out.glob("*/*/constraints.json")
    run = Run(rate, megabytes, {str(file): hashlib.sha256(file.read_bytes()).digest() for file in files})
    failed = sum(row["status"] == "failed" for row in rows)
    print(
        f"{title:26}{len(rows):>6,} rooms, {failed} failed, {len(run.constraints):>6,} clips: "
        f"{run.rooms_a_minute:5.1f} rooms a minute, {run.megabytes:,.0f} MB",
        flush=True,
    )
    for folder in (out, cache):
        shutil.rmtree(folder, ignore_errors=True)
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("furniture", type=Path)
    parser.add_argument("--small", type=int, default=100)
    parser.add_argument("--large", type=int, default=1000)
    options = parser.parse_args()
    compile_kernels()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        rooms = stage_rooms(options.furniture, scratch / "rooms", options.large)
        few = rooms[: options.small]
        one = export("one worker", few, scratch)
        two = export("two workers", few, scratch, "--jobs", "2")
        local = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
        with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, **local) as cluster:
            flags = "--scheduler", cluster.scheduler_address, "--no-cache"
            dask = export("Dask, two workers, no cache", few, scratch, *flags)
        many = export("two workers", rooms, scratch, "--jobs", "2")
    print(f"two workers / one: {two.rooms_a_minute / one.rooms_a_minute:.2f}")
    print(f"memory, {options.large} rooms / {options.small}: {many.megabytes / two.megabytes:.2f}")
    print(f"identical constraints: {one.constraints == two.constraints == dask.constraints}")


if __name__ == "__main__":
    main()
