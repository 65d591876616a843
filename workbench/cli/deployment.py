"""The commands that take a saved model."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import workbench as wb
from workbench.cli.options import FileOptions, Folder, Names, ValidateOptions, app, command
from workbench.io.output import OutputGuard

if TYPE_CHECKING:
    from workbench.harness.model import Model

ModelFile = Annotated[Path, typer.Argument(help="A file from `workbench fit`.", show_default=False)]
Carry = Annotated[Names, typer.Option(metavar="COLS", help="Columns to copy beside the scores, such as a key.")]
Grades = Annotated[bool, typer.Option("--grades", help="Add a scorecard's rating grades.")]
Cutoff = Annotated[str | None, typer.Option(metavar="VALUE", help="Instead of the model's own: 0.2, 20% or 560points.")]


def _loaded(path: Path, cutoff: str | None) -> Model:
    model = wb.load(path)
    if cutoff is not None:
        model.cutoff = cutoff
    return model


def _read_cases(model: Model, path: Path, file: FileOptions, carry: Sequence[str]) -> Any:
    """Return the rows of `path`, with the model's inputs parsed and the other cells as the file has them."""
    import pandas as pd

    from workbench.core.paths import expand_path
    from workbench.io.parts import ChunkReader

    frames = []
    for chunk in ChunkReader(expand_path(path), model.inputs.parsers, vars(file), carry):
        frames.append(pd.concat([chunk.typed, chunk.cells.drop(columns=chunk.typed.columns)], axis=1))
    return pd.concat(frames, ignore_index=True)


def _unparsed(model: Model | None, given: dict[str, Any]) -> Callable[[str], bool]:
    """Which columns a validation leaves as text: labels, and those that it has no use for."""
    from workbench.core.cells.frames import name_key
    from workbench.core.declaration import as_tuple

    def keys(names: Mapping[str, Any], *roles: str) -> set[str]:
        return {name_key(name) for role in roles for name in as_tuple(names.get(role) or ())}

    if model is None:
        labels = keys(given, "exclude", "group", "grade", *["target"] * bool(given.get("ignore_label")))
        return lambda name: name_key(name) in labels
    roles = ["weight", "count", "time", "protected"]
    if not (model.target.classes or given.get("ignore_label")):
        roles.append("target")
    named = model.record.provenance["task"] | {role: name for role, name in given.items() if name}
    values = keys(named, *roles) - (keys(named, "protected") & keys(named, "categorical"))
    return lambda name: name_key(name) not in values


@app.command()
@command
def score(
    *,
    model: ModelFile,
    data: Annotated[
        Path, typer.Argument(help="A table of any length, in any format that fit reads.", show_default=False)
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file.", show_default=False)],
    carry: Carry = None,
    grades: Grades = False,
    cutoff: Cutoff = None,
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Score new rows with a saved model."""
    from workbench.cli.arguments import split_names
    from workbench.cli.terminal import print_model_warnings, print_scoring

    guard.check_files([out])
    loaded = _loaded(model, cutoff)
    print_scoring(wb.score(loaded, data, out, carry=split_names(carry), grades=grades, **vars(file)), out)
    print_model_warnings(loaded)


@app.command()
@command
def export(
    *,
    model: ModelFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.", show_default=False)],
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="sql, xlsx or rules; by default as --out ends.")
    ] = None,
    dialect: Annotated[
        str | None, typer.Option(metavar="NAME", help="sqlite (the default), duckdb, postgres or another.")
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="The table that the query reads; data by default.")
    ] = None,
    carry: Carry = None,
    grades: Grades = False,
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="Cases to put in the workbook.")] = None,
    cutoff: Cutoff = None,
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Write a saved model as SQL, as a workbook with formulas, or as rules."""
    from workbench.cli.arguments import split_names
    from workbench.cli.terminal import print_lines, print_model_warnings

    guard.check_files([out])
    loaded = _loaded(model, cutoff)
    cases = None if data is None else _read_cases(loaded, data, file, split_names(carry))
    path = wb.export(loaded, out, to, dialect=dialect, table=table, carry=split_names(carry), grades=grades, data=cases)
    print_lines([f"Wrote {path}."])
    print_model_warnings(loaded)


@app.command()
@command
def validate(
    *,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL] DATA",
            help="A saved model and later rows; or with --score or --grade, the rows alone.",
            show_default=False,
        ),
    ],
    out: Folder,
    cutoff: Cutoff = None,
    options: ValidateOptions,
    file: FileOptions,
    guard: OutputGuard,
) -> None:
    """Check a model on later rows: drift, backtests and fairness."""
    from workbench.cli.arguments import parse_score_cutoff, split_names
    from workbench.cli.terminal import print_validation
    from workbench.core.cells.formats import Parser, get_formats
    from workbench.core.errors import OptionError
    from workbench.workflows.task_file import parse_score_order
    from workbench.workflows.validation.report import FILES

    *saved, data = files
    if len(saved) != (options.score is None and options.grade is None) or (cutoff and not saved):
        raise OptionError("Give MODEL DATA, or DATA with --score or --grade; there, --score-cutoff replaces --cutoff.")
    guard.check_report(out, FILES)
    model = _loaded(saved[0], cutoff) if saved else None
    given: dict[str, Any] = {
        name: split_names(value) if isinstance(value, list) else value
        for name, value in vars(options).items()
        if value is not None
    }
    score_names = list(filter(None, (options.score, options.grade)))
    if given.get("higher_is_safer", score_names[:1]) != score_names[:1]:
        raise OptionError("--higher-is-safer takes the same column as --score.")

    def read(path: Path, parsers: Mapping[str, Parser] | None) -> Any:
        return wb.read_table(path, parsers=parsers, as_text=_unparsed(model, given), **vars(file))

    parsers = model.parsers if model else None
    reference = options.reference and read(options.reference, parsers)
    if model is None and reference is not None:
        parsers = {name: Parser(None, cell_format) for name, cell_format in get_formats(reference).items()}
    given |= {"higher_is_safer": "higher_is_safer" in given, "reference": reference}
    table = read(data, parsers)
    if options.score_order:
        given["score_order"] = parse_score_order(options.score_order, table, score_names)
    if options.score_cutoff is not None:
        given["score_cutoff"] = parse_score_cutoff(options.score_cutoff)
    result = wb.validate(model, table, **given)
    print_validation(result, result.report(out))
