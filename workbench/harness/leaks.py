"""Detection of target leakage: inputs that were probably recorded after the outcome.

An input is suspected if it nearly predicts the target alone, or if it has a pure bin: one that is at least 99% of one
class and holds at least 10% of that class. Evidence that chance could give in a small sample is ignored.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from workbench.core.arrays import Array, or_ones
from workbench.core.errors import UndefinedMeasureError
from workbench.core.sample import Outcomes, Sample
from workbench.core.schema import Column
from workbench.core.seeds import stream
from workbench.core.task import Task
from workbench.harness.pure_bins import PureBinSearch
from workbench.metrics import Scored
from workbench.stats.bin_counts import Response, candidate_edges, locate
from workbench.stats.threads import thread_map

LEAK_AUC = 0.95
LEAK_EXPLAINED = 0.9
MAX_ROWS = 50_000
MIN_ROWS = 20
MAX_PREBINS = 200
# It is divided among the inputs.
SIGNIFICANCE_LEVEL = 0.01


def find_leaks(task: Task) -> dict[str, str]:
    """Return the evidence for each input that is suspected of leaking the target.

    Parameters
    ----------
    task : Task
        Only its development rows are read. Columns in `confirm_predictor` are never suspected.

    Returns
    -------
    dict of str to str
        A clause per suspected column, in the table's order.
    """
    sample = task.development
    columns = [column for column in sample.features.schema if column.name not in task.confirm_predictor]
    if sample.outcomes.cases < MIN_ROWS or not columns:
        return {}
    rng = stream(0, "leaks")
    alpha = SIGNIFICANCE_LEVEL / len(task.inputs)
    halves = _assign_halves(sample.outcomes, rng)
    subsample = _subsample_rows(sample, rng)
    strength_test = _StrengthTest.from_outcomes(
        subsample.outcomes, halves[sample.outcomes.positions(subsample.outcomes.rows)], alpha
    )
    search = PureBinSearch.from_outcomes(sample.outcomes, halves, alpha)

    def find_evidence(column: Column) -> str | None:
        values = subsample.features.column(column.name)
        if evidence := strength_test.find_evidence(column, values):
            return evidence
        if search is None:
            return None
        edges = np.empty(0) if column.is_category else candidate_edges(values, None, MAX_PREBINS)
        lists_labels = column.name not in task.identifiers
        return search.find_evidence(column, sample.features.column(column.name), edges, lists_labels=lists_labels)

    results = thread_map(find_evidence, columns, rows=len(sample))
    return {column.name: evidence for column, evidence in zip(columns, results, strict=True) if evidence}


def _assign_halves(outcomes: Outcomes, rng: np.random.Generator) -> Array:
    """Return 0 or 1 per row, the same within a group."""
    if outcomes.groups is None:
        return rng.permutation(len(outcomes)) % 2
    return rng.permutation(outcomes.groups.max() + 1)[outcomes.groups] % 2


def _subsample_rows(sample: Sample, rng: np.random.Generator) -> Sample:
    """Return about `MAX_ROWS` rows. A binary task keeps every row of a rare class, since AUC ignores class sizes."""
    outcomes = sample.outcomes
    if len(outcomes) <= MAX_ROWS:
        return sample
    size = np.bincount(outcomes.y)[outcomes.y] * 2 if outcomes.target.kind == "binary" else len(outcomes)
    return sample.select(outcomes.rows[rng.random(len(outcomes)) < MAX_ROWS / size])


@dataclass(frozen=True, eq=False)
class _StrengthTest:
    """Tests whether one column nearly predicts the whole target."""

    outcomes: Outcomes
    response: Response
    rank_response: Response | None
    """The ranks of a numeric target, whose largest values can hide a relation from the variance."""
    halves: Array
    alpha: float

    @classmethod
    def from_outcomes(cls, outcomes: Outcomes, halves: Array, alpha: float) -> _StrengthTest:
        response = Response(outcomes.y, len(outcomes.target.classes), or_ones(outcomes.weight, len(outcomes)))
        rank_response = None if response.classes else replace(response, y=pd.Series(outcomes.y).rank().to_numpy())
        return cls(outcomes, response, rank_response, halves, alpha)

    def find_evidence(self, column: Column, values: Array) -> str | None:
        if len(values) < MIN_ROWS:
            return None
        if column.is_category:
            slots = column.slots(values)
        else:
            slots = locate(values, candidate_edges(values, None, min(len(values) // 10, MAX_PREBINS)))[0]
        if self.outcomes.target.kind == "binary":
            auc = self._compute_auc(self._predict_from_other_half(slots, self.response)[:, 1], slice(None))
            if not column.is_category and (is_present := ~np.isnan(values)).mean() > 0.5:
                auc = max(auc, self._compute_auc(values, is_present, two_sided=True))
            return f"alone it has an AUC of {auc:.3f}" if auc > LEAK_AUC else None
        for response, subject in ((self.response, "target's variation"), (self.rank_response, "target's rank order")):
            if response is not None and (explained := self._compute_explained(slots, response)) > LEAK_EXPLAINED:
                return f"alone it explains {explained:.0%} of the {subject}"
        return None

    def _compute_auc(self, scores: Array, rows: Array | slice, *, two_sided: bool = False) -> float:
        """Return the AUC on `rows`, or 0.5 if it is undefined or the Mann-Whitney test is not significant."""
        y = self.outcomes.y[rows]
        weight = None if self.outcomes.weight is None else self.outcomes.weight[rows]
        try:
            auc = Scored(y == 1, np.ascontiguousarray(scores[rows]), weight).table.auc
        except UndefinedMeasureError:
            return 0.5
        if two_sided:
            auc = max(auc, 1 - auc)
        case_counts = np.bincount(y, or_ones(self.outcomes.count, len(scores))[rows])
        std_error = np.sqrt((case_counts.sum() + 1) / (12 * case_counts.prod()))
        return auc if 2 * ndtr((0.5 - auc) / std_error) < self.alpha else 0.5

    def _predict_from_other_half(self, slots: Array, response: Response) -> Array:
        """Return each row's class shares or mean in its bin of the other half, so that many levels gain nothing."""
        bin_statistics = response.tally(2 * slots + self.halves, 2 * slots.max() + 2)
        sums = bin_statistics.sums + 1e-6 * bin_statistics.total().sums / len(slots)
        shares = sums / sums.sum(axis=1)[:, None] if response.classes else sums[:, 1] / sums[:, 0]
        return shares[2 * slots + 1 - self.halves]

    def _compute_explained(self, slots: Array, response: Response) -> float:
        y = response.y
        weight = or_ones(response.weight, len(slots))
        predicted = self._predict_from_other_half(slots, response)
        if response.classes:
            errors = (predicted**2).sum(axis=1) - 2 * predicted[np.arange(len(y)), y] + 1
            variation = 1 - np.sum((np.bincount(y, weight) / weight.sum()) ** 2)
        else:
            errors = (y - predicted) ** 2
            variation = np.average((y - np.average(y, weights=weight)) ** 2, weights=weight)
        return float(1 - np.average(errors, weights=weight) / variation) if variation else 0.0
