"""Shaded pictures of height maps, which are depth pictures for a camera that looks down a plan frame's Z."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ..base.arrays import Floats
from .palette import Colour

_TONES = 16
_OUTLINE = 0.55
_LIGHT = (-0.35, 0.45, 0.82)
_DARKEST = 0.62


def outlines(heights: Floats, owners: np.ndarray, step: float) -> np.ndarray:
    """The cells on the higher side of a step, or of a change of owner."""
    edges = np.zeros(heights.shape, bool)
    for first, second in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        rise = heights[second] - heights[first]
        apart = (np.abs(rise) > step) | (owners[second] != owners[first])
        edges[second] |= apart & (rise > 0)
        edges[first] |= apart & (rise <= 0)
    return edges


def lighting(heights: Floats, cell: float) -> Floats:
    """From 0 to 1, for a light at the upper left."""
    along_x, along_y = np.gradient(heights, cell)
    facing = (_LIGHT[2] - _LIGHT[0] * along_x - _LIGHT[1] * along_y) / np.sqrt(1 + along_x**2 + along_y**2)
    return np.clip(facing, 0.0, 1.0)


def painted(materials: np.ndarray, light: Floats, edges: np.ndarray, colours: Sequence[Colour]) -> Image.Image:
    """`materials` index `colours`. Cells run along +X and +Y, which come out to the right and up."""
    tones = (light * (_TONES - 2) + 1.5).astype(np.uint8) * ~edges
    picture = Image.fromarray(np.ascontiguousarray((materials.astype(np.uint8) * _TONES + tones).T[::-1]))
    factors = np.r_[_OUTLINE, np.linspace(_DARKEST, 1.0, _TONES - 1)]
    picture.putpalette((np.array(colours)[:, None] * factors[:, None]).round().astype(np.uint8).tobytes())
    return picture.convert("RGB")
