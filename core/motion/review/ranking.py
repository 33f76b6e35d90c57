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
from ...kimodo.folder import why_stale
from ...kimodo.names import META_FILE
from ...plan.plan import Plan
from ...solver.definition import Subject
from ...solver.limits import Limits, require_known_limits
from ..files import AS_THE_FILE_SAYS, GLTF_SUFFIXES, SUFFIXES, MotionOptions
from . import company
from .clip_motions import read_for
from .review import Review, review_stepwise
from .twins import Trace, twins_among

# A glTF file in a folder is a scene or a baked character, so it is only judged when it is named.
_SOUGHT = tuple(suffix for suffix in SUFFIXES if suffix not in GLTF_SUFFIXES)
_NO_MOTIONS = ("candidates.npz",)


class Ranked(NamedTuple):
    """`name` is as much of the path as tells it from the others."""

    name: str
    path: Path
    clip: str
    review: Review
    warnings: tuple[str, ...]
    is_stale: bool = False
    """It was made for constraints, prompts or a seed that its clip no longer has."""
    twins: tuple[Path, ...] = ()
    """Files with the same motion in other formats, which are not ranked."""

    @property
    def passed(self) -> bool:
        return self.review.passed and not self.is_stale


class Ranking(NamedTuple):
    """The best first. `errors` are of the files that could not be judged."""

    motions: tuple[Ranked, ...]
    errors: tuple[str, ...]


def rank_stepwise(
    paths: Sequence[Path],
    named: Path | None,
    limits: Mapping[str, float] | None = None,
    otherwise: Plan | None = None,
    options: MotionOptions = AS_THE_FILE_SAYS,
) -> Stepwise[Ranking]:
    """`paths` are files or folders of them. Each has the `named` clip, or else the one that it lies in.

    `named` may also be a folder of variants. `otherwise` is for a file that lies in none.
    """
    require_known_limits(limits or {}, Subject.MOTION)
    files = list(dict.fromkeys(file for path in paths for file in _files_in(path)))
    plan_in = cache(read_plan)
    common = plan_in(named) if named is not None and not _clips_in(named) else None
    ranked = []
    errors = []
    traces = {}
    players: dict[Path, _InAShot] = {}
    for name, path in zip(_short_names(files), files, strict=True):
        stale = None
        try:
            folder = named if common is not None else _clip_of(path, named)
            stale = why_stale(path, folder)
            plan = common or (plan_in(folder) if folder else otherwise)
            if plan is None:
                raise FileError(path, _homeless(named) if os.path.lexists(path) else "no such file or folder")
            file, motion = read_for(plan, path, options)
            traces[path] = Trace.of(file)
            with blaming(path):
                review = yield from review_stepwise(plan, motion, limits)
            if plan.actor.name and folder is not None:
                limit = Limits(plan.settings.limits, limits or {}).of(company.CODE)
                players[path] = _InAShot(folder.resolve().parent, company.Player.of(plan, motion.poses), limit)
            warnings = (stale, *file.warnings) if stale else file.warnings
            ranked.append(
                Ranked(name=name, path=path, clip=plan.name, review=review, warnings=warnings, is_stale=bool(stale))
            )
        except SmartSocketsError as error:
            errors.append(f"{error} ({stale})" if stale else str(error))
    twins = twins_among({one.path: traces[one.path] for one in ranked})
    copies = {copy for own in twins.values() for copy in own}
    ranked = [one._replace(twins=twins.get(one.path, ())) for one in ranked if one.path not in copies]
    ranked = yield from _with_each_other(sorted(ranked, key=_rank), players)
    return Ranking(tuple(sorted(ranked, key=_rank)), tuple(dict.fromkeys(errors)))


class _InAShot(NamedTuple):
    scene_folder: Path
    player: company.Player
    limit: float


def _rank(one: Ranked) -> tuple[bool, float]:
    return not one.passed, one.review.score


def _with_each_other(ranked: list[Ranked], players: Mapping[Path, _InAShot]) -> Stepwise[list[Ranked]]:
    """Each motion of a shot is also judged against the best one of every other actor."""
    best: dict[Path, dict[str, company.Player]] = {}
    for folder, player, _ in (players[one.path] for one in ranked if one.path in players):
        best.setdefault(folder, {}).setdefault(player.name, player)
    judged = []
    for one in ranked:
        if one.path in players:
            yield "Checking the actors against each other"
            folder, player, limit = players[one.path]
            others = [other for name, other in best[folder].items() if name != player.name]
            alone = () if others else ("no motion of another actor was named, so it is checked against the room alone",)
            one = one._replace(review=company.among(one.review, player, others, limit), warnings=one.warnings + alone)
        judged.append(one)
    return judged


def _files_in(path: Path) -> list[Path]:
    """Kimodo writes one sample beside its constraints, and several in a folder there."""
    if not os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return [path]
    folders = [inner for outer in _clips_in(path) or [path] for inner in (outer, *outer.glob("*/"))]
    found = sorted(file for folder in folders for file in folder.glob("*") if file.suffix.lower() in _SOUGHT)
    if not (found := [file for file in found if file.name not in _NO_MOTIONS]):
        raise FileError(path, f"holds no motion file ({', '.join(_SOUGHT)})")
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
