"""Motion files. A new format is a function `(path, options)`, listed in `reading.READERS`.

It returns a `StoredMotion` on one of Kimodo's skeletons, or a `Capture` on an armature of its own.
"""

from .options import AS_THE_FILE_SAYS, MotionOptions
from .reading import GLTF_SUFFIXES, SUFFIXES, MotionFile, read_motion
from .writing import write_motion

__all__ = [
    "AS_THE_FILE_SAYS",
    "GLTF_SUFFIXES",
    "SUFFIXES",
    "MotionFile",
    "MotionOptions",
    "read_motion",
    "write_motion",
]
