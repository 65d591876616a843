"""Per-row warnings that a new row is unlike the training rows."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.schema import Features, Schema

_NO_FLAGS = pd.CategoricalDtype([""])


@dataclass(frozen=True, eq=False)
class InputRanges:
    low: Array
    high: Array
    seen_codes: dict[str, tuple[float, ...]]
    """By numeric column: the special codes in the training rows. They are outside the range, and get no flag."""
    unseen_codes: dict[str, tuple[float, ...]]
    """By numeric column: the other special codes."""

    @classmethod
    def of(cls, features: Features, special_codes: Mapping[str, Set[float]]) -> InputRanges:
        """Measure the ranges of `features`. `special_codes` has, by column, any codes beyond those of the schema."""
        low = np.fmin.reduce(features.values, axis=0)
        high = np.fmax.reduce(features.values, axis=0)
        seen_codes = {}
        unseen_codes = {}
        for index, column in enumerate(features.schema):
            codes = sorted({*column.special_codes, *special_codes.get(column.name, ())})
            if column.is_category or not codes:
                continue
            values = features.values[:, index]
            amounts = np.where(np.isin(values, codes), np.nan, values)
            low[index] = np.fmin.reduce(amounts)
            high[index] = np.fmax.reduce(amounts)
            seen_codes[column.name] = tuple(code for code in codes if (values == code).any())
            unseen_codes[column.name] = tuple(code for code in codes if code not in seen_codes[column.name])
        return cls(low, high, seen_codes, unseen_codes)

    def redact_columns(self, schema: Schema, names: Set[str]) -> InputRanges:
        """Return a copy in which the columns in `names` are unbounded, and so are never flagged."""
        is_redacted = np.array([name in names for name in schema.names], dtype=bool)
        return InputRanges(
            np.where(is_redacted, -np.inf, self.low),
            np.where(is_redacted, np.inf, self.high),
            {name: codes for name, codes in self.seen_codes.items() if name not in names},
            {name: codes for name, codes in self.unseen_codes.items() if name not in names},
        )

    @property
    def is_flagged(self) -> Array:
        """The mask of the columns that get flags: those that the model uses."""
        return self.low != -np.inf

    def flags(self, features: Features, used: Schema) -> pd.Categorical:
        """Text such as "missing: age; unseen: purpose", which is empty for an ordinary row."""
        values, columns = features.values, features.schema.columns
        unusual = ~((values >= self.low) & (values <= self.high))
        for index, column in enumerate(columns if self.seen_codes else ()):
            unusual[:, index] &= ~np.isin(values[:, index], self.seen_codes.get(column.name, ()))
            unusual[:, index] |= np.isin(values[:, index], self.unseen_codes.get(column.name, ()))
        pattern, texts = np.zeros(len(values), dtype=np.intp), [""]
        for position in np.flatnonzero(unusual.any(axis=0) & self.is_flagged):
            if columns[position].name not in used.positions:
                continue
            column, rows = columns[position], np.flatnonzero(unusual[:, position])
            words = ("unseen" if column.is_category else "out of range", "missing", "unseen")
            word_indices = np.isnan(values[rows, position]).astype(np.intp)
            if unseen_codes := self.unseen_codes.get(column.name):
                word_indices[np.isin(values[rows, position], unseen_codes)] = 2
            # Rows with the same flags so far share one text, so few strings are ever built.
            codes, found = pd.factorize(3 * pattern[rows] + word_indices)
            pattern[rows] = len(texts) + codes
            texts += [f"{texts[key // 3]}; {words[key % 3]}: {column.name}" for key in found.tolist()]
        if len(texts) == 1:
            return pd.Categorical.from_codes(pattern, dtype=_NO_FLAGS, validate=False)
        codes, keys = pd.factorize(pattern)
        return pd.Categorical.from_codes(codes, [texts[key].removeprefix("; ") for key in keys.tolist()])
