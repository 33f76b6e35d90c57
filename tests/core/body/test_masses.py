"""How a body's mass is shared among its spheres."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.skeleton import Spheres


def test_each_sphere_has_the_mass_of_the_volume_that_it_adds():
    random = np.random.default_rng(0)
    centres = np.cumsum(random.normal(0, 0.04, (50, 3)), axis=0)
    radii = random.uniform(0.01, 0.12, 50)
    body = replace(load_skeleton(), spheres=Spheres.of(np.zeros(50, int), centres, radii, ["pelvis"] * 50))
    lattice = 0.4 * (np.indices((5, 5, 5)).reshape(3, -1).T - 2)
    lattice = lattice[np.linalg.norm(lattice, axis=1) < 1]
    volumes = np.array(
        [
            radius**3 * np.mean(1 / (cdist(centre + radius * lattice, centres) <= radii).sum(axis=1))
            for centre, radius in zip(centres, radii, strict=True)
        ]
    )
    assert body.sphere_masses == pytest.approx(body.mass * volumes / volumes.sum())
