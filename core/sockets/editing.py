"""What an artist does to slots. Each edit returns a new slot, which from then on counts as the artist's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Vec3, vec3
from ..base.coordinates import Frame, inverted, level, stance_to_world, transform_points
from ..base.errors import UnknownNameError
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..scene.model import Scene
from ..schemas import ANCHORS, START, KeyPose, ObjectSocket, Overrides, Slot

_SAME_PLACE = 0.42
_SAME_SHELF = 0.1


def anchor_to_world(slot: Slot, scene: Scene) -> Floats:
    """A rigid frame at the slot's main socket, with a stance frame's axes."""
    socket = slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world)
    return stance_to_world(socket.position, socket.front or (0.0, -1.0, 0.0))


def new_slot(
    scene: Scene, object_name: str, name: str, point_world: ArrayLike, front_world: ArrayLike, action: str = "sit"
) -> Slot:
    socket = ObjectSocket(vec3(point_world), vec3(level(front_world)), frame=Frame.WORLD)
    return Slot(action, object_name, name, {ANCHORS[action]: socket.to_object(scene[object_name].object_to_world)})


def moved(slot: Slot, scene: Scene, point_world: ArrayLike | None = None, front_world: ArrayLike | None = None) -> Slot:
    """Move or turn the main socket. Regions and pins go with it, but keep their heights. The start point stays."""
    before, to_world = anchor_to_world(slot, scene), scene[slot.object].object_to_world
    point = before[:3, 3] if point_world is None else np.asarray(point_world, float)
    front = before[:3, 2] if front_world is None or not level(front_world).any() else level(front_world)
    shift = stance_to_world((*point[:2], before[2, 3]), front) @ inverted(before)
    carry = np.linalg.pinv(to_world) @ shift @ to_world
    sockets = {
        name: socket if name == START else replace(socket, position=vec3(transform_points(carry, socket.position)))
        for name, socket in slot.sockets.items()
    }
    rise = np.linalg.pinv(to_world)[:3, 2] * (point[2] - before[2, 3])
    for name in (name for name in sockets if name.endswith("_grasp_side")):
        sockets[name] = replace(sockets[name], position=vec3(sockets[name].position + rise))
    sockets[slot.anchor] = ObjectSocket(vec3(point), vec3(front), frame=Frame.WORLD).to_object(to_world)
    pins = {part: vec3(transform_points(carry, pin)) for part, pin in slot.overrides.pins.items()}
    return overridden(replace(slot, sockets=sockets, alternatives=()), pins=pins)


def flipped(slot: Slot, scene: Scene) -> Slot:
    """Face the other way, from the far side's own spot if the seat has one."""
    back, to_world = -anchor_to_world(slot, scene)[:3, 2], scene[slot.object].object_to_world
    sides = (sockets[slot.anchor].to_world(to_world) for sockets in slot.alternatives)
    opposite = next((side.position for side in sides if np.dot(side.front or back, back) > 0.9), None)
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


def with_key_pose(slot: Slot, scene: Scene, pose: Pose, accept_anyway: tuple[str, ...] = ()) -> Slot:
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
    """The same place in the world, stored on another object."""
    old, new = scene[slot.object].object_to_world, scene[object_name].object_to_world
    return (
        slot
        if object_name == slot.object
        else replace(transformed(slot, np.linalg.pinv(new) @ old), object=object_name)
    )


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
    scene: Scene, old: Sequence[Slot], found: Sequence[Slot], claimed: Iterable[Vec3], free_names: Iterable[str]
) -> list[Slot]:
    """One object's slots after detecting again.

    The artist's slots stay, and nothing is added near them or near the `claimed` points, where the artist has moved or
    removed one. A slot that is found again keeps its name, and a new one takes the next of `free_names`.
    """
    if not found:
        return [slot for slot in old if slot.source != "geometry"]
    linear, names = scene[found[0].object].linear, iter(free_names)

    def distance(slot: Slot, point: Vec3) -> float:
        return float(np.linalg.norm(linear @ np.subtract(slot.sockets[slot.anchor].position, point)))

    kept = [slot for slot in old if slot.source != "geometry"]
    spare: Mapping[str, Slot] = {slot.name: slot for slot in old if slot.source == "geometry"}
    taken = list(claimed)
    for slot in found:
        if all(
            distance(slot, point) > (_SAME_PLACE if slot.action == "sit" else _SAME_SHELF)
            for point in [*taken, *_own(old, slot.action)]
        ):
            twins = (
                name
                for name, other in spare.items()
                if other.action == slot.action and distance(slot, other.sockets[other.anchor].position) < 0.2
            )
            kept.append(replace(slot, name=next(twins, None) or next(names)))
            spare = {name: other for name, other in spare.items() if name != kept[-1].name}
    return sorted(kept, key=lambda slot: (len(slot.name), slot.name))


def _own(slots: Sequence[Slot], action: str) -> list[Vec3]:
    return [slot.sockets[slot.anchor].position for slot in slots if slot.source != "geometry" and slot.action == action]
