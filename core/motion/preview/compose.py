"""A whole clip in Kimodo's space: the plan's own tracks, and a walk along its route between them."""

from collections.abc import Callable

import numpy as np

from ...actions.standing import standing_pose
from ...actions.ways import loads
from ...actions.ways.passage import FADE
from ...actions.ways.tracks import with_tracks
from ...base.arrays import Floats
from ...base.coordinates import inverted, rigid_matrices, transform_directions, transform_points
from ...base.curves import smooth_step, smoothed
from ...base.errors import SmartSocketsError
from ...base.stepwise import Stepwise
from ...body.poses import Poses
from ...body.rig import rig_of
from ...plan.feet import LIFT, footprints_of, keep_feet_in_reach, lift_of, travel_of
from ...plan.ground import Ground
from ...plan.motion import Motion
from ...plan.plan import Carry, Plan
from ...plan.track import FEET, Track, about_up, shorter_way
from ...scene.obstacles import Obstacles
from ...solver.detours import Span, avoid
from ...solver.limits import Limits
from .breathing import breathing
from .footsteps import footsteps
from .gait import walking
from .gaze import look_at, sight_of

Walker = Callable[[Poses, Floats, Floats], Poses]
"""Takes the one pose to begin in, and spots (T, 3) and fronts (T, 3) to follow, and gives T poses with planted feet.
All are in Kimodo's space."""

_JOINING = 15  # frames over which a walk merges into its route, and into the pose at its end
_JOINS_BEFORE_THE_ROUTE = 4
_CLOSING_STEP = 9  # frames
_NEEDS_A_STEP = 0.004
_REACH = 1.2
_SHINS = ("left_shin", "right_shin")
_SHINS_KEEP_OFF = 0.006  # a turn swings one back at the seat, and on another body it goes a little further
_STRAIGHTEST = 0.998  # of a leg, as at a heel strike


def preview_stepwise(plan: Plan, walker: Walker | None = None, first_frame: int = 0) -> Stepwise[Motion]:
    """With no `walker`, the walking is procedural. Walks that end before `first_frame` are left out."""
    route = plan.actor.route
    if plan.scene is None or plan.actor.skeleton is None or not len(route.frames) or np.isnan(route.fronts).any():
        raise SmartSocketsError("a preview needs an exported clip, whose route has a heading at every key")
    plan = yield from with_tracks(plan)
    return (yield from _Composer(plan, walker).compose(first_frame))


