"""A column as text: each distinct spelling once, so that it is parsed once."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.cells.formats import DEFAULT_FORMAT, CellFormat
from workbench.core.errors import DataError
from workbench.core.labels import INTEGER_WITH_POINT, label_text, recode
from workbench.core.spelling import FRACTIONS, MISSING_MARKERS, NO_VALUE, PADDING, cell_text, folded, format_cell

MAX_COMPARED_LABELS = 1000  # more than this are names or free text
MAX_QUOTED_ERRORS = 20


class CellError(DataError):
    """One cell is invalid."""

    def __init__(self, column: object, position: int, value: object, problem: str, remedy: str) -> None:
        super().__init__(column, position, value, problem, remedy)
        self.column = column
        self.position = position
        self.remedy = remedy

    def describe(self, row_numbers: pd.Index | None = None) -> str:
        """Return the problem. `row_numbers` holds each data row's 0-based number in its file."""
        _, _, value, problem, _ = self.args
        subject = "The column" if self.column is None else f"Column {str(self.column)!r}"
        row = f"data row {self.position + 1}" if row_numbers is None else f"row {row_numbers[self.position] + 1}"
        return f"{subject} holds {shortened(str(value))!r} in {row}, {problem}"

    def __str__(self) -> str:
        return f"{self.describe()}; {self.remedy}."


def combine_cell_errors(errors: Sequence[CellError], row_numbers: pd.Index | None = None) -> DataError:
    """Return one error that names the first invalid cell of each column, and each remedy once."""
    if len(errors) == 1:
        return DataError(f"{errors[0].describe(row_numbers)}; {errors[0].remedy}.")
    lines = [f"{len(errors):,} columns have invalid cells."]
    quoted = errors[:MAX_QUOTED_ERRORS]
    for remedy in dict.fromkeys(error.remedy for error in quoted):
        lines += [f"  {error.describe(row_numbers)}." for error in quoted if error.remedy == remedy]
        lines.append(f"To read them, {remedy}.")
    if others := [repr(str(error.column)) for error in errors[MAX_QUOTED_ERRORS:]]:
        lines.append(f"The other columns are {', '.join(others)}.")
    return DataError("\n".join(lines))


@dataclass(frozen=True)
class Candidates:
    """The values that a column's spellings can have.

    Attributes
    ----------
    values : dict
        For each of the two styles, a value per spelling; NaN or NaT where that style cannot read it.
    has_other_unit : bool array
        The spellings that are on another scale than most rows.
    remarks : list of str
    units : Arrow array or None
        Of numbers: each spelling's canonical unit, or "".
    unit : str
        Of numbers: the unit of most rows.
    offsets : float array or None
        Of dates: each spelling's UTC offset in minutes, or NaN.
    """

    values: dict[str, np.ndarray]
    has_other_unit: np.ndarray
    remarks: list[str] = field(default_factory=list)
    units: pa.Array | None = None
    unit: str = ""
    offsets: np.ndarray | None = None


def shortened(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def look_alikes(labels: pd.Index) -> tuple[str, str] | None:
    """Two labels that differ only by a closing mark, by their letters' width, or by the case of accented letters.

    Case in ASCII letters is left to the task, which can tell a slip from a code by the outcomes.

    >>> look_alikes(pd.Index(["OWN", "own", "rent", "rent."]))
    ('rent', 'rent.')
    """
    firsts: dict[str, str] = {}
    for label in labels.tolist() if len(labels) <= MAX_COMPARED_LABELS else ():
        first = firsts.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip(".,;") or label, label)
        if folded(first) != folded(label):
            return first, label
    return None


