"""Runs every kernel once, which compiles it or loads it from the cache."""

from ..base.stepwise import Stepwise
from ..reporting.thumbnail import draw_thumbnail
from ..scene.boxes import plain_chair_scene
from ..settings import SearchBudget, Settings
from .scene import plan_scene_stepwise


def warm_up(device: str = "cpu") -> Stepwise[None]:
    scene = plain_chair_scene()
    steps = plan_scene_stepwise(scene, Settings(device=device, search=SearchBudget(32, 4, 3)))
    while True:
        try:
            next(steps)
        except StopIteration as end:
            draw_thumbnail(scene, end.value.slots[0])
            return
        yield "Loading"
