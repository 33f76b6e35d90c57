"""A clip is a list of steps. Laying them end to end gives its stages, keys and phases, all in the world."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Protocol

import numpy as np

from ..base.arrays import Floats, Ints, unit
from ..base.coordinates import front_at, yaw_of
from ..base.curves import smooth_step
from ..base.frame_rate import FPS
from ..scene.routes import distances_along, points_at
from .phase import SolvedPhase
from .stage import ARRIVES_AT, ROOT_KEY_EVERY, ObjectKey, PoseKey, RootKey, Stage, frames_for_a_move
from .track import shorter_way

_LONGEST_REST = 36  # frames
_FASTEST_WALK = 1.8
_RAMP_SECONDS = 0.5
_LOOKS_AHEAD = 0.08  # metres of the path, either way, that give the heading
_LEAST_TURN_SHARE = 0.4  # of a half turn's time


@dataclass(frozen=True, eq=False)
class Timeline:
    stages: tuple[Stage, ...] = ()
    root_keys: tuple[RootKey, ...] = ()
    pose_keys: tuple[PoseKey, ...] = ()
    object_keys: tuple[ObjectKey, ...] = ()
    phases: tuple[SolvedPhase, ...] = ()

    @property
    def frame_count(self) -> int:
        return sum(stage.frame_count for stage in self.stages)

    @property
    def seconds(self) -> float:
        return self.frame_count / FPS

    def __add__(self, later: "Timeline") -> "Timeline":
        return Timeline(*(own + more for own, more in zip(vars(self).values(), vars(later).values(), strict=True)))


class Travel(Protocol):
    """A step along the route."""

    @property
    def name(self) -> str: ...

    def lay_out(self, first_frame: int, frame_count: int | None) -> Timeline:
        """Its part of a clip. It takes `frame_count` frames if it can, and its natural length without."""


Step = Travel | SolvedPhase


@dataclass(frozen=True, eq=False)
class Walk:
    """Along a path (N, 3), from rest to rest, facing the way that it goes."""

    prompt: str
    path: Floats
    speed: float
    name: str = "walk"

    @property
    def first_front(self) -> Floats:
        return self._fronts(np.zeros(1))[0]

    @property
    def last_front(self) -> Floats:
        return self._fronts(distances_along(self.path)[-1:])[0]

    def lay_out(self, first_frame: int, frame_count: int | None) -> Timeline:
        length = distances_along(self.path)[-1]
        count = max(frame_count or _frames_to_walk(length, self.speed), _frames_to_walk(length, _FASTEST_WALK))
        resting = min(ceil((1 - ARRIVES_AT) * count), _LONGEST_REST)
        moving = np.arange(count - resting + 1)
        pace = np.minimum(np.minimum(moving, moving[::-1]) / (_RAMP_SECONDS * FPS), 1.0)
        frames = _key_frames(count, arrival=moving[-1])
        walked = np.interp(frames, moving, length * np.cumsum(pace) / pace.sum())
        keys = zip((first_frame + frames).tolist(), points_at(self.path, walked), self._fronts(walked), strict=True)
        return Timeline((Stage(self.name, self.prompt, first_frame, count),), tuple(RootKey(*key) for key in keys))

    def _fronts(self, walked: Floats) -> Floats:
        return unit(points_at(self.path, walked + _LOOKS_AHEAD) - points_at(self.path, walked - _LOOKS_AHEAD))


@dataclass(frozen=True, eq=False)
class Turn:
    """On the spot, the shorter way round. Its steps may take the person there `from_position`, which is near."""

    prompt: str
    position: Floats
    from_front: Floats
    to_front: Floats
    half_turn_seconds: float
    name: str = "turn"
    from_position: Floats | None = None

    def lay_out(self, first_frame: int, frame_count: int | None) -> Timeline:
        first_yaw = yaw_of(self.from_front)
        angle = turn_between(self.from_front, self.to_front)
        share = _LEAST_TURN_SHARE + (1 - _LEAST_TURN_SHARE) * abs(angle) / np.pi
        count = frames_for_a_move(frame_count or self.half_turn_seconds * share * FPS)
        arrival = int(ARRIVES_AT * count) - 1
        frames = _key_frames(count, arrival)
        shares = smooth_step(frames / arrival)
        to_go = np.zeros(3) if self.from_position is None else self.position - self.from_position
        spots = self.position - np.outer(1 - shares, to_go)
        keys = zip((first_frame + frames).tolist(), spots, front_at(first_yaw + angle * shares), strict=True)
        return Timeline((Stage(self.name, self.prompt, first_frame, count),), tuple(RootKey(*key) for key in keys))


def turn_between(from_front: Floats, to_front: Floats) -> float:
    """Radians, the shorter way round. To the left is positive."""
    return float(shorter_way(yaw_of(to_front) - yaw_of(from_front)))


def lay_out(
    steps: Sequence[Step], frame_counts: Mapping[str, int] | None = None, is_followed: bool = False
) -> Timeline:
    """`frame_counts` sets the length of steps by their names. A name that comes again is numbered: `turn 2`."""
    timeline = Timeline()
    seen = Counter[str]()
    for step in steps:
        seen[step.name] += 1
        name = step.name if seen[step.name] == 1 else f"{step.name} {seen[step.name]}"
        frame_count = (frame_counts or {}).get(name)
        if isinstance(step, SolvedPhase):
            part = _timeline_of(step.timed(timeline.frame_count, frame_count, is_followed or step is not steps[-1]))
        else:
            part = step.lay_out(timeline.frame_count, frame_count)
        timeline += replace(part, stages=tuple(replace(stage, name=name) for stage in part.stages))
    return timeline


def _timeline_of(phase: SolvedPhase) -> Timeline:
    return Timeline(
        stages=(phase.stage,),
        root_keys=phase.root_keys,
        pose_keys=phase.pose_keys,
        object_keys=phase.object_keys,
        phases=(phase,),
    )


def _frames_to_walk(length: float, speed: float) -> int:
    moving = ceil((length / speed + _RAMP_SECONDS) * FPS)
    return moving + min(ceil(moving / ARRIVES_AT * (1 - ARRIVES_AT)), _LONGEST_REST)


def _key_frames(count: int, arrival: int) -> Ints:
    return np.unique([*range(0, count, ROOT_KEY_EVERY), arrival, count - 1])
