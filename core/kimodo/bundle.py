"""A plan as Kimodo's `constraints.json` and `meta.json`. Kimodo's own limits are met here, and nowhere before."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import inverted, transform_directions, transform_points
from ..plan.plan import Actor, Plan, Route
from ..plan.stage import HIPS_AND_FEET, PoseKey, Stage
from ..retarget.plans import kimodo_keys
from ..schemas import KimodoType
from ..settings import Settings
from .entries import MOST_KEYS, Constraint, path_arrays, pose_constraint
from .folder import duration_of
from .prompts import prompts_of

SEATED_EFFECTORS = ("Hips", "LeftFoot", "RightFoot")


@dataclass(frozen=True, eq=False)
class PrimitiveConstraintBundle:
    """The content of Kimodo's two input files, with a stage for each of its prompts."""

    stages: tuple[Stage, ...]
    constraints: tuple[dict[str, Any], ...]
    meta: dict[str, Any]


def bundle(plan: Plan) -> PrimitiveConstraintBundle:
    """Kimodo starts every clip at its origin, facing +Z, so the whole plan is moved there."""
    actor = plan.actor
    world_to_kimodo = inverted(actor.kimodo_to_world)
    by_type: dict[KimodoType, list[PoseKey]] = {}
    for key in kimodo_keys(actor):
        for kind in _types_of(key):
            by_type.setdefault(kind, []).append(key)
    poses = (_poses(kind, keys, world_to_kimodo) for kind, keys in by_type.items())
    stages = prompts_of(actor)
    return PrimitiveConstraintBundle(
        stages=stages,
        constraints=(_root_path(actor, stages, world_to_kimodo), *poses),
        meta=meta_document(stages, plan.settings),
    )


def refusal_of(keys: Sequence[PoseKey]) -> str | None:
    """Why Kimodo could not take a clip with these keys."""
    counts = Counter(kind for key in keys for kind in _types_of(key))
    return f"Kimodo takes at most {MOST_KEYS} poses a clip" if max(counts.values()) > MOST_KEYS else None


def meta_document(stages: Sequence[Stage], settings: Settings) -> dict[str, Any]:
    generation = settings.generation
    return {
        "texts": [stage.prompt for stage in stages],
        "durations": [round(duration_of(stage.frame_count), 5) for stage in stages],
        "num_samples": generation.samples,
        "seed": settings.seed,
        "diffusion_steps": generation.diffusion_steps,
        "cfg": {
            "enabled": True,
            "text_weight": float(generation.text_weight),
            "constraint_weight": float(generation.constraint_weight),
        },
    }


def _types_of(key: PoseKey) -> list[KimodoType]:
    if key.is_whole:
        return [KimodoType.FULL_BODY]
    if key.parts == HIPS_AND_FEET:
        return [KimodoType.END_EFFECTOR]
    return [KimodoType(part.replace("_", "-")) for part in key.parts if part != "pelvis"]


def _with_keys_at_the_ends(actor: Actor, prompts: Sequence[Stage]) -> Route:
    """A prompt cannot see the keys after it, so one that ends on the way into a phase gets a key from its track."""
    keys = {frame: (spot, front) for frame, spot, front in zip(*actor.route, strict=True)}
    for end in (prompt.last_frame for prompt in prompts[:-1] if prompt.last_frame not in keys):
        for phase in actor.phases:
            if phase.track is not None and phase.first_frame <= end <= phase.last_frame:
                pose = phase.track[min(end - phase.first_frame + 1, len(phase.track) - 1)]
                keys[end] = np.r_[pose.root_position[:2], phase.floor], pose.front
    frames = sorted(keys)
    spots, fronts = (np.reshape([keys[frame][column] for frame in frames], (-1, 3)) for column in (0, 1))
    return Route(np.array(frames, np.int64), spots, fronts)


def _root_path(actor: Actor, prompts: Sequence[Stage], world_to_kimodo: Floats) -> dict[str, Any]:
    route = _with_keys_at_the_ends(actor, prompts)
    # On a frame that has a pose too, Kimodo lets the last entry win in silence.
    free = ~np.isin(route.frames, [key.frame for key in actor.keys])
    spots = transform_points(world_to_kimodo, route.positions[free])
    fronts = transform_directions(world_to_kimodo, route.fronts[free])
    frames = tuple(route.frames[free].tolist())
    return Constraint(type=str(KimodoType.ROOT_2D), frames=frames, arrays=path_arrays(spots, fronts)).document()


def _poses(kind: KimodoType, keys: Sequence[PoseKey], world_to_kimodo: Floats) -> dict[str, Any]:
    poses = {key.frame: key.pose.transformed(world_to_kimodo) for key in keys}
    return pose_constraint(kind, poses, SEATED_EFFECTORS).document()
