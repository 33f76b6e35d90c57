"""A small motion library that needs no data: the procedural preview of a walk to a chair."""

from functools import cache

import numpy as np

import smart_sockets
from smart_sockets.core.base.coordinates import inverted
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.files import write_motion
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.results import plan_of
from smart_sockets.core.settings import Settings
from support import chair, scene_of, thing


@cache
def chair_result(**settings):
    scene = scene_of(thing("Chair", chair()))
    return smart_sockets.plan_scene(scene, Settings(start=(1.0, 3.5), **settings))


@cache
def walk_and_sit():
    """In Kimodo's space. It stays seated for half a second."""
    result = chair_result()
    plan = plan_of(result.scene, result.accepted[0], result.settings)
    poses = finish(preview_stepwise(plan)).poses.transformed(inverted(plan.actor.kimodo_to_world))
    return poses.rows(np.minimum(np.arange(len(poses) + 15), len(poses) - 1))


def write_library(folder):
    write_motion(folder / "takes" / "sit.npz", walk_and_sit())
    return folder
