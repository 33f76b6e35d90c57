"""An attempt on a door or a drawer: walk up, take the handle, move the part, and let go."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import inverted, rigid_matrices, stance_to_world
from ...base.frame_rate import FPS
from ...base.stepwise import Stepwise
from ...body.hands import HANDS
from ...body.pose import Pose
from ...body.poses import Poses
from ...interactions.contact import Contact, On
from ...interactions.phase import Phase
from ...plan.carrying import Held
from ...plan.phase import Keyed, SolvedPhase
from ...plan.track import Track
from ...scene.articulation import Handle, HandleKind, articulated, handles_of, jointed, own_name, part_at
from ...schemas import ObjectSocket, Sockets
from ...solver.candidates import Candidate
from ...solver.carried import touched_by
from ...solver.reasons import Reason
from ..attempt import Attempt, Outcome
from ..binding import bind
from ..entries.stations import matrices_of
from ..phases import PhaseSequence
from ..situation import Progress, Situation
from ..standing import STANDING_CONTACTS, standing_pose
from ..walking import Destination
from .course import Courses
from .grasp import HandleGrasp
from .grip import Grip
from .leaf import Leaf, Travel
from .letting_go import clear_of_the_part
from .stances import Reaching
from .stoops import stoops_of
from .swing import Swing, Swung

_ON_THE_HANDLE = 0.04
_HAND_KEYS = (0.35, 0.7, 1.0)  # shares of the swing
_SAME_COURSE_WITHIN = 0.25
_CLEARLY_ASIDE = 0.02


def attempts_on_a_part(situation: Situation) -> Iterator[Attempt | Reason | str]:
    """From each side, each way that the part can go, with the likelier hand first."""
    slot = situation.slot
    held = situation.progress.held
    if held is not None and len(held.hands) > 1:
        yield Reason.of("wrong_order", f"both hands hold {held.object}, so none can take the handle")
        return
    situation = replace(situation, scene=articulated(situation.scene, [slot.object]))
    sides = [_on_its_leaf(situation, sockets) for sockets in (slot.sockets, *slot.alternatives)]
    for number, sockets in sorted(enumerate(sides), key=lambda side: _is_behind(situation, side[1][slot.anchor])):
        socket = sockets[slot.anchor]
        name = part_at(situation.scene, slot.object, np.array(socket.position))
        if name is None:
            yield Reason.of("no_part", obstacle=slot.object, point_world=socket.position)
            continue
        leaf = Leaf(situation, name, _handle_at(situation, name, socket))
        for way, travel in enumerate(leaf.travels(_swing_of(situation).object_motion)):
            if isinstance(travel, Reason):
                yield travel
                continue
            for hand in (hand for hand in _hands_for(leaf, travel) if held is None or hand not in held.hands):
                yield from _attempts_with(leaf, travel, hand, sockets, f"side{number}:way{way}:{hand}")


def _attempts_with(
    leaf: Leaf, travel: Travel, hand: str, sockets: Sockets, name: str
) -> Iterator[Attempt | Reason | str]:
    situation = leaf.situation
    grip = yield from Grip.on(leaf, hand)
    for style in situation.styles:
        stoops = stoops_of(situation.rig, style.references, hand, situation.progress.held)
        reaching = Reaching(grip, stoops)
        # A drag takes the course along with the socket, until that has gone some way.
        place = tuple(np.round(leaf.handle.position / _SAME_COURSE_WITHIN))
        key = (Courses, leaf.name, name, place)
        courses = yield from situation.workspace.choice_stepwise(key, Courses(reaching, travel).best)
        if isinstance(courses, Reason):
            yield courses
            continue
        for number, course in enumerate(courses):
            yield Opening(
                f"{name}:course{number}:{style.name}", situation, HandleGrasp(reaching, course, style, sockets)
            )


def _on_its_leaf(situation: Situation, sockets: Sockets) -> Sockets:
    """In the world. An artist's socket is stored on the whole object, but goes with a leaf that was cut from that."""
    scene = situation.scene
    slot = situation.slot
    sockets_world = situation.sockets_world(sockets)
    leaves = [part for part in jointed(scene) if own_name(scene, part) == slot.object != part]
    if not leaves:
        return sockets_world
    places = [(sockets_world[slot.anchor], leaf) for leaf in leaves]
    places += [(sockets[slot.anchor].to_world(scene[leaf].object_to_world), leaf) for leaf in leaves]

    def off_a_handle(place: tuple[ObjectSocket, str]) -> float:
        return min(float(np.linalg.norm(one.position - place[0].position)) for one in handles_of(scene, place[1]))

    return {**sockets_world, slot.anchor: min(places, key=off_a_handle)[0]}


def _swing_of(situation: Situation) -> Phase:
    return next(phase for phase in situation.interaction.phases if phase.object_motion.is_on_a_joint)


def _is_behind(situation: Situation, socket: ObjectSocket) -> bool:
    """Whether the person sets out from the other side of the part."""
    if situation.start is None or socket.front is None:
        return False
    return bool(np.subtract(situation.start, socket.position[:2]) @ socket.front[:2] > 0)


