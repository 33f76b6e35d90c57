"""The humanoid alone, as ProtoMotions reads a robot. Its `qpos` means the same hinge angles as in `scene.xml`.

That reader knows no `ref`, wants an unturned root and takes PD gains from the joints. So this is the rest pose, Z up,
with a joint's hinges on one body.
"""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from ...base.coordinates import BODY_TO_PROTOMOTIONS_BODY, UP_WORLD
from ...body.pose import Pose
from ...body.skeleton import Skeleton
from ...physics.humanoid import add_humanoid
from ...physics.markup import numbers, placement, to_text
from ...physics.mjcf import new_model
from ...simulation.in_mujoco import loaded
from ..compiled import rigid, word_for

_TURN = BODY_TO_PROTOMOTIONS_BODY


def humanoid_mjcf(skeleton: Skeleton) -> str:
    at_rest = new_model(skeleton.name)
    add_humanoid(at_rest, Pose(skeleton=skeleton, root_position=np.zeros(3), local_rotations=skeleton.tilts))
    model = loaded(to_text(at_rest))[0]
    robot = new_model(skeleton.name)
    bodies = {0: SubElement(robot, "worldbody")}
    for body in range(1, model.nbody):
        if model.body(body).name in skeleton.names:
            links = [body]
            while model.body_parentid[links[0]] not in bodies:
                links.insert(0, model.body_parentid[links[0]])
            bodies[body] = _add_body(bodies[model.body_parentid[links[0]]], model, links)
    bodies[1].set("pos", numbers(skeleton.standing_height * UP_WORLD))
    contact = SubElement(robot, "contact")
    actuator = SubElement(robot, "actuator")
    for pair in at_rest.iter("exclude"):
        SubElement(contact, "exclude", pair.attrib)
    for hinge in robot.findall(".//joint"):
        SubElement(actuator, "motor", name=hinge.attrib["name"], joint=hinge.attrib["name"])
    return to_text(robot)


def _add_body(parent: Element, model: Any, links: list[int]) -> Element:
    """At rest, the nested bodies of one joint share a frame."""
    own = model.body(links[-1])
    to_parent = rigid(model.body_pos[links[0]], model.body_quat[links[0]])
    body = SubElement(parent, "body", {"name": own.name} | placement(_TURN @ to_parent @ _TURN.T))
    inertia = {"mass": f"{model.body_mass[links].sum():.7g}", "diaginertia": numbers(own.inertia)}
    SubElement(body, "inertial", placement(_TURN @ rigid(own.ipos, own.iquat)) | inertia)
    for joint in map(model.joint, np.flatnonzero(np.isin(model.jnt_bodyid, links))):
        if parent.tag == "worldbody":
            SubElement(body, "freejoint", name=joint.name)
            continue
        _, stiffness, damping = -model.actuator(joint.name).biasprm[:3]
        values = {"axis": _TURN[:3, :3] @ joint.axis, "range": joint.range, "armature": joint.armature}
        values |= {"stiffness": stiffness, "damping": damping}
        SubElement(body, "joint", {"name": joint.name, "type": "hinge"} | {key: numbers(values[key]) for key in values})
    for geom in map(model.geom, np.flatnonzero(model.geom_bodyid == own.id)):
        shape = {"name": geom.name, "type": word_for(mujoco.mjtGeom, geom.type[0])}
        shape["size"] = numbers(np.trim_zeros(geom.size, "b"))
        SubElement(body, "geom", shape | placement(_TURN @ rigid(geom.pos, geom.quat)))
    return body
