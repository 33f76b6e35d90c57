"""Captured walks, and the measuring of any walk's strides. The fit and the benchmark share both.

All is in Kimodo's space. A capture keeps its own proportions, but is resized to SOMA's legs, and its time is scaled
with the square root of that, as a pendulum's is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.base.curves import runs, smoothed
from smart_sockets.core.base.frame_rate import FPS
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.hands import HANDS
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.motion.files import AS_THE_FILE_SAYS
from smart_sockets.core.motion.files.capture import Capture
from smart_sockets.core.motion.files.capture_body import on_its_own_body
from smart_sockets.core.motion.files.grounding import grounded
from smart_sockets.core.motion.files.reading import READERS
from smart_sockets.core.motion.files.recording import Resampling
from smart_sockets.core.plan.track import FEET, about_up

SOMA = load_skeleton("soma")
LEG = SOMA.limb_length(FEET[0])

FITTED_WALKS = ("B1", "B2", "B3", "B9", "B11", "B13", "B15", "B25", "16_17")
FITTED_SIDE_STEP = "B22"
HELD_OUT_WALKS = ("B10", "B12", "B14", "B16", "B19", "B24", "16_19", "16_33")

_DOWN_UNDER = 0.4  # metres a second, of a sole's stillest point
_SHORTEST_RUN = 3  # frames
_STEADY_TURN = np.radians(10)
_STEADY_SPEED = 0.15  # the share by which it may change over a stride
_SLOWEST_WALK = 0.5


class Swing(NamedTuple):
    """`side` is 0 for the left foot. Frames are fractions."""

    lifts: float
    lands: float
    side: int


class Stride(NamedTuple):
    """From one heel strike of a foot to its next, with the other foot's swing and then its own."""

    strikes: float
    other: Swing
    own: Swing

    @property
    def frames(self) -> float:
        return self.own.lands - self.strikes

    def at(self, shares: Floats) -> Floats:
        return self.strikes + shares * self.frames


def read_capture(mocap: Path, name: str) -> "Walk":
    """By an ACCAD clip's number, such as `B3`, or a CMU clip's name."""
    (path,) = (*mocap.glob(f"accad/Male1_{name}_*.bvh"), *mocap.glob(f"cmu/{name}.amc"))
    capture = READERS[path.suffix](path, AS_THE_FILE_SAYS)
    assert isinstance(capture, Capture)
    own_leg = on_its_own_body(capture, SOMA, AS_THE_FILE_SAYS, None).poses.skeleton.limb_length(FEET[0])
    stored = on_its_own_body(capture, SOMA, AS_THE_FILE_SAYS, LEG)
    rate = (stored.rate or stored.usual_rate) * np.sqrt(own_leg / LEG)
    return Walk(grounded(Resampling(len(stored.poses), rate).poses(stored.poses), SOMA, has_soles=False)[0])


def sampled(values: Floats, frames: Floats | float) -> Floats:
    """Values (T, ...) at frames that need not be whole."""
    places = np.clip(frames, 0, len(values) - 1)
    before = np.minimum(np.floor(places).astype(int), len(values) - 2)
    shares = np.reshape(places - before, np.shape(places) + (1,) * (values.ndim - 1))
    return np.asarray(values[before] + shares * (values[before + 1] - values[before]))


def yaws_of(rotations: Floats) -> Floats:
    """Of the left axis, which stays level when a foot or a trunk pitches."""
    return np.unwrap(np.arctan2(-rotations[:, 2, 0], rotations[:, 0, 0]))


