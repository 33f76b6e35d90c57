"""Spheres fitted to a character's mesh. It is measured sitting, since that is where centimetres matter."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import LEFT_STANCE
from ...base.rotations import from_vectors
from ..flesh import Sphere
from ..packing import DIRECTIONS, spheres_in_hull
from ..poses import Poses
from ..skeleton import Skeleton
from .armature import Skin
from .binding import UNBOUND, Binding

_SAMPLES = 30_000
_MOST_IN_A_PIECE = 1500
_FEWEST_IN_A_PIECE = 12
_HIP_BEND = np.radians(80)
_STRAY_PERCENT = 0.7  # of a piece's surface in any direction, which leaves out straps and wisps of hair
_STRAY_AT_THE_KNEE = 10  # percent, which keeps a ball inside a ring
_TRIMMING = DIRECTIONS[::13]
_OUTLINE = DIRECTIONS[::3]
_MIRROR = (-1, 1, 1)
# From the hip joints at 0 to the shoulders at 1. They overlap, or no sphere could be as deep as the trunk.
_TRUNK_PIECES = ((-np.inf, 0.4), (0.1, 0.75), (0.45, np.inf))
_MOST_A_SIDE = 5
_MOST = {"head": 8, "arm": 6, "forearm": 7, "hand": 10, "thigh": 10, "shin": 9, "foot": 8}
_MOST_PADDING = 0.12  # of a radius
# These are shares of the body's standing height.
_CLOSE_ENOUGH = 0.004
_ON_THE_SOLE = 0.012
_PADDING = 0.005  # spheres within a surface leave its corners out
_SEAT_GIVES = 0.016  # a mesh does not flatten as flesh does, so it may sink less
_MOST_LOWERED = 0.048
_UNDER_THE_HIP = 0.06
_AT_THE_KNEE = 0.02


def spheres_for(skin: Skin, binding: Binding, skeleton: Skeleton) -> list[Sphere]:
    """`skeleton` has the binding's joints."""
    sitting = _sitting(skeleton)
    vertices = _skinned(skin, binding, sitting)
    points, bones = _samples(skin, vertices)
    carriers = binding.carriers[bones]
    found = list(_trunk(skeleton, points, carriers))
    for joint in np.unique(carriers[carriers != UNBOUND]).tolist():
        part = str(skeleton.joints[joint].part)
        if (most := _MOST.get(part.rpartition("_")[2])) is not None:
            points_joint = (points[carriers == joint] - sitting.positions[0, joint]) @ sitting.global_rotations[
                0, joint
            ]
            rows = spheres_in_hull(_outline(points_joint), most, _CLOSE_ENOUGH * skeleton.standing_height)
            found += [Sphere(joint, row[:3], float(row[3]), part) for row in rows]
    found += _knees(skeleton, sitting, points, carriers)
    padding = _PADDING * skeleton.standing_height
    found = [one._replace(radius=one.radius + min(padding, _MOST_PADDING * one.radius)) for one in found]
    return _on_the_soles(found, skeleton, _sole_height(skin, binding, skeleton))


def _sitting(skeleton: Skeleton) -> Poses:
    local = np.tile(np.eye(3), (1, len(skeleton.joints), 1, 1))
    for leg in (skeleton.limbs["left_foot"], skeleton.limbs["right_foot"]):
        local[0, leg.upper] = from_vectors(-_HIP_BEND * LEFT_STANCE)
    return Poses(skeleton, np.zeros((1, 3)), local)


def _skinned(skin: Skin, binding: Binding, pose: Poses) -> Floats:
    moves = (binding.joint_moves(pose)[0, np.maximum(binding.carriers, 0)] @ binding.relaxing)[:, :3]
    blends = np.einsum("vk,vkab->vab", skin.weights, moves[skin.bones])
    return np.asarray(np.einsum("vab,vb->va", blends[..., :3], skin.points) + blends[..., 3])


def _samples(skin: Skin, vertices: Floats) -> tuple[Floats, Ints]:
    """Points spread evenly over the surface, each with the main bone of its nearest corner."""
    random = np.random.default_rng(0)
    totals = np.cumsum(skin.face_areas)
    faces = skin.faces[np.searchsorted(totals, np.linspace(0, totals[-1], _SAMPLES, endpoint=False))]
    shares = random.dirichlet(np.ones(3), _SAMPLES)
    nearest = faces[np.arange(_SAMPLES), shares.argmax(axis=1)]
    return np.einsum("sc,sca->sa", shares, vertices[faces]), skin.bones[nearest, 0]


