"""Goes through the panels of some objects. Where the signs are few it says no: a wrong joint is worse than none."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from ..model import Role, Scene, SceneObject
from .bare import without_a_handle
from .fronts import Front, without_welded_handles
from .handled import (
    by_its_handle,
)
from .panels import panels_in
from .parts import GUESS, Part
from .shells import Shell, can_come_apart


def parts_in(
    scene: Scene, items: Iterable[SceneObject], taken: Collection[Shell], least_height: float = 0.0
) -> list[Part]:
    """Those whose main panels are shells of some objects. Panels with handles come first, and vouch for the others."""
    searched = [item for item in items if can_come_apart(item) and item.role not in (Role.STRUCTURE, Role.STAND_IN)]
    panels = [without_welded_handles(panel) for panel in panels_in(scene, searched, least_height)]
    used = set(taken)
    parts: list[Part] = []
    fronts = [(Front(scene, panel, taken), Front(scene, panel.from_behind(), taken)) for panel in panels]
    for has_handle in (True, False):
        for faces in fronts:
            if not used.isdisjoint(faces[0].panel.shells):
                continue
            found = [(front, by_its_handle(front) if has_handle else without_a_handle(front, parts)) for front in faces]
            likeliest = [part for front, part in sorted(found, key=_rank) if part is not None]
            if likeliest:
                parts.append(replace(likeliest[0], shells=tuple(one for one in likeliest[0].shells if one not in used)))
                used.update(parts[-1].shells)
    return parts


def _rank(found: tuple[Front, Part | None]) -> tuple[bool, float]:
    """Of two faces that would both do, the one with the shallower space behind it looks into the room."""
    front, part = found
    return (False, 0.0) if part is None else (part.joint.source == GUESS, round(front.opening.depth, 2))
