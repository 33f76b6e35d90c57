"""Keeping the pose that a step ended in, for a while."""

from dataclasses import replace
from math import ceil

import numpy as np

from ..base.frame_rate import FPS
from ..body.poses import Poses
from ..interactions.phase import ObjectMotion, Way
from ..plan.phase import Keyed, SolvedPhase
from ..plan.stage import HIPS_AND_FEET, LONGEST_MOVE
from .situation import Situation

STAGE = "pause"


def waits(situation: Situation, last: SolvedPhase, frame_count: int) -> list[SolvedPhase]:
    """Phases to follow `last`, whose progress the situation has.

    Each holds Kimodo to the hips and the feet or the hands alone, since it takes few whole poses.
    """
    assert last.pose is not None
    progress = situation.progress
    held = progress.held
    prompts = situation.settings.prompts
    prompt = situation.prompt(prompts.wait_resting if progress.resting_in else prompts.wait, progress.noun)
    wait = SolvedPhase(
        name=STAGE,
        prompt=situation.while_holding(prompt) if held else prompt,
        seconds=0.0,
        pose=last.pose,
        contacts=tuple(replace(contact, start=0.0, bears=0.0) for contact in last.contacts),
        floor=last.floor,
        way=Way(),
        object_motion=ObjectMotion.NONE,
        load=held.load if held else None,
        track=Poses.of([last.pose, last.pose]),
        keyed=(Keyed(1.0, ("pelvis", *held.hands) if held else HIPS_AND_FEET, is_whole=False),),
        leads_in=True,
    )
    ends = np.linspace(0, frame_count, ceil(frame_count / LONGEST_MOVE) + 1).round()
    return [replace(wait, seconds=float(count) / FPS) for count in np.diff(ends)]
