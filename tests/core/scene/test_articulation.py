"""Doors and drawers from geometry, against furniture that is built with known joints, and against labelled models."""

import gc
import weakref
from dataclasses import replace

import joinery
import numpy as np
import parts as benchmark
import pytest
import trimesh

from smart_sockets import Scene, SceneObject, SmartSocketsError, read_scene
from smart_sockets.core.scene.articulation import (
    GUESS,
    articulated,
    cut_of,
    doorways,
    free_range,
    handles_of,
    is_doorway,
    jointed,
    moving_solids,
    noun_of,
    part_at,
    parts_of,
)
from smart_sockets.core.scene.joints import Joint, JointKind
from smart_sockets.core.scene.model import Role
from smart_sockets.core.scene.surroundings import Surroundings
from support import SHARED, chair, load, needs_shared, placed, scene_of, slab, sofa, table, thing

CARCASS = [
    ((-0.4, 0.02, 0.0), (-0.38, 0.5, 0.9)),
    ((0.38, 0.02, 0.0), (0.4, 0.5, 0.9)),
    ((-0.38, 0.02, 0.0), (0.38, 0.49, 0.02)),
    ((-0.38, 0.02, 0.88), (0.38, 0.49, 0.9)),
    ((-0.38, 0.49, 0.0), (0.38, 0.5, 0.9)),
]
LEFT = [((-0.399, 0.0, 0.01), (-0.002, 0.02, 0.89))]
RIGHT = [((0.002, 0.0, 0.01), (0.399, 0.02, 0.89))]
LEFT_KNOB = [((-0.06, -0.03, 0.7), (-0.03, 0.0, 0.73))]
RIGHT_KNOB = [((0.03, -0.03, 0.7), (0.06, 0.0, 0.73))]
WALL = [((-3, 0, 0), (0, 0.1, 2.5)), ((0.81, 0, 0), (3, 0.1, 2.5)), ((0, 0, 2.01), (0.81, 0.1, 2.5))]
LEAF = [((0.005, 0.03, 0.005), (0.805, 0.07, 2.005))]
LEVERS = [
    ((0.62, -0.03, 0.99), (0.75, -0.01, 1.01)),
    ((0.728, -0.01, 0.992), (0.744, 0.11, 1.008)),
    ((0.62, 0.11, 0.99), (0.75, 0.13, 1.01)),
]


def cupboard(name="Cupboard", matrix=None):
    return thing(name, CARCASS + LEFT + LEFT_KNOB + RIGHT + RIGHT_KNOB, matrix)


def faces_of(items):
    corners = np.concatenate([item.vertices_world()[item.mesh.faces] for item in items if item.mesh])
    return sorted(map(tuple, corners.reshape(-1, 9).round(6)))


@pytest.mark.parametrize("maker", joinery.MAKERS)
def test_made_up_furniture_opens_as_it_was_built(maker):
    for seed in range(10, 16) if maker in ("cupboard", "room_door") else (1, 2):
        scene, truths, build = benchmark.made_up(maker, seed)
        counts, notes = benchmark.judged(scene, truths)
        assert (counts["found"], notes) == (len(truths), []), (seed, build)


def test_the_judge_of_parts_sees_a_wrong_joint():
    scene, (truth,), _ = benchmark.made_up("flap", 0)
    for wrong in (
        replace(truth, joint=replace(truth.joint, kind=JointKind.SLIDE)),
        replace(truth, triangles=truth.triangles[1:]),
        replace(truth, handles=[truth.handles[0] + 0.1]),
    ):
        assert benchmark.judged(scene, [wrong])[0]["wrong"] == 1


@needs_shared
@pytest.mark.parametrize("form", ["nameless", "joined"])
def test_labelled_models_open_as_labelled(form):
    folder = SHARED / "articulated"
    for label in load(folder / "index.json")["models"]:
        counts, notes = benchmark.judged(*benchmark.labelled(folder, label, form, seed=3))
        assert (counts["found"], notes) == (len(label["parts"]), []), label["file"]


