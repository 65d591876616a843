"""Parquet files, directories of Parquet files, and Feather (Arrow IPC) files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from workbench.core.errors import FileError, naming
from workbench.io.containers import open_file, translate_read_errors
from workbench.io.context import ReadContext
from workbench.io.limits import check_size
from workbench.io.records import check_declared_shape

ARROW_ERRORS = (pa.ArrowException, OSError, ValueError)


def iter_parquet_tables(file: IO[bytes], context: ReadContext) -> Iterator[pa.Table]:
    """Yield the rows of a Parquet file."""
    with translate_read_errors("Parquet", ARROW_ERRORS):
        reader = _open_parquet(file)
        _check_parquet_size([reader.metadata], context)
        chunk_rows = context.get_chunk_rows(reader.metadata.num_columns)
        for batch in [reader.read()] if chunk_rows is None else reader.iter_batches(chunk_rows):
            batch.validate(full=True)
            yield pa.table(batch) if chunk_rows else batch


def iter_directory_tables(directory: Path, context: ReadContext) -> Iterator[pa.Table]:
    """Yield the rows of the Parquet files below `directory`, with Hive partition keys as text columns."""
    if (directory / "_delta_log").exists() or (directory / ".hoodie").exists():
        raise FileError("The directory is a versioned table, whose files include deleted rows; export it as Parquet.")
    with translate_read_errors("Parquet", ARROW_ERRORS):
        partitions = _list_parquet_files(directory)
        schemas = []
        metadata = []
        for path in partitions:
            with naming(path.relative_to(directory)), open_file(path) as file:
                if file.read(4) != b"PAR1":
                    raise FileError("A directory is read only if all its files are Parquet; name one file instead.")
                reader = _open_parquet(file)
                schemas.append(reader.schema_arrow)
                metadata.append(reader.metadata)
        _check_parquet_size(metadata, context)
        try:
            schema = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise FileError(f"The Parquet files have conflicting column types ({error}).") from error
        key_names = dict.fromkeys(name for keys in partitions.values() for name in keys if name not in schema.names)
        schema = pa.schema(
            [*(field.with_nullable(True) for field in schema), *((name, pa.string()) for name in key_names)]
        )
        for path, keys in partitions.items():
            with naming(path.relative_to(directory)), open_file(path) as file:
                for table in iter_parquet_tables(file, context):
                    yield _conform_table(table, schema, keys)


def iter_feather_tables(file: IO[bytes], context: ReadContext) -> Iterator[pa.Table]:
    """Yield the rows of a Feather or Arrow IPC file, or of an Arrow IPC stream."""
    with translate_read_errors("Feather", (*ARROW_ERRORS, MemoryError)):  # A damaged length is allocated as it is.
        is_stream = file.read(6) != b"ARROW1"
        file.seek(0)
        if is_stream:
            batches = reader = pa.ipc.open_stream(file)
        else:
            reader = pa.ipc.open_file(file)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        check_declared_shape(0 if is_stream else reader.count_rows(), len(reader.schema), context)
        chunk_rows = context.get_chunk_rows(len(reader.schema))
        for batch in batches:
            batch.validate(full=True)
            for chunk in pa.table(batch).to_batches(chunk_rows):
                yield pa.table(chunk)


def _open_parquet(file: IO[bytes]) -> pq.ParquetFile:
    # Nanoseconds, the default for Spark's INT96 timestamps, overflow after the year 2262.
    return pq.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit="us")


def _check_parquet_size(metadata: list[Any], context: ReadContext) -> None:
    row_count = sum(entry.num_rows for entry in metadata)
    check_declared_shape(row_count, max(entry.num_columns for entry in metadata), context)
    if not context.is_chunked:
        groups = (entry.row_group(index) for entry in metadata for index in range(entry.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), "bytes after unpacking")


def _list_parquet_files(directory: Path) -> dict[Path, dict[str, str | None]]:
    """Return each data file with its partition keys, with part-2 before part-10.

    Arrow leaves out names that start with a dot or an underscore, such as Spark's .crc files and _SUCCESS.
    """
    import pyarrow.dataset as ds

    paths = ds.dataset(directory, schema=pa.schema([]), format="parquet").files
    if not paths:
        raise FileError("The directory has no Parquet files; name a file.")
    partitions = {}
    for path in map(Path, sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path))):
        relative_path = path.relative_to(directory)
        names = [segment.partition("=")[0] for segment in relative_path.parent.parts if "=" in segment]
        partitioning = ds.HivePartitioning(pa.schema((name, pa.string()) for name in names))
        partitions[path] = ds.get_partition_keys(partitioning.parse(relative_path.as_posix()))
    return partitions


def _conform_table(table: pa.Table, schema: pa.Schema, keys: dict[str, str | None]) -> pa.Table:
    """Cast `table` to `schema`. An absent column is filled with its partition key, or with nulls."""
    present = set(table.column_names)
    columns = []
    for field in schema:
        if field.name in present:
            columns.append(table[field.name].cast(field.type))
        else:
            columns.append(pa.repeat(pa.scalar(keys.get(field.name)).cast(field.type), len(table)))
    return pa.table(columns, schema=schema)
