"""Several motion files, each judged against its own clip, and put in order."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ...base.errors import FileError, SmartSocketsError
from ...base.files import blaming
from ...base.stepwise import Stepwise
from ...export.plans import read_plan
from ...kimodo.folder import META_FILE
from ...plan.motion import Motion
from ...plan.plan import Plan
from ...solver.definition import Subject
from ...solver.limits import require_known_limits
from ..files import SUFFIXES, MotionFile, read_motion
from .review import Review, review_stepwise

_NO_MOTIONS = ("candidates.npz",)


class Ranked(NamedTuple):
    """`name` is as much of the path as tells it from the others."""

    name: str
    path: Path
    clip: str
    review: Review
    warnings: tuple[str, ...]


class Ranking(NamedTuple):
    """The best first. `errors` are of the files that could not be judged."""

    motions: tuple[Ranked, ...]
    errors: tuple[str, ...]


def rank_stepwise(
    paths: Sequence[Path],
    clip: Path | Plan | None,
    limits: Mapping[str, float] | None = None,
    otherwise: Plan | None = None,
) -> Stepwise[Ranking]:
    """`paths` are files or folders of them. With no `clip`, or a folder of variants, each has the one that it lies in.

    `otherwise` is for a file that lies in none.
    """
    require_known_limits(limits or {}, Subject.MOTION)
    files = list(dict.fromkeys(file for path in paths for file in _files_in(path)))
    plan_in = cache(read_plan)
    common = plan_in(clip) if isinstance(clip, Path) and not _clips_in(clip) else clip
    ranked = []
    errors = []
    for name, path in zip(_short_names(files), files, strict=True):
        try:
            if isinstance(common, Plan):
                plan = common
            elif (folder := _clip_of(path, common)) is not None:
                plan = plan_in(folder)
            elif otherwise is not None:
                plan = otherwise
            else:
                raise FileError(path, _homeless(common))
            file, motion = read_for(plan, path)
            with blaming(path):
                review = yield from review_stepwise(plan, motion, limits)
            ranked.append(Ranked(name, path, plan.name, review, file.warnings))
        except SmartSocketsError as error:
            errors.append(str(error))
    ranked.sort(key=lambda one: (not one.review.passed, one.review.score))
    return Ranking(tuple(ranked), tuple(dict.fromkeys(errors)))


def read_for(plan: Plan, path: Path) -> tuple[MotionFile, Motion]:
    """The file, and its motion in the world."""
    file = read_motion(path, plan.actor.skeleton)
    return file, Motion(file.poses.transformed(plan.actor.kimodo_to_world))


def _files_in(path: Path) -> list[Path]:
    """Kimodo writes one sample beside its constraints, and several in a folder there."""
    if not os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return [path]
    folders = [inner for outer in _clips_in(path) or [path] for inner in (outer, *outer.glob("*/"))]
    found = sorted(file for folder in folders for file in folder.glob("*") if file.suffix.lower() in SUFFIXES)
    if not (found := [file for file in found if file.name not in _NO_MOTIONS]):
        raise FileError(path, f"holds no motion file ({', '.join(SUFFIXES)})")
    return found


def _clips_in(folder: Path) -> list[Path]:
    """Those of a folder of variants, or of a scene's export."""
    if os.path.lexists(folder / META_FILE) or not os.path.isdir(folder):  # noqa: PTH112
        return []
    return sorted(file.parent for file in folder.glob(f"*/{META_FILE}"))


def _clip_of(path: Path, among: Path | None) -> Path | None:
    """The folder that a file lies in or, among variants, that it or its folder is named after."""
    holders = path.absolute().parents[:2]
    if among is None:
        return next((folder for folder in holders if os.path.lexists(folder / META_FILE)), None)
    by_name = {folder.name: folder for folder in _clips_in(among)}
    return next((by_name[name] for name in (path.stem, *(one.name for one in holders)) if name in by_name), None)


def _homeless(among: Path | None) -> str:
    if among is None:
        return "lies in no clip's folder; name its clip with --clip or, in Blender, make its socket active"
    return f"belongs to none of the clips in {among}; name one of them, such as {_clips_in(among)[0].name}"


def _short_names(paths: Iterable[Path]) -> list[str]:
    parts = [path.absolute().parts for path in paths]
    levels = zip(*(one[:-1] for one in parts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return ["/".join(one[shared:]) for one in parts]
