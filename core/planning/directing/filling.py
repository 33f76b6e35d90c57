"""A shot that nobody wrote: one person for each of some slots, in an order in which they can all get there."""

from collections.abc import Sequence

import numpy as np

from ...base.coordinates import plan_to_world
from ...base.frame_rate import FPS
from ...base.stepwise import Stepwise
from ...body.catalogue import skeleton_of
from ...interactions.phase import MIRRORED
from ...scene.height_map import Grid
from ...scene.model import Scene
from ...scene.pieces import piece_containing
from ...scene.routes import Bulk, FloorMap
from ...scene.spreading import spread_over
from ...scene.surroundings import Surroundings
from ...schemas import Slot
from ...settings import Settings
from ...shot import FASTEST_WALK, SLOWEST_WALK, ShotActor, ShotStep

_DOUBTFUL_BELOW = 0.7
_LATEST_SETTING_OFF = 2.0  # seconds
_PACES = (0.88, 1.1)  # of the settings' walking speed
_REACH = 4.0
_CELL = 0.08
_OPEN_FLOOR_FROM = 0.4  # of clearance
_TOLL_FOR_FURNITURE = 6.0
_BACKRESTS_FROM = 0.84  # nobody gets to a seat over one
_AS_DEEP_WITHIN = 0.4


def extras(
    scene: Scene, settings: Settings, slots: Sequence[Slot]
) -> Stepwise[tuple[list[ShotActor], dict[int, tuple[str, ...]]]]:
    """An actor for each slot, and the styles that each may take.

    As many as the settings ask for come first, from the hardest to get to. The rest stand in for any who fail.
    """
    random = np.random.default_rng(settings.seed)
    shuffled = [slots[index] for index in random.permutation(len(slots)) if slots[index].enabled]
    shuffled.sort(key=lambda slot: slot.confidence < _DOUBTFUL_BELOW)
    depths = {}
    for slot in shuffled[: settings.people]:
        yield f"Looking at the way to {slot.object}"
        depths[slot.id] = round(_depth_of(scene, slot, skeleton_of(settings).stature) / _AS_DEEP_WITHIN)
    ordered = sorted(shuffled, key=lambda slot: -depths.get(slot.id, -1))
    # They set off in the order in which they are solved, so those who are hardest to seat still go first.
    delays = np.sort(random.integers(round(_LATEST_SETTING_OFF * FPS), size=len(ordered)))
    speeds = np.clip(settings.timing.walk_speed * random.uniform(*_PACES, len(ordered)), SLOWEST_WALK, FASTEST_WALK)
    actors = [
        ShotActor(
            name=f"Person {number + 1}",
            steps=(ShotStep(slot.action, slot.object, slot.name, start_frame=int(delays[number] - delays[0])),),
            walk_speed=round(float(speeds[number]), 2),
        )
        for number, slot in enumerate(ordered)
    ]
    return actors, {number: _styles_for(slot, settings, random) for number, slot in enumerate(ordered)}


def _styles_for(slot: Slot, settings: Settings, random: np.random.Generator) -> tuple[str, ...]:
    """All that its action has, shuffled, unless someone has chosen. Empty text is the usual one."""
    if slot.overrides.style or slot.overrides.key_pose or settings.style:
        return ()
    unusual = (style for style in slot.interaction.key_phase.styles if not style.is_usual)
    names = [style.name + MIRRORED * (not style.is_symmetric and bool(random.integers(2))) for style in unusual]
    return tuple(random.permutation([*names, ""]).tolist())


def _depth_of(scene: Scene, slot: Slot, body_height: float) -> float:
    """How far it is from open floor, with the way over furniture counting for more."""
    anchor = slot.sockets[slot.anchor].to_world(scene[slot.object].object_to_world)
    to_world = plan_to_world((*anchor.position[:2], piece_containing(scene, slot.object).floor), (1.0, 0.0, 0.0))
    grid = Grid.covering(to_world, (-_REACH, -_REACH), (_REACH, _REACH), _CELL)
    floor = FloorMap.draw(Surroundings(scene), grid, body_height, Bulk(half_width=0.0, bottom=_BACKRESTS_FROM))
    tolls = np.where(floor.tall, np.inf, np.where(floor.blocked, _TOLL_FOR_FURNITURE, 1.0))
    costs, _ = spread_over(tolls, (grid.shape[0] // 2, grid.shape[1] // 2), _CELL)
    return float(costs[floor.clearance >= _OPEN_FLOOR_FROM].min(initial=_TOLL_FOR_FURNITURE * _REACH))
