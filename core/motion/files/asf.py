"""Acclaim's skeleton file, which an AMC motion needs beside it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...base.arrays import Floats, unit
from ...base.errors import SmartSocketsError
from ...base.input_limits import MAX_BONES, check_count
from ...base.rotations import about_axis
from ...scene.readers.text import numbered_lines, parse_numbers, quoted
from .conventions import UNITS
from .recording import check_numbers
from .tables import read_text

ROOT = b"root"
_CHANNEL = re.compile(rb"[rt][xyz]|l")
_ORDER = re.compile(rb"[xyz]{3}")


@dataclass
class Bone:
    """Its direction and its axes are the file's, not its parent's."""

    name: bytes = b""
    parent: bytes | None = None
    direction: Floats = field(default_factory=lambda: np.zeros(3))
    length: float = 0.0
    axis_angles: Floats = field(default_factory=lambda: np.zeros(3))
    axis_order: bytes = b"xyz"
    channels: list[bytes] = field(default_factory=list)
    keys_read: set[bytes] = field(default_factory=set)

    @property
    def span(self) -> Floats:
        return self.length * unit(self.direction)


@dataclass
class AcclaimSkeleton:
    bones: dict[bytes, Bone]
    """Parents come first. Names are in lower case."""
    root_position: Floats = field(default_factory=lambda: np.zeros(3))
    metres_per_unit: float | None = None
    in_degrees: bool = True

    def axes_of(self, bone: Bone) -> Floats:
        """From the axes that a bone's channels turn about to the file's (3, 3)."""
        angles = np.radians(bone.axis_angles) if self.in_degrees else bone.axis_angles
        axes = [b"xyz".index(letter) for letter in bone.axis_order]
        return turned(axes, angles[None, axes])[0]


def turned(axes: list[int], radians: Floats) -> Floats:
    """Rotations (T, 3, 3) about some fixed axes in turn, by angles (T, N)."""
    rotations = np.tile(np.eye(3), (len(radians), 1, 1))
    for axis, angles in zip(axes, radians.T, strict=True):
        rotations = about_axis(axis, angles) @ rotations
    return rotations


def words_by_line(text: bytes) -> list[tuple[int, list[bytes]]]:
    """In lower case, without comments and blank lines."""
    return [(number, words) for number, line in numbered_lines(text.lower()) if (words := line.split(b"#")[0].split())]


def skeleton_file_for(motion: Path) -> Path:
    """The one of its name, or of its subject as in `16.asf` for `16_17.amc`, or else the only one in its folder."""
    files = sorted(path for path in motion.parent.glob("*") if path.suffix.lower() == ".asf")
    files = [path for path in files if not path.name.startswith(".")]
    named = [path for path in files if re.match(rf"{re.escape(path.stem)}($|[\W_])", motion.stem, re.IGNORECASE)]
    if named or len(files) == 1:
        return max(named or files, key=lambda path: len(path.stem))
    cause = f"none of the {len(files)} .asf files beside it is named as it is" if files else "no .asf file is beside it"
    raise SmartSocketsError(f"{cause}; put its skeleton there as {motion.stem}.asf")


def read_asf(path: Path) -> AcclaimSkeleton:
    skeleton = AcclaimSkeleton({ROOT: Bone(name=ROOT)})
    bones = [skeleton.bones[ROOT]]
    children: dict[bytes, list[bytes]] = {}
    section = b""
    for number, (key, *values) in words_by_line(read_text(path)):
        if key.startswith(b":"):
            section = key
        elif section == b":units":
            _read_unit(skeleton, key, values, number)
        elif section == b":root" and key == b"position":
            skeleton.root_position = _numbers(values, 3, number)
        elif section == b":bonedata" and key == b"begin":
            bones.append(Bone())
            check_count(len(bones), MAX_BONES, "bones")
        elif section in (b":root", b":bonedata"):
            _read_field(bones[0] if section == b":root" else bones[-1], key, values, number)
        elif section == b":hierarchy" and values:
            children.setdefault(key, []).extend(values)
    if not children:
        raise SmartSocketsError("it has no :hierarchy, so it is cut short or no ASF file")
    skeleton.bones = _in_order(bones, children)
    for bone in bones[1:]:
        _require_whole(bone)
    return skeleton


def _read_unit(skeleton: AcclaimSkeleton, key: bytes, values: list[bytes], number: int) -> None:
    if key == b"length":
        (units_per_inch,) = _numbers(values, 1, number)
        skeleton.metres_per_unit = UNITS["inches"] / units_per_inch if units_per_inch > 0 else None
    elif key == b"angle":
        if values[:1] not in ([b"deg"], [b"rad"]):
            raise SmartSocketsError(f"line {number}: the unit of angles must be deg or rad")
        skeleton.in_degrees = values[0] == b"deg"


def _read_field(bone: Bone, key: bytes, values: list[bytes], number: int) -> None:
    """Limits and masses are passed over."""
    bone.keys_read.add(key)
    match key:
        case b"name" if values:
            bone.name = values[0]
        case b"direction":
            bone.direction = _numbers(values, 3, number)
        case b"length":
            (bone.length,) = _numbers(values, 1, number)
        case b"orientation":
            bone.axis_angles = _numbers(values, 3, number)
        case b"axis":
            if not values or not _ORDER.fullmatch(values[-1]):
                raise SmartSocketsError(f"line {number}: an axis must end in an order, such as XYZ")
            bone.axis_order = values[-1]
            if values[1:]:
                bone.axis_angles = _numbers(values[:-1], 3, number)
        case b"dof" | b"order":
            if not all(map(_CHANNEL.fullmatch, values)):
                raise SmartSocketsError(f"line {number}: {quoted(key)} must list channels, such as rx or tz")
            bone.channels = values


def _require_whole(bone: Bone) -> None:
    """Zeros in the place of a lost line would give another motion, and no error."""
    needed = (b"direction", b"length", b"axis") if bone.channels else (b"direction", b"length")
    for key in needed:
        if key not in bone.keys_read:
            raise SmartSocketsError(f"its bone {quoted(bone.name)} has no {key.decode()}")


def _numbers(words: list[bytes], count: int, number: int) -> Floats:
    numbers = np.array(parse_numbers(words, number))
    if len(numbers) != count:
        raise SmartSocketsError(f"line {number} has {len(numbers)} numbers, but needs {count}")
    check_numbers(numbers[None], f"line {number}")
    return numbers


def _in_order(bones: list[Bone], children: dict[bytes, list[bytes]]) -> dict[bytes, Bone]:
    waiting = {bone.name: bone for bone in bones}
    if len(waiting) < len(bones) or b"" in waiting:
        raise SmartSocketsError("a bone has no name, or that of another")
    if bones[0].name != ROOT:
        raise SmartSocketsError(f"its bone {quoted(bones[0].name)} has no :bonedata and begin above it")
    ordered = [waiting.pop(ROOT)]
    for parent in ordered:
        for name in children.get(parent.name, ()):
            if name not in waiting:
                raise SmartSocketsError(f"its hierarchy has {quoted(name)} twice, or without its :bonedata")
            waiting[name].parent = parent.name
            ordered.append(waiting.pop(name))
    if waiting:
        raise SmartSocketsError(f"its hierarchy does not join {quoted(next(iter(waiting)))} to the root")
    return {bone.name: bone for bone in ordered}
