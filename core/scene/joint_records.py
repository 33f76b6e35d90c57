"""Joints as JSON, in a socket file and in a clip alike. Hinges are in radians, and slides in metres."""

from dataclasses import replace
from math import tau
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from ..base.arrays import TINY, Floats, Vec3
from ..base.codec import Coordinate
from ..base.coordinates import Frame
from ..base.errors import FieldError
from .joints import Joint, JointKind
from .model import Scene, SceneObject

NO_JOINT = "none"
LONGEST_SLIDE = 20.0
_ROUNDING = 1e-3
_DECIMALS = 9


class JointRecord(Struct, frozen=True, forbid_unknown_fields=True):
    """A key that is left out keeps what the object's joint has."""

    object_id: str
    kind: Literal["hinge", "slide", "none"] | None = None
    pivot: tuple[Coordinate, Coordinate, Coordinate] | None = None
    axis: Vec3 | None = None
    range: tuple[float, float] | None = None
    value: float | None = None
    riders: tuple[str, ...] | None = None
    frame: Literal["object", "object_local", "world", "sage_world"] = "object_local"
    source: str = ""


def joint_document(item: SceneObject, frame: Frame) -> dict[str, Any]:
    assert item.joint is not None
    joint = item.joint.transformed(item.object_to_world) if frame is Frame.WORLD else item.joint
    return {
        "object_id": item.name,
        "kind": joint.kind,
        "pivot": _rounded(joint.pivot),
        "axis": _rounded(joint.axis),
        "frame": frame,
        "range": _rounded(joint.range),
        "value": _rounded(joint.value),
        "riders": joint.riders,
        "source": joint.source,
    }


def joint_from(record: JointRecord, scene: Scene) -> Joint:
    """The joint of a record that is a hinge or a slide, or that corrects one."""
    item = scene[scene.spelling_of(record.object_id)]
    known = item.joint if item.joint is not None and record.kind in (None, item.joint.kind) else None
    if record.kind == NO_JOINT:
        raise FieldError("kind", "must be hinge or slide here")
    kind = known.kind if known else JointKind(_required(record.kind, "kind"))
    is_world = record.frame in ("world", Frame.WORLD)
    to_record: Floats = item.object_to_world if is_world else np.eye(4)
    known = known and known.transformed(to_record)
    if known is None:
        known = Joint(
            kind=kind,
            pivot=(0.0, 0.0, 0.0) if kind is JointKind.SLIDE else _required(record.pivot, "pivot"),
            axis=_required(record.axis, "axis"),
            range=_required(record.range, "range"),
            riders=item.joint.riders if item.joint else (),
        )
    given = {key: value for key in ("pivot", "axis", "range", "value") if (value := getattr(record, key)) is not None}
    riders = known.riders if record.riders is None else [scene[scene.spelling_of(one)].name for one in record.riders]
    joint = replace(known, **given, riders=tuple(riders), source=record.source or "artist")
    return joint.transformed(np.linalg.pinv(to_record))


def _required(value: Any, key: str) -> Any:
    if value is None:
        raise FieldError(key, "is missing, and the object has no such joint to take it from")
    return value


def require_sound(joint: Joint) -> None:
    """For a joint that a user gave."""
    low, high = joint.range
    if np.linalg.norm(joint.axis) < TINY:
        raise FieldError("axis", "has no length")
    if joint.kind is JointKind.HINGE and max(-low, high, abs(joint.value)) > tau + _ROUNDING:
        raise FieldError("range", "and value must be within a full turn; give radians, not degrees")
    if max(-low, high, abs(joint.value)) > LONGEST_SLIDE:
        raise FieldError("range", f"and value must be within {LONGEST_SLIDE:g} m; give metres")
    if not low <= 0 < high:
        raise FieldError(
            "range", "must run from zero or less, to over zero: zero is shut, and the axis says which way it opens"
        )
    if not low - _ROUNDING <= joint.value <= high + _ROUNDING:
        raise FieldError("value", f"is {joint.value:g}, outside the range of {low:g} to {high:g}")


def _rounded(values: Any) -> Any:
    return (np.round(values, _DECIMALS) + 0.0).tolist()
