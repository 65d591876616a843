"""The options that commands share, declared once."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.core.errors import WorkbenchError
from workbench.core.paths import expand_path
from workbench.io.output import OutputGuard

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Names = list[str] | None
Folder = Annotated[
    Path, typer.Option(metavar="DIR", help="The folder for the report and its tables.", show_default=False)
]


def option(panel: str, metavar: str, about: str, *flags: str) -> Any:
    return typer.Option(*flags, help=about, metavar=metavar, rich_help_panel=panel, show_default=False)


_target, _columns, _rows, _decision, _scores, _file, _bins, _filter, run = (
    functools.partial(option, panel)
    for panel in ("Target", "Columns", "Rows", "Decision", "Scores made elsewhere", "File", "Bins", "Filter", "Run")
)
_long = functools.partial(option, "Long runs")
CACHE = ".folds"
# Every other path on a command line is an input.
OUTPUT_OPTIONS = ("out", "report", "cache")


@dataclass
class TaskOptions:
    target: Annotated[str | None, _target("COL", "The column to predict.")] = None
    event: Annotated[str | None, _target("LABEL", "The label to detect, such as bad.")] = None
    kind: Annotated[str | None, _target("KIND", "binary, multiclass, ordinal or regression.", "--kind")] = None
    order: Annotated[Names, _target("LABELS", "The classes from lowest to highest.")] = None
    ignore_label: Annotated[Names, _target("LABELS", "Leave out rows with these labels, such as rejects.")] = None
    blank_label: Annotated[str | None, _target("LABEL", "The label that an empty cell stands for.")] = None

    exclude: Annotated[Names, _columns("COLS", "Never use these.")] = None
    only: Annotated[Names, _columns("COLS", "Use no others.")] = None
    keep: Annotated[Names, _columns("COLS", "Keep these past every automatic drop.")] = None
    confirm_predictor: Annotated[
        Names, _columns("COLS", "Suspected leaks that are known when the forecast is made.")
    ] = None
    protected: Annotated[Names, _columns("COLS", "Such as sex or origin. They never reach a model.")] = None
    categorical: Annotated[Names, _columns("COLS", "Read these numbers as categories.")] = None
    special: Annotated[Names, _columns("CODES", "Values that are codes, not amounts, as in --special=-9,-8.")] = None

    weight: Annotated[str | None, _rows("COL", "Sampling weights.")] = None
    count: Annotated[str | None, _rows("COL", "How many identical rows each row stands for.")] = None
    population_rate: Annotated[float | None, _rows("RATE", "The true event rate, if the sample was thinned.")] = None
    group: Annotated[str | None, _rows("COL", "Rows that share this value stay on one side of every split.")] = None
    infer_group: Annotated[
        bool, _rows("", "Whether a repeated entity key becomes the group.", "--infer-group/--no-infer-group")
    ] = True
    time: Annotated[str | None, _rows("COL", "Each row's date or period.")] = None
    test_from: Annotated[str | None, _rows("DATE", "Set rows from this time on aside as the test sample.")] = None
    test: Annotated[Path | None, _rows("FILE", "A test sample in another file.")] = None

    cost_fn: Annotated[float | None, _decision("COST", "The cost of missing an event.")] = None
    cost_fp: Annotated[float | None, _decision("COST", "The cost of a false alarm.")] = None
    cutoff: Annotated[
        str | None, _decision("VALUE", "A probability (0.2), a share to flag (20%) or points (560points).")
    ] = None

    score: Annotated[Names, _scores("COLS", "Scores to compare. They are never inputs.")] = None
    higher_is_safer: Annotated[Names, _scores("COLS", "The scores that fall as risk rises.")] = None
    score_cutoff: Annotated[Names, _scores("[COL=]VALUE", "Flag cases on the riskier side of this score or level.")] = (
        None
    )
    score_order: Annotated[Names, _scores("[COL=]LEVELS", "A score's levels, lowest first.")] = None


@dataclass
class FileOptions:
    sheet: Annotated[str | None, _file("NAME", "A workbook's sheet, by name or by number from 1.")] = None
    header_row: Annotated[int | None, _file("N", "The row of the column names, from 1.")] = None
    header: Annotated[bool, _file("", "Whether the file has a row of column names.", "--header/--no-header")] = True
    column_names: Annotated[
        Names, _file("NAMES", "A name for each column. Implies --no-header without --header-row.")
    ] = None
    delimiter: Annotated[str | None, _file("CHAR", "What separates the columns, or tab or space.")] = None
    decimal: Annotated[str | None, _file("CHAR", "The decimal mark: a point or a comma.")] = None
    date_order: Annotated[str | None, _file("ORDER", "dmy or mdy.")] = None
    date_format: Annotated[str | None, _file("PATTERN", "For dates in another form, such as %d%m%Y.")] = None
    na_values: Annotated[Names, _file("WORDS", "Words or numbers that mean a missing value.")] = None
    invalid_as_missing: Annotated[
        Names, _file("COLS", "In these columns, read a cell that is no number or date as missing.")
    ] = None
    encoding: Annotated[str | None, _file("CODEC", "Such as cp1251.")] = None

    def __post_init__(self) -> None:
        from workbench.workflows.task_file import split_names

        self.column_names = split_names(self.column_names)
        self.na_values = split_names(self.na_values)
        self.invalid_as_missing = split_names(self.invalid_as_missing)


@dataclass
class ValidateOptions:
    target: Annotated[str | None, _target("COL", "The outcomes; by default the model's own target.")] = None
    time: Annotated[str | None, _rows("COL", "Each row's date or period.")] = None
    test_from: Annotated[
        str | None, _rows("DATE", "Check the rows from this time on. Without a model, earlier rows are the reference.")
    ] = None
    weight: Annotated[str | None, _rows("COL", "Sampling weights.")] = None
    count: Annotated[str | None, _rows("COL", "How many identical rows each row stands for.")] = None
    group: Annotated[str | None, _rows("COL", "Rows that share this value are one person or firm.")] = None
    population_rate: Annotated[float | None, _rows("RATE", "The true event rate, if the sample was thinned.")] = None
    protected: Annotated[Names, _columns("COLS", "Compare the groups in these columns.")] = None

    score: Annotated[str | None, _scores("COL", "With no model: the score or probability to check.")] = None
    grade: Annotated[str | None, _scores("COL", "Its rating grades.")] = None
    event: Annotated[str | None, _scores("LABEL", "The label to detect, such as bad.")] = None
    ignore_label: Annotated[Names, _scores("LABELS", "Labels that mean no outcome.")] = None
    blank_label: Annotated[str | None, _scores("LABEL", "The label that an empty cell stands for.")] = None
    higher_is_safer: Annotated[Names, _scores("COL", "The score, if it falls as risk rises.")] = None
    score_cutoff: Annotated[str | None, _scores("VALUE", "Flag cases on the riskier side of this score or level.")] = (
        None
    )
    score_order: Annotated[Names, _scores("[COL=]LEVELS", "The score's levels or the grades, lowest first.")] = None
    reference: Annotated[Path | None, _scores("FILE", "The development rows.")] = None
    exclude: Annotated[Names, _scores("COLS", "Columns whose stability is of no interest.")] = None


@dataclass
class SplitOptions:
    split: Annotated[
        str | None, option("Splits", "NAME", "stratified (the default), kfold, holdout, time, loo, oob, 632 or 632+.")
    ] = None
    folds: Annotated[int | None, option("Splits", "K", "The number of folds; 5 by default.")] = None
    repeats: Annotated[
        int | None, option("Splits", "N", "Repeats of the folds (3 below 5,000 rows), or bootstrap fits.")
    ] = None
    fold_column: Annotated[str | None, option("Splits", "COL", "Each row's fold, or train, validation or test.")] = None
    test_share: Annotated[float | None, option("Splits", "SHARE", "The share held out; 0.3 by default.")] = None
    validation_share: Annotated[float | None, option("Splits", "SHARE", "A further share to tune on.")] = None


@dataclass
class ScreenOptions:
    method: Annotated[str | None, _bins("NAME", "optimal (the default), chi_merge, width or quantile.")] = None
    max_bins: Annotated[int | None, _bins("N", "The most bins; 8 by default.")] = None
    min_bin_share: Annotated[
        float | None, _bins("SHARE", "The least share in a bin; 0.02, or less on strong evidence.")
    ] = None
    min_events: Annotated[int | None, _bins("N", "The fewest cases of each class in a bin.")] = None
    max_p_value: Annotated[float | None, _bins("P", "Neighbouring bins must differ at this level.")] = None
    trend: Annotated[
        str | None, _bins("SHAPE", "auto (the default), monotone, rising, falling, peak, valley or none.")
    ] = None

    filter: Annotated[
        str | None, _filter("NAME", "iv, cramers_v or gain; for a number correlation_ratio, correlation or f.")
    ] = None
    threshold: Annotated[float | None, _filter("VALUE", "The value to exceed; by default an IV of 0.02.")] = None
    top: Annotated[str | None, _filter("N", "Keep at most this many variables, or a share such as 10%.")] = None
    false_discovery_rate: Annotated[
        float | None, _filter("SHARE", "The share of kept variables that may be noise; 0.05 by default.")
    ] = None
    max_correlation: Annotated[float | None, _filter("R", "With any stronger variable; 0.8 by default.")] = None
    max_vif: Annotated[float | None, _filter("VIF", "Beside all stronger variables; 5 by default.")] = None


Metric = Annotated[str | None, run("NAME", "The measure to rank by: auc, log_loss, cost, rmse and so on.")]
Jobs = Annotated[int | None, run("N", "Threads or processes; one per core by default.")]
Settings = Annotated[Names, run("MODEL.NAME=VALUE", "A model's parameter, or several values to tune over.", "--set")]
Final = Annotated[str, run("HOW", "The final model: refit (the default), the folds' ensemble, or one fold.")]
BinFile = Annotated[Path | None, _bins("FILE", "Manual bins, in a file like the bins.toml that screen writes.")]


@dataclass
class RunOptions:
    seed: Annotated[int, run("N", "The same seed gives the same results; 0 by default.")] = 0
    jobs: Jobs = None


@dataclass
class LongRunOptions:
    cache: Annotated[
        Path | None, _long("DIR", f"Keeps finished folds, to resume from; {CACHE} in --out by default.")
    ] = None
    no_cache: Annotated[bool, _long("", "Neither keep finished folds nor reuse any.", "--no-cache")] = False
    processes: Annotated[
        bool | None, _long("", "In processes a crash costs one fold. A study uses them.", "--processes/--threads")
    ] = None
    time_limit: Annotated[float | None, _long("SECONDS", "For one model on one split; it implies processes.")] = None
    scheduler: Annotated[str | None, _long("ADDRESS", "Run on the workers of this Dask scheduler.")] = None

    def arguments(self, out: Path, *, processes: bool) -> dict[str, Any]:
        return {
            "cache": None if self.no_cache else self.cache or out / CACHE,
            "processes": processes if self.processes is None else self.processes,
            "time_limit": self.time_limit,
            "scheduler": self.scheduler,
        }


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Spread each dataclass parameter into its options, and turn a user's error into exit code 2.

    A parameter named `guard` is no option. It receives the `OutputGuard` of the paths on the command line.
    """
    signature = inspect.signature(function)
    groups: dict[str, Any] = {
        name: p.annotation for name, p in signature.parameters.items() if is_dataclass(p.annotation)
    }
    parameters = [
        spread.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in signature.parameters.items()
        if name != "guard"
        for spread in (inspect.signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]

    @functools.wraps(function)
    def call(**given: Any) -> None:
        given = {name: _expand_paths(value) for name, value in given.items()}
        if "guard" in signature.parameters:
            given["guard"] = OutputGuard(_list_input_paths(given))
        grouped = {name: group(**{f.name: given.pop(f.name) for f in fields(group)}) for name, group in groups.items()}
        try:
            function(**given, **grouped)
        except WorkbenchError as error:
            print(f"Error: {error}", file=sys.stderr)
            raise typer.Exit(2) from None

    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _expand_paths(value: Any) -> Any:
    if isinstance(value, list):
        return [_expand_paths(item) for item in value]
    return expand_path(value) if isinstance(value, Path) else value


def _list_input_paths(arguments: dict[str, Any]) -> list[Path]:
    values = [value for name, value in arguments.items() if name not in OUTPUT_OPTIONS]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, Path)]
