"""The preview's walkers that come from clips: by a library, or by the networks that were trained on one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from ...actions.standing import standing_goals
from ...base.arrays import Floats, unit
from ...base.curves import blurred, smooth_step
from ...body.ik import solve
from ...body.poses import Poses
from ...body.rig import rig_of
from ...body.skeleton import Skeleton
from ...plan.ground import Ground
from ..preview.compose import Walker
from .blending import blended
from .features import pose_features
from .frames import Frames
from .learned import play_model
from .library import Library
from .model_folder import read_description
from .playing import Played, play
from .stances import with_feet_pinned

_SETTLING = 18  # frames over which the clips give way to standing at ease
_EASING_IN = 8
_STRAYING_BLUR = 2.0
_MOST_SWAY = 0.045  # of the hips from the route, whose clearance was planned for a body on it


def library_walker(library: Library, device: str = "cpu") -> Walker:
    return partial(_walk, partial(play, library), device)


def model_walker(folder: str | Path, skeleton: Skeleton, device: str = "cpu") -> Walker:
    folder = Path(folder).expanduser().absolute()
    read_description(folder).require_skeleton(skeleton, folder)
    return partial(_walk, partial(play_model, folder), device)


def _walk(
    player: Callable[[Floats, Ground], Played], device: str, start: Poses, spots: Floats, fronts: Floats
) -> Poses:
    skeleton = start.skeleton
    count = len(spots)
    if count < 2:
        return start
    rig = rig_of(skeleton, device)
    route = Ground(spots, np.unwrap(np.arctan2(*fronts.T[::2])))
    at_rest = Ground(spots[[0, 0, 0]], route.yaws[[0, 0, 0]])
    played = player(pose_features(start.rows([0, 0, 0]), at_rest)[0], route)
    standing = solve(rig, standing_goals(skeleton, np.zeros((1, 3)))).poses()
    frames = np.arange(count)
    settling = min(_SETTLING, count - 1)
    settled = smooth_step((frames - (count - 1 - settling)) / settling)
    blend = blended(
        Frames.still(start, route.at(np.zeros(1))),
        played.frames,
        played.jumps,
        Frames.still(standing, Ground(np.zeros((1, 3)), np.zeros(1))),
        settled,
    )
    astray = np.c_[played.root.positions - spots, played.root.yaws - route.yaws]
    astray = blurred(astray, _STRAYING_BLUR, "symmetric") * (smooth_step(frames / _EASING_IN) * (1 - settled))[:, None]
    poses = blend.poses(skeleton, Ground(spots + astray[:, :3], route.yaws + astray[:, 3]))
    return with_feet_pinned(rig, _near(poses, spots), played.frames.contacts > 0.5, spots[:, 1])


def _near(poses: Poses, spots: Floats) -> Poses:
    """A soft limit, which leaves a small sway and the first pose as they are."""
    sway = (poses.root_positions - spots) * (1.0, 0.0, 1.0)
    most = _MOST_SWAY * poses.skeleton.size
    limited = unit(sway) * most * np.tanh(np.linalg.norm(sway, axis=1, keepdims=True) / most)
    shifts = (limited - sway) * smooth_step(np.arange(len(spots)) / _EASING_IN)[:, None]
    return Poses(poses.skeleton, poses.root_positions + shifts, poses.local_rotations)
