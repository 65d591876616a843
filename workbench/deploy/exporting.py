"""A model in a form that runs without Python."""

import io
import os
from pathlib import Path
from typing import Any

from workbench.core.cells import as_frame
from workbench.core.declaration import Names, as_tuple
from workbench.core.errors import OptionError, unknown
from workbench.core.paths import expand_path, get_source_paths
from workbench.harness.model import Model, checked_model
from workbench.io.output import OutputGuard
from workbench.io.writers import write_text
from workbench.models import Scorecard

FORMATS = {"sql": ".sql", "xlsx": ".xlsx", "rules": ".txt"}


def export(
    model: Model,
    out: str | os.PathLike[str],
    to: str | None = None,
    *,
    dialect: str | None = None,
    table: str | None = None,
    carry: Names = (),
    grades: bool = False,
    data: Any = None,
) -> Path:
    """Write a model as "sql", "xlsx" or "rules"; by default as the file's ending says.

    Parameters
    ----------
    dialect : "sqlite" (the default), "duckdb", "postgres", or any other that sqlglot knows.
    table : the table that the query reads; by default "data".
    carry : columns of that table, or of `data`, to put beside the scores, such as a key.
    grades : whether to add a scorecard's rating grades.
    data : a table of cases to put in the workbook.
    """
    checked_model(model)
    path = expand_path(out)
    to = to or next((name for name, ending in FORMATS.items() if path.suffix.lower() == ending), "")
    if not to:
        raise OptionError(f"The name {path.name!r} sets no format; end it in .sql, .xlsx or .txt, or pass --to.")
    if to not in FORMATS:
        raise unknown("format", to, FORMATS, "--to")
    if to != "sql" and (dialect or table):
        raise OptionError("--dialect and --table go with --to sql.")
    if to != "sql" and data is None and as_tuple(carry):
        raise OptionError("--carry goes with --to sql, or with --to xlsx and --data.")
    if to != "xlsx" and data is not None:
        raise OptionError("--data goes with --to xlsx.")
    if grades and not isinstance(model.estimator, Scorecard):
        raise OptionError(f"Only a scorecard has grades, and {model.name!r} is not one; drop --grades.")
    if not (to == "sql" or model.has_rules or (to == "xlsx" and isinstance(model.estimator, Scorecard))):
        held = (
            "A workbook holds a scorecard, a tree or rules" if to == "xlsx" else "Only a tree or a rule set has rules"
        )
        raise OptionError(f"{held}, and {model.name!r} is none of those. Try --to sql, or wb.extract_rules.")
    if isinstance(model.estimator, Scorecard) and not model.estimator.bins_:
        raise OptionError("The scorecard has no variables, since all its predictors are constant; fit it on others.")
    with OutputGuard([*model.input_paths, *get_source_paths(data)]).stage_file(path) as staged_path:
        if to == "xlsx":
            from workbench.deploy.workbook.writer import write_workbook

            # After a failed write, XlsxWriter raises its own exception and leaves the archive open.
            buffer = io.BytesIO()
            write_workbook(model, buffer, None if data is None else as_frame(data), as_tuple(carry), grades)
            staged_path.write_bytes(buffer.getvalue())
        elif to == "sql":
            from workbench.deploy.sql.select import to_sql

            text = to_sql(model, dialect or "sqlite", table or "data", as_tuple(carry), grades)
            write_text(text, staged_path)
        else:
            write_text(model.rules().text(complete=True) + "\n", staged_path)
    return path