def matches(text: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    """Which cells the pattern matches from end to end."""
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$").fill_null(False))


def among(text: pa.Array | pa.ChunkedArray, words: Collection[str]) -> np.ndarray:
    return np.asarray(pc.is_in(text, pa.array(words, pa.string())))


class Cells:
    """A column's cells. `text` holds the distinct spellings, and `codes` each row's place among them.

    `cell_format` supplies the user's missing-value words and date format. With `allow_booleans`, true and false are
    the numbers 1 and 0: a column that was numeric in training may be Boolean in another file.
    """

    def __init__(
        self, column: pd.Series, cell_format: CellFormat = DEFAULT_FORMAT, *, allow_booleans: bool = False
    ) -> None:
        self.cell_format = cell_format
        self.allow_booleans = allow_booleans
        self.name = column.name
        self.column = column
        self._fractions: set[str] = set()

    @cached_property
    def rows(self) -> pa.ChunkedArray:
        """Every row's text, untrimmed."""
        column = self.column
        if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "iufbM":
            codes, distinct = pd.factorize(column)
            return pa.chunked_array([self._spell(list(distinct.array)).take(pa.array(codes, mask=codes < 0))])
        if pd.api.types.infer_dtype(column) == "string":
            try:
                text = pa.array(column, from_pandas=True)
                return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])
            except UnicodeError, pa.ArrowException:
                pass  # half a surrogate pair, or pd.NaT among the text
        return pa.chunked_array([self._spell(column.tolist())])

    def _spell(self, cells: list[object]) -> pa.Array:
        text = [format_cell(cell) for cell in cells]
        self._fractions = {t for t, cell in zip(text, cells, strict=True) if isinstance(cell, FRACTIONS)}
        return pa.array(text, pa.string())

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.rows.dictionary_encode(null_encoding="encode").combine_chunks()

    @cached_property
    def codes(self) -> np.ndarray:
        return self._encoded.indices.to_numpy()

    @cached_property
    def _trimmed(self) -> pa.Array:
        return pc.utf8_trim(self._encoded.dictionary.fill_null(""), PADDING)

    @cached_property
    def text(self) -> pa.Array:
        text = self._trimmed
        is_ascii = pc.string_is_ascii(text)
        if not is_ascii.false_count:
            return text
        accented = pc.invert(is_ascii)
        composed = [cell_text(cell) for cell in text.filter(accented).to_pylist()]
        return pc.replace_with_mask(text, accented, pa.array(composed, text.type))

    @property
    def unnormalized_spellings(self) -> tuple[str, ...]:
        """The trimmed spellings that are in neither NFC nor NFD."""
        if self.text is self._trimmed:
            return ()
        return select_unnormalized(self._trimmed.filter(pc.not_equal(self._trimmed, self.text)).to_pylist())

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.text))

    @cached_property
    def present(self) -> np.ndarray:
        """Which spellings are not a way to write "missing"."""
        return ~among(pc.ascii_lower(self.text), MISSING_MARKERS | self.cell_format.na_words)

    @property
    def from_numbers(self) -> np.ndarray:
        """Which spellings were number objects, whose point is a decimal point in any country."""
        return among(self.text, self._fractions)

    def error(self, faulty: np.ndarray, problem: str, remedy: str) -> CellError:
        """The error for the first row that has one of the faulty spellings."""
        position = int(faulty[self.codes].argmax())
        return CellError(self.name, position, self.text[self.codes[position]].as_py(), problem, remedy)

    def _get_labels(self, missing_labels: Collection[str]) -> pa.Array:
        """Return each spelling's label, or null if it is missing."""
        text = self.text
        if pc.ends_with(text, ".0").true_count:
            text = pc.replace_substring_regex(text, f"^{INTEGER_WITH_POINT}$", r"\1")
        is_missing = among(text, missing_labels)
        if self.cell_format.na_values:
            is_missing = is_missing | among(pc.ascii_lower(text), self.cell_format.na_words)
        return pc.if_else(is_missing, None, text) if is_missing.any() else text

    def categories(self, missing_labels: Collection[str] = NO_VALUE) -> tuple[pd.Categorical, bool]:
        """The column as sorted categories, and whether any label was spelled in several ways."""
        text = self._get_labels(missing_labels)
        labels = text.drop_null().unique().sort()
        indices = pc.index_in(text, labels).fill_null(-1).to_numpy()
        has_merges = len(labels) < len(text) - text.null_count
        categories = pd.Index(labels.to_pandas())
        return pd.Categorical.from_codes(indices[self.codes], categories, validate=False), has_merges


def select_unnormalized(spellings: Iterable[str]) -> tuple[str, ...]:
    """Return the trimmed spellings that are in neither Unicode normal form NFC nor NFD."""
    trimmed = (text.strip(PADDING) for text in spellings if not unicodedata.is_normalized("NFC", text))
    return tuple(dict.fromkeys(text for text in trimmed if not unicodedata.is_normalized("NFD", text)))


def clean_categorical(
    column: pd.Series, missing_labels: Collection[str], na_words: Collection[str]
) -> pd.Series | pd.Categorical:
    """Return a categorical column with clean labels, in their own order."""
    categorical = column.array
    categories = categorical.categories.tolist()
    labels = [label_text(category) for category in categories]
    kept = [None if label in missing_labels or (na_words and folded(label) in na_words) else label for label in labels]
    if kept == list(map(format_cell, categories)):
        return column
    codes, distinct = pd.factorize(pd.array(kept, dtype="str"))
    return pd.Categorical.from_codes(recode(categorical.codes, codes), distinct, categorical.ordered)


def holds(column: pd.Series, text: str) -> np.ndarray:
    """Which cells hold just this text. An empty cell holds ""."""
    return np.asarray(pc.equal(pc.utf8_trim(Cells(column).rows, PADDING), text).fill_null(not text))
