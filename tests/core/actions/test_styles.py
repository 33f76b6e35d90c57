"""Sitting styles, measured by where the joints and spheres really end up."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from smart_sockets import Overrides, Settings, SmartSocketsError, find_slots, plan_scene, read_scene, write_scene
from smart_sockets.core.actions.ways.passage import Passage
from smart_sockets.core.base.coordinates import stance_to_world
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import skeleton_of
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.commands.cli import main
from smart_sockets.core.interactions.catalogue import interaction_named, style_names
from smart_sockets.core.interactions.phase import Path, Way
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.plan.track import Track
from smart_sockets.core.planning.casting import cast_stepwise
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.planning.variations import slot_solver
from smart_sockets.core.results import plan_of
from smart_sockets.core.scene.surroundings import Surroundings
from smart_sockets.core.simulation.run import simulate_plan
from smart_sockets.core.sockets import editing
from smart_sockets.core.solver.limits import Limits
from smart_sockets.core.solver.reasons import Reason
from support import SHARED, brute_force_distances, chair, needs_shared, placed, scene_of, sofa, table, thing

SCENES = {
    "chair": scene_of(Seat=chair()),
    "sofa": scene_of(Seat=sofa()),
    "stool": scene_of(Seat=table(0.4, 0.4, 0.45)),
    "bar stool": scene_of(Seat=table(0.4, 0.4, 0.78)),
    "desk": scene_of(thing("Table", table(), placed(y=-0.72)), Seat=chair()),
}
AT_A_TABLE = ("typing", "eating", "chin_on_hand")
HIPS = {side: f"{side}Leg" for side in ("Left", "Right")}


@cache
def solver_on(seat):
    return slot_solver(SCENES[seat], find_slots(SCENES[seat], objects=["Seat"]).slots[0], Settings())


@cache
def styled(style, seat=None):
    solve = solver_on(seat or ("desk" if style.partition(":")[0] in AT_A_TABLE else "sofa"))
    return finish(solve(lambda slot: replace(slot, overrides=Overrides(style=style)), ()))


def gaps(poses, first, second):
    """On each frame, between the spheres of two sets of parts. The tops of the two thighs merge in any pose."""
    skeleton = poses.skeleton
    own, others = skeleton.spheres_of(*first), skeleton.spheres_of(*second)
    if first[0].endswith("thigh"):
        own, others = (spheres[skeleton.rest_centres[spheres, 1] < -0.3] for spheres in (own, others))
    reach = skeleton.spheres.radii[own, None] + skeleton.spheres.radii[others]
    return np.array([(cdist(centres[own], centres[others]) - reach).min() for centres in poses.sphere_centres])


def lean_of(pose):
    _, behind, up = pose.at("Neck1") - pose.at("Hips")
    return np.degrees(np.arctan2(-behind, up))


@pytest.mark.parametrize("style", style_names("sit"))
def test_each_style_makes_its_contacts_and_no_limb_passes_through_another_on_the_way(style):
    result = styled(style)
    assert result.accepted, result.reasons[0].sentence
    track = result.timeline.phases[-1].track
    made = result.binding.contacts
    wanted = interaction_named("sit").key_phase.style_named(result.style).contacts
    assert {(one.part, one.against) for one in wanted if not one.is_optional} <= {(c.part, c.against) for c in made}
    scene = result.progress.scene
    for contact in made:
        if contact.against:
            assert -0.04 < gaps(track.rows([-1]), [contact.part], [contact.against])[0] < 0.004
        elif contact.object and not contact.is_optional:
            spheres = track.skeleton.spheres_of(*contact.body_parts(made))
            distances = brute_force_distances([scene[contact.object]], result.pose.sphere_centres[spheres])
            assert (distances - track.skeleton.spheres.radii[spheres]).min() < 0.006
    legs = [[f"{side}_{part}" for part in ("thigh", "shin", "foot")] for side in ("left", "right")]
    assert gaps(track, legs[0][1:], legs[1]).min() > -0.025
    assert gaps(track, legs[1][1:], legs[0]).min() > -0.025
    if interaction_named("sit").key_phase.style_named(style).after:
        arms = ["left_forearm", "left_hand", "right_forearm", "right_hand"]
        assert gaps(track, arms, [*legs[0], *legs[1], "torso", "head"]).min() > -0.025


def test_the_styles_are_what_their_names_say():
    """The seats face -Y, so the sitter's left is +X."""
    relaxed = styled("relaxed").pose
    crossed = styled("legs_crossed").pose
    assert crossed.at("RightShin")[2] > crossed.at("LeftShin")[2] + 0.1
    assert crossed.at("RightFoot")[0] > crossed.at("LeftFoot")[0]
    ankles = styled("ankles_crossed").pose
    assert ankles.at("RightFoot")[0] > ankles.at("LeftFoot")[0] and ankles.at("RightFoot")[2] < 0.25
    figure_four = styled("ankle_on_knee").pose
    assert np.linalg.norm(figure_four.at("RightFoot") - figure_four.at("LeftShin")) < 0.17
    assert lean_of(styled("elbows_on_knees").pose) > 30 > 5 > abs(lean_of(styled("upright").pose))
    assert lean_of(styled("leaning_back").pose) < lean_of(relaxed) - 5
    assert styled("slouched").pose.at("Head")[2] < relaxed.at("Head")[2] - 0.03
    assert styled("perched").pose.at("Hips")[1] == pytest.approx(-0.35 + 0.17, abs=0.04)
    along = styled("arm_on_backrest").pose
    assert max(along.at(f"{side}ForeArm")[2] for side in HIPS) == pytest.approx(0.85 + 0.04, abs=0.03)
    chin = styled("chin_on_hand").pose
    assert chin.at("RightForeArm")[2] == pytest.approx(0.75 + 0.04, abs=0.025)
    eating = styled("eating").pose
    assert np.linalg.norm(eating.at("RightHandMiddleEnd") - eating.at("Jaw")) < 0.2


