"""The result of a study."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from workbench.core.errors import DataError, unknown
from workbench.harness.comparison import holm
from workbench.metrics.estimates import LEVEL
from workbench.metrics.registry import Metric
from workbench.stats.friedman import Ranks
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.leak_messages import format_leak_suffix
from workbench.workflows.overview import Overview

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Friedman(NamedTuple):
    statistic: float
    p_value: float
    critical_difference: float
    """Nemenyi's, at 5%."""


@dataclass(eq=False, repr=False)
class Study(Overview):
    """Where a method takes `measure`, the default is the first, which ranks the models."""

    results: Mapping[str, Evaluation]
    """Each data set's own benchmark."""
    failures: Mapping[str, Mapping[str, str]]
    """Per data set, the reason for each model that could not be fitted. It ranks last there."""
    models: Sequence[str]
    measures: Sequence[Metric]
    control: str | None = None
    source: Path | None = None
    input_paths: tuple[Path, ...] = ()
    """The study file and the files of all its data sets, which no output may replace."""

    def __post_init__(self) -> None:
        if not self.results:
            name, reasons = next(iter(self.failures.items()))
            why = " ".join(f"{model}: {reason}" for model, reason in reasons.items())
            raise DataError(f"No model could be fitted to any data set. On {name!r}, {why}")

    def summary(self) -> pd.DataFrame:
        """A row per data set and model: each measure with its 95% interval, and the seconds per split."""
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        parts = {}
        for name, result in self.results.items():
            table = result.summary([measure.name for measure in self.measures]).reindex(self.models)
            table = table.drop(columns=["p_value", "verdict", "recommended"])
            table.insert(len(table.columns) - 1, "seconds", result.timings.mean())
            parts[name] = table
        return pd.concat(parts, names=["dataset", "model"])

    def table(self, measure: str | None = None) -> pd.DataFrame:
        """A row per model, best first, and a column per data set. `measure` may also be "seconds"."""
        return self._table(measure).loc[self.ranks().index]

    def _table(self, measure: str | None) -> pd.DataFrame:
        column = self._summary["seconds" if measure == "seconds" else self.measure(measure).name]
        return column.unstack("dataset").loc[list(self.models), list(self.results)]

    def measure(self, name: str | None = None) -> Metric:
        known = {measure.name: measure for measure in self.measures}
        if name is not None and name not in known:
            raise unknown("measure in this study", name, known)
        return known[name] if name else self.measures[0]

    def _ranks(self, measure: str | None) -> Ranks:
        return Ranks.of(self.measure(measure).loss(1.0) * self._table(measure).to_numpy(float).T)

    def ranks(self) -> pd.DataFrame:
        """Each model's average rank by each measure, best first."""
        columns = {measure.name: self._ranks(measure.name).average for measure in self.measures}
        table = pd.DataFrame(columns, pd.Index(self.models, name="model"))
        return table.sort_values(self.measures[0].name, kind="stable")

    def friedman(self, measure: str | None = None) -> Friedman:
        """Whether the ranks differ by more than chance. It needs at least two data sets."""
        ranks = self._ranks(measure)
        return Friedman(*ranks.friedman(), ranks.critical_difference(1 - LEVEL))

    def compare(self, measure: str | None = None) -> pd.DataFrame:
        """Differences in average rank, of every pair or against the control, with Holm's and Nemenyi's p-values."""
        average = self.ranks()[self.measure(measure).name].sort_values(kind="stable")
        pairs = [(later, earlier) for earlier, later in combinations(average.index, 2)]
        if self.control is not None:
            pairs = [(name, self.control) for name in average.index if name != self.control]
        gaps = np.array([average[name] - average[other] for name, other in pairs])
        alone, nemenyi = self._ranks(measure).p_values(gaps)
        table = pd.DataFrame(pairs, columns=["model", "against"]).set_index("model")
        return table.assign(difference=gaps, p_unadjusted=alone, p_value=holm(alone), nemenyi_p=nemenyi)

    def efficiency(self) -> pd.DataFrame:
        """Each model's mean measure and mean seconds per split, on the data sets that every model finished."""
        values, seconds = self.table(), self.table("seconds")
        finished = values.dropna(how="all").dropna(axis=1).columns
        means = {self.measure().name: values[finished].mean(axis=1), "seconds": seconds[finished].mean(axis=1)}
        return pd.DataFrame(means).dropna()

    def plot(self, kind: str = "ranks", ax: Axes | None = None, *, measure: str | None = None) -> Axes:
        """The plot "ranks" is the critical-difference diagram, and "time" sets accuracy against fitting time."""
        from workbench.plots import critical_difference_chart, time_chart

        if kind == "time":
            return time_chart(self.efficiency(), self.measure(), ax)
        if kind != "ranks":
            raise unknown("plot", kind, ("ranks", "time"))
        ranks = self.ranks()[self.measure(measure).name]
        return critical_difference_chart(ranks, self.friedman(measure).critical_difference, ax)

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Write `report.html`, and the tables as CSV, Markdown and LaTeX; return the first."""
        from workbench.workflows.study.report import write_report

        return write_report(self, folder)

    def _overview(self) -> pd.DataFrame:
        return self.table().round(4).join(self.ranks()[self.measure().name].round(2).rename("average rank"))

    def _title(self) -> str:
        suspects = [f"{name}: {column}" for name, result in self.results.items() for column in result.leaks]
        return f"Study by {self.measure().label}{format_leak_suffix(suspects)}"
