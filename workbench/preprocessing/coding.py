"""A table as one byte per cell, which is what trees grow on and predict from."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.schema import Column, Features, Schema
from workbench.core.state import require, require_edges, require_indices, require_shape
from workbench.preprocessing.training import Training
from workbench.stats.bin_counts import are_apart, edges_of_sorted, short_decimal_between
from workbench.stats.threads import map_blocks, thread_map
from workbench.stats.trees.coding import code_rows, strided, walk_values
from workbench.stats.trees.layout import CODES, FIRST_BIN, MISSING, UNSEEN, CodedTable
from workbench.stats.trees.tree import Tree

MOST_BINS = CODES - FIRST_BIN
BLOCK_ROWS = 8192
MAX_COLUMNS = 2**16


@dataclass(frozen=True, eq=False)
class Coder:
    """A number has a bin for each of few distinct values, or else its quantiles. The rarest levels share one."""

    schema: Schema
    keys: list[Array]
    """A number's edges, or the code of each of a category's levels."""
    has_missing: Array
    special_codes_by_index: dict[int, tuple[float, ...]]
    """For numeric columns: the special codes in the training rows. Any other special code counts as missing."""

    @classmethod
    def learn(
        cls, training: Training, most: int = MOST_BINS, edges: Mapping[str, Sequence[float]] | None = None
    ) -> tuple[Coder, CodedTable]:
        """`edges` are cuts that a column must have."""
        features, schema = training.features, training.features.schema
        if len(schema) >= MAX_COLUMNS:
            raise DataError(f"A tree takes fewer than {MAX_COLUMNS:,} columns.")
        ends = np.zeros((2, len(schema), CODES))

        numbers = [position for position, column in enumerate(schema) if not column.is_category]

        special_codes = {
            index: tuple(code for code in schema.columns[index].special_codes if code in features.values[:, index])
            for index in schema.special_code_indices
        }

        def cuts_of(position: int) -> tuple[Array, Array]:
            given = (edges or {}).get(schema.columns[position].name, ())
            amounts = schema.columns[position].mask_special_codes(features.values[:, position])
            max_bins = MOST_BINS - len(special_codes.get(position, ()))
            below, above = _cuts(amounts, training.sample_weight, min(most, max_bins), given, max_bins)
            ends[0, position, FIRST_BIN + 1 :][: len(above)], ends[1, position, FIRST_BIN:][: len(below)] = above, below
            return below, above

        cuts = thread_map(cuts_of, numbers, rows=len(training))
        between = short_decimal_between(*np.hstack([np.empty((2, 0)), *cuts]))
        found = dict(
            zip(numbers, np.split(between, np.cumsum([len(below) for below, _ in cuts], dtype=int)), strict=False)
        )
        keys = [
            found[i] if i in found else _level_codes(column, features.values[:, i], training.weight)
            for i, column in enumerate(schema)
        ]
        coder = cls(schema, keys, np.zeros(len(schema), bool), special_codes)
        table = coder.table(features, ends)
        return replace(coder, has_missing=table.by_column.min(axis=1) == MISSING), table

    def table(self, features: Features, ends: Array) -> CodedTable:
        by_row, by_column = self(features), np.empty((len(self.schema), len(features)), np.uint8)
        map_blocks(lambda rows: np.copyto(by_column[:, rows], by_row[rows].T), len(features), BLOCK_ROWS)
        starts = np.append(0, np.cumsum(self.widths))
        return CodedTable(by_row, by_column, starts, self.is_category, ends[0], ends[1], self._special_counts)

    @cached_property
    def special_codes(self) -> list[tuple[float, ...]]:
        """Per column, the special codes that its last byte codes stand for."""
        return [self.special_codes_by_index.get(index, ()) for index in range(len(self.schema))]

    @cached_property
    def _special_counts(self) -> Array:
        return np.array([len(codes) for codes in self.special_codes], np.int64)

    @cached_property
    def is_category(self) -> Array:
        return np.array([column.is_category for column in self.schema], dtype=bool)

    @cached_property
    def widths(self) -> Array:
        """How many codes each column has."""
        pairs = zip(self.keys, self.is_category, strict=True)
        widths = [keys.max(initial=UNSEEN) + 1 if levels else len(keys) + 1 + FIRST_BIN for keys, levels in pairs]
        return np.array(widths, np.int64) + self._special_counts

    @cached_property
    def _packed(self) -> tuple[Array, Array]:
        """All keys end to end, with edges padded to a power of two for the search."""
        pairs = zip(self.keys, self.is_category, strict=True)
        parts = [
            k if levels else np.append(k, np.full((1 << len(k).bit_length()) - len(k), np.inf)) for k, levels in pairs
        ]
        return np.concatenate([np.empty(0), *parts]), np.cumsum([0, *map(len, parts)])

    def __call__(self, features: Features) -> Array:
        """A row of codes per row."""
        codes, columns = np.empty((len(features), len(self.schema)), np.uint8), np.arange(len(self.schema))
        map_blocks(lambda rows: self.fill(codes[rows], features.values[rows], columns), len(features), BLOCK_ROWS)
        return codes

    def fill(self, codes: Array, values: Array, columns: Array) -> None:
        code_rows(*strided(values), columns, self.is_category, *self._packed, codes)
        for index in self.schema.special_code_indices:
            seen_codes = self.special_codes[index]
            byte_codes = {code: byte for byte, code in enumerate(seen_codes, self.widths[index] - len(seen_codes))}
            for code in self.schema.columns[index].special_codes:
                codes[values[:, index] == code, index] = byte_codes.get(code, MISSING)

    def leaves(self, tree: Tree, features: Features) -> Array:
        if self.schema.special_code_indices:
            return tree.leaves(self(features))
        found, parts = np.empty(len(features), np.int32), (*self._packed, self.is_category, tree.nodes, tree.routes)
        map_blocks(
            lambda rows: walk_values(*strided(features.values[rows]), *parts, found[rows]), len(found), 2 * BLOCK_ROWS
        )
        return found

    def validate_state(self, schema: Schema) -> None:
        """Raise StateError unless every value of the columns in `schema` has a one-byte code."""
        require(self.schema == schema, "a tree's schema differs from the model's")
        require(len(self.keys) == len(self.has_missing) == len(schema), "a tree must have codes for each column")
        require(self.special_codes_by_index.keys() <= {*schema.special_code_indices}, "a column has no special codes")
        for column, keys, codes in zip(schema, self.keys, self.special_codes, strict=True):
            require(set(codes) <= set(column.special_codes), "a tree's special code is not declared")
            if column.is_category:
                require_shape("level codes", keys, len(column.levels))
                require_indices("level codes", keys, CODES)
                require(keys.min(initial=UNSEEN) >= UNSEEN, "a level must not have the code for missing")
            else:
                require_edges("a tree's edges", keys)
                require(len(keys) + len(codes) < MOST_BINS, "a tree's column has too many edges")

    def get_used_columns(self, trees: Sequence[Tree]) -> set[str]:
        """Return the names of the columns on which any of `trees` splits."""
        indices = {index for tree in trees for index in tree.nodes["column"][~tree.is_leaf].tolist()}
        return {self.schema.columns[index].name for index in indices}

    def redact_columns(self, names: Set[str]) -> Coder:
        """Return a copy with no edges, level codes or missing-value flags for the columns in `names`."""
        is_redacted = np.array([name in names for name in self.schema.names], dtype=bool)
        keys = [keys[:0] if redact else keys for keys, redact in zip(self.keys, is_redacted, strict=True)]
        codes = {index: codes for index, codes in self.special_codes_by_index.items() if not is_redacted[index]}
        return replace(self, keys=keys, has_missing=self.has_missing & ~is_redacted, special_codes_by_index=codes)


def _level_codes(column: Column, values: Array, weight: Array) -> Array:
    weights = np.bincount(column.slots(values), weight, len(column.levels) + 2)[:-2]
    rank = np.argsort(np.argsort(-weights, kind="stable"))
    own = (weights > 0) & (rank < MOST_BINS - 1)
    return np.where(own, FIRST_BIN + np.cumsum(own) - 1, np.where(weights > 0, FIRST_BIN + own.sum(), UNSEEN))


def _cuts(values: Array, weight: Array | None, most: int, given: Sequence[float], max_bins: int) -> tuple[Array, Array]:
    """The neighbouring values between which the column is cut. A given edge is both."""
    if weight is None:
        below = edges_of_sorted(ordered := np.sort(values), None, most)
    else:
        ordered = values[order := np.argsort(values)]
        below = edges_of_sorted(ordered, np.cumsum(weight[order][~np.isnan(ordered)]), most)
    if len(below) > (limit := max_bins - 1 - len(given)):
        below = below[np.linspace(0, len(below) - 1, limit).round().astype(np.intp)]
    above = ordered[np.searchsorted(ordered, below, side="right")]
    kept = are_apart(below, above)
    if not len(given):
        return below[kept], above[kept]
    own = np.unique(given)
    kept &= np.searchsorted(own, below) == np.searchsorted(own, above)
    return np.sort(np.append(below[kept], own)), np.sort(np.append(above[kept], own))
