"""Build the sample living room: python sample_scenes/living_room.py [OUT.glb]

Positions are Z-up metres from the middle of the floor's top. A yaw of 0 faces -Y and 90 faces +X.
"""

import argparse
from pathlib import Path

import furniture
import props
import room_shell
from glb_writer import Thing, write_glb


def living_room() -> list[Thing]:
    chair = furniture.dining_chair()
    armchair = furniture.armchair()
    on_rug = room_shell.RUG_THICKNESS
    on_coffee_table = on_rug + furniture.COFFEE_TABLE_HEIGHT
    on_table = furniture.DINING_TABLE_HEIGHT
    return [
        Thing("Floor", room_shell.floor(), (0, 0, -room_shell.FLOOR_THICKNESS)),
        Thing("Walls", room_shell.walls(), (0, 0, 0)),
        Thing("Rug", room_shell.rug(), (-1.18, 0.72, 0)),
        Thing("Sofa", furniture.sofa(), (-1.18, 2.25, 0)),
        Thing("Armchair", armchair, (-2.92, 0.55, 0), 90),
        Thing("Chair", chair, (2.25, -0.15, 0), -15),
        Thing("BlockedChair", armchair, (3.05, -2.2, 0), -90),
        Thing("Chest", furniture.chest(), (2.4, -2.2, 0), -90),
        Thing("Table", furniture.dining_table(), (1.9, 1.35, 0), 90),
        Thing("DiningChair1", chair, (2.2, 1.04, 0), -90),
        Thing("DiningChair2", chair, (2.2, 1.66, 0), -90),
        Thing("DiningChair3", chair, (1.55, 1.62, 0), 102),
        Thing("CoffeeTable", furniture.coffee_table(), (-1.18, 0.78, on_rug)),
        Thing("Pouf", furniture.pouf(), (0.5, 0.2, 0)),
        Thing("Bench", furniture.bench(), (-3.24, -1.65, 0), 90),
        Thing("Box", props.cardboard_box(), (-0.6, -1.55, 0)),
        Thing("Mug", props.mug(), (2.2, 0.72, on_table)),
        Thing("Book", props.book(), (-0.98, 0.68, on_coffee_table), 20),
        Thing("Vase", props.vase(), (2.05, 2.0, on_table)),
        Thing("Plant", props.plant(), (-2.84, 2.16, 0)),
        Thing("Lamp", props.lamp(), (0.2, 2.44, 0)),
        Thing("Shelf", props.shelf(), (1.08, 2.54, 0)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the sample living room as a glTF binary.")
    parser.add_argument("out", nargs="?", type=Path, default=Path(__file__).with_suffix(".glb"), metavar="OUT.glb")
    out = parser.parse_args().out
    try:
        write_glb(living_room(), out)
    except OSError as error:
        parser.exit(1, f"Cannot write {out}: {error.strerror}\n")
    print(f"Wrote {out}")


if __name__ == "__main__":
    main()
