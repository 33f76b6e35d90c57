"""Places to lean: stretches of bare wall, and the edges of counters, with free floor in front."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Floats, area_vectors, vec3
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, Frame, front_at, stance_to_world, transform_points, yaw_of
from ...base.curves import runs
from ...base.stepwise import Stepwise
from ...body.skeleton import Skeleton
from ...interactions.interaction import Interaction
from ...scene.model import Role, Scene, SceneObject
from ...scene.obstacles import Obstacles
from ...scene.open_ground import STEP_OVER, is_open_ground
from ...scene.pieces import Piece, find_pieces_stepwise
from ...scene.surroundings import Surroundings
from ...schemas import ObjectSocket, Proposal, Slot
from ..fitting.probes import lattice
from .finder import Finder, noun_in

# Heights and widths are an adult's metres.
_COUNTER_HEIGHTS = (0.87, 1.13)
_FACED_FROM = 0.97  # a higher counter is leant on rather than against
_COUNTER_DEPTHS = (0.04, 0.15, 0.28)
_WALL_HEIGHTS = (0.85, 1.1, 1.3, 1.5, 1.7)
_SHOULDER_HEIGHT = 1.3
_BODY_HEIGHTS = (0.2, 0.4, 0.6, 0.75, *_WALL_HEIGHTS)
_NARROWEST_PLACE = 0.75
_PLACES_APART = 1.5
_ROOM_IN_FRONT = 0.9
_FLUSH_WITHIN = 0.025
_THINNEST_PICTURE = 0.002
_LEVEL_WITHIN = 0.015
_STEP = 0.05
_UPRIGHT_WITHIN = 0.1  # the upward part of a face's normal
_YAW_BIN = np.radians(2)
_SMALLEST_FACE = 0.012  # m², as the edge of a thin worktop is
_LONGEST_FACE = 200.0
_OPENINGS = ("door", "doors", "window", "windows", "curtain", "curtains")  # flat, but only used if asked for
_MOST_FACES = 40
_MOST_OFFSETS = 2.0**32
_MOST_SLOTS = 12


class Face(NamedTuple):
    """An upright plane, as a stance frame that stands at one end of it and looks away from it."""

    stance_to_world: Floats
    length: float


class _Place(NamedTuple):
    position_world: Floats
    outward_world: Floats
    counter_height: float | None
    has_floor: bool
    width: float


def _pieces(scene: Scene, names: Collection[str] | None) -> Stepwise[list[Piece]]:
    pieces = yield from find_pieces_stepwise(scene)
    if names is not None:
        return [piece for piece in pieces if any(item.name in names for item in piece.members)]
    large = (piece for piece in pieces if np.ptp(piece.bounds_world, axis=0).max() > _NARROWEST_PLACE)
    solid = (piece for piece in large if piece.owner.role not in (Role.STAND_IN, Role.MOUNTED))
    return [piece for piece in solid if not noun_in(piece.owner.label, _OPENINGS)]


def _propose(scene: Scene, piece: Piece, skeleton: Skeleton, interaction: Interaction) -> Stepwise[Proposal]:
    """The widest stretches come first. Where there is a modelled floor, those without it are outside the room."""
    size = skeleton.size
    found: list[_Place] = []
    for face in upright_faces(piece, size):
        yield piece.being_looked_at
        found += _places(Surroundings(scene), piece, face, size)
    has_floor = not found or any(place.has_floor for place in found) or not is_open_ground(scene, piece.floor)
    kept: list[_Place] = []
    for place in sorted(found, key=lambda place: -round(place.width, 2)):
        if (
            len(kept) < _MOST_SLOTS
            and place.has_floor == has_floor
            and not any(_crowds(place, other, size) for other in kept)
        ):
            kept.append(place)
    slots = (_slot(piece, place, interaction, f"slot{number}", size) for number, place in enumerate(kept))
    refusal = "it has no bare wall and no counter's edge that is wide enough, with free floor in front"
    return Proposal(tuple(slots), None if kept else refusal)


def upright_faces(piece: Piece, size: float) -> Iterator[Face]:
    """The largest upright planes that reach a counter's height, each from both sides, since windings are not read."""
    origin = np.r_[piece.bounds_world[:, :2].mean(axis=0), piece.floor]
    band = (_COUNTER_HEIGHTS[0] * size, _WALL_HEIGHTS[-1] * size)
    triangles = np.concatenate([_triangles_in_band(item, origin, *band) for item in piece.members])
    normals = area_vectors(triangles)
    areas = np.linalg.norm(normals, axis=1)
    counts = np.abs(normals[:, 2]) < areas * _UPRIGHT_WITHIN
    triangles, areas = triangles[counts], areas[counts]
    yaws = (yaw_of(normals[counts]) + _YAW_BIN / 2) % np.pi - _YAW_BIN / 2
    offsets = (triangles.mean(axis=1) * front_at(yaws)).sum(axis=1)
    bins = np.round(yaws / _YAW_BIN) * _MOST_OFFSETS + np.round(offsets / _FLUSH_WITHIN)
    planes = np.unique(bins, return_inverse=True)[1]
    totals = np.bincount(planes, areas)
    for plane in np.argsort(-totals.round(4), kind="stable")[:_MOST_FACES]:
        own = planes == plane
        if totals[plane] < _SMALLEST_FACE:
            return
        normal = front_at(np.average(yaws[own], weights=areas[own]))
        for outward in (normal, -normal):
            to_piece = stance_to_world(np.zeros(3), outward)
            along, _, ahead = (triangles[own].reshape(-1, 3) @ to_piece[:3, :3]).T
            if _NARROWEST_PLACE * size <= np.ptp(along) <= _LONGEST_FACE:
                corner = origin + transform_points(to_piece, (along.min(), 0.0, np.median(ahead)))
                yield Face(stance_to_world(corner, outward), float(np.ptp(along)))


