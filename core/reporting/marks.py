"""What is drawn over a floor plan: each slot's sockets, regions, route, pose and failure, and the furniture's names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints, unit
from ..base.coordinates import front_at
from ..base.stepwise import Stepwise
from ..body.figure import figure_of
from ..body.pose import Pose
from ..results import SlotResult
from ..scene.model import Scene
from ..scene.routes import resample
from ..schemas import START, ObjectSocket
from . import palette
from .floor_plan import DRAWING, FloorPlan
from .lettering import lettered, shortened
from .pen import Pen

_VERTICES_A_SEGMENT = 60
_MISSES_DRAWN = 12
_MOST_NAMES = 80
_AROUND = front_at(np.linspace(0, 2 * np.pi, 20, endpoint=False))
_BADGE_WAYS = np.array([(1, 0), (0.7, 0.7), (0.7, -0.7), (0, 1), (0, -1)])  # +X is behind the socket
_BADGE_DISTANCES = np.array([0.2, 0.3, 0.45])


class SlotMarks(NamedTuple):
    """One slot's share of the picture, in the world. `number` counts the report's primitives from 1."""

    number: int
    result: SlotResult
    sockets: list[ObjectSocket]
    regions: list[ObjectSocket]
    route: Floats
    start: Floats
    targets: Floats
    failures: Floats

    @classmethod
    def of(cls, number: int, result: SlotResult, scene: Scene) -> "SlotMarks":
        sockets = []
        regions = []
        targets = []
        for part in result.chain:
            named = sockets_world(part, scene)
            sockets += [named[part.slot.anchor]] if part.slot.anchor in named else []
            regions += [socket for name, socket in named.items() if socket.radius and name.endswith("region")]
            targets += [target.position for target in part.binding.targets.values()] if part.binding else []
        route = [key.position for key in result.timeline.root_keys] if result.timeline else []
        given = sockets_world(result.chain[0], scene).get(START)
        start = route[:1] or ([np.array(given.position)] if given else [])
        failures = [reason.point_world for reason in result.reasons[:1] if reason.point_world is not None]
        return cls(
            number=number,
            result=result,
            sockets=sockets,
            regions=regions,
            route=_points(route),
            start=_points(start),
            targets=_points(targets),
            failures=_points(failures),
        )

    @property
    def points_world(self) -> Floats:
        """What a plan must hold to show it."""
        rims = [np.add(region.position, (region.radius or 0) * _AROUND[::5]) for region in self.regions]
        places = np.array([socket.position for socket in self.sockets]).reshape(-1, 3)
        return np.concatenate([places, self.route, self.targets, self.failures, *rims])


def sockets_world(result: SlotResult, scene: Scene) -> Mapping[str, ObjectSocket]:
    if result.slot.object not in scene:
        return {}
    to_world = scene[result.slot.object].object_to_world
    stored = {name: socket.to_world(to_world) for name, socket in result.slot.sockets.items()}
    return {**stored, **(result.binding.sockets if result.binding else {})}


def body_surface(pose: Pose) -> tuple[Floats, Ints]:
    """A coarse figure's vertices in the world, and its faces."""
    figure = figure_of(pose.skeleton, _VERTICES_A_SEGMENT)
    joints = figure.joints[::_VERTICES_A_SEGMENT]
    segments = figure.vertices.reshape(len(joints), -1, 3) @ pose.global_rotations[joints].swapaxes(1, 2)
    return (segments + pose.positions[joints, None]).reshape(-1, 3), figure.faces


