"""Each sitting style on a chair, an armchair, a sofa and at a table: does it suit, hold, and pass as a preview?

python benchmarks/styles.py SHEET.png [MODEL.glb ...]

The seats are those of the sample room or, with models, the first slot of each.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageDraw

from smart_sockets import Scene, Settings, Slot, SlotResult, find_slots, read_scene
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.interactions.catalogue import default_interaction
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.planning.variations import slot_solver
from smart_sockets.core.reporting.palette import PAPER
from smart_sockets.core.reporting.thumbnail import draw_thumbnail
from smart_sockets.core.results import plan_of
from smart_sockets.core.simulation.run import simulate_plan

ROOM = Path(__file__).parents[1] / "sample_scenes" / "living_room.glb"
ROOM_SEATS = ("Chair", "Armchair", "Sofa", "DiningChair1")
SIDE = 200
ROW = SIDE + 22  # with its caption
COLUMNS = 10


def seats(models: tuple[str, ...]) -> Iterator[tuple[str, Scene, Slot]]:
    for model in models:
        scene = read_scene(model)
        yield from ((Path(model).stem, scene, slot) for slot in find_slots(scene).slots[:1])
    if not models:
        room = read_scene(ROOM)
        yield from ((name, room, find_slots(room, objects=[name]).slots[0]) for name in ROOM_SEATS)


def in_each_style(scene: Scene, slot: Slot) -> Iterator[tuple[str, SlotResult]]:
    solve = slot_solver(scene, slot, Settings())
    for style in default_interaction().key_phase.styles:
        styled = replace(slot, overrides=replace(slot.overrides, style=style.name))
        yield style.title, finish(solve(lambda _, styled=styled: styled, ()))  # type: ignore[misc]


def main(sheet_path: str, *models: str) -> None:
    start_quietly()
    counts: Counter[str] = Counter()
    rows: list[list[tuple[str, Image.Image]]] = []
    drift = 0.0
    for name, scene, slot in seats(models):
        rows.append([])
        touched: set[str] = set()  # so that a table shows in the styles that keep their hands off it
        for title, result in in_each_style(scene, slot):
            if not result.accepted:
                is_unsuited = result.reasons[0].code == "style"
                counts["unsuited" if is_unsuited else "rejected"] += 1
                if not is_unsuited:
                    print(f"{name}, {title}: rejected: {result.reasons[0].sentence}", flush=True)
                continue
            plan = plan_of(scene, result, Settings())
            (simulation,) = finish(simulate_plan(plan))
            review = review_motion(plan, finish(preview_stepwise(plan)))
            drift = max(drift, simulation.held.drift)
            counts.update({"accepted": 1, "hold": not simulation.reasons, "previews pass": review.passed})
            for reason in (*simulation.reasons, *review.faults):
                print(f"{name}, {title}: {reason.sentence}", flush=True)
            touched |= {one.object for one in plan.actor.tasks[0].key_phase.contacts if one.object and not one.is_foot}
            if picture := draw_thumbnail(scene, result, side=SIDE, also=sorted(touched)):
                rows[-1].append((title, picture))
    print(
        ", ".join(f"{count} {what}" for what, count in counts.items())
        + f"; the hips drift at most {100 * drift:.1f} cm"
    )
    sheet = Image.new("RGB", (SIDE * COLUMNS, ROW * len(rows)), PAPER)
    for row, pictures in enumerate(rows):
        for column, (title, picture) in enumerate(pictures):
            sheet.paste(picture, (SIDE * column, ROW * (row + 1) - SIDE))
            ImageDraw.Draw(sheet).text((SIDE * column + 4, ROW * row + 4), title, "black", font_size=SIDE / 14)
    sheet.save(sheet_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
