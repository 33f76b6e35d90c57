"""Which of the joints that a file declares are those of doors and drawers, and where those are shut."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import plan_to_world, transform_points
from .joint_records import LONGEST_SLIDE
from .joints import Joint, JointKind, joint_within
from .model import BOX_CORNERS, Scene

MOST_JOINTS_IN_A_ROW = 3
"""A longer chain is a robot's limb."""
_FRAMED_WITHIN = 0.15
_CLEARLY_NEARER = 0.02
_SMALLEST_PART = 0.12  # a knob, a button or a tap is less every way
_ALONG = np.cos(np.radians(20))
_OFF_CENTRE = 0.3  # of its reach from the axis; a wheel or a swivel seat is nearer


def with_openings(scene: Scene, joints: Mapping[str, Joint]) -> Scene:
    """Some of `joints` may have an endless range. The links of the others become fixed to their parents."""
    carriers = {name: [one for one in scene.ancestors(name) if one in joints] for name in joints}
    robots = {above[-1] for above in carriers.values() if len(above) >= MOST_JOINTS_IN_A_ROW}
    kept = {}
    for name, joint in joints.items():
        points = _points_of(scene, name)
        carrier = next((one for one in carriers[name] if scene[one].mesh is not None), None)
        is_fitting = not len(points) or _is_fitting(scene, name, joint, points, carrier)
        if not is_fitting and robots.isdisjoint((name, *carriers[name])):
            kept[name] = _bounded(joint, scene[name].object_to_world, points)
    return scene.with_joints(kept)


def shut_by_its_frame(scene: Scene, name: str, readings: Sequence[Joint]) -> Joint:
    """For limits whose zero may be anywhere. It shuts as the first reading says, unless it is clearly nearer to the
    things around it at either end of any reading.
    """
    from .surroundings import Surroundings  # which loads Warp

    to_world = scene[name].object_to_world
    points = _points_of(scene, name)
    corners = points[(points @ _own_axes(points) @ (2 * BOX_CORNERS - 1).T).argmax(axis=0)]
    choices = [(joint, value) for joint in readings for value in (0.0, *joint.range)]
    places = np.array([transform_points(joint.moves_world(to_world, value), corners) for joint, value in choices])
    others = Surroundings(scene).without(name).near(plan_to_world(corners[0], (1, 0, 0)), places, _FRAMED_WITHIN)
    distances = others.nearest(places.reshape(-1, 3) - corners[0], _FRAMED_WITHIN).distances
    gaps = np.minimum(distances, _FRAMED_WITHIN).reshape(len(choices), -1).mean(axis=1)
    joint, shut = choices[np.argmax(gaps < gaps.min() + _CLEARLY_NEARER)]
    low, high = joint.range
    return joint_within(joint.kind, joint.pivot, joint.axis, (low - shut, high - shut), joint.value - shut) or joint


def _points_of(scene: Scene, name: str) -> Floats:
    return np.concatenate([scene[member].vertices_world() for member in scene.family(name)])


def _is_fitting(scene: Scene, name: str, joint: Joint, points: Floats, carrier: str | None) -> bool:
    """A knob is small, a latch on a door is narrow, and a lever turns about the way through its door."""
    _, width, length = np.sort(np.ptp(points @ _own_axes(points), axis=0))
    if carrier is None:
        return bool(length < _SMALLEST_PART)
    through = _own_axes(scene[carrier].vertices_world())[:, 0]
    is_lever = joint.kind is JointKind.HINGE and abs(joint.axis_world(scene[name].object_to_world) @ through) > _ALONG
    return bool(width < _SMALLEST_PART or is_lever)


def _own_axes(points: Floats) -> Floats:
    """As columns, from the thinnest way to the longest."""
    centred = points - points.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1]


def _bounded(joint: Joint, object_to_world: Floats, points: Floats) -> Joint | None:
    """With no limits, a door may go half a turn either way, and a slide its own length. What spins is neither."""
    # Some files write a huge number for no limit.
    if np.abs(joint.range).max() <= (2 * np.pi if joint.kind is JointKind.HINGE else LONGEST_SLIDE):
        return joint
    axis = joint.axis_world(object_to_world)
    if joint.kind is JointKind.SLIDE:
        reach = float(np.ptp(points @ axis))
    else:
        reach = np.pi
        arms = np.cross(points - joint.pivot_world(object_to_world), axis)
        arms = arms @ _own_axes(arms)
        if np.linalg.norm(arms.min(axis=0) + arms.max(axis=0)) / 2 < _OFF_CENTRE * np.linalg.norm(arms, axis=1).max():
            return None
    reach = max(reach, abs(joint.value))
    return replace(joint, range=(-reach, reach))
