"""χ²-merge (Kerber, 1992): join the two neighbours that are most alike, again and again."""

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.bin_counts import Tally
from workbench.stats.bin_search import BinRules, large_enough
from workbench.stats.homogeneity import homogeneity, paired

USUAL_LEVEL = 0.05


def merged_cuts(bins: Tally, total: Tally, rules: BinRules) -> Array:
    """As `best_cuts`. It stops once the bins are few and large enough, and all neighbours differ."""
    cuts = np.arange(1, len(bins))
    while len(cuts):
        merged = bins.cut_at(cuts)
        statistic, p_value = homogeneity(paired(merged[:-1], merged[1:]))
        small = ~large_enough(merged, total, rules)
        if len(cuts) < rules.max_bins and p_value.max() <= (rules.max_p_value or USUAL_LEVEL):
            if not small.any():
                break
            statistic = np.where(small[:-1] | small[1:], statistic, np.inf)
        cuts = np.delete(cuts, np.argmin(statistic.round(9)))
    return cuts
