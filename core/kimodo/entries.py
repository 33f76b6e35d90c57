"""One entry of Kimodo's `constraints.json`, with its arrays as they were written."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..base.codec import FINITE_NUMBER, Whole, decode
from ..base.coordinates import kimodo_ground, kimodo_heading
from ..base.errors import MOST_CHARACTERS_QUOTED, FieldError, WrongTypeError, choose_from
from ..base.skeleton_list import name_by_joint_count
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..schemas import KimodoType

ROOT_3D = "root3d"
"""Not Kimodo's own: some wrappers patch it in to guide the root's height."""
MOST_KEYS = 19
EFFECTORS = {
    "pelvis": "Hips",
    "left_foot": "LeftFoot",
    "right_foot": "RightFoot",
    "left_hand": "LeftHand",
    "right_hand": "RightHand",
}
"""Kimodo's `joint_names`, which are the same for every skeleton."""
ROTATIONS = "local_joints_rot"
ROOTS = "root_positions"
GROUND = "smooth_root_2d"
HEADING = "global_root_heading"

_SOMA_30_IN_77 = [*range(7), *range(8, 15), 18, 28, *range(39, 43), 46, 56, *range(67, 71), *range(72, 76)]
_TYPES = (*map(str, KimodoType), ROOT_3D)
_LARGEST = 1e6  # metres or radians; single precision keeps no centimetres past it
_UNCHANGED_WITHIN = 1e-9
_DECIMALS = 7
_FULL_SOMA_JOINTS = 77


@dataclass(frozen=True)
class _StoredHead:
    """What every entry has. Its type decides which arrays it has besides."""

    type: str = ""
    frame_indices: tuple[Whole, ...] = ()

    def __post_init__(self) -> None:
        if self.type not in _TYPES:
            name = self.type[:MOST_CHARACTERS_QUOTED]
            raise FieldError("type", f"is {repr(name) if name else 'missing'} {choose_from(name, _TYPES)}")
        if not self.frame_indices:
            raise FieldError("frame_indices", "is missing or empty")


@dataclass(frozen=True, eq=False)
class Constraint:
    """Each of `arrays` has a row for each frame, in Kimodo's space. `others` are the remaining fields, untouched."""

    type: str
    frames: tuple[int, ...]
    arrays: Mapping[str, Floats]
    others: Mapping[str, Any] = field(default_factory=dict)

    @property
    def has_poses(self) -> bool:
        return ROTATIONS in self.arrays

    @property
    def parts(self) -> tuple[str, ...]:
        """What it holds in place. Every type with poses holds the pelvis."""
        if self.type == KimodoType.FULL_BODY:
            return tuple(EFFECTORS)
        if self.type == KimodoType.END_EFFECTOR:
            return tuple(part for part, name in EFFECTORS.items() if name in ("Hips", *self.others["joint_names"]))
        return ("pelvis", self.type.replace("-", "_")) if self.has_poses else ()

    def pose(self, row: int, skeleton: Skeleton) -> Pose:
        """In Kimodo's space."""
        vectors = self.arrays[ROTATIONS][row]
        vectors = vectors[_body_joints(len(vectors))]
        unexported = np.zeros((len(skeleton.joints) - len(vectors), 3))  # SMPL's hands
        return Pose.from_rotation_vectors(skeleton, self.arrays[ROOTS][row], np.r_[vectors, unexported])

    def with_row(self, row: int, values: Mapping[str, Floats]) -> "Constraint":
        arrays = {name: array.copy() for name, array in self.arrays.items()}
        if GROUND in values and GROUND not in arrays:
            arrays[GROUND] = kimodo_ground(arrays[ROOTS])
        for name, value in values.items():
            arrays[name][row] = value
        return replace(self, arrays=arrays)

    def with_pose(self, row: int, pose_kimodo: Pose, before: Pose | None = None) -> "Constraint":
        """Fingers keep their numbers, and so does whatever is the same as in `before`."""
        vectors = self.arrays[ROTATIONS][row].copy()
        new = pose_kimodo.kimodo_rotation_vectors()
        changed = np.ones(len(new), bool)
        if before is not None:
            changed = np.abs(new - before.kimodo_rotation_vectors()).max(axis=1) > _UNCHANGED_WITHIN
        vectors[np.array(_body_joints(len(vectors)))[changed]] = rounded(new[changed])
        values = {ROTATIONS: vectors}
        if before is None or np.abs(pose_kimodo.root_position - before.root_position).max() > _UNCHANGED_WITHIN:
            root = rounded(pose_kimodo.root_position)
            values |= {ROOTS: root, GROUND: kimodo_ground(root)}
        return self.with_row(row, values)

    def rows(self, rows: Collection[int]) -> "Constraint":
        arrays = {name: array[list(rows)] for name, array in self.arrays.items()}
        return replace(self, frames=tuple(self.frames[row] for row in rows), arrays=arrays)

    def document(self) -> dict[str, Any]:
        arrays = {name: array.tolist() for name, array in self.arrays.items()}
        return {"type": self.type, "frame_indices": list(self.frames), **self.others, **arrays}