def _handle_at(situation: Situation, name: str, socket: ObjectSocket) -> Handle:
    """The part's own, with the socket's place on it. Anywhere else, the hand takes the panel itself."""
    position = np.array(socket.position)
    front = np.array(socket.front or (0.0, 0.0, 0.0))
    handles = handles_of(situation.scene, name)
    nearest = min(handles, key=lambda one: (one.outward @ front > 0, np.linalg.norm(one.position - position)))
    offset = position - nearest.position
    off_the_panel = (offset @ nearest.outward) * nearest.outward
    if nearest.along is not None:
        offset -= np.clip(offset @ nearest.along, -nearest.length / 2, nearest.length / 2) * nearest.along
    if np.linalg.norm(offset - off_the_panel) < _ON_THE_HANDLE:
        return replace(nearest, position=position - offset)
    on_the_panel = position - off_the_panel - nearest.stand_off * nearest.outward
    return replace(nearest, position=on_the_panel, kind=HandleKind.EDGE, along=None, stand_off=0.0)


def _hands_for(leaf: Leaf, travel: Travel) -> tuple[str, ...]:
    """The one on the side that the handle goes to leaves the body beside the swing. Otherwise the right."""
    first, last = leaf.handles_at([leaf.joint.value, travel.goal])
    return HANDS if last[0] - first[0] > _CLEARLY_ASIDE else HANDS[::-1]


@dataclass(frozen=True, eq=False)
class Opening(Attempt):
    """It shuts things too."""

    fit: HandleGrasp

    @property
    def is_decisive(self) -> bool:
        """Courses come in the order of their whole swing's ease, which says more than one pose's."""
        return True

    def plan(self, candidate: Candidate) -> Stepwise[Outcome]:
        situation = self.situation
        fit = self.fit
        leaf = fit.leaf
        pose = candidate.pose
        front = fit.front_of(pose)
        away = stance_to_world(fit.stance_to_world[:3, 3], -front)
        arrival = Destination(situation, away, fit.usual_spot(pose), front, self._noun).arrive(fit.standing_spots(pose))
        binding = bind(situation, fit, candidate, arrival.spot)
        if not arrival.steps:
            return Outcome(binding, (), arrival.reasons, situation.progress)

        first, moving, last = situation.interaction.phases
        sequence = PhaseSequence(situation, arrival.spot, front, self._upright(arrival.spot, front))
        yield from sequence.add(self._solved(first, fit.style, pose, binding.contacts, arrival.spot))
        yield f"Solving {situation.slot.id}"
        key = Track.of(situation.rig, Poses.of([pose]).transformed(inverted(leaf.stance_to_world)))
        swinging = Swing(fit.reaching, fit.course, key)
        swung = yield from swinging.solve()
        swing = self._swing_phase(moving, swung, binding.contacts, arrival.spot)
        assert swing.pose is not None

        there = leaf.situation_at(float(swung.values[-1]))
        spot, front = (leaf.stance_to_world @ matrices_of(swung.last_station))[:3, [3, 2]].T
        release = PhaseSequence(there, spot, front, swing.pose, before=swing, phases=[*sequence.phases, swing])
        standing = self._solved(last, None, self._upright(spot, front), STANDING_CONTACTS, spot)
        # Kimodo takes few poses a clip, so the route alone tells this one if more follows.
        yield from release.add(replace(standing, leads_in=situation.is_followed, is_on_route=situation.is_followed))

        phases = release.phases
        faults = [*arrival.reasons, *sequence.reasons, swung.finding.reason, *release.reasons]
        for end in (0, -1):
            phases[end], fault = clear_of_the_part(phases[end], leaf, swinging.passing, swung.values[end])
            faults.append(fault)
        held = situation.progress.held
        if held is not None:
            phases = [_with_the_load(phase, held) for phase in phases]
            paths = [matrix for phase in phases if phase.load_track is not None for matrix in phase.load_track]
            faults.append(touched_by(situation.scene, held.object, paths, leaf.fixed, situation.limits))
        joint = {"part": leaf.name, "kind": str(leaf.joint.kind), "from": leaf.joint.value, "to": swung.values[-1]}
        return Outcome(
            binding=replace(binding, findings={**binding.findings, "swing": joint}),
            steps=(*arrival.steps, *phases),
            reasons=tuple(filter(None, faults)),
            progress=Progress(there.scene, spot, front, held),
            measured={name: pair for name, pair in swung.finding.measured.items() if name.startswith("swing")},
        )

    def _upright(self, spot: Floats, front: Floats) -> Pose:
        held = self.situation.progress.held
        return held.pose_at(spot, front) if held else standing_pose(self.situation.rig, spot, front)

    def _swing_phase(self, phase: Phase, swung: Swung, contacts: tuple[Contact, ...], spot: Floats) -> SolvedPhase:
        fit = self.fit
        track = swung.poses.transformed(fit.leaf.stance_to_world)
        holding = tuple(replace(contact, start=0.0) for contact in contacts if contact.on is On.PART)
        holding += tuple(replace(contact, start=1.0) for contact in STANDING_CONTACTS)
        return replace(
            self._solved(phase, None, track[-1], holding, spot),
            seconds=(len(track) - 1) / FPS,
            track=track,
            furniture_tracks=fit.leaf.matrices_at(swung.values),
            keyed=tuple(Keyed(share, ("pelvis", fit.hand), is_whole=False) for share in _HAND_KEYS),
            leads_in=True,
            is_on_route=True,
        )


def _with_the_load(phase: SolvedPhase, held: Held) -> SolvedPhase:
    """It stays as the carrying hand has it in a walk."""
    assert phase.track is not None
    (hand,) = held.hands
    wrist = held.pose_stance.skeleton.limbs[hand].end
    carrying = rigid_matrices(held.pose_stance.global_rotations[wrist], held.pose_stance.positions[wrist])
    wrists = rigid_matrices(phase.track.global_rotations[:, wrist], phase.track.positions[:, wrist])
    return replace(phase, load=held.load, load_track=wrists @ inverted(carrying) @ held.object_to_stance)
