"""Where a slot's handles are."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...core.base.arrays import Floats
from ...core.base.coordinates import right_of, transform_points
from ...core.body.landmarks import landmarks_of, places_on
from ...core.body.pose import Pose
from ...core.results import SlotResult
from ...core.scene.model import Scene
from ...core.schemas import GAZE, PINNABLE, START, Slot, Sockets
from ...core.sockets import editing
from .kinds import PINNED, STALE, Colour, Handle, regions_of

_ARROW_LENGTH = 0.62
_SIGHT_LENGTH = 0.5
_SAME_POINT = 1e-3


def side_in_use(slot: Slot, result: SlotResult | None, scene: Scene) -> Slot:
    """The slot, with the side that the person took put first."""
    if not slot.alternatives or result is None or result.binding is None:
        return slot
    front = result.binding.sockets[slot.anchor].front or (0, 0, 0)
    to_world = scene[slot.object].object_to_world

    def likeness(side: Sockets) -> float:
        return float(np.dot(side[slot.anchor].to_world(to_world).front or front, front))

    first, *others = sorted((slot.sockets, *slot.alternatives), key=likeness, reverse=True)
    return replace(slot, sockets=first, alternatives=tuple(others))


def is_result_for(result: SlotResult | None, slot: Slot, scene: Scene) -> bool:
    """Whether a result has a pose for the socket where that is at present."""
    if result is None or result.binding is None:
        return False
    here = slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world).position
    solved_for = result.binding.anchor_as_found or result.binding.sockets[slot.anchor].position
    return bool(np.allclose(solved_for, here, atol=_SAME_POINT, rtol=0))


def handles_of(slot: Slot, result: SlotResult | None, scene: Scene) -> dict[Handle, Floats]:
    """Regions and joints have handles only while there is a pose."""
    to_world = scene[slot.object].object_to_world
    front, centre = editing.anchor_to_world(slot, scene)[:3, 2:].T
    handles = {Handle.ANCHOR: centre, Handle.FACING: centre + _ARROW_LENGTH * front}
    if START in slot.sockets:
        handles[Handle.START] = np.array(slot.sockets[START].to_world(to_world).position)
    if result is None or result.binding is None or not is_result_for(result, slot, scene):
        return handles
    for handle, name in regions_of(slot.action).items():
        region = result.binding.sockets[name]
        side = right_of(front) if handle is Handle.FLOOR_RADIUS else -right_of(front)
        handles[handle] = region.position + (region.radius or 0.0) * side
        if handle is Handle.APPROACH_RADIUS:
            handles[Handle.APPROACH] = np.array(region.position)
    if result.timeline is not None and result.after is None:
        handles.setdefault(Handle.START, result.timeline.root_keys[0].position)
    if result.pose is None:
        return handles
    places = places_on(result.pose)
    sight = landmarks_of(result.pose.skeleton)[GAZE].ahead(result.pose.global_rotations)
    places[GAZE] = places[GAZE] + _SIGHT_LENGTH * sight
    for part in PINNABLE:
        pin = slot.overrides.pins.get(part)
        handles[Handle(part)] = places[part] if pin is None else transform_points(to_world, pin)
    return handles


def pin_lines(slot: Slot, handles: Mapping[Handle, Floats], pose: Pose | None) -> Iterator[tuple[Floats, Colour]]:
    """Pairs of points: from each pin to its joint, and from the eyes to what they look at."""
    if pose is None:
        return
    places = places_on(pose)
    if slot.overrides.pins:
        yield np.concatenate([(handles[Handle(part)], places[part]) for part in slot.overrides.pins]), PINNED
    if GAZE not in slot.overrides.pins:
        yield np.array([handles[Handle.GAZE], places[GAZE]]), STALE
