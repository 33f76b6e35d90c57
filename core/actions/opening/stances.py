"""What it costs to have a hand on the handle from a station, with the part at some value, and in which posture."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, unit
from ...base.coordinates import inverted, transform_rows
from ...interactions.sides import sign_of
from ...scene.obstacles import NOTHING
from ...scene.routes import STEP_OVER
from ..entries.stations import matrices_of
from .grip import Grip, bends_of
from .leaf import Leaf
from .stoops import UPRIGHT, Stoops

HOPELESS = 40.0
"""From this cost on, a stance cannot be mended by bending the body a little."""
_POSTURES_TRIED = 3
_WORTH_ANOTHER_POSTURE = 3.0
# Shares of the arm's length, from the shoulder to the wrist.
_EASY_SPANS = (0.65, 0.88)
_SPAN_AT_EASE = 0.14
_SPANS = (0.45, 0.95)
_ASIDE = (-0.5, 0.7)  # from across the body to out at the side
_ASIDE_AT_EASE = 0.3
_LEAST_AHEAD = 0.12
_EASY_AHEAD = 0.4
_COST_A_SHARE_TOO_FAR = 700.0
_WRIST_AT_EASE = np.radians(55)
_MOST_WRIST = np.radians(105)
_COST_A_RADIAN_TOO_FAR = 200.0
# Metres between the body and anything else.
_AT_EASE_FROM = 0.06
_FEET_AT_EASE_FROM = 0.02
_MAY_BRUSH = 0.005
_COST_OF_CROWDING = 4.0
_COST_A_METRE_INSIDE = 2000.0
_FOREARM_SHARE = 0.22  # of the way back to the shoulder
_ELBOW = (0.5, 0.04)  # its share of the arm, and its radius


class Stances(NamedTuple):
    """Each (N,). `blockers` numbers what is nearest among the leaf's fixed obstacles, if it is not the part."""

    costs: Floats
    postures: Ints
    blockers: Ints


