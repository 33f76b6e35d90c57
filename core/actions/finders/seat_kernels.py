"""The loops over cells and faces that finding a seat spends its time in.

Their callers in `seat_surfaces.py`, `seat_lanes.py` and `scale.py` say what each is for. They are one module, since
Warp compiles and loads module by module.
"""

from typing import TypeAlias

import warp as wp

from ...base.compute import KERNEL_OPTIONS
from ...scene.rasters import is_on_grid, value_between

wp.set_module_options(KERNEL_OPTIONS)

CELL = 0.02
BACKREST_FROM = 0.12  # above the seat
LEVEL_WITHIN = 0.08
LEG_ROOM_CELLS = 20
_ROUNDED_EDGE_CELLS = 7
_LEGS_FIT_BELOW = -0.12  # from the seat
_HIGHEST_EDGE = 0.1
_EDGE_ENDS_BELOW = -0.1
_SHALLOWEST_LANE_CELLS = 5
_BACKREST_SEEN_CELLS = 18
_BACKREST_LEANS_CELLS = 5
_SEAM_REACH_CELLS = 2

Heights: TypeAlias = wp.array2d[wp.float64]
Cells: TypeAlias = wp.array2d[wp.bool]


@wp.kernel
def drain(heights: Heights, rounds: int, wet: wp.array[int], levels: wp.array[wp.float64], water: Heights) -> None:
    """Each round, the water in each of the `wet` cells falls to the lowest beside it. It runs off the grid's edge."""
    rows = heights.shape[0]
    columns = heights.shape[1]
    count = wet.shape[0]
    for _ in range(rounds):
        for at in range(count):
            i = wet[at] // columns
            j = wet[at] - i * columns
            level = wp.float64(0.0)
            if i > 0 and j > 0 and i < rows - 1 and j < columns - 1:
                level = water[i, j]
                for row in range(i - 1, i + 2):
                    level = wp.min(wp.min(level, water[row, j]), wp.min(water[row, j - 1], water[row, j + 1]))
            levels[at] = wp.max(level, heights[i, j])
        still_wet = int(0)
        fallen = int(0)
        for at in range(count):
            i = wet[at] // columns
            j = wet[at] - i * columns
            if levels[at] < water[i, j]:
                water[i, j] = levels[at]
                fallen += 1
            if levels[at] > heights[i, j]:
                wet[still_wet] = wet[at]
                still_wet += 1
        count = still_wet
        if fallen == 0:
            return


@wp.func
def _is_level(heights: Heights, height: wp.float64, i: int, j: int) -> bool:
    return wp.abs(heights[i, j] - height) < wp.float64(LEVEL_WITHIN)


@wp.func
def _has_seat_near(heights: Heights, gentle: Cells, height: wp.float64, i: int, j: int) -> bool:
    for row in range(wp.max(i - _SEAM_REACH_CELLS, 0), wp.min(i + _SEAM_REACH_CELLS + 1, heights.shape[0])):
        for column in range(wp.max(j - _SEAM_REACH_CELLS, 0), wp.min(j + _SEAM_REACH_CELLS + 1, heights.shape[1])):
            if gentle[row, column] and _is_level(heights, height, row, column):
                return True
    return False


@wp.func
def _is_of_a_patch(heights: Heights, gentle: Cells, height: wp.float64, i: int, j: int) -> bool:
    """It is gentle and level, or lies in a seam between cells that are."""
    if gentle[i, j] and _is_level(heights, height, i, j):
        return True
    if heights[i, j] >= height + wp.float64(LEVEL_WITHIN):
        return False
    for row in range(i - _SEAM_REACH_CELLS, i + _SEAM_REACH_CELLS + 1):
        for column in range(j - _SEAM_REACH_CELLS, j + _SEAM_REACH_CELLS + 1):
            if not _has_seat_near(heights, gentle, height, row, column):
                return False
    return True


@wp.func
def _beside(cell: wp.vec2i, side: int, heights: Heights) -> wp.vec2i:
    """One of a cell's four neighbours, or the cell itself at the grid's edge."""
    step = 2 * (side % 2) - 1
    if side < 2:
        return wp.vec2i(wp.clamp(cell[0] + step, 0, heights.shape[0] - 1), cell[1])
    return wp.vec2i(cell[0], wp.clamp(cell[1] + step, 0, heights.shape[1] - 1))


