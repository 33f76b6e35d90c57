"""The content of `report.json` and `primitive_constraints.json`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..actions.handling.fingers import fingers_document
from ..base.coordinates import Frame, inverted, right_of, rigid_matrices
from ..base.frame_rate import FPS
from ..base.version import FORMAT
from ..body.catalogue import document_to_store
from ..interactions.catalogue import anchor_of, own_interactions, slot_interactions
from ..interactions.interaction import RegionRole
from ..interactions.own_files import interaction_document
from ..kimodo.bundle import PrimitiveConstraintBundle
from ..kimodo.names import MESH_LIST_FILE
from ..physics.furniture import FOLDER_FROM_CLIP, Furniture, MeshFile
from ..plan.carrying import Held
from ..plan.plan import Plan, Task
from ..results import SlotResult
from ..scene.joint_records import joint_document
from ..scene.model import Scene
from ..schemas import KeyframeTarget, Sockets
from ..settings_file import settings_document
from ..simulation.expectation import Expectation
from ..sockets.socket_file import overrides_document, slot_document, sockets_document
from .stored_plan import plan_document

_NEAR = 0.5  # metres from a joint


def report_entry(result: SlotResult, scene: Scene) -> dict[str, Any]:
    slot = result.slot
    entry: dict[str, Any] = {"id": result.id, "action": slot.action, "object": slot.object}
    if slot.object in scene and scene[slot.object].kind:
        entry["kind"] = scene[slot.object].kind
    entry |= {"status": "accepted" if result.accepted else "rejected"}
    if result.actor:
        entry["actor"] = result.actor
    if result.style is not None:
        entry["style"] = result.style
    if result.variation_of is not None:
        entry["variation_of"] = result.variation_of
    if result.after is not None:
        entry["after"] = [earlier.slot.id for earlier in result.after.chain]
    if result.reasons:
        entry |= {"reason": result.reasons[0].sentence, "reasons": [r.document() for r in result.reasons]}
    if result.binding is not None and "way_in" in result.binding.findings:
        entry["way_in"] = result.binding.findings["way_in"]
    if failed := [way.document() for way in result.ways if way.reason]:
        entry["failed_ways_in"] = failed
    entry |= {"source": slot.source, "confidence": slot.confidence, "overrides": overrides_document(slot.overrides)}
    return entry | {"candidates": {"tried": len(result.candidates), "rejected": result.candidates.counts}}


def primitive_document(
    result: SlotResult,
    plan: Plan,
    bundle: PrimitiveConstraintBundle,
    furniture: Furniture,
    expectations: Sequence[Expectation],
) -> dict[str, Any]:
    """The top level is about the clip's last action. `earlier_actions` has the same keys for those before it."""
    actor = plan.actor
    scene = plan.scene
    assert scene is not None and actor.skeleton is not None
    *earlier, last = (_action_document(plan, *pair) for pair in zip(result.chain, actor.tasks, strict=True))
    named = [name for part in result.chain for name in (part.slot.object, *part.slot.overrides.ignored_obstacles)]
    jointed = [item for item in scene.objects if item.joint is not None]
    named += [
        *plan.moved_furniture,
        *plan.moved_by_others,
        *(name for item in jointed for name in scene.moving_with(item.name)),
    ]
    return {
        "format": FORMAT,
        **last,
        "earlier_actions": earlier,
        "skeleton": actor.skeleton.name,
        "fps": FPS,
        "kimodo_to_world": actor.kimodo_to_world.tolist(),
        "stages": [asdict(stage) for stage in bundle.stages],
        "object_trajectory": {name: matrices.round(6).tolist() for name, matrices in plan.objects.items()},
        **(_in_a_shot(plan) if actor.name else {}),
        "joints": [joint_document(item, Frame.WORLD) for item in jointed],
        "simulations": [expectation.document() for expectation in expectations],
        "families": {name: scene.family(name) for name in named if name in scene and scene.family(name)[1:]},
        "settings": settings_document(plan.settings),
        "body": document_to_store(actor.skeleton),
        "meshes": _mesh_entries(furniture.meshes_in(scene, _used_objects(plan, named)), f"{FOLDER_FROM_CLIP}/"),
        "scene_meshes": f"{FOLDER_FROM_CLIP}/{MESH_LIST_FILE}",
        "plan": plan_document(plan, bundle),
    }


