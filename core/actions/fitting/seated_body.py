"""A body that is seated already. Its hips and legs stay, and its trunk bows, twists and bends towards its work."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ...base.rotations import from_yaw_pitch_roll, yaw_pitch_roll
from ...body.goals import Goals
from ...plan.track import Track
from ...solver.space import Parameter
from .play import Play, fixed
from .posture import AXES, Values, shifts_of

_BOW_SHARES = {"pelvis": 0.6, "spine": 0.45, "neck": -0.45}
_TWIST_SHARE = 0.45  # of the turn towards the work
_HEAD_SHARE = 0.5  # likewise
_LOOKS_DOWN = np.radians(12)
_RIDES_FROM = 0.3  # an adult's metres over the hips
_BOW = Play.degrees(low=-25, high=70, spread=4, tolerance=12)
_TWIST = Play.degrees(low=-42, high=42, spread=5, tolerance=12)
_SIDE_BEND = Play.degrees(low=-32, high=32, spread=4, tolerance=9)
_FREE_SHIFT = Play(low=-0.15, high=0.15, spread=0.008, tolerance=0.03)


@dataclass(frozen=True, eq=False)
class SeatedBody:
    """`seated` is one frame, in the stance frame under its hips."""

    seated: Track
    size: float
    work_stance: Floats | None
    """What the person turns to. With none, they keep their posture as far as they can."""
    free_hands: tuple[str, ...]

    def parameters(self) -> Iterator[Parameter]:
        yield fixed("hips_up", float(self.seated.goals.root.position[0, 1]))
        yield _BOW.parameter("bow", 0.0)
        yield _TWIST.parameter("twist", _TWIST_SHARE * self._turn)
        yield _SIDE_BEND.parameter("side_bend", 0.0)
        for hand in self.free_hands:
            for axis in AXES:
                yield _FREE_SHIFT.parameter(f"{hand}_{axis}", 0.0, group=hand.replace("hand", "arm"))

    def write(self, goals: Goals, values: Values) -> None:
        goals.table[:] = self.seated.table()
        goals.reference = self.seated.reference[0]
        root = goals.root
        bow = values["bow"]
        root.angles[:, 1] += _BOW_SHARES["pelvis"] * bow
        # The reference has the bends that the pose began with.
        root.spine[:] = np.c_[_BOW_SHARES["spine"] * bow, values["twist"], values["side_bend"]]
        root.neck[:] = np.c_[_BOW_SHARES["neck"] * bow, 0 * bow, -values["side_bend"] / 2]
        if self._raised_hands:  # the head may be resting on one
            root.neck[:] = 0.0
        elif self.work_stance is not None:
            root.neck[:, 0] += _LOOKS_DOWN
            root.neck[:, 1] = _HEAD_SHARE * self._turn - self.seated.goals.root.neck[0, 1]
        for hand in self.free_hands:
            goal = goals.limbs[hand]
            if hand in self._raised_hands:
                over_hips = goal.position[0] - root.position[0]
                turns = from_yaw_pitch_roll(np.c_[values["twist"], bow, values["side_bend"]])
                goal.position[:] = root.position + turns @ over_hips
                goal.angles[:] = yaw_pitch_roll(turns @ self.seated.turn(hand))
            goal.position[:] += shifts_of(values, hand)

    @property
    def _raised_hands(self) -> list[str]:
        """The free ones that are at the chin or in the air, and so go with the trunk."""
        goals = self.seated.goals
        lowest = goals.root.position[0, 1] + _RIDES_FROM * self.size
        return [hand for hand in self.free_hands if goals.limbs[hand].position[0, 1] > lowest]

    @property
    def _turn(self) -> float:
        return 0.0 if self.work_stance is None else float(np.arctan2(self.work_stance[0], self.work_stance[2]))
