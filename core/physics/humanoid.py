"""A posed skeleton as an MJCF humanoid, whose `qpos` means the same angles whatever the pose.

The elements are built directly: `MjSpec.to_xml` keeps six digits, which is half a metre at 100 km from the origin.
"""

from copy import deepcopy
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..base.arrays import Floats
from ..base.rotations import quaternions_of
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from .markup import numbers, rows_of_numbers

_CLASS = "humanoid"
LINK_INERTIAL = {"pos": "0 0 0", "mass": "0.001", "diaginertia": "1e-6 1e-6 1e-6"}  # MuJoCo moves no massless body
_STIFFNESS_PER_KILOGRAM = 100.0  # N m/rad, for each kilogram that a joint moves
_STIFFNESS_RANGE = (50.0, 1000.0)
_STIFFER_STANDING = 5.0
_SLACKER_LYING = 0.15
_FLESH = "0.02 1"  # softer than the furniture, which keeps contacts on a field from chattering
_DAMPING_TIME = 0.1
_RANGE_MARGIN = 1e-6  # keeps a pose that lies on a limit inside it after rounding
_CLEARANCE_AT_REST = 0.01
_OVERLAP_IN_POSE = 0.005
_RADIUS_DECIMALS = 6
MOST_PRESSED = 0.75  # of a sphere's radius; past its centre, a depth would read less and less


def add_humanoid(
    model: Element, pose: Pose, flesh_depths: Floats | None = None, stands: bool = False, lies: bool = False
) -> Element:
    """Add bodies, actuators and contact exclusions to a model whose angles are radians, and return its keyframe.

    `flesh_depths` (S,) shrinks the spheres. A body that `stands` has no controller to balance it, so it is stiffer.
    One that `lies` is slack, so that each part weighs on what is under it.
    """
    skeleton = pose.skeleton
    unposed = _unposed(skeleton, stands, lies)
    default = SubElement(SubElement(model, "default"), "default", {"class": _CLASS})
    SubElement(default, "joint", armature="0.02", limited="true")
    SubElement(default, "geom", type="sphere", priority="2", solref=_FLESH, rgba="0.35 0.55 0.8 1")

    root = deepcopy(unposed.root)
    SubElement(model, "worldbody").append(root)
    angles = unposed.turn(root, pose)
    unposed.shrink(root, flesh_depths)
    contact = SubElement(model, "contact")
    for first, second in unposed.overlapping_joints(pose):
        SubElement(contact, "exclude", body1=skeleton.names[first], body2=skeleton.names[second])
    model.append(deepcopy(unposed.actuator))
    qpos = f"{root.get('pos')} {root.get('quat')} {angles}"
    return SubElement(SubElement(model, "keyframe"), "key", name="key", qpos=qpos, ctrl=angles)


