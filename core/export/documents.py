"""The content of `report.json` and `primitive_constraints.json`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..base.coordinates import Frame, inverted, right_of
from ..base.version import FORMAT
from ..body.catalogue import document_to_store
from ..physics.furniture import FOLDER_FROM_CLIP, MeshFile
from ..plan.carrying import Held, trajectories
from ..plan.timeline import FPS, Timeline
from ..results import SlotResult
from ..scene.model import Scene
from ..schemas import KeyframeTarget, PrimitiveConstraintBundle
from ..settings import Settings
from ..simulation.expectation import Expectation
from ..sockets.socket_file import overrides_document, slot_document, sockets_document


def report_entry(result: SlotResult, scene: Scene) -> dict[str, Any]:
    slot = result.slot
    entry: dict[str, Any] = {"id": slot.id, "action": slot.action, "object": slot.object}
    if slot.object in scene and scene[slot.object].kind:
        entry["kind"] = scene[slot.object].kind
    entry |= {"status": "accepted" if result.accepted else "rejected"}
    if result.after is not None:
        entry["after"] = [earlier.slot.id for earlier in result.after.chain]
    if result.reasons:
        entry |= {"reason": result.reasons[0].sentence, "reasons": [r.document() for r in result.reasons]}
    entry |= {"source": slot.source, "confidence": slot.confidence, "overrides": overrides_document(slot.overrides)}
    return entry | {"candidates": {"tried": len(result.candidates), "rejected": result.candidates.counts}}


def primitive_document(
    result: SlotResult,
    bundle: PrimitiveConstraintBundle,
    settings: Settings,
    scene: Scene,
    meshes: Sequence[MeshFile] = (),
    expectations: Sequence[Expectation] = (),
) -> dict[str, Any]:
    """The top level is about the clip's last action. `earlier_actions` has the same keys for those before it."""
    assert result.timeline is not None and result.pose is not None
    *earlier, last = (_action_document(part, result.timeline) for part in result.chain)
    named = [name for part in result.chain for name in (part.slot.object, *part.slot.overrides.ignored_obstacles)]
    return {
        "format": FORMAT,
        **last,
        "earlier_actions": earlier,
        "skeleton": result.pose.skeleton.name,
        "fps": FPS,
        "kimodo_to_world": bundle.kimodo_to_world.tolist(),
        "stages": [asdict(stage) for stage in bundle.stages],
        "object_trajectory": {
            name: matrices.round(6).tolist() for name, matrices in trajectories(result.timeline).items()
        },
        "simulations": [expectation.document() for expectation in expectations],
        "families": {name: scene.family(name) for name in named if name in scene and scene.family(name)[1:]},
        "settings": asdict(settings),
        "body": document_to_store(result.pose.skeleton),
        "meshes": [
            {
                "object": mesh.object,
                "file": f"{FOLDER_FROM_CLIP}/{mesh.file}",
                "mesh_to_world": mesh.mesh_to_world.tolist(),
            }
            for mesh in meshes
        ],
    }


def _action_document(result: SlotResult, timeline: Timeline) -> dict[str, Any]:
    assert result.best is not None and result.binding is not None
    binding, key_frame = result.binding, timeline.frame_of(result.best.pose)
    stage = next(stage for stage in timeline.stages if stage.last_frame >= key_frame)
    sockets = sockets_document(binding.sockets)
    if "seat_surface" in sockets:
        sockets["seat_right_axis"] = {"xyz": right_of(sockets["seat_front_axis"]["xyz"]).tolist(), "frame": Frame.WORLD}
        sockets["seat_surface"]["height"] = sockets["seat_surface"]["xyz"][2]
    if "support_surface_center" in sockets:
        sockets["support_surface_height"] = {
            "height": sockets["support_surface_center"]["xyz"][2],
            "frame": Frame.WORLD,
        }
    held = result.progress.held
    carried = {} if held is None else {"hand_object_relative_pose": _in_hands(held)}
    return {
        "primitive_id": binding.slot.id,
        "action": binding.slot.action,
        "object_id": binding.slot.object,
        "key_frame": key_frame,
        "slot": slot_document(binding.slot),
        "object_sockets": sockets,
        "keyframe_targets": {name: _target(target) for name, target in binding.targets.items()},
        **carried,
        **binding.findings,
        "contact_schedule": [
            {
                "part": contact.part,
                "object": contact.object,
                "first_frame": stage.first_frame + round(contact.start * (key_frame - stage.first_frame)),
                "last_frame": stage.last_frame,
            }
            for contact in binding.contacts
        ],
        "accepted_despite": [reason.document() for reason in result.reasons],
        "checks": {name: {"value": value, "limit": limit} for name, (value, limit) in result.best.measured.items()},
        "parameters": result.best.parameters,
    }


def _in_hands(held: Held) -> dict[str, Any]:
    """The object's matrix in the frame of each wrist that holds it."""
    pose, matrices = held.pose_stance, {}
    for hand in held.hands:
        wrist, wrist_to_stance = pose.skeleton.limbs[hand].end, np.eye(4)
        wrist_to_stance[:3] = np.c_[pose.global_rotations[wrist], pose.positions[wrist]]
        matrices[hand] = (inverted(wrist_to_stance) @ held.object_to_stance).round(6).tolist()
    return matrices


def _target(target: KeyframeTarget) -> dict[str, Any]:
    heading = {} if target.heading is None else {"heading_xy": np.array(target.heading)[:2].tolist()}
    return {
        "joint_name": target.joint,
        "xyz": target.position,
        **heading,
        "kimodo_type": target.kimodo_type,
        "frame": target.frame,
    }
