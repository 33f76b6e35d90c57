"""The joint that an artist has set on an object, to and from its stored properties."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bpy.types import Object

from ...core.base.arrays import vec3
from ...core.base.errors import FieldError, SmartSocketsError
from ...core.scene.joint_records import NO_JOINT, require_sound
from ...core.scene.joints import Joint, JointKind
from . import edits, landmarks
from .joint_properties import AS_FOUND, JOINT_FORMAT, VALUES
from .stored_slots import require_editable


class SetJoint(NamedTuple):
    """With no joint, the artist says that nothing of the object opens."""

    joint: Joint | None


def has_set_joint(home: Object) -> bool:
    stored = home.smart_sockets.joint
    return bool(stored.kind != AS_FOUND or stored.format > JOINT_FORMAT)


def read_joint(home: Object, metres_per_unit: float, name_of: Callable[[Object], str | None]) -> SetJoint:
    """A rider that was deleted or hidden is left out. The range grows to hold how far open it is modelled."""
    stored = home.smart_sockets.joint
    if stored.format > JOINT_FORMAT:
        raise SmartSocketsError("it is from a newer Smart Sockets; update the extension")
    if stored.kind == NO_JOINT:
        return SetJoint(None)
    kind = JointKind(stored.kind)
    unit = metres_per_unit if kind is JointKind.SLIDE else 1.0
    low, high, value = (unit * getattr(stored, key) for key in VALUES[kind])
    riders = (name_of(rider.object) for rider in stored.riders if rider.object not in (None, home))
    joint = Joint(
        kind=kind,
        pivot=vec3(stored.pivot[:]),
        axis=vec3(stored.axis[:]),
        range=(min(low, value), max(high, value)),
        value=value,
        riders=tuple(filter(None, riders)),
        source=stored.source,
    )
    try:
        require_sound(joint)
    except FieldError as error:
        raise SmartSocketsError(f"its {error}") from error
    matrix = landmarks.stored_to_current(home, stored)
    return SetJoint(joint if matrix is None else joint.transformed(matrix))


def write_joint(home: Object, joint: Joint, riders: Iterable[Object], metres_per_unit: float) -> None:
    _require_writable(home)
    stored = home.smart_sockets.joint
    stored.kind = joint.kind.value
    stored.pivot = joint.pivot
    stored.axis = joint.axis
    unit = metres_per_unit if joint.kind is JointKind.SLIDE else 1.0
    for key, value in zip(VALUES[joint.kind], (*joint.range, joint.value), strict=True):
        setattr(stored, key, value / unit)
    stored.riders.clear()
    for rider in riders:
        stored.riders.add().object = rider
    stored.source = joint.source
    landmarks.note(home, stored)
    edits.announce()


def write_no_joint(home: Object, is_fixed: bool) -> None:
    """Unless it `is_fixed`, the object is again as its constraints or its geometry say."""
    _require_writable(home)
    home.smart_sockets.joint.kind = NO_JOINT if is_fixed else AS_FOUND
    home.smart_sockets.joint.riders.clear()
    edits.announce()


def _require_writable(home: Object) -> None:
    require_editable(home)
    if home.smart_sockets.joint.format > JOINT_FORMAT:
        raise SmartSocketsError(f"the joint of {home.name!r} is from a newer Smart Sockets; update the extension")
    home.smart_sockets.joint.format = JOINT_FORMAT
