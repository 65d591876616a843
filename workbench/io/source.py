"""Read a file's cells, without parsing them."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.core.errors import FileError, naming
from workbench.io.containers import COPY_BYTES, get_file_size, iter_file_blocks, join_blocks, open_file
from workbench.io.context import ReadContext
from workbench.io.context import SourceOptions as SourceOptions
from workbench.io.formats import iter_file_chunks
from workbench.io.limits import check_size


def read_cells(
    path: Path,
    options: SourceOptions,
    column_types: Mapping[str, str | None] | None = None,
    is_required: Callable[[str], bool] | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Return a file's named columns, indexed by 0-based row number in the file, and notes on what was skipped.

    See `ReadContext` for `column_types` and `is_required`.
    """
    context = ReadContext(options, column_types=column_types or {}, is_required=is_required)
    [cells] = iter_file_chunks(path, context)
    if context.redundant_columns:
        cells = cells.drop(columns=context.redundant_columns)
    return cells, context.notes


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, which is UTF-8 with or without a byte-order mark."""
    with naming(path), open_file(path) as file:
        check_size(get_file_size(file), "bytes after unpacking")
        content = join_blocks(iter_file_blocks(file, COPY_BYTES))
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(f"{path} is not UTF-8 text (line {line}), which TOML requires; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise FileError(f'{path} is not valid TOML: {error}. Text needs straight quotes, as in "word".') from None
