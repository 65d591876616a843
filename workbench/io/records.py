"""Turn the Arrow tables of a typed format into chunks of cells."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.cells.arrow import PANDAS_INDEX_PREFIX, convert_arrow_table
from workbench.core.errors import FileError, counted
from workbench.core.spelling import PADDING
from workbench.io.columns import iter_named_chunks
from workbench.io.context import ReadContext
from workbench.io.limits import check_shape, check_size


def check_declared_shape(row_count: int, column_count: int, context: ReadContext) -> None:
    """Refuse a file whose metadata is past a limit, before any row is read."""
    check_shape(0 if context.is_chunked else row_count, column_count)


def iter_record_chunks(tables: Iterator[pa.Table], context: ReadContext) -> Iterator[pd.DataFrame]:
    """Yield the named rows of `tables`, which share one schema, without those that have no cell filled."""
    frames = _iter_frames(tables if context.is_chunked else _concatenate_tables(tables), context)
    first = next(frames, None)
    if first is None or not first.shape[1]:
        raise FileError("The file has no data rows; check the export that made it.")
    return iter_named_chunks(chain(iter([first]), frames), first.columns.tolist(), context)


def _concatenate_tables(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    collected = []
    row_count = 0
    byte_count = 0
    for table in tables:
        collected.append(table)
        row_count += len(table)
        byte_count += table.nbytes
        check_shape(row_count, table.num_columns)
        check_size(byte_count, "bytes after unpacking")
    if collected:
        yield pa.concat_tables(collected)


def _iter_frames(tables: Iterator[pa.Table], context: ReadContext) -> Iterator[pd.DataFrame]:
    row_count = 0
    blank_count = 0
    for table in tables:
        row_numbers = pd.RangeIndex(row_count, row_count + len(table))
        row_count += len(table)
        is_blank = _find_blank_rows(table)
        try:
            frame = convert_arrow_table(table, preserve_types=context.is_chunked)
        except (pa.ArrowException, ValueError, OverflowError, LookupError) as error:
            raise FileError(f"The file has a column that cannot be converted ({error}); write it as text.") from error
        frame.index = row_numbers
        if is_blank.any():
            blank_count += int(is_blank.sum())
            frame = frame[~is_blank]
        if len(frame):
            yield frame
    if blank_count:
        context.add_note(f"Skipped {counted(blank_count, 'blank row')}.")


def _find_blank_rows(table: pa.Table) -> np.ndarray:
    """Return a mask of the rows with no cell filled. In a table of one column, such a row is a missing value."""
    columns = [
        column
        for name, column in zip(table.column_names, table.columns, strict=True)
        if not name.startswith(PANDAS_INDEX_PREFIX)
    ]
    is_blank = np.full(len(table), len(columns) > 1)
    for column in columns:
        if not is_blank.any():
            break
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            is_blank &= np.asarray(pc.equal(pc.utf8_trim(column, PADDING), "").fill_null(True))
        else:
            is_blank &= np.asarray(column.is_null(nan_is_null=True))
    return is_blank
