"""Pick-up slots from geometry: where the hands go on a thing, from each side that a person may come from."""

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, front_at, inverted, stance_to_world, transform_points
from ...base.words import words_in
from ...scene.model import Scene
from ...scene.samples import surface_points_world
from ...schemas import ObjectSocket, Proposal, Slot, Sockets
from .seat_surfaces import rectangle_of

WIDEST_HOLD = 0.8
THING_NOUNS = ("box", "crate", "bag", "book", "mug", "cup", "bottle", "vase", "ball", "cushion", "pillow", "basket")
_TWO_HANDS_FROM_MIDDLE, _TWO_HANDS_FROM_THICKNESS = 0.29, 0.12
_HELD_FROM_THE_SIDE_FROM = 0.14
_HANDS_PAST_NEAR_FACE = 0.13


def noun_in(name: str, nouns: tuple[str, ...]) -> tuple[str, ...]:
    """A tag for the prompts, if a name holds one of some plain nouns."""
    return tuple(word for word in reversed(words_in(name)) if word in nouns)[:1]


def size_of(points_world: Floats) -> Floats:
    """Length, width and height, of the smallest upright box."""
    return np.r_[rectangle_of(points_world[:, :2])[1], np.ptp(points_world[:, 2])]


def find_grasps(scene: Scene, name: str, body_size: float) -> Proposal:
    """Both side sockets mean two hands. One alone means that hand from the side, and none one from above."""
    points = surface_points_world(scene, name)
    size = size_of(points)
    thinnest, middle, _ = np.sort(size) / body_size
    if middle >= _TWO_HANDS_FROM_MIDDLE or thinnest > _TWO_HANDS_FROM_THICKNESS:
        styles: list[tuple[str, ...]] = [("left", "right")]
    else:
        styles = [("right",), ()] if size[2] > _HELD_FROM_THE_SIDE_FROM * body_size else [()]
    long_side, own_front = rectangle_of(points[:, :2])[0], -scene[name].front_world
    fronts = sorted(
        front_at(long_side + np.pi / 2 * np.array([1, 3, 0, 2])), key=lambda front: -round(front @ own_front, 2)
    )
    first, *others = (_sockets(scene, name, points, front, sides) for sides in styles for front in fronts)
    tags = noun_in(scene[name].label, THING_NOUNS)
    return Proposal(
        (Slot("pickup", name, "slot0", first, tuple(others), tags, confidence=0.9, source="geometry"),), None
    )


def _sockets(scene: Scene, name: str, points_world: Floats, front: Floats, sides: tuple[str, ...]) -> Sockets:
    to_world = stance_to_world(points_world.mean(axis=0), front)
    points = transform_points(inverted(to_world), points_world)
    low, high = points.min(axis=0), points.max(axis=0)
    middle = (low + high) / 2
    grip = np.array([middle[0], low[1] + 0.62 * (high[1] - low[1]), min(middle[2], low[2] + _HANDS_PAST_NEAR_FACE)])
    from_axis = np.hypot(points[:, 0] - middle[0], points[:, 2] - middle[2])
    under_palm = points[from_axis < from_axis.min() + 0.05]
    top = np.r_[under_palm[:, 0].mean(), under_palm[:, 1].max(), under_palm[:, 2].mean()]
    places = {"grasp_center": grip if sides else top, "top_surface": top}
    from_grip = np.hypot(points[:, 1] - grip[1], points[:, 2] - grip[2])
    beside = points[from_grip < from_grip.min() + 0.07, 0]
    places |= {
        f"{side}_grasp_side": np.r_[beside.max() if side == "left" else beside.min(), grip[1:]] for side in sides
    }
    return {
        socket: ObjectSocket(
            vec3(transform_points(to_world, place)),
            vec3(front) if socket == "grasp_center" else None,
            frame=Frame.WORLD,
        ).to_object(scene[name].object_to_world)
        for socket, place in places.items()
    }
