"""Where a motion's own hands take the objects that it picks up."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..body.poses import Poses
from ..motion.brief import Brief
from ..rotations import blended


def moves_by_hands(brief: Brief, poses: Poses) -> dict[str, Floats]:
    """Rigid moves (T, 4, 4) from where each object starts, in the frame of the poses.

    An object is fixed to the hands as they are when it is picked up, and stays where they let go.
    """
    moves = {name: np.tile(np.eye(4), (len(poses), 1, 1)) for name in dict.fromkeys(c.object for c in brief.carries)}
    for carry in (carry for carry in brief.carries if carry.hands):
        frames = np.minimum(np.arange(carry.first_frame, len(poses)), carry.last_frame)
        wrists = [poses.skeleton.limbs[hand].end for hand in carry.hands]
        rotations, middles = poses.global_rotations[frames][:, wrists], poses.positions[frames][:, wrists].mean(axis=1)
        turns = rotations @ rotations[0].swapaxes(1, 2)
        move = np.tile(np.eye(4), (len(frames), 1, 1))
        move[:, :3, :3] = blended(turns[:, 0], turns[:, -1], 0.5)
        move[:, :3, 3] = middles - move[:, :3, :3] @ middles[0]
        moves[carry.object][carry.first_frame :] = move @ moves[carry.object][carry.first_frame]
    return moves


def object_paths(brief: Brief, poses_world: Poses) -> Mapping[str, Floats]:
    """For `Motion.objects`."""
    return {name: move @ brief.objects[name][0] for name, move in moves_by_hands(brief, poses_world).items()}
