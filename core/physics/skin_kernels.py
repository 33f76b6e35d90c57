"""The loops of making a skin and of measuring to one. They run on the CPU, one thread at a time, so none race.

A grid is flat, with Z its fastest axis, and a corner has the number of the cell whose lowest corner it is.
"""

import warp as wp

from ..base.compute import KERNEL_OPTIONS

wp.set_module_options(KERNEL_OPTIONS)

LEVELS = wp.constant(64)
"""Heights within a cell are whole numbers of these, so that a flat top is exactly level."""
_SAMPLE_SPACING = wp.constant(0.6)  # of a cell
_FLAT_WITHIN = wp.constant(4.0)  # levels
_LONGEST_SLOPE = wp.constant(8)  # cells; a longer one's thin triangles could stand on edge
WALL = wp.constant(0)
LID = wp.constant(1)


@wp.kernel
def add_areas(vertices: wp.array[wp.vec3], faces: wp.array[wp.vec3i], total: wp.array[wp.float64]) -> None:
    face = faces[wp.tid()]
    first = vertices[face[0]]
    total[0] = total[0] + wp.float64(0.5 * wp.length(wp.cross(vertices[face[1]] - first, vertices[face[2]] - first)))


@wp.func
def _mark(point: wp.vec3, strides: wp.vec2i, tops: wp.array[wp.uint8], leans: wp.array[wp.vec2]) -> None:
    i = int(point[0])
    j = int(point[1])
    k = int(point[2])
    cell = i * strides[0] + j * strides[1] + k
    level = wp.max(int((point[2] - float(k)) * float(LEVELS) + 0.5), 1)
    tops[cell] = wp.uint8(wp.max(level, int(tops[cell])))
    leans[cell] = leans[cell] + wp.vec2(point[0] - float(i) - 0.5, point[1] - float(j) - 0.5)


@wp.kernel
def survey(
    vertices_grid: wp.array[wp.vec3],
    faces: wp.array[wp.vec3i],
    stride_x: int,
    stride_y: int,
    tops: wp.array[wp.uint8],
    leans: wp.array[wp.vec2],
) -> None:
    """A cell's top is the level that the soup reaches in it, and zero only if the soup misses it. Its leans are
    positive where the soup lies mostly in its +X and +Y half."""
    face = faces[wp.tid()]
    strides = wp.vec2i(stride_x, stride_y)
    apex = vertices_grid[face[0]]
    left = vertices_grid[face[1]]
    right = vertices_grid[face[2]]
    _mark(apex, strides, tops, leans)
    _mark(left, strides, tops, leans)
    _mark(right, strides, tops, leans)
    longest = wp.max(wp.length_sq(left - apex), wp.max(wp.length_sq(right - apex), wp.length_sq(right - left)))
    if longest < _SAMPLE_SPACING * _SAMPLE_SPACING:
        return
    # Rows run along the shortest edge, so that a sliver needs few samples. Their ends keep a box free of notches.
    side = left - apex
    base = right - left
    if wp.length_sq(apex - right) < wp.min(wp.length_sq(base), wp.length_sq(side)):
        side = right - left
        base = apex - right
        apex = left
    elif wp.length_sq(side) < wp.length_sq(base):
        base = left - apex
        side = apex - right
        apex = right
    rows = int(wp.sqrt(longest) / _SAMPLE_SPACING) + 1
    width = wp.length(base) / _SAMPLE_SPACING
    for row in range(rows):
        along = float(row + 1) / float(rows)
        columns = int(width * along) + 1
        step = base * (along / float(columns))
        start = apex + along * side
        for column in range(columns + 1):
            _mark(start + float(column) * step, strides, tops, leans)


@wp.func
def _take_row(pending: wp.array[wp.bool], first: int, step: int, length: int) -> bool:
    """Strike out a row of squares, unless one is missing."""
    for u in range(length):
        if not pending[first + u * step]:
            return False
    for u in range(length):
        pending[first + u * step] = False
    return True


@wp.func
def _furthest_off(drops: wp.array[wp.uint8], first: int, step: int, count: int, start: float, slope: float) -> float:
    """How far a row of corners is from a line."""
    furthest = float(0.0)
    for u in range(count):
        furthest = wp.max(furthest, wp.abs(float(drops[first + u * step]) - start - slope * float(u)))
    return furthest


