"""What the files for ProtoMotions take from a clip's `primitive_constraints.json`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.codec import Matrix, Whole, decode
from ...base.errors import FieldError
from ...base.json_points import FlatPoint, Point


@dataclass(frozen=True)
class StoredTarget:
    xyz: Point
    joint_name: str = ""
    kimodo_type: str = ""
    heading_xy: FlatPoint | None = None


@dataclass(frozen=True)
class ScheduledContact:
    part: str
    first_frame: Whole
    last_frame: Whole
    object: str = ""


@dataclass(frozen=True, kw_only=True)
class StoredAction:
    key_frame: Whole
    action: str = ""
    object_id: str = ""
    keyframe_targets: dict[str, StoredTarget] = field(default_factory=dict)
    contact_schedule: tuple[ScheduledContact, ...] = ()


@dataclass(frozen=True)
class _StageLength:
    frame_count: Whole


@dataclass(frozen=True, kw_only=True)
class StoredClip(StoredAction):
    """The top level of the file is also the clip's last action."""

    kimodo_to_world: Matrix
    fps: float
    stages: tuple[_StageLength, ...] = ()
    earlier_actions: tuple[StoredAction, ...] = ()
    object_trajectory: dict[str, Any] = field(default_factory=dict)

    @property
    def frame_count(self) -> int:
        return sum(stage.frame_count for stage in self.stages)

    @property
    def actions(self) -> dict[str, StoredAction]:
        """In the clip's order, by their places in the file."""
        return {f"earlier_actions[{index}]": action for index, action in enumerate(self.earlier_actions)} | {"": self}

    def trajectory_of(self, name: str) -> Floats:
        """An object's matrix (T, 4, 4) on each frame."""
        place = f"object_trajectory.{name}"
        matrices = decode(list[Matrix], self.object_trajectory.get(name) or [], place)
        if not matrices or len(matrices) != self.frame_count:
            raise FieldError(place, f"is not a list of 4 x 4 matrices, one for each of {self.frame_count} frames")
        return np.array(matrices)
