"""The parts of `primitive_constraints.json` that are read back, in every format."""

from dataclasses import dataclass, field
from typing import Any

from ..base.arrays import Vec3
from ..base.codec import Matrix, Whole
from ..interactions.contact import Part
from ..scene.joint_records import JointRecord
from ..schemas import KimodoType


@dataclass(frozen=True)
class SocketRecord:
    """An axis has only `xyz`, and a bare height has none."""

    xyz: Vec3 | None = None
    radius: float | None = None


@dataclass(frozen=True)
class TargetRecord:
    joint_name: str
    xyz: Vec3
    kimodo_type: KimodoType
    heading_xy: tuple[float, float] | None = None


@dataclass(frozen=True)
class ScheduleRecord:
    """No object means the floor."""

    part: Part
    first_frame: Whole
    last_frame: Whole
    object: str | None = None


@dataclass(frozen=True)
class CheckRecord:
    limit: float


@dataclass(frozen=True)
class SlotRecord:
    overrides: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ActionRecord:
    key_frame: Whole
    primitive_id: str = ""
    action: str = ""
    object_id: str = ""
    style: str = ""
    slot: SlotRecord = SlotRecord()
    object_sockets: dict[str, SocketRecord] = field(default_factory=dict)
    keyframe_targets: dict[str, TargetRecord] = field(default_factory=dict)
    contact_schedule: tuple[ScheduleRecord, ...] = ()
    checks: dict[str, CheckRecord] = field(default_factory=dict)
    interaction: Any = None


@dataclass(frozen=True)
class StageRecord:
    name: str = ""
    frame_count: Whole = 0


@dataclass(frozen=True)
class MeshRecord:
    object: str
    file: str
    mesh_to_world: Matrix


@dataclass(frozen=True)
class MeshList:
    """All of a scene's, with paths from the list's own folder."""

    meshes: tuple[MeshRecord, ...]


@dataclass(frozen=True)
class ClipRecord(ActionRecord):
    """The top level is about the clip's last action."""

    earlier_actions: tuple[ActionRecord, ...] = ()
    stages: tuple[StageRecord, ...] = ()
    object_trajectory: dict[str, list[Matrix]] = field(default_factory=dict)
    families: dict[str, list[str]] = field(default_factory=dict)
    joints: tuple[JointRecord, ...] = ()
    meshes: tuple[MeshRecord, ...] = ()
    scene_meshes: str = ""
    """The path of a `MeshList`. Without it, `meshes` has the whole scene."""
    plan: Any = None
    actor: str = ""
    start_frame: Whole = 0
    moved_by_others: dict[str, list[Matrix]] = field(default_factory=dict)

    @property
    def actions(self) -> tuple[ActionRecord, ...]:
        return (*self.earlier_actions, self)
