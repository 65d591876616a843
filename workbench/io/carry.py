"""Copy a file's key columns to its scores unchanged."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.cells.numbers import EXACT_BELOW
from workbench.core.spelling import cell_text

OBJECT_TYPE_CHECKS = (
    pa.types.is_decimal,
    pa.types.is_nested,
    pa.types.is_binary,
    pa.types.is_large_binary,
    pa.types.is_fixed_size_binary,
)


def prepare_carried_column(column: pd.Series, *, is_csv: bool) -> pd.Series:
    """Return `column` in a form that the output format stores without loss.

    Parquet keeps the stored type. CSV gets numbers without an exponent, and bytes that are not text in hexadecimal.
    A sheet's cells have mixed types, so they are text in both.
    """
    if column.dtype == object:
        return _to_series(_format_values(column.tolist()), column)
    if not is_csv:
        return column
    values = pa.array(column, from_pandas=True)
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if values.type in (pa.float32(), pa.float64()):
        return _to_series(_format_floats(np.asarray(values)), column)
    if pa.types.is_large_string(values.type):
        return _to_series(values.cast(pa.string()), column)
    if any(check(values.type) for check in OBJECT_TYPE_CHECKS):
        return _to_series(_format_values(values.to_pylist()), column)
    return column


def _to_series(texts: pa.Array | pa.ChunkedArray, original: pd.Series) -> pd.Series:
    return pd.Series(pd.arrays.ArrowExtensionArray(texts), original.index, name=original.name)


def _format_floats(values: np.ndarray) -> pa.Array:
    is_integer = (np.abs(values) < EXACT_BELOW) & (values == np.floor(values))
    integers = pa.array(np.where(is_integer, values, 0).astype(np.int64)).cast(pa.string())
    texts = pc.if_else(is_integer, integers, pa.array(values, from_pandas=True).cast(pa.string()))
    has_exponent = np.asarray(pc.match_substring(texts, "e").fill_null(False))
    return pc.replace_with_mask(texts, has_exponent, _format_values(values[has_exponent]))


def _format_values(values: Iterable[object]) -> pa.Array:
    return pa.array(map(_format_value, values), pa.string())


def _format_value(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, trim="-")
    if isinstance(value, bytes):
        text = value.decode(errors="surrogateescape")
        # Text that starts like the hexadecimal form is encoded too, so that distinct keys stay distinct.
        return text if text.isprintable() and not text.startswith("0x") else "0x" + value.hex()
    return cell_text(value)
