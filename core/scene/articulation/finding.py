"""Gives a scene's doors and drawers their joints."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary, ref

import numpy as np

from ...base.arrays import vec3
from ...base.keeping import make_room
from ...base.stepwise import Stepwise, finish
from ..joints import JointKind
from ..model import Scene, SceneObject
from ..pieces import bounds_of
from ..surroundings import Surroundings
from .anatomy import Anatomy, all_shut, jointed, moving_solids
from .cutting import cut_of, own_name, with_parts
from .furniture import carcasses_of, furniture_among, is_on
from .guessing import parts_in, room_doors_in
from .panels import SHORTEST_ROOM_DOOR
from .parts import Part
from .ranges import free_range
from .shells import LOOKING, Shell, shells_of

_BESIDE = 0.06
_ANSWERS_KEPT = 16
_LEAST_TURN = np.radians(35)
_LEAST_SLIDE = 0.08

_articulated: WeakKeyDictionary[Scene, dict[frozenset[str], Scene | None]] = WeakKeyDictionary()
_all_parts: WeakKeyDictionary[Scene, list[Part]] = WeakKeyDictionary()
_doorways_of_scenes: WeakKeyDictionary[Scene, list[str]] = WeakKeyDictionary()
_doorways: WeakKeyDictionary[SceneObject, dict[Hashable, set[str]]] = WeakKeyDictionary()


def articulated(scene: Scene, names: Iterable[str] | None = None) -> Scene:
    """The scene with a joint on each door, drawer and flap of the furniture that has any of some objects, or of all.

    A part that is only some shells of an object is cut out of it, as a child. Joints that are there stay. Objects that
    do not change are the same objects, and if none changes this is the same scene.
    """
    return finish(articulated_stepwise(scene, names))


def articulated_stepwise(scene: Scene, names: Iterable[str] | None = None) -> Stepwise[Scene]:
    wanted = frozenset(item.name for item in scene.objects) if names is None else frozenset(names)
    known = _articulated.setdefault(scene, {})
    if wanted not in known:
        found = yield from _with_joints(scene, (yield from _found(scene, wanted)))
        known.setdefault(wanted, None if found is scene else found)
        _articulated.setdefault(found, {}).setdefault(wanted, None)
    return known[wanted] or scene


def doorways(scene: Scene) -> list[str]:
    """The names to give `articulated` for all doors that people walk through. Only tall panels are looked at."""
    return finish(doorways_stepwise(scene))


def doorways_stepwise(scene: Scene) -> Stepwise[list[str]]:
    if scene not in _doorways_of_scenes:
        _doorways_of_scenes[scene] = yield from _find_doorways(scene)
    return list(_doorways_of_scenes[scene])


def _find_doorways(scene: Scene) -> Stepwise[list[str]]:
    tall = [item for item in scene.solids if item.size_world[2] >= SHORTEST_ROOM_DOOR]
    names = {own_name(scene, part) for part in jointed(scene) if is_doorway(scene, part)}
    if searched := _unsearched(scene, tall):
        # The answer is kept for as long as these stay put, so it outlasts a chair or a door that is moved.
        known = _doorways.setdefault(searched[0], {})
        key = tuple(map(ref, searched))
        if key not in known:
            make_room(known, _ANSWERS_KEPT)
            shut = all_shut(scene)
            doors = yield from room_doors_in(shut, searched, _taken(shut))
            known[key] = {part.shells[0].object for part in doors}
        names |= known[key]
    return [item.name for item in scene.objects if item.name in names]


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


def _taken(scene: Scene) -> set[Shell]:
    moving = [item for part in jointed(scene) for item in moving_solids(scene, part)]
    moving += [item for item in scene.solids if item.is_fixed]
    return {shell for item in moving for shell in shells_of(item).all()}


def _found(scene: Scene, names: frozenset[str]) -> Stepwise[list[Part]]:
    """What the scene's joints move is shut meanwhile, so that the answer does not depend on it."""
    shut = all_shut(scene)
    if all(item.name in names for item in shut.solids):
        return (yield from _searched(scene, None))
    # A door that is one object with its frame is the whole of its furniture, and the walls need no look.
    framed = {own_name(shut, part) for part in jointed(shut) if cut_of(shut[part]) and is_doorway(shut, part)} & names
    tall = {shut[name] for name in names - framed if np.ptp(shut[name].bounds_world[:, 2]) >= SHORTEST_ROOM_DOOR}
    doors = [part for part in (yield from _searched(scene, tall)) if part.shells[0].object in names]
    framed |= {name for name in names if _is_a_framed_door(shut[name], doors)}
    doors = [part for part in doors if part.shells[0].object in framed]
    around = yield from _found_around(scene, names - framed)
    return doors + [part for part in around if part.shells[0].object not in framed]


