"""A clip is a list of steps. Laying them end to end gives its stages and its keys, all in the world."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np

from ..base.arrays import Floats, unit
from ..base.coordinates import front_at, yaw_of
from ..body.pose import Pose
from ..scene.routes import distances_along, points_at
from ..schemas import KimodoType, Stage

FPS = 30
LONGEST_STAGE = 295  # Kimodo takes 10 s a prompt
SHORTEST_STAGE = 10
_KEY_EVERY = 3
_FASTEST_WALK = 1.8
_RAMP_SECONDS = 0.5
# Older Kimodo versions generate the last tenth of a stage again without its keys, so a step arrives before that.
ARRIVES_AT = 0.88


class RootKey(NamedTuple):
    frame: int
    position: Floats
    front: Floats


class PoseKey(NamedTuple):
    """`kinds` are the Kimodo types that carry it. With none, the settings' style for key poses decides."""

    frame: int
    pose: Pose
    kinds: tuple[KimodoType, ...] = ()


class ObjectKey(NamedTuple):
    frame: int
    object: str
    object_to_world: Floats


@dataclass(frozen=True, eq=False)
class Timeline:
    stages: tuple[Stage, ...] = ()
    root_keys: tuple[RootKey, ...] = ()
    pose_keys: tuple[PoseKey, ...] = ()
    object_keys: tuple[ObjectKey, ...] = ()

    @property
    def frame_count(self) -> int:
        return sum(stage.frame_count for stage in self.stages)

    @property
    def seconds(self) -> float:
        return self.frame_count / FPS

    def __add__(self, later: "Timeline") -> "Timeline":
        return Timeline(*(own + more for own, more in zip(vars(self).values(), vars(later).values(), strict=True)))

    def frame_of(self, pose: Pose) -> int:
        """Where a pose is first reached."""
        return next(key.frame for key in self.pose_keys if key.pose is pose)


class Step(Protocol):
    @property
    def name(self) -> str: ...

    def lay_out(self, first_frame: int, frame_count: int | None, is_followed: bool) -> Timeline:
        """Its part of a clip. It takes `frame_count` frames if it can, and its natural length without."""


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

    def lay_out(self, first_frame: int, frame_count: int | None, is_followed: bool) -> Timeline:
        length = distances_along(self.path)[-1]
        natural, least = (ceil((length / speed + _RAMP_SECONDS) * FPS) for speed in (self.speed, _FASTEST_WALK))
        count = max(frame_count or _with_hold(natural), _with_hold(least))
        sizes = [len(part) for part in np.array_split(np.arange(count), ceil(count / LONGEST_STAGE))]
        firsts = first_frame + np.cumsum([0, *sizes[:-1]])
        stages = tuple(Stage(self.name, self.prompt, int(a), size) for a, size in zip(firsts, sizes, strict=True))

        moving = np.arange(count - ceil((1 - ARRIVES_AT) * sizes[-1]) + 1)
        pace = np.minimum(np.minimum(moving, moving[::-1]) / (_RAMP_SECONDS * FPS), 1.0)
        frames = _key_frames(count, moving[-1], *(stage.last_frame - first_frame for stage in stages))
        walked = np.interp(frames, moving, length * np.cumsum(pace) / pace.sum())
        keys = zip((first_frame + frames).tolist(), points_at(self.path, walked), self._fronts(walked), strict=True)
        return Timeline(stages, tuple(RootKey(*key) for key in keys))

    def _fronts(self, walked: Floats) -> Floats:
        return unit(points_at(self.path, walked + 0.08) - points_at(self.path, walked - 0.08))


@dataclass(frozen=True, eq=False)
class Turn:
    """On the spot, the shorter way round."""

    prompt: str
    position: Floats
    from_front: Floats
    to_front: Floats
    half_turn_seconds: float
    name: str = "turn"

    def lay_out(self, first_frame: int, frame_count: int | None, is_followed: bool) -> Timeline:
        first_yaw = yaw_of(self.from_front)
        angle = float(yaw_of(self.to_front) - first_yaw + np.pi) % (2 * np.pi) - np.pi
        count = _one_stage(frame_count or self.half_turn_seconds * (0.4 + 0.6 * abs(angle) / np.pi) * FPS)
        arrival = int(ARRIVES_AT * count) - 1
        frames = _key_frames(count, arrival)
        yaws = first_yaw + angle * smooth_step(frames / arrival)
        keys = (
            RootKey(first_frame + int(f), self.position, front_at(yaw)) for f, yaw in zip(frames, yaws, strict=True)
        )
        return Timeline((Stage(self.name, self.prompt, first_frame, count),), tuple(keys))


@dataclass(frozen=True, eq=False)
class Act:
    """A stage with no root path, only poses and the places of objects, each at a share of the way through."""

    name: str
    prompt: str
    seconds: float
    poses: Mapping[float, Pose] = field(default_factory=dict)
    objects: Mapping[float, tuple[str, Floats]] = field(default_factory=dict)

    def lay_out(self, first_frame: int, frame_count: int | None, is_followed: bool) -> Timeline:
        count = _one_stage(frame_count or self.seconds * FPS)
        last = first_frame + count - 1

        def frame(share: float) -> int:
            return first_frame + round(share * (count - 1))

        poses = {frame(share): pose for share, pose in sorted(self.poses.items())}
        if is_followed and last in poses:  # held from before the tail, which a later stage may generate again
            poses = dict(sorted({frame(ARRIVES_AT - 0.01): poses[last], **poses}.items()))
        arrival = frame(ARRIVES_AT - 0.01) if is_followed else last
        places = ((min(frame(share), arrival), place) for share, place in sorted(self.objects.items()))
        return Timeline(
            (Stage(self.name, self.prompt, first_frame, count),),
            pose_keys=tuple(PoseKey(*key) for key in poses.items()),
            object_keys=tuple(ObjectKey(at, *place) for at, place in places),
        )


def lay_out(steps: Sequence[Step], frame_counts: Mapping[str, int] | None = None) -> Timeline:
    """`frame_counts` sets the length of steps by their names. A name that comes again is numbered: `turn 2`."""
    timeline, seen = Timeline(), Counter[str]()
    for step in steps:
        seen[step.name] += 1
        name = step.name if seen[step.name] == 1 else f"{step.name} {seen[step.name]}"
        part = step.lay_out(timeline.frame_count, (frame_counts or {}).get(name), step is not steps[-1])
        timeline += replace(part, stages=tuple(replace(stage, name=name) for stage in part.stages))
    return timeline


def smooth_step(share: Floats) -> Floats:
    clipped = np.clip(share, 0.0, 1.0)
    return clipped * clipped * (3 - 2 * clipped)


def _one_stage(frames: float) -> int:
    return int(np.clip(round(frames), SHORTEST_STAGE, LONGEST_STAGE))


def _with_hold(moving_frames: int) -> int:
    return moving_frames + ceil(min(moving_frames / ARRIVES_AT, LONGEST_STAGE) * (1 - ARRIVES_AT))


def _key_frames(count: int, *musts: int) -> np.ndarray:
    return np.unique([*range(0, count, _KEY_EVERY), count - 1, *musts])
