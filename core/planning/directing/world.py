"""Where everyone and everything is once some steps are done, whenever they may happen."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats
from ...body.figure import figure_of
from ...body.pose import Pose
from ...plan.phase import SolvedPhase
from ...results import SlotResult
from ...scene.crowd import Bystander
from ...scene.model import Scene, SceneObject
from ...solver.sweeps import boxes_meet

_VERTICES_A_SEGMENT = 60
_BESIDE_AN_ACT = 1.2  # of the hips: whatever moves nearer than this may be in the way of a limb
_MOVED_FROM = 1e-6


def bystander(name: str, pose: Pose) -> Bystander:
    figure = figure_of(pose.skeleton, _VERTICES_A_SEGMENT)
    return Bystander(name, *figure.posed(pose), figure.faces)


@dataclass(frozen=True, eq=False)
class Act:
    """A solved step. It was solved among objects that were `seen` changed, and leaves others `changed`."""

    actor: int
    label: str
    result: SlotResult
    before: "Act | None"
    """The same person's last."""
    seen: Mapping[str, SceneObject]
    changed: Mapping[str, SceneObject]

    @property
    def parts(self) -> tuple[SlotResult, ...]:
        """Getting up and opening doors may come before the step's own action."""
        return self.result.chain[len(self.before.result.chain) if self.before else 0 :]

    @property
    def last_phase(self) -> SolvedPhase:
        phase = self.result.steps[-1]
        assert isinstance(phase, SolvedPhase)
        return phase

    @cached_property
    def person(self) -> Bystander:
        assert self.last_phase.pose is not None
        return bystander(self.label, self.last_phase.pose)

    @cached_property
    def trodden(self) -> Floats:
        """The spots (N, 3) of the floor under the hips, and under the corners of what is pulled or swung."""
        timeline = self.result.timeline
        assert timeline is not None
        first = self.before.result.timeline.frame_count if self.before and self.before.result.timeline else 0
        tracks = [one.track for one in timeline.phases if one.first_frame >= first and one.track is not None]
        spots: list[ArrayLike] = [[key.position for key in timeline.root_keys if key.frame >= first]]
        spots += [track.root_positions[:: len(track) // 8 + 1] for track in tracks]
        spots += [item.corners_world for item in self.changed.values() if item.joint is not None]
        level = np.concatenate([np.reshape(some, (-1, 3)) for some in spots])[:, :2]
        return np.c_[level, np.full(len(level), self.last_phase.floor)]


@dataclass(frozen=True, eq=False)
class World:
    """`acts` has each actor's last, and `movers` who last moved an object."""

    scene: Scene
    as_built: Scene
    people: Mapping[int, Bystander]
    trodden: tuple[Floats, ...]
    acts: Mapping[int, Act] = field(default_factory=dict)
    changed: Mapping[str, SceneObject] = field(default_factory=dict)
    movers: Mapping[str, int] = field(default_factory=dict)

    def act_of(self, actor: int, label: str, result: SlotResult) -> Act:
        """What the person holds is with them, so that nobody else finds it where it was."""
        progress = result.progress
        scene = progress.scene or self.scene
        if (held := progress.held) is not None and progress.position is not None and progress.front is not None:
            place = held.object_at(progress.position, progress.front) if progress.held_at is None else progress.held_at
            scene = scene.with_object_at(held.object, place)
        changed = {
            one.name: one for one in scene.objects if one.name not in self.scene or self.scene[one.name] is not one
        }
        return Act(actor, label, result, self.acts.get(actor), seen=self.changed, changed=changed)

    def after(self, act: Act) -> "World":
        objects = {item.name: item for item in self.scene.objects} | dict(act.changed)
        moved = [name for name, item in act.changed.items() if self._has_moved(item)]
        return replace(
            self,
            scene=replace(self.scene, objects=tuple(objects.values())) if act.changed else self.scene,
            people={**self.people, act.actor: act.person},
            trodden=(*self.trodden, act.trodden),
            acts={**self.acts, act.actor: act},
            changed={**self.changed, **act.changed},
            movers={**self.movers, **dict.fromkeys(moved, act.actor)},
        )

    def changed_since(self, act: Act) -> list[str]:
        """The objects near an act that are not where they were when it was solved."""
        near = np.array([act.trodden.min(axis=0), act.trodden.max(axis=0)])
        names = (name for name in (*act.seen, *self.changed) if act.seen.get(name) is not self.changed.get(name))
        return [
            name
            for name in dict.fromkeys(names)
            if name not in self.as_built
            or any(
                boxes_meet(places.get(name, self.as_built[name]).bounds_world, near, _BESIDE_AN_ACT)
                for places in (act.seen, self.changed)
            )
        ]

    def users_besides(self, actor: int) -> dict[str, str]:
        """Who rests in each slot or holds each object, by its id or its name."""
        users = {}
        for act in (act for act in self.acts.values() if act.actor != actor):
            progress = act.result.progress
            if progress.held is not None:
                users[progress.held.object] = act.label
            if progress.resting_in is not None:
                users[act.result.last_rest.slot.id] = act.label
        return users

    def _has_moved(self, item: SceneObject) -> bool:
        """Finding a door's joint changes the objects around it too."""
        if item.name not in self.scene:
            return item.joint is not None
        return bool(np.abs(item.object_to_world - self.scene[item.name].object_to_world).max() > _MOVED_FROM)
