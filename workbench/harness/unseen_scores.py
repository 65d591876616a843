"""How a model will score rows that it has not seen, which is what later scores must be compared with.

Its scores for its own rows will not do, since a black box fits those too well. Nor will the held-out scores of the
folds' models, each of which was tuned and calibrated to a spread of its own. So these are moved to the model's scale,
by their ranks on artificial rows that are new to all.
"""

from collections.abc import Sequence

import numpy as np

from workbench.core.arrays import Array
from workbench.core.sample import Sample
from workbench.core.seeds import stream
from workbench.harness.model import Model
from workbench.models.extraction.examples import artificial_rows
from workbench.preprocessing.training import Training

ARTIFICIAL_ROWS = 4000


def unseen_scores(model: Model, development: Sample, folds: Sequence[tuple[Model, Sample]], seed: int) -> Array:
    """For the test rows of `folds`, end to end."""
    new = artificial_rows(Training.of(development), ARTIFICIAL_ROWS, seed, with_real=False)
    own, random = model.predicts(new), stream(seed, "ties")

    def moved(values: Array, scale: Array, to: Array) -> Array:
        if values.ndim == 2:
            return np.column_stack([moved(*columns) for columns in zip(values.T, scale.T, to.T, strict=True)])
        ordered = np.sort(scale)
        low, high = np.searchsorted(ordered, values, "left"), np.searchsorted(ordered, values, "right")
        return np.sort(to)[np.minimum(random.integers(low, np.maximum(high, low + 1)), len(to) - 1)]

    return np.concatenate([moved(fold.predicts(test.features), fold.predicts(new), own) for fold, test in folds])
