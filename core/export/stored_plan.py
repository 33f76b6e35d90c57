"""What `primitive_constraints.json` keeps of a plan beyond Kimodo's own files, under the key `plan`.

Positions and rotations are in Kimodo's space, as in `constraints.json`.
"""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from ..base.arrays import Floats, Vec3
from ..base.codec import Whole
from ..base.coordinates import inverted, transform_directions, transform_points
from ..base.errors import FieldError
from ..base.rotations import from_vectors, vectors_of
from ..body.poses import Poses
from ..body.skeleton import Skeleton
from ..interactions.contact import Contact
from ..interactions.phase import ObjectMotion, Way
from ..kimodo.bundle import PrimitiveConstraintBundle
from ..kimodo.folder import digest_of_keys
from ..plan.phase import SolvedPhase
from ..plan.plan import Actor, Plan, Route

PLAN_FORMAT = 3
"""A clip of format 1 has no `plan`."""
_METRE_DECIMALS = 5
_RADIAN_DECIMALS = 4


@dataclass(frozen=True)
class StoredTrack:
    root_positions: list[Vec3]
    local_joints_rot: list[list[Vec3]]

    def poses(self, skeleton: Skeleton, kimodo_to_world: Floats) -> Poses:
        shapes = {len(row) for row in self.local_joints_rot}
        if shapes != {len(skeleton.joints)} or len(self.root_positions) != len(self.local_joints_rot):
            raise FieldError("plan", f"has a track that is not a position and {len(skeleton.joints)} rotations a frame")
        poses = Poses(skeleton, np.array(self.root_positions), from_vectors(self.local_joints_rot))
        return poses.transformed(kimodo_to_world)


@dataclass(frozen=True)
class StoredLoad:
    object: str
    hands: tuple[str, ...]
    mass: float | None = None


@dataclass(frozen=True)
class StoredPhase:
    name: str
    stage: Whole
    """Its place among the plan's stages."""
    contacts: tuple[Contact, ...]
    way: Way
    object_motion: ObjectMotion
    floor: float = 0.0
    load: StoredLoad | None = None
    track: StoredTrack | None = None
    leads_in: bool = False


@dataclass(frozen=True)
class StoredRoute:
    frames: list[Whole]
    positions: list[Vec3]
    fronts: list[Vec3]

    def route(self, kimodo_to_world: Floats, frame_count: int) -> Route:
        if not len(self.frames) == len(self.positions) == len(self.fronts) > 0:
            raise FieldError("plan.route", "must have a position and a front for each of its frames")
        if self.frames != sorted(set(self.frames)) or self.frames[-1] >= frame_count:
            raise FieldError("plan.route", f"must have rising frames, under the clip's {frame_count}")
        positions = transform_points(kimodo_to_world, self.positions)
        return Route(np.array(self.frames), positions, transform_directions(kimodo_to_world, self.fronts))


@dataclass(frozen=True)
class StoredStage:
    name: str
    prompt: str
    frame_count: Whole


@dataclass(frozen=True)
class StoredPlan:
    phases: tuple[tuple[StoredPhase, ...], ...]
    """For each action of the clip, in order."""
    keys_digest: str = ""
    """The route and the tracks hold only while Kimodo's files still give this."""
    route: StoredRoute | None = None
    own_keys: StoredTrack | None = None
    """A character's own poses, one for each frame that has a key, since Kimodo's files have them retargeted."""
    stages: tuple[StoredStage, ...] | None = None
    """The plan's own, which Kimodo's prompts join and split. Without them, each prompt is a stage."""
    format: Whole = PLAN_FORMAT


def plan_document(plan: Plan, bundle: PrimitiveConstraintBundle) -> dict[str, Any]:
    actor = plan.actor
    world_to_kimodo = inverted(actor.kimodo_to_world)
    first_frames = [stage.first_frame for stage in actor.stages]
    stored = StoredPlan(
        phases=tuple(
            tuple(_stored(phase, first_frames.index(phase.first_frame), world_to_kimodo) for phase in task.phases)
            for task in actor.tasks
        ),
        own_keys=_own_keys(actor),
        stages=tuple(StoredStage(stage.name, stage.prompt, stage.frame_count) for stage in actor.stages),
        keys_digest=digest_of_keys(list(bundle.constraints), [stage.frame_count for stage in bundle.stages]),
        route=StoredRoute(
            frames=actor.route.frames.tolist(),
            positions=_rounded(transform_points(world_to_kimodo, actor.route.positions), _METRE_DECIMALS),
            fronts=_rounded(transform_directions(world_to_kimodo, actor.route.fronts), _METRE_DECIMALS),
        ),
    )
    return {key: value for key, value in msgspec.to_builtins(stored).items() if value is not None}


def _own_keys(actor: Actor) -> StoredTrack | None:
    if actor.skeleton is None or not actor.skeleton.is_character:
        return None
    by_frame = {key.frame: key.pose for key in actor.keys}
    return _stored_track(Poses.of([by_frame[frame] for frame in sorted(by_frame)]), inverted(actor.kimodo_to_world))


def _stored_track(poses_world: Poses, world_to_kimodo: Floats) -> StoredTrack:
    poses = poses_world.transformed(world_to_kimodo)
    return StoredTrack(
        root_positions=_rounded(poses.root_positions, _METRE_DECIMALS),
        local_joints_rot=_rounded(vectors_of(poses.local_rotations), _RADIAN_DECIMALS),
    )


def _stored(phase: SolvedPhase, stage: int, world_to_kimodo: Floats) -> StoredPhase:
    assert phase.track is not None
    return StoredPhase(
        name=phase.name,
        stage=stage,
        contacts=phase.contacts,
        way=phase.way,
        object_motion=phase.object_motion,
        floor=round(float(transform_points(world_to_kimodo, (0.0, 0.0, phase.floor))[1]), _METRE_DECIMALS),
        load=None if phase.load is None else StoredLoad(*phase.load),
        leads_in=phase.leads_in,
        track=_stored_track(phase.track, world_to_kimodo),
    )


def _rounded(values: Floats, decimals: int) -> Any:
    return (values.round(decimals) + 0.0).tolist()
