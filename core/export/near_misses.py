"""`candidates.npz`: each slot's nearest misses, with their poses, parameters and reasons. It holds no pickles."""

import io
import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..base.rotations import vectors_of
from ..base.version import FORMAT
from ..body.catalogue import document_to_store
from ..body.document import body_document
from ..body.pose import Pose
from ..body.skeleton import Skeleton
from ..results import SlotResult

CANDIDATES_FILE = "candidates.npz"
_TRAIL_EVERY = 4  # frames


class _Row(NamedTuple):
    pose: Pose
    miss: float
    details: dict[str, Any]


def near_misses_file(results: Sequence[SlotResult], skeleton: Skeleton) -> bytes:
    """Row i of every array is one candidate, and `slot[i]` is its place among the report's primitives.

    An actor of a shot may have a body of their own. One with other joints than `skeleton` has no rows.
    """
    rows = [(number, miss) for number, result in enumerate(results) for miss in _misses_of(result)]
    rows = [(number, miss) for number, miss in rows if miss.pose.skeleton.names == skeleton.names]
    own = {number: miss.pose.skeleton for number, miss in rows if miss.pose.skeleton is not skeleton}
    # Slot by slot, since converting takes ten times the memory of its result.
    groups = ([miss.pose.local_rotations for _, miss in own_rows] for _, own_rows in groupby(rows, key=itemgetter(0)))
    vectors = [vectors_of(np.array(group)).astype(np.float32) for group in groups]
    details = [miss.details for _, miss in rows]
    body = document_to_store(skeleton)
    documents: dict[str, Any] = {"details_json": _as_bytes(details)} | ({"body_json": _as_bytes(body)} if body else {})
    if own:
        documents["own_bodies_json"] = _as_bytes({number: body_document(one) for number, one in own.items()})
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        format=FORMAT,
        skeleton=skeleton.name,
        rest_joints=skeleton.rest,
        slot=np.array([number for number, _ in rows], np.int32),
        miss=np.array([miss.miss for _, miss in rows], np.float32),
        root_positions=np.array([miss.pose.root_position for _, miss in rows]).reshape(-1, 3),
        local_joints_rot=np.concatenate(vectors) if vectors else np.zeros((0, 0, 3), np.float32),
        **documents,
    )
    return buffer.getvalue()


def _misses_of(result: SlotResult) -> Iterator[_Row]:
    """The poses in which its ways in stop, and then its key poses."""
    for way, pose, reason in result.stops:
        trail = [] if way.trail is None else way.trail[::-_TRAIL_EVERY][::-1].round(3).tolist()
        yield _Row(pose, 0.0, {"parameters": {}, "reasons": [reason.fields], "way": way.label, "trail": trail})
    for miss in result.candidates.nearest_misses():
        parameters = {name: round(value, 5) for name, value in miss.parameters.items()}
        yield _Row(miss.pose, miss.miss, {"parameters": parameters, "reasons": [one.fields for one in miss.reasons]})


def _as_bytes(document: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(document).encode(), np.uint8)