@dataclass(frozen=True, eq=False)
class Reaching:
    """Stations are in the leaf's frame."""

    grip: Grip
    stoops: Stoops

    @property
    def leaf(self) -> Leaf:
        return self.grip.leaf

    def is_in_reach(self, stations: Floats, value: float) -> np.ndarray:
        """A quick test (N,) that lets through all that `stances` could find good."""
        skeleton = self.stoops.rig.skeleton
        wrists = inverted(matrices_of(stations)) @ self.grip.frames_at(np.array([value]))[0, :, 3]
        left, up, ahead = wrists[:, :3].T
        arm = skeleton.limb_length(self.grip.hand)
        shoulders = self.stoops.shoulders
        level_reaches = np.sqrt(np.maximum((_SPANS[1] * arm) ** 2 - (up[0] - shoulders[:, 1]) ** 2, 0.0))
        furthest = np.where(level_reaches > 0, shoulders[:, 2] + level_reaches, -np.inf).max()
        aside = sign_of(self.grip.hand) * (left - shoulders[UPRIGHT, 0]) / arm
        return (_ASIDE[0] < aside) & (aside < _ASIDE[1]) & (ahead > _LEAST_AHEAD * arm) & (ahead < furthest)

    def stances(self, stations: Floats, values: Floats) -> Stances:
        """For stations (N, 3), each with its value (N,)."""
        places = matrices_of(stations)
        distinct, numbers = np.unique(values, return_inverse=True)
        frames = self.grip.frames_at(distinct)[numbers]
        frames_body = inverted(places) @ frames
        efforts = self._efforts(frames_body)
        best = Stances(np.full(len(stations), np.inf), efforts.argmin(axis=1), np.full(len(stations), NOTHING))
        crouches = self.stoops.places_of(np.arange(efforts.shape[1]))[:, 0]
        for tried in range(_POSTURES_TRIED):
            postures = efforts.argmin(axis=1)
            least = efforts.min(axis=1)
            rows = np.flatnonzero((least < HOPELESS) & (least < best.costs - _WORTH_ANOTHER_POSTURE))
            if not tried:
                best.costs[:] = least
            if not len(rows):
                break
            crowding, blockers = self.crowding(places[rows], values[rows], postures[rows], frames[rows, :3, 3])
            costs = least[rows] + crowding + self._past_the_body(frames_body[rows], postures[rows])
            is_better = (costs < best.costs[rows]) | (not tried)
            for kept, new in zip(best, (costs, postures[rows], blockers), strict=True):
                kept[rows[is_better]] = new[is_better]
            efforts[crouches == crouches[postures, None]] = np.inf
        return best

    def crowding(
        self, places: Floats, values: Floats, postures: Ints, wrists: Floats | None = None
    ) -> tuple[Floats, Ints]:
        """The cost (N,) of what is near bodies on places (N, 4, 4), and the nearest thing that stays put."""
        leaf = self.leaf
        centres, radii = self.stoops.bulk
        is_low = centres[UPRIGHT, :, 1] < radii + _AT_EASE_FROM + STEP_OVER
        wishes = np.where(is_low, _FEET_AT_EASE_FROM, _AT_EASE_FROM)
        points = transform_rows(places, centres[postures])
        points[..., 1] = np.maximum(points[..., 1], radii + wishes + STEP_OVER)  # the floor is no obstacle
        is_cut_off = np.zeros(len(places), bool)
        back = inverted(leaf.moves(values))
        if wrists is not None:
            shoulders = (places @ np.insert(self.stoops.shoulders[postures], 3, 1.0, axis=1)[..., None])[:, :3, 0]
            lengths = np.linalg.norm(wrists - shoulders, axis=1)
            for obstacles, move in ((leaf.fixed, np.eye(4)[None]), (leaf.moving, back)):
                starts, ends = (transform_rows(move, ends[:, None])[:, 0] for ends in (shoulders, wrists))
                is_cut_off |= obstacles.cast(starts, unit(ends - starts), float(lengths.max())).distances < lengths
            points = np.concatenate([points, (shoulders + _ELBOW[0] * (wrists - shoulders))[:, None]], axis=1)
            radii = np.r_[radii, _ELBOW[1]]
            wishes = np.r_[wishes, _FEET_AT_EASE_FROM]
        on_the_part = transform_rows(back, points)
        sets = ((leaf.fixed, points), (leaf.moving, on_the_part))
        wanting = -np.minimum(*(obstacles.least_gaps(own, radii + wishes, 0.0).distances for obstacles, own in sets))
        costs = _COST_OF_CROWDING * (wanting / _AT_EASE_FROM) ** 2 + HOPELESS * is_cut_off
        blockers = np.full(len(places), NOTHING)
        rows = np.flatnonzero(wanting > wishes.min())  # no other body touches anything
        fixed, moving = (obstacles.least_gaps(own[rows], radii, 0.0) for obstacles, own in sets)
        depths = -np.minimum(fixed.distances, moving.distances)
        costs[rows] += _COST_A_METRE_INSIDE * np.maximum(depths - _MAY_BRUSH, 0.0)
        blockers[rows] = fixed.obstacles
        return costs, blockers

    def _past_the_body(self, frames_body: Floats, postures: Ints) -> Floats:
        """The cost (N,) of a forearm or a hand that the person's own legs or head are in the way of."""
        centres, radii = self.stoops.in_the_arms_way
        wrists = frames_body[:, :3, 3]
        forearms = wrists + _FOREARM_SHARE * (self.stoops.shoulders[postures] - wrists)
        palms = wrists + self.stoops.rig.skeleton.hand_length / 2 * frames_body[:, :3, 2]
        points = np.stack([forearms, wrists, palms], axis=1)
        gaps = np.linalg.norm(points[:, :, None] - centres[postures, None], axis=3) - radii - _ELBOW[1]
        return (
            _COST_OF_CROWDING * (np.maximum(_FEET_AT_EASE_FROM - gaps.min(axis=(1, 2)), 0.0) / _FEET_AT_EASE_FROM) ** 2
        )

    def _efforts(self, frames_body: Floats) -> Floats:
        """For hands (N, 4, 4) as each body has them, the cost (N, P) in each posture."""
        stoops = self.stoops
        arms = (frames_body[:, None, :3, 3] - stoops.shoulders) / stoops.rig.skeleton.limb_length(self.grip.hand)
        spans = np.linalg.norm(arms, axis=2)
        aside = sign_of(self.grip.hand) * arms[..., 0]
        too_far = np.abs(spans - np.clip(spans, *_SPANS)) + np.abs(aside - np.clip(aside, *_ASIDE))
        too_far += np.maximum(_LEAST_AHEAD - arms[..., 2], 0.0)
        efforts = ((spans - np.clip(spans, *_EASY_SPANS)) / _SPAN_AT_EASE) ** 2 + (aside / _ASIDE_AT_EASE) ** 2
        efforts += (np.maximum(_EASY_AHEAD - arms[..., 2], 0.0) / _ASIDE_AT_EASE) ** 2
        bends = np.abs(bends_of(frames_body, stoops.shoulders[UPRIGHT]))
        wrists = (bends / _WRIST_AT_EASE) ** 2 + _COST_A_RADIAN_TOO_FAR * np.maximum(bends - _MOST_WRIST, 0.0)
        return efforts + _COST_A_SHARE_TOO_FAR * too_far + stoops.strains + wrists[:, None]
