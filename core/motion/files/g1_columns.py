"""What each column of a G1's CSV holds: by its heading, or else by its place in Kimodo's order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeVar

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
_OF_A_CLOCK = {"t", "time", "times", "timestamp", "timestep", "stamp", "elapsed", "sec", "seconds"}
_OF_A_LIMB = {"left", "right", "waist", "torso", "head", "foot", "hand"}
_OF_ANOTHER_QUANTITY = {"vel", "velocity", "qvel", "dq", "qd", "acc", "ddq", "tau", "torque", "effort", "force"}
_SIDES = {"l": "left", "r": "right"}
_LENGTH_UNITS = {"m": "metres", "cm": "centimetres", "mm": "millimetres"}
_ANGLE_UNITS = {"rad": "radians", "radians": "radians", "deg": "degrees", "degrees": "degrees"}
SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_UNITS = {*_LENGTH_UNITS, *_ANGLE_UNITS, *SECONDS}
_SEED_HEADING = "roottranslatex"
_NUMBERED = re.compile(r"(?P<stem>\D*[A-Za-z]\D*)(?P<number>\d{1,4})\W?")

Unit = TypeVar("Unit")


class _Meaning(NamedTuple):
    what: object
    """One of the hinges, a pair such as `("position", "x")`, `clock` or `counter`."""
    other_words: int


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
    seconds_per_tick: float | None
    length_unit: str | None
    rotation_unit: str | None
    angle_unit: str | None
    is_seed: bool
    """Whether it has the headings of BONES-SEED, which is in centimetres and degrees."""
    warnings: tuple[str, ...]


def columns_of(headings: Sequence[str], joints: Sequence[str]) -> Columns:
    """`joints` are the hinges' names. A heading may be empty, or say nothing that is known here."""
    words = [words_in(heading) for heading in headings]
    hinges = [frozenset(words_in(joint)) - _OF_AN_ANGLE for joint in joints]
    meanings = [_meaning(own, hinges) for own in words]
    places = _places(meanings, headings)
    turn_axes = _QUATERNION if ("rotation", "w") in places or ("rotation", "x") not in places else _AXES
    position = _named(places, {("position", axis): f"the root's {axis}" for axis in _AXES})
    rotation = _named(places, {("rotation", axis): f"the root's rotation in {axis}" for axis in turn_axes})
    angles = _named(places, dict(zip(hinges, (joint.removesuffix("_skel") for joint in joints), strict=True)))
    is_rotation_named = bool(rotation)
    groups = [(position, len(_AXES)), (rotation, len(turn_axes)), (angles, len(joints))]
    warnings = _fill_by_place(groups, [place for place, meaning in enumerate(meanings) if meaning is None], headings)
    is_seed = "".join(words[position[0]]).startswith(_SEED_HEADING) and len(rotation) == len(_AXES)
    if len(rotation) == len(_AXES) and not is_seed and _EULER_AXES.keys().isdisjoint(words[rotation[0]]):
        warnings += ("its three root angles are taken to turn about the world's X, Y and Z, in that order",)
    clock = places.get("clock")
    return Columns(
        position=position,
        rotation=rotation,
        is_rotation_named=is_rotation_named,
        angles=angles,
        clock=clock,
        seconds_per_tick=None if clock is None else _unit_in(words[clock], SECONDS),
        length_unit=_unit_in(words[position[0]], _LENGTH_UNITS),
        rotation_unit=_unit_in(words[rotation[0]], _ANGLE_UNITS),
        angle_unit=_unit_in(words[angles[0]], _ANGLE_UNITS),
        is_seed=is_seed,
        warnings=warnings,
    )


def _meaning(words: list[str], hinges: list[frozenset[str]]) -> _Meaning | None:
    own = set(words) - _UNITS
    if own & _OF_ANOTHER_QUANTITY:
        return None
    sided = {_SIDES.get(word, word) for word in own}
    if hinge := next((hinge for hinge in hinges if hinge <= sided), None):
        return _Meaning(hinge, len(sided - hinge - _OF_AN_ANGLE))
    if own and own <= _OF_A_COUNTER:
        return _Meaning("counter", 0)
    if (axis := _axis_of(words)) is None:
        return _Meaning("clock", 0) if _OF_A_CLOCK.intersection(words) else None
    rest = {part for word in own - _OF_THE_ROOT for part in _split_axis(word)} - {*_QUATERNION, *_EULER_AXES}
    if rest & _OF_A_LIMB:
        return None
    if rest & _OF_A_ROTATION or own & _EULER_AXES.keys() or (axis == "w" and not rest):
        return _Meaning(("rotation", axis), len(rest - _OF_A_ROTATION))
    return _Meaning(("position", axis), len(rest - _OF_A_POSITION)) if rest & _OF_A_POSITION or not rest else None


def _axis_of(words: list[str]) -> str | None:
    """The last that is named, since an earlier `w` may stand for the world."""
    parts = (_EULER_AXES.get(part, part) for word in reversed(words) for part in _split_axis(word))
    return next((part for part in parts if part in _QUATERNION), None)


def _places(meanings: list[_Meaning | None], headings: Sequence[str]) -> dict[object, int]:
    """Of two columns for one thing, as in `left_knee` and `left_knee_target`, the more plainly named one counts."""
    places: dict[object, int] = {}
    known = [(meaning, place) for place, meaning in enumerate(meanings) if meaning is not None]
    for meaning, place in sorted(known, key=lambda pair: pair[0].other_words):
        first = places.setdefault(meaning.what, place)
        if first != place and meanings[first] == meaning and meaning.what not in ("counter", "clock"):
            raise SmartSocketsError(f"the headings {headings[first]!r} and {headings[place]!r} mean the same")
    return places


def _fill_by_place(groups: list[tuple[list[int], int]], unnamed: list[int], headings: Sequence[str]) -> tuple[str, ...]:
    """Each group that no heading names takes its count of the other columns, in Kimodo's order. Returns warnings."""
    wanted = sum(count for found, count in groups if not found)
    if not wanted:
        return ()
    if wanted != len(unnamed):
        needed = len(headings) - len(unnamed) + wanted
        raise SmartSocketsError(f"its lines have {len(headings)} values, but a frame needs {needed}")
    numbered = [_NUMBERED.fullmatch(headings[place]) for place in unnamed]
    stems = [match["stem"] if match else "" for match in numbered]
    # Headings that were sorted as text have dof_10 before dof_2.
    keys = [
        (stems.index(stem), int(match["number"]) if match else 0) for stem, match in zip(stems, numbered, strict=True)
    ]
    in_order = iter([place for _, place in sorted(zip(keys, unnamed, strict=True))] if all(numbered) else unnamed)
    for found, count in groups:
        if not found:
            found += islice(in_order, count)
    unknown = next((headings[place] for place in unnamed if words_in(headings[place])), None)
    return (
        (f"headings such as {unknown!r} are not known, so their columns are taken in Kimodo's order",)
        if unknown
        else ()
    )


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


def _unit_in(words: list[str], units: dict[str, Unit]) -> Unit | None:
    return next((units[word] for word in words if word in units), None)
