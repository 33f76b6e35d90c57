"""A planned shot as a plan for each actor, in which things are where the others have put them."""

from dataclasses import replace

import numpy as np

from .base.arrays import Floats
from .plan.plan import Plan, with_objects_at
from .results import (
    ObjectMove,
    Performance,
    SceneResult,
    ShotResult,
    SlotResult,
    plan_of,
    scene_for,
    without_idle_guesses,
)
from .scene.model import Scene

_NEAR_THE_ROUTE = 1.5  # what others move further off than this is of no concern to a clip


def plans_of(result: SceneResult) -> dict[SlotResult, Plan]:
    """For each accepted result, whether it is alone or of a shot."""
    scene = scene_for(result.scene, result.accepted)
    if (shot := result.shot) is None:
        return {accepted: plan_of(scene, accepted, result.settings) for accepted in result.accepted}
    return {one.clip: _plan_of(scene, shot, one) for one in shot.performances if one.clip is not None}


def object_paths(shot: ShotResult, frames: np.ndarray) -> dict[str, Floats]:
    """Each moved object's matrix (T, 4, 4) on some frames of a shot."""
    paths: dict[str, Floats] = {}
    for move in shot.object_moves:  # those of one object are in the order of time
        rows = np.clip(frames - move.first_frame, 0, len(move.path) - 1)
        later = frames >= move.first_frame + _sets_off(move) if move.object in paths else slice(None)
        paths.setdefault(move.object, np.empty((len(frames), 4, 4)))[later] = move.path[rows[later]]
    return paths


def scene_at(scene: Scene, shot: ShotResult, frame: int) -> Scene:
    return with_objects_at(scene, {name: path[0] for name, path in object_paths(shot, np.array([frame])).items()})


def _sets_off(move: ObjectMove) -> int:
    """A step may begin long before it moves a thing, while someone else is still moving that."""
    return max(int(_has_moved(move.path).argmax()) - 1, 0) if _has_moved(move.path).any() else len(move.path)


def _has_moved(path: Floats) -> np.ndarray:
    return np.asarray(~np.isclose(path, path[0], rtol=0, atol=1e-6).all(axis=(1, 2)))


def _plan_of(scene: Scene, shot: ShotResult, performance: Performance) -> Plan:
    assert performance.clip is not None
    alone = plan_of(scene, performance.clip, performance.settings)
    actor = replace(alone.actor, name=performance.actor.name, start_frame=performance.start_frame)
    begins = scene_at(scene, shot, actor.start_frame)
    near = [move for move in shot.object_moves if move.object in alone.objects or _is_near(begins, move, alone)]
    names = {move.object for move in near}
    moves = tuple(move for move in shot.object_moves if move.object in names)
    paths = object_paths(replace(shot, object_moves=moves), actor.start_frame + np.arange(actor.frame_count))
    others = {name: path for name, path in paths.items() if name not in alone.objects and _has_moved(path).any()}
    return replace(
        alone,
        actors=(actor,),
        scene=without_idle_guesses(begins, paths),
        objects={name: paths[name] for name in alone.objects},
        moved_by_others=others,
    )


def _is_near(scene: Scene, move: ObjectMove, plan: Plan) -> bool:
    """An object's origin may be far from its mesh, so its corners are taken along."""
    corners = np.concatenate([scene[name].corners_world for name in scene.family(move.object)])
    moves = move.path[:: len(move.path) // 8 + 1] @ np.linalg.pinv(scene[move.object].object_to_world)
    swept = (corners @ moves[:, :3, :3].swapaxes(1, 2) + moves[:, None, :3, 3]).reshape(-1, 3)
    spots = plan.actor.route.positions
    return bool(
        np.linalg.norm(spots - np.clip(spots, swept.min(axis=0), swept.max(axis=0)), axis=1).min() < _NEAR_THE_ROUTE
    )
