"""Which objects make up one piece of furniture.

A chair may come as one mesh, or as a seat, a back and four legs, with or without a parent. Parts that cannot stand
alone join what they touch. Things that can, such as a table and the chair pushed under it, stay apart.
Where a file says what is a whole thing and what rests on what, nothing is guessed.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.stepwise import Stepwise, finish
from .assembly import SORTING, Pair, assemble
from .box_index import BoxIndex
from .floors import NARROWEST_FLOOR, SMALLEST_FLOOR, floor_height, is_floor
from .footprints import footprint_of
from .links import linked_groups
from .model import Role, Scene, SceneObject, bounds_of_points
from .touching import TOUCH, gap_between, pairs_with_touching_boxes

_LARGEST_FURNITURE = (5.0, 5.0, 2.2)
_TALLEST_SCATTERED = 1.4
_OFF_THE_FLOOR = 0.15
_NEIGHBOURHOOD = 0.3
_THICKEST_FLOORING = 0.15
_SCATTERED_ALIKE = 0.6  # of the larger footprint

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

    @property
    def being_looked_at(self) -> str:
        """The words for a step of work on it."""
        return f"Looking at {self.owner.name}"


_pieces: WeakKeyDictionary[Scene, dict[str, Piece]] = WeakKeyDictionary()
_neighbourhoods: WeakKeyDictionary[Scene, dict[tuple[SceneObject, ...], list[Group]]] = WeakKeyDictionary()
_all_pieces: WeakKeyDictionary[Scene, tuple[list[Piece], BoxIndex]] = WeakKeyDictionary()


def bounds_of(objects: Iterable[SceneObject]) -> Floats:
    return bounds_of_points(np.concatenate([item.bounds_world for item in objects]))


def piece_of(scene: Scene, members: Iterable[SceneObject], owner: SceneObject | None = None) -> Piece:
    group = tuple(members)
    return Piece(owner=owner or _owner(scene, group), members=group, floor=_floor_of(scene, group))


def find_pieces(scene: Scene) -> list[Piece]:
    """Every solid belongs to one piece. Pieces come in the scene's order."""
    return finish(find_pieces_stepwise(scene))


def find_pieces_stepwise(scene: Scene) -> Stepwise[list[Piece]]:
    if scene not in _all_pieces:
        pieces = []
        for group in (yield from _groups(scene, scene.solids)):
            yield SORTING
            pieces.append(piece_of(scene, group))
        bounds = np.array([piece.bounds_world for piece in pieces]).reshape(-1, 2, 3)
        _all_pieces.setdefault(scene, (pieces, BoxIndex(bounds)))
    return list(_all_pieces[scene][0])


def pieces_within(scene: Scene, low_world: ArrayLike, high_world: ArrayLike) -> list[Piece]:
    """Those of `find_pieces` whose boxes meet a box."""
    if scene not in _all_pieces:
        find_pieces(scene)
    pieces, index = _all_pieces[scene]
    return [pieces[number] for number in index.meeting(low_world, high_world)]


def piece_containing(scene: Scene, name: str) -> Piece:
    """The piece that an object, or the largest solid under it, is part of. It looks at its neighbourhood alone."""
    return finish(piece_containing_stepwise(scene, name))


def piece_containing_stepwise(scene: Scene, name: str) -> Stepwise[Piece]:
    known = _pieces.setdefault(scene, {})
    if name not in known:
        known.setdefault(name, (yield from _piece_around(scene, name)))
    return known[name]


def _piece_around(scene: Scene, name: str) -> Stepwise[Piece]:
    family = scene.solids_under(name)
    largest = _largest(family)
    group = [largest]
    near: Group = []
    # A piece may reach far from the part that was named, so the neighbourhood grows with it.
    while _may_join_others(scene, largest):
        low, high = bounds_of([*family, *group])
        wider = scene.solids_within(low - _NEIGHBOURHOOD, high + _NEIGHBOURHOOD)
        if set(wider) <= set(near):
            break
        near = sorted({*near, *wider}, key=lambda item: scene.numbers[item.name])
        sorted_out = _neighbourhoods.setdefault(scene, {})
        if (key := tuple(near)) not in sorted_out:  # the parts of one thing all end with the same neighbourhood
            sorted_out[key] = yield from _groups(scene, near)
        group = next(group for group in sorted_out[key] if largest in group)
    return piece_of(scene, group, scene[name])


