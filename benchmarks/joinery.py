"""Made-up doors, cupboards and appliances with known joints, in many builds. Their faces look along -Y from y = 0."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import trimesh
from trimesh import Trimesh

from smart_sockets.core.base.arrays import Bools, Floats, vec3
from smart_sockets.core.base.coordinates import front_at, plan_to_world, transform_points
from smart_sockets.core.scene.joints import Joint, JointKind
from smart_sockets.core.scene.model import Mesh, Scene, SceneObject

X, Y, Z = np.eye(3)
BOARD = 0.018
FORMS = ("loose", "by part", "joined", "by material", "mirrored")
Random = np.random.Generator


@dataclass
class Moving:
    """The first piece is of the panel. `handles` are where hands go while it is shut."""

    pieces: list[Trimesh]
    joint: Joint
    handles: list[Floats]
    may_stand_open: bool = True


@dataclass
class Model:
    fixed: list[Trimesh]
    parts: list[Moving] = field(default_factory=list)
    walls: list[Trimesh] = field(default_factory=list)
    build: str = ""


def box(xs: Iterable[float], ys: Iterable[float], zs: Iterable[float]) -> Trimesh:
    return trimesh.creation.box(bounds=np.sort(np.array([list(xs), list(ys), list(zs)], float), axis=1).T)


def rod(start: Floats, end: Floats, radius: float) -> Trimesh:
    return trimesh.creation.cylinder(radius=radius, segment=np.array([start, end]), sections=10)


def carved(solid: Trimesh, added: Iterable[Trimesh] = (), hollows: Iterable[Trimesh] = ()) -> Trimesh:
    """One welded surface around some boxes, less some others."""
    fills = [solid.bounds, *(one.bounds for one in added)]
    holes = [one.bounds for one in hollows]
    planes = [np.unique(np.round(np.array(fills + holes)[..., axis], 6)) for axis in range(3)]
    middles = np.stack(np.meshgrid(*((one[1:] + one[:-1]) / 2 for one in planes), indexing="ij"), axis=-1)

    def inside(bounds: list[Floats]) -> Bools:
        return np.any([((middles > low) & (middles < high)).all(axis=-1) for low, high in bounds] or [False], axis=0)

    is_full = inside(fills) & ~inside(holes)
    quads = []
    for axis, (first, second) in enumerate(np.eye(3, dtype=int)[[(1, 2), (2, 0), (0, 1)],]):
        padded = np.pad(is_full, [(int(one == axis),) * 2 for one in range(3)])
        for corner in np.argwhere(np.diff(padded, axis=axis)):
            steps = corner + np.array([0 * first, first, first + second, second])
            quads.append([[planes[one][step[one]] for one in range(3)] for step in steps])
    faces = 4 * np.arange(len(quads))[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)])
    return Trimesh(np.reshape(quads, (-1, 3)), faces.reshape(-1, 3), process=False)


def hinge(pivot: Iterable[float], axis: Floats) -> Joint:
    return Joint(JointKind.HINGE, vec3(list(pivot)), vec3(axis), (0.0, np.pi / 2))


def slide(axis: Floats, travel: float) -> Joint:
    return Joint(JointKind.SLIDE, (0.0, 0.0, 0.0), vec3(axis), (0.0, travel))


def handle(
    kind: str, foot: Floats, along: Floats, out: Floats = -Y, length: float = 0.12
) -> tuple[list[Trimesh], Floats]:
    """Its pieces, and the middle of what the hand closes on."""
    if kind == "knob":
        middle = foot + 0.025 * out
        return [rod(foot, middle, 0.005), trimesh.creation.icosphere(1, 0.015).apply_translation(middle)], middle
    if kind == "lever":
        neck = foot + 0.05 * out
        return [
            rod(foot, foot + 0.008 * out, 0.026),
            rod(foot, neck, 0.009),
            rod(neck, neck + length * along, 0.01),
        ], neck + length / 2 * along
    ends = [foot + share * length * along for share in (-0.5, 0.5)]
    if kind == "bar":
        posts = [
            rod(foot + share * length * along, foot + share * length * along + 0.035 * out, 0.004)
            for share in (-0.35, 0.35)
        ]
        return [rod(ends[0] + 0.035 * out, ends[1] + 0.035 * out, 0.006), *posts], foot + 0.035 * out
    aside = 0.007 * np.cross(along, out)
    loop = box(*np.c_[ends[0] - aside, ends[1] + aside + 0.035 * out])
    gap = box(*np.c_[ends[0] - aside + 0.01 * along, ends[1] + aside - 0.01 * along + 0.025 * out])
    return [carved(loop, hollows=[gap])], foot + 0.03 * out


def leaf(style: str, xs: Floats, zs: Floats, thickness: float = BOARD, stile: float = 0.06) -> list[Trimesh]:
    ys = (0.0, thickness)
    inner = [np.add(span, (stile, -stile)) for span in (xs, zs)]
    if style == "slab" or min(np.diff(inner[0]), np.diff(inner[1])) < 0.03:
        return [box(xs, ys, zs)]
    if style == "routed":
        return [carved(box(xs, ys, zs), hollows=[box(inner[0], (0.0, 0.007), inner[1])])]
    if style == "moulded":
        return [box(xs, ys, zs), box(np.add(inner[0], (0.03, -0.03)), (-0.006, 0.0), inner[1])]
    if style == "planks":
        return [box(span, ys, zs) for span in pairwise(np.linspace(xs[0], xs[1], int(np.ptp(xs) / 0.13) + 3))]
    infill = box(inner[0], (0.4 * thickness, 0.4 * thickness + 0.004), inner[1])
    if style == "glazed":
        return [carved(box(xs, ys, zs), hollows=[box(inner[0], ys, inner[1])]), infill]
    stiles = [box((edge, inside), ys, zs) for edge, inside in zip(xs, inner[0], strict=True)]
    return [*stiles, *(box(inner[0], ys, span) for span in zip(zs, inner[1], strict=True)), infill]


def fitted(style: str, kind: str, xs: Floats, zs: Floats, foot: Floats, along: Floats) -> tuple[list[Trimesh], Floats]:
    """A cupboard's front with its handle, which may be welded on or sunk in."""
    if kind in ("welded", "recess"):
        half = 0.05 * along + 0.013 * np.abs(np.cross(along, Y))
        is_sunk = kind == "recess"
        grip = [box(*np.c_[foot - half, foot + half + (0.012 if is_sunk else -0.03) * Y])]
        whole = carved(box(xs, (0.0, BOARD), zs), *(((), grip) if is_sunk else (grip,)))
        return [whole], foot - 0.015 * Y * (not is_sunk)
    pieces = leaf(style, xs, zs)
    is_on_infill = len(pieces) > 1 and style in ("framed", "glazed") and abs(foot[0] - np.mean(xs)) < 0.01
    is_on_infill &= abs(foot[2] - np.mean(zs)) < np.ptp(zs) / 2 - 0.06
    grip, middle = handle(kind, foot + 0.4 * BOARD * Y * is_on_infill, along)
    return pieces + grip, middle


