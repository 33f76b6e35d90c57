"""Checks on where a few joints are in the stance frame. They are a handful of array operations, so need no kernel."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ...base.arrays import Floats, Ints
from ...body.ik import PoseBatch
from ...body.landmarks import landmarks_of
from ...body.skeleton import Skeleton
from ...schemas import CHEST, GAZE
from ..check import Criterion, Readings
from ..definitions import TRUNK_LEAN
from ..limits import Limits

_DISTANCE_SCALE = 0.02
_ANGLE_SCALE = 0.05
_PIN_SCALE = 0.005
_GAZE_SCALE = 0.02
_PLACE_SCALE = 0.01


def _hard(code: str, part: str, limits: Limits, scale: float) -> Criterion:
    """A criterion that costs nothing until it nears its limit."""
    limit = limits.of(code, part)
    return Criterion(code, part, limit=limit, comfort=limit - scale, scale=scale)


class SeatedTrunk:
    """The root is near the stance frame's upright axis, faces its front, and carries the trunk fairly upright."""

    def __init__(self, skeleton: Skeleton, limits: Limits, ahead: float = 0.0, pinned: Collection[str] = ()) -> None:
        """`ahead` is how far in front of that axis a body must sit, for its short thighs or its deep back."""
        self._ahead = ahead
        self._hips = [skeleton.limbs[limb].upper for limb in ("left_foot", "right_foot")]
        self._neck = min(skeleton.neck)
        self.criteria = [
            _hard("root_offset", "pelvis", limits, _DISTANCE_SCALE),
            _hard("heading", "pelvis", limits, _ANGLE_SCALE),
            _hard(TRUNK_LEAN, "backward", limits, _ANGLE_SCALE),
            _hard(TRUNK_LEAN, "forward", limits, _ANGLE_SCALE),
        ]
        if CHEST in pinned:  # the artist has said how far the trunk leans
            del self.criteria[2:]

    def measure(self, poses: PoseBatch) -> Readings:
        joints = poses.host_positions
        root = joints[:, 0]
        across = joints[:, self._hips[0]] - joints[:, self._hips[1]]
        trunk = joints[:, self._neck] - root
        heading = np.arctan2(across[:, 2], across[:, 0])
        lean = np.arctan2(trunk[:, 2], trunk[:, 1])
        values = np.stack([np.hypot(root[:, 0], root[:, 2] - self._ahead), np.abs(heading), -lean, lean], axis=1)
        count = len(self.criteria)
        return Readings.on_body(values[:, :count], joints[:, [0, 0, self._neck, self._neck][:count]])


class Tipping:
    """A sitter whose feet hang would rather have their centre of mass behind the `edge` that they could tip over."""

    def __init__(self, skeleton: Skeleton, edge: float) -> None:
        self._weights = skeleton.sphere_masses / skeleton.mass
        self._edge = edge
        self.criteria = [Criterion("tipping", "pelvis", limit=np.inf, comfort=-0.08, scale=0.01)]

    def measure(self, poses: PoseBatch) -> Readings:
        centre = self._weights @ poses.host_centres
        return Readings.on_body(centre[:, 2:] - self._edge, centre[:, None])


class FeetInRegion:
    """Ankles are over a circle of the floor."""

    def __init__(self, skeleton: Skeleton, feet: Sequence[str], centre: Floats, radius: float, limits: Limits) -> None:
        self._ankles = [skeleton.limbs[foot].end for foot in feet]
        self._centre = centre
        self._radius = radius
        self.criteria = [_hard("foot_region", foot, limits, _DISTANCE_SCALE) for foot in feet]

    def measure(self, poses: PoseBatch) -> Readings:
        ankles = poses.host_positions[:, self._ankles]
        return Readings.on_body(np.linalg.norm((ankles - self._centre)[..., ::2], axis=2) - self._radius, ankles)


