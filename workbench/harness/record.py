"""What a model remembers of its development, so that it can be checked later."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array, or_ones
from workbench.core.sample import Outcomes
from workbench.core.schema import Column, Schema
from workbench.core.state import require
from workbench.core.target import Target
from workbench.harness.row_sketch import RowSketch
from workbench.metrics.stability import Distribution, Rows

FIGURES = ["estimate", "low", "high", "std_error"]
TEST_SAMPLE = "the test sample"


@dataclass(frozen=True, eq=False)
class Record:
    variables: list[Distribution]
    score: Distribution
    grades: Distribution | None
    performance: pd.DataFrame
    """A row per measure on held-out rows: `estimate`, `low`, `high` and `std_error`. It is empty if untested."""
    tested_on: str
    provenance: dict[str, Any]
    row_sketches: dict[str, RowSketch]
    """Of the "development" sample and any "test" sample. A format 1 model has none."""

    def validate_state(self, schema: Schema, target: Target) -> None:
        """Raise StateError unless this describes a model of `target` on `schema`, with all that `validate` reads."""
        for distribution in self.variables:
            schema.validate_column(distribution.column)
        expected_levels = () if target.kind == "binary" else tuple(map(str, target.classes))
        expected_type = "category" if expected_levels else "number"
        score_column = self.score.column
        require(
            (score_column.type, score_column.levels) == (expected_type, expected_levels),
            "the score's column is invalid",
        )
        for distribution in (*self.variables, self.score):
            distribution.validate_state()
        for sketch in self.row_sketches.values():
            sketch.validate_state()
        if self.grades is not None:
            self.grades.column.validate_state()
            self.grades.validate_state()

        is_numeric = all(dtype.kind == "f" for dtype in self.performance.dtypes)
        is_complete = list(self.performance.columns) == FIGURES and self.performance.index.is_unique
        require(is_numeric and is_complete, "the performance table is invalid")
        _validate_task_options(self.provenance.get("task"))


def _validate_task_options(options: Any) -> None:
    require(isinstance(options, dict) and "population_rate" in options, "the provenance lacks the task's options")
    for role in ("weight", "count", "group", "time"):
        require(role in options and isinstance(options[role], str | None), f"the task's {role} must be a name")
    for role in ("protected", "categorical"):
        names = options.get(role)
        is_valid = isinstance(names, list) and all(isinstance(name, str) for name in names)
        require(is_valid, f"the task's {role} columns must be a list of names")


def row_weights(known: Outcomes) -> Rows:
    return Rows(or_ones(known.weight, len(known)), or_ones(known.count, len(known)), known.groups)


def as_score(target: Target, values: Array) -> tuple[Column, Array]:
    """The one value per row whose distribution is watched: with many classes, the likeliest."""
    if values.ndim == 2:
        return Column("predicted", "category", tuple(map(str, target.classes))), values.argmax(axis=1).astype(float)
    return Column("probability" if target.classes else "predicted"), np.round(values, 12) if target.classes else values
