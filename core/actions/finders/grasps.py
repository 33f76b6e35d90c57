"""Pick-up slots from geometry: where the hands go on a thing, from each side that a person may come from."""

from collections.abc import Collection, Iterator

import numpy as np

from ...base.arrays import Floats, unit, vec3
from ...base.coordinates import Frame, front_at, inverted, stance_to_world, transform_points, yaw_of
from ...base.stepwise import Stepwise
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.footprints import footprint_of
from ...scene.model import Role, Scene
from ...scene.open_ground import STEP_OVER
from ...scene.pieces import Piece, bounds_of, piece_of
from ...scene.samples import surface_points_world
from ...scene.surroundings import Surroundings
from ...schemas import ObjectSocket, Proposal, Slot, Sockets
from .finder import Finder, in_one_step, noun_in, roots_among
from .loops import Loop, loop_of
from .looseness import floor_around, floor_around_stepwise, support_of, why_fixed
from .outlines import SIDE_TURNS, rectangle_of, size_of

_UNDER_THE_MIDDLE_FINGER = 2 / 3  # of the way across the fingers
_LARGEST_UNASKED = 0.8
_LARGEST_ON_THE_FLOOR = 0.65  # anything larger is furniture
_LARGEST_MEASURED = 14.0
_TWO_HANDS_FROM_MIDDLE = 0.29
_TWO_HANDS_FROM_THICKNESS = 0.12
_HELD_FROM_THE_SIDE_FROM = 0.14
_WRAPPED_FROM = 0.085  # a hand with fingers needs only its own width
_WIDEST_IN_ONE_HAND = 0.135
_HANDLE_TURNS = np.radians([55, 30, 85])  # from pointing at the person
_HANDS_UP = (0.45, 0.62)  # of its height, for one hand and for two
_HANDS_PAST_NEAR_FACE = 0.13
_ASKEW_FROM = np.radians(10)


def _pieces(scene: Scene, names: Collection[str] | None) -> Stepwise[list[Piece]]:
    """A thing is an object with all that hangs from it. Unasked, only small ones count."""
    if names is None:
        loose = (item for item in scene.objects if item.role in (Role.UNKNOWN, Role.WHOLE))
        filled = {item.name: found for item in loose if (found := scene.solids_under(item.name))}
        names = {name for name, found in filled.items() if np.ptp(bounds_of(found), axis=0).max() <= _LARGEST_UNASKED}
    pieces = []
    for item in roots_among(scene, names):
        if found := scene.solids_under(item.name):
            pieces.append(piece_of(scene, found, item))
            yield pieces[-1].being_looked_at
    return pieces


def _propose_if_loose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Stepwise[Proposal]:
    """Where a file says that something is a thing by itself, nothing is guessed."""
    floor = yield from floor_around_stepwise(scene, piece)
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
    fronts = _fronts(scene, piece, points)
    grasps = [_sockets(scene, name, points, front, sides) for sides in _styles(points, skeleton) for front in fronts]
    is_light = np.sort(size_of(points))[1] < _TWO_HANDS_FROM_MIDDLE * skeleton.size
    loop = loop_of(Surroundings(scene), name) if is_light and skeleton.hands else None
    if loop is not None and _has_room_under(loop, points, skeleton):
        grasps = [*_on_the_handle(scene, name, loop), *grasps]
    first, *others = grasps
    tags = noun_in(scene[name].label, interaction.nouns)
    slot = Slot(interaction.name, name, "slot0", first, tuple(others), tags, confidence=0.9, source="geometry")
    return Proposal((slot,), None)


def _styles(points_world: Floats, skeleton: Skeleton) -> list[tuple[str, ...]]:
    """The side sockets of each way to hold it, the best first."""
    size = size_of(points_world) / skeleton.size
    _, width, height = size
    thinnest, middle, _ = np.sort(size)
    is_past_a_span = bool(skeleton.hands) and width > _WIDEST_IN_ONE_HAND
    if middle >= _TWO_HANDS_FROM_MIDDLE or thinnest > _TWO_HANDS_FROM_THICKNESS or is_past_a_span:
        return [("left", "right")]
    is_tall = height > (_WRAPPED_FROM if skeleton.hands else _HELD_FROM_THE_SIDE_FROM)
    return [("right",), (), ("left",)] if is_tall else [()]


