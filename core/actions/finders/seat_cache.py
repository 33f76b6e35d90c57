"""Seats found once on a piece of furniture serve every copy of it, in whichever room and however it is turned."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...base.arrays import Arrays
from ...base.asset_cache import cached
from ...base.coordinates import Frame, inverted, plan_to_world, transform_points
from ...scene.model import SceneObject
from ...scene.pieces import Piece
from ...schemas import ObjectSocket, Slot, Sockets
from .found_seats import Findings, FoundSeat, Top

_DIGITS = 5  # coarser than the noise of a single-precision transform, and far finer than a seat's map


def remembered(piece: Piece, decisive: object, propose: Callable[[Piece], Findings]) -> Findings:
    """`decisive` is all but the geometry that `propose` goes by. Sockets are object-local, so they fit any copy."""
    piece = _at_origin(piece)
    ingredients: list[np.ndarray | str] = [repr(decisive), piece.owner.object_to_world]
    for member in piece.members:
        assert member.mesh is not None
        ingredients += [member.object_to_world, member.mesh.vertices, member.mesh.faces]

    def work() -> Arrays:
        seats, refusal = propose(piece)
        return {"json": np.frombuffer(json.dumps([[asdict(seat) for seat in seats], refusal]).encode(), np.uint8)}

    seats, refusal = json.loads(cached("seats", ingredients, work)["json"].tobytes())
    return Findings(tuple(_seat(seat, piece.owner.name) for seat in seats), refusal)


def _at_origin(piece: Piece) -> Piece:
    """The same piece, unturned and on a floor at zero."""
    spans = np.linalg.norm(piece.owner.linear[:2], axis=0)
    axis_world = piece.owner.linear[:, np.argmax(spans > 0.5 * spans.max())] / max(spans.max(), 1e-30)
    middle_world = piece.members[0].corners_world.mean(axis=0)
    world_to_plan = inverted(plan_to_world((*middle_world[:2], piece.floor), axis_world))

    def moved(item: SceneObject) -> SceneObject:
        exact, matrix = world_to_plan @ item.object_to_world, np.eye(4)
        scale = max(np.abs(exact[:3, :3]).max(), 1e-30)
        matrix[:3, :3] = exact[:3, :3].round(_DIGITS + 1 - round(np.log10(scale)))
        # Rounding turns it about the piece's middle, since its own origin may be far away.
        pivot_object = np.linalg.pinv(item.object_to_world)[:3] @ (*middle_world, 1.0)
        matrix[:3, 3] = (transform_points(exact, pivot_object) - matrix[:3, :3] @ pivot_object).round(_DIGITS)
        return replace(item, object_to_world=matrix + 0.0)

    return Piece(moved(piece.owner), tuple(map(moved, piece.members)), 0.0)


def _seat(stored: dict[str, Any], owner: str) -> FoundSeat:
    top = stored["top"] | {"corners_object": tuple(map(tuple, stored["top"]["corners_object"]))}
    return FoundSeat(slot=_slot(stored["slot"], owner), top=Top(**top), doubt=stored["doubt"])


def _slot(stored: dict[str, Any], owner: str) -> Slot:
    first, *others = map(_sockets, (stored["sockets"], *stored["alternatives"]))
    details = {key: stored[key] for key in ("confidence", "source")}
    return Slot(stored["action"], owner, stored["name"], first, tuple(others), tuple(stored["tags"]), **details)


def _sockets(stored: dict[str, Any]) -> Sockets:
    return {
        name: ObjectSocket(tuple(one["position"]), one["front"] and tuple(one["front"]), one["radius"], Frame.OBJECT)
        for name, one in stored.items()
    }
