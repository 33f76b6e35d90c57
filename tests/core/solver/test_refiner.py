"""The refiner against SciPy's least squares and brute force, and its use on a search's near miss."""

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from problems import SOMA, standing_problem, upright
from smart_sockets.core.base.rotations import angles_between, from_vectors
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.settings import SKELETON_NAMES, SearchBudget
from smart_sockets.core.solver.candidates import Candidates, unpack
from smart_sockets.core.solver.configuration import Freedom
from smart_sockets.core.solver.refiner import refined
from smart_sockets.core.solver.rescue import MOST_MOVE, MOST_TURN
from smart_sockets.core.solver.search import Search
from smart_sockets.core.solver.terms import JointPlace, JointRotation
from support import brute_force_distances, thing


def standing(skeleton, count=1):
    return solve(rig_of(skeleton, "cpu"), upright(skeleton, np.zeros(count))).poses()


def with_hinges_at(pose, hinges, angles):
    """By SciPy's rotations alone. `hinges` are pairs of a joint and one of its hinges, in order."""
    local = np.array(pose.local_rotations)
    for joint, _ in hinges:
        local[joint] = pose.skeleton.tilts[joint]
    for (joint, hinge), angle in zip(hinges, angles, strict=True):
        local[joint] = local[joint] @ Rotation.from_euler("xyz"[hinge.axis], angle).as_matrix()
    return Pose(pose.skeleton, pose.root_position, local)


@pytest.mark.parametrize("name", SKELETON_NAMES)
@pytest.mark.parametrize("shift", [(0.05, 0.12, 0.15), (-0.2, 0.1, -0.6)], ids=["in reach", "past the ranges"])
def test_it_finds_the_minimum_that_scipy_finds(name, shift):
    skeleton = load_skeleton(name)
    start = standing(skeleton)
    joints = skeleton.joints_of("left_hand")
    wrist = joints[-1]
    place = start.positions[:, wrist] + np.multiply(shift, skeleton.size)
    rotation = from_vectors((-0.3, 0.2, 0.1)) @ start.global_rotations[:, wrist]
    hinges = [(joint, hinge) for joint in joints for hinge in skeleton.joints[joint].hinges]
    first = np.concatenate([start[0].hinge_angles(joint) for joint in joints])

    def residuals(angles):
        pose = with_hinges_at(start[0], hinges, angles)
        turn = Rotation.from_matrix(pose.global_rotations[wrist] @ rotation[0].T).as_rotvec()
        return np.r_[(pose.positions[wrist] - place[0]) / 0.02, turn / 0.2, (angles - first) / 0.5]

    low, high = np.transpose([(hinge.low, hinge.high) for _, hinge in hinges])
    expected = least_squares(residuals, first, bounds=(low, high))
    terms = [JointPlace(wrist, place, tolerance=0.02), JointRotation(wrist, rotation, tolerance=0.2)]
    result = refined(start, terms, Freedom(joints=joints, turn=0.5))[0]
    found = np.concatenate([result.hinge_angles(joint) for joint in joints])
    assert (residuals(found) ** 2).sum() == pytest.approx(2 * expected.cost, rel=2e-3)
    assert found == pytest.approx(np.clip(found, low, high), abs=1e-6)
    others = np.setdiff1d(np.arange(len(skeleton.joints)), joints)
    np.testing.assert_array_equal(result.local_rotations[others], start.local_rotations[0, others])


def test_each_pose_of_a_batch_is_refined_as_if_alone():
    start = standing(SOMA, 3)
    wrist = SOMA.limbs["right_hand"].end
    places = start.positions[:, wrist] + [(0, 0, 0), (0, 0.1, 0.2), (0.1, 0.5, 0.4)]
    together = refined(start, [JointPlace(wrist, places, tolerance=0.001)], Freedom())
    assert together.positions[:, wrist] == pytest.approx(places, abs=1e-4)
    for row in range(3):
        alone = refined(start.rows([row]), [JointPlace(wrist, places[[row]], tolerance=0.001)], Freedom())
        assert alone.positions[0] == pytest.approx(together.positions[row], abs=1e-9)


