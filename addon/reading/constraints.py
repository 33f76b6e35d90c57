"""The joints that Blender's constraints describe: Limit Rotation, Limit Location, rigid body hinges and sliders.

Matrices are in the scene's units. A joint comes back in its object's frame, with a slide's values in metres.
"""

from collections.abc import Iterator
from math import inf, pi

import numpy as np
from bpy.types import Constraint, Object
from mathutils import Euler, Matrix

from ...core.base.arrays import Floats, vec3
from ...core.base.rotations import vectors_of
from ...core.scene.joints import Joint, JointKind, joint_within

_LIMITS = ("LIMIT_ROTATION", "LIMIT_LOCATION")
_LOCKED_WITHIN = 1e-4
_NUDGE = 0.5  # radians, which single precision tells well
_ORIGIN = (0.0, 0.0, 0.0)


def limits_on(item: Object) -> list[Constraint]:
    return [one for one in item.constraints if one.type in _LIMITS and one.enabled and one.influence > 0]


def limited_joints(item: Object, to_world: Floats, metres_per_unit: float) -> tuple[Joint, ...]:
    """The ways to read an object's limits, the likeliest first. There are none unless they leave it one way to move."""
    if abs(np.linalg.det(to_world)) == 0:
        return ()
    found = []
    for limit in limits_on(item):
        is_turning = limit.type == "LIMIT_ROTATION"
        if len(ranges := _ranges(limit, is_turning)) > 1:
            return ()
        for axis, ends in ranges.items():
            spaces = _spaces(item, limit, to_world)
            if is_turning:
                found.append(tuple(_hinges(item, limit, axis, ends, to_world, spaces)))
            else:
                found.append(tuple(_slides(axis, ends, to_world, spaces[-1], metres_per_unit)))
    return found[0] if len(found) == 1 else ()


def rigid_body_joint(holder: Object, metres_per_unit: float) -> tuple[Object, Joint] | None:
    """The object that a constraint's holder lets move, and its joint, counted from where it stands."""
    link = holder.rigid_body_constraint
    if link is None or not link.enabled or link.type not in ("HINGE", "SLIDER") or None in (link.object1, link.object2):
        return None
    bodies = [one for one in (link.object1, link.object2) if one.rigid_body and one.rigid_body.type == "ACTIVE"]
    if not bodies:
        return None
    moving = min(bodies, key=lambda one: np.prod(one.dimensions[:]))
    axes = np.array(holder.matrix_world.to_quaternion().to_matrix())
    sign = 1.0 if moving == link.object2 else -1.0
    pivot = vec3(holder.matrix_world.translation[:])
    if link.type == "HINGE":  # Bullet counts the first body's turn against the second, but the second's slide
        ends = (link.limit_ang_z_lower, link.limit_ang_z_upper) if link.use_limit_ang_z else (-inf, inf)
        joint = joint_within(JointKind.HINGE, pivot, vec3(-sign * axes[:, 2]), ends, 0.0)
    else:
        ends = (link.limit_lin_x_lower, link.limit_lin_x_upper) if link.use_limit_lin_x else (-inf, inf)
        metres = (metres_per_unit * ends[0], metres_per_unit * ends[1])
        joint = joint_within(JointKind.SLIDE, pivot, vec3(sign * axes[:, 0]), metres, 0.0)
    return None if joint is None else (moving, joint.transformed(np.linalg.pinv(np.array(moving.matrix_world))))


def _ranges(limit: Constraint, is_turning: bool) -> dict[int, tuple[float, float]]:
    """Of each axis that is limited at both ends, and not locked."""
    ranges = {}
    for axis, letter in enumerate("xyz"):
        switches = ("use_limit",) if is_turning else ("use_min", "use_max")
        low = getattr(limit, f"min_{letter}")
        high = getattr(limit, f"max_{letter}")
        if all(getattr(limit, f"{switch}_{letter}") for switch in switches) and high - low > _LOCKED_WITHIN:
            ranges[axis] = low, high
    return ranges


def _spaces(item: Object, limit: Constraint, to_world: Floats) -> list[Floats]:
    """The frames in the world that its limits may be meant in. Blender's own is last.

    With no parent, Blender's local space turns with the object, so a limit to its rotation never acts. The artist may
    still have meant the angle that the sidebar shows.
    """
    if limit.owner_space == "CUSTOM" and limit.space_object is not None:
        return [np.array(limit.space_object.matrix_world)]
    if limit.owner_space != "LOCAL":
        return [np.eye(4)]
    if item.parent is None:
        return [np.eye(4), np.array(Matrix(_own_turn(item, to_world).tolist()).to_4x4())]
    if item.parent_type == "OBJECT":
        return [np.array(item.parent.matrix_world @ item.matrix_parent_inverse)]
    return [np.array(item.matrix_world @ item.matrix_basis.inverted_safe())]


def _own_turn(item: Object, to_space: Floats) -> Floats:
    """Without its scale, which may mirror it."""
    left, _, right = np.linalg.svd(to_space[:3, :3] * np.sign(item.scale[:]))
    return left @ right * np.sign(np.linalg.det(left @ right))


def _hinges(
    item: Object, limit: Constraint, axis: int, ends: tuple[float, float], to_world: Floats, spaces: list[Floats]
) -> Iterator[Joint]:
    order = item.rotation_mode if limit.euler_order == "AUTO" else limit.euler_order
    order = order if len(order) == 3 else "XYZ"
    middle = Euler(np.eye(3)[axis] * sum(ends) / 2, order)
    for space_to_world in spaces:
        to_space = np.linalg.pinv(space_to_world) @ to_world
        angles = Matrix(_own_turn(item, to_space).tolist()).to_euler(order, middle)
        value = angles[axis]
        further = angles.copy()
        further[axis] += _NUDGE
        axis_space = vectors_of(np.array(further.to_matrix()) @ np.array(angles.to_matrix()).T)
        if space_to_world is spaces[-1] or ends[0] - _LOCKED_WITHIN <= value <= ends[1] + _LOCKED_WITHIN:
            limits = ends if ends[1] - ends[0] < 2 * pi - _LOCKED_WITHIN else (-inf, inf)
            pivot = vec3(to_space[:3, 3])
            joint = joint_within(JointKind.HINGE, pivot, vec3(axis_space), limits, float(np.clip(value, *ends)))
            if joint is not None:
                yield joint.transformed(np.linalg.pinv(to_space))


def _slides(
    axis: int, ends: tuple[float, float], to_world: Floats, space_to_world: Floats, metres_per_unit: float
) -> Iterator[Joint]:
    """A location's zero says nothing, so it is taken to shut at the end that it is nearer to."""
    to_space = np.linalg.pinv(space_to_world) @ to_world
    value = float(np.clip(to_space[axis, 3], *ends))
    shut = min(ends, key=lambda end: abs(end - value))
    metres = metres_per_unit * float(np.linalg.norm(space_to_world[:3, axis]))
    limits = (metres * (ends[0] - shut), metres * (ends[1] - shut))
    joint = joint_within(JointKind.SLIDE, _ORIGIN, vec3(np.eye(3)[axis]), limits, metres * (value - shut))
    if joint is not None:
        yield joint.transformed(np.linalg.pinv(to_space))
