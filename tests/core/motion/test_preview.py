"""The procedural preview: against the check, and against brute force where the check would share its mistakes."""

import numpy as np
import pytest

from smart_sockets import Settings, plan_scene, write_scene
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.results import plan_of
from smart_sockets.core.settings import SitRule
from support import brute_force_distances, chair, load, placed, scene_of, sofa, table, thing

BOX = [((-0.16, -0.12, 0), (0.16, 0.12, 0.24))]
ROOM = scene_of(
    thing("Box", BOX, placed(0, -2, 0, 0.4)), thing("Table", table(), placed(2.5, 0, 0, 0.3)), Chair=chair(height=0.42)
)


def previewed(scene, settings):
    (result, *_) = plan_scene(scene, settings).accepted
    plan = plan_of(scene, result, settings)
    return result, plan, finish(preview_stepwise(plan))


def sentences(plan, motion):
    return [fault.sentence for fault in review_motion(plan, motion).faults]


@pytest.mark.parametrize(
    "settings",
    [
        Settings(steps="pickup:Box,place:Table,sit:Chair,stand"),
        Settings(steps="sit:Chair", sit=SitRule(mid_key=True), keyframe="limbs"),
        Settings(steps="pickup:Box,carry:Table", skeleton="smpl"),
        Settings(steps="sit:Chair", skeleton="g1"),
    ],
    ids=lambda settings: f"{settings.skeleton} {settings.steps}",
)
def test_every_action_passes_the_check_and_meets_its_key_poses(settings):
    result, plan, motion = previewed(ROOM, settings)
    assert sentences(plan, motion) == []
    for part in result.chain:
        frame = next(key.frame for key in result.timeline.pose_keys if key.pose is part.pose)
        assert motion.poses.positions[frame] == pytest.approx(part.pose.positions, abs=1e-3)
    for name, path in plan.objects.items():
        assert motion.objects[name][[0, -1]] == pytest.approx(path[[0, -1]], abs=1e-4)


def test_the_arms_keep_clear_of_a_narrow_gap_and_of_high_armrests():
    posts = [((x, -1.6, 0), (x + 2.0, -1.3, 0.95)) for x in (-2.3, 0.3)]
    scene = scene_of(Sofa=sofa(0.58, arm_height=0.7), Posts=posts)
    _, _, motion = previewed(scene, Settings(start=(0.0, -2.6), steps="sit:Sofa"))
    skeleton = motion.poses.skeleton
    hands = skeleton.spheres_of("left_hand", "right_hand")
    distances = brute_force_distances(scene.solids, motion.poses.sphere_centres[::2, hands].reshape(-1, 3))
    assert (skeleton.spheres.radii[hands] - distances.reshape(-1, len(hands))).max() < 0.006


def test_the_command_writes_what_the_viewport_plays_and_overwrites_nothing(tmp_path, capsys):
    scene = ROOM.transformed(placed(40, -7, 3, 2.0))
    settings = Settings(steps="sit:Chair")
    write_scene(plan_scene(scene, settings), tmp_path / "room")
    clip, out = tmp_path / "room" / "sit_Chair_slot0", tmp_path / "preview.npz"
    assert [main(["preview", str(clip), "--out", str(out)]) for _ in range(2)] == [0, 1]
    assert "--force" in capsys.readouterr().err
    assert main(["check", str(out), "--clip", str(clip)]) == 0
    to_world, joints = (
        np.array(load(clip / "primitive_constraints.json")["kimodo_to_world"]),
        np.load(out)["posed_joints"],
    )
    assert joints.shape == (read_plan(clip).frame_count, 77, 3)
    assert joints[0, 0, ::2] == pytest.approx((0, 0), abs=0.01)
    hips = joints[:, 0] @ to_world[:3, :3].T + to_world[:3, 3]
    assert hips == pytest.approx(previewed(scene, settings)[2].poses.root_positions, abs=2e-3)
