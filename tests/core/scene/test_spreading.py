"""The cheapest ways over a grid, against SciPy's Dijkstra."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from smart_sockets.core.scene.spreading import spread_over, spread_through

MOVES = np.array([(0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1), (0, 2, -1), (1, 0, 0), (-1, 0, 0)])


@pytest.mark.parametrize("seed", range(4))
def test_costs_are_the_least_and_parents_lead_back_at_that_cost(seed):
    random = np.random.default_rng(seed)
    tolls = np.where(random.random((3, 9, 7)) < 0.2, np.inf, random.uniform(1, 30, (3, 9, 7)))
    lengths = random.uniform(0.05, 0.2, (3, len(MOVES)))
    sources = random.choice(np.flatnonzero(np.isfinite(tolls)), 2, replace=False)
    edges = np.full((*tolls.shape, *tolls.shape), np.inf)
    for node, (number, move) in product(np.ndindex(tolls.shape), enumerate(MOVES)):
        layer, row, column = node + move
        if 0 <= row < 9 and 0 <= column < 7:
            other = (layer % 3, row, column)
            edges[node + other] = (tolls[node] + tolls[other]) * lengths[node[0], number] / 2
    edges = edges.reshape(tolls.size, tolls.size)
    limit = (np.inf, 4.0)[seed % 2]
    costs, parents = spread_through(tolls, MOVES, lengths, sources, limit)
    costs = costs.ravel()
    assert costs == pytest.approx(dijkstra(edges, indices=sources, min_only=True, limit=limit))
    led = np.flatnonzero(parents >= 0)
    assert set(led) == set(np.flatnonzero(np.isfinite(costs))) - set(sources)
    assert costs[led] == pytest.approx(costs[parents[led]] + edges[parents[led], led])


def test_an_open_floor_costs_about_the_distance_and_a_shut_one_leads_nowhere():
    costs, _ = spread_over(np.ones((21, 21)), (10, 10), 0.1)
    assert costs == pytest.approx(0.1 * np.hypot(*(np.indices(costs.shape) - 10)), rel=0.03)
    costs, parents = spread_over(np.full((4, 4), np.inf), (1, 1), 0.1)
    assert np.isfinite(costs).sum() == 1 and (parents < 0).all()
