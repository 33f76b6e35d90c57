"""A Kimodo input folder as plain data: reading one, and writing it back."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from ..base.arrays import Floats
from ..base.codec import Coordinate, decode, within
from ..base.coordinates import stance_to_world
from ..base.drafts import draft_folder
from ..base.errors import FieldError, FileError, SmartSocketsError
from ..base.files import blaming, read_json, write_json
from ..base.frame_rate import FPS
from ..base.words import listed
from ..schemas import KimodoType
from .entries import MOST_KEYS, ROOT_3D, ROTATIONS, Constraint, parse_constraint, skeleton_name_for
from .generation import is_outdated
from .names import CONSTRAINTS_FILE, META_FILE, PRIMITIVE_FILE
from .stale import mark_stale, marks_on, unmarked_in

_RIGID_WITHIN = 1e-4
_ASSUMED_PROMPT = "A person moves naturally."
_KIMODOS_DEFAULT_SECONDS = 5.0
_PAST_ROUNDING = 0.01  # of a frame


@dataclass(frozen=True)
class _OnePrompt:
    text: str
    duration: float

    def __post_init__(self) -> None:
        _require_a_frame(self.duration, "duration")


@dataclass(frozen=True)
class _SeveralPrompts:
    texts: Annotated[list[str], Meta(min_length=1, description="a list of prompts")]
    durations: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if len(self.durations) != len(self.texts):
            raise FieldError("durations", f"must have {len(self.texts)} numbers, one for each of the texts")
        _require_a_frame(min(self.durations), "durations")


@dataclass(frozen=True, eq=False)
class KimodoFolder:
    """`meta` is the whole of `meta.json`. `kimodo_to_world` is known only for a clip that was planned in a scene."""

    constraints: tuple[Constraint, ...]
    meta: Mapping[str, Any]
    kimodo_to_world: Floats | None = None
    is_meta_assumed: bool = False

    @property
    def skeleton_name(self) -> str | None:
        """None if it has no pose."""
        return next(iter(_skeleton_names(self.constraints)), None)

    @property
    def stage_frames(self) -> tuple[int, ...]:
        """How many frames Kimodo gives each prompt."""
        durations = self.meta["durations"] if self.meta.get("texts") is not None else [self.meta["duration"]]
        return tuple(int(duration * FPS) for duration in durations)

    @property
    def keys_digest(self) -> str:
        return digest_of_keys([entry.document() for entry in self.constraints], list(self.stage_frames))

    @property
    def has_root3d(self) -> bool:
        return any(entry.type == ROOT_3D for entry in self.constraints)

    def without_root3d(self) -> "KimodoFolder":
        return replace(self, constraints=tuple(entry for entry in self.constraints if entry.type != ROOT_3D))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What Kimodo would refuse, or get wrong in silence."""
        found = [f"stock Kimodo refuses {ROOT_3D}, which needs a patched wrapper"] if self.has_root3d else []
        count = sum(self.stage_frames)
        if self.is_meta_assumed:
            found.append(f"there is no {META_FILE}, so {count} frames and the prompt {self.meta['text']!r} are assumed")
        if late := [frame for entry in self.constraints for frame in entry.frames if frame >= count]:
            found.append(f"the clip has {count} frames, so Kimodo drops the keys from frame {min(late)} on")
        posed = [(entry.type, frame) for entry in self.constraints if entry.has_poses for frame in entry.frames]
        path = {frame for entry in self.constraints if entry.type == KimodoType.ROOT_2D for frame in entry.frames}
        if shared := path & {frame for _, frame in posed}:
            found.append(f"frame {min(shared)} has both a pose and a root2d key, and Kimodo lets the later entry win")
        for kind, keys in Counter(kind for kind, _ in posed).items():
            if keys > MOST_KEYS:
                found.append(f"{kind} has {keys} keys, but Kimodo works best with {MOST_KEYS} at most")
        return tuple(found)


def digest_of_keys(constraints: list[Any], stage_frames: list[int]) -> str:
    """Of all in Kimodo's files that a track or a motion must match. Prompts and seeds may change freely."""
    return hashlib.sha256(json.dumps([constraints, stage_frames], sort_keys=True).encode()).hexdigest()[:16]


def folder_named_by(path: str | os.PathLike[str]) -> Path:
    """A clip may be named by its folder, or by any file in it."""
    return Path(path).parent if os.path.isfile(path) else Path(path)  # noqa: PTH113 (it never raises)


def keys_digest_in(folder: Path) -> str:
    """Empty for a folder that holds no clip with constraints."""
    try:
        clip = read_kimodo_folder(folder)
    except FileError:
        return ""
    return clip.keys_digest if clip.constraints else ""


def why_stale(motion: Path, clip: Path | None) -> str | None:
    """A sentence, if a motion was made for other constraints, prompts or seeds than the clip has now."""
    clip = None if clip is None else folder_named_by(clip)
    marks = marks_on(motion, clip)
    now = keys_digest_in(clip) if clip and marks else ""
    if marks and not (now and any(mark.keys_digest == now for _, mark in marks)):
        folder, mark = marks[0]
        where = f", which are now in {os.path.normpath(folder / mark.made_for)}" if mark.made_for else ""
        return f"it is stale: it was made for older constraints{where}"
    if is_outdated(motion, clip):
        return "it is stale: the clip's prompts, seed or constraints have changed since it was generated"
    return None


def duration_of(frame_count: int) -> float:
    """Seconds for `meta.json`. Kimodo rounds `duration * 30` down, which would lose a frame to floating point."""
    return (frame_count + _PAST_ROUNDING) / FPS


