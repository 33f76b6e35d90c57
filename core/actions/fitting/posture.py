"""A pose as a few numbers. The trunk, the legs and each arm bring their own, and write their own goals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

import numpy as np

from ...base.arrays import Floats
from ...body.goals import IN_STANCE, Goals
from ...body.ik import PoseBatch
from ...body.rig import Rig
from ...body.skeleton import LIMBS
from ...interactions.sides import SIDES
from ...schemas import MIDDLE_JOINTS
from ...solver.check import Criterion
from ...solver.space import BODY, Choice, Parameter

Values: TypeAlias = Mapping[str, Floats]
"""Each parameter's and choice's value (N,) in a batch."""


AXES = ("left", "up", "ahead")


def shifts_of(values: Values, limb: str) -> Floats:
    """(N, 3), from a limb's numbers along the `AXES`."""
    return np.stack([values[f"{limb}_{axis}"] for axis in AXES], axis=1)


@dataclass(eq=False)
class Previews:
    """Room in which a part solves the goals so far, to see where the rest of the body is."""

    _batches: dict[int, PoseBatch] = field(default_factory=dict)

    def solved(self, rig: Rig, goals: Goals) -> PoseBatch:
        """It is valid until the next call."""
        count = len(goals.table)
        if count not in self._batches:
            self._batches[count] = PoseBatch(rig, count)
        self._batches[count].solve(goals)
        return self._batches[count]


class PosturePart(Protocol):
    """One part of a posture, fitted to its place in a stance frame."""

    def parameters(self) -> Iterable[Parameter | Choice]: ...

    def write(self, goals: Goals, values: Values) -> None: ...


@dataclass(frozen=True, eq=False)
class Posture:
    """Members write in order, so a later one may overrule an earlier one. Pins overrule them all."""

    members: Sequence[PosturePart]
    pins_stance: Mapping[str, Floats]
    loose_arms: tuple[str, ...]
    """The sides whose arms bear nothing, so that they can be searched apart from the body."""

    def numbers(self) -> tuple[list[Parameter], list[Choice]]:
        found = [number for member in self.members for number in member.parameters()]
        return [one for one in found if isinstance(one, Parameter)], [one for one in found if isinstance(one, Choice)]

    def goals(self, values: Values) -> Goals:
        goals = Goals.zeros(len(values["hips_up"]))
        # These come first, so that a member that looks at the pose so far sees the trunk where its pins put it.
        goals.pins_stance = {part: pin for part, pin in self.pins_stance.items() if part not in ("pelvis", *LIMBS)}
        goals.held = self._held
        for member in self.members:
            member.write(goals, values)
        for part, pin in self.pins_stance.items():
            if part == "pelvis":
                goals.root.position[:] = pin
            elif part in LIMBS:
                goals.limbs[part].position[:] = pin
                goals.limbs[part].anchor[:] = IN_STANCE
        return goals

    @property
    def led_limbs(self) -> set[str]:
        """Those that a pin may take off what they rest on: by the foot or the hand, or by the knee or the elbow."""
        by_the_middle = {limb for part, limb in MIDDLE_JOINTS.items() if part in self.pins_stance} - self._held
        return by_the_middle | (self.pins_stance.keys() & LIMBS)

    @property
    def _held(self) -> set[str]:
        working = (f"{side}_hand" for side in SIDES if side not in self.loose_arms)
        return {*self.pins_stance, *working}

    def group_of(self, criterion: Criterion) -> str:
        side, _, part = criterion.part.partition("_")
        is_loose = side in self.loose_arms and part in ("arm", "forearm", "hand") and criterion.code != "pin"
        return f"{side}_arm" if is_loose else BODY
