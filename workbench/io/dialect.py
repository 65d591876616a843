"""Determine the delimiter and the column count of a text file from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from workbench.core.cells.styles import are_values
from workbench.core.errors import FileError, OptionError
from workbench.io.context import ReadContext

DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", r"\t": "\t", "bar": "|", "space": " "}
# In the sniffer's order for ties: the earlier ones are rarer inside a cell.
PUNCTUATION_DELIMITERS = "\t;|,"
SAMPLE_ROWS = 100
MIN_SNIFFED_LINES = 80
SNIFFED_CHARACTERS = 200_000
MAX_CELL_CHARACTERS = 1 << 24
CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
MARKUP = re.compile(r'(?i)\s*(?:<\?xml|<!doctype|<html|<table|%pdf|\[?\s*\{\s*")')
EXCEL_DELIMITER_LINE = re.compile(r'"?sep=([^\w\r\n"])"?[\r\n]')
LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
QUOTED_CELL = re.compile(r'(?<![^\t;|, \r\n])"(?:[^"]++|"")*+"(?![^\t;|, \r\n])')


@dataclass(frozen=True)
class Dialect:
    """How the rows of a text file are split.

    Attributes
    ----------
    delimiter : str
    skips_spaces : bool
        Whether spaces before a cell are padding, as in `a, "b"` or in space-aligned columns.
    """

    delimiter: str
    skips_spaces: bool = False

    def create_reader(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Return a `csv.reader` of `lines`."""
        # Arrow's parser has no such limit, and the two must accept the same files.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        if self.skips_spaces and self.delimiter == " ":
            lines = (line.rstrip(" \r\n") + "\n" for line in lines)
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.skips_spaces, strict=strict)

    def split_sample(self, sample: str) -> list[list[str]]:
        """Return the first rows of `sample` that are not empty lines."""
        return list(islice(filter(None, self.create_reader(_iter_lines(sample))), SAMPLE_ROWS))


def detect_dialect(sample: str, context: ReadContext) -> tuple[Dialect, int]:
    """Return the dialect and the column count of the file that starts with the lines in `sample`."""
    start = sample[:20_000]
    if CONTROL.search(start) or MARKUP.match(start) or start.count("\0") > len(start) / 3:
        raise FileError("The file is not a table; save it as CSV, xlsx or Parquet, or pass --encoding.")
    delimiter = context.options.delimiter
    if delimiter is None and (declaration := EXCEL_DELIMITER_LINE.match(sample)):
        delimiter = declaration[1]
    if delimiter is not None:
        dialect = _create_dialect(_validate_delimiter(delimiter), sample)
        return dialect, _count_columns(dialect.split_sample(sample))

    lines = _select_lines(sample)
    dialect = _create_dialect(_sniff_delimiter(lines), sample)
    rows = dialect.split_sample(sample)
    if dialect.delimiter == " " and not _has_numeric_column(rows):
        dialect = _create_dialect(",", sample)  # One column of text with spaces.
        rows = dialect.split_sample(sample)
    _report_other_delimiters(lines, dialect.delimiter, rows, context)
    return dialect, _count_columns(rows)


def _validate_delimiter(value: str) -> str:
    delimiter = DELIMITER_NAMES.get(value, value)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise OptionError(f"--delimiter takes one character, such as ';', or 'tab' or 'space', not {value!r}.")
    return delimiter


def _iter_lines(sample: str) -> Iterator[str]:
    """Yield lines with their ends. `io.StringIO` would first copy the whole sample, at four bytes per character."""
    return (match[0] for match in LINE.finditer(sample))


def _select_lines(sample: str) -> list[str]:
    """Return the first lines with content, and fewer if they are very long."""
    lines = []
    length = 0
    for line in islice(filter(str.strip, _iter_lines(sample)), SAMPLE_ROWS):
        lines.append(line.rstrip("\r\n"))
        length += len(line)
        if length > SNIFFED_CHARACTERS and len(lines) >= 10:
            break
    return lines


