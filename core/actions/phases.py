"""Solving an interaction's phases one after another, each with the way that leads into it."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import stance_to_world
from ..base.stepwise import Stepwise
from ..body.pose import Pose
from ..interactions.contact import On
from ..interactions.phase import ObjectMotion, Path
from ..plan.carrying import path_through
from ..plan.phase import SolvedPhase
from ..solver.reasons import Reason
from .handling.lifting import places_between
from .situation import Situation
from .ways.passage import Passage

_LIFT_TIMES = (0.0, 0.2, 0.55, 1.0)  # when a load is at each of its places, as shares of the way
_SET_DOWN_TIMES = (0.0, 0.35, 0.68, 1.0)


@dataclass(eq=False)
class PhaseSequence:
    """It begins with the person on a spot, in `pose`, and a load at `load_to_world`. Each phase moves those on."""

    situation: Situation
    spot: Floats
    front: Floats
    pose: Pose
    load_to_world: Floats | None = None
    before: SolvedPhase | None = None
    """The last phase, or None after a walk."""
    phases: list[SolvedPhase] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)

    def add(self, phase: SolvedPhase, load_to_world: Floats | None = None) -> Stepwise[None]:
        """Solve the way into a phase, at whose end a load is at a new place."""
        assert phase.pose is not None
        situation = self.situation
        is_followed = situation.is_followed or len(self.phases) + 1 < len(situation.interaction.phases)
        frame_count = situation.slot.overrides.stage_frames.get(phase.name)
        row_count = phase.timed(0, frame_count, is_followed).key_frame + 2
        surroundings = situation.surroundings
        # A sitter moves on the seat, and a grasp closes on its object or its handle.
        moves_on_a_seat = self._is_on_a_seat(phase) and phase.way.path is Path.SETTLE
        judged_against = surroundings.without_parts(situation.piece.members) if moves_on_a_seat else surroundings
        ends = (*phase.contacts, *(self.before.contacts if self.before else ()))
        judged_against = judged_against.without(*(one.object for one in ends if one.on is On.PART and one.object))
        load = phase.load or (self.before.load if self.before else None)
        if load is not None and self.load_to_world is not None:
            surroundings = surroundings.with_object_at(load.object, self.load_to_world)
            judged_against = judged_against.without(load.object)
        passage = Passage(
            rig=situation.rig,
            limits=situation.limits,
            surroundings=surroundings,
            judged_against=judged_against,
            stance_to_world=stance_to_world(self.spot, self.front),
            way=phase.way,
            start=self.pose,
            end=phase.pose,
            frame_count=row_count,
            busy_hands=(self.before if phase.way.is_reversed and self.before else phase).busy_hands,
            follows_a_walk=self.before is None,
            load=load.object if load else None,
            load_track=self._load_track(phase, load_to_world, row_count),
        )
        way = yield from passage.solve()
        phase = replace(phase, track=way.track, load_track=way.load_track)
        self.phases.append(phase)
        self.reasons += [way.reason] if way.reason else []
        self.before = phase
        self.pose = passage.end
        self.load_to_world = self.load_to_world if load_to_world is None else load_to_world

    def _is_on_a_seat(self, phase: SolvedPhase) -> bool:
        """At either end of the way."""
        return phase.is_seated or (self.before is not None and self.before.is_seated)

    def _load_track(self, phase: SolvedPhase, end: Floats | None, count: int) -> Floats | None:
        if phase.object_motion is ObjectMotion.NONE:
            return None
        assert self.load_to_world is not None and end is not None
        times = np.linspace(0, 1, count)
        if phase.object_motion is ObjectMotion.LIFTED:
            return path_through(_LIFT_TIMES, places_between(resting=self.load_to_world, carried=end), times)
        if phase.object_motion is ObjectMotion.SET_DOWN:
            return path_through(_SET_DOWN_TIMES, places_between(resting=end, carried=self.load_to_world)[::-1], times)
        return path_through((0, 1), (self.load_to_world, end), times)
