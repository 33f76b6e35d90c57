"""Closed-form inverse kinematics for a batch of poses. No joint leaves its range: a goal out of reach is missed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import warp as wp

from ..base.arrays import Floats
from ..base.compute import KERNEL_OPTIONS, download, empty, upload
from .goals import ON_LAP, RELAXED, Goals
from .pose import Pose
from .poses import Poses
from .rig import Rig, RigJoint, RigLimb, RigRun, after_hinges, euler_angles, in_range, mount_of, turned
from .trigonometry import arctan2

wp.set_module_options(KERNEL_OPTIONS)

_CHAIN_PASSES, _PASSES_THAT_TURN_THE_END = 8, 6


@wp.struct
class _Placed:
    """One pose's rows: each joint's global rotation and position, and its hinges' angles."""

    rotations: wp.array[wp.mat33]
    positions: wp.array[wp.vec3]
    angles: wp.array[wp.vec3]


@wp.func
def _yaw_pitch_roll(base: wp.mat33, angles: wp.vec3) -> wp.mat33:
    return turned(turned(turned(base, 1, angles[0]), 0, angles[1]), 2, angles[2])


@wp.func
def _frame_along(line: wp.vec3, pole: wp.vec3) -> wp.mat33:
    first = wp.normalize(line)
    third = wp.cross(first, pole)
    if wp.length_sq(third) < 1e-10:
        third = wp.cross(first, wp.vec3(0.36, 0.48, 0.8))
    third = wp.normalize(third)
    return wp.matrix_from_cols(first, wp.cross(third, first), third)


@wp.func
def _place(index: int, joint: RigJoint, wanted: wp.vec3, pose: _Placed) -> None:
    parent, angles = pose.rotations[joint.parent], in_range(joint, wanted)
    pose.positions[index] = pose.positions[joint.parent] + parent @ joint.offset
    pose.rotations[index] = after_hinges(mount_of(joint, parent), joint, angles)
    pose.angles[index] = angles


@wp.func
def _place_ball(index: int, joint: RigJoint, wanted: wp.mat33, pose: _Placed) -> None:
    """As near to a global rotation as the joint's ranges allow."""
    parent = pose.rotations[joint.parent]
    angles = euler_angles(joint.axes, wp.transpose(mount_of(joint, parent)) @ wanted)
    if in_range(joint, angles) == angles:
        pose.positions[index] = pose.positions[joint.parent] + parent @ joint.offset
        pose.rotations[index] = wanted
        pose.angles[index] = angles
    else:
        _place(index, joint, angles, pose)


@wp.func
def _aim(lower: RigJoint, first: wp.vec3, second: wp.vec3, line: wp.vec3, pole: wp.vec3) -> tuple[wp.mat33, wp.vec3]:
    """The global rotation of the first bone, and the bend of the second, that make them span `line`."""
    # The law of cosines, for bones that need be neither in line at rest nor square to the hinge.
    axis = wp.identity(3, dtype=float)[lower.axes[0]]
    along_axis = wp.dot(first, axis) * wp.dot(second, axis)
    cosine_part, sine_part = wp.dot(first, second) - along_axis, wp.dot(first, wp.cross(axis, second))
    wanted = 0.5 * (wp.length_sq(line) - wp.length_sq(first) - wp.length_sq(second)) - along_axis
    straight = arctan2(sine_part, cosine_part)
    bend_sign = wp.sign(lower.low[0] + lower.high[0] - 2.0 * straight)
    opening = arctan2(wp.sqrt(wp.max(cosine_part * cosine_part + sine_part * sine_part - wanted * wanted, 0.0)), wanted)
    bend = in_range(lower, wp.vec3(straight + bend_sign * opening, 0.0, 0.0))
    span = first + turned(wp.identity(3, dtype=float), lower.axes[0], bend[0]) @ second
    return _frame_along(line, pole) @ wp.transpose(_frame_along(span, bend_sign * wp.cross(span, axis))), bend


@wp.func
def _end_rotation(limb: RigLimb, goal: wp.array[wp.vec3], anchor_rotation: wp.mat33, lower_bone: wp.vec3) -> wp.mat33:
    bone = lower_bone @ anchor_rotation
    angles = goal[1] + wp.vec3(goal[3][1] * arctan2(bone[0], bone[2]), 0.0, 0.0)
    return _yaw_pitch_roll(anchor_rotation, angles) @ limb.end_to_effector