def _sniff_delimiter(lines: list[str]) -> str:
    """Return the delimiter that `csv.Sniffer` finds, or else the format's default, a comma."""
    # The sniffer expects equal counts on nearly all lines, so titles and alignment are removed from its sample.
    delimited_lines = [line for line in lines if re.search(f"[{PUNCTUATION_DELIMITERS}]", QUOTED_CELL.sub("", line))]
    if len(delimited_lines) > 1:
        lines = delimited_lines
        candidates = PUNCTUATION_DELIMITERS
    else:
        lines = [" ".join(filter(None, line.split(" "))) for line in lines]
        candidates = PUNCTUATION_DELIMITERS + " "
    # It tolerates one irregular line in twenty, so a short sample is extended with copies of its middle line.
    middle_line = lines[len(lines) // 2] if lines else ""
    copy_count = min(MIN_SNIFFED_LINES - len(lines), SNIFFED_CHARACTERS // (len(middle_line) + 1))
    lines = lines + [middle_line] * copy_count
    sniffer = csv.Sniffer()
    sniffer.preferred = list(candidates)
    try:
        return sniffer.sniff("\n".join(lines), candidates).delimiter
    except csv.Error:
        return ","


def _create_dialect(delimiter: str, sample: str) -> Dialect:
    if delimiter != " ":
        return Dialect(delimiter, skips_spaces=f'{delimiter} "' in sample[:SNIFFED_CHARACTERS])
    # In a file that single spaces make rectangular, two spaces enclose an empty cell.
    rows = Dialect(" ").split_sample(sample)
    has_empty_cells = len(set(map(len, rows))) == 1 and all(rows[0]) and not all(map(all, rows))
    return Dialect(" ", skips_spaces=not has_empty_cells)


def _count_columns(rows: list[list[str]]) -> int:
    """Return the most frequent row length. One-cell rows count least, since titles may outnumber the data rows."""
    frequencies = Counter(map(len, rows))
    return max(frequencies, key=lambda length: frequencies[length] / (10 if length == 1 else 1), default=1)


def _has_numeric_column(rows: list[list[str]]) -> bool:
    """Whether splitting at spaces gives a column of values, without splitting a value such as `36 months`."""
    column_count = _count_columns(rows)
    cells = np.array([row for row in rows if len(row) == column_count][:20], dtype=object)
    if not len(cells):
        return False
    is_numeric = 2 * are_values(cells).sum(axis=0) >= len(cells)
    lines = np.array([" ".join(row) for row in cells], dtype=object)
    is_one_value = 2 * are_values(lines).sum() >= len(lines)
    # `12 345` is one number too, but under two names it is more probably two.
    return bool(is_numeric.all() or (is_numeric.any() and not is_one_value))


def _report_other_delimiters(lines: list[str], delimiter: str, rows: list[list[str]], context: ReadContext) -> None:
    """Raise or add a note wherever another delimiter is plausible. `rows` are the lines as `delimiter` splits them."""
    lines = QUOTED_CELL.sub("x", "\n".join(lines)).split("\n")
    column_count = _count_columns(rows)
    others = PUNCTUATION_DELIMITERS.replace(delimiter, "")
    split_lines = [line for line in lines if delimiter in line]
    is_rare = column_count == 1 or 2 * len(split_lines) <= len(lines)
    if is_rare and any(2 * sum(other in line for line in lines) > len(lines) for other in others):
        raise FileError("It is not clear what separates the columns; pass --delimiter.")
    if column_count == 1:
        if re.search(r"\w\W+\w", lines[0]) and re.search(r"\w\W+\w", lines[-1]):
            context.add_note("Read the file as one column; if it has more, pass --delimiter.")
        return
    has_second_delimiter = any(all(other in line for line in split_lines) for other in others)
    word_counts = {len(line.split()) for line in lines}
    may_be_space_separated = len(word_counts) == 1 and word_counts.pop() > column_count and delimiter != "\t"
    may_be_one_column = delimiter not in lines[0] and not _has_numeric_column(rows)
    if delimiter == " " or has_second_delimiter or may_be_space_separated or may_be_one_column:
        name = "spaces" if delimiter == " " else repr(delimiter)
        context.add_note(f"Split the columns at {name}; if they look wrong, pass --delimiter.")
