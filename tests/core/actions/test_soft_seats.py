"""Soft seats, and release poses that are moved to where the object stays put."""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smart_sockets import (
    ObjectSocket,
    Overrides,
    Settings,
    Slot,
    SmartSocketsError,
    find_slots,
    plan_scene,
    write_scene,
)
from smart_sockets.core.actions.fitting import softness
from smart_sockets.core.base.extras import OUTSIDE_PYTHON, is_installed
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.commands.cli import main
from smart_sockets.core.physics import cushion, release
from smart_sockets.core.physics.release import dropping, matrix_of, steady
from smart_sockets.core.results import plan_of
from smart_sockets.core.settings import FIRMNESSES, Handling, SitRule
from smart_sockets.core.simulation.run import simulate_plan
from smart_sockets.core.sockets.socket_file import overrides_document, parse_overrides
from support import brute_force_distances, chair, load, placed, scene_of, thing

CHAIR = thing("Chair", chair())
ESTIMATED = Settings(sit=SitRule(estimate_cushions=True))
STEADY = Settings(handling=Handling(steady_release=True))
SITTER = 52.5, 0.36, 0.3
without_superdex = pytest.mark.skipif(is_installed("superdex"), reason="SuperDex is installed")


def plan_sit(firmness, scene=None, settings=ESTIMATED, **overrides):
    sockets = {"seat_center": ObjectSocket((0, 0.03, 0.45), (0, -1, 0))}
    slot = Slot("sit", "Chair", "slot0", sockets, overrides=Overrides(firmness=firmness, **overrides))
    return plan_scene(scene or scene_of(CHAIR), settings, object_name="Chair", slots=[slot])


def sit(*arguments, **options):
    return plan_sit(*arguments, **options).slots[0]


def depths(pose, item=CHAIR):
    return pose.skeleton.spheres.radii - brute_force_distances([item], pose.sphere_centres)


@pytest.mark.parametrize("preset", FIRMNESSES)
def test_the_sitter_goes_down_by_the_sink_depth(preset):
    rigid, soft = sit(None), sit(FIRMNESSES[preset])
    assert soft.accepted, soft.reasons
    assert "soft_seat" not in rigid.binding.findings
    depth = soft.binding.findings["soft_seat"]["sink_depth"]
    assert depth == pytest.approx({"soft": 0.031, "medium": 0.0185, "firm": 0.0074}[preset], abs=5e-4)
    assert rigid.pose.root_position[2] - soft.pose.root_position[2] == pytest.approx(depth, abs=0.005)


@pytest.mark.parametrize("skeleton", ["soma", "g1"])
def test_the_softest_seat_is_capped_where_spheres_still_tell_the_truth(skeleton):
    result = sit(1e3, settings=replace(ESTIMATED, skeleton=skeleton))
    assert result.accepted, result.reasons
    found, spheres = result.binding.findings["soft_seat"], result.pose.skeleton.spheres
    assert 0.01 < found["sink_depth"] < 0.04 < found["uncapped_depth"]
    assert (depths(result.pose) <= softness.MOST_PRESSED * spheres.radii + 1e-4).all()


def test_only_the_seat_gives():
    """The same pose is judged on a rigid seat, and on a soft one with a thin book under one thigh."""
    pelvis = {"pelvis": tuple(sit(12e3).pose.root_position)}
    assert sit(12e3, pins=pelvis).accepted
    assert sit(None, pins=pelvis).reasons[0].code == "penetration"
    cluttered = scene_of(CHAIR, Book=[((0.05, -0.05, 0.45), (0.13, 0.05, 0.452))])
    reason = sit(12e3, cluttered, pins=pelvis).reasons[0]
    assert (reason.code, reason.obstacle) == ("penetration", "Book")


