"""What the Check panel shows. Panels ask on every draw, so it loads nothing heavy."""

import json
from typing import Any, NamedTuple

from bpy.types import Scene

from . import played as playback_lookup


class RankedFile(NamedTuple):
    name: str
    path: str
    fault_count: int
    score: float


ranking: list[RankedFile] = []
"""The last files that were ranked, the best first. It is about files on disk, so it is neither saved nor undone."""


def verdict(scene: Scene) -> dict[str, Any] | None:
    played = playback_lookup.find(scene)
    return (
        None if played is None or playback_lookup.REVIEW not in played else json.loads(played[playback_lookup.REVIEW])
    )
