"""Which way a door slides, if anything says that it does."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.curves import runs
from .fronts import Front
from .panels import ACROSS, OUT, UP, Nearby

_THICKEST_LEAF = 0.08
_SMALLEST_LEAF = 0.25
_TRACKS_APART = (-0.002, 0.05)
_SAME_HEIGHT = 0.04
_SAME_WIDTH = 0.3
_SAME_THICKNESS = 0.006
_BUTTED_WITHIN = 0.012
_LAPPED_SHARE = 0.15
_MOST_LAPPED = 0.92
_RAIL_ABOVE = 0.25
_RAIL_LENGTHS = (1.6, 2.8)  # door widths
_THICKEST_RAIL = 0.12
_ENDS_WITHIN = 0.06
_LANE_WITHIN = 0.15  # of the width
_RUNS_CLEAR = 0.002
_LANE_REACH = 1.75  # widths
_LANE_STEP = 0.02  # of the width
_UNDER_THE_TOP = 0.005
_HEIGHT_SHARES = np.array([-0.6, 0.0, 0.6])


class Slide(NamedTuple):
    """`way` is along the panel's X. `travel` is the whole of it, and `value` what is already used."""

    way: Floats
    travel: float
    value: float = 0.0


def past_its_fellow(front: Front) -> Slide | None:
    """Sliding doors come as like leaves in tracks, one behind the other."""
    panel = front.panel
    if panel.thickness > _THICKEST_LEAF or min(panel.width, panel.height) < _SMALLEST_LEAF or not panel.is_upright:
        return None
    near = front.fittings.near
    apart = np.maximum(near.low[:, 2], -panel.thickness - near.high[:, 2])
    is_alike = (np.abs(np.c_[near.low[:, 1], near.high[:, 1]] - panel.bounds[:, 1]) <= _SAME_HEIGHT).all(axis=1)
    is_alike &= np.abs(near.size[:, 2] - panel.thickness) <= _SAME_THICKNESS
    is_in_track = is_alike & (apart >= _TRACKS_APART[0]) & (apart <= _TRACKS_APART[1])
    laps = np.minimum(near.high[:, 0], panel.half[0]) - np.maximum(near.low[:, 0], -panel.half[0])
    is_as_wide = np.abs(near.size[:, 0] - panel.width) <= _SAME_WIDTH * panel.width
    if len(panel.shells) > 2:  # its fellow is stiles and rails too, of which one stile shows
        is_as_wide |= np.abs(near.centre[:, 0]) > panel.half[0] * (1 - 2 * _LAPPED_SHARE)
    is_fellow = is_in_track & is_as_wide & (laps >= -_BUTTED_WITHIN) & (laps <= _MOST_LAPPED * panel.width)
    is_fellow &= (apart >= _RUNS_CLEAR / 2) | (laps >= _BUTTED_WITHIN)
    if not is_fellow.any() or (panel.thickness < -2 * _TRACKS_APART[0] and apart[is_fellow].max() <= 0):
        return None
    index = np.flatnonzero(is_fellow)[np.argmax(np.round(laps[is_fellow], 2) + 1e-3 * near.centre[is_fellow, 0])]
    way = ACROSS * np.sign(near.centre[index, 0])
    lap = max(float(laps[index]), 0.0)
    behind = _room_beside(front, -way)
    value = behind if lap > _LAPPED_SHARE * panel.width and _ENDS_WITHIN < behind <= lap + _ENDS_WITHIN else 0.0
    return Slide(way, travel=panel.width - lap + value, value=value)


def along_a_rail(front: Front) -> Slide | None:
    """A barn door hangs from a rail of twice its width."""
    panel = front.panel
    near = Nearby(front.scene, panel, (0.0, 0.0, _ENDS_WITHIN), (0.0, _RAIL_ABOVE, _ENDS_WITHIN))
    lengths = near.size[:, 0] / panel.width
    is_rail = (lengths >= _RAIL_LENGTHS[0]) & (lengths <= _RAIL_LENGTHS[1])
    is_rail &= (near.size[:, 1:] <= _THICKEST_RAIL).all(axis=1) & (near.low[:, 1] >= panel.half[1] - _ENDS_WITHIN)
    for index in np.flatnonzero(is_rail):
        way = ACROSS * np.sign(near.centre[index, 0])
        travel = min(float(max(near.high[index] @ way, near.low[index] @ way) - panel.half[0]), panel.width)
        if abs(near.centre[index, 0]) > panel.half[0] / 2 and _room_beside(front, way) >= travel:
            return Slide(way, travel)
    return None


def over_its_carcass(front: Front, way: Floats) -> Slide | None:
    """A lone door runs clear of its cupboard, covers half of it, and has its handle towards the cupboard's end."""
    panel = front.panel
    if panel.thickness > _THICKEST_LEAF or front.opening.rim_gaps.min() < _RUNS_CLEAR:
        return None
    steps = np.arange(-_LANE_REACH, _LANE_REACH, _LANE_STEP) * panel.width
    under_the_top = np.outer(steps, way) + (panel.half[1] - _UNDER_THE_TOP) * UP
    is_backed = np.isfinite(front.scenery.distances(panel, under_the_top, -OUT, panel.thickness + _ENDS_WITHIN))
    first, last = next(((a, b) for a, b in runs(is_backed) if steps[a] < 0 < steps[b]), (0, 0))
    value = -panel.half[0] - steps[first]
    travel = steps[last] - steps[first] - panel.width
    is_half = abs(travel - panel.width) < _LANE_WITHIN * panel.width and first > 0
    if not is_half or value > _MOST_LAPPED * travel or _room_beside(front, way) < travel - value:
        return None
    return Slide(way, travel=float(travel), value=float(value) if value > _ENDS_WITHIN / 2 else 0.0)


def _room_beside(front: Front, way: Floats) -> float:
    panel = front.panel
    origins = np.outer(_HEIGHT_SHARES, (0.0, panel.half[1], 0.0)) - panel.thickness / 2 * OUT
    return float(np.median(front.scenery.distances(panel, origins, way, 4 * panel.width)) - panel.half[0])
