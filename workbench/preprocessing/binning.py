"""Making one variable's bins: cut it finely, then merge the parts as the rules and the analyst's choices say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, unknown
from workbench.core.schema import Column
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.integer_bins import has_only_integers
from workbench.preprocessing.level_shrinkage import MAX_UNSHRUNK_LEVELS, LevelShrinkage
from workbench.preprocessing.parts import MIN_LEVEL_CASES, Intervals, Levels, mask_codes
from workbench.preprocessing.training import Training
from workbench.stats.bin_counts import Response
from workbench.stats.bin_search import (
    FINEST_PARTS,
    BinRules,
    best_cuts,
    has_strong_evidence,
    log_likelihood_gain,
    polished_cuts,
)
from workbench.stats.chi_merge import merged_cuts
from workbench.stats.threads import thread_map

NO_CHOICE = BinChoice()
_MERGERS = {"optimal": best_cuts, "chi_merge": merged_cuts}


def bin_table(
    training: Training, rules: BinRules, special: Sequence[Any] = (), choices: Mapping[str, BinChoice] | None = None
) -> list[Bins]:
    """The bins of every column. `special` codes hold for all of them."""
    features, choices = training.features, choices or {}
    if strange := [name for name in choices if name not in features.schema.positions]:
        raise unknown("input", strange[0], features.schema.names, "--bins")

    def one(column: Column) -> Bins:
        return bin_column(training, column.name, rules, choices.get(column.name, NO_CHOICE), special)

    return thread_map(one, features.schema, rows=len(features))


def bin_column(
    training: Training, name: str, rules: BinRules, choice: BinChoice = NO_CHOICE, special: Sequence[Any] = ()
) -> Bins:
    """Return the bins of the column `name`. The levels of a category are shrunk if they are many."""
    schema = training.features.schema
    column = schema.columns[schema.positions[name]]
    test_response = training.test_response if len(column.levels) > MAX_UNSHRUNK_LEVELS else None
    return fit_bins(column, training.features.column(name), training.response, rules, choice, special, test_response)


def fit_bins(
    column: Column,
    values: Array,
    response: Response,
    rules: BinRules,
    choice: BinChoice = NO_CHOICE,
    special: Sequence[Any] = (),
    test_response: Response | None = None,
) -> Bins:
    """Return the bins of `values`. With `test_response`, the levels of a category are shrunk by its evidence."""
    _check_suits(choice, column)
    trend = "none" if response.classes > 2 and rules.trend == "auto" else rules.trend
    rules = replace(rules, trend=choice.trend or trend)
    codes = tuple(dict.fromkeys([*column.special_codes, *column.encode_special_codes([*special, *choice.special])]))
    if column.is_category:
        bins = _category_bins(column, values, response, rules, choice, codes, test_response)
    else:
        bins = _number_bins(column, values, response, rules, choice, codes)
    return _with_missing_placed(replace(bins, centre=response.centre))


def compute_leave_one_out_offsets(bins: Bins, training: Training, rules: BinRules) -> Array:
    """Return how each training row's shrunk WOE changes when its own outcome is left out."""
    values = training.features.column(bins.name)
    levels = Levels.of(bins.column, values, training.response, bins.special)
    shrinkage = _fit_shrinkage(bins.column, values, levels, rules, training.test_response)
    return shrinkage.compute_leave_one_out_offsets(bins.column.slots(values), training.response)


def _check_suits(choice: BinChoice, column: Column) -> None:
    name = column.name
    if column.is_category and (choice.edges is not None or choice.trend not in (None, "none", "auto")):
        raise OptionError(f"{name!r} is a category, so its bins take groups, and no edges or trend.")
    if not column.is_category and choice.groups is not None:
        raise OptionError(f"{name!r} is a number, so its bins take edges; to group its values, use --categorical.")
    if not column.is_category and (words := [code for code in choice.special if column.encode_value(code) is None]):
        raise OptionError(f"{name!r} is a number, so {words[0]!r} cannot be one of its special codes.")
    if choice.missing_with is not None and column.encode_value(choice.missing_with) is None:
        raise OptionError(f"missing_with names {choice.missing_with!r}, which is no value of {name!r}.")


def _number_bins(
    column: Column, values: Array, response: Response, rules: BinRules, choice: BinChoice, special: tuple[float, ...]
) -> Bins:
    merge = None
    if choice.edges is not None:
        parts = Intervals.at(np.array(choice.edges), values, response, special)
        if choice.trend not in (None, "none", "auto"):
            merge, rules = best_cuts, BinRules(len(parts), 0, trend=rules.trend, criterion=rules.criterion)
    elif rules.method == "width":
        parts = Intervals.of_equal_width(values, response, int(rules.max_bins), special)
    elif rules.method == "quantile":
        parts = Intervals.of_equal_size(values, response, int(rules.max_bins), special, strict=True)
    elif rules.method == "optimal" and rules.criterion == "iv":
        merge, parts = polished_cuts, Intervals.of_equal_size(values, response, FINEST_PARTS, special)
    else:
        merge = _MERGERS[rules.method]
        parts = Intervals.of_equal_size(values, response, rules.parts(response.cases), special)
    if merge:
        parts = parts.keeping(merge(parts.tally[: len(parts)], parts.tally.total(), rules))
    # An interval stays even if it is empty, so that the table shows every edge.
    shown = len(parts) if len(parts) > 1 else 0
    is_integer = column.type == "number" and has_only_integers(mask_codes(values, special))
    edges = parts.choose_edges(choice.preferred_edges, is_integer=is_integer)
    bins = Bins.of(column, edges, special, np.arange(len(parts.tally)), parts.tally, choice, shown)
    return replace(bins, is_integer=is_integer)


