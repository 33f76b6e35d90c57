"""A solved step, played once by itself, to know what room it takes on each of its frames."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.coordinates import transform_rows
from ...base.frame_rate import FPS
from ...base.stepwise import Stepwise
from ...body.pose import Pose
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...motion.preview.compose import preview_stepwise
from ...plan.carrying import trajectories
from ...plan.plan import Plan, with_objects_at
from ...plan.timeline import lay_out
from ...results import plan_of, scene_for
from ...scene.model import Scene
from ...scene.samples import covering, surface_points_world
from ...settings import Settings
from ...solver.sweeps import Sweep
from .world import Act

EVERY = 3
"""Frames between the rows of a sweep."""
_POINTS_A_THING = 96
_MOST_HASTE = 0.5  # of a step's natural time
_STILL_UNDER = 1e-5
_A_JUMP = 0.05


class Timed(NamedTuple):
    """A sweep with the frame (R,) of each row, counted from the step's first."""

    sweep: Sweep
    frames: Ints
    is_put_ready: bool = False
    """It is a chair that is found pulled out, and so is there from the shot's first frame."""


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """`objects` has the matrix (T, 4, 4) of each thing that it moves. Someone who is alone needs no sweeps."""

    frame_count: int
    skeleton: Skeleton
    stage_frames: Mapping[str, int] = field(default_factory=dict)
    """Of this step and of those before it."""
    objects: Mapping[str, Floats] = field(default_factory=dict)
    body: Timed | None = None
    things: Mapping[str, Timed] = field(default_factory=dict)
    key_frame: int = 0

    @cached_property
    def bounds_world(self) -> Floats:
        """Around all its sweeps."""
        boxes = np.array([one.sweep.bounds_world for one in (self.body, *self.things.values()) if one is not None])
        return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])

    @classmethod
    def standing(cls, pose: Pose) -> "Rehearsal":
        return cls(0, pose.skeleton, body=Timed(Sweep.of_poses(Poses.of([pose])), np.zeros(1, int)))


class Pace(NamedTuple):
    """`seconds` is zero for a step's natural time, and `before` is the rehearsal of the person's last step."""

    seconds: float
    is_followed: bool
    before: Rehearsal | None


def rehearse(act: Act, scene: Scene, settings: Settings, pace: Pace, is_alone: bool) -> Stepwise[Rehearsal]:
    """`scene` is as the act finds it."""
    plan, first, stage_frames = plan_for(act, scene, settings, pace)
    assert plan.scene is not None and plan.actor.skeleton is not None
    objects = {name: path[first:] for name, path in plan.objects.items()}
    key_frame = max(key.frame for key in plan.actor.keys) - first
    rehearsal = Rehearsal(plan.frame_count - first, plan.actor.skeleton, stage_frames, objects, key_frame=key_frame)
    if is_alone:
        return rehearsal
    motion = yield from preview_stepwise(plan, first_frame=first)
    frames = np.unique([*range(max(first - 1, 0), plan.frame_count, EVERY), plan.frame_count - 1])
    body = Timed(Sweep.of_poses(motion.poses.rows(frames)), frames - first)
    solids = (name for name in objects if any(plan.scene[one].mesh is not None for one in plan.scene.family(name)))
    things = {name: _swept(plan.scene, scene, name, motion.objects[name][frames], frames - first) for name in solids}
    return replace(rehearsal, body=body, things=things)


def plan_for(act: Act, scene: Scene, settings: Settings, pace: Pace) -> tuple[Plan, int, dict[str, int]]:
    """The person's clip so far, in which only this act moves anything. Also its first frame, and the stages' frames."""
    result = act.result
    step_count = len(act.before.result.steps) if act.before else 0
    stage_frames = {**result.stage_frames, **(pace.before.stage_frames if pace.before else {})}
    timeline = lay_out(result.steps, stage_frames, pace.is_followed)
    own = timeline.stages[step_count:]
    if pace.seconds:
        stretch = max(pace.seconds * FPS / sum(stage.frame_count for stage in own), _MOST_HASTE)
        ends = np.round(stretch * np.cumsum([0, *(stage.frame_count for stage in own)]))
        stage_frames |= {stage.name: int(count) for stage, count in zip(own, np.diff(ends), strict=True)}
        timeline = lay_out(result.steps, stage_frames, pace.is_followed)
    first = own[0].first_frame
    plan = plan_of(scene, replace(result, timeline=timeline), replace(settings, chairs="pull"))
    paths = trajectories(replace(timeline, object_keys=tuple(k for k in timeline.object_keys if k.frame >= first - 1)))
    found = with_objects_at(scene_for(scene, [result]), {name: path[0] for name, path in paths.items()})
    return replace(plan, scene=found, objects=paths, settings=settings), first, stage_frames


def _swept(scene: Scene, as_it_stood: Scene, name: str, path: Floats, frames: Ints) -> Timed:
    """From just before it first moves until it rests again."""
    points, radius = covering(surface_points_world(scene, name), _POINTS_A_THING)
    moving = np.flatnonzero(np.abs(np.diff(path, axis=0)).max(axis=(1, 2)) > _STILL_UNDER)
    rows = slice(moving[0], moving[-1] + 2) if len(moving) else slice(0, 1)
    moves = path[rows] @ np.linalg.pinv(scene[name].object_to_world)
    centres = transform_rows(moves, points)
    is_elsewhere = name in as_it_stood and not np.allclose(as_it_stood[name].object_to_world, path[0], atol=_A_JUMP)
    return Timed(Sweep.of(centres, radius), frames[rows], is_put_ready=is_elsewhere)
