"""How well, and how fast, doors and drawers are found.

    python benchmarks/parts.py [DATA] [--seeds N] [--made-up FIRST END] [--rooms]

Each model of DATA/articulated is staged against a wall, or in one, at a random yaw: as it is, as nameless objects with
their origins at zero, as one joined mesh, nameless with one part ajar, and nameless at 0.85 to 1.2 times its size.
A part is found if just its faces move, on the labelled joint. The
made-up furniture of joinery.py is judged in the same way.
"""

import argparse
import json
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import joinery
import numpy as np
from joinery import Truth
from scipy.spatial import KDTree

import smart_sockets as ss
from smart_sockets.core.base.arrays import vec3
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
from smart_sockets.core.scene.articulation.anatomy import all_shut
from smart_sockets.core.scene.boxes import boxes
from smart_sockets.core.scene.joints import Joint, JointKind
from smart_sockets.core.scene.model import Mesh, Scene, SceneObject
from smart_sockets.core.scene.surroundings import Surroundings

FORMS = ("as it is", "nameless", "joined", "ajar", "scaled")
PIVOT_WITHIN = 0.1
HANDLE_WITHIN = 0.05
VALUE_WITHIN = 0.03
SAME_AXIS = 0.999
SAME_FACE = 1e-5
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
    items = list(model.objects)
    if form in ("nameless", "ajar", "scaled"):
        order = np.random.default_rng(seed).permutation(len(model.solids))
        items = [joined(f"Object{number}", [model.solids[index]]) for number, index in enumerate(order)]
    elif form == "joined":
        items = [joined("Object", list(model.solids))]
    return Scene(model.name, (*items, *room))


def triangles_of(items: list[SceneObject]) -> np.ndarray:
    return np.concatenate([item.vertices_world()[item.mesh.faces] for item in items if item.mesh])


def faults_of(scene: Scene, name: str, truth: Truth) -> list[str]:
    item = scene[name]
    joint = item.joint
    assert joint is not None
    moving = triangles_of(moving_solids(scene, name))
    astray = np.count_nonzero(shared_faces(moving, truth.triangles) == 0)
    left = np.count_nonzero(shared_faces(truth.triangles, moving) == 0)
    faults = [f"{astray} faces move that should not, and {left} stay"] * bool(astray or left)
    agreement = float(joint.axis_world(item.object_to_world) @ truth.joint.axis)
    if joint.kind != truth.joint.kind or abs(agreement) < SAME_AXIS:
        return [*faults, "another joint"]
    is_hinge = joint.kind is JointKind.HINGE
    off = np.linalg.norm(np.cross(joint.pivot_world(item.object_to_world) - truth.joint.pivot, truth.joint.axis))
    faults += [f"the pivot is {off:.2f} m off"] * bool(is_hinge and off > PIVOT_WITHIN)
    if abs(joint.value * agreement - truth.joint.value) > VALUE_WITHIN:
        faults.append(f"it stands at {joint.value:.2f}, not {truth.joint.value:.2f}")
    free = free_range(Surroundings(all_shut(scene)), name)
    reached = free.high if agreement > 0 else -free.low
    if reached < (LEAST_TURN if is_hinge else truth.joint.range[1] / 2):
        faults.append(f"it opens only to {reached:.2f}")
    spots = np.array([handle.position for handle in handles_of(scene, name)])
    gaps = [np.linalg.norm(spots - spot, axis=1).min() for spot in truth.handles]
    return faults + [f"a handle is {gap:.2f} m off" for gap in gaps if gap > HANDLE_WITHIN]


def shared_faces(triangles: np.ndarray, others: np.ndarray) -> np.ndarray:
    return KDTree(others.mean(axis=1)).query(triangles.mean(axis=1))[0] < SAME_FACE


