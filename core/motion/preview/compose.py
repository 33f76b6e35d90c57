"""A whole clip, one span between key poses at a time, in Kimodo's space."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...actions.standing import standing_goals
from ...base.arrays import Floats
from ...base.coordinates import inverted, rigid_matrices, transform_directions, transform_points
from ...base.curves import smoothed
from ...base.errors import SmartSocketsError
from ...base.stepwise import Stepwise
from ...body.ik import solve
from ...body.poses import Poses
from ...body.rig import rig_of
from ...plan.brief import Brief, Carry, KeyedPose
from ...plan.feet import footprints_of, keep_feet_in_reach
from ...plan.ground import Ground
from ...plan.motion import Motion
from ...plan.timeline import smooth_step
from ...plan.track import FEET, Track, about_up, shorter_way
from ...scene.obstacles import Obstacles
from ...solver.limits import Limits
from . import loads, transitions
from .avoiding import Span, avoid
from .footsteps import foot_paths
from .gait import walking
from .transitions import Move

Walker = Callable[[Poses, Floats, Floats], Poses]
"""Takes the one pose to begin in, and spots (T, 3) and fronts (T, 3) to follow, and gives T poses with planted feet.
All are in Kimodo's space."""

_FADE = 7  # frames over which a nudge dies away before a key pose
_JOINING = 15  # frames over which a walk merges into its route
_STEPS_INTO_STANCE = 0.16  # the furthest that the last steps go to land where the key pose has the feet


def preview_stepwise(brief: Brief, walker: Walker | None = None) -> Stepwise[Motion]:
    """With no `walker`, the walking is procedural."""
    if (
        brief.scene is None
        or brief.skeleton is None
        or not len(brief.route.frames)
        or np.isnan(brief.route.fronts).any()
    ):
        raise SmartSocketsError("a preview needs an exported clip, whose route has a heading at every key")
    return (yield from _Composer(brief, walker).compose())


