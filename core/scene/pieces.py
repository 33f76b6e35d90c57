"""Which objects make up one piece of furniture.

A chair may come as one mesh, or as a seat, a back and four legs, with or without a parent. Parts that cannot stand
alone join what they touch. Things that can, such as a table and the chair pushed under it, stay apart.
Where a file says what is a whole thing and what rests on what, nothing is guessed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..base.arrays import TINY, Floats
from .floors import NARROWEST_FLOOR, SMALLEST_FLOOR, floor_height
from .model import Role, Scene, SceneObject

_TOUCH = 0.02
_LARGEST_FURNITURE = (5.0, 5.0, 2.2)
_SMALLEST_STANDING = (0.28, 0.28, 0.25)
_ON_FLOOR = 0.05
_OFF_THE_FLOOR = 0.15
_OVERHANG = 0.15
_NEIGHBOURHOOD = 0.3
_THICKEST_MAT = 0.03
_SMALLEST_MAT = 0.7  # m², more than the base plate of a swivel chair
_THICKEST_FLOORING = 0.15
_OWN_FOOTPRINT_SHARED = 0.7
_HOST_FOOTPRINT_SHARED = 0.5

Group = list[SceneObject]


@dataclass(frozen=True, eq=False)
class Piece:
    """`owner` is the object that carries its sockets: the parent of exactly these members, else the largest."""

    owner: SceneObject
    members: tuple[SceneObject, ...]
    floor: float

    @cached_property
    def bounds_world(self) -> Floats:
        return bounds_of(self.members)

    @property
    def largest(self) -> SceneObject:
        return _largest(self.members)


_pieces: WeakKeyDictionary[Scene, dict[str, Piece]] = WeakKeyDictionary()


def bounds_of(objects: Iterable[SceneObject]) -> Floats:
    corners = np.concatenate([item.bounds_world for item in objects])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def piece_of(scene: Scene, members: Iterable[SceneObject], owner: SceneObject | None = None) -> Piece:
    group = tuple(members)
    return Piece(owner=owner or _owner(scene, group), members=group, floor=_floor_of(scene, group))


def find_pieces(scene: Scene) -> list[Piece]:
    """Every solid belongs to one piece. Pieces come in the scene's order."""
    return [piece_of(scene, group) for group in _groups(scene, scene.solids)]


def piece_containing(scene: Scene, name: str) -> Piece:
    """The piece that an object, or the largest solid under it, is part of. It looks at its neighbourhood alone."""
    known = _pieces.setdefault(scene, {})
    if name not in known:
        known[name] = _piece_around(scene, name)
    return known[name]


def _piece_around(scene: Scene, name: str) -> Piece:
    family = [scene[member] for member in scene.family(name) if scene[member].mesh is not None]
    largest = _largest(family)
    low, high = bounds_of(family)
    near = (
        scene.solids_within(low - _NEIGHBOURHOOD, high + _NEIGHBOURHOOD) if is_furniture_sized(largest) else [largest]
    )
    return piece_of(scene, next(group for group in _groups(scene, near) if largest in group), scene[name])


def _groups(scene: Scene, solids: Sequence[SceneObject]) -> list[Group]:
    unknown = [item for item in solids if item.role is Role.UNKNOWN]
    small = [item for item in unknown if is_furniture_sized(item)]
    touching = _touching(small)
    groups = [[item] for item in unknown if not is_furniture_sized(item)]
    groups += _with_their_loads(scene, [item for item in solids if item.role is not Role.UNKNOWN])
    for cluster in _connected(small, touching):
        groups += [cluster] if len(cluster) == 1 else _split(scene, cluster, touching)
    order = {item: index for index, item in enumerate(solids)}
    return sorted((sorted(group, key=order.__getitem__) for group in groups), key=lambda group: order[group[0]])


def _with_their_loads(scene: Scene, wholes: Group) -> list[Group]:
    """A pillow joins the sofa that it rests on. A chair on a rug or a platform stays apart."""
    hosts = {item.name: item for item in wholes if item.role is Role.WHOLE and is_furniture_sized(item)}

    def host_of(item: SceneObject) -> Group:
        host = hosts.get(item.rests_on or "")
        return [host] if host and item.bounds_world[0, 2] - _floor_of(scene, [item]) > _OFF_THE_FLOOR else []

    return _connected(wholes, {item: host_of(item) for item in wholes})


def _split(scene: Scene, cluster: Group, touching: dict[SceneObject, Group]) -> list[Group]:
    floor = _floor_of(scene, cluster)
    mats = [item for item in cluster if _is_mat(item, floor)]
    cluster = [item for item in cluster if item not in mats]

    def stands(group: Group) -> bool:
        bounds = bounds_of(group)
        return bool(bounds[0, 2] < floor + _ON_FLOOR and (np.ptp(bounds, axis=0) >= _SMALLEST_STANDING).all())

    parts = {item: _assembly(scene, item) for item in cluster if not stands([item])}
    kin = {item: [b for b in touching[item] if b in parts and _related(parts[item], parts[b])] for item in parts}
    groups = [[item] for item in cluster if item not in parts] + _connected(list(parts), kin)
    pieces: list[Group] = []
    for group in sorted(groups, key=lambda group: (not stands(group), -_footprint(bounds_of(group)))):
        neighbours = {other for item in group for other in touching[item]}
        near = [piece for piece in pieces if neighbours.intersection(piece)]
        hosts = [piece for piece in near if _belongs(bounds_of(group), bounds_of(piece), stands(group))]
        if hosts:
            max(hosts, key=lambda host: _shared(bounds_of(group), bounds_of(host)).prod()).extend(group)
        else:
            pieces.append(group)
    return pieces + [[mat] for mat in mats]


