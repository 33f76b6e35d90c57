"""Poses under gravity: what holds, what must fail, and the same in Newton."""

import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh

from smart_sockets import Mesh, SceneObject, Settings, find_slots, plan_scene, write_scene
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.commands.cli import main
from smart_sockets.core.physics.hull import inertia_of
from smart_sockets.core.results import plan_of
from smart_sockets.core.settings import SKELETON_NAMES, Physics
from smart_sockets.core.simulation.run import simulate_plan
from support import as_format_1, chair, load, placed, scene_of, table, thing

BOX = [((-0.2, -0.15, 0), (0.2, 0.15, 0.3))]
BOX_NAME = 'Box/<b>"&'
ENGINES = ["mujoco", pytest.param("newton", marks=pytest.mark.engines)]


def round_stool():
    """Too many sides for convex pieces, so it collides as a distance field."""
    seat = trimesh.creation.cylinder(0.2, segment=[(0, 0, 0.41), (0, 0, 0.45)], sections=400)
    post = trimesh.creation.cylinder(0.04, segment=[(0, 0, 0), (0, 0, 0.41)])
    return SceneObject("Stool", Mesh((seat + post).vertices, (seat + post).faces))


def exported(folder, scene, settings=None, **options):
    report = write_scene(plan_scene(scene, settings, **options), folder)
    return folder / report["primitives"][0]["folder"]


@pytest.fixture(scope="module")
def sit(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("sit") / "room", scene_of(round_stool()))


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    box = replace(thing(BOX_NAME, BOX, placed(0, -2, 0, 0.4)), mass=4.0)
    scene = scene_of(box, thing("Table", table(), placed(2.5, 0, 0, 0.3)))
    return exported(tmp_path_factory.mktemp("chain") / "room", scene, Settings(steps=f"pickup:{BOX_NAME},place:Table"))


def simulate(capsys, clip, *arguments):
    status = main(["simulate", str(clip), "--json", *arguments])
    answer = json.loads(capsys.readouterr().out)
    assert status == (0 if answer["passed"] else 3)
    return answer["moments"]


def test_someone_whose_feet_hang_does_not_tip_off_a_small_stool(tmp_path, capsys):
    seat = trimesh.creation.cylinder(0.16, segment=[(0, 0, 0.74), (0, 0, 0.77)], sections=24)
    stool = seat + trimesh.creation.cylinder(0.04, segment=[(0, 0, 0), (0, 0, 0.74)])
    clip = exported(tmp_path / "room", scene_of(SceneObject("Stool", Mesh(stool.vertices, stool.faces))))
    assert load(clip / "primitive_constraints.json")["keyframe_targets"]["left_foot"]["xyz"][2] > 0.25
    assert [codes(moment) for moment in simulate(capsys, clip)] == [set()]


def codes(moment):
    return {reason["code"] for reason in moment["reasons"]}


def edited(clip, tmp_path, change, file="scene.xml"):
    clip = shutil.copytree(clip.parent, tmp_path / "room") / clip.name
    tree = ElementTree.parse(clip / file)
    change(tree.getroot())
    tree.write(clip / file, encoding="utf-8")
    return clip


def shift(model, body, offset):
    """In the file, and in its keyframe."""
    element, key = next(one for one in model.iter("body") if one.get("name") == body), model.find("keyframe/key")
    moved = " ".join(map(str, np.array(element.get("pos").split(), float) + offset))
    key.set("qpos", key.get("qpos").replace(element.get("pos"), moved))
    element.set("pos", moved)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_sit_holds_on_its_seat_and_feet(sit, capsys, engine):
    (moment,) = simulate(capsys, sit, "--engine", engine)
    forces = {contact["part"]: contact["force_world"][2] for contact in moment["contacts"]}
    assert (moment["reasons"], moment["pelvis_drift"] < 0.015) == ([], True)
    assert sum(forces.values()) == pytest.approx(70 * 9.81, rel=0.02)
    assert forces["pelvis"] > 400 and min(forces["left_foot"], forces["right_foot"]) > 20


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("up", "ahead"), [(0.15, 0.0), (0.0, 0.45)])
def test_a_pose_above_the_seat_or_in_front_of_it_fails(sit, capsys, tmp_path, engine, up, ahead):
    front = np.array(load(sit / "primitive_constraints.json")["object_sockets"]["seat_front_axis"]["xyz"])
    clip = edited(sit, tmp_path, lambda model: shift(model, "Hips", ahead * front + (0, 0, up)))
    (moment,) = simulate(capsys, clip, "--engine", engine)
    assert "drift" in codes(moment) and moment["pelvis_drift"] > 0.12


