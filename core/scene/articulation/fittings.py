"""What is fixed to a panel and moves with it: handles, glass, racks and a drawer's box. Hinges stay behind."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, area_vectors
from ..model import Scene
from .panels import ACROSS, OUT, THICKEST_BOARD, UP, Nearby, Panel
from .relief import HIGHEST_HANDLE, LEAST_STAND_OFF
from .shells import Shell, bounds_in, shells_of

SIDES = (-ACROSS, ACROSS, -UP, UP)
SHALLOWEST_BOX = 0.15

_AROUND = 0.06
_OVERHANG = 0.03
_FIXED_WITHIN = 0.004
_HOVERS_AT_MOST = 0.02
_FLUSH_WITHIN = 0.0015
_WIDEST_STOP = 0.035
_LONG_SHARE = 0.8
_DEEPEST_RACK = 0.17
_RACK_MARGIN = 0.025
_THINNEST_FRIDGE_DOOR = 0.035
_THICKEST_LINING = 0.05
_THICKEST_SEAL = 0.025
_SEAL_MARGIN = 0.005
_LARGEST_HANDLE = 0.21  # across, with its plate
_HINGE_FROM_EDGE = 0.024
_LARGEST_HINGE = (0.06, 0.17, 0.11)  # towards the edge, along it, and through the panel
_THICKEST_PIN = 0.008
_HINGES_APART = 0.4  # of the edge
_DEEPEST_BOX = 0.9
_BOX_STARTS_WITHIN = 0.03
_BOX_MARGIN = 0.003
_LOWEST_BOX_SIDE = 0.25  # of the front
_NARROWEST_BOX = 0.55
_BOTTOM_UNDER_SIDES = 0.012
_TALLEST_BLOCK = 0.32
_LID_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Hinges:
    """Visible ones, on one of `SIDES`. `pivot` is the middle of them in the panel's frame."""

    side: Floats
    pivot: Floats
    shells: tuple[Shell, ...]


