"""Motion files. A new format is a function `(path, options) -> StoredMotion`, listed in `reading.READERS`."""

from .options import AS_THE_FILE_SAYS, MotionOptions
from .reading import SUFFIXES, MotionFile, read_motion
from .writing import write_motion

__all__ = ["AS_THE_FILE_SAYS", "SUFFIXES", "MotionFile", "MotionOptions", "read_motion", "write_motion"]
