"""What makes a slot senseless where its object now stands, so that no pose is even tried."""

import numpy as np

from ..base.coordinates import transform_points
from ..base.errors import UnknownNameError
from ..interactions.catalogue import anchor_of, style_name
from ..scene.model import Scene
from ..scene.pieces import bounds_of
from ..schemas import Slot

_FURTHEST = 100.0  # metres from the object
_LEAST_LEVEL_FRONT = 1e-3


def flaw_of(slot: Slot, scene: Scene) -> str | None:
    """The end of a sentence, or None."""
    try:
        style_name(slot.overrides.style, slot.action)
    except UnknownNameError:
        return f"it has the unknown style {slot.overrides.style!r}"
    if slot.overrides.variation < 0:
        return "its variation is negative"
    to_world = scene[slot.object].object_to_world
    anchor_name = anchor_of(slot.action).name
    anchors = [
        side[anchor_name].to_world(to_world) for side in (slot.sockets, *slot.alternatives) if anchor_name in side
    ]
    is_front_vertical = any(one.front and np.hypot(*one.front[:2]) < _LEAST_LEVEL_FRONT for one in anchors)
    if slot.interaction.needs_front and is_front_vertical:
        return "it faces straight up or down"
    places = [one.position for one in anchors] + [
        transform_points(to_world, pin) for pin in slot.overrides.pins.values()
    ]
    low, high = bounds_of(map(scene.__getitem__, scene.family(slot.object)))
    is_far = any(np.abs(place - np.clip(place, low, high)).max() > _FURTHEST for place in places)
    key_pose = slot.overrides.key_pose
    if is_far or (key_pose is not None and np.abs(key_pose.root_position).max() > _FURTHEST):
        return f"it lies over {_FURTHEST:.0f} m from its object"
    return None
