"""Finding and clearing the played motion. Panels ask on every draw, so it loads nothing heavy."""

import bpy
from bpy.types import Collection, Scene

TITLE = "smart_sockets_playback"
"""A custom property of the collection, which says what it shows."""
ORIGINAL = "smart_sockets_original"
DISPLAY = "smart_sockets_display"
"""Of a moving double: the user's object, and how that was drawn before."""
RANGE = "smart_sockets_range"
"""Of the collection: the scene's preview range from before."""
MOTION_FILE = "smart_sockets_motion_file"
CLIP_FOLDER = "smart_sockets_clip_folder"
"""Of the collection, for an imported motion only: the absolute paths of its file, and of the clip or plain Kimodo
folder that holds the file. The folder is empty text if none does."""
OURS = "smart_sockets_played"
"""Of the objects and timeline markers that go when the motion does."""
SIMULATED = "smart_sockets_simulated"
"""Of the collection, if it shows key poses being held, and not a whole clip."""
REVIEW = "smart_sockets_review"
"""Of the collection, once its motion has been checked: the verdict and the faults, as JSON."""


def find(scene: Scene) -> Collection | None:
    return next((child for child in scene.collection.children if TITLE in child and not child.library), None)


def whole_clip(scene: Scene) -> Collection | None:
    """What can be checked and repaired."""
    return None if (collection := find(scene)) is None or SIMULATED in collection else collection


def clear_marks(scene: Scene) -> None:
    for marker in [marker for marker in scene.timeline_markers if marker.get(OURS)]:
        scene.timeline_markers.remove(marker)


def clear(scene: Scene) -> None:
    """Put back what playing changed. Whatever the user has added to the collection stays."""
    clear_marks(scene)
    if (collection := find(scene)) is None:
        return
    items = [item for item in collection.objects if OURS in item]
    for item in items:
        if (original := item.get(ORIGINAL)) is not None and original.display_type == "WIRE":
            original.display_type = item[DISPLAY]
    actions = [item.animation_data.action for item in items if item.animation_data]
    blocks = [block for block in (*(item.data for item in items), *actions) if block is not None and block.users == 1]
    bpy.data.batch_remove([*items, *blocks])
    was_on, scene.frame_preview_end, scene.frame_preview_start = collection[RANGE]
    scene.use_preview_range = bool(was_on)
    if collection.objects or collection.children:
        for name in (TITLE, RANGE, MOTION_FILE, CLIP_FOLDER, SIMULATED, REVIEW):
            collection.pop(name, None)
    else:
        bpy.data.collections.remove(collection)
