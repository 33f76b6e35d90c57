"""What a hand could take hold of, from a height map of one face. So a handle may be loose, joined or welded on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, unit
from .. import rasters
from ..height_map import Grid, height_map
from ..model import Mesh, SceneObject
from .panels import ACROSS, UP, Panel

HIGHEST_HANDLE = 0.2
LEAST_STAND_OFF = 0.0115
FULL_STAND_OFF = 0.02
HANDLE_HEIGHT = 1.0

_FINEST_CELL = 0.004
_MOST_CELLS = 300  # along the longer side
_BROADER_THAN_A_HANDLE = 0.135
_GRIP_SHARE = 0.65  # of its height: what is lower is a rose, a plate or a post
_FOOT_SHARE = 0.3
_MOST_PEAKS = 10
_RING_CELLS = 3
_SMALLEST_GRIP = 0.008
_WIDEST_GRIP = 0.11
_STOUT_FROM = 0.08  # a thicker panel is a cartoon's, and has stouter handles
_STOUTEST = 1.8
_LONGEST_GRIP = 1.85
_WHOLE_SHARE = 0.93
_HIGHEST_STRIP = 0.02  # as a moulding is, or the edge of a sliding door
_HIGHEST_GRIP = 0.13
_SHORTEST_BAR = 0.05
_BAR_ASPECT = 1.9
_LEAST_FILLED = 0.3
_SQUARE_WITHIN = np.cos(np.radians(20))
_LEVER_FOOT_FROM = 0.15  # of its length, from its middle
_LONGEST_LEVER = 0.3
_SHALLOWEST_RECESS = 0.006
_WIDEST_RECESS = 0.07
_NARROWEST_RECESS = 0.012
_LONGEST_RECESS = 0.25
_MOUNTED_WITHIN = 0.045
_LEAST_MOUNTED = 0.25
_PAIRED_WITHIN = 0.1
_ALIKE_WITHIN = 0.15
_AMPLE_STAND_OFF = 0.06
_LENGTH_MERIT = 0.1


class HandleKind(StrEnum):
    BAR = "bar"
    LEVER = "lever"
    KNOB = "knob"
    EDGE = "edge"
    """No handle stands out. It is a recess, or a good place on the free edge."""


@dataclass(frozen=True, eq=False)
class Grip:
    """A handle in its panel's frame."""

    kind: HandleKind
    position: Floats
    along: Floats | None
    length: float
    thickness: float
    stand_off: float