def _category_bins(
    column: Column,
    values: Array,
    response: Response,
    rules: BinRules,
    choice: BinChoice,
    special: tuple[float, ...],
    test_response: Response | None,
) -> Bins:
    levels = Levels.of(column, values, response, special)
    shrinkage = None
    if test_response is not None and rules.method in _MERGERS and levels.ordinary.sum() > MAX_UNSHRUNK_LEVELS:
        shrinkage = _fit_shrinkage(column, values, levels, rules, test_response)
    shrunk_slots = None if shrinkage is None else shrinkage.shrink_tally(levels.tally)
    if choice.groups is not None:
        bin_of_slot = _grouped(column, levels, choice.groups, special)
        if shrinkage is not None and not _is_grouped_by_outcome(levels, bin_of_slot, shrinkage):
            shrunk_slots = None
    elif rules.method in _MERGERS:
        pool = _pool_rare_levels(levels, rules)
        if shrinkage is not None:  # The levels that get the common mean cannot be told apart.
            pool = np.unique(np.where(shrinkage.credibility[pool] > 0, pool, -1), return_inverse=True)[1]
        estimated_levels = levels if shrunk_slots is None else replace(levels, tally=shrunk_slots)
        bin_of_slot = levels.bin_of_slot(_merged_by_risk(estimated_levels, pool, rules))
    else:
        bin_of_slot = levels.bin_of_slot(levels.pools(rules.min_fraction * levels.tally.size.sum()))
    return Bins.of(column, np.empty(0), special, bin_of_slot, levels.tally, choice, shrunk_slots=shrunk_slots)


def _pool_rare_levels(levels: Levels, rules: BinRules) -> Array:
    return levels.pools(min(MIN_LEVEL_CASES, rules.min_fraction * levels.tally.size.sum()))


def _fit_shrinkage(
    column: Column, values: Array, levels: Levels, rules: BinRules, test_response: Response
) -> LevelShrinkage:
    test_tally = test_response.tally(column.slots(values), len(levels.tally))
    return LevelShrinkage.fit(levels, _pool_rare_levels(levels, rules), test_tally)


def _is_grouped_by_outcome(levels: Levels, bin_of_slot: Array, shrinkage: LevelShrinkage) -> bool:
    """Return whether given groups reproduce the noise of the levels, as groups made from other knowledge do not."""

    def compute_gain(group_by_slot: Array) -> float:
        groups = levels.tally[levels.ordinary].merged(group_by_slot[levels.ordinary], group_by_slot.max() + 1)
        return float(log_likelihood_gain(groups, groups.total()).sum())

    return compute_gain(bin_of_slot) > compute_gain(shrinkage.pool_by_slot) / 2


def _grouped(column: Column, levels: Levels, groups: Sequence[Sequence[str]], special: tuple[float, ...]) -> Array:
    bin_of_slot = levels.bin_of_slot(np.full(levels.ordinary.sum(), len(groups))) + len(groups) * ~levels.ordinary
    named = [level for group in groups for level in group]
    codes, owners = column.encode(pd.Series(named, dtype=object)), np.repeat(range(len(groups)), list(map(len, groups)))
    known = (codes >= 0) & ~np.isin(codes, special)
    slots, owners = codes[known].astype(np.intp), owners[known]
    bin_of_slot[slots] = owners
    if (twice := bin_of_slot[slots] != owners).any():
        level = column.levels[slots[twice][0]]
        raise OptionError(f"More than one group of {column.name!r} holds a spelling of {level!r}; keep it in one.")
    return bin_of_slot


def _merged_by_risk(levels: Levels, pool: Array, rules: BinRules) -> Array:
    pools, total = levels.tally[levels.ordinary].merged(pool, pool.max(initial=-1) + 1), levels.tally.total()
    order = np.argsort(pools.risk(), kind="stable")
    place = np.argsort(order)
    if len(pools) > (most := rules.parts(float(total.size))):
        middle = np.cumsum(pools.weight[order]) - pools.weight[order] / 2
        quantiles = (middle / pools.weight.sum() * most).astype(int)
        if rules.min_bin_share is None:  # Rare levels with strong evidence, at either end, stay apart from the rest.
            is_strong = has_strong_evidence(pools[order], total)
            quantiles -= np.logical_and.accumulate(is_strong)
            quantiles += np.logical_and.accumulate(is_strong[::-1])[::-1]
        place = np.unique(quantiles, return_inverse=True)[1][place]
    fine = pools.merged(place, int(place.max(initial=-1)) + 1)
    return np.searchsorted(_MERGERS[rules.method](fine, total, replace(rules, trend="none")), place[pool], side="right")


def _with_missing_placed(bins: Bins) -> Bins:
    choice, missing = bins.choice, bins.slots(np.array([np.nan]))[0]
    if choice.missing_with is not None:
        host = bins.bin_of_slot[bins.slots(np.array([bins.column.encode_value(choice.missing_with)]))[0]]
    elif choice.missing != "apart":
        risk = bins.estimated_tally.mean * (1 if choice.missing == "riskiest" else -1)
        hosts = np.intersect1d(bins.bin_of_slot[bins.ordinary_slots], np.flatnonzero(bins.tally.size))
        host = hosts[np.argmax(risk[hosts])] if len(hosts) else bins.count
    else:
        return bins
    return bins if host == bins.count else bins.with_slot_moved(missing, host)
