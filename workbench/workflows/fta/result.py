"""The result of the FTA protocol."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from workbench.core.costs import Costs
from workbench.core.errors import OptionError
from workbench.core.task import Task
from workbench.harness.model import Model
from workbench.metrics import Estimate
from workbench.metrics.estimates import with_wilson_interval
from workbench.metrics.groups import by_group
from workbench.metrics.registry import get_metric
from workbench.preprocessing.protected import protected_groups
from workbench.stats.threads import using_jobs
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.fta.sweep import compute_sweep
from workbench.workflows.leak_messages import describe_unresolved_leaks, format_leak_suffix
from workbench.workflows.overview import Overview
from workbench.workflows.recording import record_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

KERNEL, STEPWISE, RELEASE, DETAIN = "kpclr", "stepwise_logit", "release everyone", "detain everyone"
MEASURES = ("cost", "auc", "flagged", "false_omission_rate", "false_negative_rate", "false_positive_rate", "log_loss")
SWEEP_LABELS = {"flagged": "Forecast to fail, and so detained", "missed": "Released, and failed to appear"}


@dataclass(frozen=True, eq=False, repr=False)
class FtaResult(Overview):
    """The FTA protocol, on its first split and over all of them."""

    first: Evaluation
    """The first split alone, as in the paper."""
    repeated: Evaluation
    """All the splits."""
    progress: bool | None = None
    """Whether `sweep` shows a progress bar."""

    @property
    def task(self) -> Task:
        return self.first.task

    @property
    def leaks(self) -> dict[str, str]:
        """The evidence for each input that is suspected of leaking the target."""
        return self.repeated.leaks

    @property
    def costs(self) -> Costs:
        return self.task.costs or Costs()

    @property
    def names(self) -> list[str]:
        return self.first.development.names

    @property
    def methods(self) -> list[str]:
        """All but the trivial rules."""
        return [name for name in self.names if name not in (RELEASE, DETAIN)]

    @property
    def trivial_rule(self) -> str:
        """The cheaper of the two."""
        return DETAIN if DETAIN in self.names else RELEASE

    @property
    def repeats(self) -> int:
        return len(self.repeated.development.predictions.parts)

    def _fitted(self, name: str) -> Model:
        cells = self.first.development.predictions.cells
        if name not in cells or (model := cells[name][0].model) is None:
            raise OptionError(f"No model named {name!r} was fitted in this run.")
        return model

    def model(self, name: str | None = None) -> Model:
        """As it was fitted on the first split. Making it ready to score with and to save predicts every row once.

        `name` is "kpclr" by default, but must be given while a leak is suspected.
        """
        if name is None:
            self.repeated.check_recommendation()
        model = self._fitted(name or KERNEL)
        if model.ranges is None:
            model.notes += describe_unresolved_leaks(self.leaks)
            model.remember(self.task.development)
            model.training_paths = self.first.input_paths
            model.record = partial(
                record_of, model, self.task, lambda: self.first if self.first.test else self.repeated
            )
        return model

    @property
    def candidates(self) -> pd.DataFrame:
        """Every kernel and ρ on the first split's validation sample."""
        return self._fitted(KERNEL).estimator.candidates_

    @property
    def selected(self) -> list[str]:
        """The variables that the stepwise logit chose on the first split."""
        return self._fitted(STEPWISE).estimator.selected_

    def confusion(self, model: str = KERNEL) -> pd.DataFrame:
        """On the first split's test sample."""
        return self.first.confusion(model)

    def summary(self) -> pd.DataFrame:
        """A row per model, on the first split's test sample. Columns that start with `mean_` are over all splits."""
        counts = pd.DataFrame(
            [self.confusion(n).to_numpy().ravel() for n in self.names], self.names, ["tn", "fp", "fn", "tp"]
        )
        counts["fn_fp_ratio"] = counts["fn"] / counts["fp"].where(counts["fp"] > 0)
        counts["total_cost"] = counts[["fn", "fp"]] @ [self.costs.false_negative, self.costs.false_positive]
        first, many = (
            run.summary(MEASURES).select_dtypes(float).drop(columns="p_value") for run in (self.first, self.repeated)
        )
        failed = pd.Series(self.first.failures, name="failure", dtype=object)
        parts = [counts, first, many.add_prefix("mean_"), self.wins(), *([failed] if len(failed) else [])]
        return pd.concat(parts, axis=1).rename_axis("model")

    def splits(self, metric: str = "cost") -> pd.DataFrame:
        """A measure on each split's test sample, with a column per model."""
        measure, scored = get_metric(metric, "binary"), self.repeated.development.predictions.scored
        return pd.DataFrame({name: list(map(measure, scored(name))) for name in self.names}).rename_axis("split")

    def wins(self, metric: str = "cost", among: list[str] | None = None) -> pd.DataFrame:
        """The share of splits in which each model is best. A tie is shared."""
        losses = self.splits(metric)[among or self.names].map(get_metric(metric).loss)
        best = losses.le(losses.min(axis=1) + 1e-12, axis=0)
        shares = best.div(best.sum(axis=1), axis=0).mean()
        found = [with_wilson_interval(Estimate(share), len(best)) for share in shares]
        rows = [(one.estimate, one.low, one.high) for one in found]
        return pd.DataFrame(rows, shares.index.rename("model"), ["wins", "wins_low", "wins_high"])

    def savings(self) -> pd.DataFrame:
        """Each model's cost per case below that of the cheaper trivial rule. `p_value` has Holm's correction."""
        pairs = [(self.trivial_rule, name) for name in self.methods]
        with using_jobs(self.first.jobs):
            tests = self.repeated.development.tests(pairs, get_metric("cost"))
        rows = [(gap.estimate, gap.low, gap.high, p_value) for gap, p_value in tests]
        return pd.DataFrame(
            rows, pd.Index(self.methods, name="model"), ["saving", "saving_low", "saving_high", "p_value"]
        )

    def sweep(self) -> pd.DataFrame:
        """What each method does under other costs, by the cost of a false positive over that of a false negative.

        The first call fits and selects KPCLR again at each ratio. A score with its own cut-off keeps that.
        `flagged` and `missed` are shares of all cases. `cost` is per case, where a false negative costs 1.
        """
        return self._sweep.copy()

    @cached_property
    def _sweep(self) -> pd.DataFrame:
        return compute_sweep(self.repeated, self.methods, self.costs.ratio, self.progress)

    def groups(self) -> pd.DataFrame:
        """Error rates and calibration in each protected group, over all splits. A tested case counts once."""
        predictions = self.repeated.development.predictions
        at = self.task.development.outcomes.positions(predictions.pooled_rows)
        tables = {
            (column, name): by_group(predictions.pooled(name), groups.codes[at], groups.labels)
            for column, groups in protected_groups(self.task).items()
            for name in self.methods
        }
        if not tables:
            raise OptionError("The task has no protected column; name some with --protected.")
        return pd.concat(tables, names=["protected", "model"]).reset_index()

    def plot(self, kind: str = "panel", ax: Axes | None = None, **options: Any) -> Axes:
        """The chosen kernel's "panel", the sweep of "flagged" or "missed", or any plot of the first split."""
        from workbench.plots import fta as charts

        if kind == "panel":
            kernel = self.candidates.query("selected")[charts.KERNEL].iloc[0].tolist()
            return charts.kernel_panel(self.candidates, options.get("kernel", kernel), self.costs, ax)
        if kind in SWEEP_LABELS:
            return charts.sweep_chart(self.sweep(), kind, SWEEP_LABELS[kind], self.costs.ratio, ax)
        return self.first.plot(kind, ax, models=options.pop("models", self.methods), **options)

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Write `report.html` and its tables; return the first."""
        from workbench.workflows.fta.report import write_report

        with using_jobs(self.first.jobs):
            return write_report(self, folder)

    def _overview(self) -> pd.DataFrame:
        return self.summary()[["fn", "fp", "fn_fp_ratio", "total_cost", "mean_cost", "mean_auc", "wins"]].round(3)

    def _title(self) -> str:
        return f"FTA protocol on {self.task!r}{format_leak_suffix(self.leaks)}"