@wp.kernel
def merge_squares(
    kind: int,
    squares: wp.array[int],
    step_u: int,
    step_v: int,
    drops: wp.array[wp.uint8],
    pending: wp.array[wp.bool],
    sizes: wp.array[wp.vec2i],
) -> None:
    """Grow a rectangle from each square that is still pending, first along U, which is upwards on a wall.

    A square has the number of its first corner. `sizes` stay zero for those that another's rectangle covers.
    """
    corner = squares[wp.tid()]
    if not pending[corner]:
        return
    pending[corner] = False
    drop = float(drops[corner])
    slope_u = float(drops[corner + step_u]) - drop
    slope_v = float(drops[corner + step_v]) - drop
    twist = wp.abs(float(drops[corner + step_u + step_v]) - drop - slope_u - slope_v)
    slack = float(0.0)
    most = int(pending.shape[0])
    if kind == LID and (slope_u != 0.0 or slope_v != 0.0 or twist != 0.0):
        slack = _FLAT_WITHIN
        most = wp.where(twist > slack, 1, _LONGEST_SLOPE)

    length = int(1)
    while length < most and pending[corner + length * step_u]:
        end = corner + (length + 1) * step_u
        if kind == LID and _furthest_off(drops, end, step_v, 2, drop + slope_u * float(length + 1), slope_v) > slack:
            break
        pending[corner + length * step_u] = False
        length += 1

    top = corner + length * step_u
    if kind == WALL and (slope_v != 0.0 or drops[top + step_v] != drops[top]):
        most = 1
    width = int(1)
    while width < most:
        edge = corner + (width + 1) * step_v
        if kind == LID:
            if _furthest_off(drops, edge, step_u, length + 1, drop + slope_v * float(width + 1), slope_u) > slack:
                break
        elif drops[edge] != drops[corner] or drops[edge + length * step_u] != drops[top]:
            break
        if not _take_row(pending, corner + width * step_v, step_u, length):
            break
        width += 1
    sizes[wp.tid()] = wp.vec2i(length, width)


@wp.func
def _around(corner: int, first_step: int, first_count: int, second_step: int, distance: int) -> int:
    return corner + wp.min(distance, first_count) * first_step + wp.max(distance - first_count, 0) * second_step


@wp.func
def _next_kept(
    vertex_at: wp.array[int], corner: int, first_step: int, first_count: int, second_step: int, distance: int
) -> int:
    further = distance + 1
    while vertex_at[_around(corner, first_step, first_count, second_step, further)] == 0:
        further += 1
    return further


@wp.kernel
def triangulate(
    rectangles: wp.array2d[int], vertex_at: wp.array[int], faces: wp.array[wp.vec3i], count: wp.array[int]
) -> None:
    """Zip the two ways from a rectangle's first corner to the opposite one, through every vertex on its outline.

    A row is that corner, and then a step and a length for each of two sides, in anticlockwise order.
    `vertex_at` counts from one.
    """
    row = wp.tid()
    corner = rectangles[row, 0]
    step_a = rectangles[row, 1]
    length_a = rectangles[row, 2]
    step_b = rectangles[row, 3]
    length_b = rectangles[row, 4]
    end = length_a + length_b
    a = _next_kept(vertex_at, corner, step_a, length_a, step_b, 0)
    b = _next_kept(vertex_at, corner, step_b, length_b, step_a, 0)
    on_a = vertex_at[_around(corner, step_a, length_a, step_b, a)] - 1
    on_b = vertex_at[_around(corner, step_b, length_b, step_a, b)] - 1
    made = count[0]
    faces[made] = wp.vec3i(vertex_at[corner] - 1, on_a, on_b)
    next_a = _next_kept(vertex_at, corner, step_a, length_a, step_b, a)
    next_b = _next_kept(vertex_at, corner, step_b, length_b, step_a, b)
    while next_a < end or next_b < end:
        made += 1
        if next_a <= next_b:
            ahead = vertex_at[_around(corner, step_a, length_a, step_b, next_a)] - 1
            faces[made] = wp.vec3i(on_a, ahead, on_b)
            on_a = ahead
            next_a = _next_kept(vertex_at, corner, step_a, length_a, step_b, next_a)
        else:
            ahead = vertex_at[_around(corner, step_b, length_b, step_a, next_b)] - 1
            faces[made] = wp.vec3i(on_a, ahead, on_b)
            on_b = ahead
            next_b = _next_kept(vertex_at, corner, step_b, length_b, step_a, next_b)
    faces[made + 1] = wp.vec3i(on_a, vertex_at[_around(corner, step_a, length_a, step_b, end)] - 1, on_b)
    count[0] = made + 2


@wp.kernel
def bring_nearer(
    points: wp.array[wp.vec3], spans: wp.array[wp.vec2i], surface: wp.array[wp.vec3], distances: wp.array[wp.float64]
) -> None:
    """Lower each point's distance to that of the nearest of its span of a surface's points."""
    row = wp.tid()
    point = points[row]
    nearest = float(wp.inf)
    for other in range(spans[row][0], spans[row][1]):
        nearest = wp.min(nearest, wp.length_sq(surface[other] - point))
    distances[row] = wp.min(distances[row], wp.float64(wp.sqrt(nearest)))