def test_a_sitter_whose_feet_hang_fails_though_the_hips_stay(sit, capsys, tmp_path):
    clip = edited(sit, tmp_path, lambda model: model.find("worldbody/geom").set("pos", "0 0 -0.2"))
    (moment,) = simulate(capsys, clip, "--seconds", "0.5", "--limit", "drift=1")
    assert {(r["code"], r["part"]) for r in moment["reasons"]} >= {
        ("no_force", "left_foot"),
        ("no_force", "right_foot"),
    }


@pytest.mark.parametrize("engine", ENGINES)
def test_a_held_box_stays_in_the_hands_and_a_placed_one_on_the_table(chain, capsys, engine):
    grasp, lifted, placing = simulate(capsys, chain, "--engine", engine)
    assert [moment["reasons"] for moment in (grasp, lifted, placing)] == [[], [], []]
    hands = [contact for contact in lifted["contacts"] if contact["object"] == BOX_NAME]
    assert sum(hand["force_world"][2] for hand in hands) == pytest.approx(-4.0 * 9.81, rel=0.03)
    assert max(hand["slip"] for hand in hands) < 0.003
    assert [(rest["object"], rest["drift"] < 0.005) for rest in placing["released"]] == [(BOX_NAME, True)]


def test_a_slender_thing_stands_on_a_distance_field():
    scene = scene_of(thing("Bottle", [((-0.035, -0.035, 0), (0.035, 0.035, 0.26))], placed(0, -2, 0)), Table=table())
    settings = Settings(steps="pickup:Bottle,place:Table", physics=Physics(hold_time=1.0))
    (result,) = plan_scene(scene, settings).accepted
    assert [one.reasons for one in finish(simulate_plan(plan_of(scene, result, settings)))] == [(), (), ()]


def test_a_box_without_its_grip_falls(chain, capsys, tmp_path):
    clip = edited(chain, tmp_path, lambda model: model.remove(model.find("equality")), "scene.1.lift.xml")
    assert "no_force" in codes(simulate(capsys, clip, "--seconds", "1")[1])


def test_a_box_that_is_let_go_past_the_edge_fails(chain, capsys, tmp_path):
    front = np.array(load(chain / "primitive_constraints.json")["object_sockets"]["support_front_axis"]["xyz"])
    clip = edited(chain, tmp_path, lambda model: shift(model, f"object:{BOX_NAME}", -0.4 * front))
    assert "object_drift" in codes(simulate(capsys, clip, "--seconds", "1")[2])


def test_the_file_has_the_prop_where_the_clip_puts_it(chain):
    model = mujoco.MjModel.from_xml_path(str(chain / "scene.xml"))
    box, path = model.body(f"object:{BOX_NAME}"), load(chain / "primitive_constraints.json")["object_trajectory"]
    assert box.pos == pytest.approx((np.array(path[BOX_NAME][-1]) @ (0, 0, 0.15, 1))[:3], abs=1e-5)
    assert (box.mass[0], set(model.eq_type)) == (4.0, {int(mujoco.mjtEq.mjEQ_CONNECT)})
    assert sorted(box.inertia) == pytest.approx(np.array([0.18, 0.25, 0.25]) * 4 / 12)
    assert model.key("key").qpos == pytest.approx(model.qpos0, abs=1e-8)


def test_a_flat_or_finely_curved_thing_has_an_inertia():
    ball = inertia_of(trimesh.creation.icosphere(4, 0.1).vertices + 7)
    assert ball.centre == pytest.approx([7, 7, 7], abs=1e-3)
    assert ball.tensor == pytest.approx(0.4 * 0.1**2 * np.eye(3), abs=2e-4)
    assert np.linalg.eigvalsh(inertia_of(np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])).tensor).min() > 0


@pytest.mark.parametrize("skeleton", SKELETON_NAMES[1:])
def test_every_skeleton_sits_and_lifts(skeleton):
    scene = scene_of(thing("Box", np.array(BOX) * 0.8, placed(2, 0, 0)), Chair=chair(height=0.4))
    for action, name in (("sit", "Chair"), ("pickup", "Box")):
        settings = Settings(skeleton=skeleton, physics=Physics(hold_time=1.0))
        (result,) = plan_scene(scene, settings, action=action, object_name=name).accepted
        assert [one.reasons for one in finish(simulate_plan(plan_of(scene, result, settings))) if one.reasons] == []


