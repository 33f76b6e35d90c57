"""Notices a scene that lies on its side because its file has another up axis."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import Y_UP_TO_Z_UP
from ...scene.model import Scene
from ...scene.pieces import find_pieces
from ...schemas import Slot
from .clear_seats import CLEARLY_A_SEAT, clear_seats_in

# What stands the scene up, by the `--up` that would have done so. A file's own axis has been turned up already.
_TURNS = {"z": Y_UP_TO_Z_UP.T, "y": Y_UP_TO_Z_UP}
_SAME_LEVEL = 0.15  # metres, which takes in the underside of a floor
_SEAT_HEIGHTS = (0.55, 1.6)
_MOST_TRIED = 8


def wrong_axis_warning(scene: Scene, found: Sequence[Slot]) -> str | None:
    """A room is suspect if more of it rests on one level when it is turned, and chairs then stand in it."""
    if scene.rooms or not scene.solids:
        return None
    resting = _resting_count(scene, np.eye(4))
    has_seats = any(slot.confidence > CLEARLY_A_SEAT for slot in found)
    for axis, turn in _TURNS.items():
        gain = _resting_count(scene, turn) - resting
        if gain > 0 or (gain == 0 and not has_seats):
            turned = scene.transformed(turn)
            heights = {piece: np.ptp(piece.bounds_world[:, 2]) for piece in find_pieces(turned)}
            likely = [piece for piece, height in heights.items() if _SEAT_HEIGHTS[0] < height < _SEAT_HEIGHTS[1]]
            for piece in (likely or list(heights))[:_MOST_TRIED]:
                if any(clear_seats_in(turned, piece)):
                    evidence = f"{piece.owner.name} is an upright seat only with {axis.upper()} up"
                    return f"The scene seems to lie on its side: {evidence}. Turn it, or add --up {axis}."
    return None


def _resting_count(scene: Scene, turn: Floats) -> int:
    """The most solids whose undersides share a level, among the lowest."""
    bottoms = np.sort((scene.solid_bounds_world @ turn[2, :3]).min(axis=1))
    lowest = bottoms[: len(bottoms) // 2 + 1]
    return int((np.searchsorted(bottoms, lowest + _SAME_LEVEL) - np.arange(len(lowest))).max())
