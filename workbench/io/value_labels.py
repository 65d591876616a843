"""Apply the value labels and measurement levels of a Stata or SPSS file."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.errors import listing
from workbench.core.spelling import cell_text
from workbench.io.context import ReadContext

MAX_NOMINAL_CODES = 50  # SPSS also marks variables as nominal by default, so more codes than this stay numbers.


class ValueLabels:
    """Converts coded columns to categories, by one decision per column for the whole file.

    A column is categorical if it has two or more labels and fewer unlabelled than labelled codes, or if it is
    declared nominal and has few codes. A number with a label or two, such as 99 for "refused", stays a number.

    Parameters
    ----------
    metadata : pyreadstat.metadata_container
    excluded : container of str
        Columns to leave as they are.
    """

    def __init__(self, metadata: Any, excluded: Container[str]) -> None:
        self._measures = metadata.variable_measure
        self._labels = {
            name: _get_valid_labels(metadata, name) for name in metadata.column_names if name not in excluded
        }
        self.candidates = [name for name, labels in self._labels.items() if labels or self._is_nominal(metadata, name)]
        self._categories: dict[str, tuple[list[Any], pa.Array]] = {}

    def fit(self, tables: Iterable[pa.Table], context: ReadContext) -> None:
        """Choose the categorical columns from all values of `candidates`, and add notes."""
        unlabelled: dict[str, set[Any]] = {name: set() for name in self.candidates}
        for table in tables:
            for name, codes in unlabelled.items():
                if len(codes) <= self._get_code_limit(name):
                    codes.update(table[name].drop_null().unique().to_pylist() - self._labels[name].keys())
        for name, codes in unlabelled.items():
            if len(codes) <= self._get_code_limit(name):
                self._categories[name] = _create_categories(self._labels[name], codes)

        if labelled := [name for name in self._categories if self._labels[name]]:
            context.add_note(f"Replaced codes by their value labels in {listing(labelled)}.")
        if nominal := [name for name in self._categories if not self._labels[name]]:
            context.add_note(f"Read {listing(nominal)} as categories, since the file declares them nominal.")
        for name in self.candidates:
            if self._labels[name] and name not in self._categories:
                pairs = (f"{cell_text(code)} = {label!r}" for code, label in self._labels[name].items())
                context.add_note(
                    f"Kept the values of {name!r}, since only some have labels ({listing(pairs, quote=False)}); "
                    "if those mean missing, pass --na-values."
                )

    def transform(self, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
        """Return `column` as categories in the order of their codes, or unchanged."""
        if name not in self._categories:
            return column
        codes, labels = self._categories[name]
        if not pa.types.is_string(column.type):
            column = pc.add(column.cast(pa.float64()), 0.0)  # Adding zero turns -0.0 into 0.0.
        indices = pc.index_in(column, pa.array(codes, column.type)).combine_chunks()
        return pa.DictionaryArray.from_arrays(indices, labels, ordered=self._measures.get(name) == "ordinal")

    def _is_nominal(self, metadata: Any, name: str) -> bool:
        return self._measures.get(name) == "nominal" and metadata.readstat_variable_types[name] != "string"

    def _get_code_limit(self, name: str) -> int:
        """Return the most unlabelled codes that a categorical column can have, or -1 if it cannot be one."""
        label_count = len(self._labels[name])
        limit = label_count - 1 if label_count > 1 else -1
        return max(limit, MAX_NOMINAL_CODES) if self._measures.get(name) == "nominal" else limit


def _get_valid_labels(metadata: Any, name: str) -> dict[Any, str]:
    """Return a column's labels, without those of its declared missing values."""
    is_text = metadata.readstat_variable_types[name] == "string"
    missing_ranges = metadata.missing_ranges.get(name, [])
    labels = {}
    for code, label in metadata.variable_value_labels.get(name, {}).items():
        if isinstance(code, str) != is_text or code != code:  # Stata's .a to .z, and SPSS's system-missing value
            continue
        if not any(bounds["lo"] <= code <= bounds["hi"] for bounds in missing_ranges):
            labels[code] = cell_text(label) or cell_text(code)
    return labels


def _create_categories(labels: dict[Any, str], unlabelled_codes: set[Any]) -> tuple[list[Any], pa.Array]:
    """Return the sorted codes and their labels. Codes that share a label stay distinct."""
    codes = sorted([*labels, *unlabelled_codes])
    texts = [labels.get(code, cell_text(code)) for code in codes]
    counts = Counter(texts)
    texts = [
        f"{text} ({cell_text(code)})" if counts[text] > 1 and code in labels else text
        for code, text in zip(codes, texts, strict=True)
    ]
    return codes, pa.array(texts, pa.string())
