"""Sitting down: a walk, a turn and a seated key pose."""

from collections.abc import Iterator
from itertools import product

from ...scene.pieces import Piece
from ...schemas import Proposal
from ...sockets.seats import find_seats
from ...validation.reasons import Reason
from ..protocol import Attempt, Situation
from .attempt import SitAttempt
from .posture import ways_to_sit
from .survey import room_ahead, survey


class Sit:
    def propose(self, piece: Piece) -> Proposal:
        return find_seats(piece)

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
