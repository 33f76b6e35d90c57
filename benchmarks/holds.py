"""How many of the exported clips under a folder hold in a simulation.

python benchmarks/holds.py OUT [mujoco|newton]
"""

import sys
import time
from pathlib import Path

import numpy as np

from smart_sockets import simulate_clip
from smart_sockets.core.base.compute import start_quietly


def main(out: str, engine: str = "mujoco") -> None:
    start_quietly()
    rows = []
    for file in sorted(Path(out).rglob("primitive_constraints.json")):
        started = time.perf_counter()
        moments = simulate_clip(file, engine=engine)
        reasons = [reason.sentence for moment in moments for reason in moment.reasons]
        if reasons:
            print(f"{file.parent.relative_to(out)}: {'; '.join(reasons)}", flush=True)
        errors = [abs(moment.held.borne / moment.held.weight - 1) for moment in moments]
        rows.append((not reasons, max(one.held.drift for one in moments), max(errors), time.perf_counter() - started))
    holds, drifts, errors, seconds = np.array(rows).T
    print(f"{holds.sum():.0f} of {len(holds)} clips hold in {engine}, in a median of {np.median(seconds):.1f} s each")
    print(f"drift: median {100 * np.median(drifts):.1f} cm, most {100 * drifts.max():.1f} cm")
    print(f"force against weight: median {np.median(errors):.2%}, most {np.max(errors):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
