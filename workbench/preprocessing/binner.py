"""The options of every estimator that bins, and the transformer that gives each value's bin."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.multiclass import type_of_target

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.schema import Features
from workbench.core.target import look_like_classes
from workbench.preprocessing.bin_file import GivenBins, as_choices
from workbench.preprocessing.bin_warnings import list_bin_warnings
from workbench.preprocessing.binning import bin_table
from workbench.preprocessing.bins import Bins, stacked
from workbench.preprocessing.estimator import TableEstimator
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.parameter_types import validate_parameter_types
from workbench.preprocessing.training import Training
from workbench.stats.bin_search import BinRules, Method, Trend
from workbench.stats.threads import map_blocks

BLOCK_ROWS = 65_536


@dataclass(eq=False, repr=False)
class Binning(TableEstimator):
    """
    Parameters
    ----------
    max_bins, min_bin_share : the most bins, and the least share of the rows in each. Missing values and
        special codes get their own bins beyond these. The default share is 0.02, and a smaller bin stays if its
        evidence is strong. A share that is given is a strict limit.
    trend : "rising", "falling", "monotone", "peak", "valley", "none", or "auto", which takes a turn
        only where it clearly pays.
    special : codes, such as -9, that get a bin of their own in any column.
    min_events : the fewest cases of each class in a bin.
    max_p_value : neighbours must differ at this level.
    method : "optimal", "chi_merge", or with no look at the outcome "width" or "quantile".
    bins : manual choices: the path of a `bins.toml`, or a dict such as {"age": {"edges": [25, 40]}}.
    event : of two classes, the label that WOE, points and trends refer to. By default it is "bad" beside "good", and
        otherwise the second of the sorted labels.
    """

    criterion: ClassVar[Literal["iv", "likelihood"]] = "likelihood"

    max_bins: int = BinRules.max_bins
    min_bin_share: float | None = None
    trend: Trend | None = "auto"
    special: Sequence[Any] = ()
    min_events: float = 0
    max_p_value: float | None = None
    method: Method = "optimal"
    bins: GivenBins = None
    event: Any = field(default=None, kw_only=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def bin_rules(self) -> BinRules:
        validate_parameter_types(self)
        limits = self.max_bins, self.min_bin_share, self.min_events, self.max_p_value
        return BinRules(*limits, self.trend or "auto", criterion=self.criterion, method=self.method)

    def find_bins(self, training: Training) -> list[Bins]:
        """Return the bins of every column, and add any warnings about them to `notes_`."""
        rules = self.bin_rules()
        variables = bin_table(training, rules, as_tuple(self.special), as_choices(self.bins))
        for bins in variables:
            self.notes_ += list_bin_warnings(bins, training.features.column(bins.name), rules)
        return variables


class AnyTarget(TableEstimator):
    """Reads the target as `Task` does: text, or up to ten whole numbers, are classes."""

    def _target_is_classes(self, y: Array) -> bool:
        if y.dtype.kind not in "iuf":
            type_of_target(y[:100], raise_unknown=True)
            return True
        return look_like_classes(pd.unique(y[:1000])) and look_like_classes(pd.unique(y))


@dataclass(eq=False, repr=False)
class Binner(OneToOneFeatureMixin, TransformerMixin, Binning, AnyTarget):
    """Bins every column against two classes, many or a number, and gives each value's bin from 0.

    A value that training never saw gets the number after the last bin. `Binning` lists the parameters.

    >>> table = pd.DataFrame({"age": [20, 25, 30, 50, 55, 60]})
    >>> Binner(max_bins=2).fit(table, [1.5, 1.0, 2.0, 7.5, 8.0, 8.5]).summary()[["bin", "rows", "mean"]]
        bin  rows  mean
    0  ≤ 40   3.0   1.5
    1   41+   3.0   8.0
    """

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None, counts: ArrayLike | None = None) -> Self:
        self.bins_ = {bins.name: bins for bins in self.find_bins(self._training(X, y, sample_weight, counts))}
        return self

    def _per_bin(self, bins: Bins) -> Array:
        return np.arange(bins.count + 1.0)

    def transform(self, X: Any) -> Array:
        features = self._features(X)
        return looked_up([(bins, self._per_bin(bins)) for bins in self.bins_.values()], features)

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """A row per bin of every variable."""
        return stacked({name: bins.table(self.labels_) for name, bins in self.bins_.items()})


def looked_up(tables: Sequence[tuple[Bins, Array]], features: Features, out: Array | None = None) -> Array:
    """A column for each variable, with its table's entry for each row's bin."""
    matrix = np.empty((len(features), len(tables)), order="F") if out is None else out

    def fill(rows: slice) -> None:
        for position, (bins, per_bin) in enumerate(tables):
            matrix[rows, position] = bins.look_up(per_bin, features.column(bins.name)[rows])

    map_blocks(fill, len(features), BLOCK_ROWS)
    return matrix