def pose_constraint(kind: KimodoType, poses_kimodo: Mapping[int, Pose], joint_names: Iterable[str]) -> Constraint:
    """Every type but the root path travels on whole carrier poses. `joint_names` count only for `end-effector`."""
    roots = np.array([pose.root_position for pose in poses_kimodo.values()])
    vectors = np.array([pose.kimodo_rotation_vectors() for pose in poses_kimodo.values()])
    arrays = {ROTATIONS: rounded(vectors), ROOTS: rounded(roots), GROUND: rounded(kimodo_ground(roots))}
    others = {"joint_names": list(joint_names)} if kind is KimodoType.END_EFFECTOR else {}
    return Constraint(type=str(kind), frames=tuple(poses_kimodo), arrays=arrays, others=others)


def path_arrays(spots_kimodo: Floats, fronts_kimodo: Floats | None) -> dict[str, Floats]:
    """Those of a `root2d` entry, or of one of its rows."""
    arrays = {GROUND: rounded(kimodo_ground(spots_kimodo))}
    if fronts_kimodo is not None:
        arrays[HEADING] = rounded(kimodo_heading(fronts_kimodo))
    return arrays


def without_frames(
    constraints: Iterable[Constraint], frames: Collection[int], types: Collection[str]
) -> tuple[Constraint, ...]:
    """An entry that is left empty goes, since it would crash Kimodo."""
    kept = (
        entry.rows([row for row, frame in enumerate(entry.frames) if frame not in frames or entry.type not in types])
        for entry in constraints
    )
    return tuple(entry for entry in kept if entry.frames)


def skeleton_name_for(joint_count: int) -> str | None:
    """SOMA's poses may come with their fingers."""
    return name_by_joint_count(len(_body_joints(joint_count)))


def rounded(values: Floats) -> Floats:
    return values.round(_DECIMALS) + 0.0


def parse_constraint(document: Any) -> Constraint:
    head = decode(_StoredHead, document)
    given = {key: value for key, value in document.items() if value is not None}
    row_shapes: dict[str, tuple[int | None, ...]] = {ROTATIONS: (None, 3), ROOTS: (3,), GROUND: (2,)}
    required = {ROTATIONS, ROOTS}
    if head.type in (KimodoType.ROOT_2D, ROOT_3D):
        row_shapes = {GROUND: (2,), HEADING: (2,)}
        required = set() if head.type == ROOT_3D else {GROUND}
    if missing := required - given.keys():
        raise FieldError(min(missing), "is missing")
    arrays = {
        name: _array(given[name], name, (len(head.frame_indices), *shape))
        for name, shape in row_shapes.items()
        if name in given
    }
    if ROTATIONS in arrays and skeleton_name_for(count := arrays[ROTATIONS].shape[1]) is None:
        raise FieldError(ROTATIONS, f"has {count} joints, but SOMA has 30 or 77, SMPL-X 22 and G1 34")
    if head.type == KimodoType.END_EFFECTOR:
        names = decode(list[Any], given.get("joint_names", []), "joint_names")
        if not names or any(name not in EFFECTORS.values() for name in names):
            raise FieldError("joint_names", f"must list some of {', '.join(EFFECTORS.values())}")
    others = {key: value for key, value in given.items() if key not in ("type", "frame_indices", *row_shapes)}
    return Constraint(type=head.type, frames=head.frame_indices, arrays=arrays, others=others)


def _array(document: Any, name: str, shape: tuple[int | None, ...]) -> Floats:
    """A size of None in `shape` is the number of joints, which may be any."""
    wanted = " x ".join("joints" if size is None else str(size) for size in shape)
    misshapen = FieldError(name, f"is not an array of {wanted} numbers, with a row for each frame")
    too_large = FieldError(name, "holds a number that is NaN, infinite or past a million")
    try:
        array = np.array(decode(list[list[float]] if len(shape) == 2 else list[list[list[float]]], document))
    except WrongTypeError as error:
        raise too_large if error.expected == FINITE_NUMBER else misshapen from error
    except ValueError as error:  # its rows differ in length
        raise misshapen from error
    if array.ndim != len(shape) or any(size not in (None, real) for size, real in zip(shape, array.shape, strict=True)):
        raise misshapen
    if np.abs(array).max() >= _LARGEST:
        raise too_large
    return array


def _body_joints(count: int) -> list[int]:
    return _SOMA_30_IN_77 if count == _FULL_SOMA_JOINTS else list(range(count))
