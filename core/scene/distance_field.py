"""Nearest points from a grid that fills in wherever it is asked often.

Each node holds its nearest point of the scene. That changes linearly beside a face, an edge or a corner, so blending
eight nodes is exact there, where a blend of distances would not be. A cell is tested once, at its centre. If it lies
between two surfaces it answers with the nearest of its nodes' points or, close to them, is split into finer samples.
"""

from weakref import WeakKeyDictionary

import numpy as np
import warp as wp
from numpy.typing import ArrayLike

from ..base.compute import CPU, KERNEL_OPTIONS, empty, upload
from .obstacles import NOTHING, Hit, Hits, Instance, Obstacles, nearest_surface

wp.set_module_options(KERNEL_OPTIONS)

ERROR = wp.constant(0.005)
"""The most that an answer is off, in metres."""
_CELL = wp.constant(0.0125)
_BRICK = wp.constant(0.05)  # four cells, as a cell is four samples
_HALF_DIAGONAL = wp.constant(0.8661)
_FURTHEST = wp.constant(0.25)
_SMOOTH_WITHIN = wp.constant(0.0006)
_CLOSE = wp.constant(0.035)
_MOST_PAST_A_SAMPLE = wp.constant(0.0022)
# A cell counts its visits until filling it would have paid, and then holds one of these. `_SPLIT` adds a place.
_VISITS = wp.constant(3)
_SMOOTH = wp.constant(4)
_BETWEEN = wp.constant(5)
_EXACT = wp.constant(6)
_SPLIT = wp.constant(7)
_UNKNOWN = wp.constant(-9.0)
_AROUND_A_BODY = (-1.3, -0.1, -1.3), (1.3, 2.2, 1.3)
_MOST_PLACES = 4096
_FEWEST_POSES = 32


@wp.struct
class Field:
    """For each brick of space, `clearances` has its centre's distance plus 1, and `places` its place plus 1.

    Neither is above zero until it is known. A place is 64 `cells` and 125 `nodes`, each a point and its obstacle.
    """

    instances: wp.array[Instance]
    low: wp.vec3
    counts: wp.vec3i
    clearances: wp.array[float]
    places: wp.array[int]
    used: wp.array[int]
    cells: wp.array[int]
    nodes: wp.array[wp.vec4]


@wp.func
def _point_of(node: wp.vec4) -> wp.vec3:
    return wp.vec3(node[0], node[1], node[2])


@wp.func
def _node_at(field: Field, point: wp.vec3, known: wp.vec4) -> wp.vec4:
    """`known` is some point of the scene, which bounds the query."""
    hit = nearest_surface(field.instances, point, wp.length(_point_of(known) - point))
    return wp.where(
        hit.obstacle == NOTHING, known, wp.vec4(hit.point[0], hit.point[1], hit.point[2], float(hit.obstacle))
    )


@wp.func
def _brick_of(field: Field, cell: wp.vec3i) -> int:
    return ((cell[0] >> 2) * field.counts[1] + (cell[1] >> 2)) * field.counts[2] + (cell[2] >> 2)


@wp.func
def _within_brick(cell: wp.vec3i, side: int) -> int:
    return ((cell[0] & 3) * side + (cell[1] & 3)) * side + (cell[2] & 3)


@wp.func
def _corner(number: int) -> wp.vec3i:
    return wp.vec3i(number >> 2, (number >> 1) & 1, number & 1)


@wp.func
def _blend(nodes: wp.array[wp.vec4], first: int, shares: wp.vec3) -> wp.vec3:
    a = wp.lerp(nodes[first], nodes[first + 1], shares[2])
    b = wp.lerp(nodes[first + 5], nodes[first + 6], shares[2])
    c = wp.lerp(nodes[first + 25], nodes[first + 26], shares[2])
    d = wp.lerp(nodes[first + 30], nodes[first + 31], shares[2])
    return _point_of(wp.lerp(wp.lerp(a, b, shares[1]), wp.lerp(c, d, shares[1]), shares[0]))


