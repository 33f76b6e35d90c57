"""Where a ray lands on the furniture, and which way a person there would face."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.actions.finders.finder import finder_of
from ...core.actions.finders.seats import find_seats
from ...core.base.arrays import Floats, unit
from ...core.base.coordinates import UP_WORLD, front_at, level, plan_to_world, yaw_of
from ...core.base.stepwise import finish
from ...core.body.catalogue import skeleton_of
from ...core.body.skeleton import Skeleton
from ...core.interactions.interaction import Follows, Interaction
from ...core.scene.model import Scene, SceneObject
from ...core.scene.pieces import Piece, piece_containing
from ...core.scene.surroundings import Surroundings
from ...core.schemas import Slot

_FURTHEST = 200.0
_SKIN = 0.002  # far enough from a surface for single precision to tell its two sides apart
_SAME_SEAT = 0.4
_SAME_BED = 1.5
_PARALLEL = 1e-6

# A surface is level if some of four rays, dropped around the point, end at about its height.
_STEEPEST_SLOPE = 0.6
_DROP_SPREAD = 0.015
_DROP_HEIGHT = 0.05
_DROP_ORIGINS = _DROP_SPREAD * front_at(np.radians([0.0, 90.0, 180.0, 270.0])) + _DROP_HEIGHT * UP_WORLD

# An edge is where a surface falls away, in one of these directions.
_COMPASS = front_at(np.radians(np.arange(0.0, 360.0, 5.0)))
_EDGE_STEPS = np.arange(0.02, 1.0, 0.01)
_NO_EDGE = 2.0
_BACKREST_HEIGHT = 0.6
_LEAST_FALL = 0.15
_EDGE_SPAN = 5  # directions to either side
_VIEWER_BONUS = 0.01
_STANDING_ROOM = 0.3

_MOST_UPRIGHT_RISE = 0.7  # of a face's unit normal
_UNDER_THE_EDGE = 0.01 * UP_WORLD
_ON_THE_FACE = 0.02
_LOWEST_EDGE = 0.3

# A side of a face is the inside if nearly all of a fan of rays soon meet the same furniture again.
_FAN = np.radians([-60.0, -30.0, 0.0, 30.0, 60.0])
_FAN_REACH = 1.5
_ENCLOSING_HITS = 4


class Ray(NamedTuple):
    origin: Floats
    direction: Floats

    def on_plane(self, point: Floats, normal: Floats) -> Floats | None:
        slant = float(self.direction @ normal)
        distance = float((point - self.origin) @ normal) / slant if abs(slant) > _PARALLEL else -1.0
        return self.origin + distance * self.direction if distance > 0 else None


class Spot(NamedTuple):
    """A point of the world. On an upright face, `outward` is that face's horizontal normal."""

    point: Floats
    outward: Floats | None = None


class Click(NamedTuple):
    """Where a new socket goes, and the object that was hit."""

    object_name: str
    point_world: Floats
    front_world: Floats


