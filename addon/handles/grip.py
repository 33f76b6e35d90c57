"""What dragging each handle does to a slot."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.base.arrays import Floats, vec3
from ...core.base.coordinates import UP_WORLD, Frame, front_at, level, yaw_of
from ...core.base.errors import SmartSocketsError
from ...core.interactions.catalogue import anchor_of
from ...core.interactions.interaction import Follows
from ...core.results import SlotResult
from ...core.scene.model import Scene
from ...core.scene.pieces import piece_containing
from ...core.scene.surroundings import Surroundings
from ...core.schemas import PINNABLE, START, ObjectSocket, Slot
from ...core.sockets import editing
from .kinds import REGION_ROLES, Handle, regions_of
from .picking import Ray, Spot, Surfaces
from .tethers import Tether, tether_of

_SMALLEST_RADIUS = 0.1
_LARGEST_RADIUS = 1.0
_GRAZING = 0.12  # a view this level shows nothing of a horizontal plane
_OVER_SURFACE = {"pelvis": 0.165, "foot": 0.075, "hand": 0.055, "knee": 0.06, "elbow": 0.045}
_SLIDING = (Handle.PELVIS, Handle.LEFT_FOOT, Handle.RIGHT_FOOT)
_SNAPPING_REACH = 2.0
_TURN_STEP = np.radians(5)
_LAYERS = 8  # so that an anchor can go behind the side of an armrest


class Grip:
    """One handle of a slot, as it was when it was taken hold of. `solved` is asked for the slot's pose if need be."""

    def __init__(self, slot: Slot, scene: Scene, handle: Handle, solved: Callable[[Slot], SlotResult]) -> None:
        self._slot = slot
        self._scene = scene
        self._handle = handle
        self._anchor = anchor_of(slot.action)
        self._front_world, self._centre_world = editing.anchor_to_world(slot, scene)[:3, 2:].T
        sized_by = Handle.APPROACH_RADIUS if handle is Handle.APPROACH else handle
        self._region = regions_of(slot.action).get(sized_by)
        self._grasp = _grasp_socket_of(slot, handle)
        if sized_by in REGION_ROLES and self._region is None:
            raise SmartSocketsError(f"A {slot.action} socket has no such region")
        if self._region or self._grasp:
            binding = solved(slot).binding
            if binding is None:
                raise SmartSocketsError("This socket has no pose yet: put it on a surface, within reach")
            self._binding = binding
        self._solved = solved

    def spot_under(self, ray: Ray, grabbed: Floats, free: bool, snap: bool) -> Spot | None:
        """The anchor keeps to what its interaction says, the pelvis, feet and regions to a level plane, and the rest
        to the view's plane. A joint then swings round whatever holds it."""
        follows = self._anchor.follows if self._handle is Handle.ANCHOR and not free else Follows.NOTHING
        if follows is Follows.SIDE:
            return self._furniture.upright_hit(ray)
        if follows is Follows.TOP:
            hit = self._furniture.level_hit(ray, _LAYERS)
            return None if hit is None else Spot(hit[1])
        point = self._point_under(ray, grabbed, free, snap)
        return None if point is None else Spot(point)

    def moved_to(self, spot: Spot) -> Slot:
        point = spot.point
        if self._handle is Handle.ANCHOR:
            return editing.moved(self._slot, self._scene, point, self._front_at(spot))
        if self._handle is Handle.FACING:
            return editing.moved(self._slot, self._scene, None, point - self._centre_world)
        if self._handle is Handle.START:
            return self._with_socket(START, ObjectSocket(vec3(point), frame=Frame.WORLD))
        if self._grasp:  # a pin would hold only until the lift, but a grasp socket is kept for the whole clip
            shift = point - self._binding.targets[self._handle.value].position
            socket = self._binding.sockets[self._grasp]
            return self._with_socket(self._grasp, replace(socket, position=vec3(socket.position + shift)))
        if self._region:
            region = self._binding.sockets[self._region]
            if self._handle is Handle.APPROACH:
                return self._with_socket(self._region, replace(region, position=vec3((*point[:2], region.position[2]))))
            radius = np.clip(np.linalg.norm((point - region.position)[:2]), _SMALLEST_RADIUS, _LARGEST_RADIUS)
            return self._with_socket(self._region, replace(region, radius=float(radius)))
        return editing.pinned(self._slot, self._scene, self._handle.value, point)

    def _with_socket(self, name: str, socket_world: ObjectSocket) -> Slot:
        return editing.with_socket(self._slot, self._scene, name, socket_world)

    def _point_under(self, ray: Ray, grabbed: Floats, free: bool, snap: bool) -> Floats | None:
        handle = self._handle
        is_joint = handle.value in PINNABLE
        if handle is Handle.GAZE and snap and (seen := Surfaces(Surroundings(self._scene), grabbed).first_hit(ray)):
            return seen[1]
        if snap and (over := _OVER_SURFACE.get(handle.value.rpartition("_")[2])):
            everything = Surroundings(self._scene)
            near = everything.only_parts(everything.solids(grabbed - _SNAPPING_REACH, grabbed + _SNAPPING_REACH))
            if hit := Surfaces(near, grabbed).level_hit(ray):
                return hit[1] + over * UP_WORLD
        if free and (is_joint or handle is Handle.ANCHOR):
            return ray.on_plane(grabbed, ray.direction)
        if is_joint and handle not in _SLIDING:
            point = ray.on_plane(grabbed, ray.direction)
            return point if point is None or self._tether is None else self._tether.nearest(point)
        point = ray.on_plane(grabbed, UP_WORLD if abs(ray.direction[2]) > _GRAZING else level(ray.direction))
        if point is None:
            return None
        if handle is Handle.FACING and snap:
            steps = np.round(yaw_of(point - self._centre_world) / _TURN_STEP)
            return self._centre_world + front_at(steps * _TURN_STEP)
        point = np.r_[point[:2], grabbed[2]]
        return self._tether.nearest_at_its_height(point) if is_joint and self._tether else point

    @cached_property
    def _tether(self) -> Tether | None:
        result = self._solved(self._slot)
        if result.pose is None or result.binding is None or self._grasp:
            return None
        working = (one.limb for one in result.binding.contacts if one.limb and not (one.is_optional or one.is_foot))
        return tether_of(self._handle.value, result.pose, held={*self._slot.overrides.pins, *working})

    def _front_at(self, spot: Spot) -> Floats | None:
        """An anchor on an upright face turns with the face. None keeps the front as it is."""
        if self._anchor.follows is not Follows.SIDE:
            return None
        outward = spot.outward
        if outward is None:
            outward = self._furniture.outward_at(spot.point, likely=self._facing_sign * self._front_world)
        return None if outward is None else self._facing_sign * outward

    @cached_property
    def _facing_sign(self) -> float:
        """It is 1 if the anchor faced out of its face when it was taken hold of, and -1 if it faced in."""
        usual = 1.0 if self._anchor.faces_away else -1.0
        outward = self._furniture.outward_at(self._centre_world, likely=usual * self._front_world)
        if outward is None:
            return usual
        return 1.0 if outward @ self._front_world >= 0 else -1.0

    @cached_property
    def _furniture(self) -> Surfaces:
        return Surfaces.of_piece(self._scene, piece_containing(self._scene, self._slot.object), self._centre_world)


def _grasp_socket_of(slot: Slot, handle: Handle) -> str | None:
    """The socket that a hand holds on to, if the slot's own object is taken. One hand alone holds the anchor."""
    if not handle.is_hand or not slot.interaction.takes_load:
        return None
    grips = editing.grip_names(slot)
    if not grips:
        return slot.anchor if handle is Handle.RIGHT_HAND else None
    side = handle.value.removesuffix("hand")
    return next((name for name in grips if name.startswith(side)), None)
