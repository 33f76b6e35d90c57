"""From keyframe targets to Kimodo's types, on carrier poses."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets import KeyframeTarget, KimodoType, Settings, SmartSocketsError, clip_from_targets
from smart_sockets.core.base.coordinates import Frame
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.settings import SKELETON_NAMES

PROMPTS = [("A person walks.", 60), ("A person reaches.", 63)]
EAST = (1.0, 0.0, 0.0)
START = {0: [KeyframeTarget("root", (5, 2, 0), KimodoType.ROOT_2D, EAST)]}


def target(joint, kind, ahead, left, up, heading=None):
    """The clip starts at (5, 2) and faces +X, so Kimodo must get (left, up, ahead)."""
    return KeyframeTarget(joint, (5 + ahead, 2 + left, up), KimodoType(kind), heading)


def kimodo_fk(entry, row=0, name="soma"):
    """Kimodo's own formula, from the written numbers: positions and rotations by joint name."""
    skeleton, local = load_skeleton(name), Rotation.from_rotvec(entry["local_joints_rot"][row]).as_matrix()
    positions, rotations = [np.array(entry["root_positions"][row])], [local[0]]
    for joint, rotation in zip(skeleton.joints[1:], local[1:], strict=True):
        offset = np.subtract(joint.rest, skeleton.joints[joint.parent].rest)
        positions.append(positions[joint.parent] + rotations[joint.parent] @ offset)
        rotations.append(rotations[joint.parent] @ rotation)
    return dict(zip(skeleton.names, positions, strict=True)), dict(zip(skeleton.names, rotations, strict=True))


def documents(clip):
    return [entry.document() for entry in clip.constraints]


def assert_within_limits(clip, skeleton):
    for entry in clip.constraints:
        for row in range(len(entry.frames) * entry.has_poses):
            pose = entry.pose(row, skeleton)
            for index, joint in enumerate(skeleton.joints):
                for hinge, angle in zip(joint.hinges, pose.hinge_angles(index), strict=True):
                    assert hinge.low - 1e-4 <= angle <= hinge.high + 1e-4, joint.name


def test_every_type_arrives_on_one_carrier_a_frame():
    clip = clip_from_targets(
        START
        | {
            20: [target("root", "root2d", 0.5, 0, 0)],
            40: [
                target("root", "root2d", 1, 0, 0, EAST),
                target("LeftHand", "left-hand", 1.4, 0.25, 1.2),
                target("right_hand", "right-hand", 1.35, -0.2, 1.0),
                target("left_foot", "left-foot", 1.2, 0.12, 0.2, (1, 0.2, 0)),
                target("right_foot", "right-foot", 0.95, -0.12, 0.08),
            ],
            80: [target("pelvis", "end-effector", 1, 0, 0.6), target("left_foot", "end-effector", 1.4, 0.15, 0.08)],
            122: [target("Hips", "fullbody", 2, 1, 0.9, (0, 1, 0))],
        },
        PROMPTS,
    )
    headed, plain, *posed = documents(clip)
    assert headed == {
        "type": "root2d",
        "frame_indices": [0],
        "smooth_root_2d": [[0, 0]],
        "global_root_heading": [[1, 0]],
    }
    assert plain == {"type": "root2d", "frame_indices": [20], "smooth_root_2d": [[0, 0.5]]}
    entries = {entry.pop("type"): entry for entry in posed}
    assert entries["left-hand"] == entries["right-hand"] == entries["left-foot"] == entries["right-foot"]
    assert entries["end-effector"]["joint_names"] == ["Hips", "LeftFoot"]
    expected = {
        "left-hand": {"LeftHand": (0.25, 1.2, 1.4), "RightHand": (-0.2, 1, 1.35), "LeftFoot": (0.12, 0.2, 1.2)},
        "right-foot": {"RightFoot": (-0.12, 0.08, 0.95)},
        "end-effector": {"Hips": (0, 0.6, 1), "LeftFoot": (0.15, 0.08, 1.4)},
        "fullbody": {"Hips": (1, 0.9, 2)},
    }
    for kind, joints in expected.items():
        for joint, position in joints.items():
            assert kimodo_fk(entries[kind])[0][joint] == pytest.approx(position, abs=1e-3)
    assert entries["left-hand"]["smooth_root_2d"] == [[0, 1]]
    toes = kimodo_fk(entries["left-foot"])[1]["LeftFoot"][:, 2]
    assert toes[0] / toes[2] == pytest.approx(0.2, abs=0.02)
    joints = kimodo_fk(entries["fullbody"])[0]
    hips = joints["RightLeg"] - joints["LeftLeg"]
    assert np.arctan2(hips[2], -hips[0]) == pytest.approx(np.pi / 2, abs=1e-4)
    assert joints["LeftFoot"][1] == pytest.approx(0.075, abs=0.005)
    assert [int(duration * 30) for duration in clip.meta["durations"]] == [60, 63]
    assert not clip.warnings
    assert_within_limits(clip, load_skeleton())


