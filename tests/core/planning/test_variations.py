"""Many clips from one slot."""

from itertools import combinations

import numpy as np
import pytest

from smart_sockets import Settings, find_slots, plan_scene, write_scene
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.commands.cli import main
from smart_sockets.core.planning.variations import shuffled, slot_solver
from smart_sockets.core.sockets import editing
from support import chair, load, placed, scene_of, thing

SCENE = scene_of(Chair=chair())


def least_difference(results):
    return min(np.linalg.norm(a.pose.positions - b.pose.positions, axis=1).max() for a, b in combinations(results, 2))


@pytest.fixture(scope="module")
def five():
    return plan_scene(SCENE, Settings(variations=5))


def test_variations_are_valid_and_clearly_different(five):
    assert len(five.accepted) == len(five.slots) == 5
    assert least_difference(five.slots) > 0.1
    assert len({result.style.partition(":")[0] for result in five.slots}) == 5
    assert not five.warnings


def test_the_first_is_the_plain_clip_and_a_seed_repeats_itself(five):
    (plain,) = plan_scene(SCENE).slots
    assert (plain.pose.positions == five.slots[0].pose.positions).all()
    for first, again in zip(five.slots, plan_scene(SCENE, Settings(variations=3)).slots, strict=False):
        assert (first.pose.positions == again.pose.positions).all()


def test_another_seed_gives_another_sitter_even_without_variations():
    results = [plan_scene(SCENE, Settings(seed=seed)).slots[0] for seed in range(3)]
    assert least_difference(results) > 0.02


def test_each_has_its_own_entry_and_folder_and_can_be_solved_again_from_its_overrides(five, tmp_path):
    entries = write_scene(five, tmp_path / "out")["primitives"]
    assert [entry["id"] for entry in entries] == ["sit:Chair:slot0", *(f"sit:Chair:slot0_v{n}" for n in range(2, 6))]
    assert {entry.get("variation_of") for entry in entries[1:]} == {"sit:Chair:slot0"}
    for entry in entries:
        assert load(tmp_path / "out" / entry["folder"] / "primitive_constraints.json")["style"] == entry["style"]
    (slot,) = find_slots(SCENE).slots
    last = five.slots[-1]
    again = plan_scene(SCENE, slots=[type(slot)(**vars(slot) | {"overrides": last.slot.overrides})]).slots[0]
    assert np.allclose(again.pose.positions, last.pose.positions)


def test_one_style_varies_by_side_and_habit():
    results = plan_scene(SCENE, Settings(style="ankles_crossed", variations=3, seed=1)).slots
    assert {result.style for result in results} == {"ankles_crossed", "ankles_crossed:mirrored"}
    assert len(results) == 3 and least_difference(results) > 0.1


def test_too_few_are_reported_and_never_padded():
    box = thing("Box", [((-0.2, -0.15, 0), (0.2, 0.15, 0.3))], placed())
    result = plan_scene(scene_of(box), Settings(variations=9), action="pickup", object_name="Box")
    assert 1 < len(result.accepted) < 9 and least_difference(result.accepted) > 0.1
    assert f"only {len(result.accepted)} of 9 variations" in result.warnings[-1]


def test_shuffling_goes_on_to_other_styles():
    (slot,) = find_slots(SCENE).slots
    results = [plan_scene(SCENE).slots[0]]
    for _ in range(2):
        slot = finish(shuffled(slot_solver(SCENE, slot, Settings()), results[-1], Settings()))
        results.append(plan_scene(SCENE, slots=[slot]).slots[0])
        assert results[-1].accepted and results[-1].style.partition(":")[0] != results[-2].style.partition(":")[0]


@pytest.mark.parametrize(("flag", "words"), [("--style=sloched", "slouched"), ("--variations=0", "from 1 to 64")])
def test_a_wrong_flag_is_wrong_usage(flag, words, tmp_path, capsys):
    assert main(["export", "room.glb", "--out", str(tmp_path), flag]) == 2
    assert words in capsys.readouterr().err


def test_a_style_for_seats_leaves_the_variations_of_a_pick_up_alone():
    scene = scene_of(Box=[((-0.16, -0.12, 0), (0.16, 0.12, 0.24))])
    assert len(plan_scene(scene, Settings(variations=2, style="legs_crossed"), action="pickup").accepted) == 2


def test_a_later_seat_of_a_chain_keeps_its_own_style():
    scene = scene_of(thing("B", chair(), placed(x=2.0)), A=chair())
    (second,) = find_slots(scene, objects=["B"]).slots
    settings = Settings(steps="sit:A,sit:B", variations=2)
    results = plan_scene(scene, settings, slots=[editing.restyled(second, "upright")]).accepted
    styles = [[part.style.partition(":")[0] for part in result.chain if part.style] for result in results]
    assert [own[-1] for own in styles] == ["upright", "upright"]
    assert styles[0][0] != styles[1][0]


@pytest.mark.parametrize(("variation", "count"), [(-1, 0), (2**31, 2)])
def test_any_number_of_a_variation_is_solved_or_refused_in_words(variation, count):
    slot = editing.overridden(find_slots(SCENE).slots[0], variation=variation)
    result = plan_scene(SCENE, Settings(variations=2), slots=[slot])
    assert len(result.accepted) == count
    assert count or "variation is negative" in result.slots[0].reasons[0].sentence
