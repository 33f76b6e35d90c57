"""A model of any build, brought into a skeleton's T-pose by its own hinges as far as they can take it."""

from dataclasses import replace
from functools import reduce
from typing import Any

import mujoco
import numpy as np
from scipy.optimize import least_squares

from ...base.arrays import Floats, unit
from ...base.rotations import from_vectors, vectors_of
from ..character.binding import Binding
from ..character.character import bare_body
from ..character.roles import ARM, SIDES
from ..character.t_pose import binding_of
from ..skeleton import Skeleton
from .anatomy import Anatomy
from .bends import bend_of
from .geoms import Solids
from .links import Link, armature_of
from .model import HINGE
from .rest_pose import RestPose

_TELLING_BEND = np.radians(60)
_AS_GOOD_AS_STRAIGHT = np.radians(12)
_ALONG_THE_BONE = np.radians(30)
_PULL_OF_THE_FILES_POSE = 1e-4


def straightened(
    model: Any, data: Any, solids: Solids, anatomy: Anatomy, template: Skeleton
) -> tuple[RestPose, Skeleton]:
    """The rest pose, into which `data` is moved, and a body with its bones."""
    links = list(anatomy.links.values())
    _bend_elbows(model, data, anatomy)
    binding = binding_of(armature_of(anatomy.links, data, solids, anatomy.world_to_drawn), anatomy.bone_map, template)
    leaders = [links[bone] for bone in binding.leaders]
    owners = {link.name: joint for joint, link in reversed(list(enumerate(leaders)))}
    fleshy = [index for index, joint in enumerate(template.joints) if joint.part]
    turning = {joint: list(link.turning) * (owners[link.name] == joint) for joint, link in enumerate(leaders)}
    joint_to_mount, places_mount = _on_their_mounts(binding, anatomy.world_to_drawn, data, leaders)
    _sort_out_benders(model, data, template, turning, _joint_to_world(data, leaders, joint_to_mount))
    joint_to_world = _posed(model, data, template, leaders, turning, joint_to_mount)
    places = data.xpos[[link.mount for link in leaders]] + np.einsum("jab,jb->ja", _mounts(data, leaders), places_mount)
    axes = np.array(data.xaxis)
    axes[[own for link in links if link.is_reversed for own in link.turning]] *= -1
    rest = RestPose(
        model=model,
        data=data,
        world_to_joint=joint_to_world.swapaxes(1, 2),
        positions={joint: places[joint] for joint in fleshy},
        turning=turning,
        axes=axes,
        carriers=_carriers(model, links, owners),
        absent=frozenset(
            joint for joint in fleshy if owners[leaders[joint].name] != joint or not leaders[joint].bodies
        ),
    )
    return rest, bare_body(replace(binding, rest=_with_markers(rest, binding, template)), template)


def _bend_elbows(model: Any, data: Any, anatomy: Anatomy) -> None:
    """A binding sees only where joints are, so a straight arm would not show which way it bends."""
    for side in SIDES:
        arm = [anatomy.links[anatomy.bone_map[f"{side}_{kind}"]] for kind in ARM]
        if bend := bend_of(model, data, arm[1].turning, np.array([link.head(data) for link in arm])):
            data.qpos[model.jnt_qposadr[bend.hinge]] = bend.straight + bend.sign * _TELLING_BEND
    mujoco.mj_kinematics(model, data)


def _mounts(data: Any, leaders: list[Link]) -> Floats:
    """From the body that each joint is fixed to, to the world (J, 3, 3)."""
    return np.asarray(data.xmat[[link.mount for link in leaders]].reshape(-1, 3, 3))


def _joint_to_world(data: Any, leaders: list[Link], joint_to_mount: Floats) -> Floats:
    return _mounts(data, leaders) @ joint_to_mount


