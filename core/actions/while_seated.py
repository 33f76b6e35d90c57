"""Taking something and putting it down without leaving the seat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, vec3
from ..base.coordinates import Frame, transform_points
from ..base.stepwise import Stepwise
from ..body.pose import Pose
from ..interactions.contact import Contact
from ..interactions.interaction import RegionRole
from ..interactions.phase import Phase, Style
from ..interactions.sides import side_of
from ..plan.carrying import Held, Sitter
from ..plan.phase import Load, SolvedPhase
from ..schemas import ObjectSocket, Sockets
from ..solver.candidates import Candidate
from ..solver.reasons import Reason
from .attempt import Attempt, Outcome
from .fitting.grips import GRASP
from .handling.grasping import mass_of, refusal_of, sides_of
from .handling.lifting import held_upright
from .handling.placing import free_places, reach_at
from .handling.seated_reach import SeatedReach, line_to, seated_hold
from .phases import PhaseSequence
from .situation import Situation

_MOST_GRASPS = 4
_FURTHEST_ASKEW = np.radians(75)  # between a grasp's front and the arm
_COST_OF_REACHING_ACROSS = 2.0  # radians for each metre
_COST_OF_A_LATER_SIDE = 0.04  # radians; the finder puts handles first
# An adult's metres from the hips.
_EASIEST_PLACES = ((0.17, 0.47), (0.42, 0.25), (0.1, 0.62))  # to the side of the working hand, and ahead
_LOOKED_AROUND = 0.4
_SAME_SPOT = 0.07


def attempts_while_seated(situation: Situation) -> Iterator[Attempt | Reason | str]:
    sitter = situation.progress.sitter
    assert sitter is not None
    find = _grasps if situation.interaction.takes_load else _places
    number = 0
    for found in find(situation, situation.styles[0], sitter):
        yield WhileSeated(f"seated{number}", situation, found) if isinstance(found, SeatedReach) else found
        number += not isinstance(found, str)


def _grasps(situation: Situation, style: Style, sitter: Sitter) -> Iterator[SeatedReach | Reason | str]:
    """By the nearer hand, from the side that faces the sitter."""
    if refusal := refusal_of(situation):
        yield refusal
        return
    fits = {name: SeatedReach(reach, sitter) for name, reach in sides_of(situation, style)}

    def cost(name: str) -> float:
        reach = fits[name].reach
        left = (reach.grasp_world[GRASP].position - sitter.pose.root_position) @ sitter.stance_to_world[:3, 0]
        across = max(-reach.working_side * float(left), 0.0)
        return fits[name].strain + _COST_OF_REACHING_ACROSS * across + _COST_OF_A_LATER_SIDE * list(fits).index(name)

    ranked = sorted(fits, key=cost)
    for name in ranked[:_MOST_GRASPS]:
        if name == ranked[0] or fits[name].strain < _FURTHEST_ASKEW:
            yield fits[name].out_of_reach() or SeatedReach((yield from fits[name].reach.with_grip(name)), sitter)


def _places(situation: Situation, style: Style, sitter: Sitter) -> Iterator[SeatedReach | Reason]:
    """Free spots near the working hand, with the load turned as the arm comes. An artist's socket says where."""
    held = situation.progress.held
    assert held is not None
    side = side_of(held.hands)
    given = situation.sides_world[0]
    anchor = np.array(given[situation.slot.anchor].position)
    wishes = [anchor]
    if situation.slot.source == "geometry":
        places = situation.skeleton.size * np.array([(side * aside, 0.0, ahead) for aside, ahead in _EASIEST_PLACES])
        wishes = [np.r_[one[:2], anchor[2]] for one in transform_points(sitter.stance_to_world, places)]
    tried: list[Floats] = []
    for wish in wishes:
        rough = next(free_places(situation, _around(situation, sitter, wish, side, _LOOKED_AROUND)), None)
        if rough is None:
            continue
        spot = np.r_[transform_points(rough, held.grasp[GRASP].position)[:2], anchor[2]]
        if any(np.linalg.norm(spot - other) < _SAME_SPOT for other in tried):
            continue
        tried.append(spot)
        sockets = _around(situation, sitter, spot, side, 2 * _SAME_SPOT)
        fit = SeatedReach(reach_at(situation, style, next(free_places(situation, sockets), rough), sockets), sitter)
        yield fit.out_of_reach() or fit
    if not tried:
        yield Reason.of("no_free_spot", obstacle=situation.slot.object, point_world=vec3(anchor))


