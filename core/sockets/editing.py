"""What an artist does to slots. Each edit returns a new slot, which from then on counts as the artist's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Vec3, vec3
from ..base.coordinates import Frame, inverted, level, stance_to_world, transform_points
from ..base.errors import UnknownNameError
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..interactions.catalogue import anchor_of
from ..interactions.interaction import RegionRole
from ..scene.model import Scene
from ..schemas import GAZE, START, KeyPose, ObjectSocket, Overrides, Slot

_FOUND_AGAIN_WITHIN = 0.2
_OPPOSITE_COSINE = 0.9


class Claim(NamedTuple):
    """A point of an object where the artist has moved or removed a slot, so that none is found there again."""

    action: str
    position: Vec3

    @classmethod
    def of(cls, slot: Slot) -> "Claim":
        return cls(slot.action, slot.sockets[slot.anchor].position)


def anchor_to_world(slot: Slot, scene: Scene) -> Floats:
    """A rigid frame at the slot's main socket, with a stance frame's axes."""
    socket = slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world)
    return stance_to_world(socket.position, socket.front or (0.0, -1.0, 0.0))


def new_slot(
    scene: Scene, object_name: str, name: str, point_world: ArrayLike, front_world: ArrayLike, action: str
) -> Slot:
    socket = ObjectSocket(vec3(point_world), vec3(level(front_world)), frame=Frame.WORLD)
    sockets = {anchor_of(action).name: socket.to_object(scene[object_name].object_to_world)}
    return Slot(action=action, object=object_name, name=name, sockets=sockets)


def grip_names(slot: Slot) -> list[str]:
    """The sockets of a slot where hands take hold."""
    regions = slot.interaction.regions
    return [region.name for region in regions if region.role is RegionRole.GRIP and region.name in slot.sockets]


def moved(slot: Slot, scene: Scene, point_world: ArrayLike | None = None, front_world: ArrayLike | None = None) -> Slot:
    """Move or turn the main socket. Regions and pins go with it, but keep their heights.

    The start point stays, and so does what the person looks at.
    """
    old_anchor_to_world = anchor_to_world(slot, scene)
    old_front, old_point = old_anchor_to_world[:3, 2:].T
    point = old_point if point_world is None else np.asarray(point_world, float)
    front = old_front if front_world is None or not level(front_world).any() else level(front_world)
    object_to_world = scene[slot.object].object_to_world
    world_to_object = np.linalg.pinv(object_to_world)
    move_world = stance_to_world((*point[:2], old_point[2]), front) @ inverted(old_anchor_to_world)
    move_object = world_to_object @ move_world @ object_to_world
    rise_object = world_to_object[:3, 2] * (point[2] - old_point[2])
    grips = grip_names(slot)
    sockets = dict(slot.sockets)
    for name in sockets.keys() - {START}:
        position = transform_points(move_object, sockets[name].position)
        sockets[name] = replace(sockets[name], position=vec3(position + rise_object if name in grips else position))
    sockets[slot.anchor] = ObjectSocket(vec3(point), vec3(front), frame=Frame.WORLD).to_object(object_to_world)
    pins = {
        part: pin if part == GAZE else vec3(transform_points(move_object, pin))
        for part, pin in slot.overrides.pins.items()
    }
    return overridden(replace(slot, sockets=sockets, alternatives=()), pins=pins)


def flipped(slot: Slot, scene: Scene) -> Slot:
    """Face the other way, from the far side's own spot if the seat has one."""
    back = -anchor_to_world(slot, scene)[:3, 2]
    to_world = scene[slot.object].object_to_world
    sides = (sockets[slot.anchor].to_world(to_world) for sockets in slot.alternatives)
    opposite = next((side.position for side in sides if np.dot(side.front or back, back) > _OPPOSITE_COSINE), None)
    return moved(slot, scene, opposite, back)


def with_socket(slot: Slot, scene: Scene, name: str, socket_world: ObjectSocket) -> Slot:
    """Set a region or the start point."""
    sockets = {**slot.sockets, name: socket_world.to_object(scene[slot.object].object_to_world)}
    return replace(slot, sockets=sockets, alternatives=(), source="artist")


def pinned(slot: Slot, scene: Scene, part: str, point_world: ArrayLike) -> Slot:
    """A pin asks the solver for a pose, so it replaces a key pose."""
    pins = dict(slot.overrides.pins)
    pins[part] = vec3(transform_points(np.linalg.pinv(scene[slot.object].object_to_world), point_world))
    return overridden(slot, pins=pins, key_pose=None, accept_anyway=())


