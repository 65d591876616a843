"""Apply a model's parser to a column that `read_table` has already parsed without it."""

import numpy as np
import pandas as pd

from workbench.core.cells.evidence import Evidence
from workbench.core.cells.formats import FORMATS_KEY, CellFormat, get_cell_format, get_formats
from workbench.core.cells.styles import DATE, NUMBER, Reading
from workbench.core.cells.text import Cells, among
from workbench.core.cells.units import AMBIGUOUS_PERCENT
from workbench.core.cells.zones import to_local_times
from workbench.core.errors import DataError
from workbench.core.labels import UNSEEN

THOUSAND = 1000


def reconcile_numbers(
    values: np.ndarray, column: pd.Series, training: CellFormat, evidence: Evidence | None
) -> np.ndarray:
    """Return the `values` of `column` as the training format reads its original cells."""
    if FORMATS_KEY not in column.attrs:
        return values
    written = get_cell_format(column)
    problem = None
    if written.unit and training.unit and written.unit != training.unit:
        problem = f"but the training data had the unit {training.unit!r}"
    elif written.unit == "%" and not training.accepts_percent:
        problem = AMBIGUOUS_PERCENT
    if problem:
        raise DataError(
            f"Column {column.name!r} was read with the unit {written.unit!r}, {problem}; convert it in the file, "
            "or after converting it in Python clear the table's attrs."
        )
    if not (written.is_decimal_assumed and training.decimal == ","):
        return values
    is_converted = (np.abs(values) >= THOUSAND).any()
    if is_converted or (evidence is not None and evidence.has_changed_to_point(get_formats(column))):
        return values
    return np.rint(values * THOUSAND)  # Every cell had the form 1.234.


def match_parsed_labels(column: pd.Series, codes: dict[str, int]) -> np.ndarray | None:
    """Return level codes for labels such as "36 months" or "Oct-23" that became numbers or dates.

    The result is None if `column` was not parsed from such text.
    """
    written = get_cell_format(column)
    is_dates = column.dtype.kind == "M"
    if not (is_dates or (column.dtype.kind in "iuf" and written.is_formatted)):
        return None
    kind = DATE if is_dates else NUMBER
    reading = Reading(Cells(pd.Series(list(codes), dtype=object), written), kind)
    is_comparable = reading.parsable
    if reading.candidates.units is not None:
        is_comparable = is_comparable & among(reading.candidates.units, {written.unit or ""})
    style = getattr(written, kind.attribute) or next(iter(kind.styles))
    levels = pd.Series(list(codes.values()), reading.values[style][reading.cells.codes])
    levels = levels[is_comparable[reading.cells.codes]].groupby(level=0)
    unambiguous = levels.first()[levels.nunique() == 1]
    values = to_local_times(column) if is_dates else column.to_numpy(np.float64, na_value=np.nan)
    return np.append(unambiguous.to_numpy(), UNSEEN)[unambiguous.index.get_indexer(values)]
