"""A row of `clips.jsonl`. Every row has every key, so that a table has no holes."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...base.codec import PathText, Whole, decode
from ...base.errors import FileError
from ...base.files import blaming, read_json
from ...base.frame_rate import FPS
from ...base.version import FORMAT
from ...kimodo.generation import is_kimodos, is_repaired
from ...kimodo.names import META_FILE, PRIMITIVE_FILE
from ...reporting.report_file import Report, ReportedSlot
from ...solver.margins import pose_margins
from ..freshness import report_in
from .state import ClipState, ClipStatus, meshes_digest

SPLITS = ("train", "test")
TEST_SHARE = 0.1
_DRAW_BYTES = 4
_DRAW_DECIMALS = 6


@dataclass(frozen=True, kw_only=True)
class ClipRow:
    format: Whole = FORMAT
    clip: PathText
    """`<scene>/<clip>`, which is also the way to its folder from the output's."""
    scene: PathText
    folder: PathText
    scene_file: PathText
    id: str
    object: str
    kind: str
    action: str
    actions: tuple[str, ...]
    style: str
    variation_of: str | None
    actor: str | None
    start_frame: Whole
    skeleton: str = ""
    prompts: tuple[str, ...] = ()
    durations: tuple[float, ...] = ()
    frames: Whole = 0
    key_frame: Whole
    seed: int | None = None
    margins: Mapping[str, float] = field(default_factory=dict)
    split: str
    split_draw: float
    status: str = ClipStatus.UNREADABLE
    motion: PathText | None = None
    model: str | None = None
    attempts: Whole = 0
    samples: Whole = 0
    repaired: bool = False
    score: float | None = None
    reasons: tuple[str, ...] = ()
    reason: str | None = None
    suggestion: str | None = None
    motion_margins: Mapping[str, float] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class _Meta:
    texts: tuple[str, ...] | None = None
    durations: tuple[float, ...] = ()
    text: str = ""
    duration: float = 0.0
    seed: int | None = None


@dataclass(frozen=True)
class _OlderClip:
    """What a report of release 0.1.0 does not say."""

    skeleton: str = ""
    checks: dict[str, dict[str, float]] = field(default_factory=dict)


def draw_of(scene: str) -> float:
    """From 0 to 1, by the name of the scene's folder alone. So no scene changes sides when others come or go."""
    digest = hashlib.sha256(os.fsencode(scene)).digest()
    return round(int.from_bytes(digest[:_DRAW_BYTES]) / 2 ** (8 * _DRAW_BYTES), _DRAW_DECIMALS)


def clips_of_scene(out: Path, scene: str) -> Iterator[tuple[ClipRow, ClipState]]:
    """In the report's order. A clip whose folder was deleted has no row, and one that is damaged says so in its own."""
    if (report := report_in(out / scene)) is None:
        return
    meshes = meshes_digest(out / scene)
    for slot in report.primitives:
        is_a_plain_name = Path(slot.folder).name == slot.folder and slot.folder.strip(".")
        if slot.accepted and is_a_plain_name and os.path.isdir(path := out / scene / slot.folder):  # noqa: PTH112
            row = _reported(scene, report, slot)
            state = ClipState(path, meshes)
            try:
                row = _with_inputs(row, slot, path)
                row = _with_motions(row, state)
            except FileError as error:
                row = replace(row, error=f"{Path(error.path).name}: {error.cause}")
            yield row, state


def _reported(scene: str, report: Report, slot: ReportedSlot) -> ClipRow:
    draw = draw_of(scene)
    return ClipRow(
        clip=f"{scene}/{slot.folder}",
        scene=scene,
        folder=slot.folder,
        scene_file=report.scene,
        id=slot.id,
        object=slot.object,
        kind=slot.kind,
        action=slot.action,
        actions=(*(earlier.partition(":")[0] for earlier in slot.after), slot.action),
        style=slot.style,
        variation_of=slot.variation_of,
        actor=slot.actor or None,
        start_frame=slot.start_frame or 0,
        key_frame=slot.key_frame or 0,
        split=SPLITS[draw < TEST_SHARE],
        split_draw=draw,
    )


def _with_inputs(row: ClipRow, slot: ReportedSlot, clip: Path) -> ClipRow:
    """Prompts are read from Kimodo's own file, so that the user's edits count."""
    meta: _Meta = _decoded(_Meta, clip / META_FILE)
    durations = (meta.duration,) if meta.texts is None else meta.durations
    skeleton = slot.skeleton
    margins = slot.margins
    if not skeleton:
        older: _OlderClip = _decoded(_OlderClip, clip / PRIMITIVE_FILE)
        skeleton = older.skeleton
        margins = pose_margins(
            {key: (one.get("value", 0.0), one.get("limit", 0.0)) for key, one in older.checks.items()}
        )
    return replace(
        row,
        skeleton=skeleton,
        prompts=(meta.text,) if meta.texts is None else meta.texts,
        durations=durations,
        frames=max(sum(int(seconds * FPS) for seconds in durations), 0),
        seed=meta.seed,
        margins=margins,
    )


def _with_motions(row: ClipRow, state: ClipState) -> ClipRow:
    row = replace(row, status=state.status, attempts=state.attempts)
    if (verdict := state.verdict) is None:
        return replace(row, error=state.generation_error)
    row = replace(row, error=next(iter(verdict.errors), None))
    if not verdict.motions:
        return row
    best = verdict.motions[0]
    return replace(
        row,
        motion=f"{row.clip}/{best.file}",
        model=state.model if is_kimodos(best.file) else None,
        samples=sum(not is_repaired(one.file) for one in verdict.motions),
        repaired=is_repaired(best.file),
        score=best.score,
        reasons=tuple(flaw.code for flaw in best.flaws),
        reason=best.flaws[0].sentence if best.flaws else None,
        suggestion=best.flaws[0].suggestion if best.flaws else None,
        motion_margins=best.margins,
    )


def _decoded(kind: type, path: Path) -> Any:
    document = read_json(path)
    with blaming(path):
        return decode(kind, document)
