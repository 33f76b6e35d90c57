"""A captured stride over one of the preview's, on Kimodo's skin, and the curves against the captures' spread."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image
from soma_skin import SomaSkin
from strides import SOMA, Walk

from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.body.pose import Pose
from smart_sockets.core.plan.track import about_up
from smart_sockets.core.reporting import palette
from smart_sockets.core.reporting.depth import NOTHING, Material, depth_map, shaded
from smart_sockets.core.reporting.pen import Pen
from smart_sockets.core.retarget.motions import retargeted
from smart_sockets.core.scene.height_map import Grid

_CELL = 0.004  # metres
_FINER = 2
_VIEW_HEIGHT = 1.9
_BELOW_THE_FLOOR = 0.03
_DEPTH = 2.0
_FROM_THE_SIDE = np.arange(8) / 8
_FROM_THE_FRONT = np.arange(4) / 4
_SIDE_WIDTH = 0.96
_FRONT_WIDTH = 0.72
_CAPTION = 22  # pixels
_PLOT_HEIGHT = 210
_PLOT_MARGINS = np.array([(40, 30), (14, 24)])
_DEGREES_A_LINE = 20


def figure(skin: SomaSkin, pose: Pose, centre: Floats, yaw: float, width: float, colour: palette.Colour) -> Image.Image:
    """A pose in Kimodo's space, seen from the direction of a yaw."""
    view = np.eye(4)
    view[:3, :3] = about_up(yaw)
    view[:3, 3] = centre * (1, 0, 1)
    shape = (round(width / _CELL), round(_VIEW_HEIGHT / _CELL))
    grid = Grid(plan_to_world=view, corner=np.array([-width / 2, -_BELOW_THE_FLOOR]), shape=shape, cell=_CELL)
    mesh = skin.posed(pose)
    depths = depth_map([(mesh.vertices, mesh.faces)], grid, -_DEPTH, _DEPTH)
    owners = (depths > NOTHING).astype(np.uint8)
    numbers = owners.copy()
    numbers[:, : round(_BELOW_THE_FLOOR / _CELL)] = 2
    materials = Material(palette.PAPER, gain=0.0), Material(colour), Material(palette.FURNITURE, gain=0.0)
    return shaded(depths, owners, numbers, materials, _CELL, 10 * _CELL).reduce(_FINER)


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(picture.convert("RGB")) for picture in pictures]))


def _strip(skin: SomaSkin, walk: Walk, caption: str, colour: palette.Colour) -> Image.Image:
    stride = [one for one in walk.steady_strides if one.own.side == 1][1]
    poses = walk.poses if walk.poses.skeleton is SOMA else retargeted(walk.poses, SOMA).poses
    travel = walk.travel(stride)
    heading = np.arctan2(travel[0], travel[2])
    pictures = []
    for shares, yaw, width in ((_FROM_THE_SIDE, -np.pi / 2, _SIDE_WIDTH), (_FROM_THE_FRONT, 0.0, _FRONT_WIDTH)):
        frames = poses.between_rows(stride.at(shares))
        pictures += [
            figure(skin, frames[row], frames.root_positions[row], heading + yaw, width, colour)
            for row in range(len(frames))
        ]
    strip = side_by_side(pictures)
    picture = Image.new("RGB", (strip.width, strip.height + _CAPTION), palette.PAPER)
    picture.paste(strip, (0, _CAPTION))
    pen = Pen(picture)
    pen.text((6, 4), caption, 14)
    return pen.finished()


def _plot(name: str, ours: Floats, low: Floats, high: Floats, width: int) -> Image.Image:
    pen = Pen(Image.new("RGB", (width, _PLOT_HEIGHT), palette.PAPER))
    left, top = _PLOT_MARGINS[0]
    right, bottom = (width, _PLOT_HEIGHT) - _PLOT_MARGINS[1]
    span = (min(low.min(), ours.min()), max(high.max(), ours.max()))

    def points(degrees: Floats) -> Floats:
        return np.c_[
            np.linspace(left, right, len(degrees) + 1), np.interp(np.r_[degrees, degrees[0]], span, (bottom, top))
        ]

    pen.polygon(np.r_[points(low), points(high)[::-1]], palette.SOCKETED)
    for degrees in _DEGREES_A_LINE * np.arange(np.ceil(span[0] / _DEGREES_A_LINE), span[1] / _DEGREES_A_LINE):
        line = points(np.array([degrees]))
        pen.line(line, palette.FAINT, 0.5)
        pen.text((6, line[0, 1] - 7), f"{degrees + 0:.0f}°", 12, palette.FAINT)
    pen.line(points(ours), palette.ACCEPTED, 2.5)
    pen.text((left, 8), name.capitalize(), 14)
    pen.text((left, bottom + 4), "from one heel strike to the next", 12, palette.FAINT)
    return pen.finished()


def draw(kimodo: Path, captured: Walk, ours: Walk, curves: Mapping[str, tuple[Floats, Floats, Floats]]) -> Image.Image:
    """Each of `curves` is ours, and the lower and upper edge of the spread."""
    skin = SomaSkin(kimodo)
    rows = [
        _strip(skin, captured, "A capture that was left out of the fit (ACCAD)", palette.SOCKETED),
        _strip(skin, ours, "The preview", palette.ACCEPTED_BODY),
    ]
    rows.append(side_by_side([_plot(name, *lines, rows[0].width // len(curves)) for name, lines in curves.items()]))
    return Image.fromarray(np.vstack([np.asarray(row) for row in rows]))
