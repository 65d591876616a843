"""Parse delimited text into grids of cells.

Arrow parses a block in which every line is one full row, and `csv.reader` any other. Both give the same
cells, so the result does not depend on where the blocks end.
"""

import codecs
import csv
import io
from collections.abc import Iterator
from itertools import batched, islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.core.errors import FileError
from workbench.io.context import ReadContext
from workbench.io.dialect import MAX_CELL_CHARACTERS, Dialect, detect_dialect
from workbench.io.grid import Grid
from workbench.io.iterators import mark_last, peek_bytes
from workbench.io.limits import check_shape, check_size

HEAD_BYTES = 4 << 20
BATCH_ROWS = 5_000
MAX_ROW_BYTES = 4 * MAX_CELL_CHARACTERS
COUNTED_BYTES = 1 << 18


def iter_text_grids(blocks: Iterator[bytes], context: ReadContext) -> Iterator[Grid]:
    """Yield the rows in UTF-8 `blocks`, one grid per block."""
    head, blocks = peek_bytes(blocks, HEAD_BYTES)
    if len(head) == HEAD_BYTES:
        head = head[: _find_last_line_end(head) or None]
    dialect, column_count = detect_dialect(head.decode("utf-8-sig", errors="ignore"), context)
    check_size(column_count, "columns")
    row_count = 0
    remainder = b""
    for block, is_last in mark_last(blocks):
        data = remainder + block
        if is_last and not data.endswith((b"\n", b"\r")):
            data += b"\n"
        end = len(data) if is_last else _find_last_line_end(data)
        lines = data[:end] if row_count else data[:end].removeprefix(codecs.BOM_UTF8)
        grid, open_row = _parse_lines(lines, dialect, column_count, row_count)
        row_count += len(grid)
        remainder = open_row + data[end:]
        if (is_last and remainder) or len(remainder) > MAX_ROW_BYTES:
            raise _make_quote_error(row_count)
        if len(grid):
            yield grid


def _find_last_line_end(data: bytes) -> int:
    """Return the offset after the last line end. A final CR may be the first half of a CRLF."""
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1


def _count_bytes(data: bytes, character: str) -> int:
    """Count `character`, several times as fast as `bytes.count`."""
    codes = np.frombuffer(data, np.uint8)
    offsets = range(0, len(codes), COUNTED_BYTES)
    return sum(int(np.count_nonzero(codes[offset : offset + COUNTED_BYTES] == ord(character))) for offset in offsets)


def _parse_lines(data: bytes, dialect: Dialect, column_count: int, first_row: int) -> tuple[Grid, bytes]:
    """Return the complete rows in `data`, and the start of a last row whose quote is still open."""
    line_count = _count_bytes(data, "\n") or _count_bytes(data, "\r")
    check_shape(line_count, column_count)
    schema = pa.schema((str(index), pa.string()) for index in range(column_count))
    open_lines: list[str] = []
    table = _parse_with_arrow(data, dialect, schema, line_count)
    if table is None:
        table, widths = _collect_rows(_iter_rows(data, dialect, first_row, open_lines), schema)
    else:
        widths = np.full(len(table), column_count)
    cells = table.to_pandas(types_mapper=pd.ArrowDtype)
    cells.index += first_row
    return Grid(cells, widths), "".join(open_lines).encode()


def _parse_with_arrow(data: bytes, dialect: Dialect, schema: pa.Schema, line_count: int) -> pa.Table | None:
    """Return the rows by Arrow's parallel parser, or None unless every line is one full row."""
    if dialect.skips_spaces or data.startswith(codecs.BOM_UTF8):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=schema.names, block_size=1 << 22),
            pyarrow.csv.ParseOptions(delimiter=dialect.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != line_count:
        return None
    # Arrow raises no error for an unclosed quote. It takes the rest of its block as the cell.
    last_cells = (chunk[-1].as_py() or "" for chunk in table.columns[-1].chunks if len(chunk))
    return None if any(cell.endswith(("\n", "\r")) for cell in last_cells) else table


def _iter_rows(data: bytes, dialect: Dialect, first_row: int, row_lines: list[str]) -> Iterator[list[str]]:
    """Yield the complete rows in `data`, and leave the lines of an incomplete last row in `row_lines`."""
    is_exhausted = False

    def iter_lines() -> Iterator[str]:
        nonlocal is_exhausted
        for line in io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=""):
            row_lines.append(line)
            yield line
        is_exhausted = True

    row_index = first_row
    try:
        for row in dialect.create_reader(iter_lines()):
            if is_exhausted:
                return
            if len(row_lines) > 1:  # Two stray quotes would otherwise merge the rows between them.
                next(dialect.create_reader(row_lines, strict=True))
            row_lines.clear()
            row_index += 1
            yield row
    except csv.Error as error:
        raise _make_quote_error(row_index) from error


def _collect_rows(rows: Iterator[list[str]], schema: pa.Schema) -> tuple[pa.Table, np.ndarray]:
    """Return `rows` truncated or padded to the schema, and their original lengths."""
    batches = []
    widths: list[int] = []
    for batch in batched(rows, BATCH_ROWS, strict=False):
        widths += map(len, batch)
        check_shape(len(widths), len(schema))
        columns = islice(zip_longest(*batch, [""] * len(schema)), len(schema))
        arrays = [pa.array(cells[:-1], pa.string()) for cells in columns]
        batches.append(
            pa.record_batch([pc.if_else(pc.equal(array, ""), None, array) for array in arrays], schema=schema)
        )
    return pa.Table.from_batches(batches, schema), np.array(widths, dtype=np.int64)


def _make_quote_error(row_index: int) -> FileError:
    return FileError(
        f"Row {row_index + 1} has a quote that is not closed where its cell ends, or a cell of over "
        f"{MAX_CELL_CHARACTERS:,} characters; correct that row."
    )
