"""The product beside mink with MuJoCo, on the same seat and collision shapes, in one process. Times are CPU seconds."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import trimesh
from peer import Peer, decomposed

from smart_sockets import Mesh, Scene, SceneObject, Settings, Slot, find_slots
from smart_sockets.core.actions.attempt import Attempt
from smart_sockets.core.actions.attempts import attempts
from smart_sockets.core.actions.situation import Situation
from smart_sockets.core.base.arrays import Floats, Ints
from smart_sockets.core.base.rotations import quaternions_of
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.poses import Poses
from smart_sockets.core.solver.problem import Problem
from smart_sockets.core.solver.search import Search

_SEEDS = 7  # each side takes turns, since a shared machine's speed drifts
_MOST_PEER_TRIES = 2000

Answer = TypeVar("Answer")


def timed(work: Callable[..., Answer], *arguments: Any) -> tuple[Answer, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


@dataclass(frozen=True)
class Seat:
    scene: Scene
    slot: Slot
    settings: Settings

    def problem(self) -> Problem:
        """With nothing remembered from any search before it."""
        ways = attempts(Situation(self.scene, self.slot, self.settings))
        return next(way for way in ways if isinstance(way, Attempt)).fit.problem

    def search(self, problem: Problem, until_one_passes: bool = False) -> Search:
        search = Search(problem, self.settings.search, self.settings.seed)
        while not (search.done or (until_one_passes and search.passed)):
            search.step()
        return search

    def first_valid(self) -> bool:
        """From the socket: feeling out the seat, making the checks, and searching."""
        return self.search(self.problem(), until_one_passes=True).passed


def _poses_at(problem: Problem, values: Floats) -> Poses:
    return solve(problem.rig, problem.goals_at(values)).poses().transformed(problem.stance_to_world)


def _targets(poses: Poses, peer: Peer) -> Floats:
    turns = quaternions_of(poses.global_rotations[:, peer.joints])
    return np.concatenate([turns, poses.positions[:, peer.joints]], axis=2)


def compare(vertices: Floats, faces: Ints, settings: Settings) -> dict[str, Any]:
    """Making the convex parts, the trees and MuJoCo's model is not timed."""
    whole = Scene("bench", (SceneObject("Object", Mesh(vertices, faces)),))
    slot = find_slots(whole).slots[0]
    parts = decomposed(vertices, faces)
    hulls = trimesh.util.concatenate([trimesh.convex.convex_hull(corners) for corners in parts])
    of_parts = Scene("bench", (SceneObject("Object", Mesh(hulls.vertices, hulls.faces)),))
    seeded = [replace(settings, seed=seed) for seed in range(_SEEDS)]
    return _rates([Seat(whole, slot, one) for one in seeded], parts) | _first_valid(
        [Seat(of_parts, slot, one) for one in seeded], parts
    )


def _rates(seats: list[Seat], parts: list[Floats]) -> dict[str, Any]:
    """Whole default searches on the real mesh. The peer gets the very candidates that each tried."""
    best = seats[0].search(seats[0].problem()).best().pose
    peer = Peer(best, parts)
    count = 0
    seconds = 0.0
    peer_seconds = 0.0
    for seat in seats:
        search, own_seconds = timed(seat.search, seat.problem())
        tried = _poses_at(search.problem, np.concatenate([trial.values for trial in search.trials]))
        count += len(tried)
        seconds += own_seconds
        peer_seconds += timed(sum, map(peer.passes, _targets(tried, peer)))[1]
    return {"poses_a_second": count / seconds, "peer_poses_a_second": count / peer_seconds}


def _first_valid(seats: list[Seat], parts: list[Floats]) -> dict[str, Any]:
    """Both on the convex parts. The peer is given our first guess, and tries candidates as a first batch has them."""
    seats[0].first_valid()
    ours = []
    theirs = []
    for seat in seats:
        passed, seconds = timed(seat.first_valid)
        ours.append(seconds if passed else np.inf)
        problem = seat.problem()
        peer = Peer(_poses_at(problem, problem.space.usual_values[None])[0], parts, moves_its_hands=True)
        wide = Search(problem, replace(seat.settings.search, population=_MOST_PEER_TRIES), seat.settings.seed)
        wide.step()
        passed, seconds = timed(any, map(peer.passes, _targets(_poses_at(problem, wide.trials[0].values), peer)))
        theirs.append(seconds if passed else np.inf)
    return {"seconds_to_a_valid_pose": _median(ours), "peer_seconds_to_a_valid_pose": _median(theirs)}


def _median(seconds: list[float]) -> float | None:
    """None if most found no valid pose."""
    median = float(np.median(seconds))
    return median if np.isfinite(median) else None
