"""Detection of repeated entity keys: columns that say which customer or defendant a row belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.column_checks.identifiers import has_email_labels
from workbench.core.column_checks.names import ColumnName
from workbench.core.errors import counted, listing
from workbench.core.roles import encode_groups
from workbench.core.schema import Column, Features

MIN_REPEATED_FRACTION = 0.01
# Constancy is tested on two rows each of so many groups, in so many columns, which keeps the cost linear in columns.
MAX_COMPARED_GROUPS = 200
MAX_COMPARED_COLUMNS = 200
MIN_AGREEMENT = 0.95
MAX_CHANCE_AGREEMENT = 0.75
MAX_CHANCE_PROBABILITY = 1e-6
# Above this autocorrelation along a numeric key, a column is a function of that number, as a band is of a score.
MAX_AUTOCORRELATION = 0.5
# An unnamed numeric key uses at least this fraction of the integers in its range. Amounts that repeat use fewer.
MIN_KEY_DENSITY = 0.8


class KeyEvidence(IntEnum):
    """Why a column is taken for a key, strongest first."""

    ENTITY_NAME = 0
    CONSTANT_COLUMNS = 1
    IDENTIFIER_NAME = 2


# By evidence: the minimum number of groups, and the maximum size of the median row's group.
_GROUP_LIMITS = {
    KeyEvidence.ENTITY_NAME: (20, np.inf),
    KeyEvidence.CONSTANT_COLUMNS: (30, 100),
    KeyEvidence.IDENTIFIER_NAME: (50, 20),
}


@dataclass(frozen=True, eq=False)
class EntityKey:
    """A column whose repeated values mark the rows of one entity."""

    name: str
    evidence: KeyEvidence
    group_count: int
    constant_columns: tuple[str, ...] = ()

    def format_note(self, row_count: int) -> str:
        """Return the note that says why this column is the group, and how to overrule that."""
        reason = "it looks like an identifier"
        if self.constant_columns:
            verb = "is" if len(self.constant_columns) == 1 else "are"
            reason = f"{listing(self.constant_columns)} {verb} constant within each"
        return (
            f"Column {self.name!r} is the group and no input: it has {counted(self.group_count, 'value')} in "
            f"{counted(row_count, 'row')}, and {reason}. Random folds keep each group whole (--keep makes it an input; "
            "--group names another column; --no-infer-group turns this check off)."
        )


def find_entity_keys(features: Features, target: pd.Series, unused_columns: Mapping[str, pd.Series]) -> list[EntityKey]:
    """Return the columns that look like repeated entity keys, with the best choice for the group first.

    Parameters
    ----------
    features : Features
        The candidate inputs on the development rows.
    target : pandas.Series
        The encoded target on the same rows, under its name.
    unused_columns : mapping of str to pandas.Series
        Unparsed columns that the user excluded. Only an entity's name makes one of them a key.

    Returns
    -------
    list of EntityKey
        By evidence, and then the coarsest first, so that a customer precedes the customer's accounts.
    """
    keys = [_check_input(column, features, target) for column in features.schema]
    keys += [_check_unused_column(name, cells) for name, cells in unused_columns.items()]
    return sorted(filter(None, keys), key=lambda key: (key.evidence, key.group_count))


def describe_overlap(name: str, overlap_count: int, row_count: int, training_rows: str) -> str:
    """Return the note that `overlap_count` of `row_count` test rows share the inferred group with `training_rows`."""
    if not overlap_count:
        return f"No test row shares its {name!r} with {training_rows}."
    return (
        f"Overlap: {overlap_count:,} of {counted(row_count, 'test row')} ({overlap_count / row_count:.0%}) share their "
        f"{name!r} with {training_rows}. They are all tested, so the figures may not hold for new values of it "
        "(--group allows no overlap)."
    )


def is_nested(codes: Array, groups: Array) -> bool:
    """Return whether all rows that share a value of `codes` are in one of `groups`."""
    group_by_code = np.empty(codes.max() + 1, dtype=groups.dtype)
    group_by_code[codes] = groups
    return bool(np.array_equal(group_by_code[codes], groups))


def _check_unused_column(name: str, cells: pd.Series) -> EntityKey | None:
    sizes = np.bincount(encode_groups(cells))
    if _has_small_groups(sizes, KeyEvidence.ENTITY_NAME):
        return EntityKey(name, KeyEvidence.ENTITY_NAME, len(sizes))
    return None


def _check_input(column: Column, features: Features, target: pd.Series) -> EntityKey | None:
    name = ColumnName.parse(column.name)
    if column.type == "date" or name.is_context or name.is_quantity:
        return None
    values = features.column(column.name)
    codes = _encode_candidate(column, name, values)
    if codes is None:
        return None
    sizes = np.bincount(codes + 1)[1:]
    group_count = int(np.count_nonzero(sizes))
    if (name.is_entity_key or has_email_labels(column.levels)) and _has_small_groups(sizes, KeyEvidence.ENTITY_NAME):
        return EntityKey(column.name, KeyEvidence.ENTITY_NAME, group_count)
    is_dense = group_count >= MIN_KEY_DENSITY * len(sizes)
    if is_dense and _has_small_groups(sizes, KeyEvidence.CONSTANT_COLUMNS):
        constant_columns = _find_constant_columns(column, _sample_row_pairs(codes, sizes), features, target)
        if constant_columns:
            return EntityKey(column.name, KeyEvidence.CONSTANT_COLUMNS, group_count, constant_columns)
    if name.is_identifier and _has_small_groups(sizes, KeyEvidence.IDENTIFIER_NAME):
        return EntityKey(column.name, KeyEvidence.IDENTIFIER_NAME, group_count)
    return None


def _encode_candidate(column: Column, name: ColumnName, values: Array) -> Array | None:
    """Return a code per row, in the order of the values and -1 where missing; or None if these are no keys."""
    if column.is_category:
        is_candidate = len(column.levels) >= _GROUP_LIMITS[KeyEvidence.ENTITY_NAME][0]
        return np.nan_to_num(values, nan=-1).astype(np.intp) if is_candidate else None
    if np.any(values[:1000] % 1 > 0):
        return None
    minimum = np.fmin.reduce(values)
    maximum = np.fmax.reduce(values)
    if name.is_identifier or name.is_entity_key:
        if np.any(values % 1 > 0) or not minimum < maximum:
            return None
        # Counts, such as `employee_number`, start near 0 and have a long right tail.
        is_count = minimum < maximum / 100 and np.nanmedian(values) < maximum / 10
        return None if is_count and not name.has_id_marker else pd.factorize(values, sort=True)[0]
    min_group_count, max_group_size = _GROUP_LIMITS[KeyEvidence.CONSTANT_COLUMNS]
    if not max(min_group_count, len(values) / max_group_size / 2) <= maximum - minimum + 1 <= len(values):
        return None
    return np.fmax(values - minimum, -1).astype(np.intp)


def _has_small_groups(sizes: Array, evidence: KeyEvidence) -> bool:
    min_group_count, max_group_size = _GROUP_LIMITS[evidence]
    group_count = np.count_nonzero(sizes)
    row_count = sizes.sum()
    if group_count < min_group_count or row_count - group_count < MIN_REPEATED_FRACTION * row_count:
        return False
    is_small = sizes <= min(max_group_size, 2 * row_count / min_group_count)
    return bool(sizes[is_small].sum() >= row_count / 2)


def _sample_row_pairs(codes: Array, sizes: Array) -> tuple[Array, Array]:
    """Return the first and the last row of evenly spaced repeated groups, in the order of their codes."""
    is_sampled = np.zeros(len(sizes) + 1, dtype=bool)  # The last element is for the code -1.
    is_sampled[_take_evenly(np.flatnonzero(sizes > 1), MAX_COMPARED_GROUPS)] = True
    rows = np.flatnonzero(is_sampled[codes])
    rows = rows[np.argsort(codes[rows], kind="stable")]
    ends = np.cumsum(sizes[is_sampled[:-1]])
    return rows[np.append(0, ends[:-1])], rows[ends - 1]


def _take_evenly(indices: Array, max_count: int) -> Array:
    return indices[:: -(-len(indices) // max_count)]


def _find_constant_columns(
    key: Column, row_pairs: tuple[Array, Array], features: Features, target: pd.Series
) -> tuple[str, ...]:
    """Return the columns that are constant within the groups of `key`, if they are evidence of an entity."""
    indices = _take_evenly(np.arange(len(features.schema)), MAX_COMPARED_COLUMNS)
    indices = indices[indices != features.schema.positions[key.name]]
    first, last = (
        np.nan_to_num(np.column_stack([features.values[np.ix_(rows, indices)], target.to_numpy()[rows]]), nan=-np.inf)
        for rows in row_pairs
    )
    pair_count = len(first)
    chance_agreement = np.mean(first == np.roll(last, pair_count // 2, axis=0), axis=0)
    is_constant = np.mean(first == last, axis=0) >= MIN_AGREEMENT
    is_constant &= chance_agreement <= MAX_CHANCE_AGREEMENT
    is_constant &= np.maximum(chance_agreement, 1 / pair_count) ** pair_count <= MAX_CHANCE_PROBABILITY
    columns = [*(features.schema.columns[index] for index in indices), Column(str(target.name))]
    constant_columns = [
        columns[index]
        for index in np.flatnonzero(is_constant)
        if key.is_category or not pd.Series(first[:, index]).rank().autocorr() > MAX_AUTOCORRELATION
    ]
    # One constant category is a hierarchy, such as a job title and its sector.
    if len(constant_columns) == 1 and constant_columns[0].is_category:
        return ()
    return tuple(column.name for column in constant_columns)
