"""A body alone, built as ProtoMotions' stock one is: the same bodies, in the same order, with the same hinges.

Its reader knows no `ref`, wants an unturned root, takes PD gains from the joints, and takes any three hinges for +X, +Y
and +Z without looking.
"""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from ...base.coordinates import UP_WORLD, transform_directions
from ...body.pose import Pose
from ...body.skeleton import Skeleton
from ...physics.humanoid import LINK_INERTIAL, add_humanoid
from ...physics.markup import numbers, placement, to_text
from ...physics.mjcf import new_model
from ...simulation.in_mujoco import loaded
from ..compiled import rigid, word_for
from .robots import Robot, robot_for

_ANY_ANGLE = (-np.pi, np.pi)
_PLACEHOLDER_GAINS = {"armature": 0.01, "stiffness": 10.0, "damping": 1.0}


def humanoid_mjcf(skeleton: Skeleton) -> str:
    """A body that we do not pose, such as a finger, has no shape and is there only for its place in `qpos`."""
    robot = robot_for(skeleton.name)
    at_rest = new_model(skeleton.name)
    add_humanoid(at_rest, Pose(skeleton=skeleton, root_position=np.zeros(3), local_rotations=skeleton.tilts))
    model = loaded(to_text(at_rest))[0]
    simulated = {model.body(body).name for body in range(model.nbody)}
    written = new_model(robot.name)
    bodies = {0: SubElement(written, "worldbody")}
    last = bodies[0]
    for name, joint in robot.joints.items():
        if joint not in simulated:
            reach = skeleton.offsets[skeleton.index(joint)] if joint else np.zeros(3)
            place = numbers(transform_directions(robot.ours_to_rest, reach))
            placeholder = SubElement(last, "body", name=name, pos=place)
            SubElement(placeholder, "inertial", LINK_INERTIAL)
            _add_ball(placeholder, _PLACEHOLDER_GAINS)
            continue
        links = [model.body(joint).id]
        while model.body_parentid[links[0]] not in bodies:
            links.insert(0, model.body_parentid[links[0]])
        last = bodies[links[-1]] = _add_body(bodies[model.body_parentid[links[0]]], name, robot, model, links)
    bodies[0][0].set("pos", numbers(skeleton.standing_height * UP_WORLD))
    contact = SubElement(written, "contact")
    actuator = SubElement(written, "actuator")
    for pair in at_rest.iter("exclude"):
        SubElement(contact, "exclude", {end: robot.body_of(pair.attrib[end], skeleton) for end in ("body1", "body2")})
    for hinge in written.findall("worldbody//joint"):
        SubElement(actuator, "motor", name=hinge.attrib["name"], joint=hinge.attrib["name"])
    return to_text(written)


def _add_body(parent: Element, name: str, robot: Robot, model: Any, links: list[int]) -> Element:
    """At rest, the nested bodies of one joint share a frame."""
    turn = robot.ours_to_rest
    own = model.body(links[-1])
    to_parent = rigid(model.body_pos[links[0]], model.body_quat[links[0]])
    body = SubElement(parent, "body", {"name": name} | placement(turn @ to_parent @ turn.T))
    inertia = {"mass": f"{model.body_mass[links].sum():.7g}", "diaginertia": numbers(own.inertia)}
    SubElement(body, "inertial", placement(turn @ rigid(own.ipos, own.iquat)) | inertia)
    if parent.tag == "worldbody":
        SubElement(body, "freejoint", name=name)
    else:
        hinge = model.joint(np.flatnonzero(np.isin(model.jnt_bodyid, links))[0])
        _, stiffness, damping = -model.actuator(hinge.name).biasprm[:3]
        gains = {"armature": hinge.armature, "stiffness": stiffness, "damping": damping}
        if robot.has_ball_joints:
            _add_ball(body, gains)
        else:
            hinge_name = f"{own.name.removesuffix('_skel')}_joint"
            _add_hinge(body, hinge_name, {"axis": turn[:3, :3] @ hinge.axis, "range": hinge.range, **gains})
    for geom in map(model.geom, np.flatnonzero(model.geom_bodyid == own.id)):
        shape = {"name": geom.name, "type": word_for(mujoco.mjtGeom, geom.type[0])}
        shape["size"] = numbers(np.trim_zeros(geom.size, "b"))
        SubElement(body, "geom", shape | placement(turn @ rigid(geom.pos, geom.quat)))
    return body


def _add_ball(body: Element, gains: dict[str, Any]) -> None:
    for letter, axis in zip("xyz", np.eye(3), strict=True):
        _add_hinge(body, f"{body.attrib['name']}_{letter}", {"axis": axis, "range": _ANY_ANGLE, **gains})


def _add_hinge(body: Element, name: str, values: dict[str, Any]) -> None:
    SubElement(body, "joint", {"name": name, "type": "hinge"} | {key: numbers(value) for key, value in values.items()})
