"""How well fingers hold things: on Kimodo's own skin, against the scene's own triangles.

    python benchmarks/grips.py FOLDER --kimodo DATA/kimodo [--sheet grips.png]

FOLDER has `scenes/NAME.glb`, and `out/NAME/` from `export --action pickup`. Each clip's preview is written, and
measured on its key frame and its last. The measures use trimesh and NumPy, and none of the product's queries.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from PIL import Image, ImageDraw
from scipy.spatial import KDTree
from soma_skin import SomaSkin

from smart_sockets import preview_clip
from smart_sockets.core.base.arrays import Bools, Floats, unit
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.coordinates import Y_UP_TO_Z_UP, rigid_matrices
from smart_sockets.core.reporting.depth import NOTHING, Material, depth_map, shaded
from smart_sockets.core.scene.height_map import Grid

WITHIN = 0.005
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Pinky")
_LONGEST_EDGE = 0.008
_NEAREST_TRIANGLES = 24
_SIDE = 300
_VIEW = 0.25
_COLOURS = ((255, 255, 255), (150, 175, 205), (240, 175, 125))


class Measured(NamedTuple):
    """Metres from the skin of each finger and of the palm to the thing, and the deepest that any of it is inside."""

    fingers: Floats
    palm: float
    depth: float


def measure(skin: SomaSkin, frames: Floats, side: str, thing: trimesh.Trimesh) -> Measured:
    vertices, bones = skin.vertices(frames)
    is_hand = np.char.startswith(skin.owners, f"{side}Hand")
    owners = skin.owners[is_hand]
    vertices = vertices[is_hand]
    triangles = _triangles_near(thing, vertices)
    if not len(triangles):
        return Measured(np.full(len(FINGERS), np.inf), np.inf, 0.0)
    nearest = KDTree(triangles.mean(axis=1)).query(vertices, min(_NEAREST_TRIANGLES, len(triangles)))[1]
    near = triangles[nearest.reshape(len(vertices), -1)]
    repeated = np.repeat(vertices, near.shape[1], axis=0)
    closest = trimesh.triangles.closest_point(near.reshape(-1, 3, 3), repeated)
    gaps = np.nanmin(np.linalg.norm(closest - repeated, axis=1).reshape(near.shape[:2]), axis=1)
    is_inside = _crosses(bones[is_hand], vertices, near)
    # A first bone lies in the palm, the thumb's too.
    is_palm = (owners == f"{side}Hand") | np.char.endswith(owners, "1")
    fingers = [gaps[np.char.startswith(owners, f"{side}Hand{name}") & ~is_palm].min() for name in FINGERS]
    # An edge can press into a finger between its vertices, and a thin wall can lie right in it.
    pressed = skin.depth_in(frames, triangles.mean(axis=1)[np.unique(nearest)], f"{side}Hand")
    return Measured(np.array(fingers), float(gaps[is_palm].min()), max(gaps[is_inside].max(initial=0.0), pressed))


def _triangles_near(thing: trimesh.Trimesh, points: Floats) -> Floats:
    """Small ones (N, 3, 3), so that the nearest is among those with the nearest middles."""
    low = points.min(axis=0) - 0.04
    high = points.max(axis=0) + 0.04
    triangles = thing.triangles
    done = []
    while len(triangles := triangles[((triangles.max(axis=1) > low) & (triangles.min(axis=1) < high)).all(axis=1)]):
        edges = np.linalg.norm(triangles - np.roll(triangles, -1, axis=1), axis=2)
        is_small = edges.max(axis=1) < _LONGEST_EDGE
        done.append(triangles[is_small])
        order = (edges[~is_small].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[~is_small], order[..., None], axis=1).swapaxes(0, 1)
        triangles = np.r_[np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)]
    return np.concatenate([np.zeros((0, 3, 3)), *done])


def _crosses(starts: Floats, ends: Floats, triangles: Floats) -> Bools:
    """Whether each line (N,) goes through any of its triangles (N, K, 3, 3)."""
    corners = triangles - starts[:, None, None]
    line = (ends - starts)[:, None, None]
    sides = (np.cross(corners, np.roll(corners, 1, axis=2)) * line).sum(axis=3)
    normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
    before = (corners[:, :, 0] * normals).sum(axis=2)
    after = ((corners[:, :, 0] - line[:, :, 0]) * normals).sum(axis=2)
    return np.asarray((((sides > 0).all(axis=2) | (sides < 0).all(axis=2)) & (before * after < 0)).any(axis=1))


def holds(hands: list[Measured]) -> bool:
    """Three fingers of every hand, or both palms, are on it, and nothing is in it."""
    by_fingers = all((hand.fingers <= WITHIN).sum() >= 3 for hand in hands)
    by_palms = len(hands) == 2 and all(hand.palm <= WITHIN for hand in hands)
    return (by_fingers or by_palms) and all(hand.depth <= WITHIN for hand in hands)


def close_up(skin: SomaSkin, frames: Floats, side: str, thing: trimesh.Trimesh, eye: Floats) -> Image.Image:
    """Of the arm and the thing, from a direction."""
    is_arm = np.isin(skin.owners, [f"{side}ForeArm"]) | np.char.startswith(skin.owners, f"{side}Hand")
    right = unit(np.cross((0, 0, 1), eye))
    centre = frames[[skin.names.index(f"{side}Hand{name}") for name in ("Middle2", "ThumbEnd")], :3, 3].mean(axis=0)
    to_world = rigid_matrices(np.c_[right, np.cross(unit(eye), right), unit(eye)], centre)
    grid = Grid(plan_to_world=to_world, corner=np.full(2, -_VIEW / 2), shape=(2 * _SIDE,) * 2, cell=_VIEW / _SIDE / 2)
    arm = skin.vertices(frames)[0], skin.faces[is_arm[skin.faces].all(axis=1)]
    layers = np.array([depth_map([surface], grid, -1, 1) for surface in ((thing.vertices, thing.faces), arm)])
    heights = layers.max(axis=0)
    owners = np.where(heights > NOTHING, layers.argmax(axis=0) + 1, 0)
    materials = [Material(_COLOURS[0], gain=0.0), *map(Material, _COLOURS[1:])]
    return shaded(heights, owners, owners, materials, grid.cell, 8 * grid.cell).reduce(2)


def thing_in(scene: Path, name: str) -> trimesh.Trimesh:
    loaded = trimesh.load_scene(scene)
    nodes = [node for node in loaded.graph.transforms.successors(name) if loaded.graph[node][1]]
    parts = [loaded.geometry[loaded.graph[node][1]].copy().apply_transform(loaded.graph[node][0]) for node in nodes]
    return trimesh.util.concatenate(parts).apply_transform(Y_UP_TO_Z_UP)


def judge(skin: SomaSkin, scene: Path, clip: Path, entry: dict) -> tuple[bool, str, list[Image.Image]]:
    document = json.loads((clip / "primitive_constraints.json").read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        preview_clip(clip, Path(scratch, "motion.npz"))
        motion = dict(np.load(Path(scratch, "motion.npz")))
    frames = np.array(entry["kimodo_to_world"]) @ rigid_matrices(motion["global_rot_mats"], motion["posed_joints"])
    path = np.array(document["object_trajectory"][entry["object"]])
    resting = thing_in(scene, entry["object"])
    sides = [hand.partition("_")[0].title() for hand in document["grip"]["hands"]]
    words = [f"{document['grip']['kind']:6} {'+'.join(sides):10}"]
    passed = True
    pictures: list[Image.Image] = []
    for frame in (entry["key_frame"], (entry["key_frame"] + len(path)) // 2, len(path) - 1):
        thing = resting.copy().apply_transform(path[frame] @ np.linalg.inv(path[0]))
        hands = [measure(skin, frames[frame], side, thing) for side in sides]
        passed &= holds(hands)
        touching = "+".join(str((hand.fingers <= WITHIN).sum()) for hand in hands)
        palm = 1000 * max(hand.palm for hand in hands)
        words.append(
            f"{touching:>3} fingers, palm {palm:4.1f}, inside {1000 * max(hand.depth for hand in hands):3.1f} mm"
        )
        if not pictures:
            left, _, ahead = frames[frame, 0, :3, :3].T * (1, 1, 0)
            inward = unit(left) * (1 if sides[-1] == "Right" else -1)
            eyes = (
                unit(ahead) - 0.8 * inward + (0, 0, 0.5),
                inward * (0.9 if len(sides) == 1 else -0.2) + 0.15 * unit(ahead) + (0, 0, 1.0),
            )
            pictures = [close_up(skin, frames[frame], sides[-1], thing, eye) for eye in eyes]
    return passed, " | ".join(words), pictures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kimodo", type=Path, required=True, help="has skin_standard.npz and skeletons.json")
    parser.add_argument("--sheet", type=Path, help="a PNG of close-ups")
    parser.add_argument("--only", nargs="*", default=[""], help="scenes whose names end in any of these")
    parser.add_argument("--columns", type=int, default=4)
    options = parser.parse_args()
    start_quietly()
    skin = SomaSkin(options.kimodo)
    verdicts = []
    tiles = []
    for report in sorted(options.folder.glob("out/*/report.json")):
        name = report.parent.name
        for entry in json.loads(report.read_bytes())["primitives"] if name.endswith(tuple(options.only)) else ():
            pictures: list[Image.Image] = []
            passed = False
            words = entry.get("reason", "")
            if entry["status"] == "accepted":
                scene = options.folder / "scenes" / f"{name}.glb"
                passed, words, pictures = judge(skin, scene, report.parent / entry["folder"], entry)
            print(name, "ok  " if passed else "FAIL", words, flush=True)
            verdicts.append(passed)
            tiles += [(picture, words.split()[0], passed) for picture in pictures]
    print(f"{sum(verdicts)}/{len(verdicts)} hold at the grasp, halfway up and at the end")
    if options.sheet and tiles:
        columns = 2 * options.columns
        sheet = Image.new("RGB", (_SIDE * columns, _SIDE * -(-len(tiles) // columns)), "white")
        for number, (picture, kind, passed) in enumerate(tiles):
            ImageDraw.Draw(picture).text((6, 4), "" if number % 2 else kind, "black" if passed else "red", font_size=16)
            sheet.paste(picture, (number % columns * _SIDE, number // columns * _SIDE))
        sheet.save(options.sheet)


if __name__ == "__main__":
    main()
