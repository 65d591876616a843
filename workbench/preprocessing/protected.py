"""Protected columns: the groups that they form, and the inputs that stand in for them."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.cells import type_table
from workbench.core.cells.formats import Parser
from workbench.core.schema import Column
from workbench.core.task import Task
from workbench.preprocessing.binning import fit_bins
from workbench.preprocessing.training import Training
from workbench.stats import association
from workbench.stats.bin_counts import Response
from workbench.stats.bin_search import BinRules
from workbench.stats.homogeneity import chi_square_test
from workbench.stats.threads import thread_map

MAX_GROUPS, QUANTILES, INPUT_PARTS = 8, 4, 10
# Cohen's medium effect.
PROXY_V = 0.3
PROXY_LEVEL = 0.001


@dataclass(frozen=True, eq=False)
class Groups:
    labels: list[str]
    codes: Array

    @classmethod
    def of(cls, column: Column, values: Array, quantiles: int, min_share: float) -> Groups:
        """A few distinct values or levels as they are, with rare levels pooled; other numbers by quantile."""
        if not column.is_category and len(distinct := pd.unique(values)) <= MAX_GROUPS:
            column, values = Column.learn(pd.Series(pd.Categorical(values, np.sort(distinct[~np.isnan(distinct)]))))
        rules = BinRules(quantiles, min_share * (len(column.levels) > MAX_GROUPS), method="quantile")
        bins = fit_bins(column, values, Response(np.zeros(len(values)), 0), rules)
        return cls(bins.labels()[:-1], bins.look_up(np.arange(bins.count + 1), values))


def protected_groups(task: Task) -> dict[str, Groups]:
    """For the development rows. A number with many values, such as age, is cut into quarters."""
    return groups_in(task.table[list(task.protected)].take(task.development.outcomes.rows), task.categorical)


def groups_in(table: pd.DataFrame, categorical: Collection[str] = ()) -> dict[str, Groups]:
    parsers = dict.fromkeys(table.columns, Parser(falls_back_to_category=True))
    typed = type_table(table, categorical=set(categorical) & set(table), parsers=parsers)[0]
    same = np.zeros(len(typed))  # With no outcome to tell spellings apart, those that differ by case merge.
    return {name: Groups.of(*Column.learn(typed[name], same), QUANTILES, 0.01) for name in typed}


def proxies(task: Task) -> pd.DataFrame:
    """A row per input and protected column, strongest first: Cramér's V, and whether that makes it a `proxy`."""
    training, protected = Training.of(task.development), protected_groups(task)
    responses = {
        name: Response.of(groups.codes, len(groups.labels), training.sample_weight, training.counts)
        for name, groups in protected.items()
    }

    def against_each(column: Column) -> list[tuple[str, str, float, bool]]:
        parts = Groups.of(column, training.features.column(column.name), INPUT_PARTS, 0.005)
        return [(column.name, name, *_association(parts, response)) for name, response in responses.items()]

    found = thread_map(against_each, training.features.schema if protected else (), rows=len(training))
    table = pd.DataFrame(
        [row for rows in found for row in rows], columns=["variable", "protected", "cramers_v", "proxy"]
    )
    return table.sort_values("cramers_v", ascending=False, kind="stable", ignore_index=True).astype({"proxy": bool})


def _association(parts: Groups, protected: Response) -> tuple[float, bool]:
    """V less what chance adds to a table of this shape (Bergsma, 2013)."""
    tally = protected.tally(parts.codes, len(parts.labels))
    shape = np.array([np.count_nonzero(tally.sums.any(axis=axis)) for axis in (1, 0)]) - 1
    chance = shape.max() / max(protected.cases - 1, 1)
    value = math.sqrt(max(association.cramers_v(tally.sums) ** 2 - chance, 0))
    return value, bool(value >= PROXY_V and chi_square_test(tally, cautious=True)[1] < PROXY_LEVEL)
