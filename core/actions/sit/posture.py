"""The seated pose as a few numbers: what each would be on an ideal chair, and the goals that they stand for.

Lengths are written for an adult, and shrink with `Skeleton.size`.
"""

from collections.abc import Iterator, Mapping
from math import radians
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...body.goals import IN_STANCE, ON_LAP, Goals, LimbGoal
from ...body.skeleton import Skeleton
from ...settings import SitRule
from ...solver.problem import Choice, Parameter
from .softness import SETTLES_BY
from .survey import SIDES, Feet, Seat

LAP, ARMREST = 0, 1
CLOSEST_HIPS = 0.46
_LEAST_THIGH_ON_SEAT = 0.14
_MOST_THIGH_ON_SEAT = 0.92
_TOE_OUT = radians(11)
_SLUMP_SHOWS_AS_LEAN = 0.85  # the spine bends above the hips, so the trunk leans by less than the bend
_LAP_INSTEAD_OF_ARMREST = 3.0
_UPRIGHT_BY_A_BACKREST = 15.0
_SHORTEST_ARMREST = 0.2  # ahead of the hips; any shorter, and the hand would hang in the air


class Trunk(NamedTuple):
    """Where the hips start out and how far the trunk reclines. `handicap` is a cost for being the second-best way."""

    hips_ahead: float
    recline: float
    leans_on_backrest: bool
    handicap: float = 0.0


def ways_to_sit(skeleton: Skeleton, seat: Seat, rule: SitRule) -> list[Trunk]:
    """As far back as the legs allow, leaning as far as it takes to meet a backrest. If that is far, also upright."""
    deepest = max(seat.front_edge - _MOST_THIGH_ON_SEAT * skeleton.bone_length("left_foot", 0), -rule.settle)
    if not len(seat.backrest):
        return [Trunk(min(max(deepest, 0.0), rule.settle), radians(-2), False)]
    upright = Trunk(min(deepest + 0.02, rule.settle), radians(3), False)
    heights, aheads = seat.backrest.T
    slope = -np.polyfit(heights, aheads, 1)[0] if np.ptp(heights) > 0.15 else 0.0
    reclines = np.linspace(np.clip((rule.recline + np.arctan(slope)) / 2, 0, 0.5), radians(32), 16)
    over_hips = heights - seat.height - skeleton.sitting_height + rule.sink + seat.give
    hips = (aheads + skeleton.flesh.back + np.tan(reclines)[:, None] * over_hips).max(axis=1)
    if hips.max() < deepest - 0.1 * skeleton.size:
        return [upright]
    first = int((hips >= min(deepest - 0.02, hips.max() - 0.01)).argmax())
    leaning = Trunk(float(np.clip(hips[first], deepest, rule.settle)), float(reclines[first]), True)
    is_easy = leaning.recline < radians(22) and hips[first] > deepest - 0.02
    return [leaning] if is_easy else [leaning, upright._replace(handicap=_UPRIGHT_BY_A_BACKREST)]


