"""The commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import workbench as wb
from workbench.cli.options import (
    BinFile,
    FileOptions,
    Final,
    Folder,
    Jobs,
    LongRunOptions,
    Metric,
    Names,
    RunOptions,
    ScreenOptions,
    Settings,
    SplitOptions,
    TaskOptions,
    app,
    command,
    run,
)
from workbench.core.paths import get_source_paths
from workbench.io.output import REPORT_PAGE, OutputGuard

if TYPE_CHECKING:
    from workbench.workflows.evaluation import Evaluation

DataOrGerman = Annotated[
    Path | None,
    typer.Argument(
        help="A table: CSV, Excel, Parquet, SAS, Stata, SPSS, ARFF, Feather. By default, bundled German credit data."
    ),
]


def _print_version(asked: bool) -> None:
    if asked:
        print(wb.__version__)
        raise typer.Exit


@app.callback()
def workbench(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """From a table to an honest model comparison and a report you can defend."""


@app.command()
@command
def benchmark(
    *,
    data: DataOrGerman = None,
    out: Folder,
    models: Annotated[
        Names, typer.Option(metavar="NAMES", help="See `workbench models`. alias=name runs one twice.")
    ] = None,
    task: TaskOptions,
    splits: SplitOptions,
    bins: BinFile = None,
    metric: Metric = None,
    running: RunOptions,
    settings: Settings = None,
    final: Final = "refit",
    long_run: LongRunOptions,
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Compare models on a table, and write a report."""
    from workbench.cli.arguments import parse_settings, read_task, split_names
    from workbench.workflows.evaluation_report import BENCHMARK_FILES

    guard.check_report(out, BENCHMARK_FILES)
    options = {**vars(splits), **vars(running), "settings": parse_settings(settings), "final": final}
    options |= long_run.arguments(out, processes=False)
    names = split_names(models) if models else None
    _finish(
        wb.benchmark(read_task(data, task, file, splits.fold_column), names, metric=metric, bins=bins, **options), out
    )


