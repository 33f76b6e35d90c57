"""A thing in the hands, and steps that take it along."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from ..base.arrays import Floats
from ..base.coordinates import stance_to_world
from ..body.pose import Pose
from ..scene.routes import Bulk
from ..schemas import KimodoType, Sockets
from .timeline import ObjectKey, PoseKey, RootKey, Step, Timeline

_HAND_KEYS_A_STEP = 3  # Kimodo takes under 20 keys of a type in a whole clip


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

    def pose_at(self, key: RootKey) -> Pose:
        return self.pose_stance.transformed(stance_to_world(key.position, key.front))

    def object_at(self, key: RootKey) -> Floats:
        return stance_to_world(key.position, key.front) @ self.object_to_stance


@dataclass(frozen=True, eq=False)
class Carrying:
    """A walk or a turn, with the object fixed to the body and a few keys that keep the hands on it."""

    step: Step
    held: Held

    @property
    def name(self) -> str:
        return self.step.name

    def lay_out(self, first_frame: int, frame_count: int | None, is_followed: bool) -> Timeline:
        timeline, held = self.step.lay_out(first_frame, frame_count, is_followed), self.held
        keys, kinds = timeline.root_keys, tuple(KimodoType(hand.replace("_", "-")) for hand in held.hands)
        count = min(ceil(timeline.seconds / 2), _HAND_KEYS_A_STEP)
        chosen = [keys[(2 * number + 1) * len(keys) // (2 * count)] for number in range(count)]
        return replace(
            timeline,
            pose_keys=tuple(PoseKey(key.frame, held.pose_at(key), kinds) for key in chosen),
            object_keys=tuple(ObjectKey(key.frame, held.object, held.object_at(key)) for key in keys),
        )


def trajectories(timeline: Timeline) -> dict[str, Floats]:
    """Each moved object's matrix (T, 4, 4) on every frame. It rests before its first key and after its last."""
    paths, frames = {}, np.arange(timeline.frame_count)
    for name in dict.fromkeys(key.object for key in timeline.object_keys):
        keys = {key.frame: key.object_to_world for key in timeline.object_keys if key.object == name}
        times, matrices = np.array(list(keys)), np.array(list(keys.values()))
        turns = Rotation.from_matrix(matrices[:, :3, :3] @ np.linalg.pinv(matrices[0, :3, :3]))
        path = np.tile(np.eye(4), (len(frames), 1, 1))
        path[:, :3, :3] = Slerp(times, turns)(np.clip(frames, times[0], times[-1])).as_matrix() @ matrices[0, :3, :3]
        path[:, :3, 3] = np.stack([np.interp(frames, times, axis) for axis in matrices[:, :3, 3].T], axis=1)
        paths[name] = path
    return paths
