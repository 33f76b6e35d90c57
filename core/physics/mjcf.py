"""A clip's `scene.xml`: the posed humanoid among the scene's furniture, in the world frame."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..base.arrays import unit
from ..base.coordinates import UP_WORLD, plan_to_world, right_of, yaw_of
from ..body.pose import Pose
from ..scene.surroundings import Surroundings
from .flesh import flesh_depths
from .furniture import CONTACT, FOLDER_FROM_CLIP, FURNITURE_FILE, Furniture
from .humanoid import add_humanoid
from .jointed import FLOOR_BITS, add_jointed, jointed_bodies
from .markup import distinct_names, numbers, printable, to_text
from .props import add_props
from .snapshot import Snapshot

_NAMING = ("name", "class", "childclass", "joint", "body1", "body2")
_FLOOR_WITHIN = 0.03
_CAMERA_DISTANCE = 3.2  # radii of the person's bounding sphere: it fits MuJoCo's 45 degrees of view with a margin


def clip_mjcf(snapshot: Snapshot, furniture: Furniture) -> str:
    """The text of a file, to be saved as UTF-8 in a folder beside the one that `write_furniture_stepwise` filled."""
    return cast_mjcf(snapshot.name, {"": snapshot}, furniture)


def cast_mjcf(name: str, people: Mapping[str, Snapshot], furniture: Furniture) -> str:
    """Likewise, for people who share one scene. Each one's name goes before those of their bodies and joints."""
    model = new_model(name)
    by_prefix = dict(zip(map(_prefix, people, distinct_names(people)), people.values(), strict=True))
    snapshot = min(people.values(), key=lambda one: one.floor)
    SubElement(model, "include", file=f"{FOLDER_FROM_CLIP}/{FURNITURE_FILE}")
    world = SubElement(model, "worldbody")
    floor = {"name": "floor", "type": "plane", "pos": numbers([*snapshot.pose.root_position[:2], snapshot.floor])}
    parts = jointed_bodies(snapshot, furniture)
    SubElement(
        world,
        "geom",
        floor | (FLOOR_BITS if parts else {}) | CONTACT | {"group": "3" if _has_floor(snapshot) else "0"},
        size="0 0 1",
        rgba="0.5 0.5 0.5 1",
    )
    for site, position in zip(distinct_names(snapshot.sites), snapshot.sites.values(), strict=True):
        SubElement(world, "site", name=site, pos=numbers(position), size="0.015", rgba="1 0.5 0.1 1")
    _add_view(model, world, [one.pose for one in people.values()])
    keys = [_add_person(model, prefix, one, furniture) for prefix, one in by_prefix.items()]
    key = SubElement(SubElement(model, "keyframe"), "key", name="key")
    key.attrib |= {kind: " ".join(one.attrib[kind] for one in keys) for kind in ("qpos", "ctrl")}
    for body in add_props(model, by_prefix, furniture, {member.name for part in parts for member in part.members}):
        key.attrib["qpos"] += f" {body.get('pos')} {body.get('quat')}"
    for value in add_jointed(model, parts, snapshot, furniture):
        key.attrib["qpos"] += f" {value}"
    return to_text(model)


def _prefix(name: str, fit_name: str) -> str:
    return f"{fit_name}/" if name else ""


def _add_person(model: Element, prefix: str, snapshot: Snapshot, furniture: Furniture) -> Element:
    """It returns their keyframe, and leaves that out of the model."""
    own = Element("mujoco")
    key = add_humanoid(own, snapshot.pose, flesh_depths(snapshot, furniture), snapshot.is_standing, snapshot.is_lying)
    for element in own.iter() if prefix else ():
        element.attrib |= {kind: prefix + value for kind, value in element.attrib.items() if kind in _NAMING}
    model.extend(section for section in own if section.tag != "keyframe")
    return key


def new_model(name: str) -> Element:
    model = Element("mujoco", model=printable(name))
    SubElement(model, "compiler", angle="radian")
    # With the default friction cone, a sitter creeps down the gentlest slope.
    SubElement(model, "option", timestep="0.002", integrator="implicitfast", cone="elliptic", impratio="10")
    return model


def _has_floor(snapshot: Snapshot) -> bool:
    """The plane is then not drawn, since the two would flicker through each other."""
    spot = np.r_[snapshot.pose.positions[snapshot.pose.skeleton.limbs["left_foot"].end, :2], snapshot.floor]
    below = Surroundings(snapshot.scene).near(plan_to_world(spot, (1, 0, 0)), spot, _FLOOR_WITHIN)
    return bool(below.nearest(np.zeros((1, 3)), _FLOOR_WITHIN).obstacles[0] >= 0)


def _add_view(model: Element, world: Element, poses: Sequence[Pose]) -> None:
    """Aim a light, a camera and the viewer's free camera at the people, from ahead of the first and to one side."""
    pose = poses[0]
    centres = np.concatenate([one.sphere_centres for one in poses])
    radii = np.concatenate([one.skeleton.spheres.radii for one in poses])
    middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
    radius = (np.linalg.norm(centres - middle, axis=1) + radii).max()
    front = pose.front if pose.front.any() else np.array([0.0, -1.0, 0.0])
    to_camera = unit(front + 0.6 * right_of(front) + 0.4 * UP_WORLD)
    right = right_of(-to_camera)
    position = numbers(middle + _CAMERA_DISTANCE * radius * to_camera)
    SubElement(world, "camera", name="person", pos=position, xyaxes=numbers([right, np.cross(to_camera, right)]))
    SubElement(world, "light", name="light", pos=position, dir=numbers(-to_camera), castshadow="false")
    SubElement(model, "statistic", center=numbers(middle), extent=numbers(2 * radius))
    SubElement(visual := SubElement(model, "visual"), "headlight", ambient="0.35 0.35 0.35")
    SubElement(visual, "global", azimuth=numbers(np.degrees(yaw_of(-to_camera))), elevation="-20")
