"""Seats found once on a piece of furniture serve every copy of it, in whichever room and however it is turned."""

import json
import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np

from ...base.arrays import TINY, Arrays, Floats
from ...base.asset_cache import cached
from ...base.coordinates import Frame, transform_points
from ...base.keeping import make_room
from ...scene.model import Mesh, SceneObject
from ...scene.pieces import Piece
from ...schemas import ObjectSocket, Slot, Sockets
from .found_seats import Findings, FoundSeat, Top

_DIGITS = 5  # coarser than the noise of a single-precision transform, and far finer than a seat's map
_KEPT_A_MESH = 64

_in_memory: WeakKeyDictionary[Mesh, dict[Hashable, Findings]] = WeakKeyDictionary()


def remembered(piece: Piece, decisive: object, propose: Callable[[Piece], Findings]) -> Findings:
    """`decisive` is all but the geometry that `propose` goes by. Sockets are object-local, so they fit any copy.

    Copies that share their meshes are answered from memory, and others from the cache on disk.
    """
    matrices = _at_origin(piece)
    meshes = [member.mesh for member in piece.members if member.mesh is not None]
    known = _in_memory.setdefault(meshes[0], {})
    key = (repr(decisive), matrices.tobytes(), *map(ref, meshes))
    if key not in known:
        make_room(known, _KEPT_A_MESH)
        ingredients: list[np.ndarray | str] = [
            repr(decisive),
            matrices,
            *(array for mesh in meshes for array in (mesh.vertices, mesh.faces)),
        ]
        stored = cached("seats", ingredients, lambda: _stored(propose(_moved(piece, matrices))))
        seats, refusal = json.loads(stored["json"].tobytes())
        known[key] = Findings(tuple(map(_seat, seats)), refusal)
    seats, refusal = known[key]
    return Findings(tuple(replace(seat, slot=replace(seat.slot, object=piece.owner.name)) for seat in seats), refusal)


def _at_origin(piece: Piece) -> Floats:
    """The matrices (N + 1, 4, 4) of its owner and its members, once it is unturned and on a floor at zero."""
    xs, ys, _ = piece.owner.linear.tolist()
    spans = list(map(math.hypot, xs, ys))
    axis = next((axis for axis, span in enumerate(spans) if span > max(spans) / 2), 0)
    yaw = math.atan2(ys[axis], xs[axis])
    turn = np.array([(math.cos(yaw), math.sin(yaw), 0.0), (-math.sin(yaw), math.cos(yaw), 0.0), (0.0, 0.0, 1.0)])
    middle_world = piece.members[0].bounds_world.sum(axis=0) / 2
    matrices = np.array([item.object_to_world for item in (piece.owner, *piece.members)])
    exact = turn @ matrices[:, :3, :3]
    scales = np.maximum(np.abs(exact).max(axis=(1, 2), keepdims=True), TINY)
    steps = 10.0 ** (_DIGITS + 1 - np.log10(scales).round())
    rounded = (exact * steps).round() / steps
    # Rounding turns each about its own middle, since its origin may be far away.
    pivots = np.array([_middle_object(item, middle_world) for item in (piece.owner, *piece.members)])[..., None]
    origins = (matrices[:, :3, 3] - (*middle_world[:2], piece.floor)) @ turn.T
    matrices[:, :3, 3] = (origins + ((exact - rounded) @ pivots)[..., 0]).round(_DIGITS)
    matrices[:, :3, :3] = rounded
    return matrices + 0.0


def _middle_object(item: SceneObject, otherwise_world: Floats) -> Floats:
    if item.mesh is None:
        return transform_points(np.linalg.pinv(item.object_to_world), otherwise_world)
    return (item.mesh.bounds[0] + item.mesh.bounds[1]) / 2


def _moved(piece: Piece, matrices: Floats) -> Piece:
    items = dict(zip((piece.owner, *piece.members), matrices, strict=True))
    moved = {item: replace(item, object_to_world=matrix) for item, matrix in items.items()}
    return Piece(moved[piece.owner], tuple(moved[member] for member in piece.members), 0.0)


def _stored(findings: Findings) -> Arrays:
    return {"json": np.frombuffer(json.dumps(findings, default=vars).encode(), np.uint8)}


def _seat(stored: dict[str, Any]) -> FoundSeat:
    top = stored["top"] | {"corners_object": tuple(map(tuple, stored["top"]["corners_object"]))}
    return FoundSeat(slot=_slot(stored["slot"]), top=Top(**top), doubt=stored["doubt"])


def _slot(stored: dict[str, Any]) -> Slot:
    first, *others = map(_sockets, (stored["sockets"], *stored["alternatives"]))
    details = {key: stored[key] for key in ("confidence", "source")}
    return Slot(
        stored["action"], stored["object"], stored["name"], first, tuple(others), tuple(stored["tags"]), **details
    )


def _sockets(stored: dict[str, Any]) -> Sockets:
    return {
        name: ObjectSocket(tuple(one["position"]), one["front"] and tuple(one["front"]), one["radius"], Frame.OBJECT)
        for name, one in stored.items()
    }
