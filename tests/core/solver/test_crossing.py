"""No limb goes through a sheet that has no thickness."""

import numpy as np
import pytest

from smart_sockets import SceneObject, Settings, plan_scene
from smart_sockets.core.actions.standing import standing_goals
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.scene.model import Mesh
from smart_sockets.core.scene.obstacles import Obstacles
from smart_sockets.core.settings import SKELETON_NAMES
from smart_sockets.core.solver.checks.crossing import Crossing
from smart_sockets.core.solver.judge import Judge
from smart_sockets.core.solver.limits import Limits
from support import placed, scene_of, sofa, table, thing


def sheet(*corners):
    return SceneObject("Glass", Mesh(corners, [(0, 1, 2), (0, 2, 3)]))


@pytest.mark.parametrize("name", SKELETON_NAMES)
def test_a_bone_reads_how_far_its_limb_reaches_past_a_sheet(name):
    rig = rig_of(load_skeleton(name), "cpu")
    skeleton = rig.skeleton
    poses = solve(rig, standing_goals(skeleton, np.array([[0.0, 0.0, 0.0], [0.0, 0.0, 3.0]])))
    leg = skeleton.limbs["left_foot"]
    height = float(poses.host_positions[0, [leg.lower, leg.end], 1].mean())
    obstacles = Obstacles([sheet((0, height, -1), (1, height, -1), (1, height, 1), (0, height, 1))], np.eye(4))
    judge = Judge([Crossing(rig, obstacles, Limits())], obstacles, own=())
    readings = judge.measure(poses)
    (reason,) = judge.reasons(readings, 0)
    assert (reason.code, reason.part, reason.obstacle) == ("crossing", "left_shin", "Glass")
    spheres = skeleton.spheres_of("left_foot")
    toe = max(spheres, key=lambda sphere: skeleton.rest_centres[sphere, 2])
    tip = skeleton.rest_centres[toe] + (0, 0, skeleton.spheres.radii[toe] if leg.toe else 0)
    foot = np.linalg.norm(tip - skeleton.rest[leg.end])
    assert reason.value == pytest.approx(skeleton.bone_length("left_foot", 1) / 2 + foot, abs=0.005)
    assert reason.key == "penetration:Glass"
    assert not readings.values[1].any()


@pytest.mark.parametrize("name", SKELETON_NAMES)
def test_no_bone_goes_through_the_sofa_that_it_rests_on(name):
    results = plan_scene(scene_of(Sofa=sofa()), Settings(skeleton=name)).slots
    assert [result.reasons for result in results] == [()] * 3


@pytest.mark.parametrize(("top", "is_lifted"), [(0.85, True), (0.95, None), (1.05, None), (1.5, False)])
def test_no_arm_goes_through_a_pane_on_the_way_to_a_thing(top, is_lifted):
    pane_y = -0.38
    scene = scene_of(
        thing("Thing", [((-0.03, -0.03, 0), (0.03, 0.03, 0.06))], placed(y=-0.2, z=0.75)),
        sheet((-0.7, pane_y, 0.75), (0.7, pane_y, 0.75), (0.7, pane_y, top), (-0.7, pane_y, top)),
        Table=table(1.8, 0.8),
        Wall=[((-2, 0.4, 0), (2, 0.5, 2.5))],
    )
    (result,) = plan_scene(scene, action="pickup", object_name="Thing").slots
    assert is_lifted in (None, result.accepted)
    if not result.accepted:
        assert result.reasons[0].obstacle == "Glass"
        return
    skeleton = result.pose.skeleton
    for track in (step.track for step in result.steps[-2:]):
        for frame in range(len(track)):
            hand = track[frame].sphere_centres[skeleton.spheres_of("right_hand")]
            low = hand[hand[:, 2] < top - 0.02, 1] - pane_y
            assert not (low.min(initial=0) < -0.02 and low.max(initial=0) > 0.02), frame
