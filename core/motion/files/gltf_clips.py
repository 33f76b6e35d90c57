"""The animations of a glTF or GLB file, each sampled at our frame rate."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.interpolate import BPoly, make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from ...base.arrays import Floats, unit
from ...base.codec import decode
from ...base.coordinates import Y_UP_TO_Z_UP, inverted, transform_points
from ...base.errors import FieldError, SmartSocketsError, UnknownNameError
from ...base.frame_rate import FPS
from ...base.rotations import rotation_of
from ...body.character.armature import Armature
from ...body.character.gltf import GltfRig
from ...scene.readers.gltf_accessors import read_accessor
from ...scene.readers.gltf_file import GltfFile
from ...scene.readers.gltf_nodes import NodeTree, composed, node_to_parent
from ...scene.readers.gltf_records import Animation, AnimationSampler, Node
from ...scene.readers.names import unique_names
from .capture import Capture, check_size, moves_to
from .options import MotionOptions
from .recording import check_numbers

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_FRAME_SLACK = 1e-2  # times are stored in single precision
_NAMES_SHOWN = 12
_LEAST_VOLUME = 0.1  # between three axes of unit length
_Z_UP_TO_FILE = inverted(Y_UP_TO_Z_UP)


def read_gltf(path: Path, options: MotionOptions) -> Capture:
    clips = GltfClips(path)
    if options.animation is None and len(clips.names) > 1:
        shown = ", ".join(clips.names[:_NAMES_SHOWN]) + (", ..." if len(clips.names) > _NAMES_SHOWN else "")
        raise SmartSocketsError(f"it holds {len(clips.names)} animations; choose one with --animation NAME ({shown})")
    return clips.capture(options.animation or clips.names[0])


class GltfClips:
    def __init__(self, path: Path) -> None:
        self._file = GltfFile(path)
        self._stored = decode(list[dict[str, Any]], self._file.root.animations or [], "animations")
        if not self._stored:
            raise SmartSocketsError("it has no animation")
        self._tree = NodeTree(self._file.root)
        own_names = [str(one.get("name") or f"Animation_{index}") for index, one in enumerate(self._stored)]
        self.names = tuple(unique_names(own_names))

    def capture(self, name: str) -> Capture:
        if name not in self.names:
            raise UnknownNameError("animation", name, self.names)
        nodes, armature, rest_to_file = self._rig
        above = {one: len(self._tree.lineage(one)) for node in nodes for one in self._tree.lineage(node)}
        curves = self._curves(self.names.index(name), set(above))
        if not curves:
            raise SmartSocketsError(f"its animation {name!r} moves no bone")
        first = min(times[0] for times, _, _ in curves.values())
        last = max(times[-1] for times, _, _ in curves.values())
        count = int(FPS * (last - first) + _FRAME_SLACK) + 1
        check_size(count, len(above))
        seconds = first + np.arange(count) / FPS
        node_to_file: dict[int, Floats] = {}
        for node in sorted(above, key=above.__getitem__):
            sampled = {path: _sampled(*curves[node, path], seconds) for path in _WIDTHS if (node, path) in curves}
            parent_to_file = node_to_file[self._tree.parents[node]] if node in self._tree.parents else np.eye(4)
            node_to_file[node] = parent_to_file @ self._to_parent(node, sampled, count)
        posed = np.stack([node_to_file[node] for node in nodes], axis=1)
        check_numbers(posed, "it")
        moves = moves_to(_turns(posed[..., :3, :3], rest_to_file[:, :3, :3]), posed[..., :3, 3], armature.heads)
        return Capture(armature=armature, moves=moves, rate=FPS, metres_per_unit=1.0, up_axis="y")

    @cached_property
    def _rig(self) -> tuple[list[int], Armature, Floats]:
        """The bones' nodes, and their armature and matrices (B, 4, 4) at rest, on the file's axes."""
        if not self._file.root.skins:  # A file of animations alone may have only the nodes.
            shown = self._tree.in_default_scene()
            places = {node: place for place, node in enumerate(shown)}
            rest_to_file = np.array([self._tree.to_world(node) for node in shown]).reshape(-1, 4, 4)
            armature = Armature(
                names=tuple(unique_names([node.name or f"Node_{index}" for index, node in shown.items()])),
                parents=tuple(places.get(self._tree.parents.get(node, -1), -1) for node in shown),
                heads=rest_to_file[:, :3, 3],
            )
            return list(shown), armature, rest_to_file
        rig = GltfRig(self._file)
        rest_to_file = _Z_UP_TO_FILE @ rig.rest_to_world
        skin = rig.armature.skin
        skin = skin and replace(skin, points=transform_points(_Z_UP_TO_FILE, skin.points))
        return rig.nodes, replace(rig.armature, heads=rest_to_file[:, :3, 3], skin=skin), rest_to_file

    def _curves(self, index: int, nodes: set[int]) -> dict[tuple[int, str], tuple[Floats, Floats, str]]:
        """The times, values and interpolation for each node and path."""
        place = f"animations[{index}]"
        animation = decode(Animation, self._stored[index], place)
        curves = {}
        for channel in animation.channels:
            target = channel.target
            if target.node is not None and target.node in nodes and target.path in _WIDTHS:
                sampler_place = f"{place}.samplers[{channel.sampler}]"
                if channel.sampler >= len(animation.samplers):
                    raise FieldError(sampler_place, "is referred to, but does not exist")
                sampler = animation.samplers[channel.sampler]
                curves[target.node, target.path] = self._curve(sampler, target.path, sampler_place)
        return curves

    def _curve(self, sampler: AnimationSampler, path: str, place: str) -> tuple[Floats, Floats, str]:
        times = read_accessor(self._file, sampler.input, "SCALAR")[:, 0].astype(float)
        values = read_accessor(self._file, sampler.output, f"VEC{_WIDTHS[path]}").astype(float)
        rows_a_key = 3 if sampler.interpolation == "CUBICSPLINE" else 1
        if not len(times) or len(values) != rows_a_key * len(times):
            raise FieldError(place, "does not have a value for each of its times")
        if not (np.isfinite(times).all() and np.isfinite(values).all() and (np.diff(times) >= 0).all()):
            raise FieldError(place, "has times that go backwards, or numbers that are not finite")
        is_last_at_its_time = np.diff(times, append=np.inf) > 0
        values = values.reshape(len(times), rows_a_key, -1)[is_last_at_its_time]
        if path == "rotation" and not unit(values[:, rows_a_key // 2]).any(axis=1).all():
            raise FieldError(place, "has a rotation of four zeros")
        return times[is_last_at_its_time], values, sampler.interpolation

    def _to_parent(self, index: int, sampled: dict[str, Floats], count: int) -> Floats:
        """(T, 4, 4)"""
        node = self._file.root.item(Node, "nodes", index)
        if not sampled:
            return np.tile(node_to_parent(node, index), (count, 1, 1))
        if node.matrix is not None and len(sampled) < len(_WIDTHS):
            raise FieldError(f"nodes[{index}]", "is animated, so it may not have a matrix")
        return composed(*(sampled.get(path, np.tile(getattr(node, path), (count, 1))) for path in _WIDTHS))


def _sampled(times: Floats, values: Floats, interpolation: str, seconds: Floats) -> Floats:
    """A key has one row of `values`, or three with a spline's tangents. The first and the last keys are held."""
    seconds = seconds.clip(times[0], times[-1])
    keys = values[:, values.shape[1] // 2]
    if interpolation == "STEP" or len(times) == 1:
        return keys[np.searchsorted(times, seconds + _FRAME_SLACK / FPS, "right") - 1]
    if interpolation == "CUBICSPLINE":
        # SciPy's Hermite spline has one slope a key, and glTF's has two, so it is given as a Bezier curve.
        thirds = np.diff(times)[:, None] / 3
        controls = [keys[:-1], keys[:-1] + thirds * values[:-1, 2], keys[1:] - thirds * values[1:, 0], keys[1:]]
        return np.asarray(BPoly(np.array(controls), times)(seconds))
    if keys.shape[1] == _WIDTHS["rotation"]:
        return np.asarray(Slerp(times, Rotation.from_quat(keys))(seconds).as_quat())
    return np.asarray(make_interp_spline(times, keys, k=1)(seconds))


def _turns(posed: Floats, rest: Floats) -> Floats:
    """From bones' axes at rest (B, 3, 3) to those posed (T, B, 3, 3), without their scale. A bone that is scaled to
    nothing, as a hidden prop's is, does not turn."""
    turns = unit(posed.swapaxes(-1, -2)).swapaxes(-1, -2) @ unit(rest.swapaxes(-1, -2))
    turns[~(np.linalg.det(turns) > _LEAST_VOLUME)] = np.eye(3)
    return np.asarray(rotation_of(turns).as_matrix().reshape(turns.shape))
