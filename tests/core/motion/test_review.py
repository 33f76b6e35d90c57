"""Checking and repairing motions: Kimodo's own examples, and previews that are spoiled in known ways."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import smart_sockets
from smart_sockets.core.base.coordinates import inverted
from smart_sockets.core.base.curves import smooth_step
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.commands.cli import main
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.motion.files import read_motion, write_motion
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.clip_motions import read_for
from smart_sockets.core.motion.review.loads import object_paths
from smart_sockets.core.motion.review.repair import repaired
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.plan.motion import Motion
from smart_sockets.core.results import plan_of
from support import SHARED, brute_force_distances, chair, needs_shared, placed, scene_of, slab, table, thing

EXAMPLES = ["kimodo_soma_03_full_body_keyframes", "kimodo_soma_04_ee_constraint"]


def shifted(motion, by):
    return Motion(replace(motion.poses, root_positions=motion.poses.root_positions + by))


def ramp(motion, first, last):
    return smooth_step((np.arange(len(motion)) - first) / (last - first))[:, None]


def codes(review):
    return {fault.code for fault in review.faults}


def stiller_toes_speed(motion):
    toes = [motion.poses.skeleton.limbs[foot].toe for foot in ("left_foot", "right_foot")]
    return 30 * np.linalg.norm(np.diff(motion.poses.positions[:, toes, :2], axis=0), axis=2).min(axis=1).mean()


def example(name):
    plan = read_plan(SHARED / "motions" / name)
    return plan, read_for(plan, SHARED / "motions" / name / "motion.npz")[1]


def save(path, plan, motion):
    write_motion(path, motion.poses.transformed(inverted(plan.actor.kimodo_to_world)))
    return str(path)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    scene = scene_of(thing("Chair", chair(), placed(1, 2, 0.4, yaw=1)), Floor=slab(top=0.4))
    folder = tmp_path_factory.mktemp("review") / "room"
    smart_sockets.write_scene(smart_sockets.plan_scene(scene), folder)
    return folder / "sit_Chair_slot0"


@pytest.fixture(scope="module")
def sit(clip):
    plan = read_plan(clip)
    return plan, finish(preview_stepwise(plan))


@pytest.fixture(scope="module")
def carry():
    box = thing("Box", [((-0.15, -0.12, 0), (0.15, 0.12, 0.24))], placed(0, -2, 0.75))
    scene = scene_of(box, thing("Desk", table(0.6, 0.4), placed(0, -2)), thing("Table", table(), placed(2.5, 0)))
    settings = replace(scene.settings, steps="pickup:Box,place:Table")
    plan = plan_of(scene, smart_sockets.plan_scene(scene, settings).slots[0], settings)
    return plan, finish(preview_stepwise(plan))


@needs_shared
@pytest.mark.parametrize("name", EXAMPLES)
def test_kimodos_examples_pass_and_spoiled_copies_fail_for_the_right_reason(name):
    plan, motion = example(name)
    assert review_motion(plan, motion).passed
    aside = review_motion(plan, shifted(motion, (0.2, 0, 0)))
    assert "key_pose" in codes(aside) <= {"key_pose", "hips"}
    assert aside.key_pose_error == pytest.approx(0.2, abs=0.005)
    turned = review_motion(plan, motion.transformed(placed(yaw=np.pi)))
    assert "heading" in codes(turned) <= {"heading", "key_pose", "hips"}
    assert turned.worst("heading").value == pytest.approx(np.pi, abs=0.05)
    jumped = review_motion(plan, shifted(motion, (ramp(motion, 49, 50) - ramp(motion, 59, 60)) * (0, 0, 0.25)))
    assert {(fault.code, fault.frame) for fault in jumped.faults} == {("jump", 50), ("jump", 60)}
    sunk = review_motion(plan, shifted(motion, (0, 0, -0.1)))
    assert (sunk.faults[0].code, sunk.faults[0].value) == ("floor", pytest.approx(0.12, abs=0.005))


@needs_shared
@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("drifts", [False, True])
def test_repair_mends_an_8_cm_miss_of_a_real_motion_without_adding_slide(name, drifts):
    plan, motion = example(name)
    missed = shifted(
        motion, (ramp(motion, 0, plan.actor.keys[-1].frame) if drifts else 1) * np.array([0.048, 0.064, 0])
    )
    mended, before, after = repaired(plan, missed)
    assert before.key_pose_error > 0.075
    assert after.passed
    for key in plan.actor.keys:
        ends = [0, *(plan.actor.skeleton.limbs[part].end for part in key.parts[1:])]
        assert mended.poses.positions[key.frame, ends] == pytest.approx(key.pose.positions[ends], abs=0.002)
    assert stiller_toes_speed(mended) < stiller_toes_speed(motion)
    assert np.linalg.norm(mended.poses.positions - motion.poses.positions, axis=2).max() < 0.08


@needs_shared
@pytest.mark.parametrize(
    ("name", "code"),
    [("soma_05_root_path", "root"), ("soma_07_mixed_constraints", "floor"), ("g1_06_root_waypoints", "root")],
)
def test_repair_mends_kimodos_own_near_misses(name, code):
    _, before, after = repaired(*example(f"kimodo_{name}"))
    assert (codes(before), codes(after)) == ({code}, set())


def test_a_sit_that_ends_beside_the_chair_misses_its_region_and_its_contact(sit):
    plan, motion = sit
    assert review_motion(plan, motion).passed
    aside = np.cross(plan.actor.keys[-1].pose.front, (0, 0, 0.7))
    review = review_motion(
        plan, shifted(motion, ramp(motion, plan.actor.stages[-1].first_frame, len(motion) - 1) * aside)
    )
    assert {"key_pose", "seat_region", "floor_region", "contact", "foot_slide"} <= codes(review)
    assert "root" not in codes(review)


def test_the_slide_of_a_standing_person_who_is_dragged_is_measured(sit):
    plan, motion = sit
    still = Motion(motion.poses.rows([0] * len(motion)))
    review = review_motion(plan, shifted(still, np.arange(len(motion))[:, None] * (-0.5 / 30, 0, 0)))
    assert review.mean_foot_slide == pytest.approx(0.5, abs=0.01)
    assert review_motion(plan, still).mean_foot_slide == 0


def test_shaking_is_jitter_and_not_a_jump(sit):
    plan, motion = sit
    noise = np.random.default_rng(0).normal(0, 0.007, (len(motion), 3))
    assert "jump" not in codes(review := review_motion(plan, shifted(motion, noise)))
    assert "jitter" in codes(review)


def test_a_dip_before_the_seat_is_found_even_in_a_plain_folder(sit):
    plan, motion = sit
    last = len(motion) - 1
    dipped = shifted(motion, (ramp(motion, last - 30, last - 12) - ramp(motion, last - 12, last)) * (0, 0, -0.3))
    depth = motion.poses.root_positions[-1, 2] - dipped.poses.root_positions[:, 2].min()
    for one in (plan, replace(plan, scene=None, actors=(replace(plan.actor, tasks=()),))):
        (fault,) = (fault for fault in review_motion(one, dipped).faults if fault.code == "dip")
        assert fault.value == pytest.approx(depth, abs=1e-4)


def test_depth_names_the_part_and_obstacle_and_agrees_with_brute_force(sit):
    plan, motion = sit
    head = motion.poses.positions[30, plan.actor.skeleton.index("Head")]
    beam = thing("Beam", [((-0.02, -0.02, 0), (0.02, 0.02, 1))], placed(*head[:2], head[2] + 0.1))
    blocked = replace(plan, scene=replace(plan.scene, objects=(*plan.scene.objects, beam)))
    (fault,) = review_motion(blocked, motion).faults
    assert (fault.code, fault.part, fault.other) == ("penetration", "head", "Beam")
    spheres = plan.actor.skeleton.spheres_of("head")
    distances = brute_force_distances([beam], motion.poses.sphere_centres[fault.frame, spheres])
    assert fault.value == pytest.approx((plan.actor.skeleton.spheres.radii[spheres] - distances).max(), abs=1e-4)
    assert review_motion(blocked, motion, {"penetration:head": 0.2}).passed
    assert review_motion(
        replace(
            blocked, actors=(replace(plan.actor, tasks=(replace(plan.actor.tasks[0], ignored_obstacles=("Beam",)),)),)
        ),
        motion,
    ).passed


def test_a_foot_over_a_thing_is_not_on_free_floor(sit):
    plan, motion = sit
    x, y, _ = motion.poses.positions[-1, plan.actor.skeleton.limbs["left_foot"].end]
    book = thing("Book", [((-0.04, -0.04, 0.4), (0.04, 0.04, 0.46))], placed(x, y))
    review = review_motion(replace(plan, scene=replace(plan.scene, objects=(*plan.scene.objects, book))), motion)
    fault = next(fault for fault in review.faults if fault.code == "free_floor")
    assert (fault.part, fault.other, fault.value) == ("left_foot", "Book", pytest.approx(0.06, abs=1e-3))


def test_a_carried_object_follows_the_hands_into_the_table(carry):
    plan, motion = carry
    assert object_paths(plan, motion.poses)["Box"][-1] == pytest.approx(plan.objects["Box"][-1], abs=1e-3)
    assert not {"load_depth", "put_down", "grip"} & codes(review_motion(plan, motion))
    key = plan.actor.tasks[-1].key_frame
    review = review_motion(plan, shifted(motion, ramp(motion, key - 30, key) * (0, 0, -0.07)), {"load_depth": 0.01})
    fault = next(fault for fault in review.faults if fault.code == "load_depth")
    assert (fault.part, fault.other) == ("Box", "Table")
    assert review.worst("put_down").value == pytest.approx(0.07, abs=1e-3)


@pytest.mark.parametrize(
    ("height", "parts", "away"),
    [(2.5, {"torso"}, lambda front: front), (1.1, {"left_forearm", "right_forearm"}, lambda front: (0, 0, 1))],
    ids=["wall", "counter"],
)
def test_a_lean_passes_and_one_that_ends_clear_of_its_support_misses_its_contacts(height, parts, away):
    scene = scene_of(Cube=[((-1.0, 0.0, 0.0), (1.0, 0.5, height))])
    result = smart_sockets.plan_scene(scene, action="lean", slots=smart_sockets.find_slots(scene, "lean").slots[:1])
    plan = plan_of(scene, result.accepted[0], result.settings)
    motion = finish(preview_stepwise(plan))
    assert review_motion(plan, motion).faults == ()
    phase = plan.actor.phases[-1]
    shift = ramp(motion, phase.first_frame, phase.key_frame) * 0.1 * np.array(away(phase.pose.front))
    faults = review_motion(plan, shifted(motion, shift)).faults
    assert {fault.part for fault in faults if fault.code == "contact" and fault.other == "Cube"} == parts


def test_the_contacts_of_a_later_phase_are_measured(carry):
    plan, motion = carry
    lift = plan.actor.tasks[0].phases[1]
    hop = (ramp(motion, lift.first_frame, lift.key_frame) - ramp(motion, lift.last_frame, lift.last_frame + 20)) * (
        0,
        0,
        0.1,
    )
    assert "contact" not in codes(review_motion(plan, motion))
    faults = [fault for fault in review_motion(plan, shifted(motion, hop)).faults if fault.code == "contact"]
    assert {(fault.part, fault.first_frame) for fault in faults} == {
        ("left_foot", lift.key_frame),
        ("right_foot", lift.key_frame),
    }


def test_the_commands_fail_a_near_miss_and_pass_its_repair(clip, sit, tmp_path, capsys):
    plan, motion = sit
    missed = shifted(motion, ramp(motion, plan.actor.stages[-1].first_frame, len(motion) - 1) * (0.08, 0, 0))
    path, out, plot = save(tmp_path / "missed.npz", plan, missed), tmp_path / "mended.npz", tmp_path / "plot.png"
    assert main(["check", path, "--clip", str(clip), "--json", "--plot", str(plot)]) == 3
    document = json.loads(capsys.readouterr().out)
    assert (document["passed"], document["key_pose_error"]) == (False, pytest.approx(0.08, abs=1e-3))
    assert len(document["measures"]["jump"]["per_frame"]) == len(motion)
    assert (248, 170, 160) in {colour for _, colour in Image.open(plot).getcolors(10**6)}
    assert main(["repair", path, "--clip", str(clip), "--out", str(out)]) == 0
    assert main(["repair", path, "--clip", str(clip), "--out", str(out)]) == 1
    assert main(["check", str(out), "--clip", str(clip)]) == 0
    mended = Motion(read_motion(out).poses.transformed(plan.actor.kimodo_to_world))
    assert mended.poses.positions[-1] == pytest.approx(plan.actor.keys[-1].pose.positions, abs=0.002)
    assert stiller_toes_speed(mended) < stiller_toes_speed(missed) / 2


def test_variants_are_ranked_each_against_its_own_folder(clip, sit, tmp_path, capsys):
    plan, motion = sit
    for name, miss in (("A_fullbody", 0.1), ("B_fullbody", 0.0), ("C_fullbody", 0.02)):
        (folder := tmp_path / name).mkdir()
        for file in ("constraints.json", "meta.json"):
            shutil.copy(clip / file, folder)
        save(folder / "motion" / "motion_00.npz", plan, shifted(motion, (0, 0, miss)))
    for clips in ([], ["--clip", str(tmp_path)]):
        assert main(["check", str(tmp_path), *clips, "--json"]) == 3
        ranked = [(one["clip"][0], one["passed"]) for one in json.loads(capsys.readouterr().out)["motions"]]
        assert ranked == [("B", True), ("C", True), ("A", False)]


def test_what_cannot_be_judged_gets_a_clear_message(clip, sit, tmp_path, capsys):
    plan, motion = sit
    robot = Poses(load_skeleton("g1"), np.zeros((len(motion), 3)), np.tile(np.eye(3), (len(motion), 34, 1, 1)))
    short = save(tmp_path / "short.npz", plan, Motion(motion.poses.rows(slice(20))))
    for arguments, words in (
        ([short, "--clip", str(clip)], f"short.npz: the motion has 20 frames, but the clip has {len(motion)}"),
        ([save(tmp_path / "robot.npz", plan, Motion(robot)), "--clip", str(clip)], "g1 skeleton, not of soma"),
        ([short, "--clip", str(clip), "--limit", "jiter=1"], "(choose from: jitter"),
        ([short], "lies in no clip's folder"),
        ([str(clip.parent / "meshes"), "--clip", str(clip)], "holds no motion file"),
    ):
        assert main(["check", *arguments]) == 1
        assert words in capsys.readouterr().err
