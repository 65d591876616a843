"""Writing tables as CSV or Parquet, and JSON documents."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from workbench.core.errors import FileError
from workbench.io.output import OutputGuard


def _as_text(column: pd.Series) -> pa.Array:
    """With an apostrophe before any text that a spreadsheet would run as a formula, unless it is just a number."""
    codes = None
    if not (isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_string(column.dtype.pyarrow_dtype)):
        codes, labels = pd.factorize(column)
    texts = pa.array(column) if codes is None else pa.array(map(str, labels), pa.string())
    runs = pc.match_substring_regex(texts, r"^[=+\-@\t\r]")
    if pc.any(runs).as_py():
        runs = pc.and_not(runs, pc.match_substring_regex(texts, r"^[+-]?[\d.]+$"))
        texts = pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)
    return texts if codes is None else texts.take(pa.array(np.maximum(codes, 0), mask=codes < 0))


def _append_csv(frame: pd.DataFrame, file: IO[bytes]) -> None:
    if not file.tell():  # Arrow would put every name in quotes.
        names = _as_text(pd.Series(list(frame), dtype=object)).to_pylist()
        file.write(pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n").encode())
    columns = [pa.array(c, from_pandas=True) if c.dtype.kind in "biufM" else _as_text(c) for _, c in frame.items()]
    table = pa.table(columns, names=[str(position) for position in range(len(columns))])
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, batch_size=16_384))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    write_csv_chunks([frame], path)


def write_csv_chunks(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    """Write frames with the same columns as one CSV file."""
    with path.open("wb") as file:
        for chunk in chunks:
            _append_csv(chunk, file)


def write_text(text: str, path: Path) -> None:
    """Write UTF-8 with LF line ends. The undecodable bytes of a file name are written as escape sequences."""
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def write_json(content: object, path: Path) -> None:
    write_text(json.dumps(content, indent=2) + "\n", path)


def write_table(parts: Iterable[pd.DataFrame], path: Path, guard: OutputGuard) -> int:
    """One table from its parts, as UTF-8 CSV or as Parquet. Returns the number of rows."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise FileError(f"{path} must end in .csv or .parquet, which sets its format.")
    rows = 0
    writer = None
    with guard.stage_file(path) as staged_path, staged_path.open("wb") as file, ExitStack() as closing:
        for part in parts:
            rows += len(part)
            if path.suffix.lower() == ".csv":
                _append_csv(part, file)
                continue
            table = pa.table(dict(part.items()))
            if writer is None:  # A later part may have more labels than the first one's codes can hold.
                wide = [
                    f.with_type(pa.dictionary(pa.int32(), f.type.value_type, f.type.ordered))
                    if pa.types.is_dictionary(f.type)
                    else f
                    for f in table.schema
                ]
                writer = closing.enter_context(pyarrow.parquet.ParquetWriter(file, pa.schema(wide)))
            writer.write_table(table.cast(writer.schema))
    return rows
