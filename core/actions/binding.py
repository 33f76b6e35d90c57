"""A slot bound to a pose: its sockets, and the targets and contacts that are exported with it."""

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import UP_WORLD
from ..body.pose import Pose
from ..interactions.contact import On
from ..interactions.interaction import Target
from ..schemas import KeyframeTarget, KimodoType, SmartObjectBinding
from ..solver.candidates import Candidate
from .fitting.fit import Fit
from .situation import Situation


def bind(situation: Situation, fit: Fit, candidate: Candidate, spot_world: Floats) -> SmartObjectBinding:
    """`spot_world` is where the person stands first. It is quick enough for every frame of a drag."""
    pose = candidate.pose
    contacts = fit.contacts(candidate)
    root = pose.skeleton.names[0]
    front = vec3(fit.front_of(pose))
    joints = joint_targets(pose)
    standing = np.add(spot_world, pose.skeleton.standing_height * UP_WORLD)
    known = {
        Target.STANDING_ROOT: KeyframeTarget(root, vec3(standing), KimodoType.ROOT_2D, front),
        Target.ROOT: KeyframeTarget(root, vec3(pose.root_position), KimodoType.FULL_BODY, front),
    }
    for contact in (contact for contact in contacts if contact.on is On.LOAD and contact.object):
        wrist = joints[contact.part]
        name = str(contact.object)
        origin = vec3(fit.moved.get(name, situation.scene[name].object_to_world)[:3, 3])
        known[Target.WRIST] = wrist
        known[Target.LOAD_IN_HAND] = KeyframeTarget(wrist.joint, origin, wrist.kimodo_type, front)
        known[Target.LOAD_AT_REST] = KeyframeTarget(wrist.joint, origin, KimodoType.FULL_BODY, front)
    named = {name: known[kind] for name, kind in situation.interaction.targets.items() if kind in known}
    as_found = situation.before_moving
    return SmartObjectBinding(
        slot=situation.slot,
        sockets=fit.sockets(pose),
        targets=named | joints,
        contacts=contacts,
        moved=fit.moved,
        findings={"style": fit.style.name, **fit.findings},
        anchor_as_found=as_found.sides_world[0][situation.slot.anchor].position if as_found else None,
    )


def joint_targets(pose: Pose) -> dict[str, KeyframeTarget]:
    """Where a pose has its pelvis, feet and hands."""
    names = pose.skeleton.names
    targets = {"pelvis": KeyframeTarget(names[0], vec3(pose.root_position), KimodoType.END_EFFECTOR, vec3(pose.front))}
    for name, limb in pose.skeleton.limbs.items():
        kimodo_type = KimodoType(name.replace("_", "-"))
        targets[name] = KeyframeTarget(names[limb.end], vec3(pose.positions[limb.end]), kimodo_type)
    return targets
