"""A solver that lives through a drag gives what a new one would, from the same obstacles and buffers."""

import numpy as np
import pytest

from smart_sockets import Settings, find_slots
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.planning.drag import DRAG_BUDGET, DragSolver
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.sockets import editing
from smart_sockets.core.solver.limits import Limits
from smart_sockets.core.solver.workspace import Workspace
from support import brute_force_distances, scene_of, sofa

FAR_POST = [((3.4, -0.2, 0.43), (3.5, -0.01, 1.4))]
CASES = {
    "sit": (scene_of(A=sofa(9.0), Post=FAR_POST), 3.45),
    "lean": (scene_of(A=[((-5, 0, 0), (5, 0.1, 2.5))], Post=FAR_POST), 3.45),
    "pickup": (scene_of(A=[((-0.16, -0.12, 0), (0.16, 0.12, 0.24))]), 0.02),
}


class WithTheDragsGrip(Workspace):
    """A drag fits a hand to its load once, on purpose. All else is made anew."""

    def __init__(self, drag):
        super().__init__()
        self.lasting = drag._workspace

    def grip(self, key, make):
        return self.lasting.grip(key, make)


@pytest.mark.parametrize("action", CASES)
def test_a_drag_matches_a_solver_that_is_built_for_each_update(action):
    scene, last_x = CASES[action]
    slots = find_slots(scene, action, objects=["A"]).slots
    slot = next(one for one in slots if action == "pickup" or one.sockets[one.anchor].front[1] < 0)
    _, y, z = slot.sockets[slot.anchor].position
    anew = finish(solve_slot(scene, editing.moved(slot, scene, (0, y, z)), Settings()))
    drag, checks = DragSolver(scene, Settings(), anew), []
    hurried = Settings(search=DRAG_BUDGET)
    for x in np.linspace(0, last_x, 24):
        moved = editing.moved(slot, scene, (x, y, z))
        drag._carried = None
        kept = drag.update(moved)
        workspace = WithTheDragsGrip(drag)
        anew = finish(
            solve_slot(scene, moved, hurried, warm_start=anew.warm_start, pose_only=True, workspace=workspace)
        )
        assert kept.pose.positions == pytest.approx(anew.pose.positions, abs=1e-4)
        assert [reason.key for reason in kept.reasons] == [reason.key for reason in anew.reasons]
        checks.append(kept.candidates.trials[0][0].judge.checks[0])
    assert len({id(check) for check in checks}) <= 2
    assert action == "pickup" or kept.reasons[0].obstacle == "Post"


def dragged_by_small_steps(action, step, count):
    scene, _ = CASES[action]
    slots = find_slots(scene, action, objects=["A"]).slots
    slot = next(one for one in slots if action == "pickup" or one.sockets[one.anchor].front[1] < 0)
    _, y, z = slot.sockets[slot.anchor].position
    first = 0.0 if action == "pickup" else 2.9
    drag = DragSolver(
        scene, Settings(), finish(solve_slot(scene, editing.moved(slot, scene, (first, y, z)), Settings()))
    )
    for x in first + step * np.arange(count):
        yield scene, x, drag.update(editing.moved(slot, scene, (x, y, z)))


@pytest.mark.parametrize("action", ["sit", "lean"])
def test_a_carried_pose_goes_with_its_socket_and_is_never_let_into_an_obstacle(action):
    carried = []
    for scene, x, result in dragged_by_small_steps(action, 0.011, 50):
        assert result.binding.sockets[result.slot.anchor].position[0] == pytest.approx(x)
        assert result.binding.targets["pelvis"].position == pytest.approx(result.pose.root_position)
        assert result.pose.root_position[0] == pytest.approx(x, abs=0.045)
        if len(result.candidates) == 1:
            carried.append(x)
            spheres = result.pose.skeleton.spheres
            depths = spheres.radii - brute_force_distances([scene["Post"]], result.pose.sphere_centres)
            assert not result.reasons
            assert (depths <= [Limits().of("penetration", part) for part in spheres.parts]).all()
    assert 10 < len(carried) < 40
    assert result.reasons[0].obstacle == "Post"


def test_hands_stay_on_a_box_whose_socket_is_dragged_towards_one_of_them():
    results = [result for _, _, result in dragged_by_small_steps("pickup", 0.002, 15)]
    assert [result.reasons for result in results] == [()] * len(results)
