"""An armature's twin chains of bones, each read as a pair of arms and as a pair of legs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...base.arrays import TINY, Floats, unit
from .armature import Armature
from .roles import ARM, LEG

_SHORTEST_LIMB = 0.12  # of the longest chain
_MOST_UNLIKE = 0.15  # of a chain's length, summed over its bones
_MOST_PAIRS = 12
_MOST_TWINS = 40  # among one bone's children
_LONGEST_CHAIN = 14
_STUB = 0.13  # of a forearm or a shin
_BEND_SPREAD = np.radians(12)
_MOST_SURPRISE = 6.0
_WORTH_OF_A_NAME = 0.7
_WORTH_OF_FINGERS = 3.0
_FORK_WITHIN = 0.45  # of a forearm, from the wrist to where the fingers part
_COST_OF_MISSING_THE_FORK = 8.0
_COST_OF_A_SKIPPED_LEG = 60.0


class Usual(NamedTuple):
    """A ratio that most humanoids are near, and by what factor they commonly differ."""

    ratio: float
    spread: float

    def surprise(self, numerator: float, denominator: float) -> float:
        """About the number of spreads squared. It levels off, so that one odd proportion rules nothing out."""
        spreads = np.log(max(numerator, TINY) / max(denominator, TINY) / self.ratio) / np.log(self.spread)
        return float(_MOST_SURPRISE * np.log1p(spreads**2 / _MOST_SURPRISE))


class _Build(NamedTuple):
    roles: tuple[str, ...]
    upper_to_lower: Usual
    offset_to_length: Usual
    """How far the limb begins from the body's middle."""
    end_to_length: Usual


_ARM = _Build(
    roles=ARM, upper_to_lower=Usual(1.06, 1.22), offset_to_length=Usual(0.32, 1.5), end_to_length=Usual(0.37, 1.6)
)
_LEG = _Build(
    roles=LEG, upper_to_lower=Usual(1.03, 1.28), offset_to_length=Usual(0.13, 2.2), end_to_length=Usual(0.26, 1.7)
)


class LimbPair(NamedTuple):
    """`bones` has the upper, lower and end bone of each twin, and `chains` all of their bones. Sides are unknown."""

    bones: tuple[tuple[int, ...], ...]
    chains: tuple[tuple[int, ...], ...]
    length: float
    cost: float


class Twins(NamedTuple):
    as_arms: LimbPair
    as_legs: LimbPair


