"""Every measure of a motion: how it is taken, its limit, and its words."""

from collections.abc import Callable, Iterable, Mapping
from math import degrees, isfinite
from typing import NamedTuple

from ...base.errors import SmartSocketsError, UnknownNameError
from ...solver.limits import DEFAULT_LIMITS, require_known_limits
from . import collision, control, naturalness
from .series import Series
from .take import Take


class Measure(NamedTuple):
    """Templates may use `part` (or `name`, unchanged), `other` and `value`."""

    label: str
    take: Callable[[Take], Iterable[Series]]
    sentence: str
    suggestion: str
    unit: str = "m"

    def quantity(self, amount: float) -> str:
        if self.unit == "rad":
            return f"{degrees(amount):.0f}°"
        return f"{amount:.2f} {self.unit}" if amount >= 1 else f"{100 * amount:.1f} c{self.unit}"


_REPAIR = "Repair it if the miss is small, or generate it again."
_AGAIN = "Generate it again with another seed."
MEASURES: Mapping[str, Measure] = {
    "root": Measure("Root path", control.root_path, "The hips are {value} off the route", _REPAIR),
    "key_pose": Measure("Key poses", control.key_poses, "{other} is {value} from its key", _REPAIR),
    "hips": Measure("Hips at limb keys", control.carrier_root, "The hips are {value} from their key", _REPAIR),
    "heading": Measure(
        "Heading",
        control.heading,
        "The hips are turned {value} from their key",
        "Check that the motion was made for this clip, and starts facing +Z.",
        "rad",
    ),
    "seat_region": Measure(
        "Hips on the seat", control.hips_on_seat, "The hips end {value} outside the seat's support region", _REPAIR
    ),
    "floor_region": Measure(
        "Feet in their region", control.feet_in_region, "The {part} is {value} outside the floor region", _REPAIR
    ),
    "free_floor": Measure(
        "Feet on free floor",
        control.free_floor,
        "The {part} is over {other}, {value} above the floor",
        "Move {other} away, or key the feet.",
    ),
    "contact": Measure(
        "Contact schedule", control.contacts, "The {part} falls {value} short of touching {other}", _REPAIR
    ),
    "grip": Measure("Grip", control.grip, "The hands' spacing on {other} changes by {value}", _AGAIN),
    "put_down": Measure("Put down", control.put_down, "{other} is put down {value} from its place", _REPAIR),
    "jump": Measure("Jumps", naturalness.jumps, "{other} jumps {value} in one frame", _AGAIN),
    "jitter": Measure(
        "Jitter", naturalness.jitter, "{other} shakes by {value}", "Generate it again with more diffusion steps."
    ),
    "foot_slide": Measure(
        "Foot slide",
        naturalness.foot_slide,
        "The {part} slides at {value} while planted",
        "Repair it, or give the stage more time.",
        "m/s",
    ),
    "dip": Measure(
        "Dip before the seat",
        naturalness.dip,
        "The hips dip {value} below the seated pose before they rise to it",
        "Add a pose halfway down (the setting sit.mid_key, or variant D).",
    ),
    "floor": Measure(
        "Depth in the floor",
        collision.floor_depth,
        "The {part} is {value} under the floor",
        "Check that the motion's floor is at height 0, or repair it.",
    ),
    "penetration": Measure(
        "Depth in obstacles",
        collision.body_depth,
        "The {part} is {value} inside {other}",
        "Move {other} clear of the route, or generate the motion again.",
    ),
    "load_depth": Measure(
        "Carried object",
        collision.load_depth,
        "{name} is {value} inside {other}",
        "Give the route more room, or generate the motion again.",
    ),
}

# A little wide of what Kimodo's better examples reach. Heading and depth in obstacles keep the clip's limits.
MOTION_LIMITS: Mapping[str, float] = {
    "root": 0.06,
    "key_pose": 0.03,
    "hips": 0.06,
    "seat_region": 0.02,
    "floor_region": 0.05,
    "free_floor": 0.05,
    "contact": 0.03,
    "early_contact": 0.2,
    "grip": 0.06,
    "put_down": 0.05,
    "jump": 0.1,
    "jump:pelvis": 0.05,
    "jitter": 0.006,
    "foot_slide": 0.2,
    "dip": 0.08,
    "floor": 0.04,
    "floor:foot": 0.03,
    "load_depth": 0.02,
}
_SHARED = ("heading", "penetration")


def require_motion_limits(table: Mapping[str, float]) -> None:
    for key, value in table.items():
        code, colon, part = key.partition(":")
        try:
            require_known_limits({f"penetration{colon}{part}": 0.0})
            if code not in (*MOTION_LIMITS, *_SHARED):
                raise UnknownNameError("limit", key, ())
        except UnknownNameError:
            known = [*MOTION_LIMITS, *(name for name in DEFAULT_LIMITS if name.startswith(_SHARED))]
            raise UnknownNameError("limit of a motion", key, known) from None
        if not (isfinite(value) and value >= 0):
            raise SmartSocketsError(f"the limit {key!r} must be zero or more, not {value}")
