"""Doors and drawers: each is one body with its riders, on its hinge or slide, whose `qpos` is zero when it is shut."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..base.arrays import Floats, area_vectors
from ..base.coordinates import front_at, inverted, plan_to_world, transform_points
from ..interactions.contact import On
from ..scene.joints import Joint, JointKind
from ..scene.model import BOX_CORNERS, Scene, SceneObject
from .furniture import Furniture
from .hull import hull_corners, inertia_of
from .markup import inertial, numbers, placement
from .props import GRIP, LIGHTEST
from .snapshot import GRAVITY, Snapshot

# Newton takes no `exclude` with the world, so bits keep a door that reaches the floor off the floor's plane.
FLOOR_BITS = {"contype": "0"}
_PART_BITS = {"contype": "2", "conaffinity": "3"}

_KILOGRAMS_A_SQUARE_METRE = 10.0  # of 18 mm board
_STOPS_WITHIN = 0.5  # seconds in which damping takes most of a push away
_FRICTION = 0.01  # the acceleration of its mass that it withstands, as a share of gravity
_STIFF_LIMIT = "0.008 1"
_LEAST_RANGE = 1e-6
_FRAME_WITHIN = 0.04  # two skins may each be 1.6 cm thicker than what is drawn
_STEPS = {JointKind.HINGE: np.radians(10), JointKind.SLIDE: 0.1}
_YAWS = np.radians(np.arange(90))


@dataclass(frozen=True, eq=False)
class JointedBody:
    """`members` are the solids that move with `item`, and `carrier` is the part that it hangs from, if any."""

    item: SceneObject
    joint: Joint
    members: tuple[SceneObject, ...]
    carrier: str | None

    @property
    def name(self) -> str:
        return self.item.name


def jointed_bodies(snapshot: Snapshot, furniture: Furniture) -> list[JointedBody]:
    """A carrier comes before what it carries. What the hands have picked up belongs to no part."""
    scene = snapshot.scene
    carried = {member for prop in snapshot.props for member in scene.family(prop.name)}
    moving = {
        item.name: [name for name in scene.swept_with(item.name) if name not in carried]
        for item in scene.objects
        if item.joint is not None and item.name in furniture.body_names and item.name not in carried
    }
    owners: dict[str, str] = {}
    carriers: dict[str, str | None] = {}
    for name in sorted(moving, key=lambda name: -len(moving[name])):
        carriers[name] = owners.get(name)
        owners |= {member: name for member in moving[name] if member == name or member not in carriers}
    bodies: dict[str, JointedBody] = {}
    for name, carrier in carriers.items():
        item = scene[name]
        members = tuple(scene[one] for one in moving[name] if owners[one] == name and one in furniture.movable)
        while carrier is not None and carrier not in bodies:
            carrier = carriers[carrier]
        if members and item.joint is not None:
            bodies[name] = JointedBody(item=item, joint=item.joint, members=members, carrier=carrier)
    return list(bodies.values())


def body_names_in(snapshot: Snapshot, furniture: Furniture) -> dict[str, str]:
    """The body that has each object's geoms."""
    names = dict(furniture.body_names)
    for prop in snapshot.props:
        names |= dict.fromkeys(snapshot.scene.family(prop.name), furniture.body_names[prop.name])
    for part in jointed_bodies(snapshot, furniture):
        names |= {member.name: furniture.body_names[part.name] for member in part.members}
    return names


def add_jointed(model: Element, parts: Sequence[JointedBody], snapshot: Snapshot, furniture: Furniture) -> list[str]:
    """Add the parts' bodies, and return their values in the order of `qpos`."""
    if not parts:
        return []
    world = SubElement(model, "worldbody")
    contact = SubElement(model, "contact")
    names = body_names_in(snapshot, furniture)
    free = {names[prop.name] for prop in snapshot.props}
    placed: dict[str | None, tuple[Element, Floats]] = {None: (world, np.eye(4))}
    excluded: dict[frozenset[str], None] = {}
    for part in parts:
        name = furniture.body_names[part.name]
        corners = hull_corners(np.concatenate([member.vertices_world() for member in part.members]))
        placed[part.name] = _add_body(part, corners, *placed[part.carrier], snapshot.scene, furniture)
        frame = [names[item.name] for item in _frame_of(part, corners, snapshot.scene) if item.name in names]
        holders = _add_grips(model, part, name, placed[part.name][1], snapshot, names)
        excluded |= {frozenset((name, other)): None for other in (*frame, *holders) if other not in {name, *free}}
    for first, second in map(sorted, excluded):
        SubElement(contact, "exclude", body1=first, body2=second)
    return [joint.attrib["ref"] for joint in world.iter("joint")]


def _add_body(
    part: JointedBody, corners: Floats, parent: Element, parent_to_world: Floats, scene: Scene, furniture: Furniture
) -> tuple[Element, Floats]:
    """It stands at its centre of mass, on the world's axes. It is counterbalanced, so that a flap stays where it is."""
    name = furniture.body_names[part.name]
    centre, tensor = inertia_of(corners)
    mass = _mass_of(part)
    body_to_world = plan_to_world(centre, (1, 0, 0))
    body = SubElement(parent, "body", placement(inverted(parent_to_world) @ body_to_world), name=name, gravcomp="1")
    SubElement(body, "joint", _joint_attributes(part, centre, mass, tensor), name=name)
    SubElement(body, "inertial", inertial(mass, tensor))
    for member in part.members:
        solid = furniture.movable[member.name]
        solid.add_geoms(body, placement(inverted(body_to_world) @ solid.to_world(scene)), _PART_BITS)
    return body, body_to_world


