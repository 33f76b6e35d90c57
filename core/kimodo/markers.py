"""The points of a Kimodo clip that can be moved, and the clip that results.

Markers are in the *upright* frame: Kimodo's space with Z up, so that a clip starts at its origin facing -Y.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, unit
from ..base.coordinates import Y_UP_TO_Z_UP, inverted, transform_directions
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..schemas import KimodoType
from .carriers import Aim, OutOfReachError, carrier_from
from .entries import EFFECTORS, GROUND, HEADING, ROOTS, ROTATIONS, path_arrays, without_frames
from .folder import KimodoFolder

ROOT = "root"
_MOVED = 1e-4  # metres or radians; more than single precision loses
_UPRIGHT_TO_KIMODO = inverted(Y_UP_TO_Z_UP)

Rows = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Marker:
    """`part` is `root`, `pelvis` or a limb. `rows` are the entries and rows that hold it: types may share a carrier."""

    part: str
    frame: int
    rows: Rows
    aim: Aim

    @property
    def key(self) -> str:
        return f"{self.part}:{self.rows[0][0]}:{self.rows[0][1]}"


def markers_of(clip: KimodoFolder, skeleton: Skeleton) -> list[Marker]:
    """One for each key of the root path, and for each joint that a pose holds. `root3d` has none."""
    markers = list(_path_markers(clip))
    for rows in _carriers(clip):
        pose = _pose(clip, rows, skeleton)
        frame = clip.constraints[rows[0][0]].frames[rows[0][1]]
        held = {part for index, _ in rows for part in clip.constraints[index].parts}
        aims = {name: Aim(pose.positions[limb.end]) for name, limb in skeleton.limbs.items()}
        aims["pelvis"] = Aim(pose.root_position, pose.front)
        markers += [Marker(part, frame, rows, aims[part]) for part in EFFECTORS if part in held]
    return markers


def moved_markers(markers: list[Marker], places: Mapping[str, Aim]) -> dict[str, Aim]:
    """Those of the places, by marker key, that differ. A heading counts only where the marker has one."""
    moved = {}
    for marker in markers:
        old = marker.aim
        new = places.get(marker.key, marker.aim)
        shift = (new.position - old.position)[: 2 if marker.part == ROOT else 3]
        turned = old.front is not None and new.front is not None and np.abs(new.front - old.front).max() > _MOVED
        if turned or np.abs(shift).max() > _MOVED:
            moved[marker.key] = Aim(new.position, new.front if turned else None)
    return moved


def with_markers_at(clip: KimodoFolder, skeleton: Skeleton, places: Mapping[str, Aim]) -> KimodoFolder:
    """Only the keys whose markers moved change. Every other number stays as it was read."""
    markers = markers_of(clip, skeleton)
    entries = list(clip.constraints)
    moved = moved_markers(markers, places)
    root_taken = set()
    for rows in dict.fromkeys(marker.rows for marker in markers if marker.key in moved):
        own = [marker for marker in markers if marker.rows == rows]
        if own[0].part == ROOT:
            ((index, row),) = rows
            entries[index] = entries[index].with_row(row, _path_row(moved[own[0].key]))
            continue
        aims = {marker.part: moved.get(marker.key, Aim(marker.aim.position)) for marker in own}
        if own[0].key in moved:
            root_taken.add(own[0].frame)
        else:
            del aims["pelvis"]
        before = _pose(clip, rows, skeleton)
        try:
            after = carrier_from(before, aims)
        except OutOfReachError as error:
            raise OutOfReachError(error.limb, error.miss, own[0].frame) from None
        poses = after.transformed(_UPRIGHT_TO_KIMODO), before.transformed(_UPRIGHT_TO_KIMODO)
        for index, row in rows:
            entries[index] = entries[index].with_pose(row, *poses)
    # A root key on the same frame could silently undo a moved pelvis.
    return replace(clip, constraints=without_frames(entries, root_taken, {KimodoType.ROOT_2D}))


def _path_markers(clip: KimodoFolder) -> Iterator[Marker]:
    for index, entry in enumerate(clip.constraints):
        if entry.type == KimodoType.ROOT_2D:
            for row, (frame, (x, z)) in enumerate(zip(entry.frames, entry.arrays[GROUND], strict=True)):
                front = None
                if HEADING in entry.arrays and entry.arrays[HEADING][row].any():
                    ahead, left = unit(entry.arrays[HEADING][row])
                    front = transform_directions(Y_UP_TO_Z_UP, (left, 0.0, ahead))
                yield Marker(ROOT, frame, ((index, row),), Aim(transform_directions(Y_UP_TO_Z_UP, (x, 0.0, z)), front))


def _path_row(aim: Aim) -> dict[str, Floats]:
    front = None if aim.front is None else transform_directions(_UPRIGHT_TO_KIMODO, aim.front)
    return path_arrays(transform_directions(_UPRIGHT_TO_KIMODO, aim.position), front)


def _carriers(clip: KimodoFolder) -> list[Rows]:
    found: dict[tuple[int, bytes, bytes], Rows] = {}
    for index, entry in enumerate(clip.constraints):
        for row, frame in enumerate(entry.frames if entry.has_poses else ()):
            same = frame, entry.arrays[ROTATIONS][row].tobytes(), entry.arrays[ROOTS][row].tobytes()
            found[same] = (*found.get(same, ()), (index, row))
    return list(found.values())


def _pose(clip: KimodoFolder, rows: Rows, skeleton: Skeleton) -> Pose:
    return clip.constraints[rows[0][0]].pose(rows[0][1], skeleton).transformed(Y_UP_TO_Z_UP)