def test_a_mirrored_style_swaps_the_sides():
    plain, mirrored = styled("legs_crossed", "chair").pose, styled("legs_crossed:mirrored", "chair").pose
    for joint in ("Shin", "Foot"):
        for own, other in (("Left", "Right"), ("Right", "Left")):
            assert np.linalg.norm(plain.at(own + joint) * (-1, 1, 1) - mirrored.at(other + joint)) < 0.15
    for style in interaction_named("sit").key_phase.styles:
        assert style.mirrored.mirrored.contacts == style.contacts
        assert style.mirrored.mirrored.references[0].foot("right") == style.references[0].foot("right")


@pytest.mark.parametrize(
    ("style", "seat", "why"),
    [
        ("typing", "sofa", "no table"),
        ("elbows_on_knees", "desk", "stands at a table"),
        ("leaning_back", "stool", "no backrest"),
        ("arm_on_backrest", "chair", "no backrest runs on"),
        ("legs_crossed", "bar stool", "too high"),
    ],
)
def test_a_style_is_refused_where_it_does_not_suit(style, seat, why):
    result = styled(style, seat)
    assert not result.accepted
    assert result.reasons[0].code == "style" and why in result.reasons[0].sentence


def test_a_style_is_named_in_a_prompt_held_in_mujoco_and_played_as_planned():
    result = styled("legs_crossed", "chair")
    assert [stage.name for stage in result.timeline.stages][-2:] == ["sit", "settle"]
    assert "crosses their legs" in result.timeline.stages[-1].prompt
    plan = plan_of(SCENES["chair"], result, Settings())
    (simulation,) = finish(simulate_plan(plan))
    assert not simulation.reasons
    assert review_motion(plan, finish(preview_stepwise(plan))).passed


def test_a_styled_sitter_sits_up_before_standing():
    (result,) = plan_scene(SCENES["chair"], Settings(steps="sit:Seat,stand", style="Ankle on knee")).slots
    assert [stage.name for stage in result.timeline.stages][-4:] == ["sit", "settle", "sit up", "stand"]


def test_a_pinned_hand_leaves_the_knee_that_it_rested_on():
    slot = styled("legs_crossed", "chair").slot
    pin = (-0.35, -0.25, 1.0)
    pinned = replace(slot, overrides=replace(slot.overrides, pins={"right_hand": pin}))
    result = finish(solve_slot(SCENES["chair"], pinned, Settings()))
    assert result.accepted and np.linalg.norm(result.pose.at("RightHand") - pin) < 0.02
    assert "right_hand" not in [contact.part for contact in result.binding.contacts]


def test_an_unknown_style_names_the_nearest():
    with pytest.raises(SmartSocketsError, match=r"no style is named 'legs_crosed'.*legs_crossed"):
        plan_scene(SCENES["chair"], Settings(style="legs_crosed"))
    with pytest.raises(SmartSocketsError, match="no style of lean is named 'slouched'"):
        plan_scene(SCENES["chair"], Settings(style="slouched"), action="lean")


def test_a_slots_unknown_style_rejects_that_slot_alone():
    first, *others = find_slots(SCENES["sofa"]).slots
    result = plan_scene(SCENES["sofa"], slots=[editing.restyled(first, "lotus"), *others])
    assert "unknown style 'lotus'" in result.slots[0].reasons[0].sentence
    assert len(result.accepted) == len(others) > 0


