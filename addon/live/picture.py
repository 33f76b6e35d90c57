"""What the overlay shows, as arrays of world metres. It is made on a change, so that drawing is only drawing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Floats, Ints, unit
from ...core.base.coordinates import UP_WORLD, front_at, right_of, transform_points
from ...core.body.figure import figure_of
from ...core.body.pose import Pose
from ...core.results import SlotResult
from ...core.scene.model import Scene
from ...core.scene.routes import resample
from ...core.sockets.editing import anchor_to_world
from ...core.solver.reasons import Reason
from ..handles.grip import follows
from ..handles.kinds import ACCEPTED, JOINT, LOOKS, PINNED, REGIONS_OF, REJECTED, ROUTE, SOCKET, STALE, Colour, Handle
from ..state import STEPS

if TYPE_CHECKING:
    from .live import Live

_OFF_SURFACE = 0.012 * UP_WORLD
_GHOST: Colour = (0.8, 0.88, 1.0)
_LIGHT = unit((0.35, -0.45, 0.82))
_MOST_GHOSTS = 30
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


class _Person(NamedTuple):
    pose: Pose
    reasons: Collection[Reason]
    alpha: float


class Sketcher:
    """Remembers ghosts and the other slots, since they stay the same from one picture of a drag to the next."""

    def __init__(self) -> None:
        self._ghosts: dict[tuple[Pose, float], Ghost] = {}
        self._others: tuple[list[Lines], list[_Person]] = [], []

    def sketch(self, live: "Live", show_others: bool) -> Picture:
        if live.draft is None:
            self._others = _other_slots(live)
        picture = Picture(live.reading.metres_per_unit, [*self._others[0]])
        result, miss = live.shown, live.inspected
        people = [*self._others[1]] if show_others and miss is None and live.active_id != STEPS else []
        if live.active is not None and miss is None:
            picture.lines += _active_lines(live, result)
        if result is not None and miss is None:
            picture.lines += _clip_lines(result, live.reading.geometry)
            people += [_Person(part.pose, (), 0.6) for part in result.chain[:-1] if part.pose]
        if miss is not None:
            people.append(_Person(miss.pose, miss.reasons, 0.75))
        elif result and result.pose and not live.has_mannequin:
            people.append(_Person(result.pose, result.reasons, 1.0))
        reasons = miss.reasons if miss else result.reasons if result else ()
        if reasons and reasons[0].point_world is not None:
            picture.labels.append(Label(np.array(reasons[0].point_world), reasons[0].sentence, REJECTED))
        self._ghosts = {
            (who.pose, who.alpha): self._ghosts.get((who.pose, who.alpha)) or _ghost(*who) for who in people
        }
        picture.ghosts = list(self._ghosts.values())
        return picture


def _other_slots(live: "Live") -> tuple[list[Lines], list[_Person]]:
    geometry, people = live.reading.geometry, []
    strokes: dict[Colour, list[Floats]] = {}
    for slot_id in (slot_id for slot_id in live.slots if slot_id != live.active_id):
        slot, result = live.slot(slot_id), live.results.latest.get(slot_id)
        _, _, front, centre = anchor_to_world(slot, geometry)[:3].T
        colour = (ACCEPTED if result.accepted else REJECTED) if result and live.results.is_fresh(slot_id) else STALE
        strokes.setdefault(colour, []).extend([_ring(centre, 0.1), _arrow(centre, front, 0.1, 0.3)])
        if result and result.accepted and result.pose and follows(result, slot, geometry):
            people.append(_Person(result.pose, result.reasons, 0.4))
    return [Lines(np.concatenate(parts), colour, 2.0) for colour, parts in strokes.items()], people[:_MOST_GHOSTS]


def _active_lines(live: "Live", result: SlotResult | None) -> Iterator[Lines]:
    handles = live.handles
    seat, front = handles[Handle.SEAT], handles[Handle.FACING] - handles[Handle.SEAT]
    length = float(np.linalg.norm(front))
    yield Lines(np.r_[_ring(seat, 0.13), _arrow(seat, unit(front), 0.13, length - 0.04)], SOCKET, 2.5)
    if Handle.PELVIS not in handles or result is None or result.binding is None:
        return
    for handle, name in REGIONS_OF[result.slot.action].items():
        region = result.binding.sockets[name]
        yield Lines(_ring(region.position, region.radius or 0.0), LOOKS[handle].colour, 2.0)
    pins = [[handles[Handle(part)], result.binding.targets[part].position] for part in live.slot().overrides.pins]
    if pins:
        yield Lines(np.array(pins).reshape(-1, 3), PINNED, 1.5)
    if result.timeline is None and Handle.START in handles:
        standing = next(iter(result.binding.targets.values())).position
        dashes = resample(np.array([handles[Handle.START], (*standing[:2], handles[Handle.START][2])]), 0.06)
        yield Lines(dashes[: len(dashes) // 2 * 2] + _OFF_SURFACE, ROUTE, 2.0)


def _clip_lines(result: SlotResult, geometry: Scene) -> Iterator[Lines]:
    """The route, and a box around each object where it will be."""
    if result.timeline is not None:
        _, places, fronts = map(np.array, zip(*result.timeline.root_keys, strict=True))
        path = resample(places, 0.05) + _OFF_SURFACE
        chevrons = [_arrow(path[i], unit(path[i + 1] - path[i]), 0.0, 0.0) for i in range(8, len(path) - 4, 8)]
        yield Lines(np.concatenate([_segments(path), _ring(places[0], 0.14), *chevrons]), ROUTE, 3.0)
        yield Lines(_arrow(places[-1], fronts[-1], 0.0, 0.2), JOINT, 2.5)
    for name, matrix in (pair for part in result.chain if part.binding for pair in part.binding.moved.items()):
        for member in geometry.family(name) if name in geometry else ():
            move = matrix @ np.linalg.pinv(geometry[name].object_to_world)
            yield Lines(transform_points(move, geometry[member].corners_world)[_BOX_EDGES], SOCKET, 2.0)


def _ghost(pose: Pose, reasons: Collection[Reason], alpha: float) -> Ghost:
    figure = figure_of(pose.skeleton, 130)
    points, normals = figure.posed(pose)
    offending = np.isin(pose.skeleton.parts, list(offending_parts(reasons)))[figure.parts]
    colours = np.where(offending[:, None], REJECTED, _GHOST) * (0.68 + 0.32 * normals @ _LIGHT)[:, None]
    return Ghost(points, np.c_[colours, np.where(offending, max(alpha, 0.85), alpha)], figure.faces)


def offending_parts(reasons: Collection[Reason]) -> set[str]:
    """A reason may name what is no part of its own, such as a buttock."""
    stand_ins = {"left_buttock": "pelvis", "right_buttock": "pelvis", "forward": "torso", "backward": "torso"}
    return {stand_ins.get(reason.part, reason.part) for reason in reasons if reason.part}


def _segments(points: Floats) -> Floats:
    return np.repeat(points, 2, axis=0)[1:-1]


def _ring(centre: ArrayLike, radius: float) -> Floats:
    return _segments(np.add(centre, _OFF_SURFACE) + radius * _CIRCLE)


def _arrow(origin: Floats, front: Floats, start: float, end: float) -> Floats:
    tip, barb = origin + end * front, 0.05 * right_of(front)
    return (
        np.array([origin + start * front, tip, tip, tip - 0.07 * front + barb, tip, tip - 0.07 * front - barb])
        + _OFF_SURFACE
    )
