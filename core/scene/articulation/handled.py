"""How a panel opens, from where its handle is."""

from collections.abc import Collection

import numpy as np

from ...base.arrays import Bools, Floats
from .fittings import SHALLOWEST_BOX
from .fronts import Front
from .hinging import marked_hinge
from .panels import ACROSS, UP, Nearby
from .parts import GUESS, Part, as_drawer, as_hinged, as_sliding
from .relief import HIGHEST_HANDLE, LEAST_STAND_OFF, Grip
from .shells import Shell
from .sliding import along_a_rail, over_its_carcass, past_its_fellow

LOWEST_FLAP = 0.2
LOWEST_DROP = 0.4
HIGHEST_DRAWER = 1.25
TWIN_WITHIN = 0.02
SMALLEST_BARE = (0.25, 0.1)
WIDEST_SEAM = 0.012
FLUSH_WITHIN = 0.002
DROPPING = {"oven", "cooker", "stove", "range", "dishwasher"}
_OFF_CENTRE = 0.3  # of half the size
_NEAR_AN_EDGE = 0.4
_UPRIGHT_ASPECT = 1.25
_LOWEST_STACKED_OVEN = 0.33
_NARROWEST_DROP = 0.4
_WIDEST_DROP_ASPECT = 1.45
_THICKEST_SHELF = 0.04


def by_its_handle(front: Front, used: Collection[Shell]) -> Part | None:
    return by_grips(front, front.grips) if front.grips and not front.has_lost_its_handle(used) else None


def by_grips(front: Front, grips: list[Grip]) -> Part | None:
    panel = front.panel
    at = front.handle_at(grips)
    if at is None:
        return None
    is_central = abs(at[0]) < _OFF_CENTRE
    is_like_a_drawer = is_central or front.is_one_with_its_box or panel.width > 2 * panel.height
    if is_like_a_drawer and panel.is_upright and not panel.is_tall and front.box_depth:
        return as_drawer(front)
    if front.is_one_with_its_box:
        return None
    if slide := past_its_fellow(front):
        return as_sliding(front, slide)
    if is_central and panel.is_tall and front.behind.grips:
        at = front.behind.grips[0].position[:2] * (-1, 1) / panel.half
    if abs(at[0]) >= _OFF_CENTRE:
        side = -ACROSS * np.sign(at[0])
        if marked_hinge(front, side) is None and panel.is_upright:
            slide = along_a_rail(front) if panel.is_tall else over_its_carcass(front, side)
        return as_sliding(front, slide) if slide else as_hinged(front, side)
    return _with_a_central_handle(front, grips[0], at[1])


def _with_a_central_handle(front: Front, grip: Grip, height_share: float) -> Part | None:
    """Without a box, a drawer, an oven's door and a flap look much alike."""
    panel = front.panel
    is_high = height_share > _NEAR_AN_EDGE
    is_low = height_share < -_NEAR_AN_EDGE
    if not panel.is_upright:
        return as_hinged(front, -UP if is_high else UP) if is_high or is_low else None
    is_upright = panel.height > _UPRIGHT_ASPECT * panel.width or (grip.along is not None and grip.along[1] != 0)
    marked = [side for side in (-ACROSS, ACROSS) if marked_hinge(front, side)]
    if len(marked) == 1 and (is_upright or any(one.side[0] for one in front.fittings.hinges)):
        return as_hinged(front, marked[0])
    if is_upright and _is_one_of_a_pair(front):
        return as_hinged(front, outer_side(front))
    if panel.height >= LOWEST_FLAP and "drawer" not in front.words:
        is_overhead = front.opening.over_the_floor + panel.height / 2 > HIGHEST_DRAWER
        if is_low and (marked_hinge(front, UP) or is_overhead or _has_a_shelf_behind(front)):
            return as_hinged(front, UP)
        if is_high and not panel.is_tall and _drops(front, grip):
            return as_hinged(front, -UP)
    if is_upright and panel.height >= LOWEST_DROP:
        return as_hinged(front, outer_side(front), GUESS)
    return as_drawer(front)


def _drops(front: Front, grip: Grip) -> bool:
    """As an oven's door does, or a dishwasher's."""
    panel = front.panel
    if marked_hinge(front, -UP) or front.words & DROPPING or _has_a_shelf_behind(front):
        return True
    is_deep = panel.height >= LOWEST_DROP and _NARROWEST_DROP <= panel.width < _WIDEST_DROP_ASPECT * panel.height
    if front.has_a_window and panel.height >= _LOWEST_STACKED_OVEN:
        return True
    return (is_deep or front.has_a_window) and not _is_in_a_stack(front, grip)


def _is_in_a_stack(front: Front, grip: Grip) -> bool:
    """A like handle is just over it or under it. A stack's lowest drawer may be as tall as a dishwasher's door."""
    near = front.fittings.near
    own = near.size[near.among(front.fittings.on_face) & (near.high[:, 2] > grip.position[2])]
    column = Nearby(front.scene, front.panel, (0.0, LOWEST_DROP, 0.0), (0.0, LOWEST_DROP, HIGHEST_HANDLE))
    is_in_line = np.abs(column.centre[:, 0] - grip.position[0]) < TWIN_WITHIN
    others = column.size[is_in_line & (column.margins[:, 1] < 0) & (column.high[:, 2] > LEAST_STAND_OFF)]
    return bool((np.abs(others[:, None] - own).max(axis=2) < FLUSH_WITHIN).any())


def _has_a_shelf_behind(front: Front) -> bool:
    """Or an oven's rack. A drawer's box would need that room."""
    panel = front.panel
    near = Nearby(front.scene, panel, (0.0, 0.0, SHALLOWEST_BOX), 0.0)
    is_midway = (near.margins[:, 1] > panel.height / 5) & (near.size[:, 1] < _THICKEST_SHELF)
    is_across = (near.low[:, 0] < panel.half[0] / 2) & (near.high[:, 0] > -panel.half[0] / 2)
    return bool((is_midway & is_across & (near.size[:, 2] > SHALLOWEST_BOX) & (near.high[:, 2] < 0)).any())


def _is_one_of_a_pair(front: Front) -> bool:
    near = front.fittings.near
    is_alike = (np.abs(near.size[:, :2] - 2 * front.panel.half) < TWIN_WITHIN).all(axis=1)
    return (fellow_fronts(front) & is_alike & (np.abs(near.centre[:, 1]) < TWIN_WITHIN)).sum() == 1


def outer_side(front: Front) -> Floats:
    """Doors meet in the middle, and hang from where the row of fronts ends."""
    near = front.fittings.near
    is_beside = fellow_fronts(front) & (np.abs(near.centre[:, 1]) < front.panel.half[1])
    return -ACROSS if (near.centre[is_beside, 0] > 0).any() else ACROSS


def fellow_fronts(front: Front) -> Bools:
    """Other boards of its kind, flush with it and across a narrow seam."""
    panel = front.panel
    near = front.fittings.near
    is_flush = (np.abs(near.high[:, 2]) <= FLUSH_WITHIN) & (np.abs(near.size[:, 2] - panel.thickness) <= FLUSH_WITHIN)
    seams = np.maximum(near.low[:, :2] - panel.half, -panel.half - near.high[:, :2])
    is_next = (seams.max(axis=1) >= FLUSH_WITHIN / 4) & (seams.max(axis=1) <= WIDEST_SEAM) & (seams.min(axis=1) < 0)
    return is_flush & is_next & (near.size[:, :2] >= SMALLEST_BARE).all(axis=1)
