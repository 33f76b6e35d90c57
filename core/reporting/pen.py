"""The symbols of the pictures. Places are in pixels from the top left corner."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from ..base.arrays import Floats
from . import palette
from .lettering import lettered
from .palette import Colour

_FINER = 2
_USUAL_WIDTH = 1.5
_SOCKET_RADIUS = 4.5
_TARGET_DIAMOND = ((3.5, 0), (0, 3.5), (-3.5, 0), (0, -3.5))
_START_RADIUS = 5
_CROSS_STROKES = ((palette.PAPER, 6, 5), (palette.REJECTED, 5, 2.5))  # colour, reach and width
_MISS_RADIUS = 1.6
_FURTHEST = 1e4


class Pen:
    """Pillow's lines are jagged, so they are drawn at twice the size. Text goes on last, at its own."""

    def __init__(self, picture: Image.Image) -> None:
        self._fine = picture.resize((picture.width * _FINER, picture.height * _FINER), Image.Resampling.NEAREST)
        self._draw = ImageDraw.Draw(self._fine)
        self._texts: list[tuple[Colour, tuple[int, int], Image.Image]] = []

    def finished(self) -> Image.Image:
        picture = self._fine.reduce(_FINER)
        for colour, corner, mask in self._texts:
            picture.paste(colour, corner, mask)
        return picture

    def line(self, points: ArrayLike, colour: Colour, width: float = _USUAL_WIDTH) -> None:
        self._draw.line(_fine(points), colour, round(width * _FINER))

    def polygon(self, points: ArrayLike, fill: Colour, outline: Colour | None = None) -> None:
        self._draw.polygon(_fine(points), fill, outline)

    def polygons(self, shapes: Floats, fill: Colour, outline: Colour) -> None:
        for points in _scaled(shapes).reshape(len(shapes), -1).tolist():
            self._draw.polygon(points, fill, outline)

    def box(self, corners: ArrayLike, fill: Colour, outline: Colour | None = None) -> None:
        self._draw.rounded_rectangle(_fine(corners), 2 * _FINER, fill, outline)

    def circle(self, at: ArrayLike, radius: float, fill: Colour | None, outline: Colour | None = None) -> None:
        self._draw.ellipse(_fine([np.subtract(at, radius), np.add(at, radius)]), fill, outline, _FINER)

    def text(self, corner: ArrayLike, text: str, size: int = 12, colour: Colour = palette.INK) -> None:
        x, y = np.round(np.asarray(corner, float)).astype(int).tolist()
        self._texts.append((colour, (x, y), lettered(text, size)))

    def socket(self, at: ArrayLike, front: ArrayLike | None) -> None:
        if front is not None:
            self.line(np.array([at, np.add(at, np.multiply(front, 14))]), palette.SOCKET, 2)
            self.arrowhead(np.add(at, np.multiply(front, 15)), front, palette.SOCKET)
        self.circle(at, _SOCKET_RADIUS, palette.SOCKET, palette.PAPER)

    def arrowhead(self, at: ArrayLike, along: ArrayLike, colour: Colour) -> None:
        x, y = np.asarray(along, float)
        self.polygon(np.add(at, np.array([(5, 0), (-3, 4), (-3, -4)]) @ [(x, y), (-y, x)]), colour)

    def target(self, at: ArrayLike) -> None:
        self.polygon(np.add(at, _TARGET_DIAMOND), palette.INK, palette.PAPER)

    def start(self, at: ArrayLike) -> None:
        self.circle(at, _START_RADIUS, palette.ROUTE)
        self.circle(at, _START_RADIUS / 2, palette.PAPER)

    def cross(self, at: ArrayLike) -> None:
        for colour, reach, width in _CROSS_STROKES:
            for slope in (1, -1):
                self.line(np.add(at, np.array([(-1, -slope), (1, slope)]) * reach), colour, width)

    def miss(self, at: ArrayLike) -> None:
        self.circle(at, _MISS_RADIUS, palette.REJECTED)

    def badge(self, at: ArrayLike, number: int, accepted: bool) -> None:
        """Round or square, for those who cannot tell green from red."""
        size = lettered(str(number), 11).size
        reach = np.array([max(8, size[0] / 2 + 1), 8])
        if accepted:
            self.circle(at, reach[0] + 1, palette.ACCEPTED, palette.PAPER)
        else:
            self.box([at - reach, at + reach], palette.REJECTED, palette.PAPER)
        self.text(np.subtract(at, (size[0] / 2 - 1, size[1] / 2)), str(number), 11, palette.PAPER)


def _fine(points: ArrayLike) -> list[float]:
    return _scaled(points).ravel().tolist()


def _scaled(points: ArrayLike) -> Floats:
    return np.minimum(np.maximum(points, -_FURTHEST), _FURTHEST) * _FINER