def test_a_free_root_shifts_and_turns_as_far_as_it_may():
    start = standing(SOMA)
    turn = from_vectors([(0.0, 0.3, 0.1)])
    terms = [JointPlace(0, np.add(start.root_positions, (0.1, 0, 0.02)), 0.001), JointRotation(0, turn, 0.001)]
    result = refined(start, terms, Freedom(joints=(), moves_root=True, most_shift=0.05))
    assert result.root_positions - start.root_positions == pytest.approx(np.array([(0.05, 0, 0.02)]), abs=1e-4)
    assert result.local_rotations[:, 0] == pytest.approx(turn, abs=1e-3)


def test_a_joint_that_begins_past_its_range_goes_no_further():
    start = standing(SOMA)
    ankle = SOMA.limbs["left_foot"].end
    past = SOMA.joints[ankle].hinges[0].high + 0.2
    local = np.array(start.local_rotations)
    local[0, ankle] = from_vectors((past, 0, 0))
    start = Poses(SOMA, start.root_positions, local)
    for asked, expected in ((0.3, past), (-0.1, past - 0.1)):
        term = JointRotation(ankle, start.global_rotations[:, ankle] @ from_vectors((asked, 0, 0)), tolerance=0.001)
        result = refined(start, [term], Freedom(joints=[ankle]))
        assert result[0].hinge_angles(ankle)[0] == pytest.approx(expected, abs=1e-3)


def searched_under_a_shelf(overlap, budget):
    """The one parameter cannot help: the shelf presses on the head wherever the person stands."""
    spheres = standing(SOMA).sphere_centres[0, :, 1] + SOMA.spheres.radii
    shelf = thing("Shelf", [((-1, -1, spheres.max() - overlap), (1, 1, 2.2))])
    problem = standing_problem([shelf], 0.1)
    search = Search(problem, budget, seed=0)
    while not search.done:
        search.step()
    return shelf, search


def test_a_near_miss_is_refined_until_it_passes_with_little_change():
    shelf, search = searched_under_a_shelf(0.024, SearchBudget(8, 2, 3))
    best = search.best()
    assert (best.reasons, best.is_refined) == ((), True)
    head = SOMA.spheres_of("head")
    depths = SOMA.spheres.radii[head] - brute_force_distances([shelf], best.pose.sphere_centres[head])
    assert depths.max() <= best.measured["penetration:head"][1]

    record = Candidates([(search.problem, trial) for trial in search.trials])
    assert (len(record), record.counts) == (17, {"penetration:head": 16})
    assert unpack(search.problem, search.trials[-1], 0).pose.is_near(best.pose)
    plain = solve(search.problem.rig, upright(SOMA, [best.parameters["ahead"]])).pose(0)
    plain = plain.transformed(search.problem.stance_to_world)
    assert np.linalg.norm(best.pose.positions - plain.positions, axis=1).max() <= MOST_MOVE
    assert angles_between(best.pose.local_rotations, plain.local_rotations).max() <= np.sqrt(3) * MOST_TURN
    again = searched_under_a_shelf(0.024, SearchBudget(8, 2, 3))[1].best()
    np.testing.assert_array_equal(again.pose.local_rotations, best.pose.local_rotations)


@pytest.mark.parametrize(
    ("overlap", "budget"), [(0.024, SearchBudget(16, 1, 1)), (0.07, SearchBudget(8, 2, 3))], ids=["a drag", "blocked"]
)
def test_neither_a_drag_nor_a_plain_failure_is_refined(overlap, budget):
    _, search = searched_under_a_shelf(overlap, budget)
    assert [reason.part for reason in search.best().reasons] == ["head"]
    assert not any(trial.is_refined for trial in search.trials)
