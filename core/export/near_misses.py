"""`candidates.npz`: each slot's nearest misses, with their poses, parameters and reasons. It holds no pickles."""

import io
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.rotations import vectors_of
from ..base.version import FORMAT
from ..body.catalogue import document_to_store
from ..body.skeleton import Skeleton
from ..results import SlotResult

CANDIDATES_FILE = "candidates.npz"


def near_misses_file(results: Sequence[SlotResult], skeleton: Skeleton) -> bytes:
    """Row i of every array is one candidate, and `slot[i]` is its place among the report's primitives."""
    rows = [(number, miss) for number, result in enumerate(results) for miss in result.candidates.nearest_misses()]
    vectors = vectors_of(np.array([miss.pose.local_rotations for _, miss in rows])) if rows else np.zeros((0, 0, 3))
    details = [
        {
            "parameters": {name: round(value, 5) for name, value in miss.parameters.items()},
            "reasons": [vars(reason) for reason in miss.reasons],
        }
        for _, miss in rows
    ]
    body = document_to_store(skeleton)
    documents: dict[str, Any] = {"details_json": _as_bytes(details)} | ({"body_json": _as_bytes(body)} if body else {})
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        format=FORMAT,
        skeleton=skeleton.name,
        rest_joints=skeleton.rest,
        slot=np.array([number for number, _ in rows], np.int32),
        miss=np.array([miss.miss for _, miss in rows], np.float32),
        root_positions=np.array([miss.pose.root_position for _, miss in rows]).reshape(-1, 3),
        local_joints_rot=vectors.astype(np.float32),
        **documents,
    )
    return buffer.getvalue()


def _as_bytes(document: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(document).encode(), np.uint8)
