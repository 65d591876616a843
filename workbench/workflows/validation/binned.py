"""A variable's distribution over the bins that the model itself uses."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array
from workbench.core.column_checks.identifiers import is_identifier
from workbench.metrics.stability import Distribution
from workbench.preprocessing.bins import Bins


@dataclass(frozen=True, eq=False, kw_only=True)
class BinnedDistribution(Distribution):
    """The model's bins, then one for missing and one for other values that training did not have.

    `keys` holds the bin of each slot of `bins`.
    """

    bins: Bins

    @classmethod
    def from_bins(cls, bins: Bins, case_count: float) -> BinnedDistribution:
        """Take the proportions from the training rows of `bins`, which count as `case_count` independent cases."""
        keys = np.where(bins.bin_of_slot == bins.count, bins.count + 1, bins.bin_of_slot)
        missing_slot = bins.slots(np.array([np.nan]))[0]
        keys[missing_slot] = bins.bin_of_slot[missing_slot]
        weight = np.append(bins.tally.weight, 0.0)
        return cls(bins.column, keys, weight / weight.sum(), case_count, bins=bins)

    def __len__(self) -> int:
        return self.bins.count + 2

    def slots(self, values: Array) -> Array:
        return self.keys[self.bins.slots(values)]

    def labels(self) -> list[str]:
        return [*self.bins.labels()[:-1], "(missing)", "(unseen)"]

    def get_report_labels(self) -> list[str]:
        if is_identifier(self.column.name, self.column.levels, self.cases):
            return [*self.bins.get_redacted_labels()[:-1], "(missing)", "(unseen)"]
        return self.labels()

    def expand_bin_values(self, value_by_bin: Array) -> Array:
        """Return a value per bin of this distribution, given one per bin of the model."""
        return np.append(value_by_bin, value_by_bin[-1])
