"""BVH files: of the SOMA skeleton, as Kimodo writes them or as they come back from another program, or of any other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import rigid_matrices, transform_points
from ...base.errors import SmartSocketsError
from ...base.rotations import about_axis
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...body.skeleton import Skeleton
from ...scene.readers.names import unique_names
from ...scene.readers.text import numbered_lines, parse_numbers, quoted, unfinished_line_warnings
from .bvh_rest import Rest, rest_of
from .capture import Capture, capture_of
from .conventions import UP_AXIS_TO_KIMODO, likelier_up_axis
from .full_soma import full_soma, posed_joints_of
from .options import MotionOptions
from .recording import StoredMotion, check_frames, check_numbers
from .tables import read_table, read_text

_MOST_JOINTS = 256
_MOST_HIERARCHY_BYTES = 2**20
_MOTION = re.compile(rb"\bMOTION\s+Frames\s*:\s*(\d{1,12})\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)
_NAMESPACE = re.compile(r".*[:|]")
_CHANNEL = re.compile(rb"[xyz](position|rotation)")


@dataclass
class _Node:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[bytes] = field(default_factory=list)


def read_bvh(path: Path, options: MotionOptions) -> StoredMotion | Capture:
    text = read_text(path)
    motion = _MOTION.search(text, 0, _MOST_HIERARCHY_BYTES)
    if motion is None:
        raise SmartSocketsError("it has no MOTION line with Frames and Frame Time, so it is cut short or no BVH file")
    nodes = _hierarchy(text[: motion.start()])
    soma = _soma_among(nodes)
    line = text.count(b"\n", 0, motion.end()) + 1
    check_frames(frames := int(motion[1]))
    (seconds,) = parse_numbers([motion[2]], line)
    table = read_table(numbered_lines(text[motion.end() :], line), sum(len(node.channels) for node in nodes))
    if len(table) != frames:
        raise SmartSocketsError(f"it announces {frames:,} frames, but holds {len(table):,}")
    capture = replace(_capture(nodes, table, 1 / seconds if seconds else 0.0), warnings=unfinished_line_warnings(text))
    if soma is None:
        if sum(node.parent < 0 and sum(one.parent == at for one in nodes) > 1 for at, node in enumerate(nodes)) > 1:
            raise SmartSocketsError("it has more than one skeleton; save each character in a file of its own")
        return capture
    skeleton, chosen = soma
    offsets = np.array([nodes[number].offset for number in chosen])
    rest = rest_of(offsets[full_soma().posed] if skeleton is full_soma().skeleton else offsets)
    return capture if rest is None else _of_soma(capture, skeleton, chosen, rest, options)


def _of_soma(
    capture: Capture, skeleton: Skeleton, chosen: list[int], rest: Rest, options: MotionOptions
) -> StoredMotion:
    """Kimodo's own skeleton in its own rest pose is read exactly, with nothing retargeted."""
    positions_file = capture.positions[:, chosen]
    rotations_file = capture.moves[:, chosen, :3, :3]
    check_numbers(positions_file, "it")
    full = full_soma()
    has_fingers = skeleton is full.skeleton
    frames_at_rest = rest.frames if has_fingers else rest.frames[full.posed]
    rotations = rotations_file @ rest.kimodo_to_file @ frames_at_rest.swapaxes(1, 2)
    positions = rest.metres_per_unit * positions_file
    poses = Poses.from_global_rotations(skeleton, positions[:, 0], rotations)
    to_kimodo = _world_turns(rest)
    readings = {axis: posed_joints_of(poses).transformed(matrix) for axis, matrix in to_kimodo.items()}
    up = likelier_up_axis(readings, options.up_axis)
    return StoredMotion(
        poses=poses.transformed(to_kimodo[up.name]),
        rate=capture.rate,
        positions=transform_points(to_kimodo[up.name], positions),
        warnings=(*capture.warnings, *up.warnings),
    )


