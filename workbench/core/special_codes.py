"""Special codes: values such as -9 for "no record", which are not amounts."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from workbench.core.errors import OptionError, counted, listing
from workbench.core.labels import label_text
from workbench.core.schema import Features, Schema

# Each code takes one of a tree's 254 bins per column.
MAX_SPECIAL_CODES = 50


def format_special_code(code: float) -> str:
    """Return the name of a numeric code in bins, terms and rules, such as "code -9"."""
    return f"code {label_text(code)}"


def validate_special_codes(codes: Sequence[Any]) -> None:
    """Raise OptionError unless `codes` holds at most `MAX_SPECIAL_CODES` finite numbers or labels."""
    if len(codes) > MAX_SPECIAL_CODES:
        raise OptionError(f"--special has {len(codes):,} codes, past the limit of {MAX_SPECIAL_CODES}.")
    for code in codes:
        if not (isinstance(code, str) or (isinstance(code, Real) and np.isfinite(float(code)))):
            raise OptionError(f"--special takes finite numbers or labels, not {code!r}.")


def declare_special_codes(features: Features, codes: Sequence[Any]) -> tuple[Features, list[str]]:
    """Declare `codes` in every column that can hold them, whether or not they occur in it.

    Parameters
    ----------
    features : Features
    codes : sequence of float or str
        Numbers, or labels of categories.

    Returns
    -------
    features : Features
        The same values, under a schema whose columns have their `special_codes`.
    notes : list of str
        In how many columns each code occurs.
    """
    if not codes:
        return features, []
    columns = tuple(replace(column, special_codes=column.encode_special_codes(codes)) for column in features.schema)
    descriptions = []
    absent_codes = []
    for code in codes:
        column_count = sum(
            bool(np.isin(features.column(column.name), column.encode_special_codes([code])).any()) for column in columns
        )
        if column_count:
            descriptions.append(f"{label_text(code)} (in {counted(column_count, 'column')})")
        else:
            absent_codes.append(label_text(code))
    notes = []
    if descriptions:
        notes.append(f"Read as special codes, not as amounts: {listing(descriptions, quote=False)}.")
    if absent_codes:
        notes.append(f"--special names {listing(absent_codes)}, which no predictor holds in the development rows.")
    return replace(features, schema=Schema(columns)), notes
