"""Draws made-up furniture, each one joined mesh, with the parts that are found opened and their handles marked.

python benchmarks/parts_picture.py docs/pictures/found-parts.png
"""

import sys

import joinery
import numpy as np
from PIL import Image, ImageDraw

from smart_sockets.core.base.arrays import unit
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.coordinates import UP_WORLD
from smart_sockets.core.scene.articulation import articulated, handles_of, jointed, moving_solids, noun_of
from smart_sockets.core.scene.articulation.anatomy import Anatomy
from smart_sockets.core.scene.pieces import bounds_of
from smart_sockets.core.scene.surroundings import Surroundings

SHOWN = (
    ("room_door", 6),
    ("cupboard", 23),
    ("framed_sideboard", 3),
    ("fridge", 1),
    ("appliance", 3),
    ("sliding_cupboard", 2),
)
TILE = 300
SHARPER = 2
OPENED = (0.3, 0.55, 0.4)  # of the range
EYE = (0.4, 0.35, 1.0)  # across, up and out
GREY = (200, 204, 212)
COLOURS = ((240, 170, 80), (120, 190, 130), (110, 160, 230), (200, 140, 220))
HANDLE = (210, 30, 30)
DOT = 5


def tile(maker: str, seed: int) -> Image.Image:
    random = np.random.default_rng(seed)
    scene = articulated(joinery.staged(joinery.MAKERS[maker](random), "joined", random)[0])
    parts = jointed(scene)
    eye = unit(Anatomy(scene, parts[0]).shut.direction_world(np.array(EYE)))
    for number, part in enumerate(parts[:1] if maker == "sliding_cupboard" else parts):
        joint = scene[part].joint
        assert joint is not None
        scene = scene.with_joint_at(part, OPENED[number % len(OPENED)] * joint.range[1])
    colours = {
        one.name: COLOURS[n % len(COLOURS)] for n, part in enumerate(parts) for one in moving_solids(scene, part)
    }
    shown = Surroundings(scene).only(scene[parts[0]].parent or parts[0]).obstacles(np.eye(4))
    right = unit(np.cross(UP_WORLD, eye))
    axes = np.array([right, np.cross(right, eye)])
    centre = bounds_of(shown.objects).mean(axis=0)
    half = 1.15 * max(np.abs((item.vertices_world() - centre) @ axes.T).max() for item in shown.objects)
    steps = np.linspace(-half, half, SHARPER * TILE)
    hits = shown.cast(centre + 5 * eye + np.stack(np.meshgrid(steps, steps), axis=-1) @ axes, -eye, 10.0)
    normals = unit(np.cross(*np.gradient(hits.points, axis=(0, 1))))
    shades = 0.45 + 0.45 * np.abs(normals @ eye) + 0.25 * np.abs(normals[..., 2])
    pixels = np.array([colours.get(item.name, GREY) for item in shown.objects])[hits.obstacles] * shades[..., None]
    picture = Image.fromarray(np.where(hits.obstacles[..., None] < 0, 255, pixels.clip(0, 255)).astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for part in parts:
        spot = ((handles_of(scene, part)[0].position - centre) @ axes.T / half + 1) / 2 * len(steps)
        pen.ellipse([*spot - SHARPER * DOT, *spot + SHARPER * DOT], outline=HANDLE, width=2 * SHARPER)
    nouns = ", ".join(dict.fromkeys(noun_of(scene, part) for part in parts))
    pen.text((len(steps) / 2, len(steps) - 4), nouns, "black", anchor="md", font_size=14 * SHARPER)
    return picture.resize((TILE, TILE), Image.Resampling.LANCZOS)


if __name__ == "__main__":
    start_quietly(None)
    tiles = np.array([np.asarray(tile(*shown)) for shown in SHOWN])
    Image.fromarray(np.vstack([np.hstack(list(row)) for row in np.split(tiles, 2)])).save(sys.argv[1], optimize=True)