def judged(scene: Scene, truths: list[Truth]) -> tuple[Counter[str], list[str]]:
    """Guesses at bare fronts count neither way, since they are not proposed."""
    scene = articulated(scene)
    sure = [name for name in jointed(scene) if (joint := scene[name].joint) and joint.source != GUESS]
    left = {name: triangles_of([scene[name]]) for name in sure}
    counts: Counter[str] = Counter()
    notes = []
    for number, truth in enumerate(truths):
        name = next((name for name, own in left.items() if shared_faces(own, truth.triangles).mean() > 0.5), None)
        faults = ["missed"] if name is None else faults_of(scene, name, truth)
        left.pop(name or "", None)
        counts["missed" if name is None else "wrong" if faults else "found"] += 1
        notes += [f"part {number}: {fault}" for fault in faults]
    counts["wrong"] += len(left)
    return counts, notes + [f"{name} is no part" for name in left]


def labelled(folder: Path, label: dict[str, Any], form: str, seed: int) -> tuple[Scene, list[Truth]]:
    random = np.random.default_rng([seed, label["triangles"]])
    scale = random.uniform(0.85, 1.2) if form == "scaled" else 1.0
    spot = (*random.uniform(-4, 4, 2), scale * label["suggested_lift"])
    to_world = plan_to_world(spot, front_at(random.uniform(0, 7))) @ np.diag([scale, scale, scale, 1.0])
    model = ss.read_scene(folder / label["file"]).transformed(to_world)
    opened = random.choice([part["name"] for part in label["parts"] if part["handle"]] or [""])
    truths = []
    for part in label["parts"]:
        joint = Joint(
            kind=JointKind(part["type"]),
            pivot=vec3(transform_points(to_world, part["pivot"])),
            axis=vec3(to_world[:3, :3] @ part["axis"] / scale),
            range=tuple(part["range"]),
        )
        is_ajar = form == "ajar" and part["name"] == opened
        value = random.uniform(0.15, 0.85) * min(joint.range[1], np.pi / 2) * is_ajar
        move = joint.moves_world(np.eye(4), value)
        for node in part["nodes"]:
            model = model.transformed(move, node)
        spots = [transform_points(move @ to_world, part[key]) for key in ("handle", "handle_back") if part.get(key)]
        truths.append(Truth(triangles_of([model[node] for node in part["nodes"]]), replace(joint, value=value), spots))
    return staged(model, label, form, to_world, seed), truths


def made_up(maker: str, seed: int) -> tuple[Scene, list[Truth], str]:
    """The seed chooses the build, the form, and whether a part stands open."""
    random = np.random.default_rng(seed)
    model = joinery.MAKERS[maker](random)
    form = joinery.FORMS[seed % len(joinery.FORMS)]
    is_ajar = seed % 3 == 2
    return *joinery.staged(model, form, random, is_ajar=is_ajar), f"{model.build}, {form}{', ajar' * is_ajar}"


def report(title: str, cases: Iterable[tuple[Scene, list[Truth], str]]) -> None:
    total: Counter[str] = Counter()
    for scene, truths, name in cases:
        counts, notes = judged(scene, truths)
        total += counts
        if notes:
            print(f"  {name}: {'; '.join(notes)}")
    print(f"{title}: {total['found']} found, {total['missed']} missed, {total['wrong']} wrong")


def numbered(maker: str, seeds: range) -> Iterator[tuple[Scene, list[Truth], str]]:
    for seed in seeds:
        scene, truths, build = made_up(maker, seed)
        yield scene, truths, f"{seed} ({build})"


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
    parser.add_argument("--seeds", type=int, default=1, help="stagings of each labelled model")
    parser.add_argument("--made-up", type=int, nargs=2, default=(0, 0), metavar=("FIRST", "END"), help="seeds")
    parser.add_argument("--rooms", action="store_true", help="also time the search of whole rooms")
    options = parser.parse_args()
    start_quietly(None)
    folder = options.data / "articulated"
    labels = json.loads((folder / "index.json").read_text())["models"]
    for form in FORMS if options.seeds else ():
        stagings = product(labels, range(options.seeds))
        report(form, ((*labelled(folder, label, form, seed), label["file"]) for label, seed in stagings))
    for maker in joinery.MAKERS if range(*options.made_up) else ():
        report(maker, numbered(maker, range(*options.made_up)))
    if options.rooms:
        time_rooms(options.data / "rooms")


if __name__ == "__main__":
    main()
