"""Whether a person could carry a thing off: it stands on a surface, and is fixed to nothing and part of nothing."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_WORLD, front_at
from ...base.stepwise import Stepwise, finish
from ...scene.footprints import footprint_of
from ...scene.model import Scene, SceneObject
from ...scene.obstacles import Hits, Obstacles
from ...scene.open_ground import is_open_ground
from ...scene.pieces import Piece, is_furniture_sized, piece_containing_stepwise
from ...scene.samples import surface_points_world
from ...scene.surroundings import Surroundings, obstacles_of_parts
from .outlines import SIDE_TURNS, rectangle_of, size_of

_SMALLEST = 0.045
_NARROWEST = 0.005
_COPLANAR = 0.002
_MOST_POINTS = 1500
_NEIGHBOURHOOD = 0.7
_TOUCH = 0.01
_HOVERS_AT_MOST = 0.03
_SUNK_AT_MOST = 0.1
_BASE_SHARE = 0.4  # of its height: the part that may rest on something
_SURFACE_SIDE = 0.18  # of a square under it, of which a table or a shelf fills a good share, and a leg or a neck not
_SURFACE_SHARE = 0.4
_SURFACE_UNEVENNESS = 0.035
_LARGEST_PART = 1.0
_NESTED_SHARE = 0.6
_TOP_BAND = 0.03
_BOARD_FROM = 0.3
_BOARD_THINNESS = 0.3
_SPANNING_SHARE = 0.8
_PANEL_FROM = 0.45
_THICKEST_PANEL = 0.07
_BASIN_DEPTHS = (0.06, 0.3)
_LONGEST_TAP = 0.35
_LOWEST_TAP = 0.06
_BASIN_REACH = 0.5
_PLUMBED_FROM = (0.45, 0.35)  # its length and its height
_FLUSH_WITHIN = 0.03
_LOWEST_TABLE = 0.25
_WALL_FROM = 1.8  # high


def why_fixed(scene: Scene, name: str, floor: float) -> str | None:
    """In plain words. None if the object, with what hangs from it, is loose."""
    return _thing(scene, name, floor).why_fixed()


def floor_around(scene: Scene, piece: Piece) -> float:
    """Where a person stands to take a thing. With no large floor to go by, a piece may take a low table for one."""
    return finish(floor_around_stepwise(scene, piece))


def floor_around_stepwise(scene: Scene, piece: Piece) -> Stepwise[float]:
    if piece.bounds_world[0, 2] - piece.floor > _HOVERS_AT_MOST:
        return piece.floor
    support = _thing(scene, piece.owner.name, piece.floor).support
    if support is None or not is_furniture_sized(support) or np.ptp(support.bounds_world[:, 2]) < _LOWEST_TABLE:
        return piece.floor
    table = yield from piece_containing_stepwise(scene, support.name)
    return min(piece.floor, table.floor)


def support_of(scene: Scene, name: str, floor: float) -> SceneObject | None:
    """The furniture that an object stands on."""
    thing = _thing(scene, name, floor)
    return thing.support if thing.is_raised else None


@lru_cache(maxsize=1)
def _thing(scene: Scene, name: str, floor: float) -> "_Thing":
    """The questions about one thing come in a row, and share its rays."""
    return _Thing(scene, name, floor)


@dataclass(frozen=True, eq=False)
class _Thing:
    """Points are relative to `_origin`, under its middle, on the world's axes."""

    scene: Scene
    name: str
    floor: float

    def why_fixed(self) -> str | None:
        if self._size.max() < _SMALLEST or np.median(self._size) < _NARROWEST:
            return "it is too small or too thin to take hold of"
        if not self._is_on_the_ground:
            if self.support is None:
                return "nothing under it bears it, so it hangs, or is fixed or built in"
            if not self._is_on_a_surface or self._spans(self.support):
                return f"it is fixed to {self.support.name}, or is a part of it"
        if (other := self._joined) is not None:
            return f"{other.name} rests on it, or is joined to it"
        if not self.is_raised:
            wall = self._wall_behind
            return f"it stands flush against {wall.name}, as if it were built in" if wall else None
        if self._size[1] > _PANEL_FROM and self._size[2] < _THICKEST_PANEL:
            return "it is a flat panel, such as a hob, and seems to be built in"
        return "it reaches over a basin, as a tap does" if self._overhangs_a_basin else None

    @cached_property
    def _points_world(self) -> Floats:
        return surface_points_world(self.scene, self.name)

    @cached_property
    def _origin(self) -> Floats:
        return np.r_[self._points_world[:, :2].mean(axis=0), self._points_world[:, 2].min()]

    @cached_property
    def _points(self) -> Floats:
        return self._points_world - self._origin

    @cached_property
    def _size(self) -> Floats:
        return size_of(self._points)

    @cached_property
    def _sides(self) -> Floats:
        """Level directions (4, 3) at right angles, on its own axes."""
        return front_at(rectangle_of(self._points[:, :2])[0] + SIDE_TURNS)

    @cached_property
    def _others(self) -> Obstacles:
        frame_to_world = np.eye(4)
        frame_to_world[:3, 3] = self._origin
        return Surroundings(self.scene).without(self.name).near(frame_to_world, self._points_world, _NEIGHBOURHOOD)

    @cached_property
    def _is_on_the_ground(self) -> bool:
        """Where no floor is modelled."""
        height = float(self._origin[2])
        return height - self.scene.lowest < _HOVERS_AT_MOST and is_open_ground(self.scene, height)

    @cached_property
    def _bearing(self) -> Hits:
        """Where surfaces lie under its base, or a little way up inside it, as under a cushion that has sunk in."""
        base_height = _BASE_SHARE * self._size[2]
        base = _thinned(self._points[self._points[:, 2] <= base_height])
        lift = min(base_height, _SUNK_AT_MOST) + _COPLANAR
        hits = self._others.cast(base + lift * UP_WORLD, -UP_WORLD, lift + _HOVERS_AT_MOST)
        bears = (hits.obstacles >= 0) & (hits.points[:, 2] <= base_height + _COPLANAR)
        return Hits(*(values[bears] for values in hits))

    @cached_property
    def support(self) -> SceneObject | None:
        bearers = self._bearing.obstacles
        return self._others.objects[np.bincount(bearers).argmax()] if len(bearers) else None

    @property
    def is_raised(self) -> bool:
        return bool(self._origin[2] - self.floor >= _HOVERS_AT_MOST)

    @property
    def _is_on_a_surface(self) -> bool:
        """Rather than on legs, a stem or a skirting board."""
        steps = np.linspace(-_SURFACE_SIDE / 2, _SURFACE_SIDE / 2, 9)
        middle = np.median(self._bearing.points, axis=0) * UP_WORLD + _SURFACE_UNEVENNESS * UP_WORLD
        square = middle + steps[:, None, None] * self._sides[0] + steps[:, None] * self._sides[2]
        hits = self._others.cast(square, -UP_WORLD, 2 * _SURFACE_UNEVENNESS)
        return bool((hits.obstacles >= 0).mean() >= _SURFACE_SHARE)

    def _spans(self, support: SceneObject) -> bool:
        """As the back or the pad of a chair does."""
        is_board = self._size.max() > _BOARD_FROM and self._size.min() < _BOARD_THINNESS * self._size.max()
        support_length = np.ptp(footprint_of([support]).corners @ self._sides[2, :2]) if is_board else np.inf
        return bool(self._size[0] > _SPANNING_SHARE * support_length)

    @property
    def _joined(self) -> SceneObject | None:
        """Something that touches it and, unlike a book beside it, does not stand by itself on the same surface."""
        points = _thinned(self._points)
        own = self._box_of(self._points_world)
        for item in self._others.objects:
            box = self._box_of(item.corners_world)
            shared = np.minimum(own[1], box[1]) - np.maximum(own[0], box[0]) + _TOUCH
            if shared.min() < 0:
                continue
            extent = np.ptp(box, axis=0) + _TOUCH
            smaller, larger = sorted([extent.prod(), (np.ptp(own, axis=0) + _TOUCH).prod()])
            if (
                item is self.support and shared.prod() < _NESTED_SHARE * larger
            ):  # else they are two materials of one thing
                continue
            is_small = extent.max() < _LARGEST_PART
            is_higher = box[0, 2] > own[0, 2] + _TOUCH
            is_nested = shared.prod() > _NESTED_SHARE * smaller
            if is_higher or (is_small and is_nested):
                # It may lean on something large, but not bear it.
                touching = points if is_small else points[points[:, 2] > self._size[2] - _TOP_BAND]
                if len(touching) and self._touches(item, touching, _TOUCH):
                    return item
        return None

    @property
    def _wall_behind(self) -> SceneObject | None:
        """Only for a thing as large as a toilet or a cabinet."""
        if self._size[0] < _PLUMBED_FROM[0] or self._size[2] < _PLUMBED_FROM[1]:
            return None
        points = _thinned(self._points[self._points[:, 2] > _BASE_SHARE * self._size[2]])
        walls = (item for item in self._others.objects if item.bounds_world[1, 2] - self.floor > _WALL_FROM)
        return next((wall for wall in walls if self._touches(wall, points, _FLUSH_WITHIN)), None)

    @property
    def _overhangs_a_basin(self) -> bool:
        """A hollow below what it stands on, with sides all round."""
        if self._size[0] > _LONGEST_TAP or self._size[2] < _LOWEST_TAP:
            return False
        top = _thinned(self._points[self._points[:, 2] > _BASE_SHARE * self._size[2]])
        over_the_surface = top * (1, 1, 0) + _TOUCH * UP_WORLD
        shallowest, deepest = _BASIN_DEPTHS
        down = self._others.cast(over_the_surface, -UP_WORLD, deepest)
        in_hollows = over_the_surface[(down.obstacles >= 0) & (down.distances > shallowest)] - shallowest * UP_WORLD
        if not len(in_hollows):
            return False
        around = self._others.cast(in_hollows[:, None], self._sides, _BASIN_REACH)
        return bool((around.obstacles >= 0).all(axis=1).any())

    def _box_of(self, points_world: Floats) -> Floats:
        """The lowest and highest corner (2, 3) on its own axes, so that turning a room changes nothing."""
        along = points_world @ np.array([self._sides[0], self._sides[2], UP_WORLD]).T
        return np.array([along.min(axis=0), along.max(axis=0)])

    def _touches(self, item: SceneObject, points: Floats, within: float) -> bool:
        return bool(
            (obstacles_of_parts([item], self._others.frame_to_world).nearest(points, within).obstacles >= 0).any()
        )


def _thinned(points: Floats) -> Floats:
    return points[:: len(points) // _MOST_POINTS + 1]
