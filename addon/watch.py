"""Notices changes to the scene, and gives the live results their slices of time."""

import traceback
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import WAITING, Stepwise
from . import kernels, state
from .screen import redraw
from .storage.properties import MANNEQUIN_MARK

_IDLE_SECONDS, _WATCHING_SECONDS = 0.25, 0.03

_loading: Stepwise[None] | None = None
_objects_when_last_searched = -1


@persistent
def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if state.live is None:
        return
    updates = [update for update in depsgraph.updates if isinstance(update.id, Object)]
    others = [update for update in updates if MANNEQUIN_MARK not in update.id.original]
    if state.changed_meshes is not None:
        state.changed_meshes.update(update.id.original.session_uid for update in others if update.is_updated_geometry)
    state.mannequin_changed |= len(others) < len(updates)
    if others or not updates:
        state.mark_changed()


@persistent
def _on_frame(*_: Any) -> None:
    if state.live is not None and state.changed_meshes is not None:
        others = (item for item in bpy.context.scene.objects if MANNEQUIN_MARK not in item)
        moving = (item for item in others if item.modifiers or getattr(item.data, "shape_keys", None))
        state.changed_meshes.update(item.session_uid for item in moving)
        state.live.pose_again()  # a stray keyframe on the mannequin must not win over the solver
        state.mark_changed()


@persistent
def _on_undo(*_: Any) -> None:
    global _objects_when_last_searched
    _objects_when_last_searched, state.changed_meshes = -1, None
    state.mark_changed()
    if state.live is not None:
        state.live.draft = None
        state.live.release_mannequin()
        state.mannequin_changed = True


@persistent
def _on_load(*_: Any) -> None:
    state.forget_file()
    _on_undo()


_HANDLERS = {
    "depsgraph_update_post": _on_update,
    "frame_change_post": _on_frame,
    "undo_post": _on_undo,
    "redo_post": _on_undo,
    "load_post": _on_load,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)
    if not bpy.app.background:
        bpy.app.timers.register(_tick, first_interval=_IDLE_SECONDS, persistent=True)


def unregister() -> None:
    global _loading
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    _loading = state.activity = None
    kernels.stop()
    _on_load()


def _tick() -> float:
    """A problem is shown in the panel, and work waits for the next change. Raising would end the timer for good."""
    global _loading
    try:
        return _slice()
    except SmartSocketsError as error:
        state.problem = str(error)
    except Exception as error:
        traceback.print_exc()
        state.problem = f"Unexpected {type(error).__name__}, which is a bug in Smart Sockets: {error}"
    _loading, state.activity, state.scene_changed = None, None, False
    redraw()
    return _IDLE_SECONDS


def _slice() -> float:
    windows = bpy.context.window_manager.windows
    if not windows or (state.problem and not state.scene_changed) or windows[0].screen.is_animation_playing:
        return _IDLE_SECONDS
    if state.live is None:
        return _start_if_needed()
    busy = any(window.modal_operators for window in windows)
    return 0.0 if state.live.tick(bpy.context, busy) else _WATCHING_SECONDS


def _start_if_needed() -> float:
    """Nothing heavy is loaded until a file has sockets."""
    global _loading, _objects_when_last_searched
    if _loading is None:
        steps = bpy.context.scene.smart_sockets.steps
        if len(bpy.data.objects) == _objects_when_last_searched and not (state.problem or steps):
            return _IDLE_SECONDS
        _objects_when_last_searched = len(bpy.data.objects)
        if not steps and not any(item.smart_sockets.slots for item in bpy.data.objects):
            return _IDLE_SECONDS
        _loading = kernels.get_ready()
    before, state.activity = state.activity, next(_loading, None)
    if state.activity is None:
        from .live.live import current

        _loading = None
        current(bpy.context).show(bpy.context)
    if state.activity != before:
        redraw()
    return _IDLE_SECONDS if state.activity and state.activity.startswith(WAITING) else 0.0
