"""Convert an Arrow table to a pandas frame."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.cells.numbers import EXACT_BELOW

PANDAS_INDEX_PREFIX = "__index_level_"
VIEW_TYPES = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def convert_arrow_table(table: pa.Table, *, preserve_types: bool = False) -> pd.DataFrame:
    """Return `table` as a frame, without the columns in which pandas stored an unnamed index.

    Parameters
    ----------
    table : pyarrow.Table
    preserve_types : bool, default=False
        Give each column a dtype that depends on its Arrow type alone and converts back without loss.
        Otherwise integers with nulls become floats, and decimals and bytes become Python objects.
    """
    indices = [index for index, name in enumerate(table.column_names) if not name.startswith(PANDAS_INDEX_PREFIX)]
    table = table.select(indices)
    columns = [_cast_unsupported_type(column) for column in table.columns]
    if not preserve_types:
        columns = [_cast_long_integers(column) for column in columns]
    # pandas looks types up by name, so repeated names are restored after the conversion.
    frame = pa.table(columns, names=[str(index) for index in indices]).to_pandas(
        date_as_object=False, split_blocks=True, types_mapper=_get_lossless_dtype if preserve_types else _get_text_dtype
    )
    frame.columns = table.column_names
    return frame


def _get_text_dtype(arrow_type: pa.DataType) -> pd.ArrowDtype | None:
    return pd.ArrowDtype(arrow_type) if arrow_type in (pa.string(), pa.large_string()) else None


def _get_lossless_dtype(arrow_type: pa.DataType) -> pd.ArrowDtype | None:
    has_lossless_default = (pa.types.is_floating, pa.types.is_timestamp, pa.types.is_duration, pa.types.is_dictionary)
    return None if any(check(arrow_type) for check in has_lossless_default) else pd.ArrowDtype(arrow_type)


def _cast_unsupported_type(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cast extension types (JSON, UUID), views and untyped nulls, which pandas cannot compute with."""
    if column.type == pa.uuid():
        return pa.chunked_array([[value and str(value) for value in column.to_pylist()]], pa.string())
    if getattr(column.type, "extension_name", "").startswith("pandas."):  # periods and intervals
        return column
    if isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    if pa.types.is_null(column.type):
        return column.cast(pa.string())
    if pa.types.is_dictionary(column.type) and column.type.value_type in VIEW_TYPES:
        return column.cast(pa.dictionary(pa.int32(), VIEW_TYPES[column.type.value_type], column.type.ordered))
    return column.cast(VIEW_TYPES[column.type]) if column.type in VIEW_TYPES else column


def _cast_long_integers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cast integers with nulls to text if the floats that pandas makes of them would be rounded."""
    if pa.types.is_integer(column.type) and column.null_count:
        extremes = pc.min_max(column).as_py().values()
        if any(abs(extreme or 0) >= EXACT_BELOW for extreme in extremes):
            return column.cast(pa.string())
    return column