def carcass(kind: str, width: float, depth: float, zs: Floats, front: float) -> list[Trimesh]:
    xs = np.array([-width / 2, width / 2])
    inner = [np.add(span, (BOARD, -BOARD)) for span in (xs, zs)]
    if kind == "block":
        return [box(xs, (front, depth), zs)]
    if kind == "one piece":
        return [carved(box(xs, (front, depth), zs), hollows=[box(inner[0], (front, depth - 0.008), inner[1])])]
    sides = [box(span, (front, depth), zs) for span in zip(xs, inner[0], strict=True)]
    flats = [box(inner[0], (front, depth), span) for span in zip(zs, inner[1], strict=True)]
    return [*sides, *flats, box(inner[0], (depth - 0.008, depth), inner[1])]


def wall_behind(depth: float) -> list[Trimesh]:
    return [box((-3, 3), (depth + 0.005, depth + 0.1), (0, 2.6))]


def drawer_box(kind: str, xs: Floats, zs: Floats, depth: float) -> list[Trimesh]:
    ys = (BOARD, depth)
    if kind == "tray":
        hollow = box(np.add(xs, (0.01, -0.01)), (BOARD, depth - 0.01), np.add(zs, (0.006, 0)))
        return [carved(box(xs, ys, zs), hollows=[hollow])]
    inner = np.add(xs, (0.012, -0.012))
    sides = [box(span, ys, zs) for span in zip(xs, inner, strict=True)]
    boards = [
        *sides,
        box(inner, (depth - 0.012, depth), zs),
        box(inner, (BOARD, depth - 0.012), zs[0] + np.array([0.004, 0.01])),
    ]
    return boards if kind == "boards" else []


