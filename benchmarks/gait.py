"""The preview's walk against captured walks that were left out of the fit.

    python benchmarks/gait.py DATA_FOLDER [--speed M_PER_S] [--picture FILE]

Ours are the steady strides of previews at the default settings, on the way to a chair from 4 to 8 m away. The spread of
the captures is their mean, give or take two standard deviations over their steady strides. Our mean must lie within it:
for a curve, on every point of the cycle. The exit status is 1 if one does not.
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from strides import FITTED_WALKS, HELD_OUT_WALKS, Walk, read_capture

from smart_sockets import Settings, plan_scene
from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.coordinates import inverted
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.results import plan_of
from smart_sockets.core.scene.model import Mesh, Scene, SceneObject
from smart_sockets.core.settings import Timing

DISTANCES = (4.0, 5.0, 6.0, 7.0, 8.0)
CYCLE = np.arange(50) / 50
_DEVIATIONS = 2
_CHAIR = (((-0.23, -0.23, 0.0), (0.23, 0.23, 0.45)), ((-0.23, 0.19, 0.45), (0.23, 0.23, 0.9)))
_NOT_JUDGED = "speed (m/s)"  # ours is a setting


class Comparison(NamedTuple):
    """Of a figure, or of a curve over `CYCLE`."""

    ours: Floats
    mean: Floats
    deviation: Floats

    @property
    def spread(self) -> tuple[Floats, Floats]:
        return self.mean - _DEVIATIONS * self.deviation, self.mean + _DEVIATIONS * self.deviation

    @property
    def distance(self) -> float:
        """From the captures' mean, as a root mean square."""
        return float(np.sqrt(np.mean((self.ours - self.mean) ** 2)))

    @property
    def worst(self) -> float:
        """In standard deviations."""
        return float(np.max(np.abs(self.ours - self.mean) / self.deviation))

    @property
    def is_within(self) -> bool:
        return self.worst <= _DEVIATIONS


def previewed_walk(distance: float, speed: float = Timing.walk_speed) -> Walk:
    boxes = trimesh.util.concatenate([trimesh.creation.box(bounds=bounds) for bounds in _CHAIR])
    scene = Scene("chair", (SceneObject("Chair", Mesh(boxes.vertices, boxes.faces), np.eye(4)),))
    settings = Settings(start=(0.0, -distance), steps="sit:Chair", timing=Timing(walk_speed=speed))
    plan = plan_of(scene, plan_scene(scene, settings).accepted[0], settings)
    return Walk(finish(preview_stepwise(plan)).poses.transformed(inverted(plan.actor.kimodo_to_world)))


def measured(walks: Iterable[Walk]) -> dict[str, Floats]:
    """Each figure (N,) and curve (N, 50) of every steady stride."""
    rows = [walk.figures(one) | walk.curves(one, CYCLE) for walk in walks for one in walk.steady_strides]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def compared(ours: dict[str, Floats], captured: dict[str, Floats]) -> dict[str, Comparison]:
    return {
        name: Comparison(ours=ours[name].mean(axis=0), mean=values.mean(axis=0), deviation=values.std(axis=0, ddof=1))
        for name, values in captured.items()
    }


def misses(comparisons: dict[str, Comparison]) -> list[str]:
    return [name for name, one in comparisons.items() if name != _NOT_JUDGED and not one.is_within]


def _line(name: str, one: Comparison) -> str:
    verdict = "" if name == _NOT_JUDGED else "within" if one.is_within else "OUTSIDE"
    low, high = one.spread
    if one.ours.ndim:
        inside = ((low <= one.ours) & (one.ours <= high)).mean()
        own = np.sqrt(np.mean(one.deviation**2))
        text = f"{one.distance:.1f}° RMS from their mean (theirs {own:.1f}°), inside for {inside:.0%}"
    else:
        text = f"ours {one.ours:.2f}, captures {one.mean:.2f} ({low:.2f} to {high:.2f})"
    return f"{name:20} {text:56} {one.worst:4.1f} SD  {verdict}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speed", type=float, default=Timing.walk_speed, help="in place of the default walking speed")
    parser.add_argument("--picture", type=Path, help="also draw a stride of each, and the curves")
    arguments = parser.parse_args()
    start_quietly()
    walks = [previewed_walk(distance, arguments.speed) for distance in DISTANCES]
    captures = [read_capture(arguments.data / "mocap", name) for name in HELD_OUT_WALKS]
    ours = measured(walks)
    captured = measured(captures)
    comparisons = compared(ours, captured)
    counts = {name: len(list(walk.steady_strides)) for name, walk in zip(HELD_OUT_WALKS, captures, strict=True)}
    print(f"{len(ours['hip'])} strides of ours, and {len(captured['hip'])} held out: {counts}")
    for name, one in comparisons.items():
        print(_line(name, one))
    print("For scale, the captures that were fitted, against the same spread:")
    fitted = measured(read_capture(arguments.data / "mocap", name) for name in FITTED_WALKS)
    for name, one in compared(fitted, captured).items():
        print(_line(name, one).replace("ours", "mean"))
    if arguments.picture:
        from gait_picture import draw

        curves = {name: (one.ours, *one.spread) for name, one in comparisons.items() if one.ours.ndim}
        draw(arguments.data / "kimodo", captures[0], walks[-1], curves).save(arguments.picture, optimize=True)
    return int(bool(misses(comparisons)))


if __name__ == "__main__":
    sys.exit(main())
