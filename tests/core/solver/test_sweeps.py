import numpy as np
import pytest
from scipy.spatial.distance import cdist

from smart_sockets.core.solver.sweeps import Sweep


@pytest.mark.parametrize("seed", range(8))
def test_the_gaps_are_those_of_every_pair_of_spheres(seed):
    random = np.random.default_rng(seed)
    far_away = random.uniform(-5000, 5000, 3)
    counts = random.integers(1, 30, 2)
    walks = [random.normal(0, 0.25, (12, 1, 3)).cumsum(axis=0) + random.normal(0, 0.2, (n, 3)) for n in counts]
    radii = [random.uniform(0.02, 0.15, count) for count in counts]
    wanted = np.array([[(cdist(a, b) - radii[0][:, None] - radii[1]).min() for b in walks[1]] for a in walks[0]])
    reach = float(np.median(wanted))
    own, other = (Sweep.of(far_away + walk, own_radii) for walk, own_radii in zip(walks, radii, strict=True))
    near = own.gaps_to(other, reach)
    assert sorted(zip(near.own_rows, near.other_rows, strict=True)) == sorted(map(tuple, np.argwhere(wanted < reach)))
    assert near.gaps == pytest.approx(wanted[near.own_rows, near.other_rows], abs=1e-5)


def test_long_ways_are_compared_in_several_steps_and_lose_no_pair():
    standing = Sweep.of(np.zeros((80, 1, 3)), 0.1)
    assert len(list(standing.gaps_stepwise(standing, 0.1))) > 1
    near = standing.gaps_to(standing, 0.1)
    assert len(set(zip(near.own_rows, near.other_rows, strict=True))) == 80 * 80
