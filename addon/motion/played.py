"""Finding and clearing the played motion. Panels ask on every draw, so it loads nothing heavy."""

from typing import Any

import bpy
from bpy.types import Collection, Object, Scene, TimelineMarker

from ...core.base.stepwise import Stepwise, finish
from ...core.base.words import listed
from ..storage.characters import action_of, character_in

COLLECTION_NAME = "Smart Sockets Motion"
_KEPT_NAME = "Kept Motion"
_CLEARING = "Clearing the motion"
TITLE = "smart_sockets_playback"
"""A custom property of the collection, which says what it shows."""
ORIGINAL = "smart_sockets_original"
DISPLAY = "smart_sockets_display"
"""Of a moving double: the user's object, and how that was drawn before."""
RANGE = "smart_sockets_range"
OWN_RANGE = "smart_sockets_own_range"
"""Of the collection: the scene's preview range from before, and the one that playing set."""
MOTION_FILE = "smart_sockets_motion_file"
CLIP_FOLDER = "smart_sockets_clip_folder"
"""Of the collection, for an imported motion only: the absolute paths of its file, and of the clip or plain Kimodo
folder that holds the file. The folder is empty text if none does."""
MOTION_OPTIONS = "smart_sockets_motion_options"
"""Of the collection: what the artist said about the file, as the fields of `MotionOptions`."""
RATE = "smart_sockets_rate"
"""Of the collection: the scene's frames a second when it was keyed. Without it, a frame is one of the clip's."""
PATHS = "smart_sockets_paths"
"""Of the collection: the name and the matrices of each object that moves."""
CHARACTER = "smart_sockets_character"
PREVIEW = "smart_sockets_preview"
"""Of the collection: the rig that plays it too, and the action that it has for that."""
CAST = "smart_sockets_cast"
"""Of the collection, if it shows a shot: a `CHARACTER` and a `PREVIEW` for each actor who has a rig."""
PREVIEW_NAME = "Smart Sockets Preview"
OURS = "smart_sockets_played"
"""Of the objects and timeline markers that go when the motion does."""
SIMULATED = "smart_sockets_simulated"
"""Of the collection, if it shows key poses being held, and not a whole clip."""
REVIEW = "smart_sockets_review"
"""Of the collection, once its motion has been checked: the verdict and the faults, as JSON."""


def find(scene: Scene) -> Collection | None:
    return next((child for child in scene.collection.children_recursive if TITLE in child and not child.library), None)


def whole_clip(scene: Scene) -> Collection | None:
    """What can be checked and repaired."""
    collection = find(scene)
    return None if collection is None or SIMULATED in collection or CAST in collection else collection


def preview_range(scene: Scene) -> tuple[int, int, int]:
    return int(scene.use_preview_range), scene.frame_preview_end, scene.frame_preview_start


def add_mark(scene: Scene, name: str, frame: int) -> None:
    marker = scene.timeline_markers.new(name, frame=frame)
    marker[OURS] = _as_made(marker)
    marker.select = False


def clear_marks(scene: Scene) -> None:
    """One that was moved, renamed or bound to a camera is the artist's. Release 0.1.0 noted only that it made one."""
    for marker in [marker for marker in scene.timeline_markers if marker.get(OURS)]:
        is_as_made = marker[OURS] == _as_made(marker) if isinstance(marker[OURS], str) else marker.name.startswith("! ")
        if is_as_made and marker.camera is None:
            scene.timeline_markers.remove(marker)
        else:
            del marker[OURS]


def clear(scene: Scene) -> list[str]:
    return finish(clear_stepwise(scene))


def clear_stepwise(scene: Scene) -> Stepwise[list[str]]:
    """Put back what playing changed. What the artist has added or worked on stays, and a note says so."""
    clear_marks(scene)
    if (collection := find(scene)) is None:
        return []
    items = [item for item in scene.objects if OURS in item and item.library is None]
    for item in items:
        if (original := item.get(ORIGINAL)) is not None and original.display_type == "WIRE":
            original.display_type = item[DISPLAY]
    kept = yield from _keep_or_remove(items)
    kept_actions = []
    for record in (collection, *collection.get(CAST, ())):
        yield _CLEARING
        kept_actions += _take_preview_off(scene, record)
    if tuple(collection.get(OWN_RANGE, preview_range(scene))) == preview_range(scene):
        was_on, scene.frame_preview_end, scene.frame_preview_start = collection[RANGE]
        scene.use_preview_range = bool(was_on)
    if not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)
    else:
        for name in [name for name in collection.keys() if name.startswith("smart_sockets_")]:  # noqa: SIM118
            collection.pop(name, None)
        if kept and collection.name.startswith(COLLECTION_NAME):
            collection.name = _KEPT_NAME
    kept += kept_actions
    return [f"Kept {listed(kept)}, which you have worked on. It is yours to delete"] if kept else []


def replaced_by(scene: Scene, work: Stepwise[list[str]]) -> Stepwise[list[str]]:
    """Clear the played motion, and then do the work. Returns the notes of both."""
    notes = yield from clear_stepwise(scene)
    return notes + (yield from work)


def clear_for_another_character(scene: Scene) -> None:
    if (collection := find(scene)) is not None and collection.get(CHARACTER) not in (None, character_in(scene)):
        clear(scene)


def _take_preview_off(scene: Scene, record: Any) -> list[str]:
    """`record` is the collection, or one of its cast. Returns the action's name if it is kept."""
    from ..character import own_pose  # which loads NumPy
    from ..storage.touched import is_action_touched

    rig, action = (record.pop(name, None) for name in (CHARACTER, PREVIEW))
    if action is None:
        return []
    is_on = rig is not None and action_of(rig) == action
    is_kept = is_action_touched(rig) if is_on else action.users > 0
    if is_on:
        rig.animation_data.action = None
        own_pose.release(scene, rig)
    if is_kept:
        action.use_fake_user = True
        return [action.name]
    bpy.data.actions.remove(action)
    return []


def _keep_or_remove(items: list[Object]) -> Stepwise[list[str]]:
    """Returns the names of what is kept. A rig keeps the objects that it moves."""
    from ..storage.touched import hand_over, is_changed, touched_among  # which loads NumPy

    changed = set()
    for item in items:
        yield _CLEARING
        changed |= {item} if is_changed(item) else set()
    kept = touched_among(items, changed)
    if any(item.type == "ARMATURE" and item.children for item in kept):
        kept |= {item for item in items if item.type == "MESH" and item.parent is None}
    for item in kept:
        hand_over(item)
        for name in (OURS, ORIGINAL, DISPLAY):
            item.pop(name, None)
    gone = [item for item in items if item not in kept]
    actions = [item.animation_data.action for item in gone if item.animation_data]
    blocks = [block for block in (*(item.data for item in gone), *actions) if block is not None and block.users == 1]
    bpy.data.batch_remove([*gone, *blocks])
    return sorted(item.name for item in kept if item.parent not in kept)


def _as_made(marker: TimelineMarker) -> str:
    return f"{marker.frame} {marker.name}"
