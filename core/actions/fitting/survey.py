"""What a person would feel around a socket. A style's contacts say what to look for.

Found and placed sockets are surveyed alike, so a socket needs only a point and a front.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from ...base.arrays import Floats, vec3
from ...base.coordinates import AHEAD_STANCE, UP_STANCE, level, stance_to_world
from ...base.ranks import percentile
from ...body.build import build_of
from ...body.skeleton import Skeleton
from ...interactions.contact import Contact, On, Toward
from ...interactions.phase import Style
from ...interactions.reference import ReferencePose
from ...interactions.sides import SIDES
from ...scene.obstacles import Obstacles
from ...scene.pieces import is_furniture_sized
from ...scene.routes import STEP_OVER
from ...scene.surroundings import obstacles_of_parts
from ...schemas import ObjectSocket
from ...solver.reasons import Reason
from ..situation import Situation
from . import probes
from .probes import Bearing, Ledge, Profile, lattice
from .references import ankles_middle, borne_limbs, reference_for
from .softness import Cushion, Give, cushion_of
from .tables import Table, table_ahead

_REACH = 1.5
_NEIGHBOURS_WITHIN = 2.0
_FLOOR_UP_TO = 0.6  # a seat's height, as a share of the standing height
_RAISED_FROM = 0.55
_RAISED_OVER_KNEE = 1.125  # comes first for a body with short shins
_ANOTHER_STOREY_FROM = 0.85  # over the reference's surface
_FLOOR_SOUGHT_PAST = 0.65
_SEEN_BY_A_BACK = {"torso": (-0.02, 0.4), "pelvis": (-0.12, 0.17)}  # an adult's heights over the hips
_SHOULDERS_FROM = 0.25
_LEAST_SEAT_WIDTH = 0.85  # of the hips
_BESIDE_WIDE_HIPS = 0.1  # likewise
_PLENTY_OF_LEGROOM = 1.1


class Feet(StrEnum):
    FLOOR = "floor"
    FOOTREST = "footrest"
    HANGING = "hanging"


@dataclass(frozen=True, eq=False)
class Survey:
    """In the stance frame on the floor under the socket. `height` is the seat's, the counter's or the socket's."""

    obstacles: Obstacles
    height: float
    edge: float = 0.0
    """How far ahead a seat ends, or a counter that the person faces begins."""
    behind: Profile | None = None
    ledges: Mapping[str, Ledge] = field(default_factory=dict)
    """What each side's hand could lie on."""
    feet: tuple[Feet, ...] = (Feet.FLOOR,)
    footrest: Floats | None = None
    cushion: Cushion | None = None
    give: Give | None = None
    table: Table | None = None
    bearings: Mapping[str, Bearing] = field(default_factory=dict)
    """The `backrest` and the `table`, if the style lays a limb on them."""

    @property
    def stance_to_world(self) -> Floats:
        return self.obstacles.frame_to_world


def survey(situation: Situation, style: Style, anchor_world: ObjectSocket) -> Survey | Reason:
    floor = floor_under_feet(situation, style.references[0], anchor_world)
    frame = _frame_at(anchor_world, floor)
    reach = _REACH * build_of(situation.skeleton).span
    furniture = situation.surroundings.without_people()
    obstacles = situation.workspace.obstacles("body", furniture, frame, reach)
    if style.is_seated:
        if hips := build_of(situation.skeleton).outsize_hips:
            room = _room_for_wide_hips(situation, anchor_world, obstacles, hips)
            if isinstance(room, Reason):
                return room
            anchor_world = room
            obstacles = situation.workspace.obstacles("body", furniture, _frame_at(room, floor), reach)
        return _seated(situation, style, anchor_world, obstacles)
    return _standing(situation.skeleton, style, anchor_world, obstacles)


def with_neighbours(situation: Situation, furniture: Obstacles) -> Obstacles:
    """What a pose is checked against, once the furniture has been felt out."""
    return situation.surroundings.with_neighbours(furniture, _NEIGHBOURS_WITHIN * build_of(situation.skeleton).span)


