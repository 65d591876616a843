"""The result of a validation."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from workbench.core.errors import OptionError, unknown
from workbench.harness.comparison import holm
from workbench.harness.record import TEST_SAMPLE
from workbench.metrics import Estimate
from workbench.metrics.backtests import grade_table
from workbench.metrics.groups import by_group
from workbench.metrics.variance import measured
from workbench.preprocessing.protected import groups_in
from workbench.workflows.overview import Overview
from workbench.workflows.validation import checks, lights
from workbench.workflows.validation.subject import GRADES, SCORE, Subject, Watched

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Drift(NamedTuple):
    variable: str
    stability_index: float
    p_value: float
    points_shift: float


_DRIFT = list(Drift._fields)


@dataclass(eq=False, repr=False)
class Validation(Overview):
    """Each table is empty where the rows lack what it needs. p-values within a table have Holm's correction."""

    subject: Subject
    protected: list[str]
    categorical: Collection[str] = ()
    """Protected columns whose numbers are codes, and so are not cut into bands."""
    input_paths: tuple[Path, ...] = ()
    """The data, reference and model files, which no output may replace."""

    @property
    def notes(self) -> list[str]:
        return [*self.subject.overlap.describe(), *self.subject.later.notes]

    @property
    def warnings(self) -> list[str]:
        """Reasons to distrust the lights."""
        return [*self.subject.leak_warnings, *self.subject.overlap.format_warnings()]

    @cached_property
    def watched(self) -> dict[str, Watched]:
        subject = self.subject
        outputs = {name: one for name, one in ((SCORE, subject.score), (GRADES, subject.grades)) if one is not None}
        return outputs | {one[0].column.name: one for one in subject.variables} if subject.has_reference else {}

    def _measure_drift(self, name: str, indices: np.ndarray | None = None) -> Drift:
        before, values = self.watched[name]
        weights = self.subject.later.rows
        after = before.on(values, weights) if indices is None else before.on(values[indices], weights.take(indices))
        points = self.subject.points.get(name)
        points_shift = np.nan if points is None else float((after.shares - before.shares) @ points)
        return Drift(name, *before.drift(after), points_shift)

    def _with_lights(self, table: pd.DataFrame) -> pd.DataFrame:
        points_shift = table.pop("points_shift")
        table["p_value"] = holm(table["p_value"].to_numpy(float))
        table["light"] = list(map(lights.by_size, table["stability_index"], table["p_value"], strict=True))
        if self.subject.points:
            table["points_shift"] = points_shift
        return self._withhold_lights(table.rename(columns={"stability_index": "index"}))

    def _withhold_lights(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(light=lights.UNTESTED) if self.subject.overlap.is_complete else table

    @cached_property
    def _stability(self) -> pd.DataFrame:
        return self._with_lights(pd.DataFrame([self._measure_drift(name) for name in self.watched], columns=_DRIFT))

    def stability(self) -> pd.DataFrame:
        """The stability index of the score, the grades and each variable.

        A scorecard adds `points_shift`: the change in each variable's mean points.
        """
        return self._stability.set_index("variable")

    def bins(self) -> pd.DataFrame:
        """The share of each bin, then and now, and a scorecard's points for it."""
        rows = self.subject.later.rows
        tables = {name: before.beside(before.on(values, rows)) for name, (before, values) in self.watched.items()}
        for name, points in self.subject.points.items():
            tables[name] = tables[name].assign(points=points[tables[name].index])
        return pd.concat(tables, names=["variable"]).droplevel(1) if tables else pd.DataFrame()

    @cached_property
    def _periods(self) -> dict[str, np.ndarray]:
        periods = self.subject.later.periods
        return (
            {}
            if periods is None
            else {str(key): rows for key, rows in periods.groupby(periods, observed=True).indices.items()}
        )

    @cached_property
    def _by_period(self) -> pd.DataFrame:
        found = [
            (period, *self._measure_drift(name, rows))
            for period, rows in self._periods.items()
            for name in self.watched
        ]
        return self._with_lights(pd.DataFrame(found, columns=["period", *_DRIFT]))

    def stability_by_period(self) -> pd.DataFrame:
        """The same indices, for each period against development."""
        return self._by_period.set_index(["period", "variable"])

    @cached_property
    def _measured(self) -> dict[str, Estimate]:
        subject, known = self.subject, self.subject.later.known
        parts = {"all": known} | {period: np.intersect1d(rows, known) for period, rows in self._periods.items()}
        has_scores = subject.values is not None
        return {
            name: measured(subject.scored(rows), subject.metric)
            for name, rows in parts.items()
            if len(rows) and has_scores
        }

    def performance(self) -> pd.DataFrame:
        """AUC, log loss or RMSE: as recorded ("development", or "test sample"), on all these rows, and by period."""
        name, before = self.subject.metric.name, self.subject.developed
        label = "test sample" if self.subject.developed_on == TEST_SAMPLE else "development"
        found = ({label: before} if before else {}) | self._measured if self._measured else {}
        rows = [(period, one.estimate, one.low, one.high) for period, one in found.items()]
        return pd.DataFrame(rows, columns=["rows", name, f"{name}_low", f"{name}_high"]).set_index("rows")

    @cached_property
    def _grades(self) -> pd.DataFrame:
        subject, known = self.subject, self.subject.later.known
        bands, values = subject.grades or subject.score or (None, None)
        if bands is None or values is None or subject.later.y is None or not subject.is_binary:
            return pd.DataFrame()
        probability = subject.values[known] if subject.is_probability and subject.values is not None else None
        table = grade_table(
            bands.slots(values[known]),
            bands.labels(),
            subject.later.y[known],
            probability,
            subject.later.rows.take(known),
        )
        if probability is not None:
            gaps = table["event_rate"] / table["probability"] - 1
            p_values = holm(table["jeffreys_p"].to_numpy())
            table["light"] = list(map(lights.get_calibration_light, p_values, gaps, strict=True))
            return self._withhold_lights(table)
        return table

    def grades(self) -> pd.DataFrame:
        """Events by grade or, with none, by tenth of the development scores. Only `light` has Holm's correction."""
        return self._grades.copy()

    def groups(self) -> pd.DataFrame:
        """For each protected group: the share flagged and, given outcomes, error rates and calibration."""
        subject, later = self.subject, self.subject.later
        if not self.protected or subject.values is None or not subject.is_binary:
            return pd.DataFrame()
        rows = later.known if len(later.known) else np.arange(len(later.table))
        scored = subject.scored(rows)
        found = groups_in(later.table[self.protected].take(rows), self.categorical)
        table = pd.concat(
            {name: by_group(scored, own.codes, own.labels) for name, own in found.items()}, names=["protected"]
        )
        return (table if len(later.known) else table.filter(regex="^(cases|flagged|probability)")).reset_index()

    def summary(self) -> pd.DataFrame:
        """A row per check, with its light and its threshold."""
        subject = self.subject
        found = [
            *checks.stability(self._stability, self._by_period),
            *checks.concentration(subject, self._measure_drift(GRADES).p_value if GRADES in self.watched else None),
            *checks.performance(subject, self._measured.get("all")),
            *checks.check_bias(subject),
            *checks.calibration(self._grades),
        ]
        table = pd.DataFrame(found, columns=list(checks.Check._fields)).set_index("check")
        if subject.overlap.samples:
            table["light"] = table["light"].replace(lights.GREEN, lights.UNTESTED)
        return self._withhold_lights(table)

    def plot(self, kind: str = "stability", ax: Axes | None = None, *, variable: str = SCORE) -> Axes:
        """The "stability" of the score or of a `variable`, bin by bin, or the events by "grades"."""
        from workbench.plots import grade_chart, shift_chart

        if kind == "grades":
            if self._grades.empty:
                raise OptionError("Events by grade need outcomes of two classes, and these rows have none.")
            return grade_chart(self._grades, ax)
        if kind != "stability":
            raise unknown("plot", kind, ("stability", "grades"))
        if not self.watched:
            raise OptionError("Stability needs earlier rows; give reference or test_from.")
        if variable not in self.watched:
            raise unknown("variable", variable, self.watched)
        return shift_chart(self.bins().loc[[variable]], ax)

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Write `report.html`, and each table as CSV; return the first."""
        from workbench.workflows.validation.report import write_report

        return write_report(self, folder)

    def _title(self) -> str:
        overlap = self.subject.overlap
        return f"Validation of {self.subject.name!r}" + (f" on {overlap.samples} rows" if overlap.is_complete else "")

    def _overview(self) -> pd.DataFrame:
        return self.summary()[["light", "value", "p_value"]].round(4)