class _Composer:
    def __init__(self, plan: Plan, walker: Walker | None) -> None:
        actor = plan.actor
        assert actor.skeleton is not None
        self._plan = plan
        self._actor = actor
        self._walker = walker
        self._rig = rig_of(actor.skeleton, plan.settings.device)
        self._world_to_kimodo = inverted(actor.kimodo_to_world)
        self._load_frames = {name: loads.frames_of(path, actor.kimodo_to_world) for name, path in plan.objects.items()}
        self._at_ease = Poses.of([standing_pose(self._rig, *actor.kimodo_to_world[:3, [3, 2]].T)])

    def compose(self, first_frame: int) -> Stepwise[Motion]:
        actor = self._actor
        parts = [self._at_ease]
        frame = 0  # that of the last pose so far
        for phase in actor.phases:
            if phase.track is None:
                continue
            yield "Posing the preview"
            begins = max(phase.first_frame - 1, 0)
            if begins >= first_frame and np.any((frame < actor.route.frames) & (actor.route.frames <= begins)):
                walk = yield from self._walk(parts[-1].rows([-1]), phase.track.rows([0]), frame, begins)
                parts[-1] = parts[-1].rows(slice(None, -1))
                parts += [walk.rows(slice(None, -1)), phase.track]
            else:
                parts += [parts[-1].rows([-1] * (begins - frame)), phase.track.rows(slice(1, None))]
            frame = begins + len(phase.track) - 1
        poses = Poses.joined(parts)
        objects = {
            name: loads.path_of(self._load_frames[name], path[0], actor.kimodo_to_world)
            for name, path in self._plan.objects.items()
        }
        poses = poses.rows(np.minimum(np.arange(actor.frame_count), len(poses) - 1))
        yield "Posing the preview"
        return Motion(breathing(poses, actor, self._rig), objects)

    def _walk(self, start_world: Poses, end_world: Poses, first: int, last: int) -> Stepwise[Poses]:
        """From one pose on a frame to another. The first is held until its stage ends."""
        actor = self._actor
        rig = self._rig
        start, end = (self._track_of(pose) for pose in (start_world, end_world))
        sets_off = next(stage.last_frame for stage in actor.stages if stage.last_frame >= first) if first else 0
        carry = next((one for one in actor.carries if one.first_frame <= first and last <= one.last_frame), None)
        obstacles = self._obstacles(sets_off, last, carry)
        ground = self._ground(start, sets_off, last, carry)
        track, aloft = self._stride(start, end, ground, sets_off, carry, obstacles)
        frames = np.arange(len(track))
        freedom = smooth_step(frames[::-1] / FADE) * (smooth_step(frames / FADE) if first else 1.0)
        task = actor.task_at(last)
        limits = Limits(self._plan.settings.limits, task.limits if task else {})
        limits = limits.under(
            {f"penetration:{shin}": limits.of("penetration", shin) - _SHINS_KEEP_OFF for shin in _SHINS}
        )
        span = Span(rig, obstacles, limits, freedom, aloft, carry.hands if carry else (), route=ground.positions)
        keep_feet_in_reach(track, rig.skeleton, freedom, span.free_hands, straightest=_STRAIGHTEST)
        if first:
            track.ease_from(start, FADE)
        track = _eased_into(track, end, aloft, LIFT * rig.skeleton.size)
        yield "Posing the preview"
        yield from avoid(track, span)
        walked = track.poses(rig).transformed(actor.kimodo_to_world)
        return Poses.joined([start_world.rows([0] * (sets_off - first)), walked])

    def _track_of(self, poses_world: Poses) -> Track:
        return Track.of(self._rig, poses_world.transformed(self._world_to_kimodo))

    def _stride(
        self, start: Track, end: Track, ground: Ground, first: int, carry: Carry | None, obstacles: Obstacles
    ) -> tuple[Track, Floats]:
        """The walk, and how far each foot is aloft (T, 2)."""
        skeleton = self._rig.skeleton
        last = first + len(ground.yaws) - 1
        if self._walker is not None and carry is None:  # a library's trunk would take the hands off a load
            poses = self._walker(start.poses(self._rig), ground.positions, about_up(ground.yaws)[:, :, 2])
            return Track.of(self._rig, poses), np.zeros((len(poses), len(FEET)))
        posture = self._track_of(self._at_ease)
        if carry is not None:
            posture = start.placed(-ground.positions[0], np.zeros(1)).placed(np.zeros(3), -ground.yaws[:1])
            spots = _matrices(ground)
            load_frames = self._load_frames[carry.object]
            load_frames[first : last + 1] = spots @ inverted(spots[0]) @ load_frames[first]
        steps = footsteps(skeleton, ground, footprints_of(start, 0), footprints_of(end, 0), obstacles)
        track = walking(self._rig, posture, ground, steps, carry.hands if carry else (), self._plan.settings.seed)
        task = self._actor.task_at(last)
        if task is not None and (sight := sight_of(task)) is not None:
            look_at(track, skeleton, ground, transform_points(self._world_to_kimodo, sight))
        return track, np.stack([steps.paths[foot].aloft for foot in FEET], axis=1)

    def _ground(self, start: Track, first: int, last: int, carry: Carry | None) -> Ground:
        """The route, which may begin a little off from where the person stands."""
        route = self._actor.route
        keys = (first <= route.frames) & (route.frames <= last)
        known = route.frames[keys]
        fronts = transform_directions(self._world_to_kimodo, route.fronts[keys])
        spots = transform_points(self._world_to_kimodo, route.positions[keys])
        values = np.c_[spots, np.unwrap(np.arctan2(fronts[:, 0], fronts[:, 2]))]
        frames = np.arange(first, last + 1)
        if len(known) > 1:
            from scipy.interpolate import PchipInterpolator  # slow to load, and a plain export has no preview

            values = PchipInterpolator(known, values)(np.clip(frames, known[0], known[-1]))
        values = np.broadcast_to(values, (len(frames), 4)).copy()
        values[:, 3] = smoothed(values[:, 3], 2.0)
        stands = np.r_[start.goals.root.position[0] * (1, 0, 1), start.goals.root.angles[0, 0]]
        if carry is not None:  # the hips of someone with a load are not quite over their spot
            load_frames = self._load_frames[carry.object]
            planned = _matrices(Ground(values[:1, :3], values[:1, 3]))[0]
            spot = load_frames[first] @ inverted(load_frames[known[0]]) @ planned
            stands = np.r_[spot[:3, 3], np.arctan2(spot[0, 2], spot[2, 2])]
        offset = np.r_[stands[:3] - values[0, :3], shorter_way(stands[3] - values[0, 3])]
        joins_from = max(known[0] - _JOINS_BEFORE_THE_ROUTE, first)
        values += offset * (1 - smooth_step((frames - joins_from) / _JOINING))[:, None]
        return Ground(values[:, :3], values[:, 3])

    def _obstacles(self, first: int, last: int, carry: Carry | None) -> Obstacles:
        route = self._actor.route
        surroundings = self._plan.surroundings_at(first, self._actor.task_at(last))
        spots = route.positions[(first <= route.frames) & (route.frames <= last)]
        return surroundings.without(*([carry.object] if carry else ())).around(
            self._actor.kimodo_to_world, _REACH, spots
        )


def _eased_into(track: Track, end: Track, aloft: Floats, lift: float) -> Track:
    """The walk, ending in one frame of another track. A foot that is not there yet takes a step, and does not slide."""
    frames_to_go = np.arange(len(track))[::-1]
    for number, foot in enumerate(FEET):
        ankles = track.goals.limbs[foot].position
        miss = end.goals.limbs[foot].position[0] - ankles[-1]
        if np.linalg.norm(miss[::2]) > _NEEDS_A_STEP:
            shares = number + 1 - frames_to_go.astype(float) / min(_CLOSING_STEP, max(len(track) - 1, 1) / 2)
            ankles += travel_of(shares)[:, None] * miss
            ankles[:, 1] += lift * np.maximum(lift_of(shares) / 2 - aloft[:, number], 0.0)
    backwards = track.rows(frames_to_go)
    backwards.ease_from(end, _JOINING)
    return backwards.rows(frames_to_go)


def _matrices(ground: Ground) -> Floats:
    return rigid_matrices(about_up(ground.yaws), ground.positions)