def _is_mat(item: SceneObject, floor: float) -> bool:
    """A rug too small to count as a floor. Feet rest on it, so it is no part of what stands on it."""
    if item.mesh is None or abs(item.bounds_world[1, 2] - floor) > _ON_FLOOR:
        return False
    thickness, *sides = np.sort(np.ptp(item.mesh.bounds, axis=0) * np.linalg.norm(item.linear, axis=0))
    return bool(thickness <= _THICKEST_MAT and np.prod(sides) >= _SMALLEST_MAT)


def _belongs(bounds: Floats, host: Floats, stands: bool) -> bool:
    if stands:  # a frame and its legs stand on much the same spot
        least = max(_OWN_FOOTPRINT_SHARED * _footprint(bounds), _HOST_FOOTPRINT_SHARED * _footprint(host))
        return bool(_shared(bounds, host)[:2].prod() > least)
    centre = bounds[:, :2].mean(axis=0)
    return bool(((host[0, :2] - _OVERHANG < centre) & (centre < host[1, :2] + _OVERHANG)).all())


def _assembly(scene: Scene, item: SceneObject) -> list[str]:
    """An object's ancestors, from the first that holds other solids too."""
    chain = [item.name, *scene.ancestors(item.name)]
    for index, name in enumerate(chain):
        if sum(scene[member].mesh is not None for member in scene.family(name)) > 1:
            return chain[index:]
    return []


def _related(a: list[str], b: list[str]) -> bool:
    return a == b or bool(a and b and (a[0] in b or b[0] in a))


def _owner(scene: Scene, group: tuple[SceneObject, ...]) -> SceneObject:
    largest = _largest(group)
    if len(group) > 1:
        for name in (largest.name, *scene.ancestors(largest.name)):
            solids = {scene[member] for member in scene.family(name) if scene[member].mesh is not None}
            if len(solids) > 1 and solids <= set(group):
                return scene[name]
    return largest


def _touching(objects: Group) -> dict[SceneObject, Group]:
    touching: dict[SceneObject, Group] = {item: [] for item in objects}
    bounds = np.array([item.bounds_world for item in objects]).reshape(-1, 2, 3)
    centres = bounds.mean(axis=1)
    diagonals = np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1)
    # Each pair is met from its larger side, whose diagonal spans the distance between their centres.
    for index, near in enumerate(KDTree(centres).query_ball_point(centres, diagonals + 2 * _TOUCH)):
        gaps = np.maximum(bounds[near, 0] - bounds[index, 1], bounds[index, 0] - bounds[near, 1]).max(axis=1)
        for other in np.array(near)[gaps < _TOUCH]:
            a = objects[index]
            b = objects[other]
            if (diagonals[other], other) < (diagonals[index], index) and _boxes_touch(a, b):
                touching[a].append(b)
                touching[b].append(a)
    return touching


def _boxes_touch(a: SceneObject, b: SceneObject) -> bool:
    """Along the objects' own axes, so that turning a room changes nothing."""
    axes = np.c_[a.linear, b.linear]
    axes = axes / np.maximum(np.linalg.norm(axes, axis=0), TINY)
    first = a.corners_world @ axes
    second = b.corners_world @ axes
    return bool(np.maximum(first.min(0) - second.max(0), second.min(0) - first.max(0)).max() < _TOUCH)


def _connected(objects: Group, links: dict[SceneObject, Group]) -> list[Group]:
    index = {item: number for number, item in enumerate(objects)}
    pairs = np.array([(index[a], index[b]) for a in objects for b in links[a]], int).reshape(-1, 2)
    count, labels = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(objects),) * 2))
    groups: list[Group] = [[] for _ in range(count)]
    for item, label in zip(objects, labels, strict=True):
        groups[label].append(item)
    return groups


def _floor_of(scene: Scene, group: Iterable[SceneObject]) -> float:
    return floor_height(scene, bounds_of(group), {item.name for item in group})


def is_furniture_sized(item: SceneObject) -> bool:
    size = np.ptp(item.bounds_world, axis=0)
    is_flooring = (
        size[2] < _THICKEST_FLOORING and size[:2].prod() >= SMALLEST_FLOOR and size[:2].min() >= NARROWEST_FLOOR
    )
    return bool((size <= _LARGEST_FURNITURE).all() and not is_flooring)


def _largest(group: Iterable[SceneObject]) -> SceneObject:
    return max(group, key=lambda item: (np.ptp(item.bounds_world, axis=0) + _TOUCH).prod())


def _footprint(bounds: Floats) -> float:
    return float(np.ptp(bounds[:, :2], axis=0).prod())


def _shared(a: Floats, b: Floats) -> Floats:
    """The size (3,) of what two boxes have in common, counting a touch."""
    return np.maximum(np.minimum(a[1], b[1]) - np.maximum(a[0], b[0]) + _TOUCH, 0.0)