@app.command()
@command
def screen(
    *,
    data: DataOrGerman = None,
    out: Folder,
    task: TaskOptions,
    bins: BinFile = None,
    show_test_outcomes: Annotated[
        bool, typer.Option("--show-test-outcomes", help="Show the test sample's outcomes beside each bin.")
    ] = False,
    options: ScreenOptions,
    running: RunOptions,
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Bin and rank the variables, and write bins that you can edit."""
    from workbench.cli.arguments import read_task, screen_arguments
    from workbench.cli.terminal import print_screening
    from workbench.workflows.screening_report import list_report_files

    guard.check_report(out, list_report_files(out, bins))
    result = wb.screen(
        read_task(data, task, file),
        bins=bins,
        show_test_outcomes=show_test_outcomes,
        jobs=running.jobs,
        **screen_arguments(options),
    )
    print_screening(result, result.report(out))


@app.command()
@command
def evaluate(
    *,
    data: Annotated[
        Path,
        typer.Argument(
            help="A table, in any format that benchmark reads, with outcomes and scores.", show_default=False
        ),
    ],
    out: Folder,
    task: TaskOptions,
    metric: Metric = None,
    running: RunOptions,
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Judge scores made elsewhere, such as a bureau's or a court's."""
    from workbench.cli.arguments import read_task
    from workbench.workflows.evaluation_report import EVALUATE_FILES

    guard.check_report(out, EVALUATE_FILES)
    _finish(wb.evaluate(read_task(data, task, file, inputs=False), metric=metric, **vars(running)), out)


@app.command()
@command
def fta(
    *,
    data: Annotated[
        Path | None,
        typer.Argument(
            help="A table: CSV, Excel, Parquet, SAS, Stata, SPSS, ARFF, Feather. By default, simulated cases."
        ),
    ] = None,
    out: Folder,
    models: Annotated[Names, typer.Option(metavar="NAMES", help="More models to put beside the two.")] = None,
    repeats: Annotated[int | None, typer.Option(metavar="N", help="Random splits; 20 up to 3,000 cases.")] = None,
    selection: Annotated[str, typer.Option(metavar="RULE", help="The paper's two cuts, or validation loss.")] = "cuts",
    task: TaskOptions,
    bins: BinFile = None,
    running: RunOptions,
    settings: Settings = None,
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Forecast failure to appear: a kernel model against a stepwise logit, under unequal costs."""
    from workbench.cli.arguments import parse_settings, read_task, split_names
    from workbench.cli.terminal import print_fta
    from workbench.workflows.fta.report import FILES

    guard.check_report(out, FILES)
    if data is not None and None in (task.cost_fn, task.cost_fp):
        task.cost_fn = task.cost_fp = None  # One alone is no policy, and the workflow asks for both.
    declared = read_task(data, task, file, dataset="simulated_fta")
    options = {"repeats": repeats, "selection": selection, "settings": parse_settings(settings), **vars(running)}
    result = wb.fta(declared, split_names(models) or None, bins=bins, **options)
    print_fta(result, result.report(out))


@app.command()
@command
def fit(
    *,
    data: DataOrGerman = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="See `workbench models`.", show_default=False)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The model file, such as loans.wbm.", show_default=False)],
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for the model's documentation.")] = None,
    task: TaskOptions,
    bins: BinFile = None,
    running: RunOptions,
    settings: Settings = None,
    final: Final = "refit",
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Fit one model and save it."""
    from workbench.cli.arguments import parse_settings, read_task
    from workbench.cli.terminal import print_fit
    from workbench.workflows.fit import fit_with_evaluation

    guard.check_files([out])
    if report is not None:
        from workbench.workflows.documentation import FILES

        guard.check_files([out, *(report / name for name in FILES)])
    declared = read_task(data, task, file)
    options = {"settings": parse_settings(settings), "final": final, "bins": bins, "report": report, **vars(running)}
    fitted, get_evaluation = fit_with_evaluation(declared, model, **options)
    model_path = wb.save(fitted, out)
    result = None if fitted.record.performance.empty else get_evaluation()
    print_fit(declared, fitted, result, model_path, report)


@app.command()
@command
def study(
    *,
    file: Annotated[Path | None, typer.Argument(help="A TOML file. By default, a study of the bundled data.")] = None,
    out: Folder,
    models: Annotated[Names, typer.Option(metavar="NAMES", help="Instead of the file's.")] = None,
    metric: Metric = None,
    seed: Annotated[int | None, run("N", "Instead of the file's.")] = None,
    jobs: Jobs = None,
    settings: Settings = None,
    long_run: LongRunOptions,
) -> None:
    """Compare many models across many data sets."""
    from workbench.cli.arguments import parse_settings, split_names
    from workbench.cli.terminal import print_study

    options: dict[str, Any] = {"metric": metric, "settings": parse_settings(settings), "seed": seed, "jobs": jobs}
    result = wb.study(
        file, split_names(models) or None, report=out, **options, **long_run.arguments(out, processes=True)
    )
    print_study(result, out / REPORT_PAGE)


def _finish(result: Evaluation, out: Path) -> None:
    from workbench.cli.terminal import print_evaluation

    print_evaluation(result, result.report(out))


@app.command()
@command
def models() -> None:
    """List the models, the tasks that they serve, and their parameters."""
    from workbench.cli.terminal import print_table

    rows = []
    for name, entry in wb.harness.LEARNERS.items():
        learner = entry.learner(name, entry.kinds[0], {})
        parameters = [key + "*" * (key in learner.search) for key in learner.estimator.get_params()]
        rows.append([name, ", ".join(entry.serves), entry.about, ", ".join(parameters)])
    print_table(["Model", "Tasks", "What it is", "Parameters (* tuned)"], rows)


@app.command()
@command
def datasets(
    name: Annotated[str | None, typer.Argument(help="The table to write out.", show_default=False)] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A .csv or .parquet file.")] = None,
    rows: Annotated[
        int | None, typer.Option(metavar="N", help="The number of simulated cases; 1,500 by default.")
    ] = None,
    nonlinearity: Annotated[
        float | None, typer.Option(metavar="X", help="Of the simulated truth, from 0 to 1; 0.5 by default.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Of the simulation; 0 by default.")] = None,
) -> None:
    """List the bundled tables, or write one to a file."""
    from workbench.cli.terminal import print_lines, print_table
    from workbench.core.errors import OptionError
    from workbench.io.writers import write_table

    if name is None and out is None:
        listed = [
            [key, entry.about, entry.task["target"], str(entry.task["event"])]
            for key, entry in wb.datasets.DATASETS.items()
        ]
        print_table(["Name", "What it is", "--target", "--event"], listed)
        return
    if name is None or out is None:
        raise OptionError(
            "To write a table, give its name and a file, as in: workbench datasets german --out german.csv"
        )
    simulation: dict[str, Any] = {"rows": rows, "nonlinearity": nonlinearity, "seed": seed}
    table = wb.datasets.load(name, **{key: value for key, value in simulation.items() if value is not None})
    write_table([table], out, OutputGuard(get_source_paths(table)))
    print_lines([f"Wrote {len(table):,} rows to {out}."])
