"""What both kinds of workbook share: the sheet of cases, and the tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from workbench.core.errors import OptionError

MAX_FORMULA, MAX_COLUMNS = 8192, 16_384
ROW = "\0"
"""Stands for the row's number in a formula."""


class Sheet:
    """A table that grows downwards. Text is always written as text, so that no name can run as a formula."""

    def __init__(self, book: Any, name: str, header: Sequence[str] = (), widths: Sequence[int] = ()) -> None:
        self.sheet, self.name, self.rows = book.add_worksheet(name), name, 0
        self.bold = book.add_format({"bold": True, "bottom": 1})
        for position, width in enumerate(widths):
            self.sheet.set_column(position, position, width)
        if header:
            self.add(header, self.bold)
            self.sheet.freeze_panes(1, 0)

    def put(self, row: int, column: int, value: Any, style: Any = None) -> None:
        if isinstance(value, str):
            self.sheet.write_string(row, column, value, style)
        elif not pd.isna(value):
            self.sheet.write(row, column, value.item() if hasattr(value, "item") else value, style)

    def add(self, values: Sequence[Any], style: Any = None) -> None:
        for column, value in enumerate(values):
            self.put(self.rows, column, value, style)
        self.rows += 1

    def span(self, column: int, first: int, count: int = 1) -> str:
        return f"{self.name}!{xl_range_abs(first, column, first + count - 1, column)}"


class Cases(Sheet):
    """A row per case, with the same formulas in each."""

    def __init__(self, book: Any, name: str, cases: int) -> None:
        super().__init__(book, name)
        self.cases, self.columns = cases, 0
        self.sheet.freeze_panes(1, 0)

    def column(self, heading: str, formula: str | None = None, style: Any = None) -> str:
        """Returns the reference to a row's own cell."""
        if self.columns >= MAX_COLUMNS or len(formula or "") > MAX_FORMULA:
            raise OptionError("The model is too large for a workbook's columns or formulas; export it as SQL.")
        position, self.columns = self.columns, self.columns + 1
        self.put(0, position, heading, self.bold)
        self.sheet.set_column(position, position, min(max(len(heading) + 2, 13), 30), None if formula else style)
        for row in range(1, self.cases + 1) if formula else ():
            # With no stored result, every spreadsheet program computes the cell when it opens the file.
            self.sheet.write_formula(row, position, f"={formula}".replace(ROW, str(row + 1)), style, "")
        return f"{self.name}!${xl_col_to_name(position)}{ROW}"

    def fill(self, values: Iterable[Any]) -> None:
        """The last column, with these values."""
        for row, value in enumerate(values, 1):
            self.put(row, self.columns - 1, value)


def number(value: float) -> str:
    return repr(float(value)).upper()
