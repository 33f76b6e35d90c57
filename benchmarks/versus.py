"""The product beside its peers, on the same furniture in one process. Times are CPU seconds."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from typing import Any, TypeVar

import bpy  # noqa: F401  (it provides mathutils)
import numpy as np
import trimesh
from mathutils.bvhtree import BVHTree
from peer import Peer, decomposed

from smart_sockets import Mesh, Scene, SceneObject, Settings, SlotResult, find_slots
from smart_sockets.core.actions.attempts import attempts
from smart_sockets.core.actions.situation import Situation
from smart_sockets.core.base.arrays import Floats, Ints, unit
from smart_sockets.core.base.rotations import quaternions_of
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.ik import PoseBatch, solve
from smart_sockets.core.planning.slot import solve_slot
from smart_sockets.core.scene.distance_field import DistanceField
from smart_sockets.core.scene.obstacles import Obstacles
from smart_sockets.core.solver.problem import Problem
from smart_sockets.core.solver.reasons import Reason

_ROUNDS = 5  # each side takes turns, since a shared machine's speed drifts
_BATCH = 1024
_BATCHES_A_ROUND = 20
_PEER_POSES_A_ROUND = 200
_SCATTER = 0.2  # of each parameter's first spread, about that of a search half way through
_REACH = 0.1
_POINTS = 300_000
_PEER_POINTS = 20_000
# These three are the field's own.
_CELL = 0.0125
_VISITS = 5
_CLOSE = 0.04

Answer = TypeVar("Answer")


def timed(work: Callable[..., Answer], *arguments: Any) -> tuple[Answer, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def first_sit(vertices: Floats, faces: Ints, settings: Settings) -> tuple[Scene, SlotResult]:
    """From bare arrays, with no cache: finding the seat, the search, and the route to it."""
    scene = Scene("bench", (SceneObject("Object", Mesh(vertices, faces)),))
    results = (finish(solve_slot(scene, slot, settings)) for slot in find_slots(scene).slots)
    return scene, next(result for result in results if result.accepted)


@dataclass(frozen=True)
class Candidates:
    """Poses around an accepted one, as the search's own numbers."""

    problem: Problem
    result: SlotResult

    @classmethod
    def around(cls, scene: Scene, result: SlotResult, settings: Settings) -> "Candidates":
        assert result.warm_start is not None
        tried = attempts(Situation(scene, result.slot, settings))
        used = next(one for one in tried if not isinstance(one, Reason) and one.name == result.warm_start.attempt)
        return cls(used.fit.problem, result)

    def draw(self, random: np.random.Generator, count: int) -> dict[str, Floats]:
        assert self.result.best is not None
        values = {name: np.full(count, value) for name, value in self.result.best.parameters.items()}
        for one in self.problem.parameters:
            values[one.name] = np.clip(random.normal(values[one.name], _SCATTER * one.spread), one.low, one.high)
        return values

    def passing(self, values: dict[str, Floats], poses: PoseBatch) -> int:
        """Solve into a batch that is used again, as a search does."""
        judge = self.problem.judge
        poses.solve(self.problem.goals(values))
        return int((judge.measure(poses).values <= judge.limits).all(axis=1).sum())

    def targets(self, values: dict[str, Floats], joints: list[int]) -> Floats:
        poses = solve(self.problem.rig, self.problem.goals(values)).poses().transformed(self.problem.stance_to_world)
        return np.concatenate([quaternions_of(poses.global_rotations[:, joints]), poses.positions[:, joints]], axis=2)


