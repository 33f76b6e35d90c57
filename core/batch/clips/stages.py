"""Which clips each stage has still to do, and the run that does them."""

import hashlib
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

from ...base.errors import FileError, SmartSocketsError
from ...base.files import read_json, write_json
from ...base.ledger import amending
from ...base.records import stamps_of
from ...kimodo.generation import Generation, is_kimodos
from ...kimodo.names import META_FILE
from ...settings import SEED_COUNT
from ..discovery import exports_in, is_export
from ..output import Output
from ..request import CheckRequest, ClipJob, ClipOutcome
from ..run import Runner
from .rows import ClipRow
from .state import KIMODO_INPUTS, ClipState, ClipStatus


def is_output(folder: Path) -> bool:
    """Whether it holds the folders of exported scenes."""
    return bool(exports_in(folder))


def output_at(folder: Path) -> Output:
    if is_output(folder):
        return Output(folder)
    if not folder.is_dir():
        raise FileError(folder, "is not a folder" if folder.exists() else "no such folder")
    above = next((one.parent for one in (folder.resolve(), folder.resolve().parent) if is_export(one)), None)
    if above is not None:
        raise FileError(folder, f"is only a part of an output; name the whole output, {above}")
    raise FileError(folder, "holds no exported scene; name the --out of an export")


def outcomes_of(output: Output | None, jobs: Sequence[ClipJob], runner: Runner) -> Generator[ClipOutcome, None, None]:
    """The table follows as they finish."""
    if not jobs:
        return
    with closing(runner(jobs)) as outcomes:
        for done, outcome in enumerate(outcomes):
            if outcome.ends_the_run:
                raise SmartSocketsError(f"{outcome.error}. {len(jobs) - done:,} of {len(jobs):,} are left to do")
            yield outcome
            if output is not None:
                output.has_news = True
                output.table.refresh_if_due()


def to_generate(output: Output, model: str | None) -> list[ClipJob]:
    """By skeleton, so that each model is loaded once."""
    usable = ((row, state) for row, state in output.table.clips() if row.skeleton and not _is_damaged(row, state))
    jobs = [ClipJob((row.clip,), skeleton=row.skeleton) for row, state in usable if state.needs_generating(model)]
    return sorted(jobs, key=lambda job: job.skeleton)


def note_failed_generation(clip: Path, error: str) -> None:
    """It is for the table alone, since a clip with no motion is tried again anyway."""
    with suppress(FileError):
        if not (state := ClipState.of(clip)).fresh_motions:
            state.set_kimodos_aside()  # the record that made them stale is about to go
            Generation(inputs=stamps_of(clip, KIMODO_INPUTS), error=error, attempts=state.attempts).write(clip)


def to_check(output: Output, request: CheckRequest, force: bool) -> list[ClipJob]:
    """The actors of a shot are judged together, and again if any of them has a new motion."""

    def is_due(row: ClipRow, state: ClipState) -> bool:
        verdict = state.verdict
        if force or verdict is None or verdict.judged_with != request.judged_with or verdict.errors:
            return True
        return request.repair and row.status == ClipStatus.FAILED and not verdict.has_tried_repair

    usable = ((row, state) for row, state in output.table.clips() if not _is_damaged(row, state))
    with_motions = ((row, state) for row, state in usable if state.fresh_motions)
    by_shot = groupby(with_motions, lambda pair: pair[0].scene if pair[0].actor else pair[0].clip)
    groups = (list(group) for _, group in by_shot)
    return [ClipJob(tuple(row.clip for row, _ in group)) for group in groups if any(is_due(*pair) for pair in group)]


def deserves_another_seed(row: ClipRow) -> bool:
    """A clip whose own files cannot be read keeps its motions, which may well be good."""
    has_bad_motion = row.status == ClipStatus.UNREADABLE and is_kimodos(str(row.error).partition(": ")[0])
    return row.status == ClipStatus.FAILED or has_bad_motion


def requeue(state: ClipState) -> None:
    """The new seed is in `meta.json`, so Kimodo run by hand takes it too. It follows from the old one."""
    meta = read_json(state.path / META_FILE)
    digest = hashlib.sha256(repr(meta.get("seed")).encode()).digest()
    with amending(state.path.parent, f"{state.path.name}/{META_FILE}"):
        write_json(state.path / META_FILE, meta | {"seed": int.from_bytes(digest) % SEED_COUNT})
    state.set_kimodos_aside()


def _is_damaged(row: ClipRow, state: ClipState) -> bool:
    """Its own files cannot be read, as against its motions."""
    if row.status != ClipStatus.UNREADABLE:
        return False
    try:
        return state.verdict is None
    except FileError:
        return True
