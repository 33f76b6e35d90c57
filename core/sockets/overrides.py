"""A slot's overrides as JSON, as socket files, exports and Blender files store them."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from msgspec import Struct

from ..base.arrays import Vec3, vec3
from ..base.codec import Whole, decode, texts_among, within
from ..base.errors import FieldError, UnknownKeyError, UnknownNameError
from ..base.json_points import decode_path
from ..body.catalogue import load_skeleton
from ..schemas import PINNABLE, KeyPose, Overrides
from ..settings import FIRMNESS_RANGE, FIRMNESSES, SIDES_TO_ENTER

_MOST_FRAMES = 10_000


@dataclass(frozen=True)
class _StoredPose:
    skeleton: str
    rotation_vectors: tuple[Vec3, ...] = ()
    root_position: Vec3 = (0.0, 0.0, 0.0)


class _StoredOverrides(Struct, frozen=True, forbid_unknown_fields=True):
    pins: dict[str, Vec3 | None] = {}
    ignored_obstacles: list[Any] = []
    limits: dict[str, float] = {}
    stage_frames: dict[str, Whole] = {}
    key_pose: _StoredPose | None = None
    mass: float | None = None
    carried: str = ""
    path: list[Any] = []
    accept_anyway: list[Any] = []
    firmness: float | str | None = None
    side: str = ""
    style: str = ""
    variation: Whole = 0


def overrides_document(overrides: Overrides) -> dict[str, Any]:
    return {key: value for key, value in asdict(overrides).items() if value}


def parse_overrides(document: Any) -> Overrides:
    """From the parsed JSON under the key `overrides`."""
    with within("overrides"):
        stored = decode(_StoredOverrides, document)
        if unknown := stored.pins.keys() - set(PINNABLE):
            raise UnknownKeyError("pins", min(unknown), list(PINNABLE))
        side = stored.side.strip().lower()
        if side and side not in SIDES_TO_ENTER:
            raise UnknownNameError("side", stored.side, SIDES_TO_ENTER)
        return Overrides(
            pins={part: position for part, position in stored.pins.items() if position is not None},
            ignored_obstacles=texts_among(stored.ignored_obstacles),
            limits=stored.limits,
            stage_frames={name: min(count, _MOST_FRAMES) for name, count in stored.stage_frames.items()},
            key_pose=None if stored.key_pose is None else _key_pose(stored.key_pose),
            mass=None if stored.mass is None else max(stored.mass, 0.0),
            carried=stored.carried or None,
            path=tuple(map(vec3, decode_path(stored.path, "path"))),
            accept_anyway=texts_among(stored.accept_anyway),
            firmness=None if stored.firmness is None else _pascals(stored.firmness),
            side=side,
            style=stored.style.strip(),
            variation=stored.variation,
        )


def overrides_from_text(text: str, place: str) -> Overrides:
    """From JSON that is kept in a text property, which `place` names."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FieldError(place, "is not valid JSON") from error
    if not isinstance(document, dict):
        raise FieldError(place, "is not a JSON object")
    return parse_overrides(document)


def _pascals(firmness: float | str) -> float:
    """A firmness is given in pascals, or by a preset's name."""
    if isinstance(firmness, str):
        if firmness not in FIRMNESSES:
            raise UnknownNameError("firmness", firmness, FIRMNESSES)
        return FIRMNESSES[firmness]
    low, high = FIRMNESS_RANGE
    if not low <= firmness <= high:
        raise FieldError("firmness", f"must be from {low:,.0f} to {high:,.0f} pascals, not {firmness:g}")
    return firmness


def _key_pose(stored: _StoredPose) -> KeyPose:
    skeleton = load_skeleton(stored.skeleton)
    if len(stored.rotation_vectors) != len(skeleton.joints):
        raise FieldError("key_pose.rotation_vectors", f"must have a row for each of {len(skeleton.joints)} joints")
    return KeyPose(skeleton=skeleton.name, root_position=stored.root_position, rotation_vectors=stored.rotation_vectors)
