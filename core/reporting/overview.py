"""`overview.png`: each storey from above, beside a list of the slots and a legend."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..base.arrays import Floats
from ..base.stepwise import Stepwise
from ..base.words import counted
from ..interactions.catalogue import interaction_named
from ..results import SceneResult, SlotResult
from ..scene.pieces import Piece, find_pieces_stepwise, is_furniture_sized
from . import palette
from .encoding import encoded
from .floor_plan import DRAWING, FloorPlan
from .lettering import lettered, shortened, wrapped
from .marks import PlanMarker, SlotMarks
from .palette import Colour
from .pen import Pen

_STOREYS_APART = 1.2
_MOST_STOREYS = 4
_MOST_WARNINGS = 2
_PAD = 16
_PANEL = 300
_FOOT = 34
_LINE = 16
_KEY_ROW = 20
_LEAST_HEIGHT = 440
_DOOR_LABEL_GAP = 0.3
_KEY_MIDDLE = 0.6  # of a row of the legend
_STANDS_WITHIN = 0.1  # of the floor
_LONGEST_BAR = 130
_BAR_SLACK = 0.001


def _swatch(fill: Colour, outline: Colour) -> Callable[[Pen, Floats], None]:
    return lambda pen, at: pen.box([at - 6, at + 6], fill, outline)


def _route(pen: Pen, at: Floats) -> None:
    pen.line(np.add(at, [(-4, 0), (10, 0)]), palette.ROUTE, 2)
    pen.start(np.add(at, (-4, 0)))


_LEGEND: dict[str, Callable[[Pen, Floats], None]] = {
    "Accepted pose": _swatch(palette.ACCEPTED_BODY, palette.ACCEPTED),
    "Rejected pose": _swatch(palette.REJECTED_BODY, palette.REJECTED),
    "Socket and its front": lambda pen, at: pen.socket(np.add(at, (-7, 0)), (1, 0)),
    "Where it failed": Pen.cross,
    "Region": lambda pen, at: pen.circle(at, 7, None, palette.REGION),
    "Other near misses": Pen.miss,
    "Joint target": Pen.target,
    "Has a socket": _swatch(palette.SOCKETED, palette.FAINT),
    "Start and route": _route,
    "Other furniture": _swatch(palette.FURNITURE, palette.FAINT),
}


class Storey(NamedTuple):
    floor: float
    slots: list[SlotMarks]
    plan: FloorPlan
    picture: Image.Image


def overview_png(result: SceneResult) -> Stepwise[bytes]:
    picture = yield from draw_overview(result)
    yield DRAWING
    return encoded(picture.quantize(256, Image.Quantize.FASTOCTREE), ".png", compress_level=2)


def draw_overview(result: SceneResult) -> Stepwise[Image.Image]:
    storeys, left_out = yield from storeys_of(result)
    heights = [storey.picture.height + _FOOT for storey in storeys]
    corners = [(_PAD, _PAD + sum(heights[:number])) for number in range(len(storeys))]
    left = max(storey.picture.width for storey in storeys) + 2 * _PAD
    picture = Image.new("RGB", (left + _PANEL + _PAD, max(_PAD + sum(heights), _LEAST_HEIGHT)), palette.PAPER)
    for storey, corner in zip(storeys, corners, strict=True):
        picture.paste(storey.picture, corner)
    pen = Pen(picture)
    doorways = [door for room in result.scene.rooms for door in room.doorways if door.leads_outside]
    outside = [np.subtract(door.position_world, np.multiply(door.inward_world, _DOOR_LABEL_GAP)) for door in doorways]
    doors = np.array(outside).reshape(-1, 3)
    for storey, (x, y) in zip(storeys, corners, strict=True):
        yield from PlanMarker(pen, storey.plan, (x, y)).draw(
            storey.slots, doors[np.abs(doors[:, 2] - storey.floor) < _STOREYS_APART]
        )
        _scale_bar(pen, storey, x, y + storey.picture.height + _FOOT // 2)
    legend_top = picture.height - _PAD - _KEY_ROW * len(_LEGEND) // 2
    notes = [f"{counted(left_out, 'storey')} with fewer slots not drawn"] if left_out else []
    notes += [line for text in result.warnings[:_MOST_WARNINGS] for line in wrapped(f"Warning: {text}", 12, _PANEL, 3)]
    _slot_list(pen, result, notes, left, legend_top - _PAD)
    pen.line([(left, legend_top - 6), (left + _PANEL, legend_top - 6)], palette.FURNITURE, 1)
    for number, (text, symbol) in enumerate(_LEGEND.items()):
        at = np.array([left + 10 + number % 2 * _PANEL // 2, legend_top + (number // 2 + _KEY_MIDDLE) * _KEY_ROW])
        symbol(pen, at)
        pen.text(np.add(at, (18, -8)), text)
    return pen.finished()


def storeys_of(result: SceneResult) -> Stepwise[tuple[list[Storey], int]]:
    """Those with slots, or else those with furniture, from the top down, and how many more there are."""
    scene = result.scene
    pieces = yield from find_pieces_stepwise(scene)
    slots = []
    for number, one in enumerate(result.slots, 1):
        yield DRAWING
        slots.append(SlotMarks.of(number, one, scene))
    piece_of = {item.name: piece for piece in pieces for item in (piece.owner, *piece.members)}
    placed = [(_floor_under(slot, piece_of.get(slot.result.slot.object)), slot) for slot in slots]
    floors = [floor for floor, _ in placed if floor is not None]
    floors = floors or [piece.floor for piece in pieces if is_furniture_sized(piece.largest) and _stands(piece)]
    levels = _levels(floors or [scene.lowest if scene.solids else 0.0])
    socketed = {part.slot.object for slot in result.slots for part in slot.chain if part.slot.sockets}
    socketed |= {member for name in socketed if name in scene and not scene[name].mesh for member in scene.family(name)}
    storeys = []
    for level in sorted(levels[:_MOST_STOREYS], reverse=True):
        here = [slot for floor, slot in placed if floor is not None and _nearest(levels, floor) == level]
        focus = np.concatenate([np.zeros((0, 3)), *(slot.points_world for slot in here)])
        plan = FloorPlan(pieces, level, focus)
        storeys.append(Storey(floor=level, slots=here, plan=plan, picture=(yield from plan.draw(socketed))))
    return storeys, len(levels) - len(storeys)


def _floor_under(slot: SlotMarks, piece: Piece | None) -> float | None:
    if len(slot.route):
        return float(slot.route[-1, 2])
    if piece is not None and is_furniture_sized(piece.largest):
        return piece.floor
    if slot.result.pose is not None:
        return float(slot.result.pose.positions[:, 2].min())
    if not slot.sockets:
        return None
    return slot.sockets[-1].position[2] - _usual_height(slot.result.slot.action)


def _usual_height(action: str) -> float:
    """How far above the floor the interaction's main socket was, on the furniture that its pose was made on."""
    styles = interaction_named(action).key_phase.styles
    return next((pose.surface_height for style in styles for pose in style.references), 0.0)


