"""What the pipeline hands back."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from .actions.entries.tried import TriedWay
from .actions.finders.room_scale import WrongScale
from .actions.situation import Progress
from .base.arrays import Floats
from .base.coordinates import stance_to_world
from .body.catalogue import skeleton_of
from .body.pose import Pose
from .interactions.reference import ReferencePose
from .plan.carrying import trajectories
from .plan.phase import SolvedPhase
from .plan.plan import Actor, Plan, Route, Task
from .plan.stage import EVERY_PART, HIPS_AND_FEET, PoseKey
from .plan.timeline import Step, Timeline
from .scene.articulation import GUESS, articulated
from .scene.model import Scene
from .schemas import Slot, SmartObjectBinding
from .settings import Settings
from .shot import Shot, ShotActor, ShotStep
from .solver.candidates import Candidate, Candidates
from .solver.reasons import Reason

_PARTS_BY_KEYFRAME_STYLE = {"end-effector": HIPS_AND_FEET, "limbs": EVERY_PART}


class WarmStart(NamedTuple):
    """Where an earlier search of the same slot ended, relative to where it began."""

    attempt: str
    offsets: Mapping[str, float]
    reference: ReferencePose | None = None
    """The pose that it began from, if that was not the interaction's own."""
    grips: Mapping[Hashable, Any] = MappingProxyType({})
    """The hands that were fitted to a load."""


@dataclass(frozen=True, eq=False)
class SlotResult:
    """A rejected slot still has the pose that came closest, if any was tried."""

    slot: Slot
    reasons: tuple[Reason, ...]
    best: Candidate | None = None
    binding: SmartObjectBinding | None = None
    timeline: Timeline | None = None
    candidates: Candidates = field(default_factory=Candidates)
    warm_start: WarmStart | None = None
    steps: tuple[Step, ...] = ()
    """All of the clip so far, which `timeline` lays out."""
    progress: Progress = field(default_factory=Progress)
    after: "SlotResult | None" = None
    """The action before this one in the same clip."""
    ways: tuple[TriedWay, ...] = ()
    """The ways into a seat that were tried for `best`, in order."""
    variation_of: str | None = None
    """The id of the slot, for each of its clips but the first."""
    choice: str = ""
    """The grasp or the side of the slot that was used."""
    actor: str = ""
    """Whose it is, in a shot."""
    own_settings: Settings | None = None
    """A variation's, which has a seed and perhaps a body of its own."""

    @property
    def id(self) -> str:
        return f"{self.slot.id}@{self.actor}" if self.actor else self.slot.id

    @property
    def style(self) -> str | None:
        """The name of the one that was fitted."""
        return None if self.binding is None else self.binding.findings.get("style")

    @property
    def key_poses(self) -> list[Pose]:
        return [part.pose for part in self.chain if part.pose is not None]

    @property
    def stops(self) -> list[tuple[TriedWay, Pose, Reason]]:
        """Each way in that failed, with the pose that it stops in. The one that the slot is rejected for is first."""
        found = [(way, way.pose or self.pose, way.reason) for way in self.ways]
        advised = {reason: reason for reason in self.reasons}  # equal to a way's, and perhaps with better advice
        stops = [(way, pose, advised.get(reason, reason)) for way, pose, reason in found if pose and reason]
        return sorted(stops, key=lambda stop: stop[2] not in self.reasons[:1])

    @property
    def own_steps(self) -> tuple[Step, ...]:
        return self.steps[len(self.after.steps) if self.after else 0 :]

    @property
    def own_phase_count(self) -> int:
        return sum(isinstance(step, SolvedPhase) for step in self.own_steps)

    @property
    def last_rest(self) -> "SlotResult":
        """The latest action of the clip that leaves the person resting. There must be one."""
        return next(part for part in reversed(self.chain) if part.slot.interaction.leaves.is_resting)

    @property
    def stage_frames(self) -> dict[str, int]:
        """The timing that the user gave the slots of its chain."""
        return {name: count for part in self.chain for name, count in part.slot.overrides.stage_frames.items()}

    @property
    def chain(self) -> tuple["SlotResult", ...]:
        """Every action of the clip, ending with this one."""
        return (*(self.after.chain if self.after else ()), self)

    @property
    def accepted(self) -> bool:
        return self.timeline is not None and all(r.is_among(self.slot.overrides.accept_anyway) for r in self.reasons)

    @property
    def pose(self) -> Pose | None:
        return None if self.best is None else self.best.pose

    def shed(self) -> None:
        """For a shot, which keeps a result for each of many people."""
        for step in (*self.steps, *(self.timeline.phases if self.timeline else ())):
            if isinstance(step, SolvedPhase) and step.track is not None:
                step.track.shed()

    def with_reasons(self, more: Iterable[Reason]) -> "SlotResult":
        """Those that the user has accepted come last."""
        accepted = self.slot.overrides.accept_anyway
        reasons = dict.fromkeys((*self.reasons, *more))
        return replace(self, reasons=tuple(sorted(reasons, key=lambda reason: reason.is_among(accepted))))


@dataclass(frozen=True, eq=False)
class Proposals:
    """Slots, and for each piece of furniture that has none, why not."""

    slots: tuple[Slot, ...]
    refusals: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    wrong_scale: WrongScale | None = None

    @property
    def first_refusal(self) -> str | None:
        return next(iter(self.refusals.values()), None)


class StepOutcome(NamedTuple):
    """A step that is not done has a `result` if it failed, and none if an earlier one did. Frames are the shot's."""

    step: ShotStep
    is_done: bool = False
    result: SlotResult | None = None
    first_frame: int = 0
    frame_count: int = 0
    key_frame: int = 0
    """That of its last key pose."""
    waits_for: str = ""
    """The actor who keeps it from beginning for `waited_frames`."""
    waited_frames: int = 0


