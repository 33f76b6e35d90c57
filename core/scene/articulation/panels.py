"""A panel is a slab that might be a door or a drawer's front: one shell, or stiles and rails around an infill."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Bools, Floats, area_vectors
from ...base.coordinates import inverted, transform_points
from ...base.stepwise import Stepwise
from ..links import linked_groups, touched_boxes
from ..model import Scene, SceneObject
from .shells import LOOKING, Shell, bounds_in, shells_stepwise, shells_within

ACROSS, UP, OUT = np.eye(3)
THICKEST_BOARD = 0.12
SHORTEST_ROOM_DOOR = 1.55

_SMALLEST = (0.14, 0.05)
_LARGEST = (1.9, 3.3)
_THICKEST_DOOR = 0.35  # as a cartoon's fridge has
_THICKEST_WITH_HANDLES = 0.6
_THICKEST_SHARE = 0.55  # of its shorter side
_DEEPEST_DRAWER = 0.9
_TALLEST_DRAWER = 0.5
_THICKEST_STILE = 0.07
_THINNEST_JOINERY = 0.011  # thinner bars are a grille
_STILE_WIDTHS = (0.02, 0.22)
_SHORTEST_STILE = 0.09
_FEWEST_BARS = 3
_GLUED_WITHIN = 0.0008
_FLUSH_WITHIN = 0.003
_SHORTEST_SEAM = 0.01
_THICKEST_RING = 0.06
_NARROWEST_RAIL = 0.012
_WIDEST_RAIL = 0.25
_FLAT_WITHIN = np.cos(np.radians(1.5))
_LEAST_FLAT = 0.25
_FULL_SHEET = 0.9
_LEAST_RECESS = 0.002
_HALF_TURN = np.diag([-1.0, 1.0, -1.0, 1.0])
_QUARTER_TURN = np.array([[0.0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Panel:
    """Its frame has the origin in the middle of its face, X across it, Y up it and Z out of it."""

    to_world: Floats
    width: float
    height: float
    thickness: float
    shells: tuple[Shell, ...] = ()

    @classmethod
    def around(cls, frame_to_world: Floats, shells: Iterable[Shell]) -> "Panel":
        """The one that just holds some shells, with a frame's axes."""
        own = tuple(shells)
        bounds = bounds_in(inverted(frame_to_world), list(own))
        low = bounds[:, 0].min(axis=0)
        high = bounds[:, 1].max(axis=0)
        to_world = frame_to_world.copy()
        to_world[:3, 3] = transform_points(frame_to_world, np.r_[(low + high)[:2] / 2, high[2]])
        width, height, thickness = (high - low).tolist()
        return cls(to_world=to_world, width=width, height=height, thickness=thickness, shells=own)

    @cached_property
    def from_world(self) -> Floats:
        return inverted(self.to_world)

    @cached_property
    def half(self) -> Floats:
        """Half its width and height."""
        return np.array([self.width, self.height]) / 2

    @cached_property
    def bounds(self) -> Floats:
        return np.array([(*-self.half, -self.thickness), (*self.half, 0.0)])

    @property
    def centre_world(self) -> Floats:
        return self.point_world(-self.thickness / 2 * OUT)

    @property
    def is_upright(self) -> bool:
        return bool(self.to_world[2, 1] > 1 - 1e-6)

    @property
    def is_tall(self) -> bool:
        return self.height >= SHORTEST_ROOM_DOOR

    @property
    def is_slab(self) -> bool:
        limit = min(_THICKEST_SHARE * min(self.width, self.height), _THICKEST_DOOR)
        return self.thickness <= max(limit, THICKEST_BOARD / 2)

    @property
    def has_a_front_size(self) -> bool:
        size = (self.width, self.height)
        return all(least <= side <= most for least, side, most in zip(_SMALLEST, size, _LARGEST, strict=True))

    def point_world(self, points: ArrayLike) -> Floats:
        return transform_points(self.to_world, points)

    def direction_world(self, direction: Floats) -> Floats:
        return self.to_world[:3, :3] @ direction

    def edge_at(self, side: Floats) -> Floats:
        """The middle of the face's edge that lies in a direction, such as `-ACROSS`."""
        return side * self.bounds[1]

    def bounds_world(self, low: ArrayLike = 0.0, high: ArrayLike = 0.0) -> Floats:
        """A box on the world's axes around it, after it has grown by some margins on its own."""
        first = self.bounds[0] - low
        last = self.bounds[1] + high
        middle = self.point_world((first + last) / 2)
        half = np.abs(self.to_world[:3, :3]) @ np.abs(last - first) / 2
        return np.array([middle - half, middle + half])

    def triangles_of(self, shells: Iterable[Shell]) -> Floats:
        corners = np.concatenate([shell.triangles_world for shell in shells]).reshape(-1, 3)
        return transform_points(self.from_world, corners).reshape(-1, 3, 3)

    def from_behind(self) -> "Panel":
        to_world = self.to_world @ _HALF_TURN
        to_world[:3, 3] = self.point_world(-self.thickness * OUT)
        return replace(self, to_world=to_world)

    def with_face_at(self, depth: float) -> "Panel":
        """For a shell that has its handle welded on, and so is thinner than its box."""
        to_world = self.to_world.copy()
        to_world[:3, 3] = self.point_world(depth * OUT)
        return replace(self, to_world=to_world, thickness=self.thickness + depth)

    def moved(self, move_world: Floats) -> "Panel":
        """Its shells stay where they were."""
        return replace(self, to_world=move_world @ self.to_world)


