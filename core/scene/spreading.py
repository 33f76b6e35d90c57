"""The cheapest ways over a grid of nodes, each of which has a cost a metre."""

import numpy as np
import warp as wp

from ..base.arrays import Floats, Ints
from ..base.compute import KERNEL_OPTIONS
from ..base.host_launch import launch_on_host

wp.set_module_options(KERNEL_OPTIONS)

_HALF_OF_THE_MOVES = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)])
_MOVES_ON_A_FLOOR = np.insert(np.r_[_HALF_OF_THE_MOVES, -_HALF_OF_THE_MOVES], 0, 0, axis=1)


@wp.kernel
def _spread(
    tolls: wp.array[wp.float64],
    jumps: wp.array2d[int],
    half_lengths: wp.array2d[wp.float64],
    sources: wp.array[int],
    buckets_a_cost: wp.float64,
    limit: wp.float64,
    buckets: wp.array[int],
    entries: wp.array2d[int],
    is_final: wp.array[wp.bool],
    costs: wp.array[wp.float64],
    parents: wp.array[int],
) -> None:
    """Dial's algorithm. No move costs less than a bucket spans, so the nodes of one can be taken in any order.

    The buckets are a ring of linked lists. An entry is a node, and the next entry.
    """
    layer_size = tolls.shape[0] // jumps.shape[0]
    last_bucket = buckets.shape[0] - 1
    made = int(0)
    for source in range(sources.shape[0]):
        costs[sources[source]] = wp.float64(0.0)
        entries[made, 0] = sources[source]
        entries[made, 1] = buckets[0]
        buckets[0] = made
        made += 1
    taken = int(0)
    bucket = int(0)
    while taken < made:
        entry = buckets[bucket & last_bucket]
        if entry < 0:
            bucket += 1
            continue
        node = entries[entry, 0]
        buckets[bucket & last_bucket] = entries[entry, 1]
        taken += 1
        if is_final[node]:
            continue
        is_final[node] = True
        layer = node // layer_size
        so_far = costs[node]
        toll = tolls[node]
        for move in range(jumps.shape[1]):
            other = node + jumps[layer, move]
            cost = so_far + (toll + tolls[other]) * half_lengths[layer, move]
            if cost < costs[other] and cost <= limit and not is_final[other]:
                costs[other] = cost
                parents[other] = node
                place = int(cost * buckets_a_cost) & last_bucket
                entries[made, 0] = other
                entries[made, 1] = buckets[place]
                buckets[place] = made
                made += 1


def spread_through(
    tolls: Floats, moves: Ints, lengths: Floats, sources: Ints, limit: float = np.inf
) -> tuple[Floats, Ints]:
    """Each node's cost from the nearest of some sources, and the node before it, or -1. Indices are flat.

    `tolls` (L, X, Y) are infinite where nobody can go, and their layers form a ring. `moves` (M, 3) are steps
    along those axes, and `lengths` (L, M) are their metres from each layer. A cost past `limit` is infinite.
    """
    rim = int(np.abs(moves[:, 1:]).max())
    layer_count, rows, columns = tolls.shape
    inside = np.s_[:, rim:-rim, rim:-rim]
    padded = np.full((layer_count, rows + 2 * rim, columns + 2 * rim), np.inf)
    padded[inside] = tolls
    own_numbers = np.full(padded.shape, -1, np.int32)
    own_numbers[inside] = np.arange(tolls.size).reshape(tolls.shape)
    layers = np.arange(layer_count)[:, None]
    layer_steps = (layers + moves[:, 0]) % layer_count - layers
    jumps = (layer_steps * padded.shape[1] + moves[:, 1]) * padded.shape[2] + moves[:, 2]
    layer, row, column = np.unravel_index(sources, tolls.shape)
    firsts = np.ravel_multi_index((layer, row + rim, column + rim), padded.shape)

    open_tolls = tolls[np.isfinite(tolls)]
    cheapest = open_tolls.min(initial=1.0) * lengths.min()
    dearest = open_tolls.max(initial=1.0) * lengths.max()
    costs = np.full(padded.shape, np.inf)
    parents = np.zeros(padded.shape, np.int32)  # the first node is on the rim, and so stands for none
    launch_on_host(
        _spread,
        1,
        padded.ravel(),
        jumps.astype(np.int32),
        lengths / 2,
        firsts.astype(np.int32),
        1 / cheapest,
        limit,
        np.full(1 << int(dearest / cheapest + 2).bit_length(), -1, np.int32),
        np.empty((len(open_tolls) * len(moves) + len(firsts), 2), np.int32),
        np.zeros(padded.size, bool),
        costs.ravel(),
        parents.ravel(),
    )
    return costs[inside], own_numbers.take(parents[inside]).ravel()


def spread_over(tolls: Floats, source: tuple[int, int], spacing: float) -> tuple[Floats, Ints]:
    """`spread_through` one floor (X, Y), in sixteen directions."""
    lengths = spacing * np.linalg.norm(_MOVES_ON_A_FLOOR, axis=1)
    sources = np.array([np.ravel_multi_index(source, tolls.shape)])
    costs, parents = spread_through(tolls[None], _MOVES_ON_A_FLOOR, lengths[None], sources)
    return costs[0], parents
