"""A way into a seat with something in the hands. The body goes as it would without, and the load is kept upright."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, vec3
from ...base.coordinates import inverted, rigid_matrices, stance_to_world, transform_points, transform_rows, translation
from ...base.curves import blurred, faded, running_max, running_min, smooth_step, smoothed
from ...base.rotations import blended
from ...body.hands import HANDS
from ...body.ik import PoseBatch
from ...body.pose import Pose
from ...body.poses import Poses
from ...interactions.phase import ObjectMotion
from ...plan.carrying import Held
from ...plan.phase import SolvedPhase
from ...plan.track import Track, about_up
from ...scene.obstacles import Obstacles
from ...scene.samples import surface_points_world
from ...solver.check import Check
from ...solver.checks.crossing import ARM_PARTS, Crossing
from ...solver.checks.surfaces import Penetration
from ...solver.judge import Judge
from ...solver.reasons import Reason
from ..situation import Situation
from ..standing import core_parts
from ..ways import loads
from ..ways.passage import FADE
from ..ways.shapes import keep_hold

_REACH = 3.0
_MOST_POINTS = 80
_RIDES_WITH_SHOULDERS = (0.7, 0.35, 0.7)
_LOWERED_FROM = 0.1  # metres; onto a higher seat the hips hardly go down, so time leads instead
_LOOKS_EVERY = 3  # frames
_MOVES_EARLY = 9  # frames
_SMOOTHING = 3.5  # frames
# An adult's metres.
_DETOURS = np.array(list(product((0.0,), np.arange(0.0, 0.4, 0.05), (0.0, 0.05, 0.1, 0.16, -0.07, -0.13))))
_CLEAR_BY = 0.025
_COST_OF_CROWDING = 30.0  # against a metre of detour
_MAY_PRESS = 0.02
_MAY_FALL_SHORT = 0.02


class Holding(NamedTuple):
    """A pose with its hands on a load, and the load's matrix."""

    pose: Pose
    object_to_world: Floats

    @classmethod
    def upright(cls, held: Held, spot_world: Floats, front_world: Floats) -> "Holding":
        return cls(held.pose_at(spot_world, front_world), held.object_at(spot_world, front_world))


