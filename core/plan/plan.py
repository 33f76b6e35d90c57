"""The plan: who does what, where and when. The preview, the exporters, the simulation and the check read only this."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.coordinates import transform_points
from ..body.skeleton import Skeleton
from ..interactions.catalogue import interactions
from ..interactions.interaction import Interaction
from ..interactions.phase import ObjectMotion
from ..scene.model import Scene, SceneObject
from ..scene.surroundings import Surroundings
from ..schemas import KeyframeTarget, ObjectSocket, Sockets
from ..settings import Settings
from .phase import SolvedPhase
from .stage import PoseKey, Stage

_UNMOVED = 1e-6
_OFF_THE_JOINT = 0.02


class Route(NamedTuple):
    """Frames (K,), spots (K, 3) on the floor, and fronts (K, 3), which are NaN where they are not given."""

    frames: Ints
    positions: Floats
    fronts: Floats


@dataclass(frozen=True, eq=False)
class Task:
    """One interaction, done in one slot. Its first phase that does not merely lead in ends in the key pose."""

    slot_id: str
    object: str
    sockets: Sockets
    targets: Mapping[str, KeyframeTarget]
    phases: tuple[SolvedPhase, ...]
    limits: Mapping[str, float]
    """All that its key pose was held to, by `code` or `code:part`."""
    own_limits: Mapping[str, float]
    """Those that the user gave this slot."""
    ignored_obstacles: tuple[str, ...]
    style: str = ""
    """The name of its key pose's. A clip of release 0.1.0 does not say."""
    own_interaction: Interaction | None = None
    """A clip's folder keeps the user's interaction that it was planned with, and so does without its file."""

    @property
    def action(self) -> str:
        return self.slot_id.partition(":")[0]

    @property
    def interaction(self) -> Interaction | None:
        return self.own_interaction or interactions().get(self.action)

    @property
    def anchor(self) -> ObjectSocket | None:
        interaction = self.interaction
        return self.sockets.get(interaction.anchor.name) if interaction and interaction.anchor else None

    @property
    def key_phase(self) -> SolvedPhase:
        return next(phase for phase in self.phases if not phase.leads_in)

    @property
    def key_frame(self) -> int:
        return self.key_phase.key_frame


class Carry(NamedTuple):
    """An object is in the hands from one frame to another."""

    object: str
    hands: tuple[str, ...]
    first_frame: int
    last_frame: int


@dataclass(frozen=True, eq=False)
class Actor:
    """One person's part, in the world. A plain Kimodo folder has no tasks, and no skeleton unless it has a pose."""

    skeleton: Skeleton | None
    kimodo_to_world: Floats
    """The stance frame of the first frame."""
    stages: tuple[Stage, ...]
    route: Route
    keys: tuple[PoseKey, ...]
    tasks: tuple[Task, ...] = ()
    name: str = ""
    start_frame: int = 0
    """When the clip begins in a shot. All its own frames count from zero."""

    @property
    def frame_count(self) -> int:
        return sum(stage.frame_count for stage in self.stages)

    @property
    def phases(self) -> tuple[SolvedPhase, ...]:
        return tuple(phase for task in self.tasks for phase in task.phases)

    @property
    def carries(self) -> tuple[Carry, ...]:
        found: list[Carry] = []
        is_holding = False
        for phase in self.phases:
            if phase.load is not None and not is_holding:
                found.append(Carry(phase.load.object, phase.load.hands, phase.key_frame, self.frame_count - 1))
                is_holding = True
            if phase.object_motion is ObjectMotion.SET_DOWN and is_holding:
                found[-1] = found[-1]._replace(last_frame=phase.last_frame)
                is_holding = False
        return tuple(found)

    def task_at(self, frame: int) -> Task | None:
        """The one that the person is on the way to or, past the last key pose, has done."""
        return next((task for task in self.tasks if task.key_frame >= frame), self.tasks[-1] if self.tasks else None)


@dataclass(frozen=True, eq=False)
class Plan:
    """`scene` is as the plan begins. `objects` has the matrix (T, 4, 4) of each one that moves, with its family."""

    name: str
    actors: tuple[Actor, ...]
    settings: Settings = field(default_factory=Settings)
    scene: Scene | None = None
    objects: Mapping[str, Floats] = field(default_factory=dict)
    moved_by_others: Mapping[str, Floats] = field(default_factory=dict)
    """Likewise, for what other actors of a shot move nearby meanwhile."""

    @property
    def actor(self) -> Actor:
        """A clip has one."""
        (only,) = self.actors
        return only

    @property
    def frame_count(self) -> int:
        return max(actor.frame_count for actor in self.actors)

    @property
    def moved_furniture(self) -> list[str]:
        """The objects that move without being carried, as a chair at a table does."""
        carried = {carry.object for actor in self.actors for carry in actor.carries}
        return [name for name in self.objects if name not in carried]

    def surroundings_at(self, frame: int, task: Task | None = None) -> Surroundings:
        """The scene with each object and each joint where the plan has it, less what a task ignores."""
        first = self.scene
        assert first is not None
        places = {
            # An exported mesh has its scale baked in, so only the move carries over.
            name: path[frame] @ np.linalg.pinv(path[0]) @ first[name].object_to_world
            for name, path in {**self.moved_by_others, **self.objects}.items()
            if name in first and not np.allclose(path[frame], path[0], rtol=0, atol=_UNMOVED)
        }
        scene = with_objects_at(first, places)
        return Surroundings(scene, self.settings.device).without(*(task.ignored_obstacles if task else ()))


def with_objects_at(scene: Scene, places: Mapping[str, Floats]) -> Scene:
    """Each with its family, unless a member of that has a place of its own."""
    moves: dict[str, Floats] = {}
    for name in sorted(places, key=lambda name: len(scene.ancestors(name))):
        if not np.allclose(places[name], scene[name].object_to_world, rtol=0, atol=_UNMOVED) or name in moves:
            moves |= dict.fromkeys(scene.family(name), places[name] @ np.linalg.pinv(scene[name].object_to_world))
    objects = (_moved(item, moves[item.name], moves) if item.name in moves else item for item in scene.objects)
    return replace(scene, objects=tuple(objects)) if moves else scene


def _moved(item: SceneObject, move: Floats, moving: Collection[str]) -> SceneObject:
    """Its joint's value follows, unless it has gone some other way, as the lid of a box that is carried does."""
    rests_on = item.rests_on if item.rests_on in moving else None
    moved = replace(item, object_to_world=move @ item.object_to_world, rests_on=rests_on)
    if item.joint is None:
        return moved
    value = item.joint.value_after(item.object_to_world, move)
    along_the_joint = transform_points(item.joint.moves_world(item.object_to_world, value), item.corners_world)
    if np.abs(along_the_joint - moved.corners_world).max() > _OFF_THE_JOINT:
        return moved
    return replace(moved, joint=replace(item.joint, value=value))
