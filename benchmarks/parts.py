"""How well, and how fast, doors and drawers are found.

    python benchmarks/parts.py [DATA] [--seeds N] [--rooms]

Each model of DATA/articulated is staged against a wall, or in one, at a random yaw: as it is, as nameless objects with
their origins at zero, and as one joined mesh. A part is found if just its faces move, on the labelled joint.
"""

import argparse
import json
import os
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import smart_sockets as ss
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.base.coordinates import front_at, plan_to_world, transform_points
from smart_sockets.core.scene.articulation import (
    GUESS,
    articulated,
    doorways,
    free_range,
    handles_of,
    jointed,
    moving_solids,
)
from smart_sockets.core.scene.boxes import boxes
from smart_sockets.core.scene.model import Mesh, Scene, SceneObject
from smart_sockets.core.scene.surroundings import Surroundings

FORMS = ("as it is", "nameless", "joined")
PIVOT_WITHIN = 0.1
HANDLE_WITHIN = 0.05
LEAST_TURN = np.radians(60)


def joined(name: str, items: list[SceneObject]) -> SceneObject:
    starts = np.cumsum([0] + [len(item.vertices_world()) for item in items])
    faces = [item.mesh.faces + start for item, start in zip(items, starts, strict=False) if item.mesh]
    return SceneObject(name, Mesh(np.concatenate([item.vertices_world() for item in items]), np.concatenate(faces)))


def staged(model: Scene, label: dict[str, Any], form: str, model_to_world: np.ndarray, seed: int) -> Scene:
    width, depth, _ = label["size"]
    lift = label["suggested_lift"]
    walls = [((-3, depth / 2 + 0.01, -lift), (3, depth / 2 + 0.11, 2.6 - lift))]
    if label["kind"] == "door":
        walls = [((-3, -0.04, 0), (-width / 2, 0.04, 2.6)), ((width / 2, -0.04, 0), (3, 0.04, 2.6))]
    slabs = [((-5, -5, -lift - 0.1), (5, 5, -lift)), *walls]
    room = [SceneObject(f"Slab{number}", boxes(slab), model_to_world) for number, slab in enumerate(slabs)]
    moved = model.transformed(model_to_world)
    items = list(moved.objects)
    if form == "nameless":
        order = np.random.default_rng(seed).permutation(len(moved.solids))
        items = [joined(f"Object{number}", [moved.solids[index]]) for number, index in enumerate(order)]
    elif form == "joined":
        items = [joined("Object", list(moved.solids))]
    return Scene(model.name, (*items, *room))


def area_and_middle(items: list[SceneObject]) -> tuple[float, np.ndarray]:
    triangles = np.concatenate([item.vertices_world()[item.mesh.faces] for item in items if item.mesh])
    areas = np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1) / 2
    return float(areas.sum()), np.average(triangles.mean(axis=1), axis=0, weights=areas)


def faults_of(
    scene: Scene, name: str, part: dict[str, Any], truth: list[SceneObject], to_world: np.ndarray
) -> list[str]:
    item = scene[name]
    assert item.joint is not None
    solids = moving_solids(scene, name)
    counts = [sum(len(one.mesh.faces) for one in group if one.mesh) for group in (solids, truth)]
    faults = [f"{counts[0]} faces move, not {counts[1]}"] * (counts[0] != counts[1])
    axis = to_world[:3, :3] @ part["axis"]
    agreement = float(item.joint.axis_world(item.object_to_world) @ axis)
    if item.joint.kind != part["type"] or abs(agreement) < 0.999 or item.joint.value:
        return [*faults, "another joint"]
    off = np.cross(item.joint.pivot_world(item.object_to_world) - transform_points(to_world, part["pivot"]), axis)
    if part["type"] == "hinge" and np.linalg.norm(off) > PIVOT_WITHIN:
        faults.append(f"the pivot is {np.linalg.norm(off):.2f} m off")
    free = free_range(Surroundings(scene), name)
    reached = free.high if agreement > 0 else -free.low
    if reached < (LEAST_TURN if part["type"] == "hinge" else part["range"][1] / 2):
        faults.append(f"it opens only to {reached:.2f}")
    for key in ("handle", "handle_back"):
        if part.get(key):
            spots = np.array([handle.position for handle in handles_of(scene, name)])
            gap = np.linalg.norm(spots - transform_points(to_world, part[key]), axis=1).min()
            faults += [f"the {key} is {gap:.2f} m off"] * bool(gap > HANDLE_WITHIN)
    return faults


def judged(folder: Path, label: dict[str, Any], form: str, seed: int) -> tuple[Counter[str], list[str]]:
    random = np.random.default_rng(seed)
    to_world = plan_to_world((*random.uniform(-4, 4, 2), label["suggested_lift"]), front_at(random.uniform(0, 7)))
    model = ss.read_scene(folder / label["file"])
    scene = articulated(staged(model, label, form, to_world, seed))
    model = model.transformed(to_world)
    middles = {name: area_and_middle(moving_solids(scene, name))[1] for name in jointed(scene)}
    counts: Counter[str] = Counter()
    notes = []
    for part in label["parts"]:
        truth = [model[node] for node in part["nodes"]]
        middle = area_and_middle(truth)[1]
        name = next((name for name, other in middles.items() if np.linalg.norm(other - middle) < 0.15), None)
        faults = ["missed"] if name is None else faults_of(scene, name, part, truth, to_world)
        middles.pop(name or "", None)
        counts["missed" if name is None else "wrong" if faults else "found"] += 1
        notes += [f"{label['file']}, {form}, {part['name']}: {fault}" for fault in faults]
    extra = [name for name in middles if (joint := scene[name].joint) and joint.source != GUESS]
    counts["wrong"] += len(extra)
    return counts, notes + [f"{label['file']}, {form}: {name} is no part" for name in extra]


def time_rooms(folder: Path) -> None:
    print(f"{'room':24}{'triangles':>10}{'doorways':>10}{'ms':>6}{'parts':>7}{'guesses':>9}{'ms':>7}")
    for path in sorted(folder.glob("*.glb")):
        scene = ss.read_scene(path)
        start = time.process_time()
        doors = doorways(scene)
        door_time = time.process_time() - start
        scene = ss.read_scene(path)
        start = time.process_time()
        found = articulated(scene)
        whole_time = time.process_time() - start
        sources = Counter(joint.source == GUESS for name in jointed(found) if (joint := found[name].joint))
        figures = f"{len(doors):10}{1000 * door_time:6.0f}{sources[False]:7}{sources[True]:9}{1000 * whole_time:7.0f}"
        print(f"{path.stem:24}{scene.triangle_count:10,}{figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("SMART_SOCKETS_DATA", "../shared/data"))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--rooms", action="store_true", help="also time the search of whole rooms")
    options = parser.parse_args()
    start_quietly(None)
    folder = options.data / "articulated"
    labels = json.loads((folder / "index.json").read_text())["models"]
    for form in FORMS:
        total: Counter[str] = Counter()
        for seed in range(options.seeds):
            for label in labels:
                counts, notes = judged(folder, label, form, seed)
                total += counts
                print(*(f"  {note}\n" for note in notes), sep="", end="")
        print(f"{form}: {total['found']} found, {total['missed']} missed, {total['wrong']} wrong")
    if options.rooms:
        time_rooms(options.data / "rooms")


if __name__ == "__main__":
    main()
