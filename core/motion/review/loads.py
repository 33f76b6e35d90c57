"""Where a motion's own hands take the objects that it picks up."""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import rigid_matrices, transform_points
from ...base.rotations import blended
from ...body.pose import Pose
from ...body.poses import Poses
from ...plan.plan import Carry, Plan


def moves_by_hands(plan: Plan, poses_world: Poses) -> dict[str, Floats]:
    """Rigid moves (T, 4, 4) from where each object starts. It stays where the hands let go.

    A chair goes as the plan has it, since a sitter moves it too. So does a load until it is taken.
    """
    count = len(poses_world)
    moves = {
        name: path[np.minimum(np.arange(count), len(path) - 1)] @ np.linalg.pinv(path[0])
        for name, path in plan.objects.items()
    }
    for carry in (carry for carry in plan.actor.carries if carry.hands and carry.first_frame < count):
        move = moves[carry.object]
        move[carry.first_frame :] = _carried(plan, carry, poses_world, move[carry.first_frame])
    return moves


def object_paths(plan: Plan, poses_world: Poses) -> Mapping[str, Floats]:
    """For `Motion.objects`."""
    return {name: move @ plan.objects[name][0] for name, move in moves_by_hands(plan, poses_world).items()}


def _carried(plan: Plan, carry: Carry, poses: Poses, first_move: Floats) -> Floats:
    """The grip is the motion's own at first, and then that of each key pose, since wrists turn on what they hold."""
    path = plan.objects[carry.object]
    frames = np.minimum(np.arange(carry.first_frame, len(poses)), carry.last_frame)
    grips: dict[int, tuple[Pose, Floats]] = {carry.first_frame: (poses[carry.first_frame], first_move)}
    for key in (key for key in plan.actor.keys if carry.first_frame < key.frame <= carry.last_frame):
        grips[key.frame] = key.pose, path[key.frame] @ np.linalg.pinv(path[0])
    wrists = [poses.skeleton.limbs[hand].end for hand in carry.hands]
    origin = path[0, :3, 3]
    rotations = poses.global_rotations[frames][:, wrists]
    middles = poses.positions[frames][:, wrists].mean(axis=1)
    place = np.interp(frames, list(grips), np.arange(len(grips)))
    keyed = Poses.of([pose for pose, _ in grips.values()])
    moves = np.array([move for _, move in grips.values()])
    arms = np.array([transform_points(move, origin) for move in moves]) - keyed.positions[:, wrists].mean(axis=1)
    turns = []
    origins = []
    for numbers in (np.floor(place).astype(int), np.ceil(place).astype(int)):
        each = rotations @ keyed.global_rotations[numbers][:, wrists].swapaxes(2, 3)
        turn = blended(each[:, 0], each[:, -1], 0.5)
        turns.append(turn @ moves[numbers, :3, :3])
        origins.append(middles + np.einsum("tab,tb->ta", turn, arms[numbers]))
    shares = place % 1
    turn = blended(turns[0], turns[1], shares)
    return rigid_matrices(turn, origins[0] + shares[:, None] * (origins[1] - origins[0]) - turn @ origin)
