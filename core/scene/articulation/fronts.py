"""One face of a panel, with all that can be seen on it: its fittings, handles, hinges and its object's origin."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, area_vectors
from ...base.coordinates import transform_points
from ...base.words import words_in
from ..model import Scene
from .fittings import SHALLOWEST_BOX, SIDES, Fittings, is_open_tray
from .openings import Opening, Scenery
from .panels import THICKEST_BOARD, Panel
from .relief import LEAST_STAND_OFF, Grip, Relief, are_alike, are_back_to_back, best_first
from .shells import Shell, bounds_in, shells_of

DRAWER_FRONT = 0.02
"""The thickness that is taken for a front that is one with its box."""

BOX_FACES = 12
_LEAST_OUTERMOST = 0.2  # of the area that faces out or in
_TALLEST_BLOCK = 0.35
_ENCLOSED_WITHIN = 0.003
_FLUSH_WITHIN = 0.03
_ORIGIN_FROM_EDGE = 0.04
_ORIGIN_SHARE = 0.1
_SAME_ORIGIN = 0.001
_MIRRORED_WITHIN = 0.03
_PAIR_APART = 0.25  # of the width
_LEAST_WINDOW = 0.15  # of the area
_WINDOW_MARGIN = 0.015
_THICKEST_PANE = 0.01
_SCREW_FROM_CORNER = 0.015
_HANDLE_BAND = 0.02


def without_welded_handles(panel: Panel) -> Panel:
    """A shell's box holds its welded handles too. The panel is what is left without them."""
    for _ in ("front", "back"):
        if _has_a_small_peak(panel):
            relief = Relief(panel, panel.triangles_of(panel.shells))
            if relief.face < -LEAST_STAND_OFF and relief.grips():
                panel = panel.with_face_at(max(relief.face, -panel.thickness))
        panel = panel.from_behind()
    return panel


def _has_a_small_peak(panel: Panel) -> bool:
    """Something narrow stands out of a flat face."""
    if sum(len(shell.faces) for shell in panel.shells) <= BOX_FACES or panel.thickness < LEAST_STAND_OFF:
        return False
    triangles = panel.triangles_of(panel.shells)
    areas = np.abs(area_vectors(triangles)[:, 2])
    depths = triangles[..., 2].mean(axis=1)
    is_peak = (depths > -LEAST_STAND_OFF) & (depths < LEAST_STAND_OFF)
    return bool(areas[is_peak].sum() < _LEAST_OUTERMOST * min(areas.sum(), 2 * panel.width * panel.height))


