"""A skeleton is data: joints, hinges with their ranges, limbs, and the spheres that stand in for its skin.

Body frames are Kimodo's. In the rest pose every joint's frame has +X to the left, +Y up and +Z ahead.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import dist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints, Vec3, read_only
from ..base.errors import UnknownNameError
from ..base.rotations import from_vectors
from .hands import Hand

LIMBS = ("left_foot", "right_foot", "left_hand", "right_hand")
ABDUCTION_AXIS = 2
"""That of the hinge by which a shoulder lifts its arm to the side."""
_SAME_PLACE = 0.001  # metres
_ADULT_STANDING_HEIGHT = 1.0133
_SPHERES_AT_ONCE = 12  # those that follow each other are near each other, and so overlap few others between them


@dataclass(frozen=True)
class Hinge:
    """A turn about axis 0, 1 or 2 of a joint's frame. Angles are radians from the rest pose."""

    axis: int
    low: float
    high: float
    relaxed: float


@dataclass(frozen=True)
class Joint:
    """A joint has no hinge, one, or three about different axes: its rotation is their product, first hinge outermost.

    `part` names the flesh that it moves, such as `left_shin`. A joint that only marks a point has none.
    `tilt` is a rotation vector that comes before a single hinge, for a motor that is mounted askew.
    """

    name: str
    parent: int
    rest: Vec3
    hinges: tuple[Hinge, ...]
    part: str | None
    tilt: Vec3 = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Limb:
    """Joint indices of a two-bone chain. `ahead` and `up` are the toes' or fingers' direction and the back of the foot
    or hand, in the end joint's frame.

    A robot's hip, shoulder, ankle or wrist is a run of single hinges. `upper` is then the first of its run and `end`
    the last, and the limb's joints are numbered in a row.
    """

    upper: int
    lower: int
    end: int
    toe: int | None
    ahead: Vec3
    up: Vec3

    @property
    def end_to_effector(self) -> Floats:
        """The rotation from the end joint's frame to one with the toes or fingers along +Z and the back up."""
        return np.array([np.cross(self.up, self.ahead), self.up, self.ahead])


@dataclass(frozen=True, eq=False)
class Spheres:
    """The collision body, sorted by joint. Each centre (S, 3) is in the frame of the joint (S,) that carries it."""

    joints: Ints
    centres: Floats
    radii: Floats
    parts: tuple[str, ...]

    @classmethod
    def of(cls, joints: ArrayLike, centres: ArrayLike, radii: ArrayLike, parts: Sequence[str]) -> "Spheres":
        """From spheres in any order."""
        order = np.argsort(joints, kind="stable")
        return cls(
            read_only(np.asarray(joints)[order], np.int32),
            read_only(np.asarray(centres)[order], float),
            read_only(np.asarray(radii)[order], float),
            tuple(parts[sphere] for sphere in order),
        )

    def clusters(self) -> dict[tuple[int, str], Ints]:
        """The spheres of each joint and part."""
        keys = list(zip(self.joints.tolist(), self.parts, strict=True))
        return {key: np.flatnonzero([other == key for other in keys]) for key in dict.fromkeys(keys)}


