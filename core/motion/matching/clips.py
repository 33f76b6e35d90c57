"""The clips of one file, each on the library's body and in proportion to its legs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from ...base.arrays import vec3
from ...body.catalogue import kimodo_skeleton_for
from ...body.poses import Poses
from ...body.proportions import stretched_to
from ...body.skeleton import Skeleton
from ...plan.track import FEET
from ...retarget.goals import leg_ratio
from ...retarget.motions import retargeted
from ..files import AS_THE_FILE_SAYS, GLTF_SUFFIXES
from ..files.capture import Capture
from ..files.gltf_clips import GltfClips
from ..files.reading import READERS, own_file, retargeted_file


def clips_in(path: Path, skeleton: Skeleton) -> dict[str, Callable[[], Poses]]:
    """What reads each, by its name within the file. A file's only clip has the empty name."""
    if path.suffix.lower() in GLTF_SUFFIXES and len((clips := GltfClips(path)).names) > 1:
        return {name: partial(_animation, clips, name, skeleton) for name in clips.names}
    return {"": partial(_whole_file, path, skeleton)}


def _animation(clips: GltfClips, name: str, skeleton: Skeleton) -> Poses:
    return retargeted_file(clips.capture(name), skeleton, is_resized=True).poses


def _whole_file(path: Path, skeleton: Skeleton) -> Poses:
    stored = READERS[path.suffix.lower()](path, AS_THE_FILE_SAYS)
    if isinstance(stored, Capture):
        return retargeted_file(stored, skeleton, is_resized=True).poses
    poses = own_file(stored, kimodo_skeleton_for(skeleton)).poses
    if not skeleton.is_character:
        return poses
    ratio = leg_ratio(poses.skeleton, skeleton)
    resized = stretched_to(poses.skeleton, tuple(map(vec3, ratio * poses.skeleton.rest)))
    return retargeted(on_the_floor(Poses(resized, ratio * poses.root_positions, poses.local_rotations)), skeleton).poses


def on_the_floor(poses: Poses) -> Poses:
    """Retargeted clips often hover or sink by a few centimetres."""
    soles = poses.skeleton.spheres_of(*FEET)
    lowest = poses.sphere_bottoms[:, soles].min(axis=1)
    return Poses(poses.skeleton, poses.root_positions - (0.0, np.percentile(lowest, 20), 0.0), poses.local_rotations)
