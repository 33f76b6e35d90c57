"""Pick-up slots from geometry: where the hands go on a thing, from each side that a person may come from."""

from collections.abc import Collection

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import Frame, front_at, inverted, stance_to_world, transform_points
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.model import Role, Scene, SceneObject
from ...scene.open_ground import STEP_OVER
from ...scene.pieces import Piece, bounds_of, piece_of
from ...scene.samples import surface_points_world
from ...schemas import ObjectSocket, Proposal, Slot, Sockets
from .finder import Finder, noun_in
from .looseness import floor_around, support_of, why_fixed
from .outlines import SIDE_TURNS, rectangle_of, size_of

_LARGEST_UNASKED = 0.8
_LARGEST_ON_THE_FLOOR = 0.65  # anything larger is furniture
_LARGEST_MEASURED = 14.0
_TWO_HANDS_FROM_MIDDLE = 0.29
_TWO_HANDS_FROM_THICKNESS = 0.12
_HELD_FROM_THE_SIDE_FROM = 0.14
_HANDS_PAST_NEAR_FACE = 0.13
_ASKEW_FROM = np.radians(10)


def _pieces(scene: Scene, names: Collection[str] | None) -> list[Piece]:
    """A thing is an object with all that hangs from it. Unasked, only small ones count."""

    def solids(name: str) -> list[SceneObject]:
        return [scene[member] for member in scene.family(name) if scene[member].mesh is not None]

    if names is None:
        loose = (item for item in scene.objects if item.role in (Role.UNKNOWN, Role.WHOLE))
        filled = {item.name: found for item in loose if (found := solids(item.name))}
        names = {name for name, found in filled.items() if np.ptp(bounds_of(found), axis=0).max() <= _LARGEST_UNASKED}
    roots = (item for item in scene.objects if item.name in names and item.parent not in names)
    return [piece_of(scene, found, item) for item in roots if (found := solids(item.name))]


def _propose_if_loose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Proposal:
    """Where a file says that something is a thing by itself, nothing is guessed."""
    floor = floor_around(scene, piece)
    is_on_the_floor = piece.bounds_world[0, 2] - floor < STEP_OVER
    if np.ptp(piece.bounds_world, axis=0).max() > (_LARGEST_ON_THE_FLOOR if is_on_the_floor else _LARGEST_UNASKED):
        return Proposal((), "it is too large to be lifted unasked")
    refusal = None if piece.owner.role is Role.WHOLE else why_fixed(scene, piece.owner.name, floor)
    return Proposal((), refusal) if refusal else _propose(scene, piece, skeleton, interaction)


def _propose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Proposal:
    """Both side sockets mean two hands. One alone means that hand from the side, and none one from above."""
    if np.ptp(piece.bounds_world, axis=0).max() > _LARGEST_MEASURED:
        return Proposal((), "it is far too large to hold")
    name = piece.owner.name
    points = surface_points_world(scene, name)
    size = size_of(points)
    thinnest, middle, _ = np.sort(size) / skeleton.size
    if middle >= _TWO_HANDS_FROM_MIDDLE or thinnest > _TWO_HANDS_FROM_THICKNESS:
        styles: list[tuple[str, ...]] = [("left", "right")]
    else:
        styles = [("right",), (), ("left",)] if size[2] > _HELD_FROM_THE_SIDE_FROM * skeleton.size else [()]
    fronts = _fronts(scene, piece, points)
    first, *others = (_sockets(scene, name, points, front, sides) for sides in styles for front in fronts)
    tags = noun_in(scene[name].label, interaction.nouns)
    slot = Slot(interaction.name, name, "slot0", first, tuple(others), tags, confidence=0.9, source="geometry")
    return Proposal((slot,), None)


def _fronts(scene: Scene, piece: Piece, points_world: Floats) -> list[Floats]:
    """Square to its own sides, and to those of what it stands on, which may be the only ones with room."""
    own_front = -piece.owner.front_world
    yaw = rectangle_of(points_world[:, :2])[0]
    fronts = sorted(front_at(yaw + SIDE_TURNS), key=lambda front: -round(front @ own_front, 2))
    if (support := support_of(scene, piece.owner.name, floor_around(scene, piece))) is not None:
        support_yaw = rectangle_of(support.vertices_world()[:, :2])[0]
        if np.abs(np.sin(2 * (support_yaw - yaw))) > np.sin(2 * _ASKEW_FROM):
            fronts += list(front_at(support_yaw + SIDE_TURNS))
    return fronts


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


FINDER = Finder(pieces=_pieces, propose=_propose_if_loose, propose_when_asked=_propose)
