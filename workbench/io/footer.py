"""Totals and footnotes below a table."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd

from workbench.core.cells.styles import NUMBER, Reading
from workbench.core.cells.text import Cells
from workbench.io.context import ReadContext
from workbench.io.grid import Grid, format_rows
from workbench.io.header import find_value_columns

TAIL_ROWS = 30
MIN_REMARK_WORDS = 3
TOTAL = re.compile(r"(?i)(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|(?P<mean>average|mean))\b:?")
TOTAL_MATCHERS = (TOTAL.match, TOTAL.fullmatch)
FOOTNOTE = re.compile(r"(?i)(?:sources?|notes?|quelle)\s*:|[*#†©]+ |```|\(\d+ rows?\b")

# Reads the data rows again, up to the given 0-based row number.
type RowReader = Callable[[int], Iterator[pd.DataFrame]]


@dataclass
class ColumnSummary:
    """Running statistics of a column's numbers. Each array has an entry per decimal mark."""

    sums: np.ndarray
    counts: np.ndarray
    nonzero_counts: np.ndarray

    @classmethod
    def from_column(cls, column: pd.Series) -> ColumnSummary:
        """Summarise the cells of `column` that are finite numbers."""
        reading = Reading(Cells(column), NUMBER)
        values = np.array([reading.values[mark] for mark in ".,"])
        is_finite = np.isfinite(values)
        values = np.where(is_finite, values, 0.0)
        frequencies = reading.cells.counts
        with np.errstate(over="ignore", invalid="ignore"):
            return cls(values @ frequencies, is_finite @ frequencies, (values != 0) @ frequencies)

    def __add__(self, other: ColumnSummary) -> ColumnSummary:
        with np.errstate(over="ignore", invalid="ignore"):
            sums = self.sums + other.sums
        return ColumnSummary(sums, self.counts + other.counts, self.nonzero_counts + other.nonzero_counts)


def count_footer_rows(tail: Grid, read_rows: RowReader, context: ReadContext) -> int:
    """Return how many rows at the end of `tail` are totals or footnotes, and add notes that quote them."""
    last_texts = list(filter(None, tail[-1:].to_texts()[0]))
    if len(last_texts) > 1 and not TOTAL.match(last_texts[0]):
        return 0
    texts = tail.to_texts()
    row_numbers = tail.row_numbers
    is_filled = texts != ""
    has_one_cell = is_filled.sum(axis=1) == 1
    label_columns = is_filled.argmax(axis=1)
    labels = texts[np.arange(len(tail)), label_columns]
    last_full = int(np.flatnonzero(~has_one_cell).max(initial=0))
    end = len(tail)
    for index in range(len(tail) - 1, 0, -1):
        label = labels[index]
        above = texts[:index, [label_columns[index]]]
        if has_one_cell[index]:
            is_short = tail.widths[index] < tail.column_count
            is_separated = is_short or row_numbers[index] - row_numbers[last_full] > index - last_full
            is_remark = len(label.split()) >= MIN_REMARK_WORDS and (is_separated or find_value_columns(above)[0])
            if not (is_remark or FOOTNOTE.match(label) or (TOTAL.fullmatch(label) and label not in above)):
                break
        elif (total := TOTAL.match(label)) and label not in above:
            # The data ends before the totals directly above, where "Total Ltd" may be either.
            data_ends = {index - len(list(takewhile(match, labels[index - 1 : 0 : -1]))) for match in TOTAL_MATCHERS}
            cells = tail.cells.iloc[[index]]
            if not any(_is_totals_row(cells, total, read_rows(row_numbers[data_end])) for data_end in data_ends):
                row = format_rows(row_numbers[[index]], texts[[index]])
                context.add_note(f"Kept {row} as data, since it does not sum up the rows above.")
                break
        else:
            break
        end = index
    if end < len(tail):
        rows = format_rows(row_numbers[end:], texts[end:])
        context.add_note(f"Skipped {rows} below the data, as totals or footnotes.")
    return len(tail) - end


def _is_totals_row(row: pd.DataFrame, label: re.Match[str], chunks: Iterator[pd.DataFrame]) -> bool:
    """Whether a third of the numbers in `row` summarise their columns. The rest may be counts or rates."""
    claimed = {name: ColumnSummary.from_column(column) for name, column in row.items()}
    claimed = {name: summary for name, summary in claimed.items() if summary.counts.any()}
    summaries: dict[object, ColumnSummary] = {}
    row_count = 0
    for chunk in chunks if claimed else ():
        row_count += len(chunk)
        for name in claimed:
            summary = ColumnSummary.from_column(chunk[name])
            summaries[name] = summaries[name] + summary if name in summaries else summary

    is_plain_label = label.end() == len(label.string)  # "Total", but not "Total Ltd"
    verdicts = []
    for name, summary in summaries.items():
        mark = int((summary.counts + claimed[name].counts).argmax())  # the decimal mark that fits most cells
        value = claimed[name].sums[mark]
        if summary.nonzero_counts[mark] < (1 if is_plain_label else 2):
            continue
        expected = summary.sums[mark] / (summary.counts[mark] if label["mean"] else 1)
        is_row_count = is_plain_label and len(summaries) == 1 and value == row_count
        with np.errstate(over="ignore", invalid="ignore"):
            verdicts.append(bool(np.isclose(expected, value, rtol=1e-3)) or is_row_count)
    return 3 * sum(verdicts) >= len(verdicts) > 0
