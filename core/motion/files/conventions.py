"""Which units, axes and order a file has when it does not say: those in which a body stands on the floor.

Whatever is concluded against a format's usual convention is said in a warning, so nothing is guessed in silence.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import Y_UP_TO_Z_UP, inverted
from ...base.errors import SmartSocketsError
from ...base.frame_rate import FPS
from ...body.poses import Poses
from ...plan.track import FEET

UNITS = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "decimetres": 0.1}
UP_AXIS_TO_KIMODO = {"y": np.eye(4), "z": inverted(Y_UP_TO_Z_UP)}
_BODY_SIZES = (0.4, 1.55)  # as shares of ours
_FULL_TURN = 2 * np.pi
_SHARE_PAST_A_TURN = 0.1  # of the angles, for a file in degrees
_FRAMES_LOOKED_AT = 200
_ON_THE_FLOOR = 0.15  # metres
_OUT_OF_ANY_ROOM = 4.0
_UPRIGHT = 0.7  # the cosine of the trunk's tilt
# A reading's cost is 1 for lying down, 1 for each 10 cm from the floor up to 30, and 1 for sliding four times as fast.
_GAP_PER_COST = 0.1
_MOST_GAP = 0.3
_SLIDE_RATIO_PER_COST = 4.0
_SLOWEST_SLIDE = 0.005  # metres a second
_CLEARLY_CHEAPER = 0.4


class Choice(NamedTuple):
    name: str
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Bearing:
    """How a body carries itself in one reading of a file."""

    gap: float
    """The mean distance between its lowest point and the floor."""
    uprightness: float
    first_uprightness: float
    slide: float
    """The mean speed of the slower foot."""

    @classmethod
    def of(cls, poses_kimodo: Poses) -> "_Bearing":
        skeleton = poses_kimodo.skeleton
        rows = np.arange(0, len(poses_kimodo), len(poses_kimodo) // _FRAMES_LOOKED_AT + 1)
        now = poses_kimodo.rows(rows)
        later = poses_kimodo.rows(np.minimum(rows + 1, len(poses_kimodo) - 1))
        ankles = [skeleton.limbs[foot].end for foot in FEET]
        steps = np.linalg.norm(later.positions[:, ankles] - now.positions[:, ankles], axis=2)
        trunks = unit(now.global_rotations[:, 0, :, 1])
        return cls(
            gap=float(np.abs(now.sphere_bottoms.min(axis=1)).mean()),
            uprightness=float(trunks[:, 1].mean()),
            first_uprightness=float(trunks[0, 1]),
            slide=float(FPS * steps.min(axis=1).mean()),
        )

    @property
    def is_upright(self) -> bool:
        return max(self.uprightness, self.first_uprightness) > _UPRIGHT

    @property
    def cost(self) -> float:
        sliding = np.log(self.slide + _SLOWEST_SLIDE) / np.log(_SLIDE_RATIO_PER_COST)
        return float(min(self.gap, _MOST_GAP) / _GAP_PER_COST + 1 - self.uprightness + sliding)


def likelier(readings: Mapping[str, Poses], *, given: str | None, what: str, remedy: str) -> Choice:
    """Of one or two readings in Kimodo's space, by name. The usual one comes first, and wins a tie.

    `remedy` says how to ask for one, with `{}` for its name.
    """
    if len(readings) == 1:
        return Choice(next(iter(readings)))
    if given is not None:
        return Choice(given)
    usual, other = readings
    own, rival = (_Bearing.of(poses) for poses in readings.values())
    lead = own.cost - rival.cost
    if (own.is_upright and not rival.is_upright) or (rival.is_upright and lead < -_CLEARLY_CHEAPER):
        return Choice(usual)
    if rival.is_upright and lead > _CLEARLY_CHEAPER:
        why = f"its {what} is taken to be {other}, since only so does the body stand on its feet"
        return Choice(other, (f"{why}; if that is wrong, {remedy.format(usual)}",))
    doubt = f"its {what} may be {usual} or {other}, and {usual} is assumed"
    doubt += "" if rival.is_upright else ", though the body is upright in neither"
    return Choice(usual, (f"{doubt}; if that is wrong, {remedy.format(other)}",))


def likelier_up_axis(readings: Mapping[str, Poses], given: str | None) -> Choice:
    return likelier(readings, given=given, what="up axis", remedy="add --up {}")


def unit_by_standing(readings_in: Callable[[float], Iterable[Poses]], usual: str = "metres") -> Choice:
    """The unit of a root's path, from its readings in Kimodo's space for some metres per unit."""
    gaps = {}
    for name in dict.fromkeys((usual, *UNITS)):
        bearings = [_Bearing.of(poses) for poses in readings_in(UNITS[name])]
        gaps[name] = min(one.gap for one in [one for one in bearings if one.is_upright] or bearings)
        if gaps[usual] < _ON_THE_FLOOR:
            return Choice(usual)
    nearest = min(gaps, key=gaps.__getitem__)
    # Any hovering body comes nearer to the floor in a smaller unit, so only a great height speaks for one.
    is_sunk = UNITS[nearest] > UNITS[usual] and gaps[nearest] < _ON_THE_FLOOR
    if nearest == usual or not (is_sunk or gaps[usual] > _OUT_OF_ANY_ROOM):
        return Choice(usual)
    return Choice(nearest, (f"its positions are taken to be {nearest}",))


def unit_by_bones(length_in_file: float, length_in_metres: float) -> str:
    """The unit in which some of a file's bones are about as long as ours."""
    sizes = {name: metres * length_in_file / length_in_metres for name, metres in UNITS.items()}
    if fitting := [name for name, size in sizes.items() if _BODY_SIZES[0] < size < _BODY_SIZES[1]]:
        return min(fitting, key=lambda name: abs(np.log(sizes[name])))
    raise SmartSocketsError(f"its limbs are {sizes['metres']:.3g} times ours, which fits none of {', '.join(UNITS)}")


def are_degrees(angles: Floats) -> bool:
    """Radians stay within a full turn. A few stray numbers past it are damage, and no sign of degrees."""
    return bool((np.abs(angles) > _FULL_TURN).sum() > _SHARE_PAST_A_TURN * np.count_nonzero(angles))
