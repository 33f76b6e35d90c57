"""The finder of seats: by geometry, then by the user's hints, and with a look at the scale and the up axis."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from ...base.stepwise import Stepwise
from ...body.build import build_of
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.model import Role, Scene
from ...scene.pieces import Piece, find_pieces_stepwise
from ...scene.shells import taken_apart
from ...schemas import Proposal, Slot
from .finder import Finder
from .hinted import with_hinted_slots
from .orientation import wrong_axis_warning
from .room_scale import scale_of_a_giant_room
from .scale import wrong_scales_of
from .seat_doubts import is_building
from .seat_setting import seats_in_setting


def furniture_among(scene: Scene, names: Collection[str] | None) -> Stepwise[list[Piece]]:
    pieces = yield from find_pieces_stepwise(scene)
    if names is None:
        return [piece for piece in pieces if piece.owner.role is not Role.STRUCTURE]
    return [piece for piece in pieces if any(item.name in names for item in piece.members)]


def _propose(
    scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction, is_asked: bool = False
) -> Stepwise[Proposal]:
    if piece.owner.role is Role.STAND_IN:
        return Proposal((), "its mesh is missing")
    is_asked = is_asked or any(item.name in scene.hints_on for item in piece.members)
    if is_building(piece) and not is_asked and (yield from scale_of_a_giant_room(scene)):
        return Proposal((), "the scene's scale looks wrong")
    if is_building(piece) and (apart := (yield from taken_apart(scene, piece.members))) is not None:
        slots = yield from slots_among_shells(
            scene, apart, piece, partial(seats_in_setting, body_size=skeleton.size, is_asked=False)
        )
        if slots or not is_asked:
            return Proposal(slots, None if slots else "it is part of the building, and none of its parts is a seat")
    proposal = yield from seats_in_setting(scene, piece, skeleton.size, is_asked)
    span = build_of(skeleton).span
    # A cartoon's seat may be made for its height, and not its legs.
    if not proposal.slots and span > max(skeleton.size, 1.0):
        by_height = yield from seats_in_setting(scene, piece, span, is_asked)
        return by_height if by_height.slots else proposal
    return proposal


def slots_among_shells(
    scene: Scene, apart: Scene, whole: Piece, propose: Callable[[Scene, Piece], Stepwise[Proposal]]
) -> Stepwise[tuple[Slot, ...]]:
    """The slots of the things that a joined room is made of, as slots of the room's own object."""
    own = {item.name for item in whole.members}
    slots = []
    for piece in (yield from find_pieces_stepwise(apart)):
        if piece.largest.name in own or piece.largest.name not in scene:
            to_world = piece.owner.object_to_world
            yield whole.being_looked_at
            for slot in (yield from propose(apart, piece)).slots:
                first, *others = (
                    {name: one.to_world(to_world).to_object(whole.owner.object_to_world) for name, one in side.items()}
                    for side in (slot.sockets, *slot.alternatives)
                )
                slots.append(replace(slot, object=whole.owner.name, sockets=first, alternatives=tuple(others)))
    return tuple(replace(slot, name=f"slot{number}") for number, slot in enumerate(slots))


FINDER = Finder(
    pieces=furniture_among,
    propose=_propose,
    propose_when_asked=partial(_propose, is_asked=True),
    with_hints=with_hinted_slots,
    wrong_scales=wrong_scales_of,
    wrong_axis=wrong_axis_warning,
)
