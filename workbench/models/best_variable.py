"""The one variable that predicts best on its own, in a few bins."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.schema import Features
from workbench.core.state import require, require_shape
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.preprocessing.binning import bin_table
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.bin_search import BinRules, log_likelihood_gain


@dataclass(eq=False, repr=False)
class _BestVariable(Predictor):
    selects_columns = True

    max_bins: int = BinRules.max_bins
    min_bin_share: float | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        return tags

    def _fit(self, training: Training) -> None:
        if not len(training.features.schema):
            raise DataError("There is no input column to choose from.")
        # Akaike's price: one unit of log-likelihood for each free parameter of a bin.
        price = max(training.classes - 1, 1)
        rules = BinRules(self.max_bins, self.min_bin_share, bin_cost=price, criterion="likelihood")
        candidates = bin_table(training, rules)

        def merit(bins: Bins) -> float:
            # A category's levels were sorted by outcome before merging, so each of them was free.
            free = np.count_nonzero(bins.bin_of_slot < bins.count)
            return round(log_likelihood_gain(bins.tally, bins.tally.total()).sum() - price * free, 8)

        self.position_ = int(np.argmax([merit(bins) for bins in candidates]))
        self.bins_ = candidates[self.position_]
        self.variable_ = self.bins_.name
        self.notes_.append(f"The best single variable is {self.variable_!r}.")

        # One average case more in each bin keeps it from claiming certainty, and fills the neutral bin.
        tally, total = self.bins_.estimated_tally, self.bins_.tally.total()
        sums = tally.sums + total.sums / total.size
        self.values_ = (
            sums / sums.sum(axis=1)[:, None] if training.classes else self.bins_.centre + sums[:, 1] / sums[:, 0]
        )

    def _predict(self, features: Features) -> Array:
        return self.bins_.look_up(self.values_, features.values[:, self.position_])

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """A row per bin of the chosen variable, `variable_`."""
        table = self.bins_.table(self.labels_)
        return table.assign(mean=self.values_[:-1]) if "mean" in table else table

    def get_bins(self) -> list[Bins]:
        return [self.bins_]

    def get_used_columns(self) -> set[str]:
        return {self.variable_}

    def validate_state(self) -> None:
        super().validate_state()
        self.bins_.validate_state(self.schema_, len(self.labels_))
        require(self.variable_ == self.bins_.name, "the best variable differs from its bins")
        require(self.position_ == self.schema_.positions[self.variable_], "the best variable has the wrong index")
        class_shape = (len(self.labels_),) if self.labels_ else ()
        require_shape("the bins' values", self.values_, len(self.bins_.tally), *class_shape)


@dataclass(eq=False, repr=False)
class BestVariableClassifier(_BestVariable, Classifier):
    """Gives each row the class shares of its bin of the most informative variable."""


class BestVariableRegressor(_BestVariable, Regressor):
    """Gives each row the mean of its bin of the most informative variable."""
