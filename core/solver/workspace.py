"""What a solver allocates: obstacles on the device, the checks that query them, and a batch of poses."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from ..base.arrays import Floats
from ..base.stepwise import Stepwise, once
from ..body.ik import PoseBatch
from ..scene.obstacles import Obstacles
from ..scene.surroundings import Surroundings

Made = TypeVar("Made")
_SPARE_REACH = 0.5  # metres that a socket may be dragged before its obstacles are gathered again


class Workspace:
    """Makes everything anew, so that a search's attempts can all be looked at afterwards."""

    def __init__(self) -> None:
        self.poses: PoseBatch | None = None
        self.grips: dict[Hashable, Any] = {}

    def obstacles(self, purpose: str, surroundings: Surroundings, stance_to_world: Floats, reach: float) -> Obstacles:
        """What a person within reach of a stance frame's origin could touch."""
        return surroundings.around(stance_to_world, reach)

    def check(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """`key` must hold all that `make` depends on, but for the limits and the body."""
        return make()

    def choice(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Something slow to decide that depends on no obstacles' frame. A drag decides it once."""
        return make()

    def choice_stepwise(self, key: Hashable, make: Callable[[], Stepwise[Made]]) -> Stepwise[Made]:
        return make()

    def grip(self, key: Hashable, make: Callable[[], Stepwise[Made]]) -> Stepwise[Made]:
        """A choice that is so slow that it is noted, for a later drag to begin with."""
        self.grips[key] = made = yield from make()
        return made


class LastingWorkspace(Workspace):
    """For a drag: obstacles follow the stance frame in place, so their checks and recorded launches stay good.

    Only the latest problem is valid, and the limits and the body must not change.
    """

    def __init__(self, grips: Mapping[Hashable, Any]) -> None:
        super().__init__()
        self.grips.update(grips)
        self._obstacles: dict[str, Obstacles] = {}
        self._checks: dict[Hashable, Any] = {}
        self._choices: dict[Hashable, Any] = {}

    def obstacles(self, purpose: str, surroundings: Surroundings, stance_to_world: Floats, reach: float) -> Obstacles:
        kept = self._obstacles.get(purpose)
        needed = surroundings.solids_around(stance_to_world[:3, 3], reach)
        if kept is not None and set(needed) <= set(kept.objects) and all(map(surroundings.counts, kept.objects)):
            kept.move_to(stance_to_world)
            return kept
        self._checks.clear()
        self._obstacles[purpose] = surroundings.around(stance_to_world, reach + _SPARE_REACH)
        return self._obstacles[purpose]

    def check(self, key: Hashable, make: Callable[[], Made]) -> Made:
        return _kept(self._checks, key, make)

    def choice(self, key: Hashable, make: Callable[[], Made]) -> Made:
        return _kept(self._choices, key, make)

    def choice_stepwise(self, key: Hashable, make: Callable[[], Stepwise[Made]]) -> Stepwise[Made]:
        return once(self._choices, key, make)

    def grip(self, key: Hashable, make: Callable[[], Stepwise[Made]]) -> Stepwise[Made]:
        return once(self.grips, key, make)


def _kept(kept: dict[Hashable, Any], key: Hashable, make: Callable[[], Made]) -> Made:
    if key not in kept:
        kept[key] = make()
    made: Made = kept[key]
    return made
