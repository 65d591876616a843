"""The Burgess scale, the traditional pretrial tool."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.schema import Features
from workbench.core.state import require, require_shape
from workbench.models.base import BinaryClassifier
from workbench.models.linear.admission import FALSE_DISCOVERY_RATE, admit_variables, find_weak_variables
from workbench.models.linear.logit import Logit
from workbench.preprocessing.binning import bin_table
from workbench.preprocessing.bins import Bins, stacked
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.strength import MIN_IV
from workbench.preprocessing.training import Training
from workbench.stats.bin_search import BinRules


@dataclass(eq=False, repr=False)
class Burgess(BinaryClassifier):
    """One point per risk factor present, and a logit on the total.

    A factor is the riskier side of a variable's best split. Missing values count as present where they
    were riskier than average in training. Variables enter with an information value of at least `min_iv`
    and a q-value of at most `false_discovery_rate`, or by being in `keep`. `dropped_` says why the others did not.
    """

    is_stable = True
    selects_columns = True

    min_iv: float = MIN_IV
    min_bin_share: float | None = None
    keep: Sequence[str] = ()
    false_discovery_rate: float | None = FALSE_DISCOVERY_RATE

    def _fit(self, training: Training) -> None:
        rules = BinRules(2, self.min_bin_share, trend="none", criterion="likelihood")
        candidates = bin_table(training, rules)
        reasons = find_weak_variables(candidates, training, self.min_iv, self.false_discovery_rate)
        self.bins_, self.dropped_, notes = admit_variables(candidates, as_tuple(self.keep), reasons)
        self.notes_ += notes
        self.present_ = [bins.woe < -1e-12 for bins in self.bins_]
        total = self.risk_factors(training.features)[:, None]
        self.logit_ = Logit().fit(total, training.y, training.sample_weight, training.counts)

    def risk_factors(self, X: Any) -> Array:
        """How many factors each row has."""
        features = self._features(X)
        marks = (
            b.look_up(present, features.column(b.name)) for b, present in zip(self.bins_, self.present_, strict=True)
        )
        return sum(marks, np.zeros(len(features)))

    def _predict(self, features: Features) -> Array:
        return self.logit_.predict_proba(self.risk_factors(features)[:, None]) if len(features) else np.empty(0)

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """A row per bin that earns a point."""
        tables = {b.name: b.table()[present[:-1]] for b, present in zip(self.bins_, self.present_, strict=True)}
        return stacked(tables)

    def get_bins(self) -> list[Bins]:
        return self.bins_

    def get_used_columns(self) -> set[str]:
        return {bins.name for bins in self.bins_}

    def get_drop_reasons(self) -> dict[str, str]:
        return getattr(self, "dropped_", {})  # A format 1 file has none.

    def validate_state(self) -> None:
        super().validate_state()
        require(len(self.present_) == len(self.bins_) > 0, "each variable must have its risk factor")
        for bins, mask in zip(self.bins_, self.present_, strict=True):
            bins.validate_state(self.schema_, 2)
            require_shape("a risk factor's mask", mask, len(bins.tally))
        self.logit_.validate_state()
        require(list(self.logit_.schema_.types.values()) == ["number"], "the logit must take one number")
