"""From a scene to a checked pose: what is accepted, and the reasons for what is not."""

from dataclasses import replace

import numpy as np
import pytest

from smart_sockets import ObjectSocket, Overrides, SceneObject, Settings, Slot, plan_scene
from smart_sockets.core.base.compute import device_names
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.kimodo.bundle import bundle
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.results import plan_of
from smart_sockets.core.scene.routes import distances_along
from smart_sockets.core.schemas import START
from smart_sockets.core.settings import SearchBudget
from support import brute_force_distances, chair, placed, scene_of, slab, sofa, table, thing

CHAIR = thing("Chair", chair())


def slot_at(position=(0, 0.03, 0.45), front=(0, -1, 0), name="slot0", on="Chair", **overrides):
    return Slot("sit", on, name, {"seat_center": ObjectSocket(position, front)}, overrides=Overrides(**overrides))


FROM_OUTSIDE = replace(slot_at(), sockets={**slot_at().sockets, START: ObjectSocket((0, -2.5, 0))})


def only(scene, settings=Settings(), **options):  # noqa: B008
    (result,) = plan_scene(scene, settings, object_name="Chair", **options).slots
    return result


def fence(gap, distance=1.1):
    """Walls around the chair, with an opening in front."""
    d, e = distance, distance + 0.1
    sides = [((-e, -e, 0), (-d, e, 2)), ((d, -e, 0), (e, e, 2)), ((-e, d, 0), (e, e, 2))]
    return [*sides, ((-e, -e, 0), (-gap / 2, -d, 2)), ((gap / 2, -e, 0), (e, -d, 2))]


def test_the_sample_room_seats_everyone_but_the_blocked_chair(sample_result):
    counts = {}
    results = [result for result in sample_result.slots if not result.slot.object.startswith("DiningChair")]
    for result in (result for result in results if result.accepted):
        counts[result.slot.object] = counts.get(result.slot.object, 0) + 1
    assert counts == {"Sofa": 3, "Armchair": 1, "Chair": 1, "Pouf": 1, "Bench": 2}
    (blocked,) = (result for result in results if not result.accepted)
    reason = blocked.reasons[0]
    assert (blocked.slot.object, reason.cause, reason.obstacle) == ("BlockedChair", "blocked", "Chest")
    assert sum(blocked.candidates.counts.values()) == len(blocked.candidates)
    misses = [miss.miss for miss in blocked.candidates.nearest_misses()]
    assert len(misses) == 200
    assert misses == sorted(misses)


@pytest.mark.parametrize("device", device_names()[:2])
def test_a_sitter_rests_on_seat_back_and_floor_by_brute_force(device):
    result = only(scene_of(CHAIR), Settings(device=device))
    pose, skeleton = result.pose, result.pose.skeleton
    depths = skeleton.spheres.radii - brute_force_distances([CHAIR], pose.sphere_centres)
    for part in ("pelvis", "torso", "left_thigh", "right_shin"):
        measured, limit = result.best.measured[f"penetration:{part}"]
        assert measured == pytest.approx(max(depths[skeleton.spheres_of(part)].max(), 0), abs=1e-4)
        assert measured <= limit
    assert depths[skeleton.spheres_of("torso")].max() > -0.005
    assert 0.15 < pose.root_position[2] - 0.45 < 0.19
    for foot in ("LeftFoot", "RightFoot"):
        assert pose.at(foot)[2] == pytest.approx(0.075, abs=0.012)
        assert -0.6 < pose.at(foot)[1] < -0.35
    assert pose.at("LeftFoot")[0] > 0.1 > -0.1 > pose.at("RightFoot")[0]


@pytest.mark.parametrize(
    ("matrix", "tolerance"),
    [(placed(9e4, -3e4, 12.0), 1e-3), (placed(1, 2, yaw=2.2), 1e-3), (placed(yaw=0.4, scale=(-1, 1, 1)), 0.05)],
    ids=["moved", "turned", "mirrored"],
)
def test_the_result_moves_with_the_scene(matrix, tolerance):
    obstacle = [((-0.2, -1.5, 0), (1.5, -1.2, 1))]
    scene = scene_of(thing("Chair", sofa(1.3)), Obstacle=obstacle, Floor=slab(9))
    # A mirror does not mirror the samples, so there only searches that run to their end agree.
    settings = Settings(search=SearchBudget(least_gain=0)) if np.linalg.det(matrix) < 0 else Settings()
    before, after = (plan_scene(s, settings, object_name="Chair").accepted for s in (scene, scene.transformed(matrix)))
    assert len(before) == len(after) == 2
    names, swap = before[0].pose.skeleton.names, {"Left": "Right", "Right": "Left"}
    order = list(range(len(names)))
    if np.linalg.det(matrix) < 0:
        order = [names.index(next((b + n[len(a) :] for a, b in swap.items() if n.startswith(a)), n)) for n in names]
    for result in before:
        expected = transform_points(matrix, result.pose.positions)
        twin = min(after, key=lambda other: np.linalg.norm(other.pose.root_position - expected[0]))
        np.testing.assert_allclose(twin.pose.positions[order], expected, atol=tolerance, rtol=0)
        for end in (0, -1):
            key = transform_points(matrix, result.timeline.root_keys[end].position)
            np.testing.assert_allclose(twin.timeline.root_keys[end].position, key, atol=3 * tolerance, rtol=0)


