"""What a user says about a file's axes and units, and which hint files go with it."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_AXIS_TO_Z_UP
from ...base.errors import SmartSocketsError, UnknownNameError


@dataclass(frozen=True)
class ReadOptions:
    """`up_axis` is "x", "y", "z", or None for the format's convention. `scale` is metres per unit of the file."""

    up_axis: str | None = None
    scale: float = 1.0
    scene_context: Path | None = None
    task_validation: Path | None = None
    """The user's hint files, in place of any that lie beside the scene."""

    def __post_init__(self) -> None:
        if self.up_axis is not None and self.up_axis not in UP_AXIS_TO_Z_UP:
            raise UnknownNameError("up axis", self.up_axis, UP_AXIS_TO_Z_UP)
        if not 0 < self.scale < math.inf:
            raise SmartSocketsError(f"the scale must be a number above zero, not {self.scale}")

    def file_to_z_up(self, conventional_up_axis: str) -> Floats:
        """The turn that is baked into vertices."""
        return UP_AXIS_TO_Z_UP[self.up_axis or conventional_up_axis]

    @property
    def units_to_metres(self) -> Floats:
        """The scaling that goes into each object's matrix."""
        return np.diag([self.scale, self.scale, self.scale, 1.0])
