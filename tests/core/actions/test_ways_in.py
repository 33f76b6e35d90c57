"""Getting into seats at tables and behind them. Every preview is judged by brute force, not by the product's checks."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from brute_force import box_distances, deepest

from smart_sockets import ObjectSocket, Overrides, Settings, find_slots, plan_scene, read_scene, write_scene
from smart_sockets.core.actions.entries.stations import beside, matrices_of, seen_from
from smart_sockets.core.base.coordinates import transform_points
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.hands import HANDS
from smart_sockets.core.export.inspection import inspect, read_report
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.planning.drag import DragSolver
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.results import plan_of
from smart_sockets.core.solver.remedies import ignoring, loosening
from support import SAMPLE_ROOM, SHARED, chair, needs_shared, placed, scene_of, slab, sofa, table, thing

TABLE_EDGE = -0.4  # the table is at the origin, and a chair on this side faces +Y
DEEPEST = 0.037


def dining(y=-0.45, yaw=0.0, seat=None, **others):
    chair_at_it = thing("Chair", seat or chair(), placed(y=y, yaw=np.pi + yaw))
    return scene_of(chair_at_it, Table=table(1.8), Floor=slab(), **others)


def behind_a_low_table(gap):
    low = [
        ((x0, y0 - 0.65 - gap, z0), (x1, y1 - 0.65 - gap, z1)) for (x0, y0, z0), (x1, y1, z1) in table(1.6, 0.6, 0.42)
    ]
    return scene_of(Chair=sofa(), Table=low, Floor=slab())


def solved(scene, settings=Settings(), which=0, sockets=None, **overrides):  # noqa: B008
    slot = find_slots(scene, objects=["Chair"], settings=settings).slots[which]
    slot = replace(slot, sockets={**slot.sockets, **(sockets or {})}, overrides=Overrides(**overrides))
    results = plan_scene(scene, settings, object_name="Chair", slots=[slot]).slots
    return next(result for result in results if result.slot.id == slot.id)


def played(scene, result, settings=Settings()):  # noqa: B008
    assert result.accepted, result.reasons[0].sentence
    plan = plan_of(scene, result, settings)
    return plan, finish(preview_stepwise(plan))


@cache
def pulled():
    scene = dining()
    result = solved(scene)
    return scene, result, *played(scene, result)


def stage_names(result):
    return [stage.name for stage in result.timeline.stages]


def test_stations_compose_as_their_matrices_do():
    first, offsets = np.random.default_rng(0).uniform(-2, 2, (2, 20, 3))
    np.testing.assert_allclose(
        matrices_of(beside(first, offsets)), matrices_of(first) @ matrices_of(offsets), atol=1e-12
    )
    np.testing.assert_allclose(seen_from(first, beside(first, offsets)), offsets, atol=1e-12)


def test_a_chair_that_is_pushed_in_is_pulled_out_sat_on_and_scooted_up():
    _, result, plan, motion = pulled()
    assert stage_names(result) == ["walk", "turn", "pull", "step in", "sit", "scoot"]
    assert deepest(plan, motion) < DEEPEST
    assert review_motion(plan, motion).faults == ()
    hips, knee, wrist = map(result.pose.at, ("Hips", "LeftShin", "LeftHand"))
    assert 0.25 < TABLE_EDGE - hips[1] < 0.4
    assert knee[1] > TABLE_EDGE
    assert wrist[2] == pytest.approx(0.75 + 0.04, abs=0.025)
    assert {c.part for c in result.binding.contacts if c.object == "Table"} == {"left_hand", "right_hand"}


def test_the_chair_stays_on_the_floor_and_moves_only_in_a_hand_or_under_the_sitter():
    scene, _, _, motion = pulled()
    path = motion.objects["Chair"]
    np.testing.assert_allclose(path[0], scene["Chair"].object_to_world, atol=1e-9)
    np.testing.assert_allclose(path[:, 2], np.tile(path[0, 2], (len(path), 1)), atol=1e-9)
    assert path[:, 1, 3].min() < -0.9
    skeleton = motion.poses.skeleton
    spheres = skeleton.spheres_of("left_hand", "right_hand", "pelvis", "left_thigh", "right_thigh")
    moving = np.flatnonzero(np.abs(np.diff(path, axis=0)).max(axis=(1, 2)) > 1e-4)
    for frame in moving[::4]:
        distances = box_distances(scene["Chair"], motion.poses.sphere_centres[frame, spheres], path[frame])
        assert (distances - skeleton.spheres.radii[spheres]).min() < 0.02


def test_the_keys_and_prompts_tell_the_way():
    _, result, plan, motion = pulled()
    pull = next(stage for stage in plan.actor.stages if stage.name == "pull")
    assert "pulls it out" in pull.prompt
    hand_keys = [key for key in plan.actor.keys if pull.first_frame <= key.frame <= pull.last_frame]
    assert [key.parts[1].endswith("hand") and not key.is_whole for key in hand_keys] == [True, True]
    told = dict(zip(plan.actor.route.frames, plan.actor.route.positions, strict=True))
    told |= {key.frame: key.pose.root_position for key in plan.actor.keys}
    frames = sorted(told)
    hips = motion.poses.root_positions[:, :2]
    assert np.abs(hips[frames] - [told[frame][:2] for frame in frames]).max() < 0.06
    for first, last in pairwise(frames):
        line = np.linspace(told[first][:2], told[last][:2], 30)
        assert np.linalg.norm(hips[first:last, None] - line, axis=2).min(axis=1).max() < 0.1
    assert plan.actor.tasks[0].key_frame == result.timeline.frame_count - 1


def test_a_chair_that_is_ready_begins_pulled_out_and_the_report_says_where():
    scene, settings = dining(), Settings(chairs="ready")
    result = solved(scene, settings)
    plan, motion = played(scene, result, settings)
    put_at = result.binding.findings["way_in"]["chair"]["put_at"]["Chair"]
    assert "pull" not in stage_names(result)
    assert put_at[1][3] < -0.9
    np.testing.assert_allclose(motion.objects["Chair"][0], put_at, atol=1e-5)
    np.testing.assert_allclose(plan.scene["Chair"].object_to_world, put_at, atol=1e-5)
    assert deepest(plan, motion) < DEEPEST


@pytest.mark.parametrize(("side", "sign"), [("left", -1), ("right", 1)])
def test_a_fixed_chair_is_slid_into_from_the_chosen_side(side, sign):
    scene, settings = dining(y=-0.7), Settings(chairs="fixed")
    result = solved(scene, settings, side=side)
    plan, motion = played(scene, result, settings)
    assert stage_names(result)[-2:] == ["sit", "slide in"]
    assert not plan.objects
    assert sign * result.timeline.root_keys[-1].position[0] > 0.2
    assert deepest(plan, motion) < DEEPEST
    assert review_motion(plan, motion).faults == ()


def test_a_fixed_chair_that_is_pushed_in_is_blocked_by_its_table():
    reason = solved(dining(), Settings(chairs="fixed")).reasons[0]
    assert (reason.cause, reason.obstacle) == ("blocked", "Table")
    assert "Let them be pulled out" in reason.suggestion


def test_a_chair_in_one_mesh_with_its_table_says_so_in_the_inspector_and_in_its_report(tmp_path):
    facing_it = [((x0, y0 - 0.45, z0), (x1, y1 - 0.45, z1)) for (x0, y0, z0), (x1, y1, z1) in table(0.8)]
    planned = plan_scene(scene_of(Set=[*chair(), *facing_it], Floor=slab()))
    write_scene(planned, tmp_path)
    for seen in (inspect(planned.slots[0]), read_report(tmp_path / "report.json")[1][0]):
        assert not seen.accepted
        assert "shares a mesh" in seen.reasons[0].suggestion
        assert seen.misses[0].reasons[0].suggestion == seen.reasons[0].suggestion


def test_another_side_is_suggested_only_if_one_was_chosen_and_a_report_counts_the_same_ways(tmp_path):
    posts = [((x - 0.02, -0.47, 0), (x + 0.02, -0.43, 0.7)) for x in (-0.31, 0.31)]
    scene = dining(y=-0.7, Post=posts)
    slot = replace(find_slots(scene, objects=["Chair"]).slots[0], tags=("armchair",))
    one_side = finish(solve_slot(scene, replace(slot, overrides=Overrides(side="left")), Settings()))
    assert "Only the left was tried" in one_side.reasons[0].suggestion
    planned = plan_scene(scene, object_name="Chair", slots=[slot])
    assert "side" not in planned.slots[0].reasons[0].suggestion
    write_scene(planned, tmp_path)
    assert read_report(tmp_path / "report.json")[1][0].ways_tried == inspect(planned.slots[0]).ways_tried


def test_a_chair_that_was_left_askew_ends_square_to_the_table():
    scene = dining(y=-0.95, yaw=0.3)
    result = solved(scene)
    assert deepest(*played(scene, result)) < DEEPEST
    assert result.pose.front[1] > np.cos(0.08)
    assert TABLE_EDGE - result.pose.root_position[1] < 0.4


def test_a_stool_is_pulled_out_by_its_rim_and_faces_the_table():
    scene = dining(y=-0.45, seat=table(0.36, 0.36, 0.46))
    result = solved(scene)
    assert deepest(*played(scene, result)) < DEEPEST
    assert "pull" in stage_names(result)
    assert result.pose.front[1] > 0.99


def test_nobody_sits_down_on_the_next_stool_and_slides_across():
    stool = table(0.36, 0.36, 0.46)
    others = (thing(f"Stool{x}", stool, placed(x=x, y=-0.7)) for x in (-0.45, 0.45))
    scene = scene_of(*dining(y=-0.7, seat=stool).solids, *others)
    result = solved(scene, Settings(chairs="fixed"))
    (sitting_down,) = (step.track for step in result.steps if step.name == "sit")
    assert abs(sitting_down[-1].root_position[0]) < 0.2


def test_the_feet_go_ahead_of_a_base_that_spreads_under_them():
    base = [((-0.04, -0.04, 0.08), (0.04, 0.04, 0.42)), ((-0.3, -0.3, 0), (0.3, 0.3, 0.08))]
    scene = dining(y=-0.6, seat=[chair()[0], chair()[-1], *base])
    result = solved(scene)
    assert stage_names(result)[-3:] == ["step in", "sit", "scoot"]
    assert deepest(*played(scene, result)) < DEEPEST


@pytest.mark.parametrize("base_y", [-0.05, -0.02, 0.01])
def test_toes_stay_out_of_a_tables_base(base_y):
    scene = dining(Base=[((-0.5, base_y, 0), (0.5, 0.3, 0.1))])
    pose = solved(scene).pose
    feet = pose.skeleton.spheres_of("left_foot", "right_foot")
    assert (pose.sphere_centres[feet, 1] + pose.skeleton.spheres.radii[feet]).max() < base_y + 0.006


def test_no_hand_rests_on_the_air_past_a_tables_corner():
    result = solved(
        scene_of(thing("Chair", chair(), placed(x=0.8, y=-0.75, yaw=np.pi)), Table=[table(1.8)[0]], Floor=slab())
    )
    assert {c.part for c in result.binding.contacts if c.object == "Table"} == {"left_hand"}


def test_hands_stop_short_of_a_jug():
    near_side = TABLE_EDGE + 0.2
    scene = dining(Jug=[((-0.3, near_side, 0.75), (-0.05, near_side + 0.1, 0.95))])
    result = solved(scene)
    _, motion = played(scene, result)
    skeleton = motion.poses.skeleton
    hands = skeleton.spheres_of("left_hand", "right_hand")
    gaps = box_distances(scene["Jug"], motion.poses.sphere_centres[:, hands].reshape(-1, 3))
    assert (gaps.reshape(len(motion), -1) - skeleton.spheres.radii[hands]).min() > 0
    assert {c.part for c in result.binding.contacts if c.object == "Table"} == {"left_hand", "right_hand"}


def test_a_bar_stool_is_climbed_one_foot_at_a_time():
    scene = scene_of(Chair=table(0.34, 0.34, 0.76), Floor=slab())
    _, motion = played(scene, solved(scene))
    ankles = motion.poses.positions[:, [motion.poses.skeleton.index(f"{side}Foot") for side in ("Left", "Right")]]
    assert ankles[-1, :, 2].min() > 0.2
    assert np.linalg.norm(np.diff(ankles[-60:], axis=0), axis=2).min(axis=1).sum() < 0.08


def test_a_chair_of_separate_parts_moves_as_one():
    parts = [thing(f"Part{number}", [box], placed(y=-0.45, yaw=np.pi)) for number, box in enumerate(chair())]
    scene = scene_of(*parts, Table=table(1.8), Floor=slab())
    (result,) = plan_scene(scene).accepted
    objects = plan_of(scene, result, Settings()).objects
    assert sorted(objects) == [part.name for part in parts]
    assert np.ptp([path @ np.linalg.inv(path[0]) for path in objects.values()], axis=0).max() < 1e-9


@pytest.mark.parametrize("seat", [sofa(0.62), table(1.3, 0.35, 0.45)], ids=["armchair", "bench"])
def test_only_a_chair_or_a_stool_is_moved(seat):
    results = plan_scene(dining(y=-0.85, seat=seat), object_name="Chair").slots
    assert results
    assert not any(result.binding and result.binding.moved for result in results)
    assert not any(result.timeline and result.timeline.object_keys for result in results)


def test_a_chair_is_not_pulled_through_what_is_behind_it_or_over_an_edge():
    chest = solved(dining(Chest=[((-1.5, -1.2, 0), (1.5, -0.72, 0.9))]))
    assert not chest.accepted
    scene = dining(y=-0.7, Chest=[((-0.3, -1.3, 0), (0.3, -0.98, 0.9))])
    stopped = solved(scene).ways[0].reason
    assert (stopped.code, stopped.obstacle) == ("chair_blocked", "Chest")
    assert stopped.value == pytest.approx(0.05, abs=0.01)
    ledge = scene_of(scene["Chair"], scene["Table"], Floor=[((-4, -1.0, -0.1), (4, 4, 0))], Below=slab(top=-3))
    assert "chair_drops" in {way.reason.code for way in solved(ledge).ways if way.reason}


@pytest.mark.parametrize("gap", [0.25, 0.32, 0.4])
def test_the_middle_of_a_sofa_is_reached_by_side_steps(gap):
    scene = behind_a_low_table(gap)
    result = solved(scene, which=1)
    plan, motion = played(scene, result)
    assert deepest(plan, motion) < DEEPEST
    assert review_motion(plan, motion).faults == ()
    (sidestep,) = (phase for phase in plan.actor.phases if phase.name == "sidestep")
    assert "sideways" in sidestep.prompt
    left, right = (
        sidestep.track.positions[:, sidestep.track.skeleton.index(f"{side}Foot")] for side in ("Left", "Right")
    )
    lefts = np.cross((0, 0, 1), sidestep.track.fronts)
    assert ((left - right) * lefts).sum(axis=1).min() > 0.08  # the feet never cross


def test_a_gap_that_no_leg_fits_is_refused_and_shown():
    result = solved(behind_a_low_table(0.1), which=1)
    assert not result.accepted
    assert result.reasons[0].obstacle == "Table"


def test_standing_up_leaves_the_way_that_the_person_came_and_pushes_the_chair_back():
    scene, settings = (
        dining(Sofa=[tuple(np.add(c, (2.5, 2.5, 0)) for c in box) for box in sofa(0.6)]),
        Settings(steps="sit:Chair,stand,sit:Sofa"),
    )
    (result,) = plan_scene(scene, settings).slots
    plan, motion = played(scene, result, settings)
    assert stage_names(result)[5:10] == ["scoot", "scoot back", "stand", "step out", "push in"]
    np.testing.assert_allclose(motion.objects["Chair"][-1], scene["Chair"].object_to_world, atol=1e-6)
    assert deepest(plan, motion) < DEEPEST
    assert review_motion(plan, motion).faults == ()


def test_the_walk_ends_in_the_artists_approach_region():
    scene = dining()
    for x in (-1.1, 1.1):
        region = ObjectSocket(
            tuple(transform_points(np.linalg.inv(scene["Chair"].object_to_world), (x, -1.2, 0))), radius=0.15
        )
        result = solved(scene, sockets={"approach_region": region})
        turn = next(stage for stage in result.timeline.stages if stage.name == "turn")
        end = next(key.position for key in result.timeline.root_keys if key.frame == turn.last_frame)
        assert np.linalg.norm(end[:2] - (x, -1.2)) < 0.17


def test_a_failed_way_in_has_its_stop_its_part_and_remedies_for_one_side():
    """A post stands in the way of the knees on the left."""
    scene, settings = dining(y=-0.7, Post=[((-0.33, -0.47, 0), (-0.29, -0.43, 0.7))]), Settings(chairs="fixed")
    result = solved(scene, settings, side="left")
    reason = result.reasons[0]
    assert (reason.code[:4], reason.obstacle) == ("way_", "Post")
    inspection = inspect(result)
    stop = inspection.misses[0]
    assert (stop.way, stop.reasons) == ("Slide from the left", (reason,))
    assert inspection.way_counts[f"{reason.code}:{reason.part}"] >= 1
    spheres = stop.pose.skeleton.spheres_of(reason.part)
    depth = stop.pose.skeleton.spheres.radii[spheres] - box_distances(scene["Post"], stop.pose.sphere_centres[spheres])
    assert depth.max() > reason.limit
    np.testing.assert_allclose(stop.trail[-1, :2], stop.pose.root_position[:2], atol=1e-4)
    assert list(loosening(result.slot, reason).overrides.limits) == [f"{reason.code}:{reason.part}"]
    assert plan_scene(scene, settings, slots=[ignoring(result.slot, reason)]).accepted
    assert solved(scene, settings, side="right").accepted


def test_a_drag_shows_the_sitter_at_the_table():
    scene, result, _, _ = pulled()
    dragged = DragSolver(scene, Settings(), result).update(result.slot)
    assert not dragged.reasons
    np.testing.assert_allclose(dragged.pose.root_position, result.pose.root_position, atol=0.04)
    np.testing.assert_allclose(dragged.binding.moved["Chair"], result.binding.moved["Chair"], atol=1e-9)


@needs_shared
@pytest.mark.parametrize("name", ["Mesh049_WhitePlastic", "Mesh046_WhitePlastic"])
def test_an_arm_clears_a_laid_table_without_flapping_its_elbow(name):
    scene = read_scene(SHARED / "rooms" / "bb_breakfast_room.glb")
    slots = find_slots(scene, objects=[name]).slots
    result = finish(solve_slot(scene, slots[0], Settings()))
    assert result.accepted
    (track,) = (phase.track for phase in result.timeline.phases if phase.name == "sit")
    for hand in HANDS:
        arm = track.skeleton.limbs[hand]
        upper_arm = track.positions[:, arm.lower] - track.positions[:, arm.upper]
        assert upper_arm[:, 2].max() < 0.03
        assert np.linalg.norm(np.diff(upper_arm, axis=0), axis=1).max() < 0.06


def test_a_narrow_gap_at_the_seat_asks_only_for_the_room_that_side_steps_need():
    room = read_scene(SAMPLE_ROOM)

    def with_the_chest_moved(metres):
        scene = room.with_object_at("Chest", placed(-metres) @ room["Chest"].object_to_world)
        return plan_scene(scene, object_name="BlockedChair").slots[0]

    assert "by about 10.0 cm for side steps" in with_the_chest_moved(0.2).reasons[0].suggestion
    assert with_the_chest_moved(0.3).accepted
