"""Finding an imported Kimodo clip from the selection. Panels call it, so it loads nothing heavy."""

from bpy.types import Context, Object

# Custom properties, which a file keeps even where the extension is not installed.
CLIP = "_kimodo_clip"
SOURCE = "kimodo_folder"
MARKER = "_kimodo_marker"


def active_clip(context: Context) -> Object | None:
    """The parent of a clip, if it or one of its markers is the active object."""
    item = context.view_layer.objects.active
    return next((one for one in (item, item and item.parent) if one is not None and CLIP in one), None)
