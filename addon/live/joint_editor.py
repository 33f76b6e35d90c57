"""The joint that the sidebar and the viewport show: that of the active object, or those of its furniture."""

import time
from dataclasses import replace
from math import degrees
from typing import NamedTuple

from bpy.types import Context

from ...core.base.arrays import Floats
from ...core.base.errors import SmartSocketsError
from ...core.base.stepwise import Stepwise
from ...core.scene.articulation import articulated, articulated_stepwise, cut_of, jointed, moving_solids, parts_of
from ...core.scene.articulation.starting import starting_joint
from ...core.scene.joints import Joint, JointKind
from ...core.scene.model import Scene
from ..handles.joint_dial import Dial
from ..handles.kinds import STALE, SWING, JointHandle
from ..reading.scene_reader import Reading
from ..storage import stored_joints
from ..storage.object_key import Key
from .picture import Lines
from .results import SLICE_SECONDS

_THIN = 1.2
_BOLD = 2.5


class _Search(NamedTuple):
    """What it finds is kept with the scene, where `articulated` then finds it."""

    subject: tuple[Scene, str]
    steps: Stepwise[Scene]


class JointEditor:
    """`scene` has the joints that were found around the active object, which is `name`.

    `part` is the jointed object that it moves with, and `others` are its furniture's parts if there is none. Those of
    them that are only some faces of an object are `leaves`.
    """

    def __init__(self) -> None:
        self.scene = Scene("", ())
        self.name: str | None = None
        self.part: str | None = None
        self.leaves: list[str] = []
        self.others: dict[str, Dial] = {}
        self.dial: Dial | None = None
        self.dragged: Dial | None = None
        self._shown: tuple[Scene, str | None] | None = None
        self._search: _Search | None = None

    @property
    def subject(self) -> str | None:
        """The object that an edit is stored on."""
        return self.part or self.name

    @property
    def joint(self) -> Joint | None:
        return self.scene[self.part].joint if self.part else None

    @property
    def handles(self) -> dict[JointHandle, Floats]:
        dial = self.dragged or self.dial
        return dial.handles if dial else {}

    def looks_ahead(self, context: Context, reading: Reading) -> bool:
        """Give a slice to finding the joints that `follow` will need, and say whether there is more to do."""
        scene = reading.geometry
        name = _active_name(context, reading)
        if name is None or (scene, name) == self._shown or not _has_faces(scene, name) or _part_with(scene, name):
            self._search = None
            return False
        search = self._search
        if search is None or search.subject != (scene, name):
            search = _Search((scene, name), articulated_stepwise(scene, [name]))
        self._search = None  # steps that raise cannot go on
        deadline = time.perf_counter() + SLICE_SECONDS
        if any(time.perf_counter() > deadline for _ in search.steps):
            self._search = search
        return self._search is not None

    def follow(self, context: Context, reading: Reading, is_wanted: bool, user_is_busy: bool = False) -> None:
        """Nothing is shown while furniture is being moved, since finding its joints would hold that up."""
        name = _active_name(context, reading) if is_wanted else None
        if (reading.geometry, name) == self._shown:
            return
        name = None if user_is_busy else name
        self._shown = reading.geometry, name
        self.scene = scene = reading.geometry
        self.name = name if name and _has_faces(scene, name) else None
        self.part = self.name and _part_with(scene, self.name)
        if self.name and self.part is None:
            self.scene = scene = articulated(scene, [self.name])
            self.part = _part_with(scene, self.name)
        others = parts_of(scene, self.name) if self.name and self.part is None else []
        if self.part is not None and self.part not in reading.homes:
            others = [self.part]
            self.part = None
        pieces = (item for part in (self.part, *others) if part for item in moving_solids(scene, part))
        self.leaves = [item.name for item in pieces if cut_of(item)]
        self.others = {other: Dial.of(scene, other) for other in others}
        self.dial = Dial.of(scene, self.part) if self.part else None

    def lines(self) -> list[Lines]:
        lines = [Lines(other.swing_lines(), STALE, _BOLD) for other in self.others.values()]
        if dial := self.dragged or self.dial:
            lines.append(Lines(dial.swing_lines(), SWING, _BOLD))
            lines += [Lines(dial.outline_at(value), SWING, _THIN) for value in {0.0, *dial.joint.range}]
        return lines

    def joint_of_kind(self, kind: JointKind) -> Joint:
        """The one that is shown, or a plain one to start from, with the same riders."""
        if self.subject is None:
            raise SmartSocketsError("select the object that opens")
        if self.joint is not None and self.joint.kind is kind:
            return self.joint
        return starting_joint(self.scene, self.subject, kind)

    def store(self, reading: Reading, joint: Joint) -> None:
        """`joint` is in the frame of the subject."""
        assert self.subject is not None
        if unreal := [name for name in joint.riders if name not in reading.homes]:
            raise SmartSocketsError(f"{unreal[0]} is only part of an object; press Separate Leaves first")
        riders = [reading.homes[name].find() for name in joint.riders]
        home = reading.homes[self.subject].find()
        stored_joints.write_joint(home, replace(joint, source="artist"), riders, reading.metres_per_unit)


def _active_name(context: Context, reading: Reading) -> str | None:
    item = context.view_layer.objects.active
    return reading.names.get(Key.of(item)) if item else None


def _has_faces(scene: Scene, name: str) -> bool:
    return any(scene[one].mesh for one in scene.family(name))


def _part_with(scene: Scene, name: str) -> str | None:
    """The innermost part that takes an object along."""
    parts = [part for part in jointed(scene) if name in scene.swept_with(part)]
    return min(parts, key=lambda part: len(scene.swept_with(part)), default=None)


def summary_of(joint: Joint) -> str:
    def spelled(value: float) -> str:
        return f"{degrees(value):.0f}°" if joint.kind is JointKind.HINGE else f"{100 * value:.0f} cm"

    low, high = joint.range
    words = f"Opens {spelled(high)}" + (f", and {spelled(-low)} the other way" if low else "")
    return words + (f". Modelled at {spelled(joint.value)}" if joint.value else "")