@wp.kernel
def grow_patch(
    heights: Heights,
    labels: wp.array2d[int],
    seeds: wp.array[int],
    height: wp.float64,
    gentle: Cells,
    visits: wp.array2d[int],
    cells: wp.array[wp.vec2i],
    count: wp.array[int],
) -> None:
    """The patch at a height that holds most of the seeds, with its rim. Its `cells` are then no longer `gentle`.

    The seeds are the gentle cells of one label, by their flat indices. `visits` keeps the label that last saw a cell.
    """
    columns = heights.shape[1]
    label = labels[seeds[0] // columns, seeds[0] % columns]
    end = int(0)
    best_start = int(0)
    best_end = int(0)
    most_seeds = int(0)
    for seed in range(seeds.shape[0]):
        i = seeds[seed] // columns
        j = seeds[seed] - i * columns
        if wp.abs(visits[i, j]) == label or not _is_level(heights, height, i, j):
            continue
        start = end
        visits[i, j] = label
        cells[end] = wp.vec2i(i, j)
        end += 1
        at = start
        held = int(0)
        while at < end:
            cell = cells[at]
            at += 1
            if labels[cell[0], cell[1]] == label and gentle[cell[0], cell[1]]:
                held += 1
            for side in range(4):
                near = _beside(cell, side, heights)
                if wp.abs(visits[near[0], near[1]]) != label:
                    visits[near[0], near[1]] = -label
                    if _is_of_a_patch(heights, gentle, height, near[0], near[1]):
                        visits[near[0], near[1]] = label
                        cells[end] = near
                        end += 1
        if held > most_seeds:
            most_seeds = held
            best_start = start
            best_end = end
    inner = best_end - best_start
    end = inner
    for at in range(inner):
        cells[at] = cells[best_start + at]
    for at in range(inner):
        for side in range(4):
            near = _beside(cells[at], side, heights)
            if visits[near[0], near[1]] == -label and _is_level(heights, height, near[0], near[1]):
                visits[near[0], near[1]] = label
                cells[end] = near
                end += 1
    for at in range(end):
        gentle[cells[at][0], cells[at][1]] = False
    count[0] = end


@wp.func
def _is_entry(rises: wp.array[wp.float64], seat: wp.array[wp.bool], step: int) -> bool:
    """Whether the seat begins here, with room for legs before it and for hips behind."""
    if step + _SHALLOWEST_LANE_CELLS >= seat.shape[0] or seat[step - 1]:
        return False
    for on in range(step, step + _SHALLOWEST_LANE_CELLS):
        if not seat[on]:
            return False
    for before in range(wp.max(step - LEG_ROOM_CELLS, 0), step):
        is_edge = step - before <= _ROUNDED_EDGE_CELLS
        if rises[before] >= wp.where(is_edge, wp.float64(_HIGHEST_EDGE), wp.float64(_LEGS_FIT_BELOW)):
            return False
    return True


@wp.kernel
def walk_lanes(
    heights: Heights,
    mask: Cells,
    height: wp.float64,
    frame: wp.array[wp.vec2d],
    rises: wp.array[wp.float64],
    seat: wp.array[wp.bool],
    lanes: wp.array2d[wp.float64],
) -> None:
    """`frame` has the first cell of the first lane, the step to the next lane and the step along one.

    A lane's column of `lanes` gets whether it is open, the step at its edge, its depth in steps, and the rise behind.
    """
    steps = rises.shape[0]
    half = wp.float64(0.5)
    for lane in range(lanes.shape[1]):
        start = frame[0] + wp.float64(lane) * frame[1]
        for step in range(steps):
            spot = start + wp.float64(step) * frame[2]
            rises[step] = -height
            seat[step] = False
            if is_on_grid(heights, spot[0], spot[1]):
                rises[step] = heights[int(spot[0] + half), int(spot[1] + half)] - height
                seat[step] = mask[int(spot[0] + half), int(spot[1] + half)]
        entry = int(0)
        for step in range(1, steps):
            if seat[step] and _is_entry(rises, seat, step):
                entry = step
                break
        edge = entry
        while edge > 0 and rises[edge] >= wp.float64(_EDGE_ENDS_BELOW):
            edge -= 1
        end = entry
        while end < steps - 1 and seat[end]:
            end += 1
        back = end
        rise = wp.float64(0.0)
        for step in range(end, wp.min(end + _BACKREST_SEEN_CELLS, steps)):
            if rises[step] > wp.float64(BACKREST_FROM) and rise <= wp.float64(BACKREST_FROM):
                back = wp.min(step, end + _BACKREST_LEANS_CELLS)
            rise = wp.max(rise, rises[step])
        lanes[0, lane] = wp.float64(wp.min(entry, 1))
        lanes[1, lane] = wp.float64(edge + 1)
        lanes[2, lane] = wp.float64(back - edge - 1)
        lanes[3, lane] = rise


@wp.kernel
def blur_columns(image: Heights, weights: wp.array[wp.float64], blurred: Heights) -> None:
    """The image is mirrored at its edges, and is longer than the weights reach."""
    rows = image.shape[0]
    for i in range(rows):
        for tap in range(weights.shape[0]):
            row = i + tap - weights.shape[0] // 2
            row = wp.min(wp.max(row, -1 - row), 2 * rows - 1 - row)
            weight = weights[tap]
            for j in range(image.shape[1]):
                blurred[i, j] = blurred[i, j] + weight * image[row, j]


@wp.kernel
def mirror_best(
    image: Heights,
    cells: wp.array2d[wp.int64],
    centre: wp.array[wp.float64],
    yaws: wp.array[wp.float64],
    best: wp.array[wp.float64],
) -> None:
    """The yaw of the line through the centre that mirrors some cells best, and their summed mismatch.

    A yaw is given up once it is worse than the best so far, so the likeliest should come first.
    """
    middle = wp.vec2d(centre[0], centre[1])
    least = wp.float64(wp.inf)
    for tried in range(yaws.shape[0]):
        normal = wp.vec2d(-wp.sin(yaws[tried]), wp.cos(yaws[tried]))
        total = wp.float64(0.0)
        for at in range(cells.shape[1]):
            cell = wp.vec2d(wp.float64(cells[0, at]), wp.float64(cells[1, at]))
            spot = cell - wp.float64(2.0) * wp.dot(cell - middle, normal) * normal
            mismatch = image[int(cells[0, at]), int(cells[1, at])]
            if is_on_grid(image, spot[0], spot[1]):
                mismatch -= value_between(image, spot[0], spot[1])
            total += wp.abs(mismatch)
            if total >= least:
                break
        if total < least:
            least = total
            best[0] = yaws[tried]
    best[1] = least


@wp.kernel
def drop_plumbs(
    vertices: wp.array2d[wp.float64], faces: wp.array2d[int], spots: wp.array[wp.vec2d], tops: wp.array[wp.float64]
) -> None:
    """Raises `tops` to the highest face over each of a few spots. For so few, no search tree pays for itself."""
    for face in range(faces.shape[0]):
        i = faces[face, 0]
        j = faces[face, 1]
        k = faces[face, 2]
        a = wp.vec2d(vertices[i, 0], vertices[i, 1])
        ab = wp.vec2d(vertices[j, 0], vertices[j, 1]) - a
        ac = wp.vec2d(vertices[k, 0], vertices[k, 1]) - a
        low = wp.min(a, a + wp.min(ab, ac))
        high = wp.max(a, a + wp.max(ab, ac))
        for at in range(spots.shape[0]):
            if spots[at][0] > high[0]:
                break  # they are in order along X
            if spots[at][0] >= low[0] and spots[at][1] >= low[1] and spots[at][1] <= high[1]:
                offset = spots[at] - a
                twice_area = ab[0] * ac[1] - ab[1] * ac[0]
                u = (offset[0] * ac[1] - offset[1] * ac[0]) / twice_area
                v = (offset[1] * ab[0] - offset[0] * ab[1]) / twice_area
                if u >= wp.float64(0.0) and v >= wp.float64(0.0) and u + v <= wp.float64(1.0):
                    rise = u * (vertices[j, 2] - vertices[i, 2]) + v * (vertices[k, 2] - vertices[i, 2])
                    tops[at] = wp.max(tops[at], vertices[i, 2] + rise)
