"""Comparing learners by their ranks over many data sets (Demšar, 2006)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from workbench.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Ranks:
    table: Array
    """A row per data set, with 1 for its best learner. Ties share their mean rank."""

    @classmethod
    def of(cls, losses: Array) -> Ranks:
        """NaN ranks last. Losses that differ only by rounding are tied."""
        scale = np.abs(np.nan_to_num(losses)).max(axis=1, keepdims=True) + 1e-300
        return cls(stats.rankdata(np.nan_to_num(np.round(losses / scale, 12), nan=np.inf), axis=1))

    @property
    def average(self) -> Array:
        return self.table.mean(axis=0)

    def friedman(self) -> tuple[float, float]:
        """χ², corrected for ties, and its p-value. scipy's function refuses two learners."""
        sets, learners = self.table.shape
        centred = self.table - (learners + 1) / 2
        if sets < 2 or learners < 2:
            return math.nan, math.nan
        statistic = (learners - 1) * (centred.sum(axis=0) ** 2).sum() / ((centred**2).sum() or 1)
        return float(statistic), float(stats.chi2.sf(statistic, learners - 1))

    @property
    def std_error(self) -> float:
        """Of the difference between two average ranks, if all learners are equally good."""
        sets, learners = self.table.shape
        return math.sqrt(learners * (learners + 1) / (6 * sets))

    def critical_difference(self, level: float) -> float:
        """Nemenyi's: average ranks that lie further apart differ at this level."""
        return float(stats.studentized_range.isf(level, self.table.shape[1], np.inf) / math.sqrt(2) * self.std_error)

    def p_values(self, gaps: Array) -> tuple[Array, Array]:
        """For differences in average rank: each on its own, and Nemenyi's."""
        z = np.abs(gaps) / self.std_error
        return 2 * stats.norm.sf(z), stats.studentized_range.sf(z * math.sqrt(2), self.table.shape[1], np.inf)