@wp.func
def _nearest_node(nodes: wp.array[wp.vec4], first: int, point: wp.vec3) -> wp.vec4:
    best = int(first)
    least = float(1e9)
    for number in range(8):
        node = first + _within_brick(_corner(number), 5)
        square = wp.length_sq(_point_of(nodes[node]) - point)
        best = wp.where(square < least, node, best)
        least = wp.min(square, least)
    return nodes[best]


@wp.func
def _new_place(field: Field) -> int:
    """Below zero once there are none left."""
    place = field.used[0]
    if 64 * place == field.cells.shape[0]:
        return -1
    field.used[0] = place + 1
    for cell in range(64 * place, 64 * place + 64):
        field.cells[cell] = 0
    for node in range(125 * place, 125 * place + 125):
        field.nodes[node] = wp.vec4(_UNKNOWN)
    return place


@wp.func
def _filled(field: Field, first: int, cell: wp.vec3i, reach: float) -> int:
    """Find a cell's nodes, and say what kind of cell they make it."""
    centre = field.low + _CELL * (wp.vec3(cell) + wp.vec3(0.5))
    middle = nearest_surface(field.instances, centre, reach)
    if middle.obstacle == NOTHING:
        return _EXACT
    known = wp.vec4(middle.point[0], middle.point[1], middle.point[2], float(middle.obstacle))
    is_smooth = bool(True)
    number = int(0)
    while number < 8:
        node = first + _within_brick(_corner(number), 5)
        if field.nodes[node][3] == _UNKNOWN:
            field.nodes[node] = _node_at(field, field.low + _CELL * wp.vec3(cell + _corner(number)), known)
        # Beside one surface, nearest points lie no further apart than the points that they are nearest to.
        apart = wp.length(_point_of(field.nodes[node]) - middle.point)
        if apart > _HALF_DIAGONAL * _CELL + 0.12 * middle.distance or field.nodes[node][3] != known[3]:
            is_smooth = False
        number += 1
    if (
        is_smooth
        and wp.abs(wp.length(_blend(field.nodes, first, wp.vec3(0.5)) - centre) - middle.distance) < _SMOOTH_WITHIN
    ):
        return _SMOOTH
    error = wp.length(_point_of(_nearest_node(field.nodes, first, centre)) - centre) - middle.distance
    if middle.distance > _CLOSE and error < 0.3 * ERROR:
        return _BETWEEN
    return _SPLIT + _new_place(field)


@wp.func
def _learn(field: Field, cell: wp.vec3i) -> None:
    """Bring a cell a step nearer to answering by itself."""
    brick = _brick_of(field, cell)
    if field.clearances[brick] == 0.0:
        field.clearances[brick] = -1.0
    elif field.clearances[brick] < 0.0:
        centre = field.low + _BRICK * (wp.vec3(cell / 4) + wp.vec3(0.5))
        field.clearances[brick] = 1.0 + nearest_surface(field.instances, centre, _FURTHEST).distance
    else:
        if field.places[brick] == 0:
            field.places[brick] = _new_place(field) + 1
        place = field.places[brick] - 1
        if place >= 0:
            index = 64 * place + _within_brick(cell, 4)
            if field.cells[index] < _VISITS:
                field.cells[index] = field.cells[index] + 1
            elif field.cells[index] == _VISITS:
                reach = field.clearances[brick] - 1.0 + _BRICK
                field.cells[index] = _filled(field, 125 * place + _within_brick(cell, 5), cell, reach)


@wp.func
def _hit(found: wp.vec3, obstacle: float, distance: float, reach: float) -> Hit:
    hit = Hit()
    hit.distance = wp.min(distance, reach)
    hit.point = found
    hit.obstacle = wp.where(distance < reach, int(obstacle), NOTHING)
    return hit


@wp.func
def _from_sample(field: Field, place: int, first: int, at: wp.vec3, point: wp.vec3, reach: float) -> Hit:
    sample = wp.vec3i(4.0 * at)
    index = 125 * place + _within_brick(sample, 4)
    centre = field.low + 0.25 * _CELL * (wp.vec3(sample) + wp.vec3(0.5))
    if field.nodes[index][3] == _UNKNOWN:
        known = _nearest_node(field.nodes, first, centre)
        if wp.length(_point_of(known) - centre) > reach + 2.0 * _CELL:
            return _hit(point, 0.0, reach, reach)
        field.nodes[index] = _node_at(field, centre, known)
    found = _point_of(field.nodes[index])
    distance = wp.min(wp.length(found - point), wp.length(found - centre) + _MOST_PAST_A_SAMPLE)
    return _hit(found, field.nodes[index][3], distance, reach)


