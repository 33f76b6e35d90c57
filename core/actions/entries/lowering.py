"""The moves from careful steps to the key pose: stepping up to the seat, sitting down, and sliding or scooting in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ...base.arrays import Floats
from ...base.curves import smooth_step
from ...interactions.phase import Way
from ...plan.feet import footprints_of
from ...plan.track import FEET, Track
from ..fitting.rest import Rest
from ..standing import core_parts
from ..ways import shapes
from ..ways.passage import FADE, landing_prints
from .footwork import Footwork, Prints, clear_prints, footwork, stepping, usual_prints
from .hands import at_ease, keep_over_the_table, lay_in_the_lap
from .moves import Kind, Move, joined
from .scenery import Scenery
from .scrutiny import Scrutiny
from .seated import RHYTHMS, Rhythm, prints_between, shifting, sitting_up
from .stations import ORIGIN, beside, ground_of, seen_from, stations_of

_SIDEWAYS_FROM = 0.6  # of the distance
_SWIVEL_SHARES = (0.0, 0.25, 0.5, 0.75)
_LOWERING_SHARES = (0.35, 0.55, 0.75)
_BOW_AT_A_TABLE = 10.0  # degrees
_FURTHEST_SHORT = 0.08
_LEGS = tuple(f"{side}_{part}" for side in ("left", "right") for part in ("thigh", "shin", "foot"))


@dataclass(frozen=True, eq=False)
class Lowering:
    """`frames` is how many poses sitting down has when it is the last move, and `leading_frames` when it is not."""

    rest: Rest
    scenery: Scenery
    scrutiny: Scrutiny
    way: Way
    frames: int
    leading_frames: int

    @property
    def _key(self) -> Track:
        return self.scrutiny.key

    def seated_at(self, chair: Floats) -> Track:
        """The key pose, taken along with the chair."""
        return self._key.placed(*ground_of(chair[None]))

    def arriving(
        self, path: Floats, chair: Floats, last: Prints | None = None, release: Move | None = None
    ) -> tuple[list[Move], Track]:
        """The steps along a path of stations, if it has more than one, and the frame that they end on."""
        skeleton = self.scenery.rig.skeleton
        obstacles = self.scenery.obstacles(chair)
        last = last or clear_prints(skeleton, usual_prints(skeleton, path[-1]), obstacles)
        if len(path) == 1:
            still = Footwork(path, {foot: one[None] for foot, one in last.items()}, np.zeros((1, len(last))))
            return [], stepping(self.scenery, still, chair[None]).track
        start = release and release.end
        first = footprints_of(start, 0) if start else clear_prints(skeleton, usual_prints(skeleton, path[0]), obstacles)
        steps = footwork(skeleton, path, first, last, obstacles)
        curve = stepping(self.scenery, steps, np.tile(chair, (len(steps.stations), 1)), start)
        ahead, aside = np.abs(seen_from(path[:-1], path[1:])[:, :2]).sum(axis=0)
        kind = Kind.SIDESTEP if aside > _SIDEWAYS_FROM * (ahead + aside) else Kind.STEP
        move = Move.beside_chair(kind, joined([release.curve, curve]) if release else curve, chair)
        return [move], move.end

    def from_the_front(self, path: Floats, drawn: Floats, release: Move | None = None) -> list[Move]:
        skeleton = self.scenery.rig.skeleton
        prints = usual_prints(skeleton, path[-1])
        if not drawn.any():
            prints = landing_prints(skeleton, prints, footprints_of(self._key, 0))
        prints = clear_prints(skeleton, prints, self.scenery.obstacles(drawn))
        moves, standing = self.arriving(path, drawn, prints, release)
        if not drawn.any():
            return [*moves, self._down(standing, self._key, drawn, self.frames)]
        seated = self._resting(self._hips_behind(prints, drawn), prints, drawn)
        return [*moves, self._down(standing, seated, drawn, self.leading_frames), self._scoot(seated, drawn)]

    def from_the_side(self, path: Floats, hips: Floats, drawn: Floats, release: Move | None) -> list[Move]:
        """The hips come down on a station at the seat's side, and slide round from there."""
        moves, standing = self.arriving(path, drawn, release=release)
        perched = self._resting(hips, footprints_of(standing, 0), drawn)
        moves.append(self._down(standing, perched, drawn, self.leading_frames))
        seated = self._key
        if drawn.any():
            at_the_chair = self.seated_at(drawn)
            seated = self._resting(stations_of(at_the_chair)[0], footprints_of(at_the_chair, 0), drawn)
        moves.append(self._shift(Kind.SLIDE, perched, seated, np.array([drawn, drawn])))
        return [*moves, self._scoot(seated, drawn)] if drawn.any() else moves

    def misses_from_the_side(self, seated: Track, hips: Floats, standing: Floats, drawn: Floats) -> Floats:
        """For many perches (N, 3) at once: how far the trunk and legs are past their limits, at a few moments."""
        scenery = self.scenery
        skeleton = scenery.rig.skeleton
        last_hips = stations_of(seated)[0]
        first = usual_prints(skeleton, standing)
        last = footprints_of(seated, 0)
        tracks = []
        for share in _SWIVEL_SHARES:
            prints = {foot: prints_between(first[foot], hips, last[foot], last_hips, share) for foot in FEET}
            stations = hips + share * (last_hips - hips)
            tracks.append(sitting_up(scenery, seated, stations, None if self.rest.is_raised else prints))
        upright = at_ease(scenery, standing[:1], drawn[None]).rows([0] * len(standing)).placed(*ground_of(standing))
        perched = tracks[0]
        for share in _LOWERING_SHARES:
            tracks.append(upright.towards(perched, np.full(len(hips), share / 2)))
            shares = shapes.hips_shares(np.array([share]), self.rest.is_raised)
            way = perched.goals.root.position - upright.goals.root.position
            tracks[-1].goals.root.position[:] = upright.goals.root.position + shares * way
            shapes.add_bow(tracks[-1], np.full(len(hips), np.radians(_BOW_AT_A_TABLE)))
        parts = [part for part in core_parts(skeleton) if part not in FEET]  # a foot finds a clear print
        misses = self.scrutiny.misses(Kind.SLIDE, Track.joined(tracks), drawn, parts)
        return np.asarray(misses.reshape(len(tracks), -1).max(axis=0))

    def _hips_behind(self, prints: Prints, drawn: Floats) -> Floats:
        """Their station on a drawn chair. On a deep one they come down short, and work back during the scoot."""
        settled = self.seated_at(drawn)
        ahead = np.mean([prints[foot][2] - footprints_of(settled, 0)[foot][2] for foot in FEET])
        short = np.clip(ahead, 0.0, _FURTHEST_SHORT * self.scenery.size)
        return beside(stations_of(settled)[0], (short, 0.0, 0.0))

    def _resting(self, hips: Floats, prints: Prints, chair: Floats) -> Track:
        """One frame of sitting upright, between two moves."""
        seated = sitting_up(self.scenery, self._key, hips[None], None if self.rest.is_raised else prints)
        self.scrutiny.unweight(Kind.SLIDE, seated, chair[None], freedom=np.ones(1))
        lay_in_the_lap(self.scenery, seated, self.rest.reference)
        return seated

    def _scoot(self, seated: Track, drawn: Floats) -> Move:
        return self._shift(Kind.SCOOT, seated, self._key, np.array([drawn, ORIGIN]))

    def _shift(self, kind: Kind, start: Track, end: Track, chair: Floats) -> Move:
        """In the rhythm that best keeps the legs clear."""

        def move_in(rhythm: Rhythm) -> Move:
            move = shifting(self.scenery, kind, rhythm, start, end, chair)
            self.scrutiny.unweight(move.kind, move.curve.track, move.chair, _free_between_ends(len(move.chair)))
            return move

        return self._first_clear(map(move_in, RHYTHMS[kind]), _LEGS)

    def _down(self, standing: Track, seated: Track, chair: Floats, count: int) -> Move:
        """With the bow that best keeps the trunk clear."""
        freedom = _free_between_ends(count)

        def move_with(bow: float, mount: shapes.Mount = shapes.Mount.HOP) -> Move:
            curve = shapes.settling(self.scenery.rig, standing, seated, count, bow, self.way.steps_first, mount)
            keep_over_the_table(self.scenery, curve.track, freedom)
            return Move.beside_chair(Kind.LOWER, curve, chair)

        bows = (*self.way.bows, *[_BOW_AT_A_TABLE] * (self.scenery.table is not None))
        move = self._first_clear(map(move_with, bows), ("pelvis", "torso", "head"))
        if self.rest.is_raised:
            is_lower = seated.goals.root.position[0, 1] < standing.goals.root.position[0, 1]
            perching = (move_with(bow, shapes.Mount.PERCH) for bow in bows if is_lower)
            climbing = (move_with(bow, shapes.Mount.CLIMB) for bow in bows if self.scenery.rig.skeleton.is_character)
            move = self._first_clear(chain(perching, [move], climbing), ("pelvis", "torso", "head", *_LEGS))
        self.scrutiny.unweight(
            move.kind, move.curve.track, move.chair, freedom * smooth_step(4 * np.arange(count) / count - 1)
        )
        return move

    def _first_clear(self, moves: Iterable[Move], parts: Sequence[str]) -> Move:
        """The first that keeps some parts clear, or else the one that is nearest to it."""
        tried: list[tuple[float, Move]] = []
        for move in moves:
            miss = self.scrutiny.misses(move.kind, move.curve.track, move.chair, parts).max()
            if miss <= 0:
                return move
            tried.append((miss, move))
        return min(tried, key=lambda one: one[0])[1]


def _free_between_ends(count: int) -> Floats:
    frames = np.arange(count)
    return smooth_step(frames / FADE) * smooth_step(frames[::-1] / FADE)
