"""The later rows, with whatever is known about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from workbench.core import roles
from workbench.core.arrays import Array
from workbench.core.cells import type_table
from workbench.core.cells.formats import CellFormat, Parser
from workbench.core.declaration import column_named
from workbench.core.errors import DataError, OptionError, counted
from workbench.core.schema import Column
from workbench.core.target import Target
from workbench.metrics.stability import Rows

MAX_PERIODS = 24
FEW_CASES = 100

Encoded = tuple[Column, Array]


@dataclass(frozen=True)
class Roles:
    weight: str | None = None
    count: str | None = None
    group: str | None = None
    time: str | None = None
    population_rate: float | None = None


@dataclass(frozen=True, eq=False)
class Later:
    table: pd.DataFrame
    rows: Rows
    y: Array | None
    """NaN where a row has no outcome yet."""
    periods: pd.Series | None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        given: Roles,
        target: Target | None,
        formats: Mapping[str, CellFormat] | None = None,
        test_from: object = None,
    ) -> Later:
        """`formats` says how the time, weight and count columns were written in development.

        Rows whose time is before `test_from` are left out.
        """
        if not len(table):
            raise DataError("The table has no rows.")
        named = {
            role: table[column_named(table, name, role)] for role, name in vars(given).items() if isinstance(name, str)
        }
        for role in named.keys() - {"group"}:
            named[role] = _parse_role(named[role], None if role == "time" else "number", formats or {})
        cases, weight = (
            roles.read_weights(named[role], role) if role in named else np.ones(len(table))
            for role in ("count", "weight")
        )
        notes = list(table.attrs.get("notes", ()))
        earlier_count = 0
        if test_from is not None:
            is_selected = _select_by_time(named.get("time"), test_from)
            cases = cases * is_selected
            if earlier_count := int((~is_selected).sum()):
                notes.append(f"Left out: {counted(earlier_count, 'row')} before --test-from {test_from}.")
        kept = np.flatnonzero(cases * weight)
        if not len(kept):
            raise DataError("No row has a weight above 0.")
        if zero_weight_count := len(table) - earlier_count - len(kept):
            notes.append(f"Left out: {counted(zero_weight_count, 'row')} with a weight or a count of 0.")
        rows = Rows(
            cases * weight / np.average(weight, weights=cases),
            cases,
            roles.read_groups(named["group"]) if "group" in named else None,
        )
        y = None if target is None else target.encode(table[target.name])[kept]
        if y is not None and (unknown := int(np.isnan(y).sum())):
            notes.append(f"With no outcome, and so counted for stability alone: {counted(unknown, 'row')}.")
            y = None if unknown == len(y) else y
        rows, periods = rows.take(kept), None
        if (size := round(rows.cases.sum())) < FEW_CASES:
            notes.append(f"With only {counted(size, 'case')}, even a large change may get a green light.")
        if given.population_rate is not None:
            if y is None or np.isnan(y).any() or target is None or target.kind != "binary" or np.ptp(y) == 0:
                raise OptionError("--population-rate needs two classes, and an outcome in every row.")
            factors = roles.population_weights(given.population_rate, y, rows.weight)
            rows = rows._replace(weight=rows.weight * factors[y.astype(np.intp)])
        if "time" in named:
            periods = roles.periods(pd.Series(roles.read_times(named["time"])[kept]), named["time"].dtype, MAX_PERIODS)
        return cls(table if len(kept) == len(table) else table.take(kept), rows, y, periods, notes)

    def take(self, indices: Array) -> Later:
        """Return the rows at `indices`."""
        return replace(
            self,
            table=self.table.take(indices),
            rows=self.rows.take(indices),
            y=None if self.y is None else self.y[indices],
            periods=None if self.periods is None else self.periods.take(indices),
        )

    def with_notes(self, notes: list[str]) -> Later:
        return replace(self, notes=[*self.notes, *notes])

    @property
    def known(self) -> Array:
        """The rows that have an outcome."""
        return np.empty(0, np.intp) if self.y is None else np.flatnonzero(~np.isnan(self.y))


def _select_by_time(times: pd.Series | None, test_from: object) -> Array:
    """Return a mask of the `times` from `test_from` on."""
    if times is None:
        raise OptionError("--test-from needs --time, since the table has no time column that the model knows.")
    is_selected = roles.read_times(times) >= roles.read_moment(test_from, times)
    if not is_selected.any():
        raise OptionError(f"--test-from {test_from} leaves no rows; {times.name!r} ends at {times.max()}.")
    return is_selected


def _parse_role(column: pd.Series, column_type: str | None, formats: Mapping[str, CellFormat]) -> pd.Series:
    parsers = {name: Parser(column_type, cell_format) for name, cell_format in formats.items()}
    parsed, _ = type_table(column.to_frame(), parsers=parsers)
    return parsed[column.name].set_axis(column.index)
