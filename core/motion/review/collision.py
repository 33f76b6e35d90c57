"""Does the body, or what it carries, go into anything?"""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, unit
from ...base.coordinates import transform_points
from ...body.poses import Poses
from ...scene.samples import surface_points_world
from .series import Series
from .take import Take, pressed_into

_PAST_THE_KEY_POSE = 0.005
_LOAD_POINTS = 160


def floor_depth(take: Take) -> Iterator[Series]:
    for part in take.skeleton.parts:
        depths = take.pressed.floor[:, take.skeleton.spheres_of(part)]
        yield Series(part, depths.max(axis=1, initial=0.0), take.limits("floor", part))


def body_depth(take: Take) -> Iterator[Series]:
    """A part may go as deep into an object as an accepted key pose has it, such as into a soft seat."""
    if take.surroundings is None or not take.plan.actor.keys:
        return
    frames, rows = np.array([key.frame for key in take.plan.actor.keys]), np.arange(len(take))
    keyed = Poses.of([key.pose for key in take.plan.actor.keys]).transformed(take.world_to_kimodo)
    planned = pressed_into(take.planned_surroundings, frames, keyed)
    is_task = np.isin(frames, [task.key_frame for task in take.plan.actor.tasks])
    for part in (part for part in take.skeleton.parts if len(take.skeleton.spheres_of(part))):
        spheres = take.skeleton.spheres_of(part)
        depths, names = take.pressed.depths[:, spheres], take.pressed.names[:, spheres]
        for carry in (carry for carry in take.plan.actor.carries if part in carry.hands):
            held = slice(carry.first_frame, carry.last_frame + 1)
            depths[held][names[held] == carry.object] = -np.inf
        limits = np.tile(take.limits("penetration", part)[:, None], len(spheres))
        past = planned.depths[:, spheres] - take.limits("penetration", part, changed=False)[frames, None]
        past[~is_task] = -np.inf
        for name in set(planned.names[:, spheres][past > 0]):
            limits[names == name] += past[planned.names[:, spheres] == name].max() + _PAST_THE_KEY_POSE
        worst = rows, (depths - limits).argmax(axis=1)
        yield Series(part, np.maximum(depths[worst], 0.0), limits[worst], names[worst])


def load_depth(take: Take) -> Iterator[Series]:
    """A point of an object is inside something if a surface lies between it and the object's middle."""
    scene = take.plan.scene
    for name in (name for name in take.moves if scene is not None and name in scene):
        assert scene is not None and take.surroundings is not None
        if all(scene[member].mesh is None for member in scene.family(name)):
            continue
        values, names = take.blank(), np.full(len(take), None)
        points = _spread(transform_points(take.world_to_kimodo, surface_points_world(scene, name)))
        for carry in (one for one in take.plan.actor.carries if one.object == name):
            frames = np.arange(carry.first_frame, carry.last_frame + 1)
            move = take.moves[name][frames]
            moved = points @ move[:, :3, :3].swapaxes(1, 2) + move[:, None, :3, 3]
            middles = moved.mean(axis=1, keepdims=True)
            lengths = np.linalg.norm(moved - middles, axis=2)
            reach = float(lengths.max())
            crossed = take.surroundings.cast(frames, middles, unit(moved - middles), reach, [name])
            past = np.maximum(lengths - crossed.distances, 0.0)
            if len(rows := np.flatnonzero(past.any(axis=1))):  # a slanting ray overstates the depth
                near = take.surroundings.nearest(frames[rows], moved[rows], float(past.max()), without=[name])
                past[rows] = np.minimum(past[rows], near.distances)
            depths = np.c_[past, -moved[..., 1].min(axis=1)]
            values[frames] = depths.max(axis=1)
            names[frames] = np.c_[crossed.names, np.full(len(frames), None)][frames - frames[0], depths.argmax(axis=1)]
        at_rest = values[np.isfinite(values)][:1].sum()
        yield Series(name, values, take.limits("load_depth") + at_rest, names)


def _spread(points: Floats) -> Floats:
    """Each next point is the furthest from those so far, which keeps the corners."""
    chosen, gaps = [], np.linalg.norm(points - points.mean(axis=0), axis=1)
    for _ in range(min(_LOAD_POINTS, len(points))):
        chosen.append(points[gaps.argmax()])
        gaps = np.minimum(gaps, np.linalg.norm(points - chosen[-1], axis=1))
    return np.array(chosen)
