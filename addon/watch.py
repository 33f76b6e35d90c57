"""Notices changes to the scene, and gives the live results their slices of time."""

import time
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ..core.base.errors import SmartSocketsError
from ..core.base.stepwise import WAITING
from .screen import redraw, told_as_a_bug
from .session import Session, get_session
from .storage import edits
from .storage.properties import MANNEQUIN_MARK, is_socket_empty

_IDLE_SECONDS = 0.25
_WATCHING_SECONDS = 0.03
_FOLDER_SECONDS = 3.0


def _on_edit() -> None:
    get_session().changes.mark_scene()


@persistent
def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    session = get_session()
    if session.live is None:
        return
    updates = [update for update in depsgraph.updates if isinstance(update.id, Object)]
    others = [update for update in updates if MANNEQUIN_MARK not in update.id.original]
    session.changes.mark_meshes(update.id.original.session_uid for update in others if update.is_updated_geometry)
    session.changes.mannequin |= len(others) < len(updates)
    if others or not updates:
        session.changes.mark_scene()


@persistent
def _on_frame(*_: Any) -> None:
    session = get_session()
    if session.live is None or session.changes.meshes is None:
        return
    others = (item for item in bpy.context.scene.objects if MANNEQUIN_MARK not in item)
    moving = (item for item in others if item.modifiers or getattr(item.data, "shape_keys", None))
    session.changes.mark_meshes(item.session_uid for item in moving)
    session.changes.mark_scene()
    session.live.pose_again()  # a stray keyframe on the mannequin must not win over the solver


@persistent
def _on_undo(*_: Any) -> None:
    session = get_session()
    session.searched_object_count = None
    session.changes.mark_everything()
    if session.live is not None:
        session.live.end_drag()
        session.live.release_mannequin()
        session.changes.mannequin = True


@persistent
def _before_load(*_: Any) -> None:
    get_session().generating.stop()


@persistent
def _on_load(*_: Any) -> None:
    get_session().forget_file()


_HANDLERS = {
    "depsgraph_update_post": _on_update,
    "frame_change_post": _on_frame,
    "undo_post": _on_undo,
    "redo_post": _on_undo,
    "load_pre": _before_load,
    "load_post": _on_load,
}


def register() -> None:
    edits.listeners.append(_on_edit)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)
    if not bpy.app.background:
        bpy.app.timers.register(_tick, first_interval=_IDLE_SECONDS, persistent=True)


def unregister() -> None:
    edits.listeners.remove(_on_edit)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)


def _tick() -> float:
    """A problem is shown in the panel, and work waits for the next change. Raising would end the timer for good."""
    session = get_session()
    try:
        return _slice(session)
    except SmartSocketsError as error:
        session.problem = str(error)
    except Exception as error:
        session.problem = told_as_a_bug(error)
    session.loading = None
    session.activity = None
    session.changes.scene = False
    redraw()
    return _IDLE_SECONDS


def _slice(session: Session) -> float:
    """Do a little of what is due, and return the seconds until the next slice."""
    windows = bpy.context.window_manager.windows
    _look_for_interactions(session)
    is_stuck = session.problem and not session.changes.scene
    if not windows or is_stuck or session.is_operating or windows[0].screen.is_animation_playing:
        return _IDLE_SECONDS
    if session.live is None:
        return _start_if_needed(session)
    session.problem = None
    if session.changes.scene and session.live.dragged is None and not session.can_read_quickly(bpy.context):
        return 0.0
    user_is_busy = any(window.modal_operators for window in windows)
    return 0.0 if session.live.tick(bpy.context, user_is_busy) else _WATCHING_SECONDS


def _look_for_interactions(session: Session) -> None:
    """A colleague may have saved one. That must not disturb a drag, or a pose that is being made."""
    is_busy = bpy.context.mode != "OBJECT" or any(one.modal_operators for one in bpy.context.window_manager.windows)
    if not is_busy and time.monotonic() > session.looked_for_interactions_at + _FOLDER_SECONDS:
        session.looked_for_interactions_at = time.monotonic()
        session.catch_up_with_interactions(bpy.context)


def _start_if_needed(session: Session) -> float:
    """Nothing heavy is loaded until a file has sockets."""
    if session.loading is None:
        if not _has_work(session):
            return _IDLE_SECONDS
        session.loading = session.get_ready(bpy.context)
    before = session.activity
    session.activity = next(session.loading, None)
    if session.activity is None:
        session.loading = None
        session.refreshed_live(bpy.context).show(bpy.context)
    if session.activity != before:
        redraw()
    return _WATCHING_SECONDS if session.activity and session.activity.startswith(WAITING) else 0.0


def _has_work(session: Session) -> bool:
    stored = bpy.context.scene.smart_sockets
    if (
        stored.steps
        or stored.shot.actors
        or stored.shot.overrides
        or stored.character
        or stored.posed_character
        or bpy.context.window_manager.smart_sockets.shows_joint
    ):
        return True
    if len(bpy.data.objects) == session.searched_object_count and not session.problem:
        return False
    session.searched_object_count = len(bpy.data.objects)
    return any(item.smart_sockets.slots or is_socket_empty(item) for item in bpy.data.objects)