class Surfaces:
    """Some of a scene's solids, ready for many rays near a point. Everything in and out is in the world."""

    def __init__(self, surroundings: Surroundings, near_world: Floats) -> None:
        self._origin = near_world
        self._everything = Surroundings(surroundings.scene)
        self._frame_to_world = plan_to_world(near_world, (1.0, 0.0, 0.0))
        self._obstacles = surroundings.obstacles(self._frame_to_world)

    @classmethod
    def of_piece(cls, scene: Scene, piece: Piece, near_world: Floats) -> "Surfaces":
        return cls(Surroundings(scene).only_parts(piece.members), near_world)

    def first_hit(self, ray: Ray) -> tuple[str, Floats] | None:
        """The object and the point that a ray meets first."""
        origin = ray.origin - self._origin
        # An orthographic view's rays start very far off, where single precision is coarse.
        origin = origin + max(float(-origin @ ray.direction) - _FURTHEST / 2, 0.0) * ray.direction
        hits = self._obstacles.cast([origin], ray.direction, _FURTHEST)
        name = self._obstacles.name(hits.obstacles[0])
        return None if name is None else (name, hits.points[0] + self._origin)

    def level_hit(self, ray: Ray, layers: int = 1) -> tuple[str, Floats] | None:
        """The first fairly level surface among the first `layers` along a ray, with its object."""
        for _ in range(layers):
            if (hit := self.first_hit(ray)) is None:
                return None
            point = hit[1]
            drops = self._obstacles.cast(point - self._origin + _DROP_ORIGINS, -UP_WORLD, 2 * _DROP_HEIGHT).distances
            if (np.abs(drops - _DROP_HEIGHT) < _DROP_SPREAD * _STEEPEST_SLOPE).sum() >= 2:
                return hit
            ray = Ray(point + _SKIN * ray.direction, ray.direction)
        return None

    def upright_hit(self, ray: Ray) -> Spot | None:
        """Where a ray meets an upright face. From a top it goes to the nearest edge that a person can get to."""
        if (hit := self.first_hit(ray)) is None:
            return None
        point = hit[1]
        normal = unit(self._offsets_from_surface([point - _SKIN * ray.direction])[0])
        if abs(normal[2]) < _MOST_UPRIGHT_RISE:
            return Spot(point, level(normal))
        return self._nearest_free_edge(point, level(-ray.direction)) if normal[2] > 0 else None

    def outward_at(self, point: Floats, likely: Floats) -> Floats | None:
        """The normal of the upright face that a point is on, if any. A face with no inside takes the `likely` side."""
        offset = self._offsets_from_surface([point - _UNDER_THE_EDGE])[0]
        if np.linalg.norm(offset) > _ON_THE_FACE:
            return None
        point = point - _UNDER_THE_EDGE - offset
        offsets = self._offsets_from_surface(point + _SKIN * _COMPASS)
        normal = offsets[np.linalg.norm(offsets, axis=1).argmax()] / _SKIN
        if np.linalg.norm(normal) < _MOST_UPRIGHT_RISE:  # a level ring around the point hardly leaves a level surface
            return None
        outward = level(normal if normal @ likely >= 0 else -normal)
        is_inward = self._is_enclosed(point, outward) and not self._is_enclosed(point, -outward)
        return -outward if is_inward else outward

    def towards_edge(self, point: Floats, towards_viewer: Floats) -> Floats:
        """The direction of the nearest edge of the level surface that a point is on."""
        return _COMPASS[_nearest_direction(self._edge_distances(point, _BACKREST_HEIGHT), towards_viewer)]

    def _nearest_free_edge(self, point: Floats, towards_viewer: Floats) -> Spot | None:
        distances = self._edge_distances(point, _DROP_HEIGHT)
        reach = _NO_EDGE + _STANDING_ROOM
        neighbours = self._everything.near(self._frame_to_world, point, reach)
        room = neighbours.cast(point - self._origin + _DROP_HEIGHT * UP_WORLD, _COMPASS, reach).distances
        distances[room < distances + _STANDING_ROOM] = _NO_EDGE
        index = _nearest_direction(distances, towards_viewer)
        if distances[index] == _NO_EDGE:
            return None
        outside = point + (distances[index] + _ON_THE_FACE) * _COMPASS[index] - _UNDER_THE_EDGE
        offset = self._offsets_from_surface([outside])[0]
        outward = level(offset)
        return Spot(point + ((outside - offset - point) @ outward) * outward, outward)

    def _edge_distances(self, point: Floats, headroom: float) -> Floats:
        """How far a surface goes on in each direction of the compass. It may rise by `headroom` on the way."""
        origins = point - self._origin + _COMPASS[:, None] * _EDGE_STEPS[:, None] + headroom * UP_WORLD
        falls = self._obstacles.cast(origins, -UP_WORLD, headroom + _LEAST_FALL).obstacles < 0
        return np.where(falls.any(axis=1), _EDGE_STEPS[falls.argmax(axis=1)], _NO_EDGE)

    def _offsets_from_surface(self, points: Floats | list[Floats]) -> Floats:
        """The vectors (N, 3) to some points from their nearest surfaces."""
        local = np.asarray(points) - self._origin
        return local - self._obstacles.nearest(local, _FURTHEST).points

    def _is_enclosed(self, point: Floats, side: Floats) -> bool:
        origin = point - self._origin + _ON_THE_FACE * side
        hits = self._obstacles.cast(origin, front_at(yaw_of(side) + _FAN), _FAN_REACH)
        return bool((hits.obstacles >= 0).sum() >= _ENCLOSING_HITS)


