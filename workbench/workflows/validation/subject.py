"""What is validated: the later rows' scores and inputs, beside what development showed."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.cells import type_table
from workbench.core.column_checks.unusable import why_unusable
from workbench.core.rivals import Rival
from workbench.core.schema import Column
from workbench.core.score_levels import encode_score
from workbench.core.target import Target
from workbench.harness.model import Model
from workbench.harness.record import as_score
from workbench.harness.row_sketch import MIN_DISTINCT_ROWS
from workbench.metrics import Estimate, Scored
from workbench.metrics.registry import RANKED_BY, Metric, get_metric
from workbench.metrics.stability import Distribution
from workbench.metrics.variance import measured
from workbench.models import Scorecard
from workbench.workflows.leak_messages import format_model_leak_warnings
from workbench.workflows.recording import grade_column
from workbench.workflows.validation.binned import BinnedDistribution
from workbench.workflows.validation.later import Later
from workbench.workflows.validation.overlap import Overlap, separate_known_rows

SCORE, GRADES = "(score)", "(grades)"
Watched = tuple[Distribution, Array]
"""A development distribution, and the later values."""


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    target: Target | None
    later: Later
    values: Array | None
    """Predictions, or a score that rises with risk."""
    is_probability: bool
    cutoff: float | None
    score: Watched | None
    grades: Watched | None
    variables: list[Watched] = field(default_factory=list)
    has_reference: bool = True
    """If not, the distributions are the later rows' own."""
    developed: Estimate | None = None
    developed_on: str = ""
    overlap: Overlap = field(default_factory=Overlap)
    points: dict[str, Array] = field(default_factory=dict)
    """For a scorecard, by variable: the points of each bin of its distribution."""
    leak_warnings: list[str] = field(default_factory=list)

    @property
    def metric(self) -> Metric:
        return get_metric(RANKED_BY[self.target.kind if self.target else "binary"])

    @property
    def is_binary(self) -> bool:
        return self.target is None or self.target.kind == "binary"

    def scored(self, rows: Array) -> Scored:
        assert self.values is not None
        y, (weight, cases, groups) = (
            np.zeros(len(rows)) if self.later.y is None else self.later.y[rows],
            self.later.rows.take(rows),
        )
        y = y == 1 if self.is_binary else y.astype(np.intp) if self.values.ndim == 2 else y
        counts = None if np.array_equal(weight, cases) else cases
        plain = counts is None and np.all(weight == 1)
        return Scored(
            y,
            self.values[rows],
            None if plain else weight,
            counts,
            groups,
            self.cutoff,
            is_probability=self.is_probability,
        )


def of_model(model: Model, later: Later) -> Subject:
    record = model.record
    later, features, overlap = separate_known_rows(model, later, model.encode(later.table))
    values, grades = model.predicts(features), None
    if isinstance(model.estimator, Scorecard) and record.grades is not None:
        grades = record.grades, grade_column(model.estimator, features)[1]
    measure = RANKED_BY[model.target.kind]
    developed = Estimate(**record.performance.loc[measure]) if measure in record.performance.index else None
    score = record.score, as_score(model.target, values)[1]
    used_names = model.predicts.get_used_columns()
    distributions = {item.column.name: item for item in record.variables if item.column.name in used_names}
    binned = {
        bins.name: BinnedDistribution.from_bins(bins, distributions[bins.name].cases)
        for bins in model.predicts.get_bins()
        if bins.name in distributions
    }
    variables = [(distribution, features.column(name)) for name, distribution in (distributions | binned).items()]
    points = {}
    if isinstance(model.estimator, Scorecard):
        points = {
            bins.name: binned[bins.name].expand_bin_values(bin_points)
            for bins, bin_points in zip(model.estimator.bins_, model.estimator.points_, strict=True)
            if bins.name in binned
        }
    return Subject(
        model.name,
        model.target,
        later,
        values,
        is_probability=True,
        cutoff=model.cutoff,
        score=score,
        grades=grades,
        variables=variables,
        developed=developed,
        developed_on=record.tested_on,
        overlap=overlap,
        points=points,
        leak_warnings=format_model_leak_warnings(model.notes, used_names),
    )


def of_columns(
    later: Later,
    reference: Later | None,
    target: Target | None,
    rival: Rival | None,
    grade: Column | None,
    others: list[str],
    cutoff: float | None,
) -> Subject:
    """A score or grades made elsewhere. `cutoff` is on the scale that rises with risk."""
    base = reference or later

    def watched(column: Column, values: Array) -> Watched:
        return Distribution.of(column, values, base.rows), column.encode(later.table[column.name])

    def learned(name: str) -> tuple[Column, Array]:
        return Column.learn(type_table(base.table[[name]])[0][name], np.zeros(len(base.table)))

    def watch_output(column: Column) -> Watched:
        return watched(column, column.encode(base.table[column.name]))

    grades = None if grade is None else watch_output(grade)
    score = None if rival is None else watch_output(rival.levels.column if rival.levels else Column(rival.name))
    inputs = [learned(name) for name in others] if reference else []
    variables = [watched(column, values) for column, values in inputs if not why_unusable(column, values, None)]

    overlap = Overlap()
    if reference is not None and _has_same_rows(later, reference):
        overlap = Overlap("reference", 1.0, is_complete=True)

    def subject(rows: Later, developed: Estimate | None = None) -> Subject:
        values = None if rival is None else rival.turned(encode_score(rows.table[rival.name], rival.levels))
        name, is_probability = rival.name if rival else str(grade and grade.name), bool(rival and rival.is_probability)
        return Subject(
            name,
            target,
            rows,
            values,
            is_probability,
            cutoff,
            score,
            grades,
            variables,
            has_reference=bool(reference),
            developed=developed,
            developed_on="the reference rows",
            overlap=overlap,
        )

    if reference is None or rival is None or not len(reference.known):
        return subject(later)
    earlier = subject(reference)
    return subject(later, measured(earlier.scored(reference.known), earlier.metric))


def _has_same_rows(later: Later, reference: Later) -> bool:
    """Return whether the columns that both tables have hold the same rows, in any order."""
    if len(later.table) != len(reference.table):
        return False
    names = [name for name in later.table if name in reference.table]
    later_hashes = pd.util.hash_pandas_object(later.table[names], index=False)
    reference_hashes = pd.util.hash_pandas_object(reference.table[names], index=False)
    is_distinctive = later_hashes.nunique() >= MIN_DISTINCT_ROWS
    return is_distinctive and np.array_equal(np.sort(later_hashes), np.sort(reference_hashes))
