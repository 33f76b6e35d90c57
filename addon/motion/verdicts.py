"""What the Check panel shows. Panels ask on every draw, so it loads nothing heavy."""

import json
from typing import Any, NamedTuple

from bpy.types import Scene

from . import played


class RankedFile(NamedTuple):
    name: str
    path: str
    fault_count: int
    """Being stale counts as one."""
    score: float


def verdict(scene: Scene) -> dict[str, Any] | None:
    """What checking the played motion found, if it has been checked."""
    collection = played.find(scene)
    if collection is None or played.REVIEW not in collection:
        return None
    return json.loads(collection[played.REVIEW])