class Flesh(NamedTuple):
    """Metres from the thigh bone to the top of the lap, from the wrist to what the palm lies on, and from the root to
    what the back leans on."""

    thigh: float
    palm: float
    back: float


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Parents come before their children, and joint 0 is the root, which rests at the origin."""

    name: str
    joints: tuple[Joint, ...]
    limbs: Mapping[str, Limb]
    spine: Mapping[int, float]
    """The joints that bend the trunk, with the share of a bend that each takes."""
    neck: Mapping[int, float]
    """Likewise. The first marks the top of the trunk, so a body with no neck lists its shoulders, with no share."""
    spheres: Spheres
    mass: float
    standing_height: float
    """Of the root above the soles, with every hinge at zero."""
    flesh: Flesh
    exported: int | None = None
    """How many of the first joints Kimodo's model has, if not all."""
    warnings: tuple[str, ...] = ()
    is_character: bool = False
    """Kimodo's files are then on the shipped skeleton of this name, and poses are retargeted between the two."""
    hands: Mapping[str, Hand] = field(default_factory=dict)
    """By limb. A robot's hand or a mitten has no fingers, and is left out."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(joint.name for joint in self.joints)

    def has_bones_of(self, other: "Skeleton") -> bool:
        """Whether the same rotations pose both alike. A character has flesh of its own, and so is like no other."""
        if self.is_character or other.is_character:
            return self is other
        return self.names == other.names and bool(np.abs(self.rest - other.rest).max() < _SAME_PLACE)

    def index(self, name: str) -> int:
        if name not in self.names:
            raise UnknownNameError(f"{self.name} joint", name, self.names)
        return self.names.index(name)

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(joint.part for joint in self.joints if joint.part), *self.spheres.parts]))

    @cached_property
    def rest(self) -> Floats:
        """Joint positions (J, 3) in the rest pose."""
        return np.array([joint.rest for joint in self.joints])

    @cached_property
    def parents(self) -> Ints:
        """(J,), with the root as its own."""
        return np.array([max(joint.parent, 0) for joint in self.joints])

    @cached_property
    def lineage(self) -> Floats:
        """(J, J): one where the column is the row's joint, or one that it hangs from."""
        lineage = np.eye(len(self.joints))
        for index, parent in enumerate(self.parents[1:], 1):
            lineage[index] += lineage[parent]
        return lineage

    @cached_property
    def generations(self) -> list[tuple[Ints, Ints]]:
        """The joints at each depth under the root, and their parents."""
        depths = self.lineage.sum(axis=1)
        groups = (np.flatnonzero(depths == depth) for depth in range(2, int(depths.max()) + 1))
        return [(joints, self.parents[joints]) for joints in groups]

    @cached_property
    def offsets(self) -> Floats:
        """Each joint (J, 3) in its parent's frame."""
        return self.rest - self.rest[self.parents]

    @cached_property
    def tilts(self) -> Floats:
        """Each joint's rotation (J, 3, 3) in its parent's frame, with its hinges at zero."""
        return from_vectors([joint.tilt for joint in self.joints])

    @cached_property
    def neutral_rotations(self) -> Floats:
        """Global rotations (J, 3, 3) with every hinge at zero."""
        rotations = np.array(self.tilts)
        for index, parent in enumerate(self.parents[1:], 1):
            rotations[index] = rotations[parent] @ rotations[index]
        return rotations

    @cached_property
    def neutral(self) -> Floats:
        """Joint positions (J, 3) with every hinge at zero. Only tilts make them differ from `rest`."""
        shifts = np.einsum("jab,jb->ja", self.neutral_rotations[self.parents] - np.eye(3), self.offsets)
        for index, parent in enumerate(self.parents[1:], 1):
            shifts[index] += shifts[parent]
        return self.rest + shifts

    @cached_property
    def rest_centres(self) -> Floats:
        """Of the spheres (S, 3), in the rest pose."""
        return self.rest[self.spheres.joints] + self.spheres.centres

    @cached_property
    def sphere_masses(self) -> Floats:
        """The body's mass shared among its spheres (S,), by the volume that each adds."""
        centres = self.rest_centres
        radii = self.spheres.radii
        lattice = np.stack(np.meshgrid(*[np.linspace(-0.8, 0.8, 5)] * 3), axis=-1).reshape(-1, 3)
        samples = centres[:, None] + radii[:, None, None] * lattice[np.linalg.norm(lattice, axis=1) < 1]
        volumes = radii**3 * (1 / _spheres_holding(samples, centres, radii)).mean(axis=1)
        return self.mass * volumes / volumes.sum()

    @cached_property
    def _spheres_by_parts(self) -> dict[tuple[str, ...], Ints]:
        return {}

    def spheres_of(self, *parts: str) -> Ints:
        """Indices into `spheres`."""
        if parts not in self._spheres_by_parts:
            self._spheres_by_parts[parts] = read_only(
                np.flatnonzero([part in parts for part in self.spheres.parts]), int
            )
        return self._spheres_by_parts[parts]

    @cached_property
    def ankle_height(self) -> float:
        """Above the sole."""
        return self.standing_height + float(self.neutral[self.limbs["left_foot"].end, 1])

    @property
    def size(self) -> float:
        """Relative to the adult that the rules' distances are written for."""
        return self.standing_height / _ADULT_STANDING_HEIGHT

    @cached_property
    def stature(self) -> float:
        tops = self.rest_centres[:, 1] + self.spheres.radii
        return self.standing_height + float(tops.max())

    @cached_property
    def sitting_height(self) -> float:
        """Of the root above the underside of the buttocks, or of level thighs if those are lower."""
        pelvis = self.spheres_of("pelvis")
        radii = self.spheres.radii
        thighs = np.median(radii[self.spheres_of("left_thigh")]) - self.rest[self.limbs["left_foot"].upper, 1]
        return float(max((radii[pelvis] - self.spheres.centres[pelvis, 1]).max(), thighs))

    @cached_property
    def hand_length(self) -> float:
        """From the wrist to the far end of the hand's spheres."""
        spheres = self.spheres_of("left_hand")
        ends = self.spheres.centres[spheres] @ self.limbs["left_hand"].ahead + self.spheres.radii[spheres]
        return float(ends.max())

    def bone_length(self, limb: str, bone: int) -> float:
        """Of a limb's upper (0) or lower (1) bone."""
        joints = self.limbs[limb].upper, self.limbs[limb].lower, self.limbs[limb].end
        return dist(self.neutral[joints[bone + 1]].tolist(), self.neutral[joints[bone]].tolist())

    def limb_length(self, limb: str) -> float:
        """Of both its bones."""
        return self.bone_length(limb, 0) + self.bone_length(limb, 1)

    def joints_of(self, limb: str) -> list[int]:
        """From `upper` to `end`."""
        joints = [self.limbs[limb].end]
        while joints[0] != self.limbs[limb].upper:
            joints.insert(0, self.joints[joints[0]].parent)
        return joints

    def is_chain(self, limb: str) -> bool:
        """Whether a limb is made of single hinges."""
        return len(self.joints_of(limb)) > 3

    @property
    def is_robot(self) -> bool:
        return any(map(self.is_chain, self.limbs))


def _spheres_holding(samples: Floats, centres: Floats, radii: Floats) -> Ints:
    """How many spheres each of the samples (S, K, 3) is in. Each row's samples lie in the sphere of that number."""
    squares = (centres**2).sum(axis=1)
    sample_squares = samples[..., 0] ** 2 + samples[..., 1] ** 2 + samples[..., 2] ** 2
    overlaps = squares[:, None] - 2 * centres @ centres.T + squares < (radii[:, None] + radii) ** 2
    counts = []
    for first in range(0, len(radii), _SPHERES_AT_ONCE):
        points = samples[first : first + _SPHERES_AT_ONCE].reshape(-1, 3)
        near = overlaps[first : first + _SPHERES_AT_ONCE].any(axis=0)
        distances_squared = -2 * centres[near] @ points.T
        distances_squared += sample_squares[first : first + _SPHERES_AT_ONCE].ravel()
        distances_squared += squares[near, None]
        counts.append((distances_squared <= radii[near, None] ** 2).sum(axis=0, dtype=np.int16))
    return np.concatenate(counts).reshape(samples.shape[:2])
