"""A folder of the user's clips as one database, with each clip also in mirror image."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...base.arrays import Arrays, Bools, Floats, Ints, unit
from ...base.asset_cache import cached
from ...base.curves import running_min
from ...base.errors import FileError, SmartSocketsError
from ...base.files import blaming, read_bytes, status_of
from ...base.input_limits import MAX_SCENE_FILE_BYTES
from ...base.stepwise import Stepwise, finish
from ...body.hands import HANDS
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...plan.track import FEET
from ..files import SUFFIXES
from .clip_files import clip_files, with_companions
from .clips import clips_in, on_the_floor
from .features import FEATURES, SHORTEST_CLIP, mirrored, rows_of, scales_of
from .frames import Frames

SHORTEST_PLAY = 12
"""Frames of walking that must follow one that the search may jump to."""
_ARRAYS = (*Frames._fields, "features")
_TOO_FEW = "too_few_frames"
_LOWEST_HIPS = 0.91
_MOST_LEAN = np.radians(17)
_HIGHEST_HAND = 0.08
_HIGHEST_ANKLE = 0.32


class Origin(NamedTuple):
    """Where a row came from. `clip` is a path within the library's folder, and `#NAME` for one of a file's several."""

    clip: str
    frame: int
    mirrored: bool


@dataclass(frozen=True, eq=False)
class Library:
    """Clip `k` begins on row `first_rows[2 k]`, and its mirror image on `first_rows[2 k + 1]`."""

    skeleton: Skeleton
    clips: tuple[str, ...]
    first_rows: Ints
    frames: Frames
    features: Floats
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, skeleton: Skeleton, clips: Mapping[str, Arrays], warnings: Sequence[str] = ()) -> "Library":
        """From what `clip_arrays` gives."""
        *frames, features = (np.concatenate([clip[key] for clip in clips.values()]) for key in _ARRAYS)
        lengths = np.repeat([len(clip["features"]) // 2 for clip in clips.values()], 2)
        return cls(skeleton, tuple(clips), np.cumsum(lengths) - lengths, Frames(*frames), features, tuple(warnings))

    def __len__(self) -> int:
        return len(self.features)

    def origin(self, row: int) -> Origin:
        number = int(np.searchsorted(self.first_rows, row, "right")) - 1
        return Origin(self.clips[number // 2], row - int(self.first_rows[number]), number % 2 == 1)

    @cached_property
    def positions(self) -> Floats:
        """Of the joints (N, J, 3), in the root's frame."""
        return self.frames.poses(self.skeleton).positions

    @cached_property
    def has_next(self) -> Bools:
        """Whether the next row is of the same clip."""
        return ~np.isin(np.arange(len(self)) + 1, [*self.first_rows, len(self)])

    @cached_property
    def is_walkable(self) -> Bools:
        """Upright, with the hands down and the feet low. Features see neither arms nor trunk, so without this a walk
        would borrow from sitting, pointing and dancing."""
        skeleton = self.skeleton
        positions = self.positions
        hips = positions[:, 0, 1]
        trunk = unit(positions[:, min(skeleton.neck)] - positions[:, 0])
        hands, ankles = (positions[:, [skeleton.limbs[limb].end for limb in pair], 1] for pair in (HANDS, FEET))
        return (
            (hips > _LOWEST_HIPS * skeleton.standing_height)
            & (trunk[:, 1] > np.cos(_MOST_LEAN))
            & (hands.max(axis=1) < hips + _HIGHEST_HAND * skeleton.size)
            & (ankles.max(axis=1) < _HIGHEST_ANKLE * skeleton.size)
            & self.has_next
        )

    @cached_property
    def entries(self) -> Ints:
        """The rows that the search may jump to."""
        window = SHORTEST_PLAY + 1
        rows = np.flatnonzero(running_min(self.is_walkable, window)[window // 2 :])  # by each window's first row
        if np.linalg.norm(self.frames.travel[rows, :2], axis=1).max(initial=0.0) < 0.2 * self.skeleton.size:
            raise SmartSocketsError("no clip of the library has someone walking upright with their hands down")
        return rows

    @cached_property
    def scales(self) -> Floats:
        return scales_of(self.features[self.entries])

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.features[self.entries] / self.scales)

    # As a `Source`, whose state is a row's features and then its number.

    def nearest(self, query: Floats) -> Floats:
        return self._state(self.entries[self._tree.query(query / self.scales)[1]])

    def following(self, state: Floats, played: int) -> Floats | None:
        row = int(state[FEATURES]) + 1
        return self._state(row) if self.is_walkable[row] else None

    def frame(self, state: Floats) -> Frames:
        return self.frames.rows([int(state[FEATURES])])

    def _state(self, row: int) -> Floats:
        return np.append(self.features[row], row)


_last_read: dict[object, Library] = {}


def read_library(folder: str | Path, skeleton: Skeleton) -> Library:
    return finish(read_library_stepwise(folder, skeleton))


def read_library_stepwise(folder: str | Path, skeleton: Skeleton) -> Stepwise[Library]:
    """The last library is kept in memory until one of its files changes."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise FileError(folder, "a motion library is a folder of clips" if folder.exists() else "no such folder")
    files = clip_files(folder)
    key = skeleton, folder.absolute(), tuple((file, status_of(file)) for file in with_companions(files))
    if key in _last_read:
        return _last_read[key]
    clips: dict[str, Arrays] = {}
    skipped: list[str] = []
    for path in files:
        own, warnings = yield from _read_file(path, path.relative_to(folder).as_posix(), skeleton)
        clips |= own
        skipped += warnings
    if not clips:
        why = skipped[0] if skipped else f"none ends in {', '.join(SUFFIXES)}"
        raise FileError(folder, f"holds no clip for {skeleton.name} ({why})")
    _last_read.clear()
    return _last_read.setdefault(key, Library.of(skeleton, clips, skipped))


def clip_arrays(poses: Poses) -> Arrays:
    """The rows of a clip in Kimodo's space, and then those of its mirror image."""
    grounded = on_the_floor(poses)
    frames, features = rows_of(grounded)
    mirror_frames, mirror_features = rows_of(mirrored(grounded))
    return Frames.joined([frames, mirror_frames])._asdict() | {"features": np.r_[features, mirror_features]}


def _read_file(path: Path, name: str, skeleton: Skeleton) -> Stepwise[tuple[dict[str, Arrays], list[str]]]:
    """Its clips by their names in the library, and a warning for each kind that is left out."""
    yield f"Reading {name}"
    try:
        with blaming(path), np.errstate(all="ignore"):
            digests = [sha256(read_bytes(file, MAX_SCENE_FILE_BYTES)).hexdigest() for file in with_companions([path])]
            readers = clips_in(path, skeleton)
    except FileError as error:
        return {}, [f"{name} is left out of the library: {error.cause}"]
    body = skeleton.name, skeleton.rest, skeleton.tilts, skeleton.spheres.centres, skeleton.spheres.radii
    clips = {}
    skipped = []
    short = []
    for animation, read in readers.items():
        title = f"{name}#{animation}" if animation else name
        if animation:
            yield f"Reading {title}"
        try:
            with blaming(path), np.errstate(all="ignore"):
                arrays = cached("clip", (*digests, path.suffix, animation, *body), partial(_arrays_or_length, read))
        except FileError as error:
            skipped.append(f"{title} is left out of the library: {error.cause}")
            continue
        if _TOO_FEW not in arrays:
            clips[title] = arrays
        elif animation:
            short.append(animation)
        else:
            cause = f"it has {arrays[_TOO_FEW]} frames, and a clip needs {SHORTEST_CLIP}"
            skipped.append(f"{name} is left out of the library: {cause}")
    if short:
        skipped.append(f"{name}: animations of under {SHORTEST_CLIP} frames are left out: {', '.join(short)}")
    return clips, skipped


def _arrays_or_length(read: Callable[[], Poses]) -> Arrays:
    """That a clip is too short is worth keeping in the cache too."""
    poses = read()
    return clip_arrays(poses) if len(poses) >= SHORTEST_CLIP else {_TOO_FEW: np.array(len(poses))}