class Fittings:
    """`taken` are shells that already move with something else."""

    def __init__(self, scene: Scene, panel: Panel, taken: Collection[Shell]) -> None:
        self._scene = scene
        self._panel = panel
        self._taken = taken
        margins = (_AROUND, _AROUND, HIGHEST_HANDLE + _AROUND)
        self.near = Nearby(scene, panel, margins, margins)
        self._is_free = np.array([shell not in taken for shell in self.near.shells], bool)

    @property
    def may_have_a_handle(self) -> bool:
        """A quick look, by boxes alone."""
        near = self.near
        is_small = near.size[:, :2].min(axis=1) <= min(_LARGEST_HANDLE, self._panel.half.max())
        return bool((self._may_be_on_face & is_small & (near.high[:, 2] >= LEAST_STAND_OFF)).any())

    @cached_property
    def hinges(self) -> list[Hinges]:
        near = self.near
        found = []
        for side in SIDES:
            along = np.abs(np.cross(side, OUT))
            edge = 2 * self._panel.bounds[1] @ along
            sizes = np.c_[near.size @ np.abs(side), near.size @ along, near.size[:, 2]]
            is_pin = (sizes[:, ::2] <= _THICKEST_PIN).all(axis=1) & (sizes[:, ::2] > 0).all(axis=1)
            is_small = (sizes <= _LARGEST_HINGE).all(axis=1) | (is_pin & (sizes[:, 1] < edge))
            is_at_edge = np.abs((near.centre - self._panel.edge_at(side)) @ side) <= _HINGE_FROM_EDGE
            is_beside = np.abs(near.centre @ along) <= edge / 2 + _HINGE_FROM_EDGE / 2
            is_level = (near.low[:, 2] <= _HOVERS_AT_MOST / 2) & (
                near.high[:, 2] >= -self._panel.thickness - _FIXED_WITHIN
            )
            is_hinge = is_small & is_at_edge & is_beside & is_level & self._is_free
            span = np.ptp(np.r_[near.low[is_hinge], near.high[is_hinge]] @ along) if is_hinge.any() else 0.0
            if span >= _HINGES_APART * edge and (is_hinge.sum() > 1 or span > _LARGEST_HINGE[1]):
                pivot = near.centre[is_hinge].mean(axis=0) * (1 - along)
                found.append(Hinges(side=side, pivot=pivot, shells=tuple(near.chosen(is_hinge))))
        return found

    @cached_property
    def _may_be_on_face(self) -> Bools:
        near = self.near
        panel = self._panel
        is_over = (np.abs(near.centre[:, :2]) < panel.half).all(axis=1) & (near.margins >= -_OVERHANG).all(axis=1)
        is_shallow = (near.high[:, 2] <= HIGHEST_HANDLE) & (near.low[:, 2] >= -panel.thickness - HIGHEST_HANDLE / 2)
        is_frame = (near.margins < -_FLUSH_WITHIN).all(axis=1)
        return is_over & is_shallow & (near.high[:, 2] > -panel.thickness + _FLUSH_WITHIN) & ~is_frame & self._is_free

    @cached_property
    def on_face(self) -> list[Shell]:
        """What is in the panel or on its face. A chair that only touches it goes on beyond a handle's reach."""
        near = self.near
        is_hinge = near.among(shell for hinges in self.hinges for shell in hinges.shells)
        may_join = self._may_be_on_face & ~is_hinge & ~self._is_stop
        is_fitting = near.spread(may_join & (near.low[:, 2] <= _HOVERS_AT_MOST), may_join, _FIXED_WITHIN)
        is_outside = is_fitting & (near.low[:, 2] > -_FLUSH_WITHIN) & (near.high[:, 2] > _FIXED_WITHIN)
        is_stranger = (near.low[:, 2] > -_FLUSH_WITHIN) & (near.high[:, 2] > HIGHEST_HANDLE)
        for name in {shell.object for shell in near.chosen(is_stranger)}:
            is_of_it = np.array([shell.object == name for shell in near.shells])
            is_fitting &= ~near.spread(is_stranger & is_of_it, is_outside & is_of_it, _FIXED_WITHIN)
        # So does the rest of a door whose stile ends against this panel, in whichever object that is.
        is_stile = is_outside & (near.size[:, 1] >= _LONG_SHARE * self._panel.height) & self._panel.is_tall
        is_fitting &= ~near.spread(is_stile & near.touching(is_stranger, _FLUSH_WITHIN), is_outside, _FLUSH_WITHIN)
        # What only hovers over it, and is fixed to something else, is a neighbour's stile or knob.
        is_hovering = near.low[:, 2] > _FLUSH_WITHIN
        is_loose = is_fitting & ~near.spread(is_fitting & ~is_hovering, is_fitting, _FLUSH_WITHIN)
        is_neighbour = is_hovering & ~is_fitting & ((near.margins < -_OVERHANG).any(axis=1) | is_stranger)
        return near.chosen(is_fitting & ~near.spread(is_neighbour, is_loose, _FLUSH_WITHIN))

    @cached_property
    def _is_stop(self) -> Bools:
        """The strips of a frame that a room door shuts against."""
        near = self.near
        if not self._panel.is_tall:
            return np.zeros(len(near.shells), bool)
        is_long = near.size[:, :2] >= _LONG_SHARE * 2 * self._panel.half
        is_narrow = near.size[:, :2] <= _WIDEST_STOP
        is_strip = (is_narrow & is_long[:, ::-1] & (near.margins <= _FIXED_WITHIN + _FLUSH_WITHIN)).any(axis=1)
        is_clear = (near.low[:, 2] >= -_FLUSH_WITHIN) | (near.high[:, 2] <= _FLUSH_WITHIN - self._panel.thickness)
        is_ring = is_clear & is_long.all(axis=1) & (near.margins <= _FIXED_WITHIN).all(axis=1)
        for index in np.flatnonzero(is_ring):
            is_ring[index] = self._faced_share(near.shells[index]) < _LID_SHARE
        return is_clear & (is_strip | is_ring)

    @cached_property
    def on_back(self) -> list[Shell]:
        """A cupboard door's lining, seal and racks. The carcass's own boards reach its outline, or go deeper."""
        near = self.near
        back = -self._panel.thickness
        depths = back - near.low[:, 2]
        margins = near.margins.min(axis=1)
        rack_margin = _SEAL_MARGIN if self._panel.thickness >= _THINNEST_FRIDGE_DOOR else _RACK_MARGIN
        is_behind = (near.high[:, 2] <= 0) & (depths > -_FLUSH_WITHIN) & self._is_free
        is_rack = is_behind & (depths <= _DEEPEST_RACK) & (near.margins >= (rack_margin, _RACK_MARGIN)).all(axis=1)
        is_broad = (near.size[:, :2] >= _LONG_SHARE * 2 * self._panel.half).all(axis=1)
        is_seal = is_behind & is_broad & (depths <= _THICKEST_SEAL) & (margins >= _SEAL_MARGIN)
        is_lining = is_behind & is_broad & (depths <= _THICKEST_LINING) & (margins >= -_FLUSH_WITHIN)
        for index in np.flatnonzero(is_lining):
            is_lining[index] = self._faced_share(near.shells[index]) > _LONG_SHARE
        is_fixed = (is_rack | is_seal | is_lining) & (
            near.high[:, 2] >= back - np.where(is_rack, _FIXED_WITHIN, _FLUSH_WITHIN)
        )
        return near.chosen(near.spread(is_fixed, is_rack, _FLUSH_WITHIN))

    @cached_property
    def box(self) -> list[Shell]:
        """A drawer's sides and bottom, and what lies between them. Unlike an oven's lining, it is open at the top."""
        panel = self._panel
        if panel.thickness > THICKEST_BOARD:
            return []
        near = Nearby(self._scene, panel, (0.0, 0.0, _DEEPEST_BOX), 0.0)
        is_free = np.array([shell not in self._taken for shell in near.shells], bool)
        is_within = is_free & (near.margins >= -_FLUSH_WITHIN).all(axis=1) & (near.high[:, 2] <= _FLUSH_WITHIN)
        is_deep = (near.size[:, 2] >= SHALLOWEST_BOX) & (near.size[:, 2] <= _DEEPEST_BOX)
        is_lower = (near.size[:, 1] >= _LOWEST_BOX_SIDE * panel.height) & (near.size[:, 1] <= panel.height)
        is_smaller = (near.margins[:, 0] >= _BOX_MARGIN) | (near.size[:, 1] <= panel.height - 2 * _BOX_MARGIN)
        is_side = is_within & is_deep & is_lower & is_smaller
        is_side &= near.high[:, 2] >= -panel.thickness - _BOX_STARTS_WITHIN
        if not is_side.any():
            return []
        low = near.low[is_side].min(axis=0)
        high = near.high[is_side].max(axis=0)
        # A dishwasher's baskets are trays too, but there are two, or one is halfway up.
        is_one_low_box = near.size[is_side, 1].max() >= _LID_SHARE * (high[1] - low[1]) and low[1] < -panel.height / 4
        slack = np.array([_FLUSH_WITHIN, _BOTTOM_UNDER_SIDES, 2 * _BOTTOM_UNDER_SIDES])
        is_held = (near.low >= low - slack).all(axis=1) & (near.high[:, 0] <= high[0] + _FLUSH_WITHIN)
        is_inside = is_within & is_held & (near.low[:, 1] < high[1]) & (near.high[:, 1] > low[1] - _FLUSH_WITHIN)
        shells = near.chosen(is_inside)
        deep = {shell.object for shell in near.chosen(~is_inside & (near.size[:, 2] >= SHALLOWEST_BOX))}
        is_one_object = {shell.object for shell in shells} == {panel.shells[0].object} - deep
        is_small_block = len(shells) == 1 and panel.height <= _TALLEST_BLOCK
        is_block = (is_one_object or is_small_block) and near.margins[is_side].min() >= _BOX_MARGIN
        is_tray = is_open_tray(panel, shells, np.array([low, high]))
        is_wide = high[0] - low[0] >= _NARROWEST_BOX * panel.width
        return shells if is_wide and is_one_low_box and (is_tray or is_block) else []

    def _faced_share(self, shell: Shell) -> float:
        """A sheet that covers the panel has one, and a board two."""
        area = np.abs(area_vectors(shell.triangles_world) @ self._panel.direction_world(OUT)).sum()
        return float(area / (self._panel.width * self._panel.height))

    def tidied(self, shells: Iterable[Shell], is_sure: Collection[Shell]) -> tuple[Shell, ...]:
        """An author who made an object of the panel put all its fittings in it or in objects of their own.

        So an object comes whole if the rest of it is close by, and then no other is cut but for what `is_sure`.
        """
        chosen = dict.fromkeys((*self._panel.shells, *shells))
        whole = set()
        for name in dict.fromkeys(shell.object for shell in chosen):
            every = shells_of(self._scene[name]).all()
            rest = [shell for shell in every if shell not in chosen]
            if not rest or self._is_close_by(rest, [shell for shell in every if shell in chosen]):
                whole.add(name)
                chosen.update(dict.fromkeys(rest))
        if not {shell.object for shell in self._panel.shells} <= whole:
            return tuple(chosen)
        return tuple(shell for shell in chosen if shell.object in whole or shell in is_sure)

    def _is_close_by(self, rest: list[Shell], chosen: list[Shell]) -> bool:
        panel = self._panel
        if any(shell in self._taken for shell in rest) or not set(chosen) & {*panel.shells, *self.box}:
            return False
        bounds = bounds_in(panel.from_world, rest)
        deepest = min(bounds_in(panel.from_world, chosen)[:, 0, 2].min(), -panel.thickness - _DEEPEST_RACK)
        is_within = (np.abs(bounds[..., :2]) <= panel.half + _HINGE_FROM_EDGE).all()
        is_near = bounds[:, 0, 2].min() >= deepest - _OVERHANG and bounds[:, 1, 2].max() <= HIGHEST_HANDLE
        is_frame = (np.abs(bounds[..., :2]).min(axis=1) > panel.half + _FLUSH_WITHIN).any()
        is_body = ((np.ptp(bounds, axis=1) > (*panel.half, THICKEST_BOARD)).all(axis=1)).any()
        is_jamb = ((np.ptp(bounds, axis=1)[:, 1] > panel.height) & (bounds[:, :, 0].prod(axis=1) > 0)).any()
        return bool(is_within and is_near and not (is_body or is_jamb or (is_frame and len(rest) == 1)))


def is_open_tray(panel: Panel, shells: Iterable[Shell], bounds: Floats) -> bool:
    """Whether some shells, within a box (2, 3) of a panel's frame, have a bottom and no lid."""
    triangles = panel.triangles_of(shells)
    areas = np.abs(area_vectors(triangles)[:, 1])
    size = bounds[1] - bounds[0]
    shares = (triangles[..., 1].mean(axis=1) - bounds[0, 1]) / size[1]
    least = _LID_SHARE * size[0] * size[2]
    return bool(areas[shares < 1 / 3].sum() >= least > areas[shares > 3 / 4].sum())
