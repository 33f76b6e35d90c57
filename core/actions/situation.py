"""One slot in its scene, and where earlier steps have left the person."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import inverted, transform_points
from ..body.catalogue import skeleton_of
from ..body.rig import Rig, rig_of
from ..body.skeleton import Skeleton
from ..interactions.interaction import Interaction, RegionRole
from ..interactions.phase import MIRRORED, Style
from ..plan.carrying import Held, Sitter
from ..plan.phase import SolvedPhase
from ..scene.crowd import NOBODY, Crowd
from ..scene.model import Scene
from ..scene.pieces import Piece, piece_containing
from ..scene.surroundings import Surroundings
from ..schemas import START, Slot, Sockets
from ..settings import NAMED_SETTINGS, Settings
from ..solver.limits import Limits
from ..solver.workspace import Workspace


def asked_style(slot: Slot, settings: Settings) -> Style | None:
    """The slot's own, else that of the settings if the slot's action has it and nobody has posed it by hand."""
    of_the_scene = settings.style if slot.overrides.key_pose is None else ""
    return slot.interaction.key_phase.style_named(slot.overrides.style or of_the_scene)


@dataclass(frozen=True, eq=False)
class Progress:
    """Where earlier steps of a clip left things. A clip begins with all of it unknown.

    `position` is the spot that the person stands on or, if they are resting, will get up onto.
    """

    scene: Scene | None = None
    position: Floats | None = None
    front: Floats | None = None
    held: Held | None = None
    resting_in: SolvedPhase | None = None
    noun: str = ""
    """What a resting person is on, for the prompt."""
    way_in: tuple[SolvedPhase, ...] = ()
    """The phases that led into a seat, which are played backwards to leave it. They have empty hands."""
    sitter: Sitter | None = None
    held_at: Floats | None = None
    """The matrix of what a seated person holds."""


@dataclass(frozen=True, eq=False)
class Situation:
    scene: Scene
    slot: Slot
    settings: Settings
    progress: Progress = Progress()
    workspace: Workspace = field(default_factory=Workspace)
    is_followed: bool = False
    """Another interaction comes next in the clip, so the last phase arrives early and rests."""
    before_moving: "Situation | None" = None
    """If the slot's furniture has been moved in `scene`: the same situation as the artist sees it."""
    moved_names: tuple[str, ...] = ()
    shared: dict[Hashable, Any] = field(default_factory=dict)
    """Work that the slot's variations have in common, such as the way into its seat."""
    crowd: Crowd = NOBODY
    is_hasty: bool = False
    """Only the first few ways to each place of a chair are tried. Beside a neighbour, its next place is often easy."""

    @property
    def interaction(self) -> Interaction:
        return self.slot.interaction

    @property
    def styles(self) -> list[Style]:
        """Those to try, in order. One that is asked for with no side may be mirrored to suit the furniture."""
        if (asked := asked_style(self.slot, self.settings)) is None:
            return [style for style in self.interaction.key_phase.styles if style.is_usual]
        return [asked] if asked.name.endswith(MIRRORED) or asked.is_symmetric else [asked, asked.mirrored]

    @cached_property
    def rig(self) -> Rig:
        return rig_of(skeleton_of(self.settings), self.settings.device)

    @property
    def skeleton(self) -> Skeleton:
        return self.rig.skeleton

    @cached_property
    def limits(self) -> Limits:
        return Limits(self.settings.limits, self.slot.overrides.limits)

    @cached_property
    def piece(self) -> Piece:
        if self.before_moving is None:
            return piece_containing(self.scene, self.slot.object)
        # Beside a table or under it, it is still the same piece.
        piece = self.before_moving.piece
        return Piece(self.scene[piece.owner.name], tuple(self.scene[one.name] for one in piece.members), piece.floor)

    @property
    def floor(self) -> float:
        """The height of the one that the slot is on. A walk's slot is itself a spot of the floor."""
        return self.piece.floor if self.interaction.anchor else self.sides_world[0][self.slot.anchor].position[2]

    @property
    def shown_to_world(self) -> Floats:
        """The slot's object where the artist sees it. Pins, paths and spots of the floor do not move with a chair."""
        return (self.before_moving or self)._object_to_world

    @property
    def _object_to_world(self) -> Floats:
        return self.scene[self.slot.object].object_to_world if self.slot.object else np.eye(4)

    @property
    def moved_furniture(self) -> dict[str, Floats]:
        """The matrix of each object that has been moved, with its family."""
        return {name: self.scene[name].object_to_world for name in self.moved_names}

    @cached_property
    def surroundings(self) -> Surroundings:
        """Someone who brings a load to a seat or a door is fitted to it as if they had none."""
        held = self.progress.held
        is_brought = held is not None and self.interaction.may_bring_a_load
        return self.all_surroundings.without(held.object) if held and is_brought else self.all_surroundings

    @cached_property
    def all_surroundings(self) -> Surroundings:
        everything = Surroundings(self.scene, self.settings.device, crowd=self.crowd)
        return everything.without(*self.slot.overrides.ignored_obstacles).expecting(self.slot.object)

    @property
    def surroundings_of_a_walk(self) -> Surroundings:
        """Without what the hands hold."""
        held = self.progress.held
        return self.all_surroundings.without(held.object) if held else self.all_surroundings

    @cached_property
    def own(self) -> frozenset[str]:
        """The objects that are the furniture itself, and not merely on it."""
        return self.surroundings.family(self.slot.object)

    @cached_property
    def pins_world(self) -> Mapping[str, Floats]:
        return {name: transform_points(self.shown_to_world, pin) for name, pin in self.slot.overrides.pins.items()}

    def pins_in(self, stance_to_world: Floats) -> dict[str, Floats]:
        world_to_stance = inverted(stance_to_world)
        return {part: transform_points(world_to_stance, pin) for part, pin in self.pins_world.items()}

    @cached_property
    def sides_world(self) -> list[Sockets]:
        """The slot's sockets, and then each of its alternatives."""
        return [self.sockets_world(sockets) for sockets in (self.slot.sockets, *self.slot.alternatives)]

    @property
    def start(self) -> tuple[float, float] | None:
        """Where the walk begins: after the last step, else at the settings' point or the slot's own, if any."""
        if self.progress.position is not None:
            return vec3(self.progress.position)[:2]
        own = self.sides_world[0].get(START)
        return self.settings.start or (own.position[:2] if own else None)

    def sockets_world(self, sockets: Sockets) -> Sockets:
        to_world = self._object_to_world
        support = self.interaction.region(RegionRole.SUPPORT)
        on_it = (self.slot.anchor, support and support.name)
        return {name: one.to_world(to_world if name in on_it else self.shown_to_world) for name, one in sockets.items()}

    def with_furniture_at(self, matrices: Mapping[str, Floats]) -> "Situation":
        scene = self.scene
        for name, object_to_world in matrices.items():
            scene = scene.with_object_at(name, object_to_world)
        return replace(self, scene=scene, before_moving=self.before_moving or self, moved_names=tuple(matrices))

    def with_object_at(self, name: str, object_to_world: Floats) -> "Situation":
        return replace(self, scene=self.scene.with_object_at(name, object_to_world))

    def setting_or(self, value: Any) -> Any:
        """An interaction gives a prompt or a time itself, or names the setting that does."""
        return reduce(getattr, value.split("."), self.settings) if value in NAMED_SETTINGS else value

    def while_holding(self, prompt: str) -> str:
        return self.prompt(self.settings.prompts.while_holding, "").replace("{prompt}", prompt.rstrip(". "))

    def prompt(self, template: str, noun: str) -> str:
        held = self.progress.held.noun if self.progress.held else noun
        return str(self.setting_or(template)).replace("{noun}", noun).replace("{held}", held)