@dataclass(frozen=True, eq=False)
class Branches:
    """The armature less the bones that move nothing, such as the targets of an IK that the file has lost."""

    armature: Armature
    named: Mapping[str, int]

    @cached_property
    def areas(self) -> Floats:
        """Of the skin that follows each bone (B,)."""
        count = len(self.armature.names)
        if (skin := self.armature.skin) is None:
            return np.zeros(count)
        return np.bincount(skin.bones.ravel(), (skin.weights * skin.vertex_areas[:, None]).ravel(), count).astype(float)

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """Roots are the children of -1."""
        parents = self.armature.parents
        moves = self.areas > 0 if self.areas.any() else np.ones(len(parents), bool)
        for bone in reversed(range(len(parents))):
            if moves[bone] and parents[bone] >= 0:
                moves[parents[bone]] = True
        ends = set(np.flatnonzero(moves).tolist()) - {parents[bone] for bone in np.flatnonzero(moves)}
        children: dict[int, list[int]] = {bone: [] for bone in range(-1, len(parents))}
        for bone, parent in enumerate(parents):
            if moves[bone] or parent in ends:  # toes may have no weights
                children[parent].append(bone)
        return children

    def twins(self) -> list[Twins]:
        """The longest first."""
        pairs = sorted(self._twin_chains(), key=lambda pair: -self._reaches[pair[0][0]])[:_MOST_PAIRS]
        return [Twins(as_arms=self._read(pair, _ARM), as_legs=self._read(pair, _LEG)) for pair in pairs]

    @cached_property
    def _reaches(self) -> Floats:
        """How long the longest chain from each bone (B,) is."""
        reaches = np.zeros(len(self.armature.names))
        for bone in reversed(range(len(reaches))):
            reaches[bone] = max((self._span(bone, child) + reaches[child] for child in self.children[bone]), default=0)
        return reaches

    def _span(self, first: int, second: int) -> float:
        return float(np.linalg.norm(self.armature.heads[second] - self.armature.heads[first]))

    def _chain(self, bone: int) -> tuple[int, ...]:
        chain = [bone]
        while (children := self.children[chain[-1]]) and len(chain) < _LONGEST_CHAIN:
            chain.append(max(children, key=lambda child: self._span(chain[-1], child) + self._reaches[child]))
        return tuple(chain)

    def _twin_chains(self) -> Iterator[tuple[tuple[int, ...], ...]]:
        shortest = _SHORTEST_LIMB * self._reaches.max(initial=0)
        for siblings in self.children.values():
            long_ones = sorted((bone for bone in siblings if self._reaches[bone] > shortest), key=self._reaches.item)
            chains = [chain for chain in map(self._chain, long_ones[-_MOST_TWINS:]) if len(self._joints(chain)) > 2]
            for pair in combinations(chains, 2):
                first, second = (np.linalg.norm(np.diff(self._heads(chain), axis=0), axis=1) for chain in pair)
                shared = min(len(first), len(second))
                unlike = np.abs(first[:shared] - second[:shared]).sum() + first[shared:].sum() + second[shared:].sum()
                if unlike < _MOST_UNLIKE * first.sum():
                    yield pair

    def _heads(self, chain: tuple[int, ...]) -> Floats:
        return self.armature.heads[list(chain)]

    def _joints(self, chain: tuple[int, ...]) -> list[int]:
        return [bone for bone in chain if self.armature.names[bone]]

    def _tip(self, chain: tuple[int, ...]) -> Floats:
        """The far end of the last bone's skin, or else that bone."""
        skin = self.armature.skin
        head = self.armature.heads[chain[-1]]
        if skin is None or not len(own := skin.points[skin.bones[:, 0] == chain[-1]]):
            return head
        return own[np.linalg.norm(own - head, axis=1).argmax()]

    def _read(self, pair: tuple[tuple[int, ...], ...], build: _Build) -> LimbPair:
        """Both twins get the same places in their chains."""
        count = min(len(self._joints(chain)) for chain in pair)
        tips = [self._tip(chain) for chain in pair]
        offsets = np.linalg.norm(self._heads(pair[0][:count]) - self._heads(pair[1][:count]), axis=1) / 2

        forks = [sum(bool(self.children[child]) for child in self.children[bone]) for bone in pair[0][:count]]
        fork = max((at for at in range(2, count) if forks[at] > 1), key=lambda at: (forks[at], at), default=count)

        def cost_of(places: tuple[int, ...]) -> float:
            costs = (self._cost(*twin, places, offsets[places[0]], build) for twin in zip(pair, tips, strict=True))
            _, lower, end = (pair[0][at] for at in places)
            misses_the_fork = fork < count and self._span(end, pair[0][fork]) > _FORK_WITHIN * self._span(lower, end)
            return sum(costs) / 2 + _COST_OF_MISSING_THE_FORK * (misses_the_fork or places[2] > fork)

        cost, (upper, lower, end) = min((cost_of(places), places) for places in combinations(range(count), 3))
        first = pair[0]
        while end - 1 > lower and self._span(first[end - 1], first[end]) < _STUB * self._span(first[lower], first[end]):
            end -= 1  # such as a wrist, before the bone that the fingers hang from
        has_fingers = fork < count and fork - end in (0, 1)
        return LimbPair(
            bones=tuple((chain[upper], chain[lower], chain[end]) for chain in pair),
            chains=pair,
            length=self._span(first[upper], first[lower]) + self._span(first[lower], first[end]),
            cost=cost - _WORTH_OF_FINGERS * (has_fingers and build is _ARM),
        )

    def _cost(
        self, chain: tuple[int, ...], tip: Floats, places: tuple[int, ...], offset: float, build: _Build
    ) -> float:
        heads = self._heads(chain)
        upper, lower, end = places
        upper_length, lower_length = np.linalg.norm(np.diff(heads[list(places)], axis=0), axis=1)
        length = max(upper_length + lower_length, TINY)
        cost = build.upper_to_lower.surprise(upper_length, lower_length)
        cost += build.offset_to_length.surprise(offset, length)
        if beyond := float(np.linalg.norm(tip - heads[end])):
            cost += build.end_to_length.surprise(beyond, length)
        for first, last in ((upper, lower), (lower, end)):  # twist bones lie in line
            bends = unit(heads[first + 1 : last] - heads[first]) * unit(heads[last] - heads[first + 1 : last])
            is_apart = np.abs(bends).sum(axis=1) > 0
            cost += float(((np.arccos(bends.sum(axis=1)[is_apart].clip(-1, 1)) / _BEND_SPREAD) ** 2).sum())
        if build is _LEG:
            cost += (
                _COST_OF_A_SKIPPED_LEG
                * max((heads[upper] - heads[0]) @ unit(heads[end] - heads[upper]) / length, 0) ** 2
            )
        kinds = {bone: role.partition("_")[2] for role, bone in self.named.items()}
        return cost - _WORTH_OF_A_NAME * sum(
            kinds.get(chain[at]) == kind for at, kind in zip(places, build.roles, strict=True)
        )
