"""From a recording to measures, and to the reasons for which a pose does not hold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats, Vec3, vec3
from ..base.errors import SmartSocketsError
from ..base.rotations import angles_between
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from ..physics.snapshot import GRAVITY
from ..solver.limits import Limits
from ..solver.reasons import Reason
from .expectation import Bearing, Expectation, Loose
from .recording import Recording

_WEIGHT_WITHIN = 0.05
ALSO_BEARING = {
    "pelvis": ("left_thigh", "right_thigh"),
}


@dataclass(frozen=True)
class Load:
    """Newtons on a scheduled contact at the end, and the metres that it slid."""

    part: str
    object: str | None
    force: float
    force_world: Vec3
    slip: float
    point_world: Vec3


@dataclass(frozen=True)
class Rest:
    """How far an object moved and turned once it was let go."""

    object: str
    drift: float
    tilt: float
    point_world: Vec3


@dataclass(frozen=True)
class Held:
    """`drift` is the furthest that the hips got. `borne` is the upward force on the person and what they hold."""

    drift: float
    weight: float
    borne: float
    loads: tuple[Load, ...]
    hips_world: Vec3


def poses_in(recording: Recording, skeleton: Skeleton) -> Poses:
    """A joint that has no body keeps its rest rotation."""
    rotations = np.zeros((len(recording.positions), len(skeleton.joints), 3, 3))
    for index, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        body = recording.body(name) if index else _required(recording, name)
        rotations[:, index] = (
            rotations[:, parent] @ skeleton.tilts[index] if body is None else recording.rotations[:, body]
        )
    return Poses.from_global_rotations(
        skeleton, recording.positions[:, _required(recording, skeleton.names[0])], rotations
    )


def measure_hold(recording: Recording, expectation: Expectation, skeleton: Skeleton) -> Held:
    hips = recording.positions[:, _required(recording, skeleton.names[0])]
    links = [f"{joint.name}_{'xyz'[hinge.axis]}" for joint in skeleton.joints for hinge in joint.hinges]
    carried = np.isin(recording.names, [*skeleton.names, *links, *(p.body for p in expectation.props if p.is_held)])
    borne = _on(recording, carried, ~carried)[1][:, 2].sum()
    loads = tuple(_load(recording, contact, skeleton, ~carried, hips[0]) for contact in expectation.contacts)
    drift = np.linalg.norm(hips - hips[0], axis=1).max()
    return Held(float(drift), GRAVITY * float(recording.masses[carried].sum()), float(borne), loads, vec3(hips[0]))


def measure_rest(recording: Recording, prop: Loose) -> Rest:
    body = _required(recording, prop.body)
    places, turns = recording.positions[:, body], recording.rotations[:, body]
    drift, tilt = np.linalg.norm(places - places[0], axis=1).max(), angles_between(turns, turns[0]).max()
    return Rest(prop.object, float(drift), float(tilt), vec3(places[0]))


def faults_of_hold(held: Held, expectation: Expectation, limits: Limits) -> Iterator[Reason]:
    if held.drift > (limit := limits.of("drift", "pelvis")):
        yield Reason.of("drift", "pelvis", None, held.hips_world, held.drift, limit)
    for load, contact in zip(held.loads, expectation.contacts, strict=True):
        if load.force < contact.least_force:
            yield Reason.of("no_force", load.part, load.object, load.point_world, load.force, contact.least_force)
        elif contact.least_force and load.slip > (limit := limits.of("slip", load.part)):
            yield Reason.of("slip", load.part, load.object, load.point_world, load.slip, limit)
    if abs(held.borne - held.weight) > _WEIGHT_WITHIN * held.weight:
        yield Reason.of("unsettled", None, None, held.hips_world, held.borne, held.weight)


def faults_of_rest(rest: Rest, limits: Limits) -> Iterator[Reason]:
    for code, value in (("object_tilt", rest.tilt), ("object_drift", rest.drift)):
        if value > limits.of(code):
            yield Reason.of(code, None, rest.object, rest.point_world, value, limits.of(code))


def _load(recording: Recording, contact: Bearing, skeleton: Skeleton, fixed: Bools, hips: Floats) -> Load:
    parts = (contact.part, *ALSO_BEARING.get(contact.part, ()))
    joints = np.unique(skeleton.spheres.joints[skeleton.spheres_of(*parts)])
    own = np.isin(recording.names, [skeleton.names[joint] for joint in joints])
    rows, forces = _on(recording, own, np.isin(recording.names, contact.bodies) if contact.bodies else fixed)
    sizes, total = np.linalg.norm(forces, axis=1), forces.sum(axis=0)
    if not sizes.sum():
        point = recording.positions[0, own].mean(axis=0) if own.any() else hips
        return Load(contact.part, contact.object, 0.0, (0.0, 0.0, 0.0), 0.0, vec3(point))
    # Where the two bodies' material points, which now meet, were at the start.
    bodies, points, normals = recording.pairs[rows], recording.points[rows], recording.normals[rows]
    local = np.einsum(
        "nkab,nka->nkb", recording.rotations[-1, bodies], points[:, None] - recording.positions[-1, bodies]
    )
    began = recording.positions[0, bodies] + np.einsum("nkab,nkb->nka", recording.rotations[0, bodies], local)
    apart = began[:, 0] - began[:, 1]
    slips = np.linalg.norm(apart - normals * (apart * normals).sum(axis=1, keepdims=True), axis=1)
    slip, point = np.average(slips, weights=sizes), np.average(points, axis=0, weights=sizes)
    return Load(contact.part, contact.object, float(np.linalg.norm(total)), vec3(total), float(slip), vec3(point))


def _on(recording: Recording, bodies: Bools, others: Bools) -> tuple[Bools, Floats]:
    """The rows between two sets of bodies, and their forces (N, 3) on the first set."""
    first, second = recording.pairs.T
    signs = (bodies[second] & others[first]).astype(float) - (bodies[first] & others[second])
    return signs != 0, (signs[:, None] * recording.forces)[signs != 0]


def _required(recording: Recording, name: str) -> int:
    if (body := recording.body(name)) is None:
        raise SmartSocketsError(f"it has no body named {name!r}")
    return body
