"""A humanoid's hinges as the skeleton's: their axes, ranges and relaxed angles."""

from dataclasses import replace
from itertools import permutations
from typing import Any

import mujoco
import numpy as np

from ...base.errors import SmartSocketsError
from ..skeleton import Hinge, Skeleton
from .model import BALL
from .rest_pose import RestPose

_FULL_TURN = np.radians(359)
_GIMBAL_LOCK = np.radians(89.9)
_NOTICEABLY_ASKEW = np.radians(2)
MOST_ASKEW = np.radians(30)
_MOST_OVERSTRETCH = np.radians(10)  # any more, and the solver could take a knee to bend the other way


def hinges_of(rest: RestPose, skeleton: Skeleton, joint: int) -> tuple[tuple[Hinge, ...], bool]:
    """And whether they are exactly the file's. A hinge that the file lacks is locked."""
    ours = {hinge.axis: hinge for hinge in skeleton.joints[joint].hinges}
    if balls := [own for own in rest.turning[joint] if rest.model.jnt_type[own] == BALL]:
        is_limited = bool(rest.model.jnt_limited[balls[0]])
        widest = float(rest.model.jnt_range[balls[0], 1]) if is_limited else np.pi
        within = (replace(hinge, low=max(hinge.low, -widest), high=min(hinge.high, widest)) for hinge in ours.values())
        return tuple(map(relaxed_in_range, within)), not is_limited
    theirs: dict[int, Hinge] = {}
    free = set()
    is_exact = True
    for own in rest.turning[joint]:
        hinge, askew = _read(rest, skeleton, joint, own)
        if hinge.axis not in ours or hinge.axis in theirs:  # it stays at rest
            is_exact &= hinge.low <= 1e-6 and hinge.high >= -1e-6
            continue
        usual = ours[hinge.axis]
        if hinge.high - hinge.low >= _FULL_TURN:
            free.add(hinge.axis)
            hinge = replace(hinge, low=usual.low, high=usual.high)
        theirs[hinge.axis] = replace(hinge, relaxed=usual.relaxed) if np.isnan(hinge.relaxed) else hinge
        is_exact &= askew < _NOTICEABLY_ASKEW
    if joint in (limb.lower for limb in skeleton.limbs.values()):
        ((axis, usual),) = ours.items()
        if axis not in theirs:
            raise SmartSocketsError(f"it has no hinge that bends {skeleton.names[joint]} as {skeleton.name} does")
        theirs[axis] = _bending_one_way(theirs[axis], usual)
    order = _order(list(ours), theirs, bool(free))
    is_exact &= order is not None or free == theirs.keys()
    hinges = [theirs.get(axis, Hinge(axis, 0.0, 0.0, 0.0)) for axis in order or ours]
    if len(hinges) == 3:
        hinges[1] = _clipped(hinges[1], -_GIMBAL_LOCK, _GIMBAL_LOCK)
    return tuple(relaxed_in_range(_clipped(hinge, -np.pi, np.pi)) for hinge in hinges), bool(is_exact)


def _read(rest: RestPose, skeleton: Skeleton, joint: int, own: int) -> tuple[Hinge, float]:
    """About our nearest axis, and how far from it. An unwritten `springref` is 0, and gives a relaxed angle of NaN."""
    model = rest.model
    address = rest.model.jnt_qposadr[own]
    direction = rest.in_joint(joint, rest.axes[own])
    axis = int(np.abs(direction).argmax())
    askew = float(np.arccos(min(abs(direction[axis]), 1.0)))
    name = model.joint(own).name or skeleton.names[joint]
    if askew > MOST_ASKEW:
        raise SmartSocketsError(
            f"at rest, its hinge {name!r} is {np.degrees(askew):.0f}° off the axes of {skeleton.name}"
        )
    low, high = range_of(model, own)
    angles = np.sign(direction[axis]) * (
        np.array([low, high, model.qpos_spring[address] or np.nan]) - rest.data.qpos[address]
    )
    first, last, relaxed = angles.tolist()
    return Hinge(axis, min(first, last), max(first, last), relaxed), askew


def range_of(model: Any, own: int) -> tuple[float, float]:
    """Narrowed to where a position servo can be sent. The compiler has already worked out `inheritrange`."""
    spans = [model.jnt_range[own] if model.jnt_limited[own] else (-np.inf, np.inf)]
    on_joints = np.isin(model.actuator_trntype, (mujoco.mjtTrn.mjTRN_JOINT, mujoco.mjtTrn.mjTRN_JOINTINPARENT))
    for actuator in np.flatnonzero(on_joints & (model.actuator_trnid[:, 0] == own)):
        control = model.actuator_ctrladr[actuator]
        gear = model.actuator_gear[model.actuator_outadr[actuator], 0]
        gain = model.actuator_gainprm[actuator, 0]
        offset, pull = model.actuator_biasprm[actuator, :2]
        if model.actuator_dyntype[actuator] == mujoco.mjtDyn.mjDYN_INTEGRATOR:
            is_limited = model.actuator_actlimited[actuator]
            targets = model.actuator_actrange[actuator]
        else:
            is_limited = model.actuator_ctrllimited[control]
            targets = model.actuator_ctrlrange[control]
        if is_limited and gear and pull < 0 and model.actuator_biastype[actuator] == mujoco.mjtBias.mjBIAS_AFFINE:
            spans.append(np.sort((gain * targets + offset) / (-pull * gear)))
    low = float(np.max(spans, axis=0)[0])
    high = float(np.min(spans, axis=0)[1])
    if not (low <= high and np.isfinite(model.qpos_spring[model.jnt_qposadr[own]])):
        name = model.joint(own).name or own
        raise SmartSocketsError(f"its hinge {name!r} has no angle within both its range and its actuator's")
    return low, high


def _order(ours: list[int], theirs: dict[int, Hinge], any_free: bool) -> tuple[int, ...] | None:
    """One that keeps the file's, if Euler angles in it can tell every pose apart. Our ranges need our order."""
    for order in [tuple(ours)] if any_free else permutations(ours):
        middle = theirs.get(order[1]) if len(order) == 3 else None
        is_clear = middle is None or max(-middle.low, middle.high) <= np.pi / 2 + 1e-4
        if is_clear and [axis for axis in order if axis in theirs] == list(theirs):
            return order
    return None


def _bending_one_way(hinge: Hinge, usual: Hinge) -> Hinge:
    """A knee or an elbow rests near to straight."""
    if usual.relaxed - usual.low < usual.high - usual.relaxed:
        return _clipped(hinge, usual.low - _MOST_OVERSTRETCH, np.pi)
    return _clipped(hinge, -np.pi, usual.high + _MOST_OVERSTRETCH)


def _clipped(hinge: Hinge, low: float, high: float) -> Hinge:
    low, high = np.clip([hinge.low, hinge.high], low, high).tolist()
    return replace(hinge, low=low, high=high)


def relaxed_in_range(hinge: Hinge) -> Hinge:
    return replace(hinge, relaxed=min(max(hinge.relaxed, hinge.low), hinge.high))