def _on_their_mounts(binding: Binding, world_to_drawn: Floats, data: Any, leaders: list[Link]) -> tuple[Floats, Floats]:
    """The joints' frames (J, 3, 3) and places (J, 3) on their bodies, where they stay as the model moves."""
    joint_to_drawn = np.linalg.inv(binding.rest_to_joint)
    world_to_mount = _mounts(data, leaders).swapaxes(1, 2)
    reaches = joint_to_drawn[:, :3, 3] @ world_to_drawn - data.xpos[[link.mount for link in leaders]]
    frames = world_to_mount @ world_to_drawn.T @ joint_to_drawn[:, :3, :3]
    return frames, np.einsum("jab,jb->ja", world_to_mount, reaches)


def _sort_out_benders(
    model: Any, data: Any, template: Skeleton, turning: dict[int, list[int]], joint_to_world: Floats
) -> None:
    """A hinge that twists a forearm or a shin counts as the wrist's or the ankle's, as it does in the skeleton."""
    for limb in template.limbs.values():
        along = joint_to_world[limb.lower] @ unit(template.offsets[limb.end])
        last = turning[limb.lower][-1:]
        has_room = len(turning[limb.end]) < len(template.joints[limb.end].hinges)
        if has_room and last and model.jnt_type[last[0]] == HINGE:
            if abs(data.xaxis[last[0]] @ along) > np.cos(_ALONG_THE_BONE):
                turning[limb.end].insert(0, turning[limb.lower].pop())


def _posed(
    model: Any,
    data: Any,
    template: Skeleton,
    leaders: list[Link],
    turning: dict[int, list[int]],
    joint_to_mount: Floats,
) -> Floats:
    """Each joint's frame (J, 3, 3). It is its parent's wherever that is near enough, so that ranges stay exact."""
    frames = _joint_to_world(data, leaders, joint_to_mount)
    wrists = [template.limbs[f"{side}_hand"].end for side in SIDES]
    benders = [limb.lower for limb in template.limbs.values()]
    for joint, parent in enumerate(template.parents[1:].tolist(), 1):
        frames[joint] = frames[parent]
        if not turning[joint] or joint in wrists:  # a ball for a hand points nowhere
            continue
        own = _joint_to_world(data, leaders, joint_to_mount)[joint]
        hinges = [one for one in turning[joint] if model.jnt_type[one] == HINGE]
        if hinges and _angle(frames[parent] @ own.T) > _AS_GOOD_AS_STRAIGHT:
            data.qpos[model.jnt_qposadr[hinges]] += _angles_for(data.xaxis[hinges], frames[parent] @ own.T)
            mujoco.mj_kinematics(model, data)
            own = _joint_to_world(data, leaders, joint_to_mount)[joint]
        if _angle(frames[parent] @ own.T) > _AS_GOOD_AS_STRAIGHT and not (hinges and joint in benders):
            frames[joint] = own
    return frames


def _angle(turn: Floats) -> float:
    return float(np.linalg.norm(vectors_of(turn)))


def _angles_for(axes: Floats, turn: Floats) -> Floats:
    """The angles (H,) by which hinges (H, 3) come nearest to a rotation."""

    def misses(angles: Floats) -> Floats:
        reached = reduce(np.matmul, from_vectors(angles[:, None] * axes))
        return np.r_[vectors_of(reached.T @ turn), _PULL_OF_THE_FILES_POSE * angles]

    return np.asarray(least_squares(misses, np.zeros(len(axes))).x)


def _carriers(model: Any, links: list[Link], owners: dict[str, int]) -> list[int]:
    """A link that plays no role goes with its parent."""
    joints: dict[str, int] = {}
    carriers = [0] * model.nbody
    for link in links:
        joints[link.name] = owners[link.name] if link.name in owners else joints[link.parent]
        for body in link.bodies:
            carriers[body] = joints[link.name]
    return carriers


def _with_markers(rest: RestPose, binding: Binding, template: Skeleton) -> Floats:
    """All joints (J, 3). Those that only mark a point lie from their parents as the binding has them."""
    known = rest.rest_joints(template)
    places = np.zeros_like(binding.rest)
    for joint, parent in enumerate(template.parents[1:].tolist(), 1):
        places[joint] = known.get(template.names[joint], places[parent] + binding.rest[joint] - binding.rest[parent])
    return places
