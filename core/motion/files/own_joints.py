"""A motion with the joints that its file holds, where those are not where our skeleton's bones would put them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...body.poses import Poses
from ...body.proportions import with_rest_joints
from ...body.skeleton import Skeleton

_SAME_PLACE = 0.01  # metres
_REST_DECIMALS = 4  # so that the samples of one model share a skeleton


def with_own_joints(poses: Poses, positions: Floats | None) -> tuple[Poses, tuple[str, ...]]:
    """And warnings. `positions` (T, K, 3) are the file's for the first K joints. The flesh is stretched to fit."""
    if positions is None or (apart := _furthest(poses, positions)) <= _SAME_PLACE:
        return poses, ()
    skeleton = poses.skeleton
    own_joints = _compared(skeleton, positions)[1:]
    parents = skeleton.parents[own_joints]
    bones = np.tile(skeleton.offsets, (len(poses), 1, 1))
    reaches = positions[:, own_joints] - positions[:, parents]
    bones[:, own_joints] = np.einsum("tjba,tjb->tja", poses.global_rotations[:, parents], reaches)
    rest = np.median(bones, axis=0)
    rest[0] = 0.0
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        rest[joint] += rest[parent]
    with suppress(SmartSocketsError):  # bones that make no body keep our flesh
        skeleton = with_rest_joints(skeleton, dict(zip(skeleton.names, rest.round(_REST_DECIMALS), strict=True)))
    own = replace(poses, skeleton=skeleton)
    if _furthest(own, positions) > _SAME_PLACE:
        warning = (
            f"its joints are up to {100 * apart:.0f} cm from where its rotations put them, and are taken as they are"
        )
        return replace(own, bones=bones), (warning,)
    advice = "; export the clip with --body-model to plan for this body" if poses.skeleton.warnings else ""
    return own, (
        f"its body has other proportions than the clip's, with joints up to {100 * apart:.0f} cm apart{advice}",
    )


def _furthest(poses: Poses, positions: Floats) -> float:
    joints = _compared(poses.skeleton, positions)
    return float(np.linalg.norm(poses.positions[:, joints] - positions[:, joints], axis=-1).max())


def _compared(skeleton: Skeleton, positions: Floats) -> list[int]:
    """Not a point that only marks the end of a part, such as a fingertip, which moves with fingers that we lack."""
    joints = enumerate(skeleton.joints[: positions.shape[1]])
    return [index for index, joint in joints if joint.part is not None or index in skeleton.parents]