@wp.func
def nearest_in(field: Field, point: wp.vec3, reach: float) -> Hit:
    """As `nearest_surface`, to within `ERROR`."""
    at = (point - field.low) * (1.0 / _CELL)
    if wp.min(at) >= 0.0 and wp.max(at - 4.0 * wp.vec3(field.counts)) < 0.0:
        cell = wp.vec3i(at)
        brick = _brick_of(field, cell)
        if field.clearances[brick] - (1.0 + _HALF_DIAGONAL * _BRICK) >= reach:
            return _hit(point, 0.0, reach, reach)
        place = field.places[brick] - 1
        if place >= 0:
            kind = field.cells[64 * place + _within_brick(cell, 4)]
            first = 125 * place + _within_brick(cell, 5)
            if kind == _SMOOTH:
                found = _blend(field.nodes, first, at - wp.vec3(cell))
                return _hit(found, field.nodes[first][3], wp.length(found - point), reach)
            if kind == _BETWEEN:
                node = _nearest_node(field.nodes, first, point)
                return _hit(_point_of(node), node[3], wp.length(_point_of(node) - point), reach)
            if kind >= _SPLIT:
                return _from_sample(field, kind - _SPLIT, first, at, point, reach)
        _learn(field, cell)
    return nearest_surface(field.instances, point, reach)


@wp.kernel
def _nearest(field: Field, points: wp.array[wp.vec3], reach: float, hits: wp.array[Hit]) -> None:
    i = wp.tid()
    hits[i] = nearest_in(field, points[i], reach)


class DistanceField:
    """Over a box of the obstacles' frame. Outside it, and on a GPU, whose threads would race, the trees answer."""

    def __init__(self, obstacles: Obstacles, low: ArrayLike, high: ArrayLike, most_places: int = _MOST_PLACES) -> None:
        self._device = device = obstacles.device
        counts = np.ceil(np.subtract(high, low) / _BRICK).astype(int) * (device == CPU)
        bricks = max(int(counts.prod()), 1)
        most_places = most_places if device == CPU else 1
        self.field = field = Field()
        field.instances = obstacles.instances
        field.low = wp.vec3(*np.asarray(low))
        field.counts = wp.vec3i(*counts)
        field.clearances = upload(np.zeros(bricks, np.float32), float, device)
        field.places = upload(np.zeros(bricks, np.int32), int, device)
        field.used = upload([0], int, device)
        field.cells = empty((64 * most_places,), int, device)
        field.nodes = empty((125 * most_places,), wp.vec4, device)

    def nearest(self, points: ArrayLike, reach: float) -> Hits:
        """For points (N, 3). The obstacles must still be alive."""
        array = upload(points, wp.vec3, self._device)
        hits = empty((len(array),), Hit, self._device)
        wp.launch(_nearest, len(array), [self.field, array, reach, hits], device=self._device)
        return Hits.download(hits)


_empty_fields: WeakKeyDictionary[Obstacles, DistanceField] = WeakKeyDictionary()


def empty_field(obstacles: Obstacles) -> DistanceField:
    """A field that leaves every answer to the trees. It is exact, and stays true when the obstacles' frame moves."""
    if obstacles not in _empty_fields:
        _empty_fields[obstacles] = DistanceField(obstacles, low=(0, 0, 0), high=(0, 0, 0), most_places=1)
    return _empty_fields[obstacles]


def field_around_origin(obstacles: Obstacles, pose_count: int) -> DistanceField:
    """The field for a body in a stance frame. Checks on the same obstacles share it.

    A few poses, as in a drag, would not repay the memory, so they get an empty field.
    """
    if pose_count < _FEWEST_POSES:
        return empty_field(obstacles)
    if DistanceField not in obstacles.learned:
        obstacles.learned[DistanceField] = DistanceField(obstacles, *_AROUND_A_BODY)
    field: DistanceField = obstacles.learned[DistanceField]
    return field
