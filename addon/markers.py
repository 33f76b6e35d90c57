"""The active slot's stages and key pose as timeline markers, which can be moved to change its timing."""

import json
from itertools import pairwise

from bpy.types import Scene

from ..core.results import SlotResult

PREFIX = "› "  # noqa: RUF001
KEY = "key pose"


def place(scene: Scene, result: SlotResult | None) -> None:
    """The clip starts where its first marker is, or else on the scene's first frame."""
    stored, existing = scene.smart_sockets, _frames(scene)
    frames: dict[str, int] = {}
    if stored.show_markers and result is not None and result.timeline is not None:
        start = existing.get(result.timeline.stages[0].name, scene.frame_start)
        for stage in result.timeline.stages:
            frames.setdefault(stage.name, start + stage.first_frame)
        frames[KEY] = start + result.timeline.pose_keys[-1].frame
    for marker in list(scene.timeline_markers):
        name = marker.name.removeprefix(PREFIX)
        if name in existing and marker.name.startswith(PREFIX):
            if name not in frames:
                scene.timeline_markers.remove(marker)
            elif marker.frame != frames[name]:
                marker.frame = frames[name]
    for name in frames.keys() - existing.keys():
        scene.timeline_markers.new(PREFIX + name, frame=frames[name]).select = False
    # Kept in the scene, so that an undo restores it together with the markers.
    record = json.dumps([result.slot.id, frames]) if frames and result else ""
    if stored.marker_record != record:
        stored.marker_record = record


def moved_stages(scene: Scene) -> tuple[str, dict[str, int]] | None:
    """If the user has moved a marker: the slot's id, and how many frames each of its steps now has."""
    slot_id, placed = _record(scene)
    frames = _frames(scene)
    if frames.keys() != placed.keys() or frames == placed:
        return None
    scene.smart_sockets.marker_record = json.dumps([slot_id, {name: frames[name] for name in placed}])
    frames[KEY] += 1  # it is on the last frame of its stage
    return slot_id, {name: max(frames[later] - frames[name], 1) for name, later in pairwise(placed)}


def _record(scene: Scene) -> tuple[str, dict[str, int]]:
    slot_id, placed = json.loads(scene.smart_sockets.marker_record or '["", {}]')
    return slot_id, placed


def _frames(scene: Scene) -> dict[str, int]:
    """Only markers that were placed here count. The user's own are never touched, whatever their names."""
    names = {PREFIX + name: name for name in _record(scene)[1]}
    return {names[marker.name]: marker.frame for marker in scene.timeline_markers if marker.name in names}
