"""What a user would put together instead: CoACD for the furniture, mink for IK, and MuJoCo for collision.

It is given every advantage that leaves it doing the job. The seat and a good pose to start from come free. Its body is
one capsule a bone, and its IK stops as soon as it is within 5 mm. That moves only the pelvis and feet, unless it is to
find a valid pose by itself, for which the hands must get clear too.
"""

import coacd
import mink
import mujoco
import numpy as np

from smart_sockets import Pose
from smart_sockets.core.base.arrays import Floats, Ints
from smart_sockets.core.base.files import silenced
from smart_sockets.core.base.rotations import quaternions_of
from smart_sockets.core.body.skeleton import LIMBS
from smart_sockets.core.solver.limits import Limits

FAST_PRESET = {"threshold": 0.05, "resolution": 500, "mcts_nodes": 5, "mcts_iterations": 20, "mcts_max_depth": 1}
_REACHED, _MOST_ITERATIONS = 0.005, 8
_BEARING = ("pelvis", "left_thigh", "right_thigh")


def decomposed(vertices: Floats, faces: Ints) -> list[Floats]:
    coacd.set_log_level("error")
    with silenced(1):
        return [corners for corners, _ in coacd.run_coacd(coacd.Mesh(vertices, faces), **FAST_PRESET)]


class Peer:
    def __init__(self, start: Pose, parts: list[Floats], moves_its_hands: bool = False) -> None:
        skeleton = start.skeleton
        self._model = _model(start, parts)
        self.joints = [0, *(skeleton.limbs[limb].end for limb in LIMBS[: 4 if moves_its_hands else 2])]
        self._configuration = mink.Configuration(self._model)
        angles = [angle for index in _depth_first(start) for angle in start.hinge_angles(index)]
        self._start = np.r_[start.root_position, quaternions_of(start.local_rotations[0]), angles]
        self._tasks = [mink.FrameTask(skeleton.names[joint], "body", 1.0, 0.3) for joint in self.joints]
        self._bodies = [self._model.body(skeleton.names[joint]).id for joint in self.joints]
        self._limits = [mink.ConfigurationLimit(self._model)]
        of_geom = [self._model.geom(geom).name.partition(".")[0] for geom in range(self._model.ngeom)]
        self._deepest = np.array([Limits().of("penetration", part) if part else 0.0 for part in of_geom])
        self._deepest_in_itself = np.array([Limits().of("self_collision", part) for part in of_geom])
        self._bears, self._is_fixed = np.isin(of_geom, _BEARING), self._model.geom_bodyid == 0

    def passes(self, targets: Floats) -> bool:
        """Solve and check one pose, for a quaternion and a position (K, 7) of each of its `joints`."""
        configuration, data = self._configuration, self._configuration.data
        configuration.update(self._start)
        for task, target in zip(self._tasks, targets, strict=True):
            task.set_target(mink.SE3(target))
        for _ in range(_MOST_ITERATIONS):
            velocity = mink.solve_ik(configuration, self._tasks, 1.0, "daqp", 1e-4, limits=self._limits)
            configuration.integrate_inplace(velocity, 1.0)
            if np.abs(data.xpos[self._bodies] - targets[:, 4:]).max() < _REACHED:
                break
        else:
            return False
        mujoco.mj_collision(self._model, data)
        geoms, depths = data.contact.geom, -data.contact.dist
        is_scene = self._is_fixed[geoms].any(axis=1)
        is_borne = (self._bears[geoms].any(axis=1) & is_scene).any()
        limits = np.where(is_scene[:, None], self._deepest[geoms], self._deepest_in_itself[geoms]).max(axis=1)
        return bool(is_borne and (depths <= limits).all())


def _depth_first(pose: Pose, index: int = 0) -> list[int]:
    children = [child for child, joint in enumerate(pose.skeleton.joints) if joint.parent == index and joint.part]
    return [index, *(below for child in children for below in _depth_first(pose, child))]


def _model(pose: Pose, parts: list[Floats]) -> mujoco.MjModel:
    skeleton, spec = pose.skeleton, mujoco.MjSpec()
    spec.compiler.degree = False
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    for number, corners in enumerate(parts):
        spec.add_mesh(name=str(number), uservert=corners.ravel(), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(number))
    bodies = {-1: spec.worldbody}
    for index in _depth_first(pose):
        joint, own = skeleton.joints[index], skeleton.spheres.joints == index
        body = bodies[index] = bodies[joint.parent].add_body(name=joint.name, pos=skeleton.offsets[index])
        if not index:
            body.add_freejoint()
        for hinge in joint.hinges:
            body.add_joint(axis=np.eye(3)[hinge.axis], range=(hinge.low, hinge.high))
        centres = skeleton.spheres.centres[own]
        axis = np.linalg.svd(centres - centres.mean(axis=0))[2][0]
        along = (centres - centres.mean(axis=0)) @ axis
        ends = centres.mean(axis=0) + np.outer((along.min() - 1e-3, along.max() + 1e-3), axis)
        # Limbs meet the trunk and each other; neighbours along the trunk overlap by design.
        is_limb = (joint.part or "").endswith(("forearm", "hand", "shin", "foot"))
        body.add_geom(
            name=f"{joint.part}.{index}",
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            fromto=ends.ravel(),
            size=(0.85 * skeleton.spheres.radii[own].mean(), 0, 0),
            contype=2 * is_limb,
            conaffinity=3,
        )
    return spec.compile()
