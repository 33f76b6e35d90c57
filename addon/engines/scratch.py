"""Objects that exist only while a file is written. They may have the names of the artist's own for that long."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import bpy
from bpy.types import ID, Context, Mesh, Object


class Scratch:
    def __init__(self, name: str) -> None:
        self.collection = bpy.data.collections.new(name)
        self._meshes: list[Mesh] = []
        self._lenders: list[tuple[ID, str]] = []

    def new_object(self, name: str, mesh: Mesh | None = None, parent: Object | None = None) -> Object:
        if name not in self.collection.objects:
            self._borrow(bpy.data.objects, name)
        item = bpy.data.objects.new(name, mesh)
        self.collection.objects.link(item)
        item.parent = parent
        return item

    def adopt(self, mesh: Mesh, name: str) -> None:
        """Name a new mesh, and remove it at the end."""
        self._meshes.append(mesh)
        if bpy.data.meshes.get((name, None)) not in self._meshes:
            self._borrow(bpy.data.meshes, name)
        mesh.name = name

    def remove(self) -> None:
        bpy.data.batch_remove([*self.collection.objects, *self._meshes, self.collection])
        for block, name in reversed(self._lenders):
            block.name = name

    def _borrow(self, blocks: Any, name: str) -> None:
        """Exporters write a block's own name, and no two blocks can share one."""
        if (lender := blocks.get((name, None))) is not None:
            with suppress(AttributeError):  # some library overrides cannot be renamed
                lender.name = uuid4().hex
                self._lenders.append((lender, name))


@contextmanager
def scratch_in(context: Context, name: str) -> Iterator[Scratch]:
    scratch = Scratch(name)
    try:
        context.scene.collection.children.link(scratch.collection)
        yield scratch
    finally:
        scratch.remove()
        context.view_layer.update()
