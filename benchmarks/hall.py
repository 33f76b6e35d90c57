"""`export --people` in a banqueting hall with 10 seats and in one with 100: the ratio of the times, and peak memory.

    python benchmarks/hall.py [--small 10] [--large 100] [--rows]

Each table has five chairs pushed in. With --rows, the chairs stand in rows of ten with gaps of 45 cm instead.
A time is that of the scene alone, as the summary has it, so starting Python does not flatter the ratio.
"""

import argparse
import json
import sys
import tempfile
from math import ceil, sqrt
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "sample_scenes"))

import furniture
from glb_writer import Thing, write_glb
from kitchen import in_place
from materials import FLOORBOARDS, PLASTER
from measuring import compile_kernels, measured
from shapes import box

from smart_sockets.core.base.frame_rate import FPS

# Each chair's place beside its table, and its turn in degrees.
_AT_A_TABLE = ((0.0, -0.56, 180), (-0.98, 0.0, 90), (0.98, 0.0, -90), (-0.33, 0.56, 0), (0.33, 0.56, 0))
_TABLES_APART = (4.4, 3.6)
_SEATS_A_ROW = 10
_ROWS_APART = (0.62, 0.98)
_AROUND = 3.5
_WALL_HEIGHT = 2.6


def at_tables(seats: int) -> list[Thing]:
    chair = furniture.dining_chair()
    table = furniture.dining_table()
    count = ceil(seats / len(_AT_A_TABLE))
    things = []
    for number in range(count):
        row, column = divmod(number, ceil(sqrt(count)))
        x = column * _TABLES_APART[0]
        y = row * _TABLES_APART[1]
        things.append(Thing(f"Table{number}", table, (x, y, 0)))
        for place, (right, back, turn) in enumerate(_AT_A_TABLE):
            things.append(Thing(f"Chair{number}_{place}", chair, (x + right, y + back, 0), turn))
    return things


def in_rows(seats: int) -> list[Thing]:
    chair = furniture.dining_chair()
    places = (divmod(number, _SEATS_A_ROW) for number in range(seats))
    return [
        Thing(f"Chair{row}_{seat}", chair, (seat * _ROWS_APART[0], row * _ROWS_APART[1], 0)) for row, seat in places
    ]


def hall(things: list[Thing]) -> list[Thing]:
    x, y = (
        (min(one.position[axis] for one in things) - _AROUND, max(one.position[axis] for one in things) + _AROUND)
        for axis in (0, 1)
    )
    walls = [box((side, side + 0.1), y, (0.0, _WALL_HEIGHT)) for side in (x[0] - 0.1, x[1])]
    walls += [box(x, (side, side + 0.1), (0.0, _WALL_HEIGHT)) for side in (y[0] - 0.1, y[1])]
    floor = in_place("Floor", [(FLOORBOARDS[0], box(x, y, (-0.1, 0.0)))])
    return [floor, in_place("Walls", [(PLASTER, wall) for wall in walls]), *things]


def seated(people: int, is_in_rows: bool, scratch: Path) -> float:
    """It prints a line, and returns the seconds."""
    scene = scratch / f"hall{people}.glb"
    write_glb(hall((in_rows if is_in_rows else at_tables)(people)), scene)
    out = scratch / f"out{people}"
    flags = ["--people", str(people), "--out", str(out), "--jobs", "0", "--no-cache", "--quiet"]
    run = measured([sys.executable, "-m", "smart_sockets", "export", str(scene), *flags])
    row = json.loads((out / "summary.jsonl").read_text())
    shot = json.loads((out / scene.stem / "report.json").read_text())["shot"]
    print(
        f"{people:4} people: {row['accepted']} seated in {row['seconds']:.1f} s and {run.megabytes:,.0f} MB;"
        f" the shot lasts {shot['frames'] / FPS:.0f} s",
        flush=True,
    )
    return float(row["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10)
    parser.add_argument("--large", type=int, default=100)
    parser.add_argument("--rows", action="store_true")
    options = parser.parse_args()
    compile_kernels()
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (seated(count, options.rows, Path(scratch)) for count in (options.small, options.large))
    print(f"time, {options.large} people / {options.small}: {many / few:.1f}")


if __name__ == "__main__":
    main()
