"""Splits that always test on later rows than they train on."""

from dataclasses import replace

import numpy as np

from workbench.core.errors import DataError, OptionError, counted
from workbench.core.sample import Outcomes
from workbench.core.task import Task
from workbench.resampling.at_random import FOLDS
from workbench.resampling.overlap import add_overlap_note
from workbench.resampling.splits import Split, Splits
from workbench.resampling.units import outcomes_of


def by_time(data: Task | Outcomes, folds: int = FOLDS) -> Splits:
    """Cut time into `folds` + 1 periods, and test on each but the first after training on all before it.

    Rows with the same time stay together. With a declared group, a period tests only groups that are new in it.
    A task's inferred group removes no rows.
    """
    known = outcomes_of(data)
    if isinstance(data, Task) and data.inferred_group is not None:
        return add_overlap_note(by_time(replace(known, groups=None), folds), data)
    if known.time is None:
        raise OptionError("A split by time needs --time, the column that holds each row's date.")
    if folds < 1:
        raise OptionError("--folds must be at least 1 for a split by time.")
    _, period, sizes = np.unique(known.time, return_inverse=True, return_counts=True)
    if len(sizes) > folds + 1:
        middle = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
        period = np.unique((middle * (folds + 1)).astype(int), return_inverse=True)[1][period]

    splits: list[Split] = []
    returning = 0
    for later in range(1, period.max() + 1):
        train, test = period < later, period == later
        if known.groups is not None:
            seen = test & np.isin(known.groups, known.groups[train])
            test, returning = test & ~seen, returning + seen.sum()
        if test.any() and known.varies_in(known.rows[train]):
            splits.append(Split(known.rows[train], known.rows[test], fold=len(splits)))
    if not splits:
        cause = "a new group" if returning else "earlier rows with more than one outcome"
        raise DataError(f"No later period has {cause}, so time cannot split the rows; use --split stratified.")

    notes = []
    if skipped := int(period.max()) - len(splits):
        notes.append(f"Not tested: {counted(skipped, 'period')} with no new group, or one outcome before it.")
    if returning:
        notes.append(f"Not tested: {counted(returning, 'row')} whose group appears in an earlier period.")
    tests = counted(len(splits), "later period")
    return Splits(splits, f"tests on {tests}, each after training on all earlier rows", notes=notes)