def cupboard(random: Random) -> Model:
    """Drawers over doors, or either alone, on the floor or on the wall."""
    is_inset = random.random() < 0.4
    body = random.choice(["one piece", "boards"] + ["block"] * (not is_inset))
    style = random.choice(["slab", "routed", "moulded", "framed", "glazed"])
    grip = random.choice(["knob", "bar", "loop", "welded", "recess"])
    boxes = random.choice(["tray", "boards", "none"]) if body != "block" else "none"
    drawers, door_height, bottom = [(1, 0.55, 0.08), (3, 0.0, 0.05), (0, 0.7, 1.4), (0, 1.9, 0.06), (2, 1.4, 0.05)][
        random.integers(5)
    ]
    columns = int(random.integers(1, 3))
    has_hinges = random.random() < 0.3
    width = columns * random.uniform(0.35, 0.55)
    depth = random.uniform(0.33, 0.6)
    levels = bottom + np.cumsum([0, *[door_height] * (door_height > 0), *[random.uniform(0.15, 0.25)] * drawers])
    rim = BOARD * is_inset
    front = 0.0 if is_inset else BOARD + random.choice([0.0, 0.002])
    model = Model(carcass(body, width + 2 * rim, depth, levels[[0, -1]] + (-rim, rim), front), walls=wall_behind(depth))
    model.build = f"{'inset' if is_inset else 'overlay'}, {body}, {style}, {grip}, box {boxes}, hinges {has_hinges}"
    seam = np.array([0.0015, -0.0015])
    for row, zs in enumerate(pairwise(levels)):
        zs = zs + seam
        if row == 0 and door_height:
            inner = (BOARD - rim - width / 2, width / 2 - BOARD + rim)
            model.fixed += [box(inner, (BOARD + 0.004, depth - 0.008), zs.mean() + np.array([0, BOARD]))] * (
                body != "block"
            )
            for column, span in enumerate(pairwise(np.linspace(-width / 2, width / 2, columns + 1))):
                xs = span + seam
                side = column if columns == 2 else int(random.integers(2))
                height = np.clip(1.05, zs[0] + 0.14, zs[1] - 0.14)
                foot = np.array([xs[1 - side] + 0.03 * (2 * side - 1), 0.0, height])
                pieces, middle = fitted(style, grip, xs, zs, foot, Z)
                model.parts.append(
                    Moving(pieces, hinge((xs[side], 0, 0), Z * (2 * side - 1)), [middle], grip != "recess")
                )
                for at in (zs + np.array([0.08, -0.13])) if has_hinges else ():
                    model.fixed.append(
                        rod(np.array([xs[side], -0.003, at]), np.array([xs[side], -0.003, at + 0.05]), 0.004)
                    )
        else:
            xs = np.array([-width / 2, width / 2]) + seam
            foot = np.array([0.0, 0.0, random.choice([zs.mean(), zs[1] - 0.03])])
            pieces, middle = fitted(style, grip, xs, zs, foot, X)
            inside = drawer_box(boxes, xs + np.array([0.028, -0.028]), zs + np.array([0.022, -0.03]), depth - 0.03)
            model.parts.append(
                Moving(pieces + inside, slide(-Y, 0.5 * depth), [middle], bool(inside) and grip != "recess")
            )
    return model


