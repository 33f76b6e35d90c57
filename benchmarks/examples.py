"""Where the three example interactions are proposed in whole rooms: python benchmarks/examples.py ROOM... [--solve]

It lists each socket, so that a reader can tell which are on the wrong kind of thing.
"""

import argparse
import time
from pathlib import Path

from smart_sockets import find_slots, plan_scene, read_scene
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.interactions.catalogue import interactions
from smart_sockets.core.scene.pieces import find_pieces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", nargs="+", type=Path)
    parser.add_argument("--solve", action="store_true", help="also plan a clip for each socket")
    options = parser.parse_args()
    start_quietly()
    actions = [name for name, one in interactions().items() if one.example is not None]
    for path in options.rooms:
        scene = read_scene(path)
        print(f"{path.stem}: {len(find_pieces(scene))} pieces")
        for action in actions:
            started = time.process_time()
            slots = find_slots(scene, action).slots
            print(f"  {action}: {len(slots)} sockets in {time.process_time() - started:.1f} s")
            results = plan_scene(scene, action=action).slots if options.solve else [None] * len(slots)
            for slot, result in zip(slots, results, strict=True):
                x, y, z = slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world).position
                verdict = "" if result is None else "accepted" if result.accepted else result.reasons[0].sentence
                print(f"    {slot.object} at {x:.2f}, {y:.2f}, {z:.2f} ({slot.confidence:.2f}) {verdict}")


if __name__ == "__main__":
    main()