def _stands(piece: Piece) -> bool:
    return bool(piece.bounds_world[0, 2] < piece.floor + _STANDS_WITHIN < piece.bounds_world[1, 2])


def _levels(floors: Sequence[float]) -> list[float]:
    """One height for each run of close heights, the most used first."""
    ordered = np.sort(floors)
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > _STOREYS_APART) + 1)
    return [float(run[(len(run) - 1) // 2]) for run in sorted(runs, key=len, reverse=True)]


def _nearest(levels: Sequence[float], floor: float) -> float:
    return min(levels, key=lambda level: abs(level - floor))


def _scale_bar(pen: Pen, storey: Storey, x: int, y: int) -> None:
    cell = storey.plan.grid.cell
    power = 10 ** np.floor(np.log10(_LONGEST_BAR * cell))
    metres = max(step * power for step in (1, 2, 5) if step * power <= (_LONGEST_BAR + _BAR_SLACK) * cell)
    end = x + metres / cell
    pen.line([(x, y - 4), (x, y + 2), (end, y + 2), (end, y - 4)], palette.INK)
    pen.text((end + 8, y - 8), f"{metres:g} m")
    caption = f"+X right, +Y up, floor at Z = {round(storey.floor, 2) + 0.0:g} m"
    pen.text((end + 20 + lettered(f"{metres:g} m", 12).width, y - 8), caption, 12, palette.FAINT)


def _called(result: SceneResult, name: str) -> str:
    kind = result.scene[name].kind if name in result.scene else ""
    return f"{shortened(kind, 18)} ({shortened(name, 16)})" if kind else shortened(name, 30)


def _slot_list(pen: Pen, result: SceneResult, notes: Sequence[str], x: int, bottom: int) -> None:
    accepted = len(result.accepted)
    total = f"{accepted} accepted, {len(result.slots) - accepted} rejected" if result.slots else "No socket was found"
    pen.text((x, _PAD), wrapped(shortened(result.scene.name, 30), 18, _PANEL, 1)[0], 18)
    y = _PAD + 26
    for line in (total, *notes):
        pen.text((x, y), line, 12, palette.FAINT)
        y += _LINE
    entries = [
        (number, slot.accepted, _title(result, slot), why)
        for number, slot in enumerate(result.slots, 1)
        for why in [slot.reasons[0].sentence if slot.reasons else ""]
    ]
    entries.sort(key=lambda entry: entry[1])  # rejections first: they have something to say
    entries = entries or [(0, False, _called(result, name), why) for name, why in result.proposals.refusals.items()]
    y += 10
    for done, (number, good, title, why) in enumerate(entries):
        lines = wrapped(why, 12, _PANEL - 26, 4) if why else []
        indent = 26 if number else 0
        if y + _LINE * (len(lines) + 2) > bottom:
            pen.text((x, y), f"and {len(entries) - done:,} more in report.json", 12, palette.FAINT)
            return
        if number:
            pen.badge(np.array([x + 9, y + 8]), number, good)
        pen.text((x + indent, y), wrapped(title, 12, _PANEL - indent, 1)[0])
        for row, line in enumerate(lines, 1):
            pen.text((x + indent, y + row * _LINE), line, 12, palette.FAINT)
        y += _LINE * (len(lines) + 1) + 6


def _title(result: SceneResult, one: SlotResult) -> str:
    who = f"{one.actor}: " if one.actor else ""
    return f"{who}{one.slot.action} {_called(result, one.slot.object)} {one.slot.name}"
