"""Runs every kernel once, which compiles it or loads it from the cache."""

from ..base.stepwise import Stepwise
from ..scene.boxes import plain_chair_scene
from ..settings import SearchBudget, Settings
from .scene import plan_scene_stepwise


def warm_up(device: str = "cpu") -> Stepwise[None]:
    for _ in plan_scene_stepwise(plain_chair_scene(), Settings(device=device, search=SearchBudget(32, 4, 3))):
        yield "Loading"