@dataclass(frozen=True, eq=False)
class Performance:
    """One actor's part of a shot. The `clip` has all the steps that are done, and `actor` says what was chosen."""

    actor: ShotActor
    settings: Settings
    start_frame: int
    clip: SlotResult | None
    steps: tuple[StepOutcome, ...]
    standing: Pose | None = None
    """On their start, where someone who has no clip stays for the whole shot."""

    @property
    def failure(self) -> SlotResult | None:
        return next((one.result for one in self.steps if not one.is_done), None)


class ObjectMove(NamedTuple):
    """An object's matrices (T, 4, 4), from a frame of a shot on."""

    object: str
    first_frame: int
    path: Floats


@dataclass(frozen=True, eq=False)
class ShotResult:
    """`unused` are the slots that nobody could take, when a scene is filled with people."""

    performances: tuple[Performance, ...]
    object_moves: tuple[ObjectMove, ...]
    sockets: tuple[Slot, ...] = ()
    unused: tuple[SlotResult, ...] = ()

    @property
    def as_played(self) -> Shot:
        return Shot(tuple(one.actor for one in self.performances), self.sockets)

    @property
    def results(self) -> tuple[SlotResult, ...]:
        own = (result for one in self.performances for result in (one.clip, one.failure) if result is not None)
        return (*own, *self.unused)

    @property
    def frame_count(self) -> int:
        timelines = ((one.start_frame, one.clip.timeline) for one in self.performances if one.clip)
        return max((start + timeline.frame_count for start, timeline in timelines if timeline), default=0)


@dataclass(frozen=True, eq=False)
class SceneResult:
    """`slots` holds a result for each enabled slot of `proposals`, and a rejection for a named object with none.

    A slot's further variations follow its own result. For a `shot`, it holds each actor's clip and failed step instead.
    """

    scene: Scene
    settings: Settings
    proposals: Proposals
    slots: tuple[SlotResult, ...]
    shot: ShotResult | None = None

    @property
    def accepted(self) -> tuple[SlotResult, ...]:
        return tuple(result for result in self.slots if result.accepted)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.scene.warnings + self.proposals.warnings + skeleton_of(self.settings).warnings + self._shortfalls

    @property
    def _shortfalls(self) -> tuple[str, ...]:
        if (count := len(self.accepted)) < self.settings.people:
            why = "" if self.proposals.slots else ", since no socket was found"
            return (f"Only {count} of {self.settings.people} people found a place{why}",)
        wanted = self.settings.variations
        counts = Counter(result.variation_of or result.slot.id for result in self.accepted)
        return tuple(
            f"{slot_id} has only {count} of {wanted} variations that are valid and clearly different"
            for slot_id, count in counts.items()
            if count < wanted
        )


def scene_for(scene: Scene, results: Iterable[SlotResult]) -> Scene:
    """With the joints of the doors and drawers that some results move, and each such part as an object of its own."""
    slots = (part.slot for result in results for part in result.chain)
    hosts = [slot.object for slot in slots if slot.interaction.moves_a_part]
    return articulated(scene, hosts) if hosts else scene


def plan_of(scene: Scene, result: SlotResult, settings: Settings) -> Plan:
    """What every later stage reads. The result must have a timeline."""
    scene = scene_for(scene, [result])
    timeline = result.timeline
    assert timeline is not None and result.pose is not None
    phases = iter(timeline.phases)
    tasks = tuple(_task_of(part, tuple(islice(phases, part.own_phase_count))) for part in result.chain)
    frames, positions, fronts = map(np.array, zip(*timeline.root_keys, strict=True))
    actor = Actor(
        skeleton=result.pose.skeleton,
        kimodo_to_world=stance_to_world(positions[0], fronts[0]),
        stages=timeline.stages,
        route=Route(frames, positions, fronts),
        keys=tuple(_in_style(key, settings.keyframe) for key in timeline.pose_keys),
        tasks=tasks,
    )
    settings = result.own_settings or settings
    plan = Plan(name=result.slot.id, actors=(actor,), settings=settings, scene=scene, objects=trajectories(timeline))
    for name in plan.moved_furniture if settings.chairs == "ready" else ():
        scene = scene.with_object_at(name, plan.objects[name][0])
    return replace(plan, scene=without_idle_guesses(scene, plan.objects))


def without_idle_guesses(scene: Scene, moved: Collection[str]) -> Scene:
    """A joint that was only guessed counts where something turns on it."""
    guessed = (item.name for item in scene.objects if item.joint is not None and item.joint.source == GUESS)
    return scene.with_joints({name: None for name in guessed if name not in moved})


def _task_of(result: SlotResult, phases: tuple[SolvedPhase, ...]) -> Task:
    assert result.binding is not None and result.best is not None
    overrides = result.slot.overrides
    return Task(
        slot_id=result.slot.id,
        object=result.slot.object,
        sockets=result.binding.sockets,
        targets=result.binding.targets,
        phases=phases,
        limits={**overrides.limits, **{key: limit for key, (_, limit) in result.best.measured.items()}},
        own_limits=overrides.limits,
        ignored_obstacles=overrides.ignored_obstacles,
        style=result.style or "",
    )


def _in_style(key: PoseKey, keyframe_style: str) -> PoseKey:
    """The user may hold a motion to less than the whole of each pose."""
    if key.is_whole and keyframe_style in _PARTS_BY_KEYFRAME_STYLE:
        return key._replace(parts=_PARTS_BY_KEYFRAME_STYLE[keyframe_style], is_whole=False)
    return key
