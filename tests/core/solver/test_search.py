"""A search that reuses its batch, its checks and its obstacles finds what a fresh one does."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest

from problems import SOMA, standing_problem, upright
from smart_sockets.core.base.compute import device_names
from smart_sockets.core.base.coordinates import stance_to_world
from smart_sockets.core.body.ik import PoseBatch, solve
from smart_sockets.core.settings import SearchBudget
from smart_sockets.core.solver.candidates import Candidates, unpack
from smart_sockets.core.solver.search import Search
from support import brute_force_distances, placed, thing

WALL = thing("Wall", [((-1, -0.6, 0), (1, -0.1, 2))], placed(yaw=0.1))
ASIDE = stance_to_world((0.3, 0.04, 0), (0.2, -1, 0))
DEVICES = device_names()[:2]


def searched(problem, budget, poses=None):
    search = Search(problem, budget, seed=0, poses=poses)
    while not search.done:
        search.step()
    return search


@pytest.mark.parametrize("device", DEVICES)
def test_a_batch_that_is_filled_again_is_measured_afresh_and_earlier_readings_stand(device):
    problem = standing_problem([WALL], 0.1, device=device)
    near = upright(SOMA, np.linspace(0.0, 0.03, 5))
    far = upright(SOMA, np.linspace(-0.3, -0.2, 5))
    penetration = problem.judge.checks[0]
    batch = solve(problem.rig, near)
    assert batch.host_positions[0, 0, 2] == 0
    first = penetration.measure(batch)
    batch.solve(far)
    assert batch.host_positions[0, 0, 2] == pytest.approx(-0.3)
    assert (penetration.measure(batch).obstacles != 0).all()
    np.testing.assert_array_equal(first.values, penetration.measure(solve(problem.rig, near)).values)
    assert (first.obstacles == 0).any()
    with pytest.raises(ValueError, match="cannot take 1 goals"):
        batch.solve(upright(SOMA, [0.0]))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("population", [16, 64])
def test_a_search_among_moved_obstacles_is_that_among_new_ones(population, device):
    budget = SearchBudget(population=population, iterations=6, rounds=1)
    problem = standing_problem([WALL], 0.3, device=device)
    before = searched(problem, budget)
    problem.judge.obstacles.move_to(ASIDE)
    after = searched(problem, budget, before.poses)
    fresh = searched(standing_problem([WALL], 0.3, ASIDE, device), budget)
    assert after.poses is before.poses
    assert abs(after.offsets()["ahead"] - before.offsets()["ahead"]) > 0.005
    for reused, new in zip(after.trials, fresh.trials, strict=True):
        np.testing.assert_array_equal(reused.readings.values, new.readings.values)


def test_a_batch_of_another_size_is_passed_over():
    problem = standing_problem([WALL], 0.3)
    assert len(searched(problem, SearchBudget(16, 1, 1), PoseBatch(problem.rig, 8)).poses) == 16


def test_misses_are_solved_again_where_they_were_measured():
    problem = standing_problem([WALL], 0.3)
    search = searched(problem, SearchBudget(16, 3, 1))
    problem.judge.obstacles.move_to(ASIDE)
    misses = Candidates([(problem, trial) for trial in search.trials]).nearest_misses(6)
    assert len(misses) == 6
    for miss in misses:
        reason = miss.reasons[0]
        spheres = SOMA.spheres_of(reason.part)
        depths = SOMA.spheres.radii[spheres] - brute_force_distances([WALL], miss.pose.sphere_centres[spheres])
        assert reason.value == pytest.approx(depths.max(), abs=1e-4)
        assert brute_force_distances([WALL], np.array([reason.point_world])) < 1e-4


def test_a_settled_record_lets_its_problems_go_and_orders_the_misses_of_all_its_searches():
    problems = [standing_problem([WALL], 0.3), standing_problem([WALL], 0.25)]
    trials = [(one, trial) for one in problems for trial in searched(one, SearchBudget(16, 2, 1)).trials]
    one_by_one = [unpack(one, trial, row) for one, trial in trials for row in range(len(trial.values))]
    expected = {candidate.miss: candidate for candidate in one_by_one if candidate.reasons}
    record = Candidates(trials).settled()
    judges = [weakref.ref(one.judge) for one in problems]
    del problems, trials
    gc.collect()
    assert [judge() for judge in judges] == [None, None]
    assert len(record) == len(one_by_one)
    assert [miss.miss for miss in record.nearest_misses()] == sorted(expected) != []
    for miss in record.nearest_misses():
        same = expected[miss.miss]
        assert miss.pose.is_near(same.pose)
        assert (miss.parameters, miss.cost) == (same.parameters, same.cost)
        assert [reason.sentence for reason in miss.reasons] == [reason.sentence for reason in same.reasons]


def test_a_record_keeps_less_than_its_poses_would_take():
    budget = SearchBudget(64, 12, 1)
    searched(standing_problem([WALL], 0.3), budget)
    tracemalloc.start()
    problem = standing_problem([WALL], 0.3)
    record = Candidates([(problem, trial) for trial in searched(problem, budget).trials]).settled()
    del problem
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < len(record) * SOMA.spheres.centres.astype(np.float32).nbytes
