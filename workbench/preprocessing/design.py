"""From a table to a matrix of z-scores: medians for missing numbers, and indicators for categories."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.redaction import REDACTED
from workbench.core.schema import Column, Features, Schema
from workbench.core.special_codes import format_special_code
from workbench.core.state import require, require_indices, require_shape
from workbench.stats.threads import map_blocks, thread_map

# A column's rarest levels share one indicator, so that it has at most this many.
MAX_INDICATORS = 100
BLOCK_ROWS = 16_384
# A number's slots are present, missing and unseen, then one per special code.
FIRST_SPECIAL_SLOT = 3


@dataclass(frozen=True, eq=False)
class Indicators:
    """The indicators of one column: its levels or, for a number, whether it is missing or a special code."""

    column: int
    term_of_slot: Array
    """Which indicator a slot sets: 0 to k−1, or k for the reference level, or k+1 for an unseen one."""
    shares: Array

    def terms(self, features: Features, rows: slice = slice(None)) -> Array:
        return self.term_of_slot[_slots(features.schema.columns[self.column], features.values[rows, self.column])]


@dataclass(frozen=True, eq=False)
class Design:
    """The terms of a regression. Numbers come first, then indicators; `order` lists them by column.

    An unseen level gets each indicator's training share, so it scores as the average training row.
    """

    names: list[str]
    column_of_term: Array
    numbers: Array
    stand_in: Array
    """What a missing number or a special code counts as: the median or, where training had none, the mean."""
    indicators: list[Indicators]
    mean: Array
    scale: Array
    notes: list[str]

    @classmethod
    def of(
        cls, features: Features, weight: Array, only: Sequence[int] | None = None, *, drop_first: bool = True
    ) -> Design:
        columns, total = features.schema.columns, weight.sum()
        used = range(len(columns)) if only is None else sorted(only)
        numbers = np.array([i for i in used if not columns[i].is_category], dtype=np.intp)
        amounts = features.schema.mask_special_codes(features.values)
        fill, mean, variance, has_missing = _number_moments(amounts, numbers, weight)
        varies = variance > 0
        stand_in = np.where(has_missing, fill, mean)[varies]
        names = [columns[i].name for i in numbers[varies]]
        owners, indicators, notes = list(numbers[varies]), [], []

        def slot_shares(position: int) -> Array:
            slots = _slots(columns[position], features.values[:, position])
            return np.bincount(slots, weight, _count_slots(columns[position])) / total

        coded = sorted({*used} - {*numbers[~has_missing].tolist()})
        for position, shares in zip(coded, thread_map(slot_shares, coded, rows=len(weight)), strict=True):
            column = columns[position]
            labels, term_of_slot, term_shares = _choose_indicators(column, shares, drop_first)
            if np.count_nonzero(shares) > MAX_INDICATORS:
                notes.append(f"The rarest levels of {column.name!r} were pooled, leaving {MAX_INDICATORS}.")
            if labels:
                indicators.append(Indicators(position, term_of_slot, term_shares))
                names += [f"{column.name}[{label}]" for label in labels]
                owners += [position] * len(labels)
        shares = np.concatenate([[], *(entry.shares for entry in indicators)])
        variance = np.concatenate([variance[varies], shares * (1 - shares)])
        scale = np.sqrt(variance * (total / (total - 1) if total >= 2 else 1))
        mean = np.concatenate([mean[varies], shares])
        return cls(names, np.array(owners, np.intp), numbers[varies], stand_in, indicators, mean, scale, notes)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def order(self) -> Array:
        return np.argsort(self.column_of_term, kind="stable")

    def matrix(self, features: Features, *, intercept: bool = False) -> Array:
        matrix = np.empty((len(features), len(self) + intercept), order=_layout(features.values))
        count = len(self.numbers)
        tables = []
        for entry in self.indicators:
            terms = slice(count, count + len(entry.shares))
            raw = np.vstack([np.eye(len(entry.shares) + 1, len(entry.shares)), entry.shares])
            tables.append((entry, terms, (raw - self.mean[terms]) / self.scale[terms]))
            count = terms.stop

        def fill_block(rows: slice) -> None:
            matrix[rows, :intercept] = 1
            out = matrix[rows, intercept:]
            count = len(self.numbers)
            amounts = features.schema.mask_special_codes(features.values[rows])
            numbers = _columns(amounts, self.numbers) - self.mean[:count]
            _fill_in(numbers, self.stand_in - self.mean[:count])
            np.multiply(numbers, 1 / self.scale[:count], out=out[:, :count])
            for entry, terms, table in tables:
                out[:, terms] = table.T.take(entry.terms(features, rows), axis=1).T

        map_blocks(fill_block, len(features), BLOCK_ROWS)
        return matrix

    def validate_state(self, schema: Schema) -> None:
        """Raise StateError unless each term comes from a column of `schema`."""
        require_indices("the terms' columns", self.column_of_term, len(schema))
        require_shape("the terms' columns", self.column_of_term, len(self))
        require_shape("the terms' means", self.mean, len(self))
        require_shape("the terms' scales", self.scale, len(self))
        require_shape("the fill values", self.stand_in, len(self.numbers))
        require((np.diff(self.numbers) > 0).all(), "the numeric columns must be in ascending order")
        expected_columns = self.numbers.tolist()
        for entry in self.indicators:
            require(0 < len(entry.shares) <= MAX_INDICATORS, "a column has too many indicators, or none")
            expected_columns += [entry.column] * len(entry.shares)
        require(self.column_of_term.tolist() == expected_columns, "the terms and their columns disagree")
        require(not any(schema.columns[index].is_category for index in self.numbers), "a numeric term needs a number")
        for entry in self.indicators:
            slot_count = _count_slots(schema.columns[entry.column])
            require_shape("the terms of the slots", entry.term_of_slot, slot_count)
            require_indices("the terms of the slots", entry.term_of_slot, len(entry.shares) + 2)

    def get_columns(self, schema: Schema, terms: Array | list[int]) -> set[str]:
        """Return the names of the columns behind `terms`, which are indices or a mask."""
        return {schema.columns[index].name for index in self.column_of_term[terms].tolist()}

    def redact_columns(self, schema: Schema, names: Set[str]) -> Design:
        """Return a copy in which the terms of the columns in `names` have no labels and no statistics.

        The terms stay, so that coefficients keep their indices and sums keep their rounding.
        """
        is_redacted = np.isin(self.column_of_term, [schema.positions[name] for name in names])
        term_names = list(self.names)
        indicators = []
        start = len(self.numbers)
        for entry in self.indicators:
            term_count = len(entry.shares)
            name = schema.columns[entry.column].name
            if name in names:
                term_names[start : start + term_count] = [f"{name}[{REDACTED} {n}]" for n in range(1, term_count + 1)]
                indicators.append(Indicators(entry.column, np.full(3, term_count), np.zeros(term_count)))
            else:
                indicators.append(entry)
            start += term_count
        return replace(
            self,
            names=term_names,
            stand_in=np.where(is_redacted[: len(self.numbers)], 0.0, self.stand_in),
            indicators=indicators,
            mean=np.where(is_redacted, 0.0, self.mean),
            scale=np.where(is_redacted, 1.0, self.scale),
        )


def _layout(values: Array) -> Any:
    return "C" if values.flags.c_contiguous and values.shape[1] > 1 else "F"


def _columns(values: Array, positions: Array) -> Array:
    if len(positions) and positions[-1] - positions[0] == len(positions) - 1:
        return values[:, positions[0] : positions[-1] + 1]  # A view, where indexing would copy.
    return values[:, positions]


def _fill_in(block: Array, fill: Array) -> Array:
    for position in np.flatnonzero(np.isnan(np.ones(len(block)) @ block)):
        block[np.isnan(block[:, position]), position] = fill[position]
    return block


def _slots(column: Column, values: Array) -> Array:
    if column.is_category:
        return column.slots(values)
    slots = np.isnan(values).astype(np.intp)
    for slot, code in enumerate(column.special_codes, FIRST_SPECIAL_SLOT):
        slots[values == code] = slot
    return slots


def _count_slots(column: Column) -> int:
    if column.is_category:
        return max(len(column.levels), 1) + 2
    return FIRST_SPECIAL_SLOT + len(column.special_codes)


def _number_moments(values: Array, numbers: Array, weight: Array) -> tuple[Array, Array, Array, Array]:
    """Per column: the median where any is missing, the mean and variance once filled, and whether any is."""
    share = weight / weight.sum()
    has_missing = np.isnan(share @ values)[numbers]
    fill = np.zeros(len(numbers))
    fill[has_missing] = thread_map(lambda i: _median(values[:, i], weight), numbers[has_missing], rows=len(weight))
    # Sums around a value from the column are accurate in one pass, and exactly zero for a constant.
    anchor = _fill_in(values[[np.argmax(weight)]][:, numbers], fill)[0]

    def sums(rows: slice) -> Array:
        offsets = _columns(values[rows], numbers) - anchor
        if has_missing.any():
            _fill_in(offsets, fill - anchor)
        return np.array([share[rows] @ offsets, share[rows] @ np.square(offsets, out=offsets)])

    first, second = np.sum(map_blocks(sums, len(values), BLOCK_ROWS), axis=0)
    return fill, anchor + first, second - first**2, has_missing


def _median(values: Array, weight: Array) -> float:
    """Of the values that are present, or 0 if none is."""
    present = len(values) - np.count_nonzero(np.isnan(values))
    if present == 0:
        return 0.0
    if weight.min() == weight.max():
        return float(np.sort(values)[[(present - 1) // 2, present // 2]].mean())  # NaN sorts last.
    order = np.argsort(values)[:present]
    cumulative = np.cumsum(weight[order])
    middle = np.searchsorted(cumulative, cumulative[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12]))
    return float(values[order[middle]].mean())


def _choose_indicators(column: Column, shares: Array, drop_first: bool) -> tuple[list[str], Array, Array]:
    if column.is_category:
        labels = [*column.levels, "missing", "unseen", "unseen"]
    else:
        labels = ["present", "missing", "unseen", *map(format_special_code, column.special_codes)]
    seen = np.flatnonzero(shares)
    pooled = seen[:0]
    if len(seen) > MAX_INDICATORS:
        by_size = seen[np.argsort(-shares[seen], kind="stable")]
        seen, pooled = np.sort(by_size[: MAX_INDICATORS - 1]), by_size[MAX_INDICATORS - 1 :]
    skipped = int(drop_first or not column.is_category or len(seen) == 1)
    own = seen[skipped:]
    names = [labels[slot] for slot in own] + ["other"] * bool(len(pooled))
    term_of_slot = np.full(len(shares), len(names) + 1)
    term_of_slot[seen[:skipped]] = len(names)
    term_of_slot[own] = np.arange(len(own))
    term_of_slot[pooled] = len(own)
    return names, term_of_slot, np.bincount(term_of_slot, shares)[: len(names)]