def legroom(situation: Situation, anchor_world: ObjectSocket) -> float:
    """How far legs could stretch from a socket before they met something else, up to what is plenty."""
    others = situation.surroundings.without_parts(situation.piece.members)
    obstacles = others.around(_frame_at(anchor_world, situation.piece.floor), _REACH)
    origins = lattice(left=(-0.15, 0.0, 0.15), up=(0.15, 0.3, 0.4, 0.72, 1.0), ahead=0.0)
    return round(float(obstacles.cast(origins, AHEAD_STANCE, _PLENTY_OF_LEGROOM).distances.min()), 1)


def faces_a_table(situation: Situation, anchor_world: ObjectSocket) -> bool:
    floor = situation.piece.floor
    obstacles = situation.surroundings.without_people().around(_frame_at(anchor_world, floor), _REACH)
    return table_ahead(obstacles, anchor_world.position[2] - floor, situation.skeleton.size) is not None


def back_contact(style: Style) -> Contact | None:
    return next((contact for contact in style.contacts if contact.toward is Toward.BACK), None)


def ledge_contacts(style: Style) -> dict[str, Contact]:
    """By side, for the hands and forearms that may lie on the furniture, unless their reference says where."""
    on_furniture = {contact.limb: contact for contact in style.contacts if contact.on is On.OBJECT}
    hands = on_furniture.keys() - borne_limbs(style.references[0]).keys()
    return {side: on_furniture[f"{side}_hand"] for side in SIDES if f"{side}_hand" in hands}


def _room_for_wide_hips(
    situation: Situation, anchor_world: ObjectSocket, obstacles: Obstacles, hips: float
) -> ObjectSocket | Reason:
    """The socket, moved along the seat until the hips are clear of its ends. They may take more than one place."""
    frame = obstacles.frame_to_world
    height = anchor_world.position[2] - frame[2, 3]
    below = np.inf
    # A table that reaches over the seat would hide it. Its height is an adult's, whoever sits at it.
    table = table_ahead(obstacles, height, size=1.0)
    if table is not None and table.object not in (None, situation.slot.object):
        others = (item for item in obstacles.objects if item.name != table.object)
        obstacles = obstacles_of_parts(others, frame, situation.settings.device)
        below = table.height
    right, left = probes.seat_ends(obstacles, height, within=2 * hips, below=below)
    if right < left < right + (needed := _LEAST_SEAT_WIDTH * hips):
        return Reason.of("too_small", None, situation.slot.object, anchor_world.position, left - right, needed)
    half = min(hips / 2 + _BESIDE_WIDE_HIPS * hips, (left - right) / 2)
    shift = float(np.clip(0.0, right + half, left - half)) * frame[:3, 0]
    return replace(anchor_world, position=vec3(anchor_world.position + shift))


def _seated(situation: Situation, style: Style, anchor_world: ObjectSocket, obstacles: Obstacles) -> Survey | Reason:
    skeleton = situation.skeleton
    size = skeleton.size
    height = probes.seat_height(obstacles, anchor_world.position[2] - obstacles.frame_to_world[2, 3], size)
    if height is None:
        return Reason.of("no_surface", point_world=anchor_world.position, limit=probes.SURFACE_WITHIN)
    limit = float(np.clip(height, size * style.heights[0], size * style.heights[1]))
    if limit != height and not style.is_usual:
        return unsuited(situation, anchor_world, f"the seat is too {'high' if height > limit else 'low'}")
    if limit != height:
        return Reason.of("seat_height", point_world=anchor_world.position, value=height, limit=limit)
    edge = probes.front_edge(obstacles, height, size)
    knee_height = skeleton.ankle_height + skeleton.bone_length("left_foot", 1)
    # Thick buttocks raise the hips as a higher seat would.
    felt_height = height + build_of(skeleton).thicker_buttocks
    is_raised = felt_height > min(_RAISED_FROM * skeleton.standing_height, _RAISED_OVER_KNEE * knee_height)
    footrest = probes.footrest(obstacles, height, edge, size) if is_raised else None
    usable = {
        Feet.FLOOR: felt_height < _FLOOR_UP_TO * skeleton.standing_height,
        Feet.FOOTREST: footrest is not None,
        Feet.HANGING: is_raised,
    }
    armrests = {side: probes.armrest(obstacles, height, SIDES[side], size) for side in ledge_contacts(style)}
    firmness = situation.slot.overrides.firmness
    bearers = probes.bearers(obstacles, height, size) if firmness is not None or style.sinks else set()
    cushion = None if firmness is None else cushion_of(situation, firmness)
    depth = max(size * style.sinks, cushion.depth if cushion else 0.0)
    table = table_ahead(obstacles, height, size)
    return Survey(
        obstacles=obstacles,
        height=height,
        edge=edge,
        table=table,
        behind=probes.backrest(obstacles, height, size, table.edge if table else np.inf, build_of(skeleton).span)
        if back_contact(style)
        else None,
        ledges={side: armrest for side, armrest in armrests.items() if armrest is not None},
        feet=tuple(kind for kind in Feet if usable[kind]),
        footrest=footrest,
        cushion=cushion,
        give=Give(depth, situation.own | bearers) if cushion or depth else None,
    )


