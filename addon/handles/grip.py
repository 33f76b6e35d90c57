"""The points that an artist can drag, and what dragging each does to a slot. All in world metres, with no Blender."""

from dataclasses import replace

import numpy as np

from ...core.base.arrays import Floats, vec3
from ...core.base.coordinates import UP_WORLD, Frame, front_at, level, right_of, yaw_of
from ...core.base.errors import SmartSocketsError
from ...core.results import SlotResult
from ...core.scene.model import Scene
from ...core.scene.pieces import piece_containing
from ...core.schemas import PINNABLE, START, ObjectSocket, Slot
from ...core.settings import Settings
from ...core.sockets import editing
from ..live.results import Results
from .kinds import REGIONS_OF, Handle
from .picking import Ray, level_surface

ARROW_LENGTH = 0.62
_RADII = (0.1, 1.0)
_GRAZING = 0.12  # a view this level shows nothing of a horizontal plane
_OVER_SURFACE = {"pelvis": 0.165, "foot": 0.075, "hand": 0.055}
_TURN_STEP = np.radians(5)


def side_in_use(slot: Slot, result: SlotResult | None, scene: Scene) -> Slot:
    """The slot with the side that its sitter took put first."""
    if not slot.alternatives or result is None or result.binding is None:
        return slot
    front, to_world = result.binding.sockets[slot.anchor].front or (0, 0, 0), scene[slot.object].object_to_world
    sides = sorted(
        (slot.sockets, *slot.alternatives),
        key=lambda side: -np.dot(side[slot.anchor].to_world(to_world).front or front, front),
    )
    return replace(slot, sockets=sides[0], alternatives=tuple(sides[1:]))


def follows(result: SlotResult | None, slot: Slot, scene: Scene) -> bool:
    """Whether a result is for the socket where it is now."""
    if result is None or result.binding is None:
        return False
    here = slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world).position
    return bool(np.allclose(result.binding.sockets[slot.anchor].position, here, atol=1e-3, rtol=0))


def handles_of(slot: Slot, result: SlotResult | None, scene: Scene) -> dict[Handle, Floats]:
    to_world, anchor = scene[slot.object].object_to_world, editing.anchor_to_world(slot, scene)
    handles = {Handle.SEAT: anchor[:3, 3], Handle.FACING: anchor[:3, 3] + ARROW_LENGTH * anchor[:3, 2]}
    if START in slot.sockets:
        handles[Handle.START] = np.array(slot.sockets[START].to_world(to_world).position)
    if result is None or result.binding is None or not follows(result, slot, scene):
        return handles
    for handle, name in REGIONS_OF[slot.action].items():
        region, sign = result.binding.sockets[name], 1 if handle is Handle.FLOOR_RADIUS else -1
        handles[handle] = region.position + sign * (region.radius or 0.0) * right_of(anchor[:3, 2])
    if result.timeline is not None and result.after is None:
        handles.setdefault(Handle.START, result.timeline.root_keys[0].position)
    for part in PINNABLE:
        pin = slot.overrides.pins.get(part)
        place = result.binding.targets[part].position if pin is None else ObjectSocket(pin).to_world(to_world).position
        handles[Handle(part)] = np.array(place)
    return handles


def grasp_socket_of(slot: Slot, hand: str) -> str | None:
    """The socket of a pick-up slot that a hand holds on to."""
    sides = [name for name in slot.sockets if name.endswith("_grasp_side")]
    if slot.action != "pickup" or not hand.endswith("hand"):
        return None
    if not sides:
        return slot.anchor if hand == "right_hand" else None
    return next((name for name in sides if name == hand.replace("hand", "grasp_side")), None)


class Grip:
    """One handle of a slot, as it was when it was taken hold of."""

    def __init__(self, slot: Slot, scene: Scene, settings: Settings, results: Results, handle: Handle) -> None:
        self._slot, self._scene, self._handle = slot, scene, handle
        self._anchor = editing.anchor_to_world(slot, scene)[:3, 3]
        self._grasp = grasp_socket_of(slot, handle.value)
        if handle in REGIONS_OF[slot.action] or self._grasp:
            result = results.latest.get(slot.id)
            if result is None or not follows(result, slot, scene):
                result = results.solve_quickly(scene, settings, slot)
            if result.binding is None:
                raise SmartSocketsError("This socket has no pose yet: put it on a surface, within reach")
            self._binding = result.binding

    def moved_to(self, point: Floats) -> Slot:
        slot, scene, handle = self._slot, self._scene, self._handle
        if handle.name.endswith("RADIUS") and handle not in REGIONS_OF[slot.action]:
            raise SmartSocketsError(f"A {slot.action} socket has no such region")
        if handle is Handle.SEAT:
            return editing.moved(slot, scene, point)
        if handle is Handle.FACING:
            return editing.moved(slot, scene, None, point - self._anchor)
        if handle is Handle.START:
            return editing.with_socket(slot, scene, START, ObjectSocket(vec3(point), frame=Frame.WORLD))
        if self._grasp:  # a pin would hold only until the lift, but a grasp socket is kept for the whole clip
            shift = point - self._binding.targets[handle.value].position
            socket = self._binding.sockets[self._grasp]
            return editing.with_socket(
                slot, scene, self._grasp, replace(socket, position=vec3(socket.position + shift))
            )
        if handle in REGIONS_OF[slot.action]:
            region = self._binding.sockets[REGIONS_OF[slot.action][handle]]
            radius = float(np.clip(np.linalg.norm((point - region.position)[:2]), *_RADII))
            return editing.with_socket(slot, scene, REGIONS_OF[slot.action][handle], replace(region, radius=radius))
        return editing.pinned(slot, scene, handle.value, point)

    def point_under(self, ray: Ray, grabbed: Floats, free: bool, snap: bool) -> Floats | None:
        """The socket follows its furniture's surface, hands the view's plane, and the rest a level plane."""
        scene, handle = self._scene, self._handle
        is_joint = handle.value in PINNABLE
        if handle is Handle.SEAT and not free and self._slot.action in ("sit", "place"):
            # Through several layers, so that it can go behind the side of an armrest.
            hit = level_surface(ray, piece_containing(scene, self._slot.object).members, grabbed, 8)
            return hit[1] if hit else None
        if is_joint and snap and (hit := level_surface(ray, scene.solids_within(grabbed - 2, grabbed + 2), grabbed, 1)):
            return hit[1] + _OVER_SURFACE[handle.value.rpartition("_")[2]] * UP_WORLD
        if handle.value.endswith("hand") or (free and (is_joint or handle is Handle.SEAT)):
            return ray.on_plane(grabbed, ray.direction)
        point = ray.on_plane(grabbed, UP_WORLD if abs(ray.direction[2]) > _GRAZING else level(ray.direction))
        if point is not None and handle is Handle.FACING and snap:
            return self._anchor + front_at(np.round(yaw_of(point - self._anchor) / _TURN_STEP) * _TURN_STEP)
        return None if point is None else np.r_[point[:2], grabbed[2]]
