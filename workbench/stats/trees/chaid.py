"""CHAID's split (Kass, 1980): merge like categories, then test what is left, allowing for the ways to merge."""

import math
from functools import cache

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.stats import association
from workbench.stats.jit import compiled
from workbench.stats.trees.layout import CASES, FIRST_CLASS, MISSING, SQUARES, TOTAL, WEIGHT


@cache
def bonferroni(categories: int, groups: int, *, ordered: bool = False, floating: int = 0) -> int:
    """The ways to merge: freely, only neighbours, or neighbours and `floating` categories that may join any.

    >>> bonferroni(10, 2), bonferroni(5, 2)
    (511, 15)
    >>> bonferroni(5, 2, ordered=True), bonferroni(5, 2, ordered=True, floating=1)
    (4, 7)
    """
    if not ordered or floating == categories:
        return int(special.stirling2(categories, groups, exact=True))
    way_count = 0
    for run_count in range(max(groups - floating, 1), groups + 1):
        # `joined_count` floating categories join runs of neighbours, and the rest form the other groups.
        floating_ways = sum(
            math.comb(floating, joined_count)
            * run_count**joined_count
            * int(special.stirling2(floating - joined_count, groups - run_count, exact=True))
            for joined_count in range(floating + 1)
        )
        way_count += math.comb(categories - floating - 1, run_count - 1) * floating_ways
    return way_count


def chaid_split(
    cells: Array,
    classes: int,
    ordered: bool,
    level: float,
    least: float,
    most: int,
    scale: float,
    special_count: int = 0,
) -> tuple[float, Array]:
    """The log of the adjusted p-value, and each code's branch. `scale` turns weights into effective cases.

    The last `special_count` codes of an ordered column float, as missing values do.
    """
    present = np.flatnonzero(cells[:, CASES] > 0)
    if len(present) < 2:
        return np.inf, present
    first_special = len(cells) - special_count
    is_floating = ordered & ((present == MISSING) | (present >= first_special))
    bins = present[~is_floating]
    present = np.append(present[is_floating], bins)
    sums = cells[present]
    floating = int(is_floating.sum())
    if classes > 2:
        table = sums[:, FIRST_CLASS:][:, sums[:, FIRST_CLASS:].any(axis=0)] * scale
    else:
        table = sums[:, [WEIGHT, TOTAL, SQUARES]] * scale
        table = np.maximum(np.column_stack([table[:, 0] - table[:, 1], table[:, 1]]), 0) if classes else table
    critical = special.chdtri(max(table.shape[1] - 1, 1) if classes else 1, level)
    group = np.unique(
        _merge(table.copy(), sums[:, CASES].copy(), not classes, ordered, floating, critical, least, most),
        return_inverse=True,
    )[1]
    if (groups := int(group.max()) + 1) < 2:
        return np.inf, present
    members = np.eye(groups)[group].T
    route = np.full(len(cells), np.argmax((members @ sums[:, WEIGHT]).round(9)))
    route[present] = group
    if ordered and len(bins):  # A bin that this node lacks joins the one before it, or at the low end the first.
        previous = np.searchsorted(bins, np.arange(1, first_special), side="right") - 1
        route[1:first_special] = route[bins[np.maximum(previous, 0)]]
    ways = bonferroni(len(present), groups, ordered=ordered, floating=floating)
    return log_p_value(members @ table, numeric=not classes) + math.log(ways), route


def log_p_value(table: Array, *, numeric: bool) -> float:
    """Of χ² or F. Where the p-value underflows, the leading term of its tail keeps such splits in order."""
    if numeric:
        (between, within), first, second = association.squares(table), len(table) - 1, table[:, 0].sum() - len(table)
        if second <= 0:
            return 0.0
        a, b, share = second / 2, first / 2, within / (between + within)
        p_value = special.betainc(a, b, share)
        return float(
            np.log(p_value)
            if p_value > 1e-290
            else a * np.log(share) + (b - 1) * np.log1p(-share) - np.log(a) - special.betaln(a, b)
        )
    statistic, freedom, _ = association.chi_square(table)
    p_value, a = special.chdtrc(freedom, statistic) if freedom > 0 else 1.0, freedom / 2
    return float(
        np.log(p_value) if p_value > 1e-290 else (a - 1) * np.log(statistic / 2) - statistic / 2 - special.gammaln(a)
    )


@compiled
def _difference(first: Array, second: Array, numeric: bool) -> float:
    """χ² of two categories, or their F on the scale of χ² with one degree of freedom."""
    if numeric:
        size = first[0] + second[0]
        between = (first[1] / first[0] - second[1] / second[0]) ** 2 * first[0] * second[0] / size
        within = first[2] + second[2] - first[1] ** 2 / first[0] - second[1] ** 2 / second[0]
        return max(size - 2.5, 0.0) * math.log1p(between / max(within, 1e-12 * (first[2] + second[2]) + 1e-300))
    one = other = statistic = 0.0
    for k in range(len(first)):
        one, other = one + first[k], other + second[k]
    for k in range(len(first)):
        if first[k] + second[k] > 0:
            statistic += (first[k] * other - second[k] * one) ** 2 / (first[k] + second[k])
    return statistic / (one * other)


@compiled
def _merge(
    table: Array, cases: Array, numeric: bool, ordered: bool, floating: int, critical: float, least: float, most: int
) -> Array:
    """Each category's group. The most alike merge while they do not differ or are too many; then small ones do."""
    size, group = len(table), np.empty(len(table), np.int64)
    for i in range(size):
        group[i] = i
    for count in range(size, 1, -1):
        closest = closest_small = (np.inf, 0, 0)
        for a in range(size):
            for b in range(a + 1, size if group[a] == a else 0):
                if group[b] == b:
                    difference = _difference(table[a], table[b], numeric)
                    if difference < closest[0] - 1e-9:
                        closest = (difference, a, b)
                    if min(cases[a], cases[b]) < least - 1e-9 and difference < closest_small[0] - 1e-9:
                        closest_small = (difference, a, b)
                    if ordered and a >= floating:
                        break
        _, a, b = closest if count > 2 and (closest[0] < critical or count > most) else closest_small
        if a == b:
            break
        if a < floating:  # A floating category takes the place of the one that it joins.
            a, b = b, a
        cases[a] += cases[b]
        for k in range(table.shape[1]):
            table[a, k] += table[b, k]
        for i in range(size):
            group[i] = a if group[i] == b else group[i]
    return group
