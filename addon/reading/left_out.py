"""What a Blender scene holds that is not part of the room, and which of it the user should hear about."""

from collections.abc import Collection, Iterator
from functools import cached_property

import bpy
from bpy.types import Object, Scene

from ..storage.characters import cast_in, character_in, is_part_of, take_on
from ..storage.object_key import Key
from ..storage.properties import MANNEQUIN_MARK, is_socket_empty

_GEOMETRY = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_MOST_NAMED = 5


class LeftOut:
    """Serves one reading."""

    def __init__(self, scene: Scene) -> None:
        self._people = [item for item in scene.objects if item.type == "ARMATURE" and take_on(item)]
        self._people += filter(None, [character_in(scene), *cast_in(scene)])

    def is_helper(self, item: Object) -> bool:
        """A person whom we move, or what is not drawn solid and either is not rendered or cuts another object."""
        if item.display_type in ("WIRE", "BOUNDS") and (item.hide_render or Key.of(item) in self._cutters):
            return True
        return is_socket_empty(item) or MANNEQUIN_MARK in item or any(is_part_of(item, rig) for rig in self._people)

    def warnings(self, scene: Scene, instanced: Collection[Key]) -> Iterator[str]:
        """Cutters, bones' shapes and the sources of instances are hidden on purpose, so they go unmentioned."""
        shapes = {bone.custom_shape for item in scene.objects if item.pose for bone in item.pose.bones}
        hidden = sorted(
            item.name
            for item in scene.objects
            if not item.visible_get() and (item.type in _GEOMETRY or item.instance_collection)
            if item not in shapes
            if not (self.is_helper(item) or Key.of(item) in instanced or Key.of(item) in self._cutters)
        )
        if hidden:
            more = f" and {len(hidden) - _MOST_NAMED} more" if len(hidden) > _MOST_NAMED else ""
            yield f"Hidden objects are left out: {', '.join(hidden[:_MOST_NAMED])}{more}."
        for library in bpy.data.libraries:
            if library.is_missing:
                yield f"The linked library {library.filepath} is missing, and its objects with it."

    @cached_property
    def _cutters(self) -> set[Key]:
        booleans = (modifier for item in bpy.data.objects for modifier in item.modifiers if modifier.type == "BOOLEAN")
        cutters = set()
        for boolean in booleans:
            if boolean.operand_type == "OBJECT" and boolean.object:
                cutters.add(Key.of(boolean.object))
            elif boolean.operand_type == "COLLECTION" and boolean.collection:
                cutters.update(map(Key.of, boolean.collection.all_objects))
        return cutters


def is_template(item: Object) -> bool:
    """An object that its parent copies onto vertices or faces. The viewport draws it too, but a render does not."""
    return item.parent is not None and item.parent.instance_type in ("VERTS", "FACES")