def restyled(slot: Slot, style: str, variation: int = 0) -> Slot:
    """As a pin does, a style replaces a key pose."""
    posed = slot if slot.overrides.key_pose is None else without_override(slot, "key_pose")
    return overridden(posed, style=style, variation=variation)


def with_key_pose(
    slot: Slot, scene: Scene, pose: Pose, accept_anyway: tuple[str, ...] = (), scene_style: str = ""
) -> Slot:
    """The scene's style does not apply to a key pose, so one that was made in it takes that style for its own."""
    if slot.overrides.key_pose is None and slot.interaction.key_phase.style_named(scene_style):
        slot = overridden(slot, style=slot.overrides.style or scene_style)
    local = pose.transformed(inverted(anchor_to_world(slot, scene)))
    key_pose = KeyPose(pose.skeleton.name, vec3(local.root_position), tuple(map(vec3, local.rotation_vectors())))
    return overridden(slot, key_pose=key_pose, accept_anyway=accept_anyway, pins={})


def key_pose_of(slot: Slot, scene: Scene, skeleton: Skeleton) -> Pose | None:
    """A pose that was made for another body does not apply."""
    if (key := slot.overrides.key_pose) is None or key.skeleton != skeleton.name:
        return None
    local = Pose.from_rotation_vectors(skeleton, key.root_position, key.rotation_vectors)
    return local.transformed(anchor_to_world(slot, scene))


def overridden(slot: Slot, **changes: Any) -> Slot:
    return replace(slot, overrides=replace(slot.overrides, **changes), source="artist")


def without_override(slot: Slot, kind: str, key: str = "") -> Slot:
    """Take back one decision. `kind` is a field of `Overrides`, or `sockets` for a region or the start point."""
    usual = vars(Overrides())
    if kind == "sockets":
        return replace(
            slot, sockets={name: s for name, s in slot.sockets.items() if name != key or name == slot.anchor}
        )
    if kind not in usual:
        raise UnknownNameError("override", kind, [*usual, "sockets"])
    value = getattr(slot.overrides, kind)
    if key and isinstance(value, Mapping):
        return overridden(slot, **{kind: {name: entry for name, entry in value.items() if name != key}})
    if key and isinstance(value, tuple):
        return overridden(slot, **{kind: tuple(name for name in value if name != key)})
    return overridden(slot, **{kind: usual[kind]} | ({"accept_anyway": ()} if kind == "key_pose" else {}))


def reassigned(slot: Slot, scene: Scene, object_name: str) -> Slot:
    """The same spot in the world, stored on another object."""
    if object_name == slot.object:
        return slot
    old = scene[slot.object].object_to_world
    new = scene[object_name].object_to_world
    return replace(transformed(slot, np.linalg.pinv(new) @ old), object=object_name)


def transformed(slot: Slot, old_to_new: Floats) -> Slot:
    """The same slot in new object coordinates."""
    first, *others = (
        {name: replace(socket.to_world(old_to_new), frame=Frame.OBJECT) for name, socket in sockets.items()}
        for sockets in (slot.sockets, *slot.alternatives)
    )
    pins = {part: vec3(transform_points(old_to_new, pin)) for part, pin in slot.overrides.pins.items()}
    path = tuple(vec3(transform_points(old_to_new, point)) for point in slot.overrides.path)
    overrides = replace(slot.overrides, pins=pins, path=path)
    return replace(slot, sockets=first, alternatives=tuple(others), overrides=overrides)


def merged(
    scene: Scene, old: Sequence[Slot], found: Sequence[Slot], claims: Iterable[Claim], free_names: Iterable[str]
) -> list[Slot]:
    """One object's slots after detecting again.

    The artist's slots stay, and nothing is added near them or near the `claims`. A slot that is found again keeps its
    name, and a new one takes the next of `free_names`.
    """
    kept = [slot for slot in old if slot.source != "geometry"]
    if not found:
        return kept
    linear = scene[found[0].object].linear
    new_names = iter(free_names)
    taken = [*claims, *map(Claim.of, kept)]
    spare = {slot.name: Claim.of(slot) for slot in old if slot.source == "geometry"}

    def distance(slot: Slot, claim: Claim) -> float:
        if claim.action != slot.action:
            return np.inf
        return float(np.linalg.norm(linear @ np.subtract(slot.sockets[slot.anchor].position, claim.position)))

    for slot in found:
        if any(distance(slot, claim) <= anchor_of(slot.action).spacing for claim in taken):
            continue
        old_names = [name for name, claim in spare.items() if distance(slot, claim) < _FOUND_AGAIN_WITHIN]
        name = old_names[0] if old_names else next(new_names)
        spare.pop(name, None)
        kept.append(replace(slot, name=name))
    return sorted(kept, key=lambda slot: (len(slot.name), slot.name))
