"""Where a load can be put down: level surfaces with room above them."""

import numpy as np

from ...base.arrays import Floats, area_vectors, vec3
from ...base.coordinates import Frame, front_at, plan_to_world
from ...base.stepwise import Stepwise
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene import rasters
from ...scene.footprints import footprint_of
from ...scene.height_map import Grid, height_map
from ...scene.model import Scene
from ...scene.pieces import Piece
from ...schemas import ObjectSocket, Proposal, Slot, Sockets
from .finder import Finder, named_pieces_stepwise, noun_in
from .seat_surfaces import CELL, LARGEST_MAPPED

LEVEL_WITHIN = 0.008
_SMALLEST_AREA = 0.04
_HIGHEST, _EASIEST = 1.6, 0.8
_HEADROOM = 0.12
_INSIDE_EDGE = 0.14
_MOST_LEVELS = 4


def _propose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Stepwise[Proposal]:
    """One slot a level, the handiest first. Its alternatives are its other sides."""
    body_size = skeleton.size
    triangles = np.concatenate(
        [item.vertices_world()[item.mesh.faces] for item in piece.members if item.mesh is not None]
    )
    yaw, size = footprint_of(piece.members).rectangle
    if size.max() > LARGEST_MAPPED:
        return Proposal((), f"it is over {LARGEST_MAPPED:.0f} m across")
    grid = Grid.covering(
        plan_to_world((*piece.bounds_world[:, :2].mean(axis=0), piece.floor), front_at(yaw)),
        -0.75 * size.max() * np.ones(2),
        0.75 * size.max() * np.ones(2),
        CELL,
    )
    slots: list[Slot] = []
    for height in sorted(
        _levels(triangles, piece.floor, body_size), key=lambda height: abs(height - _EASIEST * body_size)
    ):
        if len(slots) == _MOST_LEVELS:
            break
        yield piece.being_looked_at
        solid = np.isfinite(height_map(piece.members, grid, height - LEVEL_WITHIN, height + LEVEL_WITHIN))
        free = solid & ~np.isfinite(height_map(piece.members, grid, height + LEVEL_WITHIN, height + _HEADROOM))
        free = rasters.opened(free, 5, outside=False)
        if free.sum() * CELL**2 >= _SMALLEST_AREA:
            first, *others = _sides(piece, grid, grid.to_plan(np.argwhere(free)), height)
            tags = noun_in(piece.owner.label, interaction.nouns)
            slots.append(
                Slot(
                    interaction.name,
                    piece.owner.name,
                    f"slot{len(slots)}",
                    first,
                    tuple(others),
                    tags,
                    confidence=0.8,
                    source="geometry",
                )
            )
    return Proposal(tuple(slots), None if slots else "it has no level surface within reach that has room above it")


def _levels(triangles: Floats, floor: float, body_size: float) -> list[float]:
    normals = area_vectors(triangles)
    flat = np.abs(normals[:, 2]) > 0.999 * np.linalg.norm(normals, axis=1)
    heights, areas = triangles[flat, :, 2].mean(axis=1) - floor, np.abs(normals[flat, 2])
    steps, members = np.unique(np.round(heights / 0.004), return_inverse=True)
    large = np.flatnonzero(np.bincount(members, areas, len(steps)) >= _SMALLEST_AREA)
    tops = sorted(float(heights[members == step].max()) for step in large)
    return [
        top
        for top, above in zip(tops, [*tops[1:], np.inf], strict=False)
        if above - top > LEVEL_WITHIN and -0.01 < top < _HIGHEST * body_size
    ]


def _sides(piece: Piece, grid: Grid, points_plan: Floats, height: float) -> list[Sockets]:
    """The long sides first, since the grid's x runs along the piece."""
    centre, half = (points_plan.min(axis=0) + points_plan.max(axis=0)) / 2, np.ptp(points_plan, axis=0) / 2
    sides: list[Sockets] = []
    for front in np.array([(0.0, 1.0), (0.0, -1.0), (1.0, 0.0), (-1.0, 0.0)]):
        wanted = centre - front * max(half @ np.abs(front) - _INSIDE_EDGE, 0.0)
        spot = vec3(grid.to_world(points_plan[np.linalg.norm(points_plan - wanted, axis=1).argmin()], height))
        sockets = {
            "support_surface_center": ObjectSocket(spot, vec3(grid.plan_to_world[:3, :2] @ front), frame=Frame.WORLD),
            "release_region": ObjectSocket(
                spot, radius=round(float(np.clip(half @ np.abs(front[::-1]), 0.3, 1.0)), 3), frame=Frame.WORLD
            ),
        }
        sides.append({name: socket.to_object(piece.owner.object_to_world) for name, socket in sockets.items()})
    return sides


FINDER = Finder(pieces=named_pieces_stepwise, propose=_propose)