@pytest.mark.parametrize(("made_in", "scene_style"), [("relaxed", ""), ("legs_crossed", "legs_crossed")])
def test_a_hand_made_pose_keeps_the_style_that_it_was_made_in(made_in, scene_style):
    scene = SCENES["chair"]
    slot = editing.with_key_pose(find_slots(scene).slots[0], scene, styled(made_in, "chair").pose, (), scene_style)
    result = finish(solve_slot(scene, slot, Settings(style="ankle_on_knee")))
    assert result.accepted and result.style == made_in


def test_a_slots_own_style_outlasts_the_scenes_on_another_body():
    scene, settings = SCENES["chair"], Settings(style="legs_crossed")
    (result,) = plan_scene(scene, settings, slots=[editing.restyled(find_slots(scene).slots[0], "relaxed")]).accepted
    plan = plan_of(scene, result, settings)
    soma = result.pose.skeleton
    smaller = skeleton_of(Settings(skeleton="smplx"))
    cast, _ = finish(cast_stepwise(plan, finish(preview_stepwise(plan)), smaller))
    ankles = cast.poses.positions[-1, [smaller.limbs[foot].end for foot in ("left_foot", "right_foot")]]
    assert ankles[:, 2].max() < 2 * soma.ankle_height


def test_nobody_eats_with_the_hand_that_holds_something():
    eating = interaction_named("sit").key_phase.style_named("Eating")
    assert eating.working_limbs >= {"left_hand", "right_hand"}


def test_an_objects_name_stays_as_it_is_in_a_styles_reason():
    assert "my_can_01" in Reason.of("style", "the right hand holds my_can_01", "Seat").sentence


def test_a_limb_that_rests_on_the_body_is_not_said_to_be_on_the_floor(tmp_path, capsys):
    result = plan_scene(SCENES["chair"], Settings(style="elbows_on_knees"))
    (entry,) = write_scene(result, tmp_path / "out")["primitives"]
    assert main(["simulate", str(tmp_path / "out" / entry["folder"])]) == 0
    assert re.search(r"left forearm +on the left thigh", capsys.readouterr().out)


@pytest.mark.parametrize("seat", ["chair", "sofa"])
@pytest.mark.parametrize("style", ["legs_crossed", "elbows_on_knees", "slouched"])
def test_a_foot_that_moves_as_the_sitter_settles_is_lifted_and_not_dragged(style, seat):
    track = styled(style, seat).timeline.phases[-1].track
    spheres = track.skeleton.spheres_of("left_foot", "right_foot")
    centres = track.sphere_centres[:, spheres]
    is_down = centres[..., 2] - track.skeleton.spheres.radii[spheres] < 0.005
    moves = np.linalg.norm(np.diff(centres[..., :2], axis=0), axis=2)
    assert moves.sum(axis=0).max() > 0.05
    assert (moves * is_down[1:] * is_down[:-1]).sum(axis=0).max() < 0.01


@pytest.mark.parametrize("overhang", [0.02, 0.05])
def test_a_hand_is_drawn_out_from_under_a_table_before_it_rises(overhang):
    start = styled("upright", "chair").pose
    skeleton = start.skeleton
    rig = rig_of(skeleton, "cpu")
    spheres = skeleton.spheres_of("left_hand", "right_hand")
    centres, radii = start.sphere_centres[spheres], skeleton.spheres.radii[spheres]
    edge, underside = (centres[:, 1] - radii).min() + overhang, (centres[:, 2] + radii).max() + 0.02
    scene = scene_of(Table=[((-0.7, edge - 0.8, underside), (0.7, edge, underside + 0.03))])
    to_world = stance_to_world((*start.root_position[:2], 0.0), start.front)
    raised = Track.of(rig, Poses.of([start]).transformed(np.linalg.inv(to_world)))
    for hand in ("left_hand", "right_hand"):
        raised.goals.limbs[hand].position[:] += (0.0, 0.22, 0.1)
    passage = Passage(
        rig=rig,
        limits=Limits(Settings().limits),
        surroundings=Surroundings(scene),
        judged_against=Surroundings(scene),
        stance_to_world=to_world,
        way=Way(Path.EASE),
        start=start,
        end=raised.poses(rig).transformed(to_world)[0],
        frame_count=61,
        busy_hands=(),
        follows_a_walk=False,
    )
    way = finish(passage.solve())
    assert way.reason is None, way.reason.sentence
    distances = brute_force_distances([scene["Table"]], way.track.sphere_centres[:, spheres].reshape(-1, 3))
    assert (distances.reshape(-1, len(spheres)) - radii).min() > -0.003


@needs_shared
def test_a_style_that_needs_a_backrest_finds_that_of_a_deep_sofa():
    scene = read_scene(SHARED / "rooms" / "bb_white_room.glb")
    settings = Settings(style="arm_on_backrest", character=str(SHARED / "characters" / "quaternius_male_unreal.glb"))
    result = plan_scene(scene, settings, object_name="Mesh134_SofaLeather").slots[1]
    assert result.accepted, result.reasons[0].sentence
