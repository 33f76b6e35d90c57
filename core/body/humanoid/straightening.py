"""A model of any build, brought into a skeleton's T-pose by its own hinges as far as they can take it."""

from dataclasses import replace
from functools import reduce
from typing import Any

import mujoco
import numpy as np
from scipy.optimize import least_squares

from ...base.arrays import Floats, unit
from ...base.rotations import angles_between, from_vectors, shortest_turn, vectors_of
from ..character.character import bare_body
from ..character.roles import ARM, LEG, SIDES
from ..character.t_pose import binding_of
from ..skeleton import Limb, Skeleton
from .anatomy import Anatomy
from .bends import bend_of
from .feet import levelling, toe_of
from .geoms import Solids
from .links import Link, armature_of
from .model import HINGE
from .rest_pose import RestPose

_TELLING_BEND = np.radians(60)
_STANDS_WITHIN = np.radians(20)
_AS_GOOD_AS_STRAIGHT = np.radians(12)
_ALONG_THE_BONE = np.radians(30)
_PULL_OF_THE_FILES_POSE = 1e-4


def straightened(
    model: Any, data: Any, solids: Solids, anatomy: Anatomy, template: Skeleton
) -> tuple[RestPose, Skeleton]:
    """The rest pose, into which `data` is moved, and a body with its bones."""
    for side in SIDES:
        _bend(model, data, anatomy.limb(side, ARM), _TELLING_BEND)  # a straight arm would not show which way it bends
        _stand_on(model, data, anatomy, anatomy.limb(side, LEG))
    return _Straightening(model, data, solids, anatomy, template).finish()


def _bend(model: Any, data: Any, limb: list[Link], angle: float) -> None:
    if bend := bend_of(model, data, limb[1].turning, np.array([link.head(data) for link in limb])):
        data.qpos[model.jnt_qposadr[bend.hinge]] = bend.straight + bend.sign * angle
        mujoco.mj_kinematics(model, data)


def _stand_on(model: Any, data: Any, anatomy: Anatomy, leg: list[Link]) -> None:
    """A binding takes the feet to be under the shoulders."""
    down = unit(anatomy.middle(data, "thigh") - anatomy.middle(data, "upper_arm"))
    hip, _, ankle = leg
    if unit(ankle.head(data) - hip.head(data)) @ down < np.cos(_STANDS_WITHIN):
        _bend(model, data, leg, 0.0)
        turn = shortest_turn(ankle.head(data) - hip.head(data), down)
        _turn(model, data, list(hip.turning), turn)


def _turn(model: Any, data: Any, turning: list[int], turn_world: Floats) -> None:
    """Move the hinges of one joint, whatever their ranges, to come as near to a rotation as they can."""
    hinges = [own for own in turning if model.jnt_type[own] == HINGE]
    if not hinges:
        return

    def misses(angles: Floats) -> Floats:
        reached = reduce(np.matmul, from_vectors(angles[:, None] * data.xaxis[hinges]))
        return np.r_[vectors_of(reached.T @ turn_world), _PULL_OF_THE_FILES_POSE * angles]

    data.qpos[model.jnt_qposadr[hinges]] += least_squares(misses, np.zeros(len(hinges))).x
    mujoco.mj_kinematics(model, data)


