"""A slot's stages or an actor's steps as timeline markers, which can be moved to change their timing."""

import json
from itertools import pairwise
from typing import NamedTuple

from bpy.types import Scene

from ...core.base.frame_rate import FPS
from ...core.results import SlotResult
from ..storage.scene_settings import frame_rate

PREFIX = "› "  # noqa: RUF001
KEY = "key pose"
SHOT = "shot"


class _Record(NamedTuple):
    """The markers as they were last shown. The scene keeps it, so that an undo restores it together with them."""

    slot_id: str
    frames: dict[str, int]
    chosen_start: int | None
    clip_frames: dict[str, int] | None = None
    """The same markers in the clip's own frames, which the scene's may be too coarse to tell."""

    @classmethod
    def of(cls, scene: Scene) -> "_Record":
        text = scene.smart_sockets.marker_record
        return cls(*json.loads(text)) if text else cls(slot_id="", frames={}, chosen_start=None)


def show(scene: Scene, result: SlotResult | None) -> None:
    show_frames(scene, result.slot.id if result else "", _clip_frames_of(result) if result else {})


def show_frames(scene: Scene, owner: str, clip_frames: dict[str, int]) -> None:
    """Add, move and remove markers until they are these. Their `owner` is a slot's id, or `SHOT`."""
    existing = _present_frames(scene)
    clip_frames = clip_frames if scene.smart_sockets.show_markers else {}
    start = first_frame(scene)
    wanted = {name: start + round(frame * frame_rate(scene) / FPS) for name, frame in clip_frames.items()}
    for marker in list(scene.timeline_markers):
        name = marker.name.removeprefix(PREFIX)
        if name in existing and marker.name.startswith(PREFIX):
            if name not in wanted and marker.camera is not None:  # the artist has made a cut of it
                marker.name = name
            elif name not in wanted:
                scene.timeline_markers.remove(marker)
            elif marker.frame != wanted[name]:
                marker.frame = wanted[name]
    for name in wanted.keys() - existing.keys():
        scene.timeline_markers.new(PREFIX + name, frame=wanted[name]).select = False
    before = _Record.of(scene)
    record = before._replace(slot_id=owner if wanted else "", frames=wanted, clip_frames=clip_frames)
    if record != before:
        scene.smart_sockets.marker_record = json.dumps(record)


def first_frame(scene: Scene) -> int:
    """A clip starts where the user put its first marker, or else on the scene's first frame."""
    chosen = _Record.of(scene).chosen_start
    return int(scene.frame_start if chosen is None else chosen)


def moved_stages(scene: Scene) -> tuple[str, dict[str, int]] | None:
    """If the user has moved a slot's marker, this is the slot's id, and how many frames each of its stages has."""
    owner = _Record.of(scene).slot_id
    old, new = ({}, {}) if owner == SHOT else _take_moves(scene)
    return None if _lengths(new) == _lengths(old) else (owner, _lengths(new))


def moved_in_the_shot(scene: Scene) -> dict[str, int]:
    """The shot's frame for each of its markers that the user has moved."""
    old, new = _take_moves(scene) if _Record.of(scene).slot_id == SHOT else ({}, {})
    return {name: frame for name, frame in new.items() if frame != old[name]}


def _take_moves(scene: Scene) -> tuple[dict[str, int], dict[str, int]]:
    """The markers in the clip's frames, before and after any moves. A slot's clip starts at its first marker."""
    before = _Record.of(scene)
    frames = before.frames | _present_frames(scene)
    if frames == before.frames:
        return {}, {}
    old = before.clip_frames or before.frames
    new = {name: old[name] + round((frames[name] - before.frames[name]) * FPS / frame_rate(scene)) for name in old}
    start = before.chosen_start if before.slot_id == SHOT else next(iter(frames.values()))
    scene.smart_sockets.marker_record = json.dumps(before._replace(frames=frames, chosen_start=start, clip_frames=new))
    return old, new


def _clip_frames_of(result: SlotResult) -> dict[str, int]:
    if result.timeline is None:
        return {}
    frames: dict[str, int] = {}
    for stage in result.timeline.stages:
        frames.setdefault(stage.name, stage.first_frame)
    return frames | {KEY: result.timeline.pose_keys[-1].frame}


def _lengths(frames: dict[str, int]) -> dict[str, int]:
    """The key pose is on the last frame of its stage, and the others on the first of theirs."""
    return {name: max(frames[later] + (later == KEY) - frames[name], 1) for name, later in pairwise(frames)}


def _present_frames(scene: Scene) -> dict[str, int]:
    """Only markers that were made here count. The user's own are never touched, whatever their names."""
    names = {PREFIX + name: name for name in _Record.of(scene).frames}
    return {names[marker.name]: marker.frame for marker in scene.timeline_markers if marker.name in names}
