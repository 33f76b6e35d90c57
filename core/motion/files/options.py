"""What a user says about a motion file, where the file itself does not."""

import math
from dataclasses import dataclass

from ...base.errors import SmartSocketsError, UnknownNameError
from ...settings import MOTION_UP_AXES, QUATERNION_ORDERS


@dataclass(frozen=True)
class MotionOptions:
    """None leaves it to the file, and then to how the body moves."""

    quaternion: str | None = None
    """The order of a CSV file's root rotation, `wxyz` or `xyzw`."""
    up_axis: str | None = None
    fps: float | None = None
    animation: str | None = None
    """Which of a glTF file's animations is meant."""

    def __post_init__(self) -> None:
        if self.quaternion not in (None, *QUATERNION_ORDERS):
            raise UnknownNameError("quaternion order", str(self.quaternion), QUATERNION_ORDERS)
        if self.up_axis not in (None, *MOTION_UP_AXES):
            raise UnknownNameError("up axis", str(self.up_axis), MOTION_UP_AXES)
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise SmartSocketsError(f"the frame rate must be a number above zero, not {self.fps}")


AS_THE_FILE_SAYS = MotionOptions()
