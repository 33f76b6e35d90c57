"""Notices a whole scene that is modelled in the wrong units, and works out the factor."""

from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats
from ...base.stepwise import Stepwise
from ...scene.model import Scene, SceneObject
from ...scene.pieces import find_pieces_stepwise
from .clear_seats import any_is_a_clear_seat, has_a_clear_seat

USUAL_FACTORS = np.array([0.001, 0.01, 0.0254, 0.1, 0.3048, 10, 39.37, 100, 1000])
ROOM_SIZES = (1.5, 40.0)
_USUAL_ROOM_SIZE = 6.0
_UNSUSPECTED_ROOM_SIZES = (0.7, 12.0)
_OBJECT_SIZES = (0.04, 25.0)
_GIANT_ROOM = 100.0
_GIANT_OBJECT = 4.0
_CHAIR_HEIGHT = 0.85
_HIGHEST_CHAIR = 1.6
_MOST_PIECES_TRIED = 8
_STRAYS = 0.05  # of the objects, which may lie far from the rest


class WrongScale(NamedTuple):
    evidence: str
    factor: float
    object: str | None = None
    """The one that is wrong, if the rest of the scene is right."""

    @property
    def sentence(self) -> str:
        return f"The scale looks wrong: {self.evidence}."

    @property
    def warning(self) -> str:
        factor = figure(self.factor)
        if self.object is not None:
            return f"{self.sentence} Try scaling {self.object} by {factor}."
        return f"{self.sentence} Try scaling the scene by {factor} (--scale {factor})."


_giants: WeakKeyDictionary[Scene, WrongScale | None] = WeakKeyDictionary()


def scale_of_a_giant_room(scene: Scene) -> Stepwise[WrongScale | None]:
    """It is asked before any search, since every moulding of a room in centimetres would pass for a bench."""
    if scene not in _giants:
        is_giant = bool(scene.solids) and _typical_size(scene) > _GIANT_OBJECT and _extent(scene)[1] > _GIANT_ROOM
        is_suspect = is_giant and not (yield from _has_a_right_seat(scene))
        _giants[scene] = (yield from _by_its_seats(scene)) if is_suspect else None
    return _giants[scene]


def scale_of_the_whole(scene: Scene) -> Stepwise[WrongScale | None]:
    """For a scene in which no seat was found."""
    _, across = _extent(scene)
    smallest = _UNSUSPECTED_ROOM_SIZES[0] if len(scene.solids) > 1 else _OBJECT_SIZES[0]  # one small thing is a prop
    if smallest < across < _UNSUSPECTED_ROOM_SIZES[1] or not across:
        return None
    if (wrong := (yield from _by_its_seats(scene))) is not None:
        return wrong
    if _typical_size(scene) > _OBJECT_SIZES[1] or across < _OBJECT_SIZES[0]:
        return WrongScale(f"the scene is {figure(across)} m across", 10.0 ** round(np.log10(_USUAL_ROOM_SIZE / across)))
    return None


def _has_a_right_seat(scene: Scene) -> Stepwise[bool]:
    """On the ground, where it shows that only the other things are too large."""
    ground = _extent(scene)[0][2]
    pieces = yield from find_pieces_stepwise(scene)
    low = (piece for piece in pieces if piece.bounds_world[1, 2] - ground < _HIGHEST_CHAIR)
    return (yield from any_is_a_clear_seat(islice(low, _MOST_PIECES_TRIED)))


def _by_its_seats(scene: Scene) -> Stepwise[WrongScale | None]:
    """Of the usual factors that give it a room's size, one that gives it a seat too."""
    corner, across = _extent(scene)
    near = scene.solids_within(corner, corner + across)
    factors = [float(factor) for factor in USUAL_FACTORS if ROOM_SIZES[0] < factor * across < ROOM_SIZES[1]]
    for factor in sorted(factors, key=lambda factor: abs(np.log(factor * across / _USUAL_ROOM_SIZE))):
        resized = Scene(scene.name, tuple(moved(item, resizing(factor, corner)) for item in near))
        pieces = yield from find_pieces_stepwise(resized)
        pieces.sort(key=lambda piece: abs(np.ptp(piece.bounds_world[:, 2]) - _CHAIR_HEIGHT))
        for piece in pieces[:_MOST_PIECES_TRIED]:
            if (yield from has_a_clear_seat(resized, piece)):
                return WrongScale(f"the scene is {figure(across)} m across", factor)
    return None


def _extent(scene: Scene) -> tuple[Floats, float]:
    """The lowest corner and the longest side of the box around nearly all of it."""
    bounds = scene.solid_bounds_world
    low = np.quantile(bounds[:, 0], _STRAYS, axis=0, method="lower")
    return low, float((np.quantile(bounds[:, 1], 1 - _STRAYS, axis=0, method="higher") - low).max())


def _typical_size(scene: Scene) -> float:
    return float(np.median(np.ptp(scene.solid_bounds_world, axis=1).max(axis=1)))


def resizing(factor: float, corner_world: Floats) -> Floats:
    """It also takes the corner to the origin."""
    resize = np.diag([factor, factor, factor, 1.0])
    resize[:3, 3] = -factor * corner_world
    return resize


def moved(item: SceneObject, world_to_world: Floats) -> SceneObject:
    return SceneObject(item.name, item.mesh, world_to_world @ item.object_to_world)


def figure(number: float) -> str:
    return np.format_float_positional(number, precision=3, unique=False, fractional=False, trim="-")
