"""What the overlay shows, as arrays of world metres. It is made on a change, so that drawing is only drawing."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ...core.actions.entries.tried import TriedWay
from ...core.actions.handling.fingers import fingers_at
from ...core.base.arrays import Floats, Ints, unit
from ...core.base.coordinates import UP_WORLD, front_at, right_of, transform_points
from ...core.body.figure import figure_of
from ...core.body.pose import Pose
from ...core.export.inspection import Miss
from ...core.interactions.contact import On
from ...core.plan.phase import SolvedPhase
from ...core.plan.stage import RootKey
from ...core.results import SlotResult
from ...core.scene.model import Scene, SceneObject
from ...core.scene.pieces import bounds_of
from ...core.scene.routes import resample
from ...core.scene.surroundings import Surroundings
from ...core.schemas import Slot
from ...core.sockets.editing import anchor_to_world
from ...core.solver.reasons import Reason
from ..character.mannequin import VIEWPORT_DETAIL
from ..handles.kinds import (
    ACCEPTED,
    JOINT,
    LOOKS,
    REJECTED,
    ROUTE,
    SOCKET,
    STALE,
    Colour,
    Handle,
    SpotHandle,
    regions_of,
)
from ..handles.positions import is_result_for, pin_lines
from ..reading.scene_reader import Reading
from .results import Results

_OFF_SURFACE = 0.012 * UP_WORLD
_GHOST: Colour = (0.8, 0.88, 1.0)
_LIGHT = unit((0.35, -0.45, 0.82))
_AMBIENT_LIGHT = 0.68
_MOST_GHOSTS = 30
_OTHERS_ALPHA = 0.4
_EARLIER_STEP_ALPHA = 0.6
_CANDIDATE_ALPHA = 0.75
_OFFENDING_ALPHA = 0.85
# Widths of lines, in pixels.
_THIN = 1.5
_USUAL = 2.0
_BOLD = 2.5
_ROUTE_WIDTH = 3.0
# Sizes of marks, in metres.
_ACTIVE_RING = 0.13
_OTHER_RING = 0.1
_START_RING = 0.14
_OTHER_ARROW = 0.3
_ARRIVAL_ARROW = 0.2
_CLEAR_OF_HANDLE = 0.04
_BARB_LENGTH = 0.07
_BARB_SPREAD = 0.05
_DASH = 0.06
_ROUTE_STEP = 0.05
_STEPS_A_CHEVRON = 8
_BOX_EDGES = [end for corner in range(8) for bit in (1, 2, 4) if not corner & bit for end in (corner, corner | bit)]
_CIRCLE = front_at(np.linspace(0, 2 * np.pi, 49))


class Lines(NamedTuple):
    """Pairs of points (2N, 3)."""

    points: Floats
    colour: Colour
    width: float


@dataclass(eq=False)
class Ghost:
    points: Floats
    colours: Floats
    faces: Ints
    batch: Any = None


class Label(NamedTuple):
    point: Floats
    text: str
    colour: Colour


@dataclass(eq=False)
class Picture:
    metres_per_unit: float = 1.0
    lines: list[Lines] = field(default_factory=list)
    ghosts: list[Ghost] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    batches: list[Any] | None = None
    """The lines on the GPU, which the overlay fills in when it first draws them."""


class PictureSubject(NamedTuple):
    """What a picture is of. While a candidate is inspected, it is the `miss`, and there is no `slot`."""

    reading: Reading
    slot: Slot | None
    handles: Mapping[Handle, Floats]
    result: SlotResult | None
    miss: Miss | None
    has_mannequin: bool
    shows_others: bool
    marks_character: bool = False
    """The artist's materials are left alone, so a ghost shows the parts at fault."""
    is_dragged: bool = False
    is_played: bool = False
    """A shot's people are in the scene, so only a step that fails needs a ghost."""


class _Person(NamedTuple):
    pose: Pose
    reasons: Collection[Reason]
    alpha: float
    moved: tuple[tuple[SceneObject, Floats], ...] = ()
    """Such as the chair that they have pulled out, without which they would sit on air."""
    bends: Floats | None = None


