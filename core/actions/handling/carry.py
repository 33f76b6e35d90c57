"""Carrying: a walk with the object fixed to the body, which ends standing with it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, level
from ...body.skeleton import Skeleton
from ...plan.carrying import Held
from ...plan.timeline import Act, RootKey
from ...scene.model import Scene
from ...scene.pieces import Piece, bounds_of
from ...schemas import ObjectSocket, Proposal, SmartObjectBinding, Sockets
from ...solver.candidates import Candidate
from ...solver.problem import Problem
from ...solver.reasons import Reason
from ..finders.supports import find_destinations
from ..protocol import Attempt, Plan, Situation
from ..walking import arrive
from .place import named_pieces, reach_at
from .reach import Reach

_BESIDE_A_TARGET, _AWAY_FROM_A_THING = 0.75, 2.0
_SMALL = 0.65
_HOLD_SECONDS = 1.0


class Carry:
    needs_load = True

    def pieces(self, scene: Scene, names: Collection[str] | None) -> list[Piece]:
        return named_pieces(scene, names)

    def propose(self, scene: Scene, piece: Piece, skeleton: Skeleton) -> Proposal:
        """Up to a piece of furniture. A small thing is itself what is carried, so there the spots lie away from it."""
        is_small = np.ptp(bounds_of(piece.members), axis=0).max() <= _SMALL
        return find_destinations(piece, _AWAY_FROM_A_THING if is_small else _BESIDE_A_TARGET, towards=not is_small)

    def attempts(self, situation: Situation) -> Iterator[Attempt | Reason]:
        slot, held = situation.slot, situation.progress.held
        assert held is not None
        sides = list(enumerate(map(situation.sockets_world, (slot.sockets, *slot.alternatives))))
        if slot.source == "geometry":
            sides.sort(
                key=lambda side: round(
                    float(np.linalg.norm(np.subtract(side[1][slot.anchor].position[:2], situation.start or 0.0))), 2
                )
            )
        for number, sockets in sides:
            spot, front = np.array(sockets[slot.anchor].position), level(sockets[slot.anchor].front or (0.0, 1.0, 0.0))
            reach = reach_at(situation, held, held.object_at(RootKey(0, spot, front)), spot=spot)
            yield CarryAttempt(f"side{number}", situation, held, reach, sockets, spot)


@dataclass(frozen=True, eq=False)
class CarryAttempt:
    name: str
    situation: Situation
    held: Held
    reach: Reach
    sockets_world: Sockets
    spot: Floats

    @property
    def problem(self) -> Problem:
        return self.reach.problem

    def bind(self, candidate: Candidate) -> SmartObjectBinding:
        pose, grasp = candidate.pose, self.reach.grasp_world
        attached = {
            f"{hand}_attach": grasp.get(hand.replace("hand", "grasp_side"), grasp["grasp_center"])
            for hand in self.held.hands
        }
        torso = ObjectSocket(vec3(pose.positions[max(pose.skeleton.spine)]), frame=Frame.WORLD)
        sockets = {**self.sockets_world, "carry_center": grasp["grasp_center"], **attached, "torso_attach": torso}
        sockets = {
            name: socket if name in self.sockets_world else replace(socket, front=None)
            for name, socket in sockets.items()
        }
        return SmartObjectBinding(
            self.situation.slot,
            sockets,
            self.reach.targets(pose, "final_carry_root"),
            self.reach.contacts(),
            self.reach.moved,
        )

    def plan(self, candidate: Candidate) -> Plan:
        reach, situation = self.reach, self.situation
        steps, spot, reasons = arrive(situation, reach.stance_to_world, self.spot[None], self.spot, reach.front, "spot")
        resting = {1.0: (reach.thing, reach.situation.scene[reach.thing].object_to_world)}
        hold = Act(
            "hold",
            situation.prompt(situation.settings.prompts.hold, "spot"),
            _HOLD_SECONDS,
            {1.0: candidate.pose},
            resting,
        )
        progress = replace(situation.progress, position=spot, front=reach.front)
        return Plan(self.bind(candidate), (*steps, hold) if steps else (), reasons, progress)
