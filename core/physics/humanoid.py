"""A posed skeleton as an MJCF humanoid, whose `qpos` means the same angles whatever the pose.

The elements are built directly: `MjSpec.to_xml` keeps six digits, which is half a metre at 100 km from the origin.
"""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..base.arrays import Floats
from ..base.rotations import quaternions_of
from ..body.pose import Pose
from ..body.skeleton import Hinge, Skeleton
from .markup import numbers

_CLASS = "humanoid"
_LINK_INERTIAL = {"pos": "0 0 0", "mass": "0.001", "diaginertia": "1e-6 1e-6 1e-6"}  # MuJoCo moves no massless body
_STIFFNESS_PER_KILOGRAM = 100.0  # N m/rad, for each kilogram that a joint moves
_STIFFNESS_RANGE = (50.0, 1000.0)
_STIFFER_STANDING = 5.0
_SLACKER_LYING = 0.15
_FLESH = "0.02 1"  # softer than the furniture, which keeps contacts on a field from chattering
_DAMPING_TIME = 0.1
_RANGE_MARGIN = 1e-6  # keeps a pose that lies on a limit inside it after rounding
_CLEARANCE_AT_REST = 0.01
_OVERLAP_IN_POSE = 0.005
MOST_PRESSED = 0.75  # of a sphere's radius; past its centre, a depth would read less and less


@dataclass(frozen=True)
class _Motor:
    """A hinge, by its name in the file."""

    name: str
    angle: float
    stiffness: float


def add_humanoid(
    model: Element, pose: Pose, flesh_depths: Floats | None = None, stands: bool = False, lies: bool = False
) -> Element:
    """Add bodies, actuators and contact exclusions to a model whose angles are radians, and return its keyframe.

    `flesh_depths` (S,) shrinks the spheres. A body that `stands` has no controller to balance it, so it is stiffer.
    One that `lies` is slack, so that each part weighs on what is under it.
    """
    skeleton = pose.skeleton
    default = SubElement(SubElement(model, "default"), "default", {"class": _CLASS})
    SubElement(default, "joint", armature="0.02", limited="true")
    SubElement(default, "geom", type="sphere", priority="2", solref=_FLESH, rgba="0.35 0.55 0.8 1")

    bodies, motors = _add_bodies(SubElement(model, "worldbody"), pose, stands, lies)
    _add_spheres(bodies, skeleton, flesh_depths)
    contact = SubElement(model, "contact")
    for first, second in _overlapping_joints(pose):
        SubElement(contact, "exclude", body1=skeleton.names[first], body2=skeleton.names[second])
    actuator = SubElement(model, "actuator")
    for motor in motors:
        gains = {"kp": f"{motor.stiffness:.0f}", "kv": f"{motor.stiffness * _DAMPING_TIME:.1f}"}
        SubElement(actuator, "position", gains, name=motor.name, joint=motor.name, inheritrange="1")
    angles = numbers([motor.angle for motor in motors])
    qpos = f"{bodies[0].get('pos')} {bodies[0].get('quat')} {angles}"
    return SubElement(SubElement(model, "keyframe"), "key", name="key", qpos=qpos, ctrl=angles)


