"""A way to refer to a Blender object without holding it."""

from typing import NamedTuple

import bpy
from bpy.types import Object


class Key(NamedTuple):
    """Finds an object again after an undo, which no Python reference survives."""

    name: str
    library: str | None

    @classmethod
    def of(cls, item: Object) -> "Key":
        return cls(item.name, item.library and item.library.filepath)

    def find(self) -> Object:
        return bpy.data.objects[self.name, self.library]

    def find_if_there(self) -> Object | None:
        return bpy.data.objects.get((self.name, self.library))
