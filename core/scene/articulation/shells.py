"""The closed or open surfaces that an object is made of, each with a box that turns with it.

Faces belong together across an edge that just two of them share. So a door stays apart from its carcass even where
their corners coincide, which welding by vertices would not allow.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import TINY, Bools, Floats, Ints, area_vectors, unit
from ...base.coordinates import UP_WORLD, front_at, rigid_matrices, transform_points
from ...base.stepwise import Stepwise, finish
from ..links import equal_rows, linked_groups
from ..model import Mesh, Scene, SceneObject

LOOKING = "Looking for doors and drawers"
_FACES_A_STEP = 40_000
_WELDED_WITHIN = 1e-5  # of the mesh's size
_MOST_FACES = 1_000_000
_SCRAP_FACES = 2
_MOST_SHELLS = 20_000
_SQUARE_WITHIN = np.radians(4)
_UPRIGHT_WITHIN = np.radians(2)
_FEW_CORNERS = 150
_CORNERS_A_BATCH = 2000
_DIRECTIONS = unit([step for step in product((-2, -1, 0, 1, 2), repeat=3) if np.gcd.reduce(step) == 1])


@dataclass(frozen=True, eq=False)
class Shell:
    """Its box has X level, and Y up unless it is tilted about X. The origin is the box's centre."""

    object: str
    faces: Ints
    triangles_world: Floats
    box_to_world: Floats
    size: Floats

    @property
    def key(self) -> tuple[str, int]:
        return self.object, int(self.faces[0])

    @cached_property
    def hull_world(self) -> Floats:
        """A few of its corners (N, 3), which bound it as all would: exactly along its box, and nearly in any frame."""
        corners = self.triangles_world.reshape(-1, 3)
        if len(corners) <= _FEW_CORNERS:
            return corners
        directions = _DIRECTIONS @ self.box_to_world[:3, :3].T
        batches = np.array_split(directions, min(len(corners) // _CORNERS_A_BATCH + 1, len(directions)))
        return corners[np.unique(np.concatenate([(batch @ corners.T).argmax(axis=1) for batch in batches]))]


class _Boxes(NamedTuple):
    """Of some shells: on the world's axes (S, 2, 3), and the sizes (S, 3) and frames (S, 4, 4) of their own."""

    bounds_world: Floats
    sizes: Floats
    boxes_to_world: Floats


class Shells:
    """All of one object's, in the order of their first faces."""

    def __init__(self, name: str, faces: Ints, starts: Ints, triangles_world: Floats, boxes: _Boxes) -> None:
        self._name = name
        self._faces = faces
        self._starts = starts
        self._triangles = triangles_world
        self._made: dict[int, Shell] = {}
        self.bounds_world, self.sizes, self.boxes_to_world = boxes

    def __len__(self) -> int:
        return len(self._starts) - 1

    def chosen(self, numbers: Iterable[int]) -> list[Shell]:
        return [self._shell(int(number)) for number in numbers]

    def all(self) -> list[Shell]:
        return self.chosen(range(len(self)))

    def _shell(self, number: int) -> Shell:
        if number not in self._made:
            own = slice(*self._starts[number : number + 2])
            self._made[number] = Shell(
                object=self._name,
                faces=self._faces[own],
                triangles_world=self._triangles[own],
                box_to_world=self.boxes_to_world[number],
                size=self.sizes[number],
            )
        return self._made[number]


_of_meshes: WeakKeyDictionary[Mesh, tuple[Ints, Ints]] = WeakKeyDictionary()
_of_objects: WeakKeyDictionary[SceneObject, Shells] = WeakKeyDictionary()


def shells_of(item: SceneObject) -> Shells:
    return _of_objects[item] if item in _of_objects else finish(shells_stepwise(item))


def shells_stepwise(item: SceneObject) -> Stepwise[Shells]:
    if item not in _of_objects:
        assert item.mesh is not None
        faces, starts = yield from _sorted_faces(item.mesh)
        triangles = np.ascontiguousarray(item.vertices_world()).take(item.mesh.faces[faces], axis=0)
        firsts = np.unique(starts[:-1] // _FACES_A_STEP, return_index=True)[1].tolist()
        batches = []
        for first, last in pairwise([*firsts, len(starts) - 1]):
            yield LOOKING
            batches.append(_boxes_of(triangles[starts[first] : starts[last]], starts[first : last + 1] - starts[first]))
        boxes = _Boxes(*map(np.concatenate, zip(*batches, strict=True)))
        _of_objects.setdefault(item, Shells(item.name, faces, starts, triangles, boxes))
    return _of_objects[item]


def _boxes_of(triangles_world: Floats, starts: Ints) -> _Boxes:
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    axes = _box_axes(triangles_world, owners)
    own = bounds_of_runs((triangles_world @ axes[owners]).reshape(-1, 3), 3 * starts[:-1])
    return _Boxes(
        bounds_world=bounds_of_runs(triangles_world.reshape(-1, 3), 3 * starts[:-1]),
        sizes=own[:, 1] - own[:, 0],
        boxes_to_world=rigid_matrices(axes, np.einsum("nij,nj->ni", axes, own.mean(axis=1))),
    )


def can_come_apart(item: SceneObject) -> bool:
    """A scan is too large to be worth the look."""
    return item.mesh is not None and len(item.mesh.faces) <= _MOST_FACES


def shells_within(scene: Scene, low_world: Floats, high_world: Floats) -> list[Shell]:
    """Those whose boxes on the world's axes meet a box."""
    found = []
    for item in filter(can_come_apart, scene.solids_within(low_world, high_world)):
        shells = shells_of(item)
        meets = (shells.bounds_world[:, 0] <= high_world) & (shells.bounds_world[:, 1] >= low_world)
        found += shells.chosen(np.flatnonzero(meets.all(axis=1)))
    return found


def bounds_in(world_to_frame: Floats, shells: list[Shell]) -> Floats:
    """Each shell's lowest and highest corner (N, 2, 3) in a frame."""
    if not shells:
        return np.zeros((0, 2, 3))
    counts = np.array([len(shell.hull_world) for shell in shells])
    points = transform_points(world_to_frame, np.concatenate([shell.hull_world for shell in shells]))
    return bounds_of_runs(points, np.cumsum(counts) - counts)


def bounds_of_runs(points: Floats, starts: Ints) -> Floats:
    return np.stack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)], axis=1)


