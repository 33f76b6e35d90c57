"""An armature at rest, in whatever pose, brought into a skeleton's T-pose."""

from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.coordinates import AHEAD_STANCE, LEFT_STANCE, UP_STANCE, rigid_matrices
from ...base.errors import SmartSocketsError
from ...base.rotations import from_vectors, shortest_turn
from ..skeleton import Limb, Skeleton
from .armature import Armature
from .binding import Binding
from .carriers import carriers_of, twists_of
from .fingers import own_hands
from .roles import ARM, LEG, SIDES, BoneMap

_LEVEL_WITHIN = np.radians(20)
_BEND_SHOWS_THE_HINGE = np.radians([15, 30])
_HAND_ASKEW_FROM = np.radians(20)
_FLAT_HAND = 0.65  # its thickness over its width
_PALM_AND_KNUCKLES = (0.4, 0.85)  # of a hand's length
_TOES_WITHOUT_A_BONE = 0.9  # of the way from the ankle to the tip
_SHORTEST_BONE = 0.02  # of a leg
_FEWEST_POINTS = 6


def binding_of(armature: Armature, bone_map: BoneMap, template: Skeleton, *, is_level: bool = True) -> Binding:
    """`is_level` says that the armature was made standing on one of its axes, as all but a capture's pose are."""
    if template.is_robot:
        raise SmartSocketsError(f"a character takes a human skeleton, and {template.name} is a robot's")
    return _TPose(
        armature, {role: armature.index(name) for role, name in bone_map.items()}, template, is_level
    ).binding()


