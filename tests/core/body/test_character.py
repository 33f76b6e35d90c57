"""Any humanoid armature as a body: its bone map, its bones and its girth."""

from dataclasses import replace

import numpy as np
import pytest
from gltfs import Gltf
from hypothesis import given, settings
from hypothesis import strategies as st
from people import person, write_person
from scipy.spatial.transform import Rotation

from smart_sockets import Settings, SmartSocketsError, plan_scene
from smart_sockets.core.actions.entries.elbowroom import Elbowroom
from smart_sockets.core.base.compute import CPU
from smart_sockets.core.base.coordinates import Y_UP_TO_Z_UP
from smart_sockets.core.body.build import build_of
from smart_sockets.core.body.catalogue import load_skeleton, skeleton_of
from smart_sockets.core.body.character import gltf
from smart_sockets.core.body.character.bone_map import bone_map_of
from smart_sockets.core.body.character.character import character_of
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.scene.readers.gltf_file import GltfFile
from smart_sockets.core.scene.surroundings import Surroundings
from support import SHARED, chair, load, needs_shared, placed, scene_of, sofa, table, thing

CHARACTERS = SHARED / "characters"
RIGS = load(CHARACTERS / "index.json")["characters"] if CHARACTERS.is_dir() else []


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    height=st.floats(0.01, 200),
    arm_drop=st.floats(0, 1.2),
    without=st.sets(st.sampled_from(["neck", "toe", "shoulder"])),
)
def test_roles_are_found_in_any_rest_pose_facing_and_size(seed, height, arm_drop, without):
    armature, bones = person(height, arm_drop, without, Rotation.random(random_state=seed).as_matrix())
    assert bone_map_of(armature) == bones


@needs_shared
@pytest.mark.parametrize(
    "rig", [rig for rig in RIGS if rig["file"].endswith(gltf.SUFFIXES)], ids=lambda rig: rig["file"]
)
def test_real_rigs_are_mapped_with_their_names_and_without(rig):
    named = gltf.GltfRig(GltfFile(CHARACTERS / rig["file"])).armature
    move = 1.7 * Rotation.random(random_state=3).as_matrix()
    bare = replace(
        named,
        names=tuple(f"B{number}" for number in range(len(named.names))),
        declared={},
        heads=named.heads @ move.T,
        skin=replace(named.skin, points=named.skin.points @ move.T),
    )
    for armature in (named, bare):
        found = {role: named.names[armature.index(name)] for role, name in bone_map_of(armature).items()}
        assert {role: found.get(role) for role in rig["bones"]} == rig["bones"]


def test_what_is_no_humanoid_is_told_its_missing_roles():
    armless, _ = person(without=("shoulder", "upper_arm", "forearm", "hand"))
    with pytest.raises(SmartSocketsError, match=r"left_upper_arm.*right_hand"):
        bone_map_of(armless)


def test_a_chosen_bone_wins_and_a_senseless_choice_is_refused():
    armature, bones = person()
    assert "left_toe" not in bone_map_of(armature, {"left_toe": ""})
    assert bone_map_of(armature, {"chest": "B1"}) == bones | {"chest": "B1"}
    for chosen, message in (({"tail": "B1"}, "role"), ({"head": "Skull"}, "Skull"), ({"head": "B0"}, "both")):
        with pytest.raises(SmartSocketsError, match=message):
            bone_map_of(armature, chosen)


@pytest.mark.parametrize(
    ("swapped", "message"),
    [
        ([("left_hand", "right_hand")], "cannot be the right_hand, since it hangs from the left_upper_arm"),
        ([("left_shin", "left_thigh")], "cannot be the left_thigh, since it hangs from the left_shin"),
        ([("head", "left_toe")], "cannot be the head"),
        ([(f"left_{kind}", f"right_{kind}") for kind in ("thigh", "shin", "foot", "toe")], "side of its right leg"),
    ],
)
def test_a_map_that_would_tear_the_mesh_is_refused(swapped, message):
    armature, bones = person()
    chosen = {role: bones[other] for pair in swapped for role, other in (pair, pair[::-1])}
    with pytest.raises(SmartSocketsError, match=message):
        bone_map_of(armature, chosen)


def test_the_body_has_the_rigs_bones_and_girth_whatever_its_rest_pose():
    turn = Rotation.from_euler("z", 2.0).as_matrix()
    for armature, _ in (person(), person(arm_drop=0.8, turn=turn)):
        body = character_of(armature, load_skeleton()).skeleton
        lengths = [body.bone_length(limb, bone) for limb in ("left_foot", "right_hand") for bone in (0, 1)]
        assert lengths == pytest.approx([0.42, 0.42, 0.28, 0.26], abs=1e-3)
        assert body.stature == pytest.approx(1.76, abs=0.02)
        assert body.spheres.radii[body.spheres_of("left_thigh")].max() == pytest.approx(0.075, abs=0.008)


