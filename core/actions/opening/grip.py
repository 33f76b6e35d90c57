"""A hand on a handle. It is fitted to the shut part, and turns about the handle as the part moves."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.coordinates import inverted, rigid_matrices, transform_directions
from ...base.curves import blurred, cheapest_sequence, smoothed
from ...base.rotations import from_vectors, vectors_of
from ...base.stepwise import Stepwise
from ...body.poses import Poses
from ...interactions.sides import sign_of
from ...plan.track import Track, about_up, shorter_way
from ...solver.checks.self_collision import SelfCollision
from ..fitting.grip_search import on_a_handle
from .leaf import Leaf

_TILTS_WITH_A_FLAP = 0.5
_FOLLOWS_THE_FOREARM = 0.6
_MOST_SPIN = np.radians(50)
_ELBOW_OUT = np.radians(25)
_ELBOW_ANGLES = _ELBOW_OUT + np.radians(np.arange(-45, 76, 15))
_COST_OF_AN_ELBOW = 0.1
_COST_OF_SWIVELLING = 0.6
_WRIST_PASSES = 3
_SEATED_EVERY = 4  # frames
_SMOOTHING = 1.3
_SHIFTS = np.array(list(product((-1, -0.5, 0, 0.5, 1), repeat=3)))
_SHIFT_SIZES = (0.05, 0.025, 0.008)
_MAY_PRESS = 0.003
_SEES_GAPS_UP_TO = 0.05
_FURTHEST_GAP = 0.3
_COST_OF_DEPTH = 12.0
_COST_OF_CHANGING = 60.0  # for a square metre
_COST_OF_A_GAP = 3.0


@dataclass(frozen=True, eq=False)
class Grip:
    """All is in the leaf's frame."""

    leaf: Leaf
    hand: str
    from_the_handle: Floats
    """The hand's frame (4, 4) from the handle of the shut part."""

    @classmethod
    def on(cls, leaf: Leaf, hand: str) -> Stepwise["Grip"]:
        handle = leaf.handle
        to_shut = leaf.moves(0.0) @ inverted(leaf.stance_to_world)
        from_the_handle = yield from leaf.situation.workspace.choice_stepwise(
            (Grip, leaf.name, hand, handle.kind),
            lambda: on_a_handle(
                leaf.situation_at(0.0),
                thing=leaf.name,
                limb=hand,
                stance_to_world=leaf.stance_to_world,
                point=leaf.handles_at(0.0),
                along=None if handle.along is None else transform_directions(to_shut, handle.along),
                stand_off=handle.stand_off,
            ),
        )
        return cls(leaf, hand, from_the_handle)

    def frames_at(self, values: Floats, shoulders: Floats | None = None) -> Floats:
        """The wrist's frames (N, 4, 4), with the fingers along +Z. Shoulders (N, 3) turn it towards their arms."""
        leaf = self.leaf
        turns = leaf.moves(values)[:, :3, :3] @ leaf.moves(0.0)[:3, :3].T
        if leaf.tilts:  # the hand rolls round the bar
            turns = from_vectors(_TILTS_WITH_A_FLAP * vectors_of(turns))
        handles = leaf.handles_at(values)
        if shoulders is not None:
            bends = bends_of(rigid_matrices(turns, handles) @ self.from_the_handle, shoulders)
            turns = about_up(np.clip(_FOLLOWS_THE_FOREARM * bends, -_MOST_SPIN, _MOST_SPIN)) @ turns
        return rigid_matrices(turns, handles) @ self.from_the_handle

    def seat(self, track: Track, values: Floats) -> None:
        """In place: the hand, as far as its wrist really turns, is shifted until it just touches the part."""
        frames = np.arange(len(track))
        rows = _some_of(frames)
        for size in _SHIFT_SIZES:
            shifts = size * _SHIFTS
            costs = np.linalg.norm(shifts, axis=1) + self._misfits(track.rows(rows), values[rows], shifts)
            # A hand that changed sides of a thin panel would go through it.
            changing = _COST_OF_CHANGING * ((shifts[:, None] - shifts) ** 2).sum(axis=2)
            chosen = shifts[cheapest_sequence(costs, changing)]
            every = np.stack([np.interp(frames, rows, axis) for axis in chosen.T], axis=1)
            track.goals.limbs[self.hand].position[:] += smoothed(every, _SMOOTHING) if len(rows) > 1 else every

    def _misfits(self, track: Track, values: Floats, shifts: Floats) -> Floats:
        """The cost (N, K) of the hand's depth or gap on each frame, with each of some shifts (K, 3)."""
        leaf = self.leaf
        skeleton = leaf.situation.skeleton
        spheres = skeleton.spheres_of(self.hand, self.hand.replace("hand", "forearm"))
        is_hand = np.isin(spheres, skeleton.spheres_of(self.hand))
        radii = skeleton.spheres.radii[spheres]
        points = track.solved(leaf.situation.rig).host_centres[:, None, spheres] + shifts[:, None]
        back = inverted(leaf.moves(values))
        on_the_part = np.einsum("nab,nksb->nksa", back[:, :3, :3], points) + back[:, None, None, :3, 3]
        shortfalls = leaf.moving.least_gaps(on_the_part[:, :, is_hand], radii[is_hand], _SEES_GAPS_UP_TO).distances
        of_the_forearm = leaf.moving.least_gaps(on_the_part[:, :, ~is_hand], radii[~is_hand], 0.0).distances
        depths = -np.min([shortfalls, of_the_forearm, leaf.fixed.least_gaps(points, radii, 0.0).distances], axis=0)
        return _COST_OF_DEPTH * np.maximum(depths - _MAY_PRESS, 0) + _COST_OF_A_GAP * np.maximum(shortfalls, 0)

    def gaps(self, poses: Poses, values: Floats) -> Floats:
        """Metres (T,) between the hand and the part."""
        skeleton = poses.skeleton
        spheres = skeleton.spheres_of(self.hand)
        if not len(spheres):
            return np.zeros(len(poses))
        centres = poses.transformed(inverted(self.leaf.moves(values))).sphere_centres[:, spheres]
        radii = skeleton.spheres.radii[spheres]
        return np.asarray((self.leaf.moving.nearest(centres, _FURTHEST_GAP).distances - radii).min(axis=1))

    def put_on(self, track: Track, values: Floats) -> None:
        """In place: the working arm of a placed body goes to the handle."""
        rig = self.leaf.situation.rig
        shoulders = track.solved(rig).host_positions[:, rig.skeleton.limbs[self.hand].upper]
        frames = self.frames_at(values, shoulders)
        lefts = about_up(track.goals.root.angles[:, 0])[:, :, 0]
        under_the_arm = unit(np.cross(lefts, frames[:, :3, 3] - shoulders))
        goal = track.goals.limbs[self.hand]
        goal.position[:] = frames[:, :3, 3]
        track.turn(self.hand)[:] = frames[:, :3, :3]
        outward = sign_of(self.hand) * lefts
        goal.pole[:] = _poles(under_the_arm, outward, self._elbow_angles(track, under_the_arm, outward))
        # A wrist that cannot turn so far moves instead, so that the same spot of the hand has the handle.
        limb = rig.skeleton.limbs[self.hand]
        handle_in_hand = inverted(self.from_the_handle)[:3, 3]
        handles_world = self.leaf.handles_at(values)
        for _ in range(_WRIST_PASSES):
            turns = track.solved(rig).host_rotations[:, limb.end] @ limb.end_to_effector.T
            goal.position[:] = handles_world - turns @ handle_in_hand

    def _elbow_angles(self, track: Track, down: Floats, outward: Floats) -> Floats:
        """How far (T,) the elbow points outward, to pass inside a knee or outside it."""
        situation = self.leaf.situation
        frames = np.arange(len(track))
        rows = _some_of(frames)
        every = np.repeat(rows, len(_ELBOW_ANGLES))
        tried = track.rows(every)
        tried.goals.limbs[self.hand].pole[:] = _poles(down[every], outward[every], np.tile(_ELBOW_ANGLES, len(rows)))
        check = SelfCollision(situation.rig, situation.limits)
        own = [one.part in (self.hand, self.hand.replace("hand", "forearm")) for one in check.criteria]
        depths = check.measure(tried.solved(situation.rig)).values[:, own].max(axis=1, initial=0.0)
        costs = _COST_OF_DEPTH * depths.reshape(len(rows), -1) + _COST_OF_AN_ELBOW * (_ELBOW_ANGLES - _ELBOW_OUT) ** 2
        changing = _COST_OF_SWIVELLING * (_ELBOW_ANGLES[:, None] - _ELBOW_ANGLES) ** 2
        angles = np.interp(frames, rows, _ELBOW_ANGLES[cheapest_sequence(costs, changing)])
        return blurred(angles, _SEATED_EVERY)


def _some_of(frames: Ints) -> Ints:
    return np.unique([*frames[::_SEATED_EVERY], frames[-1]])


def _poles(down: Floats, outward: Floats, angles: Floats) -> Floats:
    return np.cos(angles)[:, None] * down + np.sin(angles)[:, None] * outward


def bends_of(frames: Floats, shoulders: Floats) -> Floats:
    """Radians (N,), seen from above, from the fingers of hands (N, 4, 4) to their arms' lines."""
    arms = frames[:, :3, 3] - shoulders
    return shorter_way(np.arctan2(arms[:, 0], arms[:, 2]) - np.arctan2(frames[:, 0, 2], frames[:, 2, 2]))
