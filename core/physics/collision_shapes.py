"""The shapes that stand in for a mesh in contacts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Arrays, Bools, Floats, Ints
from ..base.asset_cache import cached
from ..base.host_launch import launch_on_host
from ..scene.links import part_labels
from ..scene.model import BOX_CORNERS
from .convex_pieces import Convex, convex_pieces, welded
from .decomposition import convex_parts
from .hull import hull_corners, hull_planes
from .skin_kernels import bring_nearer
from .wrap import Skin, wrap

_TINY = 0.03  # metres across, below which a box will do
_LEAST_BOX_SIDE = 0.001
_BUILDING_SIZE = 3.0  # metres across, above which a skin turns coarse and slow
_MOST_FURNITURE_PIECES = 48
_MOST_BUILDING_PIECES = 600


@dataclass(frozen=True, eq=False)
class CollisionShapes:
    """Convex pieces, and closed skins for signed distance fields."""

    convex: list[Convex]
    skins: list[Skin]

    def distances(self, points: Floats, at_most: Floats) -> Floats:
        """From points (N, 3), each capped by `at_most` (N,). Only a convex piece has an inside."""
        nearest = np.array(at_most, float)
        spots = np.ascontiguousarray(points, np.float32)
        ends = spots[:, :1] + (nearest[:, None] * (-1, 1)).astype(np.float32)
        for skin, along in zip(self.skins, self._points_along_x, strict=True):
            spans = along.searchsorted(ends).astype(np.int32)
            launch_on_host(bring_nearer, len(spots), spots, spans, skin.points, nearest)
        low, high = self._boxes
        beyond = np.linalg.norm(points - np.clip(points, low[:, None], high[:, None]), axis=2)
        for number in np.flatnonzero((beyond <= at_most).any(axis=1)):
            planes = self.convex[number].planes
            heights = (points @ planes[:, :3].T + planes[:, 3]).max(axis=1)
            nearest = np.minimum(nearest, np.where(beyond[number], np.maximum(heights, beyond[number]), heights))
        return nearest

    @cached_property
    def _points_along_x(self) -> list[Floats]:
        return [np.ascontiguousarray(skin.points[:, 0]) for skin in self.skins]

    @cached_property
    def _boxes(self) -> Floats:
        """The lowest and the highest corners (2, C, 3) of the convex pieces."""
        boxes = [(piece.corners.min(axis=0), piece.corners.max(axis=0)) for piece in self.convex]
        return np.reshape(boxes, (-1, 2, 3)).swapaxes(0, 1)


def collision_shapes(vertices: Floats, faces: Ints, only_convex: bool = False, moves: bool = False) -> CollisionShapes:
    """For a triangle soup in metres, with Z up. What moves gets a hull, since a field rests badly on a field."""
    takes_a_hull = moves and not only_convex

    def work() -> Arrays:
        convex, rest = _split(vertices, faces)
        if rest and takes_a_hull:
            return _arrays_of([_convex_of(hull_corners(vertices))], [])
        return _arrays_of(convex, [skin for some in rest for skin in wrap(vertices, some)])

    found = cached("shapes", (vertices, faces, str(takes_a_hull)), work)
    convex = [Convex(*arrays) for arrays in _columns(found, Convex._fields)]
    skins = [Skin(*arrays) for arrays in _columns(found, Skin._fields)]
    if only_convex:
        parts = (part for skin in skins for part in convex_parts(skin.vertices, skin.faces))
        return CollisionShapes([*convex, *map(_convex_of, parts)], [])
    return CollisionShapes(convex, skins)


def _convex_of(corners: Floats) -> Convex:
    return Convex(corners, hull_planes(corners))


def _arrays_of(convex: list[Convex], skins: list[Skin]) -> Arrays:
    shapes = [*(piece._asdict() for piece in convex), *(skin._asdict() for skin in skins)]
    return {f"{field} {at}": array for at, shape in enumerate(shapes) for field, array in shape.items()}


def _columns(arrays: Arrays, fields: tuple[str, ...]) -> list[tuple[np.ndarray, ...]]:
    """The reverse of `_arrays_of`, for the shapes that have these fields."""
    return list(zip(*([arrays[name] for name in arrays if name.startswith(field)] for field in fields), strict=True))


def _split(vertices: Floats, faces: Ints) -> tuple[list[Convex], list[Ints]]:
    """Convex pieces, and each group of the faces that need a skin."""
    coordinates = np.ascontiguousarray(vertices.T)
    size = np.ptp(coordinates, axis=1)
    if size.max() < _TINY:
        corners = coordinates.max(axis=1) - np.maximum(size, _LEAST_BOX_SIDE) * BOX_CORNERS
        return [Convex.around(corners, np.r_[np.eye(3), -np.eye(3)])], []
    is_large = size.max() > _BUILDING_SIZE
    pieces = convex_pieces(vertices, faces, _MOST_BUILDING_PIECES if is_large else _MOST_FURNITURE_PIECES)
    if pieces is not None:
        return pieces, []
    if is_large:
        # Walls that were joined to the furniture would coarsen its skin.
        building = _in_large_parts(vertices, faces)
        if building.any() and not building.all():
            pieces = convex_pieces(vertices, faces[building], _MOST_BUILDING_PIECES)
            return pieces or [], [*([faces[building]] if pieces is None else []), faces[~building]]
    return [], [faces]


def _in_large_parts(vertices: Floats, faces: Ints) -> Bools:
    vertices, faces = welded(vertices, faces)
    labels = part_labels(faces)
    of_vertices = np.full(len(vertices), len(vertices))  # one more part, for those that no face uses
    of_vertices[faces] = labels[:, None]
    is_large = np.zeros(len(vertices) + 1, bool)
    for coordinates in vertices.T:
        low = np.full(len(is_large), np.inf)
        high = np.full(len(is_large), -np.inf)
        np.minimum.at(low, of_vertices, coordinates)
        np.maximum.at(high, of_vertices, coordinates)
        is_large |= high - low > _BUILDING_SIZE
    return is_large[labels]
