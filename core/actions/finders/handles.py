"""Doors and drawers: one slot a part, with its socket on the handle."""

from collections.abc import Collection

import numpy as np

from ...base.arrays import vec3
from ...base.coordinates import Frame, level
from ...base.stepwise import Stepwise
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.articulation import (
    GUESS,
    Handle,
    HandleKind,
    articulated_stepwise,
    furniture_among,
    handles_of,
    jointed,
    moving_solids,
    noun_of,
    own_name,
    parts_of,
)
from ...scene.floors import floor_height
from ...scene.model import Scene
from ...scene.pieces import Piece, bounds_of
from ...schemas import ObjectSocket, Proposal, Slot
from .finder import Finder

_FOUND_SOURCES = ("geometry", "origin", GUESS)
_CONFIDENCES = {"origin": 0.95, "geometry": 0.85, GUESS: 0.3}
_WITHOUT_A_HANDLE = 0.8  # of that
_LEAST_LEVEL = 0.2
_NO_PART = "it has no door or drawer that is a piece of its own, with a handle or a joint"
_NO_HANDLE = "nothing on it has a handle; name it alone to try its bare fronts"


def _pieces(scene: Scene, names: Collection[str] | None) -> Stepwise[list[Piece]]:
    """A piece's members are the scene's own objects that carry its slots. Naming a part asks for just that one."""
    named = None if names is None else [item.name for item in scene.solids if item.name in names]
    found = yield from articulated_stepwise(scene, named)
    parts = jointed(found)
    if named is None:
        return [_piece(scene, [owner]) for owner in dict.fromkeys(own_name(found, part) for part in parts)]
    part_of = {item.name: part for part in parts for item in moving_solids(found, part)}
    groups = [
        (name, parts_of(found, name)) for name, _ in furniture_among(found, (n for n in named if n not in part_of))
    ]
    groups += [(name, [part_of[name]]) for name in named if name in part_of]
    pieces = []
    used: set[str] = set()
    for name, own_parts in groups:
        owners = dict.fromkeys(own_name(found, part) for part in own_parts) or [name]
        if fresh := [owner for owner in owners if owner not in used]:
            used.update(fresh)
            pieces.append(_piece(scene, fresh))
    return pieces


def _piece(scene: Scene, owners: list[str]) -> Piece:
    members = tuple(scene[owner] for owner in owners)
    return Piece(owner=members[0], members=members, floor=floor_height(scene, bounds_of(members), owners))


def _propose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Stepwise[Proposal]:
    slots = (yield from _propose_when_asked(scene, piece, skeleton, interaction)).slots
    sure = tuple(slot for slot in slots if slot.confidence > _CONFIDENCES[GUESS])
    return Proposal(sure, None if sure else _NO_HANDLE if slots else _NO_PART)


def _propose_when_asked(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Stepwise[Proposal]:
    found = yield from articulated_stepwise(scene, [item.name for item in piece.members])
    slots = []
    for item in piece.members:
        parts = [part for part in jointed(found) if own_name(found, part) == item.name]
        for number, part in enumerate(parts):
            yield piece.being_looked_at
            slots.append(_slot(scene, found, part, interaction, f"slot{number}"))
    return Proposal(tuple(slots), None if slots else _NO_PART)


def _slot(scene: Scene, found: Scene, part: str, interaction: Interaction, name: str) -> Slot:
    assert interaction.anchor is not None
    joint = found[part].joint
    assert joint is not None
    owner = scene[own_name(found, part)]
    handles = handles_of(found, part)
    sockets = (_socket(found, part, handle).to_object(owner.object_to_world) for handle in handles)
    first, *others = ({interaction.anchor.name: socket} for socket in sockets)
    is_found = joint.source in _FOUND_SOURCES
    is_bare = is_found and all(handle.kind is HandleKind.EDGE for handle in handles)
    return Slot(
        action=interaction.name,
        object=owner.name,
        name=name,
        sockets=first,
        alternatives=tuple(others),
        tags=(noun_of(found, part),),
        confidence=round(_CONFIDENCES.get(joint.source, 1.0) * (_WITHOUT_A_HANDLE if is_bare else 1.0), 2),
        source="geometry" if is_found else "metadata",
    )


def _socket(scene: Scene, part: str, handle: Handle) -> ObjectSocket:
    """A lid, or a flap that stands open, faces up or down. The person then faces its hinge."""
    item = scene[part]
    assert item.joint is not None
    front = -handle.outward
    if np.linalg.norm(front[:2]) < _LEAST_LEVEL:
        axis = item.joint.axis_world(item.object_to_world)
        front = item.joint.pivot_world(item.object_to_world) - handle.position
        front -= axis * (front @ axis)
    return ObjectSocket(vec3(handle.position), vec3(level(front)), frame=Frame.WORLD)


FINDER = Finder(pieces=_pieces, propose=_propose, propose_when_asked=_propose_when_asked)
