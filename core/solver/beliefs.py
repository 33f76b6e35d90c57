"""Where a search expects good parameters: a Gaussian for each group of them, in units of their spreads."""

from functools import cache

import numpy as np

from ..base.arrays import Floats
from .space import Space

_ELITE_SHARE = 0.16
_FEWEST_ELITES = 3
_LEARNING_RATE = 0.55
_NARROWEST = 1e-8  # variance


class Beliefs:
    """The Gaussians are the blocks of one matrix, so that all are sampled and taught at once."""

    def __init__(self, space: Space, start: Floats, spread: float) -> None:
        self._space = space
        self._mean = np.minimum(np.maximum(start, space.low), space.high) / space.spread
        self._covariance = np.diag(space.is_free * spread**2)
        self._root = np.diag(space.is_free * spread)

    def sample(self, random: np.random.Generator, count: int, at_the_mean: int) -> Floats:
        """Values (N, P) within their bounds, of which the first few are the mean."""
        space = self._space
        noise = random.standard_normal((count, len(self._mean)))
        noise[:at_the_mean] = 0.0
        return np.minimum(np.maximum((self._mean + noise @ self._root.T) * space.spread, space.low), space.high)

    def learn(self, values: Floats, group_costs: Floats) -> None:
        """Each moves towards the rows that cost its own group least, among those in which it has an effect."""
        space = self._space
        applies = space.blocks_applying(values)
        ranks = np.where(applies, group_costs[:, space.block_groups], np.inf).argsort(axis=0, kind="stable")
        weights = np.empty(applies.shape)
        for block, count in enumerate(applies.sum(axis=0).tolist()):
            weights[ranks[:, block], block] = _weights_by_rank(count, len(values))
        weights = weights[:, space.blocks] * space.is_free
        # Measured from the old mean, the covariance stays wide along a direction in which the search is moving.
        steps = values[:, : len(self._mean)] / space.spread - self._mean
        weighted = weights * steps
        rates = _LEARNING_RATE * weights.sum(axis=0)
        self._covariance += rates * (weighted.T @ steps * space.shares_a_block - self._covariance)
        self._mean = self._mean + weighted.sum(axis=0)
        self._root = np.linalg.cholesky(self._covariance + _NARROWEST * np.eye(len(self._mean)))


@cache
def _weights_by_rank(candidates: int, rows: int) -> Floats:
    elites = min(max(round(_ELITE_SHARE * candidates), _FEWEST_ELITES), candidates)
    weights = np.log(elites + 0.5) - np.log(np.arange(1, elites + 1))
    return np.pad(weights / weights.sum(), (0, rows - elites))
