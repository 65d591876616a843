"""Signs that a comparison would flatter the models: duplicate rows and a faulty test sample."""

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.labels import UNSEEN
from workbench.core.sample import Sample
from workbench.stats.row_hashes import row_hashes

SUSPECT_RISE = 0.25
SUSPECT_FRACTION = 0.5


def _row_hashes(sample: Sample) -> Array:
    return row_hashes(sample.features.values, sample.outcomes.y)


def duplicate_rows(sample: Sample) -> int:
    """How many rows repeat an earlier one in every input and in the target."""
    return len(sample) - len(pd.unique(_row_hashes(sample)))


def faults_of_test_sample(development: Sample, test: Sample) -> list[str]:
    """Signs that the test rows are not new, or not coded like the development rows."""
    known, found = pd.Series(_row_hashes(development)), []
    copied = pd.Series(_row_hashes(test)).isin(known).mean()
    # With few distinct rows, repeats are natural, and then development rows repeat each other as often.
    if copied > known.duplicated(keep=False).mean() + SUSPECT_RISE:
        found.append(f"{copied:.0%} of the test rows are also development rows, so the test flatters the models.")
    for position, column in enumerate(development.features.schema):
        before, after = (sample.features.values[:, position] for sample in (development, test))
        unusable = np.mean(np.isnan(after) | (column.is_category & (after == UNSEEN)))
        if unusable > np.isnan(before).mean() + SUSPECT_RISE:
            found.append(f"Column {column.name!r} is missing or unseen in {unusable:.0%} of the test rows.")
        elif column.type == "number":
            out_of_range = np.mean((after < np.fmin.reduce(before)) | (after > np.fmax.reduce(before)))
            if out_of_range > SUSPECT_FRACTION:
                found.append(
                    f"Column {column.name!r} is outside its development range in {out_of_range:.0%} of the test rows."
                )
    return found
