"""Read a file in chunks, so that memory does not grow with its length."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from workbench.io.context import ReadContext, SourceOptions
from workbench.io.formats import iter_file_chunks
from workbench.io.iterators import mark_last

PART_BYTES = 8 << 20
PART_CELLS = 4_000_000


def iter_cell_chunks(
    path: Path,
    options: SourceOptions,
    column_types: Mapping[str, str | None] | None = None,
    is_required: Callable[[str], bool] | None = None,
) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """Yield the rows and notes of `read_cells`, in chunks of bounded size. A workbook is one chunk.

    The notes come with the last chunk. All chunks have the same columns and stored types. So they include the
    empty unnamed columns and identical copies that `read_cells` drops, and integers with nulls stay integers.
    """
    context = ReadContext(options, PART_BYTES, PART_CELLS, column_types or {}, is_required)
    for cells, is_last in mark_last(iter_file_chunks(Path(path), context)):
        yield cells, context.notes if is_last else []
