"""The cells that hold the rows of `--data`."""

from decimal import Decimal

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.labels import UNSEEN, label_text
from workbench.core.schema import Column
from workbench.deploy.workbook.cells import MAX_CELL_LENGTH, UNIX_EPOCH_SERIAL
from workbench.io.carry import prepare_carried_column

SIGNIFICANT_DIGITS = 15  # A spreadsheet keeps no more.
DATE_RANGE = pd.Timestamp("1900-03-01"), pd.Timestamp("9999-12-31")


def list_input_cells(column: Column, cells: pd.Series, encoded: Array) -> list[object]:
    """Return the parsed `cells` of one input: numbers, date serial numbers or clean labels, with NaN for missing."""
    if column.type == "date":
        return list(encoded + UNIX_EPOCH_SERIAL)
    if not column.is_category:
        return list(encoded)
    labels = np.array([*column.levels, np.nan, np.nan], dtype=object)[column.slots(encoded)]
    is_unseen = encoded == UNSEEN
    labels[is_unseen] = [label_text(cell) for cell in cells[is_unseen].array]
    return list(labels)


def list_carried_cells(column: pd.Series) -> list[object]:
    """Return the cells of a key column. A value that a spreadsheet would change becomes text, as in CSV scores."""
    texts = prepare_carried_column(column, is_csv=True).tolist()
    cells: list[object] = []
    for value, text in zip(column.tolist(), texts, strict=True):
        if pd.isna(text) or (pd.api.types.is_scalar(value) and pd.isna(value)):
            cells.append(None)
        elif _is_stored_exactly(value, str(text)):
            cells.append(float(text) if isinstance(value, float | Decimal) else value)
        elif len(str(text)) > MAX_CELL_LENGTH:
            raise DataError(f"--carry column {column.name!r} exceeds a cell's limit of {MAX_CELL_LENGTH:,} characters.")
        else:
            cells.append(str(text))
    return cells


def _is_stored_exactly(value: object, text: str) -> bool:
    if isinstance(value, bool):
        return True
    if isinstance(value, pd.Timestamp):
        return value.tz is None and value == value.normalize() and DATE_RANGE[0] <= value <= DATE_RANGE[1]
    if isinstance(value, int | float | Decimal):
        number = Decimal(text)
        return number.is_finite() and len(number.as_tuple().digits) <= SIGNIFICANT_DIGITS
    return False
