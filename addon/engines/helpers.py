"""Which of our objects and actions an artist's own export leaves out."""

import bpy
from bpy.types import Action, Object

from ..importing.clip_selection import CLIP, MARKER
from ..motion.played import OURS
from ..storage.properties import MANNEQUIN_MARK


class Helpers:
    """Serves one export. With `selected_only`, a selected helper is wanted.

    `bodies` are those of wanted rigs. They cannot be selected, and so must be added.
    """

    def __init__(self, selected_only: bool) -> None:
        mannequins = {scene.smart_sockets.mannequin for scene in bpy.data.scenes}
        helpers = {item for item in bpy.data.objects if _is_helper(item, mannequins)}
        wanted = {item for item in helpers if selected_only and item.select_get()}
        self.bodies = {item for item in helpers if item.parent in wanted and item.hide_select}
        others = [item for item in bpy.data.objects if item not in helpers] if helpers else []
        skinning = {modifier.object for item in others for modifier in item.modifiers if modifier.type == "ARMATURE"}
        self.objects = helpers - wanted - self.bodies - skinning
        # Both exporters offer every action of the file to the artist's own rig.
        self.actions = _actions_of(self.objects) - _actions_of({*others, *(helpers - self.objects)})


def _is_helper(item: Object, mannequins: set[Object | None]) -> bool:
    """A rig that was handed over to the artist still has its mark, but is no longer played or the scene's own."""
    if MANNEQUIN_MARK not in item:
        return CLIP in item or MARKER in item
    is_stray_body = item.parent is None and item.type == "MESH" and item.hide_select
    return (
        OURS in item or item in mannequins or (item.parent is not None and item.parent in mannequins) or is_stray_body
    )


def _actions_of(items: set[Object]) -> set[Action]:
    return {item.animation_data.action for item in items if item.animation_data} - {None}
