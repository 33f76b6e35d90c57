"""A skeleton is data: joints, hinges with their ranges, limbs, and the spheres that stand in for its skin.

Body frames are Kimodo's. In the rest pose every joint's frame has +X to the left, +Y up and +Z ahead.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints, Vec3
from ..errors import UnknownNameError

LIMBS = ("left_foot", "right_foot", "left_hand", "right_hand")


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
    """

    name: str
    parent: int
    rest: Vec3
    hinges: tuple[Hinge, ...]
    part: str | None


@dataclass(frozen=True)
class Limb:
    """Joint indices of a two-bone chain. `ahead` and `up` are the toes' or fingers' direction and the back of the foot
    or hand, in the end joint's frame."""

    upper: int
    lower: int
    end: int
    toe: int | None
    ahead: Vec3
    up: Vec3


@dataclass(frozen=True, eq=False)
class Spheres:
    """The collision body, sorted by joint. Each centre (S, 3) is in the frame of the joint (S,) that carries it."""

    joints: Ints
    centres: Floats
    radii: Floats


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Parents come before their children, and joint 0 is the root, which rests at the origin."""

    name: str
    joints: tuple[Joint, ...]
    limbs: Mapping[str, Limb]
    spine: Mapping[int, float]
    """The joints that bend the trunk, with the share of a bend that each takes."""
    neck: Mapping[int, float]
    spheres: Spheres
    mass: float
    standing_height: float
    """Of the root above the soles, in the rest pose."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(joint.name for joint in self.joints)

    def index(self, name: str) -> int:
        if name not in self.names:
            raise UnknownNameError(f"{self.name} joint", name, self.names)
        return self.names.index(name)

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(joint.part for joint in self.joints if joint.part))

    @cached_property
    def rest(self) -> Floats:
        """Joint positions (J, 3) in the rest pose."""
        return np.array([joint.rest for joint in self.joints])

    @cached_property
    def parents(self) -> Ints:
        """(J,), with the root as its own."""
        return np.array([max(joint.parent, 0) for joint in self.joints])

    @cached_property
    def offsets(self) -> Floats:
        """Each joint (J, 3) in its parent's frame."""
        return self.rest - self.rest[self.parents]

    @cached_property
    def sphere_masses(self) -> Floats:
        """The body's mass shared among its spheres (S,), by the volume that each adds."""
        centres, radii = self.rest[self.spheres.joints] + self.spheres.centres, self.spheres.radii
        lattice = np.stack(np.meshgrid(*[np.linspace(-0.8, 0.8, 5)] * 3), axis=-1).reshape(-1, 3)
        samples = centres[:, None] + radii[:, None, None] * lattice[np.linalg.norm(lattice, axis=1) < 1]
        sharing = (cdist(samples.reshape(-1, 3), centres) <= radii).sum(axis=1).reshape(len(radii), -1)
        volumes = radii**3 * (1 / sharing).mean(axis=1)
        return self.mass * volumes / volumes.sum()

    def spheres_of(self, *parts: str) -> Ints:
        """Indices into `spheres`."""
        return np.flatnonzero(np.array([joint.part in parts for joint in self.joints])[self.spheres.joints])

    @property
    def ankle_height(self) -> float:
        """Above the sole."""
        return self.standing_height + float(self.rest[self.limbs["left_foot"].end, 1])

    @property
    def size(self) -> float:
        """Relative to the adult that the rules' distances are written for."""
        return self.standing_height / 1.0133

    @cached_property
    def stature(self) -> float:
        tops = self.rest[self.spheres.joints, 1] + self.spheres.centres[:, 1] + self.spheres.radii
        return self.standing_height + float(tops.max())

    @cached_property
    def sitting_height(self) -> float:
        """Of the root above the underside of the buttocks."""
        pelvis = self.spheres_of("pelvis")
        return float((self.spheres.radii[pelvis] - self.spheres.centres[pelvis, 1]).max())

    def bone_length(self, limb: str, bone: int) -> float:
        """Of a limb's upper (0) or lower (1) bone."""
        return float(np.linalg.norm(self.offsets[(self.limbs[limb].lower, self.limbs[limb].end)[bone]]))
