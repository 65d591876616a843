"""SAS, Stata and SPSS files, by pyreadstat."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from workbench.core.cells.frames import match_columns
from workbench.core.errors import FileError
from workbench.io.containers import get_file_size, translate_read_errors
from workbench.io.context import ReadContext
from workbench.io.records import check_declared_shape
from workbench.io.value_labels import ValueLabels

READ_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
    "Stata": pyreadstat.read_dta,
    "SPSS": pyreadstat.read_sav,
    "SPSS portable": pyreadstat.read_por,
}
READ_ERRORS = (
    pyreadstat.ReadstatError,
    pyreadstat.PyreadstatError,
    pa.ArrowException,
    ValueError,
    OverflowError,
    OSError,
    MemoryError,
)
ARROW_TYPES = {"string": pa.string(), "double": pa.float64(), "float": pa.float32()}
XPORT_RECORD_BYTES = 80
BATCH_CELLS = 8_000_000  # pyreadstat makes a Python object of each cell.
# By package: a pattern of display formats, the epoch, and the numpy unit. pyreadstat's own conversion
# leaves months, quarters and most custom formats as numbers, and its type varies with a chunk's values.
DATE_FORMATS = {
    "SAS": [
        (r"(?:DATETIME|DATEAMPM|MDYAMPM|(?:[EB]|IS)8601D[TNZ]|DT(?:DATE|MONYY|WKDATX)|NLDATM)[\d.]*", "1960", "s"),
        (r"(?:DATE|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]|JULIAN|(?:[EB]|IS)8601DA|NLDATE)[\d.]*", "1960", "D"),
        (r"(?:DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?[\d.]*", "1960", "D"),
    ],
    "Stata": [
        (r"%-?t[cC].*", "1960", "ms"),
        (r"%-?t?d.*", "1960", "D"),
        (r"%-?tm.*", "1960", "M"),
        (r"%-?tq.*", "1960", "3M"),
        (r"%-?th.*", "1960", "6M"),
    ],
    "SPSS": [(r"(?:[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*", "1582-10-14", "s")],
}
MICROSECONDS = {"ms": 1e3, "s": 1e6, "D": 86_400e6}
MAX_DATE_OFFSET = 12_000 * 366 * MICROSECONDS["D"]


def iter_statistical_tables(format_name: str, file: IO[bytes], context: ReadContext) -> Iterator[pa.Table]:
    """Yield the rows of a file in one of `READ_FUNCTIONS`, with value labels and declared missing values."""
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if context.options.encoding and format_name != "SPSS portable":
        options["encoding"] = context.options.encoding

    def read(**selection: Any) -> tuple[dict[str, Any], Any]:
        file.seek(0)
        return READ_FUNCTIONS[format_name](file, **options, **selection)

    with translate_read_errors(format_name, READ_ERRORS):
        if format_name == "SAS transport" and get_file_size(file) % XPORT_RECORD_BYTES:  # It declares no row count.
            raise ValueError(f"its size is not a multiple of {XPORT_RECORD_BYTES} bytes")
        metadata = read(metadataonly=True, **({"user_missing": True} if format_name == "SPSS" else {}))[1]
        check_declared_shape(metadata.number_rows or 0, len(metadata.column_names), context)
        if not all(metadata.column_names) or not metadata.column_names:
            raise ValueError("a variable has no name")
        date_units = _find_date_columns(format_name.split()[0], metadata)
        expected_numbers = [name for name, column_type in context.column_types.items() if column_type == "number"]
        number_columns = match_columns(pd.Index(metadata.column_names), expected_numbers).values()
        labels = ValueLabels(metadata, excluded={*date_units, *number_columns})
        chunk_rows = context.get_chunk_rows(len(metadata.column_names)) or BATCH_CELLS // len(metadata.column_names)
        iter_tables = partial(_iter_raw_tables, read, metadata, chunk_rows)

        # Whether a column is categorical depends on all of its values, so they are scanned first.
        tables = iter_tables(metadata.column_names)
        first = next(tables, None)
        if first is None:
            return
        if labels.candidates:
            labels.fit([first] if len(first) < chunk_rows else iter_tables(labels.candidates), context)
        for table in chain(iter([first]), tables):
            columns = {}
            for name, column in zip(table.column_names, table.columns, strict=True):
                if name in date_units:
                    columns[name] = _convert_dates(name, column, *date_units[name])
                else:
                    columns[name] = labels.transform(name, column)
            yield pa.table(columns)


def _iter_raw_tables(read: Callable[..., Any], metadata: Any, chunk_rows: int, names: list[str]) -> Iterator[pa.Table]:
    selection = {} if names == metadata.column_names else {"usecols": names}
    row_count = 0
    while True:
        values = read(row_offset=row_count, row_limit=chunk_rows, **selection)[0]
        columns = {}
        for name in names:
            column_type = ARROW_TYPES.get(metadata.readstat_variable_types[name], pa.int64())
            column = pa.array(values.pop(name, []), column_type, from_pandas=True)
            if column_type == pa.string():  # These formats store a missing string as an empty one.
                column = pc.if_else(pc.equal(column, ""), None, column)
            columns[name] = column
        table = pa.table(columns)
        row_count += len(table)
        if len(table):
            yield table
        if len(table) < chunk_rows or row_count == metadata.number_rows:
            break
    if row_count < (metadata.number_rows or 0):
        raise ValueError(f"it declares {metadata.number_rows:,} rows and has {row_count:,}")


def _find_date_columns(package: str, metadata: Any) -> dict[str, tuple[str, str]]:
    """Return the epoch and the unit of each numeric column that has a date format."""
    return {
        name: (epoch, unit)
        for name, display_format in metadata.original_variable_types.items()
        for pattern, epoch, unit in DATE_FORMATS[package]
        if re.fullmatch(pattern, display_format or "") and metadata.readstat_variable_types[name] != "string"
    }


def _convert_dates(name: str, column: pa.ChunkedArray, epoch: str, unit: str) -> pa.Array:
    values = np.asarray(column, np.float64)
    is_missing = np.isnan(values)
    values = np.where(is_missing, 0.0, values)
    if (np.abs(values) > MAX_DATE_OFFSET / MICROSECONDS.get(unit, 184 * MICROSECONDS["D"])).any():
        raise FileError(f"Column {name!r} has a date format, but holds a number that is no date; correct its format.")
    if unit in MICROSECONDS:
        offsets = np.rint(values * MICROSECONDS[unit]).astype(np.int64).astype("timedelta64[us]")
    else:
        offsets = np.floor(values).astype(np.int64).astype(f"timedelta64[{unit}]")
    return pa.array((np.datetime64(epoch) + offsets).astype("datetime64[us]"), mask=is_missing)