def click_for(interaction: Interaction, scene: Scene, ray: Ray, skeleton: Skeleton | None = None) -> Click | None:
    """Where a click puts a new socket of an interaction. It is None if the ray meets no surface that suits it."""
    anchor = interaction.anchor
    assert anchor is not None
    crossed, entry_world = _crossed_solids(scene, ray)
    if not crossed:
        return None
    surfaces = Surfaces(Surroundings(scene).only_parts(crossed), entry_world)
    hit = surfaces.first_hit(ray) if anchor.follows is Follows.SIDE else surfaces.level_hit(ray)
    if hit is None:
        return None
    name, point = hit
    piece = piece_containing(scene, name)
    furniture = Surfaces.of_piece(scene, piece, point)
    if anchor.follows is Follows.SIDE:
        spot = furniture.upright_hit(ray)
        if spot is None or spot.point[2] < piece.floor + _LOWEST_EDGE:
            return None
        point, outward = spot
    elif interaction.has_seat:
        outward = _front_of_nearest(
            find_seats(piece, skeleton.size if skeleton else 1.0).slots, scene, point, _SAME_SEAT
        )
    elif interaction.from_a_seat is not None and (finder := finder_of(interaction)) is not None:
        found = finish(finder.propose(scene, piece, skeleton or skeleton_of(scene.settings), interaction))
        outward = _front_of_nearest(found.slots, scene, point, _SAME_BED)
    else:
        outward = None
    if outward is None:
        outward = furniture.towards_edge(point, level(-ray.direction))
    return Click(object_name=name, point_world=point, front_world=outward if anchor.faces_away else -outward)


def _crossed_solids(scene: Scene, ray: Ray) -> tuple[list[SceneObject], Floats]:
    """The solids whose boxes a ray goes through, and where it enters the first."""
    bounds = (scene.solid_bounds_world - ray.origin) / np.where(ray.direction == 0, _PARALLEL**2, ray.direction)
    enter = np.maximum(bounds.min(axis=1).max(axis=1), 0.0)
    leave = bounds.max(axis=1).min(axis=1)
    crossed = np.flatnonzero(leave >= enter - _SKIN)
    return [scene.solids[index] for index in crossed], ray.origin + min(enter[crossed], default=0.0) * ray.direction


def _front_of_nearest(found: Sequence[Slot], scene: Scene, point: Floats, within: float) -> Floats | None:
    """The front of a slot that a finder sees near a point, if it sees one."""
    seats = [slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world) for slot in found]
    nearest = min(seats, key=lambda seat: float(np.linalg.norm(seat.position - point)), default=None)
    if nearest is None or np.linalg.norm(nearest.position - point) >= within:
        return None
    return np.array(nearest.front)


def _nearest_direction(distances: Floats, towards_viewer: Floats) -> int:
    """A straight edge is about equally near over a span of directions, whose middle is square to it."""
    smooth = np.mean([np.roll(distances, shift) for shift in range(-_EDGE_SPAN, _EDGE_SPAN + 1)], axis=0)
    return int((smooth - _VIEWER_BONUS * _COMPASS @ towards_viewer).argmin())