def _around(situation: Situation, sitter: Sitter, spot_world: Floats, working_side: float, radius: float) -> Sockets:
    release = situation.interaction.region(RegionRole.RELEASE)
    assert release is not None
    front = vec3(line_to(sitter, spot_world, working_side))
    return {
        situation.slot.anchor: ObjectSocket(vec3(spot_world), front, frame=Frame.WORLD),
        release.name: ObjectSocket(vec3(spot_world), radius=radius, frame=Frame.WORLD),
    }


@dataclass(frozen=True, eq=False)
class WhileSeated(Attempt):
    """The first phase ends with the hands on the load where it rests. The last ends holding it, or without it."""

    def plan(self, candidate: Candidate) -> Stepwise[Outcome]:
        situation = self.situation
        before = situation.progress
        fit = self.fit
        assert isinstance(fit, SeatedReach) and before.resting_in is not None and before.resting_in.pose is not None
        reach = fit.reach
        sitter = fit.sitter
        binding = self.bind(candidate)
        resting = reach.situation.scene[reach.thing].object_to_world
        load = before.held.load if before.held else Load(reach.thing, reach.hands, mass_of(situation))
        sequence = PhaseSequence(
            situation=situation,
            spot=fit.usual_spot(candidate.pose),
            front=sitter.pose.front,
            pose=before.resting_in.pose,
            load_to_world=resting if before.held_at is None else before.held_at,
            before=before.resting_in,
        )
        first = situation.interaction.key_phase
        last = situation.interaction.phases[-1]
        yield from sequence.add(replace(self._phase(first, candidate.pose, binding.contacts), load=load), resting)
        if situation.interaction.sets_down:
            contacts = tuple(replace(one, start=0.0 if one.is_seat else 1.0, region=None) for one in sitter.contacts)
            yield from sequence.add(self._phase(last, sitter.pose, contacts))
            progress = replace(before, scene=reach.situation.scene, held=None, held_at=None)
        else:
            held = yield from self._held(fit, candidate)
            hold = held if isinstance(held, Reason) else (yield from seated_hold(situation, sitter, held))
            if isinstance(hold, Reason):
                return Outcome(binding, (), (hold,), before)
            assert isinstance(held, Held)
            yield from sequence.add(
                replace(self._phase(last, hold.pose, hold.contacts), load=load), hold.object_to_world
            )
            progress = replace(before, held=held, held_at=hold.object_to_world)
        progress = replace(progress, resting_in=sequence.phases[-1])
        return Outcome(binding, tuple(sequence.phases), tuple(sequence.reasons), progress)

    def _held(self, fit: SeatedReach, candidate: Candidate) -> Stepwise[Held | Reason]:
        """How it would be carried, should the person get up with it. That is found where they would then stand."""
        progress = self.situation.progress
        assert progress.position is not None
        away = line_to(fit.sitter, progress.position, 0.0)
        gripped = replace(fit.reach, grasp=fit.grasp_of(candidate))
        style = self.situation.interaction.phases[-1].styles[0]
        return (yield from held_upright(gripped, style, self._noun, progress.position, away))

    def _phase(self, phase: Phase, pose: Pose, contacts: tuple[Contact, ...]) -> SolvedPhase:
        seated = replace(phase, prompt=phase.seated_prompt or phase.prompt)
        return self._solved(seated, None, pose, contacts, self.fit.usual_spot(pose))