@wp.func
def _run_angles(joints: wp.array[RigJoint], run: RigRun, wanted: wp.mat33, pose: _Placed) -> wp.vec3:
    """An ankle of two hinges keeps the slope of its sole, and gives up its yaw."""
    mount = pose.rotations[joints[run.first].parent] @ joints[run.first].tilt
    return euler_angles(run.axes, wp.transpose(mount) @ wanted) - run.bias


@wp.func
def _place_run(
    joints: wp.array[RigJoint],
    run: RigRun,
    angles: wp.vec3,
    pose: _Placed,
) -> None:
    for hinge in range(run.count):
        joint = joints[run.first + hinge]
        _place(run.first + hinge, joint, wp.vec3(angles[hinge]), pose)


@wp.func
def _relax(joints: wp.array[RigJoint], limb: RigLimb, pose: _Placed) -> None:
    for index in range(limb.upper, limb.end + 1):
        if limb.upper_run.count > 0 or index == limb.upper or index == limb.lower or index == limb.end:
            joint = joints[index]
            _place(index, joint, joint.relaxed, pose)


@wp.func
def _reach_with_chain(
    joints: wp.array[RigJoint],
    limb: RigLimb,
    goal: wp.array[wp.vec3],
    anchor_rotation: wp.mat33,
    line: wp.vec3,
    pose: _Placed,
) -> None:
    """The hinges of a run do not meet in a point, so the two bones change a little with the pose. Each pass solves for
    the bones that the last one left. The final passes hold the wrist or ankle still, since position comes first."""
    lower = joints[limb.lower]
    _relax(joints, limb, pose)
    end_angles = wp.vec3()
    for number in range(_CHAIN_PASSES):
        first = (pose.positions[limb.lower] - pose.positions[limb.upper]) @ (pose.rotations[lower.parent] @ lower.tilt)
        second = (pose.positions[limb.end] - pose.positions[limb.lower]) @ pose.rotations[limb.lower]
        aimed, bend = _aim(lower, first, second, line, goal[2])
        upper_angles = _run_angles(joints, limb.upper_run, aimed @ wp.transpose(lower.tilt), pose)
        _place_run(joints, limb.upper_run, upper_angles, pose)
        _place(limb.lower, lower, bend, pose)
        if number < _PASSES_THAT_TURN_THE_END:
            wanted = _end_rotation(limb, goal, anchor_rotation, pose.rotations[limb.lower] @ second)
            end_angles = _run_angles(joints, limb.end_run, wanted, pose)
        _place_run(joints, limb.end_run, end_angles, pose)


@wp.func
def _reach(
    joints: wp.array[RigJoint],
    limb: RigLimb,
    goal: wp.array[wp.vec3],
    pose: _Placed,
) -> None:
    upper, lower, end = joints[limb.upper], joints[limb.lower], joints[limb.end]
    anchor = int(goal[3][0])
    if anchor == RELAXED:
        _relax(joints, limb, pose)
        return
    anchor_rotation = wp.identity(3, dtype=float)
    target = goal[0]
    if anchor == ON_LAP:
        anchor_rotation = pose.rotations[limb.lap] @ limb.lap_axes
        target = pose.positions[limb.lap] + pose.rotations[limb.lap] @ limb.lap_origin + anchor_rotation @ target
    parent_rotation = pose.rotations[upper.parent]
    line = target - pose.positions[upper.parent] - parent_rotation @ upper.offset
    if limb.upper_run.count > 0:
        _reach_with_chain(joints, limb, goal, anchor_rotation, line, pose)
        return
    aimed, bend = _aim(lower, lower.offset, end.offset, line, goal[2])
    _place_ball(limb.upper, upper, aimed, pose)
    _place(limb.lower, lower, bend, pose)
    wanted = _end_rotation(limb, goal, anchor_rotation, pose.rotations[limb.lower] @ end.offset)
    _place_ball(limb.end, end, wanted, pose)