class Sketcher:
    """Remembers ghosts and the other slots, since they stay the same from one picture of a drag to the next."""

    def __init__(self) -> None:
        self._ghosts: dict[tuple[Pose, float, bool], Ghost] = {}
        self._bends: WeakKeyDictionary[Pose, Floats] = WeakKeyDictionary()
        self._other_lines: list[Lines] = []
        self._other_people: list[_Person] = []
        self._company: tuple[object, ...] = ()

    def bends_of(self, result: SlotResult | None, geometry: Scene, is_dragged: bool = False) -> Floats | None:
        """The fingers of a result's pose. A drag has no time to close them, so they are relaxed until it ends."""
        if result is None or result.pose is None:
            return None
        if result.pose not in self._bends and not is_dragged:
            scene = result.after.progress.scene if result.after else None
            self._bends[result.pose] = fingers_at(Surroundings(scene or geometry), result.pose, result.binding)
        return self._bends.get(result.pose)

    def note_others(self, slots: Iterable[Slot], results: Results, geometry: Scene) -> None:
        """Take in the slots that are not active."""
        self._company = ()
        strokes: dict[Colour, list[Floats]] = {}
        people: list[_Person] = []
        for slot in slots:
            result = results.latest.get(slot.id)
            front, centre = anchor_to_world(slot, geometry)[:3, 2:].T
            colour = (ACCEPTED if result.accepted else REJECTED) if result and results.is_fresh(slot.id) else STALE
            marks = _ring(centre, _OTHER_RING), _arrow(centre, front, _OTHER_RING, _OTHER_ARROW)
            strokes.setdefault(colour, []).extend(marks)
            has_room = len(people) < _MOST_GHOSTS
            if has_room and result and result.accepted and result.pose and is_result_for(result, slot, geometry):
                moved = tuple(_moves_of(result, geometry))
                people.append(
                    _Person(result.pose, result.reasons, _OTHERS_ALPHA, moved, self.bends_of(result, geometry))
                )
        self._other_lines = [Lines(np.concatenate(parts), colour, _USUAL) for colour, parts in strokes.items()]
        self._other_people = people

    def note_company(self, steps: Iterable[SlotResult], geometry: Scene) -> None:
        """Take in a shot's other steps: their routes, and whoever comes to rest."""
        done = [result for result in steps if result.timeline is not None]
        if (company := (geometry, *done)) == self._company:
            return
        self._company = company
        routes = [_segments(np.array([key.position for key in _own_keys(one)]) + _OFF_SURFACE) for one in done]
        resting = [result for result in done if result.slot.interaction.leaves.is_resting][:_MOST_GHOSTS]
        self._other_lines = [Lines(np.concatenate(routes), STALE, _THIN)] if routes else []
        self._other_people = [
            _Person(one.pose, (), _OTHERS_ALPHA, tuple(_moves_of(one, geometry))) for one in resting if one.pose
        ]

    def sketch(self, subject: PictureSubject) -> Picture:
        picture = Picture(metres_per_unit=subject.reading.metres_per_unit, lines=[*self._other_lines])
        if subject.slot is not None:
            picture.lines += _active_lines(subject.slot, subject.handles, subject.result)
        if subject.result is not None and subject.miss is None:
            picture.lines += _clip_lines(subject.result, subject.reading.geometry)
        if (trail := _failed_trail(subject)) is not None and len(trail) > 1:
            picture.lines.append(Lines(_segments(trail + _OFF_SURFACE), REJECTED, _ROUTE_WIDTH))
        judged = subject.miss or subject.result
        if judged and judged.reasons and (worst := judged.reasons[0]).point_world is not None:
            picture.labels.append(Label(point=np.array(worst.point_world), text=worst.sentence, colour=REJECTED))
        people = {(person.pose, person.alpha, person.bends is None): person for person in self._people(subject)}
        self._ghosts = {key: self._ghosts.get(key) or _ghost(person) for key, person in people.items()}
        picture.ghosts = [ghost for ghost in self._ghosts.values() if len(ghost.faces)]
        return picture

    def _people(self, subject: PictureSubject) -> Iterator[_Person]:
        if subject.miss is not None:
            yield _Person(subject.miss.pose, subject.miss.reasons, _CANDIDATE_ALPHA)
            return
        if subject.shows_others:
            yield from self._other_people
        if (result := subject.result) is not None and not (subject.is_played and result.accepted):
            geometry = subject.reading.geometry
            for step in result.chain[:-1]:
                if step.pose is not None:
                    yield _Person(step.pose, (), _EARLIER_STEP_ALPHA, bends=self.bends_of(step, geometry))
            stop = _stop_of(result)
            if stop is not None and stop.pose is not None:
                yield _Person(stop.pose, result.reasons[:1], _CANDIDATE_ALPHA)
            if result.pose and not subject.has_mannequin:
                person = _Person(result.pose, (), _OTHERS_ALPHA) if stop else _Person(result.pose, result.reasons, 1.0)
                yield person._replace(bends=self.bends_of(result, geometry, subject.is_dragged))
            elif result.pose and result.reasons and subject.marks_character and not result.stops:
                yield _Person(result.pose, result.reasons, alpha=0.0)


