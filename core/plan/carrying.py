"""A thing in the hands, and steps that take it along."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.coordinates import stance_to_world
from ..base.rotations import blended
from ..body.pose import Pose
from ..interactions.contact import Contact
from ..scene.routes import Bulk
from ..schemas import Sockets
from .phase import Load
from .stage import ObjectKey, PoseKey
from .timeline import Timeline, Travel

_SECONDS_BETWEEN_HAND_KEYS = 2
_MOST_HAND_KEYS = 3


@dataclass(frozen=True, eq=False)
class Held:
    """The carrying pose and the object's matrix are in the stance frame under the person's root.

    `grasp` has the object-local sockets where the hands are, which they keep until it is put down.
    """

    object: str
    noun: str
    hands: tuple[str, ...]
    grasp: Sockets
    mass: float
    pose_stance: Pose
    object_to_stance: Floats
    bulk: Bulk

    @property
    def load(self) -> Load:
        return Load(self.object, self.hands, self.mass)

    def pose_at(self, spot_world: Floats, front_world: Floats) -> Pose:
        return self.pose_stance.transformed(stance_to_world(spot_world, front_world))

    def object_at(self, spot_world: Floats, front_world: Floats) -> Floats:
        return stance_to_world(spot_world, front_world) @ self.object_to_stance


@dataclass(frozen=True, eq=False)
class Sitter:
    """How someone sits when their hands are empty. What they do in their seat starts from this, and returns to it."""

    pose: Pose
    contacts: tuple[Contact, ...]
    floor: float

    @cached_property
    def stance_to_world(self) -> Floats:
        return stance_to_world((*self.pose.root_position[:2], self.floor), self.pose.front)


@dataclass(frozen=True, eq=False)
class Carrying:
    """A walk or a turn, with the object fixed to the body and a few keys that keep the hands on it."""

    step: Travel
    held: Held

    @property
    def name(self) -> str:
        return self.step.name

    def lay_out(self, first_frame: int, frame_count: int | None) -> Timeline:
        timeline = self.step.lay_out(first_frame, frame_count)
        keys = timeline.root_keys
        held = self.held
        count = min(ceil(timeline.seconds / _SECONDS_BETWEEN_HAND_KEYS), _MOST_HAND_KEYS)
        chosen = [keys[(2 * number + 1) * len(keys) // (2 * count)] for number in range(count)]
        hand_keys = (
            PoseKey(key.frame, held.pose_at(key.position, key.front), parts=("pelvis", *held.hands), is_whole=False)
            for key in chosen
        )
        object_keys = (ObjectKey(key.frame, held.object, held.object_at(key.position, key.front)) for key in keys)
        return replace(timeline, pose_keys=tuple(hand_keys), object_keys=tuple(object_keys))


def trajectories(timeline: Timeline) -> dict[str, Floats]:
    """Each moved object's matrix (T, 4, 4) on every frame. It rests before its first key and after its last."""
    paths = {}
    for name in dict.fromkeys(key.object for key in timeline.object_keys):
        keys = {key.frame: key.object_to_world for key in timeline.object_keys if key.object == name}
        paths[name] = path_through(list(keys), list(keys.values()), np.arange(timeline.frame_count, dtype=float))
    return paths


def path_through(times: ArrayLike, matrices: ArrayLike, wanted_times: Floats) -> Floats:
    """An object's matrices (N, 4, 4) between some that are known. They may share any scale."""
    known_times = np.asarray(times, float)
    known = np.asarray(matrices, float)
    shape = known[0, :3, :3]
    turns = known[:, :3, :3] @ np.linalg.pinv(shape)
    places = np.interp(wanted_times, known_times, np.arange(len(known)))
    before, after = (turns[rounded(places).astype(int)] for rounded in (np.floor, np.ceil))
    path = np.tile(np.eye(4), (len(wanted_times), 1, 1))
    path[:, :3, :3] = blended(before, after, places % 1) @ shape
    path[:, :3, 3] = np.stack([np.interp(wanted_times, known_times, axis) for axis in known[:, :3, 3].T], axis=1)
    return path