@needs_shared
def test_a_flat_has_its_doors_and_one_stands_open():
    scene = read_scene(SHARED / "rooms" / "sh3d_flat_2bed.glb")
    names = doorways(scene)
    assert set(names) == {"Door", "Door.001", "Door.002", "Door.003", "Open door", "Front door", "Double door"}
    found = articulated(scene, names)
    values = {part: found[part].joint.value for part in jointed(found) if is_doorway(found, part)}
    assert np.degrees(values.pop("Open door (leaf 1)")) == pytest.approx(45, abs=1)
    assert list(values.values()) == [0.0] * 7
    assert all(free_range(Surroundings(found), part).high > 1.2 for part in values)
    assert doorways(found) == names


@needs_shared
def test_a_flats_stools_and_lamps_do_not_open():
    scene = read_scene(SHARED / "rooms" / "sh3d_flat_2bed.glb")
    assert articulated(scene, ["Stool", "Wall uplight", "Wall uplight.001"]) is scene


def test_seats_and_tables_stay_as_they_are():
    scene = scene_of(thing("Chair", chair(), placed(2)), thing("Table", table(), placed(-2)), Sofa=sofa(), Floor=slab())
    assert articulated(scene) is scene
    assert articulated(scene, ["Sofa"]) is scene
    assert doorways(scene) == []


def test_a_joined_mesh_is_cut_and_loses_no_face():
    scene = scene_of(cupboard(matrix=placed(1, 2, yaw=0.7, scale=(-1, 1.2, 0.9))), cupboard("Other"), Floor=slab())
    found = articulated(scene, ["Cupboard"])
    assert jointed(found) == parts_of(found, "Cupboard") == ["Cupboard (leaf 1)", "Cupboard (leaf 2)"]
    assert found["Other"] is scene["Other"]
    assert faces_of(found.solids) == faces_of(scene.solids)
    cut = cut_of(found["Cupboard (leaf 2)"])
    assert (cut.host, cut.faces.tolist()) == ("Cupboard", list(range(7 * 12, 9 * 12)))
    assert cut_of(found["Cupboard"]) is None


def test_nothing_is_found_twice_however_things_have_moved():
    scene = scene_of(cupboard(), thing("Chair", chair(), placed(2)), Floor=slab())
    found = articulated(scene, ["Cupboard"])
    assert articulated(scene, ["Cupboard"]) is found
    moved = found.with_joint_at("Cupboard (leaf 1)", 1.0).with_object_at("Chair", placed(0.3, -0.4))
    assert articulated(moved) is moved
    assert articulated(moved, ["Cupboard (leaf 1)"]) is moved
    again = articulated(scene.with_object_at("Chair", placed(0.3, -0.4)))
    assert [(again[part].joint, again[part].mesh) for part in jointed(again)] == [
        (found[part].joint, found[part].mesh) for part in jointed(found)
    ]


def test_knobs_that_share_one_mesh_are_cut_from_it_call_by_call():
    def shifted(bounds):
        return [np.add(box, (2, 0, 0)) for box in bounds]

    knobs = LEFT_KNOB + RIGHT_KNOB
    bodies = CARCASS + LEFT + RIGHT
    scene = scene_of(Near=bodies, Far=shifted(bodies), Knobs=knobs + shifted(knobs), Floor=slab())
    stepwise = articulated(articulated(scene, ["Far"]), ["Near"])
    at_once = articulated(scene)
    assert {item.name: item.joint for item in stepwise.objects} == {item.name: item.joint for item in at_once.objects}
    (rider,) = stepwise["Near (leaf 2)"].joint.riders
    assert cut_of(stepwise[rider]).faces.tolist() == list(range(12, 24))
    assert stepwise["Knobs"].mesh is None


@pytest.mark.parametrize("name", ["Carcass", "Left", "LeftKnob"])
def test_any_object_of_loose_furniture_leads_to_all_its_parts(name):
    pieces = {"Carcass": CARCASS, "Left": LEFT, "Right": RIGHT, "LeftKnob": LEFT_KNOB, "RightKnob": RIGHT_KNOB}
    found = articulated(scene_of(cupboard("Other", placed(3)), **pieces, Floor=slab()), [name])
    assert jointed(found) == parts_of(found, name) == ["Left", "Right"]
    assert found["Left"].joint.riders == ("LeftKnob",)
    opened = found.with_joint_at("Right", 1.2)
    assert part_at(opened, name, handles_of(opened, "Right")[0].position) == "Right"
    assert part_at(opened, name, (-0.045, -0.02, 0.71)) == "Left"
    assert part_at(opened, name, (0, -2, 0.7)) is None