def _own_keys(result: SlotResult) -> list[RootKey]:
    """Those of the route since the step before."""
    assert result.timeline is not None
    before = next((part.timeline for part in reversed(result.chain[:-1]) if part.timeline is not None), None)
    return list(result.timeline.root_keys[len(before.root_keys) - 1 if before else 0 :])


def spot_lines(handles: Mapping[SpotHandle, Floats]) -> Iterator[Lines]:
    if SpotHandle.START in handles:
        start = handles[SpotHandle.START]
        ahead = handles[SpotHandle.HEADING] - start
        arrow = _arrow(start, unit(ahead), _START_RING, float(np.linalg.norm(ahead)) - _CLEAR_OF_HANDLE)
        yield Lines(np.r_[_ring(start, _START_RING), arrow], ROUTE, _BOLD)
    if SpotHandle.GOAL in handles:
        yield Lines(_ring(handles[SpotHandle.GOAL], _ACTIVE_RING), SOCKET, _BOLD)


def _stop_of(result: SlotResult | None) -> TriedWay | None:
    """The way in that a slot is rejected for."""
    return next((way for way, _, reason in result.stops if reason in result.reasons[:1]), None) if result else None


def _failed_trail(subject: PictureSubject) -> Floats | None:
    failed = subject.miss or _stop_of(subject.result)
    return None if failed is None else failed.trail


