"""A plan's stages as Kimodo's prompts, each of which lasts from 2 to 10 s. No key moves: only the cuts between them do.

Kimodo generates one prompt after another, and sees only that prompt's keys. So a cut belongs where the words change,
on a key or just after one, and late enough that the pose before it is not in the tail, which the next prompt redoes.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.frame_rate import FPS
from ..plan.plan import Actor
from ..plan.stage import LONGEST_MOVE, Stage

SHORTEST_PROMPT = 2 * FPS
"""Frames. Kimodo's own editor allows no less, and a transition uses up the start of each."""
LONGEST_PROMPT = LONGEST_MOVE
"""Frames. Kimodo takes 10 s."""
_TAIL_SHARE = 0.1
_MOST_FRAMES_PAST_A_STAGE = 12  # the next one has hardly set off by then
_MOST_FRAMES_BORROWED = FPS
# What is amiss with a choice of cuts, as costs. A cut that is as early or as late as it may be costs one.
_A_PROMPT = 0.01
_A_SENTENCE_MORE = 1.2
_A_POSE_IN_THE_TAIL = 4.0
_A_CUT_INSIDE_A_STAGE = 5.0
_A_CUT_WITH_NO_KEY = 20.0
_UNEVENNESS = 0.1
_SUBJECT = re.compile(r"A (?:seated )?person (?:(?:sitting|lying) on the .+? (?=\w+s\b))?")


def prompts_of(actor: Actor) -> tuple[Stage, ...]:
    """Stages with the same words share a prompt, and so does one that has none."""
    sentences = _sentences(actor.stages)
    has_room_for_two = actor.frame_count >= 2 * SHORTEST_PROMPT
    cuts = _best_cuts(actor, sentences) if has_room_for_two else [0, actor.frame_count]
    return tuple(_prompt(sentences, first, end) for first, end in pairwise(cuts))


def joined(texts: Sequence[str]) -> str:
    """One sentence for deeds in a row. A text of the user's that has no known subject stays a sentence of its own."""
    whole = texts[0]
    for text in texts[1:]:
        subject = _SUBJECT.match(text)
        whole = f"{whole.rstrip('. ')}, then {text[subject.end() :]}" if subject else f"{whole} {text}"
    return whole


def _sentences(stages: Sequence[Stage]) -> list[Stage]:
    """Each is named after the longest of its stages that have words."""
    groups: list[list[Stage]] = []
    for stage in stages:
        if groups and (groups[-1][-1].prompt in ("", stage.prompt)):
            groups[-1].append(stage)
        else:
            groups.append([stage])
    return [
        Stage(
            name=max(group, key=lambda stage: (bool(stage.prompt), stage.frame_count)).name,
            prompt=group[-1].prompt,
            first_frame=group[0].first_frame,
            frame_count=sum(stage.frame_count for stage in group),
        )
        for group in groups
    ]


def _best_cuts(actor: Actor, sentences: Sequence[Stage]) -> list[int]:
    """The first frame of each prompt, and then the clip's end. It is the cheapest path through all the frames."""
    count = actor.frame_count
    cut_costs = _cut_costs(actor, sentences)
    earliest_ends = np.array([one.first_frame + _least_to_tell(one) for one in sentences])
    latest_firsts = np.array([one.last_frame + 1 - _least_to_tell(one) for one in sentences])
    reached = _frames_of_new_poses(actor)
    totals = np.full(count + 1, np.inf)
    totals[0] = 0.0
    before = np.zeros(count + 1, int)
    is_inside = cut_costs >= _A_CUT_INSIDE_A_STAGE
    # No prompt both begins and ends within one of these runs of ends.
    inner_ends = np.arange(SHORTEST_PROMPT, count - SHORTEST_PROMPT + 1)
    for run in (*np.split(inner_ends, range(SHORTEST_PROMPT, len(inner_ends), SHORTEST_PROMPT)), np.array([count])):
        ends = run[:, None]
        firsts = np.arange(max(run[0] - LONGEST_PROMPT, 0), run[-1] - SHORTEST_PROMPT + 1)
        lengths = ends - firsts
        told = np.searchsorted(earliest_ends, ends, side="right") - np.searchsorted(latest_firsts, firsts)
        costs = totals[firsts] + _A_PROMPT + _A_SENTENCE_MORE * np.maximum(told - 1, 0) ** 2
        if run[0] < count:
            last_poses = np.where(reached < ends, reached, -count).max(axis=1, initial=-count, keepdims=True)
            costs += cut_costs[ends] + _A_POSE_IN_THE_TAIL * (last_poses >= ends - (_TAIL_SHARE * lengths).astype(int))
        costs += _UNEVENNESS * (is_inside[firsts] | is_inside[ends]) * (lengths / LONGEST_PROMPT) ** 2
        costs[(lengths < SHORTEST_PROMPT) | (lengths > LONGEST_PROMPT)] = np.inf
        totals[run] = costs.min(axis=1)
        before[run] = firsts[costs.argmin(axis=1)]
    cuts = [count]
    while cuts[-1]:
        cuts.append(int(before[cuts[-1]]))
    return cuts[::-1]


def _cut_costs(actor: Actor, sentences: Sequence[Stage]) -> Floats:
    """For beginning a prompt on each frame."""
    frames = np.arange(actor.frame_count + 1)
    follows_the_route = np.isin(frames - 1, actor.route.frames)
    follows_a_key = follows_the_route | np.isin(frames - 1, [key.frame for key in actor.keys])
    costs = np.where(follows_a_key, _A_CUT_INSIDE_A_STAGE, _A_CUT_WITH_NO_KEY)
    for sentence in sentences[1:]:
        late = frames - sentence.first_frame
        is_soon_after = (late >= 0) & (late <= _MOST_FRAMES_PAST_A_STAGE)
        is_borrowed = (late < 0) & (-late <= _MOST_FRAMES_BORROWED) & follows_the_route
        shares = np.maximum(late / _MOST_FRAMES_PAST_A_STAGE, -late / _MOST_FRAMES_BORROWED)
        costs = np.where(is_soon_after | is_borrowed, np.minimum(costs, shares), costs)
    costs[[0, -1]] = 0.0
    return costs


def _frames_of_new_poses(actor: Actor) -> Ints:
    """Where a whole pose is first reached. A key that only holds it may be lost in a tail."""
    whole = [key for key in actor.keys if key.is_whole]
    later = (key for before, key in pairwise(whole) if not key.pose.is_near(before.pose))
    return np.array([key.frame for key in (*whole[:1], *later)], int)


def _least_to_tell(sentence: Stage) -> float:
    """The frames of it that a prompt must have for its words to be in the prompt."""
    return min(sentence.frame_count / 2, _MOST_FRAMES_BORROWED + 1)


def _prompt(sentences: Sequence[Stage], first: int, end: int) -> Stage:
    def overlap(sentence: Stage) -> int:
        return min(end, sentence.last_frame + 1) - max(first, sentence.first_frame)

    main = max(sentences, key=overlap)
    told = [one for one in sentences if one is main or overlap(one) >= _least_to_tell(one)]
    text = joined([one.prompt for one in told if one.prompt] or [""])
    return Stage(name=main.name, prompt=text, first_frame=first, frame_count=end - first)
