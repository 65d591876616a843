"""The result of a comparison."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from workbench.core.declaration import Names, as_tuple
from workbench.core.errors import DataError, OptionError, UndefinedMeasureError, unknown
from workbench.core.sample import Sample
from workbench.core.task import Task
from workbench.harness.comparison import Comparison
from workbench.harness.final import final_model
from workbench.harness.finding import Finding
from workbench.harness.importance import folds_to_keep, permutation_importance
from workbench.harness.leaks import find_leaks
from workbench.harness.learner import Learner
from workbench.harness.manual_bins import ManualBins
from workbench.harness.model import Model
from workbench.harness.running.plan import Plan
from workbench.metrics import Metric, curves
from workbench.metrics.registry import get_metric, metrics_for
from workbench.resampling import Splits
from workbench.stats.threads import thread_map, using_jobs
from workbench.workflows import tables
from workbench.workflows.leak_messages import describe_unresolved_leaks, format_leak_suffix
from workbench.workflows.overview import Overview
from workbench.workflows.provenance import provenance
from workbench.workflows.recording import record_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from workbench.plots import View

# Importance predicts every held-out row once per input, so wide tables get fewer rows.
IMPORTANCE_CELLS, IMPORTANCE_ROWS, IMPORTANCE_DRAWS = 100_000, 1000, 5


@dataclass(eq=False, repr=False)
class Evaluation(Overview):
    """Where a method takes `model`, the default is the recommended one; `sample` may also be "test"."""

    task: Task
    development: Comparison
    test: Comparison | None
    metric: Metric
    seed: int
    splits: Splits | None = None
    learners: Sequence[Learner] = ()
    failures: dict[str, str] = field(default_factory=dict)
    """The reason for each model that could not be fitted."""
    final: str = "refit"
    jobs: int | None = None
    manual_bins: ManualBins = field(default_factory=ManualBins)
    reused: int = 0
    """How many fits an earlier run had finished."""
    rerun: Callable[[str, Collection[str]], Evaluation] | None = None
    """Evaluates one learner on the same splits without some inputs."""
    _importances: dict[str, pd.DataFrame] = field(default_factory=dict, init=False)
    _reruns: dict[str, Evaluation] = field(default_factory=dict, init=False)

    @cached_property
    def finding(self) -> Finding:
        """The leader, the models that cannot be told from it, and the recommended one."""
        with using_jobs(self.jobs):
            return Finding.of(self.development, self.metric, {m.name: m.complexity for m in self.learners})

    @cached_property
    def leaks(self) -> dict[str, str]:
        """The evidence for each input that is suspected of leaking the target. With any, nothing is recommended."""
        with using_jobs(self.jobs):
            return find_leaks(self.task) if self.learners else {}

    @cached_property
    def is_at_chance(self) -> bool:
        """Whether the task is binary and no model's AUC is significantly above 0.5 on the development sample."""
        if self.task.outcome.kind != "binary":
            return False
        with using_jobs(self.jobs):
            return all(self.development.estimate(name, get_metric("auc")).low <= 0.5 for name in self.finding.ranking)

    @property
    def recommended(self) -> str | None:
        """The name of the model to use, or None while a leak is suspected or no model beats chance."""
        return None if self.leaks or self.is_at_chance else self.finding.recommended

    @property
    def leading_learner(self) -> str:
        """The name of the best model that was fitted here, which is no external score."""
        names = {learner.name for learner in self.learners}
        return next((name for name in self.finding.ranking if name in names), self.finding.leader)

    def evaluate_without_leaks(self, model: str | None = None) -> Evaluation:
        """Refit one model on the same splits without the suspected leaks.

        Parameters
        ----------
        model : str, optional
            By default the best fitted model.

        Returns
        -------
        Evaluation
            Of that model and any external scores, or this result itself if no leak is suspected.
        """
        name = self._name(model or self.leading_learner)
        if not self.leaks or self.rerun is None:
            return self
        if name not in self._reruns:
            self._reruns[name] = self.rerun(self._get_learner(name).name, self.leaks)
        return self._reruns[name]

    def check_recommendation(self) -> None:
        """Raise DataError, naming the suspected leaks, if they hold back the recommendation."""
        for message in describe_unresolved_leaks(self.leaks):
            raise DataError(f"No model is recommended. {message} To fit a model all the same, pass its name.")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row per tested row, model and split. Rows of the test sample have no repeat or fold."""
        return pd.concat(tables.all_predictions(self.development, self.test), ignore_index=True)

    @property
    def input_paths(self) -> tuple[Path, ...]:
        """The data, test and bin files of this run, which no output may replace."""
        return (*self.task.input_paths, *self.manual_bins.input_paths)

    @property
    def timings(self) -> pd.DataFrame:
        """Seconds to tune, fit and predict, per model and split."""
        cells = self.development.predictions.cells
        seconds = {m.name: [cell.seconds for cell in cells[m.name]] for m in self.learners if m.name in cells}
        return pd.DataFrame(seconds).rename_axis(index="split", columns="model")

    @property
    def provenance(self) -> dict[str, Any]:
        """What is needed to repeat the run."""
        run = {"seed": self.seed, "metric": self.metric.name, "final": self.final}
        return provenance(self.task, self.splits, self.learners, run) | {"failures": self.failures}

    def summary(self, metrics: Names | None = None) -> pd.DataFrame:
        """A row per model, best first: each measure with its 95% interval, and in `note` why any is missing."""
        kind = self.task.outcome.kind
        chosen = metrics_for(kind) if metrics is None else [get_metric(name, kind) for name in as_tuple(metrics)]
        with using_jobs(self.jobs):
            return tables.summary(self.development, self.test, chosen, self.finding, self.failures, self.recommended)

    def compare(
        self, metric: str | None = None, *, all_pairs: bool = False, sample: str = "development"
    ) -> pd.DataFrame:
        """Paired tests of each model against the leader, or of all pairs. `p_value` has Holm's correction."""
        measure = self.metric if metric is None else get_metric(metric, self.task.outcome.kind)
        comparison = self._comparison(sample)
        with using_jobs(self.jobs):
            order = self.development.ranking(measure) if measure.better else self.finding.ranking
            pairs = [(b, a) for a, b in combinations(order, 2) if all_pairs or a == order[0]]
            return tables.pair_tests(comparison, pairs, measure)

    def confusion(self, model: str | None = None, *, sample: str = "development") -> pd.DataFrame:
        """Actual classes by forecast classes. A row that was tested several times counts once."""
        if self.task.outcome.kind == "regression":
            raise OptionError("A regression has no classes, and so no confusion matrix.")
        matrix = self._comparison(sample).predictions.pooled(self._name(model)).confusion
        classes = pd.Index(self.task.outcome.classes)
        return pd.DataFrame(matrix, index=classes.rename("actual"), columns=classes.rename("forecast"))

    def cutoffs(self, model: str | None = None, *, sample: str = "development") -> pd.DataFrame:
        """The confusion measures and the cost at a range of cut-offs."""
        return tables.over_scores(self._binary(sample).predictions, self._name(model), curves.cutoff_table, "cutoff")

    def gains(self, model: str | None = None, groups: int = 10, *, sample: str = "development") -> pd.DataFrame:
        """Events and lift per tenth of the cases, from the riskiest down."""
        table_of = partial(curves.gains_table, groups=groups)
        return tables.over_scores(self._binary(sample).predictions, self._name(model), table_of, "lowest_score")

    def at_rival_share(self, *, sample: str = "development") -> pd.DataFrame:
        """Every model's sensitivity and precision when it flags as many cases as a rival's score does."""
        return tables.at_rival_share(self._binary(sample).predictions, self.finding.ranking)

    def importance(self, model: str | None = None, *, max_rows: int | None = None) -> pd.DataFrame:
        """How much the ranking measure suffers on held-out rows when each input is shuffled."""
        tests = self.fold_models(model)
        rows = max_rows or max(IMPORTANCE_CELLS // len(self.task.inputs), IMPORTANCE_ROWS)
        with using_jobs(self.jobs), warnings.catch_warnings(action="ignore"):
            return permutation_importance(tests, self.metric, -(-IMPORTANCE_DRAWS // len(tests)), rows, self.seed)

    def fold_models(self, model: str | None = None, params: dict[str, Any] | None = None) -> list[tuple[Model, Sample]]:
        """The models of the first repeat's folds, each with its test rows. Of a large table, one fold's.

        With `params`, they are refitted with these hyperparameters fixed.
        """
        name = self._name(model)
        learner = next((learner for learner in self.learners if learner.name == name), None)
        if self.splits is None or learner is None or self.splits.design == "pooled":
            raise UndefinedMeasureError(f"This needs a model that was tested on whole folds, and {name!r} was not.")
        if params:
            learner = learner.with_settings(params)
        plan, cells = Plan(self.task, [learner], self.splits, self.seed), self.development.predictions.cells[name]

        def tested(position: int) -> tuple[Model, Sample]:
            train, test = plan.samples(position)
            cached_model = None if params else cells[position].model
            return cached_model or plan.fit(learner, position, train), test

        first_repeat = [position for position, split in enumerate(self.splits) if split.repeat == 0]
        with using_jobs(self.jobs), warnings.catch_warnings(action="ignore"):  # The cells' notes have any warning.
            return thread_map(tested, first_repeat[: folds_to_keep(self.task, learners=1)])

    def model(self, model: str | None = None, *, final: str | None = None) -> Model:
        """The model to use: a "refit" on all development rows, the folds' "ensemble", or one "fold".

        While a leak is suspected, `model` must be given, and the fitted model's notes name the suspects.
        """
        if model is None:
            self.check_recommendation()
        learner = self._get_learner(self._name(model))
        with using_jobs(self.jobs):
            fitted = final_model(learner, self.task, final or self.final, self.splits, self.seed)
        fitted.notes += describe_unresolved_leaks(self.leaks)
        fitted.training_paths = self.input_paths
        fitted.record = partial(record_of, fitted, self.task, lambda: self)
        return fitted

    def plot(
        self, kind: str = "ranking", ax: Axes | None = None, *, models: Names | None = None, sample: str = "development"
    ) -> Axes:
        """Draw one of `wb.plots.PLOTS`. A plot of one model takes the first of `models`."""
        from workbench.plots import PLOTS, style

        serving = {name: plot for name, plot in PLOTS.items() if self.task.outcome.kind in plot.kinds}
        if kind not in serving:
            raise unknown(f"{self.task.outcome.kind} plot", kind, serving)
        view = self.view(models, sample)
        ax = ax or style.new_axes()
        serving[kind].draw(view, ax)
        ax.set_title(serving[kind].title.format(style.plain(view.focus)), loc="left", fontsize=style.FONT_SIZE + 2)
        return ax

    def view(self, models: Names | None = None, sample: str = "development") -> View:
        """What the plots draw on."""
        from workbench.plots import View

        comparison, names = self._comparison(sample), [self._name(name) for name in as_tuple(models)]
        focus = names[0] if names else self.finding.recommended
        finding = self.finding if comparison is self.development else self.finding.measured_on(comparison)
        can_rank = self._can_rank(sample)
        return View(
            comparison.predictions, finding, names or finding.ranking, focus, lambda: self._importance(focus), can_rank
        )

    def _importance(self, name: str) -> pd.DataFrame:
        if name not in self._importances:
            self._importances[name] = self.importance(name)
        return self._importances[name]

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Write `report.html`, `summary.csv`, `run.json` and the models' `predictions.csv`; return the first."""
        from workbench.workflows.evaluation_report import write_report

        with using_jobs(self.jobs):
            return write_report(self, folder)

    def _name(self, model: str | None) -> str:
        if model in self.failures:
            raise OptionError(f"The model {model!r} failed. {self.failures[model]}")
        if model is not None and model not in self.development.names:
            raise unknown("model", model, self.development.names)
        return model or self.finding.recommended

    def _get_learner(self, name: str) -> Learner:
        for learner in self.learners:
            if learner.name == name:
                return learner
        raise OptionError(f"{name!r} is a score that was made elsewhere, so there is no model to fit.")

    def _comparison(self, sample: str) -> Comparison:
        samples = {"development": self.development} | ({"test": self.test} if self.test else {})
        if sample not in samples:
            raise unknown("sample", sample, samples)
        return samples[sample]

    def _can_rank(self, sample: str) -> bool:
        return sample == "test" or self.splits is None or self.splits.design != "pooled"

    def _binary(self, sample: str) -> Comparison:
        if self.task.outcome.kind != "binary":
            raise OptionError(f"Only a binary task has cut-offs and gains, and this one is {self.task.outcome.kind}.")
        if not self._can_rank(sample):
            raise UndefinedMeasureError("Under leave-one-out no two rows share a model, so they cannot be ranked.")
        return self._comparison(sample)

    def _overview(self) -> pd.DataFrame:
        name = self.metric.name
        return self.summary(name)[[name, f"{name}_low", f"{name}_high", "p_value", "verdict"]].round(4)

    def _title(self) -> str:
        return f"Evaluation of {self.task!r}{format_leak_suffix(self.leaks)}"