def _has_room_under(loop: Loop, points_world: Floats, skeleton: Skeleton) -> bool:
    """With the middle finger in the hole, the two below it must clear what the thing stands on. A broad hand wraps."""
    hand = next(iter(skeleton.hands.values()))
    across = [finger.points[1] @ hand.thumbward for name, finger in hand.fingers.items() if name != "thumb"]
    under = _UNDER_THE_MIDDLE_FINGER * np.ptp(across or [0.0])
    return bool(loop.hole[2] - points_world[:, 2].min() >= under)


def _on_the_handle(scene: Scene, name: str, loop: Loop) -> Iterator[Sockets]:
    """The person stands so that it points at the hand that takes it."""
    to_world = scene[name].object_to_world
    for side, sign in (("right", 1), ("left", -1)):
        for turn in _HANDLE_TURNS:
            front = front_at(yaw_of(-loop.outward) - sign * turn)
            yield {
                "grasp_center": ObjectSocket(vec3(loop.bar), vec3(front), frame=Frame.WORLD).to_object(to_world),
                f"{side}_grasp_side": ObjectSocket(vec3(loop.bar), frame=Frame.WORLD).to_object(to_world),
            }


def _fronts(scene: Scene, piece: Piece, points_world: Floats) -> list[Floats]:
    """Square to its own sides, and to those of what it stands on, which may be the only ones with room."""
    own_front = -piece.owner.front_world
    yaw = rectangle_of(points_world[:, :2])[0]
    fronts = sorted(front_at(yaw + SIDE_TURNS), key=lambda front: -round(front @ own_front, 2))
    if (support := support_of(scene, piece.owner.name, floor_around(scene, piece))) is not None:
        support_yaw = footprint_of([support]).rectangle[0]
        if np.abs(np.sin(2 * (support_yaw - yaw))) > np.sin(2 * _ASKEW_FROM):
            fronts += list(front_at(support_yaw + SIDE_TURNS))
    return fronts


def _sockets(scene: Scene, name: str, points_world: Floats, front: Floats, sides: tuple[str, ...]) -> Sockets:
    to_world = stance_to_world(points_world[0], front)
    points = np.asfortranarray(transform_points(inverted(to_world), points_world))  # quicker along each axis
    low, high = points.min(axis=0), points.max(axis=0)
    middle = (low + high) / 2
    grip = np.array(
        [
            middle[0],
            low[1] + _HANDS_UP[len(sides) > 1] * (high[1] - low[1]),
            min(middle[2], low[2] + _HANDS_PAST_NEAR_FACE),
        ]
    )
    balance = (middle + points.mean(axis=0)) / 2  # a hammer is held nearer to its head
    from_axis = np.hypot(points[:, 0] - balance[0], points[:, 2] - balance[2])
    under_palm = points[from_axis < from_axis.min() + 0.05]
    top = np.r_[under_palm[:, 0].mean(), under_palm[:, 1].max(), under_palm[:, 2].mean()]
    places = {"grasp_center": grip if sides else top, "top_surface": top}
    from_grip = np.hypot(points[:, 1] - grip[1], points[:, 2] - grip[2])
    beside = points[from_grip < from_grip.min() + 0.07, 0]
    places |= {
        f"{side}_grasp_side": np.r_[beside.max() if side == "left" else beside.min(), grip[1:]] for side in sides
    }
    to_object = np.linalg.pinv(scene[name].object_to_world) @ to_world
    front_object = vec3(unit(to_object[:3, 2]))
    return {
        socket: ObjectSocket(
            vec3(transform_points(to_object, place)), front_object if socket == "grasp_center" else None
        )
        for socket, place in places.items()
    }


FINDER = Finder(pieces=_pieces, propose=_propose_if_loose, propose_when_asked=in_one_step(_propose))
