"""How much each check tolerates, in metres or radians."""

from collections.abc import Mapping
from math import degrees, isfinite, radians

from ..base.errors import SmartSocketsError, UnknownNameError

# Depths are under what a viewer would notice by about the collision body's own error.
DEFAULT_LIMITS: Mapping[str, float] = {
    "penetration": 0.014,
    "penetration:pelvis": 0.033,
    "penetration:thigh": 0.033,
    "penetration:torso": 0.024,
    "penetration:shin": 0.02,
    "penetration:foot": 0.016,
    "penetration:hand": 0.006,
    "self_collision": 0.02,
    "self_collision:arm": 0.04,
    "joint_limit": radians(5),
    "support": 0.002,
    "foot_contact": 0.012,
    "touch": 0.003,
    "foot_region": 0.0,
    "root_offset": 0.2,
    "heading": radians(20),
    "lean": radians(38),
    "lean:forward": radians(28),
    "pin": 0.02,
    "balance": 0.0,
    "spacing": 0.45,
    "standing_room": 0.02,
    "way_down": 0.035,
    "grasp": 0.01,
    "palm": radians(50),
    "on_the_way": 0.02,
    "load_clearance": 0.015,
    "drift": 0.03,
    "slip": 0.03,
    "object_drift": 0.02,
    "object_tilt": radians(10),
}


_MEANINGS = {
    "penetration": ("Collision", "How far the scene may reach into a body part"),
    "self_collision": ("Self Collision", "How far a limb may be inside the body or another limb"),
    "joint_limit": ("Joint Range", "How far a joint may go past its range"),
    "support": ("Support", "The largest gap under a buttock"),
    "foot_contact": ("Foot Contact", "The largest gap under a foot"),
    "touch": ("Touch", "The largest gap between the body and a wall or a counter that it rests on"),
    "foot_region": ("Foot Region", "How far an ankle may be outside the floor region"),
    "root_offset": ("Hips Offset", "How far the hips may be from the socket, seen from above"),
    "heading": ("Heading", "How far the hips may turn from the socket's front"),
    "lean": ("Lean", "How far the trunk may lean"),
    "pin": ("Pin", "How far a pinned joint may be from its pin"),
    "balance": ("Balance", "How far the centre of mass may be outside the feet when standing"),
    "spacing": ("Spacing", "The least distance between two people's hips on one object"),
    "standing_room": ("Standing Room", "How far the scene may reach into a person who stands in front"),
    "way_down": ("Way Down", "How far other objects may reach into the body on the way down"),
    "grasp": ("Grasp", "The largest gap between a hand and what it holds"),
    "palm": ("Palm", "How far a palm may face away from what it holds"),
    "on_the_way": ("While Carrying", "How far the scene may reach into the upper body along a route"),
    "load_clearance": ("Load Clearance", "The least distance between a carried object and the scene"),
    "drift": ("Drift", "How far the hips may move in a simulation"),
    "slip": ("Slip", "How far a part may slide over what it touches, in a simulation"),
    "object_drift": ("Object Drift", "How far an object may move once it is let go"),
    "object_tilt": ("Object Tilt", "How far an object may turn once it is let go"),
}
MINIMUMS = ("spacing", "load_clearance")
_ANGLES = ("joint_limit", "heading", "lean", "palm", "object_tilt")


def describe_limit(key: str) -> tuple[str, str, bool]:
    """A label, a line of help, and whether the limit is an angle."""
    code, _, part = key.partition(":")
    label, meaning = _MEANINGS.get(code, (code, ""))
    return (f"{label}: {part.replace('_', ' ').title()}" if part else label), meaning, code in _ANGLES


def limit_in_words(key: str, value: float) -> str:
    label, _, is_angle = describe_limit(key)
    return f"{label} {degrees(value):.0f}°" if is_angle else f"{label} {value * 100:.1f} cm"


class Limits:
    """The defaults under any number of tables, of which later ones win.

    A key is a code, `code:shin` for both sides, or `code:left_shin`. Within one table the most exact key wins.
    """

    def __init__(self, *tables: Mapping[str, float]) -> None:
        self._tables = (*reversed(tables), DEFAULT_LIMITS)

    def of(self, code: str, part: str = "") -> float:
        keys = f"{code}:{part}", f"{code}:{part.removeprefix('left_').removeprefix('right_')}", code
        return next(table[key] for table in self._tables for key in keys if key in table)


def require_known_limits(table: Mapping[str, float]) -> None:
    parts = ("pelvis", "torso", "head", "forward", "backward")
    sided = ("thigh", "shin", "foot", "arm", "forearm", "hand", "buttock")
    known_parts = {"", *parts, *(side + part for part in sided for side in ("", "left_", "right_"))}
    for key, value in table.items():
        code, _, part = key.partition(":")
        if code not in DEFAULT_LIMITS or part not in known_parts:
            raise UnknownNameError("limit", key, DEFAULT_LIMITS)
        if not (isfinite(value) and value >= 0):
            raise SmartSocketsError(f"the limit {key!r} must be zero or more, not {value}")
