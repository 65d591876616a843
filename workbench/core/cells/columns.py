"""Parse a single column whose type is known."""

import numpy as np
import pandas as pd

from workbench.core.cells.evidence import Evidence
from workbench.core.cells.formats import DEFAULT_FORMAT, CellFormat, Parser
from workbench.core.cells.numbers import get_stored_numbers, validate_finite
from workbench.core.cells.options import ParseOptions
from workbench.core.cells.parser import ColumnParser
from workbench.core.cells.zones import to_local_times

NO_OPTIONS = ParseOptions()


def to_numbers(
    column: pd.Series, cell_format: CellFormat = DEFAULT_FORMAT, evidence: Evidence | None = None
) -> np.ndarray:
    """Return any column as float64, with NaN for missing, or raise an error that names the first invalid cell.

    >>> to_numbers(pd.Series(["$1,200.50", "(300)", "n/a"])).tolist()
    [1200.5, -300.0, nan]
    """
    needs_parser = cell_format.na_values or cell_format.invalid_as_missing or cell_format.unit == "%"
    if not needs_parser and (values := get_stored_numbers(column)) is not None:
        return validate_finite(values, column.name)  # Building a parser would double the time that one row takes.
    return ColumnParser(str(column.name), Parser("number", cell_format), NO_OPTIONS, evidence).parse_numbers(column)


def to_dates(column: pd.Series, cell_format: CellFormat | None = None, evidence: Evidence | None = None) -> np.ndarray:
    """Return any column as datetime64[us], with NaT for missing.

    Times with a zone become local times: in the zone of `cell_format`, or without one in their own.

    >>> to_dates(pd.Series(["31/01/2024", "Feb 2024", ""])).astype("datetime64[D]").astype(str).tolist()
    ['2024-01-31', '2024-02-01', 'NaT']
    """
    dates = ColumnParser(str(column.name), Parser("date", cell_format), NO_OPTIONS, evidence).parse_dates(column)
    return to_local_times(pd.Series(dates), cell_format.time_zone if cell_format else None)
