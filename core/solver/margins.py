"""How far inside its limit each check is, in the check's own unit. A negative margin is a check that failed."""

from collections.abc import Mapping
from math import isfinite

from .definitions import POSE_CHECKS

_DECIMALS = 5


def rounded_margin(margin: float) -> float:
    return round(float(margin), _DECIMALS) + 0.0


def pose_margins(measured: Mapping[str, tuple[float, float]]) -> dict[str, float]:
    """For each code, that of its tightest part. `measured` has a value and a limit by `code` or `code:part`."""
    margins: dict[str, float] = {}
    for key, (value, limit) in measured.items():
        code = key.partition(":")[0]
        margin = value - limit if code in POSE_CHECKS and POSE_CHECKS[code].is_minimum else limit - value
        if isfinite(margin):
            margins[code] = min(rounded_margin(margin), margins.get(code, float("inf")))
    return margins