@pytest.mark.parametrize("name", SKELETON_NAMES)
@pytest.mark.parametrize("place", [(0.3, 0.25, 1.2), (0.45, 0.2, 0.35), (0.1, 0.35, 1.65)])
def test_each_skeleton_bends_as_far_as_a_hand_needs(name, place):
    skeleton = load_skeleton(name)
    ahead, left, up = np.array(place) * skeleton.size * (0.85 if name == "g1" else 1)
    targets = START | {9: [target("left_hand", "left-hand", ahead, left, up)]}
    clip, written = clip_from_targets(targets, PROMPTS, Settings(skeleton=name)), "smplx" if name == "smpl" else name
    joints = list(kimodo_fk(documents(clip)[1], name=written)[0].values())
    assert joints[skeleton.limbs["left_hand"].end] == pytest.approx((left, up, ahead), abs=2e-3)
    assert joints[skeleton.limbs["left_foot"].end][1] == pytest.approx(skeleton.ankle_height, abs=0.01)
    assert_within_limits(clip, load_skeleton(written))


def test_a_given_pose_changes_only_in_the_limb_that_moves(sample_result):
    result = sample_result.accepted[0]
    pose, own = result.pose, result.binding.targets
    raised = KeyframeTarget("LeftHand", tuple(np.add(pose.at("LeftHand"), (0, 0, 0.2))), KimodoType.LEFT_HAND)
    targets = {0: [own["pre_sit_root"]], 50: [own["final_sit_root"], own["pelvis"], own["left_foot"], raised]}
    clip = clip_from_targets(targets, PROMPTS, poses={50: pose})
    entry, matrix = documents(clip)[1], clip.kimodo_to_world
    assert matrix[:3, :3] @ kimodo_fk(entry)[0]["LeftHand"] + matrix[:3, 3] == pytest.approx(raised.position, abs=1e-3)
    changed = np.abs(entry["local_joints_rot"][0] - pose.rotation_vectors()).max(axis=1)[1:] > 1e-5
    assert np.array(pose.skeleton.names[1:])[changed].tolist() == ["LeftArm", "LeftForeArm", "LeftHand"]


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ({9: [target("left_hand", "left-hand", 0, 0.2, 2.6)]}, r"left hand at frame 9 is \d\d\.\d cm out of reach"),
        ({9: [target("left_hand", "right-foot", 0, 0, 1)]}, "cannot hold left_hand"),
        ({9: [target("Head", "fullbody", 0, 0, 1)]}, "no joint that Kimodo can hold"),
        ({9: [target("pelvis", "fullbody", 0, 0, np.nan)]}, "finite"),
        ({9: [target("pelvis", "fullbody", 0, 0, 1, (0, 0, 1))]}, "no horizontal direction"),
        ({9: [target("pelvis", "fullbody", 0, 0, 1), target("Hips", "end-effector", 1, 0, 1)]}, "given twice"),
        ({9: [target("pelvis", "fullbody", 0, 0, 1), target("root", "root2d", 1, 0, 0)]}, "not above"),
        ({9: [KeyframeTarget("pelvis", (0, 0, 1), KimodoType.FULL_BODY, frame=Frame.OBJECT)]}, "in the world"),
        ({123: [target("root", "root2d", 0, 0, 0)]}, "0 to 122"),
        ({0: []}, "where it starts"),
        ({frame: [target("pelvis", "fullbody", 0, 0, 1)] for frame in range(1, 21)}, "20 keys"),
    ],
)
def test_what_kimodo_cannot_take_is_an_error(targets, expected):
    with pytest.raises(SmartSocketsError, match=expected):
        clip_from_targets(START | targets, PROMPTS)
