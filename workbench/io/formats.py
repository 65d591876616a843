"""Identify a file's format by its first bytes, and dispatch to its reader. Extensions are often wrong."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

import pandas as pd

from workbench.core.errors import FileError
from workbench.core.paths import expand_path, resolve_path
from workbench.io import containers
from workbench.io.containers import COPY_BYTES, BlockReader, iter_file_blocks, spool_blocks
from workbench.io.context import ReadContext
from workbench.io.decoding import iter_utf8_blocks
from workbench.io.delimited import iter_text_grids
from workbench.io.isolation import iter_isolated_tables
from workbench.io.iterators import peek_bytes
from workbench.io.layout import iter_table_chunks
from workbench.io.limits import check_size
from workbench.io.records import iter_record_chunks

SIGNATURE_BYTES = 1000
SIGNATURES = {
    "Parquet": rb"PAR1.*\x00",  # A CSV's first column may be named PAR1.
    "Feather": rb"ARROW1\x00\x00|\xff\xff\xff\xff",
    "Feather 1": rb"FEA1\x00",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]@\(#\)",
    "SPSS portable": rb".{0,200}SPSS PORT FILE.{200,500}SPSSPORT",
}
ARFF_HEAD_BYTES = 1 << 20
ARFF_START = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s++|%[^\r\n]*+)*+@relation\s")


def iter_file_chunks(path: Path, context: ReadContext) -> Iterator[pd.DataFrame]:
    """Yield the named, unparsed rows of a file or a directory, indexed by 0-based row number."""
    if expand_path(path).is_dir():
        from workbench.io.columnar import iter_directory_tables

        yield from iter_record_chunks(iter_directory_tables(resolve_path(path), context), context)
        return
    with ExitStack() as stack:
        file = stack.enter_context(containers.open_file(path))
        if not file.seekable():
            file = stack.enter_context(spool_blocks(iter_file_blocks(file, COPY_BYTES), context))
        if not context.is_chunked:
            check_size(containers.get_file_size(file), "bytes after unpacking")
        read_packed = containers.find_packed_content(file, context)
        read_blocks = read_packed or partial(iter_file_blocks, file)
        format_name = _identify_format(next(read_blocks(SIGNATURE_BYTES), b""))
        if format_name is None:
            yield from _iter_text_chunks(read_blocks, read_packed is not None, context)
            return
        if read_packed is not None:
            file = stack.enter_context(spool_blocks(read_packed(COPY_BYTES), context))
        file.seek(0)
        yield from _iter_binary_chunks(format_name, file, context)


def _identify_format(start: bytes) -> str | None:
    return next((name for name, signature in SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)


def _iter_text_chunks(read_blocks: BlockReader, is_packed: bool, context: ReadContext) -> Iterator[pd.DataFrame]:
    def read_utf8_blocks() -> Iterator[bytes]:
        if is_packed and not context.is_chunked:
            return iter_utf8_blocks(iter([containers.join_blocks(read_blocks(COPY_BYTES))]), context)
        return iter_utf8_blocks(read_blocks(context.chunk_bytes or -1), context)

    head, blocks = peek_bytes(read_utf8_blocks(), ARFF_HEAD_BYTES)
    if ARFF_START.match(head):
        from workbench.io.weka import iter_arff_tables

        return iter_record_chunks(iter_arff_tables(blocks, context), context)
    return iter_table_chunks(
        iter_text_grids(blocks, context), lambda: iter_text_grids(read_utf8_blocks(), context), context
    )


def _iter_binary_chunks(format_name: str, file: IO[bytes], context: ReadContext) -> Iterator[pd.DataFrame]:
    """Import a format's library only when it is needed."""
    if format_name == "workbook":
        from workbench.io.workbook import iter_workbook_chunks

        check_size(containers.get_file_size(file), "bytes after unpacking")
        return iter_workbook_chunks(file.read(), context)
    if format_name == "Feather 1":
        raise FileError("The file is in version 1 of Feather, which Arrow has deprecated; write it in version 2.")
    if format_name in ("Parquet", "Feather"):
        from workbench.io.columnar import iter_feather_tables, iter_parquet_tables

        iter_tables = iter_parquet_tables if format_name == "Parquet" else iter_feather_tables
        return iter_record_chunks(iter_tables(file, context), context)
    return iter_record_chunks(iter_isolated_tables(format_name, file, context), context)
