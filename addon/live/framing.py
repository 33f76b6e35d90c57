"""Turning the viewport to what the panel talks about."""

import numpy as np
from bpy.types import RegionView3D
from mathutils import Vector

from ...core.base.arrays import Floats
from ...core.base.coordinates import UP_WORLD
from ...core.base.errors import SmartSocketsError
from ...core.scene.surroundings import Surroundings
from ...core.scene.viewpoints import eye_for
from ...core.sockets.editing import anchor_to_world
from .live import Live

_OVER_A_BARE_SOCKET = (0.05, 0.4, 0.8)
_WEIGHT_OF_THE_FAULT = 0.3  # against the whole body


def frame(view: RegionView3D, live: Live) -> None:
    points, front = _subject(live)
    middle = points.mean(axis=0)
    back = Vector(eye_for(Surroundings(live.reading.geometry), points, front) - middle)
    view.view_perspective = "PERSP"  # any other would look in from outside the walls
    view.view_location = middle / live.reading.metres_per_unit
    view.view_distance = back.length / live.reading.metres_per_unit
    view.view_rotation = back.to_track_quat("Z", "Y")


def next_rejected(live: Live, order: list[str]) -> str:
    """The id that follows the active one in the list's order, which goes round."""
    after = order.index(live.active_id) + 1 if live.active_id in order else 0
    rejected = (one for one in order[after:] + order[:after] if live.results.is_rejected(one))
    if (found := next(rejected, None)) is None:
        raise SmartSocketsError("No socket is rejected")
    return found


def _subject(live: Live) -> tuple[Floats, Floats]:
    """The points (N, 3) to see, and their front: the inspected candidate, or else the active socket's person."""
    judged = live.inspected or live.shown
    if judged is None or (pose := judged.pose) is None:
        front, anchor = anchor_to_world(live.slot(), live.reading.geometry)[:3, 2:].T
        return anchor + np.outer(_OVER_A_BARE_SOCKET, UP_WORLD), front
    faults = [reason.point_world for reason in judged.reasons[:1] if reason.part and reason.point_world]
    weighted = np.repeat(np.reshape(faults, (-1, 3)), round(_WEIGHT_OF_THE_FAULT * len(pose.positions)), axis=0)
    return np.r_[pose.positions, weighted], pose.front
