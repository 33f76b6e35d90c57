"""Runs every kernel once, which compiles it or loads it from the cache."""

from ..base.stepwise import Stepwise
from ..reporting.thumbnail import draw_thumbnail
from ..scene.boxes import plain_chair_scene
from ..settings import SearchBudget, Settings
from .scene import plan_scene_stepwise


def warm_up(device: str = "cpu") -> Stepwise[None]:
    for _ in _seat_and_draw(device):
        yield "Loading"


def _seat_and_draw(device: str) -> Stepwise[None]:
    scene = plain_chair_scene()
    result = yield from plan_scene_stepwise(scene, Settings(device=device, search=SearchBudget(32, 4, 3)))
    draw_thumbnail(scene, result.slots[0])
