"""Rows that hold no input at all. A model that was not trained on such rows makes no decision on them."""

from collections.abc import Sequence, Set

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Features


def choose_required_columns(training: Features, used_names: Set[str], input_names: Sequence[str]) -> tuple[str, ...]:
    """Return the columns of which a row needs at least one for a decision, or none if training had empty rows.

    These are the columns that the model uses or, if a training row lacked them all, all those that it reads.
    """
    for names in (tuple(name for name in input_names if name in used_names), tuple(input_names)):
        if names and not len(find_empty_rows(training, names)):
            return names
    return ()


def find_empty_rows(features: Features, names: Sequence[str]) -> Array:
    """Return the indices of the rows in which every column in `names` is missing. No names give no rows."""
    if not names:
        return np.empty(0, dtype=np.intp)
    indices = np.flatnonzero(np.isnan(features.column(names[0])))
    for name in names[1:]:
        if not len(indices):
            break
        indices = indices[np.isnan(features.column(name)[indices])]
    return indices
