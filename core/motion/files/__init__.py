"""Motion files. A new format is a module with a function `(path) -> StoredMotion`, listed in `reading.READERS`."""

from .reading import SUFFIXES, MotionFile, read_motion
from .writing import write_motion

__all__ = ["SUFFIXES", "MotionFile", "read_motion", "write_motion"]
