"""One way from a pose to the next: shaped, bent round what is near, and checked on every frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted
from ...base.curves import smooth_step
from ...base.stepwise import Stepwise
from ...body.hands import HANDS
from ...body.ik import PoseBatch
from ...body.pose import Pose
from ...body.poses import Poses
from ...body.rig import Rig
from ...body.skeleton import Skeleton
from ...interactions.phase import Path, Way
from ...plan.feet import footprints_of, keep_feet_in_reach
from ...plan.foot_room import clear_print
from ...plan.track import FEET, Track, about_up
from ...scene.obstacles import Obstacles
from ...scene.surroundings import Surroundings
from ...solver.carried import touched_by
from ...solver.check import Check
from ...solver.checks.crossing import Crossing
from ...solver.checks.self_collision import SelfCollision
from ...solver.checks.surfaces import Penetration
from ...solver.detours import Span, avoid
from ...solver.judge import Judge
from ...solver.limits import Limits
from ...solver.reasons import Reason
from ..standing import core_parts
from . import loads, shapes
from .easing import easing
from .kneeling import kneeling
from .reclining import reclining
from .shapes import Curve

FADE = 7
"""Frames over which a detour dies away before a pose that must be met."""
_REACH = 1.5
PAST_THE_ENDS = 0.005
FURTHEST_DETOUR = 0.08  # metres past a limit; a deeper way is not worth bending
_MISS_A_METRE_CROSSED = 0.1  # a small nudge may free a limb that reaches far past a surface
_STEPS_INTO_STANCE = 0.16  # the furthest that a walk's last steps go to land where the pose has the feet
_CHARACTERS_HANDS_MAY_PRESS = -0.002  # a reach comes back from Kimodo's body some millimetres off
_SAME_LEVEL = 0.025
_ROUNDINGS = (2.5, 1.2, 0.3)  # frames
_LOAD_IS_FREE_FROM = 0.06  # metres from where it rests


class CheckedWay(NamedTuple):
    """In the world. `reason` is what is in the way."""

    track: Poses
    load_track: Floats | None
    reason: Reason | None


def misses_of(judge: Judge, values: Floats, allowed: Floats) -> Floats:
    """About the metres of detour (N, K) that would bring each reading within what is allowed. Negative is clear."""
    is_crossing = np.array([criterion.code == "crossing" for criterion in judge.criteria])
    return np.asarray((values - allowed) * np.where(is_crossing, _MISS_A_METRE_CROSSED, 1.0))


def landing_prints(skeleton: Skeleton, own: dict[str, Floats], posed: dict[str, Floats]) -> dict[str, Floats]:
    """Where the last steps land: in the footprints of the pose that comes next if those are near, else in their own."""
    misses = np.abs([posed[foot][:3] - own[foot][:3] for foot in FEET])
    if misses.max() >= _STEPS_INTO_STANCE * skeleton.size or misses[:, 1].max() >= _SAME_LEVEL:
        return own
    # The pose may have its heels up, and a flat foot under that ankle would hover.
    return {foot: np.r_[posed[foot][0], min(posed[foot][1], own[foot][1]), posed[foot][2:]] for foot in FEET}


@dataclass(frozen=True, eq=False)
class Passage:
    """Poses are in the world. `surroundings` have a load where `load_track` begins."""

    rig: Rig
    limits: Limits
    surroundings: Surroundings
    judged_against: Surroundings
    """Less what the person slides onto or takes hold of."""
    stance_to_world: Floats
    way: Way
    start: Pose
    end: Pose
    frame_count: int
    busy_hands: tuple[str, ...]
    follows_a_walk: bool
    """Then the start is only a wish, and the walk ends in whatever the track begins with."""
    load: str | None = None
    load_track: Floats | None = None
    """A matrix (T, 4, 4) for each frame, if the hands hold the load throughout."""

    def solve(self) -> Stepwise[CheckedWay]:
        """Take the first bow that is clear, or else the one that is nearest to it."""
        tried = []
        for bow in self.way.bows:
            shape, load_frames = self._shaped(bow)
            tried.append((*self._judged(shape.track.poses(self.rig)), shape, load_frames))
            if tried[-1][1] is None:
                break
        miss, reason, shape, load_frames = min(tried, key=lambda one: one[0])
        poses_stance = shape.track.poses(self.rig)
        is_settled = self._moves_the_limbs and reason is None  # a detour would lift hands off what they rest on
        if miss < FURTHEST_DETOUR and not is_settled:
            yield from avoid(shape.track, self._span(shape))
            bent = shape.track.poses(self.rig)
            bent_miss, bent_reason = self._judged(bent)
            if bent_miss <= miss:
                poses_stance = bent
                reason = bent_reason
        track = poses_stance.transformed(self.stance_to_world)
        if self.load_track is None or load_frames is None:
            return CheckedWay(track, None, reason)
        load_track = loads.path_of(load_frames, self.load_track[0], self.stance_to_world)
        return CheckedWay(track, load_track, reason or self._load_touches(load_frames))

    @property
    def _moves_the_limbs(self) -> bool:
        """Close to each other, and to the furniture that bears the body."""
        return self.way.path is Path.EASE or self.way.path.is_on_bedding

    @cached_property
    def _obstacles(self) -> Obstacles:
        held = (self.load,) if self.load and self.load_track is not None else ()
        return self.surroundings.without(*held).around(self.stance_to_world, _REACH)

    @cached_property
    def _judge(self) -> Judge:
        obstacles = self.judged_against.around(self.stance_to_world, _REACH)
        checks: list[Check] = [Crossing(self.rig, obstacles, self.limits)]
        if self._moves_the_limbs:
            checks += [Penetration(self.rig, obstacles, self.limits, "way_in"), SelfCollision(self.rig, self.limits)]
        else:
            checks += [Penetration(self.rig, obstacles, self.limits, "way_down", core_parts(self.rig.skeleton))]
        return Judge(checks, obstacles, own=())

    @cached_property
    def _ends(self) -> tuple[Track, Track]:
        both = Track.of(self.rig, Poses.of([self.start, self.end]).transformed(inverted(self.stance_to_world)))
        start = both.rows([0])
        end = both.rows([1])
        if self.follows_a_walk:
            self._land_the_feet(start, end)
        return start, end

    def _land_the_feet(self, start: Track, end: Track) -> None:
        """In place: the walk's last steps land on clear floor, and in the pose's footprints if those are near."""
        skeleton = self.rig.skeleton
        wanted = landing_prints(skeleton, footprints_of(start, 0), footprints_of(end, 0))
        for foot in FEET:
            landing = clear_print(skeleton, foot, wanted[foot], self._obstacles)
            start.goals.limbs[foot].position[0] = landing[:3]
            start.turn(foot)[0] = about_up(landing[3])

    @property
    def _reaching_hands(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.busy_hands, *self.way.hands)))

    def _freedom(self, count: int) -> Floats:
        frames = np.arange(count)
        return smooth_step(frames[::-1] / FADE) * (1.0 if self.follows_a_walk else smooth_step(frames / FADE))

    def _span(self, shape: Curve) -> Span:
        holding = self.busy_hands if self.load_track is not None else ()
        limits = self.limits
        if self.rig.skeleton.is_character and not self._moves_the_limbs:
            limits = limits.under({f"penetration:{hand}": _CHARACTERS_HANDS_MAY_PRESS for hand in HANDS})
        return Span(self.rig, self._obstacles, limits, self._freedom(len(shape.track)), shape.aloft, holding)

    def _shaped(self, bow: float) -> tuple[Curve, Floats | None]:
        """The body's curve, and the load's rigid frames if there is one."""
        start, end = self._ends[::-1] if self.way.is_reversed else self._ends
        load_frames = None
        if self.load_track is not None:
            load_frames = loads.frames_of(self.load_track, self.stance_to_world)
            shape = self._following(load_frames)
        elif self.way.path is Path.EASE:
            shape = easing(start, end, self.frame_count, self._span)
        elif self.way.path.is_on_bedding:
            shape = reclining(self.rig, start, end, self.frame_count, self.way.path, bow, self._obstacles)
        elif self.way.path is Path.SETTLE:
            shape = shapes.settling(self.rig, start, end, self.frame_count, bow, self.way.steps_first)
        elif self.way.path is Path.KNEEL:
            shape = kneeling(self.rig, start, end, self.frame_count, self._reaching_hands, splay_degrees=bow)
        else:
            shape = shapes.reaching(self.rig, start, end, self.frame_count, self._reaching_hands)
        if self.way.is_reversed and load_frames is None:
            shape = shape.reversed()
        if shape.stays_down:
            span = self._span(shape)
            keep_feet_in_reach(shape.track, self.rig.skeleton, span.freedom, span.free_hands)
        return shape, load_frames

    def _following(self, load_frames: Floats) -> Curve:
        """In place on the load's frames, which are eased and swung round the knees."""
        assert self.load is not None
        start, end = self._ends
        load_shape = self.surroundings.only(self.load).obstacles(self.stance_to_world @ load_frames[0])
        straight = load_frames.copy()
        for rounding in _ROUNDINGS:  # a rounder corner looks better, but may cut across the edge of a shelf
            load_frames[:] = straight
            loads.ease(load_frames, rounding)
            if self._load_touches(load_frames) is None:
                break
        shape = shapes.following(self.rig, start, end, self.busy_hands, load_frames, self.way.steps_first)
        swung = load_frames.copy()
        if loads.swing_out(swung, load_shape, shape.track.poses(self.rig)) and self._load_touches(swung) is None:
            load_frames[:] = swung
            shapes.keep_hold(shape.track, start, end, self.busy_hands, load_frames)
        return shape

    def _judged(self, poses_stance: Poses) -> tuple[float, Reason | None]:
        """The metres by which the worst frame is past its limit, and why.

        The pose at either end has been judged already, so a part may go as deep as it is there.
        """
        readings = self._judge.measure(PoseBatch.of(self.rig, poses_stance))
        judged_ends = readings.values[-1:] if self.follows_a_walk else readings.values[[0, -1]]
        allowed = np.maximum(self._judge.limits, judged_ends.max(axis=0) + PAST_THE_ENDS)
        misses = misses_of(self._judge, readings.values, allowed).max(axis=1)
        if misses.max() <= 0:
            return 0.0, None
        return float(misses.max()), self._judge.reasons(readings, int(misses.argmax()))[0]

    def _load_touches(self, load_frames: Floats) -> Reason | None:
        """Near either end it may be as close to things as it is there."""
        scene = self.surroundings.scene
        if self.load is None or not self.surroundings.only(self.load).solids():
            return None
        origins = load_frames[:, :3, 3]
        is_free = np.linalg.norm(origins[:, None] - origins[[0, -1]], axis=2).min(axis=1) > _LOAD_IS_FREE_FROM
        if not is_free.any():
            return None
        frames_world = self.stance_to_world @ load_frames
        matrices = frames_world[is_free] @ inverted(frames_world[0]) @ scene[self.load].object_to_world
        return touched_by(scene, self.load, list(matrices), self._obstacles, self.limits)