@dataclass(frozen=True, eq=False)
class Walk:
    poses: Poses

    def joint(self, limb: str, which: str) -> Floats:
        return self.poses.positions[:, getattr(self.poses.skeleton.limbs[limb], which)]

    @cached_property
    def hips(self) -> Floats:
        """Midway between the hip joints (T, 3)."""
        return (self.joint(FEET[0], "upper") + self.joint(FEET[1], "upper")) / 2

    @cached_property
    def shoulders(self) -> Floats:
        return (self.joint(HANDS[0], "upper") + self.joint(HANDS[1], "upper")) / 2

    @cached_property
    def yaws(self) -> Floats:
        return yaws_of(self.poses.global_rotations[:, 0])

    @cached_property
    def speeds(self) -> Floats:
        return FPS * np.linalg.norm(np.gradient(smoothed(self.hips[:, ::2], 2.0), axis=0), axis=1)

    def foot_turns(self, side: int) -> Floats:
        limb = self.poses.skeleton.limbs[FEET[side]]
        return self.poses.global_rotations[:, limb.end] @ limb.end_to_effector.T

    def foot_pitch(self, side: int) -> Floats:
        """Radians (T,) with the heel up."""
        turns = self.foot_turns(side)
        return np.arctan2(-turns[:, 1, 2], turns[:, 1, 1])

    @cached_property
    def swings(self) -> list[Swing]:
        """In order. A foot is down while some point of its sole is nearly still."""
        found = []
        for side, foot in enumerate(FEET):
            centres = self.poses.sphere_centres[:, self.poses.skeleton.spheres_of(foot)]
            over = FPS * np.linalg.norm(np.diff(centres[..., ::2], axis=0), axis=2).min(axis=1) - _DOWN_UNDER
            for first, last in runs(over > 0, bridged=1):
                if first > 0 and last < len(over) - 1 and last - first >= _SHORTEST_RUN:
                    lifts = first + 0.5 - over[first] / (over[first] - over[first - 1])
                    lands = last + 0.5 + over[last] / (over[last] - over[last + 1])
                    found.append(Swing(lifts=lifts, lands=lands, side=side))
        return sorted(found)

    @cached_property
    def strides(self) -> list[Stride]:
        triples = zip(self.swings, self.swings[1:], self.swings[2:], strict=False)
        return [Stride(one.lands, other, own) for one, other, own in triples if one.side == own.side != other.side]

    @property
    def steady_strides(self) -> Iterator[Stride]:
        """Those that neither turn nor change speed."""
        for stride in self.strides:
            ends = stride.at(np.array([0.0, 1.0]))
            speeds = sampled(self.speeds, ends)
            is_straight = np.ptp(sampled(self.yaws, ends)) < _STEADY_TURN
            if is_straight and np.ptp(speeds) < _STEADY_SPEED * speeds.max() and speeds.min() > _SLOWEST_WALK:
                yield stride

    def travel(self, stride: Stride) -> Floats:
        """Of the hips (3,), along the floor."""
        return np.diff(sampled(self.hips, stride.at(np.array([0.0, 1.0]))), axis=0)[0] * (1, 0, 1)

    def axes(self, stride: Stride) -> Floats:
        """Columns (3, 3) out to the side of the stride's own foot, up, and along its way. A right one is mirrored."""
        travel = self.travel(stride)
        return about_up(np.arctan2(travel[0], travel[2])) * (1 - 2 * stride.own.side, 1, 1)

    def forward_angles(self, limb: str, axes: Floats) -> tuple[Floats, Floats]:
        """How far ahead of hanging a limb's upper and lower bone are (T,), seen from the side."""
        joints = (self.joint(limb, which) @ axes for which in ("upper", "lower", "end"))
        upper, lower = (np.arctan2((end - start)[:, 2], (start - end)[:, 1]) for start, end in pairwise(joints))
        return upper, lower

    def figures(self, stride: Stride) -> dict[str, float]:
        heights = sampled(self.hips[:, 1], stride.at(np.linspace(0, 1, 41)))
        both_down = stride.other.lifts - stride.strikes + stride.own.lifts - stride.other.lands
        length = float(np.linalg.norm(self.travel(stride)))
        return {
            "speed (m/s)": length * FPS / stride.frames,
            "stride (m)": length,
            "cadence (steps/min)": 2 * 60 * FPS / stride.frames,
            "double support (%)": 100 * both_down / stride.frames,
            "pelvis bob (cm)": 100 * float(np.ptp(heights[:21]) + np.ptp(heights[20:])) / 2,
        }

    def curves(self, stride: Stride, shares: Floats) -> dict[str, Floats]:
        """Degrees of flexion on the stride's own side.

        The hip and the shoulder are measured from the vertical, since a capture does not say how its pelvis is tilted.
        """
        side = stride.own.side
        thigh, shin = self.forward_angles(FEET[side], self.axes(stride))
        arm, _ = self.forward_angles(HANDS[side], self.axes(stride))
        angles = {"hip": thigh, "knee": thigh - shin, "ankle": -self.foot_pitch(side) - shin, "shoulder": arm}
        return {name: np.degrees(sampled(values, stride.at(shares))) for name, values in angles.items()}
