"""Acclaim's motion file, as CMU publishes its captures."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.errors import FileError, SmartSocketsError
from ...base.input_limits import MAX_FRAMES
from ...scene.readers.text import parse_numbers, quoted, unfinished_line_warnings
from .asf import ROOT, AcclaimSkeleton, read_asf, skeleton_file_for, turned, words_by_line
from .capture import Capture, capture_of, check_size
from .options import MotionOptions
from .recording import check_numbers
from .tables import read_text

_USUAL_RATE = 120.0
_LINES_A_FRAME = 30


def read_amc(path: Path, options: MotionOptions) -> Capture:
    text = read_text(path, lines_a_frame=_LINES_A_FRAME)
    skeleton_file = skeleton_file_for(path)
    try:
        skeleton = read_asf(skeleton_file)
    except SmartSocketsError as error:
        cause = error.cause if isinstance(error, FileError) else error
        raise SmartSocketsError(f"its skeleton {skeleton_file.name}: {cause}") from error
    lines = words_by_line(text)
    header = {words[0]: (number, words[1:]) for number, words in lines if words[0].startswith(b":")}
    in_degrees = b":degrees" in header or (skeleton.in_degrees and b":radians" not in header)
    rate = None
    if b":samples-per-second" in header:
        number, words = header[b":samples-per-second"]
        rate = next(iter(parse_numbers(words, number)), None)
    values = _values_by_bone([line for line in lines if not line[1][0].startswith(b":")], skeleton, skeleton_file.name)
    return replace(
        _capture(skeleton, values, np.radians(1) if in_degrees else 1.0, rate),
        usual_rate=_USUAL_RATE,
        metres_per_unit=skeleton.metres_per_unit,
        warnings=unfinished_line_warnings(text),
    )


def _values_by_bone(
    lines: list[tuple[int, list[bytes]]], skeleton: AcclaimSkeleton, skeleton_name: str
) -> dict[bytes, Floats]:
    """Of each bone's channels (T, N). Every frame must have every bone that has any."""
    frames: list[dict[bytes, list[float]]] = []
    for number, (key, *words) in lines:
        if key.isdigit() and not words:
            frames.append({})
            if len(frames) > MAX_FRAMES:
                raise SmartSocketsError(f"it is past the limit of {MAX_FRAMES:,} frames")
        elif not frames:
            raise SmartSocketsError(f"line {number}: {quoted(key)} is no frame's number, so it may be no AMC file")
        elif key not in skeleton.bones:
            raise SmartSocketsError(f"line {number}: {quoted(key)} is no bone of {skeleton_name}")
        elif key in frames[-1]:
            raise SmartSocketsError(f"line {number}: {quoted(key)} comes twice in one frame")
        else:
            frames[-1][key] = parse_numbers(words, number)
            if len(words) != (count := len(skeleton.bones[key].channels)):
                raise SmartSocketsError(f"line {number} has {len(words)} values, but {skeleton_name} asks for {count}")
    check_size(len(frames), len(skeleton.bones))
    values = {}
    for name, bone in skeleton.bones.items():
        if lacking := [count for count, frame in enumerate(frames, 1) if bone.channels and name not in frame]:
            raise SmartSocketsError(f"frame {lacking[0]} of {len(frames)} lacks {quoted(name)}; it may be cut short")
        values[name] = np.array([frame.get(name, []) for frame in frames])
        check_numbers(values[name], quoted(name))
    return values


def _capture(
    skeleton: AcclaimSkeleton, values: dict[bytes, Floats], radians_per_unit: float, rate: float | None
) -> Capture:
    """A bone's joint is at the end of its parent. Each last bone gets a nameless child that marks its own end."""
    bones = list(skeleton.bones.values())
    names = list(skeleton.bones)
    parents = [-1 if bone.parent is None else names.index(bone.parent) for bone in bones]
    parents += sorted(set(range(len(bones))) - set(parents))
    count = len(values[ROOT])
    spans = [skeleton.root_position if parent < 0 else bones[parent].span for parent in parents]
    offsets = np.tile(spans, (count, 1, 1))
    rotations = np.tile(np.eye(3), (count, len(parents), 1, 1))
    for index, bone in enumerate(bones):
        turning = [column for column, channel in enumerate(bone.channels) if channel.startswith(b"r")]
        axes = [b"xyz".index(bone.channels[column][1]) for column in turning]
        own_to_file = skeleton.axes_of(bone)
        turns = turned(axes, radians_per_unit * values[bone.name][:, turning])
        rotations[:, index] = own_to_file @ turns @ own_to_file.T
    for channel, column in zip(bones[0].channels, values[ROOT].T, strict=True):
        if channel.startswith(b"t"):
            offsets[:, 0, b"xyz".index(channel[1])] = column
    labels = [name.decode() for name in names] + [""] * (len(parents) - len(names))
    return capture_of(labels, parents, offsets, rotations, rate)
