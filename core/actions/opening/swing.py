"""The frames on which a part moves: footwork along a course, a stoop that keeps the handle in reach, and the hand."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, unit, vec3
from ...base.coordinates import transform_points
from ...base.curves import blurred, cheapest_sequence, running_max, smooth_step, smoothed
from ...base.rotations import blended
from ...base.stepwise import Stepwise
from ...body.ik import PoseBatch
from ...body.poses import Poses
from ...plan.feet import footprints_of, keep_feet_in_reach, smoothly_above
from ...plan.track import FEET, Track, shorter_way
from ...solver.checks.self_collision import SelfCollision
from ...solver.detours import Span, avoid
from ...solver.judge import Judge
from ...solver.reasons import Reason
from ..entries.edging import evenly
from ..entries.footwork import Footwork, clear_prints, footwork, on_footwork, usual_prints
from ..entries.stations import ground_of
from ..ways.passage import FADE, FURTHEST_DETOUR
from ..ways.passing import Finding, Passing
from ..ways.shapes import Curve
from .course import Course
from .stances import HOPELESS, Reaching

_FEWEST_FRAMES = 42
_SLOWER_A_METRE_UP = 1.0  # the body rises or sinks with it
_FRAMES_A_METRE = 55  # of the handle
_PATH_SMOOTHING = 4.0  # stations
_TIMED_EVERY = 3  # frames
_VALUES_TIMED = 40
_COST_OF_SPEED = 1.5  # at the mean speed, for each timed frame
_SMOOTHING = 4.0  # frames
_STOOP_SMOOTHING = 5.0
_STOOPS_AHEAD = 9  # frames, both ways together
_EASES_OVER = 10  # frames
_STRAIGHTEST_ARM = 0.96
_LOOSER_IN_PASSING = 0.01
_SPARING_PASSES = 3
_SOLE_MAY_PRESS = 0.005
_HAND_ON_THE_THIGH_FROM = (0.08, 0.2)  # an adult's metres of crouch
_BALANCING_PASSES = 2
_BALANCED_WITHIN = 0.035
_MOST_LEAN_IN = 0.1
_MOST_GLANCE = np.radians(45)
_GLANCE = 0.6  # of the way to the handle
_TWIST = 0.3


class Swung(NamedTuple):
    """In the leaf's frame: a pose and a value of the joint a frame, and the station that it ends on."""

    poses: Poses
    values: Floats
    last_station: Floats
    finding: Finding