class SeatedPosture:
    """Everything is in the seat's stance frame. `feet_centre` is where an artist's floor region asks for the feet."""

    def __init__(
        self,
        skeleton: Skeleton,
        seat: Seat,
        feet: Feet,
        trunk: Trunk,
        rule: SitRule,
        pins: Mapping[str, Floats],
        feet_centre: Floats | None,
    ) -> None:
        self._skeleton, self._seat, self._feet, self._rule, self._pins = skeleton, seat, feet, rule, pins
        self._feet_centre, self._size = feet_centre, skeleton.size
        self._thigh, self._shin = (skeleton.bone_length("left_foot", bone) for bone in (0, 1))
        self._hips_height = seat.height + skeleton.sitting_height - rule.sink - SETTLES_BY - seat.give
        self._hips_ahead, self._recline, self._leans, self._handicap = trunk
        self._armrests = {
            side: rest
            for side, rest in seat.armrests.items()
            if rule.use_armrests
            and f"{side}_hand" not in pins
            and rest.ahead.max() > self._hips_ahead + _SHORTEST_ARMREST * self._size
        }

    def parameters(self) -> list[Parameter]:
        return [*self._trunk(), *self._legs(), *(parameter for side in SIDES for parameter in self._arm(side))]

    def choices(self) -> list[Choice]:
        arms = (Choice(f"{side}_arm_on", (_LAP_INSTEAD_OF_ARMREST, 0.0), f"{side}_arm") for side in self._armrests)
        return [Choice("trunk", (self._handicap,)), *arms]

    def goals(self, values: Mapping[str, Floats]) -> Goals:
        goals = Goals.zeros(len(values["yaw"]))
        root, slump = goals.root, values["slump"]
        root.position[:] = np.c_[values["hips_left"], values["hips_up"], values["hips_ahead"]]
        root.angles[:, 0], root.angles[:, 1] = values["yaw"], -values["recline"] - _SLUMP_SHOWS_AS_LEAN * slump
        root.spine[:, 0] = slump
        root.neck[:, 0] = -0.85 * (root.angles[:, 1] + slump) + radians(1)  # keeps the gaze just under level
        for side, sign in SIDES.items():
            self._place_foot(goals.limbs[f"{side}_foot"], side, sign, values)
            self._place_hand(goals.limbs[f"{side}_hand"], side, sign, values)
        return goals

    def _trunk(self) -> Iterator[Parameter]:
        seat, settle, ahead = self._seat, self._rule.settle, self._hips_ahead
        surface = seat.sockets_world.get("seat_surface")
        slack = 0.04 if surface is None else float(np.clip((surface.radius or 1.0) - CLOSEST_HIPS / 2, 0.008, 0.04))
        foremost = float(np.clip(seat.front_edge - _LEAST_THIGH_ON_SEAT * self._size, -settle, settle))
        hips = [
            Parameter("hips_left", 0.0, -slack, slack, 0.005, 0.015),
            Parameter("hips_up", self._hips_height, self._hips_height - 0.07, self._hips_height + 0.07, 0.007, 0.1),
            Parameter("hips_ahead", ahead, -settle, foremost, 0.02, 0.05 if self._leans else 0.03),
        ]
        if "pelvis" in self._pins:
            hips = [_fixed(free.name, value) for free, value in zip(hips, self._pins["pelvis"], strict=True)]
        yield from hips
        yield _angle("yaw", 0, -15, 15, 0.7, 2)
        liked = np.degrees((self._rule.recline + self._recline) / 2 if self._leans else self._recline)
        yield _angle("recline", liked, -18, 34, 3.5, 7, start=np.degrees(self._recline))
        yield _angle("slump", 11, -6, 30, 3, 6)

    def _legs(self) -> Iterator[Parameter]:
        seat, size, width = self._seat, self._size, self._rule.stance_width * self._size
        hip_joint = self._hips_height + self._skeleton.rest[self._skeleton.limbs["left_foot"].upper, 1]
        knee = self._skeleton.ankle_height + self._shin
        if self._feet is Feet.FLOOR:
            # On a low seat the legs stretch out, on a high one the heels lift.
            ahead = (
                0.07 * size + self._thigh + float(np.clip(0.9 * (knee + 0.03 - hip_joint), -0.04 * size, 0.14 * size))
            )
            left, lift = 0.0, np.clip(((hip_joint - knee) / size - 0.07) * 350, 0, 25)
            if self._feet_centre is not None:
                left, ahead = self._feet_centre[0], self._feet_centre[2] - self._hips_ahead
            yield Parameter("feet_ahead", ahead, 0.15 * size, 0.8 * size, 0.035, 0.06)
            yield Parameter("feet_left", left, -0.3, 0.3, 0.006, 0.03)
            yield _fixed("feet_up", 0.0)
            yield _angle("heel_lift", 0, 0, 38, 3 + lift / 4, 9, start=lift)
        else:
            hanging = hip_joint - knee - 0.04 * size, 0.95 * self._thigh
            bar = seat.footrest if self._feet is Feet.FOOTREST else None
            up, ahead = hanging if bar is None else (bar[1], bar[2] - 0.08 * size - self._hips_ahead)
            yield Parameter("feet_ahead", ahead, max(ahead - 0.1, 0.13), max(ahead + 0.1, 0.2), 0.02, 0.05)
            yield _fixed("feet_left", 0.0)
            yield Parameter("feet_up", up, up - 0.06, up + 0.06, 0.01, 0.03)
            yield _angle("heel_lift", 14 if bar is None else 6, 0, 30, 4, 10)
            width = min(width, 0.22)
        yield Parameter("stance_width", width, 0.15 * size, 0.5 * size, 0.015, 0.035)
        yield Parameter("stagger", 0.0, -0.15, 0.15, 0.008, 0.03)

    def _arm(self, side: str) -> Iterator[Parameter]:
        group, rest = f"{side}_arm", self._armrests.get(side)
        on_lap = None if rest is None else (f"{side}_arm_on", LAP)

        def searched(name: str, *numbers: float, when: tuple[str, int] | None = on_lap) -> Parameter:
            return Parameter(f"{side}_{name}", *numbers, group=group, when=when)  # type: ignore[arg-type,misc]

        yield searched("lap_along", 0.4 * self._thigh, 0.02, 0.8 * self._thigh, 0.03, 0.06)
        yield searched("lap_around", *np.radians([10, -45, 60, 9, 20]))
        yield searched("lap_lift", -0.015, -0.025, 0.07, 0.008, 0.018)
        yield searched("lap_pitch", *np.radians([-2, -35, 25, 5, 14]))
        yield searched("lap_elbow_out", *np.radians([28, -15, 100, 12, 25]))
        if rest is not None:
            when = f"{side}_arm_on", ARMREST
            furthest = float(rest.ahead.max()) - 0.06 * self._size
            liked = min(self._hips_ahead + 0.23 * self._size - 0.3 * self._size * self._recline, furthest)
            yield searched("rest_ahead", liked, min(liked, 0.06), max(furthest, liked + 0.01), 0.025, 0.06, when=when)
            yield searched("rest_out", 0.0, -0.025, 0.025, 0.008, 0.015, when=when)
            yield searched("rest_lift", -0.015, -0.025, 0.035, 0.008, 0.018, when=when)
            yield searched("rest_pitch", *np.radians([0, -30, 35, 7, 16]), when=when)
            yield searched("rest_elbow_out", *np.radians([25, -10, 100, 14, 35]), when=when)

    def _place_foot(self, foot: LimbGoal, side: str, sign: float, values: Mapping[str, Floats]) -> None:
        """The heel lifts about the ball of the foot, which stays where it was."""
        skeleton, lift, yaw = self._skeleton, values["heel_lift"], values["yaw"]
        limb = skeleton.limbs[f"{side}_foot"]
        _, drop, ball = skeleton.offsets[limb.toe or limb.end]
        left = values["feet_left"] + sign * values["stance_width"] / 2
        ahead = values["feet_ahead"] + sign * values["stagger"] + ball * (1 - np.cos(lift)) - drop * np.sin(lift)
        foot.position[:, 0] = values["hips_left"] + left * np.cos(yaw) + ahead * np.sin(yaw)
        foot.position[:, 1] = (
            values["feet_up"] + skeleton.ankle_height + ball * np.sin(lift) + drop * (1 - np.cos(lift))
        )
        foot.position[:, 2] = values["hips_ahead"] + ahead * np.cos(yaw) - left * np.sin(yaw)
        foot.angles[:, 0], foot.angles[:, 1] = yaw + sign * _TOE_OUT, lift
        foot.toe[:] = 0.0 if self._feet is Feet.HANGING else -lift
        foot.pole[:] = np.c_[np.sin(yaw) + sign * 0.24, np.full_like(yaw, 0.8), np.cos(yaw)]
        if f"{side}_foot" in self._pins:
            foot.position[:] = self._pins[f"{side}_foot"]

    def _place_hand(self, hand: LimbGoal, side: str, sign: float, values: Mapping[str, Floats]) -> None:
        along, around, elbow_out = (values[f"{side}_lap_{name}"] for name in ("along", "around", "elbow_out"))
        flesh = self._skeleton.flesh
        reach = flesh.thigh + flesh.palm + values[f"{side}_lap_lift"]
        hand.anchor[:], hand.follow[:] = ON_LAP, 0.75
        hand.position[:] = np.c_[sign * reach * np.sin(around), reach * np.cos(around), along]
        hand.angles[:, 1], hand.angles[:, 2] = values[f"{side}_lap_pitch"], -sign * (0.5 * around + radians(8))
        if (rest := self._armrests.get(side)) is not None:
            rows = values[f"{side}_arm_on"] == ARMREST
            ahead, out, lift, pitch = (
                values[f"{side}_rest_{name}"][rows] for name in ("ahead", "out", "lift", "pitch")
            )
            top, further = (np.interp(ahead + step * self._size, rest.ahead, rest.heights) for step in (0.02, 0.14))
            hand.anchor[rows], hand.follow[rows] = IN_STANCE, 0.3
            hand.position[rows] = np.c_[sign * (rest.sideways + out), top + flesh.palm + lift, ahead]
            slope = np.clip(np.arctan2(top - further, 0.12 * self._size), -0.4, 0.4)
            hand.angles[rows, 1], hand.angles[rows, 2] = pitch + slope, -sign * radians(6)
            elbow_out = np.where(rows, values[f"{side}_rest_elbow_out"], elbow_out)
        hand.pole[:] = np.c_[sign * np.sin(elbow_out), -0.6 * np.cos(elbow_out), -0.8 * np.cos(elbow_out)]
        if f"{side}_hand" in self._pins:
            hand.anchor[:], hand.position[:] = IN_STANCE, self._pins[f"{side}_hand"]
            hand.pole[:, 1:] = np.cos(elbow_out)[:, None] * (-0.95, -0.3)  # a raised hand lets its elbow hang


def _fixed(name: str, value: float) -> Parameter:
    return Parameter(name, value, value, value, 1.0, 1.0)


def _angle(name: str, *degrees: float, start: float | None = None) -> Parameter:
    preferred, low, high, spread, tolerance = map(radians, degrees)
    return Parameter(name, preferred, low, high, spread, tolerance, None if start is None else radians(start))
