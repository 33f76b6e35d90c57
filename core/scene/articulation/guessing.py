"""Goes through the panels of some objects. Where the signs are few it says no: a wrong joint is worse than none."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from ...base.stepwise import Stepwise
from ..model import Role, Scene, SceneObject
from .bare import without_a_handle
from .fronts import Front, without_welded_handles
from .handled import by_its_handle
from .openings import has_a_door_size
from .panels import SHORTEST_ROOM_DOOR, Panel, panels_in
from .parts import GUESS, Part
from .shells import LOOKING, Shell, can_come_apart


def parts_in(scene: Scene, items: Iterable[SceneObject], taken: Collection[Shell]) -> Stepwise[list[Part]]:
    """Those whose main panels are shells of some objects. `taken` are shells that may not move with any."""
    panels = yield from panels_in(scene, filter(_may_open, items))
    return (yield from _parts_among(scene, panels, taken))


def room_doors_in(scene: Scene, items: Iterable[SceneObject], taken: Collection[Shell]) -> Stepwise[list[Part]]:
    """The same, with a look at just the panels that someone could walk through."""
    panels = yield from panels_in(scene, filter(_may_open, items), SHORTEST_ROOM_DOOR)
    parts = yield from _parts_among(scene, (panel for panel in panels if has_a_door_size(scene, panel)), taken)
    return [part for part in parts if part.is_room_door]


def _may_open(item: SceneObject) -> bool:
    return can_come_apart(item) and item.role not in (Role.STRUCTURE, Role.STAND_IN)


def _parts_among(scene: Scene, panels: Iterable[Panel], taken: Collection[Shell]) -> Stepwise[list[Part]]:
    """Panels with handles come first, and vouch for the others."""
    used = set(taken)
    parts: list[Part] = []
    fronts = []
    for panel in map(without_welded_handles, panels):
        yield LOOKING
        if panel.is_slab or not panel.is_tall:
            front = Front(scene, panel, taken)
            fronts.append((front, front.behind))
    for has_handle in (True, False):
        for faces in fronts:
            yield LOOKING
            if not used.isdisjoint(faces[0].panel.shells):
                continue
            found = [
                (front, by_its_handle(front, used) if has_handle else without_a_handle(front, parts)) for front in faces
            ]
            likeliest = [part for front, part in sorted(found, key=_rank) if part is not None]
            for front in faces:
                front.forget_maps()
            if likeliest:
                parts.append(replace(likeliest[0], shells=tuple(one for one in likeliest[0].shells if one not in used)))
                used.update(parts[-1].shells)
    return parts


def _rank(found: tuple[Front, Part | None]) -> tuple[bool, float]:
    """Of two faces that would both do, the one with the shallower space behind it looks into the room."""
    front, part = found
    return (False, 0.0) if part is None else (part.joint.source == GUESS, round(front.opening.depth, 2))
