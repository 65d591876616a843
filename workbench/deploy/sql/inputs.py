"""A table's columns in SQL, read as `Column.encode` reads them: a double, or a level's code."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from sqlglot import exp

from workbench.core.arrays import Array
from workbench.core.labels import MISSING, UNSEEN
from workbench.core.schema import Column, Schema
from workbench.deploy.sql.cells.dates import read_days
from workbench.deploy.sql.cells.dialects import get_dialect
from workbench.deploy.sql.cells.labels import read_level_code
from workbench.deploy.sql.cells.numbers import read_number
from workbench.deploy.sql.query import Query, Sql, above, among, at_most, case, chained, is_null, text, whole_number
from workbench.harness.flags import InputRanges
from workbench.models.trees.conditions import Condition
from workbench.preprocessing.bins import Bins

SOURCE = "source"


def source_column(name: str) -> Sql:
    """SQLite would read a quoted name that the table lacks as text, unless it is qualified."""
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier(SOURCE))


class Inputs:
    def __init__(self, query: Query, values: Mapping[str, Sql]) -> None:
        self.query, self._values = query, values

    @classmethod
    def of_table(cls, query: Query, schema: Schema) -> Inputs:
        dialect = get_dialect(query.dialect)
        values = {}
        for column in schema:
            cell = source_column(column.name)
            if column.is_category:
                value = read_level_code(query, dialect, column, cell)
            elif column.type == "date":
                value = read_days(query, dialect, column, cell)
            else:
                value = read_number(query, dialect, column, cell, schema)
            values[column.name] = query.let(value, "x")
        return cls(query, values)

    def __getitem__(self, column: Column) -> Sql:
        return self._values[column.name].copy()

    def is_missing(self, column: Column) -> Sql:
        """Return the test that the cell of `column` is missing."""
        return among(self[column], [whole_number(MISSING)]) if column.is_category else is_null(self[column])

    def match_codes(self, column: Column, codes: Sequence[float]) -> Sql:
        """Return the test that the number in `column` is one of `codes`."""
        return among(self[column], [self.query.number(code) for code in codes])

    def get_amount(self, column: Column) -> Sql:
        """Return the number in `column`, with NULL for its special codes."""
        if not column.special_codes:
            return self[column]
        return case([(self.match_codes(column, column.special_codes), exp.Null())], self[column])

    def by_level(self, column: Column, per_slot: Array, literal: Callable[[float], Sql]) -> Sql:
        """`per_slot` has a value for each level, for missing and for unseen."""
        codes: dict[float, list[Sql]] = defaultdict(list)
        for code, value in zip([*range(len(column.levels)), MISSING], per_slot[:-1].tolist(), strict=True):
            codes[value].append(whole_number(code))
        codes.pop(per_slot[-1].item(), None)
        return case([(among(self[column], own), literal(value)) for value, own in codes.items()], literal(per_slot[-1]))

    def by_bin(self, bins: Bins, per_bin: Array, literal: Callable[[float], Sql]) -> Sql:
        column, per_slot, number, last = bins.column, per_bin[bins.bin_of_slot], self.query.number, len(bins.edges)
        if column.is_category:
            return self.by_level(column, per_slot, literal)
        pairs = [(is_null(self[column]), per_slot[last + 1])]
        pairs += [
            (self.match_codes(column, [code]), value)
            for code, value in zip(bins.special, per_slot[last + 2 :], strict=True)
        ]
        pairs += [
            (at_most(self[column], number(edge)), value) for edge, value in zip(bins.edges, per_slot, strict=False)
        ]
        return case([(test, literal(value)) for test, value in pairs], literal(per_slot[last]))

    def holds(self, condition: Condition) -> Sql:
        """True where it holds. Elsewhere it is false or NULL, so it must not be negated."""
        column, number = condition.column, self.query.number
        if column.is_category:
            codes = [*condition.levels, *[MISSING] * condition.missing, *[UNSEEN] * condition.unseen]
            return among(self[column], list(map(whole_number, codes))) if codes else _NEVER.copy()
        alternatives = []
        if condition.low < condition.high:
            tests = [above(self.get_amount(column), number(condition.low))] if condition.low > -np.inf else []
            tests += [at_most(self.get_amount(column), number(condition.high))] if condition.high < np.inf else []
            alternatives.append(chained(exp.And, tests or [exp.Not(this=is_null(self.get_amount(column)))]))
        if condition.matched_codes:
            alternatives.append(self.match_codes(column, condition.matched_codes))
        if condition.missing:
            alternatives.append(is_null(self[column]))
        if len(alternatives) > 1:
            return exp.Paren(this=chained(exp.Or, alternatives))
        return alternatives[0] if alternatives else _NEVER.copy()

    def flags(self, schema: Schema, ranges: InputRanges) -> Sql:
        parts = []
        for column, low, high, is_flagged in zip(schema, ranges.low, ranges.high, ranges.is_flagged, strict=True):
            if column.name not in self._values or not is_flagged:
                continue
            if column.is_category:
                gap, odd, word = (
                    among(self[column], [whole_number(MISSING)]),
                    among(self[column], [whole_number(UNSEEN)]),
                    "unseen",
                )
            else:
                ends = (
                    [above(self.query.number(low), self[column]), above(self[column], self.query.number(high))]
                    if low <= high
                    else []
                )
                gap, odd, word = (
                    is_null(self[column]),
                    chained(exp.Or, ends or [exp.Not(this=is_null(self[column]))]),
                    "out of range",
                )
            branches = [(gap, text(f"; missing: {column.name}"))]
            if seen_codes := ranges.seen_codes.get(column.name):
                branches.append((self.match_codes(column, seen_codes), text("")))
            if unseen_codes := ranges.unseen_codes.get(column.name):
                branches.append((self.match_codes(column, unseen_codes), text(f"; unseen: {column.name}")))
            parts.append(case([*branches, (odd, text(f"; {word}: {column.name}"))], text("")))
        if not parts:
            return text("")
        return exp.Substring(this=chained(exp.DPipe, parts), start=whole_number(3))


_NEVER = exp.EQ(this=whole_number(0), expression=whole_number(1))
