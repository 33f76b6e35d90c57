"""Footprints, steps between them, and keeping planted feet where they are. Lengths are an adult's."""

from itertools import product

import numpy as np
from scipy import ndimage

from ..base.arrays import Floats
from ..base.curves import smooth_step
from ..base.rotations import from_vectors
from ..body.skeleton import Skeleton
from ..scene.obstacles import Obstacles
from .ground import Ground
from .track import FEET, Track, about_up

LIFT = 0.06
_STRAIGHTEST = 0.991  # of a leg; any straighter, and the knee snaps
_BEARS_WEIGHT_UP_TO = 0.14
_CLEARANCE = 0.012
_NUDGES = np.array(list(product(np.linspace(-0.12, 0.12, 7), np.linspace(-0.15, 0.15, 11), (-0.4, 0.0, 0.4))))


def footprints_of(track: Track, row: int) -> dict[str, Floats]:
    return {
        foot: np.r_[track.goals.limbs[foot].position[row], np.arctan2(*track.turn(foot)[row, ::2, 2])] for foot in FEET
    }


def clear_print(skeleton: Skeleton, foot: str, wanted: Floats, obstacles: Obstacles) -> Floats:
    """The nearest footprint with room for the foot and the lower shin."""
    limb = skeleton.limbs[foot]
    spheres = skeleton.spheres_of(foot, foot.replace("foot", "shin"))
    centres, radii = skeleton.rest_centres[spheres] - skeleton.rest[limb.end], skeleton.spheres.radii[spheres]
    low = centres[:, 1] < 0.3 * skeleton.size
    centres, radii = centres[low], radii[low] + _CLEARANCE
    centres[:, 1] = np.maximum(centres[:, 1], radii + 0.003 - skeleton.ankle_height)  # the floor is no obstacle
    for nudges in (np.zeros((1, 3)), _NUDGES * (skeleton.size, skeleton.size, 1.0)):
        prints = Ground(wanted[:3], wanted[3]).outward(np.insert(nudges, 1, 0.0, axis=1))
        points = prints[:, None, :3] + np.einsum("nab,sb->nsa", about_up(prints[:, 3]), centres)
        depths = np.maximum(radii - obstacles.nearest(points, float(radii.max())).distances, 0.0).max(axis=1)
        if not depths.any():
            break
    return prints[(25 * depths + np.linalg.norm(nudges * (1.3, 1.0, 0.15), axis=1)).argmin()]


def lift_of(shares: Floats) -> Floats:
    """How high a foot is, shares of the way through a step. It rises before it travels, so that it does not scuff."""
    return np.maximum(np.sin(np.pi * np.clip(shares, 0, 1)), 0.0) ** 0.8


def travel_of(shares: Floats) -> Floats:
    return smooth_step((shares - 0.1) / 0.8)


def keep_feet_in_reach(track: Track, skeleton: Skeleton, freedom: Floats, carried: tuple[str, ...]) -> None:
    """Lower the hips, and the `carried` hands with them, as far as the feet that are near the floor need."""
    root, drops = track.goals.root, np.zeros(len(track))
    turns = about_up(root.angles[:, 0]) @ from_vectors(root.angles[:, 1:2] * (1.0, 0.0, 0.0))
    for foot in FEET:
        limb, ankles = skeleton.limbs[foot], track.goals.limbs[foot].position
        line = root.position + turns @ skeleton.neutral[limb.upper] - ankles
        longest = _STRAIGHTEST * np.linalg.norm(skeleton.neutral[limb.end] - skeleton.neutral[limb.upper])
        over = line[:, 1] - np.sqrt(np.maximum(longest**2 - line[:, 0] ** 2 - line[:, 2] ** 2, 0.25 * longest**2))
        drops = np.maximum(drops, over * (ankles[:, 1] < skeleton.ankle_height + _BEARS_WEIGHT_UP_TO * skeleton.size))
    drops = ndimage.gaussian_filter1d(ndimage.maximum_filter1d(drops, 5), 1.5, mode="nearest") * freedom
    for position in (root.position, *(track.goals.limbs[hand].position for hand in carried)):
        position[:, 1] -= drops
