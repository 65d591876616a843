"""What a rule asks of one column."""

import re
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import listing
from workbench.core.labels import label_text
from workbench.core.schema import Column, Schema
from workbench.core.special_codes import format_special_code
from workbench.core.state import require
from workbench.preprocessing.coding import Coder
from workbench.stats.trees.layout import FIRST_BIN, MISSING, UNSEEN


@dataclass(frozen=True)
class Condition:
    """A number must be above `low` and at most `high`. A category must have one of `levels`."""

    column: Column
    low: float = -np.inf
    high: float = np.inf
    levels: tuple[int, ...] = ()
    missing: bool = False
    unseen: bool = False
    had_missing: bool = True
    """Whether the training rows had missing values here. If not, the short text leaves them out."""
    matched_codes: tuple[float, ...] = ()
    """The special codes of a number that pass. No special code is inside an interval."""
    seen_codes: tuple[float, ...] = ()
    """The special codes in the training rows. The short text leaves out the others."""

    @classmethod
    def of(cls, coder: Coder, position: int, codes: Array) -> Condition:
        """From a mark for each of the column's codes that passes."""
        column, keys = coder.schema.columns[position], coder.keys[position]
        found = cls(column, missing=bool(codes[MISSING]), had_missing=bool(coder.has_missing[position]))
        if column.is_category:
            return replace(found, levels=tuple(np.flatnonzero(codes[keys]).tolist()), unseen=bool(codes[UNSEEN]))
        seen_codes = coder.special_codes[position]
        first_special = FIRST_BIN + len(keys) + 1
        passes = dict(zip(seen_codes, codes[first_special:].tolist(), strict=True))
        matched_codes = tuple(code for code in column.special_codes if passes.get(code, found.missing))
        found = replace(found, matched_codes=matched_codes, seen_codes=seen_codes)
        bins, ends = np.flatnonzero(codes[FIRST_BIN:first_special]), [-np.inf, *keys.tolist(), np.inf]
        return replace(found, low=ends[bins[0]], high=ends[bins[-1] + 1]) if len(bins) else replace(found, low=np.inf)

    def __and__(self, other: Condition) -> Condition:
        levels = tuple(sorted({*self.levels} & {*other.levels}))
        marks = self.missing and other.missing, self.unseen and other.unseen, self.had_missing
        matched_codes = tuple(code for code in self.matched_codes if code in other.matched_codes)
        interval = max(self.low, other.low), min(self.high, other.high)
        return Condition(self.column, *interval, levels, *marks, matched_codes, self.seen_codes)

    def holds(self, values: Array) -> Array:
        if not self.column.is_category:
            amounts = self.column.mask_special_codes(values)
            mask = ((amounts > self.low) & (amounts <= self.high)) | (np.isnan(values) & self.missing)
            return mask | np.isin(values, self.matched_codes) if self.matched_codes else mask
        passes = np.append(np.zeros(len(self.column.levels), bool), [self.missing, self.unseen])
        passes[list(self.levels)] = True
        return passes[self.column.slots(values)]

    def text(self, *, complete: bool = False) -> str:
        """`complete` also says where values go that training never saw."""
        name, missing = self.column.name, self.missing and (complete or self.had_missing)
        if self.column.is_category:
            own = [_quoted(self.column.levels[level]) for level in self.levels]
            rest = [_quoted(level) for code, level in enumerate(self.column.levels) if code not in {*self.levels}]
            if self.unseen and rest and (complete or len(own) > max(len(rest), 3)):
                rest += ["missing"] * (not self.missing and (complete or self.had_missing))
                return f"{name} is not {_either(rest, complete)}"
            others = ["missing"] * (missing or (not own and self.missing)) + ["new"] * (
                self.unseen and (complete or not own)
            )
            return f"{name} is {_either(own + others, complete)}"
        codes = [format_special_code(code) for code in self.matched_codes if complete or code in self.seen_codes]
        alternatives = [*codes, "missing"] if missing else codes
        if self.low >= self.high:
            return f"{name} is {' or '.join(alternatives) or 'missing'}"
        low, high = self._shown(self.low), self._shown(self.high)
        if not (low or high) and (self.seen_codes or (complete and self.column.special_codes)):
            return " or ".join([f"{name} is an amount", *alternatives])
        if not (low or high):
            return f"{name} is {'anything' if self.missing else 'not missing'}"
        interval = f"{low} < {name} ≤ {high}" if low and high else f"{name} > {low}" if low else f"{name} ≤ {high}"
        return " or ".join([interval, *alternatives])

    def _shown(self, edge: float) -> str:
        if np.isinf(edge):
            return ""
        if self.column.type == "date":
            return str(np.datetime64(round(edge * 86400), "s")).removesuffix("T00:00:00").replace("T", " ")
        return label_text(edge)

    def validate_state(self, schema: Schema) -> None:
        """Raise StateError unless the column is in `schema`, and has the levels and the range."""
        schema.validate_column(self.column)
        require(all(0 <= level < len(self.column.levels) for level in self.levels), "a condition names no level")
        require(not (np.isnan(self.low) or np.isnan(self.high)), "a condition's limits must be numbers")
        require(set(self.matched_codes) <= set(self.column.special_codes), "a condition's code is not declared")


def _quoted(label: str) -> str:
    """Where it could be read as a list, or as one of our own words."""
    return repr(label) if re.search(r",|\n|\b(or|and)\b|^not\b|^(missing|new)$", label) else label


def _either(words: list[str], complete: bool) -> str:
    if not complete and len(words) > 12:
        return listing(words, quote=False)
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
