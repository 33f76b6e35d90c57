"""Sockets that came from an engine's file, as empties under their objects. Reading them writes nothing."""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...core.base.arrays import vec3
from ...core.sockets.flat import PREFIX, FoundNode, FoundSlots, orphan_warning, slots_from_nodes
from ...core.solver.limits import require_known_limits
from .object_key import Key
from .properties import is_socket_empty


class SocketEmpties:
    """Those of the whole file, hidden or not. It serves until the scene changes."""

    def __init__(self) -> None:
        self._nodes: dict[Key, list[FoundNode]] = {}
        self._orphans: list[Object] = []
        for item in filter(is_socket_empty, bpy.data.objects):
            # World matrices are coarse far from the origin, and stale in a hidden collection.
            node_to_owner = Matrix.Identity(4)
            owner = item
            while owner is not None and is_socket_empty(owner):
                node_to_owner = owner.matrix_parent_inverse @ owner.matrix_basis @ node_to_owner
                owner = owner.parent
            if owner is None:
                self._orphans.append(item)
            else:
                node = FoundNode(item.name, vec3(node_to_owner.translation[:]), dict(_properties(item)))
                self._nodes.setdefault(Key.of(owner), []).append(node)

    def slots_of(self, home: Object, object_name: str) -> FoundSlots:
        """None once the object has stored sockets of its own, even if they were all removed since."""
        stored = home.smart_sockets
        nodes = [] if stored.slots or stored.format else self._nodes.get(Key.of(home), [])
        return slots_from_nodes(object_name, nodes, vet=lambda overrides: require_known_limits(overrides.limits))

    def slots_in(self, scene: bpy.types.Scene, homes: Mapping[str, Key]) -> FoundSlots:
        """`homes` has the Blender object of each scene object, by its name."""
        found = [self.slots_of(homes[name].find(), name) for name in sorted(homes) if homes[name] in self._nodes]
        orphans = [orphan_warning(item.name) for item in self._orphans if item.name in scene.objects]
        return FoundSlots(
            slots=tuple(slot for one in found for slot in one.slots),
            warnings=(*(warning for one in found for warning in one.warnings), *orphans),
        )


def _properties(item: Object) -> Iterator[tuple[str, Any]]:
    """A value that is not flat is of no use, so any other type stands in for it."""
    for key, value in item.items():
        if key.startswith(PREFIX):
            yield key, value if isinstance(value, str | int | float) else {}
