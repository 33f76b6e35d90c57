"""How many of the exported clips under a folder have a preview that passes `check`.

python benchmarks/previews.py OUT
"""

import sys
import time
from pathlib import Path

import numpy as np

from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion


def main(out: str) -> None:
    start_quietly()
    rows = []
    for file in sorted(Path(out).rglob("primitive_constraints.json")):
        plan = read_plan(file)
        started = time.process_time()
        motion = finish(preview_stepwise(plan))
        seconds = time.process_time() - started
        review = review_motion(plan, motion)
        if not review.passed:
            print(f"{file.parent.relative_to(out)}: {'; '.join(fault.sentence for fault in review.faults)}", flush=True)
        rows.append((review.passed, review.key_pose_error, review.mean_foot_slide, seconds))
    passed, errors, slides, times = np.array(rows, float).T
    print(f"{passed.sum():.0f} of {len(passed)} previews pass, in a median of {np.median(times):.1f} s each")
    print(f"key pose: at most {100 * errors.max():.3f} cm off; planted feet: at most {100 * slides.max():.2f} cm/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
