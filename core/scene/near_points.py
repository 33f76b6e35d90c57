"""Nearest points that are remembered, since a search or a track asks about much the same places again and again.

Space is cut into cells, and the trees are asked only about a cell's centre. Any other point of the cell takes the
surface for a plane there, and learns the bounds within which the truth lies. An answer depends on the point alone, and
not on what was asked before, so one small table serves all obstacles and may forget whatever it likes.
"""

import threading

import warp as wp

from ..base.compute import CPU, KERNEL_OPTIONS, empty, overwrite
from .obstacles import NOTHING, Hit, Instance, nearest_surface

wp.set_module_options(KERNEL_OPTIONS)

CELL = wp.constant(0.01)
_COARSE_CELL = wp.constant(0.06)  # these only tell empty space
_HALF_DIAGONAL = wp.constant(0.8661)
_PLACE_BITS = wp.constant(15)
_AXIS_BITS = wp.constant(10)
_SCATTERS = wp.constant(-1640531535)  # the golden ratio, in 32 bits
_STAMPS_APART = wp.constant(40503)
_CELLS_EACH_WAY = wp.constant(512.0)
_SPARE_REACH = wp.constant(0.01)  # so that a cell is seldom asked about again for a slightly larger sphere


@wp.struct
class Sample:
    """What is nearest to the centre of a cell, among the obstacles of a `stamp`. With nothing, how far was looked."""

    cell: int
    stamp: int
    obstacle: int
    distance: float
    toward: wp.vec3
    unused: int  # two then fit a line of the processor's cache


@wp.struct
class Estimate:
    """The true distance is at least `least`, and at most `most`."""

    hit: Hit
    least: float
    most: float


@wp.func
def _sample_at(
    instances: wp.array[Instance], samples: wp.array[Sample], cell: wp.vec3i, side: float, level: int, reach: float
) -> Sample:
    key = (((((level << _AXIS_BITS) | cell[0]) << _AXIS_BITS) | cell[1]) << _AXIS_BITS) | cell[2]
    stamp = instances[0].stamp
    mixed = (wp.uint32(key) + wp.uint32(stamp) * wp.uint32(_STAMPS_APART)) * wp.uint32(_SCATTERS)
    place = int(mixed >> wp.uint32(32 - _PLACE_BITS))
    sample = samples[place]
    needed = reach + _HALF_DIAGONAL * side
    if sample.cell != key or sample.stamp != stamp or (sample.obstacle == NOTHING and sample.distance < needed):
        centre = _centre_of(cell, side)
        hit = nearest_surface(instances, centre, needed + _SPARE_REACH)
        sample.cell = key
        sample.stamp = stamp
        sample.obstacle = hit.obstacle
        sample.distance = hit.distance
        sample.toward = wp.normalize(hit.point - centre)
        samples[place] = sample
    return sample


@wp.func
def _cell_of(point: wp.vec3, side: float) -> wp.vec3i:
    return wp.vec3i(point * (1.0 / side) + wp.vec3(_CELLS_EACH_WAY))


@wp.func
def _centre_of(cell: wp.vec3i, side: float) -> wp.vec3:
    return side * (wp.vec3(cell) - wp.vec3(_CELLS_EACH_WAY - 0.5))


@wp.func
def estimated_surface(
    instances: wp.array[Instance], samples: wp.array[Sample], point: wp.vec3, reach: float
) -> Estimate:
    """As `nearest_surface`, which itself answers if there are no `samples`, or the point is beyond the cells.

    The hit is nothing only if nothing can be within reach, so its distance may be a little more than that.
    """
    estimate = Estimate()
    estimate.hit.distance = reach
    estimate.hit.obstacle = NOTHING
    estimate.least = reach
    estimate.most = wp.inf
    if samples.shape[0] == 0 or instances.shape[0] == 0 or wp.max(wp.abs(point)) >= CELL * (_CELLS_EACH_WAY - 1.0):
        estimate.hit = nearest_surface(instances, point, reach)
        estimate.least = estimate.hit.distance
        estimate.most = estimate.hit.distance
        return estimate
    cell = _cell_of(point, _COARSE_CELL)
    room = _sample_at(instances, samples, cell, _COARSE_CELL, 1, reach).distance - reach
    if room > 0.0 and room * room >= wp.length_sq(point - _centre_of(cell, _COARSE_CELL)):
        return estimate
    cell = _cell_of(point, CELL)
    sample = _sample_at(instances, samples, cell, CELL, 0, reach)
    offset = point - _centre_of(cell, CELL)
    least = sample.distance - wp.length(offset)
    if least < reach and sample.obstacle != NOTHING:
        along = sample.distance - wp.dot(offset, sample.toward)
        estimate.hit.distance = wp.abs(along)
        estimate.hit.point = point + along * sample.toward
        estimate.hit.obstacle = sample.obstacle
        estimate.least = least
        estimate.most = wp.length(sample.distance * sample.toward - offset)
    return estimate


class _Tables(threading.local):
    """A kernel runs without Python's lock, so each thread has its own."""

    def __init__(self) -> None:
        self.by_use: dict[tuple[str, bool], wp.array] = {}


_tables = _Tables()


def samples_for(device: str, is_exact: bool) -> wp.array:
    """The table that `estimated_surface` keeps. A GPU's threads would race for it, so there it is empty."""
    if (device, is_exact) not in _tables.by_use:
        table = empty((1 << _PLACE_BITS if device == CPU and not is_exact else 0,), Sample, device)
        if len(table):
            overwrite(table, 0)  # no obstacles have the stamp zero
        _tables.by_use[device, is_exact] = table
    return _tables.by_use[device, is_exact]
