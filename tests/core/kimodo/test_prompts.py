"""Where a plan's stages are cut into Kimodo's prompts, and what those say."""

from itertools import accumulate

import numpy as np
import pytest

from smart_sockets import Settings, plan_scene
from smart_sockets.core.kimodo.bundle import bundle
from smart_sockets.core.kimodo.prompts import joined, prompts_of
from smart_sockets.core.plan.plan import Actor, Route
from smart_sockets.core.plan.stage import Stage
from smart_sockets.core.results import plan_of
from support import chair, placed, scene_of, table, thing


def actor_with(counts, walks):
    """Stage N says "does N". Only `walks` have keys on their way, and the others have one at their end."""
    firsts = list(accumulate(counts, initial=0))
    stages = [Stage(str(n), f"A person does {n}.", firsts[n], count) for n, count in enumerate(counts)]
    frames = sorted({*(f for n in walks for f in range(firsts[n], firsts[n + 1], 3)), *(f - 1 for f in firsts[1:])})
    spots = np.zeros((len(frames), 3))
    return Actor(None, np.eye(4), tuple(stages), Route(np.array(frames), spots, spots), keys=())


@pytest.mark.parametrize("seed", range(40))
def test_any_stages_become_prompts_of_two_to_ten_seconds_that_tell_each_in_order(seed):
    random = np.random.default_rng(seed)
    walks = [n for n in range(8) if n == 0 or random.random() < 0.3]
    counts = [
        int(random.integers(35, 700) if n in walks else random.choice([10, 25, 48, 59, 60, 290])) for n in range(8)
    ]
    prompts = prompts_of(actor_with(counts, walks))
    assert all(60 <= one.frame_count <= 295 for one in prompts)
    assert [one.first_frame for one in prompts] + [sum(counts)] == [0, *(one.last_frame + 1 for one in prompts)]
    told = [int(word.rstrip(",.")) for one in prompts for word in one.prompt.split() if word[0].isdigit()]
    assert told == sorted(told) and set(told) == set(range(8))
    assert all(one.prompt.startswith("A person does") and one.prompt.count(".") == 1 for one in prompts)


def test_stages_that_are_long_enough_stay_as_they_are():
    actor = actor_with([120, 60, 295, 75], walks=[0])
    assert prompts_of(actor) == actor.stages


@pytest.mark.parametrize(
    ("texts", "whole"),
    [
        (["A person sits.", "A seated person leans back."], "A person sits, then leans back."),
        (["A person sits.", "A person sitting on the sun lounger lies down."], "A person sits, then lies down."),
        (["A person sits.", "Jemand winkt."], "A person sits. Jemand winkt."),
    ],
)
def test_deeds_are_joined_into_one_sentence(texts, whole):
    assert joined(texts) == whole


def texts_from(start):
    """The chair faces -Y."""
    scene, settings = scene_of(Chair=chair()), Settings(start=start)
    return bundle(plan_of(scene, plan_scene(scene, settings).slots[0], settings)).meta["texts"]


@pytest.mark.parametrize(
    ("start", "turn"),
    [((3.5, -0.6), "to the left"), ((-3.5, -0.6), "to the right"), ((0.9, -4), "around to the left")],
)
def test_a_large_turn_names_its_direction(start, turn):
    assert texts_from(start) == [
        "A person walks toward the chair.",
        f"A person turns {turn} in place.",
        "A person sits down on the chair.",
    ]


def test_small_turns_are_folded_into_walks_and_no_key_pose_is_lost_in_a_tail():
    box = thing("Box", [((-0.2, -0.15, 0), (0.2, 0.15, 0.28))])
    scene = scene_of(box, thing("Table", table(), placed(0.4, 3.5)))
    settings = Settings(steps="pickup:Box,place:Table", start=(0.3, -3))
    plan = plan_of(scene, plan_scene(scene, settings).slots[0], settings)
    clip = bundle(plan)
    assert plan.actor.stages[1].name == "turn" and plan.actor.stages[1].frame_count < 30
    assert clip.meta["texts"][0] == "A person walks toward the box." and "turn" not in clip.meta["texts"][1]
    assert min(clip.meta["durations"]) >= 2
    keyed = {frame for entry in clip.constraints for frame in entry["frame_indices"]}
    assert {stage.last_frame for stage in clip.stages} <= keyed
    for stage in clip.stages[:-1]:
        tail = range(stage.last_frame + 1 - stage.frame_count // 10, stage.last_frame + 1)
        assert not [phase.name for phase in plan.actor.phases if phase.key_frame in tail]
