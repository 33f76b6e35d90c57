"""What an action gives the pipeline: slots on furniture, ways to pose in a slot, and the steps around the pose."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import transform_points
from ..body.catalogue import skeleton_of
from ..body.pose import Pose
from ..body.rig import Rig, rig_of
from ..body.skeleton import Skeleton
from ..plan.carrying import Held
from ..plan.timeline import Step
from ..scene.model import Scene
from ..scene.obstacles import Obstacles
from ..scene.pieces import Piece, piece_containing
from ..schemas import START, KeyframeTarget, KimodoType, Proposal, Slot, SmartObjectBinding, Sockets
from ..settings import Settings
from ..solver.candidates import Candidate
from ..solver.limits import Limits
from ..solver.problem import Problem
from ..solver.reasons import Reason


@dataclass(frozen=True, eq=False)
class Progress:
    """Where earlier steps of a clip left things. A clip begins with all of it unknown.

    `position` is the spot that the person stands on or, if `seated`, will stand up onto.
    """

    scene: Scene | None = None
    position: Floats | None = None
    front: Floats | None = None
    held: Held | None = None
    seated: bool = False


@dataclass(frozen=True, eq=False)
class Situation:
    """One slot in its scene, with what every action derives from that."""

    scene: Scene
    slot: Slot
    settings: Settings
    progress: Progress = Progress()

    @cached_property
    def rig(self) -> Rig:
        return rig_of(skeleton_of(self.settings), self.settings.device)

    @cached_property
    def limits(self) -> Limits:
        return Limits(self.settings.limits, self.slot.overrides.limits)

    @cached_property
    def piece(self) -> Piece:
        return piece_containing(self.scene, self.slot.object)

    @cached_property
    def own(self) -> set[str]:
        """The objects that are the furniture itself, and not merely on it."""
        return set(self.scene.family(self.slot.object))

    @cached_property
    def ignored(self) -> set[str]:
        names = (name for name in self.slot.overrides.ignored_obstacles if name in self.scene)
        return {member for name in names for member in self.scene.family(name)}

    @cached_property
    def pins_world(self) -> Mapping[str, Floats]:
        to_world = self.scene[self.slot.object].object_to_world
        return {name: transform_points(to_world, pin) for name, pin in self.slot.overrides.pins.items()}

    @property
    def start(self) -> tuple[float, float] | None:
        """Where the walk begins: after the last step, else at the settings' point or the slot's own, if any."""
        if self.progress.position is not None:
            return vec3(self.progress.position)[:2]
        own = self.sockets_world(self.slot.sockets).get(START)
        return self.settings.start or (own.position[:2] if own else None)

    def prompt(self, template: str, noun: str, held: str = "") -> str:
        carried = held or (self.progress.held.noun if self.progress.held else "object")
        return template.replace("{noun}", noun).replace("{held}", carried)

    def sockets_world(self, sockets: Sockets) -> Sockets:
        to_world = self.scene[self.slot.object].object_to_world
        return {name: socket.to_world(to_world) for name, socket in sockets.items()}

    def obstacles(self, stance_to_world: Floats, reach: float, without: frozenset[str] = frozenset()) -> Obstacles:
        """What a person within `reach` of the stance frame's origin could touch."""
        origin = stance_to_world[:3, 3]
        near = self.scene.solids_within(origin - np.array([reach, reach, 0.3]), origin + np.array([reach, reach, 2.2]))
        kept = [item for item in near if item.name not in self.ignored and item.name not in without]
        # Nearer objects first, since each query is bounded by the best hit before it.
        return Obstacles(sorted(kept, key=lambda item: item.name not in self.own), stance_to_world, self.rig.device)


def joint_targets(pose: Pose) -> dict[str, KeyframeTarget]:
    """Where a pose has its pelvis, feet and hands."""
    names = pose.skeleton.names
    targets = {"pelvis": KeyframeTarget(names[0], vec3(pose.root_position), KimodoType.END_EFFECTOR, vec3(pose.front))}
    for name, limb in pose.skeleton.limbs.items():
        targets[name] = KeyframeTarget(
            names[limb.end], vec3(pose.positions[limb.end]), KimodoType(name.replace("_", "-"))
        )
    return targets


class Plan(NamedTuple):
    """The steps that lead through a key pose, and what stands in their way. With no route there are no steps,
    unless the slot is to be accepted anyway.
    """

    binding: SmartObjectBinding
    steps: tuple[Step, ...]
    reasons: tuple[Reason, ...]
    progress: Progress


class Attempt(Protocol):
    """One way to use a slot, such as from one side of a bench."""

    @property
    def name(self) -> str: ...

    @property
    def problem(self) -> Problem: ...

    def bind(self, candidate: Candidate) -> SmartObjectBinding:
        """Quick enough for every frame of a drag."""

    def plan(self, candidate: Candidate) -> Plan: ...


class Action(Protocol):
    needs_load: bool
    """Whether something must be in the hands first. If not, nothing may be."""

    def pieces(self, scene: Scene, names: Collection[str] | None) -> list[Piece]:
        """The things to look for slots on: those that have a part among `names`, or all."""

    def propose(self, scene: Scene, piece: Piece, skeleton: Skeleton) -> Proposal: ...

    def attempts(self, situation: Situation) -> Iterator[Attempt | Reason]:
        """The likeliest first. A reason stands for a way that is not worth a search."""
