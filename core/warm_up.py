"""Runs every kernel once, which compiles it or loads it from the cache."""

from .pipeline import plan_scene_stepwise
from .scene.boxes import plain_chair_scene
from .settings import SearchBudget, Settings
from .stepwise import Stepwise


def warm_up(device: str = "cpu") -> Stepwise[None]:
    for _ in plan_scene_stepwise(plain_chair_scene(), Settings(device=device, search=SearchBudget(32, 4, 3))):
        yield "Loading"
