"""The input columns of a model: their types, and a table held as one array under those types."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from workbench.core.arrays import Array, take_rows
from workbench.core.cells import to_dates, to_numbers
from workbench.core.cells.evidence import Evidence
from workbench.core.cells.formats import DEFAULT_FORMAT, CellFormat, Parser, get_cell_format
from workbench.core.cells.frames import match_columns
from workbench.core.cells.reconcile import match_parsed_labels, reconcile_numbers
from workbench.core.cells.table import get_column_type
from workbench.core.cells.text import CellError, combine_cell_errors
from workbench.core.cells.units import learn_scale
from workbench.core.errors import DataError, WorkbenchError, listing
from workbench.core.labels import UNSEEN, distinct_labels, label_text, match_labels, other_spellings
from workbench.core.spelling import NO_VALUE, folded
from workbench.core.state import require

TEXT_TYPES = ("string", "bytes", "mixed")  # as `infer_dtype` names them


@dataclass(frozen=True)
class Column:
    """An input column, and the parser that reads its cells in any later table."""

    name: str
    type: Literal["number", "category", "date"] = "number"
    levels: tuple[str, ...] = ()
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Other spellings seen in training, each with the level that it stands for."""
    cell_format: CellFormat = field(default=DEFAULT_FORMAT, compare=False, repr=False)
    """How the training cells were written. It is no part of the task's fingerprint."""
    special_codes: tuple[float, ...] = field(default=(), repr=False)
    """The encoded values that are codes, such as -9 for "no record", and not amounts. Features keep them unchanged."""

    @classmethod
    def learn(cls, values: pd.Series, outcome: Array | None = None) -> tuple[Column, Array]:
        """Type a column by its dtype, and encode it. Given outcomes, spellings that differ only by case merge."""
        name = str(values.name)
        column_type = get_column_type(values)
        cell_format = get_cell_format(values)
        if column_type != "category":
            column = cls(name, column_type, cell_format=cell_format)
            encoded = column.encode(values)
            if column_type == "number":
                column = replace(column, cell_format=learn_scale(cell_format, encoded))
            return column, encoded
        codes, labels = distinct_labels(values)
        spellings = {} if outcome is None else other_spellings(codes, labels, outcome)
        levels = tuple(label for label in labels if label not in spellings)
        column = cls(name, "category", levels, spellings, cell_format)
        return column, column._level_codes(codes, labels)

    @property
    def is_category(self) -> bool:
        return self.type == "category"

    @cached_property
    def parser(self) -> Parser:
        """What a file reader needs to read this column as `encode` does."""
        return Parser(self.type, self.cell_format, self.missing_labels)

    def encode(self, values: pd.Series, evidence: Evidence | None = None) -> Array:
        """Numbers, days since 1970, or level codes (`UNSEEN` for a new label). Missing is NaN."""
        if self.type == "number":
            numbers = to_numbers(values, self.cell_format, evidence)
            return reconcile_numbers(numbers, values, self.cell_format, evidence)
        if self.type == "date":
            dates = to_dates(values, self.cell_format, evidence)
            return (dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        codes = self._level_codes(*distinct_labels(values, self.missing_labels))
        if values.dtype.kind in "iufM" and (is_unseen := codes == UNSEEN).any():
            parsed_codes = match_parsed_labels(values, self.codes)
            if parsed_codes is not None:
                return np.where(is_unseen, parsed_codes, codes)
        return codes

    def encode_value(self, value: Any) -> float | None:
        """Return one encoded value, or None if it is missing or the column cannot hold it."""
        try:
            code = float(self.encode(pd.Series([value], name=self.name))[0])
        except WorkbenchError:
            return None
        return None if np.isnan(code) or (self.is_category and code == UNSEEN) else code

    def encode_special_codes(self, values: Iterable[Any]) -> tuple[float, ...]:
        """Return the distinct encodings of those `values` that the column can hold."""
        codes = (self.encode_value(value) for value in values)
        return tuple(dict.fromkeys(code for code in codes if code is not None))

    def mask_special_codes(self, encoded: Array) -> Array:
        """Return `encoded` with NaN for the special codes of a number, so that only amounts remain."""
        if self.is_category or not self.special_codes:
            return encoded
        return np.where(np.isin(encoded, self.special_codes), np.nan, encoded)

    @cached_property
    def codes(self) -> dict[str, int]:
        """Of every level and spelling."""
        codes = {level: code for code, level in enumerate(self.levels)}
        codes |= {spelling: codes[level] for spelling, level in self.spellings.items()}
        for label, code in list(codes.items()):  # A format 1 model may hold labels that were not cleaned.
            codes.setdefault(label_text(label) or label, code)
        return codes

    @cached_property
    def missing_labels(self) -> frozenset[str]:
        """The clean labels that are missing values. The user's `na_values` are in `cell_format`."""
        return NO_VALUE - self.codes.keys()

    def _level_codes(self, codes: Array, labels: list[str]) -> Array:
        level_codes = np.append(match_labels(labels, self.codes), np.nan)  # The code for missing is -1.
        if na_words := self.cell_format.na_words:
            level_codes[[index for index, label in enumerate(labels) if folded(label) in na_words]] = np.nan
        return level_codes.take(codes)

    def clean_cells(self, cells: pd.Series, encoded: Array) -> Any:
        """Return `cells` with text replaced by the numbers, dates or levels in `encoded`, and other dtypes kept."""
        if self.type == "number":
            is_unchanged = is_numeric_dtype(cells.dtype) and np.array_equal(
                cells.to_numpy(np.float64, na_value=np.nan), encoded, equal_nan=True
            )
            return cells if is_unchanged else encoded
        if self.type == "date":
            return cells if cells.dtype.kind == "M" else self.decode(encoded)
        is_categorical = isinstance(cells.dtype, pd.CategoricalDtype)
        if pd.api.types.infer_dtype(cells.cat.categories if is_categorical else cells) not in TEXT_TYPES:
            return cells
        labels = np.array([*self.levels, np.nan, np.nan], dtype=object)[self.slots(encoded)]
        is_unseen = encoded == UNSEEN
        labels[is_unseen] = [label_text(cell) for cell in cells[is_unseen]]
        if pd.Series(labels, dtype=object).equals(cells.astype(object)):
            return cells
        if is_categorical:
            return pd.Categorical(labels, [*self.levels, *pd.unique(labels[is_unseen])], cells.cat.ordered)
        return pd.Series(labels, dtype=object if cells.dtype == object else "str")

    def decode(self, encoded: Array) -> Any:
        """The way back. A label that was unseen becomes missing."""
        if self.type == "date":
            return pd.to_datetime((encoded * 86400).round(3), unit="s")
        if self.is_category:
            return pd.Categorical.from_codes(np.where(encoded >= 0, encoded, -1).astype(np.intp), self.levels)
        return encoded

    def slots(self, encoded: Array) -> Array:
        """Level codes fit for indexing: missing follows the last level, and unseen follows that."""
        count = len(self.levels)
        return np.where(encoded >= 0, encoded, count + (encoded < 0)).astype(np.intp)

    def validate_state(self) -> None:
        """Raise StateError unless the type, the levels and the spellings agree."""
        levels = set(self.levels)
        require(self.type in ("number", "category", "date"), "a column has an unknown type")
        require(self.is_category or not levels, "only a category has levels")
        require(len(levels) == len(self.levels), "a column's levels must be distinct")
        require(levels.issuperset(self.spellings.values()), "a spelling must stand for a level")
        codes = set(self.special_codes)
        require(len(codes) == len(self.special_codes), "a column's special codes must be distinct")
        require(np.isfinite(self.special_codes).all(), "a column's special codes must be finite")
        require(not self.is_category or codes <= set(range(len(levels))), "a special code names no level")
        self.cell_format.validate_state()


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def types(self) -> dict[str, str]:
        return {column.name: column.type for column in self.columns}

    @property
    def parsers(self) -> dict[str, Parser]:
        """By column name, for `read_table`."""
        return {column.name: column.parser for column in self.columns}

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def special_code_indices(self) -> list[int]:
        """The indices of the numeric columns that have special codes."""
        return [index for index, column in enumerate(self.columns) if column.special_codes and not column.is_category]

    def mask_special_codes(self, values: Array) -> Array:
        """Return the matrix `values`, or a copy with NaN for the special codes of its numeric columns."""
        if not self.special_code_indices:
            return values
        amounts = values.copy(order="K")
        for index in self.special_code_indices:
            amounts[:, index] = self.columns[index].mask_special_codes(values[:, index])
        return amounts

    def encode(self, frame: pd.DataFrame, needed: Schema | None = None) -> Features:
        """Take the columns by name, and force each to its recorded type. Any that is not `needed` is left missing."""
        names = (needed or self).names
        matched = match_columns(frame.columns, names)
        renamed = {own_name: name for name, own_name in matched.items() if own_name != name}
        absent = [name for name in names if name not in matched]
        absent += [name for own_name, name in renamed.items() if own_name in self.positions]
        if absent:
            message = f"The table lacks columns that the model needs: {listing(absent)}."
            if not matched:
                message += f" It has {listing(frame.columns)}; check its header."
            raise DataError(message)
        parsers = {own_name: self.columns[self.positions[name]].parser for name, own_name in matched.items()}
        evidence = Evidence(partial(iter, [frame]), parsers)
        values = np.empty((len(frame), len(self)), order="F")
        errors = []
        for position, column in enumerate(self.columns):
            own_name = matched.get(column.name)
            try:
                values[:, position] = np.nan if own_name is None else column.encode(frame[own_name], evidence)
            except CellError as error:
                errors.append(error)
        if errors:
            raise combine_cell_errors(errors)
        if renamed:
            frame = frame.rename(columns=renamed)
        return Features(values, self, frame)

    def validate_column(self, column: Column) -> None:
        """Raise StateError unless `column` is one of these columns."""
        index = self.positions.get(column.name)
        require(index is not None and self.columns[index] == column, "a column differs from the model's schema")


@dataclass(frozen=True, eq=False)
class Features:
    """Rows of input columns as one float array, which is far cheaper to slice than a frame."""

    values: Array
    schema: Schema
    source: pd.DataFrame | None = None
    source_rows: Array | None = None

    @classmethod
    def learn(cls, frame: pd.DataFrame, outcome: Array | None = None) -> Features:
        """A typed frame, under the schema that its own columns give."""
        values, columns = np.empty(frame.shape, order="F"), []
        for position, (_, cells) in enumerate(frame.items()):
            column, values[:, position] = Column.learn(cells, outcome)
            columns.append(column)
        return cls(values, Schema(tuple(columns)), frame)

    def __len__(self) -> int:
        return len(self.values)

    def column(self, name: str) -> Array:
        return self.values[:, self.schema.positions[name]]

    def take(self, rows: Array) -> Features:
        source_rows = rows if self.source_rows is None else self.source_rows[rows]
        return Features(take_rows(self.values, rows), self.schema, self.source, source_rows)

    def part(self, rows: slice) -> Features:
        """A view of consecutive rows, without their source."""
        return Features(self.values[rows], self.schema)

    def only(self, positions: Sequence[int]) -> Features:
        schema = Schema(tuple(self.schema.columns[position] for position in positions))
        return replace(self, values=self.values.T[list(positions)].T, schema=schema)

    def shuffled(self, position: int, order: Array, source: pd.DataFrame) -> Features:
        """These rows with one column put in another order. `source` is their `to_frame()`."""
        values, name = self.values.copy(order="K"), self.schema.columns[position].name
        values[:, position] = values[order, position]
        source = source.copy(deep=False)
        source[name] = source[name].take(order).set_axis(source.index)
        return Features(values, self.schema, source)

    def to_frame(self) -> pd.DataFrame:
        """The rows with the user's dtypes, and with their text parsed."""
        if self.source is None:
            return pd.DataFrame(
                {column.name: column.decode(cells) for column, cells in zip(self.schema, self.values.T, strict=True)}
            )
        frame = self.source.reindex(columns=self.schema.names)
        frame = (frame if self.source_rows is None else frame.take(self.source_rows)).reset_index(drop=True)
        for position, column in enumerate(self.schema):
            cells = frame[column.name]
            if (cleaned := column.clean_cells(cells, self.values[:, position])) is not cells:
                frame[column.name] = cleaned
        return frame
