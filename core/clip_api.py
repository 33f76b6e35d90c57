"""What is done with an exported clip, each as one call from paths. The commands of the same names use these."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from .base import asset_cache
from .base.errors import SmartSocketsError
from .base.files import blaming, require_new
from .base.frame_rate import FPS
from .base.stepwise import finish
from .export.clip import ClipFolder
from .export.plans import plan_in, read_plan
from .export.stored_simulations import expectations_in
from .kimodo.folder import why_stale
from .motion.files import MotionOptions
from .motion.matching.library import read_library
from .motion.matching.walkers import library_walker, model_walker
from .motion.preview.compose import preview_stepwise
from .motion.review.clip_motions import read_for, write_for
from .motion.review.ranking import Ranking as Ranking
from .motion.review.ranking import rank_stepwise
from .motion.review.repair import repaired
from .motion.review.review import Review as Review
from .settings_file import with_changes
from .simulation.run import Simulation as Simulation
from .simulation.run import simulate_files
from .solver.definition import Subject
from .solver.limits import require_known_limits

AnyPath: TypeAlias = str | PathLike[str]


def simulate_clip(
    clip: AnyPath, *, engine: str = "mujoco", seconds: float | None = None, limits: Mapping[str, float] | None = None
) -> tuple[Simulation, ...]:
    """Hold each key pose under gravity. One that holds has no `reasons`."""
    folder = ClipFolder.open(clip)
    plan = plan_in(folder, with_scene=False)
    settings = with_changes(plan.settings, {"limits": dict(limits or {})})
    if seconds is not None:
        settings = replace(settings, physics=replace(settings.physics, hold_time=seconds))
    with asset_cache.kept_in(None):
        return finish(simulate_files(folder.path, expectations_in(folder, plan), settings, engine))


def preview_clip(
    clip: AnyPath,
    out: AnyPath,
    *,
    library: AnyPath | None = None,
    model: AnyPath | None = None,
    force: bool = False,
    warn: Callable[[str], object] = warnings.warn,
) -> float:
    """Write a stand-in motion as Kimodo's NPZ, and return its seconds. It walks by a `library` or `model`, if given."""
    if library and model:
        raise SmartSocketsError("a preview walks by a library or by a model, not by both")
    require_new(Path(out), force)
    plan = read_plan(clip)
    walker = None
    if plan.actor.skeleton is not None and model:
        walker = model_walker(Path(model), plan.actor.skeleton, plan.settings.device)
    elif plan.actor.skeleton is not None and library:
        with asset_cache.kept_in(None):
            clips = read_library(Path(library), plan.actor.skeleton)
        for warning in clips.warnings:
            warn(warning)
        walker = library_walker(clips, plan.settings.device)
    motion = finish(preview_stepwise(plan, walker))
    require_new(Path(out), force)
    write_for(plan, Path(out), motion.poses)
    return len(motion) / FPS


def check_motions(
    motions: AnyPath | Iterable[AnyPath],
    clip: AnyPath | None = None,
    *,
    limits: Mapping[str, float] | None = None,
    quaternion: str | None = None,
    up_axis: str | None = None,
    fps: float | None = None,
    animation: str | None = None,
) -> Ranking:
    """Judge files, or folders of them, the best first. With no `clip`, each has the one that it lies in.

    `quaternion` (`wxyz` or `xyzw`), `up_axis` (`y` or `z`) and `fps` are for files that do not say.
    `animation` names one of a glTF file's.
    """
    options = MotionOptions(quaternion=quaternion, up_axis=up_axis, fps=fps, animation=animation)
    paths = [Path(motions)] if isinstance(motions, str | PathLike) else [Path(motion) for motion in motions]
    return finish(rank_stepwise(paths, None if clip is None else Path(clip), limits, options=options))


def repair_motion(
    motion: AnyPath,
    clip: AnyPath,
    out: AnyPath,
    *,
    limits: Mapping[str, float] | None = None,
    force: bool = False,
    warn: Callable[[str], object] = warnings.warn,
    quaternion: str | None = None,
    up_axis: str | None = None,
    fps: float | None = None,
    animation: str | None = None,
) -> tuple[Review, Review]:
    """Write a mended copy as Kimodo's NPZ, and return the reviews before and after."""
    require_new(Path(out), force)
    require_known_limits(limits or {}, Subject.MOTION)
    plan = read_plan(clip)
    if stale := why_stale(Path(motion), Path(clip)):
        warn(f"{motion}: {stale}")
    options = MotionOptions(quaternion=quaternion, up_axis=up_axis, fps=fps, animation=animation)
    file, motion_world = read_for(plan, Path(motion), options)
    for warning in file.warnings:
        warn(f"{motion}: {warning}")
    with blaming(motion):
        mended, before, after = repaired(plan, motion_world, limits)
    require_new(Path(out), force)
    write_for(plan, Path(out), mended.poses, file)
    return before, after
