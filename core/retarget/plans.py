"""Between a character's plan and Kimodo's own skeleton, which is all that Kimodo's files can hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.compute import CPU
from ..base.coordinates import inverted
from ..body.catalogue import SMPL_FAMILY, kimodo_skeleton_for
from ..body.poses import Poses
from ..body.rig import rig_of
from ..body.skeleton import Skeleton
from ..plan.plan import Actor
from ..plan.stage import PoseKey
from ..plan.track import FEET, Track, about_up
from .anchors import Anchor
from .goals import leg_ratio, track_for
from .holds import Holds
from .motions import Retargeted, retargeted

_SAME_SIZE = 0.03  # of a leg


def keys_on(skeleton: Skeleton, actor: Actor) -> tuple[PoseKey, ...]:
    """The actor's keys, with the same contacts on another body."""
    if not actor.keys or actor.keys[0].pose.skeleton is skeleton:
        return actor.keys
    if skeleton.has_bones_of(actor.keys[0].pose.skeleton):
        return tuple(key._replace(pose=replace(key.pose, skeleton=skeleton)) for key in actor.keys)
    holds = Holds.of(actor, actor.frame_count).rows([key.frame for key in actor.keys])
    poses = Poses.of([key.pose for key in actor.keys]).transformed(inverted(actor.kimodo_to_world))
    track = track_for(skeleton, poses, holds)
    if not (poses.skeleton.is_character or skeleton.is_character):  # a character's keys are solved for it
        _keep_what_was_checked(track, skeleton, poses, holds)
    moved = track.poses(rig_of(skeleton, CPU)).transformed(actor.kimodo_to_world)
    return tuple(key._replace(pose=moved[row]) for row, key in enumerate(actor.keys))


def _keep_what_was_checked(track: Track, target: Skeleton, poses: Poses, holds: Holds) -> None:
    """A sitter with shorter thighs sits further forward, or their shins would be in the seat.

    A body of much the same size, as Kimodo's SMPL-X is to ours, also keeps its wrists and ankles on their targets.
    """
    source = poses.skeleton
    if abs(leg_ratio(source, target) - 1) < _SAME_SIZE:
        for name, limb in source.limbs.items():
            axes = [0, 2] if name in FEET else [0, 1, 2]  # an ankle has its own height over the sole
            track.goals.limbs[name].position[:, axes] = poses.positions[:, limb.end][:, axes]
    ahead = about_up(track.goals.root.angles[:, 0])[..., 2]
    knees = poses.positions[:, [source.limbs[foot].lower for foot in FEET]]
    own_knees = track.poses(rig_of(target, CPU)).positions[:, [target.limbs[foot].lower for foot in FEET]]
    behind = np.einsum("tka,ta->tk", knees - own_knees, ahead).max(axis=1)
    track.goals.root.position[:] += (holds.seat * (1 - holds.bed) * np.maximum(behind, 0.0))[:, None] * ahead


def keys_for(motion_skeleton: Skeleton, actor: Actor) -> tuple[PoseKey, ...]:
    """Those that a motion was asked to meet. Kimodo's SMPL-X body is not the clip's, and gets keys of its own."""
    own = actor.skeleton
    is_fitted = own is not None and own.name in SMPL_FAMILY and motion_skeleton.names == own.names
    return keys_on(motion_skeleton, actor) if is_fitted else kimodo_keys(actor)


def kimodo_keys(actor: Actor) -> tuple[PoseKey, ...]:
    return actor.keys if actor.skeleton is None else keys_on(kimodo_skeleton_for(actor.skeleton), actor)


def on_kimodos_skeleton(actor: Actor, poses_world: Poses) -> Poses:
    """A motion of the actor's body as Kimodo's files have it, and in Kimodo's space."""
    if not poses_world.skeleton.is_character:
        return poses_world.transformed(inverted(actor.kimodo_to_world))
    target = kimodo_skeleton_for(poses_world.skeleton)
    moved = with_keys_exchanged(actor, poses_world, target, actor.keys, kimodo_keys(actor))
    return moved.poses.transformed(inverted(actor.kimodo_to_world))


def with_keys_exchanged(
    actor: Actor, poses_world: Poses, target: Skeleton, source_keys: Sequence[PoseKey], target_keys: Sequence[PoseKey]
) -> Retargeted:
    """In the world. Where the motion meets one of the source's keys, the result meets the target's."""
    to_kimodo = inverted(actor.kimodo_to_world)
    anchors: dict[int, Anchor] = {}
    for source, own in zip(source_keys, target_keys, strict=True):
        parts = (*anchors[own.frame].parts, *own.parts) if own.frame in anchors else own.parts
        anchors[own.frame] = Anchor(
            own.frame, source.pose.transformed(to_kimodo), own.pose.transformed(to_kimodo), parts
        )
    holds = Holds.of(actor, len(poses_world))
    moved = retargeted(poses_world.transformed(to_kimodo), target, holds, [anchors[frame] for frame in sorted(anchors)])
    return moved._replace(poses=moved.poses.transformed(actor.kimodo_to_world))
