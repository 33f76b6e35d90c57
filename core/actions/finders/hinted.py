"""Sit slots from the user's hints, which take the place of those that geometry finds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, level, right_of, settled_front, transform_directions, transform_points
from ...scene.annotations import Hint
from ...scene.model import Scene
from ...scene.pieces import Piece
from ...schemas import ObjectSocket, Overrides, Slot
from .finder import noun_in

_SEAT_NOUNS = ("chair", "armchair", "sofa", "couch", "bench", "stool", "pouf", "bed", "toilet")
_SAME_PLACE = 0.5
_STANDS_FROM, _STANDS_TO, _SIDESTEP = 0.35, 0.8, 0.3


def with_hinted_slots(scene: Scene, piece: Piece, found: Sequence[Slot]) -> tuple[tuple[Slot, ...], list[str]]:
    """The hinted slots, then the found ones that leave them room, and what the user should know."""
    numbers = sorted(number for item in piece.members for number in scene.hints_on.get(item.name, ()))
    hints = [scene.hints[number] for number in numbers]
    if not hints:
        return tuple(found), []
    slots: list[Slot] = []
    notes: list[str] = []
    for hint in hints:
        if not hint.is_seat and not found:
            notes.append("it has no seat, so the task that leads to it is not used")
            continue
        slot = _slot(scene, piece, hint, found, notes)
        if hint.is_seat or _has_room(piece, slot, slots):
            slots.append(slot)
        else:
            notes.append("several tasks lead to one seat, and the first is used")
    slots += [slot for slot in found if _has_room(piece, slot, slots)]
    numbered = tuple(replace(slot, name=f"slot{number}") for number, slot in enumerate(slots))
    return numbered, [f"{piece.owner.name}: {note}" for note in dict.fromkeys(notes)]


def _slot(scene: Scene, piece: Piece, hint: Hint, found: Sequence[Slot], notes: list[str]) -> Slot:
    to_world, owner_to_world = scene[hint.object].object_to_world, piece.owner.object_to_world
    seat = transform_points(to_world, hint.seat)
    standing = None if hint.standing is None else transform_points(to_world, hint.standing)
    nearest = min(found, key=lambda slot: np.linalg.norm(_centre(piece, slot) - seat), default=None)
    sides = [
        sockets["seat_center"].to_world(owner_to_world)
        for sockets in ((nearest.sockets, *nearest.alternatives) if nearest else ())
    ]
    # A seat with one open side has a back, which is surer than any hint.
    open_side, evidence = (sides[0].front, "backrest") if len(sides) == 1 else (None, "standing point")
    if open_side is None and standing is not None and level(standing - seat).any():
        open_side = vec3(level(standing - seat))
    if hint.front is not None:
        front = level(transform_directions(to_world, hint.front))
        front, flipped = settled_front(front, open_side or front)
        if flipped:
            notes.append(f"seat_front_direction_xy was flipped, to agree with the {evidence}")
    elif sides:
        side = max(sides, key=lambda side: np.dot(side.front or (0, 0, 0), open_side or (0, 0, 0)))
        seat, front = seat if hint.is_seat else np.array(side.position), level(side.front or (0, 0, 0))
    else:
        front = level(open_side or piece.owner.front_world)
    sockets = {"seat_center": ObjectSocket(vec3(seat), vec3(front), frame=Frame.WORLD)}
    if standing is not None and _is_in_front(standing - seat, front):
        sockets["approach_region"] = ObjectSocket(vec3((*standing[:2], piece.floor)), frame=Frame.WORLD)
    elif standing is not None:
        notes.append("the standing point is not within a step in front of the seat, so the walk ends on a spot that is")
    path = transform_points(np.linalg.pinv(owner_to_world) @ to_world, np.reshape(hint.path, (-1, 3)))
    return Slot(
        "sit",
        piece.owner.name,
        "slot0",
        {name: socket.to_object(owner_to_world) for name, socket in sockets.items()},
        tags=nearest.tags if nearest else noun_in(piece.owner.label, _SEAT_NOUNS),
        source="metadata",
        overrides=Overrides(path=tuple(map(vec3, path))),
    )


def _is_in_front(offset_world: Floats, front_world: Floats) -> bool:
    ahead, aside = float(offset_world @ front_world), abs(float(offset_world @ right_of(front_world)))
    usable = min(max(ahead, _STANDS_FROM), _STANDS_TO)
    return bool(np.hypot(ahead - usable, max(aside - 0.4 * usable, 0.0)) < _SIDESTEP)


def _has_room(piece: Piece, slot: Slot, others: Sequence[Slot]) -> bool:
    return all(np.linalg.norm(_centre(piece, slot) - _centre(piece, other)) >= _SAME_PLACE for other in others)


def _centre(piece: Piece, slot: Slot) -> Floats:
    return transform_points(piece.owner.object_to_world, slot.sockets["seat_center"].position)
