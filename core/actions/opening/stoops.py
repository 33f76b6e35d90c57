"""The postures in which one hand can work, from upright to a squat, each with more or less of a bow."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ...base.arrays import Floats, Ints
from ...body.goals import Goals
from ...body.ik import solve
from ...body.poses import Poses
from ...body.rig import Rig
from ...interactions.reference import ReferencePose
from ...interactions.sides import other_side, sign_of
from ...plan.carrying import Held
from ...plan.track import FEET, Track
from ..fitting.arms import resting_arm
from ..fitting.balanced import NECK_UNDOES, BalancedBody, FeetPlace
from ..fitting.legs import Legs
from ..fitting.posture import PosturePart, Values
from ..fitting.references import CURL_SHOWS_AS_LEAN, lean_of, reference_for
from ..standing import ROOT_AHEAD_OF_ANKLES

UPRIGHT = 0
"""The number of the posture with no crouch and no bow."""
_MADE_FOR = (1.0, 0.8, 0.67, 0.55, 0.42, 0.3, 0.05)  # the heights of the references that give each crouch
_BOWS = np.radians(np.linspace(2, 80, 8))
_CURL = 0.5
_FEET_PLAY = 0.04
_BOW_AT_EASE = np.radians(32)
_CROUCH_AT_EASE = 0.09  # an adult's metres
_KNEES_GIVE = (np.radians([15, 80]), (0.0, 0.22))  # the least crouch for a bow
_TRUNK_FOLLOWS = ((0.03, 0.2), np.radians([0, 30]))  # the least bow for a crouch
_STILTED_AT_EASE = np.radians(10)
_STIFFNESS_AT_EASE = 0.08
_FOOT_MAY_MISS = 0.008
_ALONG_A_THIGH = (0.0, 0.2, 0.4, 0.6, 0.8)
_HEAD_SPHERES = 8
_LEG_RADIUS = 0.075
_COVERING_SPHERES = 40


@dataclass(frozen=True, eq=False)
class _CarryingArm:
    """It keeps a load as upright, and as far from its shoulder, as it is in a walk."""

    held: Held
    carrying: Track

    def parameters(self) -> tuple[()]:
        return ()

    def write(self, goals: Goals, values: Values) -> None:
        (hand,) = self.held.hands
        pose = self.held.pose_stance
        _, up, _ = pose.positions[pose.skeleton.limbs[hand].upper] - pose.root_position
        bow = values["bow"]
        own = Goals(self.carrying.table())
        goal = goals.limbs[hand]
        goal.position[:] = own.limbs[hand].position + goals.root.position - own.root.position
        goal.position[:, 1:] += up * np.c_[np.cos(bow) - 1, np.sin(bow)]
        goal.angles[:] = own.limbs[hand].angles
        goal.pole[:] = own.limbs[hand].pole


@dataclass(frozen=True, eq=False)
class Stoops:
    """At the origin of a stance frame. A posture's number counts through the bows of each crouch in turn."""

    rig: Rig
    references: tuple[ReferencePose, ...]
    hand: str
    held: Held | None = None
    """What the other hand has."""

    def reference_of(self, posture: int) -> ReferencePose:
        crouch, bow_number = divmod(posture, len(_BOWS))
        made = reference_for(self.references, _MADE_FOR[crouch])
        bow = np.degrees(_BOWS[bow_number])
        neck = made.neck[0] - NECK_UNDOES * (bow - np.degrees(lean_of(made)))
        return replace(made, pitch=bow * (1 - CURL_SHOWS_AS_LEAN * _CURL), spine=(_CURL * bow, 0, 0), neck=(neck, 0, 0))

    def members_of(self, posture: int, pinned: bool = False) -> list[PosturePart]:
        """All of a posture but its working arm. The other hand may be `pinned`."""
        skeleton = self.rig.skeleton
        reference = self.reference_of(posture)
        feet = FeetPlace(
            left=0.0, ahead=-ROOT_AHEAD_OF_ANKLES * skeleton.size, forward=_FEET_PLAY, elsewhere=_FEET_PLAY
        )
        body = BalancedBody(Legs(skeleton, reference), feet, working_side=sign_of(self.hand))
        if self.held is not None:
            return [body, _CarryingArm(self.held, self._carrying)]
        return [body, resting_arm(skeleton, reference, self.free_side, is_pinned=pinned, has_ledge=False)]

    @property
    def free_side(self) -> str:
        return other_side(self.hand).removesuffix("_hand")

    @cached_property
    def poses(self) -> Poses:
        return solve(self.rig, self._goals).poses()

    @cached_property
    def _goals(self) -> Goals:
        tables = []
        for posture in range(len(_MADE_FOR) * len(_BOWS)):
            goals = Goals.zeros(1)
            members = self.members_of(posture)
            values = {one.name: np.array([one.preferred]) for member in members for one in member.parameters()}
            for member in members:
                member.write(goals, values)
            tables.append(goals.table)
        return Goals(np.concatenate(tables))

    @property
    def shoulders(self) -> Floats:
        """Of the working arm (P, 3)."""
        return self.poses.positions[:, self.rig.skeleton.limbs[self.hand].upper]

    @cached_property
    def crouches(self) -> Floats:
        """An adult's metres (P,) that the hips are lowered by."""
        heights = self.poses.root_positions[:, 1]
        return (heights[UPRIGHT] - heights) / self.rig.skeleton.size

    @cached_property
    def strains(self) -> Floats:
        """A cost (P,). People bow before they crouch, but go far in neither without the other."""
        bows = np.tile(_BOWS, len(_MADE_FOR))
        stiffness = np.maximum(np.interp(bows, *_KNEES_GIVE) - self.crouches, 0.0) / _STIFFNESS_AT_EASE
        strains = (bows / _BOW_AT_EASE) ** 2 + np.abs(self.crouches) / _CROUCH_AT_EASE + stiffness**2
        strains += (np.maximum(np.interp(self.crouches, *_TRUNK_FOLLOWS) - bows, 0.0) / _STILTED_AT_EASE) ** 2
        # Past the range of its hips, a body cannot keep its feet in place.
        ankles = self.poses.positions[:, self.rig.skeleton.limbs[FEET[0]].end]
        is_past = np.linalg.norm(ankles - self._goals.limbs[FEET[0]].position, axis=1) > _FOOT_MAY_MISS
        return np.where(is_past & (self.crouches > _CROUCH_AT_EASE), np.inf, strains)

    @cached_property
    def bulk(self) -> tuple[Floats, Floats]:
        """Centres (P, C, 3) and radii (C,) of a few spheres that stand for all but the working arm."""
        skeleton = self.rig.skeleton
        working = [self.hand.replace("hand", part) for part in ("hand", "forearm", "arm")]
        spheres = skeleton.spheres_of(*(part for part in skeleton.parts if part not in working))
        centres = self.poses.sphere_centres[:, spheres]
        radii = skeleton.spheres.radii[spheres]
        # Each next sphere is the one that sticks out furthest from those so far.
        chosen = []
        outside = 1.0 + radii
        for _ in range(min(_COVERING_SPHERES, len(radii))):
            chosen.append(int(outside.argmax()))
            apart = np.linalg.norm(centres[UPRIGHT] - centres[UPRIGHT, chosen[-1]], axis=1)
            outside = np.minimum(outside, apart + radii - radii[chosen[-1]])
        return centres[:, chosen], radii[chosen]

    @cached_property
    def in_the_arms_way(self) -> tuple[Floats, Floats]:
        """Centres (P, C, 3) and radii (C,) of spheres along each leg, and in the head, which a cartoon's arm meets."""
        skeleton = self.rig.skeleton
        rows = []
        for foot in FEET:
            limb = skeleton.limbs[foot]
            hip, knee, ankle = self.poses.positions[:, [limb.upper, limb.lower, limb.end]].swapaxes(0, 1)
            rows += [knee + share * (hip - knee) for share in _ALONG_A_THIGH] + [knee + (ankle - knee) / 4]
        head = skeleton.spheres_of("head")
        head = head[np.argsort(-skeleton.spheres.radii[head], kind="stable")[:_HEAD_SPHERES]]
        centres = np.concatenate([np.stack(rows, axis=1), self.poses.sphere_centres[:, head]], axis=1)
        return centres, np.r_[np.full(len(rows), _LEG_RADIUS * skeleton.size), skeleton.spheres.radii[head]]

    def places_of(self, postures: Ints) -> Floats:
        """Each posture's crouch and bow (N, 2), as numbers that can be smoothed."""
        return np.stack(np.divmod(postures, len(_BOWS)), axis=1).astype(float)

    def track_at(self, places: Floats) -> Track:
        """Between the postures, at places (T, 2). The working arm hangs."""
        places = np.clip(places, 0, (len(_MADE_FOR) - 1, len(_BOWS) - 1))
        crouch_shares, bow_shares = (places % 1).T
        rows = []
        for crouches in (np.floor(places[:, 0]), np.ceil(places[:, 0])):
            bows = (np.floor(places[:, 1]), np.ceil(places[:, 1]))
            less, more = (self._track.rows((len(_BOWS) * crouches + bow).astype(int)) for bow in bows)
            rows.append(less.towards(more, bow_shares))
        return rows[0].towards(rows[1], crouch_shares)

    @cached_property
    def _track(self) -> Track:
        return Track.of(self.rig, self.poses)

    @cached_property
    def _carrying(self) -> Track:
        assert self.held is not None
        return Track.of(self.rig, Poses.of([self.held.pose_stance]))


@lru_cache(maxsize=8)
def stoops_of(rig: Rig, references: tuple[ReferencePose, ...], hand: str, held: Held | None) -> Stoops:
    return Stoops(rig, references, hand, held)