def mesh_list_document(furniture: Furniture) -> dict[str, Any]:
    return {"format": FORMAT, "meshes": _mesh_entries(furniture.meshes, "")}


def _mesh_entries(meshes: Sequence[MeshFile], folder: str) -> list[dict[str, Any]]:
    return [
        {"object": mesh.object, "file": folder + mesh.file, "mesh_to_world": mesh.mesh_to_world.tolist()}
        for mesh in meshes
    ]


def _used_objects(plan: Plan, named: Sequence[str]) -> list[str]:
    """The families of what a clip names or moves, and the solids around its key poses."""
    scene = plan.scene
    assert scene is not None
    used = [member for name in (*named, *plan.objects) if name in scene for member in scene.family(name)]
    for pose in (task.key_phase.pose for task in plan.actor.tasks):
        if pose is not None:
            near = scene.solids_within(pose.positions.min(axis=0) - _NEAR, pose.positions.max(axis=0) + _NEAR)
            used += [item.name for item in near]
    return used


def _in_a_shot(plan: Plan) -> dict[str, Any]:
    return {
        "actor": plan.actor.name,
        "start_frame": plan.actor.start_frame,
        "moved_by_others": {name: matrices.round(6).tolist() for name, matrices in plan.moved_by_others.items()},
    }


def _action_document(plan: Plan, result: SlotResult, task: Task) -> dict[str, Any]:
    assert result.best is not None and result.binding is not None
    binding = result.binding
    up_to_the_key = task.phases[: task.phases.index(task.key_phase) + 1]
    held = result.progress.held
    carried = {} if held is None else {"hand_object_relative_pose": _in_hands(held)}
    return {
        "primitive_id": binding.slot.id,
        "action": binding.slot.action,
        "object_id": binding.slot.object,
        "key_frame": task.key_frame,
        "slot": slot_document(binding.slot),
        "object_sockets": _sockets(binding.sockets),
        "keyframe_targets": {name: _target(target) for name, target in binding.targets.items()},
        **carried,
        **binding.findings,
        "fingers": fingers_document(plan.surroundings_at(task.key_frame), result.best.pose, binding),
        "contact_schedule": [
            {
                "part": contact.part,
                "object": contact.object,
                **({"against": contact.against} if contact.against else {}),
                "first_frame": phase.first_frame_of(contact),
                "last_frame": phase.last_frame,
            }
            for phase in up_to_the_key
            for contact in phase.contacts
        ],
        "accepted_despite": [reason.document() for reason in result.reasons],
        "checks": {name: {"value": value, "limit": limit} for name, (value, limit) in result.best.measured.items()},
        "parameters": result.best.parameters,
        "is_refined": result.best.is_refined,
        **({"interaction": interaction_document(own)} if (own := own_interactions().get(binding.slot.action)) else {}),
    }


def _sockets(sockets_world: Sockets) -> dict[str, Any]:
    """With the heights and right-hand axes that an interaction's files have besides."""
    document = sockets_document(sockets_world)
    for interaction in slot_interactions().values():
        anchor = anchor_of(interaction.name)
        if (centre := sockets_world.get(anchor.name)) is None:
            continue
        if anchor.right_axis and centre.front:
            document[anchor.right_axis] = {"xyz": right_of(centre.front).tolist(), "frame": Frame.WORLD}
        if anchor.height:
            document[anchor.height] = {"height": centre.position[2], "frame": Frame.WORLD}
        if (support := interaction.region(RegionRole.SUPPORT)) and support.name in document:
            document[support.name]["height"] = sockets_world[support.name].position[2]
    return document


def _in_hands(held: Held) -> dict[str, Any]:
    """The object's matrix in the frame of each wrist that holds it."""
    pose = held.pose_stance
    matrices = {}
    for hand in held.hands:
        wrist = pose.skeleton.limbs[hand].end
        wrist_to_stance = rigid_matrices(pose.global_rotations[wrist], pose.positions[wrist])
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