def _outline(points: Floats) -> Floats:
    """The outermost points, but for strays."""
    if len(points) < _FEWEST_IN_A_PIECE:
        return np.zeros((4, 3))
    points = points[:: len(points) // _MOST_IN_A_PIECE + 1]
    reaches = points @ _TRIMMING.T
    points = points[(reaches <= np.percentile(reaches, 100 - _STRAY_PERCENT, axis=0, method="higher")).all(axis=1)]
    return points[np.unique((points @ _OUTLINE.T).argmax(axis=0))]


def _trunk(skeleton: Skeleton, points: Floats, carriers: Ints) -> Iterator[Sphere]:
    """Both sides are made alike, so that both buttocks meet a level seat."""
    rest = skeleton.rest
    legs = [skeleton.limbs[foot].upper for foot in ("left_foot", "right_foot")]
    hip = rest[legs[0]]
    parts = np.array([joint.part or "" for joint in skeleton.joints])[carriers]
    is_buttock = np.isin(carriers, legs) & (points[:, 2] < hip[2] + _UNDER_THE_HIP * skeleton.standing_height / 2)
    own = points[(np.isin(parts, ("pelvis", "torso")) & (carriers != UNBOUND)) | is_buttock]
    heights = (own[:, 1] - hip[1]) / (rest[skeleton.limbs["left_hand"].upper, 1] - hip[1])
    back = [0, *sorted(skeleton.spine)]
    for low, high in _TRUNK_PIECES:
        outline = _outline(own[(low <= heights) & (heights <= high)])
        close_enough = _CLOSE_ENOUGH * skeleton.standing_height
        for row in spheres_in_hull(np.r_[outline, outline * _MIRROR], _MOST_A_SIDE, close_enough, is_half=True):
            joint = max(one for one in back if one == 0 or row[1] >= max(rest[one, 1], 0.0))
            for centre in np.unique([row[:3].round(6), row[:3].round(6) * _MIRROR], axis=0):
                yield Sphere(joint, centre - rest[joint], float(row[3]), str(skeleton.joints[joint].part))
    yield from _seat_bones(skeleton, points[np.isin(carriers, (0, *legs))], legs)


def _knees(skeleton: Skeleton, sitting: Poses, points: Floats, carriers: Ints) -> Iterator[Sphere]:
    """The thigh's spheres and the shin's each stop short of the joint, which would leave nothing to kneel on."""
    for leg in (skeleton.limbs["left_foot"], skeleton.limbs["right_foot"]):
        own = points[np.isin(carriers, (leg.upper, leg.lower))]
        around = (own - sitting.positions[0, leg.lower]) @ sitting.global_rotations[0, leg.lower]
        ring = around[np.abs(around[:, 1]) < _AT_THE_KNEE * skeleton.standing_height][:, ::2]
        if len(ring) >= _FEWEST_IN_A_PIECE:
            low, high = np.percentile(ring, (_STRAY_AT_THE_KNEE, 100 - _STRAY_AT_THE_KNEE), axis=0)
            left, ahead = (low + high) / 2
            radius = float((high - low).min() / 2)
            yield Sphere(leg.lower, np.array([left, 0.0, ahead]), radius, str(skeleton.joints[leg.lower].part))


def _seat_bones(skeleton: Skeleton, points: Floats, legs: list[int]) -> Iterator[Sphere]:
    """A ball at each hip joint, as deep as the skin under it. It is lowered where it would be wider than the hips."""
    hip = skeleton.rest[legs[0]]
    aside = np.hypot(np.maximum(np.abs(points[:, 0]) - hip[0], 0), points[:, 2] - hip[2])
    under = points[(aside < _UNDER_THE_HIP * skeleton.standing_height) & (points[:, 1] < hip[1]), 1]
    if len(under) >= _FEWEST_IN_A_PIECE:
        depth = float(hip[1] - np.percentile(under, 5)) + _SEAT_GIVES * skeleton.standing_height
        to_the_side = np.percentile(np.abs(points[:, 0]), 100 - _STRAY_PERCENT) - hip[0]
        lowered = float(np.clip(depth - to_the_side, 0, min(_MOST_LOWERED * skeleton.standing_height, depth / 2)))
        for leg in legs:
            yield Sphere(0, skeleton.rest[leg] - (0.0, lowered, 0.0), depth - lowered, "pelvis")


def _sole_height(skin: Skin, binding: Binding, skeleton: Skeleton) -> float | None:
    """In the T-pose. It comes from the vertices, since a walk must not sink by a sample's luck."""
    carriers = binding.carriers[skin.bones[:, 0]]
    heights = [
        (skin.points[carriers == joint] @ binding.rest_to_joint[joint, 1, :3])
        + binding.rest_to_joint[joint, 1, 3]
        + binding.rest[joint, 1]
        for joint, about in enumerate(skeleton.joints)
        if str(about.part).endswith("foot")
    ]
    return float(lowest) if np.isfinite(lowest := np.concatenate(heights).min(initial=np.inf)) else None


def _on_the_soles(spheres: list[Sphere], skeleton: Skeleton, sole: float | None) -> list[Sphere]:
    """Each foot's lowest spheres are set on the sole, so that it stands flat."""
    if sole is None:
        return spheres
    gaps = [skeleton.rest[one.joint, 1] + one.centre[1] - one.radius - sole for one in spheres]
    least = {
        foot: min((gap for one, gap in zip(spheres, gaps, strict=True) if one.part == foot), default=0.0)
        for foot in ("left_foot", "right_foot")
    }
    return [
        one._replace(centre=one.centre - (0.0, gap, 0.0))
        if one.part in least and gap < least[one.part] + _ON_THE_SOLE * skeleton.standing_height
        else one
        for one, gap in zip(spheres, gaps, strict=True)
    ]
