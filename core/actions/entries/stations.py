"""A station is a spot of the floor and a heading: metres ahead, metres to the left, and radians to the left.

Stations (..., 3) are in the stance frame under the seat's socket, with the seat where it ends up. They place a person,
and also a chair, whose station is that of its socket.
"""

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats
from ...base.coordinates import rigid_matrices
from ...plan.ground import Ground
from ...plan.track import Track, about_up

ORIGIN = np.zeros(3)


def ground_of(stations: ArrayLike) -> Ground:
    stations = np.asarray(stations, float)
    positions = np.zeros(stations.shape)
    positions[..., 0] = stations[..., 1]
    positions[..., 2] = stations[..., 0]
    return Ground(positions, stations[..., 2][()])


def matrices_of(stations: ArrayLike) -> Floats:
    """Rigid moves (..., 4, 4) from the stance frame's origin to each station."""
    ground = ground_of(stations)
    return rigid_matrices(about_up(ground.yaws), ground.positions)


def stations_of(track: Track) -> Floats:
    """Under the hips of each frame."""
    root = track.goals.root
    return np.c_[root.position[:, 2], root.position[:, 0], root.angles[:, 0]]


def beside(stations: ArrayLike, offsets: ArrayLike) -> Floats:
    """The stations that lie at offsets (..., 3) from others, as someone on those has them."""
    stations = np.asarray(stations, float)
    offsets = np.asarray(offsets, float)
    cosine = np.cos(stations[..., 2])
    sine = np.sin(stations[..., 2])
    moved = stations + offsets
    moved[..., 0] = stations[..., 0] + cosine * offsets[..., 0] - sine * offsets[..., 1]
    moved[..., 1] = stations[..., 1] + sine * offsets[..., 0] + cosine * offsets[..., 1]
    return np.asarray(moved)


def seen_from(stations: ArrayLike, others: ArrayLike) -> Floats:
    """The inverse of `beside`: the offsets at which the others lie."""
    stations = np.asarray(stations, float)
    turned_back = np.zeros_like(stations)
    turned_back[..., 2] = -stations[..., 2]
    offsets = beside(turned_back, (np.asarray(others, float) - stations))
    offsets[..., 2] += stations[..., 2]
    return offsets


def between(first: Floats, last: Floats, shares: Floats) -> Floats:
    """Stations (T, 3), shares (T,) of the way from one to another."""
    return first + shares[:, None] * (last - first)


def along(stations: Floats, places: ArrayLike) -> Floats:
    """The stations at indices of a path (N, 3), which may be fractions."""
    wanted = np.asarray(places, float)
    known = np.arange(len(stations))
    return np.stack([np.interp(wanted, known, column) for column in stations.T], axis=-1)
