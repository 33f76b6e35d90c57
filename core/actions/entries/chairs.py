"""A chair or a stool that may be pulled out from its table, and what would stop it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats, unit, vec3
from ...base.coordinates import UP_STANCE, inverted, transform_points
from ...scene.model import Role, Scene, SceneObject
from ...scene.obstacles import Obstacles
from ...scene.open_ground import is_open_ground
from ...scene.routes import STEP_OVER
from ...scene.samples import surface_points_world
from ...solver.reasons import Reason
from ..fitting.tables import Table
from ..situation import Situation
from .stations import between, matrices_of

_KNOWN_TO_MOVE = {"chair", "stool"}
_MOVABLE_NOUNS = {*_KNOWN_TO_MOVE, "seat"}
_WIDEST = 0.85
_ON_THE_FLOOR = 0.04
_FURTHEST_ASKEW = np.radians(40)
_SWEEP_SHARES = np.linspace(0, 1, 3)
_TOUCHES_WITHIN = 0.012
_SLIPS_PAST = 0.03  # what it touches where it stands may be modelled a little way into it
_MAY_GRAZE = 0.004
_FEWEST_POINTS_STOPPED = 3
_MOST_POINTS = 3000


@dataclass(frozen=True, eq=False)
class Chair:
    """Its `parts` stand at the origin of a stance frame, under the slot's socket. `roots` carry all of them along."""

    name: str
    parts: tuple[SceneObject, ...]
    roots: tuple[SceneObject, ...]
    stance_to_world: Floats
    points: Floats
    """All over it (N, 3), in the stance frame."""
    is_on_open_ground: bool
    """The scene has no floor, so a mat under it may end anywhere."""

    def world_moves(self, stations: Floats) -> Floats:
        """The rigid moves (..., 4, 4) that take it to stations."""
        return self.stance_to_world @ matrices_of(stations) @ inverted(self.stance_to_world)

    def matrices_at(self, stations: Floats) -> dict[str, Floats]:
        """Each root's matrix in the world, with the chair at one station or at each of several."""
        moves = self.world_moves(stations)
        return {root.name: moves @ root.object_to_world for root in self.roots}

    def parts_at(self, station: Floats) -> list[SceneObject]:
        if not station.any():
            return list(self.parts)
        move = self.world_moves(station)
        return [replace(part, object_to_world=move @ part.object_to_world) for part in self.parts]

    def moved_in(self, scene: Scene) -> "Chair":
        """The same chair in a scene that has it somewhere else, with its stance frame under it there."""
        move = scene[self.roots[0].name].object_to_world @ np.linalg.pinv(self.roots[0].object_to_world)
        return replace(
            self,
            parts=tuple(scene[part.name] for part in self.parts),
            roots=tuple(scene[root.name] for root in self.roots),
            stance_to_world=move @ self.stance_to_world,
        )

    def seen_from(self, stance_to_world: Floats) -> "Chair":
        """In a frame that may stand a little higher or lower, as one on a rug does."""
        points = transform_points(inverted(stance_to_world) @ self.stance_to_world, self.points)
        return replace(self, stance_to_world=stance_to_world, points=points)

    def stopped_between(self, first: Floats, last: Floats, others: Obstacles) -> Reason | None:
        """What it would run into, or off, on a straight slide between two stations. `others` share its frame."""
        places = [transform_points(move, self._sweepers) for move in matrices_of(between(first, last, _SWEEP_SHARES))]
        touches = others.nearest(places[0], _TOUCHES_WITHIN).obstacles >= 0
        for number, (starts, ends) in enumerate(pairwise(places)):
            lengths = np.linalg.norm(ends - starts, axis=1)
            hits = others.cast(starts, unit(ends - starts), float(lengths.max()))
            is_stopped = (hits.obstacles >= 0) & (hits.distances < lengths - _MAY_GRAZE)
            is_stopped &= ~(touches & (hits.distances + number * lengths < _SLIPS_PAST))
            if is_stopped.sum() >= _FEWEST_POINTS_STOPPED:
                nearest = int(np.where(is_stopped, hits.distances, np.inf).argmin())
                return Reason.of(
                    "chair_blocked",
                    part=self.name,
                    obstacle=others.name(hits.obstacles[nearest]),
                    point_world=vec3(transform_points(others.frame_to_world, hits.points[nearest])),
                    value=float(number * lengths[nearest] + hits.distances[nearest]),
                    limit=float(np.linalg.norm(places[-1][nearest] - places[0][nearest])),
                )
        return self._drop_between(first, last, others)

    @cached_property
    def _sweepers(self) -> Floats:
        aloft = self.points[self.points[:, 1] > _ON_THE_FLOOR]
        return aloft[:: len(aloft) // _MOST_POINTS + 1]

    def _drop_between(self, first: Floats, last: Floats, others: Obstacles) -> Reason | None:
        """A leg that has floor under it must keep it."""
        feet = self.points[self.points[:, 1] < self.points[:, 1].min() + _ON_THE_FLOOR] * (1, 0, 1)
        places = np.array([transform_points(move, feet) for move in matrices_of(between(first, last, _SWEEP_SHARES))])
        is_borne = others.cast(places + STEP_OVER * UP_STANCE, -UP_STANCE, 2 * STEP_OVER).obstacles >= 0
        drops = is_borne[0] & ~is_borne
        if not drops.any() or self.is_on_open_ground:
            return None
        return Reason.of(
            "chair_drops", self.name, None, vec3(transform_points(others.frame_to_world, places[drops][0]))
        )


def how_to_free(situation: Situation, table: Table) -> str | None:
    """For a seat that `chair_at` leaves where it is: what would let it be pulled out, if that is known."""
    nouns = set(situation.slot.tags) & set(situation.interaction.nouns)
    if not nouns or not nouns <= _KNOWN_TO_MOVE or abs(table.turn) > _FURTHEST_ASKEW:
        return None
    if _is_joined_to_more(situation, table):
        return (
            "The chair cannot be pulled out, since it shares a mesh with other furniture. "
            "Make it an object of its own, and find the room's sockets again."
        )
    if situation.settings.chairs == "fixed":
        return "Chairs are set to be fixed. Let them be pulled out, or move this one back from its table."
    return None


def _is_joined_to_more(situation: Situation, table: Table) -> bool:
    piece = situation.piece
    is_too_wide = np.ptp(piece.bounds_world[:, :2], axis=0).max() > 2 * _WIDEST
    return is_too_wide or any(part.name == table.object for part in piece.members)


def chair_at(situation: Situation, stance_to_world: Floats, table: Table | None) -> Chair | None:
    """The slot's furniture, if it is a thing by itself that a person would move to get to a table."""
    scene = situation.scene
    parts = situation.piece.members
    names = {part.name for part in parts}
    nouns = set(situation.slot.tags) & set(situation.interaction.nouns)
    if table is None or abs(table.turn) > _FURTHEST_ASKEW or nouns - _MOVABLE_NOUNS:
        return None
    if situation.settings.chairs == "fixed" or any(part.role in (Role.STRUCTURE, Role.MOUNTED) for part in parts):
        return None
    if _is_joined_to_more(situation, table):
        return None
    owner = situation.slot.object
    named = names | {owner}
    roots = [scene[name] for name in sorted(named) if not named.intersection(scene.ancestors(name))]
    if {name for root in roots for name in scene.family(root.name) if scene[name].mesh is not None} != names:
        return None
    points_world = np.concatenate([surface_points_world(scene, root.name) for root in roots])
    points = transform_points(inverted(stance_to_world), points_world)
    if np.ptp(points[:, ::2], axis=0).max() > _WIDEST or not -STEP_OVER < points[:, 1].min() < _ON_THE_FLOOR:
        return None
    return Chair(
        name=owner,
        parts=parts,
        roots=tuple(roots),
        stance_to_world=stance_to_world,
        points=points,
        is_on_open_ground=is_open_ground(scene, stance_to_world[2, 3]),
    )
