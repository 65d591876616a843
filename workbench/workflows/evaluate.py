"""Judging scores that were made elsewhere."""

from dataclasses import replace

from workbench.core.errors import OptionError
from workbench.core.seeds import check_seed
from workbench.core.task import Task
from workbench.harness.one_sample import OneSample
from workbench.harness.predictions import Predictions
from workbench.workflows.checks import checked_task, ranking_metric
from workbench.workflows.evaluation import Evaluation


def evaluate(task: Task, *, metric: str | None = None, seed: int = 0, jobs: int | None = None) -> Evaluation:
    """Measure and compare the task's `score` columns, on the rows that all of them score.

    >>> table = {"bureau": [710, 650, 690, 580, 600], "default": [0, 1, 0, 1, 0]}
    >>> task = Task(table, target="default", score="bureau", higher_is_safer="bureau")
    >>> evaluate(task).summary().auc.round(3).to_dict()
    {'bureau': 0.833}
    """
    if not checked_task(task).score:
        raise OptionError("Name the column that holds a score with --score.")
    check_seed(seed)
    if task.inputs:  # Nothing is fitted, so notes on inputs and rules on trained groups do not apply.
        task = replace(task, only=task.target, keep=())
    development = OneSample(Predictions.of(task, task.development.outcomes, None, {}))
    for name, (cell,) in development.predictions.cells.items():
        if task.cutoff is not None and cell.cutoff is None:
            raise OptionError(f"--cutoff {task.cutoff} is not on the scale of {name!r}; use --score-cutoff or a share.")
    test = None if task.held_out is None else OneSample(Predictions.of(task, task.held_out.outcomes, None, {}))
    return Evaluation(task, development, test, ranking_metric(task, metric), seed, jobs=jobs)
