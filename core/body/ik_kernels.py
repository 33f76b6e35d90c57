"""The kernels of the closed-form IK: the trunk takes its share of a bend, and each limb is two bones and a pole."""

import warp as wp

from ..base.compute import KERNEL_OPTIONS
from .goals import ON_LAP, RELAXED
from .rig import RigJoint, RigLimb, RigRun, after_hinges, euler_angles, in_range, mount_of, turned
from .trigonometry import arctan2

wp.set_module_options(KERNEL_OPTIONS)

_CHAIN_PASSES = 8
_PASSES_THAT_TURN_THE_END = 6
_SAME_PLACE = wp.constant(2e-5)
_SAME_ROTATION = wp.constant(3.0 - 1e-5)  # as the sum of two matrices' products, which is 3 less the angle squared


@wp.struct
class _Placed:
    """One pose's rows: each joint's global rotation and position, its hinges' angles, and those of the reference."""

    rotations: wp.array[wp.mat33]
    positions: wp.array[wp.vec3]
    angles: wp.array[wp.vec3]
    reference: wp.array[wp.vec3]
    has_reference: bool


@wp.func
def _joint_at(joints: wp.array[RigJoint], index: int, pose: _Placed) -> RigJoint:
    """A joint relaxes to its reference, and may go as far as that does. An axis with no hinge stays where that is."""
    joint = joints[index]
    if pose.has_reference:
        given = pose.reference[index]
        low = wp.min(joint.low, given)
        high = wp.max(joint.high, given)
        for axis in range(3):
            if axis >= joint.hinge_count:
                low[axis] = given[axis]
                high[axis] = given[axis]
        joint.relaxed = given
        joint.low = low
        joint.high = high
    return joint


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
    parent = pose.rotations[joint.parent]
    angles = in_range(joint, wanted)
    pose.positions[index] = pose.positions[joint.parent] + parent @ joint.offset
    pose.rotations[index] = after_hinges(mount_of(joint, parent), joint, angles)
    pose.angles[index] = angles


@wp.func
def _place_ball(index: int, joint: RigJoint, wanted: wp.mat33, pose: _Placed) -> None:
    """Come as near to a global rotation as the joint's ranges allow."""
    parent = pose.rotations[joint.parent]
    mount = mount_of(joint, parent)
    angles = euler_angles(joint.axes, wp.transpose(mount) @ wanted)
    if in_range(joint, angles) == angles:
        pose.positions[index] = pose.positions[joint.parent] + parent @ joint.offset
        pose.rotations[index] = wanted
        pose.angles[index] = angles
        return
    _place(index, joint, angles, pose)
    if not pose.has_reference:
        return
    # Where two of the axes line up, the angles are arbitrary, and clamping them can land far from the goal.
    if wp.ddot(after_hinges(mount, joint, joint.relaxed), wanted) > wp.ddot(pose.rotations[index], wanted):
        _place(index, joint, joint.relaxed, pose)


@wp.func
def _aim(
    lower: RigJoint, first: wp.vec3, bone: wp.vec3, line: wp.vec3, pole: wp.vec3, has_reference: bool
) -> tuple[wp.mat33, wp.vec3]:
    """The global rotation of the `first` bone, and the bend of the second `bone`, that make them span `line`."""
    identity = wp.identity(3, dtype=float)
    second = after_hinges(identity, lower, wp.vec3(0.0, lower.relaxed[1], lower.relaxed[2])) @ bone
    # The law of cosines, for bones that need be neither in line at rest nor square to the hinge.
    axis = identity[lower.axes[0]]
    along_axis = wp.dot(first, axis) * wp.dot(second, axis)
    cosine_part = wp.dot(first, second) - along_axis
    sine_part = wp.dot(first, wp.cross(axis, second))
    wanted = 0.5 * (wp.length_sq(line) - wp.length_sq(first) - wp.length_sq(second)) - along_axis
    straight = arctan2(sine_part, cosine_part)
    bend_sign = wp.sign(lower.low[0] + lower.high[0] - 2.0 * straight)
    opening = arctan2(wp.sqrt(wp.max(cosine_part * cosine_part + sine_part * sine_part - wanted * wanted, 0.0)), wanted)
    if has_reference:
        # A joint that the reference has past straight stays so, and swings through smoothly as the limb shortens.
        past_straight = wp.max(bend_sign * (straight - lower.relaxed[0]), 0.0)
        opening = wp.clamp(3.0 * opening - 4.0 * past_straight, -opening, opening)
    bend = in_range(lower, wp.vec3(straight + bend_sign * opening, 0.0, 0.0))
    span = first + turned(identity, lower.axes[0], bend[0]) @ second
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
def _run_error(joints: wp.array[RigJoint], run: RigRun, pose: _Placed) -> wp.vec3:
    """What `_run_angles` misses of a run as it stands, which a reference may have turned off its hinges."""
    error = wp.vec3()
    if pose.has_reference:
        found = _run_angles(joints, run, pose.rotations[run.first + run.count - 1], pose)
        for hinge in range(run.count):
            error[hinge] = pose.angles[run.first + hinge][0] - found[hinge]
    return error


@wp.func
def _place_run(joints: wp.array[RigJoint], run: RigRun, angles: wp.vec3, pose: _Placed) -> None:
    for hinge in range(run.count):
        _place(run.first + hinge, _joint_at(joints, run.first + hinge, pose), wp.vec3(angles[hinge]), pose)


@wp.func
def _relax(joints: wp.array[RigJoint], limb: RigLimb, pose: _Placed) -> None:
    for index in range(limb.upper, limb.end + 1):
        if limb.upper_run.count > 0 or index == limb.upper or index == limb.lower or index == limb.end:
            joint = _joint_at(joints, index, pose)
            _place(index, joint, joint.relaxed, pose)