def framed_sideboard(random: Random) -> Model:
    """A frame of stiles and rails, with a drawer over a door in each bay, set in it or laid on it."""
    is_inset = random.random() < 0.5
    style = random.choice(["slab", "routed", "framed"])
    grip = random.choice(["knob", "bar", "loop"])
    boxes = random.choice(["tray", "boards", "none"])
    bays = int(random.integers(1, 4))
    pitch = random.uniform(0.4, 0.6)
    stiles = pitch * (np.arange(bays + 1) - bays / 2)
    rails = np.array([0.1, 0.66, 0.86])
    bar = np.array([-0.02, 0.02])
    ys = np.array([0, BOARD]) + BOARD * (not is_inset)
    fixed = carcass("boards", bays * pitch + 0.04, 0.5, np.array([0.08, 0.88]), ys[1])
    fixed += [box(x + bar, ys, (0.0, 0.88)) for x in stiles]
    fixed += [box(xs - bar, ys, z + bar) for xs in pairwise(stiles) for z in rails]
    model = Model(fixed, walls=wall_behind(0.5), build=f"inset {is_inset}, {style}, {grip}, box {boxes}")
    inwards = np.array([1, -1]) * (0.022 if is_inset else 0.008)
    for bay in pairwise(stiles):
        xs = bay + inwards
        side = int(random.integers(2))
        foot = np.array([xs[1 - side] + 0.03 * (2 * side - 1), 0.0, 0.5])
        pieces, middle = fitted(style, grip, xs, rails[:2] + inwards, foot, Z)
        model.parts.append(Moving(pieces, hinge((xs[side], 0, 0), Z * (2 * side - 1)), [middle]))
        pieces, middle = fitted(style, grip, xs, rails[1:] + inwards, np.array([xs.mean(), 0.0, 0.76]), X)
        inside = drawer_box(boxes, bay - 1.2 * bar, rails[1:] + np.array([0.023, -0.04]), 0.45)
        model.parts.append(Moving(pieces + inside, slide(-Y, 0.3), [middle], bool(inside)))
    return model


def appliance(random: Random) -> Model:
    """An oven or a dishwasher, whose door drops, under a strip of dials."""
    is_oven = random.random() < 0.6
    xs = np.array([-0.297, 0.297])
    zs = np.array([0.12, random.uniform(0.5, 0.7) if is_oven else 0.72])
    thickness = random.uniform(0.02, 0.05)
    fixed = carcass("one piece", 0.6, 0.6, np.array([0.0, zs[1] + 0.13]), thickness + 0.001)
    fixed += [box(xs, (0, thickness), zs[1] + np.array([0.004, 0.13])), box(xs, (0.01, thickness), (0, 0.116))]
    fixed += [
        rod(np.array([x, 0, zs[1] + 0.07]), np.array([x, -0.02, zs[1] + 0.07]), 0.018)
        for x in np.linspace(-0.2, 0.2, random.integers(3, 6))
    ]
    fixed += [
        rod(np.array([x, thickness + 0.01, 0.35]), np.array([x, 0.55, 0.35]), 0.003)
        for x in np.linspace(-0.26, 0.26, 8)
    ]
    style = random.choice(["glazed", "framed"]) if is_oven else "slab"
    grip, middle = handle(
        random.choice(["bar", "loop"]), np.array([0, 0, zs[1] - 0.04]), X, length=random.uniform(0.25, 0.5)
    )
    door = Moving(leaf(style, xs, zs, thickness, stile=0.08) + grip, hinge((0, 0, zs[0]), X), [middle])
    return Model(fixed, [door], wall_behind(0.6), style)


