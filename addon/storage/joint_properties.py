"""What is stored of an object's joint. These names and numbers are a file format: add to them, but change none."""

from math import pi
from typing import Any

from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from . import edits

JOINT_FORMAT = 1
AS_FOUND = "found"
KINDS = [
    (AS_FOUND, "Auto", "Take the joint from the object's constraints, or else from its shape", 0),
    ("hinge", "Hinge", "It turns, as a door does", 1),
    ("slide", "Slide", "It runs straight, as a drawer does", 2),
    ("none", "Fixed", "Nothing of this object opens, whatever it looks like", 3),
]
VALUES = {"hinge": ("least_turn", "most_turn", "turn"), "slide": ("least_travel", "most_travel", "travel")}
"""The properties with each kind's range and value."""

_OVERRIDABLE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
_LEAST = {"name": "Other Way", "description": "How far it also opens backwards, as a swing door does", "max": 0.0}
_MOST = {"name": "Opens To", "description": "How far it opens, from shut", "min": 1e-3}
_VALUE = {"name": "Modelled At", "description": "How far open the object stands now. Changing this does not move it"}


def _edited(joint: "StoredJoint", context: Context) -> None:
    joint.source = "artist"
    edits.announce()


_EDITED: dict[str, Any] = {"update": _edited, **_OVERRIDABLE}


class StoredRider(PropertyGroup):
    object: PointerProperty(type=Object, **_OVERRIDABLE)


class StoredJoint(PropertyGroup):
    """The pivot and the axis are in the object's frame. A slide's travel is in the scene's units."""

    format: IntProperty(**_OVERRIDABLE)
    kind: EnumProperty(items=KINDS, **_EDITED)
    pivot: FloatVectorProperty(
        name="Pivot", description="A point on the hinge, in the object's own space", subtype="TRANSLATION", **_EDITED
    )
    axis: FloatVectorProperty(
        name="Axis",
        description="What it opens about or along, in the object's own space",
        subtype="XYZ",
        default=(0.0, 0.0, 1.0),
        **_EDITED,
    )
    least_turn: FloatProperty(subtype="ANGLE", min=-2 * pi, step=100, **_LEAST, **_EDITED)
    most_turn: FloatProperty(subtype="ANGLE", max=2 * pi, step=100, default=pi / 2, **_MOST, **_EDITED)
    turn: FloatProperty(subtype="ANGLE", min=-2 * pi, max=2 * pi, step=100, **_VALUE, **_EDITED)
    least_travel: FloatProperty(subtype="DISTANCE", **_LEAST, **_EDITED)
    most_travel: FloatProperty(subtype="DISTANCE", default=0.3, **_MOST, **_EDITED)
    travel: FloatProperty(subtype="DISTANCE", **_VALUE, **_EDITED)
    riders: CollectionProperty(type=StoredRider, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
    source: StringProperty(default="artist", **_OVERRIDABLE)
    landmarks_json: StringProperty(description="Some vertices, where they were when this was stored", **_OVERRIDABLE)


CLASSES = (StoredRider, StoredJoint)
