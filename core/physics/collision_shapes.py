"""The shapes that stand in for a mesh in contacts."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import ConvexHull

from ..base.arrays import Arrays, Bools, Floats, Ints
from ..base.asset_cache import cached
from .convex_pieces import convex_pieces, part_labels, welded
from .decomposition import convex_parts
from .hull import hull_corners
from .wrap import wrap

_TINY = 0.03  # metres across, below which a box will do
_NEAR = 0.15
_LEAST_BOX_SIDE = 0.001
_BUILDING_SIZE = 3.0  # metres across, above which a skin turns coarse and slow
_MOST_FURNITURE_PIECES = 48
_MOST_BUILDING_PIECES = 600


@dataclass(frozen=True, eq=False)
class CollisionShapes:
    """Convex pieces as their corners (N, 3), and closed skins as triangles (F, 3, 3) for signed distance fields."""

    convex: list[Floats]
    skins: list[Floats]

    def distances(self, points: Floats) -> Floats:
        """From points (N, 3), to within a millimetre or two. Only a convex piece has an inside."""
        nearest = np.full(len(points), np.inf)
        for skin in self.skins:
            corners = skin[::2, 0]  # two triangles share each first corner
            corners = corners[(np.abs(corners - points.mean(axis=0)) < np.ptp(points, axis=0) + _NEAR).all(axis=1)]
            squares = (corners**2).sum(axis=1) - 2 * points @ corners.T
            nearest = np.minimum(
                nearest, np.sqrt(np.maximum(squares.min(axis=1, initial=np.inf) + (points**2).sum(axis=1), 0))
            )
        for corners in self.convex:
            beyond = np.linalg.norm(points - np.clip(points, corners.min(axis=0), corners.max(axis=0)), axis=1)
            if (beyond < _NEAR).any():
                planes = ConvexHull(corners, qhull_options="QJ").equations
                nearest = np.minimum(
                    nearest,
                    np.maximum(
                        (points @ planes[:, :3].T + planes[:, 3]).max(axis=1), np.where(beyond, beyond, -np.inf)
                    ),
                )
        return nearest


def collision_shapes(vertices: Floats, faces: Ints, only_convex: bool = False, moves: bool = False) -> CollisionShapes:
    """For a triangle soup in metres, with Z up. What moves gets a hull, since a field rests badly on a field."""

    def work() -> Arrays:
        shapes = _shapes_of(vertices, faces)
        return {f"{kind} {at}": shape for kind, group in vars(shapes).items() for at, shape in enumerate(group)}

    found = cached("shapes", (vertices, faces), work)
    convex, skins = ([found[name] for name in found if name.startswith(kind)] for kind in ("convex", "skins"))
    if skins and only_convex:
        return CollisionShapes(convex + [part for skin in skins for part in parts_of_skin(skin)], [])
    return CollisionShapes([hull_corners(vertices)], []) if skins and moves else CollisionShapes(convex, skins)


def parts_of_skin(skin: Floats) -> list[Floats]:
    """A skin is closed, so CoACD need not thicken it first, and seats keep their height."""
    corners = np.asarray(skin, np.float32).reshape(-1, 3).astype(float)
    return convex_parts(corners, np.arange(len(corners)).reshape(-1, 3))


def _shapes_of(vertices: Floats, faces: Ints) -> CollisionShapes:
    size = np.ptp(vertices, axis=0)
    if size.max() < _TINY:
        corners = vertices.max(axis=0) - np.maximum(size, _LEAST_BOX_SIDE) * np.array(list(product((0, 1), repeat=3)))
        return CollisionShapes([corners], [])
    is_large = size.max() > _BUILDING_SIZE
    pieces = convex_pieces(vertices, faces, _MOST_BUILDING_PIECES if is_large else _MOST_FURNITURE_PIECES)
    if pieces is not None:
        return CollisionShapes(pieces, [])
    if is_large:
        # Walls that were joined to the furniture would coarsen its skin.
        building = _in_large_parts(vertices, faces)
        if building.any() and not building.all():
            pieces = convex_pieces(vertices, faces[building], _MOST_BUILDING_PIECES)
            skins = wrap(vertices[faces[building]]) if pieces is None else []
            return CollisionShapes(pieces or [], skins + wrap(vertices[faces[~building]]))
    return CollisionShapes([], wrap(vertices[faces]))


def _in_large_parts(vertices: Floats, faces: Ints) -> Bools:
    labels = part_labels(welded(vertices, faces)[1])
    low = np.full((labels.max() + 1, 3), np.inf)
    high = np.full((labels.max() + 1, 3), -np.inf)
    for corner in faces.T:
        np.minimum.at(low, labels, vertices[corner])
        np.maximum.at(high, labels, vertices[corner])
    return (high - low).max(axis=1)[labels] > _BUILDING_SIZE