def _sorted_faces(mesh: Mesh) -> Stepwise[tuple[Ints, Ints]]:
    """The faces shell by shell, and where each shell starts among them and the last one ends."""
    if mesh not in _of_meshes:
        labels = (yield from _labels(mesh)) if len(mesh.faces) <= _MOST_FACES else np.zeros(len(mesh.faces), int)
        if labels.max() >= _MOST_SHELLS:
            labels = np.zeros_like(labels)
        _of_meshes[mesh] = np.argsort(labels, kind="stable"), np.r_[0, np.cumsum(np.bincount(labels))]
    return _of_meshes[mesh]


def _labels(mesh: Mesh) -> Stepwise[Ints]:
    cell = _WELDED_WITHIN * min(np.ptp(mesh.bounds, axis=0).max(), _typical_size(mesh))
    welded = equal_rows(np.round((mesh.vertices - mesh.bounds[0]) / cell).astype(np.int64))
    yield LOOKING
    a, b, c = welded.take(mesh.faces.T).astype(np.int64)
    lowest = np.minimum(np.minimum(a, b), c)
    highest = np.maximum(np.maximum(a, b), c)
    corners = np.array([lowest, a + b + c - lowest - highest, highest])
    distinct = equal_rows(corners.T)  # a two-sided mesh has each face twice
    count = distinct.max() + 1
    faces = np.empty((3, count), np.int64)
    faces[:, distinct] = corners
    yield LOOKING
    edges = equal_rows(faces[[(0, 1, 0), (1, 2, 2)], :].reshape(2, -1).T)
    yield LOOKING
    owners = np.tile(np.arange(count), 3)
    # The faces at an edge that just two share add up to a known sum, so either gives the other.
    others = np.bincount(edges, owners).astype(int).take(edges) - owners
    others = np.where(np.bincount(edges).take(edges) == 2, others, owners)
    labels = linked_groups(count, np.array([owners, others]).T)
    is_scrap = np.bincount(labels).take(labels) <= _SCRAP_FACES
    labels = labels.take(distinct)
    yield LOOKING
    if is_scrap.any():
        labels = _with_scraps_returned(labels, is_scrap[distinct], edges.reshape(3, -1).take(distinct, axis=1))
    return equal_rows(labels[:, None])