def _is_a_framed_door(item: SceneObject, parts: list[Part]) -> bool:
    own = [part for part in parts if part.shells[0].object == item.name]
    moving = {shell for part in own for shell in part.shells}
    return bool(own) and all(part.is_room_door for part in own) and not moving >= set(shells_of(item).all())


def _searched(scene: Scene, items: set[SceneObject] | None) -> Stepwise[list[Part]]:
    """The parts in some objects of the shut scene, or in all. Once all have been searched, that serves for any."""
    shut = all_shut(scene)
    if scene in _all_parts:
        return [part for part in _all_parts[scene] if items is None or shut[part.shells[0].object] in items]
    in_order = shut.solids if items is None else sorted(items, key=lambda item: shut.numbers[item.name])
    wanted = _unsearched(shut, in_order)
    parts = (yield from parts_in(shut, wanted, _taken(shut))) if wanted else []
    if items is None:
        _all_parts[scene] = parts
    return parts


def _found_around(scene: Scene, names: frozenset[str]) -> Stepwise[list[Part]]:
    shut = all_shut(scene)
    members: set[SceneObject] = set()
    for _, furniture in furniture_among(shut, sorted(names)):
        yield LOOKING
        members.update(furniture)
    margins = np.array([[-_BESIDE], [_BESIDE]])
    searched: set[SceneObject] = set()
    parts: list[Part] = []
    # A door or a handle may have been named, whose carcass then leads to the other doors.
    for _round in ("its own", "its carcass's"):
        near = {one for item in members for one in shut.solids_within(*item.bounds_world + margins)}
        if near <= searched:
            break
        searched |= near
        parts = yield from _searched(scene, searched)
        named = (part for part in parts if any(shell.object in names for shell in part.shells))
        members |= {item for part in named for item in carcasses_of(shut, part.shut)}
    hosts = {part.shells[0].object for part in parts if _belongs(shut, part, members)}
    return [part for part in parts if part.shells[0].object in hosts]


def _belongs(scene: Scene, part: Part, members: set[SceneObject]) -> bool:
    return any(scene[shell.object] in members for shell in part.shells) or any(is_on(part.shut, one) for one in members)


def _with_joints(scene: Scene, parts: list[Part]) -> Stepwise[Scene]:
    """Each range ends where the part meets its own furniture. A part that can hardly move was a mistake."""
    if not parts:
        return scene
    cut, named = with_parts(scene, parts)
    moving = {item for part in jointed(cut) for item in moving_solids(cut, part)}
    limited = {}
    for name, part in named.items():
        yield LOOKING
        joint = cut[name].joint
        assert joint is not None
        own = [item for item in carcasses_of(cut, part.shut) if item not in moving]
        low, high, _, _ = free_range(Surroundings(cut).only_parts(own), name)
        least = _LEAST_TURN if joint.kind is JointKind.HINGE else _LEAST_SLIDE
        if max(high, -low) >= least:
            is_both_ways = min(high, -low) >= least
            limited[name] = replace(joint, range=(low if is_both_ways else 0.0, high))
            if high < least:
                axis = vec3(np.negative(joint.axis))
                limited[name] = replace(joint, axis=axis, range=(0.0, -low))
    if len(limited) < len(named):
        return (yield from _with_joints(scene, [named[name] for name in limited]))
    objects = (replace(item, joint=limited[item.name]) if item.name in limited else item for item in cut.objects)
    return replace(cut, objects=tuple(objects))