def test_a_file_in_centimetres_gives_the_same_body_with_a_warning(tmp_path):
    write_person(tmp_path / "m.glb")
    write_person(tmp_path / "cm.glb", height=176)
    metres, centimetres = (skeleton_of(Settings(character=str(tmp_path / name))) for name in ("m.glb", "cm.glb"))
    np.testing.assert_allclose(centimetres.rest, metres.rest, atol=1e-4)
    assert (metres.warnings, "centimetres" in centimetres.warnings[0]) == ((), True)


def test_a_file_without_bones_is_named(tmp_path):
    with pytest.raises(SmartSocketsError, match=r"room\.glb"):
        plan_scene(scene_of(Chair=chair()), Settings(character=str(Gltf().glb(tmp_path))))


def test_a_bind_matrix_with_no_inverse_is_refused(tmp_path):
    write_person(path := tmp_path / "person.glb")
    path.write_bytes(path.read_bytes()[:-4] + bytes(4))  # the file ends with the last matrix's corner
    with pytest.raises(SmartSocketsError, match=r"person\.glb: skins\[0\] has a joint with no size"):
        skeleton_of(Settings(character=str(path)))


def seated(tmp_path, height, seat=None):
    write_person(tmp_path / "person.glb", height=height)
    (result,) = plan_scene(scene_of(Chair=seat or chair()), Settings(character=str(tmp_path / "person.glb"))).slots
    return result


def lowest(pose, part):
    own = pose.skeleton.spheres_of(part)
    return (pose.sphere_centres[own, 2] - pose.skeleton.spheres.radii[own]).min()


def test_an_adults_feet_stand_and_a_childs_hang(tmp_path):
    adult, child = (seated(tmp_path, height) for height in (1.76, 1.1))
    assert (adult.accepted, child.accepted) == (True, True)
    assert lowest(adult.pose, "left_foot") == pytest.approx(0, abs=0.01)
    assert lowest(child.pose, "left_foot") > 0.1
    assert [lowest(one.pose, "pelvis") for one in (adult, child)] == pytest.approx([0.43, 0.43], abs=0.015)


def test_a_short_adult_on_a_high_chair_keeps_the_toes_on_the_floor(tmp_path):
    result = seated(tmp_path, 1.62, chair(height=0.5))
    assert result.accepted
    assert lowest(result.pose, "left_foot") == pytest.approx(0, abs=0.015)


def test_a_giant_is_told_that_the_chair_is_too_small(tmp_path):
    giant = seated(tmp_path, 4.0)
    assert (giant.accepted, giant.reasons[0].code) == (False, "too_small")
    assert "Chair is too small" in giant.reasons[0].sentence


def test_a_seat_under_a_table_is_as_wide_as_in_the_open(tmp_path):
    write_person(tmp_path / "giant.glb", height=4.0)
    seat, over_it = thing("Chair", chair(), placed()), thing("Table", table(1.6, 0.9), placed(0, -0.33))
    widths = [
        plan_scene(scene_of(*things), Settings(character=str(tmp_path / "giant.glb"))).slots[0].reasons[0].value
        for things in ([seat], [seat, over_it])
    ]
    assert widths[1] == pytest.approx(widths[0], abs=0.01)


@needs_shared
def test_someone_whose_arms_hang_gets_to_a_table(sample_result):
    settings = Settings(character=str(CHARACTERS / "cesium_man.glb"))
    assert not build_of(skeleton_of(settings)).reaches_its_lap
    assert plan_scene(sample_result.scene, settings, object_name="DiningChair2").accepted


def test_a_giants_room_is_mapped_as_it_is_measured():
    body = character_of(person(height=6.0)[0], load_skeleton()).skeleton
    surroundings = Surroundings(scene_of(thing("Table", table(), placed(1.2))))
    room = Elbowroom.draw(rig_of(body, CPU), surroundings, Y_UP_TO_Z_UP)
    (mapped,) = room.node_margins(np.zeros(1))
    middle = len(mapped) // 2
    assert mapped[middle, middle] == pytest.approx(room.margins(np.zeros((1, 3)))[0], abs=0.02)


@needs_shared
@pytest.mark.parametrize(
    ("name", "seat", "scale"),
    [("kenney_human", chair(), 1.4), ("bunny_unreal", sofa(), 1.6), ("kaykit_rogue", table(1.8, 0.6, 0.45), 1.0)],
)
def test_cartoons_sit_on_seats_of_their_size(name, seat, scale):
    scene = scene_of(thing("Seat", seat, placed(scale=(scale,) * 3)))
    assert plan_scene(scene, Settings(character=str(CHARACTERS / f"{name}.glb"))).accepted