def test_the_same_seed_gives_the_same_pose_and_another_seed_other_candidates():
    first, again, other = (only(scene_of(CHAIR), Settings(seed=seed)) for seed in (4, 4, 5))
    assert (first.pose.positions == again.pose.positions).all()
    assert other.accepted
    searches = (solve_slot(scene_of(CHAIR), first.slot, Settings(seed=seed), pose_only=True) for seed in (4, 5))
    (problem, own), (_, others) = (finish(search).candidates.trials[0] for search in searches)
    free = [number for number, parameter in enumerate(problem.parameters) if parameter.low < parameter.high]
    spreads = np.array([problem.parameters[number].spread for number in free])
    apart = (own.values[:, free] - others.values[:, free]) / spreads
    # Independent draws lie 1.4 spreads apart, and a little less once they are clipped to their bounds.
    assert 1.0 < (apart - apart.mean(axis=0)).std() < 1.5


def test_hands_rest_on_armrests_and_high_feet_on_a_footrest_or_hang():
    arms = only(scene_of(Chair=sofa(0.56)))
    assert {"left_hand", "right_hand"} <= {contact.part for contact in arms.binding.contacts}
    assert arms.pose.at("LeftHand")[2] == pytest.approx(0.66 + 0.04, abs=0.025)
    stool = chair(0.4, 0.4, 0.76)
    hanging, resting = (only(scene_of(Chair=b)) for b in (stool, [*stool, ((-0.2, -0.3, 0.3), (0.2, -0.25, 0.33))]))
    assert hanging.accepted
    assert hanging.pose.at("LeftFoot")[2] > 0.25
    assert ("left_foot", "Chair") in {(contact.part, contact.object) for contact in resting.binding.contacts}
    assert resting.pose.at("LeftFoot")[2] == pytest.approx(0.33 + 0.085, abs=0.03)


def test_a_bench_by_a_wall_is_used_from_its_free_side():
    for side in (1, -1):
        wall = [((-2, side * 0.4 - 0.05, 0), (2, side * 0.4 + 0.05, 2.5))]
        accepted = plan_scene(scene_of(Bench=table(1.2, 0.4, 0.45), Wall=wall)).accepted
        assert [round(result.pose.front[1]) for result in accepted] == [-side, -side]


@pytest.mark.parametrize(
    ("others", "slot", "code", "cause", "obstacle"),
    [
        ({"Wall": [((-2, -0.4, 0), (2, -0.3, 2.5))]}, None, "penetration", "blocked", "Wall"),
        ({"Box": [((-0.15, -0.2, 0.45), (0.15, 0.1, 0.75))]}, slot_at(), "penetration", "blocked", "Box"),
        ({"Shelf": [((-2, -1.2, 1.5), (2, 0.6, 1.55))]}, None, "standing_room", "blocked", "Shelf"),
        ({"Fence": fence(0.17, 0.95)}, FROM_OUTSIDE, "narrow_gap", "unreachable", "Fence"),
        ({"Fence": fence(0.0, 0.95)}, FROM_OUTSIDE, "no_route", "unreachable", "Fence"),
        ({}, slot_at((0, -0.8, 0.45)), "no_surface", "bad_socket", None),
        ({}, slot_at(front=(0, 1, 0)), "penetration", "bad_socket", "Chair"),
    ],
)
def test_each_kind_of_rejection_is_told_apart(others, slot, code, cause, obstacle):
    result = only(scene_of(CHAIR, **others), slots=[slot] if slot else [])
    reason = result.reasons[0]
    assert not result.accepted
    assert (reason.code, reason.cause, reason.obstacle) == (code, cause, obstacle)
    assert reason.point_world is not None
    assert "{" not in reason.sentence + reason.suggestion


def test_a_narrow_gap_is_measured():
    reason = only(scene_of(CHAIR, Fence=fence(0.17, 0.95)), slots=[FROM_OUTSIDE]).reasons[0]
    assert reason.value == pytest.approx(0.17, abs=0.012)
    assert reason.point_world[1] == pytest.approx(-1.0, abs=0.15)


def test_an_object_without_faces_or_a_seat_is_a_bad_mesh():
    for scene in (scene_of(SceneObject("Chair")), scene_of(Chair=table())):
        assert only(scene).reasons[0].cause == "bad_mesh"


