"""Does the body, or what it carries, go into anything? And does anything bear it?"""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Bools, Floats, Ints, unit
from ...base.coordinates import transform_points, transform_rows
from ...base.curves import running_min
from ...body.poses import Poses
from ...scene.samples import covering, surface_points_world
from .comparison import Comparison, depths_in
from .moving_scene import MovingScene
from .series import Measures, Series

MEASURES = Measures()
_PAST_THE_KEY_POSE = 0.005
_LOAD_POINTS = 160
_LONGEST_JUMP = 25  # frames, for one of 85 cm
_FURTHEST_SUPPORT = 0.3


@MEASURES.add("floor")
def floor_depth(comparison: Comparison) -> Iterator[Series]:
    for part in comparison.skeleton.parts:
        depths = comparison.depths.floor[:, comparison.skeleton.spheres_of(part)]
        yield Series(part, depths.max(axis=1, initial=0.0), comparison.limits("floor", part))


@MEASURES.add("mid_air")
def mid_air(comparison: Comparison) -> Iterator[Series]:
    """How far the body stays from all that could bear it, for longer than a jump lasts."""
    limits = comparison.limits("mid_air")
    radii = comparison.skeleton.spheres.radii
    gaps = np.maximum(-np.maximum(comparison.depths.floor, comparison.depths.obstacle).max(axis=1), 0.0)
    if comparison.scene is None:  # a key that is off the floor rests on something that is not known here
        keys = (Poses.of([key.pose.transformed(comparison.world_to_kimodo)]) for key in comparison.actor.keys)
        heights = (-depths_in(None, np.zeros(1, int), pose).floor.max() for pose in keys)
        limits = limits + max((0.0, *heights))
    elif len(frames := np.flatnonzero(gaps > limits)):
        centres = comparison.poses.sphere_centres[frames]
        found = comparison.scene.nearest(frames, centres, float(radii.max() + _FURTHEST_SUPPORT))
        gaps[frames] = np.clip((found.distances - radii).min(axis=1), 0.0, gaps[frames])
    yield Series("", running_min(gaps, _LONGEST_JUMP), limits)


@MEASURES.add("penetration")
def body_depth(comparison: Comparison) -> Iterator[Series]:
    """A part may go as deep into an object as a phase's accepted pose has it, such as into a soft seat."""
    actor = comparison.actor
    skeleton = comparison.skeleton
    if comparison.scene is None or not actor.keys:
        return
    frames = np.array([key.frame for key in actor.keys])
    keyed = Poses.of([key.pose for key in actor.keys]).transformed(comparison.world_to_kimodo)
    planned = depths_in(comparison.planned_scene, frames, keyed)
    is_accepted = np.isin(frames, [phase.key_frame for phase in actor.phases])
    passings = _passings(comparison)
    for part in (part for part in skeleton.parts if len(skeleton.spheres_of(part))):
        spheres = skeleton.spheres_of(part)
        depths = comparison.depths.obstacle[:, spheres]
        names = comparison.depths.names[:, spheres]
        for carry in (carry for carry in actor.carries if part in carry.hands):
            held = slice(carry.first_frame, carry.last_frame + 1)
            depths[held][names[held] == carry.object] = -np.inf
        in_passing = np.max([comparison.limits(code, part) * rows for code, rows in passings.items()], axis=0)
        limits = np.tile(np.maximum(comparison.limits("penetration", part), in_passing)[:, None], len(spheres))
        past = planned.obstacle[:, spheres] - comparison.limits("penetration", part, changed=False)[frames, None]
        past[~is_accepted] = -np.inf
        for name in set(planned.names[:, spheres][past > 0]):
            limits[names == name] += past[planned.names[:, spheres] == name].max() + _PAST_THE_KEY_POSE
        worst = np.arange(len(comparison)), (depths - limits).argmax(axis=1)
        yield Series(part, np.maximum(depths[worst], 0.0), limits[worst], names[worst], is_split_by_obstacle=True)


def _passings(comparison: Comparison) -> dict[str, Bools]:
    """The frames of the moves into a seat or out of it, and those at a door, by the limits that they are planned to."""
    found = {code: np.zeros(len(comparison), bool) for code in ("way_in", "swing")}
    for task in comparison.actor.tasks:
        if any(phase.leads_in for phase in task.phases):
            code = "swing" if any(phase.object_motion.is_on_a_joint for phase in task.phases) else "way_in"
            found[code][task.phases[0].first_frame : task.phases[-1].key_frame] = True
    return found


@MEASURES.add("load_depth")
def load_depth(comparison: Comparison) -> Iterator[Series]:
    """An object may be as deep in something as it was before it was taken."""
    if comparison.scene is None:
        return
    scene = comparison.scene.at_start.scene
    for name, moves in comparison.scene.moves.items():
        if all(scene[member].mesh is None for member in scene.family(name)):
            continue
        values = comparison.blank()
        names = comparison.no_names()
        points, _ = covering(
            transform_points(comparison.world_to_kimodo, surface_points_world(scene, name)), _LOAD_POINTS
        )
        for carry in (carry for carry in comparison.actor.carries if carry.object == name):
            frames = np.arange(carry.first_frame, carry.last_frame + 1)
            moved = transform_rows(moves[frames], points)
            values[frames], names[frames] = _deepest(comparison.scene.without(name), frames, moved)
        at_rest = values[np.isfinite(values)][:1].sum()
        yield Series(name, values, comparison.limits("load_depth") + at_rest, names, is_split_by_obstacle=True)


def _deepest(others: MovingScene, frames: Ints, points: Floats) -> tuple[Floats, np.ndarray]:
    """On each frame, the greatest depth of an object's points (N, K, 3), and in what. No name means the floor.

    A point is inside something if a surface lies between it and the object's middle.
    """
    middles = points.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(points - middles, axis=2)
    crossed = others.cast(frames, middles, unit(points - middles), float(lengths.max()))
    past = np.maximum(lengths - crossed.distances, 0.0)
    if len(rows := np.flatnonzero(past.any(axis=1))):  # a slanting ray overstates the depth
        past[rows] = np.minimum(past[rows], others.nearest(frames[rows], points[rows], float(past.max())).distances)
    depths = np.c_[past, -points[..., 1].min(axis=1)]
    names = np.c_[crossed.names, np.full(len(frames), None)]
    return depths.max(axis=1), names[np.arange(len(frames)), depths.argmax(axis=1)]
