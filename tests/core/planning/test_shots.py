"""Shots, judged by their previews: every sphere of each body against every sphere of the others, on every frame."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from smart_sockets import (
    ObjectSocket,
    Settings,
    Shot,
    ShotActor,
    ShotBody,
    ShotStep,
    Slot,
    SmartSocketsError,
    plan_scene,
)
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.motion.preview.ensemble import ensemble_of
from smart_sockets.core.planning.directing.cast import Memory
from smart_sockets.core.planning.scene import plan_scene_stepwise
from support import brute_force_distances, chair, placed, scene_of, slab, sofa, table, thing

LIMIT = 0.025
BOX = [((-0.2, -0.15, 0), (0.2, 0.15, 0.3))]


def walk(x, y):
    return ShotStep("walk_to", spot=(x, y))


def played(scene, *actors, **settings):
    return plan_scene(scene, Settings(**settings), shot=Shot(actors))


def by_name(result):
    return {one.actor.name: one for one in result.shot.performances}


def faults(result):
    return [one.reasons[0].sentence for one in result.slots if not one.accepted]


def deepest_meeting(result):
    deepest = -np.inf
    for one, other in combinations((motion.poses for motion in finish(ensemble_of(result)).motions.values()), 2):
        radii = one.skeleton.spheres.radii[:, None] + other.skeleton.spheres.radii
        pairs = zip(one.sphere_centres, other.sphere_centres, strict=True)
        deepest = max(deepest, *((radii - cdist(a, b)).max() for a, b in pairs))
    return deepest


def assert_sound(result):
    assert faults(result) == []
    assert deepest_meeting(result) < LIMIT


def corridor(width=0.9):
    """Two yards, joined along x by a passage that is two metres long."""
    half = width / 2
    return scene_of(Floor=slab(10), Walls=[((-1, half, 0), (1, 5, 2.4)), ((-1, -5, 0), (1, -half, 2.4))])


def test_people_whose_ways_cross_do_not_meet_though_each_alone_would_be_there_at_once():
    scene = scene_of(Floor=slab())
    east, north = ShotActor("East", (walk(2, 0),), start=(-2, 0)), ShotActor("North", (walk(0, 2),), start=(0, -2))
    alone = [finish(ensemble_of(played(scene, one))).motions[one.name].poses.root_positions for one in (east, north)]
    assert min(map(np.linalg.norm, (a - b for a, b in zip(*alone, strict=False)))) < 0.2
    result = played(scene, east, north)
    assert_sound(result)
    (step,) = by_name(result)["North"].steps
    assert step.waits_for == "East" and 0 < step.first_frame < by_name(result)["East"].steps[0].frame_count


def test_people_who_are_far_apart_go_at_once():
    actors = (ShotActor(f"At {y}", (walk(2, y),), start=(-2, y)) for y in (-2, 2))
    assert [one.start_frame for one in played(scene_of(Floor=slab()), *actors).shot.performances] == [0, 0]


def test_two_take_turns_in_a_passage():
    east = ShotActor("East", (walk(3, -1.5),), start=(-3, 1.5))
    assert_sound(played(corridor(), east, ShotActor("West", (walk(-3, -1.5),), start=(3, 1.5))))


def test_someone_who_stands_still_is_walked_round():
    result = played(
        scene_of(Floor=slab()), ShotActor("Walker", (walk(2, 0),), start=(-2, 0)), ShotActor("Idler", start=(0, 0))
    )
    assert_sound(result)
    assert max(abs(key.position[1]) for key in by_name(result)["Walker"].clip.timeline.root_keys) > 0.4


def test_whoever_would_end_in_the_passage_goes_last():
    stopper = ShotActor("Stopper", (walk(0, 0),), start=(-2.5, 1))
    result = played(corridor(), stopper, ShotActor("Passer", (walk(3, 0),), start=(-3, -1.5)))
    assert_sound(result)
    assert by_name(result)["Stopper"].steps[0].waits_for == "Passer"


def test_a_failure_names_the_actor_the_step_who_is_in_the_way_and_the_frame():
    passer = ShotActor("Passer", (walk(-3, 0), walk(3, 0), walk(3, 2)), start=(-3, -1.5))
    steps = by_name(played(corridor(), ShotActor("Guard", start=(0, 0)), passer))["Passer"].steps
    assert [(one.is_done, one.result is not None) for one in steps] == [(True, True), (False, True), (False, False)]
    reason = steps[1].result.reasons[0]
    assert reason.obstacle == "Guard"
    assert reason.sentence.startswith(f"Passer, step 2 (walk_to:3.00,0.00), frame {steps[1].first_frame}: ")
    assert 45 < steps[1].first_frame - steps[0].frame_count < 135  # three metres on


def test_a_seat_that_is_taken_is_waited_for_if_its_sitter_will_leave():
    scene = scene_of(Floor=slab(), Chair=chair())
    second = ShotActor("Second", (ShotStep("sit", "Chair"),), start=(2, -2))
    first = ShotActor("First", (ShotStep("sit", "Chair"),), start=(-1, -2))
    assert "taken by First" in faults(played(scene, first, second))[0]
    leaver = ShotActor("First", (*first.steps, ShotStep("wait", seconds=2), walk(-2, -2)), start=first.start)
    assert_sound(played(scene, leaver, second))


def test_waits_start_frames_and_lengths_are_kept():
    first = ShotActor("First", (ShotStep("walk_to", spot=(0, 2), seconds=5, start_frame=20),), start=(-2, 2))
    steps = walk(0, -2), ShotStep("wait_for", actor="First", seconds=1), walk(2, -2), ShotStep("wait", seconds=2)
    done = by_name(played(scene_of(Floor=slab()), first, ShotActor("Second", steps, start=(-2, -2))))
    assert (done["First"].start_frame, done["First"].clip.timeline.frame_count) == (20, 150)
    last = done["Second"].steps[2]
    assert last.first_frame == 20 + 150 + 30
    assert done["Second"].clip.timeline.frame_count == last.first_frame + last.frame_count + 60


def test_two_who_wait_for_each_other_are_told_so():
    actors = (
        ShotActor(name, (ShotStep("wait_for", actor=other), walk(x, 2)), start=(x, 0))
        for name, other, x in (("Ada", "Ben", -2), ("Ben", "Ada", 2))
    )
    assert "Ben waits for this actor too" in faults(played(scene_of(Floor=slab()), *actors))[0]


def test_a_bad_step_costs_only_its_actor_the_rest():
    typo = ShotActor("Typo", (walk(-2, 2), ShotStep("sit", "Sopha")), start=(-2, 0))
    result = played(scene_of(Floor=slab()), typo, ShotActor("Fine", (walk(2, 2),), start=(2, 0)))
    assert [one.actor for one in result.accepted] == ["Typo", "Fine"]
    assert "Typo, step 2" in faults(result)[0] and "Sopha" in faults(result)[0]


def test_a_box_that_was_put_down_is_fetched_from_there_and_not_before():
    scene = scene_of(thing("Box", BOX, placed(-2, -2)), Floor=slab(), Table=table())
    bringer = ShotActor("Bringer", (ShotStep("pickup", "Box"), ShotStep("place", "Table"), walk(-3, 1)), start=(-3, -3))
    result = played(scene, bringer, ShotActor("Taker", (ShotStep("pickup", "Box"), walk(3, 2)), start=(2.5, -2)))
    assert_sound(result)
    path = finish(ensemble_of(result)).objects["Box"][:, :3, 3]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.08
    assert path[0] == pytest.approx((-2, -2, 0), abs=1e-6) and np.linalg.norm(path[-1, :2] - (3, 2)) < 0.7


def test_a_chair_that_is_pulled_out_is_in_the_way_of_everyone():
    scene = scene_of(thing("Chair", chair(), placed(y=0.45)), Floor=slab(), Table=table())
    passer = ShotActor("Passer", (ShotStep("walk_to", spot=(-2.5, 1.15), start_frame=150),), start=(2.5, 1.15))
    result = played(scene, ShotActor("Diner", (ShotStep("sit", "Chair"),), start=(0, 2.5)), passer)
    assert_sound(result)
    ensemble = finish(ensemble_of(result))
    assert np.ptp(ensemble.objects["Chair"][:, 1, 3]) > 0.2
    poses = ensemble.motions["Passer"].poses
    for frame in range(0, len(poses), 6):
        moved = thing("Chair", chair(), ensemble.objects["Chair"][frame])
        gaps = brute_force_distances([moved], poses.sphere_centres[frame])
        assert (gaps - poses.skeleton.spheres.radii).min() > -0.005


def booth():
    bench = [((-0.9, 0.55, 0), (0.9, 1.0, 0.45)), ((-0.9, 1.0, 0), (0.9, 1.1, 1.1))]
    top = [((-0.9, -0.3, 0.72), (0.7, 0.3, 0.75)), ((-0.9, -0.1, 0), (-0.8, 0.1, 0.72))]
    return scene_of(Floor=slab(), Wall=[((-1.0, -2, 0), (-0.9, 2, 2.4))], Bench=bench, Table=top)


def seat(name, item, x, y, height):
    return Slot("sit", item, name, {"seat_center": ObjectSocket((x, y, height), front=(0, -1, 0))})


def test_the_inner_seat_of_a_booth_is_taken_first_whoever_is_listed_first():
    sockets = seat("inner", "Bench", -0.4, 0.77, 0.45), seat("outer", "Bench", 0.4, 0.77, 0.45)
    actors = (
        ShotActor(name, (ShotStep("sit", "Bench", name),), start=(2.5, y)) for name, y in (("outer", 1), ("inner", -1))
    )
    result = plan_scene(booth(), shot=Shot(tuple(actors), sockets))
    assert_sound(result)
    assert by_name(result)["inner"].steps[0].key_frame < by_name(result)["outer"].steps[0].key_frame


def test_neighbours_make_room_for_each_others_arms():
    scene = scene_of(Floor=slab(), Sofa=sofa(1.8))
    sockets = tuple(seat(name, "Sofa", x, -0.1, 0.43) for name, x in (("left", -0.235), ("right", 0.235)))
    alone = [one.pose for one in plan_scene(scene_of(Sofa=sofa(1.8)), slots=sockets[:1]).accepted]
    elbows = [alone[0].at(joint)[0] for joint in ("LeftForeArm", "RightForeArm")]
    assert np.ptp(elbows) + 0.08 > 0.47 + LIMIT  # two of that pose would not fit
    actors = (
        ShotActor(one.name, (ShotStep("sit", "Sofa", one.name),), start=(x, -2))
        for one, x in zip(sockets, (-1, 1), strict=True)
    )
    assert_sound(plan_scene(scene, shot=Shot(tuple(actors), sockets)))


def test_each_actor_has_their_own_body():
    robot = ShotActor("Robot", (walk(0, 2),), start=(0, -2), body=ShotBody(skeleton="g1"))
    result = played(scene_of(Floor=slab()), ShotActor("Person", (walk(2, 0),), start=(-2, 0)), robot)
    assert_sound(result)
    assert [one.pose.skeleton.name for one in result.accepted] == ["soma", "g1"]


def test_a_plan_that_remembers_gives_what_a_fresh_one_does():
    scene = scene_of(Floor=slab(), Chair=chair())
    sitter = ShotActor("Sitter", (ShotStep("sit", "Chair"),), start=(-1, -2))
    memory = Memory()
    before, after = (Shot((sitter, ShotActor("Walker", (walk(-2, y),), (2, -1), 180))) for y in (-1, 2))
    first, again = (finish(plan_scene_stepwise(scene, shot=shot, memory=memory)) for shot in (before, after))
    assert again.slots[0].pose is first.slots[0].pose
    fresh, remembered = (finish(ensemble_of(one)).motions["Walker"] for one in (plan_scene(scene, shot=after), again))
    assert np.array_equal(fresh.poses.positions, remembered.poses.positions)


def test_people_fill_what_seats_there_are_in_several_styles_from_starts_of_their_own():
    chairs = (thing(f"Chair{number}", chair(), placed(x=1.1 * number - 1.6)) for number in range(4))
    result = plan_scene(scene_of(*chairs, Floor=slab()), Settings(people=5))
    assert_sound(result)
    assert len({one.slot.object for one in result.accepted}) == 4
    assert len({one.style.partition(":")[0] for one in result.accepted}) == 4
    assert "Only 4 of 5 people found a place" in result.warnings


def test_people_who_share_a_start_queue_behind_it():
    chairs = (thing(f"Chair{number}", chair(), placed(x=1.1 * number - 1.1, y=2)) for number in range(3))
    result = plan_scene(scene_of(*chairs, Floor=slab()), Settings(people=3, start=(0, -2)))
    assert_sound(result)
    distances = sorted(np.linalg.norm(np.subtract(one.actor.start[:2], (0, -2))) for one in result.shot.performances)
    assert distances[0] < 1e-3 and distances[1] > 0.5 and distances[2] < 2


def test_steps_take_slots_waits_and_walks():
    scene = scene_of(Floor=slab(), Sofa=sofa(1.8))
    wanted = plan_scene(scene).slots[2]
    (result,) = plan_scene(scene, Settings(steps=f"sit:Sofa:{wanted.slot.name},wait:2,walk_to:2,-2")).slots
    assert result.accepted and result.chain[0].slot.id == wanted.slot.id
    assert [stage.frame_count for stage in result.timeline.stages if stage.name == "pause"] == [60]
    assert result.timeline.root_keys[-1].position[:2] == pytest.approx((2, -2), abs=0.02)
    with pytest.raises(SmartSocketsError, match="slot9"):
        plan_scene(scene, Settings(steps="sit:Sofa:slot9"))


def test_a_chain_goes_back_to_another_grasp_when_the_first_is_too_wide_for_a_doorway():
    load = thing("Load", [((-0.26, -0.125, 0), (0.26, 0.125, 0.2))], placed(-2, -1, 0.75))
    tables = thing("Bench", table(0.56, 0.29), placed(-2, -1)), thing("Table", table(), placed(2))
    scene = scene_of(
        load, *tables, Floor=slab(), Walls=[((0, 0.33, 0), (0.1, 4, 2.4)), ((0, -4, 0), (0.1, -0.33, 2.4))]
    )
    lifted, carried = (
        plan_scene(scene, Settings(steps=steps, start=(-2, -2.5))).slots[0]
        for steps in ("pickup:Load", "pickup:Load,place:Table")
    )
    assert abs(lifted.pose.front[1]) > 0.9  # at its long side
    assert carried.accepted and abs(carried.chain[0].pose.front[0]) > 0.9


def test_a_spot_past_the_floor_is_refused_but_open_ground_has_no_edge():
    walker = ShotActor("Walker", (walk(9, -1),), start=(0, -1))
    assert "no floor where the walk should end" in faults(played(scene_of(Floor=slab()), walker))[0]
    assert faults(played(scene_of(Chair=chair()), walker)) == []