def flap(random: Random) -> Model:
    width = random.uniform(0.5, 1.0)
    xs = np.array([-width / 2, width / 2])
    zs = 1.45 + np.array([0.0, random.uniform(0.3, 0.45)])
    style = random.choice(["slab", "glazed", "framed"])
    pieces, middle = fitted(style, random.choice(["knob", "bar", "loop"]), xs, zs, np.array([0, 0, zs[0] + 0.03]), X)
    fixed = carcass(random.choice(["one piece", "boards"]), width, 0.35, zs, BOARD)
    return Model(fixed, [Moving(pieces, hinge((0, 0, zs[1]), -X), [middle])], wall_behind(0.35), style)


def fridge(random: Random) -> Model:
    thickness = random.uniform(0.04, 0.09)
    half = random.uniform(0.27, 0.4)
    side = random.choice([-1, 1])
    levels = (0.05, random.uniform(0.6, 1.2), 1.8)
    model = Model(carcass("one piece", 2 * half, 0.7, np.array([0, 1.8]), thickness + 0.01), walls=wall_behind(0.7))
    model.fixed.append(box((BOARD - half, half - BOARD), (thickness + 0.01, 0.69), levels[1] + np.array([-0.03, 0.03])))
    for span, height in zip(pairwise(levels), (levels[1] - 0.2, levels[1] + 0.2), strict=True):
        zs = span + np.array([0.004, -0.004])
        grip, middle = handle(
            random.choice(["bar", "loop"]), np.array([side * (0.04 - half), 0, height]), Z, length=0.3
        )
        seal = box((0.008 - half, half - 0.008), (thickness, thickness + 0.01), zs + np.array([0.008, -0.008]))
        rack = box((0.06 - half, half - 0.06), (thickness + 0.01, thickness + 0.1), zs[0] + np.array([0.15, 0.22]))
        pieces = [box((-half, half), (0, thickness), zs), seal, rack, *grip]
        model.parts.append(Moving(pieces, hinge((side * half, thickness / 2, 0), side * Z), [middle]))
    return model


def sliding_cupboard(random: Random) -> Model:
    half = random.uniform(0.5, 1.0)
    zs = np.array([0.05, random.choice([0.8, 2.2])])
    style = random.choice(["slab", "framed", "glazed"])
    grip = random.choice(["none", "knob", "recess"])
    model = Model(carcass(random.choice(["one piece", "boards"]), 2 * half, 0.6, zs, -0.01), walls=wall_behind(0.6))
    model.build = f"{style}, {grip}"
    zs = zs + np.array([BOARD + 0.002, -BOARD - 0.002])
    for side, track in ((-1, 0.0), (1, BOARD + 0.004)):
        xs = np.sort([side * (half - BOARD), -side * 0.02])
        foot = np.array([side * (half - 0.05), 0, min(zs.mean(), 1.05)])
        pieces, middle = (leaf(style, xs, zs), foot) if grip == "none" else fitted(style, grip, xs, zs, foot, Z)
        pieces = [piece.apply_translation(track * Y) for piece in pieces]
        model.parts.append(Moving(pieces, slide(-side * X, 0.7 * half), [middle + track * Y] * (grip != "none"), False))
    return model


def holed_wall(half: float, zs: Iterable[float], ys: Floats) -> list[Trimesh]:
    return [carved(box((-3, 3), ys, (0, 2.6)), hollows=[box((-half, half), ys, zs)])]