def _soma_among(nodes: list[_Node]) -> tuple[Skeleton, list[int]] | None:
    """SOMA with 77 joints or else with 30, and the node of each. A namespace, as in `Take1:Hips`, does not count."""
    names = [_NAMESPACE.sub("", node.name).casefold() for node in nodes]
    skeleton = full_soma().skeleton
    if not all(name.casefold() in names for name in skeleton.names):
        skeleton = load_skeleton("soma")
    if not all(name.casefold() in names for name in skeleton.names):
        return None
    for name in skeleton.names:
        if names.count(name.casefold()) > 1:
            raise SmartSocketsError(f"it has more than one {name}; save each character in a file of its own")
    return skeleton, [names.index(name.casefold()) for name in skeleton.names]


def _world_turns(rest: Rest) -> dict[str, Floats]:
    """From the file's world to Kimodo's, for each up axis. The world usually has the axes that the bones have."""
    turns = dict(UP_AXIS_TO_KIMODO)
    for axis, up_file in (("y", (0, 1, 0)), ("z", (0, 0, 1))):
        if np.array_equal(rest.kimodo_to_file[:, 1], up_file):
            del turns[axis]
            return {axis: rigid_matrices(rest.kimodo_to_file.T, np.zeros(3))} | turns
    return turns


def _hierarchy(text: bytes) -> list[_Node]:
    """Parents come first. An End Site is a node with no name."""
    words = ((number, word) for number, line in numbered_lines(text) for word in line.split())
    nodes: list[_Node] = []
    opened: list[int] = []
    for number, word in words:
        match word.upper():
            case b"ROOT" | b"JOINT" | b"END" as kind:
                name = _name(words, number)
                if len(nodes) == _MOST_JOINTS:
                    raise SmartSocketsError(f"it is past the limit of {_MOST_JOINTS} joints")
                nodes.append(_Node("" if kind == b"END" else name.decode(), opened[-1] if opened else -1))
                opened.append(len(nodes) - 1)
            case b"OFFSET" if opened:
                nodes[opened[-1]].offset = parse_numbers(_next_words(words, 3), number)
            case b"CHANNELS" if opened:
                (count,) = parse_numbers(_next_words(words, 1), number)
                channels = [name.lower() for name in _next_words(words, int(count) if count in range(7) else 0)]
                if len(channels) != count or not all(map(_CHANNEL.fullmatch, channels)):
                    raise SmartSocketsError(f"line {number}: CHANNELS must count and name positions and rotations")
                nodes[opened[-1]].channels = channels
            case b"}" if opened:
                opened.pop()
            case b"HIERARCHY":
                pass
            case _:
                raise SmartSocketsError(f"line {number}: {quoted(word)} does not belong in a BVH hierarchy")
    if not nodes:
        raise SmartSocketsError("its hierarchy has no joint")
    if opened:
        raise SmartSocketsError("a { in the hierarchy is never closed")
    return nodes


def _name(words: Iterator[tuple[int, bytes]], line: int) -> bytes:
    """Up to the brace that opens its joint. It may have spaces, as in `Bip01 L Thigh`."""
    parts = _next_words(words, 1)
    for number, word in words:
        if word == b"{":
            return b" ".join(parts)
        if number != line:
            break
        parts.append(word)
    else:
        raise SmartSocketsError("the hierarchy is cut short")
    raise SmartSocketsError(f"line {line}: a {{ must follow {quoted(b' '.join(parts))}")


def _next_words(words: Iterator[tuple[int, bytes]], count: int) -> list[bytes]:
    if len(taken := [word for _, word in islice(words, count)]) < count:
        raise SmartSocketsError("the hierarchy is cut short")
    return taken


def _capture(nodes: list[_Node], table: Floats, rate: float) -> Capture:
    """A position channel replaces the offset."""
    offsets = np.array([node.offset for node in nodes])
    check_numbers(offsets[None], "its hierarchy")
    positions = np.tile(offsets, (len(table), 1, 1))
    rotations = np.tile(np.eye(3), (len(table), len(nodes), 1, 1))
    columns = iter(table.T)
    for index, node in enumerate(nodes):
        for channel in node.channels:
            axis = b"xyz".index(channel[0])
            values = next(columns)
            if channel.endswith(b"position"):
                positions[:, index, axis] = values
            else:
                rotations[:, index] = rotations[:, index] @ about_axis(axis, np.radians(values))
    labels = unique_names([node.name for node in nodes])
    names = [label if node.name else "" for node, label in zip(nodes, labels, strict=True)]
    return capture_of(names, [node.parent for node in nodes], positions, rotations, rate)
