"""A reference pose suits other furniture than it was made on, and an interaction needs nothing but its data."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from smart_sockets import Settings, SmartSocketsError, find_slots, plan_scene
from smart_sockets.core.actions.attempts import attempts
from smart_sockets.core.actions.fitting.references import reference_for, reference_from
from smart_sockets.core.actions.situation import Situation
from smart_sockets.core.base.coordinates import inverted
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.interactions import catalogue
from smart_sockets.core.interactions.reference import LimbReference
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.results import plan_of
from smart_sockets.core.solver.search import searched
from support import brute_force_distances, chair, scene_of


def fitted(height, reference):
    scene = scene_of(Chair=chair(height=height))
    fit = next(attempts(Situation(scene, find_slots(scene).slots[0], Settings()))).fit.with_reference(reference)
    return scene, fit, finish(searched(fit.problem, Settings(), "")).best()


def traits(pose):
    """What makes the pose below its own: one foot ahead of the other, the head turned, and a hand in the air."""
    gaze = pose.global_rotations[pose.skeleton.index("Head")][:, 2]
    return pose.at("RightFoot")[1] - pose.at("LeftFoot")[1], gaze[0], (pose.at("RightHand") - pose.root_position)[2]


@pytest.fixture(scope="module")
def made_on_45_cm():
    """A whole pose of joint rotations, as an artist would leave it, and the reference that is taken from that."""
    usual = catalogue.default_interaction().key_phase.styles[0].references[0]
    own = replace(
        usual,
        neck=(7.0, 25.0, 0.0),
        left_foot=replace(usual.left_foot, position=(0.145, 0.075, 0.6)),
        right_foot=replace(usual.left_foot, position=(0.145, 0.075, 0.45)).mirrored,
        right_hand=LimbReference(position=(-0.3, 0.95, 0.3), angles=(0.0, -40.0, 60.0), pole=(-0.3, -1.0, -0.2)),
    )
    _, fit, best = fitted(0.45, own)
    assert not best.reasons
    return best.pose, reference_from(fit.problem.rig, best.pose.transformed(inverted(fit.stance_to_world)), 0.45)


@pytest.mark.parametrize("height", [0.40, 0.50])
def test_a_pose_made_on_a_45_cm_chair_sits_properly_on_another(made_on_45_cm, height):
    made, reference = made_on_45_cm
    scene, _, best = fitted(height, reference)
    pose, skeleton = best.pose, best.pose.skeleton
    assert not best.reasons
    depths = skeleton.spheres.radii - brute_force_distances(scene.solids, pose.sphere_centres)
    assert 0 < depths[skeleton.spheres_of("pelvis", "left_thigh")].max() < 0.033
    assert pose.root_position[2] - made.root_position[2] == pytest.approx(height - 0.45, abs=0.012)
    for foot in ("left_foot", "right_foot"):
        spheres = skeleton.spheres_of(foot)
        assert (pose.sphere_centres[spheres, 2] - skeleton.spheres.radii[spheres]).min() == pytest.approx(0, abs=0.016)
    assert min(traits(made)) > 0.12
    assert traits(pose) == pytest.approx(traits(made), abs=0.04)


def test_references_are_blended_by_height_and_never_past_their_ends():
    references = catalogue.fetching_interaction().key_phase.styles[0].references
    low, high = references[1], references[2]
    between = reference_for(references, (3 * low.surface_height + high.surface_height) / 4)
    assert between.hips == pytest.approx(0.75 * np.array(low.hips) + 0.25 * np.array(high.hips))
    assert between.left_hand.on_lap
    assert (reference_for(references, -1.0), reference_for(references, 9.0)) == (references[0], references[-1])


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "DATA", shutil.copytree(catalogue.DATA, tmp_path / "data"))
    catalogue.shipped_interactions.cache_clear()
    yield catalogue.DATA
    catalogue.shipped_interactions.cache_clear()


def test_two_files_with_one_number_are_refused(data_folder):
    document = json.loads((data_folder / "sit.json").read_text())
    (data_folder / "twin.json").write_text(json.dumps(document | {"name": "twin"}))
    with pytest.raises(SmartSocketsError, match=r"twin\.json: has the name or the number of the interaction 'sit'"):
        catalogue.interactions()


def test_a_new_data_file_is_a_new_action_with_two_phases(data_folder):
    document = json.loads((data_folder / "sit.json").read_text()) | {"name": "doze", "number": 90}
    nodding = json.loads(json.dumps(document["phases"][0])) | {"name": "nod", "prompt": "A person nods off."}
    nodding["styles"][0]["references"][0]["neck"] = [45, 0, 0]
    nodding["way"] = {"path": "reach"}
    (data_folder / "doze.json").write_text(json.dumps(document | {"phases": [*document["phases"], nodding]}))
    scene = scene_of(Chair=chair())
    (result,) = plan_scene(scene, action="doze").accepted
    plan = plan_of(scene, result, Settings())
    motion = finish(preview_stepwise(plan))
    assert (result.slot.id, plan.actor.stages[-1].prompt) == ("doze:Chair:slot0", "A person nods off.")
    assert motion.poses[-1].at("LeftEye")[2] < result.pose.at("LeftEye")[2] - 0.04
    assert [fault.sentence for fault in review_motion(plan, motion).faults] == []