@dataclass(frozen=True, eq=False)
class Laden:
    """`phases` lead from standing into a seat with empty hands. They are to begin as `first` and end as `last`."""

    situation: Situation
    phases: Sequence[SolvedPhase]
    held: Held
    first: Holding
    last: Holding

    def solve(self) -> tuple[tuple[SolvedPhase, ...], Reason | None]:
        """The phases with the load, and what is in its way."""
        rig = self.situation.rig
        track = Track.of(rig, self._poses_stance)
        ends = Track.of(rig, Poses.of([self.first.pose, self.last.pose]).transformed(inverted(self._to_world)))
        start = ends.rows([0])
        end = ends.rows([1])
        frames = self._carried(track)
        frames[:, :3, 3] += self._detours(track, frames)
        self._turn_elbows(track, start, end)
        keep_hold(track, start, end, self.held.hands, frames)
        track = track.eased_into(end, min(2 * FADE, len(track) - 1))
        poses = track.poses(rig)
        path = loads.path_of(frames, self.first.object_to_world, self._to_world)
        return self._cut(poses.transformed(self._to_world), path), self._fault(track, poses, frames)

    @cached_property
    def _to_world(self) -> Floats:
        pose = self.last.pose
        return stance_to_world((*pose.root_position[:2], self.phases[-1].floor), pose.front)

    @cached_property
    def _tracks(self) -> list[Poses]:
        return [phase.track for phase in self.phases if phase.track is not None]

    @cached_property
    def _poses_stance(self) -> Poses:
        """Each phase begins on the last one's final frame, which is kept once."""
        parts = [self._tracks[0], *(track.rows(slice(1, None)) for track in self._tracks[1:])]
        return Poses.joined(parts).transformed(inverted(self._to_world))

    @cached_property
    def _seatedness(self) -> Floats:
        """From 0 on the first frame to 1 on the last."""
        heights = self._poses_stance.root_positions[:, 1]
        by_time = smooth_step(np.linspace(0, 1, len(heights)))
        drop = heights[0] - heights[-1]
        if drop < _LOWERED_FROM:
            return by_time
        return smoothed(np.maximum.accumulate(np.clip((heights[0] - heights) / drop, 0, 1)), _SMOOTHING)

    def _carried(self, track: Track) -> Floats:
        """The load's frames (T, 4, 4). It keeps its place before the trunk, which changes as the hips go down."""
        poses = self._poses_stance
        shoulders = poses.positions[:, [poses.skeleton.limbs[hand].upper for hand in HANDS]].mean(axis=1)
        chests = poses.root_positions + (shoulders - poses.root_positions) * _RIDES_WITH_SHOULDERS
        carriers = rigid_matrices(about_up(track.goals.root.angles[:, 0]), chests)
        ends = loads.frames_of(np.array([self.first.object_to_world, self.last.object_to_world]), self._to_world)
        first, last = (inverted(carriers[row]) @ end for row, end in zip((0, -1), ends, strict=True))
        shares = self._seatedness
        origins = first[:3, 3] + shares[:, None] * (last[:3, 3] - first[:3, 3])
        return carriers @ rigid_matrices(blended(first[None, :3, :3], last[None, :3, :3], shares), origins)

    def _detours(self, track: Track, frames: Floats) -> Floats:
        """Shifts (T, 3) that lift it over knees, chairs and the table, and keep it off the chest."""
        count = len(frames)
        rows = np.unique([*range(0, count, _LOOKS_EVERY), count - 1])
        size = self.situation.skeleton.size
        turns = about_up(track.goals.root.angles[:, 0])
        costs = np.zeros((len(rows), len(_DETOURS)))
        for number, detour in enumerate(size * _DETOURS):
            tried = frames[rows].copy()
            tried[:, :3, 3] += turns[rows] @ detour
            gaps = np.minimum(
                self._gaps_to_the_scene(tried, rows)[0], -self._depths_in(self._poses_stance, tried, rows)
            )
            costs[:, number] = _COST_OF_CROWDING * np.maximum(_CLEAR_BY * size - gaps, 0) + np.linalg.norm(detour)
        best = size * _DETOURS[costs.argmin(axis=1)]
        wanted = np.stack([np.interp(np.arange(count), rows, axis) for axis in best.T], axis=1)
        window = 2 * _MOVES_EARLY + 1
        furthest = running_max(wanted.clip(min=0), window)
        furthest += running_min(wanted.clip(max=0), window)
        local = faded(np.arange(count), 2 * FADE)[:, None] * blurred(furthest, _SMOOTHING)
        return np.asarray(np.einsum("tab,tb->ta", turns, local))

    def _turn_elbows(self, track: Track, start: Track, end: Track) -> None:
        """In place."""
        turns = about_up(track.goals.root.angles[:, 0])
        for hand in self.held.hands:
            first = start.goals.limbs[hand].pole[0] @ turns[0]
            last = end.goals.limbs[hand].pole[0] @ turns[-1]
            poles = first + self._seatedness[:, None] * (last - first)
            track.goals.limbs[hand].pole[:] = np.einsum("tab,tb->ta", turns, poles)

    @cached_property
    def _load(self) -> tuple[Obstacles, Floats]:
        """Its shape and some points of it, in its own frame."""
        there = self.situation.with_object_at(self.held.object, self.first.object_to_world)
        own_to_world = translation(self.first.object_to_world[:3, 3])
        points = surface_points_world(there.scene, self.held.object) - own_to_world[:3, 3]
        shape = there.all_surroundings.only(self.held.object).obstacles(own_to_world)
        return shape, points[:: max(len(points) // _MOST_POINTS, 1)]

    @cached_property
    def _scenery(self) -> list[tuple[Obstacles, Floats]]:
        """What stays put, and then a chair that does not. Each has the moves (T, 4, 4) that take the person to it."""
        surroundings = self.situation.surroundings.without(self.held.object)
        count = len(self._poses_stance)
        names = list(dict.fromkeys(name for phase in self.phases for name in phase.furniture_tracks))
        found = [(surroundings.without(*names).around(self._to_world, _REACH), np.tile(np.eye(4), (count, 1, 1)))]
        if names:
            now = self.situation.scene[names[0]].object_to_world
            paths = [
                phase.furniture_tracks.get(names[0], np.tile(now, (len(track), 1, 1)))[bool(number) :]
                for number, (phase, track) in enumerate(zip(self.phases, self._tracks, strict=True))
            ]
            back = inverted(self._to_world) @ now @ np.linalg.pinv(np.concatenate(paths)) @ self._to_world
            found.append((surroundings.only(*names).obstacles(self._to_world), back))
        return found

    def _gaps_to_the_scene(self, frames: Floats, rows: Ints) -> tuple[Floats, list[str | None]]:
        """For the load on some rows: the least gap of each, and what that is to."""
        reach = 2 * _CLEAR_BY * self.situation.skeleton.size
        gaps = np.full(len(rows), reach)
        names: list[str | None] = [None] * len(rows)
        for obstacles, moves in self._scenery:
            hits = obstacles.nearest(transform_rows(moves[rows] @ frames, self._load[1]), reach)
            for row in np.flatnonzero(hits.distances.min(axis=1) < gaps):
                gaps[row] = hits.distances[row].min()
                names[row] = obstacles.name(hits.obstacles[row, hits.distances[row].argmin()])
        return gaps, names

    def _depths_in(self, poses: Poses, frames: Floats, rows: Ints) -> Floats:
        """How far the load is inside the trunk or the legs on some rows. Negative is a gap."""
        skeleton = poses.skeleton
        spheres = skeleton.spheres_of(*core_parts(skeleton))
        radii = skeleton.spheres.radii[spheres]
        offsets = poses.sphere_centres[rows][:, spheres] - frames[:, None, :3, 3]
        centres_load = np.einsum("tsa,tab->tsb", offsets, frames[:, :3, :3])
        reach = radii.max() + 2 * _CLEAR_BY * skeleton.size
        return np.asarray((radii - self._load[0].nearest(centres_load, reach).distances).max(axis=1))

    def _fault(self, track: Track, poses: Poses, frames: Floats) -> Reason | None:
        situation = self.situation
        rig = situation.rig
        limits = situation.limits
        name = self.held.object
        rows = np.arange(len(poses))
        places = transform_points(self._to_world, frames[:, :3, 3])
        gaps, names = self._gaps_to_the_scene(frames, rows)
        if (limit := min(limits.of("load_clearance"), gaps[0], gaps[-1])) > gaps[worst := int(gaps.argmin())]:
            return Reason.of("load_clearance", name, names[worst], vec3(places[worst]), float(gaps[worst]), limit)
        depths = self._depths_in(poses, frames, rows)
        if (limit := max(_MAY_PRESS, depths[0], depths[-1])) < depths[worst := int(depths.argmax())]:
            return Reason.of("way_in", "body", name, vec3(places[worst]), float(depths[worst]), limit)
        for hand in self.held.hands:
            wrists = poses.positions[:, rig.skeleton.limbs[hand].end]
            short = np.linalg.norm(wrists - track.goals.limbs[hand].position, axis=1)
            if short[worst := int(short.argmax())] > _MAY_FALL_SHORT:
                return Reason.of("grasp", hand, name, vec3(places[worst]), float(short[worst]), _MAY_FALL_SHORT)
        for obstacles, moves in self._scenery:
            arms: list[Check] = [
                Penetration(rig, obstacles, limits, "way_in", ARM_PARTS),
                Crossing(rig, obstacles, limits, ARM_PARTS),
            ]
            judge = Judge(arms, obstacles, own=())
            readings = judge.measure(PoseBatch.of(rig, poses.transformed(moves)))
            if (misses := judge.excess(readings.values).max(axis=1)).any():
                return judge.reasons(readings, int(misses.argmax()))[0]
        return None

    def _cut(self, poses_world: Poses, path: Floats) -> tuple[SolvedPhase, ...]:
        firsts = accumulate((len(track) - 1 for track in self._tracks), initial=0)
        phases = []
        for phase, track, first in zip(self.phases, self._tracks, firsts, strict=False):
            rows = slice(first, first + len(track))
            phases.append(
                replace(
                    phase,
                    prompt=self.situation.while_holding(phase.prompt),
                    pose=self.last.pose if phase is self.phases[-1] else poses_world[rows.stop - 1],
                    contacts=tuple(one for one in phase.contacts if one.limb not in self.held.hands),
                    object_motion=ObjectMotion.HELD,
                    load=self.held.load,
                    track=poses_world.rows(rows),
                    load_track=path[rows],
                )
            )
        return tuple(phases)
