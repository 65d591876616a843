"""Splits that the user made: a column, a scikit-learn splitter, or pairs of row numbers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import DataError, OptionError
from workbench.core.labels import distinct_labels, folded
from workbench.core.task import Task
from workbench.resampling.overlap import add_overlap_note
from workbench.resampling.splits import Split, Splits

_PARTS = {
    "train": "train",
    "training": "train",
    "test": "test",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
}


def from_column(task: Task, column: str) -> Splits:
    """Each value of the column is one test fold. The values train, validation and test make a single split."""
    column = task.column_named(column, "fold_column")
    if column in task.inputs:
        raise OptionError(f"The fold column {column!r} is an input of the task; exclude it.")
    known = task.development.outcomes
    codes, labels = distinct_labels(task.table[column].take(known.rows))
    if np.any(codes < 0):
        raise DataError(f"The fold column {column!r} has no value in data row {known.rows[codes.argmin()] + 1:,}.")
    if not 2 <= len(labels) <= max(len(known) // 2, 2):
        raise DataError(f"The fold column {column!r} has {len(labels):,} values; it needs one for each of a few folds.")
    roles = np.array([_PARTS.get(folded(label), "") for label in labels])
    if {"train", "test"} <= set(roles):
        if not all(roles):
            stray = labels[roles.argmin()]
            raise DataError(f"The fold column {column!r} has {stray!r}; only validation may join train and test.")
        parts: dict[str, Any] = {role: known.rows[roles[codes] == role] for role in set(roles.tolist())}
        return checked(Splits([Split(**parts)], f"the samples named in column {column!r}"), task)
    splits = [Split(known.rows[codes != k], known.rows[codes == k], fold=k) for k in range(len(labels))]
    return checked(Splits(splits, f"cross-validation on the {len(labels)} folds of column {column!r}"), task)


def from_pairs(task: Task, pairs: Any) -> Splits:
    """From a scikit-learn splitter, or from (train, test) pairs of the table's row numbers."""
    known, name = task.development.outcomes, "the given splits"
    random_state = getattr(pairs, "random_state", None)
    seed = random_state if isinstance(random_state, int) else None
    if hasattr(pairs, "split"):
        name = f"splits by {type(pairs).__name__}"
        if "Group" in name and known.groups is None:
            raise OptionError(f"{type(pairs).__name__} needs a task with a group column.")
        # These folds are listed for the whole table, rows without an outcome included.
        if len(getattr(pairs, "test_fold", ())) == len(task.table):
            pairs = pairs.split()
        else:
            positions = pairs.split(np.zeros(len(known)), known.y, *[known.groups] * ("Group" in name))
            pairs = [(known.rows[train], known.rows[test]) for train, test in positions]
    if not isinstance(pairs, Iterable):
        raise OptionError(f"split takes a name, a splitter or pairs of row numbers, not {pairs!r}; or use folds=.")
    splits: list[Split] = []
    tested, repeat, fold = np.zeros(len(task.table), dtype=bool), 0, 0
    for train, test in pairs:
        train, test = _development_rows(task, train), _development_rows(task, test)
        if tested[test].any():
            tested[:], repeat, fold = False, repeat + 1, 0
        splits.append(Split(train, test, repeat=repeat, fold=fold))
        tested[test], fold = True, fold + 1
    if not splits:
        raise OptionError("No splits were given.")
    single_rows = all(len(split.test) == 1 for split in splits)
    return checked(Splits(splits, name, "pooled" if single_rows else "folds", seed), task)


def _development_rows(task: Task, rows: Any) -> Array:
    """From row numbers, or from a mark per row."""
    try:
        return np.intersect1d(task.development.outcomes.rows, np.arange(len(task.table))[np.asarray(rows)])
    except IndexError as error:
        raise OptionError(f"A split's rows do not fit the table's {len(task.table):,} rows: {error}.") from None


def checked(splits: Splits, task: Task) -> Splits:
    """Refuse splits that put a row or a declared group on both sides, and note the overlap of an inferred group."""
    known = task.development.outcomes
    if task.inferred_group is not None:
        known = replace(known, groups=None)
    keys, noun = (known.rows, "row") if known.groups is None else (known.groups, "group")
    for split in splits:
        if split.counts and known.groups is None:
            continue
        trained = np.zeros(keys.max() + 1, dtype=bool)
        trained[keys[known.positions(split.fitting()[0])]] = True
        if (leaked := trained[keys[known.positions(split.test)]]).any():
            raise DataError(
                f"Fold {split.fold} trains and tests on the same {noun} (data row "
                f"{split.test[leaked][0] + 1:,}); give each {noun} one fold."
            )
    return add_overlap_note(splits, task)
