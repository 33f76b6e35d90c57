"""How a BVH file has the SOMA skeleton at rest: in which of Kimodo's two poses, with which axes, and in which unit."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.arrays import Floats, unit
from ...base.errors import SmartSocketsError
from ...body.catalogue import load_skeleton
from .conventions import UNITS, unit_by_bones
from .full_soma import full_soma

_MOST_ASKEW = np.radians(25)


class Rest(NamedTuple):
    kimodo_to_file: Floats
    """(3, 3), for the axes of every bone. Blender turns them all to its Z up."""
    frames: Floats
    """Each joint's frame (77, 3, 3) in the T-pose, before that turn."""
    metres_per_unit: float


def rest_of(offsets_file: Floats) -> Rest | None:
    """From each of the 30 joints' offsets from its parent. None for a rest pose or a size that is not Kimodo's."""
    full = full_soma()
    soma = load_skeleton("soma")
    limbs = [joint for limb in soma.limbs.values() for joint in (limb.lower, limb.end)]
    offsets = full.skeleton.offsets[full.posed]
    lengths = (float(np.linalg.norm(one[limbs], axis=1).sum()) for one in (offsets_file, offsets))
    try:
        metres_per_unit = UNITS[unit_by_bones(*lengths)]
    except SmartSocketsError:
        return None
    parents = full.skeleton.parents[full.posed]

    def cosines(rest: Rest) -> Floats:
        expected = np.einsum("jba,jb->ja", rest.frames[parents], offsets) @ rest.kimodo_to_file.T
        return np.asarray((unit(expected) * unit(offsets_file)).sum(axis=1))

    t_pose = np.tile(np.eye(3), (len(full.bvh_frames), 1, 1))
    quarter_turns = Rotation.create_group("O").as_matrix().round()
    rests = [Rest(turn, frames, metres_per_unit) for frames in (t_pose, full.bvh_frames) for turn in quarter_turns]
    best = max(rests, key=lambda rest: cosines(rest)[1:].sum())
    return best if cosines(best)[limbs].min() >= np.cos(_MOST_ASKEW) else None
