"""One foot's steps, shaped as the captures have them: the heel rises, the foot swings, lands and rolls flat."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.curves import smooth_step
from ..body.skeleton import Skeleton
from .feet import LIFT, lift_of, travel_of
from .fitted import Swing, fitted, once
from .soles import ankle_heights, has_toes, pitched, rolled_ankles
from .track import Track, about_up

_LONGEST = 1.1  # of a captured step; a longer one rolls and rises no more
_LIKE_THE_CAPTURE_FROM = 0.7  # of its length
_LIFT_OF_A_SHUFFLE = 0.6  # as a share of `LIFT`
_CLEARS_THE_FLOOR = 0.018
_WHOLLY_ALOFT_FROM = 0.25
_TOES_STRAIGHT_AT = 0.45  # of the swing
_FULL_ROLL_FRAMES = 5  # with less time, a foot rolls less


class StepTimes(NamedTuple):
    """The frames, which may be fractions, on which the heel rises, the foot lifts, it lands, and it is flat again."""

    rises: float
    lifts: float
    lands: float
    flat: float

    def shares(self, frames: Floats) -> Floats:
        """Of the swing."""
        return (frames - self.lifts) / (self.lands - self.lifts)


@dataclass(frozen=True, eq=False)
class FootPath:
    """On each frame: the footprint (T, 4) as if the foot were flat, and (T,) how it is held over that.

    `aloft` is how far it is through lifting, and zero while it must stay put. `heights` are an adult's metres.
    `on_the_ball` is as `rolled_ankles` takes it, and `toes_down` is one while the toes lie on the floor.
    """

    prints: Floats
    aloft: Floats
    heights: Floats
    pitch: Floats
    on_the_ball: Floats
    toes_down: Floats

    @classmethod
    def flat_on(cls, prints: Floats) -> "FootPath":
        aloft, heights, pitch = np.zeros((3, len(prints)))
        on_the_ball, toes_down = np.ones((2, len(prints)))
        return cls(prints, aloft=aloft, heights=heights, pitch=pitch, on_the_ball=on_the_ball, toes_down=toes_down)

    def rows(self, rows: Ints) -> "FootPath":
        return FootPath(**{name: values[rows] for name, values in vars(self).items()})

    def add_step(self, times: StepTimes, swing: Swing, size: float) -> Floats:
        """In place, but for the prints. It returns the share (T,) of its way that the footprint has gone.

        `size` is the step's length as a share of the captured one's. A very short step is a plain lift and set down.
        Steps are added in order.
        """
        frames = np.arange(len(self.prints), dtype=float)
        shares = times.shares(frames)
        rolling = fitted().roll
        likeness = min(size / _LIKE_THE_CAPTURE_FROM, 1.0)
        extent = min(size, _LONGEST) ** rolling.power
        self.aloft[:] += lift_of(shares) * (shares < 1)
        self.heights[:] += (1 - likeness) * _LIFT_OF_A_SHUFFLE * LIFT * lift_of(shares)

        rising = max(times.lifts - times.rises, 1.0)
        flattening = max(times.flat - times.lands, 1.0)
        before = swing.pitch[0] * once(rolling.heel_off, 1.0 + (frames - times.lifts) / rising)
        unsettled = once(rolling.heel_strike, (frames - times.lands) / flattening)
        pitch = np.where(shares < 0, before, once(swing.pitch, shares) * unsettled)
        has_time = np.minimum(np.array([times.lifts - times.rises, times.flat - times.lands]) / _FULL_ROLL_FRAMES, 1)
        self.pitch[:] += extent * np.interp(shares, (0, 1), has_time) * pitch
        self.heights[:] += (
            extent * np.interp(shares, (0, 1), (1, has_time[1])) * once(swing.lift, shares) * unsettled**2
        )

        begun = frames > times.rises
        self.on_the_ball[begun] = on_the_ball(shares, lands_on_the_heel=swing.pitch[-1] < 0)[begun]
        back_down = smooth_step((shares - 1.0) / _TOES_STRAIGHT_AT + 1.0)
        self.toes_down[begun] = (1 - smooth_step(shares / _TOES_STRAIGHT_AT) + back_down)[begun]
        travel = likeness * once(swing.travel, shares) + (1 - likeness) * travel_of(shares)
        return np.where(shares < 1, travel * (shares > 0), 1.0)

    def write(self, track: Track, skeleton: Skeleton, foot: str) -> None:
        """In place on the foot's goal, but for its knee. No part of a swinging foot touches the floor."""
        goal = track.goals.limbs[foot]
        toes = -np.maximum(self.pitch, 0.0) * self.toes_down * has_toes(skeleton, foot)
        rolled = rolled_ankles(skeleton, foot, self.pitch, self.on_the_ball)
        scale = fitted().scale_of(skeleton)
        lowest = rolled[:, 1] + skeleton.ankle_height - ankle_heights(skeleton, foot, pitched(self.pitch), toes)
        wanted = scale * _CLEARS_THE_FLOOR * np.sqrt(self.aloft) - lowest * smooth_step(self.aloft / _WHOLLY_ALOFT_FROM)
        yaws = about_up(self.prints[:, 3])
        goal.position[:] = self.prints[:, :3] + np.einsum("tab,tb->ta", yaws, rolled)
        goal.position[:, 1] += np.maximum(scale * self.heights, wanted)
        goal.toe[:] = toes
        track.turn(foot)[:] = yaws @ pitched(self.pitch)


def on_the_ball(shares: Floats, lands_on_the_heel: bool) -> Floats:
    """What `rolled_ankles` takes, at shares (T,) of a swing."""
    return 1 - smooth_step(shares) * lands_on_the_heel