class _Unposed:
    """All that a body's files have in common, which each clip copies. Its lists are in the order of the file."""

    def __init__(self, skeleton: Skeleton, stands: bool, lies: bool) -> None:
        self._skeleton = skeleton
        self.root = Element("body", name=skeleton.names[0], childclass=_CLASS, pos="", quat="")
        SubElement(self.root, "freejoint", name="root")
        joint_of_body = {self.root: 0}
        places: dict[Element, tuple[int, int]] = {}
        bodies = {0: self.root}
        carried = _carried_masses(skeleton)
        for index, joint in enumerate(skeleton.joints[1:], 1):
            if not joint.part and not carried[index]:
                continue
            body = bodies[joint.parent]
            # `ref` only labels a pose, so each hinge needs a body of its own that is turned by that angle.
            names = [f"{joint.name}_{'xyz'[hinge.axis]}" for hinge in joint.hinges]
            for number, name in enumerate([*names[:-1], joint.name]):
                offset = numbers(np.zeros(3) if number else skeleton.offsets[index])
                body = SubElement(body, "body", name=name, pos=offset, quat="")
                joint_of_body[body] = index
                if joint.hinges:
                    axis = numbers(np.eye(3)[joint.hinges[number].axis])
                    places[SubElement(body, "joint", name=names[number], axis=axis)] = index, number
                if number < len(names) - 1:
                    SubElement(body, "inertial", LINK_INERTIAL)
            bodies[index] = body
        sphere_of_geom = _add_spheres(bodies, skeleton)

        self._joints = [joint_of_body[body] for body in self.root.iter("body")]
        self._spheres = [sphere_of_geom[geom] for geom in self.root.iter("geom")]
        self._places = [places[hinge] for hinge in self.root.iter("joint")]
        hinges = [skeleton.joints[index].hinges[number] for index, number in self._places]
        self._limits = np.reshape([(hinge.low, hinge.high) for hinge in hinges], (-1, 2))
        self._axes = np.eye(3)[[hinge.axis for hinge in hinges]]
        counts = np.array([len(joint.hinges) for joint in skeleton.joints])
        self._is_link = (counts[self._joints] > 1) & (np.array(self._joints) > 0)
        self._turns_a_link = counts[[index for index, _ in self._places]] > 1

        self.actuator = Element("actuator")
        stiffnesses = _stiffnesses(skeleton, carried, stands, lies)
        for hinge, (index, _) in zip(self.root.iter("joint"), self._places, strict=True):
            gains = {"kp": f"{stiffnesses[index]:.0f}", "kv": f"{stiffnesses[index] * _DAMPING_TIME:.1f}"}
            name = hinge.attrib["name"]
            SubElement(self.actuator, "position", gains, name=name, joint=name, inheritrange="1")

        spheres = skeleton.spheres
        self._touching = spheres.radii[:, None] + spheres.radii
        self._always_overlap = self._are_within(skeleton.rest[spheres.joints] + spheres.centres, _CLEARANCE_AT_REST)
        parents = np.array([skeleton.joints[joint].parent for joint in spheres.joints])
        self._always_overlap |= parents == spheres.joints[:, None]

    def turn(self, root: Element, pose: Pose) -> str:
        """Put a copy of the bodies in a pose, and return the hinges' angles in the order of `qpos`."""
        angles = np.array([pose.hinge_angles(index)[number] for index, number in self._places], float)
        quats = quaternions_of(pose.local_rotations)[self._joints]
        halves = angles[:, None] / 2
        quats[self._is_link] = np.hstack([np.cos(halves), np.sin(halves) * self._axes])[self._turns_a_link]
        root.set("pos", numbers(pose.root_position))
        for body, quat in zip(root.iter("body"), rows_of_numbers(quats), strict=True):
            body.set("quat", quat)
        lows = np.minimum(self._limits[:, 0], angles - _RANGE_MARGIN)
        highs = np.maximum(self._limits[:, 1], angles + _RANGE_MARGIN)
        refs = numbers(angles)
        ranges = rows_of_numbers(np.column_stack([lows, highs]))
        for hinge, limits, ref in zip(root.iter("joint"), ranges, refs.split(), strict=True):
            hinge.attrib.update(range=limits, ref=ref, springref=ref)
        return refs

    def shrink(self, root: Element, flesh_depths: Floats | None) -> None:
        """Rigid spheres are shrunk by as much as flesh would give, or the sitter would spring up from the seat."""
        radii = self._skeleton.spheres.radii
        radii = radii - np.clip(0.0 if flesh_depths is None else flesh_depths, 0, MOST_PRESSED * radii)
        sizes = numbers(radii[self._spheres].round(_RADIUS_DECIMALS)).split()
        for geom, size in zip(root.iter("geom"), sizes, strict=True):
            geom.set("size", size)

    def overlapping_joints(self, pose: Pose) -> list[list[int]]:
        """Pairs whose flesh merges by design: across a joint, at rest, or where this pose folds it together."""
        folded = self._are_within(pose.sphere_centres - pose.root_position, -_OVERLAP_IN_POSE)
        firsts, seconds = np.nonzero(self._always_overlap | folded)
        joints = self._skeleton.spheres.joints
        pairs = np.zeros((len(self._skeleton.joints),) * 2, bool)
        pairs[joints[firsts], joints[seconds]] = True
        found: list[list[int]] = np.argwhere(np.triu(pairs, 1)).tolist()
        return found

    def _are_within(self, centres: Floats, gap: float) -> np.ndarray:
        """For each two spheres (S, S)."""
        squares = (centres**2).sum(axis=1)
        return squares[:, None] + squares - 2 * centres @ centres.T < np.maximum(self._touching + gap, 0) ** 2


_unposed = lru_cache(maxsize=16)(_Unposed)


def _stiffnesses(skeleton: Skeleton, carried: Floats, stands: bool, lies: bool) -> Floats:
    """Of each joint's motors (J,)."""
    stiffnesses = np.clip(_STIFFNESS_PER_KILOGRAM * carried, *_STIFFNESS_RANGE)
    if not stands:
        return stiffnesses * (_SLACKER_LYING if lies else 1.0)
    stiffnesses *= _STIFFER_STANDING
    for foot in ("left_foot", "right_foot"):
        stiffnesses[[*skeleton.joints_of(foot), skeleton.limbs[foot].toe or 0]] = (
            _STIFFNESS_PER_KILOGRAM * skeleton.mass
        )
    return stiffnesses


def _carried_masses(skeleton: Skeleton) -> Floats:
    """The mass (J,) of each joint's flesh and of everything that hangs from it."""
    masses = np.bincount(skeleton.spheres.joints, skeleton.sphere_masses, len(skeleton.joints)).astype(float)
    for index in range(len(masses) - 1, 0, -1):
        masses[skeleton.joints[index].parent] += masses[index]
    return masses


def _add_spheres(bodies: dict[int, Element], skeleton: Skeleton) -> dict[Element, int]:
    """It returns the number of each geom's sphere."""
    spheres = skeleton.spheres
    sphere_of_geom = {}
    columns = spheres.joints, rows_of_numbers(spheres.centres), skeleton.sphere_masses
    for number, (joint, centre, mass) in enumerate(zip(*columns, strict=True)):
        shape = {"pos": centre, "size": "", "mass": f"{mass:.6g}"}
        sphere_of_geom[SubElement(bodies[joint], "geom", shape, name=f"{spheres.parts[number]}.{number}")] = number
    for index in sorted(bodies.keys() - set(spheres.joints.tolist())):
        SubElement(bodies[index], "inertial", LINK_INERTIAL)
    return sphere_of_geom
