"""Judging the motions of one clip after another, and mending them on request."""

import os
from collections.abc import Iterable
from pathlib import Path

from ...base.compute import CPU, load_kernels, start_quietly
from ...base.records import stamps_of
from ...base.stepwise import finish
from ...export.plans import read_plan
from ...kimodo.generation import is_kimodos, is_repaired
from ...kimodo.names import REPAIRED
from ...motion.files import MotionOptions
from ...motion.review.clip_motions import read_for, write_for
from ...motion.review.ranking import Ranked, Ranking, rank_stepwise
from ...motion.review.repair import repaired
from ...solver.definition import Subject
from ...solver.limits import require_known_limits
from ...solver.margins import rounded_margin
from ..request import CheckRequest, ClipJob
from .doer import ClipDoer
from .state import ClipState
from .verdict import Flaw, Judged, Verdict

_MOST_REPAIRS = 3  # of a clip's samples, the best first
_SCORE_DECIMALS = 4


class Checker(ClipDoer):
    """A job has one clip, or all those of a shot, which are also judged against each other."""

    def __init__(self, request: CheckRequest, kernel_cache: Path | None) -> None:
        super().__init__(request.out)
        start_quietly(kernel_cache)
        require_known_limits(request.limits, Subject.MOTION)
        self._request = request
        self._options = MotionOptions(**request.reading)

    def compile_kernels(self) -> None:
        load_kernels(CPU)

    def _work_on(self, job: ClipJob) -> list[str]:
        clips = [self.out / name for name in job.clips]
        verdicts, ranking = self._judge(clips)
        if self._request.repair and [clip for clip in clips if self._repair(clip, _of(clip, ranking.motions))]:
            verdicts, ranking = self._judge(clips)
        for clip, verdict in zip(clips, verdicts, strict=True):
            verdict.write(clip)
        return [warning for one in ranking.motions for warning in one.warnings]

    def _judge(self, clips: list[Path]) -> tuple[list[Verdict], Ranking]:
        states = [ClipState.of(clip) for clip in clips]
        inputs = [stamps_of(state.path, state.judged_files) for state in states]  # so that a later edit shows
        files = [state.path / name for state in states for name in state.fresh_motions]
        ranking = finish(rank_stepwise(files, None, self._request.limits, options=self._options))
        verdicts = [
            Verdict(
                inputs=stamps,
                meshes=state.meshes,
                motions=tuple(_judged(one, state.path) for one in _of(state.path, ranking.motions)),
                errors=tuple(dict.fromkeys(_errors_of(state.path, ranking))),
                judged_with=self._request.judged_with,
                has_tried_repair=self._request.repair,
            )
            for state, stamps in zip(states, inputs, strict=True)
        ]
        return verdicts, ranking

    def _repair(self, clip: Path, motions: list[Ranked]) -> bool:
        """Whether a copy was written, which it is only if it passes. The sample itself stays."""
        if not motions or motions[0].passed:
            return False
        plan = read_plan(clip)
        for one in [one for one in motions if not one.passed and not is_repaired(one.path.name)][:_MOST_REPAIRS]:
            if os.path.lexists(copy := one.path.with_name(f"{one.path.stem}{REPAIRED}.npz")):
                continue
            file, motion_world = read_for(plan, one.path, self._options)
            mended, before, after = repaired(plan, motion_world, self._request.limits)
            if after.passed and not before.passed:  # one that only meets another actor is not mended by this
                write_for(plan, copy, mended.poses, file)
                return True
        return False


def _of(clip: Path, motions: Iterable[Ranked]) -> list[Ranked]:
    """Kimodo's come first, or a preview that lies beside them would nearly always be the best."""
    own = (one for one in motions if one.path.is_relative_to(clip))
    return sorted(own, key=lambda one: not is_kimodos(one.path.relative_to(clip).as_posix()))


def _errors_of(clip: Path, ranking: Ranking) -> list[str]:
    """Each begins with its file. They are given paths from the clip's folder, which may be moved."""
    folders = (f"{clip.absolute()}{os.sep}", f"{clip}{os.sep}")
    own = [error.removeprefix(folder) for error in ranking.errors for folder in folders if error.startswith(folder)]
    return own if own or _of(clip, ranking.motions) else list(ranking.errors)


def _judged(one: Ranked, clip: Path) -> Judged:
    review = one.review
    flaws: dict[str, Flaw] = {}
    for fault in review.faults:
        flaws.setdefault(fault.code, Flaw(code=fault.code, sentence=fault.sentence, suggestion=fault.suggestion))
    worst = {code: review.worst(code) for code in review.measures}
    return Judged(
        file=one.path.relative_to(clip).as_posix(),
        passed=one.passed,
        score=round(review.score, _SCORE_DECIMALS),
        flaws=tuple(flaws.values()),
        margins={code: rounded_margin(fault.limit - fault.value) for code, fault in worst.items()},
    )