def test_handles_follow_their_door():
    found = articulated(scene_of(Wall=WALL, Leaf=LEAF, Levers=LEVERS, Floor=slab()))
    joint = found["Leaf"].joint
    assert joint.range[0] < -1.4 < 1.4 < joint.range[1]  # nothing tells its swing
    assert (doorways(found), noun_of(found, "Leaf")) == (["Leaf"], "door")
    move = joint.moves_world(np.eye(4), 1.0)
    shut = sorted(handles_of(found, "Leaf"), key=lambda handle: handle.position[1])
    for handle, y, way in zip(shut, (-0.02, 0.12), (-1, 1), strict=True):
        assert handle.kind == "lever"
        assert handle.position == pytest.approx((0.685, y, 1.0), abs=0.003)
        assert handle.outward == pytest.approx((0, way, 0), abs=1e-6)
        assert np.abs(handle.along) == pytest.approx((1, 0, 0), abs=1e-6)
        assert (handle.length, handle.thickness, handle.stand_off) == pytest.approx((0.13, 0.02, 0.05), abs=0.003)
    for before, after in zip(
        handles_of(found, "Leaf"), handles_of(found.with_joint_at("Leaf", 1.0), "Leaf"), strict=True
    ):
        assert after.position == pytest.approx(move[:3] @ (*before.position, 1))
        assert after.outward == pytest.approx(move[:3, :3] @ before.outward)


def test_a_bare_slab_in_a_wall_is_a_door_unless_it_is_structure_or_fixed():
    scene = scene_of(Wall=WALL, Leaf=LEAF, Floor=slab())
    assert doorways(scene) == ["Leaf"]
    assert [handle.kind for handle in handles_of(articulated(scene), "Leaf")] == ["edge", "edge"]
    for change in ({"role": Role.STRUCTURE}, {"is_fixed": True}):
        other = scene_of(scene["Wall"], replace(scene["Leaf"], **change), scene["Floor"])
        assert (doorways(other), articulated(other)) == ([], other)


@pytest.mark.parametrize(("origin", "source"), [((-0.39, 0.005, 0.4), "origin"), ((-0.2, 0.01, 0.45), GUESS)])
def test_an_origin_on_the_edge_is_the_hinge(origin, source):
    doors = (thing("Left", np.subtract(LEFT, origin), placed(*origin)), thing("Right", RIGHT))
    found = articulated(scene_of(*doors, Carcass=CARCASS, Floor=slab()))
    joint = found["Left"].joint
    assert joint.source == source
    assert joint.axis_world(found["Left"].object_to_world) == pytest.approx((0, 0, -1))
    assert (joint.pivot == pytest.approx((0, 0, 0), abs=1e-9)) == (source == "origin")


def test_a_declared_joint_wins_and_gets_handles():
    declared = Joint(JointKind.SLIDE, (0, 0, 0), (0, -1, 0), (0.0, 0.3), riders=("Knob",), source="file")
    scene = scene_of(replace(thing("Left", LEFT), joint=declared), Knob=LEFT_KNOB, Carcass=CARCASS, Floor=slab())
    assert articulated(scene) is scene
    (handle,) = handles_of(scene, "Left")
    assert (handle.kind, handle.along, noun_of(scene, "Left")) == ("knob", None, "drawer")
    assert handle.position == pytest.approx((-0.045, -0.015, 0.715), abs=0.002)
    with pytest.raises(SmartSocketsError, match="'Carcass' is not a door"):
        handles_of(scene, "Carcass")


def test_a_declared_lid_is_taken_by_its_far_edge():
    hinge = Joint(JointKind.HINGE, (0, 0.5, 0.5), (-1, 0, 0), (0.0, 1.8), source="artist")
    lid = replace(thing("Lid", [((-0.4, 0, 0.5), (0.4, 0.5, 0.53))]), joint=hinge)
    scene = scene_of(lid, Chest=[((-0.4, 0, 0), (0.4, 0.5, 0.5))], Wall=[((-2, 0.6, 0), (2, 0.7, 2))])
    (handle,) = handles_of(scene, "Lid")
    assert (noun_of(scene, "Lid"), handle.kind) == ("lid", "edge")
    assert handle.position == pytest.approx((0, 0.03, 0.53), abs=0.002)
    free = free_range(Surroundings(scene), "Lid")
    assert (free.high, free.blocker_high) == (pytest.approx(np.pi / 2 + np.arcsin(0.1 / 0.5) - 0.06, abs=0.025), "Wall")