@dataclass(frozen=True, eq=False)
class Swing:
    """It begins in the accepted key pose, the one frame `key`."""

    reaching: Reaching
    course: Course
    key: Track

    @cached_property
    def passing(self) -> Passing:
        leaf = self.reaching.leaf
        situation = leaf.situation
        hand = self.reaching.grip.hand
        return Passing(situation.rig, situation.limits, "swing", leaf.fixed, leaf.moving, self.key, hooked=hand)

    @cached_property
    def _of_itself(self) -> Judge:
        leaf = self.reaching.leaf
        return Judge([SelfCollision(leaf.situation.rig, leaf.situation.limits)], leaf.fixed, own=())

    def solve(self) -> Stepwise[Swung]:
        leaf = self.reaching.leaf
        situation = leaf.situation
        rig = situation.rig
        grip = self.reaching.grip
        steps = self._steps()
        values = self._timed(steps.stations)
        curve = self._shaped(steps, values)
        yield f"Following the handle of {situation.slot.object}"
        track = curve.track
        poses = track.poses(rig)
        finding = self._judged(poses, values)
        if finding.miss < FURTHEST_DETOUR:
            held = situation.progress.held
            busy = (grip.hand, *(held.hands if held else ()))
            yield from avoid(track, Span(rig, leaf.fixed, situation.limits, self._freedom(values), curve.aloft, busy))
            bent = track.poses(rig)
            if (mended := self._judged(bent, values)).miss <= finding.miss:
                poses = bent
                finding = mended
        return Swung(poses, values, steps.stations[-1], finding)

    def _judged(self, poses: Poses, values: Floats) -> Finding:
        """The body stays out of things and of itself, and the hand on the part."""
        grip = self.reaching.grip
        leaf = grip.leaf
        batch = PoseBatch.of(leaf.situation.rig, poses)
        finding = self.passing.finding(batch, leaf.moves(values))
        readings = self._of_itself.measure(batch)
        misses = (readings.values - self._of_itself.limits - _LOOSER_IN_PASSING).max(axis=1)
        if misses.max() > finding.miss:
            frame = int(misses.argmax())
            reason = self._of_itself.reasons(readings, frame)[0]
            finding = finding._replace(miss=float(misses[frame]), reason=reason, pose_stance=poses[frame], frame=frame)
        gaps = grip.gaps(poses, values)
        frame = int(gaps.argmax())
        gap = float(gaps[frame])
        limit = leaf.situation.limits.of("grasp", grip.hand) + _LOOSER_IN_PASSING
        if gap - limit <= finding.miss:
            return finding
        handle = vec3(transform_points(leaf.stance_to_world, leaf.handles_at(values[frame])))
        reason = Reason.of("grasp", grip.hand, leaf.name, handle, gap, limit)
        return finding._replace(miss=gap - limit, reason=reason, pose_stance=poses[frame], frame=frame)

    @staticmethod
    def _freedom(values: Floats) -> Floats:
        return smooth_step(np.arange(len(values)) / FADE)

    def _steps(self) -> Footwork:
        """With enough frames of standing for the part to move at an easy pace."""
        leaf = self.reaching.leaf
        skeleton = leaf.situation.skeleton
        course = self.course
        first = footprints_of(self.key, 0)
        path = course.stations[:1]
        last = first
        if not course.stands_still:
            path = evenly(smoothed(evenly(course.stations), _PATH_SMOOTHING))
            last = clear_prints(skeleton, usual_prints(skeleton, path[-1]), leaf.fixed)
        steps = footwork(skeleton, path, first, last, leaf.fixed)
        travel = np.linalg.norm(np.diff(leaf.handles_at(course.values), axis=0), axis=1).sum()
        travel += _SLOWER_A_METRE_UP * np.ptp(leaf.handles_at(course.values)[:, 1])
        spare = max(max(_FEWEST_FRAMES, round(_FRAMES_A_METRE * travel)) - len(steps.stations), _EASES_OVER)
        return steps.held(spare // 2, spare - spare // 2)

    def _timed(self, stations: Floats) -> Floats:
        """The joint's value on each frame: as even a pace as keeps the handle in reach and the part off the body."""
        first, last = self.course.values[[0, -1]]
        frames = np.arange(len(stations))
        if self.course.stands_still:
            return first + (last - first) * smooth_step(frames / frames[-1])
        rows = np.linspace(0, frames[-1], len(frames) // _TIMED_EVERY).round().astype(int)
        shares = np.linspace(0, 1, _VALUES_TIMED)
        pairs = np.repeat(stations[rows], len(shares), axis=0), np.tile(first + (last - first) * shares, len(rows))
        costs = np.minimum(self.reaching.stances(*pairs).costs, 3 * HOPELESS).reshape(len(rows), -1)
        speeds = (shares - shares[:, None]) * len(rows)
        moving = np.where(speeds >= 0, _COST_OF_SPEED * speeds**2, np.inf)
        costs[0, 1:] = costs[-1, :-1] = np.inf
        chosen = cheapest_sequence(costs, moving)
        gone = np.interp(frames, rows, shares[chosen])
        # It sets off and comes to rest gently.
        paces = blurred(np.diff(gone), _SMOOTHING)
        paces *= smooth_step(frames[1:] / _EASES_OVER) * smooth_step(frames[:0:-1] / _EASES_OVER)
        return first + (last - first) * np.r_[0.0, np.cumsum(paces)] / paces.sum()

    def _shaped(self, steps: Footwork, values: Floats) -> Curve:
        reaching = self.reaching
        rig = reaching.stoops.rig
        hand = reaching.grip.hand
        places = reaching.stoops.places_of(reaching.stances(steps.stations, values).postures)
        # The body gets down in good time, since a late one would lose the handle.
        places = running_max(places, _STOOPS_AHEAD)
        track = reaching.stoops.track_at(blurred(places, _STOOP_SMOOTHING))
        self._turn_to_the_handle(track, steps.stations, values)
        made = track.placed(*ground_of(steps.stations))
        if self.course.stands_still:
            track = track.placed(*ground_of(steps.stations))
            curve = Curve(track, steps.aloft)
        else:
            curve = on_footwork(rig.skeleton, track, steps)
            track = curve.track
        shoulder = rig.skeleton.limbs[hand].upper
        goal = track.goals.limbs[hand]
        reaching.grip.put_on(track, values)
        self._begin_in_the_key_pose(track)

        freedom = self._freedom(values)
        self._keep_balance(track, freedom)
        arms = goal.position - track.solved(rig).host_positions[:, shoulder]
        short = np.linalg.norm(arms, axis=1) - _STRAIGHTEST_ARM * rig.skeleton.limb_length(hand)
        lean_in = (freedom * smoothly_above(np.clip(short, 0.0, _MOST_LEAN_IN)))[:, None] * unit(arms)
        track.goals.root.position[:] += lean_in
        track.goals.limbs[f"{reaching.stoops.free_side}_hand"].position[:] += lean_in
        keep_feet_in_reach(track, rig.skeleton, freedom, (f"{reaching.stoops.free_side}_hand",))
        self._spare_the_legs(track, freedom)
        self._keep_on_the_thigh(track, made, freedom)
        unseated = goal.position.copy()
        reaching.grip.seat(track, values)
        goal.position[:] = unseated + freedom[:, None] * (goal.position - unseated)
        return curve

    def _keep_balance(self, track: Track, freedom: Floats) -> None:
        """In place: the hips go where they keep the centre of mass near the middle of the feet."""
        rig = self.reaching.stoops.rig
        skeleton = rig.skeleton
        free_hand = track.goals.limbs[f"{self.reaching.stoops.free_side}_hand"]
        for _ in range(_BALANCING_PASSES):
            centres = track.solved(rig).host_centres
            weights = (skeleton.sphere_masses / skeleton.mass) @ centres
            to_the_feet = (centres[:, skeleton.spheres_of(*FEET)].mean(axis=1) - weights) * (1, 0, 1)
            too_far = np.maximum(np.linalg.norm(to_the_feet, axis=1) - _BALANCED_WITHIN * skeleton.size, 0.0)
            shifts = blurred(too_far[:, None] * unit(to_the_feet), _SMOOTHING)
            for position in (track.goals.root.position, free_hand.position):
                position += freedom[:, None] * shifts

    def _keep_on_the_thigh(self, track: Track, made: Track, freedom: Floats) -> None:
        """In place: a free hand that the posture was `made` with on a thigh goes where the feet have taken that."""
        stoops = self.reaching.stoops
        if stoops.held is not None:
            return
        skeleton = stoops.rig.skeleton
        leg = skeleton.limbs[f"{stoops.free_side}_foot"]
        hand = f"{stoops.free_side}_hand"
        before, now = (one.poses(stoops.rig) for one in (made, track))
        turns = now.global_rotations[:, leg.upper] @ before.global_rotations[:, leg.upper].swapaxes(1, 2)
        offsets = made.goals.limbs[hand].position - before.positions[:, leg.upper]
        wrists = now.positions[:, leg.upper] + np.einsum("tab,tb->ta", turns, offsets)
        crouches = (skeleton.standing_height - before.root_positions[:, 1]) / skeleton.size
        shares = freedom * np.interp(crouches, _HAND_ON_THE_THIGH_FROM, (0.0, 1.0))
        goal = track.goals.limbs[hand]
        goal.position[:] += shares[:, None] * (wrists - goal.position)
        track.turn(hand)[:] = blended(track.turn(hand), turns @ made.turn(hand), shares)

    def _spare_the_legs(self, track: Track, freedom: Floats) -> None:
        """In place: the hips rise where a leg is folded as far as it goes, and would push its foot into the floor."""
        rig = self.reaching.stoops.rig
        spheres = rig.skeleton.spheres_of(*FEET)
        for _ in range(_SPARING_PASSES):
            soles = track.solved(rig).host_centres[:, spheres, 1] - rig.skeleton.spheres.radii[spheres]
            lowest = soles.min(axis=1, initial=np.inf)
            sunk = np.maximum(min(lowest[0], 0.0) - _SOLE_MAY_PRESS - lowest, 0.0)
            track.goals.root.position[:, 1] += freedom * smoothly_above(sunk)

    def _turn_to_the_handle(self, track: Track, stations: Floats, values: Floats) -> None:
        """In place, at the origin: the chest and the head follow the handle from where they are in the key pose."""
        left, _, ahead = (self.reaching.leaf.handles_at(values) - ground_of(stations).positions).T
        bearings = np.clip(shorter_way(np.arctan2(left, ahead) - stations[:, 2]), -_MOST_GLANCE, _MOST_GLANCE)
        track.goals.root.spine[:, 1] += _TWIST * (bearings - bearings[0])
        track.goals.root.neck[:, 1] += _GLANCE * bearings

    def _begin_in_the_key_pose(self, track: Track) -> None:
        """In place. Planted feet stay as that pose has them."""
        feet = {foot: (track.goals.limbs[foot].position.copy(), track.turn(foot).copy()) for foot in FEET}
        track.ease_from(self.key, len(track) // 2)
        for foot, (positions, turns) in feet.items():
            if self.course.stands_still:
                positions = self.key.goals.limbs[foot].position
                turns = self.key.turn(foot)
            track.goals.limbs[foot].position[:] = positions
            track.turn(foot)[:] = turns