@wp.func
def _meets_goal(
    lower: RigJoint, limb: RigLimb, goal: wp.array[wp.vec3], anchor_rotation: wp.mat33, line: wp.vec3, pose: _Placed
) -> bool:
    """Whether a limb, as it stands, has its end and its knee or elbow as a goal asks."""
    mount = pose.rotations[lower.parent] @ lower.tilt
    first = pose.positions[limb.lower] - pose.positions[limb.upper]
    second = pose.positions[limb.end] - pose.positions[limb.lower]
    aimed, _bend = _aim(lower, first @ mount, second @ pose.rotations[limb.lower], line, goal[2], True)
    return (
        wp.length(first + second - line) < _SAME_PLACE
        and wp.ddot(aimed, mount) > _SAME_ROTATION
        and wp.ddot(_end_rotation(limb, goal, anchor_rotation, second), pose.rotations[limb.end]) > _SAME_ROTATION
    )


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
    lower = _joint_at(joints, limb.lower, pose)
    _relax(joints, limb, pose)
    # The passes can wander off an answer where the limb is straight, or where two of a run's axes line up.
    if pose.has_reference and _meets_goal(lower, limb, goal, anchor_rotation, line, pose):
        return
    upper_error = _run_error(joints, limb.upper_run, pose)
    end_error = _run_error(joints, limb.end_run, pose)
    end_angles = wp.vec3()
    for number in range(_CHAIN_PASSES):
        first = (pose.positions[limb.lower] - pose.positions[limb.upper]) @ (pose.rotations[lower.parent] @ lower.tilt)
        second = (pose.positions[limb.end] - pose.positions[limb.lower]) @ pose.rotations[limb.lower]
        aimed, bend = _aim(lower, first, second, line, goal[2], pose.has_reference)
        upper_angles = _run_angles(joints, limb.upper_run, aimed @ wp.transpose(lower.tilt), pose) + upper_error
        _place_run(joints, limb.upper_run, upper_angles, pose)
        _place(limb.lower, lower, bend, pose)
        if number < _PASSES_THAT_TURN_THE_END:
            wanted = _end_rotation(limb, goal, anchor_rotation, pose.rotations[limb.lower] @ second)
            end_angles = _run_angles(joints, limb.end_run, wanted, pose) + end_error
        _place_run(joints, limb.end_run, end_angles, pose)


@wp.func
def _reach(joints: wp.array[RigJoint], limb: RigLimb, goal: wp.array[wp.vec3], pose: _Placed) -> None:
    upper = _joint_at(joints, limb.upper, pose)
    lower = _joint_at(joints, limb.lower, pose)
    end = _joint_at(joints, limb.end, pose)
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
    aimed, bend = _aim(lower, lower.offset, end.offset, line, goal[2], pose.has_reference)
    _place_ball(limb.upper, upper, aimed, pose)
    _place(limb.lower, lower, bend, pose)
    wanted = _end_rotation(limb, goal, anchor_rotation, pose.rotations[limb.lower] @ end.offset)
    _place_ball(limb.end, end, wanted, pose)


@wp.kernel
def meet_goals(
    joints: wp.array[RigJoint],
    limbs: wp.array[RigLimb],
    order: wp.array[int],
    goals: wp.array3d[wp.vec3],
    references: wp.array2d[wp.vec3],
    has_reference: bool,
    all_rotations: wp.array2d[wp.mat33],
    all_positions: wp.array2d[wp.vec3],
    all_angles: wp.array2d[wp.vec3],
) -> None:
    n = wp.tid()
    pose = _Placed()
    pose.rotations = all_rotations[n]
    pose.positions = all_positions[n]
    pose.angles = all_angles[n]
    pose.reference = references[n]
    pose.has_reference = has_reference
    pose.angles[0] = wp.vec3()
    pose.positions[0] = goals[n, 0, 0]
    pose.rotations[0] = _yaw_pitch_roll(wp.identity(3, dtype=float), goals[n, 0, 1])
    for step in range(order.shape[0]):
        index = order[step]
        if index >= 0:
            joint = _joint_at(joints, index, pose)
            bend = joint.spine_share * goals[n, 0, 2] + joint.neck_share * goals[n, 0, 3]
            angles = joint.relaxed + wp.vec3(bend[joint.axes[0]], bend[joint.axes[1]], bend[joint.axes[2]])
            _place(index, joint, angles, pose)
        else:
            limb = limbs[-1 - index]
            _reach(joints, limb, goals[n, -index], pose)
            if limb.toe >= 0:
                toe = _joint_at(joints, limb.toe, pose)
                _place(limb.toe, toe, wp.vec3(goals[n, -index, 3][2], toe.relaxed[1], toe.relaxed[2]), pose)


@wp.kernel
def find_angles(joints: wp.array[RigJoint], rotations: wp.array2d[wp.mat33], angles: wp.array2d[wp.vec3]) -> None:
    n, index = wp.tid()
    joint = joints[index]
    mount = mount_of(joint, rotations[n, wp.max(joint.parent, 0)])
    angles[n, index] = euler_angles(joint.axes, wp.transpose(mount) @ rotations[n, index])


@wp.kernel
def carry_spheres(
    joints: wp.array[int],
    local_centres: wp.array[wp.vec3],
    rotations: wp.array2d[wp.mat33],
    positions: wp.array2d[wp.vec3],
    centres: wp.array2d[wp.vec3],
) -> None:
    n = wp.tid()
    for sphere in range(joints.shape[0]):
        centres[n, sphere] = positions[n, joints[sphere]] + rotations[n, joints[sphere]] @ local_centres[sphere]
