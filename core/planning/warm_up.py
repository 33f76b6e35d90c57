"""Runs every kernel once, which compiles it or loads it from the cache."""

import numpy as np

from ..base.stepwise import Stepwise
from ..physics.wrap import surface_area
from ..reporting.thumbnail import draw_thumbnail
from ..scene.boxes import loose_chair_scene, plain_chair_scene
from ..scene.pieces import find_pieces_stepwise
from ..settings import SearchBudget, Settings
from ..solver.sweeps import Sweep
from .scene import plan_scene_stepwise


def warm_up(device: str = "cpu") -> Stepwise[None]:
    for _ in _seat_and_draw(device):
        yield "Loading"


def _seat_and_draw(device: str) -> Stepwise[None]:
    yield from find_pieces_stepwise(loose_chair_scene())
    scene = plain_chair_scene()
    result = yield from plan_scene_stepwise(scene, Settings(device=device, search=SearchBudget(32, 4, 3)))
    draw_thumbnail(scene, result.slots[0])
    surface_area(np.eye(3), np.array([[0, 1, 2]]))
    sphere = Sweep.of(np.zeros((1, 1, 3)), 1.0)
    sphere.gaps_to(sphere, 0.0)
