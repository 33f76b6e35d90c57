"""How much each check tolerates, in its own unit."""

from collections.abc import Mapping
from math import isfinite

from ..base.errors import SmartSocketsError, UnknownNameError
from .definition import Definition, Subject, Unit
from .definitions import MOTION_CHECKS, POSE_CHECKS

_SINGLE_PARTS = ("pelvis", "torso", "chest", "head", "forward", "backward")
_SIDED_PARTS = ("thigh", "knee", "shin", "foot", "arm", "elbow", "forearm", "hand", "buttock")
_KNOWN_PARTS = {"", *_SINGLE_PARTS, *(side + part for part in _SIDED_PARTS for side in ("", "left_", "right_"))}


def _defaults_of(checks: Mapping[str, Definition]) -> dict[str, float]:
    return {key: limit for check in checks.values() for key, limit in check.default_limits.items()}


DEFAULT_LIMITS: Mapping[str, float] = _defaults_of(POSE_CHECKS)
"""Those that settings and slots may change."""
_MOTION_DEFAULTS = _defaults_of(MOTION_CHECKS)


class Limits:
    """The defaults under any number of tables, of which later ones win.

    A key is a code, `code:shin` for both sides, or `code:left_shin`. Within one table the most exact key wins.
    """

    def __init__(self, *tables: Mapping[str, float]) -> None:
        self._tables = (*filter(None, reversed(tables)), DEFAULT_LIMITS, _MOTION_DEFAULTS)

    def under(self, table: Mapping[str, float]) -> "Limits":
        """With one more table, which wins."""
        return Limits(*reversed(self._tables), table)

    def of(self, code: str, part: str = "") -> float:
        keys = f"{code}:{part}", f"{code}:{part.removeprefix('left_').removeprefix('right_')}", code
        for table in self._tables:
            for key in keys:
                if key in table:
                    return table[key]
        raise KeyError(code)


def require_known_limits(table: Mapping[str, float], subject: Subject = Subject.POSE) -> None:
    is_for_motions = subject is Subject.MOTION
    known = _MOTION_DEFAULTS if is_for_motions else DEFAULT_LIMITS
    for key, value in table.items():
        code, _, part = key.partition(":")
        if code not in known or part not in _KNOWN_PARTS:
            raise UnknownNameError("limit of a motion" if is_for_motions else "limit", key, known)
        if not (isfinite(value) and value >= 0):
            raise SmartSocketsError(f"the limit {key!r} must be zero or more, not {value}")


def describe_limit(key: str) -> tuple[str, str, bool]:
    """A label, a line of help, and whether the limit is an angle. A report may name a check that this release lacks."""
    code, _, part = key.partition(":")
    check = POSE_CHECKS.get(code)
    label = check.label if check else code
    if part:
        label = f"{label}: {part.replace('_', ' ').title()}"
    return label, check.meaning if check else "", check is not None and check.unit is Unit.RADIANS


def limit_in_words(key: str, value: float) -> str:
    return f"{describe_limit(key)[0]} {POSE_CHECKS[key.partition(':')[0]].quantity(value)}"
