"""How a foot meets the floor in a motion: its footprints, and how it rolls from its heel to its toes."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.frame_rate import FPS
from ..base.rotations import from_vectors
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from .track import about_up

_ON_THE_FLOOR = 0.01
_AS_LOW = 0.003  # a sphere that is this near to being the lowest may bear the weight too
_SOLE_THICKNESS = 0.015
_ONTO_THE_INSTEP = np.radians([100, 135])
_PITCH_AXIS = (1.0, 0.0, 0.0)


def footprints(ankles: Floats, turns: Floats) -> Floats:
    """An ankle's position and an unwrapped yaw (T, 4). That is of the foot's width, which is level even on tiptoe."""
    return np.c_[ankles, np.unwrap(np.arctan2(-turns[:, 2, 0], turns[:, 0, 0]))]


def pitched(pitch: Floats) -> Floats:
    """Matrices (T, 3, 3) that raise a heel, or swing a hanging arm back."""
    return from_vectors(pitch[:, None] * _PITCH_AXIS)


def rolled_ankles(skeleton: Skeleton, foot: str, pitch: Floats, on_the_ball: Floats) -> Floats:
    """How far (T, 3) an ankle is from that of a flat foot, when it has rolled over a ball or heel that stays put.

    `on_the_ball` (T,) is one for the ball and zero for the heel. A swinging foot goes from one to the other.
    """
    limb = skeleton.limbs[foot]
    centres, radii = _sole_spheres(skeleton, foot)
    is_under = centres[:, 1] - radii < _SOLE_THICKNESS - skeleton.ankle_height
    sole = centres[is_under] if is_under.any() else centres
    ball = skeleton.offsets[limb.toe or 0] if has_toes(skeleton, foot) else sole[sole[:, 2].argmax()]
    heel = sole[sole[:, 2].argmin()]
    pivots = heel + on_the_ball[:, None] * (ball - heel)
    return np.asarray(pivots - np.einsum("tab,tb->ta", pitched(pitch), pivots))


def ankle_heights(skeleton: Skeleton, foot: str, turns: Floats, toes: Floats) -> Floats:
    """Over the floor (T,), for a foot that just touches it however it is turned."""
    limb = skeleton.limbs[foot]
    spheres = skeleton.spheres_of(foot)
    at_rest, radii = _sole_spheres(skeleton, foot)
    centres = np.tile(at_rest, (len(turns), 1, 1))
    flat = float((radii - at_rest[:, 1]).max())
    if (on_toes := skeleton.spheres.joints[spheres] == limb.toe).any():
        bends = pitched(toes)
        bent = np.einsum("tab,sb->tsa", bends, skeleton.spheres.centres[spheres[on_toes]])
        centres[:, on_toes] = skeleton.offsets[limb.toe] + bent
    depths = radii - np.einsum("tb,tsb->ts", turns[:, 1], centres)
    return np.asarray(depths.max(axis=1) - flat + skeleton.ankle_height)


def toe_bends(skeleton: Skeleton, foot: str, turns: Floats) -> Floats:
    """Those (T,) of a foot on the floor. Its toes lie flat for as long as they can, and straighten under an instep."""
    if not has_toes(skeleton, foot):
        return np.zeros(len(turns))
    pitch = np.arctan2(-turns[:, 1, 2], turns[:, 1, 1])
    most = -skeleton.joints[skeleton.limbs[foot].toe or 0].hinges[0].low
    return -np.clip(pitch, 0.0, most) * np.interp(pitch, _ONTO_THE_INSTEP, (1.0, 0.0))


def has_toes(skeleton: Skeleton, foot: str) -> bool:
    """Toes that bend."""
    toe = skeleton.limbs[foot].toe
    return toe is not None and bool(skeleton.joints[toe].hinges)


def _sole_spheres(skeleton: Skeleton, foot: str) -> tuple[Floats, Floats]:
    """A flat foot's centres (S, 3) from its ankle, and their radii."""
    spheres = skeleton.spheres_of(foot)
    return skeleton.rest_centres[spheres] - skeleton.rest[skeleton.limbs[foot].end], skeleton.spheres.radii[spheres]


class Sole:
    """One foot of some poses in a stance frame. `gaps` (T, S) are the heights of the body's spheres above the floor.

    It has `prints` (T, 4), the `heights` (T,) of its lowest point, and the `speeds` (T,) of the point that bears it.
    """

    def __init__(self, poses: Poses, foot: str, gaps: Floats) -> None:
        limb = poses.skeleton.limbs[foot]
        spheres = poses.skeleton.spheres_of(foot)
        ankles = poses.positions[:, limb.end]
        centres = poses.sphere_centres[:, spheres]
        self.foot = foot
        self.prints = footprints(ankles, poses.global_rotations[:, limb.end] @ limb.end_to_effector.T)
        self.heights = gaps[:, spheres].min(axis=1)

        # From each frame to the next, the stillest of the spheres that are down on both bears the weight.
        highest = np.maximum(gaps[:-1, spheres], gaps[1:, spheres])
        is_down = highest < np.maximum(highest.min(axis=1, keepdims=True) + _AS_LOW, _ON_THE_FLOOR)
        steps = np.where(is_down, np.linalg.norm(np.diff(centres[..., ::2], axis=0), axis=2), np.inf)
        bearing = np.arange(len(steps)), steps.argmin(axis=1)
        self.speeds = FPS * np.r_[steps[bearing], steps[bearing][-1:]]
        self._bearing_before = centres[:-1][bearing] - ankles[:-1]
        self._bearing_after = centres[1:][bearing] - ankles[1:]

    def stilling(self, frames: Ints, kept: int, may_pivot: bool) -> Floats:
        """The changes (n, 4) to the prints on a run of frames that leave the sole where it is on one of them, `kept`.

        The foot still rolls, and with `may_pivot` it still turns about the point that bears it.
        """
        prints = self.prints[frames]
        yaws = np.zeros(len(frames)) if may_pivot else self.prints[kept, 3] - prints[:, 3]
        turns = about_up(yaws)
        before = np.einsum("tab,tb->ta", turns[:-1], self._bearing_before[frames[:-1]])
        after = np.einsum("tab,tb->ta", turns[1:], self._bearing_after[frames[:-1]])
        rolled = np.cumsum(np.r_[np.zeros((1, 3)), before - after], axis=0)
        ankles = self.prints[kept, :3] + rolled - rolled[kept - frames[0]]
        return np.c_[(ankles - prints[:, :3]) * (1, 0, 1), yaws]
