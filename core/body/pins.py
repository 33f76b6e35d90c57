"""Meeting the pins that are not goals themselves: knees, elbows, the chest and the gaze."""

from collections.abc import Callable

from ..schemas import MIDDLE_JOINTS
from .goals import Goals
from .pinned_limbs import LimbAimer
from .pinned_trunk import Posed, TrunkBender
from .skeleton import Skeleton

_MOST_TRUNK_STEPS = 6
_AIMS_OF_A_CHAIN = 3


def meet_pins(skeleton: Skeleton, goals: Goals, solved: Callable[[Goals], Posed]) -> None:
    """`solved` is called with a copy of the goals each time that changes, and last with the answer.

    The trunk comes first, since it carries the limbs, and legs before arms, since a hand may lie on a lap.
    """
    pins = goals.pins_stance
    changed = Goals(goals.table.copy(), goals.reference)
    posed = solved(changed)
    bender = TrunkBender(skeleton, changed, pins, posed)
    for _ in range(_MOST_TRUNK_STEPS):
        if not bender.step(posed):
            break
        posed = solved(changed)
    for kind in ("foot", "hand"):
        limbs = {limb: pins[name] for name, limb in MIDDLE_JOINTS.items() if name in pins and limb.endswith(kind)}
        aimers = [LimbAimer(skeleton, changed, limb, pin, posed, limb in goals.held) for limb, pin in limbs.items()]
        for again in range(max((_AIMS_OF_A_CHAIN if skeleton.is_chain(limb) else 1 for limb in limbs), default=0)):
            # How far a robot's elbow is from its shoulder depends on where the arm points.
            if again and kind == "hand" and bender.step(posed):
                posed = solved(changed)
            for aimer in aimers:
                aimer.aim(posed)
            posed = solved(changed)
