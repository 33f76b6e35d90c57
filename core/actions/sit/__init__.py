"""Sitting down: a walk, a turn and a seated key pose."""

from collections.abc import Collection, Iterator
from itertools import product

from ...body.skeleton import Skeleton
from ...scene.model import Role, Scene
from ...scene.pieces import Piece, find_pieces
from ...schemas import Proposal
from ...solver.reasons import Reason
from ..finders.seats import find_seats
from ..protocol import Attempt, Situation
from .attempt import SitAttempt
from .posture import ways_to_sit
from .survey import room_ahead, survey


class Sit:
    needs_load = False

    def pieces(self, scene: Scene, names: Collection[str] | None) -> list[Piece]:
        pieces = find_pieces(scene)
        if names is None:
            return [piece for piece in pieces if piece.owner.role is not Role.STRUCTURE]
        return [piece for piece in pieces if any(item.name in names for item in piece.members)]

    def propose(self, scene: Scene, piece: Piece, skeleton: Skeleton) -> Proposal:
        if piece.owner.role is Role.STAND_IN:
            return Proposal((), "its mesh is missing")
        return find_seats(piece, skeleton.size)

    def attempts(self, situation: Situation) -> Iterator[Attempt | Reason]:
        slot = situation.slot
        sides = list(enumerate(map(situation.sockets_world, (slot.sockets, *slot.alternatives))))
        if len(sides) > 1 and slot.source == "geometry":
            sides.sort(key=lambda side: -room_ahead(situation, side[1]))
        for number, sockets in sides:
            seat = survey(situation, sockets)
            if isinstance(seat, Reason):
                yield seat
                continue
            for feet, trunk in product(
                seat.foot_rests, ways_to_sit(situation.rig.skeleton, seat, situation.settings.sit)
            ):
                name = f"side{number}:{feet}:{'leaning' if trunk.leans_on_backrest else 'upright'}"
                yield SitAttempt(situation, seat, feet, trunk, name)
