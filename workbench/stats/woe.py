"""Weight of evidence and information value. Every table and transform uses these formulas."""

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.bin_counts import Tally


def class_shares(bins: Tally, total: Tally) -> Array:
    """Each bin's share of the non-events and of the events.

    A bin that lacks a class gains half a row of the rarer class, and of the other class in the
    overall ratio. Its WOE is then finite and keeps its sign.
    """
    pure = (bins.sums[..., 0] <= 0) | (bins.sums[..., 1] <= 0)
    return bins.sums / total.sums + (pure * (0.5 / total.cases.min()))[..., None]


def weight_of_evidence(bins: Tally, total: Tally) -> tuple[Array, Array]:
    """Per bin: ln(non-event share / event share), and its part of the information value."""
    shares = class_shares(bins, total)
    woe = np.log(shares[..., 0] / shares[..., 1])
    return woe, (shares[..., 0] - shares[..., 1]) * woe
