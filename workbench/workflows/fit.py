"""Fitting one model for use."""

import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from workbench.core.log import logger
from workbench.core.seeds import check_seed
from workbench.core.task import Task
from workbench.harness.final import final_model
from workbench.harness.leaks import find_leaks
from workbench.harness.manual_bins import ManualBins, snapshot_learners
from workbench.harness.model import Model
from workbench.harness.registry import BLACK_BOX
from workbench.harness.resolve import resolve_learners
from workbench.io.output import OutputGuard
from workbench.preprocessing.bin_file import GivenBins, as_choices, get_bin_paths
from workbench.resampling.choose import choose_splits
from workbench.stats.threads import using_jobs
from workbench.workflows.benchmark import benchmark
from workbench.workflows.checks import check_inputs, checked_task
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.leak_messages import describe_unresolved_leaks
from workbench.workflows.recording import record_of

# Above this, one hold-out measures a model well enough for its record.
MAX_ROWS_FOR_FOLDS = 100_000


def fit(
    task: Task,
    model: Any,
    *,
    final: str = "refit",
    settings: Mapping[str, Any] | None = None,
    bins: GivenBins = None,
    report: str | os.PathLike[str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Model:
    """Tune and fit one model on the task's development rows.

    Parameters
    ----------
    model : a name, a scikit-learn estimator or pipeline, or a `Learner`.
    final : "refit" on all rows, the "ensemble" of the default folds' models, or one "fold" at random.
    settings : its parameters, such as {"gamma": 3} or {"kpclr.gamma": 3}.
    bins : manual bins: the path of a `bins.toml`, or a screening's `choices`.
    report : a folder for the model's documentation.

    The model is cross-validated when its `record` is first needed, as by `save`.

    >>> import workbench as wb
    >>> task = wb.datasets.task("german")
    >>> fit(task, "logit").predict(task.table.head(2))[["probability", "predicted"]].round(1)
       probability predicted
    0          0.0      good
    1          0.6       bad
    """
    fitted, _ = fit_with_evaluation(
        task, model, final=final, settings=settings, bins=bins, report=report, seed=seed, jobs=jobs
    )
    return fitted


def fit_with_evaluation(
    task: Task,
    model: Any,
    *,
    final: str,
    settings: Mapping[str, Any] | None,
    bins: GivenBins,
    report: str | os.PathLike[str] | None,
    seed: int,
    jobs: int | None,
) -> tuple[Model, Callable[[], Evaluation]]:
    """Return the model of `fit`, and a cached function that returns the cross-validation behind its record."""
    check_inputs(checked_task(task))
    check_seed(seed)
    # The record is computed later, from the task, the bins and the parameters as they are now.
    task = task.take_snapshot()
    choices = as_choices(bins)
    kind = task.outcome.kind
    name = resolve_learners([model], kind)[0].name
    named = {key if key.startswith(f"{name}.") else f"{name}.{key}": value for key, value in (settings or {}).items()}
    (learner,), bin_paths = snapshot_learners(resolve_learners([model], kind, named))
    input_paths = (*task.input_paths, *bin_paths, *get_bin_paths(bins))
    if report is not None:
        from workbench.workflows.documentation import FILES

        OutputGuard(input_paths).check_report(report, FILES)
    (binned,), manual = ManualBins.of(task, choices).given_to([learner], task)
    splits = None if final == "refit" else choose_splits(task, None, None, seed)
    with using_jobs(jobs):
        fitted = final_model(binned, task, final, splits, seed)
        leak_notes = describe_unresolved_leaks(find_leaks(task))
    for note in leak_notes:
        logger.warning("%s", note)
    fitted.notes += [*manual.notes, *leak_notes]
    fitted.training_paths = input_paths

    @cache
    def evaluation() -> Evaluation:
        size: dict[str, Any] = {}
        if report is None and task.time is None:
            size = {"split": "holdout"} if len(task.development) > MAX_ROWS_FOR_FOLDS else {"repeats": 1}
        return benchmark(task, [learner], final=final, bins=choices, seed=seed, jobs=jobs, **size)

    fitted.record = partial(record_of, fitted, task, evaluation)
    if report is not None:
        from workbench.workflows.documentation import write_documentation
        from workbench.workflows.extraction import extract_rules

        result = evaluation()
        rules = extract_rules(task, fitted, seed=seed, jobs=jobs) if learner.complexity >= BLACK_BOX else None
        with using_jobs(jobs):
            write_documentation(fitted, result, report, rules)
    return fitted, evaluation