def test_an_export_can_require_it_and_a_slot_can_overrule_it():
    scene, strict = scene_of(Chair=chair()), Settings(physics=Physics(require=True), limits={"drift": 0.0})
    (result,) = plan_scene(scene, strict).slots
    assert (result.accepted, result.reasons[0].code) == (False, "drift")
    assert plan_scene(scene, replace(strict, physics=Physics())).accepted
    (slot,) = find_slots(scene).slots
    assert plan_scene(
        scene, strict, slots=[replace(slot, overrides=replace(slot.overrides, limits={"drift": 0.03}))]
    ).accepted


@pytest.mark.engines
def test_convex_parts_bear_a_sitter_too(tmp_path, capsys):
    clip = exported(tmp_path / "room", scene_of(round_stool()), Settings(physics=Physics(convex=True)))
    assert mujoco.mjtGeom.mjGEOM_SDF not in mujoco.MjModel.from_xml_path(str(clip / "scene.xml")).geom_type
    assert simulate(capsys, clip)[0]["reasons"] == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda model: model.find("include").set("file", "../../outside.xml"), "lies outside"),
        (lambda model: model.find("option").set("timestep", "soon"), "MuJoCo refuses it"),
        (lambda model: model.clear(), "no body named 'Hips'"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(sit, capsys, tmp_path, change, cause):
    assert main(["simulate", str(edited(sit, tmp_path, change))]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "scene.xml" in line and cause in line


def test_a_scenes_folder_is_told_from_a_clips(sit, capsys):
    assert main(["simulate", str(sit.parent)]) == 1
    assert f"such as {sit.name}" in capsys.readouterr().err


def lean_clip(folder, height, faces_it=False):
    """On a nameless box, which is a counter or a wall by its height."""
    scene = scene_of(Cube=[((-1.0, 0.0, 0.0), (1.0, 0.6 if height < 2 else 0.2, height))])
    slot = find_slots(scene, "lean").slots[0]
    middle = scene["Cube"].bounds_world.mean(axis=0)

    def looks_at_it(sockets):
        return np.dot(sockets[slot.anchor].front, middle - sockets[slot.anchor].position) > 0

    sockets = next(one for one in (slot.sockets, *slot.alternatives) if looks_at_it(one) == faces_it)
    return exported(folder / "room", scene, action="lean", slots=[replace(slot, sockets=sockets, alternatives=())])


@pytest.mark.parametrize(
    ("height", "faces_it", "propped_by"),
    [
        (2.5, False, {"torso"}),
        (0.9, False, {"pelvis"}),
        (1.0, False, {"pelvis"}),
        (1.1, False, {"pelvis"}),
        (0.9, True, {"left_hand", "right_hand"}),
        (1.0, True, {"left_forearm", "right_forearm"}),
        (1.1, True, {"left_forearm", "right_forearm"}),
    ],
)
def test_every_lean_holds(tmp_path, capsys, height, faces_it, propped_by):
    (moment,) = simulate(capsys, lean_clip(tmp_path, height, faces_it))
    assert moment["reasons"] == []
    assert propped_by <= {one["part"] for one in moment["contacts"] if one["object"] == "Cube" and one["force"] > 1}


def test_a_lean_that_is_moved_off_its_wall_fails(tmp_path, capsys):
    clip = lean_clip(tmp_path / "on", 2.5)
    front = np.array(load(clip / "primitive_constraints.json")["object_sockets"]["lean_front_axis"]["xyz"])
    (moment,) = simulate(capsys, edited(clip, tmp_path, lambda model: shift(model, "Hips", 0.1 * front)))
    assert "drift" in codes(moment)


def test_the_weight_on_a_seat_is_not_counted_again_for_its_backrest(tmp_path, capsys):
    (moment,) = simulate(capsys, exported(tmp_path / "room", scene_of(Chair=chair())))
    forces = {contact["part"]: contact["force_world"][2] for contact in moment["contacts"]}
    assert "torso" in forces
    assert sum(forces.values()) == pytest.approx(moment["weight"], rel=0.05)


def test_a_clip_of_format_1_has_its_masses_from_the_mjcf(chain, capsys, tmp_path):
    clip = edited(chain, tmp_path, lambda model: model.remove(model.find("equality")), "scene.1.lift.xml")
    as_format_1(clip)
    grasp, lifted, placing = simulate(capsys, clip, "--seconds", "1")
    assert (grasp["reasons"], placing["reasons"]) == ([], [])
    least = {reason["limit"] for reason in lifted["reasons"] if reason["obstacle"] == BOX_NAME}
    assert least == {round(0.05 * 4.0 * 9.81, 3)}
