"""From a recording to measures, and to the reasons for which a pose does not hold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats, Vec3, vec3
from ..base.errors import SmartSocketsError
from ..base.rotations import angles_between
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from ..interactions.contact import Contact
from ..physics.snapshot import GRAVITY
from ..solver.limits import Limits
from ..solver.reasons import Reason
from .expectation import Expectation
from .recording import Recording

_WEIGHT_WITHIN = 0.05


@dataclass(frozen=True)
class ContactForce:
    """Newtons on a scheduled contact at the end, and the metres that it slid."""

    part: str
    object: str | None
    force: float
    force_world: Vec3
    slip: float
    point_world: Vec3
    against: str | None = None
    """The part of the person's own body that it rests on, if any."""


@dataclass(frozen=True)
class Settling:
    """How far an object moved and turned once it was let go, or a door while the pose was held."""

    object: str
    drift: float
    tilt: float
    point_world: Vec3


@dataclass(frozen=True)
class Hold:
    """`drift` is the furthest that the hips got. `borne` is the upward force on the person and what they hold."""

    drift: float
    weight: float
    borne: float
    loads: tuple[ContactForce, ...]
    hips_world: Vec3
    prop_masses: Mapping[str, float]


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


def measure_hold(recording: Recording, expectation: Expectation) -> Hold:
    skeleton = expectation.skeleton
    hips = recording.positions[:, _required(recording, skeleton.names[0])]
    links = [f"{joint.name}_{'xyz'[hinge.axis]}" for joint in skeleton.joints for hinge in joint.hinges]
    held = {prop.name: expectation.names.props[prop.name] for prop in expectation.props if prop.hands}
    carried = np.isin(recording.names, [*skeleton.names, *links, *held.values()])
    _, forces = _on(recording, carried, ~carried)
    return Hold(
        drift=float(np.linalg.norm(hips - hips[0], axis=1).max()),
        weight=GRAVITY * float(recording.masses[carried].sum()),
        borne=float(forces[:, 2].sum()),
        loads=tuple(_force_at(contact, recording, expectation, ~carried, hips[0]) for contact in expectation.contacts),
        hips_world=vec3(hips[0]),
        prop_masses={name: float(recording.masses[recording.names == body].sum()) for name, body in held.items()},
    )


def measure_rest(recording: Recording, object_name: str, body_name: str) -> Settling:
    body = _required(recording, body_name)
    places = recording.positions[:, body]
    turns = recording.rotations[:, body]
    return Settling(
        object=object_name,
        drift=float(np.linalg.norm(places - places[0], axis=1).max()),
        tilt=float(angles_between(turns, turns[0]).max()),
        point_world=vec3(places[0]),
    )


def faults_of_hold(hold: Hold, expectation: Expectation, limits: Limits) -> Iterator[Reason]:
    if hold.drift > (limit := limits.of("drift", "pelvis")):
        yield Reason.of("drift", "pelvis", point_world=hold.hips_world, value=hold.drift, limit=limit)
    for load, contact in zip(hold.loads, expectation.contacts, strict=True):
        least = expectation.least_force(contact, hold.prop_masses)
        if load.force < least:
            yield Reason.of("no_force", load.part, load.object, load.point_world, value=load.force, limit=least)
        elif least and load.slip > (limit := limits.of("slip", load.part)):
            yield Reason.of("slip", load.part, load.object, load.point_world, value=load.slip, limit=limit)
    if abs(hold.borne - hold.weight) > _WEIGHT_WITHIN * hold.weight:
        yield Reason.of("unsettled", point_world=hold.hips_world, value=hold.borne, limit=hold.weight)


def faults_of_rest(rest: Settling, limits: Limits) -> Iterator[Reason]:
    for code, value in (("object_tilt", rest.tilt), ("object_drift", rest.drift)):
        if value > (limit := limits.of(code)):
            yield Reason.of(code, obstacle=rest.object, point_world=rest.point_world, value=value, limit=limit)


def faults_of_joint(part: Settling, limits: Limits) -> Iterator[Reason]:
    if part.drift > (limit := limits.of("joint_drift")):
        yield Reason.of(
            "joint_drift", obstacle=part.object, point_world=part.point_world, value=part.drift, limit=limit
        )


def _force_at(
    contact: Contact, recording: Recording, expectation: Expectation, fixed: Bools, hips: Floats
) -> ContactForce:
    own = np.isin(recording.names, expectation.bodies_making(contact))
    under = expectation.bodies_under(contact)
    rows, forces = _on(recording, own, np.isin(recording.names, under) if under else fixed)
    sizes = np.linalg.norm(forces, axis=1)
    total = forces.sum(axis=0)
    if sizes.sum():
        slip = np.average(_slips(recording, rows), weights=sizes)
        point = np.average(recording.points[rows], axis=0, weights=sizes)
    else:
        slip = 0.0
        point = recording.positions[0, own].mean(axis=0) if own.any() else hips
    return ContactForce(
        part=contact.part,
        object=contact.object,
        force=float(np.linalg.norm(total)),
        force_world=vec3(total),
        slip=float(slip),
        point_world=vec3(point),
        against=contact.against,
    )


def _slips(recording: Recording, rows: Bools) -> Floats:
    """How far apart along the surface the two bodies' material points began, which meet at the end."""
    bodies = recording.pairs[rows]
    normals = recording.normals[rows]
    offsets = recording.points[rows, None] - recording.positions[-1, bodies]
    local = np.einsum("nkab,nka->nkb", recording.rotations[-1, bodies], offsets)
    began = recording.positions[0, bodies] + np.einsum("nkab,nkb->nka", recording.rotations[0, bodies], local)
    apart = began[:, 0] - began[:, 1]
    return np.asarray(np.linalg.norm(apart - normals * (apart * normals).sum(axis=1, keepdims=True), axis=1))


def _on(recording: Recording, bodies: Bools, others: Bools) -> tuple[Bools, Floats]:
    """The rows between two sets of bodies, and their forces (N, 3) on the first set."""
    first, second = recording.pairs.T
    signs = (bodies[second] & others[first]).astype(float) - (bodies[first] & others[second])
    return signs != 0, (signs[:, None] * recording.forces)[signs != 0]


def _required(recording: Recording, name: str) -> int:
    if (body := recording.body(name)) is None:
        raise SmartSocketsError(f"it has no body named {name!r}")
    return body