class _Straightening:
    """The binding's joints are fixed to the model's bodies, so that they go along as it moves."""

    def __init__(self, model: Any, data: Any, solids: Solids, anatomy: Anatomy, template: Skeleton) -> None:
        self._model = model
        self._data = data
        self._solids = solids
        self._template = template
        self._links = list(anatomy.links.values())
        armature = armature_of(anatomy.links, data, solids, anatomy.world_to_drawn)
        self._binding = binding_of(armature, anatomy.bone_map, template)
        self._leaders = [self._links[bone] for bone in self._binding.leaders]
        self._mounts = [link.mount for link in self._leaders]
        # Of the joints that share a link, the first has its hinges.
        self._owners = {link.name: joint for joint, link in reversed(list(enumerate(self._leaders)))}
        self._turning = {
            joint: list(link.turning) if self._owners[link.name] == joint else []
            for joint, link in enumerate(self._leaders)
        }
        self._carriers = self._find_carriers()
        joint_to_world = anatomy.world_to_drawn.T @ np.linalg.inv(self._binding.rest_to_joint)[:, :3]
        joint_to_world[:, :, 3] -= data.xpos[self._mounts]
        self._joint_to_mount = self._mount_to_world().swapaxes(1, 2) @ joint_to_world

    def finish(self) -> tuple[RestPose, Skeleton]:
        template = self._template
        for limb in template.limbs.values():
            self._pass_twist_on(limb)
            if limb.toe is not None:
                self._fit_foot(limb.end, limb.toe)
        frames = self._pose()
        fleshy = [index for index, joint in enumerate(template.joints) if joint.part]
        axes = np.array(self._data.xaxis)
        axes[[own for link in self._links if link.is_reversed for own in link.turning]] *= -1
        rest = RestPose(
            model=self._model,
            data=self._data,
            world_to_joint=frames.swapaxes(1, 2),
            positions={joint: self._place(joint) for joint in fleshy},
            turning=self._turning,
            axes=axes,
            carriers=self._carriers,
            absent=frozenset(fleshy) - {self._owners[link.name] for link in self._leaders if link.bodies},
        )
        return rest, bare_body(replace(self._binding, rest=self._with_markers(rest)), template)

    def _mount_to_world(self) -> Floats:
        return np.asarray(self._data.xmat[self._mounts].reshape(-1, 3, 3))

    def _frame(self, joint: int) -> Floats:
        """From the joint to the world."""
        return np.asarray(self._mount_to_world()[joint] @ self._joint_to_mount[joint, :, :3])

    def _place(self, joint: int) -> Floats:
        reach = self._mount_to_world()[joint] @ self._joint_to_mount[joint, :, 3]
        return np.asarray(self._data.xpos[self._mounts[joint]] + reach)

    def _find_carriers(self) -> list[int]:
        """A link that plays no role goes with its parent."""
        joints = dict(self._owners)
        carriers = [0] * self._model.nbody
        for link in self._links:
            if link.name not in joints:
                joints[link.name] = joints[link.parent]
            for body in link.bodies:
                carriers[body] = joints[link.name]
        return carriers

    def _pass_twist_on(self, limb: Limb) -> None:
        """A hinge that twists a forearm or a shin counts as the wrist's or the ankle's, as it does in the skeleton."""
        lower = self._turning[limb.lower]
        end = self._turning[limb.end]
        if not lower or self._model.jnt_type[lower[-1]] != HINGE:
            return
        along = unit(self._place(limb.end) - self._place(limb.lower))
        has_room = len(end) < len(self._template.joints[limb.end].hinges)
        if has_room and abs(self._data.xaxis[lower[-1]] @ along) > np.cos(_ALONG_THE_BONE):
            end.insert(0, lower.pop())

    def _fit_foot(self, ankle: int, toe: int) -> None:
        rows = self._solids.in_world(self._data)[np.isin(np.take(self._carriers, self._solids.bodies), (ankle, toe))]
        if not len(rows):
            return
        rows[:, :3] = (rows[:, :3] - self._place(ankle)) @ self._frame(ankle)
        level_to_ankle = levelling(rows)
        ankle_to_mount = self._joint_to_mount[ankle]
        ankle_to_mount[:, :3] = ankle_to_mount[:, :3] @ level_to_ankle
        if self._leaders[toe] is self._leaders[ankle]:
            rows[:, :3] = rows[:, :3] @ level_to_ankle
            self._joint_to_mount[toe, :, 3] = ankle_to_mount @ np.r_[toe_of(rows), 1]

    def _pose(self) -> Floats:
        """Each joint's frame (J, 3, 3). It is its parent's wherever that is near enough, so that ranges stay exact."""
        template = self._template
        frames = np.tile(self._frame(0), (len(template.joints), 1, 1))
        tips = [limb.toe or limb.end for limb in template.limbs.values()]  # a ball for a hand points nowhere
        benders = [limb.lower for limb in template.limbs.values()]
        for joint, parent in enumerate(template.parents[1:].tolist(), 1):
            frames[joint] = frames[parent]
            if not self._turning[joint] or joint in tips or self._is_near(joint, frames[parent]):
                continue
            _turn(self._model, self._data, self._turning[joint], frames[parent] @ self._frame(joint).T)
            is_hinged_bender = joint in benders and HINGE in self._model.jnt_type[self._turning[joint]]
            if not (is_hinged_bender or self._is_near(joint, frames[parent])):
                frames[joint] = self._frame(joint)
        return frames

    def _is_near(self, joint: int, frame: Floats) -> bool:
        return bool(angles_between(self._frame(joint), frame) < _AS_GOOD_AS_STRAIGHT)

    def _with_markers(self, rest: RestPose) -> Floats:
        """All joints (J, 3). Those that only mark a point lie from their parents as the binding has them."""
        template = self._template
        known = rest.rest_joints(template)
        bound = self._binding.rest
        places = np.zeros_like(bound)
        for joint, parent in enumerate(template.parents[1:].tolist(), 1):
            places[joint] = known.get(template.names[joint], places[parent] + bound[joint] - bound[parent])
        return places