class _TPose:
    """`_places` (J, 3) are the joints at rest and `_turns` (J, 3, 3) straighten them, both on the body's axes."""

    def __init__(self, armature: Armature, bones: dict[str, int], template: Skeleton, is_level: bool) -> None:
        self._armature = armature
        self._bones = bones
        self._template = template
        self._to_body = self._axes(is_level)
        self._heads = armature.heads @ self._to_body.T
        self._places = np.zeros_like(template.rest)
        self._turns = np.tile(np.eye(3), (len(template.joints), 1, 1))
        self._leaders: dict[int, int] = {}

    def binding(self) -> Binding:
        template = self._template
        self._place_trunk()
        for side in SIDES:
            self._place_arm(side)
            self._place_leg(side)
        size = self._place_root()
        rest = np.zeros_like(self._places)
        for joint, parent in enumerate(template.parents[1:].tolist(), 1):
            if joint not in self._leaders:  # it only marks a point
                self._leaders[joint] = self._leaders[parent]
                self._turns[joint] = self._turns[parent]
                self._places[joint] = self._places[parent] + size * template.offsets[joint] @ self._turns[parent]
            rest[joint] = rest[parent] + self._turns[parent] @ (self._places[joint] - self._places[parent])
        leaders = np.array([self._leaders[joint] for joint in range(len(rest))])
        carriers = carriers_of(self._armature, template, leaders, self._heads, self._places)
        rest_to_joint = rigid_matrices(self._turns @ self._to_body, -np.einsum("jab,jb->ja", self._turns, self._places))
        wrists = [template.limbs[f"{side}_hand"].end for side in SIDES]
        fingers = own_hands(self._armature, template, leaders[wrists].tolist(), rest_to_joint[wrists])
        return Binding(
            rest=rest,
            rest_to_joint=rest_to_joint,
            carriers=carriers,
            leaders=leaders,
            twists=twists_of(template, carriers, self._heads, self._places),
            relaxing=fingers.relaxing,
            phalanges=fingers.phalanges,
            hands=fingers.hands,
        )

    def _pair(self, kind: str) -> Floats:
        return self._armature.heads[[self._bones[f"{side}_{kind}"] for side in SIDES]]

    def _axes(self, is_level: bool) -> Floats:
        up = unit(self._pair("upper_arm").mean(axis=0) - self._pair("foot").mean(axis=0))
        if is_level and np.abs(up).max() > np.cos(_LEVEL_WITHIN):
            up = np.sign(up) * (np.abs(up) == np.abs(up).max())
        across = np.subtract(*self._pair("thigh")) + np.subtract(*self._pair("upper_arm"))
        ahead = unit(np.cross(across, up))
        if not ahead.any():
            raise SmartSocketsError("its left and its right limbs are in one place, so it faces no way")
        return np.array([np.cross(up, ahead), up, ahead])

    def _put(self, joint: int, bone: int) -> None:
        self._leaders[joint] = bone
        self._places[joint] = self._heads[bone]

    def _place_trunk(self) -> None:
        """Where there are too few bones, joints share a place, and the bone there takes all of their bends."""
        bones = self._bones
        self._put(0, bones["hips"])
        back = self._armature.between(bones["hips"], bones["chest"])[1:] or [bones["chest"]]
        self._spread(sorted(self._template.spine), back)
        neck = self._armature.between(bones.get("neck", bones["head"]), bones["head"]) or [bones["neck"], bones["head"]]
        self._spread(sorted(self._template.neck), neck)

    def _spread(self, joints: list[int], chain: list[int]) -> None:
        """The first and the last joints go to the ends of a chain, and the others to the bones nearest their share."""
        along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(self._heads[chain], axis=0), axis=1))]
        for joint, share in zip(joints[:-1], np.linspace(0, 1, len(joints)), strict=False):
            self._put(joint, chain[int(np.abs(along - share * along[-1]).argmin())])
        self._put(joints[-1], chain[-1])

    def _place_limb(self, limb: Limb, roles: list[str], usual_hinge: Floats) -> None:
        """The two bones are laid along the skeleton's, with the knee's or the elbow's hinge on the skeleton's too."""
        template = self._template
        joints = [limb.upper, limb.lower, limb.end]
        for joint, role in zip(joints, roles, strict=True):
            self._put(joint, self._bones[role])
        spans = np.diff(self._places[joints], axis=0)
        if (lengths := np.linalg.norm(spans, axis=1)).min() <= _SHORTEST_BONE * self._leg_length:
            raise SmartSocketsError(f"its {roles[lengths.argmin()]} has next to no length; see to the bone map")
        first, second = unit(spans)
        doubt = np.interp(np.arccos(np.clip(first @ second, -1, 1)), _BEND_SHOWS_THE_HINGE, (1, 0))
        hinge = np.cross(first, second) + doubt * usual_hinge
        ours = template.joints[limb.lower].hinges[0]
        our_hinge = np.sign(ours.low + ours.high) * np.eye(3)[ours.axis]
        for joint, child, along in zip(joints, joints[1:], (first, second), strict=False):
            self._turns[joint] = _frame(template.offsets[child], our_hinge) @ _frame(along, hinge).T

    def _place_arm(self, side: str) -> None:
        limb = self._template.limbs[f"{side}_hand"]
        upper, lower, hand = (self._bones[f"{side}_{kind}"] for kind in ARM)
        collar = self._template.joints[limb.upper].parent
        self._put(collar, self._bones.get(f"{side}_shoulder", upper))
        if f"{side}_shoulder" not in self._bones:
            self._leaders[collar] = self._bones["chest"]
        # An arm that points straight ahead bends upwards.
        hinge = np.cross(unit(self._heads[lower] - self._heads[upper]), unit(AHEAD_STANCE + UP_STANCE / 50))
        self._place_limb(limb, [f"{side}_{kind}" for kind in ARM], unit(hinge))
        with_the_forearm = self._turns[limb.lower]
        points = (self._points_of(hand) - self._heads[hand]) @ with_the_forearm.T
        self._turns[limb.end] = _hand_turn(points, np.array(limb.ahead)) @ with_the_forearm

    def _place_leg(self, side: str) -> None:
        """A foot is taken to rest flat, so it is only turned to point ahead."""
        limb = self._template.limbs[f"{side}_foot"]
        assert limb.toe is not None
        self._place_limb(limb, [f"{side}_{kind}" for kind in LEG], LEFT_STANCE)
        foot = self._bones[f"{side}_foot"]
        points = self._points_of(foot) - self._heads[foot]
        left, _, ahead = points[points[:, 2] >= np.median(points[:, 2])].mean(axis=0)
        self._turns[[limb.end, limb.toe]] = from_vectors(-np.arctan2(left, ahead) * (ahead > 0) * UP_STANCE)
        toes = [bone for bone, parent in enumerate(self._armature.parents) if parent == foot]
        if f"{side}_toe" in self._bones:
            self._put(limb.toe, self._bones[f"{side}_toe"])
        elif toes[1:]:
            self._put(limb.toe, toes[0])
            self._places[limb.toe] = self._heads[toes].mean(axis=0)
        elif len(points) >= _FEWEST_POINTS:  # a stiff foot rolls over its tip
            self._put(limb.toe, foot)
            tip = _TOES_WITHOUT_A_BONE * points[points[:, 2].argmax()]
            self._places[limb.toe] += (tip[0], points[:, 1].min(), tip[2])

    def _place_root(self) -> float:
        """It lies between and above the hip joints as the skeleton's does, wherever the hips' bone is."""
        template = self._template
        legs = [template.limbs[f"{side}_foot"] for side in SIDES]
        hips = [leg.upper for leg in legs]
        size = self._leg_length / template.limb_length("left_foot")
        self._places[0] = self._places[hips].mean(axis=0) - size * template.rest[hips].mean(axis=0)
        return size

    @cached_property
    def _leg_length(self) -> float:
        return float(np.linalg.norm(np.diff([self._pair(kind) for kind in LEG], axis=0), axis=2).sum() / 2)

    def _points_of(self, bone: int) -> Floats:
        """The skin of a hand or a foot or, without one, its joints."""
        family = self._armature.family(bone)
        skin = self._armature.skin
        own: Ints = np.zeros(0, int) if skin is None else np.flatnonzero(np.isin(skin.bones[:, 0], family))
        if skin is None or len(own) < _FEWEST_POINTS:
            return self._heads[family]
        return skin.points[own] @ self._to_body.T


def _frame(along: Floats, across: Floats) -> Floats:
    first = unit(along)
    third = unit(np.cross(first, across))
    return np.array([first, np.cross(third, first), third]).T


def _hand_turn(points: Floats, ahead: Floats) -> Floats:
    """What lays a hand (N, 3) along its forearm with the palm down. A small bend is left, as the artist's own."""
    turn: Floats = np.eye(3)
    pointing = unit(points.mean(axis=0))
    if pointing.any() and pointing @ ahead < np.cos(_HAND_ASKEW_FROM + _HAND_ASKEW_FROM / 2):
        turn = shortest_turn(pointing, ahead)
    points = points @ turn.T
    shares = points @ ahead / max((points @ ahead).max(), np.finfo(float).eps)
    across = points[(shares > _PALM_AND_KNUCKLES[0]) & (shares < _PALM_AND_KNUCKLES[1])][:, 1:]
    if len(across) < _FEWEST_POINTS:
        return turn
    (thickness, width), axes = np.linalg.eigh(np.cov(across.T))
    up, forwards = axes[:, 0] * np.copysign(1, axes[0, 0])
    roll = np.arctan2(forwards, up)
    is_clear = thickness < _FLAT_HAND**2 * width and abs(roll) > _HAND_ASKEW_FROM
    return from_vectors(-roll * is_clear * LEFT_STANCE) @ turn
