"""Choosing variables: a filter on each alone, a guard against noise, then a check for redundancy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from workbench.core.arrays import Array
from workbench.core.cells import as_frame
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, unknown
from workbench.preprocessing.binner import AnyTarget, Binning, looked_up
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.estimator import has_names
from workbench.preprocessing.event import validate_event, with_event_heading
from workbench.preprocessing.parameter_types import validate_parameter_types
from workbench.preprocessing.strength import (
    LABELS,
    THRESHOLDS,
    compute_q_values,
    describe_single_bin,
    filters_for,
    p_by_chance,
    strengths,
)
from workbench.preprocessing.training import Training
from workbench.stats.likelihood import weighted_gram
from workbench.stats.redundancy import correlations, variance_inflation
from workbench.stats.threads import thread_map

# Correlations on this many evenly spread rows are right to about 0.003.
MAX_CORRELATION_ROWS = 100_000


@dataclass(eq=False, repr=False)
class VariableSelector(SelectorMixin, Binning, AnyTarget):
    """Bins and ranks the variables, and keeps the useful ones. `summary()` gives the reason for each.

    Parameters
    ----------
    filter : "iv", "cramers_v" or "gain" for classes; "correlation_ratio", "correlation" or "f" for a number.
    threshold : the value to exceed. By default 0.02 for IV and 0.05 for the others, or none for gain and F
        or beside `top`.
    top : the most variables to keep, or as a share such as 0.1.
    false_discovery_rate : the share of kept variables that may be noise. None turns the guard off.
    max_correlation, max_vif : a variable that repeats stronger ones past either limit is dropped. Both
        look at the binned variables, as WOE or as each bin's mean. None turns one off.
    keep : variables to keep whatever the filters say.

    `Binning` lists the other parameters.

    >>> import workbench as wb
    >>> loans = wb.datasets.load("german")
    >>> VariableSelector(top=2).fit(loans.drop(columns="status"), loans["status"]).selected_
    ['checking', 'history']
    """

    filter: str | None = None
    threshold: float | None = None
    top: float | None = None
    false_discovery_rate: float | None = 0.05
    max_correlation: float | None = 0.8
    max_vif: float | None = 5.0
    keep: Sequence[str] = ()

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        counts: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        return self.fit_rows(self._training(X, y, sample_weight, counts, groups))

    def fit_rows(self, training: Training) -> Self:
        validate_event(training.labels, self.event)
        validate_parameter_types(self)
        self.notes_ = []
        return self.fit_bins(self.find_bins(training), training)

    def fit_bins(self, variables: list[Bins], training: Training) -> Self:
        """Select among `variables`, which are the bins of every column of `training`, in order."""
        self.schema_ = training.features.schema
        self.filter_ = self._checked_filter(training.classes)
        response = training.response
        outcomes = training.test_response

        def measured(bins: Bins) -> dict[str, float]:
            values = training.features.column(bins.name)
            return strengths(bins, values, response) | {"p_value": p_by_chance(bins, values, outcomes)}

        rows = thread_map(measured, variables, rows=len(training))
        table = pd.DataFrame(rows, index=pd.Index(self.schema_.names, name="variable"))
        table["q_value"] = compute_q_values(table["p_value"].to_numpy())
        table = table.iloc[np.argsort(-table[self.filter_].abs().round(10).to_numpy(), kind="stable")]
        self.bins_ = {name: variables[self.schema_.positions[name]] for name in table.index}
        self.table_ = self._with_verdicts(table, training)
        self.selected_ = self.table_.index[self.table_["selected"]].tolist()
        return self

    def _checked_filter(self, classes: int) -> str:
        if self.filter is not None and self.filter not in filters_for(classes):
            raise unknown("filter for this target named", self.filter, filters_for(classes))
        if self.top is not None and not (0 < self.top < 1 or (self.top >= 1 and self.top % 1 == 0)):
            raise OptionError(f"top is a number of variables, or a share below 1, not {self.top}.")
        for name, low, high in (("false_discovery_rate", 0, 1), ("max_correlation", 0, 1), ("max_vif", 1, math.inf)):
            if (value := getattr(self, name)) is not None and not low < value <= high:
                raise OptionError(f"{name} must be above {low}{f' and at most {high}' * (high == 1)}, not {value}.")
        if strange := [name for name in as_tuple(self.keep) if name not in self.schema_.positions]:
            raise unknown("input", strange[0], self.schema_.names, "keep")
        return self.filter or filters_for(classes)[0]

    @property
    def threshold_(self) -> float:
        return self.threshold if self.threshold is not None else THRESHOLDS[self.filter_] * (self.top is None)

    def _weakness(self, bins: Bins, row: dict[str, float]) -> str:
        label, value = LABELS[self.filter_], row[self.filter_]
        if abs(value) < 1e-12:
            return describe_single_bin(bins).capitalize() + "."
        if not abs(value) > max(self.threshold_, 1e-12):
            return f"Its {label}, {value:.4f}, is not above {self.threshold_:g}."
        if row["q_value"] > (self.false_discovery_rate or 1):
            return f"Its {label} of {value:.3f} could be chance (q = {row['q_value']:.2f})."
        return ""

    def _with_verdicts(self, table: pd.DataFrame, training: Training) -> pd.DataFrame:
        keep = [name for name in table.index if name in as_tuple(self.keep)]
        rows = table.to_dict("index")
        dropped = {name: self._weakness(self.bins_[name], row) for name, row in rows.items() if name not in keep}
        names = keep + [name for name, why in dropped.items() if not why]
        correlation = _binned_correlation([self.bins_[name] for name in names], training)
        most = math.inf if self.top is None else self.top if self.top >= 1 else math.ceil(self.top * len(table) - 1e-9)
        chosen = list(range(len(keep)))
        for position, name in list(enumerate(names))[len(keep) :]:
            if len(chosen) >= most:
                dropped[name] = f"It is not among the top {most:g}."
            elif why := self._redundancy(position, chosen, correlation, names):
                dropped[name] = why
            else:
                chosen.append(position)
        selected = [names[position] for position in chosen]
        correlation = correlation[np.ix_(chosen, chosen)]
        reasons = {name: reason or "It passes every filter." for name, reason in dropped.items()}
        reasons |= dict.fromkeys(keep, "It was named to be kept.")
        # Manual choices come last, so that each changes only its own variable.
        overrides = [name for name in dropped if self.bins_[name].choice.selected == (name not in selected)]
        if overrides:
            reasons |= {name: f"Its bins set selected = {str(name not in selected).lower()}." for name in overrides}
            selected = [name for name in table.index if (name in selected) != (name in overrides)]
            correlation = _binned_correlation([self.bins_[name] for name in selected], training)
        return table.assign(
            vif=pd.Series(variance_inflation(correlation), selected, dtype=float),
            selected=table.index.isin(selected),
            reason=pd.Series(reasons),
        )

    def _redundancy(self, position: int, chosen: list[int], correlation: Array, names: list[str]) -> str:
        if not chosen:
            return ""
        closest = chosen[int(np.argmax(np.abs(correlation[position, chosen])))]
        if abs(value := correlation[position, closest]) > (self.max_correlation or 1):
            return f"It repeats {names[closest]!r} (correlation {value:.2f})."
        if self.max_vif is not None:
            both = [*chosen, position]
            if (vif := variance_inflation(correlation[np.ix_(both, both)])[-1]) > self.max_vif:
                return f"The stronger variables together repeat it (VIF {vif:.1f}), most of all {names[closest]!r}."
        return ""

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(self.schema_.names, self.selected_)

    def transform(self, X: Any) -> Any:
        """The selected columns as they came: a frame's by name, and an array's by position."""
        features = self._features(X)
        if has_names(X) and hasattr(self, "feature_names_in_"):
            frame = as_frame(X)[self.feature_names_in_[self.get_support()].tolist()]
            return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame
        return features.values[:, self.get_support()]

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """A row per variable, strongest first."""
        return self.table_.copy()


def _binned_correlation(variables: list[Bins], training: Training) -> Array:
    training = training.thinned(MAX_CORRELATION_ROWS)
    tables = [(bins, bins.woe if training.classes == 2 else bins.estimated_tally.risk()) for bins in variables]
    matrix, weight = looked_up(tables, training.features), training.weight
    return correlations(weighted_gram(matrix - weight @ matrix / weight.sum(), weight))
