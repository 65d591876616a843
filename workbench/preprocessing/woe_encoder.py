"""Bins every column and replaces each value by its bin's weight of evidence."""

from dataclasses import dataclass, replace
from typing import Any

from sklearn.utils import ClassifierTags

from workbench.core.arrays import Array
from workbench.preprocessing.binner import Binner
from workbench.preprocessing.bins import Bins
from workbench.stats.bin_search import BinRules, Trend


@dataclass(eq=False, repr=False)
class WoeEncoder(Binner):
    """The bins with the most information value, and WOE = ln(non-event share / event share).

    A value that training never saw gets a WOE of 0.
    The WOE of a category with more than 12 levels is shrunk towards 0, as far as its levels differ by chance.
    `monotone` holds unless a `trend` is given. `Binning` lists the other parameters.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"home": ["own"] * 10 + ["rent"] * 10})
    >>> encoder = WoeEncoder().fit(table, [0] * 8 + [1] * 2 + [0] * 2 + [1] * 8)
    >>> encoder.summary()[["variable", "bin", "woe"]].round(4)
    event = 1 variable   bin     woe
    0             home   own  1.3863
    1             home  rent -1.3863
    """

    criterion = "iv"

    trend: Trend | None = None
    monotone: bool = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def _target_is_classes(self, y: Array) -> bool:
        return True

    def bin_rules(self) -> BinRules:
        return replace(super().bin_rules(), trend=self.trend or ("monotone" if self.monotone else "none"))

    def _per_bin(self, bins: Bins) -> Array:
        return bins.woe