def _with_scraps_returned(labels: Ints, is_scrap: Bools, edges: Ints) -> Ints:
    """Where two boxes share a side, that comes off both. Each copy goes back to the neighbour nearest in the file.

    `edges` (3, F) are the numbers of the faces' edges.
    """
    scraps = np.flatnonzero(is_scrap)
    is_by_a_scrap = np.zeros(edges.max() + 1, bool)
    is_by_a_scrap[edges[:, scraps]] = True
    sides, faces = (is_by_a_scrap.take(edges) & ~is_scrap).nonzero()
    if not len(faces):
        return labels
    # Along one line, edges lie so far apart that a neighbour on another edge is out of reach.
    apart = np.int64(2 * len(labels))
    spots = np.sort(edges[sides, faces].astype(np.int64) * apart + faces)
    wanted = edges[:, scraps].astype(np.int64) * apart + scraps
    after = np.searchsorted(spots, wanted)
    offsets = (spots.take(np.stack([after - 1, after], axis=1), mode="clip") - wanted[:, None]).reshape(6, -1)
    nearest = offsets[np.abs(offsets).argmin(axis=0), np.arange(len(scraps))]
    returned = labels.copy()
    returned[scraps] = labels[scraps + np.where(np.abs(nearest) < len(labels), nearest, 0)]
    return returned


def _typical_size(mesh: Mesh) -> float:
    """A few of its longer edges, so that a mesh of a whole house welds as finely as one of a cupboard."""
    first, second = mesh.vertices[mesh.faces[:, :2].T]
    return 2 * float(np.linalg.norm(first - second, axis=1).max())


def _box_axes(triangles: Floats, owners: Ints) -> Floats:
    """Columns (S, 3, 3) that most of each shell's area is square to. For a slab, Z is its normal."""
    normals = area_vectors(triangles)
    yaws = squared_angle(normals[:, 0], normals[:, 1], owners)
    ahead = front_at(yaws)
    aside = np.cross(UP_WORLD, ahead)
    levels = np.array([ahead, aside])
    facings = [_along(normals, level, owners) for level in levels]
    tilts = np.array([squared_angle(facing, normals[:, 2], owners) for facing in facings])
    tilts[np.abs(tilts) < _UPRIGHT_WITHIN] = 0.0
    faced = np.array([np.bincount(owners, np.abs(facing)) for facing in facings])
    chosen = np.where(tilts.any(axis=0), np.abs(tilts).argmax(axis=0), faced.argmax(axis=0)), np.arange(len(yaws))
    tilt = tilts[chosen][:, None]
    x_axes = np.cross(UP_WORLD, levels[chosen])
    z_axes = np.cos(tilt) * levels[chosen] + np.sin(tilt) * UP_WORLD
    y_axes = np.cross(z_axes, x_axes)
    # A tilted slab that is nearer to lying than to standing would have Y for its normal.
    faced_y, faced_z = (np.bincount(owners, np.abs(_along(normals, axis, owners))) for axis in (y_axes, z_axes))
    is_lying = (tilt != 0) & (faced_y > faced_z)[:, None]
    laid = np.stack([x_axes, z_axes * np.sign(tilt), -y_axes * np.sign(tilt)], axis=2)
    return np.where(is_lying[..., None], laid, np.stack([x_axes, y_axes, z_axes], axis=2))


def _along(vectors: Floats, directions: Floats, owners: Ints) -> Floats:
    """Each vector's (N, 3) part along its owner's direction."""
    return (vectors.T * directions.T.take(owners, axis=1)).sum(axis=0)


def squared_angle(x: Floats, y: Floats, owners: Ints) -> Floats:
    """The mean direction of each owner's vectors, up to quarter turns. The second pass leaves bevels out."""
    squares = x * x + y * y
    lengths = np.sqrt(squares)
    # Doubling each angle twice, by its cosine and sine, makes quarter turns alike.
    cosines, sines = np.array([x * x - y * y, 2 * x * y]) / np.maximum(squares, TINY)
    cosines, sines = cosines * cosines - sines * sines, 2 * cosines * sines

    def mean(weights: Floats) -> Floats:
        return np.arctan2(np.bincount(owners, weights * sines), np.bincount(owners, weights * cosines))

    rough = mean(lengths)
    is_square = cosines * np.cos(rough).take(owners) + sines * np.sin(rough).take(owners) > np.cos(4 * _SQUARE_WITHIN)
    return mean(lengths * (is_square + 1e-6)) / 4
