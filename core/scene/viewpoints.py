"""A place to look at someone from, in a room whose walls and furniture hide most of them."""

from itertools import product

import numpy as np

from ..base.arrays import Floats, unit
from ..base.coordinates import UP_WORLD, right_of, translation
from .surroundings import Surroundings

_DISTANCES = (3.0, 2.4, 1.9, 1.4)  # the best first
_TURNS = np.radians(np.arange(0, 360, 20))
_RISES = np.radians([20, 35, 50, 70])
_BEST_TURN = np.radians(60)  # from the front, to either side
# As shares of the points that would be hidden.
_COST_A_METRE_NEARER = 0.2
_COST_A_RADIAN_TURNED = 0.06
_COST_A_RADIAN_RISEN = 0.15
_SEEN_WITHIN = 0.06  # a point may be a little inside what it touches
_CLEAR_OF_THE_EYE = 0.25
_COST_OF_A_CROWDED_EYE = 0.3


def eye_for(surroundings: Surroundings, points_world: Floats, front_world: Floats) -> Floats:
    """The spot that sees most of some points (N, 3) when it looks at their middle. `front_world` is level."""
    middle = points_world.mean(axis=0)
    distances, turns, rises = np.array(list(product(_DISTANCES, _TURNS, _RISES))).T
    level = np.outer(np.cos(turns), front_world) + np.outer(np.sin(turns), right_of(front_world))
    offsets = distances[:, None] * (np.cos(rises)[:, None] * level + np.outer(np.sin(rises), UP_WORLD))
    obstacles = surroundings.near(translation(middle), middle, max(_DISTANCES) + _CLEAR_OF_THE_EYE)
    sights = points_world - middle - offsets[:, None]
    lengths = np.linalg.norm(sights, axis=2)
    hits = obstacles.cast(offsets[:, None], unit(sights), float(lengths.max()))
    costs = ((hits.obstacles >= 0) & (hits.distances < lengths - _SEEN_WITHIN)).mean(axis=1)
    costs += _COST_OF_A_CROWDED_EYE * (obstacles.nearest(offsets, _CLEAR_OF_THE_EYE).obstacles >= 0)
    costs += _COST_A_METRE_NEARER * (max(_DISTANCES) - distances)
    costs += _COST_A_RADIAN_TURNED * np.abs(np.minimum(turns, 2 * np.pi - turns) - _BEST_TURN)
    costs += _COST_A_RADIAN_RISEN * rises
    return np.asarray(middle + offsets[costs.argmin()])
