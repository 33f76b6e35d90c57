"""A clip's `scene.xml`: the posed humanoid among the scene's furniture, in the world frame."""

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

_FLOOR_WITHIN = 0.03
_CAMERA_DISTANCE = 3.2  # radii of the person's bounding sphere: it fits MuJoCo's 45 degrees of view with a margin


def clip_mjcf(snapshot: Snapshot, furniture: Furniture) -> str:
    """The text of a file, to be saved as UTF-8 in a folder beside the one that `write_furniture` filled."""
    model = new_model(snapshot.name)
    pose = snapshot.pose
    SubElement(model, "include", file=f"{FOLDER_FROM_CLIP}/{FURNITURE_FILE}")
    world = SubElement(model, "worldbody")
    floor = {"name": "floor", "type": "plane", "pos": numbers([*pose.root_position[:2], snapshot.floor])}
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
    _add_view(model, world, pose)
    key = add_humanoid(model, pose, flesh_depths(snapshot, furniture), snapshot.is_standing, snapshot.is_lying)
    for body in add_props(model, snapshot, furniture, {member.name for part in parts for member in part.members}):
        key.attrib["qpos"] += f" {body.get('pos')} {body.get('quat')}"
    for value in add_jointed(model, parts, snapshot, furniture):
        key.attrib["qpos"] += f" {value}"
    return to_text(model)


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


def _add_view(model: Element, world: Element, pose: Pose) -> None:
    """Aim a light, a camera and the viewer's free camera at the person, from ahead and to one side."""
    centres = pose.sphere_centres
    middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
    radius = (np.linalg.norm(centres - middle, axis=1) + pose.skeleton.spheres.radii).max()
    front = pose.front if pose.front.any() else np.array([0.0, -1.0, 0.0])
    to_camera = unit(front + 0.6 * right_of(front) + 0.4 * UP_WORLD)
    right = right_of(-to_camera)
    position = numbers(middle + _CAMERA_DISTANCE * radius * to_camera)
    SubElement(world, "camera", name="person", pos=position, xyaxes=numbers([right, np.cross(to_camera, right)]))
    SubElement(world, "light", name="light", pos=position, dir=numbers(-to_camera), castshadow="false")
    SubElement(model, "statistic", center=numbers(middle), extent=numbers(2 * radius))
    SubElement(visual := SubElement(model, "visual"), "headlight", ambient="0.35 0.35 0.35")
    SubElement(visual, "global", azimuth=numbers(np.degrees(yaw_of(-to_camera))), elevation="-20")
