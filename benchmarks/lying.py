"""Lying down and getting up on some beds: does the pose hold, does the preview pass, and is Kimodo's heading steady?

python benchmarks/lying.py STYLE,STYLE MODEL.glb ...
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from smart_sockets import Settings, find_slots, plan_scene, read_scene
from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.plan.track import FEET
from smart_sockets.core.results import plan_of
from smart_sockets.core.simulation.run import simulate_plan


def headings(poses_world: Poses) -> Floats:
    """Degrees, as Kimodo derives them: from the line of the hips alone."""
    left, right = (poses_world.positions[:, poses_world.skeleton.limbs[foot].upper] for foot in FEET)
    return np.degrees(np.unwrap(np.arctan2((left - right)[:, 1], (left - right)[:, 0])))


def main(styles: str, *models: str) -> None:
    start_quietly()
    counts: Counter[str] = Counter()
    worst: dict[str, float] = {}
    for model in models:
        scene = read_scene(model)
        for slot, style in (
            (slot, style) for slot in find_slots(scene, "lie").slots[:1] for style in styles.split(",")
        ):
            settings = Settings(style=style, steps=f"lie:{slot.object},stand")
            (result,) = plan_scene(scene, settings).slots
            counts.update(tried=1, accepted=result.accepted)
            reasons = result.reasons
            if result.accepted:
                plan = plan_of(scene, result, settings)
                lying = plan.actor.tasks[0].key_phase
                simulation, *_ = finish(simulate_plan(plan))
                motion = finish(preview_stepwise(plan))
                review = review_motion(plan, motion)
                counts.update({"hold": not simulation.reasons, "previews pass": review.passed})
                reasons = (*simulation.reasons, *review.faults)
                keys = sorted(plan.actor.keys, key=lambda key: key.frame)
                played = headings(motion.poses)
                figures = {
                    "hips' drift, cm": 100 * simulation.held.drift,
                    "pose keys": len(keys),
                    "turn between keys, degrees": np.abs(np.diff(headings(Poses.of([key.pose for key in keys])))).max(),
                    "turn in a frame, degrees": np.abs(np.diff(played[keys[0].frame :])).max(),
                    "turn while lying back, degrees": np.ptp(played[lying.first_frame : lying.last_frame]),
                }
                worst |= {name: max(float(figure), worst.get(name, 0.0)) for name, figure in figures.items()}
            print(f"{Path(model).stem}, {style}: {'; '.join(one.sentence for one in reasons) or 'passes'}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    print(*(f"Greatest {name}: {figure:.1f}" for name, figure in worst.items()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
