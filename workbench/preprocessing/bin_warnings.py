"""Warnings about bins that an analyst's choices have spoiled."""

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import listing
from workbench.core.labels import label_text
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.parts import mask_codes
from workbench.stats.bin_search import BinRules

MIN_MANUAL_BIN_CASES = 30
DIRECTED_TRENDS = ("rising", "falling", "peak", "valley")


def list_bin_warnings(bins: Bins, values: Array, rules: BinRules) -> list[str]:
    """Return a sentence for each problem of `bins`, which were fitted to `values` under `rules`."""
    warnings = [_check_trend(bins, values, rules), _check_manual_sizes(bins)]
    return [warning for warning in warnings if warning]


def _check_trend(bins: Bins, values: Array, rules: BinRules) -> str:
    choice = bins.choice
    if bins.column.is_category:
        return ""
    if choice.edges is not None:
        if len(bins.edges) == len(choice.edges):
            return ""
        if len(bins.edges):
            edges = [label_text(edge) for edge in choice.edges if not np.isclose(bins.edges, edge, rtol=1e-6).any()]
            return f"The trend {choice.trend} removed edges of {bins.name!r}: {listing(edges, quote=False)}."
    trend = choice.trend or rules.trend
    if len(bins.edges) or (choice.edges is None and (trend not in DIRECTED_TRENDS or rules.method != "optimal")):
        return ""
    amounts = mask_codes(values, bins.special)
    if not np.fmin.reduce(amounts) < np.fmax.reduce(amounts):
        return ""
    return f"The trend {trend} leaves the values of {bins.name!r} in one bin; its risk may run the other way."


def _check_manual_sizes(bins: Bins) -> str:
    if not bins.choice.is_fixed:
        return ""
    indices = np.unique(bins.bin_of_slot[bins.ordinary_slots])
    small_indices = [index for index in indices[indices < bins.count] if bins.tally.size[index] < MIN_MANUAL_BIN_CASES]
    if not small_indices:
        return ""
    labels = bins.labels()
    return (
        f"These manual bins of {bins.name!r} have under {MIN_MANUAL_BIN_CASES} cases, so their estimates are "
        f"unreliable: {listing([labels[index] for index in small_indices])}."
    )
