"""What varies between the clips of a slot besides the pose: start, route, speed, timing, words, seed and body."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from ..actions.fitting.habits import random_for
from ..actions.waiting import STAGE as PAUSE
from ..actions.walking import OpeningWalk
from ..body.model_files import model_file, shape_count_of
from ..interactions.catalogue import own_interactions
from ..kimodo.bundle import refusal_of
from ..plan.carrying import Carrying
from ..plan.phase import SolvedPhase
from ..plan.timeline import Step, Turn, Walk, lay_out
from ..results import SlotResult
from ..scene.model import Scene
from ..scene.routes import Whim
from ..schemas import Slot
from ..settings import SEED_COUNT, Prompts, Settings
from ..shot import FASTEST_WALK, SLOWEST_WALK
from .wording import Pace, Wording

_SPEED_FACTORS = (0.72, 1.3)
_SLOW_WALK = 0.95
_QUICK_WALK = 1.25
_TIME_FACTORS = (0.88, 1.35)
_SLOW_MOVE = 1.2
_QUICK_MOVE = 0.97
# SMPL's first beta is mostly height, and its second girth. They are few, since each body is built and kept.
_BETAS = ((-1.5, -1.0, -0.5, 0.5, 1.0, 1.5), (-1.0, 0.0, 1.0))
_PLACE_STEP = 0.0137  # metres; no round place lies on the edge of a step


def random_for_clips(scene: Scene, slot: Slot, seed: int) -> np.random.Generator:
    """Many rooms have the same chair under the same name, so the scene's name and the chair's place count too."""
    place = scene[slot.object].object_to_world[:3, 3] if slot.object in scene else np.zeros(3)
    where = repr((Path(scene.name).stem, np.round(place / _PLACE_STEP).astype(int).tolist()))
    of_the_slot = random_for(scene if slot.object in scene else None, slot, seed).integers(SEED_COUNT)
    return np.random.default_rng([of_the_slot, crc32(where.encode(errors="replace"))])


def with_another_body(settings: Settings, random: np.random.Generator) -> Settings:
    """Only a model file of the SMPL family has other sizes. Betas that the user gave are kept."""
    if not settings.body_model or any(settings.betas) or settings.rest_joints:
        return settings
    betas = _BETAS[: shape_count_of(model_file(Path(settings.body_model).expanduser()))]
    return replace(settings, betas=tuple(float(random.choice(values)) for values in betas)) if betas else settings


def in_other_words(result: SlotResult, settings: Settings, random: np.random.Generator) -> SlotResult:
    """With a seed of its own too. Its keys stay as they are."""
    return _varied(result, result.steps, np.ones(len(result.steps)), settings, random)


def in_another_manner(result: SlotResult, settings: Settings, random: np.random.Generator) -> SlotResult:
    """The poses and the ways between them were checked, so those keep their shapes and change only their pace."""
    steps = _by_another_way(result.steps, Whim.drawn(random))
    walking = 1 / random.uniform(*_SPEED_FACTORS)
    factors = [walking if _is_a_walk(step) else random.uniform(*_TIME_FACTORS) for step in steps]
    varied = _varied(result, steps, factors, settings, random)
    assert varied.timeline is not None
    # A longer carry has more keys for the hands.
    return in_other_words(result, settings, random) if refusal_of(varied.timeline.pose_keys) else varied


def _by_another_way(steps: Sequence[Step], whim: Whim) -> Sequence[Step]:
    walk = steps[0]
    if not isinstance(walk, OpeningWalk) or not (others := walk.destination.another_way(walk.path[-1], whim)):
        return steps
    renamed = (replace(new, name=old.name) for new, old in zip(others, steps, strict=False))  # type: ignore[type-var]
    return (*renamed, *steps[len(others) :])


def _is_a_walk(step: Step) -> bool:
    return isinstance(step.step if isinstance(step, Carrying) else step, Walk)


def _varied(
    result: SlotResult,
    steps: Sequence[Step],
    time_factors: Sequence[float] | np.ndarray,
    settings: Settings,
    random: np.random.Generator,
) -> SlotResult:
    wording = Wording(random, _own_templates(result, settings))
    # The walks are worded first, since a small turn before one has its prompt, and must tell its pace.
    numbers = sorted(range(len(steps)), key=lambda number: not _is_a_walk(steps[number]))
    by_number = {number: _retimed(steps[number], float(time_factors[number]), wording) for number in numbers}
    own_steps = tuple(by_number[number] for number in range(len(steps)))
    return replace(
        result,
        steps=own_steps,
        timeline=lay_out(own_steps, result.stage_frames),
        own_settings=replace(settings, seed=int(random.integers(SEED_COUNT))),
    )


def _retimed(step: Step, time_factor: float, wording: Wording) -> Step:
    if isinstance(step, Carrying):
        inner = _retimed(step.step, time_factor, wording)
        assert isinstance(inner, Walk | Turn)
        return replace(step, step=inner)
    if isinstance(step, Walk):
        speed = float(np.clip(step.speed / time_factor, SLOWEST_WALK, FASTEST_WALK))
        pace = Pace.SLOW if speed < _SLOW_WALK else Pace.QUICK if speed > _QUICK_WALK else Pace.USUAL
        return Walk(wording.of(step.prompt, pace), step.path, speed, step.name)
    assert isinstance(step, Turn | SolvedPhase)
    if step.name == PAUSE:  # it lasts as long as the user asked
        return step
    pace = Pace.SLOW if time_factor > _SLOW_MOVE else Pace.QUICK if time_factor < _QUICK_MOVE else Pace.USUAL
    prompt = wording.of(step.prompt, pace)
    if isinstance(step, Turn):
        return replace(step, prompt=prompt, half_turn_seconds=time_factor * step.half_turn_seconds)
    return replace(step, prompt=prompt, seconds=time_factor * step.seconds)


def _own_templates(result: SlotResult, settings: Settings) -> list[str]:
    """The prompts that the user has changed in the settings, and those of their own interactions."""
    given = {entry.default: getattr(settings.prompts, entry.name) for entry in fields(Prompts)}
    templates = [text for usual, text in given.items() if text != usual]
    for part in (part for part in result.chain if part.slot.action in own_interactions()):
        templates += [step.prompt for step in part.own_steps if isinstance(step, SolvedPhase)]
    return templates