def compare_poses(vertices: Floats, faces: Ints, settings: Settings) -> dict[str, Any]:
    runs = [timed(lambda: first_sit(vertices, faces, settings)) for _ in range(3)]
    scene, result = runs[0][0]
    random = np.random.default_rng(0)
    assert result.pose is not None
    pose = result.pose
    candidates = Candidates.around(scene, result, settings)
    peer, peer_seconds = timed(lambda: Peer(pose, decomposed(vertices, faces)))
    batch = PoseBatch(candidates.problem.rig, _BATCH)
    ours = np.zeros(3)  # tried, passed, seconds
    theirs = np.zeros(3)
    searched = np.zeros(3)
    population = settings.search.population
    small_batch = PoseBatch(candidates.problem.rig, population)
    for _ in range(_ROUNDS):
        anew = Candidates.around(scene, result, settings)  # as in a real search, the distance field starts empty
        for _ in range(settings.search.iterations):
            searched += (population, *timed(anew.passing, anew.draw(random, population), small_batch))
        for _ in range(_BATCHES_A_ROUND):
            values = candidates.draw(random, _BATCH)
            ours += (_BATCH, *timed(candidates.passing, values, batch))
        targets = candidates.targets(candidates.draw(random, _PEER_POSES_A_ROUND), peer.joints)
        theirs += (len(targets), *timed(sum, map(peer.passes, targets)))
    # Its convex parts are too fat for many good poses, which is not held against its speed.
    share = max(theirs[1] / theirs[0], ours[1] / ours[0])
    return {
        "first_sit_seconds": float(np.median([seconds for _, seconds in runs])),
        "peer_first_sit_seconds": peer_seconds,
        "poses_a_second": ours[0] / ours[2],
        "poses_a_second_in_a_search": searched[0] / searched[2],
        "passing_poses_ratio_in_a_search": (searched[1] / searched[2]) / (share * theirs[0] / theirs[2]),
        "passing_share": ours[1] / ours[0],
        "peer_poses_a_second": theirs[0] / theirs[2],
        "peer_passing_share": theirs[1] / theirs[0],
        "passing_poses_ratio": (ours[1] / ours[2]) / (share * theirs[0] / theirs[2]),
    }


def fill(field: DistanceField, bounds: Floats) -> None:
    """A field fills in where it is asked, so it is asked about each of its cells, and then finely near the surface."""

    def lattice(low: Floats, high: Floats, step: float) -> Floats:
        return np.stack(np.meshgrid(*map(np.arange, low + step / 2, high, [step] * 3), indexing="ij"), -1).reshape(
            -1, 3
        )

    cells = lattice(bounds[0] - _REACH, bounds[1] + _REACH, _CELL)
    for _ in range(_VISITS):
        distances = field.nearest(cells, _REACH + _CELL).distances
    close = cells[distances < _CLOSE]
    for offset in lattice(np.full(3, -_CELL / 2), np.full(3, _CELL / 2), _CELL / 4):
        field.nearest(close + offset, _REACH)


def compare_distances(vertices: Floats, faces: Ints, device: str) -> dict[str, Any]:
    """At points within 10 cm of the surface."""
    mesh = trimesh.Trimesh(vertices, faces, process=False)
    random = np.random.default_rng(0)

    def points_near(count: int) -> Floats:
        on_surface = trimesh.sample.sample_surface(mesh, count, seed=int(random.integers(2**31)))[0]
        offsets = unit(random.normal(size=(count, 3))) * _REACH * random.random((count, 1)) ** (1 / 3)
        return np.asarray(on_surface + offsets, np.float32)

    tree, tree_seconds = timed(lambda: BVHTree.FromPolygons(vertices.tolist(), faces.tolist()))
    obstacles, build_seconds = timed(
        lambda: Obstacles([SceneObject("Object", Mesh(vertices, faces))], np.eye(4), device)
    )
    field = DistanceField(obstacles, mesh.bounds[0] - _REACH, mesh.bounds[1] + _REACH, most_places=200_000)
    build_seconds += timed(fill, field, mesh.bounds)[1]
    ours = theirs = error = 0.0
    for _ in range(_ROUNDS):
        points = points_near(_POINTS)
        hits, seconds = timed(field.nearest, points, _REACH)
        some = points[:_PEER_POINTS].tolist()
        exact: list[Any]
        exact, peer_seconds = timed(list, map(tree.find_nearest, some, repeat(_REACH)))
        distances = np.array([_REACH if distance is None else distance for *_, distance in exact])
        ours = ours + seconds
        theirs = theirs + peer_seconds
        error = max(error, float(np.abs(hits.distances[:_PEER_POINTS] - distances).max()))
    return {
        "queries_a_second": _ROUNDS * _POINTS / ours,
        "bvhtree_queries_a_second": _ROUNDS * _PEER_POINTS / theirs,
        "largest_error": error,
        "field_build_seconds": build_seconds,
        "bvhtree_build_seconds": tree_seconds,
    }
