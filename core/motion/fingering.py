"""A motion's fingers, for work that runs in slices."""

from functools import partial

from ..actions.handling.fingers import with_fingers
from ..base.slicing import Aside, unstoppable
from ..base.stepwise import Stepwise
from ..plan.motion import Motion
from ..plan.plan import Plan


def with_fingers_stepwise(plan: Plan, motion: Motion) -> Stepwise[Motion]:
    """Nearly all of it is a few launches over the whole clip. They share the plan's scene with other work."""
    yield "Closing the fingers"
    fingered = yield from unstoppable(Aside(partial(with_fingers, plan, motion)).awaited("the fingers"))
    yield "Closing the fingers"
    return fingered
