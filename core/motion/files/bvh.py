"""BVH files of the SOMA skeleton, in centimetres, with either of the rest poses that Kimodo writes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...base.rotations import from_vectors
from ...body.catalogue import load_skeleton
from ...body.poses import Poses
from ...scene.readers.text import numbered_lines, parse_numbers, quoted, unfinished_line_warnings
from .full_soma import full_soma
from .recording import Resampling, StoredMotion, check_numbers
from .tables import read_table, read_text

_METRES = 0.01
_MOST_JOINTS = 256
_MOST_HIERARCHY_BYTES = 2**20
_MOTION = re.compile(rb"\bMOTION\s+Frames\s*:\s*(\d{1,12})\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)
_CHANNEL = re.compile(rb"[xyz](position|rotation)")


@dataclass
class _Node:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[bytes] = field(default_factory=list)


def read_bvh(path: Path) -> StoredMotion:
    text = read_text(path)
    motion = _MOTION.search(text, 0, _MOST_HIERARCHY_BYTES)
    if motion is None:
        raise SmartSocketsError("it has no MOTION line with Frames and Frame Time, so it is cut short or no BVH file")
    nodes = _hierarchy(text[: motion.start()])
    index = {node.name: number for number, node in enumerate(nodes)}
    full = full_soma()
    skeleton = load_skeleton("soma")
    if missing := [name for name in skeleton.names if name not in index]:
        raise SmartSocketsError(f"it has no joint {missing[0]}; only BVH files of Kimodo's SOMA skeleton are read")
    line = text.count(b"\n", 0, motion.end()) + 1
    frames = int(motion[1])
    (seconds,) = parse_numbers([motion[2]], line)
    resampling = Resampling(frames, 1 / seconds if seconds else 0.0)
    table = read_table(numbered_lines(text[motion.end() :], line), sum(len(node.channels) for node in nodes))
    if len(table) != frames:
        raise SmartSocketsError(f"it announces {frames:,} frames, but holds {len(table):,}")

    frames_at_rest = full.bvh_frames[full.posed]
    if all(name in index for name in full.skeleton.names):
        skeleton = full.skeleton
        frames_at_rest = full.bvh_frames
    positions, rotations = (values[:, [index[name] for name in skeleton.names]] for values in _posed(nodes, table))
    check_numbers(positions, "it")
    # In the default rest pose every bone runs along X, where the T-pose's spine runs up Y.
    along, up, _ = np.abs(nodes[index["Spine1"]].offset)
    if along > up:
        rotations = rotations @ frames_at_rest.swapaxes(1, 2)
    poses = resampling.poses(Poses.from_global_rotations(skeleton, positions[:, 0], rotations))
    return StoredMotion(poses, resampling.points(positions), warnings=unfinished_line_warnings(text))


def _hierarchy(text: bytes) -> list[_Node]:
    """Parents come first. An End Site is a node with no name."""
    words = ((number, word) for number, line in numbered_lines(text) for word in line.split())
    nodes: list[_Node] = []
    opened: list[int] = []
    for number, word in words:
        match word.upper():
            case b"ROOT" | b"JOINT" | b"END" as kind:
                name, brace = _next_words(words, 2)
                if brace != b"{":
                    raise SmartSocketsError(f"line {number}: a {{ must follow {quoted(name)}")
                if len(nodes) == _MOST_JOINTS:
                    raise SmartSocketsError(f"it is past the limit of {_MOST_JOINTS} joints")
                nodes.append(_Node("" if kind == b"END" else name.decode(), opened[-1] if opened else None))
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
    if opened:
        raise SmartSocketsError("a { in the hierarchy is never closed")
    return nodes


def _next_words(words: Iterator[tuple[int, bytes]], count: int) -> list[bytes]:
    if len(taken := [word for _, word in islice(words, count)]) < count:
        raise SmartSocketsError("the hierarchy is cut short")
    return taken


def _posed(nodes: list[_Node], table: Floats) -> tuple[Floats, Floats]:
    """Global positions (T, N, 3) in metres, and rotations (T, N, 3, 3). A position channel replaces the offset."""
    positions = np.tile([node.offset for node in nodes], (len(table), 1, 1)) * _METRES
    rotations = np.tile(np.eye(3), (len(table), len(nodes), 1, 1))
    columns = iter(table.T)
    for index, node in enumerate(nodes):
        for channel in node.channels:
            axis = b"xyz".index(channel[0])
            values = next(columns)
            if channel.endswith(b"position"):
                positions[:, index, axis] = values * _METRES
            else:
                rotations[:, index] = rotations[:, index] @ from_vectors(np.outer(np.radians(values), np.eye(3)[axis]))
        if node.parent is not None:
            reach = np.einsum("nab,nb->na", rotations[:, node.parent], positions[:, index])
            positions[:, index] = positions[:, node.parent] + reach
            rotations[:, index] = rotations[:, node.parent] @ rotations[:, index]
    return positions, rotations
