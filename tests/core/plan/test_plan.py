"""Every later stage reads one plan: what was checked is what is played, in memory and from a folder of any format."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from smart_sockets import Overrides, Settings, SmartSocketsError, find_slots, plan_scene, write_scene
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.plan.phase import SolvedPhase
from smart_sockets.core.results import plan_of
from smart_sockets.core.settings import SitRule
from support import as_format_1, brute_force_distances, chair, load, placed, scene_of, table, thing

ROOM = scene_of(
    thing("Box", [((-0.16, -0.12, 0), (0.16, 0.12, 0.24))], placed(0, -2, 0, 0.4)),
    thing("Table", table(), placed(2.5, 0, 0, 0.3)),
    Chair=chair(),
).transformed(placed(12, -5, 3, 1.0))
SETTINGS = Settings(steps="pickup:Box,place:Table,sit:Chair,stand", sit=SitRule(mid_key=True))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    result, folder = plan_scene(ROOM, SETTINGS), tmp_path_factory.mktemp("plan") / "room"
    report = write_scene(result, folder)
    return plan_of(ROOM, result.accepted[0], SETTINGS), folder, report["primitives"][0]["folder"]


@pytest.fixture
def clip(exported, tmp_path):
    _, folder, name = exported
    return shutil.copytree(folder, tmp_path / "room") / name


def edit(path, change):
    document = load(path)
    change(document)
    path.write_text(json.dumps(document))


def summary(plan):
    def contacts(phase):
        return {
            (one.part, one.on, one.object, one.bears, one.region, phase.first_frame_of(one)) for one in phase.contacts
        }

    phases = plan.actor.phases
    return [(one.name, one.first_frame, one.key_frame, one.object_motion, contacts(one)) for one in phases]


def test_the_preview_plays_the_checked_tracks_in_memory_and_from_the_folder(exported, clip):
    plan = exported[0]
    assert [phase.name for phase in plan.actor.phases] == ["pickup", "lift", "place", "release", "sit", "stand"]
    for source in (plan, read_plan(clip)):
        played = finish(preview_stepwise(source)).poses.positions
        for phase in plan.actor.phases:
            misses = np.linalg.norm(played[phase.first_frame - 1 : phase.key_frame + 1] - phase.track.positions, axis=2)
            legs = [0, *phase.track.skeleton.joints_of("left_foot"), *phase.track.skeleton.joints_of("right_foot")]
            assert max(misses[:, legs].max(), misses[-1].max()) < 5e-4
            assert misses.max() < 0.012  # a breath
            before, into = np.linalg.norm(np.diff(played[phase.first_frame - 3 : phase.first_frame], axis=0), axis=2)
            assert (into - before).max() < 0.025  # no joint leaps from the walk into the track


@pytest.mark.parametrize("steps", ["sit:Chair,stand,pickup:Box,place:Table", "pickup:Box,carry:Table"])
def test_a_chain_plays_the_very_frames_that_were_checked(steps):
    (result,) = plan_scene(ROOM, Settings(steps=steps)).accepted
    solved = [step for step in result.steps if isinstance(step, SolvedPhase)]
    assert all(laid.track is checked.track for laid, checked in zip(result.timeline.phases, solved, strict=True))


@pytest.mark.parametrize("bar", [[], [((-0.2, -0.3, 0.3), (0.2, -0.25, 0.33))]], ids=["hanging", "footrest"])
def test_getting_down_from_a_stool_passes_the_check(bar):
    scene, settings = scene_of(Stool=[*chair(0.4, 0.4, 0.76), *bar]), Settings(steps="sit:Stool,stand")
    plan = plan_of(scene, plan_scene(scene, settings).accepted[0], settings)
    assert [fault.sentence for fault in review_motion(plan, finish(preview_stepwise(plan))).faults] == []


def test_the_pose_halfway_down_lies_on_the_way_down(exported):
    actor = exported[0].actor
    sitting = actor.tasks[2].key_phase
    (halfway,) = (key for key in actor.keys if sitting.first_frame <= key.frame < sitting.key_frame)
    assert halfway.pose.is_near(sitting.track[halfway.frame - sitting.first_frame + 1])
    assert 0.05 < halfway.pose.root_position[2] - sitting.pose.root_position[2] < 0.35


def test_a_beam_that_only_the_way_down_meets_is_ducked_or_named():
    """Both poses are clear of it. Whatever is accepted must be clear by brute force on every frame that is played."""
    verdicts = []
    for ahead in (0.3, 0.45, 0.75, 0.85, 1.3):
        beam = [((-1, -ahead - 0.04, 1.22), (1, -ahead, 1.26))]
        scene, settings = scene_of(Chair=chair(), Beam=beam), Settings(start=(1.6, -0.45))
        (found,) = find_slots(scene, objects=["Chair"]).slots
        from_the_front = replace(found, overrides=Overrides(side="front"))
        (result,) = plan_scene(scene, settings, object_name="Chair", slots=[from_the_front]).slots
        verdicts.append(result.accepted)
        if result.accepted:
            plan = plan_of(scene, result, settings)
            poses = finish(preview_stepwise(plan)).poses.rows(slice(plan.actor.phases[0].first_frame, None))
            spheres = poses.skeleton.spheres_of("head", "torso")
            distances = brute_force_distances([scene["Beam"]], poses.sphere_centres[:, spheres].reshape(-1, 3))
            assert (poses.skeleton.spheres.radii[spheres] - distances.reshape(len(poses), -1)).max() < 0.036
        else:
            assert result.reasons[0].obstacle == "Beam"
    assert verdicts[-1] and not all(verdicts)


def test_a_clip_of_format_1_gives_the_same_phases_and_a_preview_that_passes(exported, clip):
    as_format_1(clip)
    plan = read_plan(clip)
    assert summary(plan) == summary(exported[0])
    assert plan.actor.carries == exported[0].actor.carries
    assert all(phase.track is None for phase in plan.actor.phases)
    assert [fault.sentence for fault in review_motion(plan, finish(preview_stepwise(plan))).faults] == []


def test_an_edited_key_is_played_and_an_edited_prompt_keeps_the_tracks(clip):
    edit(clip / "meta.json", lambda meta: meta["texts"].__setitem__(0, "Someone strolls."))
    before = read_plan(clip)
    assert all(phase.track is not None for phase in before.actor.phases)

    def lower_the_last_key(constraints):
        next(entry for entry in constraints if entry["type"] == "fullbody")["root_positions"][-1][1] -= 0.02

    edit(clip / "constraints.json", lower_the_last_key)
    last = finish(preview_stepwise(read_plan(clip))).poses[-1]
    assert last.root_position[2] == pytest.approx(before.actor.keys[-1].pose.root_position[2] - 0.02, abs=1e-4)


def test_the_stages_in_a_prompt_follow_it_when_it_is_made_longer(clip):
    before = read_plan(clip).actor.stages
    edit(clip / "meta.json", lambda meta: meta["durations"].__setitem__(-1, meta["durations"][-1] + 1))
    edit(clip / "primitive_constraints.json", lambda document: document.update(object_trajectory={}))
    edit(
        clip / "primitive_constraints.json",
        lambda document: [phase.update(load=None) for phases in document["plan"]["phases"] for phase in phases],
    )
    after = read_plan(clip).actor.stages
    assert [stage.name for stage in after] == [stage.name for stage in before]
    assert (after[0], after[-1].last_frame) == (before[0], before[-1].last_frame + 30)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda plan: plan.update(format=4), "format"),
        (lambda plan: plan["stages"][0].update(frame_count=1), "stages have"),
        (lambda plan: plan["phases"].pop(), "4 actions"),
        (lambda plan: plan["phases"][0][0].update(stage=99), "names a stage"),
        (lambda plan: plan["phases"][0][0]["track"]["root_positions"].pop(), "30 rotations"),
        (lambda plan: plan["phases"][0][0]["contacts"][0].update(part="tail"), "part"),
        (lambda plan: plan["route"]["frames"].__setitem__(-1, 10**6), "route"),
    ],
)
def test_a_damaged_plan_is_named(clip, spoil, message):
    edit(clip / "primitive_constraints.json", lambda document: spoil(document["plan"]))
    with pytest.raises(SmartSocketsError, match=f"primitive_constraints.json: .*{message}"):
        read_plan(clip)