class Relief:
    """The heights of some triangles (N, 3, 3) in a panel's frame, over its outline."""

    def __init__(self, panel: Panel, triangles: Floats) -> None:
        self._triangles = triangles
        cell = max(_FINEST_CELL, max(panel.width, panel.height) / _MOST_CELLS)
        self._grid = Grid.covering(np.eye(4), cell - panel.half, panel.half - cell, cell)
        soup = SceneObject("relief", Mesh(triangles, np.arange(3 * len(triangles))))
        drawn = height_map([soup] if soup.mesh else [], self._grid, -panel.thickness - cell, HIGHEST_HANDLE)
        self.is_covered: Bools = np.isfinite(drawn)
        self._heights = np.where(
            self.is_covered, drawn, np.median(drawn[self.is_covered]) if self.is_covered.any() else 0
        )
        self._stoutness = float(np.clip(panel.thickness / _STOUT_FROM, 1.0, _STOUTEST)) if panel.is_slab else 1.0
        self._window = int(self._stoutness * _BROADER_THAN_A_HANDLE / cell) | 1
        self._size = 2 * panel.half

    @cached_property
    def _ground(self) -> Floats:
        """The face without what is narrow and stands out of it."""
        return rasters.opened(self._heights, self._window)

    @property
    def face(self) -> float:
        """The height of the broad part that stands out most, or of a frame around it."""
        rows, columns = np.minimum(1, np.subtract(self._grid.shape, 1) // 2)
        border = np.r_[self._heights[(rows, -1 - rows), :].ravel(), self._heights[:, (columns, -1 - columns)].ravel()]
        return float(max(self._ground.max(), np.median(border)))

    def bears(self, grip: Grip) -> bool:
        """Whether a grip is fixed to these triangles, and not to a door that they only frame."""
        along = ACROSS if grip.along is None else grip.along
        line = grip.position + np.linspace(-0.5, 0.5, 9)[:, None] * grip.length * along
        cells = np.clip(self._grid.to_cells(line[:, :2]).round().astype(int), 0, np.subtract(self._grid.shape, 1))
        under = tuple(cells.T)
        is_near = self._heights[under] >= grip.position[2] - grip.stand_off - _MOUNTED_WITHIN
        return bool((self.is_covered[under] & is_near).mean() >= _LEAST_MOUNTED)

    def grips(self) -> list[Grip]:
        """Those that stand out, the highest first."""
        found = (self._grip(blob) for blob in _blobs(self._heights - self._ground, LEAST_STAND_OFF))
        return [grip for grip in found if grip is not None]

    def recesses(self, *, with_holes: bool = True) -> list[Grip]:
        """Hollows that fingers fit into. A groove is too narrow, and a sunk field too large."""
        depths = rasters.closed(self._heights, self._window) - self._heights
        found = []
        for blob in _blobs(np.where(self.is_covered, depths, _MOUNTED_WITHIN * with_holes), _SHALLOWEST_RECESS):
            centre, along, length, width = _measured(self._grid.to_plan(np.argwhere(blob)))
            if width >= _NARROWEST_RECESS - self._grid.cell and width <= _WIDEST_RECESS and length <= _LONGEST_RECESS:
                position = np.r_[centre, self._surround(blob)]
                found.append(Grip(HandleKind.EDGE, position, along, length=length, thickness=width, stand_off=0.0))
        return found

    def _surround(self, blob: Bools) -> float:
        ring = rasters.highest(blob, 2 * _RING_CELLS + 1) & ~blob
        return float(np.median(self._heights[ring if ring.any() else blob]))

    def _grip(self, blob: Bools) -> Grip | None:
        cell = self._grid.cell
        spots = self._grid.to_plan(np.argwhere(blob))
        centre, along, length, width = _measured(spots)
        top = float(self._heights[blob].max())
        foot = self._surround(blob)
        is_solid = len(spots) * cell**2 >= _LEAST_FILLED * length * width
        height = top - foot
        is_end_to_end = length > _WHOLE_SHARE * self._size @ np.abs(along[:2])
        is_a_strip = length > _LONGEST_GRIP or (is_end_to_end and height < _HIGHEST_STRIP)
        is_too_large = width > self._stoutness * _WIDEST_GRIP or height > self._stoutness * _HIGHEST_GRIP
        if is_a_strip or is_too_large or height < LEAST_STAND_OFF or not is_solid:
            return None
        # Cells are coarse, so the corners that lie in them give the size.
        corners = self._triangles.reshape(-1, 3)
        is_over = ((corners[:, :2] >= spots.min(axis=0) - cell) & (corners[:, :2] <= spots.max(axis=0) + cell)).all(1)
        upper = corners[is_over & (corners[:, 2] >= self._heights[blob].min() - cell / 4), :2]
        if len(upper) and (np.ptp(upper, axis=0) >= np.ptp(spots, axis=0) - 2 * cell).all():
            centre, along, length, width = _measured(upper, along)
        if length < _SMALLEST_GRIP:
            return None
        is_bar = length >= max(_SHORTEST_BAR, _BAR_ASPECT * width)
        top = float(self._heights[blob][np.linalg.norm(spots - centre, axis=1).argmin()]) if is_bar else top
        depth = top - min(max(width, _SMALLEST_GRIP), top - foot) / 2
        kind = HandleKind.KNOB
        if is_bar:
            kind = HandleKind.LEVER if self._is_lever(centre, along, length, (foot, top)) else HandleKind.BAR
        return Grip(
            kind=kind,
            position=np.r_[centre, depth],
            along=along if is_bar else None,
            length=length,
            thickness=max(width, _SMALLEST_GRIP / 2),
            stand_off=depth - foot,
        )

    def _is_lever(self, centre: Floats, along: Floats, length: float, heights: tuple[float, float]) -> bool:
        """All that lies just off the face, under it, is at one end."""
        level = heights[0] + _FOOT_SHARE * (heights[1] - heights[0])
        depths = self._triangles[..., 2]
        posts = (
            self._triangles[(depths.min(axis=1) < level) & (depths.max(axis=1) > level)].mean(axis=1)[:, :2] - centre
        )
        shares = posts[np.linalg.norm(posts, axis=1) < length] @ along[:2] / length
        is_one_sided = len(shares) > 0 and abs(np.sign(shares).mean()) == 1
        return bool(is_one_sided and length <= _LONGEST_LEVER and np.abs(shares).mean() > _LEVER_FOOT_FROM)


def are_alike(first: Grip, second: Grip) -> bool:
    sizes = np.array([(grip.length, grip.thickness, grip.stand_off) for grip in (first, second)])
    return bool((np.ptp(sizes, axis=0) <= _ALIKE_WITHIN * sizes.max(axis=0) + _FINEST_CELL).all())


def are_back_to_back(front: Grip, back: Grip) -> bool:
    """As a room door's two handles are. Each is in the frame of its own face."""
    apart = np.linalg.norm(front.position[:2] - back.position[:2] * (-1, 1))
    return bool(
        apart < _PAIRED_WITHIN and front.kind is back.kind and min(front.stand_off, back.stand_off) >= FULL_STAND_OFF
    )


def best_first(grips: Iterable[Grip], panel: Panel) -> list[Grip]:
    """A room door may also have a knocker, a lock and a hook. Its handle is a lever, if any, at the hip."""

    def merit(grip: Grip) -> float:
        size = min(grip.stand_off, _AMPLE_STAND_OFF) + _LENGTH_MERIT * min(grip.length, _LONGEST_LEVER)
        astray = abs(grip.position[1] + panel.height / 2 - HANDLE_HEIGHT) if panel.is_tall else 0.0
        return round(size * (2 if grip.kind is HandleKind.LEVER else 1) - _LENGTH_MERIT * astray / 2, 3)

    return sorted(grips, key=lambda grip: (grip.position[2] < 0, -merit(grip), -round(grip.position[0], 2)))


def _blobs(rises: Floats, least: float) -> Iterator[Bools]:
    """The top of each hill, the highest first. What is left of a hill's slopes is no new one."""
    taken = np.zeros(rises.shape, bool)
    left = rises.copy()
    for _ in range(_MOST_PEAKS):
        peak = np.unravel_index(left.argmax(), left.shape)
        if left[peak] < least:
            return
        labels = rasters.labelled(rises >= _GRIP_SHARE * rises[peak], by_corners=True)[0]
        blob = labels == labels[peak]
        if not (blob & taken).any():
            yield blob
        taken |= blob
        left[blob] = 0.0


def _measured(spots: Floats, along: Floats | None = None) -> tuple[Floats, Floats, float, float]:
    """The centre (2,), direction (3,), length and width of some spots (N, 2). Nearly level counts as level."""
    if along is None:
        offsets = spots - spots.mean(axis=0)
        along = np.r_[np.linalg.eigh(offsets.T @ offsets)[1][:, 1], 0.0]
        along = next((axis for axis in (ACROSS, UP) if abs(along @ axis) > _SQUARE_WITHIN), unit(along))
    axes = np.array([along[:2], (-along[1], along[0])])
    turned = spots @ axes.T
    length, width = np.ptp(turned, axis=0).tolist()
    return (turned.min(axis=0) + turned.max(axis=0)) / 2 @ axes, along, length, width