def room_door(random: Random) -> Model:
    """One leaf or two, opening towards -Y or, with neither stops nor hinges, either way."""
    style = random.choice(["slab", "routed", "moulded", "framed", "glazed", "planks"])
    frame = random.choice(["one piece", "boards", "stops", "none"])
    grip = random.choice(["lever", "lever", "knob", "bar"])
    has_hinges = random.random() < 0.5
    is_double = random.random() < 0.3
    half = random.uniform(0.35, 0.48) * (2 if is_double else 1)
    top = random.uniform(1.95, 2.2)
    thickness = random.uniform(0.035, 0.055)
    jamb = 0.0 if frame == "none" else 0.03
    ys = np.array([0.0, random.uniform(0.1, 0.25)])
    model = Model([], walls=holed_wall(half + jamb, (0, top + jamb), ys))
    model.build = f"{style}, frame {frame}, {grip}, hinges {has_hinges}, double {is_double}"

    def lining(outer: float, inner: float, span: Iterable[float]) -> list[Trimesh]:
        sides = [box((side * (half + inner), side * (half + outer)), span, (0, top + inner)) for side in (-1, 1)]
        return [*sides, box((-half - outer, half + outer), span, (top + inner, top + outer))]

    if frame == "one piece":
        first, *others = lining(jamb, 0, ys) + lining(0.08, 0.005, (-0.015, 0))
        model.fixed.append(carved(first, others))
    elif frame != "none":
        model.fixed += lining(jamb, 0, ys) + lining(0.08, 0.005, (-0.015, 0))
        model.fixed += lining(0, -0.013, (thickness + 0.001, thickness + 0.03)) * (frame == "stops")
    for number, side in enumerate((-1, 1) if is_double else (random.choice([-1, 1]),)):
        edges = side * np.array([half - 0.003, 0.0015 if is_double else 0.003 - half])
        pieces = leaf(style, np.sort(edges), np.array([0.006, top - 0.003]), thickness, stile=0.11)
        middles = []
        for out, y in ((-Y, 0.0), (Y, thickness)) if number == 0 or random.random() < 0.5 else ():
            foot = np.array([edges[1] + 0.06 * side, y, 1.0])
            fittings, middle = handle(
                grip, foot, side * X if grip == "lever" else Z, out, 0.4 if grip == "bar" else 0.12
            )
            pieces += fittings
            middles.append(middle)
        model.parts.append(Moving(pieces, hinge((edges[0], 0, 0), side * Z), middles, bool(middles)))
        for at in (0.2, 1.0, top - 0.3) if has_hinges else ():
            model.fixed.append(rod(np.array([edges[0], -0.006, at]), np.array([edges[0], -0.006, at + 0.09]), 0.007))
    return model


def barn_door(random: Random) -> Model:
    side = random.choice([-1, 1])
    style = random.choice(["slab", "planks", "framed"])
    grip, middle = handle("bar", np.array([-side * 0.44, 0, 1.0]), Z, length=0.3)
    pieces = leaf(style, np.array([-0.5, 0.5]), np.array([0.012, 2.1]), 0.04, stile=0.12) + grip
    rail = box((-side * 0.55, side * 1.55), (0.01, 0.03), (2.13, 2.17))
    door = Moving(pieces, slide(side * X, 0.9), [middle], False)
    return Model([rail], [door], holed_wall(0.45, (0, 2.05), np.array([0.055, 0.17])), style)


def things_that_stay_shut(random: Random) -> Model:
    """A window, a picture with a lamp, a wall with a switch, a bookcase, a table, and a painted-on door."""
    walls = holed_wall(0.4, (0.9, 2.1), np.array([0.0, random.uniform(0.12, 0.4)]))
    fixed = leaf("glazed", np.array([-0.398, 0.398]), np.array([0.902, 2.098]), 0.05)
    fixed += handle("lever", np.array([0.37, 0, 1.5]), -Z)[0]
    fixed += [box((0.8, 1.4), (-0.02, 0), (1.2, 1.9)), *handle("bar", np.array([1.1, -0.02, 1.87]), X, length=0.3)[0]]
    walls += [box(xs, (-3.1, -3.0), (0, 2.6)) for xs in ((-3, 0), (0, 0.9), (0.9, 3))]
    walls += [box((-3, 3), (-3.1, 0), (2.6, 2.7)), box((0.7, 0.78), (-3.0, -2.98), (1.05, 1.13))]
    shelves = [*carcass("boards", 0.8, 0.3, np.array([0.0, 0.8]), 0.0), box((-0.382, 0.382), (0, 0.29), (0.4, 0.418))]
    shelves += [
        box((x, x + 0.03), (random.uniform(0, 0.05), 0.25), (0.418, random.uniform(0.6, 0.75)))
        for x in np.arange(-0.38, 0.3, 0.031)
    ]
    painted = [box((-0.25, 0.25), (0, 0.3), (0, 0.8)), *handle("knob", np.array([0.2, 0, 0.6]), Z)[0]]
    table = [
        box((-0.6, 0.6), (-0.03, 0.73), (0.72, 0.75)),
        *(box((-0.5, 0.5), (y, y + 0.02), (0.6, 0.72)) for y in (0, 0.68)),
    ]
    table += [box((x, x + 0.05), (y, y + 0.05), (0, 0.72)) for x in (-0.55, 0.5) for y in (0, 0.65)]
    for pieces, at in ((shelves, (-1.5, -0.3, 0)), (painted, (2.2, -0.3, 0)), (table, (0, -2, 0))):
        fixed += [piece.apply_translation(at) for piece in pieces]
    return Model(fixed, walls=walls)