class Nearby:
    """The other shells around a panel, and their boxes in its frame."""

    def __init__(self, scene: Scene, panel: Panel, low: ArrayLike, high: ArrayLike) -> None:
        """`low` and `high` are margins along the panel's axes."""
        self.panel = panel
        self.shells = [one for one in shells_within(scene, *panel.bounds_world(low, high)) if one not in panel.shells]
        self._bounds = bounds_in(panel.from_world, self.shells)
        self.low = self._bounds[:, 0]
        self.high = self._bounds[:, 1]
        self.size = self.high - self.low
        self.centre = (self.low + self.high) / 2

    def chosen(self, is_wanted: Bools) -> list[Shell]:
        return [self.shells[index] for index in np.flatnonzero(is_wanted)]

    def among(self, shells: Iterable[Shell]) -> Bools:
        wanted = set(shells)
        return np.array([shell in wanted for shell in self.shells], bool)

    @cached_property
    def margins(self) -> Floats:
        """How far (N, 2) each keeps within the panel's outline, across and up. It is negative if it sticks out."""
        return self.panel.half - np.maximum(self.high, -self.low)[:, :2]

    def touching(self, is_source: Bools, within: float) -> Bools:
        """Those whose boxes come near any of some others'."""
        return touched_boxes(self._bounds, is_source, np.ones(len(self.shells), bool), within, is_passed_on=False)

    def spread(self, is_source: Bools, may_join: Bools, within: float) -> Bools:
        """Some shells, and all that may join them and are linked to them by touching."""
        return touched_boxes(self._bounds, is_source, may_join, within, is_passed_on=True)


def panels_in(scene: Scene, items: Iterable[SceneObject], least_height: float = 0.0) -> Stepwise[list[Panel]]:
    """All that some objects' shells might be, slabs first and the largest first. Each stands for both of its faces."""
    panels: list[Panel] = []
    built: set[Shell] = set()
    for item in items:
        yield LOOKING
        shells = yield from shells_stepwise(item)
        heights = shells.sizes[:, 1]
        could_serve = (heights >= max(least_height, _SMALLEST[1])) & (shells.sizes.max(axis=1) <= _LARGEST[1])
        for shell in shells.chosen(np.flatnonzero(could_serve & (shells.sizes.max(axis=1) >= _SHORTEST_STILE))):
            yield LOOKING
            panels += [_with_infill(scene, panel) for panel in _whole_panels(shell)]
            if shell not in built and _is_stile(shell) and (framed := _built_from(scene, shell)):
                built.update(framed.shells)
                panels.append(framed)
    tall_enough = (panel for panel in panels if panel.height >= least_height)
    return sorted(
        tall_enough, key=lambda one: (not one.is_slab, -round(one.width * one.height, 4), -round(one.thickness, 4))
    )


def _whole_panels(shell: Shell) -> Iterator[Panel]:
    """A drawer that is one shell with its box might face along either level axis."""
    is_tilted = bool(shell.box_to_world[2, 1] < 1 - 1e-6)
    for turn in (np.eye(4), _QUARTER_TURN)[: 2 - is_tilted]:
        to_world = shell.box_to_world @ turn
        width, height, thickness = np.abs(shell.size @ turn[:3, :3]).tolist()
        to_world[:3, 3] += thickness / 2 * to_world[:3, 2]
        panel = Panel(to_world=to_world, width=width, height=height, thickness=thickness, shells=(shell,))
        is_drawer_sized = not is_tilted and height <= _TALLEST_DRAWER and thickness <= _DEEPEST_DRAWER
        is_door_sized = panel.is_tall and thickness <= min(_THICKEST_WITH_HANDLES, width * 2 / 3)
        if panel.has_a_front_size and (panel.is_slab or is_drawer_sized or is_door_sized) and _has_a_flat_face(panel):
            yield panel