def _groups(scene: Scene, solids: Sequence[SceneObject]) -> Stepwise[list[Group]]:
    parts: Group = []
    large: Group = []
    for item in solids:
        if item.role is Role.UNKNOWN:
            yield SORTING
            (parts if _is_part(scene, item) else large).append(item)
    groups = _with_their_loads(scene, [item for item in solids if item.role is not Role.UNKNOWN])
    scattered = pairs_with_touching_boxes([item for item in large if _is_scattered(scene, item)])
    groups += _connected(large, [pair for pair in scattered if _are_scattered_alike(*pair)])
    pairs = pairs_with_touching_boxes(parts)
    clusters = _connected(parts, pairs)
    number_of = {item: number for number, cluster in enumerate(clusters) for item in cluster}
    pairs_in: list[list[Pair]] = [[] for _ in clusters]
    for pair in pairs:
        pairs_in[number_of[pair[0]]].append(pair)
    for cluster, own_pairs in zip(clusters, pairs_in, strict=True):
        if own_pairs:
            groups += yield from assemble(scene, cluster, own_pairs, _floor_of(scene, cluster))
        else:
            groups.append(cluster)
    order = {item: index for index, item in enumerate(solids)}
    return sorted((sorted(group, key=order.__getitem__) for group in groups), key=lambda group: order[group[0]])


def _may_join_others(scene: Scene, item: SceneObject) -> bool:
    return _is_part(scene, item) or _is_scattered(scene, item)


def _is_part(scene: Scene, item: SceneObject) -> bool:
    """A mattress or a large table top has the shape of flooring, but is off the floor."""
    return is_furniture_sized(item) or (_is_small(item) and not is_floor(scene, item))


def _is_small(item: SceneObject) -> bool:
    return all(size <= largest for size, largest in zip(item.size_world, _LARGEST_FURNITURE, strict=True))


def _is_scattered(scene: Scene, item: SceneObject) -> bool:
    """Where a room is split by material, one object may hold all its chairs' seats, and another all their frames."""
    return item.size_world[2] < _TALLEST_SCATTERED and not is_floor(scene, item)


def _are_scattered_alike(a: SceneObject, b: SceneObject) -> bool:
    first = footprint_of([a])
    second = footprint_of([b])
    is_alike = first.area_shared_with(second) > _SCATTERED_ALIKE * max(first.area, second.area)
    return is_alike and gap_between(a, b) < TOUCH


def _with_their_loads(scene: Scene, wholes: Group) -> list[Group]:
    """A pillow joins the sofa that it rests on. A chair on a rug or a platform stays apart."""
    hosts = {item.name: item for item in wholes if item.role is Role.WHOLE and is_furniture_sized(item)}

    def host_of(item: SceneObject) -> Group:
        host = hosts.get(item.rests_on or "")
        return [host] if host and item.bounds_world[0, 2] - _floor_of(scene, [item]) > _OFF_THE_FLOOR else []

    return _connected(wholes, [(item, host) for item in wholes for host in host_of(item)])


def _owner(scene: Scene, group: tuple[SceneObject, ...]) -> SceneObject:
    largest = _largest(group)
    if len(group) > 1:
        for name in (largest.name, *scene.ancestors(largest.name)):
            if 1 < scene.solid_counts[name] <= len(group) and set(scene.solids_under(name)) <= set(group):
                return scene[name]
    return largest


def _connected(objects: Group, links: Sequence[Pair]) -> list[Group]:
    index = {item: number for number, item in enumerate(objects)}
    labels = linked_groups(len(objects), [(index[a], index[b]) for a, b in links]).tolist()
    groups: list[Group] = [[] for _ in range(max(labels, default=-1) + 1)]
    for item, label in zip(objects, labels, strict=True):
        groups[label].append(item)
    return groups


def _floor_of(scene: Scene, group: Iterable[SceneObject]) -> float:
    return floor_height(scene, bounds_of(group), {item.name for item in group})


def is_furniture_sized(item: SceneObject) -> bool:
    if not _is_small(item):
        return False
    length, width, height = item.size_world
    if height >= _THICKEST_FLOORING or length * width < SMALLEST_FLOOR:
        return True
    footprint = footprint_of([item])
    return footprint.area < SMALLEST_FLOOR or footprint.width < NARROWEST_FLOOR


def _largest(group: Iterable[SceneObject]) -> SceneObject:
    return max(group, key=lambda item: math.prod(size + TOUCH for size in item.size_world))
