"""What varies between a slot's clips besides the pose."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from humanoids import made_up_model

from smart_sockets import Overrides, Settings, find_slots, plan_scene
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.kimodo.bundle import bundle
from smart_sockets.core.motion.preview.compose import preview_stepwise
from smart_sockets.core.motion.review.review import review_motion
from smart_sockets.core.planning.wording import Pace, Wording
from smart_sockets.core.settings import Prompts
from smart_sockets.core.shot_plans import plans_of
from support import brute_force_distances, chair, scene_of, slab

POSTS = [((x, y, 0), (x + 0.3, y + 0.3, 2)) for x, y in ((-1.2, -1.9), (0.9, -2.2), (1.5, 0.2))]
ROOM = scene_of(Chair=chair(), Posts=POSTS, Floor=slab(12))


def plans_for(scene=ROOM, slots=(), **settings):
    return list(plans_of(plan_scene(scene, Settings(**settings), object_name="Chair", slots=slots)).values())


def walk_of(plan):
    route = plan.actor.route
    return route.positions[route.frames <= plan.actor.stages[0].last_frame]


@pytest.fixture(scope="module")
def five():
    return plans_for(variations=5)


def test_start_speed_timing_seed_and_words_all_differ(five):
    assert len(five) == 5
    starts = [walk_of(plan)[0] for plan in five]
    assert np.median([np.linalg.norm(a - b) for a, b in combinations(starts, 2)]) > 1
    speeds = [10 * np.linalg.norm(np.diff(walk_of(plan), axis=0), axis=1).max() for plan in five]
    assert np.ptp(speeds) > 0.15 and 0.7 < min(speeds) < max(speeds) < 1.6
    assert len({plan.actor.stages[2].frame_count for plan in five}) >= 3
    metas = [bundle(plan).meta for plan in five]
    assert len({meta["seed"] for meta in metas}) == len({tuple(meta["texts"]) for meta in metas}) == 5


def test_every_route_is_clear_and_every_preview_passes(five):
    for plan in five:
        assert brute_force_distances([ROOM["Posts"]], walk_of(plan) + np.array([0, 0, 1])).min() > 0.19
        assert [fault.sentence for fault in review_motion(plan, finish(preview_stepwise(plan))).faults] == []


def test_the_first_has_the_plain_clips_keys_and_more_variations_leave_the_others_alone(five):
    assert bundle(plans_for()[0]).constraints == bundle(five[0]).constraints
    for fewer, plan in zip(plans_for(variations=2), five, strict=False):
        assert (bundle(fewer).constraints, bundle(fewer).meta) == (bundle(plan).constraints, bundle(plan).meta)


def test_the_same_chair_in_another_scene_gets_other_words(five):
    (other, _) = plans_for(replace(ROOM, name="another.glb"), variations=2)
    assert bundle(other).meta["texts"] != bundle(five[0]).meta["texts"]


def test_the_users_start_and_words_stay_while_the_route_varies():
    prompts = Prompts(walk="A person walks toward the {noun} like a robot.")
    plans = plans_for(variations=4, start=(0.3, -4.5), prompts=prompts)
    walks = [walk_of(plan) for plan in plans]
    assert all(walk[0, :2] == pytest.approx((0.3, -4.5)) for walk in walks)
    assert np.ptp([np.interp(-3, walk[:, 1], walk[:, 0]) for walk in walks]) > 0.1
    assert {plan.actor.stages[0].prompt for plan in plans} == {"A person walks toward the chair like a robot."}


def test_a_path_that_the_user_drew_is_kept():
    (slot,) = find_slots(ROOM, objects=["Chair"]).slots
    drawn = replace(slot, overrides=Overrides(path=((0.0, -4.0, 0.0), (0.0, -1.0, 0.0))))
    walks = [walk_of(plan) for plan in plans_for(slots=[drawn], variations=3)]
    assert len(walks) == 3 and all(np.abs(walk[walk[:, 1] < -1.1, 0]).max() < 1e-6 for walk in walks)


def test_a_model_file_gives_bodies_of_several_sizes_unless_betas_are_given(tmp_path):
    np.savez(tmp_path / "model.npz", **made_up_model())
    for betas, fewest, most in ((), 3, 4), ((0.5,), 1, 1):
        plans = plans_for(variations=4, skeleton="smplx", body_model=str(tmp_path / "model.npz"), betas=betas)
        assert fewest <= len({round(plan.actor.skeleton.stature, 3) for plan in plans}) <= most
        assert len({plan.settings.betas for plan in plans}) >= fewest


def test_hardly_any_two_of_thousands_have_the_same_words_and_all_say_the_same():
    random, usual = np.random.default_rng(0), Prompts()
    plain = [one.format(noun="chair", way="around to the left") for one in (usual.walk, usual.turn, usual.sit)]
    clips = []
    for _ in range(3000):
        wording = Wording(random)
        clips.append(tuple(wording.of(prompt, random.choice(list(Pace))) for prompt in plain))
    assert len(set(clips)) > 0.99 * len(clips)
    for walk, turn, sit in clips:
        assert re.fullmatch(r"A person [a-z]+( [a-z]+)+ the chair\.", walk), walk
        assert re.fullmatch(r"A person [a-z ]*(turns|pivots) [a-z ]*left[a-z ]*\.", turn), turn
        assert re.fullmatch(r"A person [a-z ]*(sit|seat)[a-z ]* the chair\.", sit), sit


def test_no_adverb_comes_twice_in_a_clip():
    for seed in range(200):
        wording = Wording(np.random.default_rng(seed))
        words = " ".join(wording.of(text, Pace.USUAL) for text in (Prompts.walk, Prompts.sit, Prompts.stand)).split()
        adverbs = [word for word in words if word.endswith("ly")]
        assert len(adverbs) == len(set(adverbs))


def test_a_pace_is_only_named_where_it_is_true():
    said = {
        pace: " ".join(Wording(np.random.default_rng(n)).of(Prompts.walk, pace) for n in range(99)) for pace in Pace
    }
    assert [pace for pace in Pace if "slow" in said[pace]] == [Pace.SLOW]
    assert [pace for pace in Pace if "brisk" in said[pace]] == [Pace.QUICK]
