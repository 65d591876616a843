"""The two readings of a cell: 1,234 by its decimal mark, 01/02/2024 by its date order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.core.cells.dates import read_dates
from workbench.core.cells.numbers import read_numbers
from workbench.core.cells.options import DATE_ORDERS, DECIMAL_MARKS
from workbench.core.cells.text import Candidates, Cells, matches


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind of value that is written in two styles."""

    noun: str
    attribute: str
    """The attribute of `CellFormat` and `ParseOptions` that holds the style."""
    styles: Mapping[str, str]  # the option's values, each with its description
    read: Callable[[Cells], Candidates]

    @property
    def option(self) -> str:
        return "--" + self.attribute.replace("_", "-")


NUMBER = Kind("number", "decimal", DECIMAL_MARKS, read_numbers)
DATE = Kind("date", "date_order", DATE_ORDERS, read_dates)


class Reading:
    """A column's spellings, read as one kind of value in both of its styles."""

    def __init__(self, cells: Cells, kind: Kind) -> None:
        self.cells = cells
        self.kind = kind
        self.candidates = kind.read(cells)
        self.values = self.candidates.values
        first, second = self.values.values()
        self.parsable = (pd.notna(first) | pd.notna(second)) & cells.present
        self.readable = self.parsable & ~self.candidates.has_other_unit
        self.stray = cells.present & ~self.readable
        self.ambiguous = self.readable & pd.notna(first) & pd.notna(second) & (first != second)

    @property
    def is_majority(self) -> bool:
        return bool(self.cells.counts[self.readable].sum() > self.cells.counts[self.stray].sum())

    def misfits(self, style: str) -> np.ndarray:
        """Which spellings can be read only in the other style."""
        return self.readable & pd.isna(self.values[style])

    @property
    def proven_style(self) -> str | None:
        """The style that fits the most rows, if the cells tell the two apart."""
        misfits = {style: self.cells.counts[self.misfits(style)].sum() for style in self.values}
        return min(misfits, key=misfits.__getitem__) if any(misfits.values()) else None

    @property
    def may_assume_point(self) -> bool:
        """Whether 1.234 may pass for a fraction. Beside 980, or with a euro sign, it is as likely 1234."""
        text = self.cells.text
        has_integers = matches(text.filter(self.readable), r"\D*[1-9]\d*\D*").any()
        return not has_integers and not matches(text.filter(self.ambiguous), ".*(?:[,€]|EUR).*").any()


def are_values(texts: np.ndarray) -> np.ndarray:
    """Which of some texts are numbers or dates."""
    cells = Cells(pd.Series(texts.ravel(), dtype=object))
    readable = Reading(cells, NUMBER).parsable | Reading(cells, DATE).parsable
    return readable[cells.codes].reshape(texts.shape)