def test_a_route_through_a_60_cm_gap_keeps_its_distance_and_faces_the_way_it_goes():
    scene = scene_of(CHAIR, Fence=fence(0.6))
    timeline = only(scene, Settings(start=(2.5, 1.0))).timeline
    frames, path, fronts = map(np.array, zip(*timeline.root_keys, strict=True))
    np.testing.assert_allclose(path[0], (2.5, 1.0, 0), atol=1e-6)
    to_go = distances_along(path)[-1] - distances_along(path)
    assert brute_force_distances([scene["Fence"]], path + np.array([0, 0, 1.0])).min() > 0.2
    steps = np.diff(path, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    assert (lengths / np.diff(frames) * 30).max() < 1.05 * Settings().timing.walk_speed
    assert ((steps * fronts[:-1]).sum(axis=1) >= 0.9 * lengths)[to_go[:-1] > 0.01].all()
    np.testing.assert_allclose(fronts[-1], (0, -1, 0), atol=0.05)
    assert -0.6 < path[-1, 1] < -0.35


def test_a_long_walk_is_split_into_stages_that_kimodo_takes():
    scene, settings = scene_of(CHAIR), Settings(start=(0.0, -22.0))
    plan = plan_of(scene, only(scene, settings), settings)
    assert [stage.name for stage in plan.actor.stages] == ["walk", "turn", "sit"]
    stages = bundle(plan).stages
    assert [stage.name for stage in stages] == ["walk", "walk", "walk", "turn", "sit"]
    assert max(stage.frame_count for stage in stages) <= 295
    assert sum(stage.frame_count for stage in stages) == plan.frame_count
    assert all(stage.last_frame in plan.actor.route.frames for stage in stages[:-1])


@pytest.mark.parametrize(
    ("start", "code"), [((0.0, -0.5), "start_distance"), ((0, -900), "start_distance"), ((2, 0), "start_blocked")]
)
def test_an_unusable_start_point_is_named(start, code):
    scene = scene_of(CHAIR, Post=[((1.95, -0.05, 0), (2.05, 0.05, 2))])
    assert only(scene, Settings(start=start)).reasons[0].code == code


def test_upstairs_nobody_walks_on_air():
    ledge = [((-1.0, -1.0, 2.9), (1.0, 1.0, 3.0))]
    scene = scene_of(thing("Chair", chair(), placed(z=3.0)), Ledge=ledge, Ground=slab())
    assert only(scene, Settings(start=(0.0, -2.5))).reasons[0].code == "start_off_floor"
    assert max(np.abs(key.position[:2]).max() for key in only(scene).timeline.root_keys) < 0.85


def test_given_sockets_win_and_are_not_moved():
    scene = scene_of(thing("Table", table(), placed(x=3)), Chair=sofa(1.8))
    given = [slot_at((0.3, -0.02, 0.43)), slot_at((0, -0.1, 0.75), on="Table")]
    results = plan_scene(scene, slots=given).slots
    assert [result.slot for result in results if result.accepted] == given
    assert results[0].binding.sockets["seat_center"].position == (0.3, -0.02, 0.43)
    assert results[0].pose.root_position[0] == pytest.approx(0.3, abs=0.02)
    assert not plan_scene(scene, slots=[replace(given[0], enabled=False)]).slots


def test_two_sockets_too_close_together_seat_one_person():
    slots = [slot_at((0, -0.02, 0.43)), slot_at((0.3, -0.02, 0.43), name="slot1")]
    first, second = plan_scene(scene_of(Chair=sofa()), slots=slots).slots
    assert first.accepted
    assert (second.reasons[0].code, second.reasons[0].obstacle) == ("spacing", "sit:Chair:slot0")


def test_an_obstacle_can_be_ignored_or_a_limit_loosened():
    scene = scene_of(CHAIR, Lamp=[((-0.4, -0.25, 1.2), (0.4, 0.4, 1.22))])
    assert only(scene, slots=[slot_at()]).reasons[0].obstacle == "Lamp"
    assert only(scene, slots=[slot_at(ignored_obstacles=("Lamp",))]).accepted
    loose = {"penetration:head": 0.2, "penetration:torso": 0.2, "way_down": 0.2}
    assert only(scene, slots=[slot_at(limits=loose)]).accepted


def test_pins_are_met_or_reported():
    pins = {"left_foot": (0.2, -0.6, 0.075), "right_hand": (-0.3, -0.25, 0.9), "pelvis": (0.0, 0.0, 0.615)}
    result = only(scene_of(CHAIR), slots=[slot_at(pins=pins)])
    assert result.accepted
    for joint, pin in zip(("LeftFoot", "RightHand", "Hips"), pins.values(), strict=True):
        np.testing.assert_allclose(result.pose.at(joint), pin, atol=0.005)
    far = only(scene_of(CHAIR), slots=[slot_at(pins={"left_hand": (1.5, 0, 1)})]).reasons[0]
    assert (far.code, far.part) == ("pin", "left_hand")


def test_a_warm_start_keeps_a_good_pose_on_a_tiny_budget():
    scene, tiny = scene_of(CHAIR), Settings(search=SearchBudget(8, 1, 1))
    cold = finish(solve_slot(scene, slot_at(), Settings()))
    warm = finish(solve_slot(scene, slot_at(), tiny, warm_start=cold.warm_start, pose_only=True))
    assert warm.best.cost <= cold.best.cost + 1e-3
    assert warm.best.cost < finish(solve_slot(scene, slot_at(), tiny, pose_only=True)).best.cost
