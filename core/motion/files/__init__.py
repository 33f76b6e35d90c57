"""Motion files. To add a format, write `(path) -> StoredMotion` in a file of its own and list it in `reading.READERS`."""

from .reading import SUFFIXES, MotionFile, read_motion
from .writing import write_motion

__all__ = ["SUFFIXES", "MotionFile", "read_motion", "write_motion"]