def unsuited(situation: Situation, anchor_world: ObjectSocket, why: str) -> Reason:
    return Reason.of("style", why, situation.slot.object, anchor_world.position)


def _standing(skeleton: Skeleton, style: Style, anchor_world: ObjectSocket, obstacles: Obstacles) -> Survey | Reason:
    size = skeleton.size
    missing = Reason.of("nothing_to_touch", point_world=anchor_world.position)
    height = anchor_world.position[2] - obstacles.frame_to_world[2, 3]
    back = back_contact(style)
    ledges = {}
    if sides := ledge_contacts(style):
        band = (size * style.heights[0], size * style.heights[1])
        top = probes.counter_top(obstacles, band, is_behind=back is not None)
        if top is None:
            return missing
        height = float(top.heights[0])
        ledges = dict.fromkeys(sides, top)
    if back is None:
        edge = probes.near_edge(obstacles, height) if ledges else 0.0
        return Survey(obstacles=obstacles, height=height, edge=edge, ledges=ledges)
    hips_height = size * reference_for(style.references, height / size).hips[1]
    low, high = hips_height + size * np.array(_SEEN_BY_A_BACK[back.part])
    behind = probes.upright_face(obstacles, low, high, size)
    needed_height = hips_height + _SHOULDERS_FROM * size if back.part == "torso" else low
    if behind is None or behind.heights.max() < needed_height:
        return missing
    return Survey(obstacles=obstacles, height=height, behind=behind, ledges=ledges)


def _frame_at(anchor_world: ObjectSocket, floor: float) -> Floats:
    assert anchor_world.front is not None
    return stance_to_world((*anchor_world.position[:2], floor), level(anchor_world.front))


def floor_under_feet(situation: Situation, reference: ReferencePose, anchor_world: ObjectSocket) -> float:
    """Where the feet will be there may be a rug, a step down or, for a ledge of a building, another storey."""
    piece = situation.piece
    socket_height = anchor_world.position[2]
    if socket_height - piece.floor < reference.surface_height + _ANOTHER_STOREY_FROM:
        top = piece.floor + STEP_OVER
        depth = 0.3
    else:
        top = socket_height - 0.15
        depth = reference.surface_height + _FLOOR_SOUGHT_PAST
    others = situation.surroundings.without_people().without_parts(filter(is_furniture_sized, piece.members))
    obstacles = situation.workspace.obstacles("floor", others, _frame_at(anchor_world, top - depth), _REACH)
    soles = ankles_middle(reference)[2] + np.array([-0.05, 0.05, 0.15])
    hits = obstacles.cast(lattice(left=(-0.16, -0.1, 0.1, 0.16), up=depth, ahead=soles), -UP_STANCE, depth)
    found = hits.obstacles >= 0
    return top - percentile(hits.distances[found], 30) if found.mean() > 0.5 else piece.floor
