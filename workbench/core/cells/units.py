"""Hold a column of numbers to one unit, in all its chunks and as in training."""

import math
from dataclasses import replace

import numpy as np

from workbench.core.cells.formats import CellFormat
from workbench.core.cells.numbers import MAX_UNITLESS, SAMPLE_ROWS
from workbench.core.cells.styles import Reading
from workbench.core.cells.text import CellError, Cells, among

REMEDY = "write the column in one unit"
PERCENT_REMEDY = "write it as a percentage (12%) or as a fraction (0.12)"
AMBIGUOUS_PERCENT = "but the training data had numbers above 1 with no unit"
# A later fraction may be this many times the largest in training. A percentage that lost its sign is 100 times.
FRACTION_HEADROOM = 10


def learn_scale(cell_format: CellFormat, values: np.ndarray) -> CellFormat:
    """Return `cell_format` with what the training `values` show about later percentages."""
    if cell_format.unit == "%":
        largest = float(np.fmax.reduce(np.abs(values), initial=0))
        return replace(cell_format, max_fraction=max(1.0, FRACTION_HEADROOM * largest))
    sample = np.abs(values[:: max(len(values) // SAMPLE_ROWS, 1)])
    if cell_format.unit is None and 2 * np.count_nonzero(sample > 1) > np.count_nonzero(sample > 0):
        return replace(cell_format, accepts_percent=False)
    return cell_format


def validate_fractions(values: np.ndarray, name: object, training: CellFormat) -> None:
    """Raise `CellError` for a number that lacks the percent sign of its training data, and is no fraction."""
    if training.unit == "%" and (is_too_large := np.abs(values) > training.max_fraction).any():
        index = int(is_too_large.argmax())
        problem = "which has no unit, but the training data had the unit '%'"
        raise CellError(name, index, f"{values[index]:g}", problem, PERCENT_REMEDY)


class UnitCheck:
    """Tracks the unit of a column's cells, and raises `CellError` for a cell on another scale.

    Attributes
    ----------
    unit : str or None
        The unit of the cells checked so far.
    """

    def __init__(self, training: CellFormat) -> None:
        self.unit: str | None = None
        self._training = training
        self._max_unitless = 0.0

    def check_units(self, reading: Reading) -> None:
        """Check the cells that have a unit."""
        cells = reading.cells
        units = reading.candidates.units
        if units is None:
            return
        has_unit = reading.parsable & ~among(units, {""})
        if not has_unit.any():
            return
        expected = self._training.unit or self.unit or reading.candidates.unit
        mismatched = has_unit & ~among(units, {expected})
        if mismatched.any():
            unit = units[int(cells.codes[mismatched[cells.codes].argmax()])].as_py()
            raise cells.error(
                mismatched, f"which has the unit {unit!r}, but {self._describe_expected_unit(expected)}", REMEDY
            )
        if expected == "%" and not self._training.accepts_percent:
            raise cells.error(has_unit, f"which has the unit '%', {AMBIGUOUS_PERCENT}", "write it as in training")
        if self._max_unitless > MAX_UNITLESS.get(expected, math.inf):
            raise cells.error(has_unit, f"which has the unit {expected!r}, but earlier rows have no unit", REMEDY)
        self.unit = expected
        if (is_unitless := reading.parsable & ~reading.readable).any():
            raise cells.error(is_unitless, f"which has no unit, but {self._describe_expected_unit(expected)}", REMEDY)

    def check_unitless(self, reading: Reading, values: np.ndarray) -> None:
        """Check the cells without a unit. `values` has a number for each spelling."""
        units = reading.candidates.units
        if units is not None:
            self._check_magnitudes(reading.cells, np.where(among(units, {""}), values, np.nan)[reading.cells.codes])

    def check_plain(self, cells: Cells, values: np.ndarray) -> None:
        """Check a chunk in which no cell has a unit. `values` has a number for each row."""
        has_limit = self._training.unit == "%" or self.unit in MAX_UNITLESS
        if not has_limit and np.any(np.abs(values[:SAMPLE_ROWS]) > max(MAX_UNITLESS.values())):
            values = values[:SAMPLE_ROWS]  # These already exceed the limit of any unit that a later chunk may have.
        self._check_magnitudes(cells, values)

    def _check_magnitudes(self, cells: Cells, values: np.ndarray) -> None:
        magnitudes = np.abs(values)
        if self.unit is None:
            validate_fractions(values, cells.name, self._training)
        elif (is_too_large := magnitudes > MAX_UNITLESS.get(self.unit, math.inf)).any():
            index = int(is_too_large.argmax())
            problem = f"which has no unit, but {self._describe_expected_unit(self.unit)}"
            raise CellError(cells.name, index, cells.rows[index].as_py(), problem, REMEDY)
        self._max_unitless = max(self._max_unitless, float(np.fmax.reduce(magnitudes, initial=0)))

    def _describe_expected_unit(self, expected_unit: str) -> str:
        if self._training.unit:
            return f"the training data had the unit {expected_unit!r}"
        if expected_unit:
            return f"the rest of the column has the unit {expected_unit!r}"
        return "the rest of the column has none"
