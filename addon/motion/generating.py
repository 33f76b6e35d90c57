"""Watches a run of Kimodo from a timer, and has its motion shown when it ends. It loads nothing heavy."""

from dataclasses import dataclass, replace
from pathlib import Path

import bpy
from bpy.types import Context, Window

from ...core.base.errors import SmartSocketsError
from ...core.kimodo.generating import KimodoProcess, KimodoProgress
from ..screen import redraw, redraw_sidebars, told_as_a_bug

_WATCHING_SECONDS = 0.25


@dataclass
class Run:
    generation: KimodoProcess
    scene_uid: int
    progress: KimodoProgress


@dataclass(frozen=True)
class RunOutcome:
    """What the panel has to say of the last run."""

    failed: bool
    sentences: tuple[str, ...]
    log: Path


class Generating:
    """There is one run at a time."""

    def __init__(self) -> None:
        self.run: Run | None = None
        self.outcome: RunOutcome | None = None
        self.timer = self.tick  # Blender knows a timer by its identity, and each look-up binds a new method

    def start(self, context: Context, generation: KimodoProcess) -> None:
        self.stop()
        self.run = Run(generation=generation, scene_uid=context.scene.session_uid, progress=generation.progress())
        bpy.app.timers.register(self.timer, first_interval=_WATCHING_SECONDS)

    def stop(self) -> None:
        """End the run, and forget what the last one said."""
        self._end()
        self.outcome = None
        if bpy.app.timers.is_registered(self.timer):
            bpy.app.timers.unregister(self.timer)

    def tick(self) -> float | None:
        """Look at the run, and return the seconds until the next look."""
        if self.run is None:
            return None
        run = self.run
        try:
            if (due := _advance(run)) is None:
                return _WATCHING_SECONDS
            self._end()
            self.outcome = RunOutcome(failed=False, sentences=(), log=run.generation.log)
            window, path = due
            with bpy.context.temp_override(window=window):
                bpy.ops.smart_sockets.show_generated("INVOKE_DEFAULT", True, filepath=str(path))
        except SmartSocketsError as error:
            self.outcome = RunOutcome(failed=True, sentences=(str(error),), log=run.generation.log)
        except Exception as error:
            self.outcome = RunOutcome(failed=True, sentences=(told_as_a_bug(error),), log=run.generation.log)
        self._end()
        redraw()
        return None

    def report(self, sentences: tuple[str, ...], failed: bool = False) -> None:
        """Say how importing the last run's motion went."""
        if self.outcome is not None:
            self.outcome = replace(self.outcome, failed=failed, sentences=sentences)

    def _end(self) -> None:
        if self.run is not None:
            self.run.generation.stop()
        self.run = None


def _advance(run: Run) -> tuple[Window, Path] | None:
    """The motion file, once it is there and a window is free to show it."""
    if (path := run.generation.motion()) is None:
        minutes, seconds = divmod(int(run.generation.seconds), 60)
        text, share = run.generation.progress()
        _tell(run, KimodoProgress(f"{minutes}:{seconds:02d}  {text}", share))
        return None
    if (window := _idle_window(run.scene_uid)) is None:
        _tell(run, KimodoProgress("Done. It is imported when you are back in Object Mode, in its scene", 1.0))
        return None
    return window, path


def _tell(run: Run, progress: KimodoProgress) -> None:
    if progress != run.progress:
        run.progress = progress
        redraw_sidebars()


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
