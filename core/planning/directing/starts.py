"""Where an actor stands before their first step."""

import numpy as np

from ...actions.situation import Progress
from ...actions.walking_to import floor_spot
from ...base.arrays import Floats
from ...base.coordinates import front_at, level, plan_to_world
from ...scene.crowd import Distance
from ...scene.height_map import Grid
from ...scene.model import Scene
from ...scene.pieces import piece_containing
from ...scene.routes import CLEARANCE, FloorMap
from ...scene.spreading import spread_over
from ...scene.surroundings import Surroundings
from ...shot import ShotActor

_QUEUE_REACHES = (3.0, 8.0, 20.0)
_CELL = 0.1
_ROOM_TO_WAIT = 0.35
_COST_OF_GOING_AHEAD = 3.0  # for a metre nearer to the goal than the start point is


def start_of(scene: Scene, actor: ShotActor) -> Progress:
    """Empty for an actor with no start."""
    if not actor.start:
        return Progress()
    goal = first_goal(scene, actor)
    spot = floor_spot(scene, actor.start, None if goal is None else float(goal[2]))
    front = np.zeros(3) if goal is None else level(goal - spot)
    if actor.heading_degrees is not None or not front.any():
        front = front_at(np.radians(actor.heading_degrees or 0.0))
    return Progress(position=spot, front=front)


def first_goal(scene: Scene, actor: ShotActor) -> Floats | None:
    """A spot of the floor."""
    for step in actor.steps:
        if len(step.spot) > 1:
            return floor_spot(scene, step.spot)
        if step.object in scene:
            if all(scene[name].mesh is None for name in scene.family(step.object)):
                return floor_spot(scene, tuple(scene[step.object].object_to_world[:3, 3]))
            piece = piece_containing(scene, step.object)
            return np.r_[piece.bounds_world[:, :2].mean(axis=0), piece.floor]
    return None


def place_in_the_queue(surroundings: Surroundings, head: Floats, goal: Floats, body_height: float) -> Floats | None:
    """The nearest spot to the head of a queue that is in nobody's way, and that a walk leads from."""
    if surroundings.crowd.leaves_free(head):
        return head
    for reach in _QUEUE_REACHES:
        grid = Grid.covering(plan_to_world(head, (1.0, 0.0, 0.0)), (-reach, -reach), (reach, reach), _CELL / 2)
        floor = FloorMap.draw(surroundings.keeping(Distance.ON_A_WALK), grid, body_height, None)
        clearances = floor.clearance[::2, ::2]
        spots = grid.to_world(grid.to_plan(2 * np.indices(clearances.shape).transpose(1, 2, 0)))
        is_open = clearances >= CLEARANCE
        row, column = np.unravel_index(
            np.where(is_open, np.linalg.norm(spots - head, axis=2), np.inf).argmin(), is_open.shape
        )
        costs, _ = spread_over(np.where(is_open, 1.0, np.inf), (int(row), int(column)), _CELL)
        ahead = np.linalg.norm(head - goal) - np.linalg.norm(spots - goal, axis=2)
        costs += _COST_OF_GOING_AHEAD * np.maximum(ahead, 0.0)
        costs[(clearances < _ROOM_TO_WAIT) | ~floor.is_out_of_the_way[::2, ::2]] = np.inf
        if np.isfinite(costs.min()):
            return np.asarray(spots.reshape(-1, 3)[costs.argmin()])
    return None
