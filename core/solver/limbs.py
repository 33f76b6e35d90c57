"""The refiner on one limb of a motion, for the frames on which the closed-form IK falls short."""

from ..base.arrays import Floats
from ..body.poses import Poses
from ..body.rig import Rig
from ..plan.track import FEET, Track
from .configuration import Freedom
from .refiner import refined
from .terms import JointPlace, JointRotation

_END_SHIFT = 0.004
_END_TURN = 0.02  # radians; such a turn of a hand or foot weighs as much as that shift
_MOST_LEG_TURN = 0.1  # radians; with more, a knee swings from side to side to spare its ankle


def poses_with_feet_exact(track: Track, rig: Rig) -> Poses:
    """A track's poses. Where an ankle is at the end of its range, the rest of the leg makes up for it."""
    poses = track.poses(rig)
    for foot in FEET:
        limb = rig.skeleton.limbs[foot]
        freedom = Freedom(joints=rig.skeleton.joints_of(foot), most_turn=_MOST_LEG_TURN)
        rotations = track.turn(foot) @ limb.end_to_effector
        poses = _with_joint_at(poses, limb.end, track.goals.limbs[foot].position, rotations, freedom)
    return poses


def with_hand_at(poses: Poses, hand: str, places: Floats, rotations: Floats) -> Poses:
    """Bring a wrist to places (T, 3) and global rotations (T, 3, 3), by the least change to the arm and collarbone."""
    skeleton = poses.skeleton
    joints = skeleton.joints_of(hand)
    collar = skeleton.joints[joints[0]].parent
    freedom = Freedom(joints=joints if collar in skeleton.spine else [collar, *joints])
    return _with_joint_at(poses, joints[-1], places, rotations, freedom)


def _with_joint_at(poses: Poses, joint: int, places: Floats, rotations: Floats, freedom: Freedom) -> Poses:
    return refined(poses, [JointPlace(joint, places, _END_SHIFT), JointRotation(joint, rotations, _END_TURN)], freedom)
