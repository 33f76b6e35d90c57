"""Motion matching on a curved 5 m route and a half turn, by a library and by the networks trained on it.

python benchmarks/matching.py LIBRARY [MODEL]

A MODEL folder that does not exist yet is trained first, as `smart-sockets train` would.
"""

import sys
import time
from pathlib import Path

import numpy as np

from smart_sockets.core.actions.standing import standing_goals
from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.curves import smooth_step
from smart_sockets.core.base.frame_rate import FPS
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.body.skeleton import Skeleton
from smart_sockets.core.motion.matching.learned import OnnxNetwork
from smart_sockets.core.motion.matching.library import Library, read_library
from smart_sockets.core.motion.matching.walkers import library_walker, model_walker
from smart_sockets.core.motion.preview.compose import Walker
from smart_sockets.core.plan.track import FEET
from smart_sockets.core.settings import TRAINING_BATCHES

_ON_THE_FLOOR = 0.008


def route(turn: float, length: float = 5.0, seconds: float = 5.7) -> tuple[Floats, Floats]:
    """Spots and fronts along an arc, from rest to rest. With no length it is a turn on the spot."""
    frames = np.arange(round(seconds * FPS))
    pace = smooth_step(frames / 20) * smooth_step(frames[::-1] / 20)
    pace /= pace.sum()
    yaws = turn * np.cumsum(pace)
    fronts = np.c_[np.sin(yaws), np.zeros_like(yaws), np.cos(yaws)]
    return np.cumsum(length * pace[:, None] * fronts, axis=0), fronts


ROUTES = {
    "5 m, a quarter turn left": route(np.pi / 2),
    "5 m, a half turn right": route(-np.pi),
    "a half turn on the spot": route(np.pi, 0.0, 2.0),
}


def standing(skeleton: Skeleton) -> Poses:
    return solve(rig_of(skeleton, "cpu"), standing_goals(skeleton, np.zeros((1, 3)))).poses()


def misses(poses: Poses, spots: Floats) -> Floats:
    """From the hips to where the route is on the same frame, seen from above."""
    return np.linalg.norm((poses.root_positions - spots)[:, ::2], axis=1)


def foot_slide(poses: Poses) -> float:
    """The mean speed of a foot's slowest point on the floor, over the frames on which it has one."""
    slides = []
    for foot in FEET:
        spheres = poses.skeleton.spheres_of(foot)
        centres = poses.sphere_centres[:, spheres]
        is_down = centres[..., 1] - poses.skeleton.spheres.radii[spheres] < _ON_THE_FLOOR
        speeds = np.linalg.norm(np.diff(centres[..., ::2], axis=0), axis=2) * FPS
        slowest = np.where(is_down[1:] & is_down[:-1], speeds, np.inf).min(axis=1)
        slides += slowest[np.isfinite(slowest)].tolist()
    return float(np.mean(slides))


def _walk(name: str, walker: Walker, start: Poses) -> None:
    for title, (spots, fronts) in ROUTES.items():
        started = time.process_time()
        poses = walker(start, spots, fronts)
        seconds = time.process_time() - started
        off = 100 * misses(poses, spots)
        print(
            f"{name}, {title}: {off.max():.1f} cm off at most, {off.mean():.1f} on average, {off[-1]:.1f} at the end; "
            f"feet slide {100 * foot_slide(poses):.1f} cm/s; {seconds:.2f} s"
        )


def _train(library: Library, folder: Path) -> None:
    import torch

    from smart_sockets.core.motion.matching.networks import as_tensor
    from smart_sockets.core.motion.matching.training import train

    started = time.perf_counter()
    cpu = time.process_time()
    trained = finish(train(library, 0, TRAINING_BATCHES))
    print(f"training: {time.process_time() - cpu:.0f} s of CPU, {time.perf_counter() - started:.0f} s on the clock")
    trained.write(folder)
    errors = 100 * trained.pose_errors()
    print(f"poses: {errors.mean():.2f} cm on average, {np.percentile(errors, 95):.2f} at the 95th percentile")
    vectors = as_tensor(library.frames.vectors())
    with torch.no_grad():
        states = torch.cat([as_tensor(library.features), trained.networks["compressor"](vectors)], 1)
        inputs = {"compressor": vectors, "projector": as_tensor(library.features)}
        for name, network in trained.networks.items():
            rows = inputs.get(name, states)
            path = folder / f"{name}.onnx"
            wanted = network(rows).numpy()
            apart = np.abs(OnnxNetwork(path, rows.shape[1], wanted.shape[1])(rows.numpy()) - wanted).max()
            print(f"{name}: {path.stat().st_size / 1e6:.2f} MB, within {apart:.1e} of torch")


def main(clips: str, model: str | None = None) -> None:
    start_quietly()
    skeleton = load_skeleton()
    started = time.process_time()
    library = read_library(clips, skeleton)
    megabytes = sum(array.nbytes for array in (*library.frames, library.features)) / 1e6
    print(
        f"{len(library.clips)} clips, {len(library.warnings)} left out, {len(library)} frames, "
        f"{len(library.entries)} to jump to, {megabytes:.1f} MB, read in {time.process_time() - started:.1f} s"
    )
    _walk("library", library_walker(library), standing(skeleton))
    if model is not None:
        if not Path(model).exists():
            _train(library, Path(model))
        _walk("model", model_walker(model, skeleton), standing(skeleton))


if __name__ == "__main__":
    main(*sys.argv[1:])
