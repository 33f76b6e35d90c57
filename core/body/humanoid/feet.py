"""A model's feet, from spheres (S, 4) in the ankle's frame. Its file need not have them flat, or give them toes."""

from itertools import product

import numpy as np

from ...base.arrays import Floats
from ...base.rotations import from_vectors

_TILTS = np.radians([(pitch, 0, roll) for pitch, roll in product(range(-75, 76), range(-45, 46, 3))])
_COST_OF_A_RADIAN = 0.05  # of the height, which keeps a round foot as it is
_CLEARLY_TILTED = np.radians(12)
_TOES_WITHIN = 0.5  # of the foremost sphere's radius


def levelling(rows: Floats) -> Floats:
    """From the frame in which the foot lies on its sole to the ankle's. It lies where its middle is lowest."""
    turns = from_vectors(_TILTS)
    heights = (rows[:, 3] - turns[:, :, 1] @ (rows[:, :3] - rows[:, :3].mean(axis=0)).T).max(axis=1)
    angles = np.linalg.norm(_TILTS, axis=1)
    best = (heights * (1 + _COST_OF_A_RADIAN * angles)).argmin()
    return np.asarray(turns[best] if angles[best] > _CLEARLY_TILTED else np.eye(3))


def toe_of(rows: Floats) -> Floats:
    """Where a stiff foot rolls over. It is within the flesh, since no bone may cross the floor."""
    _, up, ahead, radius = rows[(rows[:, 2] - rows[:, 1] + 2 * rows[:, 3]).argmax()]
    return np.array([rows[:, 0].mean(), up, ahead + _TOES_WITHIN * radius])
