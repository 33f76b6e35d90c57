"""A clip's `scene.xml`: the posed humanoid among the scene's furniture, in the world frame."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..arrays import Floats, Vec3, unit
from ..body.pose import Pose
from ..coordinates import UP_WORLD, right_of, yaw_of
from .furniture import FOLDER_FROM_CLIP, FURNITURE_FILE
from .humanoid import add_humanoid
from .markup import distinct_names, numbers, printable, to_text

_CAMERA_DISTANCE = 3.2  # radii of the person's bounding sphere: it fits MuJoCo's 45 degrees of view with a margin


def clip_mjcf(
    pose: Pose, sites: Mapping[str, Vec3], floor_height: float, name: str, flesh_pressed: Floats | None = None
) -> str:
    """The text of a file, to be saved as UTF-8 in a folder beside the one that `write_furniture` filled.

    `flesh_pressed` (S,) is how deep each of the skeleton's spheres lies in the furniture, and shrinks it by as much.
    Without it, the pelvis and thighs shrink by 2 cm.
    """
    model = Element("mujoco", model=printable(name))
    SubElement(model, "compiler", angle="radian")
    SubElement(model, "option", timestep="0.002", integrator="implicitfast")
    SubElement(model, "include", file=f"{FOLDER_FROM_CLIP}/{FURNITURE_FILE}")
    world = SubElement(model, "worldbody")
    under_person = numbers([*pose.root_position[:2], floor_height])
    SubElement(world, "geom", name="floor", type="plane", pos=under_person, size="0 0 1", rgba="0.5 0.5 0.5 1")
    for site, position in zip(distinct_names(sites), sites.values(), strict=True):
        SubElement(world, "site", name=site, pos=numbers(position), size="0.015", rgba="1 0.5 0.1 1")
    _add_view(model, world, pose)
    add_humanoid(model, pose, flesh_pressed)
    return to_text(model)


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
    SubElement(SubElement(model, "visual"), "global", azimuth=numbers(np.degrees(yaw_of(-to_camera))), elevation="-20")