def test_a_soft_sit_is_exported_with_its_depth_and_holds(tmp_path):
    write_scene(plan_sit(12e3), tmp_path)
    (path,) = tmp_path.rglob("primitive_constraints.json")
    document = load(path)
    assert document["slot"]["overrides"] == {"firmness": 12e3}
    assert (document["soft_seat"]["sink_depth"], document["soft_seat"]["method"]) == (0.0309, "estimate")
    assert document["keyframe_targets"]["pelvis"]["xyz"][2] < 0.45 + 0.184 - 0.045
    assert main(["simulate", str(path.parent)]) == 0


@pytest.mark.parametrize(("given", "pascals"), [("medium", 20e3), (17500, 17.5e3), (None, None)])
def test_a_firmness_is_read_and_written(given, pascals):
    overrides = parse_overrides({"firmness": given})
    assert overrides.firmness == pascals
    assert parse_overrides(overrides_document(overrides)) == overrides


@pytest.mark.parametrize("given", ["sfot", 0, -5, 20, 1e12, float("nan"), True, [1]])
def test_a_bad_firmness_is_refused(given):
    with pytest.raises(SmartSocketsError, match="firmness"):
        parse_overrides({"firmness": given})


def test_a_bad_firmness_from_a_script_is_refused():
    with pytest.raises(SmartSocketsError, match="firmness must be from"):
        sit(0.0)


@without_superdex
def test_without_superdex_the_estimate_serves_and_another_python_is_asked_once(monkeypatch):
    monkeypatch.delenv(OUTSIDE_PYTHON, raising=False)
    assert cushion.sinking(2e4, *SITTER)[1:] == ("estimate", "SuperDex is not installed")
    monkeypatch.setenv(OUTSIDE_PYTHON, sys.executable)
    found = cushion.sinking(2e4, *SITTER)
    assert found.depth == cushion.estimated_depth(2e4, *SITTER)
    assert 'needs the "superdex" extra' in found.why
    assert cushion.sinking(2e4, *SITTER) is found


@pytest.mark.engines
@pytest.mark.parametrize("modulus", [300e3, 30e3])
def test_a_block_under_a_flat_plate_agrees_with_linear_theory(modulus):
    mass, width, length = SITTER
    depth = cushion.press(modulus, *SITTER, border=0.0)["depth"]
    assert depth == pytest.approx(mass * 9.81 * cushion.THICKNESS / (modulus * width * length), rel=0.1)


@pytest.mark.engines
@pytest.mark.parametrize("modulus", FIRMNESSES.values())
def test_superdex_answers_unless_the_estimate_is_asked_for_and_they_agree(modulus):
    simulated, estimated = (sit(modulus, settings=s).binding.findings["soft_seat"] for s in (Settings(), ESTIMATED))
    assert (simulated["method"], estimated["method"]) == ("superdex", "estimate")
    assert simulated["sink_depth"] == pytest.approx(estimated["sink_depth"], rel=0.1)


def box(*half_sizes, tilt=(0, 0, 0)):
    return Rotation.from_rotvec(tilt).apply(np.array(list(product((-1, 1), repeat=3))) * half_sizes)


BLOCK = [((-0.7, -0.4, 0), (0.7, 0.4, 0.75))]
CELL = 0.005
ALONG = np.tile((np.arange(41)[:, None] - 20) * CELL, 41)
GROUNDS = {
    "level": (box(0.04, 0.04, 0.125, tilt=(0.14, 0.03, 0)), 0 * ALONG - 0.132),
    "hollow": (box(0.015, 0.015, 0.15), 5 * (ALONG - 0.015) ** 2 - 0.1565),
}


@pytest.mark.engines
@pytest.mark.parametrize("ground", GROUNDS)
def test_the_gradient_through_contact_agrees_with_finite_differences(ground):
    move = np.array([0.001, 0.0007, -0.001, 0.02, -0.01])
    with dropping(*GROUNDS[ground], CELL) as drop:
        gradient = drop.unrest(move)[1]
        differences = [(drop.unrest(move + step)[0] - drop.unrest(move - step)[0]) / 2e-6 for step in 1e-6 * np.eye(5)]
    assert np.linalg.norm(differences) > 0.01  # in free fall it would be zero
    assert np.linalg.norm(gradient - differences) < 0.01 * np.linalg.norm(differences)


