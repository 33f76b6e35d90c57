"""What each column of a G1's CSV holds: by its heading, or else by its place in Kimodo's order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...base.errors import SmartSocketsError
from ...base.words import words_in

_AXES = ("x", "y", "z")
_QUATERNION = ("w", *_AXES)
_EULER_AXES = {"roll": "x", "pitch": "y", "yaw": "z"}
_OF_THE_ROOT = {"root", "base", "pelvis", "body", "floating", "link", "joint", "world", "global"}
_OF_A_POSITION = {"p", "t", "pos", "position", "trans", "transl", "translate", "translation", "loc", "location"}
_OF_A_ROTATION = {"q", "r", "quat", "quaternion", "rot", "rotate", "rotation", "ori", "orient", "orientation", "euler"}
_OF_AN_ANGLE = {"joint", "dof", "skel", "pos", "position", "q", "qpos", "angle"}
_OF_A_COUNTER = {"frame", "frames", "index", "idx", "id", "unnamed", "step", "number", "no"}
_OF_A_CLOCK = {"t", "time", "timestamp", "stamp"}
_SIDES = {"l": "left", "r": "right"}
_LENGTH_UNITS = {"m": "metres", "cm": "centimetres", "mm": "millimetres"}
_ANGLE_UNITS = {"rad": "radians", "radians": "radians", "deg": "degrees", "degrees": "degrees"}
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_UNITS = {*_LENGTH_UNITS, *_ANGLE_UNITS, *_SECONDS}
_SEED_HEADING = ["root", "translate", "x"]


@dataclass(frozen=True)
class Columns:
    """Places in a row. A unit is None where no heading gives it."""

    position: list[int]
    rotation: list[int]
    """A quaternion, or turns about the world's X, Y and Z in that order."""
    is_rotation_named: bool
    """If so, a quaternion is in the order w, x, y, z."""
    angles: list[int]
    clock: int | None
    seconds_per_tick: float
    length_unit: str | None
    rotation_unit: str | None
    angle_unit: str | None
    is_seed: bool
    """Whether it has the headings of BONES-SEED, which is in centimetres and degrees."""


def columns_of(headings: Sequence[str], joints: Sequence[str]) -> Columns:
    """`joints` are the hinges' names. A heading may be empty, or say nothing that is known here."""
    words = [words_in(heading) for heading in headings]
    hinges = [frozenset(words_in(joint)) - _OF_AN_ANGLE for joint in joints]
    places: dict[object, int] = {}
    meanings = [_meaning(own, hinges) for own in words]
    for place, meaning in enumerate(meanings):
        if meaning is not None and places.setdefault(meaning, place) != place and meaning not in ("counter", "clock"):
            raise SmartSocketsError(f"the headings {headings[places[meaning]]!r} and {headings[place]!r} mean the same")
    unnamed = [place for place, meaning in enumerate(meanings) if meaning is None]
    turn_axes = _QUATERNION if ("rotation", "w") in places or ("rotation", "x") not in places else _AXES
    position = _named(places, {("position", axis): f"the root's {axis}" for axis in _AXES})
    rotation = _named(places, {("rotation", axis): f"the root's rotation in {axis}" for axis in turn_axes})
    angles = _named(places, dict(zip(hinges, (joint.removesuffix("_skel") for joint in joints), strict=True)))
    counts = [(position, len(_AXES)), (rotation, len(turn_axes)), (angles, len(joints))]
    wanted = sum(count for found, count in counts if not found)
    if wanted and wanted != len(unnamed):
        needed = len(headings) - len(unnamed) + wanted
        raise SmartSocketsError(f"its lines have {len(headings)} values, but a frame needs {needed}")
    is_rotation_named = bool(rotation)
    for found, count in counts:
        if not found:
            found += [unnamed.pop(0) for _ in range(count)]
    is_seed = _SEED_HEADING in words and len(rotation) == len(_AXES)
    clock = places.get("clock")
    clock_words = [] if clock is None else words[clock]
    return Columns(
        position=position,
        rotation=rotation,
        is_rotation_named=is_rotation_named,
        angles=angles,
        clock=clock,
        seconds_per_tick=next((_SECONDS[word] for word in clock_words if word in _SECONDS), 1.0),
        length_unit=_unit_in(words[position[0]], _LENGTH_UNITS),
        rotation_unit=_unit_in(words[rotation[0]], _ANGLE_UNITS),
        angle_unit=_unit_in(words[angles[0]], _ANGLE_UNITS),
        is_seed=is_seed,
    )


def _meaning(words: list[str], hinges: list[frozenset[str]]) -> object:
    """One of the `hinges`, a pair such as `("position", "x")`, `clock`, `counter` or None."""
    own = set(words) - _UNITS
    if (hinge := frozenset(_SIDES.get(word, word) for word in own - _OF_AN_ANGLE)) in hinges:
        return hinge
    if own <= _OF_A_CLOCK and (own or "seconds" in words):
        return "clock"
    if own and own <= _OF_A_COUNTER:
        return "counter"
    rest = {part for word in own - _OF_THE_ROOT for part in _split_axis(word)}
    if len(euler := rest & _EULER_AXES.keys()) == 1 and rest - euler <= _OF_A_ROTATION:
        return "rotation", _EULER_AXES[euler.pop()]
    if len(axes := rest.intersection(_QUATERNION)) != 1:
        return None
    (axis,) = axes
    if rest - axes <= _OF_A_POSITION and axis != "w":
        return "position", axis
    return ("rotation", axis) if rest - axes <= _OF_A_ROTATION else None


def _split_axis(word: str) -> tuple[str, ...]:
    """As in `qx` and `posz`."""
    is_joined = word[-1] in _QUATERNION and word[:-1] in _OF_A_POSITION | _OF_A_ROTATION
    return (word[:-1], word[-1]) if is_joined else (word,)


def _named(places: dict[object, int], wanted: dict[Any, str]) -> list[int]:
    """The places of a group of columns, or none if no heading names any of them."""
    missing = [name for meaning, name in wanted.items() if meaning not in places]
    if 0 < len(missing) < len(wanted):
        raise SmartSocketsError(f"it has no column for {missing[0]}")
    return [] if missing else [places[meaning] for meaning in wanted]


def _unit_in(words: list[str], units: dict[str, str]) -> str | None:
    return next((units[word] for word in words if word in units), None)
