"""The main job: an honest comparison of learners on one task."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from workbench.core.errors import DataError, OptionError, listing
from workbench.core.sample import Sample
from workbench.core.task import Task
from workbench.harness.across_folds import AcrossFolds
from workbench.harness.comparison import Comparison
from workbench.harness.final import check_final
from workbench.harness.importance import folds_to_keep
from workbench.harness.manual_bins import ManualBins, drop_bins
from workbench.harness.one_sample import OneSample
from workbench.harness.point_632 import Point632
from workbench.harness.predictions import Predictions
from workbench.harness.resolve import resolve_learners
from workbench.harness.running.plan import Plan
from workbench.harness.running.runner import Outcome, Runner
from workbench.metrics import Metric
from workbench.preprocessing.bin_file import GivenBins
from workbench.resampling.choose import choose_splits
from workbench.workflows.checks import check_inputs, checked_task, ranking_metric
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.progress import run_plans


def benchmark(
    task: Task,
    models: Any = None,
    *,
    split: Any = None,
    folds: int | None = None,
    repeats: int | None = None,
    fold_column: str | None = None,
    test_share: float | None = None,
    validation_share: float | None = None,
    metric: str | None = None,
    final: str = "refit",
    settings: Mapping[str, Any] | None = None,
    bins: GivenBins = None,
    seed: int = 0,
    jobs: int | None = None,
    cache: str | os.PathLike[str] | None = None,
    processes: bool = False,
    time_limit: float | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Fit each model inside each split, tuning included, and compare them on the rows held out.

    Parameters
    ----------
    models : names, scikit-learn estimators or pipelines, `Learner` objects, or a dict of those by name.
    split : "stratified", "kfold", "holdout", "time", "loo", "oob", "632" or "632+"; or `Splits`, a
        scikit-learn splitter, or (train, test) pairs of row numbers.
    metric : the measure that ranks the models. By default AUC, log loss for many classes, RMSE for numbers.
    final : which model meets the test sample: "refit", "ensemble" or "fold".
    settings : parameters by "model.parameter", such as {"kpclr.gamma": 3}.
    bins : manual bins for the models that bin: the path of a `bins.toml`, or a screening's `choices`.
    cache : a folder that keeps finished folds, from which the same run goes on after an interruption.
    processes : fit in worker processes, so that a crash costs only its own fold.
    time_limit : the most seconds for one model on one split. It implies `processes`.
    scheduler : the address of a Dask scheduler, whose workers then do the fitting.

    >>> import workbench as wb
    >>> result = benchmark(wb.datasets.task("german"), ["baseline", "logit"])
    >>> result.summary()[["auc", "auc_low", "auc_high"]].round(1)
              auc  auc_low  auc_high
    model
    logit     0.8      0.7       0.8
    baseline  0.5      0.5       0.5
    """
    runner = Runner(jobs, processes, time_limit, scheduler, cache)
    sizes = {"folds": folds, "repeats": repeats, "test_share": test_share, "validation_share": validation_share}
    prepared = Benchmark.of(task, models, split, fold_column, metric, final, settings, bins, seed, **sizes)
    return prepared.evaluation(run_plans([prepared.plan], runner, progress)[0], jobs)


@dataclass(frozen=True, eq=False)
class Benchmark:
    """A comparison that is checked and ready to run."""

    plan: Plan
    metric: Metric
    final: str
    blend: str | None
    manual_bins: ManualBins

    @classmethod
    def of(
        cls,
        task: Task,
        models: Any,
        split: Any = None,
        fold_column: str | None = None,
        metric: str | None = None,
        final: str = "refit",
        settings: Mapping[str, Any] | None = None,
        bins: GivenBins = None,
        seed: int = 0,
        **sizes: float | None,
    ) -> Benchmark:
        task = checked_task(task, fold_column).take_snapshot()
        check_inputs(task)
        check_final(final)
        learners = resolve_learners(models, task.outcome.kind, settings)
        if clash := [learner.name for learner in learners if learner.name in task.score]:
            raise OptionError(
                f"A model and a score are both named {listing(clash)}; rename the model, as in ours=logit."
            )
        learners, manual = ManualBins.of(task, bins).given_to(learners, task)
        splits = choose_splits(task, split, fold_column, seed, **sizes)
        blend = split if isinstance(split, str) and split.startswith("632") else None
        finals = ({"development": "refit"} if blend else {}) | ({} if task.held_out is None else {"test": final})
        plan = Plan(task, learners, splits, seed, finals, folds_to_keep(task, len(learners)))
        plan.input_paths = (*task.input_paths, *manual.input_paths)
        return cls(plan, ranking_metric(task, metric, splits), final, blend, manual)

    def evaluation(self, outcome: Outcome, jobs: int | None) -> Evaluation:
        task, splits, seed, learners = self.plan.task, self.plan.splits, self.plan.seed, self.plan.learners
        if len(failures := outcome.failures) == len(learners):
            raise DataError("No model could be fitted. " + " ".join(f"{name}: {why}" for name, why in failures.items()))

        def of_final_models(sample: Sample, place: str) -> Predictions:
            return Predictions.of(task, sample.outcomes, None, outcome.cells([place]))

        held_out = Predictions.of(task, task.development.outcomes, splits, outcome.cells())
        development: Comparison
        if self.blend:
            on_training = of_final_models(task.development, "development")
            development = Point632(held_out, splits, on_training, plus=self.blend == "632+")
        elif len(splits) == 1 or splits.design == "pooled":
            development = OneSample(held_out)
        else:
            stable_names = [learner.name for learner in learners if learner.is_stable]
            development = AcrossFolds(held_out, splits, task.score, stable_names)
        test = None if task.held_out is None else OneSample(of_final_models(task.held_out, "test"))
        return Evaluation(
            task,
            development,
            test,
            self.metric,
            seed,
            splits,
            learners,
            failures,
            final=self.final,
            jobs=jobs,
            manual_bins=self.manual_bins,
            reused=outcome.reused,
            rerun=partial(self.rerun_without, jobs=jobs),
        )

    def rerun_without(self, model: str, columns: Collection[str], jobs: int | None) -> Evaluation:
        """Evaluate the learner named `model` on the same splits, with the inputs `columns` excluded."""
        task = self.plan.task.drop_inputs(columns)
        if not task.inputs:
            raise DataError("No other input is left.")
        learners = [drop_bins(learner, columns) for learner in self.plan.learners if learner.name == model]
        plan = replace(self.plan, task=task, learners=learners, kept_models=0)
        return replace(self, plan=plan).evaluation(run_plans([plan], Runner(jobs), None)[0], jobs)
