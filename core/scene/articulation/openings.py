"""What lies around a shut panel, by rays: whether it closes a cupboard, a way through a wall, or nothing."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.coordinates import transform_points
from ..floors import floor_height
from ..model import Mesh, Scene, SceneObject
from ..obstacles import Obstacles
from ..surroundings import obstacles_of_parts
from .fittings import SIDES
from .panels import ACROSS, OUT, UP, Nearby, Panel
from .shells import Shell

SEATED_WITHIN = 0.045
DEEPEST_CUPBOARD = 1.0

_REACH = 1.3
_LOW_SHARES = np.array([-0.7, -0.35, 0.0, 0.35, 0.7])
_FACE_SHARES = np.array([(x, y) for x in (-0.55, 0.05, 0.6) for y in (-0.45, 0.2, 0.7)])
_INSIDE = 0.002
_CLEAR_IN_FRONT = 0.12
_SOLID_WITHIN = 0.04
_DEEPEST_REVEAL = 0.45  # of a window
_HIGHEST_LID = 1.6  # over a front
_SHALLOWEST_CUPBOARD = 0.09
_SHALLOWEST_BLOCK = 0.22
_WALL_HEIGHT = 2.3
_THICKEST_WALL = 0.45
_HIGHEST_COUNTER = 1.25
_SHORTEST_PASSAGE = 0.8
_HIGHEST_SILL = 0.2
_NARROWEST_DOOR = 0.4
_FLANKED_WITHIN = 0.09
_RIM = 0.004
_BESIDE = 0.012
_REVEAL = 0.03
_INSIDE_THE_JAMB = 0.02
_STOP_WITHIN = 0.03


class Scenery:
    """All near a panel but the shells that move with it. It is asked in the frame of the panel at any pose."""

    def __init__(self, scene: Scene, panel: Panel, moving: Iterable[Shell]) -> None:
        self.scene = scene
        self.moving = set(moving)
        self._panel = panel
        self._from_world = panel.from_world

    @cached_property
    def obstacles(self) -> Obstacles:
        reach = max(_REACH, self._panel.width)
        low, high = self._panel.bounds_world(reach, reach)
        gone: dict[str, list[Shell]] = {}
        for shell in self.moving:
            gone.setdefault(shell.object, []).append(shell)
        solids = self.scene.solids_within(low, high)
        left = (_without(item, gone[item.name], low, high) if item.name in gone else item for item in solids)
        return obstacles_of_parts([item for item in left if item.mesh is not None], self._panel.to_world)

    def distances(self, panel: Panel, origins: Floats, directions: Floats, reach: float = _REACH) -> Floats:
        """Along rays. A miss is infinitely far."""
        to_frame = self._from_world @ panel.to_world
        hits = self.obstacles.cast(transform_points(to_frame, origins), directions @ to_frame[:3, :3].T, reach)
        return np.where(hits.obstacles >= 0, hits.distances, np.inf)

    def gaps(self, panel: Panel, points: Floats, reach: float) -> Floats:
        return self.obstacles.nearest(transform_points(self._from_world @ panel.to_world, points), reach).distances


def _without(item: SceneObject, shells: list[Shell], low_world: Floats, high_world: Floats) -> SceneObject:
    assert item.mesh is not None
    if sum(len(shell.faces) for shell in shells) == len(item.mesh.faces):
        return SceneObject(item.name)
    vertices = item.vertices_world()
    is_kept = (vertices <= high_world)[item.mesh.faces].any(axis=1).all(axis=1)
    is_kept &= (vertices >= low_world)[item.mesh.faces].any(axis=1).all(axis=1)
    is_kept[np.concatenate([shell.faces for shell in shells])] = False
    return SceneObject(item.name, Mesh(item.mesh.vertices, item.mesh.faces[is_kept]), item.object_to_world)


def _over_the_floor(scene: Scene, panel: Panel) -> float:
    """The height of its lower edge."""
    bounds = panel.bounds_world()
    return float(bounds[0, 2] - floor_height(scene, bounds))


def has_a_door_size(scene: Scene, panel: Panel) -> bool:
    """Someone could step through the hole that it would leave."""
    return panel.is_tall and panel.width >= _NARROWEST_DOOR and _over_the_floor(scene, panel) <= _HIGHEST_SILL


class Opening:
    """The place that a panel shuts, with the panel in it."""

    def __init__(self, scenery: Scenery, panel: Panel) -> None:
        self.scenery = scenery
        self.panel = panel

    def rim(self, depth: float, inset: float = 0.0) -> Floats:
        """Points (4, N, 3) along each of `SIDES`, at a depth behind the face."""
        corner = self.panel.bounds[1]
        lines = [(corner - inset) * side + np.outer(_LOW_SHARES, corner * np.cross(side, OUT)) for side in SIDES]
        return np.array(lines) - depth * OUT

    @cached_property
    def rim_gaps(self) -> Floats:
        """From each of the back's four edges to what is nearest."""
        return np.median(self.scenery.gaps(self.panel, self.rim(self.panel.thickness), 2 * SEATED_WITHIN), axis=1)

    @property
    def is_seated(self) -> Bools:
        return self.rim_gaps <= SEATED_WITHIN

    def _over_the_face(self, depth: float) -> Floats:
        return np.c_[_FACE_SHARES * self.panel.half, np.full(len(_FACE_SHARES), -depth)]

    @cached_property
    def _behind(self) -> Floats:
        """The rays start in the panel, since its back may be sunk in a solid carcass."""
        start = self.panel.thickness / 2 - _INSIDE
        return self.scenery.distances(self.panel, self._over_the_face(start), -OUT) - self.panel.thickness + start

    @property
    def depth(self) -> float:
        """Of the space behind it. It is infinite if that is a room."""
        return float(np.median(self._behind))

    @cached_property
    def room_in_front(self) -> float:
        return float(np.median(self.scenery.distances(self.panel, self._over_the_face(-_INSIDE), OUT)))

    @property
    def is_exposed(self) -> bool:
        return self.room_in_front > _CLEAR_IN_FRONT

    @cached_property
    def over_the_floor(self) -> float:
        return _over_the_floor(self.scenery.scene, self.panel)

    @cached_property
    def has_a_door_size(self) -> bool:
        return has_a_door_size(self.scenery.scene, self.panel)

    @property
    def is_passage(self) -> bool:
        """Someone could walk through, if it were open."""
        return self.has_a_door_size and min(self.depth, self.room_in_front) > _SHORTEST_PASSAGE

    @cached_property
    def is_in_a_wall(self) -> bool:
        """A jamb, a wall or another leaf is at both its sides."""
        gaps = self.scenery.gaps(self.panel, self.rim(self.panel.thickness / 2)[:2], 2 * _FLANKED_WITHIN)
        return bool((np.median(gaps, axis=1) <= _FLANKED_WITHIN).all())

    @cached_property
    def is_cupboard(self) -> bool:
        """Behind it is a closed hollow, or a block that stands for one."""
        if self.depth <= _SOLID_WITHIN:
            return self._has_a_block_behind()
        if self.depth > DEEPEST_CUPBOARD:
            return not self.has_a_door_size and self.is_a_sleeve(_DEEPEST_REVEAL)
        if np.quantile(self._behind, 3 / 4, method="lower") < _SHALLOWEST_CUPBOARD:
            return False
        inside = self._over_the_face(self.panel.thickness + self.depth / 2)
        walls = self.scenery.distances(self.panel, inside[:, None], np.array([-ACROSS, ACROSS, UP]), 2 * _REACH)
        left, right, top = np.median(walls, axis=0)
        has_a_top = top <= self.panel.height + _HIGHEST_LID
        return bool(np.isfinite([left, right]).sum() + has_a_top >= 2 or (has_a_top and self.is_seated.all()))

    def is_a_sleeve(self, depth: float) -> bool:
        """Boards run back from three of its edges or all four, as in a carcass that has no back."""
        gaps = self.scenery.gaps(self.panel, self.rim(self.panel.thickness + depth), 2 * SEATED_WITHIN)
        is_hollow = self.depth > depth
        return bool(
            is_hollow and self.is_seated.all() and (np.median(gaps, axis=1) <= SEATED_WITHIN).sum() >= len(SIDES) - 1
        )

    def _has_a_block_behind(self) -> bool:
        panel = self.panel
        near = Nearby(self.scenery.scene, panel, (0.0, 0.0, _SOLID_WITHIN), 0.0)
        depths = -panel.thickness - near.low[:, 2]
        covers = (near.low[:, :2] <= -panel.half / 2).all(axis=1) & (near.high[:, :2] >= panel.half / 2).all(axis=1)
        is_behind = (near.high[:, 2] <= _SOLID_WITHIN) | (near.size[:, 1] <= _HIGHEST_COUNTER)
        is_wall = (near.size[:, 1] > _WALL_HEIGHT) & ((depths < _THICKEST_WALL) | (not panel.is_tall))
        is_its_size = (near.margins[:, 1] > -_SOLID_WITHIN) & (near.size[:, 0] < 3 * panel.width)
        is_deep = depths >= np.maximum(np.where(is_its_size, _SHALLOWEST_CUPBOARD, _SHALLOWEST_BLOCK), panel.thickness)
        return bool((covers & is_behind & is_deep & ~is_wall & ~near.among(self.scenery.moving)).any())

    def stops(self) -> tuple[bool, bool]:
        """Whether a frame overlaps a room door's sides in front, and behind."""
        middle = self.rim(self.panel.thickness / 2, _RIM)[(0, 1, 3), :]
        reach = self.panel.thickness / 2 + _STOP_WITHIN
        in_front, behind = (
            bool((np.isfinite(self.scenery.distances(self.panel, middle, way, reach)).mean(axis=1) > 0.5).sum() >= 2)
            for way in (OUT, -OUT)
        )
        return in_front, behind

    def reveals(self) -> tuple[bool, bool]:
        """Whether the jambs go on in front of a room door, and behind it."""
        inside = (self.rim(depth, _INSIDE_THE_JAMB)[:2] for depth in (-_REVEAL, self.panel.thickness + _REVEAL))
        ways = np.array(SIDES[:2])[:, None]
        reach = _INSIDE_THE_JAMB + _BESIDE * 2
        in_front, behind = (
            np.isfinite(self.scenery.distances(self.panel, one, ways, reach)).mean() > 1 / 4 for one in inside
        )
        return bool(in_front), bool(behind)

    def pulled_out(self, box_depth: float) -> float:
        """How far a drawer stands out: until its front lies on the carcass or, if it fits within, is flush with it."""
        thickness = self.panel.thickness
        over = np.median(self.scenery.distances(self.panel, self.rim(0.0, _RIM / 2), -OUT), axis=1) - thickness
        if (over < box_depth - _SOLID_WITHIN).sum() >= 2:
            return float(np.sort(over)[1])
        beside = np.median(self.scenery.distances(self.panel, self.rim(-_BESIDE, -_BESIDE), -OUT), axis=1) - _BESIDE
        return float(np.sort(beside)[1]) if np.sort(beside)[1] < box_depth + thickness else 0.0