def _has_a_flat_face(panel: Panel) -> bool:
    """A cushion, a pot or a lampshade has none. A bowed door has its back, and a ring is flat wherever it has area."""
    normals = area_vectors(panel.triangles_of(panel.shells))
    facing = np.abs(normals[:, 2])
    is_flat = facing >= _FLAT_WITHIN * np.linalg.norm(normals, axis=1)
    return bool(facing[is_flat].sum() >= _LEAST_FLAT * facing.sum() > 0)


def _with_infill(scene: Scene, panel: Panel) -> Panel:
    """A ring of one piece with the pane or the sunk board that it holds. A door in its frame is not sunk so."""
    if panel.thickness > _THICKEST_RING or not _is_ring(panel):
        return panel
    near = Nearby(scene, panel, 0.0, 0.0)
    is_held = (near.margins >= _NARROWEST_RAIL).all(axis=1)
    is_sunk = (near.high[:, 2] <= _GLUED_WITHIN) & (near.low[:, 2] >= -panel.thickness - _GLUED_WITHIN)
    is_thinner = near.size[:, 2] <= min(panel.thickness - _LEAST_RECESS, 3 * panel.thickness / 4)
    return replace(panel, shells=(*panel.shells, *near.chosen(is_held & is_sunk & is_thinner)))


def _is_ring(panel: Panel) -> bool:
    """It has less face than a sheet of its size, or none over its middle."""
    triangles = panel.triangles_of(panel.shells)
    is_over_middle = ((triangles.min(axis=1) < 0) & (triangles.max(axis=1) > 0))[:, :2].all(axis=1)
    is_sparse = np.abs(area_vectors(triangles)[:, 2]).sum() < _FULL_SHEET * panel.width * panel.height
    return bool(is_sparse or not is_over_middle.any())


def _is_stile(shell: Shell) -> bool:
    width, height, thickness = shell.size
    is_narrow = _STILE_WIDTHS[0] <= width <= _STILE_WIDTHS[1] and thickness <= _THICKEST_STILE
    return bool(is_narrow and height >= max(width, _SHORTEST_STILE))


def _built_from(scene: Scene, stile: Shell) -> Panel | None:
    """The leaf that a stile or a plank is glued into."""
    first = Panel.around(stile.box_to_world, [stile])
    if not _in_its_plane(Nearby(scene, first, _GLUED_WITHIN, _GLUED_WITHIN)).any():
        return None
    reach = (_LARGEST[0], _WIDEST_RAIL, 0.0)
    near = Nearby(scene, first, reach, reach)
    in_plane = _in_its_plane(near) & (near.margins[:, 1] >= -_WIDEST_RAIL)
    shells = [stile, *near.chosen(in_plane)]
    low = np.r_[first.bounds[:1], near.low[in_plane]][:, :2]
    high = np.r_[first.bounds[1:], near.high[in_plane]][:, :2]
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    is_glued = (shared.min(axis=2) >= -_GLUED_WITHIN) & (shared.max(axis=2) >= _SHORTEST_SEAM)
    # Two stiles side by side belong to two doors, and so do two rails, unless the leaf is all planks.
    is_alike = (np.abs(high[:, None] - high) + np.abs(low[:, None] - low) < _FLUSH_WITHIN).any(axis=2)
    is_same_size = (np.abs((high - low)[:, None] - (high - low)) < _FLUSH_WITHIN).all(axis=2)
    for links in (is_glued & ~(is_alike & is_same_size), is_glued):
        reached = linked_groups(len(shells), np.argwhere(links)) == 0
        if reached.sum() >= _FEWEST_BARS:
            panel = Panel.around(stile.box_to_world, [shells[index] for index in np.flatnonzero(reached)])
            return panel if panel.has_a_front_size and panel.thickness >= _THINNEST_JOINERY else None
    return None


def _in_its_plane(near: Nearby) -> Bools:
    is_within = (near.high[:, 2] <= _FLUSH_WITHIN) & (near.low[:, 2] >= -near.panel.thickness - _FLUSH_WITHIN)
    return is_within & (near.size[:, 0] <= _LARGEST[0])
