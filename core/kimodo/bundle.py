"""A timeline as Kimodo's `constraints.json` and `meta.json`."""

from collections.abc import Sequence
from typing import Any

from ..base.arrays import Floats
from ..base.coordinates import (
    inverted,
    kimodo_ground,
    kimodo_heading,
    stance_to_world,
    transform_directions,
    transform_points,
)
from ..body.pose import Pose
from ..plan.timeline import FPS, PoseKey, RootKey, Timeline
from ..schemas import KimodoType, PrimitiveConstraintBundle, SmartObjectBinding, Stage
from ..settings import Settings
from .entries import pose_constraint, rounded

SEATED_EFFECTORS = ("Hips", "LeftFoot", "RightFoot")
_TYPES_BY_STYLE = {
    "fullbody": (KimodoType.FULL_BODY,),
    "end-effector": (KimodoType.END_EFFECTOR,),
    "limbs": (KimodoType.LEFT_FOOT, KimodoType.RIGHT_FOOT, KimodoType.LEFT_HAND, KimodoType.RIGHT_HAND),
}


def bundle(
    binding: SmartObjectBinding, timeline: Timeline, key_pose: Pose, settings: Settings
) -> PrimitiveConstraintBundle:
    """Kimodo starts every clip at its origin, facing +Z, so the whole plan is moved there."""
    first = timeline.root_keys[0]
    kimodo_to_world = stance_to_world(first.position, first.front)
    world_to_kimodo = inverted(kimodo_to_world)
    posed = {key.frame for key in timeline.pose_keys}  # on a shared frame, Kimodo lets the last entry win in silence
    constraints = [_root_path([key for key in timeline.root_keys if key.frame not in posed], world_to_kimodo)]
    by_kind: dict[KimodoType, list[PoseKey]] = {}
    for key in timeline.pose_keys:
        for kind in key.kinds or _TYPES_BY_STYLE[settings.keyframe]:
            by_kind.setdefault(kind, []).append(key)
    constraints += [_poses(kind, keys, world_to_kimodo) for kind, keys in by_kind.items()]
    key_frame, meta = timeline.frame_of(key_pose), meta_document(timeline.stages, settings)
    return PrimitiveConstraintBundle(binding, timeline.stages, key_frame, tuple(constraints), meta, kimodo_to_world)


def _root_path(keys: Sequence[RootKey], world_to_kimodo: Floats) -> dict[str, Any]:
    frames, positions, fronts = zip(*keys, strict=True)
    return {
        "type": str(KimodoType.ROOT_2D),
        "frame_indices": list(frames),
        "smooth_root_2d": rounded(kimodo_ground(transform_points(world_to_kimodo, positions))).tolist(),
        "global_root_heading": rounded(kimodo_heading(transform_directions(world_to_kimodo, fronts))).tolist(),
    }


def _poses(kind: KimodoType, keys: Sequence[PoseKey], world_to_kimodo: Floats) -> dict[str, Any]:
    poses = {key.frame: key.pose.transformed(world_to_kimodo) for key in keys}
    return pose_constraint(kind, poses, SEATED_EFFECTORS).document()


def meta_document(stages: Sequence[Stage], settings: Settings) -> dict[str, Any]:
    generation = settings.generation
    return {
        "texts": [stage.prompt for stage in stages],
        # Kimodo rounds `duration * 30` down, which would lose a frame to floating point.
        "durations": [round((stage.frame_count + 0.01) / FPS, 5) for stage in stages],
        "num_samples": generation.samples,
        "seed": settings.seed,
        "diffusion_steps": generation.diffusion_steps,
        "cfg": {
            "enabled": True,
            "text_weight": float(generation.text_weight),
            "constraint_weight": float(generation.constraint_weight),
        },
    }
