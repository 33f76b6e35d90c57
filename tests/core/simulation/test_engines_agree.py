"""One `qpos` means one pose: in the posed MJCF, a T-pose file, our kinematics, and Newton from MJCF and from USD."""

from functools import cache

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.export.usd.writing import write_usd
from smart_sockets.core.physics.furniture import write_furniture_stepwise
from smart_sockets.core.physics.mjcf import clip_mjcf
from smart_sockets.core.physics.snapshot import Snapshot
from smart_sockets.core.scene.model import Scene
from smart_sockets.core.settings import SKELETON_NAMES
from support import in_newton, select_variant

pytestmark = pytest.mark.parametrize("name", SKELETON_NAMES)
WITHIN = 1e-4


def hinges_of(skeleton):
    return {
        f"{joint.name}_{'xyz'[hinge.axis]}": (index, hinge)
        for index, joint in enumerate(skeleton.joints)
        for hinge in joint.hinges
    }


def random_pose(skeleton, rng):
    """Angles from anywhere in each range, and the pose that they make. Each hinge turns the next two axes."""
    angles, rotations = {}, skeleton.tilts.copy()
    rotations[0] = Rotation.random(random_state=rng).as_matrix()
    for label, (index, hinge) in hinges_of(skeleton).items():
        angles[label] = rng.uniform(hinge.low, hinge.high)
        cos, sin, plane = np.cos(angles[label]), np.sin(angles[label]), [hinge.axis - 2, hinge.axis - 1]
        rotations[index][:, plane] @= np.array([[cos, -sin], [sin, cos]])
    return angles, Pose(skeleton, rng.uniform(-3, 3, 3), rotations)


@cache
def trials(name):
    rng = np.random.default_rng(6)
    return [random_pose(load_skeleton(name), rng) for _ in range(100)]


def written(pose, folder):
    snapshot, path = Snapshot("clip", pose, Scene("room", ())), folder / "clip" / "scene.xml"
    path.parent.mkdir(parents=True)
    path.write_bytes(clip_mjcf(snapshot, finish(write_furniture_stepwise(snapshot.scene, folder / "meshes"))).encode())
    return path


@pytest.fixture
def posed_file(name, tmp_path):
    return written(random_pose(load_skeleton(name), np.random.default_rng(60))[1], tmp_path / "posed")


def kept(skeleton):
    return [joint.name for joint in skeleton.joints if joint.part]


def in_mujoco(model, name):
    """Positions (100, bodies, 3)."""
    data, found = mujoco.MjData(model), []
    labels = [model.joint(joint).name for joint in range(1, model.njnt)]
    for angles, pose in trials(name):
        root = Rotation.from_matrix(pose.local_rotations[0])
        data.qpos = [*pose.root_position, *np.roll(root.as_quat().ravel(), 1), *map(angles.get, labels)]
        mujoco.mj_kinematics(model, data)
        found.append([data.body(body).xpos.copy() for body in kept(pose.skeleton)])
    return np.array(found)


def ours(name):
    return np.array([[pose.at(body) for body in kept(pose.skeleton)] for _, pose in trials(name)])


def assert_agree(what, *positions):
    worst = max(np.linalg.norm(one - other, axis=-1).max() for one in positions for other in positions)
    print(f"{what}: {worst:.1e} m")
    assert worst < WITHIN


def test_mujoco_agrees_with_our_kinematics_whatever_pose_the_file_has(name, posed_file, tmp_path):
    skeleton = load_skeleton(name)
    t_pose_file = written(Pose(skeleton, np.zeros(3), skeleton.tilts), tmp_path / "rest")
    posed, t_pose = (mujoco.MjModel.from_xml_path(str(path)) for path in (posed_file, t_pose_file))
    assert np.abs(posed.qpos0[7:]).max() > 1
    assert np.abs(t_pose.qpos0[7:]).max() < 1e-9
    assert_agree(name, ours(name), in_mujoco(posed, name), in_mujoco(t_pose, name))


@pytest.mark.engines
@pytest.mark.parametrize("suffix", [".xml", ".usd"])
def test_newton_has_the_same_poses_and_counts_limits_from_ref(name, posed_file, suffix):
    import newton

    path, reference = posed_file.with_suffix(suffix), mujoco.MjModel.from_xml_path(str(posed_file))
    if suffix == ".usd":
        write_usd(posed_file, path)
        select_variant(path, "mujoco")
    model = in_newton(path)
    bodies = [label.rpartition("/")[2] for label in model.body_label]
    starts, dofs = model.joint_q_start.numpy(), model.joint_qd_start.numpy()
    is_hinge = np.diff(starts) == 1
    joints = [reference.joint(reference.body(bodies[child]).jntadr[0]) for child in model.joint_child.numpy()[is_hinge]]
    assert len(joints) == reference.njnt - 1
    refs, dofs = np.array([joint.qpos0[0] for joint in joints]), dofs[:-1][is_hinge]

    limits = np.c_[model.joint_limit_lower.numpy(), model.joint_limit_upper.numpy()][dofs]
    worst = np.abs(limits - ([joint.range for joint in joints] - refs[:, None])).max()
    print(f"{name} limits from {suffix}: {worst:.1e} rad")
    assert worst < 1e-5
    np.testing.assert_allclose(model.mujoco.dof_ref.numpy()[dofs], refs, atol=1e-6)
    np.testing.assert_allclose(model.joint_rest_q.numpy()[starts[:-1][is_hinge]], 0, atol=1e-6)

    state, found = model.state(), []
    for angles, pose in trials(name):
        root = [*pose.root_position, *Rotation.from_matrix(pose.local_rotations[0]).as_quat()]
        state.joint_q.assign(np.r_[root, [angles[joint.name] for joint in joints] - refs].astype(np.float32))
        newton.eval_fk(model, state.joint_q, state.joint_qd, state)
        found.append(state.body_q.numpy()[[bodies.index(body) for body in kept(pose.skeleton)], :3])
    assert_agree(f"{name} from {suffix}", ours(name), in_mujoco(reference, name), np.array(found))