def _triangles_in_band(item: SceneObject, origin_world: Floats, low: float, high: float) -> Floats:
    """Those (N, 3, 3) that reach between two heights, all from an origin."""
    assert item.mesh is not None
    vertices = item.vertices_world() - origin_world
    heights = vertices[:, 2].take(item.mesh.faces.T)
    return vertices[item.mesh.faces[(heights.max(axis=0) > low) & (heights.min(axis=0) < high)]]


def _places(surroundings: Surroundings, piece: Piece, face: Face, size: float) -> Iterator[_Place]:
    """Spread evenly along each stretch that will do."""
    count = int(face.length / _STEP + 0.01)
    along = face.length / 2 + _STEP * (np.arange(count) - (count - 1) / 2)
    ends = transform_points(face.stance_to_world, [(0.0, 0.0, 0.0), (face.length, 0.0, 0.0)])
    everything = surroundings.around(face.stance_to_world, _ROOM_IN_FRONT, ends)
    is_free = _is_free(everything, along, size)
    if not is_free.any():
        return
    own = surroundings.only_parts(piece.members).around(face.stance_to_world, _ROOM_IN_FRONT, ends)
    tops = _counter_tops(everything, own, along, size)
    own_face, any_face = (_face_at(one, along, size * np.array(_WALL_HEIGHTS)) for one in (own, everything))
    is_wall = (np.abs(own_face).max(axis=1) < _FLUSH_WITHIN) & ((any_face - own_face).max(axis=1) < _THINNEST_PICTURE)
    ground = everything.cast(lattice(left=along, up=STEP_OVER, ahead=_ROOM_IN_FRONT / 2), -UP_STANCE, 2 * STEP_OVER)
    for suits in (is_wall, np.isfinite(tops)):
        for first, last in runs(suits & is_free):
            width = (last - first + 1) * _STEP
            number = max(int(width / (_PLACES_APART * size)), 1) if width >= _NARROWEST_PLACE * size else 0
            for share in (np.arange(number) + 0.5) / max(number, 1):
                middle = along[first] - _STEP / 2 + share * width
                row = int(np.abs(along - middle).argmin())
                top = None if suits is is_wall else float(tops[row])
                yield _Place(
                    position_world=transform_points(face.stance_to_world, (middle, top or _SHOULDER_HEIGHT * size, 0)),
                    outward_world=face.stance_to_world[:3, 2],
                    counter_height=top,
                    has_floor=bool(ground.obstacles[row].min() >= 0),
                    width=width,
                )


def _face_at(obstacles: Obstacles, along: Floats, heights: Floats) -> Floats:
    """How far (N, H) the first surface stands out from the plane, as seen from the room."""
    origins = lattice(left=along, up=heights, ahead=_ROOM_IN_FRONT)
    return _ROOM_IN_FRONT - obstacles.cast(origins, -AHEAD_STANCE, 2 * _ROOM_IN_FRONT).distances[..., 0]


def _is_free(everything: Obstacles, along: Floats, size: float) -> Bools:
    """Nothing hangs on the face or stands before it. Rays from above find the tops that level ones slip past."""
    is_bare = _face_at(everything, along, size * np.array(_BODY_HEIGHTS)).max(axis=1) < _FLUSH_WITHIN
    if not is_bare.any():
        return is_bare
    top = size * _WALL_HEIGHTS[-1]
    origins = lattice(left=along, up=top, ahead=np.linspace(2 * _FLUSH_WITHIN, _ROOM_IN_FRONT, 6))
    return is_bare & (everything.cast(origins, -UP_STANCE, top - 2 * STEP_OVER).obstacles < 0).all(axis=(1, 2))


def _counter_tops(everything: Obstacles, own: Obstacles, along: Floats, size: float) -> Floats:
    """The height (N,) of a clear, level top of the piece that ends at the face, or NaN."""
    low, high = size * np.array(_COUNTER_HEIGHTS)
    above = high + size * _NARROWEST_PLACE / 3
    origins = lattice(left=along, up=above, ahead=-size * np.array(_COUNTER_DEPTHS))
    tops, own_tops = (above - one.cast(origins, -UP_STANCE, above).distances[:, 0] for one in (everything, own))
    is_level = (tops.max(axis=1) - own_tops.min(axis=1)) < _LEVEL_WITHIN
    return np.where(is_level & (low < tops[:, 0]) & (tops[:, 0] < high), tops[:, 0], np.nan)


def _crowds(place: _Place, other: _Place, size: float) -> bool:
    is_same_side = place.outward_world @ other.outward_world > -0.5
    return bool(
        is_same_side and np.linalg.norm((place.position_world - other.position_world)[:2]) < _NARROWEST_PLACE * size
    )


def _slot(piece: Piece, place: _Place, interaction: Interaction, name: str, size: float) -> Slot:
    """A counter may be used with the back to it or facing it, and a wall only with the back."""
    assert interaction.anchor is not None
    fronts = [place.outward_world]
    if place.counter_height is not None:
        fronts.insert(0 if place.counter_height > _FACED_FROM * size else 1, -place.outward_world)
    sockets = (ObjectSocket(vec3(place.position_world), vec3(front), frame=Frame.WORLD) for front in fronts)
    first, *others = ({interaction.anchor.name: one.to_object(piece.owner.object_to_world)} for one in sockets)
    return Slot(interaction.name, piece.owner.name, name, first, tuple(others), confidence=0.8, source="geometry")


FINDER = Finder(pieces=_pieces, propose=_propose)
