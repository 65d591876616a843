"""Running a study."""

import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from workbench.core.declaration import Names, as_tuple
from workbench.core.errors import OptionError, listing, naming, unknown
from workbench.core.paths import PathArgument, expand_path, resolve_path
from workbench.core.target import Kind
from workbench.core.task import Task
from workbench.harness.registry import default_learners
from workbench.harness.resolve import named_models
from workbench.harness.running.runner import Runner
from workbench.io.output import OutputGuard
from workbench.metrics.registry import RANKED_BY, Metric, get_metric, metrics_for
from workbench.workflows.benchmark import Benchmark
from workbench.workflows.checks import checked_task
from workbench.workflows.progress import run_plans
from workbench.workflows.study.file import StudyFile
from workbench.workflows.study.result import Study


def study(
    datasets: str | os.PathLike[str] | Mapping[str, Task] | None = None,
    models: Any = None,
    *,
    metric: str | None = None,
    measures: Names | None = None,
    control: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cache: str | os.PathLike[str] | None = None,
    processes: bool = False,
    time_limit: float | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    report: PathArgument | None = None,
    **splits: Any,
) -> Study:
    """Benchmark the same models on many data sets, and compare their ranks.

    Parameters
    ----------
    datasets : a study's TOML file, or tasks by name. By default, the study of the bundled data.
    metric : the measure whose ranks are tested.
    measures : those that get a table; by default the headline ones.
    control : a model, named beforehand, to test the others against. By default every pair is tested.
    report : a directory for the report. It is checked before the first fit.
    splits : `split`, `folds`, `repeats`, `test_share` or `validation_share`.

    The other arguments are those of `benchmark`. Any that is given replaces the file's.

    >>> import workbench as wb
    >>> tasks = {name: wb.datasets.task(name) for name in ("german", "credit_data")}
    >>> study(tasks, ["logit", "baseline"], repeats=1).ranks()["auc"].to_dict()
    {'logit': 1.0, 'baseline': 2.0}
    """
    runner, (file, source) = Runner(jobs, processes, time_limit, scheduler, cache), _read(datasets)
    given = {"models": models, "metric": metric, "measures": measures, "control": control, "seed": seed, **splits}
    options = file.options | {name: value for name, value in given.items() if value is not None}
    kinds = {name: checked_task(task).outcome.kind for name, task in file.tasks.items()}
    chosen = _measures(kinds, options.pop("metric", None), options.pop("measures", None))
    named = named_models(options.pop("models") if "models" in options else default_learners(*kinds.values()))
    if len(named) < 2:
        raise OptionError("A study compares models, so name at least two.")
    if (control := options.pop("control", None)) not in (None, *named):
        raise unknown("model", control, named, "control")
    in_file = {k: v for k, v in options.pop("settings", {}).items() if models is None or k.partition(".")[0] in named}
    shared = {"metric": chosen[0].name, "settings": in_file | dict(settings or {}), "seed": options.pop("seed", 0)}

    prepared = {}
    for name, task in file.tasks.items():
        with naming(f"Data set {name!r}"):
            own = file.splits.get(name, {})
            inherited = {} if {"split", "fold_column"} & set(own) else options
            prepared[name] = Benchmark.of(task, named, **shared, **(inherited | own))
    input_paths = tuple(path for benchmark in prepared.values() for path in benchmark.plan.input_paths)
    if source is not None:
        input_paths += (resolve_path(source),)
    if report is not None:
        from workbench.workflows.study.report import list_report_files

        OutputGuard(input_paths).check_report(report, list_report_files(chosen))
    outcomes = dict(zip(prepared, run_plans([one.plan for one in prepared.values()], runner, progress), strict=True))
    results = {n: prepared[n].evaluation(outcome, jobs) for n, outcome in outcomes.items() if outcome.cells()}
    failures = {name: outcome.failures for name, outcome in outcomes.items()}
    result = Study(results, failures, list(named), chosen, control, source, input_paths)
    if report is not None:
        result.report(report)
    return result


def _read(given: str | os.PathLike[str] | Mapping[str, Task] | None) -> tuple[StudyFile, Path | None]:
    if given is None:
        with resources.as_file(resources.files("workbench._data") / "study.toml") as path:
            return StudyFile.read(path), None
    if isinstance(given, str | os.PathLike):
        return StudyFile.read(expand_path(given)), expand_path(given)
    if not (isinstance(given, Mapping) and given):
        raise OptionError("Give the path of a study's TOML file, or tasks by name, as in {'loans': task}.")
    return StudyFile({}, dict(given), {}), None


def _measures(kinds: Mapping[str, Kind], metric: str | None, names: Names | None) -> list[Metric]:
    """Those that serve every data set. The first one ranks."""
    distinct = list(dict.fromkeys(kinds.values()))
    shared = [one for one in metrics_for(distinct[0]) if set(distinct) <= set(one.kinds)]
    if not shared:
        tasks = listing([f"{name!r} is {kind}" for name, kind in kinds.items()], quote=False)
        raise OptionError(f"Numbers and classes share no measure, so they need a study each: {tasks}.")
    usual = [*(RANKED_BY[kind] for kind in distinct), "log_loss"]
    names = as_tuple(names)
    first = metric or next(iter(names), None) or next(name for name in usual if get_metric(name) in shared)
    chosen = list(dict.fromkeys([first, *(names or (one.name for one in shared if one.headline))]))
    for name in chosen:
        for kind in distinct:
            get_metric(name, kind).loss(0)  # Refuses a measure that has no direction.
    return [get_metric(name) for name in chosen]
