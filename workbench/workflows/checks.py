"""What the workflows check before they start."""

from dataclasses import replace

from workbench.core.errors import DataError, OptionError, listing
from workbench.core.task import Task
from workbench.metrics.registry import RANKED_BY, TUNED_BY, Metric, get_metric
from workbench.resampling import Splits


def checked_task(task: Task, fold_column: str | None = None) -> Task:
    """The task, without its fold column among the inputs."""
    if not isinstance(task, Task):
        raise OptionError(f"Pass a Task, as in wb.Task(table, target=...), not a {type(task).__name__}.")
    name = fold_column and task.column_named(fold_column, "fold_column")
    return replace(task, exclude=(*task.exclude, name)) if name in task.inputs else task


def check_inputs(task: Task) -> None:
    if not task.inputs:
        reasons = [f"{name!r} ({why})" for name, why in task.left_out.items() if name != task.target]
        left_out = f"; left out are {listing(reasons, quote=False)}" if reasons else ""
        raise DataError(f"No column is left to predict {task.target!r} from{left_out}.")


def ranking_metric(task: Task, name: str | None, splits: Splits | None = None) -> Metric:
    kind, pooled = task.outcome.kind, splits is not None and splits.design == "pooled"
    metric = get_metric(name or (TUNED_BY if pooled else RANKED_BY)[kind], kind)
    metric.loss(0)  # Refuses a measure that has no direction.
    if pooled and metric.across_rows:
        raise OptionError(
            f"Leave-one-out cannot measure {name!r}, since no two rows share a model; use log_loss, or folds."
        )
    return metric