class PlanMarker:
    """Draws on a plan whose top left corner is at `corner`, and keeps words off what it has drawn."""

    def __init__(self, pen: Pen, plan: FloorPlan, corner: tuple[int, int]) -> None:
        self._pen = pen
        self._plan = plan
        self._corner = np.array(corner)
        self._taken = np.zeros(plan.grid.shape, bool)

    def draw(self, slots: list[SlotMarks], doors_world: Floats) -> Stepwise[None]:
        for layer in (self._regions, self._route, self._poses, self._points, self._badge):
            for slot in slots:
                yield DRAWING
                layer(slot)
        self._names({slot.result.slot.object for slot in slots})
        for spot in self._at(doors_world):
            self._label("door", spot[None])

    def _at(self, points_world: Floats | tuple[float, ...]) -> Floats:
        return self._plan.pixels(points_world) + self._corner

    def _regions(self, slot: SlotMarks) -> None:
        for region in slot.regions:
            self._pen.circle(
                self._at(region.position), (region.radius or 0) / self._plan.grid.cell, None, palette.REGION
            )

    def _route(self, slot: SlotMarks) -> None:
        if len(slot.route) and np.ptp(slot.route, axis=0).any():
            path = self._at(resample(slot.route, 4 * self._plan.grid.cell))
            self._pen.line(path, palette.ROUTE, 2)
            for index in range(10, len(path) - 3, 20):
                self._pen.arrowhead(path[index], unit(path[index + 1] - path[index - 1]), palette.ROUTE)
        for at in self._at(slot.start):
            self._pen.start(at)
            self._take(at - 5, at + 5)

    def _poses(self, slot: SlotMarks) -> None:
        for part in slot.result.chain:
            if part.pose is not None:
                shapes = self._at(_silhouettes(part.pose))
                good = part.accepted
                colours = (
                    (palette.ACCEPTED_BODY, palette.ACCEPTED) if good else (palette.REJECTED_BODY, palette.REJECTED)
                )
                self._pen.polygons(shapes, *colours)
                self._take(shapes.min(axis=(0, 1)), shapes.max(axis=(0, 1)))

    def _points(self, slot: SlotMarks) -> None:
        for at in self._at(slot.targets):
            self._pen.target(at)
        for socket in slot.sockets:
            front = None if socket.front is None else unit(np.multiply(socket.front[:2], (1, -1)))
            at = self._at(socket.position)
            self._pen.socket(at, front)
            self._take(at - 5, at + 5)
        if not slot.result.accepted:
            for miss in slot.result.candidates.nearest_misses(_MISSES_DRAWN):
                for reason in miss.reasons:
                    if reason.point_world is not None:
                        self._pen.miss(self._at(reason.point_world))
        for at in self._at(slot.failures):
            self._pen.cross(at)
            self._take(at - 6, at + 6)

    def _badge(self, slot: SlotMarks) -> None:
        """Behind the socket if there is room, so that a row of seats has a row of numbers."""
        if slot.sockets:
            socket = slot.sockets[-1]
            x, y = unit(np.multiply((socket.front or (0, -1))[:2], (-1, 1)))
            ways = _BADGE_WAYS @ [(x, y), (-y, x)]
            reaches = _BADGE_DISTANCES / self._plan.grid.cell + 12
            spots = self._at(socket.position) + (ways[:, None] * reaches[:, None]).reshape(-1, 2)
            at = self._claim(spots, np.array([8, 8]))
            self._pen.badge(spots[0] if at is None else at, slot.number, slot.result.accepted)

    def _names(self, first: set[str]) -> None:
        ranked = sorted(
            self._plan.furniture, key=lambda shown: (shown.piece.owner.name not in first, -np.ptp(shown.box, 0).prod())
        )
        for piece, box in ranked[:_MOST_NAMES]:
            extent = np.ptp(box, axis=0)
            if extent.max() < 9 and piece.owner.name not in first:
                continue
            text = shortened(piece.owner.label, 24)
            half = _half_size(text)
            ways = np.array([(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
            outside = [ways[1:] * (extent / 2 + half + gap) for gap in (1, 12)]
            inside = [ways[:5] * np.maximum(extent / 2 - half - 3, 0)] if extent.prod() > 12 * half.prod() else []
            self._label(text, box.mean(axis=0) + self._corner + np.concatenate([*inside, *outside]))

    def _label(self, text: str, centres: Floats) -> None:
        half = _half_size(text)
        if (at := self._claim(centres, half)) is not None:
            self._pen.box([at - half, at + half], palette.PAPER)
            self._pen.text(at - half + (3, 0), text, 11)

    def _claim(self, centres: Floats, half: Floats) -> Floats | None:
        """The first spot where a box is on the plan and covers nothing."""
        centres = np.clip(centres, self._corner + half, self._corner + self._plan.grid.shape - half)
        for at, window in zip(centres, self._windows(centres - half, centres + half), strict=True):
            if not self._taken[window].any():
                self._taken[window] = True
                return np.asarray(at)
        return None

    def _take(self, low: Floats, high: Floats) -> None:
        self._taken[self._windows(low, high)[0]] = True

    def _windows(self, lows: Floats, highs: Floats) -> list[tuple[slice, slice]]:
        """The plan's pixels in each of some boxes."""
        ends = np.minimum(np.maximum(np.reshape([lows, highs], (2, -1, 2)) - self._corner, 0), self._taken.shape)
        return [np.s_[x0:x1, y0:y1] for (x0, y0), (x1, y1) in zip(*ends.round().astype(int).tolist(), strict=True)]


def _points(rows: Sequence[ArrayLike]) -> Floats:
    return np.array(rows, float).reshape(-1, 3)


def _half_size(label: str) -> Floats:
    return np.array(lettered(label, 11).size) / 2 + (2, 0)


def _silhouettes(pose: Pose) -> Floats:
    """The outline (S, 20, 3) of each convex segment of the body from above, the lowest first."""
    segments = body_surface(pose)[0].reshape(-1, _VERTICES_A_SEGMENT, 3)
    segments = segments[segments[:, :, 2].max(axis=1).argsort()]
    return np.take_along_axis(segments, (segments @ _AROUND.T).argmax(axis=1)[..., None], axis=1)
