"""`candidates.npz`: each slot's nearest misses, with their poses, parameters and reasons. It holds no pickles."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..base.version import FORMAT
from ..body.catalogue import document_to_store
from ..body.document import body_document
from ..body.skeleton import Skeleton
from ..results import SlotResult
from ..solver.candidates import NearMisses

CANDIDATES_FILE = "candidates.npz"
_TRAIL_EVERY = 4  # frames
_PARAMETER_DECIMALS = 5
_POINT_DECIMALS = 4
_RADIAN_STEP = 2.0**-14  # it moves no joint by a tenth of a millimetre, and the bits that it zeroes compress
_FASTEST = 1
_BYTES_A_STEP = 2**20


class _Rows(NamedTuple):
    """`details` are JSON objects with commas between them."""

    skeleton: Skeleton
    misses: Floats
    root_positions: Floats
    rotation_vectors: Floats
    details: bytes


def near_misses_file(results: Sequence[SlotResult], skeleton: Skeleton) -> Stepwise[bytes]:
    """Row i of every array is one candidate, and `slot[i]` is its place among the report's primitives.

    An actor of a shot may have a body of their own. One with other joints than `skeleton` has no rows.
    """
    slots = []
    groups = []
    own: dict[int, Skeleton] = {}
    for number, result in enumerate(results):
        yield f"Writing the near misses of {result.id}"
        for rows in _rows_of(result):
            if rows.skeleton.names == skeleton.names:
                slots += [number] * len(rows.misses)
                groups.append(rows)
                own |= {} if rows.skeleton is skeleton else {number: rows.skeleton}
    documents = {"details_json": b"[%b]" % b",".join(rows.details for rows in groups)}
    if body := document_to_store(skeleton):
        documents["body_json"] = _json(body)
    if own:
        documents["own_bodies_json"] = _json({number: body_document(one) for number, one in own.items()})
    no_vectors = np.zeros((0, len(skeleton.joints), 3))
    vectors = np.concatenate([no_vectors, *(rows.rotation_vectors for rows in groups)], dtype=np.float32)
    arrays: dict[str, ArrayLike] = {
        "format": FORMAT,
        "skeleton": skeleton.name,
        "rest_joints": skeleton.rest,
        "slot": np.array(slots, np.int32),
        "miss": np.concatenate([np.zeros(0), *(rows.misses for rows in groups)], dtype=np.float32),
        "root_positions": np.concatenate([np.zeros((0, 3)), *(rows.root_positions for rows in groups)]),
        "local_joints_rot": np.rint(vectors / _RADIAN_STEP) * _RADIAN_STEP,
    }
    arrays |= {name: np.frombuffer(text, np.uint8) for name, text in documents.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=_FASTEST) as archive:
        for name, array in arrays.items():
            np.save(npy := io.BytesIO(), array, allow_pickle=False)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.seek(0)
                while piece := npy.read(_BYTES_A_STEP):
                    member.write(piece)
                    yield f"Writing {CANDIDATES_FILE}"
    return buffer.getvalue()


def _rows_of(result: SlotResult) -> Iterator[_Rows]:
    """The poses in which its ways in stop, and then its key poses."""
    for way, pose, reason in result.stops:
        trail = [] if way.trail is None else way.trail[::-_TRAIL_EVERY][::-1].round(3).tolist()
        yield _Rows(
            skeleton=pose.skeleton,
            misses=np.zeros(1),
            root_positions=pose.root_position[None],
            rotation_vectors=pose.rotation_vectors()[None],
            details=_json({"parameters": {}, "reasons": [reason.fields], "way": way.label, "trail": trail}),
        )
    if (nearest := result.candidates.nearest) is not None:
        yield _Rows(
            skeleton=nearest.skeleton,
            misses=nearest.misses,
            root_positions=nearest.root_positions,
            rotation_vectors=nearest.rotation_vectors,
            details=_json(_details(nearest))[1:-1],
        )


def _details(nearest: NearMisses) -> list[dict[str, Any]]:
    failures = nearest.failures
    kinds = [kind.fields for kind in failures.kinds]
    points = failures.points_world.round(_POINT_DECIMALS).tolist()
    reasons = [
        {**kinds[kind], "point_world": point, "value": value}
        for kind, point, value in zip(failures.kind_numbers.tolist(), points, failures.values.tolist(), strict=True)
    ]
    parameters = nearest.parameters.round(_PARAMETER_DECIMALS).tolist()
    return [
        {"parameters": dict(zip(names, values, strict=False)), "reasons": reasons[span]}
        for names, values, span in zip(nearest.names, parameters, failures.spans(len(nearest)), strict=True)
    ]


def _json(document: Any) -> bytes:
    try:
        return msgspec.json.encode(document, enc_hook=float)
    except UnicodeEncodeError:  # a name from a file whose bytes were no text
        return json.dumps(document).encode()
