"""The active slot's stages and key pose as timeline markers, which can be moved to change its timing."""

import json
from itertools import pairwise

from bpy.types import Scene

from ...core.results import SlotResult

PREFIX = "› "  # noqa: RUF001
KEY = "key pose"


def place(scene: Scene, result: SlotResult | None) -> None:
    """The clip starts where the user put its first marker, or else on the scene's first frame."""
    stored = scene.smart_sockets
    existing = _frames(scene)
    frames: dict[str, int] = {}
    chosen_start = _record(scene)[2]
    if stored.show_markers and result is not None and result.timeline is not None:
        start = first_frame(scene)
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
    record = (result.slot.id if frames and result else "", frames, chosen_start)
    if record != _record(scene):
        stored.marker_record = json.dumps(record)


def first_frame(scene: Scene) -> int:
    chosen = _record(scene)[2]
    return int(scene.frame_start if chosen is None else chosen)


def moved_stages(scene: Scene) -> tuple[str, dict[str, int]] | None:
    """If the user has moved a marker: the slot's id, and how many frames each of its steps now has."""
    slot_id, placed, _ = _record(scene)
    frames = placed | _frames(scene)
    if frames == placed:
        return None
    scene.smart_sockets.marker_record = json.dumps([slot_id, frames, next(iter(frames.values()))])
    return None if _lengths(frames) == _lengths(placed) else (slot_id, _lengths(frames))


def _lengths(frames: dict[str, int]) -> dict[str, int]:
    """The key pose is on the last frame of its stage, and the others on the first of theirs."""
    return {name: max(frames[later] + (later == KEY) - frames[name], 1) for name, later in pairwise(frames)}


def _record(scene: Scene) -> tuple[str, dict[str, int], int | None]:
    slot_id, placed, start = json.loads(scene.smart_sockets.marker_record or '["", {}, null]')
    return slot_id, placed, start


def _frames(scene: Scene) -> dict[str, int]:
    """Only markers that were placed here count. The user's own are never touched, whatever their names."""
    names = {PREFIX + name: name for name in _record(scene)[1]}
    return {names[marker.name]: marker.frame for marker in scene.timeline_markers if marker.name in names}
