"""Empirical Bayes shrinkage of the levels of a category towards their common mean."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from workbench.core.arrays import Array, or_ones
from workbench.preprocessing.parts import Levels
from workbench.stats.bin_counts import Response, Tally
from workbench.stats.bin_search import has_strong_evidence
from workbench.stats.homogeneity import count_effective_cases, estimate_intraclass_correlation, homogeneity

# Up to this many levels, sorting them by their outcomes overfits no more than the search for a number's edges does.
MAX_UNSHRUNK_LEVELS = 12
# Levels that do not differ at this significance level all get the common mean.
HETEROGENEITY_ALPHA = 0.01


@dataclass(frozen=True, eq=False)
class LevelShrinkage:
    """A random-effects estimate of each level's outcomes (Bühlmann's credibility).

    Attributes
    ----------
    pool_by_slot : ndarray of int
        The pool of each of the column's slots. Rare levels share one, and every other slot has its own.
    pools : Tally
        The observed sums of each pool.
    credibility : ndarray
        Per pool, the weight of its own mean against the common one. It is 1 for missing values, special codes, and
        levels with strong evidence of their own.
    """

    pool_by_slot: Array
    pools: Tally
    credibility: Array

    @classmethod
    def fit(cls, levels: Levels, pool_by_level: Array, test_tally: Tally) -> LevelShrinkage:
        """Estimate the credibility of each pool. `test_tally` has the slots of `levels` under the test response."""
        pool_by_slot = levels.bin_of_slot(pool_by_level)
        pool_count = int(pool_by_slot.max()) + 1
        test_pools = test_tally.merged(pool_by_slot, pool_count)
        is_shrunk = (np.arange(pool_count) <= pool_by_level.max()) & ~has_strong_evidence(
            test_pools, test_tally.total()
        )
        credibility = np.where(is_shrunk, 0.0, 1.0)
        shrunk_pools = test_pools[is_shrunk]
        if len(shrunk_pools) > 1 and homogeneity(shrunk_pools, cautious=True)[1] < HETEROGENEITY_ALPHA:
            correlation = estimate_intraclass_correlation(shrunk_pools)
            between_variance = correlation * np.minimum(count_effective_cases(shrunk_pools), shrunk_pools.size)
            # A credibility of exactly 1 is reserved for the pools that are not shrunk.
            credibility[is_shrunk] = between_variance / (between_variance + max(1 - correlation, 1e-6))
        return cls(pool_by_slot, levels.tally.merged(pool_by_slot, pool_count), credibility)

    def compute_means(self) -> Array:
        """Return each pool's shrunk sums per unit of weight: its class proportions, or the moments of a number."""
        own_means = self.pools.sums / np.maximum(self.pools.weight, 1e-300)[:, None]
        shrunk_total = self.pools[self.credibility < 1].total()
        common_mean = shrunk_total.sums / max(float(shrunk_total.weight), 1e-300)
        return common_mean + self.credibility[:, None] * (own_means - common_mean)

    def shrink_tally(self, slots: Tally) -> Tally:
        """Return the tally of the slots with the sums that their shrunk means imply."""
        return replace(slots, sums=self.compute_means()[self.pool_by_slot] * slots.weight[:, None])

    def compute_leave_one_out_offsets(self, slots: Array, response: Response) -> Array:
        """Return how each row's WOE changes when one of its cases is left out of its level. The target is binary."""
        pools = self.pool_by_slot[slots]
        credibility = np.where(self.credibility < 1, self.credibility, 0)[pools]
        case_weight = 1.0 if response.counts is None else or_ones(response.weight, len(slots)) / response.counts
        leverage = credibility * np.minimum(case_weight / self.pools.weight[pools], 1)
        rate = self.compute_means()[pools, 1]
        held_out_rate = (rate - leverage * response.y) / (1 - leverage)
        return special.logit(np.clip(rate, 1e-9, 1 - 1e-9)) - special.logit(np.clip(held_out_rate, 1e-9, 1 - 1e-9))
