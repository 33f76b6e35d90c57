"""Objects that a clip moves: free bodies with their masses, tied to the hands that hold them."""

from collections.abc import Collection, Mapping
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import UP_WORLD, inverted, transform_points
from ..body.pose import Pose
from .furniture import CONTACT, Furniture
from .hull import inertia_of
from .markup import inertial, numbers, placement
from .snapshot import Prop, Snapshot

LIGHTEST = 0.01
_BASE_DEPTH = 0.003
_STUD_RADIUS = 0.005
_STUD_HEIGHT = 0.001
_GRIP_SIZE = 0.04
GRIP = {"solref": "0.006 1", "solimp": "0.98 0.995 0.001"}


def add_props(
    model: Element, people: Mapping[str, Snapshot], furniture: Furniture, on_joints: Collection[str]
) -> list[Element]:
    """Add every body that `furniture.xml` leaves out and that is not on a joint, and return the free ones.

    `people` share a scene, and are given by what goes before their bodies' names.
    """
    scene = next(iter(people.values())).scene
    world = SubElement(model, "worldbody")
    free = []
    loose = {name: solid for name, solid in furniture.movable.items() if name not in on_joints}
    for prefix, pose, prop in ((prefix, one.pose, prop) for prefix, one in people.items() for prop in one.props):
        members = [furniture.movable[name] for name in scene.family(prop.name) if loose.pop(name, None)]
        to_world = [member.to_world(scene) for member in members]
        points = [transform_points(matrix, member.corners) for member, matrix in zip(members, to_world, strict=True)]
        centre, tensor = inertia_of(np.concatenate(points))
        mass = max(prop.mass or 0.0, LIGHTEST)
        body_to_world = to_world[0].copy()
        body_to_world[:3, 3] = centre
        turn = body_to_world[:3, :3]
        body = SubElement(world, "body", placement(body_to_world), name=furniture.body_names[prop.name])
        SubElement(body, "freejoint", name=furniture.body_names[prop.name])
        SubElement(body, "inertial", inertial(mass, turn.T @ tensor @ turn))
        for member, matrix in zip(members, to_world, strict=True):
            member.add_geoms(body, placement(inverted(body_to_world) @ matrix))
        _add_studs(body, np.concatenate(points), inverted(body_to_world))
        if prop.hands:
            _add_grip(model, prop, body, body_to_world, np.concatenate(points), pose, prefix)
        free.append(body)
    for name, member in loose.items():
        member.add_geoms(
            SubElement(world, "body", placement(member.to_world(scene)), name=furniture.body_names[name]), {}
        )
    return free


def _add_studs(body: Element, corners: Floats, world_to_body: Floats) -> None:
    """A hull meets a distance field in too few points to stand on, so it stands on small spheres around its base."""
    base = corners[corners[:, 2] < corners[:, 2].min() + _BASE_DEPTH]
    angles = np.arange(8) * np.pi / 4 + 0.1
    for corner in base[np.unique((base[:, :2] @ [np.cos(angles), np.sin(angles)]).argmax(axis=0))]:
        centre = numbers(transform_points(world_to_body, corner + (_STUD_RADIUS - _STUD_HEIGHT) * UP_WORLD))
        SubElement(body, "geom", CONTACT, type="sphere", pos=centre, size=str(_STUD_RADIUS))


def _add_grip(
    model: Element, prop: Prop, body: Element, body_to_world: Floats, corners: Floats, pose: Pose, prefix: str
) -> None:
    """One `connect` would leave the object free to swing, so each palm has several."""
    skeleton = pose.skeleton
    name = body.attrib["name"]
    world_to_body = inverted(body_to_world)
    equality = SubElement(model, "equality")
    contact = SubElement(model, "contact")
    for hand in prop.hands:
        limb = skeleton.limbs[hand]
        palm = pose.sphere_centres[skeleton.spheres_of(hand)].mean(axis=0)
        ahead = pose.global_rotations[limb.end] @ limb.ahead
        across = np.cross(limb.up, limb.ahead)
        offsets = (ahead, -ahead, pose.global_rotations[limb.end] @ across)[: 2 if len(prop.hands) > 1 else 3]
        for number, offset in enumerate(offsets):
            anchor = numbers(transform_points(world_to_body, palm + _GRIP_SIZE * skeleton.size * offset))
            ends = {"body1": name, "body2": prefix + skeleton.names[limb.end], "anchor": anchor}
            SubElement(equality, "connect", ends | GRIP, name=f"{prefix}{hand}.grip{number}")
    # The stand-in is convex, so it may fill a hollow that an arm reaches into.
    low, high = np.sort(transform_points(world_to_body, corners), axis=0)[[0, -1]]
    centres = transform_points(world_to_body, pose.sphere_centres)
    touching = np.linalg.norm(centres - np.clip(centres, low, high), axis=1) < skeleton.spheres.radii
    touching[skeleton.spheres_of(*prop.hands)] = True
    for joint in np.unique(skeleton.spheres.joints[touching]):
        SubElement(contact, "exclude", body1=name, body2=prefix + skeleton.names[joint])
