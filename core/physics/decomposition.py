"""A closed mesh as convex parts, by CoACD, for engines that have no signed distance fields."""

import numpy as np

from ..base.arrays import Arrays, Floats, Ints
from ..base.asset_cache import cached
from ..base.extras import import_extra, where_installed
from ..base.files import silenced
from .convex_pieces import welded

CONCAVITY = 0.025  # metres
_MOST_CORNERS = 64  # Newton's own limit


def convex_parts(vertices: Floats, faces: Ints) -> list[Floats]:
    """The corners (N, 3) of each part. It takes seconds, so it is cached.

    The mesh is closed, so CoACD need not thicken it first, and seats keep their height.
    """
    vertices, faces = welded(np.asarray(vertices, float), faces)

    def work() -> Arrays:
        return where_installed("coacd", decompose, vertices=vertices, faces=faces)

    return list(cached("parts", (vertices, faces), work).values())


def decompose(vertices: Floats, faces: Ints) -> Arrays:
    coacd = import_extra("coacd", "convex", "Splitting furniture into convex parts")
    coacd.set_log_level("error")
    with silenced(1):
        parts = coacd.run_coacd(
            coacd.Mesh(vertices, faces),
            threshold=CONCAVITY,
            real_metric=True,
            preprocess_mode="off",
            mcts_nodes=8,
            mcts_iterations=30,
            mcts_max_depth=2,
            decimate=True,
            max_ch_vertex=_MOST_CORNERS,
        )
    return {f"part {number}": np.asarray(corners, float) for number, (corners, _) in enumerate(parts)}
