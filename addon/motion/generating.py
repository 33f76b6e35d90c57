"""Watches the one run of Kimodo from a timer, and shows its motion when it ends. It loads nothing heavy before."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Window

from ...core.base.errors import SmartSocketsError
from ...core.kimodo.generating import Generation, Progress
from ..screen import redraw

_WATCHING_SECONDS = 0.25


@dataclass
class Run:
    generation: Generation
    scene_uid: int
    progress: Progress


@dataclass(frozen=True)
class Outcome:
    """What the panel has to say of the last run."""

    failed: bool
    sentences: tuple[str, ...]
    log: Path


run: Run | None = None
outcome: Outcome | None = None


def start(context: Context, generation: Generation) -> None:
    global run
    stop()
    run = Run(generation, context.scene.session_uid, generation.progress())
    bpy.app.timers.register(tick, first_interval=_WATCHING_SECONDS)


@persistent
def stop(*_: Any) -> None:
    """End the run, and forget what the last one said."""
    global run, outcome
    if run is not None:
        run.generation.stop()
    run = outcome = None
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


def register() -> None:
    bpy.app.handlers.load_pre.append(stop)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(stop)
    stop()


def tick() -> float | None:
    """Seconds until it should be called again."""
    global run, outcome
    if run is None:
        return None
    try:
        outcome = _advance(run)
    except SmartSocketsError as error:
        outcome = Outcome(True, (str(error),), run.generation.log)
    except Exception as error:
        traceback.print_exc()
        bug = f"Unexpected {type(error).__name__}, which is a bug in Smart Sockets: {error}"
        outcome = Outcome(True, (bug,), run.generation.log)
    if outcome is None:
        return _WATCHING_SECONDS
    run.generation.stop()
    run = None
    redraw()
    return None


def _advance(run: Run) -> Outcome | None:
    if (path := run.generation.motion()) is None:
        minutes, seconds = divmod(int(run.generation.seconds), 60)
        text, share = run.generation.progress()
        _tell(run, Progress(f"{minutes}:{seconds:02d}  {text}", share))
        return None
    if (window := _idle_window(run.scene_uid)) is None:
        _tell(run, Progress("Done. It is imported when you are back in Object Mode, in its scene", 1.0))
        return None
    with bpy.context.temp_override(window=window):
        return Outcome(False, _show(bpy.context, path), run.generation.log)


def _tell(run: Run, progress: Progress) -> None:
    if progress != run.progress:
        run.progress = progress
        for window in bpy.context.window_manager.windows:
            for region in (region for area in window.screen.areas for region in area.regions if region.type == "UI"):
                region.tag_redraw()  # only sidebars, since a heavy scene is slow to draw


def _idle_window(scene_uid: int) -> Window | None:
    """Adding a rig in the middle of an edit or a drag would spoil both."""
    windows = bpy.context.window_manager.windows
    if any(window.modal_operators for window in windows):
        return None
    for window in windows:
        active = window.view_layer.objects.active
        if window.scene.session_uid == scene_uid and (active is None or active.mode == "OBJECT"):
            return window
    return None


def _show(context: Context, path: Path) -> tuple[str, ...]:
    from ..live.live import current
    from . import markers, motion_import, playback

    live = current(context)
    placed = motion_import.placed(context, live, path, None)
    playback.show(
        context, live.reading, motion_import.title_of(path), placed.motion, markers.first_frame(context.scene)
    )
    motion_import.note_source(context, path)
    live.refresh(context)
    live.show(context)
    bpy.ops.ed.undo_push(message="Import Generated Motion")
    return tuple(f"{path.name}: {warning}" for warning in placed.warnings)
