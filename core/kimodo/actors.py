"""What a Kimodo folder asks of a motion, as a plan's actor: its stages, its route and its keys."""

from itertools import accumulate

import numpy as np

from ..base.arrays import Floats, unit
from ..base.coordinates import Y_UP_TO_Z_UP, transform_directions, transform_points
from ..base.errors import SmartSocketsError
from ..base.input_limits import MAX_FRAMES
from ..body.skeleton import Skeleton
from ..plan.plan import Actor, Route
from ..plan.stage import PoseKey, Stage
from ..schemas import KimodoType
from .entries import GROUND, HEADING
from .folder import KimodoFolder


def actor_of(kimodo: KimodoFolder, skeleton: Skeleton | None) -> Actor:
    """A folder that was not planned in a scene stands at the origin, facing -Y. Keys past its end are dropped."""
    to_world = Y_UP_TO_Z_UP if kimodo.kimodo_to_world is None else kimodo.kimodo_to_world
    counts = kimodo.stage_frames
    if sum(counts) > MAX_FRAMES:
        raise SmartSocketsError(f"the clip has {sum(counts):,} frames, past the limit of {MAX_FRAMES:,}")
    prompts = kimodo.meta.get("texts") or [kimodo.meta["text"]]
    rows = zip(prompts, accumulate(counts, initial=0), counts, strict=False)
    stages = tuple(Stage(f"stage {number}", *row) for number, row in enumerate(rows, 1))
    keys = [
        PoseKey(frame, entry.pose(row, skeleton).transformed(to_world), entry.parts, entry.type == KimodoType.FULL_BODY)
        for entry in kimodo.constraints
        for row, frame in enumerate(entry.frames)
        if entry.has_poses and skeleton is not None and frame < sum(counts)
    ]
    keys.sort(key=lambda key: key.frame)
    return Actor(skeleton, to_world, stages, _route(kimodo, to_world), tuple(keys))


def _route(kimodo: KimodoFolder, to_world: Floats) -> Route:
    keys: dict[int, Floats] = {}
    for entry in (entry for entry in kimodo.constraints if entry.type == KimodoType.ROOT_2D):
        headings = entry.arrays.get(HEADING, np.full((len(entry.frames), 2), np.nan))
        keys |= dict(zip(entry.frames, np.c_[entry.arrays[GROUND], headings], strict=True))
    frames = np.array(sorted(frame for frame in keys if frame < sum(kimodo.stage_frames)), np.int64)
    left, ahead, cosine, sine = np.reshape([keys[frame] for frame in frames], (-1, 4)).T
    level = np.zeros(len(frames))
    positions = transform_points(to_world, np.c_[left, level, ahead])
    return Route(frames, positions, unit(transform_directions(to_world, np.c_[sine, level, cosine])))