def read_kimodo_folder(folder: str | os.PathLike[str]) -> KimodoFolder:
    """Read `constraints.json` and `meta.json`, and the clip's place if an export left it there."""
    folder = Path(folder)
    if not os.path.isdir(folder):  # noqa: PTH112 (it never raises)
        raise FileError(folder, f"is not a folder; name the one that holds {CONSTRAINTS_FILE} and {META_FILE}")
    constraints = read_json(folder / CONSTRAINTS_FILE)
    if not any(os.path.lexists(folder / name) for name in (META_FILE, PRIMITIVE_FILE)):
        return _with_assumed_meta(constraints, folder)
    clip = parse_kimodo_folder(constraints, read_json(folder / META_FILE), folder)
    if not (folder / PRIMITIVE_FILE).exists():
        return clip
    with blaming(folder / PRIMITIVE_FILE):
        return replace(clip, kimodo_to_world=_placement(read_json(folder / PRIMITIVE_FILE)))


def _with_assumed_meta(constraints: Any, folder: Path) -> KimodoFolder:
    """Kimodo also takes its prompt and duration from the command line. The clip lasts at least to its last key."""
    clip = parse_kimodo_folder(constraints, {"text": _ASSUMED_PROMPT, "duration": _KIMODOS_DEFAULT_SECONDS}, folder)
    frames = 1 + max((frame for entry in clip.constraints for frame in entry.frames), default=0)
    if frames > sum(clip.stage_frames):
        clip = replace(clip, meta={**clip.meta, "duration": duration_of(frames)})
    return replace(clip, is_meta_assumed=True)


def parse_kimodo_folder(constraints: Any, meta: Any, folder: Path) -> KimodoFolder:
    """The parsed JSON of the two files. Errors name `folder`."""
    with blaming(folder / CONSTRAINTS_FILE):
        if not isinstance(constraints, list):
            raise SmartSocketsError("is not a JSON array of constraints")
        entries = tuple(_constraint(document, index) for index, document in enumerate(constraints))
        if len(names := _skeleton_names(entries)) > 1:
            raise SmartSocketsError(f"mixes poses of {' and '.join(names)}")
        _require_finite([entry.others for entry in entries])
    with blaming(folder / META_FILE):
        _check_meta(meta)
    return KimodoFolder(constraints=entries, meta=meta)


def write_kimodo_folder(
    clip: KimodoFolder, folder: str | os.PathLike[str], *, root3d: bool = False, overwrite: bool = False
) -> tuple[str, ...]:
    """Write the two files, and return warnings. Other files in the folder stay.

    `root3d` entries are left out unless asked for. Files that are already there are replaced only with `overwrite`.
    """
    folder = Path(os.path.realpath(folder))
    written = clip if root3d else clip.without_root3d()
    documents = {META_FILE: dict(clip.meta), CONSTRAINTS_FILE: [entry.document() for entry in written.constraints]}
    if not overwrite and any(os.path.lexists(folder / name) for name in documents):
        raise FileError(folder, "already holds a Kimodo clip; choose another folder, or ask to overwrite it")
    warnings = list(written.warnings)
    with draft_folder(folder) as draft:
        for name, document in documents.items():
            write_json(draft / name, document)
        if folder.exists():
            before = keys_digest_in(folder)
            if before not in ("", keys_digest_in(draft)) and (motions := unmarked_in(folder)):
                mark_stale(folder, motions, keys_digest=before)
                warnings.append(f"made for the old constraints, and now marked as stale: {listed(motions)}")
            for name in documents:
                (draft / name).replace(folder / name)
        else:
            draft.rename(folder)
    if clip.has_root3d and not root3d:
        warnings.append(f"{ROOT_3D} was left out, since stock Kimodo refuses it")
    return tuple(warnings)


def _skeleton_names(constraints: tuple[Constraint, ...]) -> list[str]:
    counts = (entry.arrays[ROTATIONS].shape[1] for entry in constraints if entry.has_poses)
    return sorted({name for count in counts if (name := skeleton_name_for(count))})


def _constraint(document: Any, index: int) -> Constraint:
    with within(f"constraints[{index}]"):
        return parse_constraint(document)


def _check_meta(meta: Any) -> None:
    given = decode(dict[str, Any], meta)
    if given.get("texts") is not None:
        decode(_SeveralPrompts, meta)
    elif given.get("text") is not None:
        decode(_OnePrompt, meta)
    else:
        raise SmartSocketsError("has neither text nor texts")
    _require_finite(meta)


def _require_a_frame(seconds: float, key: str) -> None:
    if seconds * FPS < 1:
        raise FieldError(key, "must be seconds, and at least one frame")


def _require_finite(document: Any) -> None:
    try:
        json.dumps(document, allow_nan=False)
    except ValueError as error:
        raise SmartSocketsError("holds a number that is NaN or infinite") from error


def _placement(document: Any) -> Floats | None:
    if not isinstance(document, dict) or document.get("kimodo_to_world") is None:
        return None
    wrong = SmartSocketsError("kimodo_to_world is not a rigid 4 x 4 matrix that turns Y up into Z up")
    try:
        numbers = decode(list[Coordinate | list[Coordinate]], document["kimodo_to_world"])  # in rows, or all in one
        matrix = np.array(numbers).reshape(4, 4)
    except ValueError as error:
        raise wrong from error
    origin = matrix[:3, 3]
    front = matrix[:3, 2]
    if not front.any() or not np.allclose(matrix, stance_to_world(origin, front), atol=_RIGID_WITHIN):
        raise wrong
    return matrix
