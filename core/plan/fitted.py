"""How people walk, step aside and sit down, as `benchmarks/fit_gait.py` fitted it to captures.

Metres and seconds are those of an adult whose legs are `Fitted.leg` long, and angles are radians. Pitch is forward, or
with the heel up. Yaw is to the left, and roll to the right.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.codec import decode
from ..base.curves import smoothed, spline_at
from ..base.files import read_json
from ..base.frame_rate import FPS
from ..body.skeleton import Skeleton
from .track import FEET

FILE = Path(__file__).with_suffix(".json")

Samples = tuple[float, ...]
"""A curve at even intervals. One that runs once has both its ends, and one that repeats leaves out its last."""


@dataclass(frozen=True)
class Pace:
    """A steady walk at `speed`. At another, a figure changes with its `power` of the speed."""

    speed: float
    step_seconds: float
    step_seconds_power: float
    both_down: float
    """The share of a step that is on both feet."""
    both_down_power: float
    passes_over: float
    """Steps from a heel strike until the hips are over that ankle."""
    width: float
    """Between the ankles, as a share of that between the hip joints."""


@dataclass(frozen=True)
class Swing:
    """From toe-off to landing: the share of its way that the footprint has gone, its height, and the foot's pitch.

    What is left of the height at a heel strike is lost as the foot rolls flat, as when a heel's pad gives.
    """

    length: float
    travel: Samples
    lift: Samples
    pitch: Samples


@dataclass(frozen=True)
class Roll:
    """A planted foot's pitch, for some steps after it lands and before it lifts, as a share of that in the swing."""

    power: float
    """A foot's pitch and lift grow with this power of its step's length."""
    heel_stops_in: float
    """Steps from a heel strike to the end of the swing."""
    toes_start_in: float
    """Steps from the beginning of the swing until the foot counts as lifted."""
    flattens_in: float
    heel_strike: Samples
    rises_for: float
    heel_off: Samples


@dataclass(frozen=True)
class Turning:
    yaw: Samples
    pitch: Samples
    roll: Samples


@dataclass(frozen=True)
class Cycle:
    """A stride, from a strike of the left heel. Each curve is a change from standing at ease."""

    hips_left: Samples
    hips_up: Samples
    hips_ahead: Samples
    pelvis: Turning
    chest: Turning
    head: Turning
    upper_arm: Samples
    """How far the left one swings ahead."""
    forearm: Samples
    arm_spread: float
    """The standard deviation of one swing's size, as a share of the usual one."""


@dataclass(frozen=True)
class Sway:
    """The hips go `sway` of the way to the foot that bears them, smoothed over `seconds` before and after."""

    sway: float
    seconds: float


@dataclass(frozen=True)
class PaceChanges:
    """Starts, stops and turns. Leans and offsets are for each m/s² of acceleration."""

    first_lift: float
    """The share of the first step that passes before its foot lifts."""
    first_seconds: float
    first_metres: float
    """How far the hips go until the first foot lands."""
    first_swing: Swing
    closing_seconds: float
    closing_swing: Swing
    lean_setting_off: float
    lean_stopping: float
    lean_into_turn: float
    feet_out_of_turn: float
    head_leads: float
    """Seconds by which it turns before the pelvis."""
    widest_turn: float
    """Of the pelvis, in one step."""


@dataclass(frozen=True)
class SideStep:
    """One foot opens and the other closes."""

    opening: Swing
    closing: Swing
    both_down: float
    pelvis_roll: float
    """While the left foot alone is down, for each metre between the ankles."""
    trunk_roll: float


@dataclass(frozen=True)
class Sit:
    """From standing until at rest. The seat has the hips halfway through each curve."""

    down: Samples
    """The share of their way that the hips have gone."""
    bow: Samples
    """The trunk's pitch past its last one, as a share of the deepest. It goes under zero as the sitter settles."""
    trunk_roll: Samples
    pelvis_roll: Samples


@dataclass(frozen=True)
class GaitCurves:
    credit: tuple[str, ...]
    leg: float
    pace: Pace
    swing: Swing
    roll: Roll
    cycle: Cycle
    balance: Sway
    changes: PaceChanges
    side_step: SideStep
    sit: Sit

    def scale_of(self, skeleton: Skeleton) -> float:
        """Lengths grow with this, and times with its square root."""
        return skeleton.limb_length(FEET[0]) / self.leg


@cache
def fitted() -> GaitCurves:
    return decode(GaitCurves, read_json(FILE))


def once(samples: Samples, shares: Floats) -> Floats:
    """A curve at shares (T,) of its way. Before and after, it has the values of its ends."""
    places = np.clip(shares, 0, 1) * (len(samples) - 1)
    return spline_at(samples, places)


def repeating(samples: Samples, cycles: Floats) -> Floats:
    return spline_at(samples, cycles % 1 * len(samples), is_periodic=True)


def weight_shift(balance: Sway, apart: Floats, is_aloft: Bools) -> Floats:
    """How far (T,) the hips are to the left of midway between the feet, which are `apart` (T,) from side to side.

    `is_aloft` (T, 2) says which foot is off the floor. The hips set off before it lifts, and are midway at both ends.
    """
    towards_the_bearer = apart / 2 * (is_aloft[:, 1].astype(float) - is_aloft[:, 0])
    towards_the_bearer[[0, -1]] = 0.0
    return balance.sway * smoothed(towards_the_bearer, balance.seconds * FPS)
