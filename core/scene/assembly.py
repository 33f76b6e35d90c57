"""Puts loose parts together into things, from the floor up.

Parts join what they touch until they make something that stands by itself. Two such things stay apart, so a chair's
back may touch its table.
"""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ..base.stepwise import Stepwise
from .floors import SMALLEST_PODIUM, floor_height
from .footprints import Footprint, footprint_of
from .model import Scene, SceneObject
from .touching import TOUCH, gap_between, own_boxes_touch

SORTING = "Sorting parts into furniture"
_JOINED_WITHIN = 0.006
_ON_FLOOR = 0.05
_NARROWEST_STANDING = 0.28
_LOWEST_STANDING = 0.25
_NARROWEST_BOARD = 0.25
_THICKEST_LEG = 0.12
_OVERHANG = 0.2
_FURTHEST_FOOT = 0.45
_OWN_FOOTPRINT_SHARED = 0.7
_HOST_FOOTPRINT_SHARED = 0.5
_THICKEST_MAT = 0.03
_SMALLEST_MAT = 0.7  # m², more than the base plate of a swivel chair

Pair = tuple[SceneObject, SceneObject]

_own_floors: WeakKeyDictionary[Scene, dict[SceneObject, float]] = WeakKeyDictionary()


class _Group:
    """Parts that are known to belong together."""

    def __init__(self, part: SceneObject, reaches_floor: bool) -> None:
        self.parts = [part]
        self.reaches_floor = reaches_floor
        self.heights: list[float] = part.bounds_world[:, 2].tolist()
        is_broad = min(part.size_world[:2]) >= _NARROWEST_BOARD
        self.has_board = is_broad and footprint_of([part]).width >= _NARROWEST_BOARD
        """Some part is broad, as a seat or a top is. Until then, a frame may be only half built."""
        self._outline: Footprint | None = None
        self._outlined = 0
        """How many of the parts are in the outline."""

    @property
    def footprint(self) -> Footprint:
        if self._outline is None:
            self._outline = footprint_of(self.parts)
        elif self._outlined < len(self.parts):
            added = (footprint_of([part]).corners for part in self.parts[self._outlined :])
            self._outline = Footprint(np.concatenate([self._outline.corners, *added]))
        self._outlined = len(self.parts)
        return self._outline

    @property
    def stands(self) -> bool:
        is_tall = self.heights[1] - self.heights[0] >= _LOWEST_STANDING
        return self.reaches_floor and is_tall and self.has_board and self.footprint.width >= _NARROWEST_STANDING

    def take_in(self, other: "_Group") -> None:
        self.parts += other.parts
        self.reaches_floor |= other.reaches_floor
        self.heights = [min(self.heights[0], other.heights[0]), max(self.heights[1], other.heights[1])]
        self.has_board |= other.has_board


def assemble(
    scene: Scene, parts: Sequence[SceneObject], pairs: Sequence[Pair], floor: float
) -> Stepwise[list[list[SceneObject]]]:
    """Sort parts into things. `pairs` are those whose boxes touch, and `floor` is under the lowest of them."""
    group_of = {}
    for part in parts:
        yield SORTING
        group_of[part] = _lone(scene, part, floor)
    mats = {part for part in parts if group_of[part].reaches_floor and _is_mat(part)}
    lineage = {part: _lineage(scene, part) for part in parts}
    pairs = sorted((pair for pair in pairs if mats.isdisjoint(pair)), key=_joining_order)

    def join(are_joined: Callable[[SceneObject, SceneObject], bool]) -> Stepwise[None]:
        for a, b in pairs:
            first = group_of[a]
            second = group_of[b]
            if first is not second:
                yield SORTING
                if _may_join(first, second, _related(lineage[a], lineage[b])) and are_joined(a, b):
                    small, large = sorted((first, second), key=lambda group: len(group.parts))
                    large.take_in(small)
                    group_of.update(dict.fromkeys(small.parts, large))

    def is_adrift(a: SceneObject, b: SceneObject) -> bool:
        return _hovers_in(group_of[a], group_of[b]) or _hovers_in(group_of[b], group_of[a])

    def spreads(a: SceneObject, b: SceneObject) -> bool:
        return _spreads_past(group_of[a], group_of[b]) or _spreads_past(group_of[b], group_of[a])

    # A table top must find its own legs before it is offered to the chair whose back it touches.
    yield from join(lambda a, b: not spreads(a, b) and gap_between(a, b) < _JOINED_WITHIN)
    yield from join(lambda a, b: gap_between(a, b) < _JOINED_WITHIN)
    yield from join(lambda a, b: gap_between(a, b) < TOUCH)
    yield from join(lambda a, b: is_adrift(a, b) and own_boxes_touch(a, b))
    return [group.parts for group in dict.fromkeys(group_of.values())]


