"""What a motion is asked to do, in the world: the plain data behind previewing, checking and repairing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..scene.model import Scene
from ..schemas import KimodoType, Sockets, Stage
from ..settings import Settings


class Route(NamedTuple):
    """Kimodo's `root2d` keys: frames (K,), points (K, 3) on the floor, and fronts (K, 3), NaN where not given."""

    frames: Ints
    positions: Floats
    fronts: Floats


class KeyedPose(NamedTuple):
    """A pose on a frame. `parts` are what its type holds in place: `pelvis`, and any of the hands and feet."""

    frame: int
    pose: Pose
    type: KimodoType
    parts: tuple[str, ...]


class Touch(NamedTuple):
    """An entry of the contact schedule. No object means the floor."""

    part: str
    object: str | None
    first_frame: int
    last_frame: int


@dataclass(frozen=True, eq=False)
class Task:
    """One action of a clip. `limits` are those that its key pose was held to, by `code` or `code:part`."""

    action: str
    object: str
    key_frame: int
    sockets: Sockets
    contacts: tuple[Touch, ...]
    limits: Mapping[str, float]
    ignored_obstacles: tuple[str, ...]


class Carry(NamedTuple):
    """An object is in the hands from one frame to another."""

    object: str
    hands: tuple[str, ...]
    first_frame: int
    last_frame: int


@dataclass(frozen=True, eq=False)
class Brief:
    """A plain Kimodo folder has no scene or tasks, and no skeleton unless it has a pose.

    `scene` is as the clip begins. `objects` has the matrix (T, 4, 4) of each one that moves, with its family.
    """

    name: str
    kimodo_to_world: Floats
    stages: tuple[Stage, ...]
    route: Route
    poses: tuple[KeyedPose, ...]
    skeleton: Skeleton | None
    settings: Settings = field(default_factory=Settings)
    scene: Scene | None = None
    tasks: tuple[Task, ...] = ()
    objects: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def frame_count(self) -> int:
        return sum(stage.frame_count for stage in self.stages)

    @property
    def carries(self) -> tuple[Carry, ...]:
        found: list[Carry] = []
        for task in self.tasks:
            if task.action == "pickup":
                hands = tuple(touch.part for touch in task.contacts if touch.object == task.object)
                found.append(Carry(task.object, hands, task.key_frame, self.frame_count - 1))
            elif task.action == "place" and found:
                stage = next(stage for stage in self.stages if stage.last_frame >= task.key_frame)
                found[-1] = found[-1]._replace(last_frame=stage.last_frame)
        return tuple(found)

    def task_at(self, frame: int) -> Task | None:
        """The one that the person is on the way to or, past the last key pose, has done."""
        return next((task for task in self.tasks if task.key_frame >= frame), self.tasks[-1] if self.tasks else None)

    def scene_at(self, frame: int) -> Scene | None:
        """With each object where the plan has it."""
        scene = self.scene
        for name, path in self.objects.items():
            if scene is not None and name in scene and not np.allclose(path[frame], path[0], rtol=0, atol=1e-6):
                scene = scene.transformed(path[frame] @ np.linalg.pinv(path[0]), name)
        return scene
