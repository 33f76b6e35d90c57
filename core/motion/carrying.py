"""A thing in the hands, and steps that take it along."""

from dataclasses import dataclass, replace
from math import ceil

from ..arrays import Floats
from ..body.pose import Pose
from ..coordinates import stance_to_world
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