class Front:
    """Everything is worked out when it is first asked for, since most panels fail the first question."""

    def __init__(self, scene: Scene, panel: Panel, taken: Collection[Shell]) -> None:
        self.scene = scene
        self.taken = taken
        self._whole = panel
        self.is_one_with_its_box = panel.thickness > THICKEST_BOARD and (not panel.is_slab or self._is_tray)
        self.panel = replace(panel, thickness=DRAWER_FRONT) if self.is_one_with_its_box else panel
        self.fittings = Fittings(scene, self.panel, taken)

    def forget_maps(self) -> None:
        """Its height maps and search trees take megabytes, and a room has thousands of fronts."""
        for name in ("own_relief", "relief", "scenery", "opening"):
            vars(self).pop(name, None)

    @cached_property
    def _is_tray(self) -> bool:
        return is_open_tray(self._whole, self._whole.shells, self._whole.bounds)

    @property
    def could_move(self) -> bool:
        """A deep block with a handle is a drawer only if it is a tray, or lies in a carcass. Else it is the carcass."""
        if not self.is_one_with_its_box:
            return self.panel.is_slab
        near = self.fittings.near
        surrounds = (near.low[:, :2] <= -self.panel.half - _ENCLOSED_WITHIN).all(axis=1)
        surrounds &= (near.high[:, :2] >= self.panel.half + _ENCLOSED_WITHIN).all(axis=1)
        is_enclosed = (
            surrounds & (near.low[:, 2] <= -self.box_depth) & (np.abs(near.high[:, 2]) < _FLUSH_WITHIN)
        ).any()
        is_block = self.panel.height <= _TALLEST_BLOCK and is_enclosed
        return bool(self.box_depth >= SHALLOWEST_BOX - DRAWER_FRONT and (self._is_tray or is_block))

    @cached_property
    def box_depth(self) -> float:
        """From the front's back. It is zero without a box."""
        if self.is_one_with_its_box:
            return self._whole.thickness - DRAWER_FRONT
        box = self.fittings.box
        return float(-self.panel.triangles_of(box)[..., 2].min() - self.panel.thickness) if box else 0.0

    @cached_property
    def behind(self) -> "Front":
        other = Front(self.scene, self._whole.from_behind(), self.taken)
        other.behind = self
        return other

    @cached_property
    def own_relief(self) -> Relief:
        return Relief(self.panel, self.panel.triangles_of(self.panel.shells))

    @cached_property
    def relief(self) -> Relief:
        """With what is fixed on it."""
        return Relief(self.panel, self.panel.triangles_of((*self.panel.shells, *self.fittings.on_face)))

    @cached_property
    def grips(self) -> list[Grip]:
        """Those that stand out, the likeliest handle first."""
        is_welded = bounds_in(self.panel.from_world, list(self.panel.shells))[:, 1, 2].max() > LEAST_STAND_OFF
        if not (is_welded or self.fittings.may_have_a_handle) or not self.could_move:
            return []
        inner = self.panel.half - _SCREW_FROM_CORNER
        found = (grip for grip in self.relief.grips() if (np.abs(grip.position[:2]) < inner).any())
        return best_first(filter(self.own_relief.bears, found), self.panel)

    def has_lost_its_handle(self, used: Collection[Shell]) -> bool:
        """What seemed to be its handle has turned out to be a neighbour's."""
        near = self.fittings.near
        is_handle = near.among(self.fittings.on_face) & (near.high[:, 2] >= self.grips[0].position[2])
        return bool(is_handle.any()) and all(shell in used for shell in near.chosen(is_handle))

    def handle_at(self, grips: list[Grip]) -> Floats | None:
        """Where (2,) a hand pulls, as shares of half the size. A row of dials, buttons or slats is no handle."""
        alike = [grip.position[:2] for grip in grips if are_alike(grip, grips[0])]
        if len(alike) == 1 or (alike and self.is_two_sided):
            return alike[0] / self.panel.half
        if len(alike) != 2:
            return None
        middle = np.mean(alike, axis=0)
        across, up = np.abs(alike[0] - alike[1])
        if across < _MIRRORED_WITHIN and abs(middle[0]) > self.panel.half[0] / 2:
            return alike[0] / self.panel.half  # with its lock, or one for each height
        is_pair = abs(middle[0]) < _MIRRORED_WITHIN and up < _HANDLE_BAND and across > _PAIR_APART * self.panel.width
        return middle / self.panel.half if is_pair and self.panel.width > self.panel.height else None

    @cached_property
    def is_two_sided(self) -> bool:
        """It has a handle on each face, back to back, as only a room door has."""
        fronts = self.grips[:1] if self.panel.is_tall else []
        return any(are_back_to_back(front, back) for front in fronts for back in self.behind.grips[:1])

    @cached_property
    def has_a_window(self) -> bool:
        """A large piece of its own is let into it, as an oven's glass is."""
        bounds = bounds_in(self.panel.from_world, [*self.panel.shells, *self.fittings.on_face])
        sizes = np.ptp(bounds, axis=1)
        is_large = sizes[:, :2].prod(axis=1) >= _LEAST_WINDOW * self.panel.width * self.panel.height
        is_set_in = (np.abs(bounds[..., :2]) <= self.panel.half - _WINDOW_MARGIN).all(axis=(1, 2))
        return bool((is_large & is_set_in & (sizes[:, 2] < _THICKEST_PANE)).any())

    @cached_property
    def words(self) -> set[str]:
        """Those of its object's name and its parent's."""
        item = self.scene[self.panel.shells[0].object]
        return {word for name in (item.label, item.parent or "") for word in words_in(name)}

    @cached_property
    def origin(self) -> tuple[Floats, list[Floats]]:
        """Its object's origin in its frame, and the sides that it lies on, if the object is nothing but this part."""
        item = self.scene[self.panel.shells[0].object]
        origin_world = item.object_to_world[:3, 3]
        origin = transform_points(self.panel.from_world, origin_world)
        slack = np.maximum(_ORIGIN_FROM_EDGE, 2 * _ORIGIN_SHARE * self.panel.half)
        is_near = abs(origin[2] + self.panel.thickness / 2) <= self.panel.thickness / 2 + _ORIGIN_FROM_EDGE
        if not is_near or (np.abs(origin[:2]) > self.panel.half + slack).any():
            return origin, []
        others = {shell.object for shell in self.fittings.near.shells} - {one.object for one in self.moving}
        origins = [self.scene[name].object_to_world[:3, 3] for name in others]
        is_shared = any(np.linalg.norm(other - origin_world) < _SAME_ORIGIN for other in [np.zeros(3), *origins])
        if is_shared or not set(shells_of(item).all()) <= set(
            self.shells(has_box=True, is_room_door=self.panel.is_tall)
        ):
            return origin, []
        return origin, [
            side for side in SIDES if (self.panel.edge_at(side) - origin) @ side <= slack @ np.abs(side[:2])
        ]

    @cached_property
    def moving(self) -> tuple[Shell, ...]:
        """All that may turn out to move with it."""
        on_back = self.behind.fittings.on_face if self.panel.is_tall else []
        box = self.fittings.box if self.panel.is_upright and not self.panel.is_tall else []
        return (*self.panel.shells, *self.fittings.on_face, *self.fittings.on_back, *on_back, *box)

    def shells(self, *, has_box: bool = False, is_room_door: bool = False) -> tuple[Shell, ...]:
        """What moves with it, once it is known what it is."""
        fittings = self.fittings
        on_back = self.behind.fittings.on_face if is_room_door else []
        box = fittings.box if has_box else []
        is_sure = {*fittings.near.chosen(fittings.near.high[:, 2] > 0), *on_back, *box}
        return fittings.tidied((*fittings.on_face, *(on_back if is_room_door else fittings.on_back), *box), is_sure)

    @cached_property
    def scenery(self) -> Scenery:
        return Scenery(self.scene, self.panel, self.moving)

    @cached_property
    def opening(self) -> Opening:
        """As it stands."""
        return Opening(self.scenery, self.panel)
