"""The content of `report.json` and `primitive_constraints.json`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..coordinates import Frame, right_of
from ..motion.timeline import FPS
from ..physics.furniture import FOLDER_FROM_CLIP, MeshFile
from ..results import SlotResult
from ..schemas import KeyframeTarget, PrimitiveConstraintBundle
from ..settings import Settings
from ..sockets.socket_file import overrides_document, slot_document, sockets_document
from ..validation.reasons import Reason
from ..version import FORMAT


def reason_document(reason: Reason) -> dict[str, Any]:
    return {**asdict(reason), "sentence": reason.sentence, "suggestion": reason.suggestion}


def report_entry(result: SlotResult) -> dict[str, Any]:
    slot = result.slot
    entry: dict[str, Any] = {"id": slot.id, "action": slot.action, "object": slot.object}
    entry |= {"status": "accepted" if result.accepted else "rejected"}
    if result.reasons:
        entry |= {"reason": result.reasons[0].sentence, "reasons": [reason_document(r) for r in result.reasons]}
    entry |= {"source": slot.source, "confidence": slot.confidence, "overrides": overrides_document(slot.overrides)}
    return entry | {"candidates": {"tried": len(result.candidates), "rejected": result.candidates.counts}}


def primitive_document(
    result: SlotResult, bundle: PrimitiveConstraintBundle, settings: Settings, meshes: Sequence[MeshFile]
) -> dict[str, Any]:
    assert result.best is not None
    binding, pose = bundle.binding, result.best.pose
    stage = next(stage for stage in bundle.stages if stage.last_frame >= bundle.key_frame)
    sockets = sockets_document(binding.sockets)
    sockets["seat_right_axis"] = {"xyz": right_of(sockets["seat_front_axis"]["xyz"]).tolist(), "frame": Frame.WORLD}
    sockets["seat_surface"]["height"] = sockets["seat_surface"]["xyz"][2]
    return {
        "format": FORMAT,
        "primitive_id": binding.slot.id,
        "action": binding.slot.action,
        "object_id": binding.slot.object,
        "skeleton": pose.skeleton.name,
        "fps": FPS,
        "key_frame": bundle.key_frame,
        "kimodo_to_world": bundle.kimodo_to_world.tolist(),
        "slot": slot_document(binding.slot),
        "object_sockets": sockets,
        "keyframe_targets": {name: _target(target) for name, target in binding.targets.items()},
        "stages": [asdict(stage) for stage in bundle.stages],
        "contact_schedule": [
            {
                "part": contact.part,
                "object": contact.object,
                "first_frame": stage.first_frame + round(contact.start * (stage.frame_count - 1)),
                "last_frame": stage.last_frame,
            }
            for contact in binding.contacts
        ],
        "accepted_despite": [reason_document(reason) for reason in result.reasons],
        "checks": {name: {"value": value, "limit": limit} for name, (value, limit) in result.best.measured.items()},
        "parameters": result.best.parameters,
        "settings": asdict(settings),
        "meshes": [
            {
                "object": mesh.object,
                "file": f"{FOLDER_FROM_CLIP}/{mesh.file}",
                "mesh_to_world": mesh.mesh_to_world.tolist(),
            }
            for mesh in meshes
        ],
    }


def _target(target: KeyframeTarget) -> dict[str, Any]:
    heading = {} if target.heading is None else {"heading_xy": np.array(target.heading)[:2].tolist()}
    return {
        "joint_name": target.joint,
        "xyz": target.position,
        **heading,
        "kimodo_type": target.kimodo_type,
        "frame": target.frame,
    }
