"""What is stored on an object in the .blend. These names are a file format: add to them, and never change them."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, Object, PropertyGroup

from ...core.base.version import SOCKET_STAMP
from ...core.body.character.roles import ROLES, label_of
from ...core.interactions.catalogue import default_interaction
from . import edits, joint_properties

OUR_PROPERTIES = "smart_sockets"
"""How the name of each of our custom properties begins."""
MANNEQUIN_MARK = "smart_sockets_mannequin"
"""A custom property of the mannequin's objects, which holds the skeleton's name."""
OVERRIDABLE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
_LIST: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE", "USE_INSERTION"}}
_DEFAULT_ACTION = default_interaction().name


def is_artists_rig(item: Object) -> bool:
    return bool(item.type == "ARMATURE" and MANNEQUIN_MARK not in item)


def is_socket_empty(item: Object) -> bool:
    """One that stands for a socket of its parent, as engines' files have them."""
    return SOCKET_STAMP in item and item.type == "EMPTY"


def _edited(slot: "StoredSlot", context: Context) -> None:
    slot.source = "artist"
    slot.copied = False
    edits.announce()


class StoredSocket(PropertyGroup):
    """`side` is 0 for the slot's own sockets, and counts its alternatives from 1. Zero means no front or radius."""

    side: IntProperty(**OVERRIDABLE)
    position: FloatVectorProperty(**OVERRIDABLE)
    front: FloatVectorProperty(**OVERRIDABLE)
    radius: FloatProperty(**OVERRIDABLE)


class StoredSlot(PropertyGroup):
    action: StringProperty(default=_DEFAULT_ACTION, **OVERRIDABLE)
    enabled: BoolProperty(
        name="Enabled", description="Solve and export this socket", default=True, update=_edited, **OVERRIDABLE
    )
    tags: StringProperty(
        name="Tags",
        description="Words with commas between them. One of chair, armchair, sofa, couch, bench, stool, pouf, bed or "
        "seat becomes the noun in the prompts",
        update=_edited,
        **OVERRIDABLE,
    )
    confidence: FloatProperty(default=1.0, **OVERRIDABLE)
    source: StringProperty(default="artist", **OVERRIDABLE)
    sockets: CollectionProperty(type=StoredSocket, **_LIST)
    overrides_json: StringProperty(**OVERRIDABLE)
    copied: BoolProperty(description="It came from a similar object, and was not edited here since", **OVERRIDABLE)


class StoredPoint(PropertyGroup):
    action: StringProperty(default=_DEFAULT_ACTION, **OVERRIDABLE)
    position: FloatVectorProperty(**OVERRIDABLE)
    copied: BoolProperty(description="It came from a similar object", **OVERRIDABLE)


def _announce(group: PropertyGroup, context: Context) -> None:
    edits.announce()


class StoredBones(PropertyGroup):
    """An armature's bone for each role."""

    is_whole: BoolProperty(description="Every role was settled, so an empty one has no bone", **OVERRIDABLE)


StoredBones.__annotations__.update(
    {
        role: StringProperty(
            name=label_of(role), description="The bone that plays this role", update=_announce, **OVERRIDABLE
        )
        for role in ROLES
    }
)


class ObjectSockets(PropertyGroup):
    format: IntProperty(**OVERRIDABLE)
    slots: CollectionProperty(type=StoredSlot, **_LIST)
    landmarks_json: StringProperty(description="Some vertices, where they were when this was stored", **OVERRIDABLE)
    next_number: IntProperty(description="No slot's name is ever used twice", **OVERRIDABLE)
    claimed: CollectionProperty(
        type=StoredPoint, description="Where the artist moved or removed a socket, so that none is found again", **_LIST
    )
    role: StringProperty(description="What an imported layout says that it is. Empty for other objects", **OVERRIDABLE)
    kind: StringProperty(description="Such as armchair", **OVERRIDABLE)
    mass: FloatProperty(description="Kilograms. Zero means unknown", **OVERRIDABLE)
    rests_on: PointerProperty(type=Object, description="The object that bears this one", **OVERRIDABLE)
    front: FloatVectorProperty(description="The way that it probably faces", **OVERRIDABLE)
    room_size: FloatVectorProperty(description="Of a room, along its own axes", **OVERRIDABLE)
    rank: IntProperty(description="A room's number in its layout, or a doorway's in its room", **OVERRIDABLE)
    joint: PointerProperty(type=joint_properties.StoredJoint, **OVERRIDABLE)
    bones: PointerProperty(type=StoredBones, **OVERRIDABLE)
    own_action: PointerProperty(type=Action, description="A character's action, while it is set aside", **OVERRIDABLE)
    own_pose_json: StringProperty(description="A character's values from before it was posed", **OVERRIDABLE)


CLASSES = (*joint_properties.CLASSES, StoredSocket, StoredSlot, StoredPoint, StoredBones, ObjectSockets)