MAKERS: dict[str, Callable[[Random], Model]] = {
    maker.__name__: maker
    for maker in (
        cupboard,
        framed_sideboard,
        appliance,
        flap,
        fridge,
        sliding_cupboard,
        room_door,
        barn_door,
        things_that_stay_shut,
    )
}


@dataclass(frozen=True)
class Truth:
    """A part in the world, as it stands."""

    triangles: Floats
    joint: Joint
    handles: list[Floats]


def staged(model: Model, form: str, random: Random, *, is_ajar: bool = False) -> tuple[Scene, list[Truth]]:
    """Nameless, at any yaw, on a floor. `mirrored` is by part, under a parent, and scaled unevenly too."""
    to_world = plan_to_world((*random.uniform(-5, 5, 2), 0.0), front_at(random.uniform(0, 2 * np.pi)))
    groups: dict[object, list[Floats]] = {}
    truths = []
    opened = random.choice([number for number, part in enumerate(model.parts) if part.may_stand_open] or [-1])

    def add(pieces: list[Trimesh], owner: object, matrix: Floats) -> Floats:
        triangles = [transform_points(matrix, piece.triangles) for piece in pieces]
        for number, (piece, one) in enumerate(zip(pieces, triangles, strict=True)):
            keys = {"loose": (owner, number), "joined": 0, "by material": len(piece.faces) % 3}
            groups.setdefault((owner, number) if owner == "walls" else keys.get(form, owner), []).append(one)
        return np.concatenate(triangles or [np.zeros((0, 3, 3))])

    add([*model.walls, box((-4, 4), (-4, 4), (-0.1, 0))], "walls", to_world)
    add(model.fixed, "fixed", to_world)
    for number, part in enumerate(model.parts):
        value = random.uniform(0.2, 0.85) * part.joint.range[1] * (is_ajar and number == opened)
        matrix = to_world @ part.joint.moves_world(np.eye(4), value)
        pivot = vec3(part.joint.pivot_world(to_world))
        joint = Joint(part.joint.kind, pivot, vec3(part.joint.axis_world(to_world)), part.joint.range, value)
        truths.append(
            Truth(add(part.pieces, number, matrix), joint, [transform_points(matrix, at) for at in part.handles])
        )
    object_to_world = to_world @ np.diag([-0.01, 0.02, 0.5, 1.0]) if form == "mirrored" else np.eye(4)
    objects = [SceneObject("Root")]
    for number, index in enumerate(random.permutation(len(groups))):
        corners = transform_points(np.linalg.inv(object_to_world), np.concatenate(list(groups.values())[index]))
        mesh = Mesh(corners, np.arange(corners.size // 3))
        objects.append(SceneObject(f"Object{number}", mesh, object_to_world, "Root" if form == "mirrored" else None))
    return Scene("joinery", tuple(objects)), truths