def _add_bodies(world: Element, pose: Pose, stands: bool, lies: bool) -> tuple[dict[int, Element], list[_Motor]]:
    """The body of each joint that is kept, and the hinges in the order of `qpos`."""
    skeleton = pose.skeleton
    quats = quaternions_of(pose.local_rotations)
    carried = _carried_masses(skeleton)
    legs = {joint for foot in ("left_foot", "right_foot") for joint in skeleton.joints_of(foot)}
    legs |= {skeleton.limbs[foot].toe or 0 for foot in ("left_foot", "right_foot")}
    root = SubElement(
        world,
        "body",
        name=skeleton.names[0],
        childclass=_CLASS,
        pos=numbers(pose.root_position),
        quat=numbers(quats[0]),
    )
    SubElement(root, "freejoint", name="root")
    bodies = {0: root}
    motors = {}
    for index, joint in enumerate(skeleton.joints[1:], 1):
        if not joint.part and not carried[index]:
            continue
        body = bodies[joint.parent]
        offset = skeleton.offsets[index]
        stiffness = float(np.clip(_STIFFNESS_PER_KILOGRAM * carried[index], *_STIFFNESS_RANGE))
        if stands:
            stiffness = _STIFFNESS_PER_KILOGRAM * skeleton.mass if index in legs else _STIFFER_STANDING * stiffness
        elif lies:
            stiffness *= _SLACKER_LYING
        if not joint.hinges:
            body = SubElement(body, "body", name=joint.name, pos=numbers(offset), quat=numbers(quats[index]))
        for hinge, angle in zip(joint.hinges, pose.hinge_angles(index), strict=True):
            name = f"{joint.name}_{'xyz'[hinge.axis]}"
            # `ref` only labels a pose, so each hinge needs a body of its own that is turned by that angle.
            quat = quats[index] if len(joint.hinges) == 1 else _turn_about(hinge.axis, angle)
            is_last = hinge is joint.hinges[-1]
            body = SubElement(
                body, "body", name=joint.name if is_last else name, pos=numbers(offset), quat=numbers(quat)
            )
            _add_hinge(body, name, hinge, angle)
            if not is_last:
                SubElement(body, "inertial", _LINK_INERTIAL)
            motors[name] = _Motor(name, angle, stiffness)
            offset = np.zeros(3)
        bodies[index] = body
    return bodies, [motors[hinge.attrib["name"]] for hinge in root.iter("joint")]


def _turn_about(axis: int, angle: float) -> Floats:
    return np.array([np.cos(angle / 2), *np.sin(angle / 2) * np.eye(3)[axis]])


def _add_hinge(body: Element, name: str, hinge: Hinge, angle: float) -> None:
    limits = min(hinge.low, angle - _RANGE_MARGIN), max(hinge.high, angle + _RANGE_MARGIN)
    axis = numbers(np.eye(3)[hinge.axis])
    ref = numbers(angle)
    SubElement(body, "joint", name=name, axis=axis, range=numbers(limits), ref=ref, springref=ref)


def _carried_masses(skeleton: Skeleton) -> Floats:
    """The mass (J,) of each joint's flesh and of everything that hangs from it."""
    masses = np.bincount(skeleton.spheres.joints, skeleton.sphere_masses, len(skeleton.joints)).astype(float)
    for index in range(len(masses) - 1, 0, -1):
        masses[skeleton.joints[index].parent] += masses[index]
    return masses


def _add_spheres(bodies: dict[int, Element], skeleton: Skeleton, flesh_depths: Floats | None) -> None:
    """Rigid spheres are shrunk by as much as flesh would give, or the sitter would spring up from the seat."""
    spheres = skeleton.spheres
    radii = spheres.radii - np.clip(0.0 if flesh_depths is None else flesh_depths, 0, MOST_PRESSED * spheres.radii)
    for number, (joint, centre, mass) in enumerate(
        zip(spheres.joints, spheres.centres, skeleton.sphere_masses, strict=True)
    ):
        shape = {"pos": numbers(centre), "size": f"{radii[number]:.6f}", "mass": f"{mass:.6g}"}
        SubElement(bodies[joint], "geom", shape, name=f"{spheres.parts[number]}.{number}")
    for index in sorted(bodies.keys() - set(spheres.joints.tolist())):
        SubElement(bodies[index], "inertial", _LINK_INERTIAL)


def _overlapping_joints(pose: Pose) -> list[tuple[int, int]]:
    """Pairs whose flesh merges by design: across a joint, at rest, or where this pose folds it together."""
    skeleton = pose.skeleton
    spheres = pose.skeleton.spheres

    def gaps(centres: Floats) -> Floats:
        return np.linalg.norm(centres[:, None] - centres, axis=-1) - spheres.radii[:, None] - spheres.radii

    overlaps = gaps(skeleton.rest[spheres.joints] + spheres.centres) < _CLEARANCE_AT_REST
    overlaps |= gaps(pose.sphere_centres) < -_OVERLAP_IN_POSE
    overlaps |= np.array([skeleton.joints[joint].parent for joint in spheres.joints]) == spheres.joints[:, None]
    pairs = spheres.joints[np.argwhere(overlaps)].tolist()
    return sorted({(first, second) for first, second in pairs if first < second})