@pytest.mark.parametrize("post", [(0.5, -0.5), (0.15, -0.7), (0.7, -0.2)])
def test_a_door_stops_where_it_would_meet_a_thin_post(post):
    pole = [((post[0] - 0.006, post[1] - 0.006, 0), (post[0] + 0.006, post[1] + 0.006, 0.8))]
    found = articulated(scene_of(Wall=WALL, Leaf=LEAF, Levers=LEVERS, Post=pole, Floor=slab()))
    free = free_range(Surroundings(found), "Leaf")
    value, blocker = min((free.low, free.blocker_low), (free.high, free.blocker_high), key=lambda end: abs(end[0]))
    assert blocker == "Post"

    def gap_at(turn):
        leaf = found.with_joint_at("Leaf", turn)["Leaf"]
        return trimesh.proximity.closest_point_naive(
            trimesh.Trimesh(leaf.vertices_world(), leaf.mesh.faces), [(*post, 0.4)]
        )[1][0]

    assert 0.004 < gap_at(value) < 0.02
    assert gap_at(0.97 * value) > gap_at(value)
    assert free_range(Surroundings(found).without("Post"), "Leaf")[2:] == ("Wall", "Wall")


def test_an_open_door_is_kept_from_shutting_by_what_is_in_its_way():
    found = articulated(scene_of(cupboard(), Box=[((-0.2, -0.2, 0), (-0.1, -0.1, 0.4))], Floor=slab()))
    free = free_range(Surroundings(found.with_joint_at("Cupboard (leaf 1)", 1.5)), "Cupboard (leaf 1)")
    assert (free.low, free.blocker_low) == (pytest.approx(np.pi / 4 + 0.08, abs=0.03), "Box")


def test_what_lies_in_a_drawer_goes_with_it():
    front = [((-0.399, 0.0, 0.7), (0.399, 0.02, 0.89)), ((-0.06, -0.03, 0.79), (0.06, 0.0, 0.805))]
    sides = [((x, 0.02, 0.72), (x + 0.01, 0.45, 0.86)) for x in (-0.37, 0.36)]
    tray = [*sides, ((-0.36, 0.02, 0.722), (0.36, 0.45, 0.73))]
    things = {"Spoon": [((0, 0.2, 0.73), (0.03, 0.35, 0.74))], "Pot": [((0, 0.2, 0.02), (0.2, 0.4, 0.2))]}
    found = articulated(scene_of(Carcass=CARCASS, Front=front, Tray=tray, **things, Floor=slab()))
    assert [item.name for item in moving_solids(found, "Front")] == ["Front", "Tray", "Spoon"]


def test_no_scene_is_kept_alive():
    scene = scene_of(cupboard(matrix=placed(2, -1)), Wall=WALL, Leaf=LEAF + LEVERS, Floor=slab())
    found = articulated(scene, [*doorways(scene), "Cupboard"])
    for part in jointed(found):
        handles_of(found, part)
        free_range(Surroundings(found), part)
    watched = [weakref.ref(one) for one in (scene, found, scene["Cupboard"].mesh, scene["Leaf"], scene["Leaf"].mesh)]
    del scene, found
    for _ in range(4):
        gc.collect()
    assert [one() for one in watched] == [None] * len(watched)


def test_odd_scenes_have_no_parts():
    sheet = thing("Sheet", [((0, 0, 0), (1, 0, 2))])
    flattened = replace(cupboard(), object_to_world=np.diag([1.0, 0.0, 1.0, 1.0]))
    for objects in ((), (SceneObject("Empty"),), (sheet,), (flattened,)):
        scene = Scene("odd", objects)
        assert articulated(scene) is scene
        assert articulated(scene, [item.name for item in objects]) is scene
        assert doorways(scene) == []