class _Composer:
    def __init__(self, brief: Brief, walker: Walker | None) -> None:
        assert brief.skeleton is not None
        self._brief, self._walker, self._rig = brief, walker, rig_of(brief.skeleton, brief.settings.device)
        self._to_kimodo = inverted(brief.kimodo_to_world)
        self._moves = {name: loads.frames_of(path, brief.kimodo_to_world) for name, path in brief.objects.items()}

    def compose(self) -> Stepwise[Motion]:
        brief, walked = self._brief, self._walked
        start = Track.of(self._rig, solve(self._rig, standing_goals(self._rig.skeleton, np.zeros((1, 3)))).poses())
        parts, first = [], 0
        for key in {key.frame: key for key in brief.poses if key.frame and not walked[key.frame]}.values():
            yield "Posing the preview"
            span = yield from self._span(start, first, key)
            parts.append(span.rows(np.arange(len(span) - 1)))
            start, first = span.rows([-1]), key.frame
        track = Track.joined([*parts, start.rows([0] * (brief.frame_count - first))])
        objects = {
            name: loads.path_of(self._moves[name], path[0], brief.kimodo_to_world)
            for name, path in brief.objects.items()
        }
        return Motion(track.poses(self._rig).transformed(brief.kimodo_to_world), objects)

    @cached_property
    def _walked(self) -> np.ndarray:
        """Whether each frame is in a stage that has a route."""
        walked = np.zeros(self._brief.frame_count, bool)
        for stage in self._brief.stages:
            frames = slice(stage.first_frame, stage.last_frame + 1)
            walked[frames] = np.isin(np.arange(frames.start, frames.stop), self._brief.route.frames).any()
        return walked

    def _span(self, start: Track, first: int, key: KeyedPose) -> Stepwise[Track]:
        """Frames from `first` to the key's: any walking, and then the move into the key pose."""
        brief, end = self._brief, Track.of(self._rig, Poses.of([key.pose.transformed(self._to_kimodo)]))
        carry = next((one for one in brief.carries if one.first_frame <= first and key.frame <= one.last_frame), None)
        walked = np.flatnonzero(self._walked[first + 1 : key.frame]) + first + 1
        if not len(walked) and np.allclose(start.table()[:, :, 0], end.table()[:, :, 0], atol=1e-4):
            return end.rows([0] * (key.frame - first + 1))
        obstacles, arrival, moves = self._obstacles(first, key, carry), first, []
        if len(walked):
            arrival = int(walked[-1])
            moves.append(self._walk(start, end, first, arrival, carry, obstacles))
            if first:  # the key pose that it sets off from stays exact
                moves[0].track.ease_from(start, _FADE)
            start = moves[0].track.rows([-1])
        moves.append(self._move(start, end, arrival, key.frame, carry))
        rows = np.delete(np.arange(key.frame - first + len(moves)), [arrival - first] if len(walked) else [])
        track = Track.joined([move.track for move in moves]).rows(rows)
        frames = np.arange(len(track))
        freedom = smooth_step(frames[::-1] / _FADE) * (smooth_step(frames / _FADE) if first else 1.0)
        aloft, task = np.concatenate([move.aloft for move in moves])[rows], brief.task_at(key.frame - 1)
        limits = Limits(brief.settings.limits, task.limits if task else {})
        span = Span(self._rig, obstacles, limits, freedom, aloft, carry.hands if carry else ())
        down = np.concatenate([np.full(len(move.track), float(move.stays_down)) for move in moves])[rows]
        keep_feet_in_reach(track, self._rig.skeleton, freedom * smoothed(down, 2.0), span.free_hands)
        yield from avoid(track, span)
        return track

    def _walk(self, start: Track, end: Track, first: int, last: int, carry: Carry | None, obstacles: Obstacles) -> Move:
        skeleton, ground, busy = (
            self._rig.skeleton,
            self._ground(start, first, last, carry),
            carry.hands if carry else (),
        )
        count = len(ground.yaws)
        posture = start.placed(-ground.positions[0], np.zeros(1)).placed(np.zeros(3), -ground.yaws[:1])
        if carry is not None:
            frames = _matrices(ground)
            self._moves[carry.object][first : last + 1] = (
                frames @ inverted(frames[0]) @ self._moves[carry.object][first]
            )
        if self._walker is not None and carry is None:  # a library's trunk would take the hands off the load
            poses = self._walker(start.poses(self._rig), ground.positions, about_up(ground.yaws)[:, :, 2])
            return Move(Track.of(self._rig, poses), np.zeros((count, 2)))
        prints, wanted = footprints_of(posture.placed(ground.positions[-1], ground.yaws[-1:]), 0), footprints_of(end, 0)
        misses = np.abs([wanted[foot][:3] - prints[foot][:3] for foot in FEET])
        if misses.max() < _STEPS_INTO_STANCE * skeleton.size and misses[:, 1].max() < 0.025:
            prints = wanted
        paths = foot_paths(skeleton, ground, footprints_of(start, 0), prints, obstacles)
        track = walking(skeleton, posture, ground, paths, busy)
        return Move(track, np.stack([paths[foot].aloft for foot in FEET], axis=1))

    def _ground(self, start: Track, first: int, last: int, carry: Carry | None) -> Ground:
        """The route, which may begin a little off from where the person stands."""
        route = self._brief.route
        keys = (first <= route.frames) & (route.frames <= last)
        known, fronts = route.frames[keys], transform_directions(self._to_kimodo, route.fronts[keys])
        values = np.c_[transform_points(self._to_kimodo, route.positions[keys]), np.unwrap(np.arctan2(*fronts.T[::2]))]
        frames = np.arange(first, last + 1)
        if len(known) > 1:
            values = PchipInterpolator(known, values)(np.clip(frames, known[0], known[-1]))
        values = np.broadcast_to(values, (len(frames), 4)).copy()
        values[:, 3] = smoothed(values[:, 3], 2.0)
        stands = np.r_[start.goals.root.position[0] * (1, 0, 1), start.goals.root.angles[0, 0]]
        if carry is not None:  # the hips of someone with a load are not quite over their spot
            path, planned = self._moves[carry.object], _matrices(Ground(values[:1, :3], values[:1, 3]))[0]
            spot = path[first] @ inverted(path[known[0]]) @ planned
            stands = np.r_[spot[:3, 3], np.arctan2(spot[0, 2], spot[2, 2])]
        offset = np.r_[stands[:3] - values[0, :3], shorter_way(stands[3] - values[0, 3])]
        values += offset * (1 - smooth_step((frames - max(known[0] - 4, first)) / _JOINING))[:, None]
        return Ground(values[:, :3], values[:, 3])

    def _move(self, start: Track, end: Track, first: int, last: int, carry: Carry | None) -> Move:
        brief, rig, count = self._brief, self._rig, last - first + 1
        stage = next(stage for stage in brief.stages if stage.last_frame >= last)
        kind = stage.name.partition(" ")[0]
        if carry is not None:
            return self._handle(start, end, self._moves[carry.object][first : last + 1], carry, kind != "lift")
        if kind == "sit":
            is_whole = first < stage.first_frame and any(task.key_frame == last for task in brief.tasks)
            return transitions.sitting_down(rig, start, end, count, is_whole)
        if kind == "stand":
            return transitions.sitting_down(rig, end, start, count, True).reversed()
        hands = next((one.hands for one in brief.carries if one.first_frame == last or one.last_frame == first), ())
        if kind == "release":
            return transitions.reaching(rig, end, start, count, hands).reversed()
        return transitions.reaching(rig, start, end, count, hands)

    def _handle(self, start: Track, end: Track, path: Floats, carry: Carry, steps_first: bool) -> Move:
        scene, own_to_world = self._brief.scene, self._brief.kimodo_to_world @ self._moves[carry.object][0]
        assert scene is not None
        family = map(scene.__getitem__, scene.family(carry.object) if carry.object in scene else ())
        thing = Obstacles([item for item in family if item.mesh is not None], own_to_world, self._rig.device)
        loads.ease(path)
        move = transitions.handling(self._rig, start, end, carry.hands, path, steps_first)
        if loads.swing_out(path, thing, move.track.poses(self._rig)):
            transitions.keep_hold(move.track, start, end, carry.hands, path)
        return move

    def _obstacles(self, first: int, key: KeyedPose, carry: Carry | None) -> Obstacles:
        brief, route = self._brief, self._brief.route
        scene, task = brief.scene_at(first), brief.task_at(key.frame - 1)
        assert scene is not None
        left_out = (*(task.ignored_obstacles if task else ()), *([carry.object] if carry else ()))
        skipped = {member for name in left_out if name in scene for member in scene.family(name)}
        points = np.r_[route.positions[(first <= route.frames) & (route.frames <= key.frame)], key.pose.positions]
        near = scene.solids_within(points.min(axis=0) - (1.2, 1.2, 0.3), points.max(axis=0) + np.array([1.2, 1.2, 2.0]))
        return Obstacles([item for item in near if item.name not in skipped], brief.kimodo_to_world, self._rig.device)


def _matrices(ground: Ground) -> Floats:
    return rigid_matrices(about_up(ground.yaws), ground.positions)
