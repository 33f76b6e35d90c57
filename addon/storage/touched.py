"""Whether an artist has worked on an object that we made. If so it is theirs, and is never deleted or replaced."""

import hashlib
from collections.abc import Collection, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object, Scene

from .properties import MANNEQUIN_MARK, OUR_PROPERTIES
from .weights import memberships

_AS_MADE = "smart_sockets_as_made"
SKIN = "Smart Sockets Skin"
OFFENDING = "Smart Sockets Offending"
_SETTINGS = ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING")
_ONLY_FOR_THE_PANEL = ("show_expanded", "is_active", "is_override_data")


def seal(item: Object) -> None:
    """Note how the object is now, once it is whole."""
    item[_AS_MADE] = _fingerprint(item)


def seal_action(item: Object) -> None:
    """For an action of ours on an object of the artist's."""
    item.animation_data.action[_AS_MADE] = _digest(_action_traits(item))


def is_action_touched(item: Object) -> bool:
    action = item.animation_data.action
    return bool(action.users > 1 or action.get(_AS_MADE) != _digest(_action_traits(item)))


def is_changed(item: Object) -> bool:
    """One that was never sealed may have changed."""
    return bool(item.get(_AS_MADE) != _fingerprint(item))


def touched_among(items: Collection[Object], changed: Collection[Object] | None = None) -> set[Object]:
    """Those that have changed, or that something of the artist's uses. A caller may know which have `changed`."""
    touched = set(filter(is_changed, items) if changed is None else changed)
    touched |= _used_by_the_artist(items)
    # A body is nothing without its rig, nor a rig without its body.
    touched |= {item.parent for item in touched if item.parent in items}
    return touched | {item for item in items if item.parent in touched}


def hand_over(item: Object) -> None:
    """Leave it to the artist, who must be able to see and select it. It is still no obstacle."""
    item.pop(_AS_MADE, None)
    item.hide_select = False
    item.hide_viewport = False


def is_our_material(material: bpy.types.Material | None) -> bool:
    return material is None or material.name in (SKIN, OFFENDING)


def curves_of(item: Object) -> list[FCurve]:
    """Those of its action that move it."""
    action = item.animation_data.action
    if layers := getattr(action, "layers", None):  # actions have slots from Blender 4.4 on
        bags = (bag for layer in layers for strip in layer.strips for bag in strip.channelbags)
        return [curve for bag in bags if bag.slot == item.animation_data.action_slot for curve in bag.fcurves]
    return list(getattr(action, "fcurves", ()))


def _used_by_the_artist(items: Collection[Object]) -> set[Object]:
    if not items:
        return set()
    holders = {item: [one for one in item.users_collection if not one.is_embedded_data] for item in items}
    # Each call walks the whole file, so one serves the objects and their collections.
    users = bpy.data.user_map(subset=list(set(items).union(*holders.values())))
    used = set()
    for item in items:
        # Such as a prop in its hand, or a camera that follows it.
        has_other_users = users[item].difference(items, item.users_collection, item.users_scene)
        is_instanced_or_filed = any(not isinstance(user, Scene) for one in holders[item] for user in users[one])
        if has_other_users or is_instanced_or_filed or len(item.users_scene) > 1:
            used.add(item)
    return used


def _fingerprint(item: Object) -> str:
    return _digest(_traits(item))


def _digest(traits: Iterator[Any]) -> str:
    digest = hashlib.sha256()
    for trait in traits:
        digest.update(trait.tobytes() if isinstance(trait, np.ndarray) else repr(trait).encode())
    return digest.hexdigest()[:32]


def _traits(item: Object) -> Iterator[Any]:
    """What an artist may change. The pose and the place are left out, since playing and solving set them."""
    yield item.name, item.hide_render, item.asset_data is None, [holder.name for holder in item.users_collection]
    yield item.parent is None or MANNEQUIN_MARK in item.parent
    yield _custom_keys(item), _custom_keys(item.data), item.data.name, item.data.animation_data is None
    yield [_settings_of(modifier) for modifier in item.modifiers], len(item.constraints)
    yield item.delta_location[:], item.delta_rotation_quaternion[:], item.delta_scale[:]
    yield [slot.material.name for slot in item.material_slots if not is_our_material(slot.material)]
    if item.type == "ARMATURE":
        yield from _rig_traits(item)
    elif item.type == "MESH":
        yield from _mesh_traits(item)
    if item.animation_data is not None:
        yield from _animation_traits(item)


def _rig_traits(rig: Object) -> Iterator[Any]:
    for posed in rig.pose.bones:
        bone = posed.bone
        yield bone.name, bone.parent and bone.parent.name, [group.name for group in bone.collections]
        yield _custom_keys(bone), _custom_keys(posed), len(posed.constraints), posed.custom_shape is None
    yield _numbers(rig.data.bones, "matrix_local", 16)
    yield _numbers(rig.data.bones, "tail_local", 3)


def _mesh_traits(item: Object) -> Iterator[Any]:
    mesh = item.data
    yield len(mesh.polygons), mesh.shape_keys is None, len(mesh.uv_layers), len(mesh.color_attributes)
    yield _numbers(mesh.vertices, "co", 3)
    if item.vertex_groups:  # a body, which only its rig moves
        yield [group.name for group in item.vertex_groups], [row[:] for row in item.matrix_basis]
        yield [member for members in memberships(mesh) for member in members]


def _animation_traits(item: Object) -> Iterator[Any]:
    animation = item.animation_data
    yield len(animation.nla_tracks), len(animation.drivers), item.scale[:]
    if animation.action is not None:
        yield from _action_traits(item)


def _action_traits(item: Object) -> Iterator[Any]:
    action = item.animation_data.action
    yield action.name, action.use_fake_user, action.asset_data is None
    yield _custom_keys(action), len(action.pose_markers), action.use_frame_range
    for curve in sorted(curves_of(item), key=lambda curve: (curve.data_path, curve.array_index)):
        yield curve.data_path, curve.array_index, curve.mute, curve.extrapolation, len(curve.modifiers)
        yield _numbers(curve.keyframe_points, "co", 2)
        yield _numbers(curve.keyframe_points, "interpolation", 1, np.int32)


def _custom_keys(owner: Any) -> list[str]:
    return sorted(key for key in owner.keys() if not key.startswith((OUR_PROPERTIES, "cycles")))  # noqa: SIM118


def _settings_of(owner: Any) -> list[Any]:
    entries = (entry for entry in owner.bl_rna.properties if entry.type in _SETTINGS and not entry.is_readonly)
    return [getattr(owner, entry.identifier) for entry in entries if entry.identifier not in _ONLY_FOR_THE_PANEL]


def _numbers(items: Any, name: str, width: int, kind: type = np.float32) -> np.ndarray:
    values: np.ndarray = np.empty(width * len(items), kind)
    items.foreach_get(name, values)
    return values