def _lone(scene: Scene, part: SceneObject, floor: float) -> _Group:
    bottom = part.bounds_world[0, 2]
    if bottom < floor + _ON_FLOOR:
        return _Group(part, reaches_floor=True)
    # On a platform, a part has a higher floor than the platform has.
    own_floors = _own_floors.setdefault(scene, {})
    if part not in own_floors:
        own_floors[part] = floor_height(scene, part.bounds_world, {part.name}, otherwise=-np.inf)
    return _Group(part, reaches_floor=bool(bottom < own_floors[part] + _ON_FLOOR))


def _joining_order(pair: Pair) -> tuple[float, float]:
    """The lowest first. Of two things that a part could join, the one that it shares more height with comes first."""
    first, second = (part.bounds_world for part in pair)
    bottom = max(first.item(0, 2), second.item(0, 2))
    top = min(first.item(1, 2), second.item(1, 2))
    return round(bottom, 3), round(bottom - top, 3)


def _may_join(first: _Group, second: _Group, are_related: bool) -> bool:
    if first.stands and second.stands:  # a frame and its legs stand on much the same spot
        small, large = sorted(group.footprint.area for group in (first, second))
        least = max(_OWN_FOOTPRINT_SHARED * small, _HOST_FOOTPRINT_SHARED * large)
        return small > least and first.footprint.area_shared_with(second.footprint) > least
    if first.stands or second.stands:
        host, part = (first, second) if first.stands else (second, first)
        if part.reaches_floor and part.heights[1] < host.heights[0] + TOUCH and _is_podium(part):
            return False
        # A top may spread far beyond its pedestal. What does so on the floor is a railing or a skirting board.
        if part.reaches_floor and host.footprint.outside(part.footprint.corners).max() > _FURTHEST_FOOT:
            return False
        return bool(host.footprint.outside(part.footprint.centre) < _OVERHANG)
    return are_related


def _spreads_past(part: _Group, host: _Group) -> bool:
    return host.stands and not part.stands and host.footprint.outside(part.footprint.corners).max() > _OVERHANG


def _hovers_in(part: _Group, host: _Group) -> bool:
    """Models are not exact: a cushion may hover over its seat, and a leg stop short of it."""
    if part.stands or (part.reaches_floor and part.footprint.width > _THICKEST_LEG):
        return False
    return bool(host.footprint.outside(part.footprint.centre) < TOUCH)


def _is_podium(group: _Group) -> bool:
    return group.has_board and group.footprint.area >= SMALLEST_PODIUM


def _is_mat(part: SceneObject) -> bool:
    """A rug too small to count as a floor. Feet rest on it, so it is no part of what stands on it."""
    is_thin = part.size_world[2] <= _THICKEST_MAT
    return bool(is_thin and footprint_of([part]).area >= _SMALLEST_MAT)


def _lineage(scene: Scene, part: SceneObject) -> list[str]:
    """An object's ancestors, from the first that holds other solids too."""
    chain = [part.name, *scene.ancestors(part.name)]
    for index, name in enumerate(chain):
        if scene.solid_counts[name] > 1:
            return chain[index:]
    return []


def _related(a: list[str], b: list[str]) -> bool:
    return a == b or bool(a and b and (a[0] in b or b[0] in a))