def _active_lines(slot: Slot, handles: Mapping[Handle, Floats], result: SlotResult | None) -> Iterator[Lines]:
    centre = handles[Handle.ANCHOR]
    ahead = handles[Handle.FACING] - centre
    arrow = _arrow(centre, unit(ahead), _ACTIVE_RING, float(np.linalg.norm(ahead)) - _CLEAR_OF_HANDLE)
    yield Lines(np.r_[_ring(centre, _ACTIVE_RING), arrow], SOCKET, _BOLD)
    if Handle.PELVIS not in handles or result is None or result.binding is None:
        return
    for handle, name in regions_of(slot.action).items():
        region = result.binding.sockets[name]
        yield Lines(_ring(region.position, region.radius or 0.0), LOOKS[handle].colour, _USUAL)
    for points, colour in pin_lines(slot, handles, result.pose):
        yield Lines(points, colour, _THIN)
    if result.timeline is None and Handle.START in handles:
        start = handles[Handle.START]
        arrival = next(iter(result.binding.targets.values())).position
        dashes = resample(np.array([start, (*arrival[:2], start[2])]), _DASH)
        yield Lines(dashes[: len(dashes) // 2 * 2] + _OFF_SURFACE, ROUTE, _USUAL)


def _clip_lines(result: SlotResult, geometry: Scene) -> Iterator[Lines]:
    """The route, the path of a chair, and a box around each object where it will be."""
    if result.timeline is not None:
        keys = result.timeline.root_keys
        positions = np.array([key.position for key in keys])
        path = resample(positions, _ROUTE_STEP) + _OFF_SURFACE
        marked = range(_STEPS_A_CHEVRON, len(path) - _STEPS_A_CHEVRON // 2, _STEPS_A_CHEVRON)
        chevrons = [_arrow(path[index], unit(path[index + 1] - path[index]), 0.0, 0.0) for index in marked]
        yield Lines(np.concatenate([_segments(path), _ring(positions[0], _START_RING), *chevrons]), ROUTE, _ROUTE_WIDTH)
        yield Lines(_arrow(positions[-1], np.array(keys[-1].front), 0.0, _ARRIVAL_ARROW), JOINT, _BOLD)
    for phase in result.timeline.phases if result.timeline else ():
        for name, places in phase.furniture_tracks.items():
            if name in geometry and not phase.object_motion.is_on_a_joint and np.ptp(places, axis=0).any():
                yield Lines(_chair_path(name, places, phase.floor, geometry), SOCKET, _ROUTE_WIDTH)
    for part in result.chain:
        yield from _swing_lines(part)
    for item, move in (pair for part in result.chain for pair in _moves_of(part, geometry)):
        yield Lines(transform_points(move, item.corners_world)[_BOX_EDGES], SOCKET, _USUAL)


def _swing_lines(result: SlotResult) -> Iterator[Lines]:
    """The way of the hand on a door or a drawer, and a box around the part where it ends."""
    scene = result.progress.scene
    if scene is None or not result.slot.interaction.moves_a_part:
        return
    phases = (step for step in reversed(result.steps) if isinstance(step, SolvedPhase))
    swing = next((phase for phase in phases if phase.object_motion.is_on_a_joint), None)
    if swing is not None and swing.track is not None:
        contact = next(contact for contact in swing.contacts if contact.on is On.PART)
        wrists = swing.track.positions[:, swing.track.skeleton.limbs[contact.part].end]
        yield Lines(_segments(wrists), SOCKET, _ROUTE_WIDTH)
        for item in (scene[name] for name in scene.swept_with(str(contact.object)) if scene[name].mesh is not None):
            yield Lines(item.corners_world[_BOX_EDGES], SOCKET, _USUAL)


def _moves_of(result: SlotResult, geometry: Scene) -> Iterator[tuple[SceneObject, Floats]]:
    """Each object that is elsewhere in the key pose, and the move (4, 4) that takes it there in the world."""
    for name, matrix in result.binding.moved.items() if result.binding else ():
        for member in geometry.family(name) if name in geometry else ():
            yield geometry[member], matrix @ np.linalg.pinv(geometry[name].object_to_world)


def _chair_path(name: str, places: Floats, floor: float, geometry: Scene) -> Floats:
    """An arrow on the floor, under the middle of an object that goes through some matrices (T, 4, 4)."""
    middle = bounds_of(geometry[one] for one in geometry.family(name) if geometry[one].mesh is not None).mean(axis=0)
    middle_object = transform_points(np.linalg.pinv(geometry[name].object_to_world), middle)
    first, last = (np.r_[transform_points(place, middle_object)[:2], floor] for place in places[[0, -1]])
    return _arrow(first, unit(last - first), 0.0, float(np.linalg.norm(last - first)))


def _ghost(person: _Person) -> Ghost:
    pose, reasons, alpha, moved, bends = person
    figure = figure_of(pose.skeleton, VIEWPORT_DETAIL, has_fingers=True)
    points, normals = figure.posed(pose, bends)
    offending = np.isin(pose.skeleton.parts, list(offending_parts(reasons)))[figure.parts]
    light = _AMBIENT_LIGHT + (1 - _AMBIENT_LIGHT) * normals @ _LIGHT
    colours = np.where(offending[:, None], REJECTED, _GHOST) * light[:, None]
    alphas = np.where(offending, max(alpha, _OFFENDING_ALPHA), alpha)
    is_seen = alphas[figure.faces[:, 0]] > 0
    ghost = Ghost(points=points, colours=np.c_[colours, alphas], faces=figure.faces[is_seen])
    for item, move in moved:
        if item.mesh is not None:
            ghost.faces = np.r_[ghost.faces, item.mesh.faces + len(ghost.points)]
            ghost.points = np.r_[ghost.points, transform_points(move, item.vertices_world())]
            ghost.colours = np.r_[ghost.colours, np.tile((*SOCKET, alpha), (len(item.mesh.vertices), 1))]
    return ghost


def offending_parts(reasons: Collection[Reason]) -> set[str]:
    """A reason may name what is no part of its own, such as a buttock."""
    stand_ins = {"left_buttock": "pelvis", "right_buttock": "pelvis", "forward": "torso", "backward": "torso"}
    return {stand_ins.get(reason.part, reason.part) for reason in reasons if reason.part}


def _segments(points: Floats) -> Floats:
    return np.repeat(points, 2, axis=0)[1:-1]


def _ring(centre: ArrayLike, radius: float) -> Floats:
    return _segments(np.add(centre, _OFF_SURFACE) + radius * _CIRCLE)


def _arrow(origin: Floats, front: Floats, start: float, end: float) -> Floats:
    tip = origin + end * front
    behind = tip - _BARB_LENGTH * front
    aside = _BARB_SPREAD * right_of(front)
    return np.array([origin + start * front, tip, tip, behind + aside, tip, behind - aside]) + _OFF_SURFACE