def _joint_attributes(part: JointedBody, centre: Floats, mass: float, tensor: Floats) -> dict[str, str]:
    """`ref` labels the pose that the body is written in, and `range` and `springref` are counted from shut."""
    joint = part.joint
    axis = joint.axis_world(part.item.object_to_world)
    pivot = np.zeros(3)
    squared_arm = 1.0
    if joint.kind is JointKind.HINGE:
        pivot = joint.pivot_world(part.item.object_to_world) - centre
        pivot -= (pivot @ axis) * axis
        squared_arm = float(axis @ tensor @ axis + pivot @ pivot)
    low = min(joint.range[0], joint.value)
    return {
        "type": joint.kind.value,
        "pos": numbers(pivot),
        "axis": numbers(axis),
        "limited": "true",
        "range": numbers([low, max(joint.range[1], joint.value, low + _LEAST_RANGE)]),
        "ref": numbers(joint.value),
        "springref": numbers(joint.value),
        "damping": f"{mass * squared_arm / _STOPS_WITHIN:.4g}",
        "frictionloss": f"{_FRICTION * mass * GRAVITY * np.sqrt(squared_arm):.4g}",
        "solreflimit": _STIFF_LIMIT,
    }


def _mass_of(part: JointedBody) -> float:
    """What the file gives, or else that of boards. Half of a board's surface is its one side."""

    def as_boards(item: SceneObject) -> float:
        assert item.mesh is not None
        area = np.linalg.norm(area_vectors(item.vertices_world()[item.mesh.faces]), axis=1).sum()
        return float(area) / 2 * _KILOGRAMS_A_SQUARE_METRE

    if part.item.mesh is None and part.item.mass:
        return max(part.item.mass, LIGHTEST)
    return max(sum(member.mass or as_boards(member) for member in part.members), LIGHTEST)


def _frame_of(part: JointedBody, corners: Floats, scene: Scene) -> Iterator[SceneObject]:
    """The solids that it grazes between shut and where it is. What lies further on in its swing will stop it."""
    joint = part.joint
    values = np.linspace(0, joint.value, int(np.ceil(abs(joint.value) / _STEPS[joint.kind])) + 1)
    moves = joint.moves_world(part.item.object_to_world, values)
    box_to_shut, box = _box_around(transform_points(moves[0], corners))
    box += [[-_FRAME_WITHIN], [_FRAME_WITHIN]]
    places = moves @ inverted(moves[0]) @ box_to_shut
    swept = np.concatenate([transform_points(place, box[BOX_CORNERS, (0, 1, 2)]) for place in places])
    for item in scene.solids_within(swept.min(axis=0), swept.max(axis=0)):
        if any(_may_meet(item, inverted(place), box) for place in places):
            yield item


def _box_around(points_world: Floats) -> tuple[Floats, Floats]:
    """The upright frame in which their box is least, and that box (2, 3)."""
    fronts = np.array([np.cos(_YAWS), np.sin(_YAWS)])
    offsets = (points_world - points_world[0])[:, :2]
    sides = np.ptp(offsets @ fronts, axis=0) + np.ptp(offsets[:, ::-1] * (1, -1) @ fronts, axis=0)
    frame = plan_to_world(points_world[0], front_at(_YAWS[sides.argmin()]))
    points = transform_points(inverted(frame), points_world)
    return frame, np.array([points.min(axis=0), points.max(axis=0)])


def _may_meet(item: SceneObject, world_to_box: Floats, box: Floats) -> bool:
    """Whether some triangle is not wholly beyond one of the box's sides."""
    assert item.mesh is not None
    vertices = transform_points(world_to_box @ item.object_to_world, item.mesh.vertices)
    beyond = np.packbits(np.c_[vertices < box[0], vertices > box[1]], axis=1).ravel()
    return not np.bitwise_and.reduce(beyond[item.mesh.faces], axis=1).all()


def _add_grips(
    model: Element, part: JointedBody, name: str, body_to_world: Floats, snapshot: Snapshot, names: Mapping[str, str]
) -> list[str]:
    """Tie each hand that is on the part to it. Return their bodies, whose spheres cannot close on a handle."""
    pose = snapshot.pose
    skeleton = pose.skeleton
    holders = []
    for contact in snapshot.contacts:
        is_on_it = contact.on is On.PART and (contact.object == part.name or names.get(contact.object or "") == name)
        if is_on_it and contact.part.endswith("hand"):
            palm = pose.sphere_centres[skeleton.spheres_of(contact.part)].mean(axis=0)
            ends = {"body1": name, "body2": skeleton.names[skeleton.limbs[contact.part].end]}
            anchor = numbers(transform_points(inverted(body_to_world), palm))
            SubElement(
                SubElement(model, "equality"), "connect", ends | GRIP, anchor=anchor, name=f"{contact.part}.handle"
            )
            holders += [
                skeleton.names[joint] for joint in np.unique(skeleton.spheres.joints[skeleton.spheres_of(contact.part)])
            ]
    return holders