class Pins:
    """Pinned joints are where they were pinned, and the eyes are on their target."""

    def __init__(self, skeleton: Skeleton, pins_stance: Mapping[str, Floats], limits: Limits) -> None:
        self._pins = [(name, landmarks_of(skeleton)[name], pin) for name, pin in pins_stance.items()]
        self.criteria = [
            Criterion("gaze", "head", limit=limits.of("gaze", "head"), comfort=0.0, scale=_GAZE_SCALE)
            if name == GAZE
            else Criterion("pin", name, limit=limits.of("pin", name), comfort=0.0, scale=_PIN_SCALE)
            for name in pins_stance
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        pose = poses.host_positions, poses.host_rotations
        points = np.stack([landmark.place(*pose) for _, landmark, _ in self._pins], axis=1)
        misses = [
            landmark.angle_to(pin, *pose) if name == GAZE else np.linalg.norm(points[:, number] - pin, axis=1)
            for number, (name, landmark, pin) in enumerate(self._pins)
        ]
        return Readings.on_body(np.stack(misses, axis=1), points)


class LimbPlaces:
    """A point of each of some hands or feet is at its place. It is given with the fingers or the toes along +Z."""

    def __init__(self, skeleton: Skeleton, points: Mapping[str, tuple[Floats, Floats]], limits: Limits) -> None:
        limbs = [skeleton.limbs[name] for name in points]
        self._ends = [limb.end for limb in limbs]
        self._points = np.array([own @ skeleton.limbs[name].end_to_effector for name, (own, _) in points.items()])
        self._places = np.array([place for _, place in points.values()])
        self.criteria = [
            Criterion("limb_place", name, limit=limits.of("limb_place", name), comfort=0.0, scale=_PLACE_SCALE)
            for name in points
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        turned = np.einsum("nkab,kb->nka", poses.host_rotations[:, self._ends], self._points)
        points = poses.host_positions[:, self._ends] + turned
        return Readings.on_body(np.linalg.norm(points - self._places, axis=2), points)


class LooseArms:
    """A preference for bent elbows: an arm at full stretch looks braced."""

    def __init__(self, skeleton: Skeleton, easy_share: float = 0.86) -> None:
        arms = [skeleton.limbs[limb] for limb in ("left_hand", "right_hand")]
        self._shoulders = [arm.upper for arm in arms]
        self._wrists = [arm.end for arm in arms]
        self._length = skeleton.limb_length("left_hand")
        self.criteria = [
            Criterion("stretch", part, limit=np.inf, comfort=easy_share, scale=0.04)
            for part in ("left_arm", "right_arm")
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        wrists = poses.host_positions[:, self._wrists]
        spans = np.linalg.norm(wrists - poses.host_positions[:, self._shoulders], axis=2)
        return Readings.on_body(spans / self._length, wrists)


class Palms:
    """Each palm faces about the way that it should."""

    def __init__(self, skeleton: Skeleton, directions: Mapping[str, Floats], limits: Limits) -> None:
        limbs = [skeleton.limbs[hand] for hand in directions]
        self._wrists = [limb.end for limb in limbs]
        self._palms = -np.array([limb.up for limb in limbs])
        self._directions = np.array(list(directions.values()))
        self.criteria = [
            Criterion("palm", hand, limit=limits.of("palm", hand), comfort=0.3, scale=0.15) for hand in directions
        ]

    def measure(self, poses: PoseBatch) -> Readings:
        cosines = np.einsum("nkij,kj,ki->nk", poses.host_rotations[:, self._wrists], self._palms, self._directions)
        return Readings.on_body(np.arccos(np.clip(cosines, -1, 1)), poses.host_positions[:, self._wrists])


class Balance:
    """The centre of mass is over the ground that the feet span, with `load` kilograms at a point counted in.

    `bearing` are the spheres that span it instead, for someone who kneels or stands on one leg.
    """

    def __init__(
        self,
        skeleton: Skeleton,
        limits: Limits,
        load: float = 0.0,
        load_centre: Floats | None = None,
        bearing: Ints | None = None,
    ) -> None:
        self._weights = skeleton.sphere_masses / (skeleton.mass + load)
        self._pull = 0.0 if load_centre is None else load_centre * load / (skeleton.mass + load)
        self._feet = skeleton.spheres_of("left_foot", "right_foot") if bearing is None else bearing
        # A stride or a knee makes a long, thin base that may lie any way, which few directions would take for wider.
        angles = np.linspace(0, 2 * np.pi, 24 if bearing is None else 120, endpoint=False)
        self._directions = np.array([np.cos(angles), np.zeros_like(angles), np.sin(angles)])
        self.criteria = [Criterion("balance", "pelvis", limit=limits.of("balance"), comfort=-0.05, scale=0.012)]

    def measure(self, poses: PoseBatch) -> Readings:
        centre = self._weights @ poses.host_centres + self._pull
        outside = centre @ self._directions - (poses.host_centres[:, self._feet] @ self._directions).max(axis=1)
        return Readings.on_body(outside.max(axis=1, keepdims=True), centre[:, None])
