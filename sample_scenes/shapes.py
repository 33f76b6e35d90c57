"""Closed, outward-facing solids to model with, in Z-up metres."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Points = NDArray[np.float64]
Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Solid:
    vertices: Points
    faces: NDArray[np.int64]

    def moved(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Solid":
        return Solid(self.vertices + np.array([x, y, z]), self.faces)

    def turned(self, axis: str, degrees: float) -> "Solid":
        return Solid(Rotation.from_euler(axis, degrees, degrees=True).apply(self.vertices), self.faces)


def loft(rings: ArrayLike, *, loop: bool = False) -> Solid:
    """Skin rings of equally many points; cap the two ends, or with `loop` join the last ring to the first."""
    points = np.asarray(rings, dtype=np.float64)
    ring_count, ring_size, _ = points.shape
    vertices = points.reshape(-1, 3)
    index = np.arange(len(vertices)).reshape(ring_count, ring_size)
    lower, upper = (index, np.roll(index, -1, axis=0)) if loop else (index[:-1], index[1:])
    lower_next = np.roll(lower, -1, axis=1)
    upper_next = np.roll(upper, -1, axis=1)
    strips = [np.stack([lower, lower_next, upper_next], axis=-1), np.stack([lower, upper_next, upper], axis=-1)]
    if not loop:
        for rim in (index[0, ::-1], index[-1]):
            strips.append(np.stack([rim, np.roll(rim, -1), np.full(ring_size, len(vertices))], axis=-1))
            vertices = np.vstack([vertices, vertices[rim].mean(axis=0)])
    return _facing_outward(vertices, np.vstack([strip.reshape(-1, 3) for strip in strips]))


def box(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Solid:
    """A sharp box, from its range on each axis."""
    return _box_surface([np.array(x), np.array(y), np.array(z)])


def cushion(size: Vector, radius: float, bulge: Vector = (0.0, 0.0, 0.0)) -> Solid:
    """A centred box with round edges. `bulge` domes the faces of each axis by that much, within `size`."""
    half = np.array(size) / 2 - bulge
    core = half - radius
    edge = radius * np.tan(np.radians([0.0, 15.0, 30.0, 45.0]))
    dome_steps = np.array([0.6] if max(bulge) > 0.01 else [])
    sides = [np.concatenate([reach * dome_steps, reach + edge]) for reach in core]
    surface = _box_surface([np.concatenate([-side[::-1], [0.0], side]) for side in sides])
    nearest = np.clip(surface.vertices, -core, core)
    rounded = nearest + radius * unit(surface.vertices - nearest)
    relative = rounded / half
    falloff = 1 - relative**2
    dome = relative * np.roll(falloff, 1, axis=1) * np.roll(falloff, 2, axis=1)
    return Solid(rounded + dome * bulge, surface.faces)


def board(size: Vector, corner_radius: float, chamfer: float = 0.004) -> Solid:
    """A slab standing on z = 0, with round corners and eased edges."""
    width, depth, height = size
    angles = np.radians(np.arange(4)[:, None] * 90 + np.linspace(0, 90, 9 if corner_radius > 0.05 else 4))
    centres = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * (np.array([width, depth]) / 2 - corner_radius)
    outward = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    levels = [(chamfer, 0.0), (0.0, chamfer), (0.0, height - chamfer), (chamfer, height)]
    return loft([_at_height(centres[:, None] + outward * (corner_radius - inset), z) for inset, z in levels])


def lathe(profile: Sequence[tuple[float, float]], segments: int = 24, ribs: int = 0, rib_depth: float = 0.0) -> Solid:
    """Spin (radius, height) pairs about Z. Grooves between `ribs` cut `rib_depth`, a fraction of the radius."""
    angles = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    outline = _circle(segments) * (1 - rib_depth * (1 - np.abs(np.sin(angles * ribs / 2))))[:, None]
    return loft([_at_height(outline * radius, z) for radius, z in profile])


def leg(foot: Vector, top: Vector, foot_radius: float, top_radius: float) -> Solid:
    """A tapered post whose ends are level however it leans, so that it stands flat."""
    outline = _at_height(_circle(12), 0.0)
    return loft([outline * foot_radius + foot, outline * top_radius + top])


def tube(path: ArrayLike, radius: float, segments: int = 10) -> Solid:
    """A round bar along a path. Some axis must stay clear of the path's direction all the way."""
    points = np.asarray(path, dtype=np.float64)
    tangents = unit(np.gradient(points, axis=0))
    # Measuring from the axis the path follows least keeps the rings from flipping.
    across = np.eye(3)[np.abs(tangents).max(axis=0).argmin()]
    first = unit(np.cross(tangents, across))
    second = np.cross(tangents, first)
    return loft(points[:, None] + radius * _circle(segments) @ np.stack([first, second], axis=1))


def frame(outer: Sequence[float], inner: Sequence[float], y: tuple[float, float]) -> Solid:
    """An upright rectangle with a hole; `outer` and `inner` are (left, right, bottom, top)."""

    def ring(bounds: Sequence[float], depth: float) -> list[Vector]:
        left, right, bottom, top = bounds
        return [(left, depth, bottom), (right, depth, bottom), (right, depth, top), (left, depth, top)]

    return loft([ring(outer, y[0]), ring(inner, y[0]), ring(inner, y[1]), ring(outer, y[1])], loop=True)


def unit(vectors: Points) -> Points:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _circle(segments: int) -> Points:
    angles = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _at_height(outline: Points, z: float) -> Points:
    flat = outline.reshape(-1, 2)
    return np.column_stack([flat, np.full(len(flat), z)])


def _box_surface(ticks: Sequence[Points]) -> Solid:
    """The outside of the grid that has these ascending coordinates on each axis."""
    grid = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1)
    index = np.arange(grid.size // 3).reshape(grid.shape[:3])
    triangles = []
    for axes in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        layers = index.transpose(axes)
        for side in (layers[-1], layers[0].T):
            quads = np.stack([side[:-1, :-1], side[1:, :-1], side[1:, 1:], side[:-1, 1:]], axis=-1).reshape(-1, 4)
            triangles += [quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]]
    used, faces = np.unique(np.vstack(triangles), return_inverse=True)
    return Solid(grid.reshape(-1, 3)[used], faces.reshape(-1, 3))


def _facing_outward(vertices: Points, faces: NDArray[np.int64]) -> Solid:
    signed_volume = np.linalg.det(vertices[faces] - vertices.mean(axis=0)).sum()
    return Solid(vertices, faces if signed_volume > 0 else faces[:, ::-1])
