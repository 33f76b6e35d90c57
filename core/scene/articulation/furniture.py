"""Which parts belong to which piece of furniture."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Floats
from ...base.coordinates import transform_points
from ..footprints import footprint_of
from ..model import Role, Scene, SceneObject
from ..pieces import piece_containing
from .anatomy import Anatomy, all_shut, jointed, moving_solids
from .cutting import own_name
from .panels import Panel

_ON_ITS_CARCASS = 0.06
_DEEPEST_CARCASS = 1.5
_WALL_HEIGHT = 2.45
_THICKEST_WALL = 0.4
_ON_A_PART = 0.25


def _holds(item: SceneObject, point_world: Floats, within: float) -> bool:
    """Whether a point lies in an object's outline and between its heights, or nearly."""
    low, high = item.bounds_world
    if (point_world < low - within).any() or (point_world > high + within).any():
        return False
    return bool(footprint_of([item]).outside(point_world[:2]) <= within)


def is_on(panel: Panel, item: SceneObject) -> bool:
    return _holds(item, panel.centre_world, _ON_ITS_CARCASS + panel.thickness / 2)


def carcasses_of(scene: Scene, panel: Panel) -> list[SceneObject]:
    """What a shut panel is set in or on, but for walls and whole rooms."""
    near = scene.solids_within(*panel.bounds_world(_ON_ITS_CARCASS, _ON_ITS_CARCASS))
    return [item for item in near if is_on(panel, item) and not _is_building(item)]


def _is_building(item: SceneObject) -> bool:
    width = footprint_of([item]).width
    is_wall = np.ptp(item.bounds_world[:, 2]) > _WALL_HEIGHT and width < _THICKEST_WALL
    return bool(item.role is Role.STRUCTURE or width > _DEEPEST_CARCASS or is_wall)


def furniture_of(scene: Scene, name: str) -> list[SceneObject]:
    """An object with what hangs from it and, unless that is a whole thing with its own doors, the rest of its piece."""
    shut = all_shut(scene)
    name = own_name(shut, name)
    members = shut.solids_under(name)
    moving = {part: moving_solids(shut, part) for part in jointed(shut)}
    own_parts = [part for part, solids in moving.items() if not set(solids).isdisjoint(members)]
    is_all_moving = {item for part in own_parts for item in moving[part]} >= set(members)
    if members and (is_all_moving or not own_parts):
        if own_parts:
            members += [item for part in own_parts for item in carcasses_of(shut, Anatomy(shut, part).shut)]
        members += piece_containing(shut, name).members
    return [scene[name] for name in dict.fromkeys(item.name for item in members)]


def furniture_among(scene: Scene, names: Iterable[str]) -> Iterator[tuple[str, list[SceneObject]]]:
    """Each piece of furniture once, with the first of some names that is of it."""
    seen: set[str] = set()
    for name in names:
        if name not in seen:
            members = furniture_of(scene, name)
            seen.update(item.name for item in members)
            yield name, members


def parts_of(scene: Scene, name: str) -> list[str]:
    """The jointed objects of the furniture that an object belongs to, in the scene's order."""
    members = furniture_of(scene, name)
    own = scene[own_name(scene, name)]
    is_whole = own.mesh is not None and any(own_name(scene, part) == own.name != part for part in jointed(scene))
    moving = {item for part in jointed(scene) for item in moving_solids(scene, part)}
    bodies = [item for item in ([own] if is_whole else members) if item not in moving]
    return [part for part in jointed(scene) if _belongs(scene, part, members, bodies)]


def _belongs(scene: Scene, part: str, members: Iterable[SceneObject], bodies: list[SceneObject]) -> bool:
    if not set(moving_solids(scene, part)).isdisjoint(members):
        return True
    low, high = scene[part].bounds_world
    near = [
        item for item in bodies if (item.bounds_world[0] < high + 1).all() and (item.bounds_world[1] > low - 1).all()
    ]
    return bool(near) and any(is_on(Anatomy(scene, part).shut, item) for item in near)


def part_at(scene: Scene, name: str, point_world: ArrayLike) -> str | None:
    """The part of an object's furniture that a handle's socket is on: the nearest, as the parts stand now."""
    gaps = {}
    for part in parts_of(scene, name):
        panel = Anatomy(scene, part).panel_now
        point = transform_points(panel.from_world, point_world)
        gaps[part] = float(np.linalg.norm(point - np.clip(point, *panel.bounds)))
    nearest = min(gaps, key=gaps.__getitem__, default=None)
    return nearest if nearest is not None and gaps[nearest] <= _ON_A_PART else None