@wp.kernel
def _solve(
    joints: wp.array[RigJoint],
    limbs: wp.array[RigLimb],
    order: wp.array[int],
    goals: wp.array3d[wp.vec3],
    all_rotations: wp.array2d[wp.mat33],
    all_positions: wp.array2d[wp.vec3],
    all_angles: wp.array2d[wp.vec3],
) -> None:
    n = wp.tid()
    pose = _Placed(all_rotations[n], all_positions[n], all_angles[n])  # type: ignore[call-arg]
    pose.angles[0] = wp.vec3()
    pose.positions[0] = goals[n, 0, 0]
    pose.rotations[0] = _yaw_pitch_roll(wp.identity(3, dtype=float), goals[n, 0, 1])
    for step in range(order.shape[0]):
        index = order[step]
        if index >= 0:
            joint = joints[index]
            bend = joint.spine_share * goals[n, 0, 2] + joint.neck_share * goals[n, 0, 3]
            angles = joint.relaxed + wp.vec3(bend[joint.axes[0]], bend[joint.axes[1]], bend[joint.axes[2]])
            _place(index, joint, angles, pose)
        else:
            limb = limbs[-1 - index]
            _reach(joints, limb, goals[n, -index], pose)
            if limb.toe >= 0:
                toe = joints[limb.toe]
                _place(limb.toe, toe, wp.vec3(goals[n, -index, 3][2]), pose)


@wp.kernel
def _hinge_angles(joints: wp.array[RigJoint], rotations: wp.array2d[wp.mat33], angles: wp.array2d[wp.vec3]) -> None:
    n, index = wp.tid()
    joint = joints[index]
    mount = mount_of(joint, rotations[n, wp.max(joint.parent, 0)])
    angles[n, index] = euler_angles(joint.axes, wp.transpose(mount) @ rotations[n, index])


@wp.kernel
def _carry_spheres(
    joints: wp.array[int],
    local_centres: wp.array[wp.vec3],
    rotations: wp.array2d[wp.mat33],
    positions: wp.array2d[wp.vec3],
    centres: wp.array2d[wp.vec3],
) -> None:
    n = wp.tid()
    for sphere in range(joints.shape[0]):
        centres[n, sphere] = positions[n, joints[sphere]] + rotations[n, joints[sphere]] @ local_centres[sphere]


class PoseBatch:
    """N poses in a stance frame, on a device: global rotations (N, J), positions (N, J) and sphere centres (N, S).

    `angles` (N, J) are about each joint's three axes. For a single hinge, the last two are what it should not have.
    """

    def __init__(self, rig: Rig, rotations: wp.array, positions: wp.array, angles: wp.array | None = None) -> None:
        self.rig, self.rotations, self.positions = rig, rotations, positions
        self.angles = empty(positions.shape, wp.vec3, rig.device) if angles is None else angles
        if angles is None:
            wp.launch(_hinge_angles, positions.shape, [rig.joints, rotations, self.angles], device=rig.device)
        self.centres = empty((len(self), len(rig.sphere_radii)), wp.vec3, rig.device)
        inputs = [rig.sphere_joints, rig.sphere_centres, rotations, positions, self.centres]
        wp.launch(_carry_spheres, len(self), inputs, device=rig.device)

    @classmethod
    def of(cls, rig: Rig, poses_stance: Sequence[Pose]) -> "PoseBatch":
        rotations = upload([pose.global_rotations for pose in poses_stance], wp.mat33, rig.device)
        return cls(rig, rotations, upload([pose.positions for pose in poses_stance], wp.vec3, rig.device))

    def __len__(self) -> int:
        return int(self.positions.shape[0])

    @cached_property
    def host_positions(self) -> Floats:
        return download(self.positions)

    @cached_property
    def host_rotations(self) -> Floats:
        return download(self.rotations)

    @cached_property
    def host_centres(self) -> Floats:
        return download(self.centres)

    def pose(self, index: int) -> Pose:
        rotations = np.asarray(self.host_rotations[index], float)
        return Pose.from_global_rotations(self.rig.skeleton, self.host_positions[index, 0], rotations)

    def poses(self, rows: Sequence[int] | slice = slice(None)) -> Poses:
        return Poses.from_global_rotations(self.rig.skeleton, self.host_positions[rows, 0], self.host_rotations[rows])


def solve(rig: Rig, goals: Goals) -> PoseBatch:
    shape = len(goals.table), len(rig.skeleton.joints)
    rotations = empty(shape, wp.mat33, rig.device)
    positions, angles = empty(shape, wp.vec3, rig.device), empty(shape, wp.vec3, rig.device)
    inputs = [rig.joints, rig.limbs, rig.order, upload(goals.table, wp.vec3, rig.device), rotations, positions, angles]
    wp.launch(_solve, shape[0], inputs, device=rig.device)
    return PoseBatch(rig, rotations, positions, angles)
