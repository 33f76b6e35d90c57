"""Gives a scene's doors and drawers their joints."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary, ref

import numpy as np

from ...base.arrays import vec3
from ..joints import JointKind
from ..model import Scene, SceneObject
from ..pieces import bounds_of
from ..surroundings import Surroundings
from .anatomy import Anatomy, all_shut, jointed, moving_solids
from .cutting import own_name, with_parts
from .furniture import carcasses_of, furniture_among, is_on
from .guessing import parts_in
from .panels import SHORTEST_ROOM_DOOR
from .parts import Part
from .ranges import free_range
from .shells import Shell, shells_of

_BESIDE = 0.06
_LEAST_TURN = np.radians(35)
_LEAST_SLIDE = 0.08

_articulated: WeakKeyDictionary[Scene, dict[frozenset[str], Scene | None]] = WeakKeyDictionary()
_doorways: WeakKeyDictionary[SceneObject, tuple[Hashable, list[str]]] = WeakKeyDictionary()


def articulated(scene: Scene, names: Iterable[str] | None = None) -> Scene:
    """The scene with a joint on each door, drawer and flap of the furniture that has any of some objects, or of all.

    A part that is only some shells of an object is cut out of it, as a child. Joints that are there stay. Objects that
    do not change are the same objects, and if none changes this is the same scene.
    """
    wanted = frozenset(item.name for item in scene.objects) if names is None else frozenset(names)
    known = _articulated.setdefault(scene, {})
    if wanted not in known:
        found = _with_joints(scene, _found(scene, wanted))
        known[wanted] = None if found is scene else found
        _articulated.setdefault(found, {}).setdefault(wanted, None)
    return known[wanted] or scene


def doorways(scene: Scene) -> list[str]:
    """The names to give `articulated` for all doors that people walk through. Only tall panels are looked at."""
    tall = [item for item in scene.solids if np.ptp(item.bounds_world[:, 2]) >= SHORTEST_ROOM_DOOR]
    if not tall:
        return []
    # The answer is kept for as long as nothing tall moves, so it outlasts a chair that is pulled out.
    key = (*map(ref, tall), *jointed(scene))
    if tall[0] not in _doorways or _doorways[tall[0]][0] != key:
        shut = all_shut(scene)
        searched = _unsearched(shut, (shut[item.name] for item in tall))
        parts = parts_in(shut, searched, _taken(shut, searched), SHORTEST_ROOM_DOOR)
        names = {part.shells[0].object for part in parts if part.is_room_door}
        names |= {own_name(scene, part) for part in jointed(scene) if is_doorway(scene, part)}
        _doorways[tall[0]] = key, [item.name for item in scene.objects if item.name in names]
    return list(_doorways[tall[0]][1])


def is_doorway(scene: Scene, part: str) -> bool:
    """Whether a jointed object is a door that people walk through."""
    solids = moving_solids(scene, part)
    is_tall = bool(solids) and np.ptp(bounds_of(solids)[:, 2]) >= SHORTEST_ROOM_DOOR
    return bool(is_tall and scene[part].joint is not None and Anatomy(scene, part).is_room_door)


def _unsearched(scene: Scene, items: Iterable[SceneObject]) -> list[SceneObject]:
    """All of an object's leaves are cut from it at once, so a host is not searched again."""
    parts = jointed(scene)
    done = {own_name(scene, part) for part in parts}
    done |= {item.name for part in parts for item in moving_solids(scene, part)}
    return [item for item in items if item.name not in done and not item.is_fixed]


def _taken(scene: Scene, items: list[SceneObject]) -> set[Shell]:
    moving = [item for part in jointed(scene) for item in moving_solids(scene, part)] if items else []
    moving += [item for item in scene.solids if item.is_fixed]
    return {shell for item in moving for shell in shells_of(item).all()}


def _found(scene: Scene, names: frozenset[str]) -> list[Part]:
    """What the scene's joints move is shut meanwhile, so that the answer does not depend on it."""
    shut = all_shut(scene)
    if all(item.name in names for item in shut.solids):
        return parts_in(shut, _unsearched(shut, shut.solids), _taken(shut, list(shut.solids)))
    members = {item for _, members in furniture_among(shut, sorted(names)) for item in members}
    margins = np.array([[-_BESIDE], [_BESIDE]])
    searched: set[SceneObject] = set()
    parts: list[Part] = []
    # A door or a handle may have been named, whose carcass then leads to the other doors.
    for _ in ("its own", "its carcass's"):
        near = {one for item in members for one in shut.solids_within(*item.bounds_world + margins)}
        if near <= searched:
            break
        searched |= near
        items = _unsearched(shut, (item for item in shut.solids if item in searched))
        parts = parts_in(shut, items, _taken(shut, items))
        named = (part for part in parts if any(shell.object in names for shell in part.shells))
        members |= {item for part in named for item in carcasses_of(shut, part.shut)}
    hosts = {part.shells[0].object for part in parts if _belongs(shut, part, members)}
    return [part for part in parts if part.shells[0].object in hosts]


def _belongs(scene: Scene, part: Part, members: set[SceneObject]) -> bool:
    return any(scene[shell.object] in members for shell in part.shells) or any(is_on(part.shut, one) for one in members)


def _with_joints(scene: Scene, parts: list[Part]) -> Scene:
    """Each range ends where the part meets its own furniture. A part that can hardly move was a mistake."""
    if not parts:
        return scene
    cut, named = with_parts(scene, parts)
    moving = {item for part in jointed(cut) for item in moving_solids(cut, part)}
    limited = {}
    for name, part in named.items():
        joint = cut[name].joint
        assert joint is not None
        own = [item for item in (*carcasses_of(cut, part.shut), cut[own_name(cut, name)]) if item not in moving]
        low, high, _, _ = free_range(Surroundings(cut).only_parts(own), name)
        least = _LEAST_TURN if joint.kind is JointKind.HINGE else _LEAST_SLIDE
        if max(high, -low) >= least:
            is_both_ways = min(high, -low) >= least
            limited[name] = replace(joint, range=(low if is_both_ways else 0.0, high))
            if high < least:
                axis = vec3(np.negative(joint.axis))
                limited[name] = replace(joint, axis=axis, range=(0.0, -low))
    if len(limited) < len(named):
        return _with_joints(scene, [named[name] for name in limited])
    objects = (replace(item, joint=limited[item.name]) if item.name in limited else item for item in cut.objects)
    return replace(cut, objects=tuple(objects))