def turn_in_mujoco(corners, heights, move):
    """Degrees, two seconds after the release. The ground is strips, each the hull of two rows of the map."""
    import mujoco

    spec, turn, rows = mujoco.MjSpec(), Rotation.from_matrix(matrix_of(move)[:3, :3]), np.c_[ALONG[:, 0], heights[:, 0]]
    for at in range(len(rows) - 1):
        strip = [(x, y, z - under) for x, z in rows[at : at + 2] for y in (-0.2, 0.2) for under in (0, 0.05)]
        spec.add_mesh(name=str(at), uservert=np.ravel(strip))
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(at))
    spec.add_mesh(name="thing", uservert=corners.ravel())
    body = spec.worldbody.add_body(pos=move[:3], quat=turn.as_quat(scalar_first=True))
    body.add_freejoint()
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="thing", solref=(0.005, 1), priority=1)
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_step(model, data, 1000)
    return np.degrees((Rotation.from_quat(data.qpos[3:], scalar_first=True) * turn.inv()).magnitude())


@pytest.mark.engines
@pytest.mark.parametrize(("ground", "starts", "turned"), [("level", 1, 7), ("hollow", None, 20)])
def test_mujoco_leaves_a_steadied_object_standing(ground, starts, turned, monkeypatch):
    """With only the first start, which is the planned pose, it is the gradients' work alone."""
    all_starts = release._starts
    monkeypatch.setattr(release, "_starts", lambda *arguments: list(all_starts(*arguments))[:starts])
    found = steady(*GROUNDS[ground], CELL, 0.02)
    assert found["stays"]
    assert turn_in_mujoco(*GROUNDS[ground], np.zeros(5)) > turned
    assert turn_in_mujoco(*GROUNDS[ground], found["move"]) < 1


def place(settings, lean):
    matrix = placed(x=2.0, y=-0.2, z=0.77)
    matrix[:3, :3] = Rotation.from_euler("y", lean, degrees=True).as_matrix()
    bottle = thing("Bottle", [((-0.035, -0.035, 0), (0.035, 0.035, 0.26))], matrix)
    scene = scene_of(bottle, thing("Desk", BLOCK, placed(x=2.0)), Table=BLOCK)
    slot = replace(find_slots(scene, "place", ["Table"]).slots[0], overrides=Overrides(carried="Bottle"))
    return scene, plan_scene(scene, settings, action="place", object_name="Bottle", target="Table", slots=[slot]).slots[
        0
    ]


@pytest.mark.engines
def test_a_bottle_that_would_topple_is_stood_up_and_the_hand_follows():
    rests = []
    for settings in (Settings(), STEADY):
        scene, result = place(settings, lean=20)
        assert result.accepted, result.reasons
        rests += finish(simulate_plan(plan_of(scene, result, settings)))[-1].rests
    assert rests[0].tilt > 1.0
    assert rests[1].tilt < np.radians(1)
    assert rests[1].drift < 0.003
    assert result.binding.findings["steady_release"]["tilt"] == pytest.approx(np.radians(20), abs=0.02)
    released = replace(scene["Bottle"], object_to_world=result.binding.moved["Bottle"])
    (hand,) = result.after.progress.held.hands
    assert -0.011 < depths(result.pose, released)[result.pose.skeleton.spheres_of(hand)].max() < 0.007


@pytest.mark.engines
def test_what_stays_put_is_not_moved():
    plain, steadied = (place(settings, lean=0)[1].binding for settings in (Settings(), STEADY))
    assert steadied.findings["steady_release"]["stays"]
    np.testing.assert_array_equal(steadied.moved["Bottle"], plain.moved["Bottle"])


@without_superdex
def test_steadying_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.delenv(OUTSIDE_PYTHON, raising=False)
    with pytest.raises(SmartSocketsError, match='Steadying a release pose needs the "superdex" extra'):
        place(STEADY, lean=0)
